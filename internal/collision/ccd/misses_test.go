package ccd_test

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/skerry-physics/skerry/core"
	wt "github.com/skerry-physics/skerry/internal/testing/worldtest"
	"github.com/skerry-physics/skerry/shape"
)

func TestKinematicBatHitsAnyBall(t *testing.T) {
	for name, bat := range map[string]*shape.Shape{"plate": wt.Box(1, 0.001, 1), "block": wt.Box(1, 1, 1), "mesh": sheet(2, 1, false)} {
		for _, speed := range []float64{3, 15, 200} {
			for _, asleep := range []bool{false, true} {
				w, top := wt.New(t, core.WorldDef{}), map[string]float64{"plate": 0.001, "block": 1}[name]
				w.Add(core.BodyDef{Motion: core.Kinematic, Shape: bat, Position: vec{0, -top - 0.01 - 2.6*speed*dt, 0}, LinearVelocity: vec{0, speed, 0}})
				ball := w.Add(core.BodyDef{Shape: wt.Ball(0.01), Position: vec{0.2, 0, 0.3}, Restitution: 0.5, Asleep: asleep})
				run(w.World, 3)
				what := fmt.Sprintf("after a %s at %v m/s, the ball's ", name, speed)
				w.NearVec(what+"velocity", w.Of(ball).LinearVelocity, vec{0, 1.5 * speed, 0}, 0.01*speed)
				w.Near(what+"height", w.Of(ball).Position[1], 0.6*speed*dt, 2e-3)
			}
		}
	}
}

func TestSwungBatHitsABall(t *testing.T) {
	w := wt.New(t, core.WorldDef{})
	w.Add(core.BodyDef{Motion: core.Kinematic, Shape: wt.Box(1, 0.03, 0.03), AngularVelocity: vec{0, 40, 0}})
	ball := w.Add(core.BodyDef{Shape: wt.Ball(0.03), Position: vec{0, 0, 0.8}, Restitution: 1, Friction: new(0.0)})
	run(w.World, 3)
	w.Near("the ball's speed", w.Of(ball).LinearVelocity.Len(), 2*40*0.8, 1)
}

// Pairs of balls are aimed to meet among idle ones: some by their velocities, and some by forces that no box foresaw.
func TestCCDBodiesNeverMissEachOther(t *testing.T) {
	r := rand.New(rand.NewPCG(13, 14))
	for _, idle := range []int{0, 8000} { // among many, the fast ones search the trees instead of their pairs
		w := wt.New(t, core.WorldDef{})
		for i := range idle {
			w.Add(core.BodyDef{Shape: wt.Cube(), Position: vec{float64(i % 100), -50, float64(i / 100)}.Mul(2)})
		}
		starts := map[core.BodyID]vec{}
		for pair := range 200 {
			place, when, first := vec{float64(pair % 15), 0, float64(pair / 15)}.Mul(40), 0.3+0.6*r.Float64(), direction(r)
			for side, way := range []vec{first, direction(r).Sub(first.Mul(1.5))} {
				velocity := way.Mul(float64(max(1-side, r.IntN(3))) * (50 + 100*r.Float64()))
				def := core.BodyDef{Shape: wt.Ball(0.005 * math.Pow(10, r.Float64())), Mass: 1, Position: place.Sub(velocity.Mul(when * dt)), CCD: side == pair%2 || pair%3 == 0}
				pushed := r.IntN(2) == 0
				if def.LinearVelocity, def.Asleep = velocity, velocity == (vec{}) && !pushed; pushed {
					def.LinearVelocity = vec{}
				}
				id := w.Add(def)
				if starts[id] = velocity; pushed {
					starts[id] = velocity.Mul(2) // from rest, it covers as much
					w.OK(w.ApplyForce(id, starts[id].Mul(1/dt)))
				}
			}
		}
		w.OK(w.Step(dt))
		for id, unhit := range starts {
			w.That(w.Of(id).LinearVelocity.Sub(unhit).Len() > 1, "among %d idle bodies, one at %v hit nothing", idle, unhit)
		}
	}
}

