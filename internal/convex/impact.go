package convex

import (
	"math"

	"github.com/skerry-physics/skerry/internal/collider"
	"github.com/skerry-physics/skerry/internal/geom"
)

const (
	// impactIterations bounds the searches for closest points in one TimeOfImpact.
	impactIterations = 48
	// planeIterations bounds the cheaper steps between two of them, which reuse a separating plane.
	planeIterations = 24
	// impactPrecision is how far short of its target a sweep may stop, as a fraction of the smaller solid's size.
	impactPrecision = 2e-4
)

// Sweep is the motion of a convex part of a body while time runs from 0 to 1.
type Sweep struct {
	Start       geom.Pose // the body's centre-of-mass frame at time 0
	Local       geom.Pose // the convex in that frame
	Translation geom.Vec3 // of the centre of mass, m
	Turn        geom.Vec3 // rotation vector, in the same frame as Translation; by time t the body has turned geom.Turn(t·Turn)
}

// TimeOfImpact returns the first time at which the distance between two moving solids falls to target, and how they
// lie then, in the frame that a has then. Solids that start nearer give 0. A miss gives 1 and an empty Result.
//
// It advances conservatively, after Mirtich, so it never passes an impact. If it runs out of iterations it reports
// a hit at the time that it has shown to be safe, and the distance in the Result is then still above target.
func TimeOfImpact(a, b *collider.Convex, sweepA, sweepB Sweep, target float32, scratch *Scratch) (fraction float32, result Result, hit bool) {
	var p pair
	var motionA, motionB motion
	motionA.set(&p.a, a, &sweepA)
	motionB.set(&p.b, b, &sweepB)
	p.measure()
	tolerance := max(float64(impactPrecision*p.size), p.reached())
	goal := float64(target) + float64(tolerance/8)
	move := motionB.translation.sub(motionA.translation)

	t := 0.0
	for i := 0; ; i++ {
		near := p.closest(scratch)
		gap := p.gap(near.normal)
		if gap <= float64(target)+tolerance || i == impactIterations {
			near.normal = p.a.toLocal(near.normal)
			near.onA, near.onB = p.a.toLocal(near.onA.sub(p.a.position)), p.a.toLocal(near.onB.sub(p.a.position))
			return roundDown(t), near.result(), true
		}

		// The gap along a fixed normal is a lower bound on the distance, and cannot shrink faster than this.
		closing := -near.normal.dot(move) + motionA.bulge(near.normal) + motionB.bulge(near.normal)
		steps := planeIterations
		if tilt := motionA.planeTilt(&motionB, near.normal) + motionB.planeTilt(&motionA, near.normal); tilt > 0 {
			closing, steps = closing+tilt, 1
		}
		for range steps {
			if gap-goal >= closing*(1-t) || closing <= 0 {
				return 1, Result{}, false
			}
			t += float64((gap - goal) / closing)
			motionA.place(&p.a, t)
			motionB.place(&p.b, t)
			if gap = p.gap(near.normal); gap <= float64(target)+tolerance {
				break
			}
		}
	}
}

// roundDown narrows a time without moving it later.
func roundDown(t float64) float32 {
	rounded := float32(t)
	if float64(rounded) > t {
		return math.Nextafter32(rounded, 0)
	}
	return rounded
}

// motion is a Sweep, with bounds on how fast it can carry its solid's surface.
type motion struct {
	centre, translation, turn vec
	rotation                  matrix  // of the solid at time 0
	offset                    vec     // from the centre of mass to the solid's origin at time 0
	orbit                     float64 // of the solid's origin about the axis of the turn, m
	reach                     float64 // of the core from its origin, m
	wobble                    float64 // the part of the turn that the core's symmetry does not hide, rad
	turns, plane              bool
}

// set also puts the solid at its start.
func (m *motion) set(s *solid, c *collider.Convex, sweep *Sweep) {
	body, local := rotationOf(sweep.Start.Rotation), rotationOf(sweep.Local.Rotation)
	m.centre, m.translation, m.turn = widen(sweep.Start.Position), widen(sweep.Translation), widen(sweep.Turn)
	m.rotation, m.offset = body.times(&local), body.apply(widen(sweep.Local.Position))
	m.turns, m.plane, m.reach = m.turn != vec{}, c.Kind == collider.Plane, reach(c)
	*s = solid{Convex: c, moved: true, rotation: m.rotation, position: m.centre.add(m.offset)}
	if !m.turns {
		return
	}
	m.orbit, m.wobble = m.offset.across(m.turn.unitOr(up)).len(), m.turn.len()
	if c.Kind == collider.Capsule || c.Kind == collider.Cylinder || c.Kind == collider.Cone {
		m.wobble = m.turn.cross(m.rotation.y).len()
	}
}

// place puts the solid where it is at time t. The rotation is geom.Turn's, in float64.
func (m *motion) place(s *solid, t float64) {
	offset := m.offset
	if m.turns {
		turn := m.turn.scale(t)
		x2 := float64(turn.square() / 4)
		turned := rotation(turn.scale((105-float64(10*x2))/2), 105-float64(45*x2)+float64(x2*x2))
		s.rotation, offset = turned.times(&m.rotation), turned.apply(offset)
	}
	s.position = m.centre.addScaled(m.translation, t).add(offset)
}

// bulge bounds the speed at which turning can push the solid's surface along a fixed normal. Spinning about the
// normal adds nothing, and nor does a wheel's rolling.
func (m *motion) bulge(normal vec) float64 {
	if !m.turns {
		return 0
	}
	tipping := normal.cross(m.turn).len()
	return float64(tipping*m.orbit) + float64(min(tipping, m.wobble)*m.reach)
}

// planeTilt is what a turning plane adds to that bound. Its normal cannot stay fixed, and its lever is as long as the
// other solid is far away.
func (m *motion) planeTilt(other *motion, normal vec) float64 {
	if !m.plane || !m.turns {
		return 0
	}
	arms := other.offset.len() + other.reach
	lever := other.centre.sub(m.centre).len() + float64(2*other.translation.sub(m.translation).len()) +
		float64(arms*(1+other.turn.len()))
	return float64(normal.cross(m.turn).len() * lever)
}

// reach returns a distance from c's origin that no point of its core exceeds, and zero for a plane.
func reach(c *collider.Convex) float64 {
	var corners []geom.Vec3
	switch c.Kind {
	case collider.Hull:
		corners = c.Hull.Vertices
	case collider.Triangle:
		corners = c.Corners[:]
	case collider.Custom:
		extent := func(axis vec) float64 { return max(support(c, axis).dot(axis), -support(c, axis.neg()).dot(axis)) }
		return vec{extent(vec{x: 1}), extent(up), extent(vec{z: 1})}.len()
	case collider.Cylinder, collider.Cone:
		return vec{float64(c.Disc), float64(c.Half.Y), 0}.len()
	default:
		return widen(c.Half).len()
	}
	square := 0.0
	for _, corner := range corners {
		square = max(square, widen(corner).square())
	}
	return math.Sqrt(square)
}
