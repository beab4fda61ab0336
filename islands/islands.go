// Package islands finds the groups of awake bodies that contacts and joints hold together, packs them into batches
// for the solver, and puts them to sleep and wakes them.
//
// A batch is patched while few of its contacts change. Otherwise it is dissolved, and union-find over the constraints of
// all the dissolved batches gives their islands again. A world at rest costs nothing here, and no island is ever stored:
// one that sleeps is found again by following its contacts.
//
// The package takes the engine's internal types. It is not for use outside the engine, and changes between releases.
package islands

import (
	"slices"

	"github.com/skerry-physics/skerry/internal/cpu"
	"github.com/skerry-physics/skerry/internal/parallel/loop"
	"github.com/skerry-physics/skerry/internal/world/access"
	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/internal/world/state"
)

// Reads is the tables that the stage only reads.
type Reads struct {
	Awake       *state.Set
	Kinematic   *state.Set
	Mass        *access.Table[state.Mass] // with the next three, which joints to solve exactly
	Joints      *access.Table[state.Joint]
	JointExtras *access.Table[state.JointExtra]
	JointAxes   *access.Table[state.JointAxis]
	Supports    *access.Table[state.Support]
	access.Graph
	Clock *state.Clock
	Step  *soa.Step
}

// Writes is those that it also writes.
type Writes struct {
	Bodies     *access.Table[state.Body]      // sleep timers
	Motion     *access.Table[state.Motion]    // velocities of what falls asleep
	Links      *access.Table[state.Link]      // colours, efforts and whether they are planned
	JointLinks *access.Table[state.JointLink] // likewise
	Manifolds  *access.Table[state.Manifold]  // the stiffness that a new one is presumed to need
	access.Activation
}

// Islands is the schedule of a world's solver.
type Islands struct {
	Reads
	Writes
	loop.Executor
	graph     ContactGraph
	space     Space
	batchSize int

	// Batches holds every awake island that has a constraint. The largest come first.
	Batches []*Batch
	// BatchOf holds each body's batch number, or state.None for one without constraints. Numbers are not in order.
	BatchOf []int32

	numbered []*Batch
	spare    []*Batch
	fresh    []*Batch
	packed   []packing
	anyDirty bool
	regraded bool // an island has changed its effort, which its edges know already
	edited   bool // during an update: more has changed than what the narrowphase reports
	size     int  // constraints in all batches
	unteamed int  // the cost of those in islands that are too small for a team

	forest   forest
	tally    []int32  // by root: its island's constraints, then where the next one goes
	work     []Work   // by root, while packing: the most that its island's constraints ask for
	row      []int32  // by body: its row in its batch, or zero
	colours  []uint64 // by body: a bit for each colour that its scheduled constraints have
	dynamic  []bool
	reported []uint64 // during an update, a bit for each contact that the narrowphase reports

	contacts, joints []int32 // to be scheduled, besides those that the narrowphase reports
	edges            []edge
	kept             [][]edge // the parts of edges that are in use, one for each task
	counted          int      // of edgePieces, those that count has been through
	roots            []int32  // of the islands that it has found
	arrivals         []int32  // those of them that belong to patched batches instead
	lots, ungrouped  []lot    // the islands that need a batch
	lotCounts        []int    // by piece of roots
	lotSize          int32    // the most cost that islands of one lot may have in all
	demanding        bool     // one of those asks for more than the least work
	rootPieces       loop.Pieces[int32]
	bodyPieces       loop.Pieces[int32]
	edgePieces       loop.Pieces[edge]
	changePieces     loop.Pieces[state.Change]
	workers          loop.Scratch[worker]

	outline Outline

	dominant *dominant // nil until there is such an island
	unshared []*Batch

	portions     []portion
	visitPortion func(s *Islands, p *portion, slot int)
	portionTask  func(chunk, slot int)

	Efforts     Efforts
	forces      []state.Force // as ChooseEffort was given them
	leastStrain float32       // 1/s²: a joint that asks for less has no say in its effort

	hands loop.Hands // of the loop in progress

	homes
	patching
	sleep
	mechanisms
	whips
	noteTask, releaseTask, keepTask, admitTask, countTask func(chunk, slot int)
	sizeTask, openTask, distributeTask, layOutTask        func(chunk, slot int)
}

// Space is how the package learns which bodies are neighbours.
type Space interface {
	// Regions returns the number of regions, along a space-filling curve, that hold the awake bodies.
	Regions() int
	// Region appends a region's bodies to list. It is safe on workers.
	Region(region int, list []int32) []int32
	// ZoneOf returns a number that an awake body shares with its neighbours, or zero. It is safe on workers.
	ZoneOf(body int32) int32
	// Ranks returns, by zone, its place along that curve, which is less than the number of zones.
	Ranks() []int32
}

