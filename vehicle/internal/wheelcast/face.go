package wheelcast

import "github.com/skerry-physics/skerry/internal/geometry/math32"

// This file works in the wheel's frame: from the mount, with x along the axle, y up and z forwards. The underside of a
// wheel of radius r that has sunk by s is
//
//	y = −s − √(r² − z²)        for |z| < r, and x within the tread
//
// The s at which that meets a plane is convex in x and z. So if the least for the whole plane lies outside a face, the
// least for the face lies on one of its edges.

// face casts against a convex polygon, which is counter-clockwise about its normal, or against the whole plane if it
// has no corners. The mount is at a height above that plane.
func (c *Caster) face(child int32, normal math32.Vec3, height float32, corners []math32.Vec3) {
	if c.Ball > 0 {
		c.ballFace(child, normal, height, corners)
		return
	}
	n := c.frame.ApplyTransposed(normal)
	if !(n.Y > 1e-4) {
		return
	}
	across := math32.Sqrt(float32(n.Y*n.Y) + float32(n.Z*n.Z))
	lowest := math32.V(c.aside-c.HalfWidth, float32(-n.Y*(c.Radius/across)), float32(-n.Z*(c.Radius/across)))
	if n.X < 0 {
		lowest.X = c.aside + c.HalfWidth
	}
	sunk := (height + n.Dot(lowest)) / n.Y
	if sunk > c.rank*c.sink {
		return
	}
	var room [4]math32.Vec3
	polygon := room[:len(corners)]
	for i := range corners {
		polygon[i] = c.frame.ApplyTransposed(corners[i].Sub(c.Mount))
	}
	if !covers(polygon, lowest) {
		for i, last := 0, len(polygon)-1; i < len(polygon); i, last = i+1, i {
			c.edge(child, polygon[last], polygon[i])
		}
		return
	}
	if lowest.Y -= sunk; lowest.Y >= 0 {
		return
	}
	middle := math32.V(c.aside, lowest.Y+float32(n.X*(lowest.X-c.aside))/n.Y, lowest.Z)
	hit := Hit{Child: child, Length: sunk / c.sink, Normal: normal, Middle: c.Mount.Add(c.frame.Apply(middle))}
	if hit.Point = hit.Middle; !covers(polygon, middle) {
		hit.Point = c.Mount.Add(c.frame.Apply(lowest))
	}
	c.offer(hit, hit.Length)
}

// covers reports whether a point lies over or under a polygon.
func covers(polygon []math32.Vec3, p math32.Vec3) bool {
	for i, last := 0, len(polygon)-1; i < len(polygon); i, last = i+1, i {
		a, b := &polygon[last], &polygon[i]
		if float32((b.Z-a.Z)*(p.X-a.X)) < float32((b.X-a.X)*(p.Z-a.Z)) {
			return false
		}
	}
	return true
}

// edge casts against the part of a line that lies within the tread.
func (c *Caster) edge(child int32, from, to math32.Vec3) {
	if from.X > to.X {
		from, to = to, from
	}
	left, right, way := c.aside-c.HalfWidth, c.aside+c.HalfWidth, to.Sub(from)
	if from.X > right || to.X < left {
		return
	}
	first, last := float32(0), float32(1)
	if from.X < left {
		first = (left - from.X) / way.X
	}
	if to.X > right {
		last = (right - from.X) / way.X
	}
	// The circle touches the line where its own slope is the line's. An upright line is touched at its top.
	touch, length := float32(2), math32.Sqrt(float32(way.Y*way.Y)+float32(way.Z*way.Z))
	switch {
	case math32.Abs(way.Z) > 1e-6*length:
		touch = c.Radius*way.Y/length/math32.Abs(way.Z) - from.Z/way.Z
	case way.Y < 0:
		touch = -1
	}
	at := math32.Clamp(touch, first, last)
	p := from.AddScaled(way, at)
	below := float32(c.Radius*c.Radius) - float32(p.Z*p.Z)
	if !(below > 0 && p.Y < 0) {
		return
	}
	n := math32.V(0, math32.Sqrt(below), -p.Z)
	travelled := (-p.Y - n.Y) / c.sink
	rank := travelled + float32(c.Radius*edgeHandicap)
	if rank > c.rank {
		return
	}
	// Where the rim touches, the normal is across the edge too. That is left out once it would scrub the wheel's side.
	if lean := -n.Dot(way); at != touch && at > 0 && at < 1 && math32.Abs(lean) < 0.3*c.Radius*way.X {
		n.X = lean / way.X
	}
	point := c.Mount.Add(c.frame.Apply(p))
	c.offer(Hit{child, travelled, point, c.frame.Apply(n).UnitOr(c.Up), point.AddScaled(c.Axle, c.aside-p.X)}, rank)
}
