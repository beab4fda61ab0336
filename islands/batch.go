package islands

import (
	"math"
	"sync/atomic"

	"github.com/skerry-physics/skerry/internal/parallel/sched"
	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/internal/world/state"
)

// FirstRow is where a batch's bodies start in the solver's pool. The rows before it stay zero, for static bodies to
// read, and fill one cache line.
const FirstRow = 2

// Batch is whole islands that are solved together, with their constraints laid out for the kernels.
type Batch struct {
	// What one worker reads of every batch in each tick, while the others wait, lies together in two cache lines.
	edges       []edge
	Work            // the same in all the islands
	Home        int // the worker that it is dealt to, or its first region is
	Regions     int // one for each member of the team that solves it
	number      int32
	middle      int32 // a body that stands for its place in space
	Root        int32 // of the first island
	dirty       atomic.Bool
	changed     atomic.Int32 // how many changes have come in this update
	Strained    atomic.Bool  // a constraint needs more than the fewest substeps, or a steady tree is nearly too fast
	Tiled       bool         // it was last solved so
	Patched     bool         // it has been indexed for patches since it was laid out
	dominant    bool         // it is one island that holds much of the world
	sleepless   bool         // it has a tree, and none of its bodies ever sleeps
	placid      bool         // its trees are all steady and grip nothing, so its effort need be looked into only if it is Strained
	justIndexed bool
	Islands     []Island

	// Bodies holds the slots of the dynamic bodies, island by island. After them comes a kinematic body's slot for
	// each constraint that has one: with a row of its own, that constraint shares nothing with any other.
	// A Loop's double has a row there too.
	Bodies  []int32
	Dynamic int
	Roles   []soa.Role // by body
	// Crowding holds, by dynamic body, how many shares but one its contacts take it to be in. It may stop short of zeros.
	Crowding []float32

	Plans   []soa.Plan
	Runs    []Run
	Chunks  []int32  // where each starts in Runs, and then where the last ends. A worker takes a chunk at a time.
	Colours []Colour // in the order of solving
	Trees   Trees    // their joints are in no run

	OnBorder []bool // by plan, if there are several: it may have bodies that another region touches
	waits    []sched.Set
	borders  []int // the first body of each region but the first; or none, if they have equal shares of every colour

	// Only a batch that outgrows the cache has these. Lag is the number of rows by which a pass over it trails the last.
	Footprints []Footprint // by chunk
	Lag        int

	KinematicEdges []KinematicEdge
	Hubs           []Hub

	Blocks   [state.RowKinds]int // that each kind of constraint fills
	Contacts int                 // manifolds

	Worker int // the slot that last solved it, or Team

	demoted  bool        // one of its steady trees has been laid out again
	cells    []sched.Set // by plan, if there are several regions: those of its rows, or none while they are not known
	cellSize int         // rows, as a power of two

	changes []state.Change // room for as many as can be patched
	movesUp bool           // as in layout
	patch   *patch
}

// Work is how much solving an island asks for.
type Work struct {
	Passes int32 // the most substeps or iterations that one of its joints asks for
	Effort uint8 // how many times it has doubled the world's substeps
	Exact  bool  // it has a tree
	Calm   bool  // it has that, or a net on which the passes may not converge
	Locked bool  // it has joints that are iterated because a body has a locked axis

	Iterated Iterated
}

// Iterated says what an island's iterated joints are, from the easiest to the hardest.
type Iterated uint8

// The kinds of iterated joints.
const (
	Small Iterated = iota // none, or only those of small loose mechanisms, such as ragdolls
	Plain                 // those of long loose chains; and gears and users' rows, whose errors are no lengths
	Net                   // any others, which may carry a load far; each value after this is for joints twice as large
)

// smallestNet is the size, in m, of the joints that Net stands for.
const smallestNet = math.Sqrt2 / 16

// Size returns that of a net's mean joint, in m, to within a factor of √2.
func (kind Iterated) Size() float64 { return smallestNet * float64(int(1)<<(kind-Net)) }

func (w Work) max(other Work) Work {
	return Work{max(w.Passes, other.Passes), max(w.Effort, other.Effort), w.Exact || other.Exact, w.Calm || other.Calm, w.Locked || other.Locked, max(w.Iterated, other.Iterated)}
}

// Team stands in Batch.Worker for several workers together.
const Team = -1

// Run is constraints of one kind and colour that one call of a kernel takes.
type Run struct {
	Rows  state.Rows
	Count int32
	Plan  int32 // its first block in Batch.Plans
	Block int32 // its first block among those of its kind
}

// Colour is runs in which no dynamic body appears twice, so that they can be solved in any order, or all at once.
type Colour struct {
	First, End int32 // in Batch.Chunks
	Count      int32 // constraints
	// InOrder marks the constraints that found no colour. They do share bodies, and go one at a time.
	InOrder bool
	// Chained marks one chunk that may hold several small colours. No run has a body twice, but they have to go in order.
	Chained bool
	// OnCopies marks contacts that act on the copies of hubs. Such colours are all together, and before one that is InOrder.
	OnCopies bool
}

// Island is bodies that constraints join.
type Island struct {
	edgesEnd, bodiesEnd int32 // it starts where the one before it ends
}

// KinematicEdge is a constraint between a kinematic body and a dynamic one.
type KinematicEdge struct{ Kinematic, Dynamic int32 }

// Size returns the number of the batch's constraints.
func (b *Batch) Size() int { return len(b.edges) }

// RunsOf returns the runs of the chunks from first up to end.
func (b *Batch) RunsOf(first, end int32) []Run { return b.Runs[b.Chunks[first]:b.Chunks[end]] }

// edge is a contact with points, or a joint.
type edge struct {
	id        int32
	a, b      int32
	root      int32 // of its island, until sorting takes it over for a bucket, or a patch for its arc
	passes    int16 // as in state.JointLink
	effort    uint8 // as in state.Scheduling
	rows      state.Rows
	colour    uint8
	level     uint8 // the colour that it is solved with, which may be an earlier one
	fixedA    bool  // not dynamic
	fixedB    bool
	kinematic bool // the body that is not dynamic is kinematic
	inTree    bool // it is solved exactly
	spoke     bool // it acts on a copy of a hub, in this layout
	calm      bool // as in Work
	locked    bool // likewise
	iterated  Iterated
	loop      uint8 // as in mechanisms.loopOf
}

func (e *edge) work() Work {
	return Work{int32(e.passes), e.effort, e.inTree, e.calm, e.locked, e.iterated}
}

// dynamicBody returns a dynamic body of the edge.
func (e *edge) dynamicBody() int32 {
	if e.fixedA {
		return e.b
	}
	return e.a
}

// dynamicBodies returns both of them, or the only one twice.
func (e *edge) dynamicBodies() [2]int32 {
	if e.fixedA || e.fixedB {
		return [2]int32{e.dynamicBody(), e.dynamicBody()}
	}
	return [2]int32{e.a, e.b}
}
