package core

import (
	"slices"

	"github.com/skerry-physics/skerry/internal/sweep"
)

// sweeps is continuous collision, which a world sets up when it first has a fast body.
type sweeps struct{ sweeper *sweep.Sweeper }

func (w *World) sweepFastBodies() {
	w.enter(StageSweep)
	w.queries.index.Outdate()
	fast := w.solver.Fast()
	if !slices.ContainsFunc(fast, func(bodies []int32) bool { return len(bodies) > 0 }) {
		return
	}
	if w.sweeps.sweeper == nil {
		w.sweeps.sweeper = sweep.New(w.data, w.broad, w.narrow)
	}
	w.broad.Flush()
	for _, slot := range w.sweeps.sweeper.Sweep(fast, w.solver.Starts) {
		if w.data.Sleeps(slot) {
			w.wake(slot)
		}
	}
	w.queries.index.Outdate() // a callback may have made a query before the bodies were clamped
}
