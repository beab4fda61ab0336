package core_test

import (
	"errors"
	"runtime"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/skerry-physics/skerry/core"
	wt "github.com/skerry-physics/skerry/internal/testing/worldtest"
	"github.com/skerry-physics/skerry/shape"
)

func TestARestoredWorldStepsToTheSameBits(t *testing.T) {
	wt.EachMode(t, func(t *testing.T, mode core.SolverMode) {
		w := exhibition(t, mode, core.Machine{})
		w.Run(0.5)
		var c core.Checkpoint
		w.OK(w.Save(&c))
		before := observe(w.World)
		w.Run(1)
		first := observe(w.World)
		w.That(first["hash"] != before["hash"], "nothing has moved")
		for range 2 {
			w.OK(w.Restore(&c))
			w.That(difference(observe(w.World), before) == nil && c.Ticks() == w.Ticks(), "the restored world is not the saved one")
			w.Run(1)
			w.That(difference(observe(w.World), first) == nil, "the second run differs in %v", difference(observe(w.World), first))
		}
	})
}

func TestAReplayThatAddsAndRemovesGivesTheSameHandlesAndEvents(t *testing.T) {
	def := wt.Earth(core.Soft)
	def.Events.Enabled = true
	w := wt.New(t, def)
	w.Floor()
	stack := w.Stack(0, 4)
	weld := wt.Must(w.AddJoint(core.JointDef{Kind: core.FixedJoint, A: stack[2], B: stack[3]}))
	w.Run(2)
	var c core.Checkpoint
	w.OK(w.Save(&c))
	var ball core.BodyID
	play := func() (seen []map[string]any, events int) {
		w.OK(errors.Join(w.RemoveBody(stack[1]), w.RemoveJoint(weld)))
		ball = w.Add(core.BodyDef{Shape: wt.Ball(0.4), Position: mgl64.Vec3{0.2, 6, 0}})
		wt.Must(w.AddJoint(core.JointDef{A: ball, B: w.Add(core.BodyDef{Shape: wt.Cube(), Position: mgl64.Vec3{2, 6, 0}})}))
		w.Run(2, func() { seen, events = append(seen, observe(w.World)), events+len(slices.Collect(w.Events())) })
		return seen, events
	}
	first, events := play()
	w.OK(w.Restore(&c))
	w.That(w.HasBody(stack[1]) && w.HasJoint(weld) && !w.HasBody(ball) && events > 4, "the edits were not undone, or caused only %d events", events)
	second, _ := play()
	for step := range first {
		w.That(difference(second[step], first[step]) == nil, "step %d differs in %v", step, difference(second[step], first[step]))
	}
}

// Enough bodies for the parallel paths, on more workers than the property test has.
func TestALargeWorldRollsBackOnManyWorkers(t *testing.T) {
	straight := city(t, 1500, 3000, true)
	w := wt.Must(straight.Clone(core.Machine{Pool: wt.Crowd(t, 7), BatchSize: 64}))
	defer w.Close()
	var ring [4]core.Checkpoint
	for range 12 {
		for range ring {
			straight.OK(errors.Join(w.Save(&ring[w.Ticks()%4]), w.Step(wt.Dt)))
		}
		straight.OK(errors.Join(w.Restore(&ring[(w.Ticks()-1)%4]), straight.Step(wt.Dt), straight.Step(wt.Dt), straight.Step(wt.Dt)))
		straight.That(w.Hash() == straight.Hash(), "the two differ at tick %d", w.Ticks())
	}
}

