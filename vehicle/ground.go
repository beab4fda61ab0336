package vehicle

import (
	"slices"

	"github.com/skerry-physics/skerry/core"
	"github.com/skerry-physics/skerry/internal/geometry/collider"
	"github.com/skerry-physics/skerry/internal/geometry/math32"
	"github.com/skerry-physics/skerry/vehicle/internal/wheelcast"
)

// ground is a body that the wheels may reach.
type ground struct {
	*core.Neighbour
	shape  *collider.Shape
	axes   math32.Mat3
	origin math32.Vec3 // of the chassis's shape, in the ground's frame
	ahead  math32.Vec3 // m that the chassis goes in a few ticks, in that frame too
	debris bool        // it is too light to carry a wheel unless something else carries it
}

// contact is a wheel in one tick. Its points are offsets from the origin of the chassis's shape.
type contact struct {
	mount, strut, axle math32.Vec3
	patch              *wheelcast.Patch

	ground         *ground // nil out of reach
	length         float32 // m along the strut to where it touches, which may lie beyond its travel either way
	point, normal  math32.Vec3
	footprint      math32.Vec3 // from the point to either end of the tread that lies on a light, long body; zero on others
	friction       float32
	surface        math32.Vec3 // m/s that the contact callback adds to the ground's
	groundVelocity math32.Vec3 // with that

	forward         math32.Vec3
	speed, sideways float32 // m/s over the ground
	closing         float32 // m/s at which the strut shortens
	spring, rate    float32 // N and N/m along the strut, with the anti-roll bars
	load            float32 // N that it is expected to carry
	grip, creep     [2]float32
}

func (s *scratch) findGround() {
	// The box also holds where the wheels will be after another tick.
	box := s.bounds.Transformed(math32.Pose{Rotation: s.frame})
	box = box.Grow(float32((s.linear.Len() + float32(s.angular.Len()*box.Half().Len())) * (lookAhead * s.dt)))
	s.near, _ = s.world.Neighbours(s.chassis, s.at(box.Min), s.at(box.Max), s.near[:0]) // a box that is out of range has none
	s.grounds = s.grounds[:0]
	for i := range s.near {
		n := &s.near[i]
		axes := math32.NarrowQuat(n.Rotation).Matrix()
		s.grounds = append(s.grounds, ground{
			n, collider.Of((*collider.Handle)(n.Shape)), axes, axes.ApplyTransposed(math32.Narrow(s.body.Position.Sub(n.Position))),
			axes.ApplyTransposed(s.linear.Scale(16 * s.dt)),
			n.Motion == core.Dynamic && n.Mass*float64(4*len(s.wheels)) < s.body.Mass,
		})
	}
	if s.caster.Accept = nil; s.world.HasContactCallback() {
		if s.accept == nil {
			s.accept = func(hit wheelcast.Hit) bool { return !s.review(s.casting, &hit).Drop }
		}
		s.caster.Accept = s.accept
	}
	s.contacts = slices.Grow(s.contacts[:0], len(s.wheels))[:len(s.wheels)]
	if len(s.patches) != len(s.wheels) {
		s.patches = make([]wheelcast.Patch, len(s.wheels))
	}
	clear(s.contacts)
	axes := s.frame.Matrix()
	for i := range s.wheels {
		spec, w, c := &s.specs[i], &s.wheels[i], &s.contacts[i]
		if i == 0 || !spec.steersLike(&s.specs[i-1]) {
			c.axle = axes.Apply(spec.steered(s.steering).Rotate(left))
		} else {
			c.axle = s.contacts[i-1].axle
		}
		c.mount, c.strut, c.patch = axes.Apply(spec.mount), axes.Apply(spec.strut), &s.patches[i]
		s.lower(spec, w, c)
		w.settle(s, spec, c)
	}
}

// lookAhead is the ticks of motion for which a wheel looks beyond its travel, so that it lands on time.
const lookAhead = 1.5

// lower finds a wheel's ground.
func (s *scratch) lower(spec *wheelSpec, w *wheel, c *contact) {
	falling := math32.Max(-s.velocityAt(c.mount).Dot(c.strut), 0)
	reach := spec.travel + float32(falling*(lookAhead*s.dt)) + float32(spec.radius*0.01)
	hit, g := s.cast(spec, c, c.mount, float32(w.Length), reach)
	if c.ground, c.length = g, spec.travel; g == nil {
		c.point, c.normal = c.mount.AddScaled(c.strut, -spec.travel-spec.radius), c.strut
		return
	}
	if g.Motion == core.Static { // nothing can tip, so the forces need not jump from rim to rim
		hit.Point = hit.Middle
	}
	c.length, c.point, c.normal = hit.Length, g.axes.Apply(hit.Point.Sub(g.origin)), g.axes.Apply(hit.Normal)
	if c.friction = g.frictionOf(hit.Child); s.caster.Accept != nil {
		response := s.review(g, &hit)
		c.friction, c.surface = float32(response.Friction), math32.Narrow(response.SurfaceVelocity)
	}
	if g.Motion == core.Dynamic && g.Mass < pinchable*s.body.Mass {
		s.press(spec, c, g)
	}
	if c.groundVelocity = c.surface; g.Motion != core.Static {
		arm := c.point.Add(math32.Narrow(s.body.Position.Sub(g.Centre)))
		c.groundVelocity = c.surface.Add(math32.Narrow(g.LinearVelocity)).Add(math32.Narrow(g.AngularVelocity).Cross(arm))
	}
	s.easeClimb(spec, c, reach)
}

