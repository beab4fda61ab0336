package broadphase

import (
	"math/bits"
	"slices"

	"github.com/skerry-physics/skerry/internal/world/state"
)

// In a world of a few bodies, such as a robot's, keeping a tree up costs many times what trying every pair does. So a tick
// there only notes who has moved, and leaves the tree to the next Flush, which comes when something asks a question of it.

// fewBodies is the most for which that is done.
const fewBodies = 32

// few is sets of bodies, with a bit for each.
type few struct {
	unfitted uint32 // their leaves have old AABBs
	fresh    uint32 // they have moved since the last search

	// By body, while listed is set. Any edit clears that.
	listed     bool
	candidates [fewBodies]uint32 // those that it may pair with
	known      [fewBodies]uint32 // some of those that it is in Pairs with
}

func (p *Broadphase) hasFew() bool { return len(p.bodies) <= fewBodies }

func (p *Broadphase) markFew(moves []Moved) {
	for i := range moves {
		p.aabbs[moves[i].ID] = moves[i].AABB
		p.few.fresh |= 1 << (moves[i].ID % fewBodies)
	}
	if p.few.unfitted |= p.few.fresh; len(moves) > 0 && !p.pending.Load() {
		p.pending.Store(true)
	}
}

// fitFew brings the leaves up to date.
func (p *Broadphase) fitFew() {
	var ids [fewBodies]int32
	count := 0
	for rest := p.few.unfitted; rest != 0; rest, count = rest&(rest-1), count+1 {
		ids[count] = int32(bits.TrailingZeros32(rest))
	}
	p.moves = state.Extended(p.moves, 1)
	p.moving.Sort(ids[:count], p.aabbs, p.moving.Len(), &p.moves[0])
	p.moving.Refit(p.moves[:1])
	p.few.unfitted = 0
}

// touchFresh leaves the bodies that have moved to a search of the trees.
func (p *Broadphase) touchFresh() {
	for ; p.few.fresh != 0; p.few.fresh &= p.few.fresh - 1 {
		if id := int32(bits.TrailingZeros32(p.few.fresh)); p.Has(id) {
			p.Touch(id)
		}
	}
}

func (p *Broadphase) listCandidates() {
	for id := range int32(len(p.bodies)) {
		p.few.candidates[id], p.few.known[id] = 0, 0
		for other := range int32(len(p.bodies)) {
			if other != id && p.Has(other) && areKin(p.kin, id, other) == 0 {
				p.few.candidates[id] |= 1 << other
			}
		}
	}
	p.few.listed = true
}

// searchFew is FindPairs for a world in which nothing has been edited.
func (p *Broadphase) searchFew(room int) (found [][]Pair, fit bool) {
	f := &p.few
	if !f.listed {
		p.listCandidates()
	}
	var pairs []Pair
	for rest := f.fresh; rest != 0; rest &= rest - 1 {
		id := bits.TrailingZeros32(rest) % fewBodies
		for others := f.candidates[id] &^ (f.fresh &^ rest); others != 0; others &= others - 1 {
			switch other := bits.TrailingZeros32(others) % fewBodies; {
			case !p.aabbs[id].Overlaps(p.aabbs[other]):
				f.known[id], f.known[other] = f.known[id]&^(1<<other), f.known[other]&^(1<<id)
			case f.known[id]>>other&1 != 0:
			case p.isKnown(int32(id), int32(other)):
				f.known[id], f.known[other] = f.known[id]|1<<other, f.known[other]|1<<id
			default:
				if pair := ordered(int32(id), int32(other)); p.Collides == nil || p.Collides(pair.A, pair.B) {
					if pairs == nil {
						p.prepareSearches(false)
						pairs = slices.Grow(p.searches[0].pairs, 1)
					}
					pairs = append(pairs, pair)
				}
			}
		}
	}
	if len(pairs) > room {
		p.touchFresh()
		return nil, false
	}
	if f.fresh = 0; pairs == nil {
		return nil, true
	}
	p.searches[0].pairs, p.found = pairs, append(p.found, pairs)
	return p.found, true
}

func (p *Broadphase) isKnown(a, b int32) bool {
	_, known := p.Pairs.Get(a, b)
	return known
}
