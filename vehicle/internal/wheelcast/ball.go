package wheelcast

import "github.com/skerry-physics/skerry/internal/geometry/math32"

// A ball starts with its centre at the mount. One that is smaller than its wheel stands for the wheel's lowest part, so
// the wheel has gone less far than it by the difference of their radii.

// ballFace is [Caster.face] for a ball.
func (c *Caster) ballFace(child int32, normal math32.Vec3, height float32, corners []math32.Vec3) {
	upright := normal.Dot(c.Up)
	if !(upright > 1e-4) {
		return
	}
	gone := (height - c.Ball) / upright
	length := gone - (c.Radius - c.Ball)
	if length > c.rank {
		return
	}
	point, within := c.Mount.AddScaled(c.Up, -gone).AddScaled(normal, -c.Ball), true
	for i, last := 0, len(corners)-1; i < len(corners); i, last = i+1, i {
		within = within && corners[i].Sub(corners[last]).Cross(point.Sub(corners[last])).Dot(normal) >= 0
	}
	if !within {
		for i, last := 0, len(corners)-1; i < len(corners); i, last = i+1, i {
			c.ballEdge(child, corners[last].Sub(c.Mount), corners[i].Sub(c.Mount))
		}
	} else if point.Sub(c.Mount).Dot(c.Up) < 0 {
		c.offer(Hit{child, length, point, normal, point}, length)
	}
}

// ballEdge casts against a line, whose ends are given from the mount. The upright plane through the line cuts a circle
// from the ball, which touches where its own slope is the line's.
func (c *Caster) ballEdge(child int32, from, to math32.Vec3) {
	way := to.Sub(from)
	rise := way.Dot(c.Up)
	level, start := way.AddScaled(c.Up, -rise), from.AddScaled(c.Up, -from.Dot(c.Up))
	run, at := level.Dot(level), float32(0)
	if run > float32(1e-12*rise)*rise {
		at = -start.Dot(level) / run
		aside := start.AddScaled(level, at)
		circle := math32.Sqrt(math32.Max(float32(c.Ball*c.Ball)-aside.Dot(aside), 0))
		at = math32.Clamp(at+float32(circle*rise)/float32(way.Len()*math32.Sqrt(run)), 0, 1)
	} else if rise > 0 { // an upright line is touched at its top
		at = 1
	}
	p, aside := from.AddScaled(way, at), start.AddScaled(level, at)
	below, depth := float32(c.Ball*c.Ball)-aside.Dot(aside), -p.Dot(c.Up)
	if !(below > 0 && depth > 0) {
		return
	}
	below = math32.Sqrt(below)
	length, point := depth-below-(c.Radius-c.Ball), c.Mount.Add(p)
	c.offer(Hit{child, length, point, c.Up.Scale(below).Sub(aside).UnitOr(c.Up), point}, length+float32(c.Radius*edgeHandicap))
}
