// Package core is Skerry's world: rigid bodies, the joints between them, and the step that moves them.
//
// Units are metres, kilograms, seconds and radians. A result depends only on the calls that were made, and not on the
// number of workers, the kernel or the CPU. A call that returns an error has changed nothing, but see [ErrBudget].
//
// The whole tick is in step.go.
package core

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/skerry-physics/skerry/internal/collision/broadphase"
	"github.com/skerry-physics/skerry/internal/collision/ccd"
	"github.com/skerry-physics/skerry/internal/collision/narrowphase"
	"github.com/skerry-physics/skerry/internal/collision/predict"
	"github.com/skerry-physics/skerry/internal/geometry/collider"
	"github.com/skerry-physics/skerry/internal/parallel/loop"
	"github.com/skerry-physics/skerry/internal/world/catalog"
	"github.com/skerry-physics/skerry/internal/world/state"
	"github.com/skerry-physics/skerry/islands"
	"github.com/skerry-physics/skerry/kernels"
	"github.com/skerry-physics/skerry/parallel"
	"github.com/skerry-physics/skerry/shape"
	"github.com/skerry-physics/skerry/solver"
)

// World is a set of bodies and joints. One goroutine at a time may change or step it. Between such calls, any number
// may use the methods that only read.
type World struct {
	guard
	memory   memory
	data     *worldData
	settings settings
	ownPool  *parallel.Pool

	batchSize   int
	maxContacts int // zero for the default
	inputs      tickInputs

	predictor *predict.Predictor
	broad     *broadphase.Broadphase
	narrow    *narrowphase.Narrowphase
	islands   *islands.Islands
	solver    *solver.Solver
	sweeper   *ccd.Sweeper // nil until a body first moves fast

	preTick, postTick func(w *World, dt float64)
	pairFilter        func(a, b BodyID) bool
	contactCallback   func(Contact, ContactResponse) ContactResponse
	actions           []Action
	group             actionGroup

	bodies, joints  int
	previous        []pastPose
	frozen, settled []BodyID
	placed          []BodyID // put somewhere since the last tick
	events          []state.Event
	eventOrder      []eventKey
	nearby, guided  []int32 // scratch for a list of bodies or contacts

	jointSideTables jointSideTables
	spentSupports   spentSupports
	queries         queries
	watch           stopwatch
	past            *past // nil until the first Save
}

// defaultBatchSize is the constraints that take about 1 MB of the solver's pool, with their bodies. Where that is more than the
// second-level cache, fuller lanes still gain more than the misses cost, since kernels fetch their rows ahead.
const defaultBatchSize = 1300

// NewWorld returns an empty world. Unless it shares a pool, it has goroutines until [World.Close].
func NewWorld(def WorldDef) (*World, error) {
	var c checker
	w := &World{settings: c.settings(&def), maxContacts: def.MaxContacts}
	c.maxContacts(def.MaxContacts)
	c.number("workers", float64(def.Workers), 0, maxCount)
	c.number("batch size", float64(def.BatchSize), 0, maxCount)
	c.require(def.Pool == nil || def.Workers == 0, "a world takes a pool or a number of workers, not both")
	if c.err != nil {
		return nil, c.err
	}
	backend, err := def.Kernel.backend()
	if err != nil {
		return nil, err
	}
	pool := def.Pool
	if pool == nil {
		pool = parallel.NewPool(def.Workers)
		w.ownPool = pool
	}
	w.data = &worldData{State: state.New(), Executor: loop.On(pool.NewRunner()), Backend: backend}
	w.data.Shapes = catalog.New(w.data.Runner)
	w.data.Uses.Reports = def.Events.Enabled
	w.batchSize = cmp.Or(def.BatchSize, defaultBatchSize)
	w.makeStages()
	return w, nil
}

// Close stops the world's own workers. The world still works afterwards, on the calling goroutine alone.
func (w *World) Close() {
	switch {
	case w.ownPool == nil:
	case w.unlocked() != nil: // the caller may be one of them, and cannot wait for itself
		go w.ownPool.Close()
	default:
		w.ownPool.Close()
	}
}

// Workers returns the number of workers that a step can use, the caller included.
func (w *World) Workers() int { return w.data.Runner.Slots() }

// Kernel returns the kernel in use, which is never [AutoKernel].
func (w *World) Kernel() Kernel { return Portable + Kernel(w.data.Backend) }

// Reserve makes room for so many more bodies and joints. It is only a hint, which saves memory when loading many.
// It does nothing where an edit would be refused.
func (w *World) Reserve(bodies, joints int) {
	if w.editable() == nil {
		w.data.Reserve(min(max(bodies, 0), maxCount), min(max(joints, 0), maxCount))
	}
}

// ReserveShapes prepares the hulls of shapes that bodies are about to be given, on all the workers. Adding those bodies is
// then quicker, and takes less memory. It changes no result, and skips a nil shape.
func (w *World) ReserveShapes(shapes []*shape.Shape) error {
	if err := w.editable(); err != nil {
		return err
	}
	var valid []*collider.Shape
	for _, s := range shapes {
		if data := collider.Of((*collider.Handle)(s)); data != nil {
			valid = append(valid, data)
		}
	}
	w.data.Shapes.Expect(valid...)
	return nil
}

func (k Kernel) backend() (kernels.Backend, error) {
	available := kernels.Available()
	switch {
	case k == AutoKernel:
		return available[len(available)-1], nil
	case k > NEON:
		return 0, fmt.Errorf("%w: there is no kernel number %d", ErrInvalid, k)
	case !slices.Contains(available, kernels.Backend(k-Portable)):
		return 0, fmt.Errorf("%w: this CPU or build cannot run the %v kernel", ErrUnsupported, k)
	}
	return kernels.Backend(k - Portable), nil
}
