// Command joints is a crane. A motor slews its jib, a winch lifts a load, and the rope snaps when the load is jerked.
package main

import (
	"fmt"
	"log"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/skerry-physics/skerry/core"
	"github.com/skerry-physics/skerry/shape"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func main() {
	world := must(core.NewWorld(core.WorldDef{Gravity: mgl64.Vec3{0, -10, 0}}))
	defer world.Close()
	run := func(seconds int) {
		for range 60 * seconds {
			check(world.Step(1.0 / 60))
			for broken := range world.BrokenJoints() {
				fmt.Printf("the rope snaps at %.1f kN·s\n", broken.Impulse.Len()/1000)
			}
		}
	}

	top, tip, hook := mgl64.Vec3{0, 10, 0}, mgl64.Vec3{3, 10, 0}, mgl64.Vec3{3, 2, 0}
	beam := must(shape.New(shape.Def{Kind: shape.Box, HalfExtents: mgl64.Vec3{3, 0.5, 0.5}}))
	ball := must(shape.New(shape.Def{Kind: shape.Sphere, Radius: 0.5}))
	jib := must(world.AddBody(core.BodyDef{Shape: beam, Position: top, Mass: 2000}))
	load := must(world.AddBody(core.BodyDef{Shape: ball, Position: hook, Mass: 100, LinearDamping: 1}))

	// A is left zero, which stands for the world.
	slew := must(world.AddJoint(core.JointDef{Kind: core.HingeJoint, B: jib, Anchor: top, Axis: mgl64.Vec3{0, 1, 0}}))
	rope := must(world.AddJoint(core.JointDef{
		Kind: core.DistanceJoint, A: jib, B: load, Anchor: tip, AnchorB: &hook,
		Limits: &core.Range{High: 8}, BreakImpulse: 200,
	}))

	check(world.SetJointMotor(slew, core.AboutZ, &core.Motor{Target: new(4.0), Speed: 0.5, MaxForce: 5000}))
	check(world.SetJointMotor(rope, core.AlongZ, &core.Motor{Target: new(5.0), Speed: 1, MaxForce: 3000}))
	run(20)
	fmt.Printf("the jib has turned %.2f rad\n", must(world.JointState(slew)).Position[core.AboutZ])
	lifted := must(world.JointState(rope))
	fmt.Printf("the rope is %.2f m long, and carries %.1f kN\n", lifted.Position[core.AlongZ], lifted.Force.Len()/1000)

	check(world.SetJointMotor(rope, core.AlongZ, nil)) // the load drops until the rope is taut
	run(2)
}
