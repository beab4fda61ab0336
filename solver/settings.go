package solver

import (
	"math"

	"github.com/skerry-physics/skerry/internal/geometry/math32"
	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/islands"
)

// Settings is a world's solver settings, with every default filled in. Package core documents them.
type Settings struct {
	Split bool

	Substeps, MaxSubsteps             int32
	ContactHertz, ContactDampingRatio float64 // infinite and zero where they follow the substeps
	JointHertz, JointDampingRatio     float64

	Iterations                              int32
	ERP, WarmStart, SplitThreshold, TurnERP float64

	PushSpeed, BounceSpeed, ImpactSpeed soa.SpeedScale
}

// Begin works out what the kernels of a tick of dt seconds share.
func (s *Solver) Begin(settings Settings, gravity math32.Vec3, dt float64) {
	s.settings, s.dt, s.solvedTogether = settings, dt, false
	*s.Step = soa.Step{
		Gravity: gravity, Down: gravity.UnitOr(math32.Vec3{}), Dt: float32(dt), Fall: float32(float64(gravity.Len()) * dt * dt),
		PushSpeed: settings.PushSpeed, BounceSpeed: settings.BounceSpeed, ImpactSpeed: settings.ImpactSpeed,
		SplitThreshold: float32(settings.SplitThreshold), TurnERP: float32(settings.TurnERP), Stiffness: math.MaxFloat32,
	}
	switch {
	case dt == 0:
	case settings.Split:
		rigid := soa.Softness{BiasRate: float32(settings.ERP / dt), MassScale: 1, Retention: 1}
		s.Step.Substeps, s.Step.H, s.Step.InvH, s.Step.WarmStart = 1, float32(dt), float32(1/dt), float32(settings.WarmStart*dt)
		s.Step.Contact, s.Step.StaticContact, s.Step.Joint, s.Step.JointRelaxRate = rigid, rigid, rigid, rigid.BiasRate
		s.Step.Split, s.Step.Sweeps = 1, float32(settings.Iterations)
	default:
		settings.divide(s.Step, dt, settings.Substeps)
		s.Step.Centring = 0.5
		_, s.Step.Stiffness = s.Effort(0)
	}
}

// substepsAt returns the substeps that an island takes when it has doubled them so many times.
func (settings *Settings) substepsAt(effort uint8) int32 {
	return max(min(settings.Substeps<<effort, settings.MaxSubsteps), settings.Substeps, 1)
}

// Substeps returns the number that an island takes.
func (s *Solver) Substeps(work islands.Work) int32 {
	if s.settings.Split {
		return 1
	}
	return max(s.settings.substepsAt(work.Effort), work.Passes)
}

// Effort returns the substeps of an island that has doubled them so many times, and the Ω² of its contacts in 1/s².
// Split mode has no substeps, and no need exceeds its stiffness.
func (s *Solver) Effort(effort uint8) (substeps int32, stiffness float32) {
	if s.settings.Split || s.dt == 0 {
		return 1, math.MaxFloat32
	}
	substeps = s.settings.substepsAt(effort)
	omega := 2 * math.Pi * min(s.settings.ContactHertz, stiffestContact*float64(substeps)/s.dt)
	return substeps, float32(omega * omega)
}

// Rate returns 1/h, in 1/s, for an island that takes so many substeps. Split mode takes no more for any joint.
func (s *Solver) Rate(substeps int32) float32 {
	if s.settings.Split || s.dt == 0 {
		return 0
	}
	return float32(1 / (s.dt / float64(substeps)))
}

// divide fills in what depends on soft mode's number of substeps. suitJoints does the rest.
func (settings *Settings) divide(step *soa.Step, dt float64, substeps int32) {
	h, added := dt/float64(substeps), float64(substeps)/float64(settings.Substeps)
	step.Substeps, step.H, step.InvH, step.WarmStart = substeps, float32(h), float32(1/h), float32(h)
	contact := func(hertz float64) soa.Softness {
		hertz = min(hertz, stiffestContact/h)
		// With the ratio in step with the frequency, an overlap fades at the same rate however stiff its contact is.
		// Otherwise a stack that had sunk in would be thrown up when its island took more substeps.
		ratio := settings.ContactDampingRatio * added
		if ratio == 0 {
			ratio = max(dampingRatio*added, math.Pi*hertz*recoveryTime)
		}
		return Spring(hertz, ratio, h)
	}
	step.Contact, step.StaticContact = contact(settings.ContactHertz), contact(2*settings.ContactHertz)
	step.AnchorScale, step.AnchorStiffness = Spring(stiffestAnchor/h, dampingRatio, h).MassScale, float32(4*math.Pi*math.Pi*stiffestAnchor*stiffestAnchor)
	step.Sweeps = 2
}

// The highest frequencies, in cycles per substep. A few passes do not converge on a deep stack, and a heavily damped
// spring then feeds the stack's slow swaying if (h·Ω)² is above the number of passes that it gets in a substep:
// docs/solver.md derives that. A contact gets two, which allows 0.225 cycles, and friction one, which allows 0.159.
const (
	stiffestContact = 0.19
	stiffestAnchor  = 0.12
)

const (
	// dampingRatio is that of friction's anchors, and the least default one of contacts.
	dampingRatio = 10
	// recoveryTime, in s, is how long an overlap takes by default to fade to 1/e, unless the step is too long for that.
	recoveryTime = 1.0 / 15
)

// Spring returns the softness with which a constraint acts as a spring of the given frequency and damping ratio,
// integrated implicitly over h seconds.
func Spring(hertz, dampingRatio, h float64) soa.Softness {
	omega := float64(2 * math.Pi * hertz)
	resistance := float64(2*dampingRatio) + float64(h*omega)
	stiffness := float64(float64(h*omega) * resistance)
	share := float32(stiffness / (1 + stiffness))
	return soa.Softness{BiasRate: float32(omega / resistance), MassScale: share, Retention: share}
}
