package islands

import (
	"math/bits"

	"github.com/skerry-physics/skerry/internal/parallel/sched"
	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/internal/world/state"
)

// segments is the lanes of a patched batch. Each level, kind and region has a segment of the plans with room to grow, and
// one that fills up moves to the end. So an edge comes or goes without moving more than one other.
type segments struct {
	list    []segment                                    // a group's regions are together
	ofGroup [(overflow + 1) * int(state.RowKinds)]uint16 // from 1, in groups; or zero
	kinds   [overflow + 1]uint32                         // by level: a bit for each that has segments
	owners  []soa.Ints                                   // by plan: arcs
}

type segment struct {
	plan, blocks int32
	count        int32
}

// segmentsOf returns the first segment of an edge's group, and makes them if it has none.
func (b *Batch) segmentsOf(e *edge) int32 {
	p := &b.patch.segments
	number := &p.ofGroup[e.group()]
	if *number == 0 {
		p.list = state.Extended(p.list, len(p.list)+b.Regions)
		*number = uint16(len(p.list) / b.Regions)
		p.kinds[e.level&63] |= 1 << (e.rows & 31)
	}
	return int32(int(*number-1) * b.Regions)
}

// cutSegments makes empty ones, with room for the batch's edges and some more.
func (s *Islands) cutSegments(b *Batch) {
	p := &b.patch.segments
	*p = segments{list: p.list[:0], owners: p.owners}
	s.drawBorders(b)
	for i := range b.edges {
		e := &b.edges[i]
		index := b.segmentFor(e, [2]int32{s.row[e.a], s.row[e.b]})
		p.list[index].count++
	}
	plans := int32(0)
	for i := range p.list {
		count := int(p.list[i].count)
		p.list[i] = segment{plan: plans, blocks: int32(soa.Blocks(count+count/8) + 1)}
		plans += p.list[i].blocks
	}
	b.Plans, p.owners, b.cells = soa.Resized(b.Plans, int(plans)), soa.Resized(p.owners, int(plans)), b.cells[:0]
}

// segmentFor returns the one of the region that has an edge's rows.
func (b *Batch) segmentFor(e *edge, rows [2]int32) int32 {
	return b.segmentsOf(e) + b.regionOf(max(rows[0], rows[1]))
}

// laneOf returns an arc's lane, for writing.
func (b *Batch) laneOf(arc *arc) (*soa.Plan, uint32) {
	block := uint32(b.patch.list[arc.segment].plan) + uint32(arc.lane)/soa.Width
	if int(block) < len(b.cells) {
		b.cells[block] = sched.Set{}
	}
	return &b.Plans[block], uint32(arc.lane) % soa.Width
}

func (p *segments) ownerOf(segment *segment, lane int32) *int32 {
	return &p.owners[uint32(segment.plan)+uint32(lane)/soa.Width][uint32(lane)%soa.Width]
}

// takeLane puts an edge at the end of a segment. A kinematic body gets its row later.
func (b *Batch) takeLane(n int32, e *edge, index int32) {
	p := b.patch
	segment, arc := &p.list[index], &p.arcs[n]
	if segment.count == segment.blocks*soa.Width {
		b.enlarge(segment)
	}
	arc.segment, arc.lane, *p.ownerOf(segment, segment.count) = index, segment.count, n
	segment.count++
	plan, lane := b.laneOf(arc)
	plan.ID[lane], plan.SlotA[lane], plan.SlotB[lane] = e.id, e.a, e.b
	plan.A[lane], plan.B[lane] = planRow(arc.rows[0]), planRow(arc.rows[1])
}

// planRow turns the zero of a body that is not dynamic into state.None.
func planRow(row int32) int32 { return row | (row-1)>>31 }

func (b *Batch) writeRows(n int32) {
	arc := &b.patch.arcs[n]
	plan, lane := b.laneOf(arc)
	plan.A[lane], plan.B[lane] = planRow(arc.rows[0]), planRow(arc.rows[1])
}

func (b *Batch) enlarge(segment *segment) {
	p, first, blocks := b.patch, len(b.Plans), int(segment.blocks+segment.blocks/2+1)
	b.Plans, p.owners = state.Extended(b.Plans, first+blocks), state.Extended(p.owners, first+blocks)
	copy(b.Plans[first:], b.Plans[segment.plan:][:segment.blocks])
	copy(p.owners[first:], p.owners[segment.plan:][:segment.blocks])
	segment.plan, segment.blocks = int32(first), int32(blocks)
}

// leaveLane gives an arc's lane to the last of its segment.
func (b *Batch) leaveLane(n int32) {
	p := b.patch
	arc := &p.arcs[n]
	segment := &p.list[arc.segment]
	segment.count--
	last := *p.ownerOf(segment, segment.count)
	from, i := b.laneOf(&p.arcs[last])
	to, j := b.laneOf(arc)
	to.ID[j], to.SlotA[j], to.SlotB[j], to.A[j], to.B[j] = from.ID[i], from.SlotA[i], from.SlotB[i], from.A[i], from.B[i]
	p.arcs[last].lane, *p.ownerOf(segment, arc.lane) = arc.lane, last
}

// moveLane gives an edge another level or kind.
func (b *Batch) moveLane(n int32, e *edge, level uint8, rows state.Rows) {
	if level != e.level || rows != e.rows {
		b.leaveLane(n)
		e.level, e.rows = level, rows
		b.takeLane(n, e, b.segmentFor(e, b.patch.arcs[n].rows))
	}
}

// cutRuns makes the batch's colours, chunks and runs from its segments. Each region gets as many chunks of a colour.
func (b *Batch) cutRuns() {
	b.resetRuns()
	var room [state.RowKinds]group
	for level, kinds := range &b.patch.kinds {
		colour, most := Colour{First: int32(len(b.Chunks) - 1)}, int32(0)
		for rest := kinds; rest != 0; rest &= rest - 1 {
			for _, segment := range b.regionsOf(level, bits.TrailingZeros32(rest)) {
				colour.Count, most = colour.Count+segment.count, max(most, segment.count)
			}
		}
		if colour.Count == 0 {
			continue
		}
		for region := range b.Regions {
			groups := room[:0]
			for rest := kinds; rest != 0; rest &= rest - 1 {
				kind := bits.TrailingZeros32(rest)
				segment := &b.regionsOf(level, kind)[region]
				groups = append(groups, b.newGroup(state.Rows(kind), segment.count, segment.plan))
			}
			b.cutChunks(groups, (soa.Blocks(int(most))+runBlocks-1)/runBlocks)
		}
		colour.End = int32(len(b.Chunks) - 1)
		b.Colours = append(b.Colours, colour)
	}
}

func (b *Batch) regionsOf(level, kind int) []segment {
	return b.patch.list[int(b.patch.ofGroup[level*int(state.RowKinds)+kind]-1)*b.Regions:][:b.Regions]
}
