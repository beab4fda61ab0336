package character

import (
	"cmp"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/skerry-physics/skerry/core"
	"github.com/skerry-physics/skerry/internal/geometry/convex"
	"github.com/skerry-physics/skerry/internal/geometry/math32"
)

// The character's body has real contacts with dynamic bodies that run into it, and none with anything else. While such
// a body is near, or under its feet, supports tell the solver the rest:
//
//	weight   a constant force on the body
//	feet     a stop along up, with friction, where it stands; a round end would squeeze small things out sideways
//	walls    a stop for each side on which it could be pressed against something
//	pushes   a stop that moves at the walking speed, and bears no more than its strength
//
// So a character that meets nothing dynamic costs the solver nothing.

type support struct {
	core.Support
	body core.BodyID
	key  uint64
}

// The places of a character's supports among its keys.
const (
	feetKey = iota
	weightKey
	pushKey // on the body that is pushed
	jumpKey // likewise
	firstWallKey

	mostWalls = 3
)

// key is unlike those of other characters, and unlike the small numbers that other actions may choose.
func (m *mover) key(place int) uint64 {
	return 1<<63 | uint64(uint32(m.self.Uint64()))<<8 | uint64(place)
}

func (m *mover) add(body core.BodyID, place int, s core.Support) {
	m.c.supports = append(m.c.supports, support{s, body, m.key(place)})
}

func (m *mover) wide(v math32.Vec3) mgl64.Vec3 { return math32.Widen(m.global(v)) }

// sticks reports whether the feet kept their place on the ground in the solver.
func (m *mover) sticks() bool {
	feet, _ := m.world.SupportState(m.self, m.key(feetKey))
	return feet.Load > 0 && !feet.Sliding && !m.was.Thrown
}

// outweighs reports whether a body is dynamic, and at least as heavy as the character.
func (m *mover) outweighs(id core.BodyID) bool {
	body, _ := m.world.MassOf(id)
	return body.Mass >= m.c.Settings.inertia()
}

func (m *mover) planSupports() {
	m.c.supports, m.near, m.pushed = m.c.supports[:0], m.near[:0], m.pushed[:0]
	if m.jolted || m.dynamic {
		pressed := m.lookAround()
		m.shortenStride()
		if m.standing {
			m.planFeet(pressed)
		}
		if pressed {
			m.planWalls()
		}
		m.planPushes()
	}
	m.planRecoil()
	velocity := m.drift.Add(m.skid).Add(m.stride)
	if m.dynamic && (!m.standing || m.bears()) {
		velocity.Y += m.cushion(velocity)
	}
	m.now.Sent = m.global(velocity)
}

// lookAround lists the dynamic bodies within reach, and reports whether one may be about to press on the character.
func (m *mover) lookAround() (pressed bool) {
	var h hit
	m.cover(math32.AABB{Min: m.feet, Max: m.feet})
	for i := range m.obstacles {
		o := &m.obstacles[i]
		b := &m.bodies[o.owner]
		if b.role < loose {
			continue
		}
		if m.within(o, m.feet, m.reach, &h) {
			m.near, pressed = append(m.near, m.lowest(o, h)), pressed || m.yields(b) && (!b.asleep || b.role == guided)
		}
	}
	return pressed || m.jolted
}

// lowest moves a hit on an upright side down to the character's axis at its lower end, so that a push does not tip the body over.
func (m *mover) lowest(o *obstacle, h hit) hit {
	if low := m.feet.Y + m.radius; math32.Abs(h.normal.Y) < perch && (h.point.Y > low || !m.round) && o.solid != nil {
		from := math32.V(m.feet.X, low, m.feet.Z)
		length := m.girth + h.distance + m.skin
		if t, _, met := convex.Ray(o.solid, o.pose.Unapply(from), o.pose.Rotation.Unrotate(h.normal.Neg()), length); met {
			h.point = from.AddScaled(h.normal, -t)
		}
	}
	return h
}

// shortenStride keeps the body from walking into a dynamic one, which it would hit with more than its strength.
func (m *mover) shortenStride() {
	for _, h := range m.near {
		b := &m.bodies[h.owner]
		room := math32.Max(h.distance, 0) + float32(m.skin/2) + float32(h.normal.Dot(m.drift.Add(m.skid).Sub(b.velocityAt(h.point)))*m.dt)
		if b.role == guided {
			room = float32(h.distance / 2)
		}
		if closing := float32(-h.normal.Dot(m.stride) * m.dt); closing > math32.Max(room, float32(m.gap/8)) {
			m.stride = m.stride.Scale(math32.Max(room, 0) / closing)
		}
	}
}

