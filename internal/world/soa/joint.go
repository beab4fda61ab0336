package soa

import "github.com/skerry-physics/skerry/internal/geometry/math32"

// PointJoint is the rows of a point joint. What only linearising reads comes last.
type PointJoint struct {
	A, B                     Ints
	RA, RB                   Vec // the lever arms, from the centres of mass to the anchors
	Error                    Vec // m
	EffectiveMass            Sym
	Impulse                  Vec
	InvMassA, InvMassB       Vec
	InvInertiaA, InvInertiaB Sym
	OwedA, OwedB             Vec // what turning the rows has changed in the angular parts of Jᵀλ

	StartRA, StartRB Vec // the lever arms when the tick began
	CentreOffset     Vec // from the centre of A to that of B, then
	Total            Vec // the impulses on B of the substeps that have ended

	Staleness struct{ A, B Floats } // 1/rad²: how fast each body's turning outdates EffectiveMass
	Exceeded  Ints                  // 1 if it needs more substeps than it has had
}

// Joint is the rows of a hinge or a fixed joint.
type Joint struct {
	PointJoint

	FrameA, FrameB       Quat // in the world, when the tick began
	AngularError         Vec  // rad; for a hinge Z is the angle
	AngularEffectiveMass Sym
	AngularImpulse       Vec // for a hinge along Axes
	Axes                 struct{ X, Y, Z Vec }
	Angle                Floats // rad, when the tick began
	Low, High            Floats
	AngularTotal         Vec // as Total; for a general joint it is in the world frame, about B's anchor
}

// GeneralJoint is the rows of any other joint. Each kind uses only some of them.
type GeneralJoint struct {
	Joint
	Softness Spring
	Ratio    Floats
	Substep  Floats // that have begun

	Mesh    Ints
	Target  Quat
	Driving Ints // 1 where a motor is getting somewhere

	Coordinates [6]Coordinate
}

// Blow is the impulses of an iterated joint's rigid rows in a wave of impacts.
type Blow struct {
	Impulse, AngularImpulse Vec
	Limits                  [6]Floats // by coordinate
	Motors, Frictions       [6]Floats // what their own impulses have gained
}

// Spring is a spring, integrated implicitly over one substep.
type Spring struct {
	BiasRate   Floats // 1/s: the speed that it asks for, per unit of error
	MassScale  Floats // of a rigid constraint's impulse; zero where there is no spring
	Compliance Floats // the speed that it lets pass, per unit of impulse
}

// Coordinate is one way in which a joint can move. All its rows share one Jacobian.
type Coordinate struct {
	Linear, LinearA Vec // only a custom row has one of its own for A
	AngularJacobian
	InvEffectiveMass Floats // the speed that a unit impulse gives
	Position         Floats
	Low, High        Floats
	Impulses         struct{ Limit, Motor, Spring, Friction Floats }
	Driven           Ints // 1 where it has any row besides its limits; elsewhere, what follows is zero or is not read

	// The rows of this substep, at a speed s. drive.go in package dynamics derives them.

	TargetSpeed, Compliance  Floats // Impulses.Motor is (TargetSpeed − s)/Compliance ...
	MinImpulse, MaxImpulse   Floats // ... within these
	CoastSpeed, Resistance   Floats // Impulses.Spring is (CoastSpeed − s)·Resistance
	MinFriction, MaxFriction Floats // Impulses.Friction makes s zero, if it can within these

	// What they are made from.

	Drive                Ints
	Rest, Target         Floats
	Speed                Floats // the motor's setting; for a servo, the TargetSpeed when it is at its target
	BiasRate             Floats // 1/s: the TargetSpeed that the motor or servo asks for, per unit of error
	Spring               Spring
	Armature, RotorSpeed Floats
	Start                Floats // a custom row's error when the tick began
}

// CustomRow is the part of a user's row that is not kept from tick to tick. Its speed is B's terms less A's.
type CustomRow struct {
	LinearA, AngularA math32.Vec3
	LinearB, AngularB math32.Vec3
	Error             float32
	_                 [3]float32
}

// HingeReading is how far joints have twisted about their Z, and how fast.
type HingeReading struct {
	ID, A, B        Ints   // the slots of the joint and its bodies
	Twist, Quarters Floats // rad within an eighth of a turn, and the quarter turns to add to that
	Speed           Floats // rad/s
}
