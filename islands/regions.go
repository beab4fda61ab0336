package islands

import (
	"github.com/skerry-physics/skerry/internal/cpu"
	"github.com/skerry-physics/skerry/internal/parallel/sched"
	"github.com/skerry-physics/skerry/internal/parallel/trace"
	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/internal/world/state"
)

// ChunksOf returns the chunks of a colour that belong to a region.
func (b *Batch) ChunksOf(first, end int32, region int) (int32, int32) {
	count := int(end - first)
	return first + int32(sched.ShareStart(count, region, b.Regions)), first + int32(sched.ShareStart(count, region+1, b.Regions))
}

// BodiesOf returns two runs of a range of bodies that belong to a region. Each starts a block, if the range does. The
// rows of kinematic bodies are shared out apart, since they are in the order of their constraints.
func (b *Batch) BodiesOf(first, end, region int) [2][2]int {
	share := func(first, end int) [2]int {
		start := func(region int) int {
			return min(first+sched.ShareStart(soa.Blocks(end-first), region, b.Regions)*soa.Width, end)
		}
		return [2]int{start(region), start(region + 1)}
	}
	middle := min(max(soa.Blocks(b.Dynamic)*soa.Width, first), end)
	if len(b.borders) == 0 {
		return [2][2]int{share(first, middle), share(middle, end)}
	}
	own := [2]int{first, middle}
	if region > 0 {
		own[0] = min(b.borders[region-1], middle)
	}
	if region < len(b.borders) {
		own[1] = min(b.borders[region], middle)
	}
	return [2][2]int{own, share(middle, end)}
}

// regionOf returns that of an edge, given its higher row.
func (b *Batch) regionOf(row int32) (region int32) {
	for _, border := range b.borders { // only a small team's batch is patched
		region += int32(cpu.OneIf(int(row)-FirstRow >= border))
	}
	return region
}

// findBorders gives each region the bodies of its parts' edges, if the layout has parts for each. Tiles, trees and hubs are shared
// out in other ways.
func (s *Islands) findBorders(l *layout) {
	batch := l.batch
	batch.borders = batch.borders[:0]
	if len(l.parts)%batch.Regions != 0 || len(l.overflowed)+len(l.spokes) > 0 || batch.Exact || s.outgrowsCache(batch) {
		return
	}
	for region, border := 1, 0; region < batch.Regions; region++ {
		e := &batch.edges[l.parts[region*len(l.parts)/batch.Regions].first]
		border = max(int(max(s.row[e.a], s.row[e.b])-FirstRow)/soa.Width*soa.Width, border)
		batch.borders = append(batch.borders, border)
	}
}

// drawBorders gives each region as many edges, in whatever order those are.
func (s *Islands) drawBorders(batch *Batch) {
	if batch.borders = batch.borders[:0]; batch.Regions == 1 {
		return
	}
	var counts [mostBuckets]int
	shift := bucketShift(batch)
	for i := range batch.edges {
		e := &batch.edges[i]
		counts[(max(s.row[e.a], s.row[e.b])-FirstRow)>>shift]++
	}
	bucket, before := 0, 0
	for region := 1; region < batch.Regions; region++ {
		for wanted := sched.ShareStart(batch.Size(), region, batch.Regions); before+counts[bucket]/2 < wanted; bucket++ {
			before += counts[bucket]
		}
		batch.borders = append(batch.borders, bucket<<shift)
	}
}

// The kinds of phase, for Waits. That of colour number i is FirstColour + i.
const (
	OverBodies = iota
	OverAll
	FirstColour
)

// Waits returns, for each region, the others that ever touch a body which it touches in a kind of phase.
func (b *Batch) Waits(phase int) []sched.Set { return b.waits[phase*b.Regions:][:b.Regions] }

// findWaits cuts the rows into cells. It notes the cells that each region touches in each kind of phase, and then replaces
// those by the regions that touch them.
func (s *Islands) findWaits(l *layout) {
	batch := l.batch
	batch.waits = soa.Resized(batch.waits, (FirstColour+len(batch.Colours))*batch.Regions)
	size := 4
	for (batch.Rows()-FirstRow)>>size >= sched.SetSize {
		size++
	}
	if size != batch.cellSize {
		batch.cells, batch.cellSize = batch.cells[:0], size
	}
	batch.cells, batch.OnBorder = state.Extended(batch.cells, len(batch.Plans)), soa.Resized(batch.OnBorder, len(batch.Plans))
	s.eachPart(l, (*Islands).markCells)
	l.touchers = soa.Resized(l.touchers, sched.SetSize)
	clear(l.touchers)
	l.border = sched.Set{}
	for region := range batch.Regions {
		for cell := range batch.Waits(OverAll)[region].All() {
			if l.touchers[cell] != (sched.Set{}) {
				l.border.Add(cell)
			}
			l.touchers[cell].Add(region)
		}
	}
	s.eachPart(l, (*Islands).markRegions)
}

func (l *layout) regionsOf(part int) (first, end int) {
	return sched.ShareStart(l.batch.Regions, part, len(l.parts)), sched.ShareStart(l.batch.Regions, part+1, len(l.parts))
}

func (s *Islands) markCells(l *layout, part int) {
	batch, shift := l.batch, l.batch.cellSize
	for region, end := l.regionsOf(part); region < end; region++ {
		var all sched.Set
		for _, bodies := range batch.BodiesOf(0, len(batch.Bodies), region) {
			for cell := bodies[0] >> shift; bodies[0] < bodies[1] && cell <= (bodies[1]-1)>>shift; cell++ {
				all.Add(cell)
			}
		}
		batch.Waits(OverBodies)[region] = all
		for i, colour := range batch.Colours {
			var cells sched.Set
			for _, run := range batch.RunsOf(batch.ChunksOf(colour.First, colour.End, region)) {
				for block, left := run.Plan, int(run.Count); left > 0; block, left = block+1, left-soa.Width {
					if batch.cells[block] == (sched.Set{}) {
						trace.Item(s.Tracer, trace.Access(batch.Patched), &batch.Plans[block]) // a patch has just written it
						batch.cells[block] = cellsOf(&batch.Plans[block], min(left, soa.Width), shift)
					}
					cells.Include(&batch.cells[block])
				}
			}
			batch.Waits(FirstColour + i)[region] = cells
			all.Include(&cells)
		}
		batch.Waits(OverAll)[region] = all
	}
}

func cellsOf(plan *soa.Plan, lanes, shift int) (cells sched.Set) {
	var others sched.Set // apart, so that the two sums overlap
	for lane, a := range plan.A[:lanes] {
		b := plan.B[lane]
		cells.Add(int(max(a, b)-FirstRow) >> (shift & 31))
		others.Add(int(min(uint32(a), uint32(b))-FirstRow) >> (shift & 31)) // unsigned, to pass over a static body's negative row
	}
	cells.Include(&others)
	return cells
}

func (*Islands) markRegions(l *layout, part int) {
	batch := l.batch
	for region, end := l.regionsOf(part); region < end; region++ {
		for phase := range FirstColour + len(batch.Colours) {
			var others sched.Set
			set := &batch.Waits(phase)[region]
			for cell := range set.All() {
				others.Include(&l.touchers[cell])
			}
			others.Remove(region)
			*set = others
		}
	}
	for block := part * len(batch.Plans) / len(l.parts); block < (part+1)*len(batch.Plans)/len(l.parts); block++ {
		batch.OnBorder[block] = batch.cells[block].Meets(&l.border)
	}
}
