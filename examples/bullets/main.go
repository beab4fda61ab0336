// Bullets shoots small, fast balls at a thin wall and at a thin loose plate, with and without the CCD flag.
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
	for _, shot := range []struct {
		name   string
		target core.Motion
		ccd    bool
	}{
		{"static wall", core.Static, false},
		{"dynamic plate", core.Dynamic, false},
		{"dynamic plate, with CCD", core.Dynamic, true},
	} {
		stopped, err := shoot(shot.target, shot.ccd)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s: stopped %v\n", shot.name, stopped)
	}
}

// shoot fires a bullet that covers 15 m in each tick at a target that is 2 mm thick.
func shoot(motion core.Motion, ccd bool) (stopped bool, err error) {
	world, worldErr := core.NewWorld(core.WorldDef{})
	sheet, sheetErr := shape.NewBox(mgl64.Vec3{0.001, 1, 1})
	ball, ballErr := shape.NewSphere(0.004)
	if err := errors.Join(worldErr, sheetErr, ballErr); err != nil {
		return false, err
	}
	defer world.Close()

	_, targetErr := world.AddBody(core.BodyDef{Shape: sheet, Motion: motion, Position: mgl64.Vec3{20, 0, 0}, Mass: 60})
	bullet, bulletErr := world.AddBody(core.BodyDef{Shape: ball, Mass: 0.004, LinearVelocity: mgl64.Vec3{900, 0, 0}, CCD: ccd})
	_, stepErr := world.StepSimulation(0.1, 6, 1.0/60)
	state, stateErr := world.State(bullet)
	return state.Position.X() < 21, errors.Join(targetErr, bulletErr, stepErr, stateErr)
}
