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
// A true load comes from weight, momentum, a drive or a force that the user applies. Each has at most its body's radius for a
// lever, and a contact at least its own Size. So a contact needs stiffness for no more than all their moments over that.
const (
	// mostSearched is the most constraints of an island that is looked into. In a larger one, a few count for little in the mean.
	mostSearched = 256
	// stoppingTime, in s, is that in which momentum is taken to be spent.
	stoppingTime = 1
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
		if m.Sinking <= s.Step.Stiffness || borne <= s.momentOf(e.dynamicBody()) {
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

// momentOn returns the sum of an island's moments, in N·m. A kinematic body or a joint of the user's may press with any force.
func (s *Islands) momentOn(edges []edge) (sum float32) {
	bodies, moments := make([]int32, 0, 2*mostSearched), make([]float32, 0, 2*mostSearched+1)
	for i := range edges {
		e := &edges[i]
		if e.kinematic || e.rows == state.CustomJoint {
			return state.Absent
		}
		if bodies = append(bodies, e.a, e.b); e.rows.IsJoint() && e.rows.IsGeneral() {
			moments = append(moments, s.driveOf(e))
		}
	}
	slices.Sort(bodies)
	for _, body := range slices.Compact(bodies) {
		if s.dynamic[body] {
			moments = append(moments, s.momentOf(body))
		}
	}
	slices.Sort(moments) // so that the order of the edges does not matter
	for _, moment := range moments {
		sum += moment
	}
	return sum
}

func (s *Islands) momentOf(body int32) float32 {
	b, m := s.Bodies.At(body), s.Motion.At(body)
	speed := m.Linear.Len() + float32(m.Angular.Len()*b.Radius)
	force, torque := float32(math32.Abs(s.Mass.At(body).Weight)*s.Step.Gravity.Len())+float32(float32(b.Mass)*speed/stoppingTime), float32(0)
	if s.Step.HasForces != 0 {
		force, torque = force+s.forces[body].Linear.Len(), s.forces[body].Angular.Len()
	}
	return float32(force*b.Radius) + torque
}

// driveOf returns the moment of a joint's motors and springs.
func (s *Islands) driveOf(e *edge) (sum float32) {
	extra, lever := s.JointExtras.At(e.id), float32(0)
	for _, body := range [...]int32{e.a, e.b} {
		if s.dynamic[body] {
			lever = math32.Max(s.Bodies.At(body).Radius, lever)
		}
	}
	if extra.Softness.Form != state.NoSoftness && extra.Dt > 0 {
		return (float32(extra.Impulse.Len()*lever) + extra.AngularImpulse.Len()) / extra.Dt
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
