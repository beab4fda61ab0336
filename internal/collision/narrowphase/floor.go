package narrowphase

import (
	"slices"

	"github.com/skerry-physics/skerry/internal/geometry/collider"
	"github.com/skerry-physics/skerry/internal/geometry/math32"
	"github.com/skerry-physics/skerry/internal/world/catalog"
	"github.com/skerry-physics/skerry/internal/world/state"
)

// A robot's links move too far in every tick for their pairs with the floor to be reused, and yet nothing changes. Most are
// well clear of it. A foot is a ball, whose point is its centre and whose normal is the floor's, however it moves. So the
// heights of a few parts above one face settle most such pairs, at a fraction of the cost of working them out.
//
// A ball that bears a load is on the floor without being measured. While all of a pair's do, it is *standing*, and its gap is
// only that of the other parts. Its Normal, which a pair has no other use for, is then the floor's.

// face is a side of a part, in the frame of its body.
type face struct {
	normal math32.Vec3
	offset float32 // m along that
	room   float32 // m from the nearest edge to the foot of the point that it was chosen for
}

// faceTowards returns the side of a plane or a box that a point is furthest beyond.
func faceTowards(part *state.Part, point math32.Vec3) (f face, found bool) {
	switch collider.Kind(part.Kind) {
	case collider.Plane:
		f = face{math32.Vec3{Y: 1}, 0, state.Absent}
	case collider.Box:
		at := part.Rotation.Unrotate(point.Sub(part.Position))
		beyond := at.Abs().Sub(part.Half)
		f.normal, f.offset, f.room = math32.Vec3{Y: 1}, part.Half.Y, -math32.Max(beyond.X, beyond.Z)
		if beyond.X > math32.Max(beyond.Y, beyond.Z) {
			f = face{math32.Vec3{X: 1}, part.Half.X, -math32.Max(beyond.Y, beyond.Z)}
		} else if beyond.Z > beyond.Y {
			f = face{math32.Vec3{Z: 1}, part.Half.Z, -math32.Max(beyond.X, beyond.Y)}
		}
		if f.normal.Dot(at) < 0 {
			f.normal = f.normal.Neg()
		}
	default:
		return f, false
	}
	if part.Rotation != math32.Identity() {
		f.normal = part.Rotation.Rotate(f.normal)
	}
	f.offset += f.normal.Dot(part.Position)
	return f, true
}

// keepsToFloor reports whether a surface pair needs just the contact that it has, or none if it has none. If so, it gives
// the pair a new gap.
func (n *Narrowphase) keepsToFloor(id int32) bool {
	link, c := n.Links.At(id), n.Contacts.At(id)
	c.Normal = math32.Vec3{}
	shapeA := n.shapeOf(link.A)
	if !shapeA.Simple {
		return false
	}
	shapeB, a, b := n.shapeOf(link.B), n.Motion.At(link.A), n.Motion.At(link.B)
	if !shapeB.Shape.Solid || len(shapeB.Shape.Parts) > catalog.ManyParts || a.Linear != (math32.Vec3{}) || a.Angular != (math32.Vec3{}) {
		return false
	}
	if n.Hooks.Modify != nil || len(n.Hooks.Algorithms) > 0 {
		return false
	}
	var balls []int32
	if held := link.Next; held != state.None {
		m := n.Manifolds.At(held)
		if m.Radius == 0 || m.Advance != (math32.Vec3{}) || c.Gap < 0 || n.Links.At(held).Next != state.None || n.Links.At(held).Rows == state.NoRows {
			return false
		}
		balls = n.Sources.At(held).ChildB[:n.Contacts.At(held).Points]
	}
	pose := b.In(a)
	floor, found := faceTowards(&n.Shapes.Parts[shapeA.Part(0)], pose.Position)
	if !found {
		return false
	}
	const sameNormal = 1e-10 // the square of the angle that rounding can give
	if balls != nil {
		if off := n.Manifolds.At(link.Next).Normal.Sub(floor.normal); off.Dot(off) > sameNormal || floor.room < 3*shapeB.Radius {
			return false
		}
	}

	up, height := pose.Rotation.Unrotate(floor.normal), floor.normal.Dot(pose.Position)-floor.offset
	closing := math32.Max(-b.Linear.Dot(b.Rotation.Rotate(up)), 0) + float32(b.Angular.Len()*c.Reach)
	closing = float32(closing*n.Step.Dt) + float32(0x1p-21*math32.Abs(floor.offset))
	stands := balls != nil && n.bearsLoad(link.Next)
	gap, parts := float32(state.Absent), n.Shapes.Parts[shapeB.Part(0):][:len(shapeB.Shape.Parts)]
	for child := range parts {
		part := &parts[child]
		margin, separation := catalog.Margin(part.Inner), height+part.Position.Dot(up)-part.Radius
		if slices.Contains(balls, int32(child)) {
			if part.Kind != int32(collider.Sphere) || !(separation < margin+n.Step.Fall && separation > -state.PressedShare*part.Inner) {
				return false
			}
			allowed := float32(state.ReuseShare * margin)
			if stands {
				allowed = math32.Max(separation+float32(state.PressedShare*part.Inner), allowed)
			}
			gap = math32.Min(allowed, gap)
			continue
		}
		clearance := separation - depthAlong(part, up) - margin - n.Step.Fall
		if !(clearance > closing) {
			return false
		}
		gap = math32.Min(clearance, gap)
	}
	c.Position, c.Rotation, c.Gap, c.Margin = pose.Position, pose.Rotation, gap, shapeB.Extent.Margin
	if stands {
		c.Normal = floor.normal
	}
	return true
}

func (n *Narrowphase) bearsLoad(contact int32) bool {
	return !slices.ContainsFunc(n.Manifolds.At(contact).Forces[:n.Contacts.At(contact).Points], func(force float32) bool { return !(force > 0) })
}

// stoppedStanding reports whether a pair that was standing has a ball that may have left the floor.
func (n *Narrowphase) stoppedStanding(id int32) bool {
	if n.Contacts.At(id).Normal == (math32.Vec3{}) {
		return false
	}
	held := n.Links.At(id).Next
	return held == state.None || n.Links.At(held).Rows == state.NoRows || !n.bearsLoad(held)
}

// depthAlong returns the most that a part's core reaches along a direction of its body.
func depthAlong(part *state.Part, direction math32.Vec3) float32 {
	if part.Kind == int32(collider.Sphere) {
		return 0
	}
	d := part.Rotation.Unrotate(direction)
	rim := float32(math32.V(d.X, 0, d.Z).Len() * part.Disc)
	return math32.Min(d.Abs().Dot(part.Half)+rim, part.Outer)
}
