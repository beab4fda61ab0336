package character

import (
	"github.com/skerry-physics/skerry/core"
	"github.com/skerry-physics/skerry/internal/geometry/math32"
)

// A kinematic body goes where it is told, so one that pins a character has to overlap it. The shortest way out of that
// soon leads through the body, or through what is behind the character. So the character remembers the face that came
// at it, and measures from there until the two have parted.

// press is that face: the points p with normal·p = offset.
type press struct {
	body   core.BodyID // zero for none
	normal math32.Vec3
	offset float32 // m
}

// front returns how far an obstacle reaches along a unit vector.
func (o *obstacle) front(along math32.Vec3) float32 {
	if o.solid == nil {
		return max(along.Dot(o.corners[0]), along.Dot(o.corners[1]), along.Dot(o.corners[2]))
	}
	return reach(o.solid, &o.pose, along)
}

// presses reports whether an obstacle is that face or lies behind it. The rest of its body is as solid as ever.
func (s *surroundings) presses(o *obstacle) bool {
	return s.bodies[o.owner].id == s.press.body && o.front(s.press.normal) <= s.press.offset+s.skin
}

// measurePress corrects a hit on an obstacle that presses, whose seams and sides then count for nothing.
func (s *surroundings) measurePress(o *obstacle, feet math32.Vec3, h *hit) {
	underfoot := h.normal.Y >= s.level && h.distance > -s.skin && h.point.Y-feet.Y < s.skin
	if n := s.press.normal; h.distance < float32(2*s.gap) && !underfoot {
		if distance := s.clearance(o, feet, n); distance < 0 {
			h.distance, h.normal = distance, n
		}
	}
}

// swallowed reports whether the face has passed all of the character, which then has no side of it left to keep to.
func (s *surroundings) swallowed(h *hit) bool {
	return h.distance < 0 && s.bodies[h.owner].id == s.press.body && -h.distance > s.extent(h.normal)+s.extent(h.normal.Neg())-s.skin
}

// pressOf returns the face at a hit.
func (s *surroundings) pressOf(h *hit) press {
	return press{s.bodies[h.owner].id, h.normal, h.normal.Dot(h.point)}
}

// recallPress takes the last tick's face to where its body is now.
func (m *mover) recallPress() {
	id := core.BodyIDFromUint64(m.was.Crusher)
	if body, ok := m.world.AsNeighbour(id); ok {
		normal := m.local(math32.NarrowQuat(body.Rotation).Rotate(m.was.CrusherNormal))
		m.press = press{id, normal, m.was.CrusherOffset + normal.Dot(m.local(between(&m.origin, &body.Position)))}
	}
}

// crush notes an overlap that the character cannot get out of, and keeps the deepest one's face.
func (m *mover) crush(h *hit) {
	b, now := &m.bodies[h.owner], m.now
	if -h.distance <= now.Crushed {
		return
	}
	if now.Crushed = -h.distance; b.role > driven || b.id == m.floor && h.normal.Y >= m.level {
		return
	}
	face := m.press
	if face.body != b.id || face.normal != h.normal {
		face = m.pressOf(h)
	}
	now.Crusher, now.CrusherNormal = b.id.Uint64(), b.rotation.Unrotate(m.global(face.normal))
	now.CrusherOffset = face.offset - face.normal.Dot(m.local(between(&m.origin, &b.position)))
}

// carry takes the character along a way that is not of its own making, and out of whatever overlaps it then.
func (m *mover) carry(way math32.Vec3) {
	var shove math32.Vec3
	if m.driven && m.standing {
		shove = m.shoved(way).Sub(way)
	} else if m.driven {
		way = m.shoved(way)
	}
	met := len(m.met)
	if m.feet, _ = m.slide(m.feet, way, carried); shove != (math32.Vec3{}) {
		m.feet, _ = m.slide(m.feet, shove, shunted)
	}
	for i := met; i < len(m.met) && m.standing; i++ {
		if h := &m.met[i]; m.press.body == (core.BodyID{}) && h.normal.Y <= -m.level { // its ground may lift it on into that
			m.press = m.pressOf(h)
		}
	}
	if m.free(); m.now.Crusher == 0 {
		m.press.body = core.BodyID{}
	}
}

// shoved adds to a way what it takes to keep clear of driven bodies. Between two of them, it keeps clear of the slower.
// None takes it into its ground.
func (m *mover) shoved(way math32.Vec3) math32.Vec3 {
	ride, pinned, furthest := way, m.press.body != core.BodyID{}, float32(-maxSpeed)
	for round := range slides {
		var h hit
		var passed core.BodyID
		if round >= slides-2 { // they leave it no room
			passed = m.press.body
		}
		push, come, ok := m.firstShove(way, passed, &h)
		if !ok {
			break
		}
		if !pinned && come > furthest && h.normal.Y < m.level {
			m.press, furthest = m.pressOf(&h), come
		}
		way, m.met = way.AddScaled(h.normal, push), append(m.met, h)
	}
	if m.standing {
		ground := m.local(m.was.GroundNormal)
		way = way.AddScaled(ground, math32.Max(ride.Sub(way).Dot(ground), 0))
	}
	return way
}

// firstShove finds the driven obstacle that a way meets first. It returns the m along the hit's normal that the way lacks,
// and the m that the body has come. Each has ended its tick, so the character is cast as that body sees it, and cannot
// be missed at any speed.
func (m *mover) firstShove(way math32.Vec3, passed core.BodyID, first *hit) (push, come float32, found bool) {
	var h hit
	limit := float32(1)
	for i := range m.obstacles {
		o := &m.obstacles[i]
		b := &m.bodies[o.owner]
		if b.role != driven || b.id == m.floor || b.id == passed {
			continue
		}
		from := b.velocityAt(m.middle(math32.Vec3{})).Scale(m.dt)
		relative := way.Sub(from)
		if share, ok := m.cast(o, from, relative, limit, &h); ok && !m.swallowed(&h) {
			*first, limit, push, come, found = h, share, float32((share-1)*relative.Dot(h.normal)), from.Dot(h.normal), true
		}
	}
	return push, come, found
}
