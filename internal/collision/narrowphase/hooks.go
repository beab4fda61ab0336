package narrowphase

import (
	"github.com/skerry-physics/skerry/internal/geometry/collider"
	"github.com/skerry-physics/skerry/internal/geometry/convex"
	"github.com/skerry-physics/skerry/internal/geometry/math32"
	"github.com/skerry-physics/skerry/internal/world/state"
)

// Hooks are the user's own code. It is called on workers, in no order.
type Hooks struct {
	// Filter reports whether two bodies collide.
	Filter func(a, b int32) bool
	// Modify returns a contact's surface for this tick, and false to drop the contact.
	Modify func(pair ChildPair, surface Surface) (Surface, bool)
	// Algorithms replaces those for some kinds of part A and part B.
	Algorithms map[[2]collider.Kind]Algorithm
}

// ChildPair is two children that touch, or are about to.
type ChildPair struct {
	A, B, ChildA, ChildB int32
	Points
}

// Algorithm finds the manifold of two parts, as convex.Collide does. A nil one finds none.
type Algorithm func(a, b collider.Convex, pose math32.Pose, margin float32) convex.Manifold

// modify shows a contact with points to the user, and returns the rows that it is to have.
func (n *Narrowphase) modify(id int32) state.Rows {
	link, rows := n.Links.At(id), state.RowsFor(n.Contacts.At(id).Points)
	if rows == state.NoRows || n.senses(link) {
		return state.NoRows
	}
	surface, keep := n.Hooks.Modify(ChildPair{link.A, link.B, link.ChildA, link.ChildB, n.pointsAt(id, 0)}, n.surface(link.A, link.B, link.ChildA, link.ChildB))
	if !keep {
		m := n.Manifolds.At(id)
		m.Forces, m.Tangent, m.Twist, m.Anchor = [4]float32{}, math32.Vec3{}, 0, math32.Vec3{}
		return state.NoRows
	}
	n.setSurface(id, &surface)
	return rows
}
