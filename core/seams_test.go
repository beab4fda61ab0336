package core_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/skerry-physics/skerry/core"
	wt "github.com/skerry-physics/skerry/internal/testing/worldtest"
	"github.com/skerry-physics/skerry/shape"
)

func TestCargoSlidesOverTheSeamsOfADeck(t *testing.T) {
	var planks []shape.Child
	for i := range 20 {
		planks = append(planks, shape.Child{Shape: wt.Box(0.25, 0.1, 2), Position: mgl64.Vec3{0.5*float64(i) - 4.75, 0.1, 0}})
	}
	whole := []shape.Child{{Shape: wt.Must(shape.NewCompound(planks))}}
	for _, motion := range []core.Motion{core.Static, core.Kinematic, core.Dynamic} {
		for _, deck := range [][]shape.Child{whole, planks} {
			for i, cargo := range []*shape.Shape{wt.Box(0.25, 0.25, 0.25), blockOfCubes(3), blockOfCubes(5)} {
				for _, speed := range []float64{0.3, 1, 4} {
					w := wt.New(t, wt.Earth(core.Soft))
					w.Floor()
					for _, part := range deck {
						w.Add(core.BodyDef{Shape: part.Shape, Position: part.Position, Motion: motion})
					}
					id := w.Add(core.BodyDef{
						Shape: cargo, Mass: 20, Position: mgl64.Vec3{-4.03, 0.45, 0}, Rotation: mgl64.QuatRotate(0.2, mgl64.Vec3{0, 1, 0}), Friction: new(0.0), NeverSleep: true,
					})
					w.Run(0.5)
					w.OK(w.SetVelocity(id, mgl64.Vec3{speed, 0, 0}, mgl64.Vec3{}))
					w.Run(2)
					what := fmt.Sprintf("the velocity of cargo %d on %d %v bodies", i, len(deck), motion)
					w.NearVec(what, w.Of(id).LinearVelocity, mgl64.Vec3{speed, 0, 0}, 0.02*speed)
				}
			}
		}
	}
}

// Without friction, nothing on a level floor can change a body's velocity along it.
func TestBodiesSlideOverSeamsAtAnyAngle(t *testing.T) {
	solids := solidsOfEveryKind()
	onEveryGround(t, func(w *wt.World) {
		r := rand.New(rand.NewPCG(1, 2))
		for trial := range 64 {
			speed, heading := 0.5*math.Pow(24, r.Float64()), float64(trial%3)*0.2*r.Float64()
			velocity := mgl64.Vec3{speed * math.Cos(heading), 0, speed * math.Sin(heading)}
			id := w.Add(core.BodyDef{
				Shape: solids[trial%len(solids)], Position: mgl64.Vec3{1 + r.Float64(), 0.3, 1.5 + r.Float64()},
				Rotation: mgl64.QuatRotate(7*r.Float64(), mgl64.Vec3{0, 1, 0}), LinearVelocity: velocity, Friction: new(0.0),
			})
			w.Run(0.2)
			worst := 0.0
			w.Run(1, func() { worst = max(worst, w.Of(id).LinearVelocity.Sub(velocity).Len()) })
			w.Near(fmt.Sprintf("the change in trial %d's velocity of %v", trial, velocity), worst, 0, 0.01*speed+0.01)
			w.OK(w.RemoveBody(id))
		}
	})
}

func TestASolidRestsAcrossASeam(t *testing.T) {
	solids := solidsOfEveryKind()
	onEveryGround(t, func(w *wt.World) {
		r := rand.New(rand.NewPCG(3, 4))
		for trial := range 32 {
			start := mgl64.Vec3{1.6 + 0.8*r.Float64(), 0.3, 1.6 + 1.8*r.Float64()}
			id := w.Add(core.BodyDef{Shape: solids[trial%len(solids)], Position: start, Rotation: mgl64.QuatRotate(7*r.Float64(), mgl64.Vec3{0, 1, 0})})
			w.Run(1)
			w.NearVec(fmt.Sprint("trial ", trial), w.Of(id).Position, start, 0.002)
			w.OK(w.RemoveBody(id))
		}
	})
}

func TestABallThatLandsNearASeamKeepsItsCourse(t *testing.T) {
	onEveryGround(t, func(w *wt.World) {
		r := rand.New(rand.NewPCG(5, 6))
		for trial := range 100 {
			velocity := mgl64.Vec3{2 + 6*r.Float64(), -1 - 5*r.Float64(), 0}
			landing := mgl64.Vec3{3.8 + 0.25*r.Float64(), 0.25, 2.7}
			id := w.Add(core.BodyDef{Shape: wt.Ball(0.25), Position: landing.Sub(velocity.Mul(0.03 + 0.02*r.Float64())), LinearVelocity: velocity, Friction: new(0.0)})
			w.Run(0.3)
			w.NearVec(fmt.Sprintf("trial %d's velocity, after %v", trial, velocity), w.Of(id).LinearVelocity, mgl64.Vec3{velocity[0], 0, 0}, 0.01*velocity[0])
			w.OK(w.RemoveBody(id))
		}
	})
}

// A can that rolls this fast wobbles, and its ends dip further than a body that skims may.
func TestAFastCanRollsOverSeams(t *testing.T) {
	const radius = 0.033
	can := wt.Must(shape.NewCylinder(radius, 0.06))
	onEveryGround(t, func(w *wt.World) {
		r := rand.New(rand.NewPCG(7, 8))
		for range 20 {
			speed, highest := 8+12*r.Float64(), 0.0
			id := w.Add(core.BodyDef{
				Shape: can, Position: mgl64.Vec3{0.5 + r.Float64(), radius, 3 + 2*r.Float64()}, Rotation: mgl64.QuatRotate(math.Pi/2, mgl64.Vec3{1, 0, 0}),
				LinearVelocity: mgl64.Vec3{speed, 0, 0}, AngularVelocity: mgl64.Vec3{0, 0, -speed / radius},
			})
			w.Run(1, func() { highest = max(highest, w.Of(id).Position[1]) })
			w.Near(fmt.Sprintf("the highest place of a can at %.1f m/s", speed), highest, radius, 0.003)
			w.OK(w.RemoveBody(id))
		}
	})
}
