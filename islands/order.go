package islands

import (
	"math/bits"

	"github.com/skerry-physics/skerry/internal/rows"
	"github.com/skerry-physics/skerry/internal/state"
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
		if len(bodies)-start >= sortedFrom {
			l.sortSlots(bodies[start:], len(s.row))
		}
		first, island.bodiesEnd = island.edgesEnd, int32(len(bodies))
	}
	for i, body := range bodies {
		s.row[body], s.BatchOf[body] = int32(FirstRow+i), batch.number
	}
	batch.Bodies, batch.Dynamic = bodies, len(bodies)
}

// siftBodies does the same for one island that holds much of the world, in parallel, by going through all that is awake.
func (s *Islands) siftBodies(batch *Batch) {
	s.spans = s.Awake.Split(1024, s.spans)
	s.members = state.Extended(s.members, len(s.spans))
	s.Runner.For(len(s.spans), s.siftTask)
	batch.Dynamic = 0
	for i := range s.spans {
		s.members[i].Offset = batch.Dynamic
		batch.Dynamic += len(s.members[i].Items)
	}
	batch.Bodies, batch.Islands[0].bodiesEnd = rows.Resized(batch.Bodies, batch.Dynamic), int32(batch.Dynamic)
	s.Runner.For(len(s.spans), s.seatTask)
}

func (s *Islands) sift(chunk, _ int) {
	bodies, root, count := s.Awake.List(s.spans[chunk], s.members[chunk].Items), s.shared.batch.edges[0].root, 0
	for _, body := range bodies {
		if bodies[count] = body; s.forest.find(body) == root {
			count++
		}
	}
	s.members[chunk].Items = bodies[:count]
}

func (s *Islands) seat(chunk, _ int) {
	batch, members := s.shared.batch, s.members[chunk]
	copy(batch.Bodies[members.Offset:], members.Items)
	for i, body := range members.Items {
		s.row[body], s.BatchOf[body] = int32(FirstRow+members.Offset+i), batch.number
	}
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

// sortEdges orders a large island's edges by their bodies. Each colour then sweeps through the pool from one end to the
// other, and each worker of a team keeps to its own part of it.
func (s *Islands) sortEdges(batch *Batch, l *layout) {
	if batch.Dynamic < sortedFrom || len(batch.Islands) > 1 || s.Clock.Ticks%sortedEvery != 0 && 4*s.changePieces.Total <= batch.Size() {
		return
	}
	const coarseness = 3 // bodies to a bucket, as a power of two
	l.starts = rows.Resized(l.starts, (FirstRow+batch.Dynamic)>>coarseness+2)
	clear(l.starts)
	for i := range batch.edges {
		e := &batch.edges[i]
		e.root = max(s.row[e.a], s.row[e.b]) >> coarseness
		l.starts[e.root+1]++
	}
	for i := 1; i < len(l.starts); i++ {
		l.starts[i] += l.starts[i-1]
	}
	l.edges = append(l.edges[:0], batch.edges...)
	for i := range l.edges {
		e := &l.edges[i]
		batch.edges[l.starts[e.root]] = *e
		l.starts[e.root]++
	}
}
