package character

import (
	"github.com/skerry-physics/skerry/core"
	"github.com/skerry-physics/skerry/internal/geometry/math32"
	"github.com/skerry-physics/skerry/shape"
)

const (
	// slides is the most surfaces that one move follows. Three make a corner.
	slides = 5
	// grazing is the sine of the angle under which a move counts as going along a surface.
	grazing = 1e-4
	// perch is the least Y of the normal at which the character still rests on an edge.
	perch = 0.05
)

// gait says how a move treats what it meets.
type gait uint8

const (
	flying   gait = iota // it slides along everything
	walking              // ground lifts it without slowing it, and whatever is steeper is as good as upright
	carried              // as flying, but it passes driven bodies and its own ground, which have been allowed for
	shunted              // as carried, but the body that it stands on is solid, since that may have walls too
	escaping             // as flying, but it passes other characters, who then make room
	sounding             // as flying, but it passes debris
)

// passes reports whether a move that is neither flying nor walking goes through a body.
func (m *mover) passes(b *body, how gait) bool {
	switch {
	case how == escaping:
		return b.role == guided
	case how == sounding:
		return b.debris
	case b.id == m.floor:
		return how == carried
	}
	return b.role == driven || b.role == guided && m.standing || b.kinematic && b.id == m.press.body
}

// advance goes as much of a way as is free. It returns the rest, and puts what stopped it in stop.
func (m *mover) advance(from, way math32.Vec3, how gait, stop *hit) (to, rest math32.Vec3, stopped bool) {
	if !(way.Len() > float32(grazing*m.gap)) {
		return from, rest, false
	}
	m.cover(math32.AABB{Min: from, Max: from}.Include(from.Add(way)))
	var h hit
	limit := float32(1)
	for i := range m.obstacles {
		o := &m.obstacles[i]
		b := &m.bodies[o.owner]
		if how >= carried && m.passes(b, how) {
			continue
		}
		share, ok := m.cast(o, from, way, limit, &h)
		switch {
		case !ok:
			continue
		case b.role == loose && h.distance < float32(-2*m.skin), b.role >= loose && (how == carried || how == shunted) && m.overtook(&h, way.Scale(share)):
			continue
		case how == walking && h.distance < -m.skin && h.normal.Y <= -m.level: // under a crusher, it can crawl out
			continue
		case m.swallowed(&h):
			continue
		}
		limit, *stop, stopped = share, h, true
	}
	if b := m.bodies; stopped && b[stop.owner].role == guided && !b[stop.owner].asleep {
		limit = float32(limit / 2) // the other may be taking the other half
	}
	return from.AddScaled(way, limit), way.Scale(1 - limit), stopped
}

// overtook reports whether a body that was met after a way had begun the tick beyond the character. Like one that overlaps
// it deeply, it has moved over the place from which the solver has taken the character's body.
func (m *mover) overtook(h *hit, way math32.Vec3) bool {
	return h.distance+h.normal.Dot(m.bodies[h.owner].velocityAt(h.point).Scale(m.dt).Sub(way)) < float32(-2*m.skin)
}

// slide goes a way, along whatever it meets, which it adds to met.
func (m *mover) slide(from, way math32.Vec3, how gait) (to math32.Vec3, blocked bool) {
	var room [slides]math32.Vec3
	walls, wanted := room[:0], way
	for range slides {
		var h hit
		var stopped bool
		if from, way, stopped = m.advance(from, way, how, &h); !stopped {
			break
		}
		m.met = append(m.met, h)
		normal := h.normal
		if how == walking && normal.Y >= m.level {
			way.Y = -flat(way).Dot(normal) / normal.Y
			continue
		}
		if how == carried && !m.standing && normal.Y >= m.level && m.bodies[h.owner].role == fixed && m.press.body == (core.BodyID{}) {
			break // it has landed, and nothing is shoving it on
		}
		if how == walking {
			way, normal = flat(way), flat(normal).UnitOr(flat(wanted).UnitOr(normal).Neg())
		}
		walls = append(walls, normal)
		if way = deflected(way, walls); way.Dot(wanted) <= 0 {
			break
		}
	}
	return from, len(walls) > 0
}

// deflected returns the vector nearest to v that goes into none of some surfaces: v itself, its part along one of them,
// its part along the crease of two, or zero.
func deflected(v math32.Vec3, normals []math32.Vec3) (best math32.Vec3) {
	slack := float32(-grazing * v.Len())
	clear := func(v math32.Vec3) bool {
		for _, normal := range normals {
			if v.Dot(normal) < slack {
				return false
			}
		}
		return true
	}
	into := false
	for _, normal := range normals {
		if depth := v.Dot(normal); depth < 0 {
			if along := v.AddScaled(normal, -depth); clear(along) {
				return along
			}
			into = true
		}
	}
	if !into {
		return v
	}
	for i, first := range normals {
		for _, second := range normals[:i] {
			crease := first.Cross(second).UnitOr(math32.Vec3{})
			if along := crease.Scale(v.Dot(crease)); along.Dot(along) > best.Dot(best) && clear(along) {
				best = along
			}
		}
	}
	return best
}

