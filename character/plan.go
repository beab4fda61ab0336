package character

import (
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/skerry-physics/skerry/core"
	"github.com/skerry-physics/skerry/internal/geometry/math32"
	"github.com/skerry-physics/skerry/shape"
)

// mover takes a character through one tick, in the frame of its surroundings. Each worker has one.
type mover struct {
	surroundings
	progress
	met          []hit // what has stopped or pushed it
	near, pushed []hit
	normals      []math32.Vec3
}

// progress is how far the tick has got.
type progress struct {
	c        *Character
	was, now *moment

	gravity, pace     math32.Vec3
	feet, drift, skid math32.Vec3 // skid is motion.Slide
	stride            math32.Vec3 // m/s at which it has walked

	standing bool
	floor    core.BodyID // that it stood on, or zero
	foothold float32     // m from its feet up to where they touch that
	ground   hit         // that it ends on

	jolted, freed bool
	recoil        float32 // m/s of its jump
}

// Plan works out the character's tick, which [Character.Act] then takes.
//
// Errors of the world are dropped here and below: they mean that a body has gone, or that a value has left its range,
// and then the call finds nothing or does nothing.
func (c *Character) Plan(w *core.World, dt float64, worker *core.Worker) {
	body, err := w.State(c.Body())
	if c.planned, c.committed = err == nil, false; !c.planned {
		return
	}
	m := core.ScratchOf[mover](worker)
	m.start(c, w, float32(dt))
	jolt, shift := m.shove(&body)
	ride, slip := m.ride(jolt, shift)
	m.foresee(ride.Add(slip))
	if m.standing {
		m.followGround(ride, slip)
	} else {
		m.fly(ride)
	}
	m.walk()
	m.finish()
	m.planSupports()
	m.noteTouches()
	if !m.now.finite() || !inSpace(m.now) {
		// It has come to the end of space, as after half a day's fall, and stays where it last was.
		m.now.motion, c.supports = motion{Position: m.was.Position, Centre: m.was.Centre, Rotation: m.was.Rotation}, c.supports[:0]
	}
}

func inSpace(m *moment) bool {
	const fastest = 10 * maxSpeed
	return max(math.Abs(m.Centre[0]), math.Abs(m.Centre[1]), math.Abs(m.Centre[2])) <= maxCoordinate && m.Sent.Dot(m.Sent) <= fastest*fastest
}

// Commit takes the planned tick on a worker, if that involves nothing but the character and its body.
func (c *Character) Commit(w *core.World, dt float64, worker *core.Worker) {
	if !c.planned || len(c.supports) > 0 || c.jostled != (core.BodyID{}) {
		return
	}
	if to := c.guidance(); worker.Guide(w, c.Body(), &to) {
		c.planned, c.committed = false, true
		c.endTick(dt)
	}
}

// Act takes the planned tick, unless Commit has. If it has no plan, or has been changed since, it makes one first.
func (c *Character) Act(w *core.World, dt float64) {
	if c.committed {
		c.committed = false
		return
	}
	if !c.planned {
		if c.Plan(w, dt, c.ownWorker()); !c.planned {
			return
		}
	}
	if c.planned = false; w.Guide(c.Body(), c.guidance()) != nil {
		if body, err := w.Body(c.Body()); err != nil || body.Disabled || c.fitBody(w, nil) != nil || w.Guide(c.Body(), c.guidance()) != nil {
			return
		}
	}
	if c.jostled != (core.BodyID{}) {
		_ = w.Wake(c.jostled)
	}
	for i := range c.supports {
		s := &c.supports[i]
		if _ = w.SetSupport(s.body, s.key, &s.Support); s.body != c.Body() {
			_ = w.Wake(s.body) // however slowly it is pushed
		}
	}
	c.endTick(dt)
}

func (c *Character) guidance() core.Guidance {
	m := c.next()
	return core.Guidance{Pose: core.Pose{Position: m.Centre, Rotation: math32.WidenQuat(m.Rotation)}, LinearVelocity: math32.Widen(m.Sent), Restless: c.restless}
}

