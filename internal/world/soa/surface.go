package soa

import (
	"github.com/skerry-physics/skerry/internal/geometry/math32"
	"github.com/skerry-physics/skerry/internal/world/state"
)

// These records last only while the narrowphase works out a surface pair or a midphase pair. Their vectors lie along the axes of body A.

// Placing names a part of the body B of such a pair.
type Placing struct {
	Pair, Part int32   // the pair's slot, and the part's place in the world's table of parts
	Lookout    float32 // m: the most that the probe may have, besides what lets manifolds be reused
	Batched    int32   // the pair's place among those that are worked out together
	Mover      int32   // A's part, if it has only one and is not static, or else catalog.TrianglePart
	_          [3]int32
}

// Probe is a part of B, placed in the frame of A for this tick.
type Probe struct {
	Position math32.Vec3 // of its origin, from the centre of A
	Swing    float32     // m that its surface can move besides Travel: by turning, or when A lands
	Rotation math32.Quat
	Travel   math32.Vec3 // m that its origin moves
	Part     int32
	Arm      math32.Vec3 // from the centre of B to its origin
	Margin   float32     // m: the part's own
	Spin     math32.Vec3 // rad that B turns
	Lookout  float32     // m that it looks further than it can reach

	BodyAt    math32.Vec3 // the centre of B
	Landing   float32     // m of Swing that are for when A lands
	BodyTurns math32.Quat // the rotation of B
}

// Meeting names a probe and a child of A that it may touch.
type Meeting struct {
	Probe, PartA   int32
	ChildA, ChildB int32
}

// Piece is the manifold of a meeting, before it is merged with others. Without points, it has only its first four fields.
type Piece struct {
	Count  int32
	Gap    float32 // m that B may move before the piece has to be worked out again; not negative
	Height float32 // the least of Heights
	Depth  float32 // the deepest overlap, as a share of the inner radius of B's part

	ChildA int32
	Rank   int32 // the lowest leads a group
	ChildB int32
	Next   int32 // in its group, or state.None

	Normal   math32.Vec3
	Radius   float32     // m, as in state.Manifold
	Advance  math32.Vec3 // likewise
	Size     float32     // m, as in state.Manifold
	RuledOut math32.Vec3 // as in Pair, or zero
	Denied   int32       // 1 if that is not zero

	Points  [4]PiecePoint
	Heights [4]float32 // m: the least separation that each point is to have in this tick, at its present speed; or state.Absent
}

// PiecePoint is one point of a Piece.
type PiecePoint struct {
	Core       math32.Vec3 // from the centre of B; the surface is Radius further towards A
	Separation float32     // m, with B where it is now
}

// Group names some pieces that are to be merged.
type Group struct {
	Leader Ints // the first piece
	Probe  Ints // any of the pair's
	Merged Ints // where the result goes
}

// Merged is the manifold of a group. Its kernel fills in the geometry.
type Merged struct {
	state.Manifold
	state.Source
	Count  int32
	Margin float32 // m, as in state.Contact
	Gap    float32 // as in Piece
	_      float32
}

// ThinnedReuseShare takes the place of state.ReuseShare where points within the margin have been left out.
const ThinnedReuseShare = 0.15
