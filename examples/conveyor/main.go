// Command conveyor uses the contact callback for a conveyor belt and a one-way platform.
package main

import (
	"fmt"
	"log"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/skerry-physics/skerry/core"
	"github.com/skerry-physics/skerry/shape"
)

func main() {
	world := must(core.NewWorld(core.WorldDef{Gravity: mgl64.Vec3{0, -10, 0}}))
	defer world.Close()
	slab := must(shape.NewBox(mgl64.Vec3{10, 0.1, 1}))
	belt := must(world.AddBody(core.BodyDef{Shape: slab, Motion: core.Static}))
	shelf := must(world.AddBody(core.BodyDef{Shape: slab, Motion: core.Static, Position: mgl64.Vec3{0, 2, 5}}))
	crate := must(world.AddBody(core.BodyDef{Shape: must(shape.NewBox(mgl64.Vec3{0.3, 0.3, 0.3})), Position: mgl64.Vec3{0, 0.5, 0}}))
	ball := must(world.AddBody(core.BodyDef{Shape: must(shape.NewSphere(0.2)), Position: mgl64.Vec3{0, 0, 5}, LinearVelocity: mgl64.Vec3{0, 8, 0}}))

	// The body that is not dynamic is always A, and the normal points away from it.
	world.SetContactCallback(func(contact core.Contact, response core.ContactResponse) core.ContactResponse {
		switch contact.A.Body {
		case belt:
			response.SurfaceVelocity = mgl64.Vec3{1.5, 0, 0}
		case shelf:
			rising := must(world.State(contact.B.Body)).LinearVelocity.Y() > 0.5
			response.Drop = rising || contact.Normal.Y() < 0.7
		}
		return response
	})
	for range 180 {
		check(world.Step(1.0 / 60))
	}
	fmt.Printf("the crate rides the belt at %.1f m/s\n", must(world.State(crate)).LinearVelocity.X())
	fmt.Printf("the ball came up through the shelf, and rests at y = %.1f\n", must(world.State(ball)).Position.Y())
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
