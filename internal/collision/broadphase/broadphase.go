// Package broadphase finds the pairs of bodies whose axis-aligned bounding boxes (AABBs) overlap. They are fat: each has
// a margin, so that a body which moves a little keeps the one that it has.
//
// Moving bodies live in one tree, and static and sleeping ones in another, so that resting bodies cost nothing in a
// step. A pair exists exactly when the two fat AABBes overlap, so the shape of the trees never affects a result.
package broadphase

import (
	"sync/atomic"

	"github.com/skerry-physics/skerry/internal/cpu"
	"github.com/skerry-physics/skerry/internal/geometry/bvh"
	"github.com/skerry-physics/skerry/internal/geometry/math32"
	"github.com/skerry-physics/skerry/internal/parallel/loop"
	"github.com/skerry-physics/skerry/internal/parallel/sched"
	"github.com/skerry-physics/skerry/internal/parallel/trace"
	"github.com/skerry-physics/skerry/internal/world/state"
	"github.com/skerry-physics/skerry/parallel"
)

// Class says which tree holds a body, and what it can pair with.
type Class uint8

const (
	// Static bodies rest, and do not pair with each other.
	Static Class = iota
	// Sleeping bodies rest.
	Sleeping
	// Moving bodies may be given to [Broadphase.Mark].
	Moving
)

// body is what pair finding needs to know about an id, small so that many stay in cache.
type body struct {
	class Class
	flags flags
}

// sleeps is 1 for a sleeping body, and otherwise 0.
func (b body) sleeps() int { return cpu.OneIf(b.class == Sleeping && b.flags&present != 0) }

type flags uint8

const (
	present flags = 1 << iota
	queued        // in Broadphase.queue
	stale         // its leaf, if it has one, has the wrong AABB
	touched       // the next search covers it
	listed        // in Broadphase.touched
)

// Broadphase holds the AABBs of bodies, which are numbered densely from zero.
//
// Add, Remove, SetClass and SetAABB take constant time, and reach the trees at the next Flush or FindPairs.
// After that, queries are safe from many goroutines. All other methods are for one goroutine at a time.
type Broadphase struct {
	// Pairs holds the pairs that the caller already knows. FindPairs only reads it.
	Pairs PairCache
	// Family, if set, gives the same number to some bodies that never are a pair, and otherwise zero.
	Family func(id int32) uint32
	// Collides, if set, says which overlapping bodies are a pair. It is called on workers.
	Collides func(a, b int32) bool

	runner          *parallel.Runner
	tracer          trace.Tracer
	moving, resting *bvh.Dynamic
	aabbs           []math32.AABB
	bodies          []body
	kin             []kin // as far as the last body that has had any
	sleepers        int
	vector          bool

	queue   []int32     // bodies whose leaves may be out of date
	pending atomic.Bool // the queue is not empty
	leaves  []bvh.Leaf
	removed []int32

	touched    []int32     // bodies edited since the last search
	moved      []bvh.Group // bodies moved since then, in groups of neighbours
	movedCount int
	movedSet   state.Set // the same bodies
	edited     bool      // a body has been touched or removed since they were listed, or one of them has changed class

	marking

	walkSelf    bool     // this search walks the moving tree against itself
	walkResting bool     // and against the resting tree
	cuts        int      // the chunks into which it cuts each group
	searches    []search // by slot
	found       [][]Pair
	quota       loop.Quota // of new pairs

	few few

	reserved bool // every slot has its search

	edits loop.Scratch[pairEdits]

	searchTask, editTask, sortTask func(chunk, slot int)
}

// New returns an empty broadphase that works on runner, with vector instructions if asked and the CPU has them.
func New(runner *parallel.Runner, vector bool) *Broadphase {
	p := &Broadphase{
		runner:  runner,
		tracer:  sched.TracerFor(runner),
		moving:  bvh.NewDynamic(runner, vector),
		resting: bvh.NewDynamic(runner, vector),
		vector:  vector,
		edits:   loop.NewScratch[pairEdits](runner),
	}
	p.searchTask, p.editTask, p.sortTask = p.searchChunk, p.editShards, p.sortMoves
	return p
}

// Add stores a body under an id that is not in use.
func (p *Broadphase) Add(id int32, aabb math32.AABB, class Class) {
	for int(id) >= len(p.bodies) {
		p.bodies, p.aabbs = append(p.bodies, body{}), append(cpu.GrowHuge(p.aabbs, 1), math32.AABB{})
	}
	p.marked.Grow(len(p.bodies))
	p.movedSet.Grow(len(p.bodies))
	p.bodies[id].class = class
	p.bodies[id].flags |= present
	p.sleepers += p.bodies[id].sleeps()
	p.SetAABB(id, aabb)
}

