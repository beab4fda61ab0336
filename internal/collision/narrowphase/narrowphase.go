// Package narrowphase keeps a contact for each two convex parts that lie close, and brings its manifold up to date.
//
// A kernel first tests every active contact against what was stored when it was last worked out. The few that fail are
// queued by the kinds of their parts, and each queue runs through its collision kernel.
//
// A body on a mesh, or a compound that lies on many of its parts, has a few merged contacts instead. That starts in surface.go.
package narrowphase

import (
	"github.com/skerry-physics/skerry/internal/collision/broadphase"
	"github.com/skerry-physics/skerry/internal/cpu"
	"github.com/skerry-physics/skerry/internal/geometry/collider"
	"github.com/skerry-physics/skerry/internal/geometry/convex"
	"github.com/skerry-physics/skerry/internal/parallel/loop"
	"github.com/skerry-physics/skerry/internal/parallel/trace"
	"github.com/skerry-physics/skerry/internal/world/access"
	"github.com/skerry-physics/skerry/internal/world/catalog"
	"github.com/skerry-physics/skerry/internal/world/pages"
	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/internal/world/state"
	"github.com/skerry-physics/skerry/kernels"
)

// Reads is the tables that the narrowphase only reads.
type Reads struct {
	Awake      *state.Set
	Bodies     *access.Table[state.Body]
	Motion     *access.Table[state.Motion]
	Mass       *access.Table[state.Mass] // for the axes that are locked
	Extent     *access.Table[state.Extent]
	Bounds     *access.Table[state.Bounds]
	JointLinks *access.Table[state.JointLink]
	access.Graph
	Shapes *catalog.Catalog
	Uses   *state.Uses
	Step   *soa.Step
}

// Writes is those that it also writes.
type Writes struct {
	Contacts  *access.Table[state.Contact]
	Links     *access.Table[state.Link]
	Manifolds *access.Table[state.Manifold]
	Sources   *access.Table[state.Source]
	Extras    *access.Table[state.Extra]
	Reactions *access.Table[state.Reaction]
	Touching  *state.Set
	Events    *access.Table[state.Event]
	access.ContactSlots
}

// Narrowphase owns a world's contacts, and the entries of the broadphase's pair cache.
type Narrowphase struct {
	Reads
	Writes
	loop.Executor
	Backend kernels.Backend
	Hooks   Hooks
	broad   *broadphase.Broadphase

	// The contacts and midphase pairs that a tick looks at. They hold all that have an awake body, and lose the others
	// when they come across them.
	contacts, midphasePairs state.Set
	merged                  state.Set // likewise, the contacts of surface pairs, which are looked at only through those
	sensors                 state.Set // likewise, the pairs that have a sensor
	grounded                state.Set // the pairs that have a static or kinematic body, awake or not
	vacant                  state.Set // midphase pairs, as in vacant.go

	workers  loop.Scratch[worker]
	spans    []state.Span
	pairs    loop.Pieces[broadphase.Pair]
	refills  loop.Pieces[refill]
	surfaces loop.Pieces[int32] // the surface pairs that have to be worked out
	outcomes loop.Pieces[outcome]
	changes  [][]state.Change
	pressed  [][]Pressed
	nearby   []int32
	quota    loop.Quota // of new children

	slots                  pages.Pages
	chunks, midphaseChunks pages.Chunks

	reporting   *state.Set
	impactSpeed float32

	addPairsTask, searchTask, refillTask, meetTask, commitTask, collideTask, senseTask, reportTask, reviewTask func(chunk, slot int)
}

// worker is one worker's scratch, and what it has to report.
type worker struct {
	*Scratch
	slot int

	missing  []children
	unwanted []int32
	counted  int // of missing, in the quota
	refills  []refill

	surfaces []int32
	outcomes []outcome
	patches  []soa.Merged
	extras   []state.Extra // beside patches, if the world uses any
	lacking  int32         // no less than the contacts that those need, beyond their pairs' own

	changes                []state.Change
	events                 []state.Event
	pressed                []Pressed
	freed, touchedSleepers []int32
	released               int // slots that it has given back, and that still count as used
	visited, recomputed    int
}

// Scratch is a worker's lists and blocks. Nothing in it outlasts the stage, so worlds can take turns with one.
type Scratch struct {
	ids       []int32
	outdated  []int32
	verdicts  []soa.Ints
	queues    [][]int32
	pairs     []soa.Pair
	frames    []soa.Frame
	times     []soa.Floats
	advancing soa.Advancing
	convex    *convex.Scratch
	solids    [2]collider.Convex
	surfaceScratch
	childScratch
	vacantScratch
	seamScratch
}

// SwapScratch gives the caller other scratch, and returns what it had.
func (n *Narrowphase) SwapScratch(other *Scratch) (had *Scratch) {
	had, n.workers[0].Scratch = n.workers[0].Scratch, other
	return had
}

