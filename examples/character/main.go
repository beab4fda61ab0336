// Character walks up two steps on to a lift, rides it, and walks off the edge.
package main

import (
	"errors"
	"fmt"
	"log"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/skerry-physics/skerry/character"
	"github.com/skerry-physics/skerry/core"
	"github.com/skerry-physics/skerry/shape"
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

	floor, floorErr := shape.NewPlane()
	slab, slabErr := shape.NewBox(mgl64.Vec3{1, 0.125, 1})
	_, groundErr := world.AddBody(core.BodyDef{Shape: floor, Motion: core.Static})
	_, stepErr := world.AddBody(core.BodyDef{Shape: slab, Motion: core.Static, Position: mgl64.Vec3{2, 0.125, 0}})
	lift, liftErr := world.AddBody(core.BodyDef{Shape: slab, Motion: core.Kinematic, Position: mgl64.Vec3{4, 0.375, 0}})
	hero, heroErr := character.New(world, character.Def{Radius: 0.3, Height: 1.8, StepHeight: 0.3, Mass: 80, Strength: 400})
	if err := errors.Join(floorErr, slabErr, groundErr, stepErr, liftErr, heroErr); err != nil {
		return err
	}

	for _, leg := range []struct {
		name       string
		walk, lift mgl64.Vec3
	}{
		{name: "up the steps", walk: mgl64.Vec3{2, 0, 0}},
		{name: "on the lift", lift: mgl64.Vec3{0, 1, 0}},
		{name: "off the edge", walk: mgl64.Vec3{2, 0, 0}},
	} {
		orderErr := errors.Join(hero.Walk(leg.walk), world.SetVelocity(lift, leg.lift, mgl64.Vec3{}))
		if _, err := world.StepSimulation(2, 120, 1.0/60); orderErr != nil || err != nil {
			return errors.Join(orderErr, err)
		}
		feet := hero.State().Position
		fmt.Printf("%s: %.1f m along, %.1f m up\n", leg.name, feet.X(), feet.Y())
	}
	return nil
}