func TestRollbackAllocatesNothing(t *testing.T) {
	w := city(t, 100, 1000, true)
	w.OK(w.AddAction(&quietAction{}))
	ball, victim := wt.Ball(0.5), slices.Collect(w.Bodies())[1]
	var start, later core.Checkpoint
	w.Run(0.5)
	w.OK(w.Save(&start))
	round := func() {
		w.OK(w.RemoveBody(victim))
		id, err := w.AddBody(core.BodyDef{Shape: ball})
		w.OK(err)
		_, err = w.AddJoint(core.JointDef{B: id})
		w.OK(err)
		w.OK(w.Step(wt.Dt))
	}
	var allocations uint64
	for i := range 30 {
		round()
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		saved, restored := w.Save(&later), w.Restore(&start)
		runtime.ReadMemStats(&after)
		if w.OK(errors.Join(saved, restored)); i >= 20 {
			allocations += after.Mallocs - before.Mallocs
		}
	}
	w.That(allocations < 10, "10 saves and restores allocate %d times", allocations) // the runtime makes a few of its own
}

type quietAction struct{ thruster }

func (*quietAction) Act(*core.World, float64) {}

type stubbornAction struct{ thruster }

func (*stubbornAction) UnmarshalBinary([]byte) error { return errors.New("no") }

func TestMisusedCheckpointsChangeNothing(t *testing.T) {
	w, other := wt.New(t, wt.Earth(core.Soft)), wt.New(t, core.WorldDef{})
	w.Stack(0, 2)
	var empty, foreign, own core.Checkpoint
	w.OK(other.Save(&foreign))
	w.That(errors.Is(w.Restore(&empty), core.ErrInvalid) && errors.Is(w.Restore(&foreign), core.ErrInvalid), "an empty or foreign checkpoint is accepted")

	push := &thruster{}
	w.OK(w.AddAction(push))
	w.OK(w.AddAction(&stubbornAction{}))
	w.OK(w.Save(&own))
	w.SetPostTick(func(*core.World, float64) {
		_, err := w.Clone(core.Machine{})
		for _, err := range []error{err, w.Save(&foreign), w.Restore(&own), w.WriteSnapshot(nil, nil)} {
			w.That(errors.Is(err, core.ErrUnsupported), "within a step, the error is %v", err)
		}
	})
	w.OK(w.Step(wt.Dt))
	hash := w.Hash()
	w.That(w.Restore(&own) != nil && w.Hash() == hash && push.turn == 1, "an action that refuses its state leaves the world half restored")
}

func TestAnOldCheckpointOutlivesARing(t *testing.T) {
	w := exhibition(t, core.Soft, core.Machine{})
	var first core.Checkpoint
	w.OK(w.Save(&first))
	start := observe(w.World)
	w.Run(3, func() {
		if w.OK(w.Save(new(core.Checkpoint))); w.Ticks()%60 == 0 {
			runtime.GC()
		}
	})
	w.OK(w.Restore(&first))
	w.That(difference(observe(w.World), start) == nil, "these differ: %v", difference(observe(w.World), start))
}

// Voxels that start inside each other have more contacts than there are colours, and those change children all the time.
func TestAHeapWithContactsPastTheColoursRollsBack(t *testing.T) {
	var voxels []shape.Child
	for i := range 27 {
		voxels = append(voxels, shape.Child{Shape: wt.Box(0.07, 0.07, 0.07), Position: mgl64.Vec3{float64(i % 3), float64(i / 3 % 3), float64(i / 9)}.Mul(0.14)})
	}
	w, block := wt.New(t, core.WorldDef{Gravity: mgl64.Vec3{0, -wt.G, 0}}), wt.Must(shape.NewCompound(voxels))
	w.Add(core.BodyDef{Shape: wt.Box(20, 1, 20), Position: mgl64.Vec3{0, -1, 0}, Motion: core.Static})
	for i := range 12 {
		turn := mgl64.QuatRotate(float64(i), mgl64.Vec3{1, float64(i), 2}.Normalize())
		w.Add(core.BodyDef{Shape: block, Position: mgl64.Vec3{0.02 * float64(i), 0.5, 0}, Rotation: turn})
	}
	var c core.Checkpoint
	for tick := range 60 {
		w.OK(w.Save(&c))
		w.OK(w.Step(wt.Dt))
		first := w.Hash()
		w.OK(w.Restore(&c))
		w.OK(w.Step(wt.Dt))
		w.That(w.Hash() == first, "tick %d differs the second time", tick)
	}
}
