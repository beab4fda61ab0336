package core_test

import (
	"bytes"
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/skerry-physics/skerry/core"
	wt "github.com/skerry-physics/skerry/internal/testing/worldtest"
	"github.com/skerry-physics/skerry/shape"
)

// pogo is a ball of 10 kg that one support holds, under its centre and whatever its height.
type pogo struct {
	*core.World
	t            *testing.T
	ball, ground core.BodyID
}

const pogoMass, pogoGravity, pogoTick = 10.0, 10.0, 1.0 / 60

func newPogo(t *testing.T, mode core.SolverMode, ground core.BodyDef) pogo {
	p := pogo{t: t}
	var errs [5]error
	var ball *shape.Shape
	p.World, errs[0] = core.NewWorld(core.WorldDef{Gravity: mgl64.Vec3{0, -pogoGravity, 0}, Solver: core.SolverSettings{Mode: mode}, Workers: 1})
	ball, errs[1] = shape.NewSphere(0.2)
	ground.Shape, errs[2] = shape.NewBox(mgl64.Vec3{1, 0.1, 1})
	p.ground, errs[3] = p.AddBody(ground)
	p.ball, errs[4] = p.AddBody(core.BodyDef{Shape: ball, Mass: pogoMass, Position: mgl64.Vec3{0, 1, 0}})
	p.check(errors.Join(errs[:]...))
	return p
}

func (p pogo) check(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

func (p pogo) state() core.BodyState {
	state, err := p.State(p.ball)
	p.check(err)
	return state
}

// run sets the support before every tick. Its lengths are given for the ball at a height of 1 m.
func (p pogo) run(ticks int, given core.Support) core.BodyState {
	for range ticks {
		s, at := given, p.state().Position
		up := at.Y() - 1
		s.Ground, s.Point, s.Force, s.Gap, s.Stroke = p.ground, at, s.Force-s.Stiffness*up, s.Gap+up, s.Stroke-up
		p.check(errors.Join(p.SetSupport(p.ball, 7, &s), p.Step(pogoTick)))
	}
	return p.state()
}

func (p pogo) near(name string, got, want, tolerance float64) {
	p.t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		p.t.Errorf("%s is %v, want %v ± %v", name, got, want, tolerance)
	}
}

func TestSupportsAgainstClosedForms(t *testing.T) {
	inf := math.Inf(1)
	for _, mode := range []core.SolverMode{core.Soft, core.Split} {
		fresh := func() pogo { return newPogo(t, mode, core.BodyDef{Motion: core.Static}) }
		p := fresh()
		p.near("a spring's sag", 1-p.run(120, core.Support{Stiffness: 1000, Damping: 200, Gap: inf, MaxForce: inf}).Position.Y(), 0.1, 1e-3)
		p.near("the fall to a stop", 1-fresh().run(60, core.Support{Gap: 0.3, MaxForce: inf}).Position.Y(), 0.3, 1e-3)
		p.near("the rise to the end of a stroke", fresh().run(90, core.Support{Force: 300, Damping: 300, Stroke: 0.1, Gap: inf, MaxForce: inf}).Position.Y()-1, 0.1, 2e-3)
		p.near("the speed through a weak stop", fresh().run(15, core.Support{MaxForce: 60}).LinearVelocity.Y(), -1, 1e-3)
		p.near("the speed on a rising stop", fresh().run(1, core.Support{MaxForce: inf, SurfaceVelocity: mgl64.Vec3{0, 1, 0}}).LinearVelocity.Y(), 1, 0.05)

		// Friction pulls straight towards the surface's velocity, at μg.
		belt := core.Support{MaxForce: inf, Along: mgl64.Vec3{1, 0, 0}, Grip: [2]float64{0.5, 0.5}, SurfaceVelocity: mgl64.Vec3{6, 0, 8}}
		p.near("the error of sliding", fresh().run(60, belt).LinearVelocity.Sub(mgl64.Vec3{3, 0, 4}).Len(), 0, 0.02)

		// A rim's mass counts with the body's while it grips, and takes what is left over when it slips.
		for grip, want := range map[float64][2]float64{1: {60.0 / 12, 60.0 / 12}, 0.2: {2, 20}} {
			p, rim := fresh(), core.Rim{Mass: 2, MinForce: 60, MaxForce: 60}
			p.check(p.AddAction(&rimReader{p.ball, &rim}))
			p.run(60, core.Support{MaxForce: inf, Along: mgl64.Vec3{1, 0, 0}, Grip: [2]float64{grip, grip}, Rim: &rim})
			p.near("the body's speed", p.state().LinearVelocity.X(), want[0], 0.02)
			p.near("the rim's speed", rim.Speed, want[1], 0.1)
		}
	}
}

