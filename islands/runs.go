package islands

import (
	"math/bits"

	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/internal/world/state"
)

// runBlocks is about the most blocks in a run. It keeps calls into assembly short.
const runBlocks = 8

// blockCost is the time that a block takes to solve, roughly and in no unit.
func blockCost(kind state.Rows) int {
	if kind.IsGeneral() || kind == state.ActionSupport {
		return 14
	}
	return [...]int{state.OnePoint: 4, state.TwoPoints: 5, state.FourPoints: 7, state.PointJoint: 5, state.HingeJoint: 9, state.FixedJoint: 7}[kind]
}

// group is the constraints of one kind in one colour.
type group struct {
	rest         Run // what is not yet in a run
	blocks, used int
}

func (b *Batch) resetRuns() {
	b.Runs, b.Chunks, b.Colours = b.Runs[:0], append(b.Chunks[:0], 0), b.Colours[:0]
	b.Blocks, b.Contacts = [state.RowKinds]int{}, 0
}

// newGroup counts in so many constraints, whose lanes start with a plan.
func (b *Batch) newGroup(kind state.Rows, count, plan int32) group {
	g := group{rest: Run{Rows: kind, Count: count, Plan: plan, Block: int32(b.Blocks[kind])}, blocks: soa.Blocks(int(count))}
	if b.Blocks[kind] += g.blocks; kind.IsContact() {
		b.Contacts += int(count)
	}
	return g
}

// cutColour gives each kind of constraint in a colour its blocks, from block number plans on, and cuts them into chunks
// for so many workers, with runs of about the longest number of blocks. It returns the next free block.
func (l *layout) cutColour(number int, kinds uint32, plans, workers, longest int) int {
	batch := l.batch
	colour := Colour{First: int32(len(batch.Chunks) - 1), InOrder: number == overflow}
	var room [state.RowKinds]group
	groups, most, all := room[:0], 0, 0
	for kind := range state.RowKinds {
		if kinds>>kind&1 == 0 {
			continue
		}
		g := l.placeGroup(number, kind, l.parts, plans)
		groups, colour.Count = append(groups, g), colour.Count+g.rest.Count
		plans, most, all = plans+g.blocks, max(most, g.blocks), all+g.blocks
	}
	if colour.Count < SharedConstraints {
		workers = 1
	}
	if colour.InOrder {
		for i := range groups { // kind after kind, however many workers there are
			batch.cutChunks(groups[i:i+1], (groups[i].blocks+runBlocks-1)/runBlocks)
		}
	} else {
		batch.cutChunks(groups, min((most+longest*workers-1)/(longest*workers)*workers, all))
	}
	colour.End = int32(len(batch.Chunks) - 1)
	batch.Colours = append(batch.Colours, colour)
	return plans
}

// cutByRegions is cutColour for a layout in which each region has parts of its own. Its border is then the same in every
// colour, and as thin as it can be: equal shares of each colour would end at other bodies, which all pass between caches.
func (l *layout) cutByRegions(number int, kinds uint32, plans int) int {
	batch, each := l.batch, len(l.parts)/l.batch.Regions
	colour, most := Colour{First: int32(len(batch.Chunks) - 1)}, int32(0)
	for region := range batch.Regions {
		count := int32(0)
		for i := region * each; i < (region+1)*each; i++ {
			for rest := kinds; rest != 0; rest &= rest - 1 {
				count += l.parts[i].groups[number*int(state.RowKinds)+bits.TrailingZeros32(rest)]
			}
		}
		colour.Count, most = colour.Count+count, max(most, count)
	}
	var room [state.RowKinds]group
	for region := range batch.Regions {
		groups := room[:0]
		for rest := kinds; rest != 0; rest &= rest - 1 {
			groups = append(groups, l.placeGroup(number, state.Rows(bits.TrailingZeros32(rest)), l.parts[region*each:][:each], plans))
			plans += groups[len(groups)-1].blocks
		}
		batch.cutChunks(groups, (soa.Blocks(int(most))+2*runBlocks-1)/(2*runBlocks))
	}
	colour.End = int32(len(batch.Chunks) - 1)
	batch.Colours = append(batch.Colours, colour)
	return plans
}

// placeGroup gives some parts their lanes for a kind of constraint in a colour, from a block on.
func (l *layout) placeGroup(number int, kind state.Rows, parts []part, plan int) group {
	count := int32(0)
	for i := range parts {
		lane := &parts[i].groups[number*int(state.RowKinds)+int(kind)]
		*lane, count = int32(plan)*soa.Width+count, count+*lane
	}
	return l.batch.newGroup(kind, count, int32(plan))
}

// chainColours joins neighbouring colours that are too small to share, so that a team does not meet after each. A hub has
// dozens of them, with one contact in each.
func (b *Batch) chainColours() {
	if b.Regions == 1 || len(b.borders) > 0 {
		return
	}
	colours, chunks := b.Colours[:0], b.Chunks[:1] // neither overtakes what is still to be read
	for _, colour := range b.Colours {
		ends := b.Chunks[colour.First+1 : colour.End+1]
		if colour.Chained = colour.Count < SharedConstraints && !colour.InOrder; colour.Chained {
			ends = ends[len(ends)-1:]
		}
		if last := len(colours) - 1; colour.Chained && last >= 0 && colours[last].Chained && colours[last].OnCopies == colour.OnCopies {
			chunks[len(chunks)-1], colours[last].Count = ends[0], colours[last].Count+colour.Count
			continue
		}
		colour.First, colour.End = int32(len(chunks)-1), int32(len(chunks)-1+len(ends))
		colours, chunks = append(colours, colour), append(chunks, ends...)
	}
	b.Colours, b.Chunks = colours, chunks
}

// cutChunks makes chunks of equal cost. Each takes the same share of every group, so that it holds neighbours whatever
// their kinds, and what rounding to whole blocks takes from one group is made up from the next.
func (b *Batch) cutChunks(groups []group, chunks int) {
	for chunk := 1; chunk <= chunks; chunk++ {
		owed := 0 // in cost times chunks
		for i := len(groups) - 1; i >= 0; i-- {
			g, cost := &groups[i], blockCost(groups[i].rest.Rows)
			owed += g.blocks * cost * chunk
			end := min(max((owed+cost*chunks/2)/(cost*chunks), g.used), g.blocks)
			owed -= end * cost * chunks
			if taken := int32(end - g.used); taken > 0 {
				run := g.rest
				run.Count = min(run.Count, taken*soa.Width)
				b.Runs = append(b.Runs, run)
				g.used, g.rest = end, Run{run.Rows, g.rest.Count - run.Count, run.Plan + taken, run.Block + taken}
			}
		}
		b.Chunks = append(b.Chunks, int32(len(b.Runs)))
	}
}
