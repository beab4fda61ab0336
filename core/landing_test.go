package core_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/skerry-physics/skerry/core"
	wt "github.com/skerry-physics/skerry/internal/testing/worldtest"
	"github.com/skerry-physics/skerry/shape"
)

// Only a hit that needs them gets rounds. These lie on both sides of that line.

func TestAGrainStopsDeadOnABoulderOfAnyMass(t *testing.T) {
	const radius = 0.05
	for _, ratio := range []float64{4, 12, 20, 100, 1e4} {
		w := wt.New(t, wt.Earth(core.Soft))
		w.Floor()
		w.Add(core.BodyDef{Shape: wt.Box(0.5, 0.25, 0.5), Mass: ratio, Position: mgl64.Vec3{0, 0.25, 0}})
		beside := w.Add(core.BodyDef{Shape: wt.Ball(radius), Mass: 1, Position: mgl64.Vec3{-0.3, 0.5 + radius, 0}})
		grain := w.Add(core.BodyDef{Shape: wt.Ball(radius), Mass: 1, Position: mgl64.Vec3{0.2, 1.5, 0.1}})
		w.Run(0.47)
		w.Run(0.5, func() {
			w.Near("the grain's height", w.Of(grain).Position.Y(), 0.5+radius, 0.1*radius)
			w.Near("its neighbour's height", w.Of(beside).Position.Y(), 0.5+radius, 0.1*radius)
		})
	}
}

func TestARopeLandsWithoutBouncingAtAnyAngle(t *testing.T) {
	const links, radius, pitch = 12, 0.05, 0.4
	link := wt.Must(shape.NewCapsule(radius, 0.12))
	for _, degrees := range []float64{0, 10, 20, 30, 50, 80} {
		sin, cos := math.Sincos(degrees * math.Pi / 180)
		along, w := mgl64.Vec3{cos, sin, 0}, wt.New(t, wt.Earth(core.Soft))
		w.Floor()
		var rope []core.BodyID
		for i := range links {
			at := along.Mul(pitch * float64(i)).Add(mgl64.Vec3{0, 1, 0})
			rope = append(rope, w.Add(core.BodyDef{Shape: link, Position: at, Rotation: mgl64.QuatBetweenVectors(mgl64.Vec3{0, 1, 0}, along)}))
			if i > 0 {
				wt.Must(w.AddJoint(core.JointDef{Kind: core.PointJoint, A: rope[i-1], B: rope[i], Anchor: at.Sub(along.Mul(pitch / 2))}))
			}
		}
		lowest, rebound, deepest := math.Inf(1), 0.0, math.Inf(1)
		w.Run(2, func() {
			height := 0.0
			for _, id := range rope {
				height, deepest = height+w.Of(id).Position.Y()/links, min(deepest, w.Of(id).Position.Y())
			}
			lowest, rebound = min(lowest, height), max(rebound, height-lowest)
		})
		w.That(rebound < radius && deepest > 0.85*radius, "at %v°, it rebounds by %.3f m, and a link comes down to %.3f m", degrees, rebound, deepest)
	}
}

// Nothing moves as the tick begins, so the raised end is not foreseen to land.
func TestASeesawThatIsLoadedWithinATickStopsAtTheGround(t *testing.T) {
	const half, thickness, pivot = 0.5, 0.02, 0.02
	grounds := append(terrains(8, 8, flatGround), wt.Must(shape.NewBox(mgl64.Vec3{20, 0.001, 20})))
	for _, ground := range grounds {
		for _, force := range []float64{30, 100, 300} {
			w := wt.New(t, wt.Earth(core.Soft))
			w.Add(core.BodyDef{Shape: ground, Motion: core.Static, Position: mgl64.Vec3{-6, 0, -1}})
			w.Add(core.BodyDef{Shape: wt.Box(0.005, pivot, 0.5), Motion: core.Static, Position: mgl64.Vec3{0.05, 0, 0}})
			slat := w.Add(core.BodyDef{Shape: wt.Box(half, thickness/2, 0.05), Mass: 0.3, Position: mgl64.Vec3{0, pivot + thickness/2, 0}, NeverSleep: true})
			end := func() mgl64.Vec3 {
				return w.Of(slat).Position.Add(w.Of(slat).Rotation.Rotate(mgl64.Vec3{half, -thickness / 2, 0}))
			}
			w.Run(2)
			w.That(end().Y() > 1.5*pivot, "the slat has not tipped: its end is at %v", end())
			w.OK(w.ApplyForceAt(slat, mgl64.Vec3{0, -force, 0}, end()))
			w.OK(w.Step(1.0 / 60))
			w.Near(fmt.Sprintf("the height of an end under %v N on a %v", force, ground.Kind()), end().Y(), 0, thickness/4)
		}
	}
}
