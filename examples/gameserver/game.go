package main

import (
	"errors"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/skerry-physics/skerry/character"
	"github.com/skerry-physics/skerry/core"
	"github.com/skerry-physics/skerry/shape"
	"github.com/skerry-physics/skerry/vehicle"
)

const (
	tickRate = 60
	players  = 4 // the even ones drive, and the odd ones walk and shoot

	crateTag = 1 // the User of a crate
)

// An input is what one player does during one tick.
type input struct {
	forward, left float64 // from −1 to 1
	jump, fire    bool
}

// score is the part of a game that its world does not hold, so a rollback has to save it too.
type score [players]int

// A game is the rules. It knows nothing of networks or rollback.
type game struct {
	world   *core.World
	cars    [players / 2]*vehicle.Vehicle
	walkers [players / 2]*character.Character
	score   score
}

// newGame gives each player a lane along Z, with a stack of crates in it.
func newGame() (*game, error) {
	world, err := core.NewWorld(core.WorldDef{Gravity: mgl64.Vec3{0, -9.81, 0}, Workers: 1})
	if err != nil {
		return nil, err
	}
	g := &game{world: world}
	plane, planeErr := shape.NewPlane()
	crate, crateErr := shape.NewBox(mgl64.Vec3{0.4, 0.4, 0.4})
	_, groundErr := world.AddBody(core.BodyDef{Shape: plane, Motion: core.Static, Friction: new(0.9)})
	errs := []error{planeErr, crateErr, groundErr}
	for player := range players {
		x := 6 * float64(player)
		if player%2 == 0 {
			g.cars[player/2], err = addCar(world, mgl64.Vec3{x, 0.6, 0})
		} else {
			g.walkers[player/2], err = character.New(world, character.Def{
				Position: mgl64.Vec3{x, 0, 0}, Radius: 0.3, Height: 1.8, StepHeight: 0.3, Mass: 80, Strength: 400,
			})
		}
		errs = append(errs, err)
		for level := range 4 {
			position := mgl64.Vec3{x, 0.4 + float64(0.8*float64(level)), 10}
			_, err := world.AddBody(core.BodyDef{Shape: crate, Mass: 20, Position: position, User: crateTag})
			errs = append(errs, err)
		}
	}
	if err := errors.Join(errs...); err != nil {
		world.Close()
		return nil, err
	}
	return g, nil
}

func addCar(world *core.World, position mgl64.Vec3) (*vehicle.Vehicle, error) {
	hull, hullErr := shape.NewBox(mgl64.Vec3{0.9, 0.25, 2})
	chassis, chassisErr := world.AddBody(core.BodyDef{Shape: hull, Mass: 1200, Position: position})
	if err := errors.Join(hullErr, chassisErr); err != nil {
		return nil, err
	}
	def := vehicle.Def{Chassis: chassis}
	for _, x := range []float64{-0.8, 0.8} {
		front := vehicle.WheelDef{Radius: 0.3, Travel: 0.3, Stiffness: 30000, Damping: 3000}
		rear := front
		front.Mount, front.Steering = mgl64.Vec3{x, 0, 1.3}, 1
		rear.Mount, rear.Drive = mgl64.Vec3{x, 0, -1.3}, 0.5
		def.Wheels = append(def.Wheels, front, rear)
	}
	return vehicle.New(world, def)
}

// tick applies every player's input, and steps the world once.
func (g *game) tick(inputs [players]input) error {
	for player, in := range inputs {
		if err := g.apply(player, in); err != nil {
			return err
		}
	}
	return g.world.Step(1.0 / tickRate)
}

func (g *game) apply(player int, in input) error {
	if player%2 == 0 {
		return g.cars[player/2].SetControls(vehicle.Controls{Drive: 5000 * in.forward, Steering: 0.4 * in.left})
	}
	walker := g.walkers[player/2]
	err := walker.Walk(mgl64.Vec3{3 * in.left, 0, 3 * in.forward})
	if err == nil && in.jump {
		err = walker.Jump(4)
	}
	if err == nil && in.fire {
		err = g.shoot(player, walker)
	}
	return err
}

// shoot fires down the lane from a walker's chest. Hitting a crate scores, and knocks it.
func (g *game) shoot(player int, walker *character.Character) error {
	from := walker.State().Position.Add(mgl64.Vec3{0, 1.3, 0})
	ray := core.Ray{From: from, To: from.Add(mgl64.Vec3{0, 0, 100})}
	hit, found, err := g.world.CastRay(ray, core.QueryFilter{Ignore: []core.BodyID{walker.Body()}})
	if !found {
		return err
	}
	if tag, err := g.world.BodyUser(hit.Body); tag != crateTag {
		return err
	}
	g.score[player]++
	return g.world.ApplyImpulseAt(hit.Body, mgl64.Vec3{0, 0, 60}, hit.Point)
}
