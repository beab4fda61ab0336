package soa

import "github.com/skerry-physics/skerry/internal/geometry/math32"

// TreePlan names the nodes of one block. A node is a body, with the joint that leads to its parent. All numbers of
// bodies but the slots are rows of the solver's pool, and negative where there is none.
type TreePlan struct {
	Plan               // of the joint
	Slot, Row          Ints
	ParentRow          Ints
	Parent             Ints   // the same, unless the parent is kinematic and so is no node
	FirstChild, Next   Ints   // Next is the parent's next child
	Tree               Ints   // the batch's number for it
	Sign               Floats // 1 if the body is the joint's B, and −1 if it is A
	Share              Floats // of the body's mass, which is split where a loop is cut
	Touched            Ints   // 1 if the body has constraints that are not of the tree
	Sharers, TotalMass Floats // the tree's bodies that have such, or zero to show them the body's own mass; kg of the mechanism
}

// How a body is jointed, if it is.
const (
	Jointed = 1 // by joints that are iterated
	InTree  = 2 // its tree turns it
)

// Spatial is a linear and an angular vector: a velocity or an impulse.
type Spatial struct{ Linear, Angular Vec }

// Node is the rows of a tree's nodes. kernels/dynamics/tree.go has the symbols.
type Node struct {
	Active Ints // not 0 where the next passes are to run; with Overloaded, the factor first raises Load
	Upset  Ints // what the last solve found wrong with its own assumptions

	// The joint when the tick began, as in Joint.
	StartRA, StartRB, CentreOffset Vec
	FrameA, FrameB                 Quat
	Angle                          Floats // rad: a guess at the twist, which counts the turns

	Ratio Floats // as in GeneralJoint
	Servo struct {
		Target                           Quat
		BiasRate, Compliance, MaxImpulse Floats
	} // of a ball joint

	// The body.
	Mass                      Floats
	Moments                   Vec
	LeastMoment, ParentMoment Floats  // kg·m²: each body's least; for a parent that is no node, more than any
	LeastMass                 Floats  // kg: the least with which the two resist moving sideways, as part of a zigzag
	Sway, ParentSway          Floats  // rad²: the square of the angle by which each is about to turn
	Principal                 Quat    // when the tick began
	Turn, ParentTurn          Quat    // since then
	Delta, Nudge              Spatial // its change of pose so far, and what the next move is to add to that
	Inertia, StartInertia     Sym
	Padding                   Floats // kg·m² added to each moment
	ShownMass                 Vec
	ShownInertia              Sym

	// The joint now.
	Arm, ParentArm, Offset Vec     // m to the node's point from its centre of mass, the parent's, and the parent's point
	Reach, ParentReach     Floats  // m: the levers on which the joint's force turns each body
	Bend                   Floats  // 1/m: how fast that force turns as the anchors move sideways
	Error                  Spatial // when the tick began
	Load, Found            Sizes   // N·s and N·m·s that the factor allows for, and that the last solve found
	Added, Moving          Sizes   // kg and kg·m² for geometric stiffness, and how much of that moves with the body

	// The factor.
	Articulated [21]Floats
	Pivots      [6]Pivot

	// The problem, and its answer.
	Base, Relative   Spatial // the velocity to start from, and that less the parent's
	Target, Rebound  Spatial // what the joint asks of the latter, and −e
	Impulse          Spatial
	Given            Vec     // the part of that which is not from outside
	Gyroscopic, Lead Vec     // the gyroscopic part of that; and that part, if it is given ahead of the next move
	Work             Floats  // J that those have done
	Bias, Shift      Spatial // p − I c, and c
	Carried, Total   Spatial // the joint's impulse on the body in the last solve, and in the tick before that
	Earlier          Spatial // Total when this substep began
	Driving          Ints    // 1 where a motor is getting somewhere

	// The other constraints.
	Seen           Spatial // the velocity that they last started from
	Outside, Aside Spatial // their impulses in this substep, and those of an impact's rounds or of pushing
	Blow, Jolt     Spatial // the impulses of this substep's impacts, and what those added to the velocity
}

// Sizes is those of something linear and something angular.
type Sizes struct{ Linear, Angular Floats }

// The flags of Node.Upset.
const (
	Switched   = 1 << iota // a row has reached or left a bound
	Overloaded             // the joint carries more than Load allows for
)

// Pivot is what eliminating one freedom leaves.
type Pivot struct {
	Gain            [6]Floats // U/D
	Inverse, Excess Floats    // 1/D, or zero while the freedom is held; u/D
}

// Freedom is a coordinate of a joint in a tree.
type Freedom struct {
	Coordinate
	Axis, Gauge Vec // S and J

	// A side is 1 or −1 for a row at its upper or lower bound, and 0 for one between them. A limit's is its impulse's sign.
	LimitSide, MotorSide, FrictionSide Floats
	Slowest, Fastest                   Floats // the speeds that the limits allow
	Rebound, Overshoot                 Floats // for a limit that holds: −e, and the way back to it

	Held                Ints // 1 if its speed is given
	HeldSpeed           Floats
	Push, Impedance     Floats // otherwise its impulse at a speed s is Push − Impedance·s
	Mobility            Floats // the speed that a unit impulse would give, with the parent held still
	Reached             Floats // its speed after the last solve
	Applied, Cumulative Floats // its impulse in this substep, before that solve and after
}

// Freedoms1, Freedoms3 and Freedoms6 are those of joints with so many.
type (
	Freedoms1 struct{ Of [1]Freedom }
	Freedoms3 struct{ Of [3]Freedom }
	Freedoms6 struct{ Of [6]Freedom }
)

// NodePose is what a node's children need to know of its pose.
type NodePose struct {
	Turn, Step   math32.Quat // since the tick began, and in the last move
	Displacement math32.Vec3
	Mass         float32
	Nudge        math32.Vec3 // rad of Step that were a nudge
	_            float32
	Arm          math32.Vec3
	LeastMoment  float32
}

// NodeMatrix is a symmetric 6 × 6 matrix that a node hands on, by its lower triangle.
type NodeMatrix struct {
	Elements  [21]float32
	Stiffness float32 // N·m·s per rad: what the joint's load adds to the parent's geometric stiffness, times h
	Next      int32   // as in TreePlan
	_         float32
}

// NodeImpulse is an impulse that a node hands to its parent.
type NodeImpulse struct {
	Linear  math32.Vec3
	Next    int32 // as in TreePlan
	Angular math32.Vec3
	_       float32
}

// TreePass is what the kernels of one pass over trees share.
type TreePass struct {
	Driven     float32 // 1, or 0 for a solve that leaves out the bodies' own motion
	Correction float32 // 1/s at which such a solve closes the joints' errors
	Loaded     float32 // 1, or 0 for a factor without geometric stiffness
	Rebounds   float32 // 1 if the next solve is to put −e in, or 0

	Duration, Elapsed float32 // s: of a move, and of the tick when that has ended

	Last     int32 // 1 for the last move of the tick
	MayHold  int32 // 1 if a row may come off its bound, or a limit engage
	MayYield int32 // 1 if a row may go to its bound, or a limit let go
	Trial    int32 // 1 if only the velocities are wanted
}
