package character_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/skerry-physics/skerry/character"
	"github.com/skerry-physics/skerry/core"
	"github.com/skerry-physics/skerry/shape"
)

// A character walks up on to a kerb.
func Example() {
	world, err := core.NewWorld(core.WorldDef{Gravity: mgl64.Vec3{0, -10, 0}})
	if err != nil {
		log.Fatal(err)
	}
	defer world.Close()
	plane, planeErr := shape.NewPlane()
	slab, slabErr := shape.NewBox(mgl64.Vec3{3, 0.1, 3})
	_, roadErr := world.AddBody(core.BodyDef{Shape: plane, Motion: core.Static})
	kerb, kerbErr := world.AddBody(core.BodyDef{Shape: slab, Motion: core.Static, Position: mgl64.Vec3{5, 0.1, 0}})
	hero, heroErr := character.New(world, character.Def{Radius: 0.3, Height: 1.8, StepHeight: 0.3})
	if err := errors.Join(planeErr, slabErr, roadErr, kerbErr, heroErr); err != nil {
		log.Fatal(err)
	}

	walkErr := hero.Walk(mgl64.Vec3{2, 0, 0})
	_, stepErr := world.StepSimulation(2, 120, 1.0/60)
	if err := errors.Join(walkErr, stepErr); err != nil {
		log.Fatal(err)
	}
	state := hero.State()
	fmt.Printf("x = %.0f m, y = %.1f m, on the kerb: %t\n", state.Position.X(), state.Position.Y(), state.Ground == kerb)
	// Output: x = 4 m, y = 0.2 m, on the kerb: true
}
