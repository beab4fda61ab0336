package islands

import (
	"cmp"
	"math"
	"slices"

	"github.com/skerry-physics/skerry/internal/cpu"
	"github.com/skerry-physics/skerry/internal/parallel/loop"
	"github.com/skerry-physics/skerry/internal/world/soa"
)

// A lot is islands that wait for a batch, and go into the same one. They ask for the same work, and are a run of Islands.roots.
// On many cores tiny islands form lots in parallel, which leaves the one that packs them far fewer things to go through. Otherwise each is its own.
type lot struct {
	first, count int32
	size         int32 // constraints
	rank         int32 // along the curve
	work         Work
}

// packing is the islands, as a run of Islands.lots, that are to form one batch.
type packing struct{ first, end, size int }

// demand is a constraint's wish for more work on its island.
type demand struct {
	root int32
	work Work
}

// pack shares the new islands out among fresh batches. Small ones go together, and one that would fill a batch gets
// its own.
func (s *Islands) pack() {
	s.claimArrivals()
	s.findLots()
	s.measure()
	s.packed = s.packed[:0]
	for first, end := 0, 0; first < len(s.lots); first = end {
		for end < len(s.lots) && s.lots[end].work == s.lots[first].work {
			end++
		}
		s.formPackings(first, end)
	}

	// The largest batch gets the roomiest spare, so that a steady world stops allocating.
	slices.SortStableFunc(s.packed, func(a, b packing) int { return cmp.Compare(b.size, a.size) })
	slices.SortFunc(s.spare, func(a, b *Batch) int { return cmp.Compare(cap(a.edges), cap(b.edges)) })
	s.fresh = s.fresh[:0]
	for range s.packed {
		s.fresh = append(s.fresh, s.spareBatch())
	}
	s.ForAtLeast(len(s.roots), leastShared, len(s.fresh), s.openTask)
	s.shareLongLayouts()
}

// shareLongLayouts makes dominant the largest islands, as far as the workers would otherwise wait for the one that lays each out.
// Times are in edges that one worker lays out.
func (s *Islands) shareLongLayouts() {
	const meetings, scannedPerEdge = 600, 16 // what the loops of a shared layout cost, and its look through all that is new
	spent, soonest, chosen := 0, math.MaxInt, 0
	for i := 0; i <= len(s.fresh); i++ {
		alone := s.edgePieces.Total / s.Cores
		if i < len(s.fresh) && s.fresh[i].dominant {
			continue
		} else if i < len(s.fresh) {
			alone = max(alone, s.fresh[i].Size())
		}
		if spent+alone < soonest {
			soonest, chosen = spent+alone, i
		}
		if i == len(s.fresh) || len(s.fresh[i].Islands) > 1 || s.largestTeam(s.fresh[i]) == 1 {
			break
		}
		spent += meetings + (s.fresh[i].Size()+(len(s.BatchOf)+s.edgePieces.Total)/scannedPerEdge)/s.largestTeam(s.fresh[i])
	}
	for _, batch := range s.fresh[:chosen] {
		batch.dominant = true
	}
}

// findLots gives the islands their sizes, and puts those that ask for the same work together.
func (s *Islands) findLots() {
	// Islands with neighbouring roots are likely to be neighbours in memory. Tiny ones would not repay the sorting, and come
	// roughly along the curve anyway.
	const worthSorting = 8 // constraints in the mean island
	const fewCores = 8     // so few that keeping each to its region is worth their wait
	const lotsPerCore = 12
	sorts := len(s.roots) > 1 && s.edgePieces.Total >= worthSorting*len(s.roots)
	if s.lotSize = 0; s.Cores > fewCores && len(s.roots) > lotsPerCore*s.Cores { // too many would wait for that
		s.lotSize, sorts = int32(min(s.edgePieces.Total/(lotsPerCore*s.Cores), 2*leastPiece)), false
	} else if sorts {
		s.workers[0].layout.sortSlots(s.roots, len(s.row))
	}
	loop.Reset(&s.rootPieces)
	loop.Add(&s.rootPieces, s.roots, s.ChunkSize(len(s.roots), soa.Width, 2*leastPiece))
	s.lots, s.lotCounts = soa.Resized(s.lots, len(s.roots)), soa.Resized(s.lotCounts, len(s.rootPieces.List))
	if loop.Run(&s.rootPieces, s.Runner, leastShared, s.sizeTask); s.lotSize > 0 {
		count := 0
		for piece, roots := range s.rootPieces.List {
			count += copy(s.lots[count:], s.lots[roots.Offset:][:s.lotCounts[piece]])
		}
		s.lots = s.lots[:count]
	}
	if (sorts || s.Cores > 1 && s.Cores <= fewCores) && len(s.lots) > 1 && len(s.space.Ranks()) > 0 {
		s.groupByRank()
	}
	if s.demanding {
		s.groupByWork()
	}
}

func (s *Islands) readSizes(piece, _ int) {
	roots := s.rootPieces.List[piece]
	lots := s.lots[roots.Offset:roots.Offset]
	for i, root := range roots.Items {
		next := lot{first: int32(roots.Offset + i), count: 1, size: s.tally[root]}
		if s.demanding {
			next.work, s.work[root] = s.work[root], Work{}
		}
		if last := len(lots) - 1; last >= 0 && lots[last].work == next.work && (lots[last].size+next.size)<<next.work.Effort <= s.lotSize {
			lots[last].count, lots[last].size = lots[last].count+1, lots[last].size+next.size
			continue
		}
		next.rank = s.rankOf(root)
		lots = append(lots, next)
	}
	s.lotCounts[piece] = len(lots)
}

