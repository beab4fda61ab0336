package narrowphase

import (
	"github.com/skerry-physics/skerry/internal/cpu"
	"github.com/skerry-physics/skerry/internal/geometry/math32"
	"github.com/skerry-physics/skerry/internal/parallel/trace"
	"github.com/skerry-physics/skerry/internal/world/catalog"
	"github.com/skerry-physics/skerry/internal/world/state"
)

func (n *Narrowphase) addPairs(piece, slot int) {
	w, pairs := n.workers[slot], n.pairs.List[piece].Items
	w.ids = w.ids[:0]
	for i := range pairs { // first, since each waits until all earlier stores are done
		pairs[i].A, pairs[i].B = n.roles(pairs[i].A, pairs[i].B)
		w.ids = append(w.ids, n.take(pairs[i].A, pairs[i].B))
	}
	cpu.ClaimRows(*n.Contacts, w.ids)
	cpu.ClaimRows(*n.Links, w.ids)
	for i, id := range w.ids {
		a, b := pairs[i].A, pairs[i].B
		if n.shapeOf(a).Simple && n.shapeOf(b).Simple {
			n.create(id, a, b, children{})
		} else {
			n.createMidphasePair(id, a, b)
		}
		if n.senses(n.Links.At(id)) {
			n.sensors.Add(id)
		}
		n.noteIfGrounded(id)
		n.broad.PutLater(slot, a, b, id)
		trace.Item(n.Tracer, trace.Write, n.Contacts.At(id))
		trace.Item(n.Tracer, trace.Write, n.Links.At(id))
	}
}

func (n *Narrowphase) noteIfGrounded(pair int32) {
	if n.Bodies.At(n.Links.At(pair).A).Type != state.Dynamic {
		n.grounded.Add(pair)
	}
}

// Allowed reports whether two bodies have contacts when they meet.
func (n *Narrowphase) Allowed(a, b int32) bool {
	first, second := n.Bodies.At(a), n.Bodies.At(b)
	if !free(first) && !free(second) {
		// Only a sensor cares, and of two shapes that are all triangles or planes neither can be B.
		if (first.Flags|second.Flags)&state.Sensor == 0 || !n.shapeOf(a).Shape.Solid && !n.shapeOf(b).Shape.Solid {
			return false
		}
	}
	return n.Meet(a, b)
}

// free reports whether contacts alone keep a body out of others.
func free(body *state.Body) bool { return body.Type == state.Dynamic && body.Flags&state.Guided == 0 }

// Meet reports whether filters and joints let two bodies collide, whatever moves them.
func (n *Narrowphase) Meet(a, b int32) bool {
	first, second := n.Bodies.At(a), n.Bodies.At(b)
	if first.Group&second.Mask == 0 || second.Group&first.Mask == 0 || first.Flags&second.Flags&state.Sensor != 0 {
		return false
	}
	if first.Family != 0 && first.Family == second.Family {
		return false
	}
	if second.JointCount < first.JointCount {
		a, b = b, a
	}
	for joint, other := range n.JointsOf(a) {
		if other == b && !n.JointLinks.At(joint).Collide {
			return false
		}
	}
	return n.Hooks.Filter == nil || n.Hooks.Filter(a, b)
}

// roles puts first the body that has triangles or a plane, or else the one that is not dynamic, or else the larger
// one, or else the one with the lower number.
func (n *Narrowphase) roles(one, other int32) (a, b int32) {
	low, high := n.ByNumber(one, other)
	first, second := n.Bodies.At(low), n.Bodies.At(high)
	swap := second.Radius > first.Radius
	if first.Type != state.Dynamic || second.Type != state.Dynamic {
		swap = first.Type == state.Dynamic || !n.shapeOf(high).Shape.Solid
	}
	if swap {
		return high, low
	}
	return low, high
}

func (n *Narrowphase) create(id, a, b int32, which children) {
	link := state.Link{A: a, B: b, ChildA: which.a, ChildB: which.b, Next: state.None}
	link.PartA, link.PartB = n.shapeOf(a).Part(which.a), n.shapeOf(b).Part(which.b)
	partA, partB := &n.Shapes.Parts[link.PartA], &n.Shapes.Parts[link.PartB]
	*n.Links.At(id) = link
	*n.Contacts.At(id) = state.Contact{
		A: a, B: b, Gap: state.Stale, Reach: partB.Position.Len() + partB.Outer,
		Margin: catalog.Margin(math32.Min(partA.Inner, partB.Inner)),
	}
	n.contacts.Add(id)
	n.contacts.Trace(n.Tracer, trace.Write, id)
}

