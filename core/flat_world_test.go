package core_test

import (
	"math/rand/v2"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/skerry-physics/skerry/core"
	wt "github.com/skerry-physics/skerry/internal/testing/worldtest"
	"github.com/skerry-physics/skerry/shape"
)

func flatBody(s *shape.Shape, at mgl64.Vec3, angle float64) core.BodyDef {
	return core.BodyDef{
		Shape: s, Position: at, Rotation: mgl64.QuatRotate(angle, mgl64.Vec3{0, 0, 1}),
		LinearFactor: &mgl64.Vec3{1, 1, 0}, AngularFactor: &mgl64.Vec3{0, 0, 1}, GravityScale: new(0.0),
	}
}

// These are thin along the locked axis, so that is where they overlap least.
func TestBodiesOfAFlatWorldPartWithinIt(t *testing.T) {
	coin := wt.Must(shape.NewCompound([]shape.Child{{Shape: wt.Must(shape.NewCylinder(0.4, 0.05)), Rotation: mgl64.QuatBetweenVectors(mgl64.Vec3{0, 1, 0}, mgl64.Vec3{0, 0, 1})}}))
	card := wt.Must(shape.NewHull([]mgl64.Vec3{{-0.5, -0.3, 0.05}, {0.5, -0.3, 0.05}, {0, 0.5, 0.05}, {-0.5, -0.3, -0.05}, {0.5, -0.3, -0.05}, {0, 0.5, -0.05}}))
	shapes := []*shape.Shape{wt.Box(0.5, 0.4, 0.05), coin, card, wt.Ball(0.1), wt.Must(shape.NewCapsule(0.08, 0.3))}
	wt.OnEarth(t, func(w *wt.World) {
		r := rand.New(rand.NewPCG(1, 1))
		for trial := range 60 {
			large, other := shapes[trial%3], shapes[trial%5]
			first := flatBody(large, mgl64.Vec3{}, 7*r.Float64())
			if trial%2 == 0 {
				first.Motion = core.Static
			}
			a, b := w.Add(first), w.Add(flatBody(other, mgl64.Vec3{0.15 + 0.2*r.Float64(), 0.1 * r.Float64(), 0}, 7*r.Float64()))
			fastest := 0.0
			w.Run(3, func() { fastest = max(fastest, w.Of(b).LinearVelocity.Len()) })
			w.That(fastest < 3, "trial %d: it was pushed out at %.1f m/s", trial, fastest)
			for _, hit := range wt.Must(w.ClosestPointsAll(other, w.Of(b).Pose, 0, core.QueryFilter{}, nil)) {
				w.That(hit.Body == b || hit.Distance > -0.002, "trial %d: they still overlap by %.3f m along %.2f", trial, -hit.Distance, hit.Normal)
			}
			w.OK(w.RemoveBody(a))
			w.OK(w.RemoveBody(b))
		}
	})
}

func TestABodyOfAFlatWorldStaysInItsBackdrop(t *testing.T) {
	wt.OnEarth(t, func(w *wt.World) {
		w.Add(core.BodyDef{Shape: wt.Box(10, 10, 0.5), Position: mgl64.Vec3{0, 0, -0.6}, Motion: core.Static})
		id := w.Add(flatBody(wt.Ball(0.3), mgl64.Vec3{1, 2, 0}, 0))
		w.Run(1)
		w.NearVec("the ball", w.Of(id).Position, mgl64.Vec3{1, 2, 0}, 1e-6)
	})
}
