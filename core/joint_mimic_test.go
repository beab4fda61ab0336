package core_test

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/skerry-physics/skerry/core"
	wt "github.com/skerry-physics/skerry/internal/testing/worldtest"
)

// A gripper is two fingers that slide along X on a palm, or on the world.
type gripper struct {
	palm    core.BodyID
	fingers [2]core.BodyID
	slides  []core.JointID
	mimic   core.JointID
}

// newGripper has the second finger mirror the first. A palm without mass is the world. The bodies that are listed
// as locked, where the palm is 0, cannot move along Y.
func newGripper(w *wt.World, palm float64, masses [2]float64, locked ...int) (g gripper) {
	var factors [3]*mgl64.Vec3
	for _, i := range locked {
		factors[i] = &mgl64.Vec3{1, 0, 1}
	}
	if palm > 0 {
		g.palm = w.Add(core.BodyDef{Shape: wt.Ball(0.2), Mass: palm, Position: mgl64.Vec3{0, 2, 0}, LinearFactor: factors[0]})
	}
	for i, x := range []float64{1.5, -1.5} {
		at := mgl64.Vec3{x, 2, 0}
		g.fingers[i] = w.Add(core.BodyDef{Shape: wt.Cube(), Mass: masses[i], Position: at, NeverSleep: true, LinearFactor: factors[i+1]})
		g.slides = append(g.slides, wt.Must(w.AddJoint(core.JointDef{Kind: core.SliderJoint, A: g.palm, B: g.fingers[i], Anchor: at, Axis: mgl64.Vec3{1, 0, 0}})))
	}
	g.mimic = wt.Must(w.AddJoint(core.JointDef{Kind: core.MimicJoint, A: g.fingers[0], B: g.fingers[1], Ratio: -1, Collide: true}))
	return g
}

// With the palm's speed u and the opening speed s, the energy is ½(M u² + a (u + s)² + b (u − s)²), and a blow P on the
// follower gives the momenta P and −P.
func TestABlowOnAMimicMovesItsLeader(t *testing.T) {
	for _, m := range [][3]float64{{0, 1, 1}, {0, 0.01, 50}, {5, 1, 2}, {0.1, 20, 0.5}, {1, 0.1, 30}} {
		wt.InSpace(t, func(w *wt.World) {
			palm, a, b := m[0], m[1], m[2]
			g := newGripper(w, palm, [2]float64{a, b})
			blow, all := -0.1*b, palm+a+b
			w.OK(w.ApplyImpulse(g.fingers[1], mgl64.Vec3{blow, 0, 0}))
			w.Run(0.5)
			u, s := 0.0, -blow/(a+b)
			if determinant := all*(a+b) - (a-b)*(a-b); palm > 0 {
				u, s = blow*2*a/determinant, -blow*(palm+2*a)/determinant
			}
			w.Near("the leader's speed", w.Of(g.fingers[0]).LinearVelocity.X(), u+s, 1e-3*math.Abs(s))
			w.Near("the follower's speed", w.Of(g.fingers[1]).LinearVelocity.X(), u-s, 1e-3*math.Abs(s))
			w.Near("the lag", wt.Must(w.JointState(g.mimic)).Position[core.AboutZ], 0, 1e-5)
		})
	}
}

// A ram opens a gripper by one finger, and the other has a crate against it. Nothing bounces, so all four go on at one speed.
func TestAnImpactCrossesAMimic(t *testing.T) {
	for i, m := range slices.Repeat([][2]float64{{50, 20}, {5, 30}, {20, 2}}, 3) {
		wt.InSpace(t, func(w *wt.World) {
			const speed = 6
			g := newGripper(w, 0, [2]float64{1, 1}, []int{1, 2}[:i/3]...) // the joint of a locked finger is iterated
			ram := w.Add(core.BodyDef{Shape: wt.Cube(), Mass: m[0], Position: mgl64.Vec3{0.2, 2, 0}, LinearVelocity: mgl64.Vec3{speed, 0, 0}})
			crate := w.Add(core.BodyDef{Shape: wt.Cube(), Mass: m[1], Position: mgl64.Vec3{-2.5, 2, 0}, NeverSleep: true})
			w.Run(0.3)
			common := m[0] * speed / (m[0] + m[1] + 2)
			w.Near("the ram's speed", w.Of(ram).LinearVelocity.X(), common, 0.02*common)
			w.Near("the follower's", w.Of(g.fingers[1]).LinearVelocity.X(), -common, 0.02*common)
			w.Near("the crate's", w.Of(crate).LinearVelocity.X(), -common, 0.02*common)
		})
	}
}

