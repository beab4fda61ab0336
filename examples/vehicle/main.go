// Vehicle drives a rear-wheel-drive car: it speeds up, turns left and brakes.
package main

import (
	"errors"
	"fmt"
	"log"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/skerry-physics/skerry/core"
	"github.com/skerry-physics/skerry/shape"
	"github.com/skerry-physics/skerry/vehicle"
)

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	world, err := core.NewWorld(core.WorldDef{Gravity: mgl64.Vec3{0, -9.81, 0}})
	if err != nil {
		return err
	}
	defer world.Close()
	car, err := build(world)
	if err != nil {
		return err
	}
	for _, leg := range []struct {
		name     string
		controls vehicle.Controls
	}{
		{"settle", vehicle.Controls{}},
		{"speed up", vehicle.Controls{Drive: 4000}},
		{"turn left", vehicle.Controls{Steering: 0.1}},
		{"brake", vehicle.Controls{Brake: 9000}},
	} {
		controlErr := car.SetControls(leg.controls)
		_, stepErr := world.StepSimulation(3, 180, 1.0/60)
		state, stateErr := world.State(car.Chassis())
		if err := errors.Join(controlErr, stepErr, stateErr); err != nil {
			return err
		}
		fmt.Printf("%s: %.0f m/s, %.0f m to the left, %.2f m high\n", leg.name, state.LinearVelocity.Len(), max(state.Position.X(), 0), state.Position.Y())
	}
	return nil
}

func build(world *core.World) (*vehicle.Vehicle, error) {
	road, roadErr := shape.NewPlane()
	hull, hullErr := shape.NewBox(mgl64.Vec3{0.9, 0.25, 2})
	_, groundErr := world.AddBody(core.BodyDef{Shape: road, Motion: core.Static, Friction: new(0.9)})
	chassis, chassisErr := world.AddBody(core.BodyDef{Shape: hull, Mass: 1200, Position: mgl64.Vec3{0, 0.6, 0}})
	if err := errors.Join(roadErr, hullErr, groundErr, chassisErr); err != nil {
		return nil, err
	}
	def := vehicle.Def{Chassis: chassis}
	for _, x := range []float64{-0.8, 0.8} {
		front := vehicle.WheelDef{Radius: 0.3, Travel: 0.3, Stiffness: 30000, Damping: 3000}
		rear := front
		front.Mount, front.Steering, front.Brake = mgl64.Vec3{x, 0, 1.3}, 1, 0.3
		rear.Mount, rear.Drive, rear.Brake, rear.Handbrake = mgl64.Vec3{x, 0, -1.3}, 0.5, 0.2, 0.5
		def.Wheels = append(def.Wheels, front, rear)
	}
	return vehicle.New(world, def)
}
