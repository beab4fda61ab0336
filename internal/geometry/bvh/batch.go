package bvh

import (
	"math/bits"
	"slices"

	"github.com/skerry-physics/skerry/internal/cpu"
	"github.com/skerry-physics/skerry/internal/geometry/math32"
)

// Batch is one goroutine's memory for asking many AABB queries at once.
//
// A lone query stalls on every branch and cache miss. A batch takes all its queries down the tree a level at a time,
// as a list of independent tests with no branch on their results.
type Batch struct {
	tests, next, roots, hits list
	twigBoxes                []math32.AABB
	twigs                    []int32
	numbers                  []int32 // 0, 1, 2 and so on
	ahead                    ahead
	overflowed               bool
}

// mostHits bounds a batch's lists, which would hold the product of its queries and the leaves if all overlapped.
const mostHits = 1 << 17

// Overflowed reports whether the last search gave up, for having too many hits. Its results are then of no use, and the
// caller has to ask one query at a time.
func (b *Batch) Overflowed() bool { return b.overflowed }

// list holds pairs of a query, which indexes an array of AABBs, and a target. The assembly knows its layout.
type list struct {
	queries, targets []int32 // of equal length, of which count is in use
	count            int
}

// lookAhead is how many tests ahead the assembly prefetches nodes. It reads that far past a list's last target.
const lookAhead = 12

func (l *list) reserve(extra int) {
	if need := l.count + extra + lookAhead; need > len(l.queries) {
		l.grow(2 * need)
	}
}

func (l *list) grow(size int) {
	both := make([]int32, 2*size)
	copy(both, l.queries[:l.count])
	copy(both[size:], l.targets[:l.count])
	l.queries, l.targets = both[:size], both[size:]
}

func (l *list) add(query, target int32) {
	l.queries[l.count], l.targets[l.count] = query, target
	l.count++
}

// Reserve makes room for batches of a usual size, so that the first ones need not allocate.
func (b *Batch) Reserve() {
	for _, l := range [...]*list{&b.tests, &b.next, &b.roots, &b.hits} {
		l.reserve(4 * clusterCapacity)
	}
	b.numbers = slices.Grow(b.numbers, clusterCapacity)
	b.twigBoxes, b.twigs = resized(b.twigBoxes, clusterCapacity), resized(b.twigs, clusterCapacity)
}

// OverlappingEach finds every leaf that overlaps one of aabbs: aabbs[queries[i]] overlaps leaf found[i]. The results
// last until b is next used.
func (t *Dynamic) OverlappingEach(aabbs []math32.AABB, b *Batch) (queries, found []int32) {
	if b.overflowed = false; t.size == 0 {
		return nil, nil
	}
	for len(b.numbers) < len(aabbs) {
		b.numbers = append(b.numbers, int32(len(b.numbers)))
	}
	t.findClusters(b.numbers[:len(aabbs)], aabbs, b)
	t.descend(t.nodes, aabbs, b, &b.hits)
	return b.hits.queries[:b.hits.count], b.hits.targets[:b.hits.count]
}

// Hit is a query and an item that it overlaps. Hits sort by query, and then by item.
type Hit uint64

// HitOf returns the hit of a query on an item.
func HitOf(query, item int32) Hit { return Hit(query)<<32 | Hit(item) }

// Query returns the query's place among those that were asked.
func (h Hit) Query() int32 { return int32(h >> 32) }

// Item returns what it found.
func (h Hit) Item() int32 { return int32(h) }

// AppendHits appends to out every leaf that overlaps one of aabbs, in no order and however many there are.
func (t *Dynamic) AppendHits(aabbs []math32.AABB, b *Batch, out []Hit) []Hit {
	if len(aabbs) > 1 {
		if queries, found := t.OverlappingEach(aabbs, b); !b.overflowed {
			out = slices.Grow(out, len(found))
			for i, item := range found {
				out = append(out, HitOf(queries[i], item))
			}
			return out
		}
	}
	for query := range aabbs {
		b.twigs = t.Overlapping(aabbs[query], b.twigs[:0])
		for _, item := range b.twigs {
			out = append(out, HitOf(int32(query), item))
		}
	}
	return out
}

