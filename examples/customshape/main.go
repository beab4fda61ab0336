// Command customshape adds an ellipsoid, which the engine does not have, by its support function.
package main

import (
	"fmt"
	"log"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/skerry-physics/skerry/core"
	"github.com/skerry-physics/skerry/shape"
)

type ellipsoid struct{ radii mgl64.Vec3 }

// Support returns the point that lies furthest in a direction: that of a unit ball, stretched.
func (e ellipsoid) Support(direction mgl64.Vec3) mgl64.Vec3 {
	stretch := mgl64.Diag3(e.radii)
	return stretch.Mul3x1(stretch.Mul3x1(direction).Normalize())
}

func main() {
	pebble := must(shape.NewCustom(shape.CustomDef{Name: "pebble", Supporter: ellipsoid{mgl64.Vec3{0.6, 0.2, 0.5}}}))
	fmt.Printf("the pebble holds %.2f m³\n", pebble.Volume())

	world := must(core.NewWorld(core.WorldDef{Gravity: mgl64.Vec3{0, -10, 0}}))
	defer world.Close()
	must(world.AddBody(core.BodyDef{Shape: must(shape.NewPlane()), Motion: core.Static}))
	id := must(world.AddBody(core.BodyDef{
		Shape: pebble, Position: mgl64.Vec3{0, 1, 0}, Rotation: mgl64.QuatRotate(1, mgl64.Vec3{0, 0, 1}), RollingFriction: 0.02,
	}))
	for range 360 {
		check(world.Step(1.0 / 60))
	}
	fmt.Printf("it settles on its flat side, at y = %.2f\n", must(world.State(id)).Position.Y())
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
