package ccd

import (
	"github.com/skerry-physics/skerry/internal/geometry/collider"
	"github.com/skerry-physics/skerry/internal/geometry/convex"
	"github.com/skerry-physics/skerry/internal/geometry/math32"
	"github.com/skerry-physics/skerry/internal/world/soa"
)

// face is a plane that a child of the obstacle lies behind, in the frame of the obstacle's shape. A part cannot reach the
// child before it reaches the plane. Most hits are within a flat side, and then the plane gives the whole answer.
type face struct {
	point, normal math32.Vec3
	sides         int // of the outline of what is flat there, or zero if it is not known to be
	corners       [4]math32.Vec3
	outward       [4]math32.Vec3 // unit, in the plane, from the side that begins at each corner
	endless       bool
}

// holds reports whether a point is over the flat side, by some m from its outline.
func (f *face) holds(point math32.Vec3, inset float32) bool {
	for i := range f.sides {
		if point.Sub(f.corners[i]).Dot(f.outward[i]) > -inset {
			return false
		}
	}
	return f.sides > 0 || f.endless
}

func (f *face) outlineTriangle(corners *[3]math32.Vec3, front math32.Vec3) {
	f.sides = 3
	for i, corner := range corners {
		f.corners[i], f.outward[i] = corner, corners[(i+1)%3].Sub(corner).Cross(front).UnitOr(front)
	}
}

// set guesses, without a search, which way a part of the obstacle faces towards a ball that goes along a line.
func (f *face) set(part *collider.Part, from, to math32.Vec3, radius float32) {
	from, f.sides, f.endless = part.Pose.Unapply(from), 0, part.Kind == collider.Plane
	up := math32.Vec3{Y: 1}
	outward := up
	switch part.Kind {
	case collider.Plane:
	case collider.Box:
		axis := lastSlab(from, part.Pose.Unapply(to).Sub(from), part.Half, radius)
		turned := part.Pose.Rotation.Matrix()
		axes := [3]math32.Vec3{turned.X, turned.Y, turned.Z}
		if f.normal, f.sides = axes[axis], 4; from.Axis(axis) < 0 {
			f.normal = f.normal.Neg()
		}
		f.point = part.Pose.Position.AddScaled(f.normal, part.Half.Axis(axis))
		for i := range f.sides {
			across := (axis + 1 + i/2) % 3
			f.outward[i] = axes[across].Scale(float32(i%2*2 - 1))
			f.corners[i] = part.Pose.Position.AddScaled(f.outward[i], part.Half.Axis(across))
		}
		return
	case collider.Capsule:
		from.Y -= math32.Clamp(from.Y, -part.Half.Y, part.Half.Y)
		fallthrough
	default:
		outward = from.UnitOr(up)
	}
	f.point, f.normal = part.Pose.Apply(convex.Support(&part.Convex, outward).AddScaled(outward, part.Radius)), part.Pose.Rotation.Rotate(outward)
}

// lastSlab returns the axis along which a moving ball is last to come within a box. If it starts within on all three,
// that is the one along which it is furthest out.
func lastSlab(from, way, half math32.Vec3, radius float32) (axis int) {
	latest := float32(-1e30)
	for i := range 3 {
		when, closing := math32.Abs(from.Axis(i))-half.Axis(i)-radius, way.Axis(i)
		if from.Axis(i) > 0 {
			closing = -closing
		}
		if when > 0 {
			when /= math32.Max(closing, 1e-20)
		}
		if when > latest {
			axis, latest = i, when
		}
	}
	return axis
}

// descent follows the height of a part over a face of an obstacle that does not turn. Its vectors are in the frame that
// the part starts with.
type descent struct {
	height, rate    float32     // m: of the centre of mass at time 0, and its change by time 1
	down, turn, arm math32.Vec3 // against the normal; the rotation vector; from the centre of mass to the part
	spin, tipping   float32     // rad: all of the turn, and its part across the normal
}

func (e *bodySweep) descentOf(p *partSweep, f *face) descent {
	d := descent{
		height: e.from.Position.Sub(f.point).Dot(f.normal), rate: e.to.Position.Sub(e.from.Position).Dot(f.normal),
		down: p.from.Rotation.Unrotate(f.normal.Neg()), turn: p.turn, arm: p.arm,
	}
	d.spin, d.tipping = d.turn.Len(), d.turn.Cross(d.down).Len()
	return d
}

// at returns the height of a solid at time t, and the lowest point of its core from the centre of mass.
func (d *descent) at(c *collider.Convex, t float32) (float32, math32.Vec3) {
	lowest := d.arm
	switch {
	case t > 0 && d.spin > 0 && (c.Kind != collider.Sphere || d.arm != math32.Vec3{}):
		turned := math32.FromRotationVector(d.turn.Scale(t))
		lowest = turned.Rotate(lowest.Add(convex.Support(c, turned.Unrotate(d.down))))
	case c.Kind != collider.Sphere:
		lowest = lowest.Add(convex.Support(c, d.down))
	}
	return d.height + float32(d.rate*t) - lowest.Dot(d.down) - c.Radius, lowest
}

// descentSteps bounds the steps of one descent.
const descentSteps = 24

// reach returns a time from which on a solid may be as low as target, or never, and whether it is then within tolerance
// of that. It steps as [convex.TimeOfImpact] does between two searches. A ball is a ray with a radius, and takes one step.
func (d *descent) reach(c *collider.Convex, outer, from, target, tolerance float32) (t float32, arrived bool) {
	orbit, wobble := d.arm.Len(), d.tipping
	if c.Kind == collider.Capsule || c.Kind == collider.Cylinder || c.Kind == collider.Cone {
		wobble = 2 * math32.V(d.turn.X, 0, d.turn.Z).Len()
	}
	speed := float32(d.tipping*orbit) + float32(math32.Min(d.tipping, wobble)*outer)
	closing, acceleration := speed-d.rate, float32(soa.Easing*d.spin*speed)

	// Nothing happens while the ball round the solid is clear.
	goal := target + float32(tolerance/8)
	clear := d.height - orbit - outer - c.Radius - goal
	if t = from; clear+float32(d.rate*t) > 0 {
		if clear+d.rate > 0 {
			return never, false
		}
		t = clear / -d.rate
	}
	end := float32(1)
	if d.rate > 0 {
		end = min(end, -clear/d.rate)
	}
	var shadow convex.Shadow
	shadow.Aim(d.down, d.turn, d.arm)
	heightAt := func(t float32) float32 { return d.height + float32(d.rate*t) - shadow.At(c, t) - c.Radius }
	var window float32
	for range descentSteps {
		gap := heightAt(t)
		if gap <= target+tolerance {
			return t, true
		}
		if gap -= goal; gap >= closing*(end-t) {
			return never, false
		}
		step := gap / closing
		if acceleration > 0 {
			if window == 0 { // twice the time that it would take if it fell
				rate := max(-d.rate, 0)
				window = 4 * gap / (math32.Sqrt(float32(rate*rate)+float32(2*acceleration*gap)) + rate)
			}
			window = min(window, end-t)
			slope, safe := (heightAt(t+window)-goal-gap)/window-float32(acceleration*window/2), window
			if discriminant := float32(slope*slope) - float32(2*acceleration*gap); slope < 0 && discriminant >= 0 {
				safe = min(safe, 2*gap/(math32.Sqrt(discriminant)-slope))
			}
			step = max(step, safe)
			window = float32(2 * step)
		}
		if t += step; t >= end {
			return never, false
		}
	}
	return t, false
}