func (c *Character) endTick(dt float64) {
	if c.present, c.Leap, c.Stirred = 1-c.present, 0, false; c.scripted() {
		c.followScript(dt)
	}
}

func (c *Character) ownWorker() *core.Worker {
	if c.worker == nil {
		c.worker = new(core.Worker)
	}
	return c.worker
}

func (m *mover) start(c *Character, w *core.World, dt float32) {
	var own *shape.Shape
	if c.Settings.shaped() {
		body, _ := w.AsNeighbour(c.Body())
		own = body.Shape
	}
	m.begin(c, colliderOf(own), w, dt)
	m.met, c.jostled = m.met[:0], core.BodyID{}
	m.progress = progress{c: c, was: c.now(), now: c.next(), gravity: math32.Vec3{Y: float32(-c.Settings.Gravity)}}
	if !c.Settings.OwnGravity {
		m.gravity = m.local(math32.Narrow(w.Gravity()))
	}
	m.pace, m.drift, m.skid = flat(m.local(c.Pace)), m.local(m.was.Drift), flat(m.local(m.was.Slide))
	if m.now.motion = (motion{Rotation: m.was.Rotation}); m.was.Crusher != 0 {
		m.recallPress()
	}
}

// shove returns what the solver and the user have done to the body: the change of its velocity, and of its position.
func (m *mover) shove(body *core.BodyState) (jolt, shift math32.Vec3) {
	jolt = m.local(math32.Narrow(body.LinearVelocity).Sub(m.was.Sent))
	shift = m.local(between(&m.was.Centre, &body.Position).AddScaled(m.was.Sent, -m.dt))
	if m.jolted = jolt != (math32.Vec3{}) || shift.Len() > m.gap; !m.jolted || m.was.Thrown {
		return math32.Vec3{}, math32.Vec3{}
	}
	return jolt, shift
}

// ride brings the velocities up to date, and returns how far the ground has taken the character and how far it has
// slipped over that. If it is in the air by now, the first is its flight.
func (m *mover) ride(jolt, shift math32.Vec3) (ride, slip math32.Vec3) {
	id, coasted := core.BodyIDFromUint64(m.was.Ground), m.drift.Add(m.skid).Scale(m.dt).Add(shift)
	if !m.world.HasBody(id) {
		m.drift.Y, m.skid = m.drift.Y+jolt.Y, m.skid.Add(flat(jolt))
		return m.fall(coasted), slip
	}
	ground, _ := m.world.State(id)
	point, belt := moved(&m.origin, m.was.Foothold), m.local(m.was.Belt)
	// Both ends are rounded alike, so ground that is still moves nobody.
	frame, velocity := math32.NarrowQuat(ground.Rotation), belt
	way := frame.Rotate(m.was.Anchor.Sub(frame.Unrotate(between(&ground.Position, &point))))
	if ground.LinearVelocity != (mgl64.Vec3{}) || ground.AngularVelocity != (mgl64.Vec3{}) {
		own, _ := m.world.VelocityAt(id, moved(&point, way))
		velocity = velocity.Add(m.local(math32.Narrow(own)))
	}
	ride = m.local(way).AddScaled(belt, m.dt)

	rise, own := jolt.Y, m.drift.Add(m.skid).Add(jolt)
	switch {
	case !m.was.Held:
		slip, m.skid = m.skid.Scale(m.dt).Add(flat(shift)), m.skid.Add(flat(jolt))
	case m.sticks(): // the solver has worked out friction
		rise, m.skid = 0, math32.Vec3{}
	case m.was.Borne:
		rise, slip, m.skid = own.Y-velocity.Y, flat(coasted.Sub(ride)), flat(own.Sub(velocity))
	default: // on ground that went on as before, since no jerk of that throws a character
		rise, slip, m.skid = own.Y-m.drift.Y, flat(coasted.AddScaled(m.drift, -m.dt)), flat(own.Sub(m.drift))
	}
	if m.was.Borne {
		m.drift = own.Sub(m.skid)
	} else {
		m.drift = velocity
		m.drift.Y += math32.Max(rise, 0)
	}

	// It stays down unless it would rise by more than its skin.
	if m.c.Leap > 0 || rise > 0 && float32(rise*rise) > float32(-2*m.gravity.Y)*m.skin {
		m.drift.Y, m.recoil = math32.Max(m.drift.Y, velocity.Y)+m.c.Leap, m.c.Leap
		return m.fall(m.drift.Add(m.skid).Scale(m.dt)), math32.Vec3{}
	}
	m.standing, m.floor, m.foothold = true, id, m.was.Foothold.Dot(m.c.Settings.Up)
	return ride, slip
}

