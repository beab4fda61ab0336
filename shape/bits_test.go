package shape

import (
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl64"
)

// The inputs are quotients of integers, so that they are the same everywhere themselves.
func TestSameBitsOnEveryCPU(t *testing.T) {
	r := rand.New(rand.NewPCG(8, 1))
	number := func() float64 { return float64(1+r.Uint64()%1000) / 333 }
	point := func(int) mgl64.Vec3 { return mgl64.Vec3{number(), number(), number()} }
	field := HeightFieldDef{
		Columns: 6, Rows: 5, CellX: number(), CellZ: number(), Heights: convert(make([]int, 30), func(int) float64 { return number() }),
		Holes: make([]bool, 20), Materials: []Material{{}}, CellMaterials: make([]uint16, 20),
	}
	place := func(shapes ...*Shape) *Shape {
		return must(NewCompound(convert(shapes, func(s *Shape) Child {
			return Child{Shape: s, Position: point(0), Rotation: mgl64.Quat{W: number(), V: point(0)}}
		})))
	}
	solids := place(
		must(NewSphere(number())), must(NewBox(point(0))), must(NewCapsule(number(), number())),
		must(NewCylinder(number(), number())), must(NewCone(number(), number())), must(NewHull(convert(make([]int, 200), point))),
		must(NewCustom(CustomDef{Name: "egg", Supporter: ellipsoid{point(0), point(0)}})),
	)
	whole := place(solids, must(NewHeightField(field)), must(NewMesh(asMesh(field)))).data()

	text := fmt.Sprint(solids.Volume(), solids.CentreOfMass(), [9]float64(solids.Inertia(1)), solids.data().Moments, solids.data().Axes)
	for _, part := range whole.Parts {
		var hull *struct{ vertices, faces, loops any }
		if p := part.Hull; p != nil {
			var faces []struct{ normal, offset, first, count any }
			var loops []int32
			for i, face := range p.Faces {
				first := len(loops)
				loops = slices.AppendSeq(loops, p.Outline(i))
				faces = append(faces, struct{ normal, offset, first, count any }{face.Normal, face.Offset, first, len(loops) - first})
			}
			hull = &struct{ vertices, faces, loops any }{p.Vertices, faces, loops}
		}
		text += fmt.Sprint(part.Pose, part.Bounds, part.Inner, part.Outer, hull)
	}
	for child := len(whole.Parts); child < whole.Children(); child++ {
		text += fmt.Sprint(whole.Facet(int32(child)))
	}
	hash := fnv.New64a()
	hash.Write([]byte(text))
	if got, want := hash.Sum64(), uint64(0xeaae6b64d9936b11); got != want {
		t.Errorf("the hash is %#x, want %#x", got, want)
	}
}
