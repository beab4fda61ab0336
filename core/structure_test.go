package core_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/skerry-physics/skerry/core"
	wt "github.com/skerry-physics/skerry/internal/testing/worldtest"
	"github.com/skerry-physics/skerry/shape"
)

// slump runs a world for a minute, and returns the furthest that any body has been from where it started, in m.
func slump(w *wt.World, ids []core.BodyID) (furthest float64) {
	start, now := make([]core.BodyState, len(ids)), make([]core.BodyState, len(ids))
	w.OK(w.States(ids, start))
	for range 240 {
		w.Run(0.25)
		w.OK(w.States(ids, now))
		for i := range now {
			furthest = max(furthest, now[i].Position.Sub(start[i].Position).Len())
		}
	}
	return furthest
}

func TestAFlatPyramidStandsForAMinute(t *testing.T) {
	rows := 45
	if os.Getenv("SKERRY_LONG") != "" {
		rows = 100
	}
	w, cube := wt.New(t, wt.Earth(core.Soft)), wt.Cube()
	w.Floor()
	var ids []core.BodyID
	for row := range rows {
		for i := range rows - row {
			ids = append(ids, w.Add(core.BodyDef{Shape: cube, Position: mgl64.Vec3{float64(i) - float64(rows-row)/2, float64(row) + 0.5, 0}}))
		}
	}
	share := slump(w, ids) / float64(rows)
	t.Logf("it slumps by %.3f%% of its height", 100*share)
	w.Near("the slump over the height", share, 0, 0.02)
}

func TestAnArchStandsForAMinute(t *testing.T) {
	const stones, radius, thickness = 21, 5.0, 0.75
	for _, awake := range []bool{false, true} {
		def := wt.Earth(core.Soft)
		def.Sleep.Disabled = awake
		w := wt.New(t, def)
		w.Edit(w.Floor(), func(def *core.BodyDef) { def.Friction = new(0.8) })
		sin, cos := math.Sincos(math.Pi / stones / 2)
		var corners []mgl64.Vec3
		for i := range 8 {
			reach := radius + thickness*(float64(i&1)-0.5)
			corners = append(corners, mgl64.Vec3{reach*cos - radius, float64(i&2-1) * reach * sin, float64(i>>2) - 0.5})
		}
		stone := wt.Must(shape.NewHull(corners))
		var ids []core.BodyID
		for i := range stones {
			turn := mgl64.QuatRotate((float64(i)+0.5)*math.Pi/stones, mgl64.Vec3{0, 0, 1})
			ids = append(ids, w.Add(core.BodyDef{Shape: stone, Position: turn.Rotate(mgl64.Vec3{radius, 0, 0}), Rotation: turn, Friction: new(0.8)}))
		}
		share := slump(w, ids) / radius
		t.Logf("it slumps by %.3f%% of its height", 100*share)
		w.Near("the slump over the height", share, 0, 0.02)
	}
}

func TestADroppedHeapFallsAsleep(t *testing.T) {
	boxes, across, seeds := 500, 6, uint64(1)
	if os.Getenv("SKERRY_LONG") != "" {
		boxes, across, seeds = 5000, 14, 10
	}
	for seed := range seeds {
		w, cube, random := wt.New(t, wt.Earth(core.Soft)), wt.Cube(), rand.New(rand.NewPCG(seed, 2))
		w.Add(core.BodyDef{Shape: wt.Must(shape.NewPlane()), Motion: core.Static})
		var ids []core.BodyID
		for i := range boxes {
			place := mgl64.Vec3{float64(i % across), float64(i/across/across) + 1, float64(i / across % across)}.Mul(1.8)
			turn := mgl64.Quat{W: random.NormFloat64(), V: mgl64.Vec3{random.NormFloat64(), random.NormFloat64(), random.NormFloat64()}}
			ids = append(ids, w.Add(core.BodyDef{Shape: cube, Position: place, Rotation: turn}))
		}
		seconds := 0
		for ; slices.ContainsFunc(ids, func(id core.BodyID) bool { return !w.Of(id).Asleep }); seconds++ {
			if seconds == 60 {
				t.Fatalf("seed %d is awake after a minute", seed)
			}
			w.Run(1)
		}
		t.Logf("seed %d is asleep after %d s", seed, seconds)
	}
}

