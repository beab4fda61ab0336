package core_test

import (
	"fmt"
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
