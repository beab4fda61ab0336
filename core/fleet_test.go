package core_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/skerry-physics/skerry/core"
	"github.com/skerry-physics/skerry/parallel"
	"github.com/skerry-physics/skerry/shape"
)

// pyramidWorld holds about so many boxes, in flat pyramids of the given height that never sleep.
func pyramidWorld(tb testing.TB, def core.WorldDef, boxes, height int) *core.World {
	def.Gravity, def.Sleep.Disabled = mgl64.Vec3{0, -10, 0}, true
	w, err := core.NewWorld(def)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(w.Close)
	floor, _ := shape.NewBox(mgl64.Vec3{400, 1, 400})
	box, _ := shape.NewBox(mgl64.Vec3{0.5, 0.5, 0.5})
	defs := []core.BodyDef{{Shape: floor, Motion: core.Static, Position: mgl64.Vec3{0, -1, 0}}}
	for n := 0; len(defs) <= boxes; n++ {
		for level := range height {
			for i := range height - level {
				at := mgl64.Vec3{float64(n%50*8) + 1.1*(float64(i)+float64(level)/2), float64(level) + 0.5, float64(n / 50 * 2)}
				defs = append(defs, core.BodyDef{Shape: box, Position: at})
			}
		}
	}
	for _, def := range defs[:boxes+1] {
		if _, err := w.AddBody(def); err != nil {
			tb.Fatal(err)
		}
	}
	return w
}

func TestFleetGivesTheBitsOfSteppingEachWorld(t *testing.T) {
	pool := parallel.NewPool(3)
	defer pool.Close()
	var together, apart []*core.World
	for i := range 12 {
		def, boxes := core.WorldDef{Workers: 1, Solver: core.SolverSettings{Mode: core.SolverMode(i % 2)}}, 3+5*i
		if i == 7 {
			def.Workers, def.Pool, boxes = 0, pool, 900
		}
		together, apart = append(together, pyramidWorld(t, def, boxes, 5)), append(apart, pyramidWorld(t, def, boxes, 5))
	}
	fleet := core.NewFleet(pool)
	for range 10 {
		if err := fleet.Step(together, 1.0/60); err != nil {
			t.Fatal(err)
		}
		for _, w := range apart {
			if err := w.Step(1.0 / 60); err != nil {
				t.Fatal(err)
			}
		}
	}
	for i := range apart {
		if together[i].Hash() != apart[i].Hash() || together[i].Ticks() != 10 {
			t.Errorf("world %d differs after %d ticks", i, together[i].Ticks())
		}
	}
	for _, bad := range [][]*core.World{{together[0], nil}, {together[0], together[1], together[0]}} {
		if err := fleet.Step(bad, 1.0/60); !errors.Is(err, core.ErrInvalid) || together[0].Ticks() != 10 {
			t.Errorf("a bad list gave %v, and the first world is at tick %d", err, together[0].Ticks())
		}
	}
}

func TestStatesInBulk(t *testing.T) {
	w := pyramidWorld(t, core.WorldDef{Workers: 1}, 15, 5)
	ids := slices.Collect(w.Bodies())
	start, now := make([]core.BodyState, len(ids)), make([]core.BodyState, len(ids))
	if err := errors.Join(w.States(ids, start), w.ApplyImpulse(ids[15], mgl64.Vec3{3000, 0, 0}), w.Step(0.1)); err != nil {
		t.Fatal(err)
	}
	moved, bad := w.Hash(), slices.Clone(start)
	bad[15].AngularVelocity[1] = math.NaN()
	if err := w.SetStates(ids, bad); !errors.Is(err, core.ErrInvalid) || w.Hash() != moved {
		t.Errorf("a NaN in the last state gave %v, or changed the world", err)
	}
	if err := w.States(ids, now[1:]); !errors.Is(err, core.ErrInvalid) {
		t.Errorf("too few states gave %v", err)
	}
	if err := errors.Join(w.SetStates(ids, start), w.States(ids, now)); err != nil || !slices.Equal(start, now) {
		t.Errorf("the states that were set did not read back: %v", err)
	}
}

func BenchmarkFleet(b *testing.B) {
	for _, size := range []struct{ worlds, boxes int }{{1, 100_000}, {1000, 100}, {5000, 15}} {
		b.Run(fmt.Sprintf("%dx%d", size.worlds, size.boxes), func(b *testing.B) {
			pool := parallel.NewPool(0)
			defer pool.Close()
			def := core.WorldDef{Workers: 1}
			if size.worlds == 1 {
				def = core.WorldDef{Pool: pool}
			}
			fleet, worlds := core.NewFleet(pool), make([]*core.World, size.worlds)
			for i := range worlds {
				worlds[i] = pyramidWorld(b, def, size.boxes, 5)
			}
			step := func() {
				if err := fleet.Step(worlds, 1.0/60); err != nil {
					b.Fatal(err)
				}
			}
			for range 10 {
				step()
			}
			for b.Loop() {
				step()
			}
			b.ReportMetric(float64(b.N*size.worlds*size.boxes)/b.Elapsed().Seconds(), "body-steps/s")
		})
	}
}