// Expect has the next searches with b load the nodes round a group meanwhile.
func (t *Dynamic) Expect(g *Group, b *Batch) {
	if len(g.IDs) > width {
		b.ahead.aim(t, g.block)
		cpu.PrefetchSlice(g.AABBs)
	}
}

// findClusters fills b.tests with the clusters that each query may overlap.
func (t *Dynamic) findClusters(ids []int32, aabbs []math32.AABB, b *Batch) {
	entry := int32(0)
	if len(t.order) == 1 {
		entry = t.soleEntry()
	}
	b.tests.count = 0
	b.tests.reserve(len(ids))
	for _, id := range ids {
		b.tests.add(id, entry)
	}
	if len(t.order) > 1 {
		t.descend(t.top.nodes, aabbs, b, &b.roots)
		b.tests, b.roots = b.roots, b.tests
	}
}

// descend takes b.tests to the bottom, and lists in hits the items that they reach.
func (t *Dynamic) descend(nodes []node, aabbs []math32.AABB, b *Batch, hits *list) {
	for hits.count = 0; b.tests.count > 0; {
		t.stepDown(nodes, aabbs, b, hits)
	}
}

// stepDown replaces each of b.tests by the inner children that pass it, and adds the items that do to hits.
func (t *Dynamic) stepDown(nodes []node, aabbs []math32.AABB, b *Batch, hits *list) {
	const run = 64 // tests for which room is made at once
	b.next.count = 0
	for first := 0; first < b.tests.count; first += run {
		if b.next.count+hits.count > mostHits {
			b.next.count, hits.count, b.overflowed = 0, 0, true
			break
		}
		end := min(first+run, b.tests.count)
		b.ahead.load(4)
		b.next.reserve((end - first) * width)
		hits.reserve((end - first) * width)
		if t.vector {
			siftVector(&nodes[0], &aabbs[0], &b.tests.queries[first], &b.tests.targets[first], end-first, &b.next, hits)
		} else {
			siftPlain(nodes, aabbs, b.tests.queries[first:end], b.tests.targets[first:end], &b.next, hits)
		}
	}
	b.tests, b.next = b.next, b.tests
}

// siftPlain tests each query against its target node, and lists the inner children and the items that it overlaps.
func siftPlain(nodes []node, aabbs []math32.AABB, queries, targets []int32, inner, items *list) {
	for i, query := range queries {
		n := &nodes[targets[i]]
		for lanes := n.overlapMask(&aabbs[query]); lanes != 0; lanes &= lanes - 1 {
			if child := n.child[bits.TrailingZeros8(lanes)]; child > 0 {
				inner.add(query, child)
			} else if child < 0 {
				items.add(query, ^child)
			}
		}
	}
}

// Parts returns the number of parts for [Dynamic.SelfOverlaps] and [Dynamic.AppendPart].
func (t *Dynamic) Parts() int { return len(t.order) }

// AppendPart appends the ids in one part of the tree to out, with neighbours close together.
func (t *Dynamic) AppendPart(part int, out []int32) []int32 {
	c, next := &t.clusters[t.order[part]], len(out)
	out = slices.Grow(out, c.count+width)[:next+c.count+width]
	for branch := range t.branches() {
		for w, count := range &c.twigCounts[branch] {
			for lane, child := range &t.nodes[c.twig(branch, w)].child { // all of them, which takes no branch
				out[next+lane] = ^child
			}
			next += int(count)
		}
	}
	return out[:next]
}

// PartBounds returns an AABB that holds one part of the tree, and the number of its leaves.
func (t *Dynamic) PartBounds(part int) (aabb math32.AABB, leaves int) {
	c := &t.clusters[t.order[part]]
	return c.aabb, c.count
}

// OverlappingEachIn is like [Dynamic.OverlappingEach], for the leaves of one part.
func (t *Dynamic) OverlappingEachIn(part int, aabbs []math32.AABB, b *Batch) (queries, found []int32) {
	b.overflowed, b.tests.count = false, 0
	b.tests.reserve(len(aabbs))
	for i := range aabbs {
		b.tests.add(int32(i), t.clusters[t.order[part]].root)
	}
	t.descend(t.nodes, aabbs, b, &b.hits)
	return b.hits.queries[:b.hits.count], b.hits.targets[:b.hits.count]
}

