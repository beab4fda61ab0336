package islands

import (
	"github.com/skerry-physics/skerry/internal/geometry/math32"
	"github.com/skerry-physics/skerry/internal/world/state"
)

// A leg that is jammed in a crevice, or a shot between two links of a machine, overlaps the sides by as much as it is too wide.
// If its forces counted as a load, it would be given stiffer contacts and a stronger push (kernels/dynamics/wedge.go), and so
// greater forces still, until the least error in an arm threw the bodies about.
//
// A true load comes from weight, momentum, a drive or a force that the user applies. By the virial theorem, the forces of an island's
// contacts times the distances that they bridge add up to about the moments of those loads, each with the island's radius for a
// lever. A contact bridges at least twice its Size. What the contacts bear beyond that is no reason to push harder. It may still be
// true, since that leaves out the thrust of walls on a shallow wedge or a flat arch, so it gets stiffness until it is far more.
const (
	// mostLeverage is how far: past that many times the moments, forces get only mostLocalEffort.
	mostLeverage = 16
	// An island of more than alwaysAudited constraints is looked into only while it is wedged, or before its contacts would stiffen it
	// a second time.
	alwaysAudited = 256
	// In s: the times in which a body is taken to spend its momentum, and a kinematic one to give it its own speed.
	stoppingTime, drivingTime = 1, 0.05
)

// auditedSinking returns the Ω² that an island's contacts need in the mean, short of what a wedge asks for.
func (s *Islands) auditedSinking(edges []edge, bodies []int32, n needs, now uint8) float32 {
	_, stiffness := s.Efforts.Effort(now)
	sinking := n.meanSinking(stiffness)
	if n.sinking <= s.Step.Stiffness || len(edges) > alwaysAudited && !n.wedged && s.meets(max(now, 1), sinking) {
		return sinking
	}
	share := s.markWedged(edges, bodies)
	_, local := s.Efforts.Effort(mostLocalEffort)
	return math32.Min(math32.Max(sinking*share*mostLeverage, local), sinking)
}

// markWedged returns the share of their forces that an island's loads account for. If that is not all, it marks the contacts as wedged.
func (s *Islands) markWedged(edges []edge, bodies []int32) (share float32) {
	var forces math32.Sum
	for i := range edges {
		if m := s.strained(&edges[i]); m != nil {
			forces.Add((m.Forces[0] + m.Forces[1] + m.Forces[2] + m.Forces[3]) * m.Size)
		}
	}
	share = 1
	if moment, borne := s.momentOn(edges, bodies), forces.Total(); borne > moment {
		share = moment / borne
	}
	for i := range edges {
		const least = 1e-30 // 1/s², so that the mark is never zero
		switch m := s.strained(&edges[i]); {
		case m == nil:
		case share == 1:
			m.Buckling = math32.Max(m.Buckling, 0)
		case m.Buckling <= 0 || share*mostLeverage < 1: // a stack that is taking a blow must not forget what it needs
			m.Buckling = -math32.Max(m.Sinking*share, least)
		}
	}
	return share
}

// strained returns an edge's manifold, if it has one for which the fewest substeps are too few.
func (s *Islands) strained(e *edge) *state.Manifold {
	if e.rows.IsContact() && s.Manifolds.At(e.id).Sinking > s.Step.Stiffness {
		return s.Manifolds.At(e.id)
	}
	return nil
}

// momentOn returns the sum of an island's moments, in N·m.
func (s *Islands) momentOn(edges []edge, bodies []int32) float32 {
	low, high := s.Motion.At(bodies[0]).Position, s.Motion.At(bodies[0]).Position
	for _, body := range bodies {
		low, high = low.Min(s.Motion.At(body).Position), high.Max(s.Motion.At(body).Position)
	}
	var sum math32.Sum
	radius, driving := high.Sub(low).Len()/2, float32(0)
	for i := range edges {
		e := &edges[i]
		if e.rows.IsGeneral() || e.rows == state.ActionSupport {
			sum.Add(s.driveOf(e, math32.Max(s.Bodies.At(e.dynamicBody()).Radius, radius)))
		}
		if e.kinematic {
			driver := e.a + e.b - e.dynamicBody()
			driving = math32.Max(topSpeed(s.Bodies.At(driver), s.Motion.At(driver))/drivingTime, driving)
		}
	}
	for _, body := range bodies {
		sum.Add(s.momentOf(body, radius, driving))
	}
	return sum.Total()
}

// momentOf takes the least lever in m, and the m/s² that kinematic bodies may add.
func (s *Islands) momentOf(body int32, lever, driving float32) float32 {
	b, m := s.Bodies.At(body), s.Motion.At(body)
	acceleration := topSpeed(b, m)/stoppingTime + m.Linear.Cross(m.Angular).Len() + driving // the second is that of a centrifuge
	force, torque := float32(math32.Abs(s.Mass.At(body).Weight)*s.Step.Gravity.Len())+float32(float32(b.Mass)*acceleration), float32(0)
	if s.Step.HasForces != 0 {
		force, torque = force+s.forces[body].Linear.Len(), s.forces[body].Angular.Len()
	}
	return float32(force*math32.Max(b.Radius, lever)) + torque
}

// driveOf returns the moment of a joint's motors, springs and friction; or all that it carries, if it is soft, geared, the user's own or a support.
func (s *Islands) driveOf(e *edge, lever float32) (sum float32) {
	if e.rows == state.ActionSupport {
		return s.Supports.At(e.id).Mean.Len() * lever
	}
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
		drive := math32.Abs(axis.Forces.Motor) + math32.Abs(axis.Forces.Spring) + math32.Abs(axis.Forces.Friction) + math32.Abs(axis.Force)
		if turns := i >= 3 || e.rows == state.BallJoint; !turns {
			drive *= lever
		}
		sum += float32(drive)
	}
	return sum
}
