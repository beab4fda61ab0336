package islands

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"sync/atomic"

	"github.com/skerry-physics/skerry/internal/parallel/trace"
	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/internal/world/state"
)

// Colours run from 1 to LastColour. A constraint for which none is left gets overflow, and tries again whenever its
// batch is laid out.
const (
	LastColour = 62
	overflow   = LastColour + 1
	allColours = 1<<overflow - 2
)

// colourRequest is an edge without a colour, and the key that orders it. The key is made of numbers and children alone, so
// the order does not depend on which worker found what.
type colourRequest struct {
	bodies, children uint64
	edge             int32
}

// inspect lists an edge, which is at index in its batch, if it has no colour.
func (s *Islands) inspect(p *part, e *edge, index int32) {
	if p.crowded |= e.crowding(); e.colour == 0 {
		p.uncoloured = append(p.uncoloured, s.colourRequest(e, index))
	}
}

func (s *Islands) inspectPart(l *layout, index int) {
	p := &l.parts[index]
	trace.Span(s.Tracer, trace.Read, l.batch.edges[p.first:p.end])
	for i := p.first; i < p.end; i++ {
		s.inspect(p, &l.batch.edges[i], int32(i))
	}
}

func (s *Islands) colourRequest(e *edge, index int32) colourRequest {
	if !e.rows.IsContact() {
		return colourRequest{bodies: uint64(e.id), edge: index} // joints keep their order, and come first
	}
	link := s.Links.At(e.id)
	return colourRequest{scrambled(uint64(s.NumberOf(e.b))<<32 | uint64(s.NumberOf(e.a))), uint64(link.ChildB)<<32 | uint64(link.ChildA), index}
}

// scrambled shuffles keys, and keeps different ones different. In the plain order of numbers, every body of a regular
// stack would meet its contacts from the same side first. That bias adds up, and sets a deep stack shaking for good.
func scrambled(key uint64) uint64 {
	key *= 0x9e3779b97f4a7c15
	key ^= key >> 32
	key *= 0xd6e8feb86659fd93
	return key ^ key>>32
}

func keyOrder(a, b colourRequest) int {
	if a.bodies != b.bodies {
		return cmp.Compare(a.bodies, b.bodies)
	}
	return cmp.Compare(a.children, b.children)
}

func (l *layout) countUncoloured() (count int) {
	for i := range l.parts {
		count += len(l.parts[i].uncoloured)
	}
	return count
}

// sortUncoloured gathers those of all the parts in the order of their keys. Scrambled keys are spread evenly, so sorting
// by their top bits leaves little to do.
func (l *layout) sortUncoloured() {
	count := l.countUncoloured()
	shift := 64 - bits.Len(uint(count))
	l.uncoloured, l.starts = soa.Resized(l.uncoloured, count), soa.Resized(l.starts, 1<<(64-shift)+1)
	clear(l.starts)
	for i := range l.parts {
		for _, key := range l.parts[i].uncoloured {
			l.starts[key.bodies>>shift+1]++
		}
	}
	for i := 1; i < len(l.starts); i++ {
		l.starts[i] += l.starts[i-1]
	}
	for i := range l.parts {
		for _, key := range l.parts[i].uncoloured {
			next := &l.starts[key.bodies>>shift]
			l.uncoloured[*next] = key
			*next++
		}
	}
	first := int32(0)
	for _, end := range l.starts {
		if end > first+1 {
			slices.SortFunc(l.uncoloured[first:end], keyOrder)
		}
		first = end
	}
}

// colour gives each new constraint a colour that neither of its dynamic bodies has. A result depends only on the
// order in which each body meets its constraints, and this fixes that order.
func (s *Islands) colour(l *layout) {
	s.colourInRounds(l)
	l.sortUncoloured()
	l.overflowed = l.overflowed[:0]
	for _, key := range l.uncoloured {
		e := &l.batch.edges[key.edge]
		if !s.takeColour(e) {
			if e.colour = overflow; !e.inTree { // which is in no run anyway
				l.overflowed = append(l.overflowed, key.edge)
			}
		}
		l.parts[0].crowded |= e.crowding()
	}
	l.movesUp = true
	for i := range l.parts {
		l.movesUp = l.movesUp && l.parts[i].crowded == 0
	}
}

