package vehicle

import (
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/skerry-physics/skerry/core"
	"github.com/skerry-physics/skerry/internal/geometry/math32"
)

// wheel is all that a wheel carries from tick to tick.
type wheel struct {
	Wheel             // its Pose counts only while the vehicle has none, as after reading version 1
	held  core.BodyID // the ground of its support, if that is static
	tread float32     // m/s of its shaft
	share float32     // of its shaft's mass and forces that its support has
}

// shaft is a wheel or a track in one tick.
type shaft struct {
	speed        float32 // m/s of the tread
	drive, brake float32 // N

	// Sums over its wheels.
	wheels         float32
	load, limit    float32 // N that they are expected to carry, and to pass forwards at most
	road, firmness float32 // the load times the m/s over the ground, and the N for each m/s of slip
}

func (s *scratch) clearShafts() {
	s.turning = slices.Grow(s.turning[:0], len(s.shafts))[:len(s.shafts)]
	clear(s.turning)
}

// takeOutcomes reads what the solver made of the last tick's supports. The wheels of a track each had a share of its
// mass, so the mean of their speeds by those shares keeps its momentum.
func (s *scratch) takeOutcomes() {
	s.clearShafts()
	for i := range s.wheels {
		spec, w := &s.specs[i], &s.wheels[i]
		outcome, solved := s.world.SupportState(s.chassis, spec.key)
		w.Load, w.Traction, w.Skidding = outcome.Load, outcome.Traction, outcome.Sliding
		if tread := float32(outcome.RimSpeed); solved && math32.Abs(tread) < maxSpeed && (s.shafts[spec.shaft].mass > 0 || w.Load > 0 || tread == 0) {
			w.tread = tread // one without mass that touched nothing goes on as it was, unless its brake has stopped it
		}
		if !(math.Abs(w.Load)+math.Abs(w.Traction) < math.MaxFloat32) {
			w.Load, w.Traction = 0, 0
		}
		t := &s.turning[spec.shaft]
		t.speed, t.wheels = t.speed+float32(w.share*w.tread), t.wheels+w.share
	}
	for i := range s.wheels {
		spec, w := &s.specs[i], &s.wheels[i]
		if t := &s.turning[spec.shaft]; t.wheels > 0 {
			w.tread = math32.Clamp(t.speed/t.wheels, -maxSpeed, maxSpeed)
		}
		w.Spin = float64(w.tread / spec.radius)
		if w.Angle += float64(w.Spin * float64(s.dt)); math.Abs(w.Angle) > math.Pi {
			w.Angle = min(max(w.Angle-float64(2*math.Pi*math.Round(w.Angle/(2*math.Pi))), -math.Pi), math.Pi)
		}
	}
}

// crawl, in rad/s, is the least rolling that slip is measured against.
const crawl = 3

// settle takes a wheel's contact: how it lies, how it slips, and what its tyre makes of that.
func (w *wheel) settle(s *scratch, spec *wheelSpec, c *contact) {
	c.forward = c.axle.Cross(c.normal).UnitOr(c.normal.Perpendicular())
	over := s.velocityAt(c.point).Sub(c.groundVelocity)
	c.speed, c.sideways = over.Dot(c.forward), over.Dot(c.normal.Cross(c.forward))
	if s.tick == 0 { // a vehicle that is added at speed starts rolling
		w.tread = math32.Clamp(c.speed, -maxSpeed, maxSpeed)
		w.Spin = float64(w.tread / spec.radius)
	}
	w.Length = float64(math32.Clamp(c.length, 0, spec.travel))
	w.Ground, w.Point, w.Normal, w.SlipRatio, w.SlipAngle = core.BodyID{}, mgl64.Vec3{}, mgl64.Vec3{}, 0, 0
	if c.ground == nil {
		return
	}
	c.closing = -over.Dot(c.normal) / math32.Max(c.normal.Dot(c.strut), s.steepest)
	rolling := math32.Abs(c.speed)
	against := math32.Max(rolling, crawl*spec.radius)
	ratio, angle := (w.tread-c.speed)/against, angleOf(c.sideways, against)
	spec.tyre.law(math32.Min(spec.grip*c.friction, 1e3), ratio, angle, &c.grip, &c.creep)
	c.creep[0], c.creep[1] = math32.Min(c.creep[0]*rolling, maxSpeed), math32.Min(c.creep[1]*rolling, maxSpeed)
	if c.length <= spec.travel || w.Load > 0 && c.length <= spec.travel+float32(0.01*spec.radius) {
		w.Ground, w.SlipRatio, w.SlipAngle = c.ground.Body, float64(ratio), float64(angle)
		s.put(&w.Point, c.point)
		widen(&w.Normal, c.normal)
	}
}