// pinchable is the share of the chassis's mass below which a wheel's load could shoot a body out sideways.
const pinchable = 0.01

// press moves a contact with such a body. A real tyre folds round a stone and presses it into the road, where a rigid
// one would pinch its edge. So along each of the body's axes on which it is well within the wheel's size, the force goes
// through its centre of mass, and does not lean. A stone is held by its centre, and a plank by its middle line. The force
// keeps as far from the plank's ends, or traction would lever it up about one.
//
// The footprint lies along the longest axis that is nearer level than upright, and stops short of the body's ends. A
// stone has none, since a push near its edge would tip it.
func (s *scratch) press(spec *wheelSpec, c *contact, g *ground) {
	toCentre, half := math32.Narrow(g.Centre.Sub(s.body.Position)).Sub(c.point), g.shape.Bounds.Half()
	normal, footprint, longest := c.strut, math32.Vec3{}, float32(0.3*spec.radius)
	for i, axis := range [3]math32.Vec3{g.axes.X, g.axes.Y, g.axes.Z} {
		off, room := toCentre.Dot(axis), math32.Max(half.Axis(i)-float32(0.6*spec.radius), 0)
		if c.point = c.point.AddScaled(axis, off-math32.Clamp(off, -room, room)); room > 0 {
			normal = normal.AddScaled(axis, -c.strut.Dot(axis))
		}
		if half.Axis(i) > longest && math32.Abs(c.strut.Dot(axis)) < 0.7 {
			longest, footprint = half.Axis(i), axis.Scale(0.8*math32.Min(half.Axis(i), 0.6*spec.radius))
		}
	}
	if normal.Len() > 0.7 { // or else the body stands up, and is in the way
		c.normal, c.footprint = normal.UnitOr(c.strut), footprint
	}
}

// easeClimb tilts a normal back where the ground will not go on rising for the whole tick. The solver takes the ground
// for a plane, so the edge of a kerb would be a ramp as long as the tick's way, and would throw a fast car.
func (s *scratch) easeClimb(spec *wheelSpec, c *contact, reach float32) {
	way := s.velocityAt(c.point).Sub(c.groundVelocity.Sub(c.surface)).Scale(s.dt)
	way = way.AddScaled(c.strut, -way.Dot(c.strut))
	upright := c.normal.Dot(c.strut)
	rise := -way.Dot(c.normal) / upright
	if !(rise > 0.05*spec.radius) {
		return
	}
	if next, g := s.cast(spec, c, c.mount.Add(way), c.length, reach); g != nil {
		rise -= math32.Max(c.length-next.Length, 0)
	}
	if rise > 0 {
		c.normal = c.normal.AddScaled(way, rise*upright/way.Dot(way)).UnitOr(c.strut)
	}
}

// cast returns the first hit of a wheel from a mount, in the frame of its ground, which is nil if there is none.
func (s *scratch) cast(spec *wheelSpec, c *contact, mount math32.Vec3, expected, reach float32) (first wheelcast.Hit, on *ground) {
	for i := range s.grounds {
		g := &s.grounds[i]
		wheel, x, y, z := &s.caster.Wheel, g.axes.X, g.axes.Y, g.axes.Z
		wheel.Mount = g.origin.Add(math32.V(x.Dot(mount), y.Dot(mount), z.Dot(mount)))
		wheel.Up, wheel.Axle = math32.V(x.Dot(c.strut), y.Dot(c.strut), z.Dot(c.strut)), math32.V(x.Dot(c.axle), y.Dot(c.axle), z.Dot(c.axle))
		wheel.Radius, wheel.HalfWidth, wheel.Expected, wheel.Steepest, wheel.Ahead = spec.radius, spec.halfWidth, expected, s.steepest, g.ahead
		wheel.Ball, s.casting = spec.ball, g
		if hit, found := s.caster.Cast(g.shape, reach, c.patch); found {
			first, on, reach = hit, g, hit.Length
		}
	}
	return first, on
}

func (g *ground) frictionOf(child int32) float32 {
	if own := g.shape.MaterialOf(child); own != nil {
		return own.Friction
	}
	return float32(g.Friction)
}

// review shows a hit to the contact callback, as a contact between the ground and the chassis.
func (s *scratch) review(g *ground, hit *wheelcast.Hit) core.ContactResponse {
	child, triangle := g.shape.Source(hit.Child)
	return s.world.Review(s.chassis, core.Hit{
		Body: g.Body, Child: int(child), Triangle: int(triangle),
		Point: s.at(g.axes.Apply(hit.Point.Sub(g.origin))), Normal: math32.Widen(g.axes.Apply(hit.Normal)),
	}, core.ContactResponse{Friction: float64(g.frictionOf(hit.Child))})
}
