package character

import (
	"github.com/go-gl/mathgl/mgl64"

	"github.com/skerry-physics/skerry/internal/geometry/math32"
)

// This file has all that a character is. The fields are exported for encoding/binary, and vectors are in the world frame.

// record is its definition and its controls.
type record struct {
	Version  uint8
	Body     uint64
	Settings settings

	Pace    math32.Vec3 // m/s at which it walks
	Leap    float32     // m/s, for the next tick
	Stirred bool        // it has been changed since the last tick

	Legs, Leg uint32  // of its script: how many, and which it is in
	Elapsed   float64 // s of that
	Repeat    bool
}

type settings struct {
	Radius, Height, StepHeight, MaxSlope, Mass, Strength float64
	StepDown, Gravity                                    float64
	OwnStepDown, OwnGravity, Cylinder                    bool
	Up                                                   math32.Vec3

	// These are zero unless it has the user's shape. Radius is then that of the ball that fits at its middle.
	Volume float64 // m³
	Origin float64 // m from the feet up to the shape's
}

func (s *settings) shaped() bool { return s.Volume > 0 }

// moment is what a tick changes.
type moment struct {
	motion
	touches [mostTouches]touch
}

func (m *moment) touched() []touch { return m.touches[:m.Touches] }

const mostTouches = 8

// motion splits the velocity in three: walking, Drift and Slide.
type motion struct {
	Position mgl64.Vec3
	Rotation math32.Quat
	Velocity math32.Vec3
	Drift    math32.Vec3 // m/s of its ground or of its flight, which it loses on landing
	Slide    math32.Vec3 // m/s that a shove has left it, which friction brakes

	// The body was given these, so whatever else it has after the solver is a shove.
	Centre mgl64.Vec3
	Sent   math32.Vec3

	Stance         Stance
	Ground         uint64
	GroundNormal   math32.Vec3
	GroundVelocity math32.Vec3
	Foothold       math32.Vec3 // from the feet to where they touch the ground
	Anchor         math32.Vec3 // that point, in the ground's frame
	Belt           math32.Vec3 // m/s of the ground's surface over the ground
	Thrown         bool        // Drift and Slide have been set since, which overrules any shove
	Held           bool        // the body stands on its feet in the solver
	Borne          bool        // and they on a dynamic body

	Crushed       float32
	Crusher       uint64
	CrusherNormal math32.Vec3 // of the face that pins it, in the crusher's frame
	CrusherOffset float32     // m from the crusher's origin to that face

	Touches uint8
}

func (m *motion) leaveGround() {
	none := math32.Vec3{}
	m.Stance, m.Ground, m.GroundNormal, m.GroundVelocity, m.Foothold, m.Anchor, m.Belt = InAir, 0, none, none, none, none, none
}

// touch is a [Contact].
type touch struct {
	Body                      uint64
	Child, Triangle, Material int32
	Point                     math32.Vec3 // from the feet
	Normal                    math32.Vec3
	Began, Pushed             bool
}