// New returns a narrowphase without contacts.
func New(reads Reads, writes Writes, broad *broadphase.Broadphase, executor loop.Executor, backend kernels.Backend) *Narrowphase {
	n := &Narrowphase{
		Reads: reads, Writes: writes, Executor: executor, Backend: backend,
		broad: broad, workers: loop.NewScratch[worker](executor.Runner),
	}
	n.addPairsTask, n.searchTask, n.refillTask, n.collideTask = n.addPairs, n.search, n.refill, n.collide
	n.meetTask, n.commitTask, n.senseTask, n.reportTask, n.reviewTask = n.meet, n.commit, n.sense, n.report, n.review
	n.slots.Reset(len(*n.Contacts))
	for slot, w := range n.workers {
		w.Scratch, w.slot = new(Scratch), slot
	}
	return n
}

// Collide adds contacts for the new pairs, drops those of pairs that have parted, and updates every manifold that
// has an awake body. The new pairs have to fit in room. If the children of compounds and meshes do not, it adds none of
// those, updates no manifold, and returns false.
func (n *Narrowphase) Collide(found [][]broadphase.Pair, room int) (fit bool) {
	visited := 0
	for _, w := range n.workers {
		visited += w.visited
		w.visited, w.recomputed, w.pressed = 0, 0, w.pressed[:0]
	}
	n.vacant.Clear()
	loop.Cut(&n.pairs, n.Executor, found, 16, 256)
	n.reviewPages()
	n.reserve(n.pairs.Total)
	loop.Run(&n.pairs, n.Runner, 128, n.addPairsTask)

	if !n.runMidphase(room - n.pairs.Total) {
		n.broad.EditPairs()
		return false
	}
	n.Runner.For(n.split(&n.contacts, n.ChunkSize(visited+n.pairs.Total, 64, 1024), &n.chunks), n.collideTask)
	n.spans = n.sensors.Split(256, n.spans)
	n.Runner.For(len(n.spans), n.senseTask)
	n.collect()
	return true
}

// Changes returns what has changed since [Narrowphase.ForgetChanges], through ticks and edits alike, in no order.
func (n *Narrowphase) Changes() [][]state.Change {
	n.changes = n.changes[:0]
	for _, w := range n.workers {
		if len(w.changes) > 0 {
			n.changes = append(n.changes, w.changes)
		}
	}
	return n.changes
}

// TouchedSleepers appends to list the sleeping bodies that those changes have brought an awake one to touch.
func (n *Narrowphase) TouchedSleepers(list []int32) []int32 {
	for _, w := range n.workers {
		list = append(list, w.touchedSleepers...)
	}
	return list
}

// ForgetChanges empties both lists.
func (n *Narrowphase) ForgetChanges() {
	for _, w := range n.workers {
		w.changes, w.touchedSleepers = w.changes[:0], w.touchedSleepers[:0]
	}
}

// Recomputed returns the number of contacts that the last tick could not reuse.
func (n *Narrowphase) Recomputed() (count int) {
	for _, w := range n.workers {
		count += w.recomputed
	}
	return count
}

func (n *Narrowphase) shapeOf(body int32) *catalog.Entry {
	return &n.Shapes.Entries[n.Bodies.At(body).Shape]
}

// collect gives back the slots that workers have freed, hands their events to the state, and brings the pair cache up to date.
func (n *Narrowphase) collect() {
	n.broad.EditPairs()
	for _, w := range n.workers {
		*n.Events, w.events = append(*n.Events, w.events...), w.events[:0]
		n.release(w)
		n.slots.Count(w.released)
		w.released = 0
	}
}

// check lists the members of a chunk, and has the kernel give its verdict on each.
func (n *Narrowphase) check(w *worker, chunks *pages.Chunks, chunk int, needsLinks bool) {
	if w.ids = chunks.List(chunk, w.ids); needsLinks {
		cpu.PrefetchEach(*n.Links, w.ids)
	}
	w.verdicts = soa.Resized(w.verdicts, soa.Blocks(len(w.ids)))
	n.Backend.CheckContacts(len(w.ids), soa.IDs(w.ids), w.verdicts, *n.Contacts, *n.Motion, *n.Bounds, n.Step)
	for i := 0; n.Tracer != nil && i < len(w.ids); i++ {
		c := n.Contacts.At(w.ids[i])
		trace.Item(n.Tracer, trace.Read, c)
		trace.Rows(n.Tracer, trace.Read, *n.Motion, []int32{c.A, c.B})
		trace.Rows(n.Tracer, trace.Read, *n.Bounds, []int32{c.A, c.B})
	}
}

// ListMemory adds what a tick of a tiny world touches to a footprint.
func (n *Narrowphase) ListMemory(f *cpu.Footprint) {
	cpu.ListValue(f, n)
	loop.ListScratch(f, n.workers)
	n.chunks.ListMemory(f)
	n.contacts.ListMemory(f)
	n.midphasePairs.ListMemory(f)
	n.sensors.ListMemory(f)
	n.vacant.ListMemory(f)
	cpu.ListFunc(f, n.searchTask)
	cpu.ListFunc(f, n.collideTask)
	if n.Recomputed() > 0 { // so it is likely to look at shapes again
		cpu.ListSlice(f, *n.Bodies)
		cpu.ListSlice(f, n.Shapes.Entries)
		cpu.ListSlice(f, n.Shapes.Parts)
		cpu.ListSlice(f, *n.Sources)
	}
}
