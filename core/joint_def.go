package core

import "github.com/go-gl/mathgl/mgl64"

// JointKind says which motions a joint allows.
type JointKind uint8

// The kinds of joint.
const (
	PointJoint JointKind = iota // any turn about the anchor
	HingeJoint                  // a turn about the axis
	FixedJoint                  // none
)

// JointID is a handle to a joint. The zero value names none, and a handle to a removed joint stays stale for ever.
type JointID struct{ slot, generation uint32 }

// JointDef describes a new joint. Its points and axes are in the world frame, with the bodies where they are now.
type JointDef struct {
	Kind   JointKind
	A, B   BodyID // either may be zero, for a joint to the world
	Anchor mgl64.Vec3
	Axis   mgl64.Vec3 // of a hinge
	Limits *Range     // rad that B may turn about a hinge's axis from here, counted past ±π; nil means none

	Collide bool // let the two bodies collide with each other

	User uint64 // for the caller
}

// Range is the numbers from Low to High.
type Range struct{ Low, High float64 }
