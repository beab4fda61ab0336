package state

// Scheduling is what the solver's schedule needs to know about a contact or a joint.
type Scheduling struct {
	Rows    Rows  `stored:"Rows"`
	Colour  uint8 `stored:"Colour"`  // from 1, or 0 while it has none. No dynamic body meets one colour twice.
	Planned bool  `stored:"Planned"` // some batch lists it
	Effort  uint8 `stored:"Effort"`  // how many times its island has doubled its substeps
}

// MostEffort bounds Scheduling.Effort.
const MostEffort = 10

// Rows names a kind of constraint, as the solver's kernels tell them apart.
type Rows uint8

// The kinds of constraint.
const (
	NoRows Rows = iota
	OnePoint
	TwoPoints
	FourPoints // or three
	PointJoint
	HingeJoint
	FixedJoint

	// The general joints, each of which has a JointExtra.
	GeneralHinge
	GeneralFixed
	ConeTwistJoint // or a general point joint
	SliderJoint
	DistanceJoint
	GearJoint
	SphericalSixDOF // one that cannot slide
	SixDOFJoint
	CustomJoint
	BallJoint // a point or cone-twist joint with a rotation servo or an oval cone

	ActionSupport // it has a Support, and holds nothing together

	RowKinds
)

// IsContact reports whether r belongs to a contact.
func (r Rows) IsContact() bool { return r >= OnePoint && r <= FourPoints }

// IsGeneral reports whether r belongs to a joint that has a JointExtra.
func (r Rows) IsGeneral() bool { return r >= GeneralHinge && r <= BallJoint }

// IsJoint reports whether r belongs to a joint that a user has added.
func (r Rows) IsJoint() bool { return r >= PointJoint && r <= BallJoint }

// RowsFor returns the kind of constraint for a manifold with so many points.
func RowsFor(points int32) Rows { return Rows(min(points, 3)) }

// Points returns the number that a contact has room for.
func (r Rows) Points() int { return 1 << (r - OnePoint) }

// IsHinge reports whether they are a hinge's, plain or general.
func (r Rows) IsHinge() bool { return r == HingeJoint || r == GeneralHinge }
