package soa

import "github.com/skerry-physics/skerry/internal/geometry/math32"

// SinkShare is how deep a part has to sink for a sweep to call it an impact, as a share of its inner radius.
const SinkShare = 0.3

// ClearedShare is how deep a part may go and be passed over. It is less than SinkShare by more than a sweep's tolerance.
const ClearedShare = 0.9 * SinkShare

// Easing allows, in a bound on acceleration, for the slowing of math32.FromRotationVector at large angles.
const Easing = 1.1

// What the kernels SiftPaths and SiftSlight can find about a fast body, as bits.
const (
	Strays = 1 << iota // it left its box in the broadphase, so its pairs do not name all that it passed
	Short              // it moved by less than half its radius, so its motion may be slight
	Slight             // it moved too little for its thickness in that direction to pass through anything at rest
)

// Passing is two bodies that are a pair in the broadphase, for the kernel SiftPairs.
type Passing struct {
	Pair, Mover, Obstacle Ints
	// Each of these is the body's slot if its state before the tick was kept, and otherwise −1.
	MoverStart, ObstacleStart Ints
	Near                      Ints // the result: 1 if the mover may have sunk into the obstacle, and otherwise 0
}

// Sweeping names a part of a fast body, and a static or kinematic body that it passes.
type Sweeping struct {
	Mover, Obstacle, Part Ints
	ObstacleStart         Ints // as in Passing, or Still
	Course                Ints // where its record goes
}

// Still stands for the start of an obstacle that does not move.
const Still = -2

// Course is what that part did in the tick, in the frame of the obstacle.
type Course struct {
	From     math32.Vec3 // its origin
	Needed   float32     // m that its core has to stay clear by; negative if it may go so deep
	FromTurn math32.Quat
	To       math32.Vec3
	Outer    float32
	ToTurn   math32.Quat
	Half     math32.Vec3
	Disc     float32

	Angle     float32 // rad: no less than it turned
	Deviation float32 // m by which its origin can leave the line between those
	Dip       float32 // the same for any point of its core
	Bend      float32 // the same for a gap along an axis that turns with it

	// These are for a round part, whose spin about its own axis moves no surface.
	Swerve   float32 // rad²: bounds the second derivative of that axis; negative if the part is not round
	AxisBend float32 // m: as Bend, for directions that turn only with that axis
	_        [2]float32
}
