package islands

import (
	"math/bits"
	"slices"

	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/internal/world/state"
)

// The order of a batch's bodies and edges changes no result. It decides how well they use the cache.

// sortedFrom is the number of bodies from which an island's are put in the order of their slots.
const sortedFrom = 256

// sortedEvery is the number of ticks after which such an island's edges are sorted again, unless many are new.
const sortedEvery = 8

// listBodies gives each dynamic body of the batch a row.
func (s *Islands) listBodies(batch *Batch, l *layout) {
	bodies, first := batch.Bodies[:0], int32(0)
	for i := range batch.Islands {
		island, start := &batch.Islands[i], len(bodies)
		for j := first; j < island.edgesEnd; j++ {
			e := &batch.edges[j]
			if !e.fixedA && s.row[e.a] == 0 {
				s.row[e.a], bodies = FirstRow, append(bodies, e.a)
			}
			if !e.fixedB && s.row[e.b] == 0 {
				s.row[e.b], bodies = FirstRow, append(bodies, e.b)
			}
		}
		if len(bodies)-start >= sortedFrom || len(s.row) <= 64 { // a tiny world's are copied in runs
			l.sortSlots(bodies[start:], len(s.row))
		}
		first, island.bodiesEnd = island.edgesEnd, int32(len(bodies))
	}
	for i, body := range bodies {
		s.row[body], s.BatchOf[body] = int32(FirstRow+i), batch.number
	}
	batch.Bodies, batch.Dynamic = bodies, len(bodies)
}

// sortSlots sorts distinct slots below limit, by marking them in a set of bits.
func (l *layout) sortSlots(slots []int32, limit int) {
	l.marks = state.Extended(l.marks, limit/64+1)
	lowest := slots[0]
	for _, slot := range slots {
		l.marks[slot>>6] |= 1 << (slot & 63)
		lowest = min(lowest, slot)
	}
	for word, n := lowest>>6, 0; n < len(slots); word++ {
		for ; l.marks[word] != 0; n++ {
			slots[n] = word<<6 + int32(bits.TrailingZeros64(l.marks[word]))
			l.marks[word] &= l.marks[word] - 1
		}
	}
}

// sortEdges orders the edges of a large island that is not dominant by their bodies. Each colour then sweeps through
// the pool from one end to the other, and each worker of a team keeps to its own part of it.
func (s *Islands) sortEdges(batch *Batch, l *layout) {
	if batch.Dynamic < sortedFrom || len(batch.Islands) > 1 || !s.unsorted && s.Clock.Ticks%sortedEvery != 0 && 4*s.changePieces.Total <= batch.Size() {
		return
	}
	const coarseness = 3 // bodies to a bucket, as a power of two
	l.starts = soa.Resized(l.starts, (FirstRow+batch.Dynamic)>>coarseness+2)
	clear(l.starts)
	for i := range batch.edges {
		e := &batch.edges[i]
		e.root = max(s.row[e.a], s.row[e.b]) >> coarseness
		l.starts[e.root+1]++
	}
	for i := 1; i < len(l.starts); i++ {
		l.starts[i] += l.starts[i-1]
	}
	l.edges = append(soa.Resized(l.edges, len(batch.edges))[:0], batch.edges...)
	for i := range l.edges {
		e := &l.edges[i]
		batch.edges[l.starts[e.root]] = *e
		l.starts[e.root]++
	}
}

// sortJoints puts a long list of joints that are to be scheduled in the order of their bodies' slots. The layout of a large island
// sorts its edges only coarsely, and keeps this order within that.
func (s *Islands) sortJoints() {
	const many = 2048
	if len(s.joints) < many {
		return
	}
	s.keys = s.keys[:0]
	for _, id := range s.joints {
		bodies := s.JointLinks.At(id).Bodies
		if !s.dynamic[bodies[0]] || s.dynamic[bodies[1]] && bodies[1] > bodies[0] {
			bodies[0] = bodies[1]
		}
		s.keys = append(s.keys, uint64(bodies[0])<<32|uint64(id))
	}
	slices.Sort(s.keys)
	for i, key := range s.keys {
		s.joints[i] = int32(uint32(key))
	}
}
