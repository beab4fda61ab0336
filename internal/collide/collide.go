// Package collide finds the manifolds of many convex pairs at once. It chooses the kernels for each two kinds of part,
// and keeps the tables through which they read hulls. The geometry itself is in kernels/internal/collision.
package collide

import (
	"github.com/skerry-physics/skerry/internal/collider"
	"github.com/skerry-physics/skerry/internal/rows"
	"github.com/skerry-physics/skerry/kernels"
)

// Algorithm is a way to collide two kinds of part. Pairs that have the same one can share a block.
type Algorithm uint8

// General stands for the pairs that have no kernel, and are left to package convex.
const General Algorithm = 0

const (
	boxSphere Algorithm = iota + 1
	sphereBox
	cylinderSphere
	sphereCylinder
	capsules
	boxCapsule
	capsuleBox
	boxes
	triangleSphere
	triangleCapsule
)

// Algorithms is the number of algorithms, General included.
const Algorithms = 11

var algorithms = [collider.ConvexKinds][collider.ConvexKinds]Algorithm{
	collider.Sphere:   {boxSphere, sphereBox, sphereBox, sphereCylinder},
	collider.Capsule:  {boxSphere, capsules, capsuleBox},
	collider.Box:      {boxSphere, boxCapsule, boxes},
	collider.Cylinder: {cylinderSphere},
	collider.Triangle: {triangleSphere, triangleCapsule},
}

// Choose returns the algorithm for parts A and B of the given kinds. Only A can be a triangle or a plane.
func Choose(a, b collider.Kind) Algorithm { return algorithms[a][b] }

// Run fills in Normal, Gap, Count and Points for the first count pairs, all of which must have the given algorithm.
// A pair whose Count is rows.Undecided is left to package convex. Run may be called from many goroutines at once.
func Run(algorithm Algorithm, backend kernels.Backend, count int, pairs []rows.Pair, hulls *Hulls) {
	switch algorithm {
	case boxSphere:
		backend.CollideBoxSphere(count, pairs)
	case sphereBox:
		backend.CollideSphereBox(count, pairs)
	case cylinderSphere:
		backend.CollideCylinderSphere(count, pairs)
	case sphereCylinder:
		backend.CollideSphereCylinder(count, pairs)
	case capsules:
		backend.CollideCapsules(count, pairs)
	case boxCapsule:
		backend.CollideBoxCapsule(count, pairs)
	case capsuleBox:
		backend.CollideCapsuleBox(count, pairs)
	case boxes:
		backend.CollideBoxes(count, pairs)
	case triangleSphere:
		backend.CollideTriangleSphere(count, pairs)
	case triangleCapsule:
		backend.CollideTriangleCapsule(count, pairs)
	default:
		for i := range count {
			pairs[i/rows.Width].Count[i%rows.Width] = rows.Undecided
		}
	}
}
