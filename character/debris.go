package character

import "github.com/skerry-physics/skerry/internal/geometry/math32"

// A rigid body that lands on the edge of a far lighter one flips it like a tiddlywink, at many times its own speed. A
// person does not, having knees and broad soles. This file gives a character both.

// cushion returns the m/s of its fall that the character keeps from its body, so that only its feet reach debris that
// lies on the ground. Those then pass the momentum on over a few ticks. Debris in mid-air has nothing to be levered
// against, and is simply hit.
func (m *mover) cushion(velocity math32.Vec3) (speed float32) {
	var h hit
	for i := range m.obstacles {
		o := &m.obstacles[i]
		b := &m.bodies[o.owner]
		if !b.debris {
			continue
		}
		fastest := velocity.Sub(b.linear).Len() + float32(b.angular.Len()*b.shape.Bounds.Half().Len())
		if !m.within(o, m.feet, float32(fastest*m.dt), &h) || h.normal.Y < perch {
			continue
		}
		relative, room := velocity.Sub(b.velocityAt(h.point)), math32.Max(h.distance+float32(m.skin/2), 0)
		excess := (-relative.Dot(h.normal) - room/m.dt) / h.normal.Y
		speed = math32.Max(speed, math32.Min(excess, b.linear.Y-velocity.Y))
	}
	if speed == 0 {
		return 0
	}
	if _, _, lying := m.advance(m.feet, math32.Vec3{Y: -float32(m.height/2) - float32(speed*m.dt)}, sounding, &h); !lying {
		return 0
	}
	return speed
}

// tread returns where the feet press on debris that they touch at a point. They cover a radius of it from each end, so a
// stone or a slat is held by its centre, and only a longer plank can be a lever.
func (m *mover) tread(b *body, point math32.Vec3) math32.Vec3 {
	turn, half := m.upright.Inverse().Mul(b.rotation), b.shape.Bounds.Half()
	room := half.Sub(math32.Splat(m.radius)).Max(math32.Vec3{})
	return b.centre.Add(turn.Rotate(turn.Unrotate(point.Sub(b.centre)).Min(room).Max(room.Neg())))
}
