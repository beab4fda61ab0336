// Hello is Bullet's HelloWorld: a ball falls on a large box. Bullet's five objects for a world are one here, and there
// are no motion states, inertias or deletions to write.
package main

import (
	"errors"
	"fmt"
	"log"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/skerry-physics/skerry/core"
	"github.com/skerry-physics/skerry/shape"
)

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	world, err := core.NewWorld(core.WorldDef{Gravity: mgl64.Vec3{0, -10, 0}})
	if err != nil {
		return err
	}
	defer world.Close()

	box, boxErr := shape.NewBox(mgl64.Vec3{50, 50, 50})
	sphere, sphereErr := shape.NewSphere(1)
	// Bullet takes a mass of 0 to mean static. Here that is the body's motion.
	_, groundErr := world.AddBody(core.BodyDef{Shape: box, Motion: core.Static, Position: mgl64.Vec3{0, -56, 0}})
	ball, ballErr := world.AddBody(core.BodyDef{Shape: sphere, Mass: 1, Position: mgl64.Vec3{2, 10, 0}})
	if err := errors.Join(boxErr, sphereErr, groundErr, ballErr); err != nil {
		return err
	}

	for frame := 1; frame <= 150; frame++ {
		if _, err := world.StepSimulation(1.0/60, 10, 1.0/60); err != nil {
			return err
		}
		if frame%30 != 0 {
			continue
		}
		state, err := world.State(ball)
		if err != nil {
			return err
		}
		fmt.Printf("%.1f s: the ball is at %.0f\n", float64(frame)/60, state.Position)
	}
	return nil
}
