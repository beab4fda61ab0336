package core_test

import (
	"fmt"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/skerry-physics/skerry/core"
	"github.com/skerry-physics/skerry/shape"
)

// A ball falls on a box, as in Bullet's HelloWorld. These examples leave out the checks of errors.
func Example() {
	world, _ := core.NewWorld(core.WorldDef{Gravity: mgl64.Vec3{0, -10, 0}})
	defer world.Close()
	box, _ := shape.NewBox(mgl64.Vec3{50, 50, 50})
	sphere, _ := shape.NewSphere(1)
	_, _ = world.AddBody(core.BodyDef{Shape: box, Motion: core.Static, Position: mgl64.Vec3{0, -56, 0}})
	ball, _ := world.AddBody(core.BodyDef{Shape: sphere, Position: mgl64.Vec3{2, 10, 0}, Mass: 1})
	for range 150 {
		_ = world.Step(1.0 / 60)
	}
	state, _ := world.State(ball)
	fmt.Printf("y = %.2f\n", state.Position.Y())
	// Output: y = -5.00
}

func ExampleWorld_StepSimulation() {
	world, _ := core.NewWorld(core.WorldDef{})
	defer world.Close()
	sphere, _ := shape.NewSphere(1)
	ball, _ := world.AddBody(core.BodyDef{Shape: sphere, LinearVelocity: mgl64.Vec3{1, 0, 0}})
	for _, frame := range []float64{0.025, 0.002, 1} {
		progress, _ := world.StepSimulation(frame, 4, 0.01)
		pose, _ := world.InterpolatedPose(ball)
		fmt.Printf("%d steps, %.2f s dropped, draw at x = %.3f\n", progress.Ticks, progress.Dropped, pose.Position.X())
	}
	// Output:
	// 2 steps, 0.00 s dropped, draw at x = 0.015
	// 0 steps, 0.00 s dropped, draw at x = 0.017
	// 4 steps, 0.96 s dropped, draw at x = 0.057
}

func ExampleWorld_UpdateBody() {
	world, _ := core.NewWorld(core.WorldDef{Gravity: mgl64.Vec3{0, -10, 0}})
	defer world.Close()
	sphere, _ := shape.NewSphere(0.1)
	apple, _ := world.AddBody(core.BodyDef{Shape: sphere, Motion: core.Static})

	def, _ := world.Body(apple)
	def.Motion = core.Dynamic
	_ = world.UpdateBody(apple, def)

	_ = world.Step(0.1)
	state, _ := world.State(apple)
	fmt.Printf("%.1f m/s\n", state.LinearVelocity.Y())
	// Output: -1.0 m/s
}

func ExampleWorld_DebugDraw() {
	world, _ := core.NewWorld(core.WorldDef{})
	defer world.Close()
	sphere, _ := shape.NewSphere(0.5)
	for _, x := range []float64{0, 1, 5} {
		_, _ = world.AddBody(core.BodyDef{Shape: sphere, Position: mgl64.Vec3{x, 0, 0}})
	}
	_ = world.Step(1.0 / 60)
	world.DebugDraw(core.DebugDrawer{
		Body: func(b core.DebugBody) { fmt.Println(b.Shape.Kind(), b.ID, "is in island", b.Island) },
	})
	// Output:
	// sphere 1.1 is in island 1.1
	// sphere 2.1 is in island 1.1
	// sphere 3.1 is in island 3.1
}
