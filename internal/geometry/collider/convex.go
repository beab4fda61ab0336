// Package collider holds the immutable data of shapes, in the form that collision detection reads.
package collider

import "github.com/skerry-physics/skerry/internal/geometry/math32"

// Kind tells shapes apart. The kinds up to Plane are those of convex parts.
type Kind uint8

// The kinds of shape.
const (
	Sphere Kind = iota
	Capsule
	Box
	Cylinder
	Cone
	Hull
	Custom
	Triangle
	Plane
	Mesh
	HeightField
	Compound

	// ConvexKinds is the number of kinds that a Convex can have.
	ConvexKinds = Plane + 1
)

// Convex is a convex solid in its own frame: a core, rounded by Radius.
//
// The core of a sphere, capsule, box or cylinder is the box Half swept by a disc of radius Disc that lies across Y,
// so one support function serves all four. A cone has its base, of radius Disc, at −Half.Y and its tip at +Half.Y.
// A plane is the half-space below y = 0.
type Convex struct {
	Kind    Kind
	Radius  float32        // m; zero but for spheres and capsules
	Half    math32.Vec3    // m
	Disc    float32        // m
	Hull    *Polyhedron    // for Hull
	Corners [3]math32.Vec3 // for Triangle, counter-clockwise seen from the front
	Custom  Supporter      // for Custom
}

// Supporter is a convex shape that is known only by its support function.
type Supporter interface {
	// Support returns a point of the shape that lies furthest along direction, which need not be of unit length.
	Support(direction math32.Vec3) math32.Vec3
}

// Facet is one triangle of a mesh or height field, in the shape's frame, with what is needed to slide over its edges.
type Facet struct {
	Corners [3]math32.Vec3 // counter-clockwise seen from the front
	// Bend holds, for the edge from corner i to the next, the cosine of the angle by which the surface falls away
	// beyond it: 1 where it goes on flat or rises, 0 at the edge of a cube, and −1 where there is no neighbour. See also SpurBend.
	Bend [3]float32
}
