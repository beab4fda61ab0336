package islands

import (
	"cmp"
	"slices"

	"github.com/skerry-physics/skerry/internal/rows"
)

// packing is the islands, as a run of Islands.roots, that are to form one batch.
type packing struct{ first, end, size int }

// demand is a joint's wish for more passes over its island.
type demand struct{ root, passes int32 }

// pack shares the new islands out among fresh batches. Small ones go together in the order of their roots, which are
// likely to be neighbours in memory. One that would fill a batch gets its own.
func (s *Islands) pack() {
	s.size = s.edgePieces.Total
	for _, batch := range s.Batches {
		s.size += batch.Size()
	}
	limit := s.limit()
	s.roots = s.roots[:0]
	demanding := false
	for _, w := range s.workers {
		for _, d := range w.demands {
			s.passes[d.root], demanding = max(s.passes[d.root], d.passes), true
		}
		s.roots, w.roots, w.demands = append(s.roots, w.roots...), w.roots[:0], w.demands[:0]
	}
	if len(s.roots) < len(s.row)/256+32 {
		slices.Sort(s.roots)
	} else {
		s.workers[0].layout.sortSlots(s.roots, len(s.row))
	}
	if demanding {
		slices.SortStableFunc(s.roots, func(a, b int32) int { return cmp.Compare(s.passes[a], s.passes[b]) })
	}

	s.packed = s.packed[:0]
	small := 0
	for i, root := range s.roots {
		if size := int(s.tally[root]); size < limit {
			s.roots[small], s.roots[i] = root, s.roots[small]
			small++
		}
	}
	for i, root := range s.roots {
		size := int(s.tally[root])
		if last := len(s.packed) - 1; last < 0 || i >= small || s.packed[last].size+size/2 > limit || s.passes[root] != s.passes[s.roots[i-1]] {
			s.packed = append(s.packed, packing{first: i})
		}
		last := &s.packed[len(s.packed)-1]
		last.end, last.size = i+1, last.size+size
	}

	// The largest batch gets the roomiest spare, so that a steady world stops allocating.
	slices.SortStableFunc(s.packed, func(a, b packing) int { return cmp.Compare(b.size, a.size) })
	slices.SortFunc(s.spare, func(a, b *Batch) int { return cmp.Compare(cap(a.edges), cap(b.edges)) })
	s.fresh = s.fresh[:0]
	for _, p := range s.packed {
		batch := s.spareBatch()
		batch.edges, batch.Islands, batch.dirty = rows.Resized(batch.edges, p.size), batch.Islands[:0], false
		end := int32(0)
		for _, root := range s.roots[p.first:p.end] {
			s.BatchOf[root], batch.Passes, s.passes[root] = batch.number, s.passes[root], 0
			s.tally[root], end = end, end+s.tally[root]
			batch.Islands = append(batch.Islands, Island{edgesEnd: end})
		}
		s.fresh = append(s.fresh, batch)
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
