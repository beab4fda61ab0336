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

var aboutZ = mgl64.Vec3{0, 0, 1}

// Landing on the new slope takes a little of its energy. Tripping on the edge would take most.
func TestACrateSlidesFromAFloorOntoARamp(t *testing.T) {
	for _, slope := range []float64{-0.2, -0.05, 0.05, 0.2} {
		for trial := range 12 {
			wt.OnEarth(t, func(w *wt.World) {
				speed, turn := 2+float64(trial)/2, mgl64.QuatRotate(slope, aboutZ)
				w.Add(core.BodyDef{Shape: wt.Box(3, 0.1, 3), Position: mgl64.Vec3{-3, -0.1, 0}, Motion: core.Static})
				w.Add(core.BodyDef{Shape: wt.Box(3, 0.1, 3), Position: turn.Rotate(mgl64.Vec3{3, -0.1, 0}), Rotation: turn, Motion: core.Static})
				crate := wt.Box(0.25, 0.25, 0.25)
				id := w.Add(core.BodyDef{Shape: crate, Mass: 1, Position: mgl64.Vec3{-1, 0.25, 0.4}, LinearVelocity: mgl64.Vec3{speed, 0, 0}, Friction: new(0.0)})
				first := energyOfKilogram(w, id, crate)
				w.Run(1.5 / speed)
				w.Near(fmt.Sprintf("the energy at %v m/s on a slope of %v", speed, slope), energyOfKilogram(w, id, crate), first, 0.25*speed*speed/2)
			})
		}
	}
}

func TestACrateSlidesAlongAWallOfBlocks(t *testing.T) {
	for trial := range 10 {
		wt.OnEarth(t, func(w *wt.World) {
			w.Floor()
			for i := range 5 {
				w.Add(core.BodyDef{Shape: wt.Box(1, 1, 0.1), Position: mgl64.Vec3{2 * float64(i), 1, -0.1}, Motion: core.Static})
			}
			id := w.Add(core.BodyDef{Shape: wt.Box(0.3, 0.3, 0.3), Position: mgl64.Vec3{0.01 * float64(trial), 0.3, 0.3}, Friction: new(0.0)})
			push := func() {
				w.OK(w.SetVelocity(id, mgl64.Vec3{3, w.Of(id).LinearVelocity[1], -1}, w.Of(id).AngularVelocity))
			}
			push()
			w.Run(2, push)
			w.Near("the way along the wall", w.Of(id).Position[0], 6+0.01*float64(trial), 0.02)
		})
	}
}

func TestAnOpenTrapdoorHidesNoEdge(t *testing.T) {
	wt.OnEarth(t, func(w *wt.World) {
		w.Add(core.BodyDef{Shape: wt.Box(2, 0.5, 2), Position: mgl64.Vec3{2, -0.5, 0}, Motion: core.Static})
		door := w.Add(core.BodyDef{Shape: wt.Box(2, 0.5, 2), Position: mgl64.Vec3{-2, -0.5, 0}, Motion: core.Static})
		w.SetContactCallback(func(c core.Contact, response core.ContactResponse) core.ContactResponse {
			response.Drop = c.A.Body == door
			return response
		})
		id := w.Add(core.BodyDef{Shape: wt.Ball(0.5), Position: mgl64.Vec3{-0.1, 0.55, 0}, LinearVelocity: mgl64.Vec3{0, -2, 0}})
		w.Run(1, func() {
			at := w.Of(id).Position
			w.That(math.Hypot(at[0], max(at[1], 0)) > 0.49, "the ball is in the edge, at %v", at)
		})
	})
}

func TestRollersCarryTheirLoadWithoutThrowingIt(t *testing.T) {
	const radius, speed = 0.04, 1.0
	runner := func(z float64) shape.Child {
		return shape.Child{Shape: wt.Box(0.6, 0.2, 0.05), Position: mgl64.Vec3{0, 0, z}}
	}
	loads := []*shape.Shape{wt.Box(0.3, 0.2, 0.2), wt.Must(shape.NewCylinder(0.3, 0.2)), wt.Must(shape.NewCompound([]shape.Child{runner(-0.35), runner(0.35)}))}
	for _, roller := range []*shape.Shape{wt.Must(shape.NewCylinder(radius, 0.6)), wt.Must(shape.NewCapsule(radius, 0.6))} {
		for i, load := range loads {
			wt.OnEarth(t, func(w *wt.World) {
				for j := range 35 {
					w.Add(core.BodyDef{
						Shape: roller, Motion: core.Kinematic, Position: mgl64.Vec3{0.1 * float64(j), -radius, 0},
						Rotation: mgl64.QuatRotate(math.Pi/2, mgl64.Vec3{1, 0, 0}), AngularVelocity: aboutZ.Mul(-speed / radius),
					})
				}
				id := w.Add(core.BodyDef{Shape: load, Mass: 10, Position: mgl64.Vec3{0.63, 0.2, 0}, LinearVelocity: mgl64.Vec3{speed, 0, 0}})
				w.Run(2, func() { w.Near(fmt.Sprint("the height of load ", i), w.Of(id).Position[1], 0.2, 0.002) })
				w.Near(fmt.Sprint("the way of load ", i), w.Of(id).Position[0]-0.63, 2*speed, 0.02)
			})
		}
	}
}

func TestContactsAreListedWhereRollersAndWheelsTouch(t *testing.T) {
	across := mgl64.QuatRotate(math.Pi/2, mgl64.Vec3{1, 0, 0})
	check := func(w *wt.World, id core.BodyID) {
		for _, again := range []bool{false, true} {
			if again {
				w.OK(w.Collide())
			}
			contacts := wt.Must(w.ContactsOf(id, nil))
			w.That(len(contacts) > 0, "there are none")
			for _, c := range contacts {
				w.NearVec("the normal", c.Normal, mgl64.Vec3{0, 1, 0}, 0.01)
				w.Near("the separation", c.Points[0].Separation, 0, 0.002)
			}
		}
	}
	wt.OnEarth(t, func(w *wt.World) {
		for _, x := range []float64{-0.2, 0.2} {
			w.Add(core.BodyDef{
				Shape: wt.Must(shape.NewCylinder(0.04, 0.6)), Motion: core.Kinematic, Position: mgl64.Vec3{x, -0.04, 0}, Rotation: across, AngularVelocity: aboutZ.Mul(50),
			})
		}
		id := w.Add(core.BodyDef{Shape: wt.Box(0.5, 0.2, 0.2), Position: mgl64.Vec3{0, 0.2, 0}, Friction: new(0.0), NeverSleep: true})
		w.Run(0.2)
		check(w, id)
	})
	onEveryGround(t, func(w *wt.World) {
		id := w.Add(core.BodyDef{
			Shape: wt.Must(shape.NewCylinder(0.3, 0.1)), Position: mgl64.Vec3{0.5, 0.3, 0.7}, Rotation: across, AngularVelocity: aboutZ.Mul(50), Friction: new(0.0),
		})
		w.Run(0.2)
		check(w, id)
	})
}
