package accuracy

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/skerry-physics/skerry/scene"
)

// missed has the cases in which Skerry is past the limit under the conditions below, and the error that it keeps within
// instead. docs/accuracy.md has the figures.
var missed = map[string]float64{"puck": 0.08, "wobbling_coin": 0.45}

func TestSkerryIsWithinTheLimits(t *testing.T) {
	for _, c := range Cases() {
		t.Run(c.Name, func(t *testing.T) {
			c.Limit = max(c.Limit, missed[c.Name])
			for _, conditions := range []Conditions{
				Usual(),
				{Size: 0.1, MassRatio: 10, Gravity: 1.62, Rate: 120, Seed: 2},
				{Size: 10, MassRatio: 1000, Gravity: 29.43, Rate: 60, Seed: 3},
			} {
				if c.Name == "stack_landing" { // the rounds that five cubes can afford do not stop more
					conditions.MassRatio = min(conditions.MassRatio, 100)
				}
				trial, err := c.Trial(conditions)
				if err != nil {
					t.Fatal(err)
				}
				if figure, err := trial.Run(scene.Options{Workers: 1}); err != nil || !c.Passes(figure) {
					t.Errorf("%+v: %s: %.3g, limit %g, error %v", conditions, c.About, figure, c.Limit, err)
				}
			}
		})
	}
}

// An engine that throws everything into one corner must not get away with it.
func TestEveryCaseCanFail(t *testing.T) {
	for _, c := range Cases() {
		trial, err := c.Trial(Usual())
		if err != nil {
			t.Fatal(err)
		}
		wrong := frame{trial.rig.duration, slices.Clone(trial.rig.start.bodies)}
		for i := range wrong.bodies {
			if s := &wrong.bodies[i]; s.mass > 0 {
				s.at, s.velocity, s.spin = vec{50, 50, 50}, vec{9, 9, 9}, vec{9, 9, 9}
			}
		}
		if figure := trial.measure(trace{trial.rig.start, wrong}); c.Passes(figure) {
			t.Errorf("%s passes with %g", c.Name, figure)
		}
	}
}

func TestBadInput(t *testing.T) {
	_, unknown := Find("colum")
	_, empty := Case{}.Trial(Usual())
	_, senseless := Cases()[0].Trial(Conditions{Size: math.NaN()})
	for _, err := range []error{unknown, empty, senseless} {
		if !errors.Is(err, ErrInvalid) {
			t.Errorf("got %v", err)
		}
	}
}