// groupByRank sorts s.lots along the curve, by counting.
func (s *Islands) groupByRank() {
	l := &s.workers[0].layout
	l.starts = soa.Resized(l.starts, len(s.space.Ranks())+1)
	clear(l.starts)
	for i := range s.lots {
		l.starts[s.lots[i].rank+1]++
	}
	for i := 1; i < len(l.starts); i++ {
		l.starts[i] += l.starts[i-1]
	}
	s.ungrouped, s.lots = s.lots, soa.Resized(s.ungrouped, len(s.lots))
	for i := range s.ungrouped {
		place := &l.starts[s.ungrouped[i].rank]
		s.lots[*place] = s.ungrouped[i]
		*place++
	}
}

// groupByWork sorts s.lots by counting, in all but the passes, which few joints ask for.
func (s *Islands) groupByWork() {
	var next [256]int32
	kindOf := func(w *Work) uint8 {
		return w.Effort<<4 | uint8(w.Iterated)<<2 | uint8(2*cpu.OneIf(w.Exact)+cpu.OneIf(w.Calm))
	}
	passes, first := int32(0), int32(0)
	for i := range s.lots {
		next[kindOf(&s.lots[i].work)]++
		passes |= s.lots[i].work.Passes
	}
	if passes != 0 {
		slices.SortStableFunc(s.lots, func(a, b lot) int { return cmp.Compare(a.work.Passes, b.work.Passes) })
	}
	for kind, count := range next {
		next[kind], first = first, first+count
	}
	s.ungrouped, s.lots = s.lots, soa.Resized(s.ungrouped, len(s.lots))
	for i := range s.ungrouped {
		place := &next[kindOf(&s.ungrouped[i].work)]
		s.lots[*place] = s.ungrouped[i]
		*place++
	}
}

// measure sums up the batches that stand and the islands that wait.
func (s *Islands) measure() {
	s.size, s.unteamed = 0, 0
	add := func(size int, effort uint8) {
		if s.size += size; size < max(2*constraintsPerWorker, 2*s.batchSize) {
			s.unteamed += size << effort
		}
	}
	for _, batch := range s.Batches {
		add(batch.Size(), batch.Effort)
	}
	for i := range s.lots {
		add(int(s.lots[i].size), s.lots[i].work.Effort)
	}
}

// formPackings cuts s.lots from first up to end, which ask for the same work, into runs of about the limit.
func (s *Islands) formPackings(first, end int) {
	limit, small, left := s.limit(s.lots[first].work.Effort), first, 0
	for i := first; i < end; i++ {
		if size := int(s.lots[i].size); size < limit {
			if small != i {
				s.lots[small], s.lots[i] = s.lots[i], s.lots[small]
			}
			small, left = small+1, left+size
		}
	}
	// Equal batches, in a number that the cores divide, leave none of them idle at the end.
	batches := (left + limit - 1) / limit
	if batches > s.Cores {
		batches = (batches + s.Cores - 1) / s.Cores * s.Cores
	}
	for ; first < end; batches-- {
		p, share := packing{first, first + 1, int(s.lots[first].size)}, min(left/max(batches, 1), limit)
		for ; p.end < small && p.size+int(s.lots[p.end].size/2) <= share; p.end++ {
			p.size += int(s.lots[p.end].size)
		}
		s.packed, first, left = append(s.packed, p), p.end, left-p.size
	}
}

func (s *Islands) spareBatch() *Batch {
	if last := len(s.spare) - 1; last >= 0 {
		batch := s.spare[last]
		s.spare = s.spare[:last]
		return batch
	}
	batch := &Batch{number: int32(len(s.numbered))}
	s.numbered = append(s.numbered, batch)
	return batch
}

// scatteredBatches is the size, in batches, from which an island's bodies outgrow the cache unless they are in spatial order.
const scatteredBatches = 32

// open readies a fresh batch to take its islands' edges.
func (s *Islands) open(index, _ int) {
	batch, p := s.fresh[index], s.packed[index]
	count := 0
	for _, l := range s.lots[p.first:p.end] {
		count += int(l.count)
	}
	batch.edges, batch.Islands = soa.Resized(batch.edges, p.size), soa.Resized(batch.Islands, count)[:0]
	batch.Root, batch.Work, batch.Regions = s.roots[s.lots[p.first].first], s.lots[p.first].work, 0
	batch.middle = s.roots[s.lots[(p.first+p.end)/2].first]
	batch.dirty.Store(false)
	batch.Patched, batch.Tiled = false, false
	end := int32(0)
	for _, l := range s.lots[p.first:p.end] {
		for _, root := range s.roots[l.first:][:l.count] {
			s.BatchOf[root], s.tally[root], end = batch.number, end, end+s.tally[root]
			batch.Islands = append(batch.Islands, Island{edgesEnd: end})
		}
	}
	// For each dominant island the workers look through all that is new, which pays while there are few for the cores.
	batch.dominant = false
	if len(batch.Islands) == 1 && (s.largestTeam(batch) > 1 || p.size > scatteredBatches*s.batchSize) {
		alike := float64(max(s.edgePieces.Total, s.Awake.Len())) / float64(p.size)
		batch.dominant = alike <= 4 || alike*alike <= 2*float64(s.largestTeam(batch))
	}
}
