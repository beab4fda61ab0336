package islands

import (
	"slices"

	"github.com/skerry-physics/skerry/internal/geometry/math32"
	"github.com/skerry-physics/skerry/internal/world/state"
)

// A leg that is jammed in a crevice, or a shot between two links of a machine, overlaps the sides by as much as it is too wide.
// If its forces counted as a load, it would be given stiffer contacts and a stronger push (kernels/dynamics/wedge.go), and so
// greater forces still, until the least error in an arm threw the bodies about.
//
// A true load comes from weight, momentum, a drive or a force that the user applies. Each has about the island's radius for a
// lever, and a contact at least its own Size. So a contact needs stiffness for no more than all their moments over that.
const (
	// mostSearched is the most constraints of an island that is looked into. In a larger one, a few count for little in the mean.
	mostSearched = 256
	// In s: the times in which a body is taken to spend its momentum, and a kinematic one to give it its own speed.
	stoppingTime, drivingTime = 1, 0.05
)

// discountWedges lowers the needs of contacts that bear more than any load of their island, and reports whether there were any.
func (s *Islands) discountWedges(edges []edge) (found bool) {
	var moment float32
	for i, known := 0, false; i < len(edges) && len(edges) <= mostSearched; i++ {
		e := &edges[i]
		if !e.rows.IsContact() {
			continue
		}
		m := s.Manifolds.At(e.id)
		borne := (m.Forces[0] + m.Forces[1] + m.Forces[2] + m.Forces[3]) * m.Size
		if m.Sinking <= s.Step.Stiffness || borne <= s.momentOf(e.dynamicBody(), 0, 0) {
			continue
		}
		if !known {
			moment, known = s.momentOn(edges), true
		}
		if borne > moment {
			m.Sinking, found = m.Sinking*(moment/borne), true
		}
	}
	return found
}

// momentOn returns the sum of an island's moments, in N·m.
func (s *Islands) momentOn(edges []edge) (sum float32) {
	bodies, moments := make([]int32, 0, 2*mostSearched), make([]float32, 0, 2*mostSearched+1)
	first := s.Motion.At(edges[0].dynamicBody()).Position
	low, high, driving := first, first, float32(0)
	for i := range edges {
		e := &edges[i]
		for _, body := range [...]int32{e.a, e.b} {
			if at := s.Motion.At(body).Position; s.dynamic[body] {
				bodies, low, high = append(bodies, body), low.Min(at), high.Max(at)
			} else if e.kinematic {
				driving = math32.Max(s.topSpeedOf(body)/drivingTime, driving)
			}
		}
	}
	radius := high.Sub(low).Len() / 2
	slices.Sort(bodies)
	for _, body := range slices.Compact(bodies) {
		moments = append(moments, s.momentOf(body, radius, driving))
	}
	for i := range edges {
		if e := &edges[i]; e.rows.IsGeneral() {
			moments = append(moments, s.driveOf(e, math32.Max(s.Bodies.At(e.dynamicBody()).Radius, radius)))
		}
	}
	slices.Sort(moments) // so that the order of the edges does not matter
	for _, moment := range moments {
		sum += moment
	}
	return sum
}

func (s *Islands) topSpeedOf(body int32) float32 {
	m := s.Motion.At(body)
	return m.Linear.Len() + float32(m.Angular.Len()*s.Bodies.At(body).Radius)
}

// momentOf takes the least lever in m, and the m/s² that kinematic bodies may add.
func (s *Islands) momentOf(body int32, lever, driving float32) float32 {
	b, weight := s.Bodies.At(body), float32(math32.Abs(s.Mass.At(body).Weight)*s.Step.Gravity.Len())
	force, torque := weight+float32(float32(b.Mass)*(s.topSpeedOf(body)/stoppingTime+driving)), float32(0)
	if s.Step.HasForces != 0 {
		force, torque = force+s.forces[body].Linear.Len(), s.forces[body].Angular.Len()
	}
	return float32(force*math32.Max(b.Radius, lever)) + torque
}

// driveOf returns the moment of a joint's motors and springs; or all that it carries, if it is soft, geared or the user's own.
func (s *Islands) driveOf(e *edge, lever float32) (sum float32) {
	extra := s.JointExtras.At(e.id)
	if geared := e.rows == state.GearJoint; (geared || e.rows == state.CustomJoint || extra.Softness.Form != state.NoSoftness) && extra.Dt > 0 {
		if sum = (float32(extra.Impulse.Len()*lever) + extra.AngularImpulse.Len()) / extra.Dt; geared {
			sum *= 1 + math32.Abs(extra.Ratio)
		}
		return sum
	}
	for i, id := range extra.Axes {
		if id == state.None {
			continue
		}
		axis := s.JointAxes.At(id)
		drive := math32.Abs(axis.Forces.Motor) + math32.Abs(axis.Forces.Spring) + math32.Abs(axis.Force)
		if turns := i >= 3 || e.rows == state.BallJoint; !turns {
			drive *= lever
		}
		sum += float32(drive)
	}
	return sum
}
