package core_test

import (
	"math"
	"slices"
	"testing"

	"github.com/skerry-physics/skerry/bench"
	"github.com/skerry-physics/skerry/core"
	"github.com/skerry-physics/skerry/scene"
)

// The solver does not converge on a deep stack within a tick, so the stack rings like an elastic body. A bias in the
// order of its contacts, or springs that are too stiff, make that ringing grow instead of fade.
func TestDeepStacksStopRinging(t *testing.T) {
	if testing.Short() {
		t.Skip("takes 600 steps of thousands of boxes")
	}
	for name, scale := range map[string]float64{"large_pyramid": 1, "many_pyramids": 0.03} {
		built, err := bench.New(name, scale)
		if err != nil {
			t.Fatal(err)
		}
		instance, err := built.Scene.Build(scene.Options{Workers: 1})
		if err != nil {
			t.Fatal(err)
		}
		w := instance.World
		ids := slices.Collect(w.Bodies())
		states := make([]core.BodyState, len(ids))
		speedOver := func(steps int) float64 {
			sum := 0.0
			for range steps {
				if err := w.Step(instance.TimeStep); err != nil {
					t.Fatal(err)
				}
				if err := w.States(ids, states); err != nil {
					t.Fatal(err)
				}
				for _, s := range states {
					sum += s.LinearVelocity.LenSqr()
				}
			}
			return math.Sqrt(sum / float64(steps*len(ids)))
		}
		speedOver(60)
		early := speedOver(120)
		if late := speedOver(120); late > 0.75*early+1e-5 || late > 0.01 {
			t.Errorf("%s: the boxes' mean speed went from %.2g to %.2g m/s", name, early, late)
		}
	}
}
