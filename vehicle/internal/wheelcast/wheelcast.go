// Package wheelcast lowers a wheel along its strut on to a shape.
//
// A general shape cast would do, but a wheel moves across its own axle. Against a flat face that leaves a circle in a
// plane, which has a closed form, and is several times faster.
package wheelcast

import (
	"github.com/skerry-physics/skerry/internal/geometry/collider"
	"github.com/skerry-physics/skerry/internal/geometry/convex"
	"github.com/skerry-physics/skerry/internal/geometry/math32"
)

// Wheel is a cylinder if it has a width, or else a ball or a ray. Its vectors are in the frame of the shape that it is cast against.
type Wheel struct {
	Mount             math32.Vec3 // where its centre starts
	Up, Axle          math32.Vec3 // unit; it moves against Up
	Radius, HalfWidth float32     // m
	Ball              float32     // m: the radius of a ball at its lowest point, or zero
	Expected          float32     // m: about where it will stop, which places a wheel that leans across its strut
	Ahead             math32.Vec3 // m that it is likely to move in the next few ticks
	Steepest          float32     // the least cosine between Up and a normal that counts
}

func (w *Wheel) isRay() bool { return w.HalfWidth == 0 && w.Ball == 0 }

// Hit is where a wheel first touches.
type Hit struct {
	Child         int32
	Length        float32 // m that it has gone; negative if it has to be lifted
	Point, Normal math32.Vec3
	// Middle is Point moved along the axle to the middle of the tread. It may lie off the shape.
	Middle math32.Vec3
}

// Caster is the working memory of casts.
type Caster struct {
	// Accept, unless it is nil, has the last word on a hit.
	Accept func(Hit) bool

	Wheel
	shape    *collider.Shape
	best     Hit
	rank     float32 // of the best hit: its length, and a little more on an edge
	found    bool
	frame    math32.Mat3 // the axle, up within the wheel's plane, and forwards
	sink     float32     // m down within that plane, for each m along the strut
	aside    float32     // m along the axle from the mount to the middle of the tread
	convex   convex.Scratch
	children []int32
}

// Cast returns the first hit of c.Wheel within reach, in m. What is above the mount is not ground.
func (c *Caster) Cast(shape *collider.Shape, reach float32, patch *Patch) (Hit, bool) {
	c.shape, c.rank, c.found = shape, reach, false
	// All that it can touch is in a box: the wheel's lower half, drawn out by the reach.
	up, depth := c.Up, math32.Max(reach+c.Radius, 0)/2
	middle, half := c.Mount.AddScaled(up, -depth), up.Abs().Scale(depth)
	if c.HalfWidth > 0 {
		lean := c.Up.Dot(c.Axle)
		up = c.Up.AddScaled(c.Axle, -lean).UnitOr(c.Up)
		forward := c.Axle.Cross(up)
		c.frame, c.sink, c.aside = math32.Mat3{X: c.Axle, Y: up, Z: forward}, c.Up.Dot(up), float32(-lean*c.Expected)
		middle = c.Mount.AddScaled(up, -depth).AddScaled(c.Axle, c.aside)
		half = up.Abs().Scale(depth).AddScaled(c.Axle.Abs(), c.HalfWidth).AddScaled(forward.Abs(), c.Radius)
	} else if c.Ball > 0 {
		c.frame.Y, half = up, half.Add(math32.Splat(c.Ball))
	}
	half = half.Add(math32.Splat(float32(c.Radius/1024))).AddScaled(middle.Abs(), 1e-6) // for rounding
	switch {
	case len(shape.Parts) == 0:
		c.triangles(patch, math32.AABBAround(middle, half))
	case len(shape.Parts) == 1 && shape.Mesh == nil:
		if shape.Parts[0].Kind == collider.Plane || shape.Bounds.Overlaps(math32.AABBAround(middle, half)) {
			c.visit(0)
		}
	default:
		c.children = shape.Overlapping(math32.AABBAround(middle, half), c.children[:0])
		for _, child := range c.children {
			c.visit(child)
		}
	}
	return c.best, c.found
}

// edgeHandicap, in radii, is how much sooner an edge has to be hit than a face. The seams of flat ground never are.
const edgeHandicap = 2e-4

// offer keeps the first of equal hits, so children have to come in order.
func (c *Caster) offer(hit Hit, rank float32) {
	if rank < c.rank && hit.Normal.Dot(c.Up) >= c.Steepest && (c.Accept == nil || c.Accept(hit)) {
		c.best, c.rank, c.found = hit, rank, true
	}
}

