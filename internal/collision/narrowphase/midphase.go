package narrowphase

import (
	"github.com/skerry-physics/skerry/internal/cpu"
	"github.com/skerry-physics/skerry/internal/geometry/math32"
	"github.com/skerry-physics/skerry/internal/parallel/loop"
	"github.com/skerry-physics/skerry/internal/world/catalog"
	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/internal/world/state"
)

// children names a child of body A and one of body B. A midphase pair lists its contacts in ascending order of them.
type children struct{ a, b int32 }

func (c children) before(other children) bool {
	return c.b < other.b || c.b == other.b && c.a < other.a
}

func childrenOf(link *state.Link) children { return children{link.ChildA, link.ChildB} }

// refill is what the search of a midphase pair has found. Nothing is changed until all the searches are known to fit
// the budget, so a tick that is refused leaves no trace of which worker got how far.
type refill struct {
	parent int32
	pose   math32.Pose // of B in the frame of A
	gap    float32     // m that B may move from there before the next search
	count  int         // of the contacts that it is to have

	slot              int32 // the worker whose lists hold the rest
	missing, unwanted span
}

type span struct{ first, end int32 }

func (n *Narrowphase) createMidphasePair(id, a, b int32) {
	*n.Links.At(id) = state.Link{A: a, B: b, ChildA: state.None, ChildB: state.Listed, Next: state.None}
	if catalog.IsSurfacePair(n.shapeOf(a), n.shapeOf(b)) {
		n.Links.At(id).ChildB = state.Merged
	}
	*n.Contacts.At(id) = state.Contact{A: a, B: b, Points: state.MidphasePair, Gap: state.Stale, Reach: n.Bounds.At(b).Reach}
	n.midphasePairs.Add(id)
}

// runMidphase searches the shapes' own trees for children that lie close, and reports whether the new ones fit in room.
// It takes two loops, since room can be made only in between.
func (n *Narrowphase) runMidphase(room int) (fit bool) {
	if n.split(&n.midphasePairs, 128, &n.midphaseChunks) == 0 {
		return true
	}
	n.quota.Reset(room)
	n.Runner.For(n.midphaseChunks.Len(), n.searchTask)
	if !n.anyOutdated() {
		return !n.quota.Exceeded()
	}
	n.meetSurfaces()
	if n.quota.Exceeded() {
		for _, w := range n.workers {
			w.refills, w.missing, w.unwanted, w.counted, w.outcomes, w.patches, w.extras, w.lacking = nil, nil, nil, 0, nil, nil, nil, 0
			w.surfaceScratch = surfaceScratch{}
		}
		return false
	}
	loop.Reset(&n.refills)
	missing := 0
	for _, w := range n.workers {
		missing += len(w.missing)
		loop.Add(&n.refills, w.refills, 64)
	}
	n.reserve(missing)
	loop.Run(&n.refills, n.Runner, 64, n.refillTask)
	for _, w := range n.workers {
		w.refills, w.missing, w.unwanted, w.counted = w.refills[:0], w.missing[:0], w.unwanted[:0], 0
	}
	n.commitSurfaces()
	return true
}

func (n *Narrowphase) anyOutdated() bool {
	for _, w := range n.workers {
		if len(w.surfaces)+len(w.refills)+len(w.missing)+len(w.unwanted) > 0 {
			return true
		}
	}
	return false
}

func (n *Narrowphase) search(chunk, slot int) {
	w := n.workers[slot]
	n.check(w, &n.midphaseChunks, chunk, true)
	n.passVacant(w)
	w.outdated = w.outdated[:0]
	for i, id := range w.ids {
		switch w.verdicts[i/soa.Width][i%soa.Width] {
		case soa.Reusable:
			if n.isDue(id) {
				w.surfaces = append(w.surfaces, id)
			}
		case soa.Dormant:
			n.midphasePairs.Remove(id)
			n.MarkContact(id)
			for held := n.Links.At(id).Next; held != state.None && n.merged.Has(held); held = n.Links.At(held).Next {
				n.merged.Remove(held)
				n.MarkContact(held)
			}
		case soa.Parted:
			n.destroyPair(w, id)
		case soa.Outdated:
			if link := n.Links.At(id); link.ChildB == state.Merged && !n.keepsToFloor(id) || n.touchesWidely(link) {
				w.surfaces = append(w.surfaces, id)
			} else if link.ChildB != state.Merged {
				w.outdated = append(w.outdated, id)
			}
		}
	}
	if len(w.outdated) > 0 {
		n.findChildren(w, int32(slot), w.outdated)
		n.countMissing(w)
	}
}

// isDue reports whether a pair has to be worked out as a surface pair although it has barely moved.
func (n *Narrowphase) isDue(id int32) bool {
	link := n.Links.At(id)
	if link.ChildB != state.Merged {
		return n.touchesWidely(link)
	}
	return n.Hooks.Modify != nil && link.Next != state.None || n.stoppedStanding(id) && !n.keepsToFloor(id)
}

// mostTouching is the most contacts with points that a midphase pair keeps apart. More mean that two large faces have met, whose
// normals agree. Each would take a colour of its own, so the pair becomes a surface pair, and stays one.
const mostTouching = 12

// mostUncounted is the most contacts of a pair that is not checked for that in each tick.
const mostUncounted = 32

func (n *Narrowphase) touchesWidely(pair *state.Link) bool {
	return pair.ChildB == state.Crowded && n.countTouching(pair) > mostTouching
}

func (n *Narrowphase) countTouching(pair *state.Link) (count int) {
	for held := pair.Next; held != state.None; held = n.Links.At(held).Next {
		count += cpu.OneIf(n.Links.At(held).Rows != state.NoRows)
	}
	return count
}

// countedAtOnce is how many children a worker finds before it tells the others.
const countedAtOnce = 1024

func (n *Narrowphase) countMissing(w *worker) {
	n.quota.Spend(len(w.missing) - w.counted)
	w.counted = len(w.missing)
}

func (n *Narrowphase) refill(piece, slot int) {
	refills := n.refills.List[piece].Items
	for i := range refills {
		r := &refills[i]
		c, finder := n.Contacts.At(r.parent), n.workers[r.slot]
		c.Position, c.Rotation, c.Gap = r.pose.Position, r.pose.Rotation, r.gap
		if n.Links.At(r.parent).ChildB = state.Listed; r.count > mostUncounted {
			n.Links.At(r.parent).ChildB = state.Crowded
		}
		n.prune(n.workers[slot], r.parent, finder.unwanted[r.unwanted.first:r.unwanted.end])
		n.insert(r.parent, finder.missing[r.missing.first:r.missing.end])
	}
}

// prune destroys some of a midphase pair's contacts, which are in the order of its list.
func (n *Narrowphase) prune(w *worker, parent int32, unwanted []int32) {
	at := &n.Links.At(parent).Next
	for _, id := range unwanted {
		for *at != id {
			at = &n.Links.At(*at).Next
		}
		*at = n.Links.At(id).Next
		n.destroy(w, id)
	}
}

// insert gives a midphase pair contacts for children that are in ascending order.
func (n *Narrowphase) insert(parent int32, missing []children) {
	pair := n.Links.At(parent)
	at := &pair.Next
	for _, which := range missing {
		for *at != state.None && childrenOf(n.Links.At(*at)).before(which) {
			at = &n.Links.At(*at).Next
		}
		id := n.take(pair.A, pair.B)
		n.create(id, pair.A, pair.B, which)
		n.Links.At(id).Next, *at = *at, id
	}
}
