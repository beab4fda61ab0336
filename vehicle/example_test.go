package vehicle_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/skerry-physics/skerry/core"
	"github.com/skerry-physics/skerry/shape"
	"github.com/skerry-physics/skerry/vehicle"
)

func Example() {
	world, err := core.NewWorld(core.WorldDef{Gravity: mgl64.Vec3{0, -10, 0}})
	if err != nil {
		log.Fatal(err)
	}
	defer world.Close()
	road, roadErr := shape.NewPlane()
	hull, hullErr := shape.NewBox(mgl64.Vec3{0.9, 0.25, 2})
	_, groundErr := world.AddBody(core.BodyDef{Shape: road, Motion: core.Static})
	chassis, chassisErr := world.AddBody(core.BodyDef{Shape: hull, Mass: 1200, Position: mgl64.Vec3{0, 0.5, 0}})

	def := vehicle.Def{Chassis: chassis}
	for _, mount := range []mgl64.Vec3{{0.8, 0, 1.3}, {-0.8, 0, 1.3}, {0.8, 0, -1.3}, {-0.8, 0, -1.3}} {
		wheel := vehicle.WheelDef{Mount: mount, Radius: 0.3, Travel: 0.3, Stiffness: 30000, Damping: 3000, Drive: 0.25}
		def.Wheels = append(def.Wheels, wheel)
	}
	car, carErr := vehicle.New(world, def)
	if err := errors.Join(roadErr, hullErr, groundErr, chassisErr, carErr); err != nil {
		log.Fatal(err)
	}

	controlErr := car.SetControls(vehicle.Controls{Drive: 2400})
	_, stepErr := world.StepSimulation(3, 180, 1.0/60)
	state, stateErr := world.State(chassis)
	if err := errors.Join(controlErr, stepErr, stateErr); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.0f m/s after 3 s\n", state.LinearVelocity.Z())
	// Output: 6 m/s after 3 s
}
