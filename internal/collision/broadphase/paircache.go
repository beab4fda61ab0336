package broadphase

import "github.com/skerry-physics/skerry/internal/cpu"

const (
	shardBits = 6
	shards    = 1 << shardBits
)

// PairCache maps pairs of different bodies, in either order, to contact ids. The zero value is empty.
//
// Goroutines may read at once, and may write at once to different shards.
type PairCache struct{ shards [shards]shard }

// shard is a table with linear probing, at most half full. It fills a cache line.
type shard struct {
	entries []entry // none, or a power of two
	count   int
	_       [32]byte
}

// entry is free when pair.B is zero, which the larger of two ids never is.
type entry struct {
	pair    Pair
	contact int32
}

// ordered uses arithmetic, since the compiler would branch on min and max when they lead to a load.
func ordered(a, b int32) Pair {
	excess := (b - a) & ((b - a) >> 31)
	return Pair{a + excess, b - excess}
}

func (p Pair) key() uint64 { return uint64(uint32(p.A)) | uint64(uint32(p.B))<<32 }

// hash picks a shard with its top bits, and an entry with its bottom ones.
func (p Pair) hash() uint64 {
	const golden = 0x9e3779b97f4a7c15
	h := p.key() * golden
	h = (h ^ h>>32) * golden
	return h ^ h>>32
}

// home returns the entry at which the search for a pair begins.
func (c *PairCache) home(pair Pair) *entry {
	hash := pair.hash()
	if entries := c.shards[hash>>(64-shardBits)].entries; len(entries) > 0 {
		return &entries[hash&uint64(len(entries)-1)]
	}
	return &noEntries[0]
}

var noEntries [1]entry

// find returns the index of pair, or of the free entry where it would go.
func (s *shard) find(pair Pair, hash uint64) uint64 {
	mask := uint64(len(s.entries) - 1)
	for i := hash & mask; ; i = (i + 1) & mask {
		if e := &s.entries[i]; e.pair == pair || e.pair.B == 0 {
			return i
		}
	}
}

// Get returns a pair's contact, and whether it has one.
func (c *PairCache) Get(a, b int32) (contact int32, ok bool) {
	pair := ordered(a, b)
	hash := pair.hash()
	s := &c.shards[hash>>(64-shardBits)]
	if s.count == 0 {
		return 0, false
	}
	e := &s.entries[s.find(pair, hash)]
	return e.contact, e.pair.B != 0
}

// dropMostKnown removes from two parallel lists the pairs that lie within two probes, and returns how many remain,
// each with its smaller id first. Unlike Get it has no branch on what it loads, so many cache misses overlap.
func (c *PairCache) dropMostKnown(firsts, seconds []int32) (kept int) {
	const run = 64
	var near [run]probes
	for start := 0; start < len(firsts); start += run {
		asked := near[:min(run, len(firsts)-start)]
		c.locate(firsts[start:], seconds[start:], asked)
		for i := range asked {
			asked[i].known = cpu.OneIf(asked[i].first.pair.key() == asked[i].key) | cpu.OneIf(asked[i].second.pair.key() == asked[i].key)
		}
		for i := range asked {
			firsts[kept], seconds[kept] = int32(asked[i].key), int32(asked[i].key>>32)
			kept += 1 - asked[i].known
		}
	}
	return kept
}

// probes is a pair, and the first two entries that it could be in.
type probes struct {
	key           uint64
	first, second *entry
	known         int
}

func (c *PairCache) locate(firsts, seconds []int32, into []probes) {
	firsts, seconds = firsts[:len(into)], seconds[:len(into)]
	for i := range into {
		pair, p := ordered(firsts[i], seconds[i]), &into[i]
		hash := pair.hash()
		entries := c.shards[hash>>(64-shardBits)].entries
		if len(entries) == 0 {
			entries = noEntries[:]
		}
		mask := uint64(len(entries) - 1)
		p.key, p.first, p.second = pair.key(), &entries[hash&mask], &entries[(hash+1)&mask]
	}
}

// Put sets a pair's contact.
func (c *PairCache) Put(a, b, contact int32) {
	pair := ordered(a, b)
	hash := pair.hash()
	s := &c.shards[hash>>(64-shardBits)]
	if 2*s.count >= len(s.entries) {
		s.grow()
	}
	e := &s.entries[s.find(pair, hash)]
	if e.pair.B == 0 {
		s.count++
	}
	*e = entry{pair, contact}
}

func (s *shard) grow() {
	old := s.entries
	s.entries = make([]entry, max(2*len(old), 8))
	for _, e := range old {
		if e.pair.B != 0 {
			s.entries[s.find(e.pair, e.pair.hash())] = e
		}
	}
}

// Delete removes a pair, if it is there.
func (c *PairCache) Delete(a, b int32) {
	pair := ordered(a, b)
	hash := pair.hash()
	s := &c.shards[hash>>(64-shardBits)]
	if s.count == 0 {
		return
	}
	gap := s.find(pair, hash)
	if s.entries[gap].pair.B == 0 {
		return
	}
	// Later entries that probed past the gap move back into it, so no tombstone is needed (Knuth's algorithm R).
	mask := uint64(len(s.entries) - 1)
	for i := (gap + 1) & mask; s.entries[i].pair.B != 0; i = (i + 1) & mask {
		if (i-s.entries[i].pair.hash())&mask >= (i-gap)&mask {
			s.entries[gap], gap = s.entries[i], i
		}
	}
	s.entries[gap] = entry{}
	s.count--
}

// Clear removes every pair, and keeps the memory.
func (c *PairCache) Clear() {
	for i := range c.shards {
		clear(c.shards[i].entries)
		c.shards[i].count = 0
	}
}

// Len returns the number of pairs.
func (c *PairCache) Len() int {
	count := 0
	for i := range c.shards {
		count += c.shards[i].count
	}
	return count
}
