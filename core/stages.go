package core

import (
	"github.com/skerry-physics/skerry/internal/collision/broadphase"
	"github.com/skerry-physics/skerry/internal/collision/ccd"
	"github.com/skerry-physics/skerry/internal/collision/narrowphase"
	"github.com/skerry-physics/skerry/internal/collision/predict"
	"github.com/skerry-physics/skerry/internal/collision/query"
	"github.com/skerry-physics/skerry/internal/parallel/loop"
	"github.com/skerry-physics/skerry/internal/world/access"
	"github.com/skerry-physics/skerry/internal/world/catalog"
	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/internal/world/state"
	"github.com/skerry-physics/skerry/islands"
	"github.com/skerry-physics/skerry/kernels"
	"github.com/skerry-physics/skerry/solver"
)

// This file says which tables each stage reads, and which it also writes. A new stage is made here, and called in
// step.go.

// worldData is a world's tables, and its means of working on them. No stage sees it whole.
type worldData struct {
	*state.State
	Shapes *catalog.Catalog
	Step   soa.Step // of the tick in progress
	loop.Executor
	Backend kernels.Backend
}

// ShapeOf returns a body's shape.
func (d *worldData) ShapeOf(body int32) *catalog.Entry {
	return &d.Shapes.Entries[d.Bodies[body].Shape]
}

func (w *World) makeStages() {
	d := w.data
	bodies, motion, extent, bounds := access.To(&d.Bodies), access.To(&d.Motion), access.To(&d.Extent), access.To(&d.Bounds)
	contacts, links, manifolds := access.To(&d.Contacts), access.To(&d.Links), access.To(&d.Manifolds)
	extras, reactions, jointLinks := access.To(&d.Extras), access.To(&d.Reactions), access.To(&d.JointLinks)

	w.broad = broadphase.New(d.Runner, d.Backend != kernels.Portable)

	w.predictor = predict.New(
		predict.Reads{Awake: &d.Awake, Motion: motion, Extent: extent, Numbering: &d.Numbering, Step: &d.Step},
		predict.Writes{Bounds: bounds},
		w.broad, d.Executor, d.Backend)

	w.narrow = narrowphase.New(
		narrowphase.Reads{
			Awake: &d.Awake, Bodies: bodies, Motion: motion, Mass: access.To(&d.Mass), Extent: extent, Bounds: bounds, JointLinks: jointLinks,
			Graph: access.GraphOf(d.State), Shapes: d.Shapes, Uses: &d.Uses, Step: &d.Step,
		},
		narrowphase.Writes{
			Contacts: contacts, Links: links, Manifolds: manifolds, Sources: access.To(&d.Sources), Extras: extras, Reactions: reactions,
			Touching: &d.Touching, Events: access.To(&d.Events), ContactSlots: access.ContactSlotsOf(d.State),
		},
		w.broad, d.Executor, d.Backend)

	w.broad.Collides, w.broad.Family = w.narrow.Allowed, func(body int32) uint32 { return d.Bodies[body].Family }

	w.islands = islands.New(
		islands.Reads{
			Mass: access.To(&d.Mass), Joints: access.To(&d.Joints), JointExtras: access.To(&d.JointExtras),
			JointAxes: access.To(&d.JointAxes), Supports: access.To(&d.Supports), Awake: &d.Awake, Kinematic: &d.Kinematic, Graph: access.GraphOf(d.State), Clock: &d.Clock, Step: &d.Step,
		},
		islands.Writes{Bodies: bodies, Motion: motion, Links: links, JointLinks: jointLinks, Manifolds: manifolds, Activation: access.ActivationOf(d.State)},
		w.narrow, w.broad, d.Executor, w.batchSize)
	w.islands.Register(state.Ground)

	w.solver = solver.New(
		solver.Reads{Awake: &d.Awake, Kinematic: &d.Kinematic, Mass: access.To(&d.Mass), Extent: extent, JointLinks: jointLinks, Uses: &d.Uses},
		solver.Writes{
			Motion: motion, Manifolds: manifolds, Extras: extras, Reactions: reactions,
			Joints: access.To(&d.Joints), JointExtras: access.To(&d.JointExtras), JointAxes: access.To(&d.JointAxes),
			Supports: access.To(&d.Supports), Step: &d.Step,
		},
		w.islands, d.Executor, d.Backend)
	w.islands.Efforts = w.solver
}

// newSweeper makes the stage of continuous collision, which most small worlds never need.
func (w *World) newSweeper() *ccd.Sweeper {
	d := w.data
	return ccd.New(
		ccd.Reads{
			Awake: &d.Awake, Kinematic: &d.Kinematic, Bodies: access.To(&d.Bodies), Mass: access.To(&d.Mass), Extent: access.To(&d.Extent),
			Bounds: access.To(&d.Bounds), Shapes: d.Shapes, Uses: &d.Uses, Step: &d.Step, Links: access.To(&d.Links),
			Graph: access.GraphOf(d.State), JointLinks: access.To(&d.JointLinks), JointAxes: access.To(&d.JointAxes),
		},
		ccd.Writes{Motion: access.To(&d.Motion), Joints: access.To(&d.Joints), JointExtras: access.To(&d.JointExtras)},
		w.broad, w.narrow, d.Executor, d.Backend)
}

// prepareQueries brings the index of queries up to date. Many goroutines may call it at once.
func (w *World) prepareQueries() {
	w.queries.index.Prepare(w.queryReads(), w.broad, w.data.Backend != kernels.Portable)
}

// noteMotion tells that index that the tick has moved the bodies.
func (w *World) noteMotion() {
	w.queries.index.Moved(w.queryReads(), w.data.Runner, w.data.Backend != kernels.Portable)
}

func (w *World) queryReads() query.Reads {
	d := w.data
	return query.Reads{Awake: &d.Awake, Motion: access.To(&d.Motion), Extent: access.To(&d.Extent), Bounds: access.To(&d.Bounds)}
}