// fall adds a tick of gravity to the drift, and to the way that the character would go without it.
func (m *mover) fall(way math32.Vec3) math32.Vec3 {
	gain := m.gravity.Scale(m.dt)
	m.drift = m.drift.Add(gain)
	return way.AddScaled(gain, float32(m.dt/2))
}

// drop returns how far down the ground may be after a way across it. The steepest slope falls by no more.
func (m *mover) drop(across float32) float32 { return m.stepDown + across/m.level + float32(4*m.gap) }

// foresee gathers what an ordinary tick can reach.
func (m *mover) foresee(way math32.Vec3) {
	step := m.pace.Scale(m.dt)
	box := math32.AABB{}.Include(way).Include(way.Add(step))
	if !m.standing { // for debris that the body would land on in the next tick
		box = box.Include(way.Add(step).Scale(2).AddScaled(m.gravity, float32(m.dt*m.dt)))
	}
	box = box.Grow(float32(8 * m.gap))
	box.Min.Y, box.Max.Y = box.Min.Y-m.drop(step.Len()+flat(way).Len()), box.Max.Y+m.stepUp+m.radius
	m.cover(box)
}

func (m *mover) followGround(ride, slip math32.Vec3) {
	m.carry(ride)
	if slip != (math32.Vec3{}) {
		met := len(m.met)
		m.feet, _ = m.slide(m.feet, slip, walking)
		m.normals = m.normals[:0]
		for _, h := range m.met[met:] {
			if !m.yields(&m.bodies[h.owner]) && h.normal.Y < m.level {
				m.normals = append(m.normals, flat(h.normal).UnitOr(math32.Vec3{}))
			}
		}
		m.skid = deflected(m.skid, m.normals)
	}
	m.stride = slip // until it walks
}

// yields reports whether the solver is to take away the velocity that goes into a body, and give that its share.
func (m *mover) yields(b *body) bool {
	return b.role == loose || b.role == guided && m.skid != math32.Vec3{}
}

// fly carries the character through the air, or down a slope that is too steep, until it lands.
func (m *mover) fly(way math32.Vec3) {
	if m.carry(way); len(m.met) == 0 && !m.dynamic { // the solver may have stopped it on one
		return
	}
	own := m.drift.Add(m.skid)
	if feet, ok := m.settle(m.feet, float32(4*m.gap)); ok {
		if ground := &m.ground; own.Sub(m.bodies[ground.owner].velocityAt(ground.point)).Dot(ground.normal) <= 0 {
			m.feet, m.standing, m.foothold = feet, true, ground.point.Y-feet.Y
			return
		}
	}
	var frame math32.Vec3
	m.normals = m.normals[:0]
	for _, h := range m.met {
		b := &m.bodies[h.owner]
		if h.normal.Y >= perch {
			m.now.Stance = OnSlope
		}
		if b.role == driven {
			frame = b.velocityAt(h.point)
		}
		if !m.yields(b) && len(m.normals) < mostTouches {
			m.normals = append(m.normals, h.normal)
		}
	}
	own = deflected(own.Sub(frame), m.normals).Add(frame)
	m.skid = flat(deflected(m.skid, m.normals))
	m.drift = own.Sub(m.skid)
}