// destroy frees one contact, which nothing may list any more.
func (n *Narrowphase) destroy(w *worker, id int32) {
	link := n.Links.At(id)
	if link.Rows != state.NoRows {
		w.changes = append(w.changes, state.Change{Contact: id, A: link.A, B: link.B, Was: link.Rows})
	}
	for _, set := range [...]*state.Set{&n.contacts, &n.merged, &n.midphasePairs} {
		if set.Has(id) {
			set.Remove(id)
			set.Trace(n.Tracer, trace.Write, id)
		}
	}
	n.MarkContact(id)
	*link = state.Link{}
	w.freed = append(w.freed, id)
}

// destroyPair frees what the pair cache lists for two bodies: one contact, or a midphase pair and all that it holds.
func (n *Narrowphase) destroyPair(w *worker, id int32) {
	n.broad.DeleteLater(w.slot, n.Links.At(id).A, n.Links.At(id).B)
	if n.end(w, id); n.senses(n.Links.At(id)) {
		n.sensors.Remove(id)
	}
	if n.grounded.Has(id) {
		n.grounded.Remove(id)
	}
	for id != state.None {
		next := n.Links.At(id).Next
		n.destroy(w, id)
		id = next
	}
}

// DropParted destroys the pairs whose AABBs no longer overlap, for a tick that has not got as far as doing so.
func (n *Narrowphase) DropParted() {
	for _, set := range [...]*state.Set{&n.midphasePairs, &n.contacts} { // in that order, since children go with their pair
		n.nearby = set.List(set.All(), n.nearby)
		for _, id := range n.nearby {
			if link := n.Links.At(id); !n.Bounds.At(link.A).Box.Overlaps(n.Bounds.At(link.B).Box) {
				n.destroyPair(n.workers[0], id)
			}
		}
	}
	n.collect()
}

func (n *Narrowphase) setOf(id int32) *state.Set {
	switch link := n.Links.At(id); {
	case link.ChildA == state.None:
		return &n.midphasePairs
	case n.Merges(link):
		return &n.merged
	}
	return &n.contacts
}

// Activate has the next tick look at a contact or a midphase pair.
func (n *Narrowphase) Activate(id int32) {
	n.setOf(id).Add(id)
	if link := n.Links.At(id); n.senses(link) && n.isPair(link) {
		n.sensors.Add(id)
	}
}

// ContactsOf appends a body's contacts and midphase pairs to list, in no order. Bodies keep no lists of their own: a pair
// exists only where AABBs overlap, so the broadphase knows.
func (n *Narrowphase) ContactsOf(body int32, list []int32) []int32 {
	if !n.broad.Has(body) {
		return list
	}
	n.broad.Flush()
	n.nearby = n.broad.Overlapping(n.Bounds.At(body).Box, n.nearby[:0])
	for _, other := range n.nearby {
		if other != body {
			list = n.ContactsBetween(body, other, list)
		}
	}
	return list
}

// ContactsBetween appends to list the contacts of two different bodies, after their midphase pair if they have one.
func (n *Narrowphase) ContactsBetween(a, b int32, list []int32) []int32 {
	id, found := n.broad.Pairs.Get(a, b)
	for ; found && id != state.None; id = n.Links.At(id).Next {
		list = append(list, id)
	}
	return list
}

// Separate destroys whatever contacts two different bodies have.
func (n *Narrowphase) Separate(a, b int32) {
	if id, found := n.broad.Pairs.Get(a, b); found {
		n.destroyPair(n.workers[0], id)
		n.collect()
	}
}

// Relieve scales the forces that some contacts start the next tick from, so that the largest is less by so many N.
func (n *Narrowphase) Relieve(contacts []int32, load float32) {
	largest := load
	for _, id := range contacts {
		if n.Links.At(id).Rows != state.NoRows {
			var total float32
			for _, force := range n.Manifolds.At(id).Forces[:n.Contacts.At(id).Points] {
				total += force
			}
			largest = max(largest, total)
		}
	}
	share := 1 - load/largest
	for _, id := range contacts {
		if n.Links.At(id).Rows != state.NoRows {
			m := n.Manifolds.At(id)
			for i := range m.Forces {
				m.Forces[i] *= share
			}
			m.Tangent, m.Twist, m.Anchor = m.Tangent.Scale(share), m.Twist*share, m.Anchor.Scale(share)
			n.MarkContact(id)
		}
	}
}

// Refresh has the next tick work out a contact or a midphase pair again, with its bodies' present materials.
func (n *Narrowphase) Refresh(id int32) {
	if n.Links.At(id).Rows != state.NoRows {
		n.mixSurface(id)
	}
	n.Contacts.At(id).Gap = state.Stale
	n.Activate(id)
}