func (m *mover) planFeet(pressed bool) {
	b := &m.bodies[m.ground.owner]
	feet := core.Support{Ground: b.id, Point: m.place(m.ground.point), Normal: math32.Widen(m.c.Settings.Up)}
	switch {
	case m.bears() || pressed && b.role < loose:
		grip := float64(m.grip())
		feet.MaxForce, feet.Grip, feet.SurfaceVelocity = math.Inf(1), [2]float64{grip, grip}, math32.Widen(m.global(m.stride).Add(m.now.Belt))
		if m.now.Borne = m.bears(); !m.now.Borne {
			feet.Ground, feet.SurfaceVelocity = core.BodyID{}, m.wide(m.stride.Add(m.drift))
		} else if b.debris {
			feet.Point = m.place(m.tread(b, m.ground.point))
		}
		m.add(m.self, feetKey, feet)
		m.add(m.self, weightKey, core.Support{
			Point: m.now.Centre, Normal: m.wide(m.gravity.UnitOr(math32.Vec3{})), Force: float64(m.gravity.Len()) * m.c.Settings.inertia(),
			Stroke: math.Inf(1), Gap: math.Inf(1), MaxForce: math.Inf(1),
		})
		m.now.Held = true
	case b.role >= loose: // it bears nothing, but the two sleep and wake together
		m.add(m.self, feetKey, feet)
	}
}

// planWalls takes the nearest walls that face different ways. The rest are mostly the edges of their triangles.
func (m *mover) planWalls() {
	reach, first := m.reach+float32(m.skid.Len()*m.dt), len(m.near)
	m.cover(math32.AABBAround(m.feet, math32.Splat(reach)))
	for i := range m.obstacles {
		if o := &m.obstacles[i]; m.bodies[o.owner].role != loose {
			if h := (hit{}); m.within(o, m.feet, reach, &h) && (!m.standing || h.normal.Y < m.level && h.point != m.ground.point) {
				m.near = append(m.near, h)
			}
		}
	}
	walls := m.near[first:]
	slices.SortStableFunc(walls, func(a, b hit) int { return cmp.Compare(a.distance, b.distance) })
	m.near, m.normals = m.near[:first], m.normals[:0]
	for _, h := range walls {
		const alike = 0.7
		if len(m.normals) == mostWalls || slices.ContainsFunc(m.normals, func(n math32.Vec3) bool { return n.Dot(h.normal) > alike }) {
			continue
		}
		m.add(m.self, firstWallKey+len(m.normals), core.Support{
			Ground: m.bodies[h.owner].id, Point: m.place(h.point), Normal: m.wide(h.normal), SurfaceVelocity: m.wide(m.stride),
			Gap: float64(math32.Max(h.distance-m.gap, 0)), MaxForce: math.Inf(1),
		})
		m.normals = append(m.normals, h.normal)
	}
}

// planPushes shares the character's strength among the bodies that have stopped it, for as long as they stay in its way.
func (m *mover) planPushes() {
	for _, h := range m.near {
		b := &m.bodies[h.owner]
		same := func(other hit) bool { return m.bodies[other.owner].id == b.id }
		switch {
		case b.role != loose || m.c.Settings.Strength == 0 || b.id.Uint64() == m.now.Ground:
		case math32.Abs(h.normal.Y) >= m.level || h.normal.Dot(m.pace) >= 0 || slices.ContainsFunc(m.pushed, same):
		case slices.ContainsFunc(m.met, same) || slices.ContainsFunc(m.was.touched(), func(t touch) bool { return t.Pushed && t.Body == b.id.Uint64() }):
			m.pushed = append(m.pushed, h)
		}
	}
	if len(m.pushed) == 0 {
		return
	}
	// Ground that is lighter than the character is taken to be held by what lies under it.
	push := core.Support{SurfaceVelocity: m.wide(m.pace.Add(m.drift)), MaxForce: m.c.Settings.Strength / float64(len(m.pushed))}
	if ground := core.BodyIDFromUint64(m.now.Ground); m.standing && m.outweighs(ground) {
		push.Ground, push.SurfaceVelocity = ground, m.wide(m.pace)
	}
	for _, h := range m.pushed {
		push.Point, push.Normal, push.Gap = m.place(h.point), m.wide(flat(h.normal).UnitOr(math32.Vec3{}).Neg()), float64(math32.Max(h.distance-m.gap, 0))
		m.add(m.bodies[h.owner].id, pushKey, push)
	}
}

// planRecoil gives the ground the momentum of a jump, unless it is so light that it would be shot away.
func (m *mover) planRecoil() {
	ground := core.BodyIDFromUint64(m.was.Ground)
	if m.recoil == 0 || m.c.Settings.Mass == 0 || !m.outweighs(ground) {
		return
	}
	up := m.c.Settings.Up
	m.add(ground, jumpKey, core.Support{
		Point: m.origin.Add(math32.Widen(m.was.Foothold)), Normal: math32.Widen(up.Neg()), SurfaceVelocity: math32.Widen(m.was.GroundVelocity.AddScaled(up, -m.recoil)),
		MaxForce: m.c.Settings.Mass * float64(m.recoil/m.dt),
	})
}
