package core

import (
	"fmt"

	"github.com/skerry-physics/skerry/internal/narrowphase"
	"github.com/skerry-physics/skerry/internal/poolhook"
	"github.com/skerry-physics/skerry/internal/predict"
	"github.com/skerry-physics/skerry/internal/prefetch"
	"github.com/skerry-physics/skerry/internal/stage"
	"github.com/skerry-physics/skerry/parallel"
	"github.com/skerry-physics/skerry/solver"
)

// Fleet steps many worlds in one call, each on one of a pool's workers. The worlds borrow that worker's scratch memory,
// which stays in its cache, so a tiny world costs little more than its bodies.
//
// Make small worlds with one worker, and ones that are large enough to be shared with the fleet's pool. One goroutine
// at a time may use a fleet.
type Fleet struct {
	runner  *parallel.Runner
	scratch stage.Scratch[fleetScratch]
	worlds  []*World
	dt      float64
	chunks  int
	task    func(chunk, slot int)
	calls   uint64
}

type fleetScratch struct {
	solver    solver.Scratch
	narrow    narrowphase.Scratch
	predictor predict.Scratch
}

// NewFleet returns a fleet that works on pool, or on the caller alone if pool is nil.
func NewFleet(pool *parallel.Pool) *Fleet {
	f := &Fleet{runner: pool.NewRunner()}
	f.scratch, f.task = stage.NewScratch[fleetScratch](f.runner), f.step
	return f
}

// Step takes one tick of dt seconds in each world, with the result that [World.Step] would give. Their callbacks and
// actions run on the pool's workers.
func (f *Fleet) Step(worlds []*World, dt float64) error {
	var c checker
	if c.number("the time step", dt, 0, maxStep); c.err != nil {
		return c.err
	}
	f.calls++
	for i, w := range worlds {
		if w == nil || w.stepping || w.fleetCall == (fleetCall{f, f.calls}) {
			return fmt.Errorf("%w: world %d is nil, is being stepped, or is listed twice", ErrInvalid, i)
		}
		w.fleetCall = fleetCall{f, f.calls}
	}
	const turns = 64 // for each worker: enough to even out worlds of different sizes
	f.worlds, f.dt, f.chunks = worlds, dt, min(len(worlds), turns*poolhook.Cores(f.runner))
	f.runner.For(f.chunks, f.task)
	f.worlds = nil
	return nil
}

// fleetCall marks the worlds that a call of Fleet.Step has come across.
type fleetCall struct {
	fleet *Fleet
	call  uint64
}

func (f *Fleet) step(chunk, slot int) {
	worlds := f.worlds[chunk*len(f.worlds)/f.chunks : (chunk+1)*len(f.worlds)/f.chunks]
	for i, w := range worlds {
		for depth, ahead := range worlds[i+1 : min(i+1+prefetchDepths, len(worlds))] {
			ahead.prefetch(prefetchDepths - 1 - depth)
		}
		w.stepWith(f.scratch[slot], f.dt)
	}
}

const prefetchDepths = 4

// prefetch starts to load what lies so many pointers from the world. Thousands of worlds outgrow the cache, and a tiny
// one would spend most of its tick waiting for one line after another.
func (w *World) prefetch(depth int) {
	switch depth {
	case 0:
		prefetch.Value(w)
		return
	case 1:
		prefetch.Value(w.data)
		prefetch.Value(w.predictor)
		prefetch.Value(w.narrow)
		prefetch.Value(w.islands)
		prefetch.Value(w.solver)
		return
	case 2:
		prefetch.Value(w.data.State)
		prefetch.Value(w.data.Runner)
	default:
		w.data.Prefetch()
	}
	w.predictor.Prefetch(depth > 2)
	w.narrow.Prefetch(depth > 2)
	w.islands.Prefetch(depth > 2)
	w.solver.Prefetch(depth > 2)
}

func (w *World) stepWith(scratch *fleetScratch, dt float64) {
	trade := func(nested bool) {
		w.solver.Trade(&scratch.solver)
		w.narrow.Trade(&scratch.narrow)
		w.predictor.Trade(&scratch.predictor)
		poolhook.SetNested(w.data.Runner, nested)
	}
	trade(true)
	defer trade(false)
	_ = w.Step(dt) // the fleet has checked all that it could refuse
}
