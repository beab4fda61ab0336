// Command sensors drops a ball through a sensor onto a floor, and prints the events.
package main

import (
	"fmt"
	"log"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/skerry-physics/skerry/core"
	"github.com/skerry-physics/skerry/shape"
)

func main() {
	world := must(core.NewWorld(core.WorldDef{Gravity: mgl64.Vec3{0, -10, 0}, Events: core.EventSettings{Enabled: true}}))
	defer world.Close()

	// Events carry each body's user number, which still means something once the body is gone.
	names := []string{"floor", "gate", "ball"}
	must(world.AddBody(core.BodyDef{User: 0, Shape: must(shape.NewPlane()), Motion: core.Static}))
	must(world.AddBody(core.BodyDef{User: 1, Shape: must(shape.NewCylinder(1, 0.2)), Motion: core.Static, Position: mgl64.Vec3{0, 3, 0}, Sensor: true}))
	must(world.AddBody(core.BodyDef{User: 2, Shape: must(shape.NewSphere(0.5)), Position: mgl64.Vec3{0, 5.5, 0}, LinearVelocity: mgl64.Vec3{0, -0.1, 0}}))

	for range 180 {
		check(world.Step(1.0 / 60))
		for event := range world.Events() {
			switch a, b := names[event.UserA], names[event.UserB]; event.Kind {
			case core.FellAsleep, core.WokeUp:
				fmt.Printf("%v: %s\n", event.Kind, a)
			case core.Impacted:
				fmt.Printf("%v: %s, %s, at %.0f m/s\n", event.Kind, a, b, event.Speed)
			default:
				fmt.Printf("%v: %s, %s\n", event.Kind, a, b)
			}
		}
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