func TestWhatStopsAMimicStopsItsLeader(t *testing.T) {
	for _, byLimit := range []bool{false, true} {
		wt.InSpace(t, func(w *wt.World) {
			g := newGripper(w, 0, [2]float64{1, 1})
			if byLimit {
				w.OK(w.SetJointLimits(g.slides[1], core.AlongZ, &core.Range{Low: -0.5, High: 0}))
			} else {
				w.Add(core.BodyDef{Shape: wt.Cube(), Motion: core.Static, Position: mgl64.Vec3{-3, 2, 0}})
			}
			w.OK(w.SetJointMotor(g.slides[0], core.AlongZ, &core.Motor{Speed: 1, MaxForce: 50}))
			w.Run(2)
			positions, speeds := make([]float64, 2), make([]float64, 2)
			w.OK(w.JointPositions(g.slides, positions, speeds))
			w.Near("the leader", positions[0], 0.5, 2e-3)
			w.Near("the follower", positions[1], -positions[0], 1e-5)
			w.Near("the speed", speeds[0], 0, 1e-3)
			w.NearVec("the mimic's force", wt.Must(w.JointState(g.mimic)).Force, mgl64.Vec3{-50, 0, 0}, 0.1)
		})
	}
}

// A rack's weight winds two flywheels, one on top of the other. The upper turns on the lower, so at twice its speed.
func TestMimicsShareTheirTreesInertia(t *testing.T) {
	wt.OnEarth(t, func(w *wt.World) {
		up, wheels := mgl64.Vec3{0, 1, 0}, [3]core.BodyID{}
		rack := w.Add(core.BodyDef{Shape: wt.Cube(), Mass: 3, Position: mgl64.Vec3{5, 0, 0}})
		slide := wt.Must(w.AddJoint(core.JointDef{Kind: core.SliderJoint, B: rack, Anchor: mgl64.Vec3{5, 0, 0}, Axis: up}))
		var hinge, mimic core.JointID
		for i := 1; i <= 2; i++ {
			at := up.Mul(float64(2 * i))
			wheels[i] = w.Add(core.BodyDef{Shape: wt.Cube(), Mass: 6, Position: at}) // 1 kg·m²
			hinge = wt.Must(w.AddJoint(core.JointDef{Kind: core.HingeJoint, A: wheels[i-1], B: wheels[i], Anchor: at, Axis: up}))
			mimic = wt.Must(w.AddJoint(core.JointDef{Kind: core.MimicJoint, A: rack, B: wheels[i], Ratio: 2, Offset: 0.1 * float64(i-1)}))
		}
		w.Run(2)
		now := wt.Must(w.JointState(slide))
		w.Near("the rack's speed", now.Speed[core.AlongZ], 2*3*w.Def().Gravity.Y()/(3+2*2+4*4), 3e-3)
		w.NearVec("the torque that spins the upper wheel up", wt.Must(w.JointState(mimic)).Torque, up.Mul(4*now.Speed[core.AlongZ]/2), 0.01)
		w.Near("the upper wheel's angle", wt.Must(w.JointState(hinge)).Position[core.AboutZ], 2*now.Position[core.AlongZ]+0.1, 1e-4)
	})
}

// Two cranks and a coupler make a parallelogram, one of whose joints drives a flywheel.
func TestAMimicFollowsAnyJointOfALoop(t *testing.T) {
	for leader := range 2 {
		wt.InSpace(t, func(w *wt.World) {
			hinge := func(a, b core.BodyID, x, y float64) core.JointID {
				return wt.Must(w.AddJoint(core.JointDef{Kind: core.HingeJoint, A: a, B: b, Anchor: mgl64.Vec3{x, y, 0}, Axis: mgl64.Vec3{0, 0, 1}}))
			}
			part := func(x, y float64) core.BodyID {
				return w.Add(core.BodyDef{Shape: wt.Cube(), Mass: 6, Position: mgl64.Vec3{x, y, 0}, NeverSleep: true}) // 1 kg·m²
			}
			left, right, coupler, flywheel := part(0, 0), part(4, 0), part(2, 1), part(9, 0)
			joints := []core.JointID{hinge(core.BodyID{}, left, 0, 0), hinge(left, coupler, 0, 1), hinge(core.BodyID{}, flywheel, 9, 0)}
			hinge(coupler, right, 4, 1)
			hinge(right, core.BodyID{}, 4, 0)
			wt.Must(w.AddJoint(core.JointDef{Kind: core.MimicJoint, A: [2]core.BodyID{coupler, right}[leader], B: flywheel, Ratio: 2}))
			w.OK(w.SetJointForce(joints[2], core.AboutZ, 3))
			w.Run(1)
			speeds := make([]float64, 3)
			w.OK(w.JointPositions(joints, nil, speeds))
			w.Near("the flywheel's speed", speeds[2], 3/(1+(1+1+6)/4.0), 5e-3)
			w.Near("the crank's", speeds[0], speeds[2]/2*float64(2*leader-1), 1e-3)
		})
	}
}