// Otherwise a box that is pinched between two points of a heap would swing for ever.
func TestACornerThatTwistsSlowlyRubsAsASmallPatch(t *testing.T) {
	for _, size := range []float64{0.2, 1, 20} {
		unit := math.Sqrt(size) // s
		cube := wt.Box(size/2, size/2, size/2)
		rubbing := 0.5 * wt.G * 0.004 * size / 2 / (size * size / 6) * unit // μ g ρ over the square of the radius of gyration
		for _, c := range []struct {
			shape              *shape.Shape
			spin, loss, within float64
		}{{cube, 0.5 / unit, rubbing, rubbing / 20}, {cube, 5 / unit, 0, rubbing / 20}, {wt.Ball(size * math.Sqrt(0.75)), 0.5 / unit, 0, rubbing / 20}} {
			w := wt.New(t, wt.Earth(core.Soft))
			w.Add(core.BodyDef{Shape: wt.Must(shape.NewPlane()), Motion: core.Static})
			id := w.Add(core.BodyDef{
				Shape: c.shape, Position: mgl64.Vec3{0, size * math.Sqrt(0.75), 0}, Rotation: mgl64.QuatBetweenVectors(mgl64.Vec3{1, 1, 1}, mgl64.Vec3{0, 1, 0}),
				AngularVelocity: mgl64.Vec3{0, c.spin, 0}, AngularFactor: &mgl64.Vec3{0, 1, 0},
			})
			w.Run(unit)
			w.Near(fmt.Sprintf("the loss from %.2f rad/s at %v m", c.spin, size), c.spin-w.Of(id).AngularVelocity.Y(), c.loss, c.within)
		}
	}
}

func TestOnlyTheIslandThatNeedsSubstepsTakesThem(t *testing.T) {
	for _, most := range []int{0, 8, 4} {
		def := wt.Earth(core.Soft)
		def.Sleep.Disabled, def.Solver.MaxSubsteps = true, most
		w := wt.New(t, def)
		w.Floor()
		w.Stack(-5, 2)
		w.Stack(0, 2)
		load := w.Stack(5, 2)[1]
		w.Edit(load, func(def *core.BodyDef) { def.Mass = 1000 })
		w.Run(0.2)
		counts := w.Stats().IslandsBySubsteps
		highest := len(counts) - 1
		for counts[highest] == 0 {
			highest--
		}
		if most > 0 {
			w.That(1<<highest == most, "with at most %d substeps, the counts are %v", most, counts)
			continue
		}
		w.That(counts[2] == 2 && highest > 3, "under the load, the counts are %v", counts)
		w.Near("the load's height", w.Of(load).Position.Y(), 1.5, 0.05)

		w.Edit(load, func(def *core.BodyDef) { def.Mass = 1 })
		w.Run(3)
		w.That(w.Stats().IslandsBySubsteps[2] == 3, "without the load, the counts are %v", w.Stats().IslandsBySubsteps)
	}
}

func TestAJammedBodyAsksForNoMoreThanSomeSubsteps(t *testing.T) {
	def := wt.Earth(core.Soft)
	def.Sleep.Disabled = true
	for _, motion := range []core.Motion{core.Static, core.Dynamic} {
		w := wt.New(t, def)
		w.Floor()
		jaw := wt.Box(0.1, 0.5, 0.5)
		vice := wt.Must(shape.NewCompound([]shape.Child{{Shape: jaw, Position: mgl64.Vec3{-0.28, 0, 0}}, {Shape: jaw, Position: mgl64.Vec3{0.28, 0, 0}}}))
		w.Add(core.BodyDef{Shape: vice, Motion: motion, Position: mgl64.Vec3{0, 0.5, 0}})
		block := w.Add(core.BodyDef{Shape: wt.Box(0.2, 0.2, 0.2), Position: mgl64.Vec3{0, 0.6, 0}}) // 4 cm wider than the gap
		w.Run(2)
		counts := w.Stats().IslandsBySubsteps
		w.That(slices.Max(counts[6:]) == 0, "in a %v vice, the counts are %v", motion, counts)
		w.NearVec("the block's place", w.Of(block).Position, mgl64.Vec3{0, 0.6, 0}, 0.005)
	}
}

func TestAShorterStepMakesContactsStiffer(t *testing.T) {
	sinking := func(rate int) float64 {
		def := wt.Earth(core.Soft)
		def.Sleep.Disabled = true
		w := wt.New(t, def)
		w.Floor()
		top := w.Stack(0, 3)[2]
		for range 2 * rate {
			w.OK(w.Step(1 / float64(rate)))
		}
		return 2.5 - w.Of(top).Position.Y()
	}
	w := wt.New(t, core.WorldDef{})
	for _, rate := range []int{120, 240} { // an overlap is F·K/Ω², and Ω follows the rate
		w.Near(fmt.Sprint("the sinking at ", rate, " Hz over that at half the rate"), sinking(rate)/sinking(rate/2), 0.25, 0.03)
	}
}

