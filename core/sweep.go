package core

import (
	"slices"

	"github.com/skerry-physics/skerry/internal/geom"
	"github.com/skerry-physics/skerry/internal/narrowphase"
	"github.com/skerry-physics/skerry/internal/sweep"
)

// sweeps is continuous collision, which a world sets up when it first has a fast body.
type sweeps struct{ sweeper *sweep.Sweeper }

// sweepRules lets a sweep stop a body only where a contact would.
type sweepRules struct{ *narrowphase.Narrowphase }

func (r sweepRules) Blocks(a, b, childA, childB int32, normal geom.Vec3) bool {
	return true
}

func (w *World) sweepFastBodies() {
	w.enter(StageSweep)
	defer w.queries.index.Outdate()
	fast := w.solver.Fast()
	if !slices.ContainsFunc(fast, func(bodies []int32) bool { return len(bodies) > 0 }) {
		return
	}
	if w.sweeps.sweeper == nil {
		w.sweeps.sweeper = sweep.New(w.data, w.broad, sweepRules{w.narrow})
	}
	w.broad.Flush()
	for _, slot := range w.sweeps.sweeper.Sweep(fast, w.solver.Starts) {
		if w.data.Sleeps(slot) {
			w.wake(slot)
		}
	}
}