type rimReader struct {
	ball core.BodyID
	rim  *core.Rim
}

func (r *rimReader) Act(w *core.World, _ float64) {
	state, _ := w.SupportState(r.ball, 7)
	r.rim.Speed = state.RimSpeed
}

func TestSupportKeepsMomentum(t *testing.T) {
	p := newPogo(t, core.Soft, core.BodyDef{Mass: 30})
	p.check(p.SetGravity(mgl64.Vec3{}))
	ball := p.run(10, core.Support{Force: 50, Stroke: math.Inf(1), Gap: 5, MaxForce: math.Inf(1)}).LinearVelocity.Y()
	ground, _ := p.State(p.ground)
	p.near("the ball's speed", ball, 50*10*pogoTick/pogoMass, 1e-4)
	p.near("the ground's speed", ground.LinearVelocity.Y(), -ball/3, 1e-4)
}

// stand is a saved action that holds the only dynamic body where it is.
type stand struct{}

func (*stand) ActionName() string                     { return "stand" }
func (*stand) AppendBinary(to []byte) ([]byte, error) { return to, nil }
func (*stand) UnmarshalBinary([]byte) error           { return nil }
func (*stand) Act(w *core.World, _ float64) {
	bodies := slices.Collect(w.Bodies())
	if len(bodies) < 2 {
		return
	}
	if state, _ := w.State(bodies[1]); !state.Asleep {
		s := core.Support{Ground: bodies[0], Point: state.Position, Gap: state.Position.Y() - 0.9, MaxForce: math.Inf(1)}
		if !w.RenewSupport(bodies[1], 7, &s) {
			_ = w.SetSupport(bodies[1], 7, &s)
		}
	}
}

func TestSupportsSleepAndEnd(t *testing.T) {
	action := &stand{}
	for name, c := range map[string]struct {
		edit  func(p pogo) error
		falls bool
	}{
		"woken":    {func(p pogo) error { return p.Wake(p.ball) }, false},
		"unloaded": {func(p pogo) error { return p.UnloadBody(p.ground) }, false},
		"removed":  {func(p pogo) error { return p.RemoveBody(p.ground) }, true},
		"filtered": {func(p pogo) error {
			return errors.Join(p.RemoveAction(action), p.SetPairFilter(func(_, _ core.BodyID) bool { return false }))
		}, true},
		"not set": {func(p pogo) error { return errors.Join(p.RemoveAction(action), p.Wake(p.ball)) }, true},
		"ended":   {func(p pogo) error { return errors.Join(p.RemoveAction(action), p.RemoveSupport(p.ball, 7)) }, true},
	} {
		p := newPogo(t, core.Soft, core.BodyDef{Motion: core.Static})
		p.check(p.AddAction(action))
		_, err := p.StepSimulation(2, 120, pogoTick)
		if p.check(err); !p.state().Asleep || p.Stats().Joints != 0 || len(slices.Collect(p.Joints())) != 0 {
			t.Fatal("the ball is awake, or its support counts as a joint")
		}
		p.check(c.edit(p))
		_, err = p.StepSimulation(0.2, 12, pogoTick)
		if fall := 0.9 - p.state().Position.Y(); err != nil || c.falls != (fall > 1e-3) {
			t.Errorf("%s: the ball fell by %v m, with the error %v", name, fall, err)
		}
	}
}

