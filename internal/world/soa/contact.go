package soa

// Contact1, Contact2 and Contact4 are the rows of manifolds with so many points. kernels/dynamics/contact.go has the
// symbols. A symmetric matrix is its lower triangle, row by row.
type (
	Contact1 struct {
		Contact
		Points             [1]ContactPoint
		StickingMass       [3]Floats
		Coupling           [2][1]Floats
		TipRadius, TipMass Floats // m, and kg·m² against twisting
	}
	Contact2 struct {
		Contact
		Patch
		Points       [2]PatchPoint
		K, BlockMass [3]Floats
	}
	Contact4 struct {
		Contact
		Patch
		Points       [4]PatchPoint
		K, BlockMass [10]Floats
		Buckling     Floats // 1/(s²·N): the Ω² that one body needs, or zero if the contact is not part of a stack
		Upper, Lower Ints   // the rows of its bodies
		Deepened     Ints   // 1 if the stack on it has grown
	}
)

// Contact is what every manifold has.
type Contact struct {
	A, B                     Ints
	Normal                   Vec
	Tangents                 [2]Vec
	ArmA, ArmB               Vec // m from each centre of mass to the manifold's centre
	InvMassA, InvMassB       Vec
	InvInertiaA, InvInertiaB Sym

	BiasRate, MassScale Floats // as in Softness
	Rigid               Floats // 1, or 0 for a contact that stays a spring in every pass
	PushSpeed           Floats // m/s
	Deep                Floats // m: the separation below which it may be wedged
	MayHit              Ints   // 1 if it may have an impact in this tick
	Rounds, Waves       Floats // the most that one gets, and the most waves in a substep
	Lookahead           Floats // 1/s: how fast the relaxing pass lets an idle point close its gap

	Friction struct {
		Coefficient, SlidingMass Floats
		Target                   [2]Floats // m/s
		Impulses                 [3]Floats // N·s in this substep
		Anchor                   [3]Floats // N·s that would lead it back to where it stuck
	}
	Strain struct {
		Sinking  Floats                                                 // 1/(s²·N): the Ω² that it needs
		Weight   Floats                                                 // N with which the upper body alone would press
		Share    Floats                                                 // of the way from its needs to those of its present load that it goes in a tick
		Before   struct{ Restitution, Sinking, Buckling, Depth Floats } // as in state.Manifold, which storing then need not read
		Exceeded Ints                                                   // 1 if the fewest substeps are too few for it
	}
}

// Patch is what only a manifold of several points has.
type Patch struct {
	TwistRadius  Floats       // m
	StickingMass [6]Floats    // K⁻¹ of friction
	Coupling     [3][3]Floats // the speed along each row of friction that a normal or tilting impulse gives
}

// ContactPoint is the row of one point.
type ContactPoint struct {
	EffectiveMass Floats // kg; zero for an absent point
	Separation    Floats // m
	Impulse       Floats // N·s in this substep
}

// PatchPoint is one of several.
type PatchPoint struct {
	ContactPoint
	Levers [2]Floats // m about each tangent
}

// Rolling is the rows that resist rolling and spinning.
type Rolling struct {
	Rolling, Spinning  Floats // m
	RollMass, SpinMass Floats
	Impulse            Vec
}

// Tally is what a contact has done over the whole tick.
type Tally struct {
	Speed    Floats    // m/s at which the fastest point was closing
	Normals  [4]Floats // N·s
	Friction [2]Floats // N·s
	Pushed   [4]Floats // N·s on the push velocities of split mode
}

// Stack is what rests on a body in a solver's pool.
type Stack struct {
	Depth    float32 // bodies, one on top of another
	Crowding float32 // as in islands.Batch
	_        [2]float32
}

// Impact is a contact's part in the rounds of an impact.
type Impact struct {
	Restitution              Floats
	ImpactSpeed, BounceSpeed Floats // m/s
	Gain                     Floats // m/s that forces add to its closing speed in a substep
	Substeps                 Floats // of this tick in which it has hit

	TakesPart Ints      // 1 if it does in this wave, once that reaches it
	Switched  Ints      // not zero if that is not as in the last wave
	Hits      Ints      // 1 if a point has a rebound
	Rebounds  [4]Floats // m/s at which each point is then to leave, or below zero may close
	Arrivals  [4]Floats // m/s before the hit
	Normals   [4]Floats // N·s
	Friction  struct{ Arrivals, Impulses, Changes [3]Floats }

	Changes [4]Floats // N·s that its last round added to Normals
	Ratio   Floats    // of the changes of that round to those of the one before, if they point the same way; otherwise zero
	Stride  Floats    // (N·s)², the square of the changes that its last leap in this wave was along

	Visited Ints      // the Round.Number of the last that came to it
	Biases  [4]Floats // m/s at which each point was then allowed to close
}

// Activity is a body's part in the rounds of an impact.
type Activity struct {
	Round       int32   // the last in which its velocity changed
	Rounds      float32 // the most that the hit which changed it gets
	Tolerance   float32 // m/s of change that does not count
	Restitution float32 // of that hit
}

// Round says how far the solving of impacts has come. A wave is the hits that are solved together.
type Round struct {
	Number int32   // of all the rounds in this tick
	OfWave float32 // of those in this wave, from 1
	Wave   float32 // in this substep, from 0
	Leap   float32 // the most rounds that a contact may skip in this one
}

// UsefulRounds is the least that could stop a heavy body on a light one. With fewer, only bounces are solved in rounds.
const UsefulRounds = 16
