package broadphase

import (
	"slices"

	"github.com/skerry-physics/skerry/internal/cpu"
	"github.com/skerry-physics/skerry/internal/geometry/bvh"
	"github.com/skerry-physics/skerry/internal/geometry/math32"
	"github.com/skerry-physics/skerry/internal/parallel/sched"
)

const (
	// queriesPerChunk makes a few microseconds of work.
	queriesPerChunk = 64
	// turns is the number of chunks that a worker should get.
	turns = 16
	// largestGroup is the most bodies that are searched for at once.
	largestGroup = 512
	// selfWalkPercent is the share of the moving tree that must have new AABBs before walking it against itself
	// beats a query for each.
	selfWalkPercent = 70
)

// Pair is two bodies, with A less than B.
type Pair struct{ A, B int32 }

// search is one worker's memory for finding pairs.
type search struct {
	batch bvh.Batch
	group bvh.Group
	pairs []Pair

	ids, askers, others []int32 // for asking one query at a time
	_                   [64]byte
}

// FindPairs returns, once each and in no particular order, the overlapping pairs that are not in Pairs and in which a
// body was added, touched or given an AABB since the last call. Two static bodies are never a pair. The lists last
// until the next call.
//
// If there are more than room, it gives up early, and the next call looks for them again.
func (p *Broadphase) FindPairs(room int) (found [][]Pair, fit bool) {
	if p.few.fresh != 0 && len(p.touched)+len(p.queue) == 0 {
		return p.searchFew(room)
	}
	p.touchFresh()
	queries := p.movedCount + len(p.touched)
	if queries == 0 {
		p.FlushEdits()
		return nil, room >= 0
	}
	p.Flush()
	p.quota.Reset(room)
	shared := queries > 2*queriesPerChunk
	p.prepareSearches(shared)
	chunks := max(len(p.moved), p.moving.Parts())
	p.cuts = 1
	if p.walkSelf = 100*p.changedMoving() > selfWalkPercent*p.moving.Len(); !p.walkSelf {
		// A few groups of different sizes would not share out evenly.
		if shared && len(p.moved) > 0 && sched.Cores(p.runner) > 1 {
			p.cuts = max(min(turns*sched.Cores(p.runner), 4*p.movedCount/queriesPerChunk)/len(p.moved), 1)
		}
		chunks = p.cuts * len(p.moved)
	}
	p.walkResting = p.walkSelf && p.resting.Len() <= p.moving.Len()
	chunks += p.touchedChunks()
	p.run(chunks, shared, p.searchTask)
	if p.quota.Exceeded() {
		p.keepPending()
		p.searches, p.found, p.reserved = nil, nil, false // and their memory
		return nil, false
	}

	p.found = p.found[:0]
	for i := range p.searches {
		if pairs := p.searches[i].pairs; len(pairs) > 0 {
			p.found = append(p.found, pairs)
		}
	}
	p.nextRound()
	return p.found, true
}

func (p *Broadphase) touchedChunks() int {
	return (len(p.touched) + queriesPerChunk - 1) / queriesPerChunk
}

// changedMoving estimates how many leaves of the moving tree the search covers.
func (p *Broadphase) changedMoving() int {
	count := p.movedCount
	for _, id := range p.touched {
		if p.bodies[id].class == Moving {
			count++
		}
	}
	return count
}

// prepareSearches gives every worker its memory now, and not in whichever step first hands it a chunk.
func (p *Broadphase) prepareSearches(shared bool) {
	if len(p.searches) == 0 {
		p.searches = make([]search, 1)
	}
	if shared && !p.reserved {
		p.searches, p.reserved = make([]search, p.runner.Slots()), true
		for i := range p.searches {
			s := &p.searches[i]
			s.group = bvh.Group{IDs: make([]int32, 0, largestGroup), AABBs: make([]math32.AABB, 0, largestGroup)}
			s.ids = make([]int32, 0, 2*largestGroup)
			s.pairs = make([]Pair, 0, 1024)
			s.batch.Reserve()
		}
	}
	p.found = slices.Grow(p.found[:0], len(p.searches))
	for i := range p.searches {
		p.searches[i].pairs = p.searches[i].pairs[:0]
	}
}

