package core

import (
	"cmp"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/skerry-physics/skerry/internal/collision/narrowphase"
	"github.com/skerry-physics/skerry/internal/geometry/math32"
	"github.com/skerry-physics/skerry/internal/world/state"
)

// Contact is where a convex part or a triangle of one body touches one of another, or is about to.
//
// Where many triangles or children touch along the same normal, the body is held at up to four points of them all, and only
// those are listed.
type Contact struct {
	A, B   ContactSide // if one body is not dynamic, it is A
	Normal mgl64.Vec3  // from A to B
	Count  int         // of Points
	Points [4]ContactPoint
	// FrictionImpulse is the N·s of friction on B over the last tick.
	FrictionImpulse mgl64.Vec3
}

// ContactSide is one side of a [Contact].
type ContactSide struct {
	Body     BodyID
	User     uint64
	Child    int // of a compound, or −1
	Triangle int // of a mesh or height field, or −1
}

// ContactPoint is one point of a [Contact].
type ContactPoint struct {
	Position   mgl64.Vec3 // on the surface of B
	Separation float64    // m; negative where the bodies overlap
	// Impulse is the N·s along the normal over the last tick, summed over its substeps. Unless events are enabled it is
	// worked out from the last substep alone, which is right for a steady load and misses an impact.
	Impulse float64
}

// Contacts appends every contact to list, sleeping ones too, in the order of their bodies and children.
func (w *World) Contacts(list []Contact) []Contact {
	var ids []int32
	for id := range w.data.Links {
		if w.data.Links[id].Rows != state.NoRows {
			ids = append(ids, int32(id))
		}
	}
	return w.describeContacts(ids, list)
}

// ContactsOf is like [World.Contacts], for those of one body.
func (w *World) ContactsOf(id BodyID, list []Contact) ([]Contact, error) {
	slot, err := w.slotOf(id)
	if err != nil {
		return list, err
	}
	// Many goroutines may be here at once, so this cannot use the narrowphase's own search, which has one scratch.
	if w.queries.index.Flush(w.broad); !w.broad.Has(slot) {
		return list, nil
	}
	var ids []int32
	for _, other := range w.broad.Overlapping(w.data.Bounds[slot].Box, nil) {
		if other != slot {
			ids = w.narrow.ContactsBetween(slot, other, ids)
		}
	}
	return w.describeContacts(slices.DeleteFunc(ids, func(id int32) bool { return w.data.Links[id].Rows == state.NoRows }), list), nil
}

func (w *World) describeContacts(ids []int32, list []Contact) []Contact {
	var shares []contactShare
	for _, id := range ids {
		shares = w.appendShares(shares, id)
	}
	number := w.data.NumberOf
	slices.SortFunc(shares, func(a, b contactShare) int {
		return int(cmp.Or(number(a.a)-number(b.a), number(a.b)-number(b.b), a.childA-b.childA, a.childB-b.childB))
	})
	for _, share := range shares {
		list = append(list, w.describeShare(share))
	}
	return list
}

// contactShare is the points of a manifold that are between the same two children.
type contactShare struct {
	id, a, b, childA, childB int32
	has                      [4]bool
}

func (w *World) appendShares(shares []contactShare, id int32) []contactShare {
	link, first := &w.data.Links[id], len(shares)
	if !w.narrow.Merges(link) {
		return append(shares, contactShare{id, link.A, link.B, link.ChildA, link.ChildB, [4]bool{true, true, true, true}})
	}
	source := &w.data.Sources[id]
	for i := range w.data.Contacts[id].Points {
		childA, childB := source.ChildA[i], source.ChildB[i]
		at := slices.IndexFunc(shares[first:], func(s contactShare) bool { return s.childA == childA && s.childB == childB })
		if at < 0 {
			at, shares = len(shares)-first, append(shares, contactShare{id: id, a: link.A, b: link.B, childA: childA, childB: childB})
		}
		shares[first+at].has[i] = true
	}
	return shares
}

// describeShare gives a share its points' part of the manifold's friction, by the load on them.
func (w *World) describeShare(share contactShare) Contact {
	m, dt := &w.data.Manifolds[share.id], w.data.Clock.LastStep
	reaction := state.Reaction{Normal: [4]float32{m.Forces[0] * dt, m.Forces[1] * dt, m.Forces[2] * dt, m.Forces[3] * dt}, Friction: m.Tangent.Scale(dt)}
	if w.data.Uses.Reports && int(share.id) < len(w.data.Reactions) && w.data.Reactions[share.id] != (state.Reaction{}) {
		reaction = w.data.Reactions[share.id]
	}
	whole := w.describe(narrowphase.ChildPair{A: share.a, B: share.b, ChildA: share.childA, ChildB: share.childB, Points: w.narrow.PointsOf(share.id, dt)})
	contact := Contact{A: whole.A, B: whole.B, Normal: whole.Normal, FrictionImpulse: math32.Widen(reaction.Friction)}
	var own, total float64
	for i, point := range whole.Points[:whole.Count] {
		point.Impulse = float64(reaction.Normal[i])
		if total += point.Impulse; share.has[i] {
			contact.Points[contact.Count] = point
			contact.Count, own = contact.Count+1, own+point.Impulse
		}
	}
	if total > 0 {
		contact.FrictionImpulse = contact.FrictionImpulse.Mul(own / total)
	}
	return contact
}

func (w *World) describe(m narrowphase.ChildPair) Contact {
	contact := Contact{A: w.side(m.A, m.ChildA), B: w.side(m.B, m.ChildB), Normal: math32.Widen(m.Normal), Count: m.Count}
	for i := range m.Count {
		contact.Points[i] = ContactPoint{Position: w.centreOf(m.B).Add(math32.Widen(m.Arms[i])), Separation: float64(m.Separations[i])}
	}
	return contact
}

func (w *World) side(slot, child int32) ContactSide {
	compoundChild, triangle := w.data.ShapeOf(slot).Shape.Source(child)
	return ContactSide{w.idOf(slot), w.data.Bodies[slot].User, int(compoundChild), int(triangle)}
}