// ContactGraph is how the package learns of contacts that no batch lists.
type ContactGraph interface {
	// ContactsOf appends a body's contacts to list.
	ContactsOf(body int32, list []int32) []int32
	// Activate has the next tick look at a contact.
	Activate(contact int32)
}

type worker struct {
	roots, arrivals []int32
	demands         []demand
	layout          layout
	ids             []int32
	resting         []int32
}

// New returns an empty schedule, whose batches of small islands will hold about batchSize constraints.
func New(reads Reads, writes Writes, graph ContactGraph, space Space, executor loop.Executor, batchSize int) *Islands {
	s := &Islands{
		Reads: reads, Writes: writes, Executor: executor,
		graph: graph, space: space, batchSize: batchSize, workers: loop.NewScratch[worker](executor.Runner),
	}
	s.releaseTask, s.keepTask, s.admitTask = s.release, s.keep, s.admit
	s.countTask, s.distributeTask, s.layOutTask = s.count, s.distribute, s.layOut
	s.noteTask, s.sizeTask, s.openTask = s.note, s.readSizes, s.open
	s.restFreeTask, s.portionTask = s.restFree, s.doPortion
	s.shedTask = s.shedBatch
	return s
}

// Register tells the schedule of a body that is new, or whose type has changed.
func (s *Islands) Register(body int32) {
	for slot := int32(len(s.BatchOf)); slot <= body; slot++ {
		s.BatchOf, s.forest = append(s.BatchOf, state.None), append(s.forest, slot)
		s.work, s.colours = append(s.work, Work{}), append(s.colours, 0)
		s.tally, s.row, s.dynamic = append(s.tally, 0), append(s.row, 0), append(s.dynamic, false)
	}
	s.dynamic[body] = s.Bodies.At(body).Type == state.Dynamic
}

// Find returns the lowest slot in a body's island, and its batch, as of the last Update. The batch is nil for a body
// that has none.
func (s *Islands) Find(body int32) (root int32, batch *Batch) {
	if s.BatchOf[body] == state.None {
		return body, nil
	}
	return s.forest.find(body), s.numbered[s.BatchOf[body]]
}

// Invalidate has a body's batch, if it has one, laid out again before it is next solved.
func (s *Islands) Invalidate(body int32) {
	s.Reconsider(body)
	s.invalidate(body)
}

func (s *Islands) invalidate(body int32) { s.anyDirty = s.markDirty(body) || s.anyDirty }

// markDirty marks a body's batch as dirty, and reports whether it has one. It is safe on workers.
func (s *Islands) markDirty(body int32) bool {
	number := s.BatchOf[body]
	if number != state.None && !s.numbered[number].dirty.Load() {
		s.numbered[number].dirty.Store(true)
	}
	return number != state.None
}

// Schedule has a joint solved from the next tick on, if it has an awake dynamic body then.
func (s *Islands) Schedule(joint int32) { s.joints = append(s.joints, joint) }

// ListBatch adds what [Islands.NeverSleep] touches to a footprint.
func (s *Islands) ListBatch(f *cpu.Footprint) {
	cpu.ListFields(f, &s.Awake, &s.edited)
	cpu.ListSlice(f, s.BatchOf)
	cpu.ListSlice(f, s.numbered)
	if cpu.ListSlice(f, s.Batches); len(s.Batches) > 0 {
		cpu.ListValue(f, s.Batches[0])
	}
}

// ListMemory adds the rest of what a tick of a tiny world touches.
func (s *Islands) ListMemory(f *cpu.Footprint) {
	cpu.ListFields(f, &s.contacts, &s.joints)
	if cpu.ListFields(f, &s.workers, &s.doubtful); len(s.Batches) == 0 {
		return
	}
	batch := s.Batches[0]
	cpu.ListSlice(f, batch.Colours)
	cpu.ListSlice(f, s.outline.Bodies)
	cpu.ListSlice(f, s.outline.Contacts)
	cpu.ListSlice(f, s.outline.JointSlots)
	if !batch.sleepless || batch.Effort > 0 {
		cpu.ListSlice(f, batch.Bodies)
		cpu.ListSlice(f, batch.edges)
		cpu.ListSlice(f, batch.Islands)
		cpu.ListSlice(f, s.dynamic)
		cpu.ListSlice(f, s.portions)
		cpu.ListValue(f, &s.workers[0].resting)
	}
	if contacts := s.outline.Contacts; len(contacts) > 0 {
		manifolds := *s.Manifolds
		cpu.ListSlice(f, manifolds[min(int(slices.Min(contacts)), len(manifolds)):min(int(slices.Max(contacts))+1, len(manifolds))])
	}
}
