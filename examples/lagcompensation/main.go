// Lagcompensation judges a shot against the target as the shooter saw it, some ticks ago.
//
// The server keeps the recent poses of each player, and casts the ray against the player's shape at an old pose. The
// world is not rewound: it only says what else is in the way.
package main

import (
	"errors"
	"fmt"
	"log"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/skerry-physics/skerry/core"
	"github.com/skerry-physics/skerry/shape"
)

// remembered is the number of ticks that a shot may be late.
const remembered = 32

type player struct {
	body   core.BodyID
	hitbox *shape.Shape
	past   [remembered]core.Pose // by tick, round and round
}

var bodyParts = []string{"body", "head"} // by child of the hitbox

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	world, worldErr := core.NewWorld(core.WorldDef{})
	torso, torsoErr := shape.NewCapsule(0.25, 0.5)
	head, headErr := shape.NewSphere(0.12)
	if err := errors.Join(worldErr, torsoErr, headErr); err != nil {
		return err
	}
	defer world.Close()

	var runner player
	var hitboxErr, bodyErr error
	runner.hitbox, hitboxErr = shape.NewCompound([]shape.Child{{Shape: torso, Position: mgl64.Vec3{0, 0.75, 0}}, {Shape: head, Position: mgl64.Vec3{0, 1.65, 0}}})
	runner.body, bodyErr = world.AddBody(core.BodyDef{Shape: runner.hitbox, Motion: core.Kinematic, Position: mgl64.Vec3{-5, 0, 30}, LinearVelocity: mgl64.Vec3{6, 0, 0}})
	if err := errors.Join(hitboxErr, bodyErr); err != nil {
		return err
	}
	for range 60 {
		stepErr := world.Step(1.0 / 60)
		state, stateErr := world.State(runner.body)
		if err := errors.Join(stepErr, stateErr); err != nil {
			return err
		}
		runner.past[world.Ticks()%remembered] = state.Pose
	}

	// The shooter fired at tick 50, when the runner was straight ahead.
	shot := core.Ray{From: mgl64.Vec3{0, 1.65, 0}, To: mgl64.Vec3{0, 1.65, 100}}
	for _, tick := range []uint64{world.Ticks(), 50} {
		verdict, err := judge(world, shot, &runner, tick)
		if err != nil {
			return err
		}
		fmt.Printf("at tick %d: %s\n", tick, verdict)
	}
	return nil
}

func judge(world *core.World, shot core.Ray, target *player, tick uint64) (string, error) {
	if tick > world.Ticks() || world.Ticks()-tick >= remembered {
		return "out of time", nil
	}
	hit, found, err := shot.Against(target.hitbox, target.past[tick%remembered])
	if !found {
		return "a miss", err
	}
	covered, err := world.CastRayAny(core.Ray{From: shot.From, To: hit.Point}, core.QueryFilter{Ignore: []core.BodyID{target.body}})
	if covered {
		return "behind cover", nil
	}
	return fmt.Sprintf("a hit on the %s at %.2f m", bodyParts[hit.Child], hit.Distance), err
}
