package catalog

import (
	"github.com/skerry-physics/skerry/internal/cpu"
	"github.com/skerry-physics/skerry/internal/geometry/math32"
	"github.com/skerry-physics/skerry/internal/world/state"
)

const (
	// ManyParts is the most that are quicker to try in a kernel than to pick from by [Catalog.PartsReaching].
	ManyParts = 8
	// scannedParts is the most that are picked from one by one, and not by the compound's tree.
	scannedParts = 256
)

// PartsReaching lists the parts of B that may come within reach of A, while B travels on from a pose. All is in m and in the
// frame of A's body, and the list takes the place of room's. Up to 256 parts, it is in ascending order.
//
// A part has to reach a box about A or, if that is much larger, about what it has near B. It also has to reach the ball about
// A, which fits a roundish one better. Both are grown for the travel, about its middle.
func (c *Catalog) PartsReaching(shapeA, shapeB *Entry, pose math32.Pose, travel math32.Vec3, reach float32, room []int32) []int32 {
	cover, size := shapeA.Shape.Bounds, shapeB.Radius
	reach += float32(0x1p-20 * (pose.Position.Len() + shapeA.Offset.Len() + size))
	middle, way := pose.Position.AddScaled(travel, 0.5), travel.Abs().Scale(0.5).Add(math32.Splat(reach))
	if !shapeA.Simple && shapeA.Radius > 4*size {
		var found bool
		if cover, found = shapeA.Shape.Cover(math32.AABBAround(middle.Add(shapeA.Offset), way.Add(math32.Splat(size))), &room); !found {
			return room[:0]
		}
	}
	box := math32.AABBAround(cover.Centre().Sub(shapeA.Offset).Sub(middle), cover.Half().Add(way)) // from the centre of B
	target := obstacle{centre: pose.Rotation.Unrotate(middle.Neg()), radius: float32(1.001*shapeA.Radius) + reach + float32(0.5*travel.Len())}
	if target.normal, target.height = facingPlane(box); target.height < -1.001*size {
		return room[:0]
	}
	target.normal = pose.Rotation.Unrotate(target.normal)
	if count := len(shapeB.Shape.Parts); count <= scannedParts {
		room = append(room[:0], Counting[:count]...)
	} else {
		room = shapeB.Shape.PartsNear(box.Transformed(math32.Pose{Position: shapeB.Offset, Rotation: pose.Rotation.Inverse()}), room[:0])
	}
	return target.keepReaching(room, c.Parts[shapeB.Part(0):])
}

// Counting is 0, 1, 2 and so on.
var Counting = func() (children [scannedParts]int32) {
	for i := range children {
		children[i] = int32(i)
	}
	return children
}()

// facingPlane returns the plane that touches a box and that the origin is furthest beyond, or least within.
func facingPlane(box math32.AABB) (outward math32.Vec3, height float32) {
	nearest := math32.Vec3{}.Max(box.Min).Min(box.Max)
	if distance := nearest.Len(); distance > 1e-15 {
		return nearest.Scale(-1 / distance), -0.9999 * distance
	}
	outward, height = math32.V(1, 0, 0), box.Max.X
	try := func(normal math32.Vec3, at float32) {
		if at < height {
			outward, height = normal, at
		}
	}
	try(math32.V(0, 1, 0), box.Max.Y)
	try(math32.V(0, 0, 1), box.Max.Z)
	try(math32.V(-1, 0, 0), -box.Min.X)
	try(math32.V(0, -1, 0), -box.Min.Y)
	try(math32.V(0, 0, -1), -box.Min.Z)
	return outward, height
}

// obstacle bounds A by a ball and a plane, as seen from the centre of B and along its axes.
type obstacle struct {
	centre, normal math32.Vec3
	radius, height float32 // m
}

// keepReaching keeps the children of B whose balls reach both. It takes no branch on that.
func (o *obstacle) keepReaching(children []int32, parts []state.Part) []int32 {
	count := 0
	for _, child := range children {
		part := &parts[child]
		radius, apart := part.Outer+part.Radius, part.Position.Sub(o.centre)
		radii := radius + o.radius
		children[count] = child
		count += cpu.OneIf(part.Position.Dot(o.normal)-radius <= o.height) & cpu.OneIf(apart.Dot(apart) <= radii*radii)
	}
	return children[:count]
}