// placed returns the pose at which to draw a wheel.
func (v *Vehicle) placed(index int) core.Pose {
	spec, w, frame := &v.specs[index], &v.wheels[index], math32.NarrowQuat(v.pose.Rotation)
	if v.pose.Rotation == (mgl64.Quat{}) {
		return w.Pose
	}
	return core.Pose{
		Position: v.pose.Position.Add(math32.Widen(frame.Rotate(spec.mount.AddScaled(spec.strut, -float32(w.Length))))),
		Rotation: math32.WidenQuat(frame.Mul(spec.steered(v.steering)).Mul(about(left, float32(w.Angle)))),
	}
}

// loadSprings works out the force along each strut.
//
// A bar of stiffness k adds k (x − y) at a wheel that is compressed by x, where the other is by y. The solver sees only
// how x changes during the tick. In a roll y changes as much the other way, so the bar adds 2k to the rate, which keeps
// any stiffness stable. What both wheels will gain alike, at the mean of the tick, is taken off beforehand.
func (s *scratch) loadSprings() {
	compression := func(i int) float32 { return s.specs[i].travel - s.contacts[i].length }
	for i := range s.contacts {
		spec, c := &s.specs[i], &s.contacts[i]
		c.spring, c.rate = spec.preload+float32(spec.stiffness*compression(i)), spec.stiffness
	}
	for _, bar := range s.def.AntiRollBars {
		k, alike := float32(bar.Stiffness), float32(0)
		if a, b := &s.contacts[bar.Left], &s.contacts[bar.Right]; a.ground != nil && b.ground != nil {
			alike = float32((a.closing + b.closing) * s.dt / 2)
		}
		for _, pair := range [2][2]int{{bar.Left, bar.Right}, {bar.Right, bar.Left}} {
			c, other, x := &s.contacts[pair[0]], &s.specs[pair[1]], math32.Max(compression(pair[0]), 0)
			// The ground cannot hold the other wheel down, so the bar lifts it until its own spring resists.
			lifted := math32.Max((float32(k*x)-other.preload)/(k+other.stiffness), 0)
			c.spring += float32(k * (x - math32.Max(compression(pair[1]), lifted) - alike))
			c.rate += float32(2 * k)
		}
	}
}

// gatherShafts sums the wheels of each shaft, and gives it the controls' own forces.
func (s *scratch) gatherShafts() {
	s.clearShafts()
	for i := range s.wheels {
		w, c, t := &s.wheels[i], &s.contacts[i], &s.turning[s.specs[i].shaft]
		t.speed, t.wheels = t.speed+w.tread, t.wheels+1
		if c.ground == nil {
			continue
		}
		if c.load = float32(w.Load); c.load == 0 {
			c.load = math32.Max(c.spring, 0)
		}
		give := c.creep[0] // m/s of slip for each load of traction
		if w.Skidding {    // friction is then against the slip, of which only a part is forwards
			give = math32.Max(give, math32.V(w.tread-c.speed, c.sideways, 0).Len()/math32.Max(c.grip[0], 1e-6))
		}
		t.load, t.limit, t.road = t.load+c.load, t.limit+float32(c.grip[0]*c.load), t.road+float32(c.load*c.speed)
		t.firmness += c.load / math32.Max(give, 1e-6)
	}
	for i := range s.turning {
		spec, t := &s.shafts[i], &s.turning[i]
		t.speed /= float32(t.wheels * (1 + float32(spec.spinDamping*s.dt)))
		t.drive = float32(s.controls.Drive) * spec.drive * s.trackRatio(spec.side)
		t.brake = float32(float32(s.controls.Brake)*spec.brake) + float32(float32(s.controls.Handbrake)*spec.handbrake)
		if t.road /= math32.Max(t.load, 1e-20); spec.mass > 0 && (t.speed-t.road)*t.drive > 0 && math32.Abs(t.speed-t.road) > mostWheelspin*s.bounds.Half().Len() {
			t.drive = 0
		}
	}
}

// mostWheelspin, in the vehicle's half diagonals a second, is the slip at which the plain drive stops. Unlike an engine,
// it has no top speed of its own.
const mostWheelspin = 15

// trackRatio returns how fast a track is driven, relative to going straight. It is 1 for a wheel.
func (s *scratch) trackRatio(side int8) float32 {
	return math32.Min(1-float32(2*float32(side)*float32(s.controls.Turn)), 1)
}

// debrisSpeed, in wheel radii a second, bounds how fast a spring or a massless wheel's drive throws debris.
const debrisSpeed = 2

// wheelspin, likewise, is how much faster than the road such a wheel spins when it breaks loose.
const wheelspin = 8

// usualRim is a real wheel's inertia over the square of its radius, as a share of the chassis's mass. A wheel without mass has it on
// debris, which its load could otherwise squeeze out from under it with nothing to spin up.
const usualRim = 0.01