// SelfOverlaps walks one part of the tree against the whole: leaf firsts[i] overlaps leaf seconds[i]. Over all parts,
// each overlapping pair comes once. aabbs must hold the leaves' AABBs by id. The results last until b is next used.
func (t *Dynamic) SelfOverlaps(part int, aabbs []math32.AABB, b *Batch) (firsts, seconds []int32) {
	c := &t.clusters[t.order[part]]
	if b.overflowed = false; c.count == 0 {
		return nil, nil
	}
	t.findTwigPairs(c, b)

	// Of each pair of twigs, only the leaves of one that reach the other's AABB need meet the other's leaves.
	pairs := &b.tests
	b.twigBoxes, b.twigs = resized(b.twigBoxes, pairs.count), resized(b.twigs, pairs.count)
	kept := 0
	for i := range pairs.count {
		own, other := c.root+pairs.queries[i], pairs.targets[i]
		b.twigs[kept], pairs.queries[kept], pairs.targets[kept] = other, int32(kept), own
		kept += cpu.OneIf(own < other)
	}
	pairs.count = kept
	for i, twig := range b.twigs[:kept] {
		w := (uint32(twig)%blockNodes - 2) % branchNodes
		b.twigBoxes[i] = t.nodes[uint32(twig)-w-1].aabb(int(w))
	}
	t.descend(t.nodes, b.twigBoxes, b, &b.roots)

	b.tests.reserve(b.roots.count + c.count)
	for i := range b.roots.count {
		b.tests.add(b.roots.targets[i], b.twigs[b.roots.queries[i]])
	}
	t.descend(t.nodes, aabbs, b, &b.hits)
	t.addPairsWithinTwigs(c, aabbs, b)
	return b.hits.queries[:b.hits.count], b.hits.targets[:b.hits.count]
}

// SelfOverlapsOf appends to out the leaves that [Dynamic.SelfOverlaps] pairs with one leaf when it walks that leaf's part.
func (t *Dynamic) SelfOverlapsOf(id int32, aabb math32.AABB, out []int32) []int32 {
	first, own := len(out), t.places[id].node()
	out = t.Overlapping(aabb, out)
	kept := slices.DeleteFunc(out[first:], func(other int32) bool {
		twig := t.places[other].node()
		return twig < own || twig == own && other <= id
	})
	return out[:first+len(kept)]
}

// findTwigPairs fills b.tests with each twig of c, by its offset in the block, and the twigs that it overlaps in c and
// in later blocks.
func (t *Dynamic) findTwigPairs(c *cluster, b *Batch) {
	b.twigBoxes, b.twigs = resized(b.twigBoxes, blockNodes), b.twigs[:0]
	for branch := range width {
		for w, count := range &c.twigCounts[branch] {
			if count > 0 {
				offset := c.twig(branch, w) - c.root
				b.twigs, b.twigBoxes[offset] = append(b.twigs, offset), t.nodes[c.branch(branch)].aabb(w)
			}
		}
	}
	t.findClusters(b.twigs, b.twigBoxes, b)
	kept := 0
	for i, target := range b.tests.targets[:b.tests.count] {
		root := target / blockNodes * blockNodes
		b.tests.queries[kept], b.tests.targets[kept] = b.tests.queries[i], root
		kept += cpu.OneIf(root >= c.root)
	}
	b.tests.count, b.hits.count = kept, 0
	t.stepDown(t.nodes, b.twigBoxes, b, &b.hits)
	t.stepDown(t.nodes, b.twigBoxes, b, &b.hits)
}

func (t *Dynamic) addPairsWithinTwigs(c *cluster, aabbs []math32.AABB, b *Batch) {
	b.tests.reserve(c.count)
	for branch := range width {
		for w, count := range &c.twigCounts[branch] {
			for lane := range count {
				twig := c.twig(branch, w)
				b.tests.add(^t.nodes[twig].child[lane], twig)
			}
		}
	}
	hits, kept := &b.hits, b.hits.count
	t.stepDown(t.nodes, aabbs, b, hits)
	for i := kept; i < hits.count; i++ {
		first, second := hits.queries[i], hits.targets[i]
		hits.queries[kept], hits.targets[kept] = first, second
		kept += cpu.OneIf(first < second)
	}
	hits.count = kept
}
