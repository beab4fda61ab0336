package core_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/skerry-physics/skerry/core"
	"github.com/skerry-physics/skerry/shape"
)

func ExampleWorld_CastRay() {
	world, err := core.NewWorld(core.WorldDef{})
	if err != nil {
		log.Fatal(err)
	}
	defer world.Close()
	sphere, shapeErr := shape.NewSphere(1)
	ball, bodyErr := world.AddBody(core.BodyDef{Shape: sphere, Position: mgl64.Vec3{5, 0, 0}})
	hit, found, rayErr := world.CastRay(core.Ray{To: mgl64.Vec3{100, 0, 0}}, core.QueryFilter{})
	if err := errors.Join(shapeErr, bodyErr, rayErr); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("hit the ball: %t, after %.1f m\n", found && hit.Body == ball, hit.Distance)
	// Output: hit the ball: true, after 4.0 m
}