// takeColour reports whether one was free.
func (s *Islands) takeColour(e *edge) bool {
	trace.Item(s.Tracer, trace.Write, e)
	switch free := allColours &^ (s.colours[e.a] | s.colours[e.b]); {
	case free == 0:
		return false
	case e.onGround():
		e.colour = uint8(bits.Len64(free) - 1) // the ground has the last word, so that nothing is pressed into it
	default:
		e.colour = uint8(bits.TrailingZeros64(free))
	}
	for _, body := range e.dynamicBodies() {
		s.colours[body] |= 1 << e.colour
		trace.Item(s.Tracer, trace.Write, &s.colours[body])
	}
	s.scheduling(e).Colour = e.colour
	return true
}

// An edge that comes first among the uncoloured ones at both its bodies gets the same colour whenever it takes one, and so
// can do that on any worker. These are the deterministic reservations of Blelloch, Fineman, Gibbons and Shun (2012). Each
// round colours most of what is left, and the last few go one by one.
const leastPerRound = 512

func (s *Islands) colourInRounds(l *layout) {
	// Round a hub there is only one at a time, so the rounds end when they achieve little.
	for before, left := math.MaxInt32, l.countUncoloured(); len(l.parts) > 1 && left >= leastPerRound && left < before/8*7; {
		l.reserved = state.Extended(l.reserved, FirstRow+l.batch.Dynamic)
		s.eachPart(l, (*Islands).reserve)
		s.eachPart(l, (*Islands).redeem)
		before, left = left, l.countUncoloured()
	}
}

// A reservation is one more than a part's number and a place in its list. Zero is none.
func reservation(part, place int) uint64 { return uint64(part)<<32 + uint64(place) + 1 }

func (l *layout) requestOf(reservation uint64) colourRequest {
	return l.parts[reservation>>32].uncoloured[uint32(reservation)-1]
}

func (s *Islands) reserve(l *layout, part int) {
	for place, request := range l.parts[part].uncoloured {
		for _, body := range l.batch.edges[request.edge].dynamicBodies() {
			held, ours := &l.reserved[s.row[body]], reservation(part, place)
			for old := atomic.LoadUint64(held); old == 0 || keyOrder(request, l.requestOf(old)) < 0; old = atomic.LoadUint64(held) {
				if atomic.CompareAndSwapUint64(held, old, ours) {
					break
				}
			}
		}
	}
}

// redeem colours a part's edges that hold both their bodies, and gives up all its reservations.
func (s *Islands) redeem(l *layout, part int) {
	p, left := &l.parts[part], 0
	for place, request := range p.uncoloured {
		e, first := &l.batch.edges[request.edge], true
		bodies := e.dynamicBodies()
		for i, body := range bodies {
			if i == 0 || body != bodies[0] {
				first = atomic.CompareAndSwapUint64(&l.reserved[s.row[body]], reservation(part, place), 0) && first
			}
		}
		if first && s.takeColour(e) {
			p.crowded |= e.crowding()
		} else {
			p.uncoloured[left], left = request, left+1
		}
	}
	p.uncoloured = p.uncoloured[:left]
}

// claimColour and returnColour keep the record of which colours each dynamic body has, while workers share its edges.
func (s *Islands) claimColour(e *edge) {
	if !e.fixedA {
		atomic.OrUint64(&s.colours[e.a], 1<<e.colour)
	}
	if !e.fixedB {
		atomic.OrUint64(&s.colours[e.b], 1<<e.colour)
	}
}

func (s *Islands) returnColour(e *edge) {
	if !e.fixedA {
		atomic.AndUint64(&s.colours[e.a], ^(1 << e.colour))
	}
	if !e.fixedB {
		atomic.AndUint64(&s.colours[e.b], ^(1 << e.colour))
	}
}
