package rows

// Joint is the rows of a point, hinge or fixed joint.
type Joint struct {
	A, B                     Ints
	InvMassA, InvMassB       Vec
	InvInertiaA, InvInertiaB Sym

	StartA, StartB Vec // the arms when the tick began
	Between        Vec // from the centre of A to that of B, then
	ArmA, ArmB     Vec
	Error          Vec // m
	Mass           Sym
	Impulse        Vec

	FrameA, FrameB Quat // in the world, when the tick began
	TurnError      Vec  // rad; for a hinge Z is the angle
	TurnMass       Sym
	TurnImpulse    Vec // for a hinge along Axes
	Axes           struct{ X, Y, Z Vec }
	Angle          Floats // rad, when the tick began
	Low, High      Floats
}