// lay hands a wheel to the solver.
func (s *scratch) lay(index int) {
	spec, w, c := &s.specs[index], &s.wheels[index], &s.contacts[index]
	s.turn(spec, w, c)
	point := c.point
	if spec.forcePoint != nil {
		point = s.frame.Rotate(math32.Narrow(*spec.forcePoint))
	}
	// In the air the support stays, to turn the wheel. Keeping its ground saves the solver a new schedule.
	out := &s.support
	*out = core.Support{}
	out.Ground, out.Rim = w.held, &s.rim
	s.put(&out.Point, point)
	widen(&out.Normal, c.normal)
	widen(&out.Along, c.forward)
	if c.ground == nil {
		if !slices.ContainsFunc(s.grounds, func(g ground) bool { return g.Body == w.held && g.Motion == core.Static }) {
			w.held, out.Ground = core.BodyID{}, core.BodyID{}
		}
		s.give(spec.key)
		return
	}
	if out.Ground, w.held = c.ground.Body, (core.BodyID{}); c.ground.Motion == core.Static {
		w.held = c.ground.Body
	}
	// The strut moves by 1/cos for each m along the normal, which levers its force up by as much.
	upright := math32.Max(c.normal.Dot(c.strut), s.steepest)
	damping := spec.damping
	if c.ground.debris {
		damping = math32.Max(damping, c.spring/(debrisSpeed*spec.radius))
	}
	bounded := func(x float32) float64 { return float64(math32.Clamp(x, -1e14, 1e14)) }
	out.Force, out.Stiffness, out.Damping = bounded(c.spring/upright), bounded(c.rate/upright/upright), bounded(damping/upright/upright)
	out.Stroke, out.Gap, out.MaxForce = float64((spec.travel-c.length)*upright), float64(c.length*upright), math.Inf(1)
	out.Grip[0], out.Grip[1], out.Creep[0], out.Creep[1] = float64(c.grip[0]), float64(c.grip[1]), float64(c.creep[0]), float64(c.creep[1])
	widen(&out.SurfaceVelocity, c.surface.AddScaled(c.normal, -c.surface.Dot(c.normal)))
	if s.give(spec.key); c.footprint != (math32.Vec3{}) {
		s.layFootprint(spec, c)
	}
}

// layFootprint follows a wheel's support with a damper at each end of its tread. A force at one point would spin a slat
// that rocks on a ridge, since its lever is so short that the wheel hardly has to sink. Each has a quarter of the wheel's
// damping, so together they add half to it.
func (s *scratch) layFootprint(spec *wheelSpec, c *contact) {
	out := &s.support
	*out = core.Support{Ground: out.Ground, Normal: out.Normal, Damping: out.Damping / 4, Stroke: out.Stroke, Gap: math.Inf(1), MaxForce: math.Inf(1)}
	for i, side := range [2]float32{-1, 1} {
		s.put(&out.Point, c.point.AddScaled(c.footprint, side))
		s.give(spec.key ^ 1<<(61+i)) // the low bits still tell the wheels apart
	}
}

// turn fills in s.rim. The wheels of a track share it by their loads.
func (s *scratch) turn(spec *wheelSpec, w *wheel, c *contact) {
	t, mass := &s.turning[spec.shaft], s.shafts[spec.shaft].mass
	if w.share = 1 / t.wheels; t.load > 0 {
		w.share = c.load / t.load
	}
	part := func(x float32) float64 { return float64(math32.Clamp(x*w.share, -1e14, 1e14)) }
	s.rim = core.Rim{Mass: part(mass), Speed: float64(t.speed), MinForce: part(t.drive - t.brake), MaxForce: part(t.drive + t.brake)}
	if mass == 0 && c.ground != nil && c.ground.debris {
		s.rim.Mass = part(float32(usualRim * s.body.Mass))
	}
	net := math32.Abs(t.drive) - t.brake
	if mass > 0 || c.ground == nil || net <= 0 || net < 0.98*t.limit && !c.ground.debris {
		return
	}
	// A wheel without mass that breaks loose would spin without bound, and lose all its side grip at once. So its drive
	// is a motor, which goes only so much faster than the road.
	sign, road, slip := t.drive/math32.Abs(t.drive), c.speed, float32(wheelspin*spec.radius)
	if c.ground.debris {
		road, slip = s.velocityAt(c.point).Sub(s.roadVelocity()).Dot(c.forward), float32(debrisSpeed*spec.radius/2)
	}
	if sign*road < 0 {
		net += float32(2 * t.brake)
	}
	slip += float32(net * float32(2*len(s.wheels)) * s.dt / float32(s.body.Mass)) // what the chassis can gain meanwhile
	if !c.ground.debris {
		slip += float32(0.2 * math32.Abs(road))
	}
	s.rim.Target = float64(math32.Clamp(road+float32(sign*slip), -maxSpeed, maxSpeed))
	s.rim.MinForce, s.rim.MaxForce = part(math32.Min(sign*net, 0)), part(math32.Max(sign*net, 0))
}

// roadVelocity returns that of the first ground under a wheel that is not debris.
func (s *scratch) roadVelocity() math32.Vec3 {
	for i := range s.contacts {
		if c := &s.contacts[i]; c.ground != nil && !c.ground.debris {
			return c.groundVelocity
		}
	}
	return math32.Vec3{}
}