func (p *Broadphase) nextRound() {
	for _, id := range p.touched {
		p.bodies[id].flags &^= touched | listed
	}
	p.forgetMoves()
	p.touched, p.edited = p.touched[:0], false
}

// searchChunk takes a group of moved bodies and a part of the moving tree, or else a run of touched bodies.
func (p *Broadphase) searchChunk(chunk, slot int) {
	if p.quota.Exceeded() {
		return
	}
	s := &p.searches[slot]
	if chunk < p.touchedChunks() {
		first := chunk * queriesPerChunk
		ids := p.touched[first:min(first+queriesPerChunk, len(p.touched))]
		p.searchTrees(s, p.chosen(s, ids, func(b body) bool { return b.flags&(present|touched) == present|touched }))
		return
	}
	if chunk -= p.touchedChunks(); p.walkSelf && chunk < p.moving.Parts() {
		if p.searchSelf(s, chunk); p.walkResting {
			p.searchResting(s, chunk)
		}
	}
	index, cut := chunk/p.cuts, chunk%p.cuts
	if index >= len(p.moved) {
		return
	}
	if cut == 0 {
		p.moving.Expect(&p.moved[min(index+2, len(p.moved)-1)], &s.batch)
	}
	group := p.moved[index]
	first, end := sched.ShareStart(len(group.IDs), cut, p.cuts), sched.ShareStart(len(group.IDs), cut+1, p.cuts)
	if group.IDs, group.AABBs = group.IDs[first:end], group.AABBs[first:end]; p.edited {
		// A body that was both moved and touched asks as a touched one.
		group = p.chosen(s, group.IDs, func(b body) bool { return b.flags&(present|touched) == present })
	}
	p.searchTrees(s, group)
}

// chosen returns the wanted ones of ids, with their AABBs. It may be given its last result.
func (p *Broadphase) chosen(s *search, ids []int32, wanted func(body) bool) bvh.Group {
	g := &s.group
	g.IDs, g.AABBs = g.IDs[:0], g.AABBs[:0]
	for _, id := range ids {
		if wanted(p.bodies[id]) {
			g.IDs, g.AABBs = append(g.IDs, id), append(g.AABBs, p.aabbs[id])
		}
	}
	return *g
}

// searchTrees leaves out the pairs that the walks find.
func (p *Broadphase) searchTrees(s *search, group bvh.Group) {
	rests := func(b body) bool { return b.class != Moving }
	if p.walkResting {
		p.searchTree(s, p.chosen(s, group.IDs, rests), p.resting)
		return
	}
	if p.searchTree(s, group, p.resting); p.walkSelf {
		group = p.chosen(s, group.IDs, rests)
	}
	p.searchTree(s, group, p.moving)
}

func (p *Broadphase) searchTree(s *search, group bvh.Group, tree *bvh.Dynamic) {
	if len(group.IDs) == 0 {
		return
	}
	if askers, others := tree.OverlappingEach(group.AABBs, &s.batch); !s.batch.Overflowed() {
		p.reportHits(s, group.IDs, askers, others)
		return
	}
	for i := 0; i < len(group.IDs) && !p.quota.Exceeded(); i++ {
		s.others = tree.Overlapping(group.AABBs[i], s.others[:0])
		p.reportHits(s, group.IDs, s.askedBy(int32(i)), s.others)
	}
}

// askedBy returns a list that names one asker for each of s.others.
func (s *search) askedBy(asker int32) []int32 {
	s.askers = s.askers[:0]
	for range s.others {
		s.askers = append(s.askers, asker)
	}
	return s.askers
}

