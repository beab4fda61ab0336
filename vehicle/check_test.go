package vehicle_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/skerry-physics/skerry/core"
	"github.com/skerry-physics/skerry/shape"
	"github.com/skerry-physics/skerry/vehicle"
)

func TestFaultsAreNamed(t *testing.T) {
	track := newTrack(core.Soft, road(1), roadTyres, withEngine(vehicle.Gearbox{}, 0))
	for want, spoil := range map[string]edit{
		"wheel 2: invalid value: the width":   func(d *vehicle.Def) { d.Wheels[2].Width = -1 },
		"at most twice the radius":            spheres(1),
		"at least 30° from the strut":         func(d *vehicle.Def) { d.Wheels[0].Axle = vec{0, 1, 0} },
		"has to rise from (0, 0)":             func(d *vehicle.Def) { d.Wheels[0].Tyre.Along = vehicle.Curve{{0, 1}} },
		"curve across needs a point":          func(d *vehicle.Def) { d.Wheels[0].Tyre.Across = nil },
		"more than that of the point before":  func(d *vehicle.Def) { d.Engine.Torque = vehicle.Curve{{2, 1}, {1, 1}} },
		"its wheels need an inertia":          func(d *vehicle.Def) { d.Wheels[0].Inertia = 0 },
		"there is no wheel 4":                 func(d *vehicle.Def) { d.Differentials[0].Left = 4 },
		"wheel 1 is already in":               func(d *vehicle.Def) { d.Differentials = append(d.Differentials, d.Differentials[0]) },
		"need an engine":                      func(d *vehicle.Def) { d.Engine = nil },
		"either differentials or tracks":      func(d *vehicle.Def) { d.Differentials = nil },
		"less than that of the gear before":   func(d *vehicle.Def) { d.Gearbox.Forward = []float64{1, 2} },
		"reverse gear 0":                      func(d *vehicle.Def) { d.Gearbox.Reverse = []float64{-3} },
		"the speed of shifting up":            func(d *vehicle.Def) { d.Gearbox.ShiftUp = 4000 },
		"two different wheels":                func(d *vehicle.Def) { d.AntiRollBars = []vehicle.AntiRollBar{{}} },
		"leg 0: invalid value: a turn needs":  func(d *vehicle.Def) { d.Script = []vehicle.Leg{{Controls: vehicle.Controls{Turn: 1}}} },
		"a gear and a clutch need a manual g": func(d *vehicle.Def) { d.Script = []vehicle.Leg{{Controls: vehicle.Controls{Gear: 1}}} },
	} {
		def := track.car.Def()
		spoil(&def)
		if _, err := vehicle.New(track.World, def); !errors.Is(err, core.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if got := len(vehicle.In(track.World)); got != 1 {
		t.Errorf("the world has %d vehicles", got)
	}
}

// Whatever New accepts has to stay finite, and to be read back from what it saves.
func TestWildVehiclesStaySound(t *testing.T) {
	onOneWorker(t)
	seeds, accepted := 150, 0
	if os.Getenv("SKERRY_LONG") != "" {
		seeds = 5000
	}
	for seed := range seeds {
		random := rand.New(rand.NewPCG(7, uint64(seed)))
		wild := func(usual, low, high float64) float64 {
			if random.IntN(5) > 0 {
				return usual
			}
			return low * math.Pow(high/low, math.Round(4*random.Float64())/4) * (1 - 1e-9*(2*random.Float64()-1))
		}
		w := must(core.NewWorld(core.WorldDef{Gravity: vec{0, -wild(g, 1e-3, 1e3), 0}, Workers: 1, Solver: core.SolverSettings{Mode: core.SolverMode(seed % 2)}}))
		must(w.AddBody(core.BodyDef{Shape: must(shape.NewPlane()), Motion: core.Static, Friction: new(wild(1, 1e-9, 1e5))}))
		def := vehicle.Def{MaxTilt: wild(0, 1e-3, 3), MaxLean: wild(0, 1e-3, 1), Chassis: track{World: w}.add(vec{1, 0.2, 2}, core.BodyDef{Mass: wild(mass, 1e-9, 1e12), Position: vec{0, 0.5, 0}})}
		for i := range 4 {
			def.Wheels = append(def.Wheels, vehicle.WheelDef{
				Mount: vec{float64(i%2) - 0.5, 0, wild(float64(i/2)-0.5, 1e-3, 9e3)}, Radius: wild(radius, 2e-6, 9e3), Travel: wild(travel, 2e-6, 9e3), Width: wild(0.2, 2e-6, 9e3),
				Stiffness: wild(stiffness, 2e-6, 9e11), Damping: wild(3000, 1e-9, 9e11), Preload: wild(0, 1, 9e11), Grip: wild(1, 1e-9, 9e5), Inertia: wild(1, 1e-6, 1e6),
				Steering: float64(i / 2), Drive: 0.25, Brake: 0.25, Tyre: &vehicle.Tyre{Along: vehicle.Curve{{wild(0.1, 2e-6, 9e5), wild(1, 2e-6, 900)}}, Across: vehicle.Curve{{0.1, 1}, {0.2, 0}}},
			})
		}
		def.Engine = &vehicle.Engine{Torque: vehicle.Curve{{0, wild(torque, 1e-8, 9e11)}}, MaxSpeed: wild(maxSpeed, 2e-3, 9e5), Inertia: wild(0, 1e-14, 9e11)}
		def.Gearbox.Forward, def.AntiRollBars = []float64{wild(3, 2e-4, 9e3)}, []vehicle.AntiRollBar{{Left: 0, Right: 1, Stiffness: wild(0, 1, 9e11)}}
		if seed%3 == 0 {
			def.Tracks = &vehicle.Tracks{Left: []int{0, 2}, Right: []int{1, 3}, Mass: wild(50, 2e-6, 9e11), Ratio: wild(3, 2e-4, 9e3)}
		} else {
			def.CentreBias = wild(1, 2, 9e5)
			def.Differentials = []vehicle.Differential{{Left: 0, Right: 1, Ratio: wild(3, 2e-4, 9e3), Bias: wild(2, 2, 9e5)}, {Left: 2, Right: 3}}
		}
		car, err := vehicle.New(w, def)
		if err != nil {
			continue
		}
		accepted++
		step := wild(dt, 1e-6, 1)
		for tick := range 20 {
			must(0, car.SetControls(vehicle.Controls{Throttle: float64(tick/7%3 - 1), Steering: 0.3, Drive: wild(0, 1, 9e11), Brake: wild(0, 1, 9e11)}))
			must(0, w.Step(step))
			if err := new(vehicle.Vehicle).UnmarshalBinary(must(car.AppendBinary(nil))); err != nil || math.IsNaN(must(w.State(def.Chassis)).Position.Len()) {
				t.Fatalf("seed %d, tick %d: %v; %+v %+v", seed, tick, err, car.State(), car.Wheels(nil))
			}
		}
	}
	if accepted < seeds/4 {
		t.Errorf("only %d vehicles were accepted", accepted)
	}
}