// walk moves the character across, and keeps it on the ground if it was there and can be.
func (m *mover) walk() {
	from, way, slipped, met := m.feet, m.pace.Scale(m.dt), m.stride.Len(), len(m.met)
	end, blocked := m.slide(from, way, walking)
	stepped := false
	if blocked && m.standing && m.stepUp > 0 {
		var top math32.Vec3
		if top, stepped = m.stepOver(way, end); stepped {
			end, m.met = top, m.met[:met]
		}
	}
	if m.feet, m.stride = end, flat(end.Sub(from)).Scale(1/m.dt); m.standing && !stepped {
		if end, m.standing = m.settle(end, m.drop(way.Len()+slipped)); m.standing {
			m.feet = end
		}
	}
}

// finish writes down where the character has ended.
func (m *mover) finish() {
	now := m.now
	now.Position, now.Velocity = m.place(m.feet), m.global(m.feet).Scale(1/m.dt)
	if now.Centre = m.c.centre(now.Position); m.standing {
		m.stand()
	}
	now.Drift, now.Slide = m.global(m.drift), m.global(m.skid)
	// On dynamic ground the body has the character's own speed, so its timer can be left to decide.
	m.c.restless = m.pace != math32.Vec3{} || m.freed || m.feet.Len() > float32(0.01*m.gap) && !m.bears()
}

// bears reports whether the character is on ground that feels its weight.
func (m *mover) bears() bool {
	return m.standing && m.bodies[m.ground.owner].role >= loose && m.c.Settings.Mass > 0
}

func (m *mover) stand() {
	now, b := m.now, &m.bodies[m.ground.owner]
	var belt math32.Vec3
	if m.world.HasContactCallback() {
		belt = m.local(math32.Narrow(m.respond(&m.ground).SurfaceVelocity))
		belt = belt.AddScaled(m.ground.normal, -belt.Dot(m.ground.normal))
	}
	own, velocity := m.drift.Add(m.skid), b.velocityAt(m.ground.point).Add(belt)
	if b.id != m.floor { // on new ground, only a shove goes on
		relative := flat(own.Sub(velocity))
		m.skid = relative.UnitOr(relative).Scale(math32.Min(relative.Len(), m.skid.Len()))
	}
	if m.drift = velocity; m.bears() {
		m.drift = own.Sub(m.skid)
	}
	if speed := m.skid.Len(); speed > 0 && !m.was.Held {
		m.skid = m.skid.Scale(math32.Max(1+float32(m.grip()*m.gravity.Y)*m.dt/speed, 0))
	}

	now.Stance, now.Ground, now.GroundNormal = OnGround, b.id.Uint64(), m.global(m.ground.normal)
	now.Foothold, now.GroundVelocity, now.Belt = m.global(m.ground.point.Sub(m.feet)), m.global(velocity), m.global(belt)
	point := moved(&now.Position, now.Foothold)
	now.Anchor = b.rotation.Unrotate(between(&b.position, &point))
	if b.angular.Y != 0 && b.id == m.floor && (b.role == driven || m.outweighs(b.id)) {
		now.Rotation = math32.FromRotationVector(m.c.Settings.Up.Scale(float32(b.angular.Y * m.dt))).Mul(now.Rotation).Unit()
	}
}

// grip returns the friction between the character and its ground.
func (m *mover) grip() float32 { return float32(m.respond(&m.ground).Friction) }

// noteTouches lists the ground, what the character pushes, and what it has met.
func (m *mover) noteTouches() {
	if m.standing {
		m.touch(&m.ground, false)
	}
	for i := range m.pushed {
		m.touch(&m.pushed[i], true)
	}
	for i := range m.met {
		m.touch(&m.met[i], false)
	}
}

func (m *mover) touch(h *hit, pushed bool) {
	b, now := &m.bodies[h.owner], m.now
	child, triangle := b.shape.Source(h.child)
	id := b.id.Uint64()
	if now.Touches == mostTouches || slices.ContainsFunc(now.touched(), func(t touch) bool { return t.Body == id && t.Child == child && t.Triangle == triangle }) {
		return
	}
	began := !slices.ContainsFunc(m.was.touched(), func(t touch) bool { return t.Body == id })
	now.touches[now.Touches] = touch{id, child, triangle, b.shape.MaterialIndex(h.child), m.global(h.point.Sub(m.feet)), m.global(h.normal), began, pushed}
	now.Touches++
}
