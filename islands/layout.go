package islands

import (
	"math/bits"

	"github.com/skerry-physics/skerry/internal/parallel/loop"
	"github.com/skerry-physics/skerry/internal/parallel/sched"
	"github.com/skerry-physics/skerry/internal/parallel/trace"
	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/internal/world/state"
)

// layout is the work of laying one batch out. One worker does it whole, or each of a team takes a part of the edges.
type layout struct {
	batch            *Batch
	parts            []part
	uncoloured       []colourRequest
	reserved         []uint64 // by row, during a round of colouring
	overflowed       []int32  // edges, in the order of their keys
	spokes, unsorted []spoke  // those of them that act on copies of hubs
	movesUp          bool     // edges on the ground are solved as early as they can be
	marks            []uint64
	starts, places   []int32
	copyOf           []int32 // by row, as in cargo.go
	edges            []edge
	loads            []load      // by row
	touchers         []sched.Set // by cell: regions
	border           sched.Set   // cells that several regions touch
	sizes            sizes
	nodes            []nodeLayout
	closers          []int32 // edges that close loops
	links, shape     []int32 // of a steady tree: its nodes, and where in that list their parents are
}

// part is a share of a batch's edges.
type part struct {
	first, end int
	uncoloured []colourRequest
	crowded    uint64                                      // not zero if some edge keeps those on the ground from moving up
	colours    uint64                                      // those that it has
	kinds      [overflow + 1]uint32                        // by colour: a bit for each that it has
	kinematic  int                                         // its edges with a kinematic body, then the next one's place
	groups     [(overflow + 1) * int(state.RowKinds)]int32 // by colour and kind: the count, then the next lane
	sizes      sizes
	bearers    int // of its share of the bodies, those that may be crowded
	_          [64]byte
}

func (e *edge) group() int { return int(e.level)*int(state.RowKinds) + int(e.rows) }

// layOutFresh lays out the islands that hold much of the world one by one, with all the workers, and then the other
// batches side by side with those that are patched.
func (s *Islands) layOutFresh() {
	s.unshared = s.unshared[:0]
	for _, batch := range s.fresh {
		if batch.dominant {
			s.layOutDominant(batch)
		} else {
			s.unshared = append(s.unshared, batch)
		}
	}
	s.hands.Reset()
	s.deal(s.unshared)
	s.deal(s.patched)
	s.Runner.For(s.hands.Deal(s.Cores), s.layOutTask)
}

func (s *Islands) layOut(chunk, slot int) {
	switch index, l := s.hands.Item(chunk), &s.workers[slot].layout; {
	case index >= len(s.unshared):
		s.mend(s.patched[index-len(s.unshared)], l)
	case index != loop.NoItem:
		s.layOutAlone(s.unshared[index], l)
	}
}

func (s *Islands) layOutAlone(batch *Batch, l *layout) {
	l.divide(batch, 1)
	s.listBodies(batch, l)
	s.sortEdges(batch, l)
	s.inspectPart(l, 0)
	s.colour(l)
	s.chooseSteady(batch)
	s.fillLanes(l)
	s.measureCrowding(l)
	l.allowPatches()
}

// fillLanes finishes a layout whose bodies have their rows and whose edges have their colours.
func (s *Islands) fillLanes(l *layout) {
	s.splitHubs(l)
	s.followCopies(l)
	s.eachPart(l, (*Islands).survey)
	s.arrange(l)
	s.eachPart(l, (*Islands).placePart)
	s.layOutTrees(l)
	s.placeSpokes(l)
	s.assignRolesInParts(l)
	if len(l.batch.Footprints) > 0 {
		s.eachPart(l, (*Islands).measureFootprints)
	}
	l.batch.joinFootprints()
	if l.batch.Regions > 1 {
		l.batch.cells = l.batch.cells[:0]
		s.findWaits(l)
	}
}

func (l *layout) divide(batch *Batch, parts int) {
	l.batch, l.parts = batch, state.Extended(l.parts[:cap(l.parts)], parts)[:parts]
	for i := range l.parts {
		p := &l.parts[i]
		p.first, p.end, p.uncoloured, p.crowded = i*batch.Size()/parts, (i+1)*batch.Size()/parts, p.uncoloured[:0], 0
	}
}

// bodiesOf returns a part's share of the dynamic bodies.
func (l *layout) bodiesOf(index int) (first, end int) {
	return index * l.batch.Dynamic / len(l.parts), (index + 1) * l.batch.Dynamic / len(l.parts)
}