func TestAPileOfLogsLiesStill(t *testing.T) {
	const rows = 8
	for _, size := range []float64{0.05, 0.2, 1, 10} {
		w, log := wt.New(t, wt.Earth(core.Soft)), wt.Must(shape.NewCylinder(size/2, 2.5*size))
		w.Floor()
		for _, side := range []float64{-1, 1} {
			w.Add(core.BodyDef{Shape: wt.Box(size/2, size, 3*size), Motion: core.Static, Position: mgl64.Vec3{side * (rows + 1) / 2 * size, size, 0}})
		}
		var ids []core.BodyID
		for row := range rows {
			for i := range rows - row {
				at := mgl64.Vec3{float64(i) - float64(rows-1-row)/2, 0.5 + float64(row)*math.Sqrt(0.75), 0}.Mul(size)
				ids = append(ids, w.Add(core.BodyDef{Shape: log, Position: at, Rotation: mgl64.QuatRotate(math.Pi/2, mgl64.Vec3{1, 0, 0}), Friction: new(0.7)}))
			}
		}
		w.Near(fmt.Sprint("the slump over the height, for logs of ", size, " m"), slump(w, ids)/(rows*size), 0, 0.02)
		w.That(w.Of(ids[0]).Asleep, "logs of %v m are awake", size)
	}
}

func TestAColumnThatIsBuiltWithGapsLandsWhole(t *testing.T) {
	for _, size := range []float64{0.07, 0.15, 0.3, 1} {
		for _, gap := range []float64{0.05, 0.2} {
			w, cube, random := wt.New(t, wt.Earth(core.Soft)), wt.Box(size/2, size/2, size/2), rand.New(rand.NewPCG(1, 2))
			w.Floor()
			var top core.BodyID
			for i := range 20 {
				at := mgl64.Vec3{0.04 * random.Float64(), float64(i)*(1+gap) + 0.5 + gap, 0.04 * random.Float64()}
				top = w.Add(core.BodyDef{Shape: cube, Position: at.Mul(size)})
			}
			lowest := math.Inf(1)
			w.Run(4, func() { lowest = min(lowest, w.Of(top).Position.Y()/size) })
			name := fmt.Sprintf("cubes of %v m, %v apart", size, gap)
			w.Near(name+": the top's lowest point", lowest, 19.5, 0.05*20)
			w.Near(name+": its height", w.Of(top).Position.Y()/size, 19.5, 0.01*20)
		}
	}
}

// Such a column buckles under a third of the load that a plain one bears. The sizes put its need on both sides of each doubling.
func TestAColumnWithAHeavyTopStands(t *testing.T) {
	for size := 0.3; size < 3; size *= 1.15 {
		w, cube, random := wt.New(t, wt.Earth(core.Soft)), wt.Box(size/2, size/2, size/2), rand.New(rand.NewPCG(1, 2))
		w.Floor()
		var ids []core.BodyID
		for i, mass := range []float64{1, 1, 1, 1, 1, 100} {
			at := mgl64.Vec3{0.04 * random.Float64(), float64(i) + 0.5, 0.04 * random.Float64()}
			ids = append(ids, w.Add(core.BodyDef{Shape: cube, Mass: mass, Position: at.Mul(size), NeverSleep: true}))
		}
		w.Run(20)
		w.NearVec(fmt.Sprintf("the top of cubes of %.2f m", size), w.Of(ids[5]).Position.Mul(1/size), mgl64.Vec3{0, 5.5, 0}, 0.15)
	}
}

func TestAStackThatWasOnlyCollidedIsClonedToTheBit(t *testing.T) {
	w, cube := wt.New(t, wt.Earth(core.Soft)), wt.Box(0.01, 0.01, 0.01)
	w.Floor()
	for i := range 5 {
		w.Add(core.BodyDef{Shape: cube, Position: mgl64.Vec3{0, 0.01 + 0.02*float64(i), 0}})
	}
	w.OK(w.Collide())
	clone := wt.Must(w.Clone(core.Machine{Workers: 1}))
	defer clone.Close()
	w.Run(0.1, func() { w.OK(clone.Step(wt.Dt)) })
	w.That(w.Hash() == clone.Hash(), "the hashes differ")
}