func TestSupportsAreSaved(t *testing.T) {
	p := newPogo(t, core.Soft, core.BodyDef{Mass: 30, GravityScale: new(0.0)})
	var start, middle core.Checkpoint
	var file bytes.Buffer
	run := func(w *core.World) uint64 {
		_, err := w.StepSimulation(0.25, 15, pogoTick)
		p.check(err)
		return w.Hash()
	}
	p.check(errors.Join(p.AddAction(&stand{}), p.Save(&start)))
	first := run(p.World)
	p.check(errors.Join(p.Save(&middle), p.WriteSnapshot(&file, nil)))
	clone, err := p.Clone(core.Machine{Kernel: core.Portable, Workers: 1})
	p.check(err)
	read, _, err := core.ReadSnapshot(&file, core.Machine{Workers: 1}, core.Attachments{Actions: map[string]func() core.SavedAction{"stand": func() core.SavedAction { return &stand{} }}})
	p.check(err)
	want := run(p.World)
	if p.check(p.Restore(&start)); run(p.World) != first {
		t.Error("the world went its own way from before the support")
	}
	if p.check(p.Restore(&middle)); run(p.World) != want || run(clone) != want || run(read) != want {
		t.Error("a checkpoint, a clone or a snapshot went its own way")
	}
}

func TestBadSupports(t *testing.T) {
	p := newPogo(t, core.Soft, core.BodyDef{Motion: core.Static})
	for name, s := range map[string]*core.Support{
		"nil": nil, "its own ground": {Ground: p.ball}, "NaN": {Gap: math.NaN()}, "pulling": {MaxForce: -1}, "crossed bounds": {Rim: &core.Rim{MinForce: 1}},
	} {
		if err := p.SetSupport(p.ball, 0, s); !errors.Is(err, core.ErrInvalid) || p.RenewSupport(p.ball, 0, s) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	if err := p.SetSupport(core.BodyID{}, 0, &core.Support{}); !errors.Is(err, core.ErrStale) {
		t.Errorf("no body: got %v", err)
	}
}

func TestSupportsLeaveJointsInTheirOrder(t *testing.T) {
	p := newPogo(t, core.Soft, core.BodyDef{Motion: core.Static})
	def := core.JointDef{Kind: core.PointJoint, B: p.ball}
	p.check(p.SetSupport(p.ball, 7, &core.Support{}))
	first, firstErr := p.AddJoint(def)
	p.check(p.RemoveSupport(p.ball, 7))
	second, secondErr := p.AddJoint(def)
	if p.check(errors.Join(firstErr, secondErr)); !slices.Equal(slices.Collect(p.Joints()), []core.JointID{first, second}) {
		t.Errorf("the joints are %v", slices.Collect(p.Joints()))
	}
}

func TestAStoneStaysPutWhenTheLoadOnItEnds(t *testing.T) {
	for _, lean := range []mgl64.Vec3{{}, {0.1, 0, 0}, {0.2, 0, -0.1}, {-0.25, 0, 0.25}} {
		w := wt.New(t, wt.Earth(core.Soft))
		w.Floor()
		stone := w.Add(core.BodyDef{Shape: wt.Box(0.05, 0.05, 0.05), Mass: 0.3, Position: mgl64.Vec3{0, 0.05, 0}, NeverSleep: true})
		car := w.Add(core.BodyDef{Shape: wt.Cube(), Motion: core.Kinematic, Position: mgl64.Vec3{0, 2, 0}})
		for tick := range 120 {
			w.OK(w.SetSupport(car, 1, &core.Support{
				Ground: stone, Point: w.Of(stone).Position, Normal: lean.Add(mgl64.Vec3{0, 1, 0}), Force: 5000 * min(float64(tick)/60, 1), Stroke: 1, Gap: 1, MaxForce: math.Inf(1),
			}))
			w.OK(w.Step(pogoTick))
		}
		w.Run(3*pogoTick, func() { w.Near("the speed of the stone", w.Of(stone).LinearVelocity.Len(), 0, 0.05) })
	}
}