// eachPart takes the parts through one step. Only the dominant layout has several, and those go side by side.
func (s *Islands) eachPart(l *layout, step func(s *Islands, l *layout, index int)) {
	if len(l.parts) == 1 {
		step(s, l, 0)
		return
	}
	s.dominant.step = step
	s.Runner.For(len(l.parts), s.dominant.stepTask)
}

// survey counts a part's edges by level and kind, but for those that overflow, which go to the first part.
func (s *Islands) survey(l *layout, index int) {
	p := &l.parts[index]
	for ; p.colours != 0; p.colours &= p.colours - 1 {
		colour := bits.TrailingZeros64(p.colours)
		p.kinds[colour] = 0
		clear(p.groups[colour*int(state.RowKinds):][:state.RowKinds])
	}
	p.kinematic = 0
	trace.Span(s.Tracer, trace.Write, l.batch.edges[p.first:p.end])
	for i := p.first; i < p.end; i++ {
		e := &l.batch.edges[i]
		if e.level = s.levelOf(e, l.movesUp); e.level != overflow && !e.inTree && !e.spoke {
			p.count(e)
		}
	}
}

func (p *part) count(e *edge) {
	p.groups[e.group()]++
	p.kinds[e.level&63] |= 1 << (e.rows & 31)
	if p.colours |= 1 << (e.level & 63); e.kinematic {
		p.kinematic++
	}
}

// arrange is the serial step between survey and placePart: it gives each part its lanes.
func (s *Islands) arrange(l *layout) {
	batch := l.batch
	for _, i := range l.overflowed {
		l.parts[0].count(&batch.edges[i])
	}
	colours, kinematic := uint64(0), 0
	for i := range l.parts {
		p := &l.parts[i]
		colours |= p.colours
		p.kinematic, kinematic = kinematic, kinematic+p.kinematic
	}
	batch.Bodies = soa.Padded(state.Extended(batch.Bodies, batch.Dynamic+kinematic))
	batch.KinematicEdges = soa.Resized(batch.KinematicEdges, kinematic)

	for i := range l.parts {
		l.parts[i].colours = colours // every part's lanes are about to be set in them all
	}
	batch.resetRuns()
	s.findBorders(l)
	plans, longest := 0, runBlocks
	if s.outgrowsCache(batch) {
		longest /= 2 // for less lag
	}
	for rest := colours &^ (1 << overflow); rest != 0; rest &= rest - 1 {
		colour, kinds := bits.TrailingZeros64(rest), uint32(0)
		for i := range l.parts {
			kinds |= l.parts[i].kinds[colour]
		}
		if len(batch.borders) > 0 {
			plans = l.cutByRegions(colour, kinds, plans)
		} else {
			plans = l.cutColour(colour, kinds, plans, batch.Regions, longest)
		}
	}
	if plans = l.cutSpokes(plans, batch.Regions, longest); len(l.overflowed) > 0 {
		plans = l.cutColour(overflow, l.parts[0].kinds[overflow], plans, 1, longest)
	}
	batch.chainColours()
	if batch.Plans, batch.Footprints = soa.Resized(batch.Plans, plans), batch.Footprints[:0]; s.outgrowsCache(batch) && len(batch.Hubs) == 0 {
		batch.Footprints = soa.Resized(batch.Footprints, len(batch.Chunks)-1)
	}
}

// placePart fills a part's lanes. The first part also takes the edges that found no colour, in their order.
func (s *Islands) placePart(l *layout, index int) {
	batch, p := l.batch, &l.parts[index]
	for i := p.first; i < p.end; i++ {
		if e := &batch.edges[i]; e.colour != overflow && !e.inTree && !e.spoke {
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
	plan, lane := &batch.Plans[uint32(*next)/soa.Width], uint32(*next)%soa.Width
	*next++
	trace.Item(s.Tracer, trace.Write, plan)
	a, b := s.row[e.a], s.row[e.b]
	if e.fixedA || e.fixedB {
		row, fixed := int32(state.None), e.a^e.b^e.dynamicBody()
		if e.kinematic {
			row = int32(FirstRow + batch.Dynamic + p.kinematic)
			batch.Bodies[batch.Dynamic+p.kinematic], batch.KinematicEdges[p.kinematic] = fixed, KinematicEdge{fixed, e.dynamicBody()}
			p.kinematic++
		}
		if e.fixedA {
			a = row
		} else {
			b = row
		}
	}
	plan.ID[lane], plan.SlotA[lane], plan.SlotB[lane], plan.A[lane], plan.B[lane] = e.id, e.a, e.b, a, b
}
