package soa

// Leaf is a body's new box in the broadphase, if it needs one.
type Leaf struct {
	Verdict  Ints
	Min, Max Vec
}

// The verdicts on a body's leaf.
const (
	Holds   = iota // the stored box still serves
	Escaped        // the box has been replaced
	Runaway        // the body's state is too large to compute with
)

// The marks that integration gives a body.
const (
	Fast   = 1 << iota // it moved far enough to have passed through something
	Pushed             // it moved without a speed to show for it, and so is not at rest
	Halted             // its state would not have been finite
)

// FastMargins is how many of its margins a body moves in a tick before it is swept: half its inner radius.
const FastMargins = 12.5

// ReachMargins is how many of its margins a body's predictive contacts reach at least: its inner radius.
const ReachMargins = 25

// The verdicts on a contact.
const (
	Reusable = iota // what is stored still serves
	Outdated
	Dormant // neither body is awake
	Parted  // the bodies' boxes no longer overlap
)

// Frame is what the storing of a manifold needs to know about a [Pair]. Its vectors are in the frame of body A.
type Frame struct {
	Position Vec  // of body B
	Rotation Quat // of body B
	PartA    Quat
	PartB    Vec    // in the frame of body B
	Velocity Vec    // m per tick: that of body B
	Spin     Vec    // rad per tick, likewise
	Glide    Vec    // m, in the frame of part A: given for a user-defined part B, as in kernels/dynamics/rocking.go
	Slack    Floats // m: the margin without the part that Velocity adds
	Time     Floats // the share of the tick by which B has been moved on; once it is stored, by which it has to be, or zero
	Advance  Vec    // m by which it has been
	Points   Ints   // that the manifold had; once it is stored, that it has
	Pressed  Ints   // once it is stored, 1 if the overlap is past state.PressedShare
	Doubted  Ints   // once it is stored, 1 if it may lie at a seam; for a piece, also if it has a Time
}

// Advancing says whether pairs may be sent round again, to be worked out at their time of impact.
type Advancing struct{ Allowed int32 }
