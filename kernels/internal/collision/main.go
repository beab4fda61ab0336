// Command collision generates the kernels that find the manifold of two convex parts. Run it in the kernels directory.
//
// Spheres, capsules and boxes have closed forms, one file to a pair. Every other pair passes through three stages: a
// search for the normal (search.go), the choice of the feature that each part turns to the other (feature.go and
// hull.go), and the clipping of the two features (clip.go and reduce.go).
package main

import (
	"log"

	"github.com/skerry-physics/skerry/kernels/internal/emit"
	"github.com/skerry-physics/skerry/kernels/internal/lane"
)

func main() {
	for family, programs := range map[string][]*lane.Program{"pairs": closedForms()} {
		if err := emit.Write(".", family, programs); err != nil {
			log.Fatal(err)
		}
	}
}

func record(name, doc string, source func(pair)) *lane.Program {
	return lane.Record(name, doc, func(k *lane.Kernel) { source(readPair(k)) })
}

func closedForms() []*lane.Program {
	return []*lane.Program{
		record("CollideBoxSphere", "finds the manifolds of spheres, capsules or boxes with spheres.", boxSphere),
		record("CollideSphereBox", "finds the manifolds of spheres with capsules or boxes.", mirrored(boxSphere)),
		record("CollideCylinderSphere", "finds the manifolds of cylinders with spheres.", cylinderSphere),
		record("CollideSphereCylinder", "finds the manifolds of spheres with cylinders.", mirrored(cylinderSphere)),
		record("CollideCapsules", "finds the manifolds of pairs of capsules.", capsuleCapsule),
		record("CollideBoxCapsule", "finds the manifolds of boxes with capsules.", boxCapsule),
		record("CollideCapsuleBox", "finds the manifolds of capsules with boxes.", mirrored(boxCapsule)),
		record("CollideBoxes", "finds the manifolds of pairs of boxes.", boxBox),
		record("CollideTriangleSphere", "finds the manifolds of triangles with spheres.", triangleSphere),
		record("CollideTriangleCapsule", "finds the manifolds of triangles with capsules.", triangleCapsule),
	}
}