func (c *Caster) visit(child int32) {
	if int(child) >= len(c.shape.Parts) {
		var f facet
		f.load(c.shape, child)
		c.triangle(&f)
		return
	}
	switch part := &c.shape.Parts[child]; {
	case c.isRay():
		distance, normal, hit := convex.Ray(&part.Convex, part.Pose.Unapply(c.Mount), part.Pose.Rotation.Unrotate(c.Up.Neg()), c.rank+c.Radius)
		if hit {
			c.offerRay(child, distance, part.Pose.Rotation.Rotate(normal))
		}
	case part.Kind == collider.Plane:
		c.face(child, part.Pose.Rotation.Rotate(math32.Vec3{Y: 1}), part.Pose.Unapply(c.Mount).Y, nil)
	case part.Kind == collider.Box:
		c.box(child)
	default:
		c.solid(child)
	}
}

func (c *Caster) offerRay(child int32, distance float32, normal math32.Vec3) {
	if distance > 0 { // a mount that is inside a wall does not climb it
		point := c.Mount.AddScaled(c.Up, -distance)
		c.offer(Hit{child, distance - c.Radius, point, normal, point}, distance-c.Radius)
	}
}

func (c *Caster) triangle(f *facet) {
	if c.isRay() {
		behind := f.normal.Dot(c.Up) < 0 && c.shape.TwoSided(f.child)
		if distance, normal, hit := convex.RayTriangle(&f.corners, c.Mount, c.Up.Neg(), c.rank+c.Radius, behind); hit {
			c.offerRay(f.child, distance, normal)
		}
		return
	}
	height := f.normal.Dot(c.Mount.Sub(f.corners[0]))
	if f.normal.Dot(c.frame.Y) >= 0 {
		c.face(f.child, f.normal, height, f.corners[:])
	} else if c.shape.TwoSided(f.child) {
		c.face(f.child, f.normal.Neg(), -height, []math32.Vec3{f.corners[0], f.corners[2], f.corners[1]})
	}
}

func (c *Caster) box(child int32) {
	part := &c.shape.Parts[child]
	m, mount := part.Pose.Rotation.Matrix(), part.Pose.Unapply(c.Mount)
	axes := [3]math32.Vec3{m.X, m.Y, m.Z}
	for i, normal := range axes {
		j, k, height := (i+1)%3, (i+2)%3, mount.Axis(i)
		if normal.Dot(c.frame.Y) < 0 {
			normal, height, j, k = normal.Neg(), -height, k, j
		}
		centre := part.Pose.Position.AddScaled(normal, part.Half.Axis(i))
		u, v := axes[j].Scale(part.Half.Axis(j)), axes[k].Scale(part.Half.Axis(k))
		corners := [4]math32.Vec3{centre.Add(u).Add(v), centre.Sub(u).Add(v), centre.Sub(u).Sub(v), centre.Add(u).Sub(v)}
		c.face(child, normal, height-part.Half.Axis(i), corners[:])
	}
}

// solid casts against any convex part, by conservative advancement.
func (c *Caster) solid(child int32) {
	part := &c.shape.Parts[child]
	tyre, lacks := collider.Convex{Kind: collider.Cylinder, Half: math32.Vec3{Y: c.HalfWidth}, Disc: c.Radius}, float32(0)
	if c.Ball > 0 {
		tyre, lacks = collider.Convex{Kind: collider.Sphere, Radius: c.Ball}, c.Radius-c.Ball
	}
	// A cylinder lies along Y, and is the same either way round. This is the shortest turn from there to the axle.
	axle := part.Pose.Rotation.Unrotate(c.Axle)
	if axle.Y < 0 {
		axle = axle.Neg()
	}
	pose := math32.Pose{Position: part.Pose.Unapply(c.Mount), Rotation: math32.Quat{X: axle.Z, Z: -axle.X, W: 1 + axle.Y}.Unit()}
	up, way := part.Pose.Rotation.Unrotate(c.Up), math32.Max(c.rank+lacks, c.Radius/1024)
	fraction, point, normal, met := convex.Cast(&part.Convex, &tyre, pose, up.Scale(-way), &c.convex)
	if !met || normal.Dot(up) < c.Steepest {
		return
	}
	length := float32(fraction * way)
	if fraction == 0 {
		length = convex.Closest(&part.Convex, &tyre, pose, &c.convex).Distance / normal.Dot(up)
	}
	point = part.Pose.Apply(point)
	hit, offset := Hit{child, length - lacks, point, part.Pose.Rotation.Rotate(normal), point}, point.Sub(c.Mount)
	if c.HalfWidth > 0 {
		hit.Middle = point.AddScaled(c.Axle, c.aside-offset.Dot(c.Axle))
	}
	if offset.Dot(c.frame.Y) < 0 {
		c.offer(hit, hit.Length)
	}
}