// settle lowers the character on to ground that is within drop metres, if there is any that it can stand on, and makes
// that its ground.
func (m *mover) settle(from math32.Vec3, drop float32) (feet math32.Vec3, ok bool) {
	feet, _, stopped := m.advance(from, math32.Vec3{Y: -drop}, flying, &m.ground)
	if !stopped || m.footing(&m.ground) {
		return feet, stopped
	}
	// At the foot of a steep slope, the floor is only a hair further than the slope.
	m.normals = m.normals[:0]
	for i := range m.obstacles {
		if h := (hit{}); m.within(&m.obstacles[i], feet, float32(3*m.gap), &h) {
			if len(m.normals) < mostTouches {
				m.normals = append(m.normals, h.normal)
			}
			if m.footing(&h) {
				m.ground = h
				return feet, true
			}
		}
	}
	// Steep sides hold it between them as ground would whose normal is the sum of their pushes.
	m.ground.normal = deflected(math32.Vec3{Y: -1}, m.normals).Add(math32.Vec3{Y: 1}).UnitOr(math32.Vec3{})
	return feet, m.ground.normal.Y >= m.level
}

// footing gives a hit the normal of the ground there, and reports whether that is level enough. On an edge the character
// has a normal of its own, so a ray looks at the surface just beyond.
func (m *mover) footing(h *hit) bool {
	if h.normal.Y >= m.level || h.normal.Y < perch {
		return h.normal.Y >= m.level
	}
	inside := float32(3 * m.gap)
	above, rise := h.point.AddScaled(flat(h.normal).UnitOr(math32.Vec3{}), -inside), float32(2*inside)/m.level
	above.Y += rise
	var found bool
	h.normal, found = m.surfaceBelow(above, float32(2*rise))
	return found && h.normal.Y >= m.level
}

// stepOver tries to go up, across and down. It succeeds on ground that is low enough, and further along than blocked.
func (m *mover) stepOver(way, blocked math32.Vec3) (feet math32.Vec3, ok bool) {
	met := len(m.met)
	// However slowly it walks, it has to get far enough over an edge to rest on it.
	heading, highest := way.UnitOr(math32.Vec3{}), m.foothold+m.stepUp+m.gap
	raised, _, _ := m.advance(m.feet, math32.Vec3{Y: highest + m.gap}, flying, new(hit))
	across, _ := m.slide(raised, heading.Scale(math32.Max(way.Len(), float32(6*m.gap))), walking)
	if m.met = m.met[:met]; across.Sub(blocked).Dot(heading) < float32(m.gap/2) {
		return feet, false
	}
	feet, ok = m.settle(across, across.Y-m.feet.Y+float32(4*m.gap))
	return feet, ok && m.ground.point.Y-m.feet.Y <= highest
}

// free moves the character out of whatever overlaps it. It slides out, so nothing can push it into anything else, but
// ground lifts it whatever is overhead. What is left crushes it.
func (m *mover) free() {
	for pass := 0; ; pass++ {
		var h, held hit
		found := m.deepest(&h, &held)
		if found && pass < slides && m.leave(&h) {
			m.freed = true
			continue
		}
		if held.distance < 0 {
			m.crush(&held)
		}
		if found {
			m.crush(&h)
		}
		return
	}
}

// leave moves the character out of one overlap, and reports whether it got anywhere.
func (m *mover) leave(h *hit) bool {
	from, out := m.feet, m.gap-h.distance
	if m.met = append(m.met, *h); m.bodies[h.owner].role == guided {
		out, m.c.jostled = float32(out/2), m.bodies[h.owner].id
	}
	if h.normal.Y >= m.level {
		m.feet.Y += out / h.normal.Y
		return true
	}
	m.feet, _ = m.slide(from, h.normal.Scale(out), escaping)
	return m.feet.Sub(from).Len() >= float32(m.gap/4)
}

// deepest finds the overlap that the character should get out of first, and the deepest of those that it has to stay in:
// what presses it on to its ground, or has swallowed it.
func (m *mover) deepest(worst, held *hit) (found bool) {
	var h hit
	m.cover(math32.AABB{Min: m.feet, Max: m.feet})
	for i := range m.obstacles {
		o, reach := &m.obstacles[i], float32(m.gap/2)
		b := &m.bodies[o.owner]
		switch {
		case b.role == loose && b.id != m.floor: // which gives way is a matter of mass
			continue
		case b.role == guided && m.c.jostled != core.BodyID{}: // the other does the rest
			continue
		case b.role == guided:
			reach = -m.skin
		}
		switch {
		case !m.within(o, m.feet, reach, &h) || b.role == loose && h.normal.Y < m.level:
		case m.standing && h.normal.Y <= -m.level || m.swallowed(&h):
			if m.met = append(m.met, h); h.distance < held.distance {
				*held = h
			}
		case !found || m.sooner(&h, worst):
			*worst, found = h, true
		}
	}
	return found
}

// sooner puts ground before any other overlap, since the character may never get out of that one, and then the deeper.
func (m *mover) sooner(h, other *hit) bool {
	if ground := h.normal.Y >= m.level; ground != (other.normal.Y >= m.level) {
		return ground
	}
	return h.distance < other.distance
}

// fits reports whether there is room for a character where it stands, once its ground has lifted it.
func (m *mover) fits(c *Character, own *shape.Shape, w *core.World) bool {
	m.begin(c, colliderOf(own), w, 0)
	m.cover(math32.AABB{Max: math32.Vec3{Y: m.radius}})
	var feet math32.Vec3
	var h hit
	for i := range m.obstacles {
		if m.within(&m.obstacles[i], feet, 0, &h) && h.normal.Y >= m.level && h.point.Y < m.radius {
			feet.Y -= h.distance / h.normal.Y
		}
	}
	m.cover(math32.AABB{Min: feet, Max: feet})
	for i := range m.obstacles {
		o, allowed := &m.obstacles[i], m.gap
		if m.bodies[o.owner].role >= loose { // those rest on the body, within the capsule
			allowed += m.skin
		}
		if m.within(o, feet, -allowed, &h) {
			return false
		}
	}
	return true
}