func TestSoftShotKeepsTheRestOfItsTick(t *testing.T) {
	onEveryFloor(t, core.WorldDef{}, func(w *wt.World) {
		for ratio, restitution := range map[float64]float64{0.2: 0.5266, 2: 0} {
			id := w.Add(core.BodyDef{
				Shape: wt.Ball(0.02), Position: vec{-3, 0.02 + 40*dt, 0.1}, LinearVelocity: vec{200, -100, 0}, Friction: new(0.0),
				ContactHertz: 30, ContactDampingRatio: ratio,
			})
			w.OK(w.Step(dt))
			w.NearVec("the place", w.Of(id).Position, vec{-3 + 200*dt, 0.02 + 60*dt*restitution, 0.1}, 1e-3)
			w.OK(w.RemoveBody(id))
		}
	})
}

// A flat body that moves edge on is not swept. A heavy one that drives it at a thin wall must not get it through, even
// in the mode whose contacts give way the most.
func TestNothingIsRammedThroughAWall(t *testing.T) {
	for _, floor := range []*shape.Shape{sheet(2, 10, false), wt.Box(10, 0.0005, 10)} {
		for _, s := range []*shape.Shape{wt.Box(0.02, 0.4, 0.3), must(shape.NewCapsule(0.02, 0.38)), must(shape.NewCylinder(0.05, 0.4))} {
			for _, speed := range []float64{7, 11.5, 40} {
				w := wt.New(t, core.WorldDef{Solver: core.SolverSettings{Mode: core.Split}})
				w.Add(core.BodyDef{Motion: core.Static, Shape: floor})
				light := w.Add(core.BodyDef{Shape: s, Mass: 1, Position: vec{1, 1, 2}, LinearVelocity: vec{0, -speed, 0}})
				w.Add(core.BodyDef{Shape: wt.Box(1, 1, 1), Mass: 1e5, Position: vec{1, 2.4, 2}, LinearVelocity: vec{0, -speed, 0}})
				for range 20 {
					w.OK(w.Step(dt))
					if at := w.Of(light).Position; max(math.Abs(at[0]), math.Abs(at[2])) > 9 {
						break // it has been shot out sideways
					} else if at[1] < 0 {
						t.Fatalf("a %v was rammed through a %v at %v m/s", s.Kind(), floor.Kind(), speed)
					}
				}
			}
		}
	}
}

// A compound that is edited keeps its tree, and a snapshot builds another, which gives the children in another order.
func TestSweepsDoNotDependOnTheOrderOfATreesChildren(t *testing.T) {
	for _, peg := range []*shape.Shape{must(shape.NewCylinder(0.05, 0.5)), wt.Box(0.2, 0.2, 0.2)} {
		shootAtAThicket(t, peg)
	}
}

func shootAtAThicket(t *testing.T, peg *shape.Shape) {
	r, w := rand.New(rand.NewPCG(15, 16)), wt.New(t, core.WorldDef{})
	pegs := make([]shape.Child, 300)
	for i := range pegs {
		pegs[i] = shape.Child{Shape: peg, Position: direction(r).Mul(r.Float64()), Rotation: mgl64.QuatRotate(float64(i%2)*3*r.Float64(), direction(r))}
	}
	thicket := w.Add(core.BodyDef{Motion: core.Static, Shape: must(shape.NewCompound(pegs[:100]))})
	for i := range pegs[100:] {
		w.OK(w.EditChildren(thicket, nil, pegs[100+i:][:1]))
	}
	shots := [2]*shape.Shape{wt.Box(0.1, 0.02, 0.05), wt.Ball(0.1)}
	for i := range 600 {
		way := direction(r)
		w.Add(core.BodyDef{Shape: shots[i%2], Position: way.Mul(3 + r.Float64()), LinearVelocity: way.Mul(-100), AngularVelocity: direction(r).Mul(20), Family: 1, Restitution: 0.5})
	}
	var stored bytes.Buffer
	w.OK(w.WriteSnapshot(&stored, nil))
	reread, _, err := core.ReadSnapshot(&stored, core.Machine{Workers: 1}, core.Attachments{})
	w.OK(err)
	defer reread.Close()
	run(w.World, 4)
	run(reread, 4)
	w.That(w.Hash() == reread.Hash(), "the world goes on otherwise from its snapshot")
}
