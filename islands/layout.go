package islands

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/skerry-physics/skerry/internal/rows"
	"github.com/skerry-physics/skerry/internal/state"
)

// runBlocks is the most blocks in a run. It keeps calls into assembly short.
const runBlocks = 8

// constraintsPerWorker is the least that a member of a team needs, to gain more than the barriers cost it.
const constraintsPerWorker = 500

// TeamSize returns the number of workers that could share a batch with profit.
func (s *Islands) TeamSize(batch *Batch) int {
	return min(max(batch.Size()/constraintsPerWorker, 1), s.Runner.Slots())
}

// sortedFrom is the number of bodies from which an island's are put in the order of their slots.
const sortedFrom = 256

// sortedEvery is the number of ticks after which such an island's edges are sorted again, unless many are new.
const sortedEvery = 8

// layout is one worker's scratch for laying batches out.
type layout struct {
	newcomers  []newcomer
	overflowed []int32 // edges, in the order of their keys
	used       []uint64
	marks      []uint64
	starts     []int32
	edges      []edge
	groups     *[(overflow + 1) * int(state.RowKinds)]int32 // by colour and kind: the count, then the next lane
}

func (s *Islands) layOut(index, slot int) {
	batch, l := s.fresh[index], &s.workers[slot].layout
	s.listBodies(batch, l)
	if batch.Dynamic >= sortedFrom && len(batch.Islands) == 1 && (s.Clock.Ticks%sortedEvery == 0 || 4*s.changePieces.Total > batch.Size()) {
		s.sortEdges(batch, l)
	}
	l.overflowed = l.overflowed[:0]
	s.colour(batch, l)
	l.cutRuns(batch, s.TeamSize(batch))
	batch.Carried = batch.Carried[:0]
	for i := range batch.edges {
		if batch.edges[i].colour != overflow {
			s.place(batch, l, &batch.edges[i])
		}
	}
	for _, i := range l.overflowed {
		s.place(batch, l, &batch.edges[i])
	}
	batch.Bodies = rows.Padded(batch.Bodies)
}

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

func (e *edge) group() int { return int(e.colour)*int(state.RowKinds) + int(e.rows) }

// cutRuns gives each colour and kind its blocks, in runs that so many workers can share evenly.
func (l *layout) cutRuns(batch *Batch, workers int) {
	if l.groups == nil {
		l.groups = new([(overflow + 1) * int(state.RowKinds)]int32)
	}
	clear(l.groups[:])
	present := uint64(0)
	for i := range batch.edges {
		l.groups[batch.edges[i].group()]++
		present |= 1 << (batch.edges[i].colour & 63)
	}
	batch.Runs, batch.Colours = batch.Runs[:0], batch.Colours[:0]
	batch.Blocks, batch.Contacts = [state.RowKinds]int{}, 0
	plans := 0
	for ; present != 0; present &= present - 1 {
		number := bits.TrailingZeros64(present)
		colour := Colour{First: int32(len(batch.Runs)), InOrder: number == overflow}
		for kind := range state.RowKinds {
			group := &l.groups[number*int(state.RowKinds)+int(kind)]
			if kind.IsContact() {
				batch.Contacts += int(*group)
			}
			left := *group
			colour.Count += left
			*group = int32(plans) * rows.Width
			blocks := rows.Blocks(int(left))
			pieces := min((blocks+runBlocks*workers-1)/(runBlocks*workers)*workers, blocks)
			for piece := range pieces {
				taken := blocks*(piece+1)/pieces - blocks*piece/pieces
				run := Run{Rows: kind, Count: min(left, int32(taken*rows.Width)), Plan: int32(plans), Block: int32(batch.Blocks[kind])}
				run.place = float32(2*piece+1) / float32(2*pieces)
				batch.Runs, left, plans = append(batch.Runs, run), left-run.Count, plans+taken
				batch.Blocks[kind] += taken
			}
		}
		if workers > 1 && !colour.InOrder {
			// A worker takes neighbouring runs. They should hold the same bodies, whatever their kinds.
			slices.SortStableFunc(batch.Runs[colour.First:], func(a, b Run) int { return cmp.Compare(a.place, b.place) })
		}
		colour.End = int32(len(batch.Runs))
		batch.Colours = append(batch.Colours, colour)
	}
	batch.Plans = rows.Resized(batch.Plans, plans)
}

// place puts an edge in the next lane of its group.
func (s *Islands) place(batch *Batch, l *layout, e *edge) {
	next := &l.groups[e.group()]
	plan, lane := &batch.Plans[uint32(*next)/rows.Width], uint32(*next)%rows.Width
	*next++
	a, b := s.row[e.a], s.row[e.b]
	if e.fixedA {
		a = s.fixedRow(batch, e.a, e.b)
	} else if e.fixedB {
		b = s.fixedRow(batch, e.b, e.a)
	}
	plan.ID[lane], plan.SlotA[lane], plan.SlotB[lane], plan.A[lane], plan.B[lane] = e.id, e.a, e.b, a, b
}

func (s *Islands) fixedRow(batch *Batch, body, partner int32) int32 {
	if s.Bodies[body].Type != state.Kinematic {
		return state.None
	}
	batch.Bodies, batch.Carried = append(batch.Bodies, body), append(batch.Carried, Carry{body, partner})
	return int32(FirstRow + len(batch.Bodies) - 1)
}
