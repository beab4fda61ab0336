// Rollback plays a game whose inputs arrive late. The client guesses that nothing was pressed, and when it learns
// otherwise it goes back and plays those ticks again. It ends with the same bits as the server, which knew all along.
package main

import (
	"errors"
	"fmt"
	"log"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/skerry-physics/skerry/core"
	"github.com/skerry-physics/skerry/shape"
)

const (
	timeStep = 1.0 / 60
	ticks    = 180
	latency  = 6 // ticks
)

// throws holds the ticks at which a player throws a ball.
type throws map[uint64]bool

func main() {
	if err := play(throws{20: true, 75: true, 78: true}); err != nil {
		log.Fatal(err)
	}
}

func play(pressed throws) error {
	ball, err := shape.NewSphere(0.3)
	if err != nil {
		return err
	}
	server, err := newLevel()
	if err != nil {
		return err
	}
	defer server.Close()
	client, err := server.Clone(core.Machine{Workers: 1})
	if err != nil {
		return err
	}
	defer client.Close()

	var ring [16]core.Checkpoint
	at := func(tick uint64) *core.Checkpoint { return &ring[tick%uint64(len(ring))] }
	known := throws{}
	for now := range uint64(ticks) {
		if err := advance(server, ball, pressed); err != nil {
			return err
		}
		if then := now - latency; now >= latency && pressed[then] {
			known[then] = true
			fmt.Printf("tick %d: back to tick %d\n", now, then)
			if err := client.Restore(at(then)); err != nil {
				return err
			}
		}
		for client.Ticks() <= now {
			if err := errors.Join(client.Save(at(client.Ticks())), advance(client, ball, known)); err != nil {
				return err
			}
		}
	}
	fmt.Println("the same hash:", client.Hash() == server.Hash())
	return nil
}

// advance applies a tick's input, and takes the tick.
func advance(world *core.World, ball *shape.Shape, input throws) error {
	if input[world.Ticks()] {
		def := core.BodyDef{Shape: ball, Position: mgl64.Vec3{-5, 2, 0}, LinearVelocity: mgl64.Vec3{15, 1, 0}}
		if _, err := world.AddBody(def); err != nil {
			return err
		}
	}
	return world.Step(timeStep)
}

// newLevel returns a tower of crates on the ground.
func newLevel() (*core.World, error) {
	ground, groundErr := shape.NewPlane()
	crate, crateErr := shape.NewBox(mgl64.Vec3{0.5, 0.5, 0.5})
	if err := errors.Join(groundErr, crateErr); err != nil {
		return nil, err
	}
	world, err := core.NewWorld(core.WorldDef{Gravity: mgl64.Vec3{0, -10, 0}})
	if err != nil {
		return nil, err
	}
	defs := []core.BodyDef{{Shape: ground, Motion: core.Static}}
	for level := range 5 {
		defs = append(defs, core.BodyDef{Shape: crate, Mass: 20, Position: mgl64.Vec3{0, 0.5 + float64(level), 0}})
	}
	for _, def := range defs {
		if _, err := world.AddBody(def); err != nil {
			world.Close()
			return nil, err
		}
	}
	return world, nil
}
