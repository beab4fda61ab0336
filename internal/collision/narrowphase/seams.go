package narrowphase

import (
	"github.com/skerry-physics/skerry/internal/geometry/collider"
	"github.com/skerry-physics/skerry/internal/geometry/convex"
	"github.com/skerry-physics/skerry/internal/geometry/math32"
	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/internal/world/state"
)

// A body on a floor sinks into it a little, so the side of the next tile stands in its way. So does that of the next
// plank of a deck, or the next crate of a row. They cannot know that they are flush, so a contact does not begin while B
// only skims along another face of A.
const (
	skimDepth = 0.25    // of the contact's margin: how far below the face B may reach
	skimFall  = 0.1     // of a tick's fall, added to that: small bodies sink no less than large ones
	skimSlope = 0.1     // the steepest that B's path may be, against the face
	sameFace  = 0.99999 // the cosine within which the contact is with that face itself
)

// skims reports whether a contact that is about to begin should wait.
func (n *Narrowphase) skims(link *state.Link, margin float32, pair *soa.Pair, frame *soa.Frame, lane int) bool {
	normal, travel := pair.Normal.At(lane), frame.PartA.At(lane).Unrotate(frame.Velocity.At(lane))
	if travel.Dot(normal) >= 0 {
		return false
	}
	pose := math32.Pose{Position: pair.Position.At(lane), Rotation: pair.Rotation.At(lane)}
	depth := float32(skimDepth*margin) + float32(skimFall*n.Step.Fall)
	point, steepest := pose.Position.Add(pair.Points[0].Position.At(lane)), float32(skimSlope*travel.Len())
	clears := func(face math32.Vec3, offset float32) bool {
		height, sinking := face.Dot(pose.Position)-offset, -face.Dot(travel)
		if height < 0 || face.Dot(normal) > sameFace || sinking > steepest {
			return false
		}
		b, down := &n.shapeOf(link.B).Shape.Parts[link.ChildB].Convex, pose.Rotation.Unrotate(face.Neg())
		return height-convex.Support(b, down).Dot(down)-b.Radius-math32.Max(sinking, 0) > -depth
	}
	// One point of B rules out most faces.
	over := func(face math32.Vec3, offset float32) bool {
		return face.Dot(point)-offset > -depth && clears(face, offset)
	}

	switch half := pair.A.Half.At(lane); collider.Kind(pair.A.Kind[lane]) {
	case collider.Box:
		if over(math32.Vec3{X: 1}, half.X) || over(math32.Vec3{X: -1}, half.X) || over(math32.Vec3{Z: 1}, half.Z) || over(math32.Vec3{Z: -1}, half.Z) {
			return true
		}
		fallthrough
	case collider.Cylinder:
		return over(math32.Vec3{Y: 1}, half.Y) || over(math32.Vec3{Y: -1}, half.Y)
	case collider.Hull:
		for _, face := range n.shapeOf(link.A).Shape.Parts[link.ChildA].Hull.Faces {
			if over(face.Normal, face.Offset) {
				return true
			}
		}
	case collider.Triangle:
		if hasBorder(pair, lane) {
			corner := pair.Corners.At(0, lane)
			face := pair.Corners.At(1, lane).Sub(corner).Cross(pair.Corners.At(2, lane).Sub(corner)).UnitOr(normal)
			return over(face, face.Dot(corner))
		}
	}
	return false
}

// hasBorder reports whether a triangle can be at the border of a tile. Within one mesh each edge knows its neighbour,
// so that takes a sharp or an open one.
func hasBorder(pair *soa.Pair, lane int) bool {
	return pair.Bend[0][lane] < collider.BorderBend || pair.Bend[1][lane] < collider.BorderBend || pair.Bend[2][lane] < collider.BorderBend
}
