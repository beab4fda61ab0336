// Ragdoll builds a figure of eleven capsules, with hinges at its knees and elbows and cone-twists elsewhere, shoves it,
// and lets it fall. Bullet wants a frame on each body for every joint. Here a joint is a point and an axis in the world.
package main

import (
	"errors"
	"fmt"
	"log"
	"math"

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
	world, err := core.NewWorld(core.WorldDef{Gravity: mgl64.Vec3{0, -9.81, 0}})
	if err != nil {
		return err
	}
	defer world.Close()
	floor, planeErr := shape.NewPlane()
	_, floorErr := world.AddBody(core.BodyDef{Shape: floor, Motion: core.Static})
	head, dollErr := addRagdoll(world)
	shoveErr := world.ApplyImpulse(head, mgl64.Vec3{5, 0, -30})
	if err := errors.Join(planeErr, floorErr, dollErr, shoveErr); err != nil {
		return err
	}

	widest := 0.0 // m between the two anchors of a joint
	for range 10 * 60 {
		if err := world.Step(1.0 / 60); err != nil {
			return err
		}
		for joint := range world.Joints() {
			now, err := world.JointState(joint)
			if err != nil {
				return err
			}
			widest = max(widest, now.FrameA.Position.Sub(now.FrameB.Position).Len())
		}
	}
	state, err := world.State(head)
	if err != nil {
		return err
	}
	fmt.Printf("%d joints held to within 5 cm: %t\n", world.Stats().Joints, widest < 0.05)
	fmt.Printf("down: %t, at rest: %t\n", state.Position.Y() < 1, state.LinearVelocity.Len() < 0.05)
	return nil
}

// addRagdoll adds a figure that stands at the origin with its arms out, facing +Z, and returns its head.
func addRagdoll(world *core.World) (core.BodyID, error) {
	b := builder{world: world}
	pelvis := b.limb(mgl64.Vec3{0, 0.85, 0}, mgl64.Vec3{0, 1.15, 0}, 0.14)
	chest := b.limb(mgl64.Vec3{0, 1.15, 0}, mgl64.Vec3{0, 1.5, 0}, 0.15)
	head := b.limb(mgl64.Vec3{0, 1.5, 0}, mgl64.Vec3{0, 1.76, 0}, 0.1)
	b.socket(pelvis, chest, 0.5)
	b.socket(chest, head, 0.7)
	for _, side := range []float64{-1, 1} {
		hip, knee, heel := mgl64.Vec3{0.1 * side, 0.9, 0}, mgl64.Vec3{0.1 * side, 0.48, 0}, mgl64.Vec3{0.1 * side, 0, 0}
		thigh, shin := b.limb(hip, knee, 0.07), b.limb(knee, heel, 0.05)
		b.socket(pelvis, thigh, 0.8)
		b.hinge(thigh, shin, mgl64.Vec3{1, 0, 0})

		shoulder, elbow, hand := mgl64.Vec3{0.18 * side, 1.42, 0}, mgl64.Vec3{0.5 * side, 1.42, 0}, mgl64.Vec3{0.85 * side, 1.42, 0}
		upperArm, forearm := b.limb(shoulder, elbow, 0.05), b.limb(elbow, hand, 0.04)
		b.socket(chest, upperArm, math.Pi/2)
		b.hinge(upperArm, forearm, mgl64.Vec3{0, -side, 0})
	}
	return head.body, b.err
}

// A limb is a capsule that hangs from its root.
type limb struct {
	body        core.BodyID
	root, along mgl64.Vec3
}

// A builder collects errors, so that the figure reads as a list.
type builder struct {
	world *core.World
	err   error
}

// limb adds a capsule that reaches from root to tip. With no mass given it is as dense as water, as a person nearly is.
func (b *builder) limb(root, tip mgl64.Vec3, radius float64) limb {
	along := tip.Sub(root)
	capsule, shapeErr := shape.NewCapsule(radius, along.Len()/2-radius)
	body, bodyErr := b.world.AddBody(core.BodyDef{
		Shape:          capsule,
		Position:       root.Add(along.Mul(0.5)),
		Rotation:       mgl64.QuatBetweenVectors(mgl64.Vec3{0, 1, 0}, along),
		LinearDamping:  0.05,
		AngularDamping: 1.9, // 1/s: Bullet's 0.85 is −ln(1 − 0.85)
	})
	b.err = errors.Join(b.err, shapeErr, bodyErr)
	return limb{body, root, along}
}

// socket lets a limb swing by so many radians from where it points now, and twist a little.
func (b *builder) socket(parent, child limb, swing float64) {
	b.join(parent, child, core.JointDef{
		Kind: core.ConeTwistJoint, Axis: child.along, Swing: swing, Limits: &core.Range{Low: -0.4, High: 0.4},
	})
}

// hinge lets a limb bend one way about an axis.
func (b *builder) hinge(parent, child limb, axis mgl64.Vec3) {
	b.join(parent, child, core.JointDef{Kind: core.HingeJoint, Axis: axis, Limits: &core.Range{High: 2.3}})
}

func (b *builder) join(parent, child limb, def core.JointDef) {
	def.A, def.B, def.Anchor = parent.body, child.body, child.root
	_, err := b.world.AddJoint(def)
	b.err = errors.Join(b.err, err)
}
