package narrowphase

import (
	"github.com/skerry-physics/skerry/internal/geometry/convex"
	"github.com/skerry-physics/skerry/internal/geometry/math32"
	"github.com/skerry-physics/skerry/internal/world/state"
)

// This file looks for the ground that seams.go asks about, with a short ray. Only whether there is any counts, so the order of a tree does not.

// isGround reports whether a surface with some normal passes through a point, besides A's part. It may be another child of A, or a
// static body.
func (o *onset) isGround(point, normal math32.Vec3) bool {
	at, part, w := o.Motion.At(o.link.A), &o.Shapes.Parts[o.link.PartA], o.worker
	point, normal = part.Rotation.Rotate(point).Add(part.Position), part.Rotation.Rotate(normal)
	if !o.shapeOf(o.link.A).Simple && o.passesThrough(o.link.A, o.link.ChildA, point, normal) {
		return true
	}
	if o.Bodies.At(o.link.A).Type != state.Static {
		return false
	}
	point, normal = at.Rotation.Rotate(point), at.Rotation.Rotate(normal)
	place := at.Position.Add(point)
	w.neighbours = o.broad.OverlappingResting(math32.AABBAround(place, place.Abs().Scale(0x1p-22).Add(math32.Splat(o.depth))), w.neighbours[:0])
	for _, other := range w.neighbours {
		if body := o.Bodies.At(other); other != o.link.A && body.Type == state.Static && body.Flags&state.Sensor == 0 {
			theirs := o.Motion.At(other)
			if o.passesThrough(other, state.None, theirs.Rotation.Unrotate(point.Add(at.From(theirs))), theirs.Rotation.Unrotate(normal)) && o.Allowed(other, o.link.B) {
				return true
			}
		}
	}
	return false
}

// passesThrough is isGround for the children of one body but one, in the frame of its centre of mass.
func (o *onset) passesThrough(body, but int32, point, normal math32.Vec3) (found bool) {
	entry := o.shapeOf(body)
	shape, from, down := entry.Shape, point.Add(entry.Offset).AddScaled(normal, o.depth), normal.Scale(-2*o.depth)
	shape.Cast(from, down, math32.Vec3{}, 1, func(child int32, limit float32) float32 {
		if child == but {
			return limit
		}
		var time float32
		var theirs math32.Vec3
		if int(child) < len(shape.Parts) {
			part := &shape.Parts[child]
			time, theirs, _ = convex.Ray(&part.Convex, part.Pose.Unapply(from), part.Pose.Rotation.Unrotate(down), 1)
			theirs = part.Pose.Rotation.Rotate(theirs)
		} else {
			corners := shape.Corners(child)
			time, theirs, _ = convex.RayTriangle(&corners, from, down, 1, shape.TwoSided(child))
		}
		if time > 0 && theirs.Dot(normal) > flush && o.bears(body, child, theirs) {
			found, limit = true, -1
		}
		return limit
	})
	return found
}

// bears reports whether some ground would hold B up. A trapdoor that the callback opens does not, nor does a cushion.
func (o *onset) bears(body, child int32, normal math32.Vec3) bool {
	surface, blocks := o.SurfaceAt(body, o.link.B, child, o.link.ChildB, o.Motion.At(body).Rotation.Rotate(normal))
	return blocks && surface.Hertz <= 0
}
