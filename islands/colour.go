package islands

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/skerry-physics/skerry/internal/rows"
)

// Colours run from 1 to lastColour. A constraint for which none is left gets overflow, and tries again whenever its
// batch is laid out.
const (
	lastColour = 62
	overflow   = lastColour + 1
	allColours = 1<<overflow - 2
)

// newcomer is an edge without a colour, and the key that orders it. The key is made of slots and children alone, so
// the order does not depend on which worker found what.
type newcomer struct {
	bodies, children uint64
	edge             int32
}

// colour gives each new constraint a colour that neither of its dynamic bodies has. A result depends only on the
// order in which each body meets its constraints, and this fixes that order.
func (s *Islands) colour(batch *Batch, l *layout) {
	l.newcomers = l.newcomers[:0]
	for i := range batch.edges {
		e := &batch.edges[i]
		if e.colour != 0 {
			continue
		}
		key := newcomer{bodies: uint64(e.id), edge: int32(i)} // joints come first
		if e.rows.IsContact() {
			link := &s.Links[e.id]
			key.bodies, key.children = uint64(e.b)<<32|uint64(e.a), uint64(link.ChildB)<<32|uint64(link.ChildA)
		}
		l.newcomers = append(l.newcomers, key)
	}
	if len(l.newcomers) == 0 {
		return
	}
	slices.SortFunc(l.newcomers, func(a, b newcomer) int {
		if a.bodies != b.bodies {
			return cmp.Compare(a.bodies, b.bodies)
		}
		return cmp.Compare(a.children, b.children)
	})

	// Row 0 stands for every body that is not dynamic. It is emptied before each use.
	l.used = rows.Resized(l.used, FirstRow+batch.Dynamic)
	used := l.used
	clear(used)
	for i := range batch.edges {
		e := &batch.edges[i]
		used[s.row[e.a]] |= 1 << (e.colour & 63)
		used[s.row[e.b]] |= 1 << (e.colour & 63)
	}
	for _, key := range l.newcomers {
		e := &batch.edges[key.edge]
		a, b := s.row[e.a], s.row[e.b]
		used[0] = 0
		free := allColours &^ (used[a] | used[b])
		switch {
		case free == 0:
			e.colour = overflow
			l.overflowed = append(l.overflowed, key.edge)
			continue
		case e.rows.IsContact() && (e.fixedA || e.fixedB):
			e.colour = uint8(bits.Len64(free) - 1) // the ground has the last word, so that nothing is pressed into it
		default:
			e.colour = uint8(bits.TrailingZeros64(free))
		}
		used[a] |= 1 << e.colour
		used[b] |= 1 << e.colour
		s.scheduling(e).Colour = e.colour
	}
}
