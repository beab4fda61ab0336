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

// layout is the work of laying one batch out. One worker does it whole, or each of a team takes a part of the edges.
type layout struct {
	batch      *Batch
	parts      []part
	newcomers  []newcomer
	overflowed []int32 // edges, in the order of their keys
	marks      []uint64
	starts     []int32
	edges      []edge
}

// part is a share of a batch's edges.
type part struct {
	first, end int
	newcomers  []newcomer
	colours    uint64                                      // those that it has
	carried    int                                         // its edges with a kinematic body, then the next one's place
	groups     [(overflow + 1) * int(state.RowKinds)]int32 // by colour and kind: the count, then the next lane
	_          [64]byte
}

func (e *edge) group() int { return int(e.colour)*int(state.RowKinds) + int(e.rows) }

// layOutFresh lays out the islands that hold much of the world one by one, with all the workers, and then the other
// batches side by side.
func (s *Islands) layOutFresh() {
	s.unshared = s.fresh
	for len(s.unshared) > 0 && s.dominates(s.unshared[0]) {
		l, batch := &s.shared, s.unshared[0]
		l.divide(batch, s.TeamSize(batch))
		s.siftBodies(batch)
		s.sortEdges(batch, l)
		s.Runner.For(len(l.parts), s.surveyTask)
		s.arrange(l)
		s.Runner.For(len(l.parts), s.placeTask)
		s.unshared = s.unshared[1:]
	}
	s.Runner.ForInOrder(len(s.unshared), s.layOutTask)
}

func (s *Islands) dominates(batch *Batch) bool {
	return len(batch.Islands) == 1 && batch.Size() >= 2*constraintsPerWorker && 4*batch.Size() >= max(s.edgePieces.Total, s.Awake.Len())
}

func (s *Islands) surveyShared(part, _ int) { s.survey(s.shared.batch, &s.shared.parts[part]) }

func (s *Islands) placeShared(part, _ int) { s.placePart(&s.shared, part) }

func (s *Islands) layOut(index, slot int) {
	l, batch := &s.workers[slot].layout, s.unshared[index]
	l.divide(batch, 1)
	s.listBodies(batch, l)
	s.sortEdges(batch, l)
	s.survey(batch, &l.parts[0])
	s.arrange(l)
	s.placePart(l, 0)
}

func (l *layout) divide(batch *Batch, parts int) {
	l.batch, l.parts = batch, state.Extended(l.parts[:cap(l.parts)], parts)[:parts]
	for i := range l.parts {
		l.parts[i].first, l.parts[i].end = i*batch.Size()/parts, (i+1)*batch.Size()/parts
	}
}

// survey counts a part's edges by colour and kind, and lists those that have no colour.
func (s *Islands) survey(batch *Batch, p *part) {
	p.newcomers, p.colours, p.carried = p.newcomers[:0], 0, 0
	clear(p.groups[:])
	for i := p.first; i < p.end; i++ {
		if e := &batch.edges[i]; e.colour != 0 {
			p.count(e)
		} else {
			p.newcomers = append(p.newcomers, s.newcomer(e, i))
		}
	}
}

func (p *part) count(e *edge) {
	p.groups[e.group()]++
	if p.colours |= 1 << (e.colour & 63); e.carried {
		p.carried++
	}
}

// arrange is the serial step between survey and placePart: it colours the new edges, and gives each part its lanes.
func (s *Islands) arrange(l *layout) {
	batch := l.batch
	s.colour(l)
	colours, carried := uint64(0), 0
	for i := range l.parts {
		p := &l.parts[i]
		colours |= p.colours
		p.carried, carried = carried, carried+p.carried
	}
	batch.Bodies = rows.Padded(state.Extended(batch.Bodies, batch.Dynamic+carried))
	batch.Carried = rows.Resized(batch.Carried, carried)

	batch.Runs, batch.Colours = batch.Runs[:0], batch.Colours[:0]
	batch.Blocks, batch.Contacts = [state.RowKinds]int{}, 0
	plans := 0
	for ; colours != 0; colours &= colours - 1 {
		plans = l.cutColour(bits.TrailingZeros64(colours), plans, s.TeamSize(batch))
	}
	batch.Plans = rows.Resized(batch.Plans, plans)
}

// cutColour gives each kind of constraint in a colour its blocks, from block number plans on, in runs that so many
// workers can share evenly. It returns the next free block.
func (l *layout) cutColour(number, plans, workers int) int {
	batch := l.batch
	colour := Colour{First: int32(len(batch.Runs)), InOrder: number == overflow}
	for kind := range state.RowKinds {
		left := int32(0)
		for i := range l.parts {
			group := &l.parts[i].groups[number*int(state.RowKinds)+int(kind)]
			*group, left = int32(plans)*rows.Width+left, left+*group
		}
		if colour.Count += left; kind.IsContact() {
			batch.Contacts += int(left)
		}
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
	return plans
}

// placePart fills a part's lanes. The first part also takes the edges that found no colour, in their order.
func (s *Islands) placePart(l *layout, index int) {
	batch, p := l.batch, &l.parts[index]
	for i := p.first; i < p.end; i++ {
		if e := &batch.edges[i]; e.colour != overflow {
			s.place(batch, p, e)
		}
	}
	if index == 0 {
		for _, i := range l.overflowed {
			s.place(batch, p, &batch.edges[i])
		}
	}
}

func (s *Islands) place(batch *Batch, p *part, e *edge) {
	next := &p.groups[e.group()]
	plan, lane := &batch.Plans[uint32(*next)/rows.Width], uint32(*next)%rows.Width
	*next++
	a, b := s.row[e.a], s.row[e.b]
	if e.fixedA || e.fixedB {
		row, fixed := int32(state.None), e.a^e.b^e.holder()
		if e.carried {
			row = int32(FirstRow + batch.Dynamic + p.carried)
			batch.Bodies[batch.Dynamic+p.carried], batch.Carried[p.carried] = fixed, Carry{fixed, e.holder()}
			p.carried++
		}
		if e.fixedA {
			a = row
		} else {
			b = row
		}
	}
	plan.ID[lane], plan.SlotA[lane], plan.SlotB[lane], plan.A[lane], plan.B[lane] = e.id, e.a, e.b, a, b
}