func TestMimicsGiveTheSameBitsInAFleet(t *testing.T) {
	var alone, together []*core.World
	for i := range 6 {
		w := wt.New(t, wt.Earth(core.Soft))
		w.Floor()
		g := newGripper(w, float64(i%3), [2]float64{1, float64(1 + i)})
		if i == 4 {
			w.OK(w.RemoveJoint(g.mimic))
		}
		w.OK(w.SetJointServo(g.slides[0], core.AlongZ, &core.Servo{Stiffness: 500, Damping: 10, Target: -0.4, MaxForce: 30}))
		// A ram hits one finger, and so drives the other into a crate.
		side := float64(1 - 2*(i/3%2))
		w.Add(core.BodyDef{Shape: wt.Cube(), Mass: 30, Position: mgl64.Vec3{0.2 * side, 2, 0}, LinearVelocity: mgl64.Vec3{float64(5+i) * side, 0, 0}})
		w.Add(core.BodyDef{Shape: wt.Cube(), Mass: 10, Position: mgl64.Vec3{-2.5 * side, 2, 0}})
		alone, together = append(alone, w.World), append(together, wt.Must(w.Clone(core.Machine{Workers: 1, Kernel: core.Portable})))
	}
	fleet := core.NewFleet(nil)
	for range 60 {
		wt.Must(0, fleet.Step(together, wt.Dt))
	}
	for i, w := range alone {
		if (&wt.World{World: w, TB: t}).Run(60 * wt.Dt); w.Hash() != together[i].Hash() {
			t.Errorf("world %d went elsewhere in the fleet", i)
		}
	}
}

func TestAMimicNeedsTwoCoordinates(t *testing.T) {
	w := wt.New(t, core.WorldDef{})
	g := newGripper(w, 1, [2]float64{1, 1})
	for i, def := range []core.JointDef{
		{Kind: core.MimicJoint, B: g.fingers[0]},
		{Kind: core.MimicJoint, A: g.palm, B: g.fingers[0]},
		{Kind: core.MimicJoint, A: g.fingers[1], B: g.fingers[0], BreakImpulse: 1},
		{Kind: core.MimicJoint, A: g.fingers[1], B: g.fingers[0], Offset: math.NaN()},
		{Kind: core.PointJoint, B: g.palm, Offset: 1},
	} {
		_, err := w.AddJoint(def)
		w.That(errors.Is(err, core.ErrInvalid), "case %d gave %v", i, err)
	}
	w.OK(w.RemoveJoint(g.slides[1]))
	w.OK(w.SetVelocity(g.fingers[1], mgl64.Vec3{-1, 0, 0}, mgl64.Vec3{}))
	w.Run(0.1)
	w.NearVec("the leader of a joint that has gone", w.Of(g.fingers[0]).LinearVelocity, mgl64.Vec3{}, 1e-6)
}

// A body with a locked axis is in no tree, so its joints are iterated. Each case locks the palm, a finger, or both fingers.
func TestAMimicHoldsWhereItsJointsAreIterated(t *testing.T) {
	for _, locked := range [][]int{{0}, {1}, {1, 2}} {
		wt.InSpace(t, func(w *wt.World) {
			const palm, a, b, force = 5, 1, 2, 6
			g := newGripper(w, palm, [2]float64{a, b}, locked...)
			w.OK(w.SetJointForce(g.slides[0], core.AlongZ, force))
			w.Run(0.5)
			positions, speeds := make([]float64, 2), make([]float64, 2)
			w.OK(w.JointPositions(g.slides, positions, speeds))
			gain := force / (a + b - (a-b)*(a-b)/float64(palm+a+b)) // by the energy of TestABlowOnAMimicMovesItsLeader
			w.Near("the leader's speed", speeds[0], gain/2, 0.01)
			w.Near("the follower's speed", speeds[1], -gain/2, 0.01)
			w.Near("the lag", positions[0]+positions[1], 0, 1e-3)
			w.Near("the mimic's force", wt.Must(w.JointState(g.mimic)).Force.X(), -b*gain*(1+(a-b)/float64(palm+a+b)), 0.05)
		})
	}
}