// reportHits takes the bodies that queries have found. The askers are places in ids.
func (p *Broadphase) reportHits(s *search, ids, askers, others []int32) {
	p.traceHits(others)
	kept := 0
	for i, other := range others {
		asker := ids[askers[i]]
		askers[kept], others[kept] = asker, other
		// Each body finds itself. When both of two ask, the smaller reports the pair.
		reports := (cpu.OneIf(asker < other) | (1 - p.changed(other))) & cpu.OneIf(asker != other)
		if p.edited {
			reports &= cpu.OneIf(p.bodies[asker].class|p.bodies[other].class != Static)
		}
		kept += reports
	}
	p.reportUnknown(s, askers[:kept], others)
}

func (p *Broadphase) searchSelf(s *search, part int) {
	if firsts, seconds := p.moving.SelfOverlaps(part, p.aabbs, &s.batch); !s.batch.Overflowed() {
		p.reportChanged(s, firsts, seconds)
		return
	}
	s.ids = p.moving.AppendPart(part, s.ids[:0])
	for i := 0; i < len(s.ids) && !p.quota.Exceeded(); i++ {
		s.others = p.moving.SelfOverlapsOf(s.ids[i], p.aabbs[s.ids[i]], s.others[:0])
		p.reportChanged(s, s.askedBy(s.ids[i]), s.others)
	}
}

// searchResting pairs a part of the moving tree with the resting one. Whichever side has fewer bodies there asks the other.
func (p *Broadphase) searchResting(s *search, part int) {
	bounds, leaves := p.moving.PartBounds(part)
	if leaves == 0 {
		return
	}
	var askers, others []int32
	all := func(body) bool { return true }
	if s.ids = p.resting.Overlapping(bounds, s.ids[:0]); len(s.ids) < leaves {
		askers, others = p.moving.OverlappingEachIn(part, p.chosen(s, s.ids, all).AABBs, &s.batch)
	} else {
		s.ids = p.moving.AppendPart(part, s.ids[:0])
		askers, others = p.resting.OverlappingEach(p.chosen(s, s.ids, all).AABBs, &s.batch)
	}
	if !s.batch.Overflowed() {
		for i, place := range askers {
			askers[i] = s.ids[place]
		}
		p.reportChanged(s, askers, others)
		return
	}
	s.ids = p.moving.AppendPart(part, s.ids[:0])
	for i := 0; i < len(s.ids) && !p.quota.Exceeded(); i++ {
		s.others = p.resting.Overlapping(p.aabbs[s.ids[i]], s.others[:0])
		p.reportChanged(s, s.askedBy(s.ids[i]), s.others)
	}
}

func (p *Broadphase) reportChanged(s *search, firsts, seconds []int32) {
	p.traceHits(firsts)
	p.traceHits(seconds)
	kept := 0
	for i, first := range firsts {
		second := seconds[i]
		firsts[kept], seconds[kept] = first, second
		kept += p.changed(first) | p.changed(second)
	}
	p.reportUnknown(s, firsts[:kept], seconds)
}

func (p *Broadphase) reportUnknown(s *search, firsts, seconds []int32) {
	firsts = firsts[:p.dropKin(firsts, seconds)]
	p.traceLookups(firsts, seconds)
	before := len(s.pairs)
	for i, first := range firsts[:p.Pairs.dropMostKnown(firsts, seconds)] {
		pair := Pair{first, seconds[i]}
		if _, known := p.Pairs.Get(pair.A, pair.B); !known && (p.Collides == nil || p.Collides(pair.A, pair.B)) {
			s.pairs = append(s.pairs, pair)
		}
	}
	p.quota.Spend(len(s.pairs) - before)
}

// changed is 1 if this search covers a body, and otherwise 0. Without edits it reads one bit, which is likely to be in the cache.
func (p *Broadphase) changed(id int32) int {
	if p.edited {
		return p.movedSet.Bit(id) | cpu.OneIf(p.bodies[id].flags&touched != 0)
	}
	return p.movedSet.Bit(id)
}

func (p *Broadphase) run(chunks int, shared bool, task func(chunk, slot int)) {
	if shared {
		p.runner.For(chunks, task)
		return
	}
	for chunk := range chunks {
		task(chunk, 0)
	}
}
