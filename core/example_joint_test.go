package core_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/skerry-physics/skerry/core"
	"github.com/skerry-physics/skerry/shape"
)

// A motor opens a door that is hinged to the world.
func ExampleWorld_AddJoint() {
	world, err := core.NewWorld(core.WorldDef{Gravity: mgl64.Vec3{0, -10, 0}})
	if err != nil {
		log.Fatal(err)
	}
	defer world.Close()
	leaf, shapeErr := shape.NewBox(mgl64.Vec3{0.4, 1, 0.02})
	door, bodyErr := world.AddBody(core.BodyDef{Shape: leaf, Mass: 20, Position: mgl64.Vec3{0.4, 1, 0}})
	hinge, jointErr := world.AddJoint(core.JointDef{
		Kind: core.HingeJoint, B: door, Anchor: mgl64.Vec3{0, 1, 0}, Axis: mgl64.Vec3{0, 1, 0},
		Motor: &core.Motor{Target: new(1.5), Speed: 1, MaxForce: 200},
	})
	_, stepErr := world.StepSimulation(3, 180, 1.0/60)
	state, stateErr := world.JointState(hinge)
	if err := errors.Join(shapeErr, bodyErr, jointErr, stepErr, stateErr); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("open by %.1f rad, and held up by %.0f N\n", state.Position[core.AboutZ], state.Force.Y())
	// Output: open by 1.5 rad, and held up by 200 N
}