// The torque that it held on a hinge must not start its ticks on the slider that takes that one's place.
func TestAnIteratedMimicForgetsTheJointThatItHad(t *testing.T) {
	wt.InSpace(t, func(w *wt.World) {
		g, along := newGripper(w, 0, [2]float64{1, 1}, 1), mgl64.Vec3{1, 0, 0}
		follower := core.JointDef{Kind: core.HingeJoint, B: g.fingers[1], Anchor: mgl64.Vec3{-1.5, 2, 0}, Axis: along, Limits: &core.Range{}}
		w.OK(w.RemoveJoint(g.slides[1]))
		hinge := wt.Must(w.AddJoint(follower))
		w.OK(w.SetJointForce(g.slides[0], core.AlongZ, 50))
		w.Run(1)
		w.OK(w.SetJointForce(g.slides[0], core.AlongZ, 0))
		w.OK(w.RemoveJoint(hinge))
		follower.Kind = core.SliderJoint
		wt.Must(w.AddJoint(follower))
		w.Run(1)
		w.Near("the lag", wt.Must(w.JointState(g.mimic)).Position[core.AboutZ], 0, 1e-5)
	})
}

func TestAnIteratedMimicCountsAHingesTurns(t *testing.T) {
	wt.OnEarth(t, func(w *wt.World) {
		up, axle := mgl64.Vec3{0, 1, 0}, mgl64.Vec3{0, 0, 1}
		rack := w.Add(core.BodyDef{Shape: wt.Cube(), Mass: 3, Position: mgl64.Vec3{5, 0, 0}})
		wheel := w.Add(core.BodyDef{Shape: wt.Cube(), Mass: 6, AngularFactor: &axle}) // 1 kg·m²
		slide := wt.Must(w.AddJoint(core.JointDef{Kind: core.SliderJoint, B: rack, Anchor: mgl64.Vec3{5, 0, 0}, Axis: up}))
		hinge := wt.Must(w.AddJoint(core.JointDef{Kind: core.HingeJoint, B: wheel, Axis: axle}))
		wt.Must(w.AddJoint(core.JointDef{Kind: core.MimicJoint, A: rack, B: wheel, Ratio: 2}))
		w.Run(2)
		now := wt.Must(w.JointState(slide))
		w.Near("the rack's speed", now.Speed[core.AlongZ], 2*3*w.Def().Gravity.Y()/(3+2*2), 0.02)
		w.Near("the wheel's angle", wt.Must(w.JointState(hinge)).Position[core.AboutZ], 2*now.Position[core.AlongZ], 5e-3)
	})
}

// Rounding leaves the sliders' axes a trace of Z, along which the fingers would have to fly to close the lag.
func TestAMimicThatLockedAxesJamMovesNothing(t *testing.T) {
	wt.InSpace(t, func(w *wt.World) {
		var fingers [2]core.BodyID
		for i := range fingers {
			at := mgl64.Vec3{float64(3 * i), 0, 0}
			fingers[i] = w.Add(core.BodyDef{Shape: wt.Cube(), Position: at, LinearFactor: &mgl64.Vec3{0, 0, 1}})
			wt.Must(w.AddJoint(core.JointDef{Kind: core.SliderJoint, B: fingers[i], Anchor: at, Axis: mgl64.Vec3{0, 1, 0}}))
		}
		wt.Must(w.AddJoint(core.JointDef{Kind: core.MimicJoint, A: fingers[0], B: fingers[1], Ratio: 1, Offset: 0.1}))
		w.Run(wt.Dt)
		w.Near("the follower's speed", w.Of(fingers[1]).LinearVelocity.Len(), 0, 1e-4)
	})
}

func TestIteratedMimicsGiveTheSameBitsInAFleet(t *testing.T) {
	var alone, together []*core.World
	for i := range 6 {
		w := wt.New(t, core.WorldDef{Workers: 1})
		g := newGripper(w, 5, [2]float64{1, float64(1 + i)}, 1)
		w.Add(core.BodyDef{Shape: wt.Cube(), Mass: 30, Position: mgl64.Vec3{3, 2, 0}, LinearVelocity: mgl64.Vec3{-float64(5 + i), 0, 0}})
		w.OK(w.SetJointForce(g.slides[i%2], core.AlongZ, 3))
		alone, together = append(alone, w.World), append(together, wt.Must(w.Clone(core.Machine{Workers: 1})))
	}
	fleet := core.NewFleet(nil)
	for range 10 {
		if err := fleet.Step(together, wt.Dt); err != nil {
			t.Fatal(err)
		}
		for i, w := range alone {
			if err := w.Step(wt.Dt); err != nil || w.Hash() != together[i].Hash() {
				t.Fatalf("world %d differs, with the error %v", i, err)
			}
		}
	}
}
