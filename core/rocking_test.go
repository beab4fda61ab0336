package core_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/skerry-physics/skerry/core"
	wt "github.com/skerry-physics/skerry/internal/testing/worldtest"
	"github.com/skerry-physics/skerry/shape"
)

// energyOfKilogram returns that of a body of 1 kg, in J.
func energyOfKilogram(w *wt.World, id core.BodyID, s *shape.Shape) float64 {
	b := w.Of(id)
	spin := b.Rotation.Inverse().Rotate(b.AngularVelocity)
	return (b.LinearVelocity.LenSqr()+spin.Dot(s.Inertia(1).Mul3x1(spin)))/2 + wt.G*b.Position.Add(b.Rotation.Rotate(s.CentreOfMass()))[1]
}

func TestARockingBodyGainsNoEnergy(t *testing.T) {
	weighted := func(round shape.Child) *shape.Shape {
		return wt.Must(shape.NewCompound([]shape.Child{round, {Shape: wt.Ball(0.19), Position: mgl64.Vec3{0, -0.1, 0}}}))
	}
	const tilt = 0.25
	sin, cos := math.Sincos(tilt)
	across := mgl64.QuatRotate(math.Pi/2, mgl64.Vec3{0, 0, 1})
	for _, c := range []struct {
		name            string
		shape           *shape.Shape
		upright, tilted float64 // the height of its origin
		spin, kept      float64 // the latter is the least share of its energy after 4 s
	}{
		{"tumbler doll", weighted(shape.Child{Shape: wt.Ball(0.3)}), 0.3, 0.3, 0, 0.9},
		{"weighted capsule", weighted(shape.Child{Shape: wt.Must(shape.NewCapsule(0.3, 0.2)), Rotation: across}), 0.3, 0.3, 0, 0.9},
		{"weighted roller", weighted(shape.Child{Shape: wt.Must(shape.NewCylinder(0.3, 0.2)), Rotation: across}), 0.3, 0.3, 0, 0.9},
		{"lentil", wt.Must(shape.NewCustom(shape.CustomDef{Name: "lentil", Supporter: ellipsoidOf{0.3, 0.15, 0.3}})), 0.15, math.Hypot(0.15*cos, 0.3*sin), 0, 0.5},
		{"barrel", wt.Must(shape.NewCylinder(0.3, 0.45)), 0.45, 0.45*cos + 0.3*sin, 2, 0.5},
	} {
		for _, ground := range []string{"plane", "mesh"} {
			wt.OnEarth(t, func(w *wt.World) {
				def := levelGrounds()[ground][0]
				def.Motion = core.Static
				w.Add(def)
				id := w.Add(core.BodyDef{
					Shape: c.shape, Mass: 1, Position: mgl64.Vec3{12.3, c.tilted, 4.4}, Rotation: mgl64.QuatRotate(tilt, mgl64.Vec3{1, 0, 0}),
					AngularVelocity: mgl64.Vec3{0, c.spin, 0},
				})
				energy := func() float64 { return energyOfKilogram(w, id, c.shape) - wt.G*(c.upright+c.shape.CentreOfMass()[1]) }
				w.Run(0.5)
				first, most := energy(), 0.0
				w.Run(4)
				kept := energy() / first
				w.Run(20, func() { most = max(most, energy()/first) })
				w.That(kept > c.kept && most < 1.1, "the %s on a %s has %.3f of its energy after 4 s, and later up to %.3f", c.name, ground, kept, most)
			})
		}
	}
}

func TestAPailOnAHookGainsNoEnergy(t *testing.T) {
	for i, handle := range []*shape.Shape{wt.Box(0.02, 0.2, 0.02), wt.Must(shape.NewCapsule(0.02, 0.2)), wt.Must(shape.NewCylinder(0.02, 0.2))} {
		pail := wt.Must(shape.NewCompound([]shape.Child{
			{Shape: handle, Rotation: mgl64.QuatRotate(math.Pi/2, mgl64.Vec3{0, 0, 1})}, {Shape: wt.Box(0.1, 0.05, 0.05), Position: mgl64.Vec3{0, -0.4, 0}},
		}))
		for _, motion := range []core.Motion{core.Static, core.Dynamic} { // which gives the pail either role in the contact
			t.Run(fmt.Sprint(i, motion), func(t *testing.T) {
				w := wt.New(t, wt.Earth(core.Soft))
				w.Add(core.BodyDef{
					Shape: wt.Must(shape.NewCapsule(0.02, 0.05)), Motion: motion, Rotation: mgl64.QuatRotate(math.Pi/2, mgl64.Vec3{1, 0, 0}),
					LinearFactor: &mgl64.Vec3{}, AngularFactor: &mgl64.Vec3{}, Friction: new(1.0),
				})
				id := w.Add(core.BodyDef{Shape: pail, Mass: 1, Position: mgl64.Vec3{0, 0.04, 0}, Friction: new(1.0)})
				w.Run(0.5)
				rest := energyOfKilogram(w, id, pail)
				w.OK(w.SetVelocity(id, mgl64.Vec3{0.3, 0, 0}, mgl64.Vec3{0, 0, 0.9}))
				w.Run(1)
				first := energyOfKilogram(w, id, pail) - rest
				w.Run(10)
				share := (energyOfKilogram(w, id, pail) - rest) / first
				w.That(share > 0.5 && share < 1, "it has %.3f of its energy after 10 s", share)
			})
		}
	}
}

func TestABallThatSpinsInACabinDoesNotTurnIt(t *testing.T) {
	wt.OnEarth(t, func(w *wt.World) {
		slab := func(y float64) shape.Child {
			return shape.Child{Shape: wt.Box(1.5, 0.05, 1), Position: mgl64.Vec3{0, y, 0}}
		}
		cabin := w.Add(core.BodyDef{Shape: wt.Must(shape.NewCompound([]shape.Child{slab(-1.05), slab(1.05)})), Mass: 200, Friction: new(0.0)})
		wt.Must(w.AddJoint(core.JointDef{Kind: core.HingeJoint, B: cabin, Axis: aboutZ}))
		w.Add(core.BodyDef{Shape: wt.Ball(0.1), Mass: 5, Position: mgl64.Vec3{0, -0.9, 0}, AngularVelocity: aboutZ.Mul(20)})
		w.Run(2)
		w.NearVec("the cabin's angular velocity", w.Of(cabin).AngularVelocity, mgl64.Vec3{}, 1e-3)
	})
}

func TestAConeOnItsSideGainsNoEnergyOnIce(t *testing.T) {
	wt.OnEarth(t, func(w *wt.World) {
		w.Floor()
		cone, turn := wt.Must(shape.NewCone(0.1, 0.2)), mgl64.QuatRotate(math.Pi/2+math.Atan(0.25), mgl64.Vec3{1, 0, 0})
		up := mgl64.Vec3{0, 1, 0}
		lowest := turn.Rotate(up.Mul(0.2))[1]
		id := w.Add(core.BodyDef{Shape: cone, Mass: 1, Position: up.Mul(-lowest), Rotation: turn, AngularVelocity: turn.Rotate(up).Add(up).Mul(3), Friction: new(0.0)})
		first := energyOfKilogram(w, id, cone)
		w.Run(15)
		w.That(energyOfKilogram(w, id, cone) < first+0.005, "its energy has gone from %v to %v J", first, energyOfKilogram(w, id, cone))
	})
}
