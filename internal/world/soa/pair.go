package soa

import "github.com/skerry-physics/skerry/internal/geometry/collider"

// Convex is a convex part in its own frame, as collider.Convex describes it.
type Convex struct {
	Half         Vec
	Radius, Disc Floats
	Inner, Outer Floats // m: as in collider.Part
	Kind         Ints
	Hull         Ints // where the world's hull tables hold it
}

// Pair is two convex parts and, once a collision kernel has run, their manifold. All is in the frame of part A,
// which is the larger as a rule, and is the triangle or plane if there is one.
type Pair struct {
	A, B     Convex
	Position Vec                  // of B
	Rotation Quat                 // of B
	Margin   Floats               // m: points that are further apart are left out
	Hint     Vec                  // the normal that the pair had last time, or zero
	Corners  collider.CornerLanes // when A is a triangle, as in collider.Facet
	Bend     collider.BendLanes

	Normal Vec    // unit, from A to B
	Gap    Floats // m: without points, the parts are at least this far apart along Normal
	Count  Ints   // of Points, or Undecided
	Points [4]PairPoint
	// RuledOut is the best normal of a triangle and B, where the mesh did not allow it. Otherwise it is left as it was.
	RuledOut Vec

	// These are of A and B, and are passed from one kernel to the next.
	Features [2]Feature
	Trails   [2]Trail
}

// PairPoint is one point of a manifold. Those from Count on may hold anything.
type PairPoint struct {
	Position   Vec    // on the surface of B, measured from B's origin along A's axes
	Separation Floats // m, along the normal; negative where the parts overlap
}

// Undecided is the Count of a pair that a kernel leaves to the general algorithm.
const Undecided = -1
