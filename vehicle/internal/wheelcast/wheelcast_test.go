package wheelcast

import (
	"math/rand/v2"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/skerry-physics/skerry/internal/geometry/collider"
	"github.com/skerry-physics/skerry/internal/geometry/convex"
	"github.com/skerry-physics/skerry/internal/geometry/math32"
	wt "github.com/skerry-physics/skerry/internal/testing/worldtest"
	"github.com/skerry-physics/skerry/shape"
)

func roughMesh(random *rand.Rand, cell float64) *shape.Shape {
	const side = 21
	var def shape.MeshDef
	for i := range int32(side * side) {
		x, z := i%side, i/side
		def.Vertices = append(def.Vertices, mgl64.Vec3{cell * float64(x-side/2), 0.4 * cell * random.Float64(), cell * float64(z-side/2)})
		if x < side-1 && z < side-1 {
			def.Triangles = append(def.Triangles, [3]int32{i, i + side, i + 1}, [3]int32{i + 1, i + side, i + side + 1})
		}
	}
	return wt.Must(shape.NewMesh(def))
}

// reference casts the wheel as a general convex solid, against every child.
func reference(s *collider.Shape, w *Wheel, turn math32.Quat, reach float32) (length float32, found bool) {
	tyre := collider.Convex{Kind: collider.Cylinder, Half: math32.Vec3{Y: w.HalfWidth}, Disc: w.Radius}
	pose := math32.Pose{Position: w.Mount, Rotation: turn.Mul(math32.Quat{Z: 1, W: 1}.Unit())}
	if w.Ball > 0 {
		tyre, pose.Position = collider.Convex{Kind: collider.Sphere, Radius: w.Ball}, w.Mount.AddScaled(w.Up, w.Ball-w.Radius)
	}
	var scratch convex.Scratch
	length = reach
	for _, child := range s.Overlapping(math32.AABBAround(w.Mount, math32.V(1, 2, 1)), nil) {
		solid, at := collider.Convex{Kind: collider.Triangle}, math32.Pose{Rotation: math32.Identity()}
		if int(child) < len(s.Parts) {
			solid, at = s.Parts[child].Convex, s.Parts[child].Pose
		} else {
			solid.Corners = s.Corners(child)
		}
		if fraction, _, _, hit := convex.Cast(&solid, &tyre, at.Inverse().Mul(pose), at.Rotation.Unrotate(w.Up).Scale(-reach), &scratch); hit {
			length, found = min(length, fraction*reach), true
		}
	}
	return length, found
}

func TestCastsAgreeWithGeneralOnesAndPatchesChangeNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	spread := func(most float32) float32 { return most * (2*random.Float32() - 1) }
	var rubble []shape.Child
	for i := range 30 {
		rubble = append(rubble, shape.Child{
			Shape:    []*shape.Shape{wt.Must(shape.NewBox(mgl64.Vec3{0.2, 0.1, 0.3})), wt.Must(shape.NewCapsule(0.1, 0.2))}[i%2],
			Position: mgl64.Vec3{float64(spread(1.5)), 0, float64(spread(1.5))}, Rotation: mgl64.Quat{W: 1, V: math32.Widen(math32.V(spread(1), spread(1), spread(1)))},
		})
	}
	casts := 600
	if testing.Short() {
		casts = 10
	}
	for _, ground := range []*shape.Shape{roughMesh(random, 1), roughMesh(random, 0.25), wt.Must(shape.NewCompound(rubble)), wt.Must(shape.NewPlane())} {
		s, hits := collider.Of((*collider.Handle)(ground)), 0
		var c Caster
		var kept Patch
		for i := range casts {
			turn := math32.FromRotationVector(math32.V(0, spread(3), 0)).Mul(math32.FromRotationVector(math32.V(spread(0.2), 0, spread(0.2))))
			c.Wheel = Wheel{
				Mount: math32.V(float32(i)/200-1.5, 0.9, spread(0.1)), Up: turn.Rotate(math32.Vec3{Y: 1}), Axle: turn.Rotate(math32.Vec3{X: 1}),
				Radius: 0.3, HalfWidth: 0.1, Ahead: math32.Vec3{X: 0.2},
			}
			if i%2 == 1 {
				c.HalfWidth, c.Ball = 0, []float32{0.1, 0.3}[i/2%2]
			}
			got, found := c.Cast(s, 0.8, &kept)
			if fresh, alsoFound := c.Cast(s, 0.8, &Patch{crowded: 1}); found != alsoFound || found && fresh != got {
				t.Fatalf("on a %v, a patch gives %+v, and a search %+v", ground.Kind(), got, fresh)
			}
			want, wanted := reference(s, &c.Wheel, turn, 0.8)
			if found != wanted || found && math32.Abs(got.Length-want) > 1e-3 {
				t.Fatalf("on a %v, the wheel %+v goes %v (%v), want %v (%v)", ground.Kind(), c.Wheel, got.Length, found, want, wanted)
			}
			if found {
				hits++
			}
		}
		if hits < casts/4 && !testing.Short() {
			t.Errorf("only %d casts hit a %v", hits, ground.Kind())
		}
	}
}