// Remove forgets a body. Its entries in Pairs are the caller's to delete.
func (p *Broadphase) Remove(id int32) {
	p.sleepers -= p.bodies[id].sleeps()
	p.bodies[id].flags &^= present | touched
	p.edited = true
	p.enqueue(id)
}

// SetClass changes a body's class. That alone does not make FindPairs look at it.
func (p *Broadphase) SetClass(id int32, class Class) {
	p.sleepers -= p.bodies[id].sleeps()
	p.bodies[id].class, p.edited = class, p.edited || p.movedSet.Has(id)
	p.sleepers += p.bodies[id].sleeps()
	p.enqueue(id)
}

// SetAABB gives a body of any class a new AABB.
func (p *Broadphase) SetAABB(id int32, aabb math32.AABB) {
	p.aabbs[id] = aabb
	p.bodies[id].flags |= stale
	p.enqueue(id)
	p.Touch(id)
}

// Touch makes the next FindPairs treat a body as if it had a new AABB.
func (p *Broadphase) Touch(id int32) {
	b := &p.bodies[id]
	if b.flags&listed == 0 {
		p.touched = append(p.touched, id)
	}
	b.flags, p.edited = b.flags|touched|listed, true
	p.NoteFamily(id)
}

// Has reports whether id is in use.
func (p *Broadphase) Has(id int32) bool {
	return int(id) < len(p.bodies) && p.bodies[id].flags&present != 0
}

// AABB returns a body's fat AABB.
func (p *Broadphase) AABB(id int32) math32.AABB { return p.aabbs[id] }

// Class returns a body's class.
func (p *Broadphase) Class(id int32) Class { return p.bodies[id].class }

func (p *Broadphase) enqueue(id int32) {
	p.few.listed = false
	if b := &p.bodies[id]; b.flags&queued == 0 {
		b.flags |= queued
		if p.queue = append(p.queue, id); len(p.queue) == 1 {
			p.pending.Store(true)
		}
	}
}

// Pending reports whether there are edits for Flush to apply. It is safe while another goroutine flushes, and once it
// is false the trees can be read.
func (p *Broadphase) Pending() bool { return p.pending.Load() }

// Flush applies the edits since the last one to the trees. With none, it writes nothing.
func (p *Broadphase) Flush() {
	if p.few.unfitted != 0 {
		p.fitFew()
	} else if len(p.queue) == 0 {
		return
	}
	p.flushTree(p.moving, true)
	p.flushTree(p.resting, false)
	for _, id := range p.queue {
		p.bodies[id].flags &^= queued | stale
	}
	p.queue = p.queue[:0]
	// Loading a scene should not leave a second copy of it behind.
	if cap(p.leaves) > max(4096, len(p.bodies)/2) {
		p.leaves = nil
	}
	p.pending.Store(false)
}

// FlushEdits is like Flush, but may leave the trees behind the bodies' motion, and [Broadphase.Pending] set.
func (p *Broadphase) FlushEdits() {
	if len(p.queue) > 0 {
		p.Flush()
	}
}

func (p *Broadphase) flushTree(tree *bvh.Dynamic, moving bool) {
	p.leaves, p.removed = p.leaves[:0], p.removed[:0]
	if cap(p.leaves) < len(p.queue) {
		p.leaves = make([]bvh.Leaf, 0, len(p.queue)+cap(p.leaves))
	}
	for _, id := range p.queue {
		b := p.bodies[id]
		belongs := b.flags&present != 0 && (b.class == Moving) == moving
		kept := tree.Has(id) && belongs && b.flags&stale == 0
		if tree.Has(id) && !kept {
			p.removed = append(p.removed, id)
		}
		if belongs && !kept {
			p.leaves = append(p.leaves, bvh.Leaf{ID: id, AABB: p.aabbs[id]})
		}
	}
	tree.Remove(p.removed...)
	tree.Insert(p.leaves...)
}

// ListMemory adds what a tick of a tiny world touches to a footprint.
func (p *Broadphase) ListMemory(f *cpu.Footprint) {
	cpu.ListFields(f, &p.Family, &p.edits)
	cpu.ListSlice(f, p.aabbs)
	loop.ListScratch(f, p.edits)
}
