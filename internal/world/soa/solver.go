package soa

import "github.com/skerry-physics/skerry/internal/geometry/math32"

// Step is what every kernel of one tick shares.
type Step struct {
	Gravity   math32.Vec3
	Dt        float32 // s: the whole tick
	H, InvH   float32 // s and 1/s: one substep
	Substeps  int32
	Split     int32       // 1 in split mode
	HasForces int32       // 1 when some body has a force on it
	Centring  float32     // ½ if free bodies move by the mean velocity of a substep, and 0 if by the last, as in Bullet
	Down      math32.Vec3 // the direction of gravity, or zero
	Fall      float32     // m that gravity adds to one tick's motion

	Contact, StaticContact       Softness // StaticContact is for contacts with a body that cannot give way
	Joint                        Softness
	AnchorScale, AnchorStiffness float32 // the MassScale and the (hΩ)² of friction that sticks
	JointRelaxRate               float32 // 1/s: the BiasRate of joints in the passes that are rigid
	Stiffness                    float32 // 1/s²: the Ω² of contacts at the fewest substeps
	PerStretch                   float32 // the 1/h² that an iterated joint needs, for a gap of its own size
	SlightStretch                float32 // the share of that size below which its need is of no account

	PushSpeed   SpeedScale // the most at which overlaps are undone
	BounceSpeed SpeedScale // the least that bounces
	ImpactSpeed SpeedScale // the least at which a heavy body hits a light one

	WarmStart      float32 // s: turns the last tick's forces into the impulses to start from
	SplitThreshold float32 // m
	TurnERP        float32
	Sweeps         float32 // how often a substep solves each joint
}

// SpeedScale is a speed that depends on the size of bodies: the largest of Fixed, PerRootSize·√size and PerSize·size.
type SpeedScale struct{ Fixed, PerRootSize, PerSize float32 }

// For returns the m/s for a size in m.
func (s SpeedScale) For(size float32) float32 {
	return math32.Max(s.Fixed, math32.Max(s.PerRootSize*math32.Sqrt(size), s.PerSize*size))
}

// Softness makes a constraint act as a damped spring, in the form of Erin Catto's "Solver2D".
type Softness struct {
	BiasRate  float32 // 1/s: the speed that it asks for, per unit of error
	MassScale float32 // the share of a rigid constraint's impulse that it applies
	Retention float32 // the share of its accumulated impulse that it keeps: 1 − impulseScale, in Solver2D's terms
}

// Twist is a linear and an angular vector of one body in a solver's pool: its velocity, or its change of pose.
type Twist struct {
	Linear  math32.Vec3
	_       float32
	Angular math32.Vec3
	_       float32
}

// Inertia is how a body in a solver's pool responds to impulses, in the world frame.
type Inertia struct {
	InvMass    math32.Vec3
	Burden     float32 // for a body of a tree: the most times its own mass with which it is sure to resist a push
	InvInertia struct{ XX, YY, ZZ, XY, XZ, YZ float32 }
	Rounds     float32 // as in Role
	Traits     int32
}

// The bits of Inertia.Traits.
const (
	AmongFew = 1 << iota // as Role.Few says
	BracedX              // its tree adds much to its mass along the world's X; the next two bits are for Y and Z
)

// Role is what a body's island means for how it is solved.
type Role struct {
	Jointed Ints   // 0, Jointed or InTree
	Few     Ints   // 1 if the island is a few bodies without joints
	Rounds  Floats // the most that the island can afford for an impact
}

// Plan names the constraints of one block and their bodies.
type Plan struct {
	ID           Ints // a contact's or a joint's slot
	SlotA, SlotB Ints // in the world
	A, B         Ints // in the solver's pool, or negative for a static body
}

// AngularJacobian is the angular part of one row's Jacobian for each body, and the angular velocity that a unit impulse gives it.
type AngularJacobian struct {
	AngularA, AngularB         Vec // r×n
	InvIAngularA, InvIAngularB Vec // I⁻¹(r×n)
}
