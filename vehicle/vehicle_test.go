package vehicle_test

import (
	"bytes"
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/skerry-physics/skerry/core"
	"github.com/skerry-physics/skerry/shape"
	"github.com/skerry-physics/skerry/vehicle"
)

type vec = mgl64.Vec3

const (
	dt, g, mass               = 1.0 / 60, 10.0, 1200.0
	radius, travel, stiffness = 0.3, 0.3, 30000.0
	wheelbase                 = 2.6
	rideHeight                = radius + travel - mass*g/4/stiffness
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

type track struct {
	*core.World
	car    *vehicle.Vehicle
	ground core.BodyID
}

// An edit changes the car, whose wheels are right rear, left rear, right front and left front.
type edit func(*vehicle.Def)

func eachWheel(change func(*vehicle.WheelDef)) edit {
	return func(def *vehicle.Def) {
		for i := range def.Wheels {
			change(&def.Wheels[i])
		}
	}
}

// rimMass is that of a wheel with an inertia, as its tread feels it.
const rimMass = 10.0

var (
	heavyWheels = eachWheel(func(w *vehicle.WheelDef) { w.Inertia = rimMass * radius * radius })
	wideWheels  = eachWheel(func(w *vehicle.WheelDef) { w.Width = 0.2 })
	roadTyres   = eachWheel(func(w *vehicle.WheelDef) { w.Tyre = vehicle.RoadTyre() })
)

func spheres(width float64) edit {
	return eachWheel(func(w *vehicle.WheelDef) { w.Sphere, w.Width = true, width })
}

func road(friction float64) core.BodyDef { return core.BodyDef{Friction: &friction} }

func (t track) add(half vec, def core.BodyDef) core.BodyID {
	def.Shape = must(shape.NewBox(half))
	return must(t.AddBody(def))
}

func (t track) state() core.BodyState { return must(t.State(t.car.Chassis())) }

// launch gives the car a speed, and lets its wheels catch up.
func (t track) launch(speed float64) {
	for range 30 {
		must(0, t.SetVelocity(t.car.Chassis(), vec{0, 0, speed}, vec{}))
		t.drive(vehicle.Controls{}, dt)
	}
}

// newTrack returns a car that has settled, with its brakes on, on ground that may be tilted.
func newTrack(mode core.SolverMode, ground core.BodyDef, edits ...edit) track {
	w := must(core.NewWorld(core.WorldDef{Gravity: vec{0, -g, 0}, Solver: core.SolverSettings{Mode: mode}, Workers: 1}))
	if ground.Shape == nil {
		ground.Shape, ground.Motion = must(shape.NewPlane()), core.Static
	}
	floor := must(w.AddBody(ground))
	pose := must(w.State(floor)).Pose
	def := vehicle.Def{Chassis: must(w.AddBody(core.BodyDef{
		Shape: must(shape.NewBox(vec{0.9, 0.2, 2})), Mass: mass, Position: pose.Position.Add(pose.Rotation.Rotate(vec{0, 0.55, 0})), Rotation: pose.Rotation,
	}))}
	for i := range 4 {
		front := float64(i / 2)
		def.Wheels = append(def.Wheels, vehicle.WheelDef{
			Mount: vec{float64(i%2)*1.6 - 0.8, 0, (front - 0.5) * wheelbase}, Radius: radius, Travel: travel, Stiffness: stiffness, Damping: 3000,
			Steering: front, Drive: 0.25, Brake: 0.25, Handbrake: (1 - front) / 2,
		})
	}
	for _, edit := range edits {
		edit(&def)
	}
	t := track{w, must(vehicle.New(w, def)), floor}
	t.drive(vehicle.Controls{Brake: 1e5}, 3)
	return t
}

func (t track) drive(controls vehicle.Controls, seconds float64) core.BodyState {
	must(0, t.car.SetControls(controls))
	for range int(math.Round(seconds / dt)) {
		must(0, t.Step(dt))
	}
	return must(t.State(t.car.Chassis()))
}

func near(t *testing.T, name string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %v, want %v ± %v", name, got, want, tolerance)
	}
}

// onOneWorker skips a test of physics in the short run, which looks for races.
func onOneWorker(t *testing.T) {
	if testing.Short() {
		t.Skip("it has one worker")
	}
}

func inBothModes(t *testing.T, test func(t *testing.T, mode core.SolverMode)) {
	for _, mode := range []core.SolverMode{core.Soft, core.Split} {
		t.Run(mode.String(), func(t *testing.T) { test(t, mode) })
	}
}

func TestRideHeight(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode core.SolverMode) {
		for _, origin := range []vec{{}, {1e6, 1e6, -1e6}} {
			track := newTrack(mode, core.BodyDef{Position: origin})
			near(t, "the height", track.drive(vehicle.Controls{}, 1).Position.Sub(origin).Y(), rideHeight, 1e-3)
			for _, wheel := range track.car.Wheels(nil) {
				near(t, "a wheel's load", wheel.Load, mass*g/4, 10)
				near(t, "a wheel's height", wheel.Pose.Position.Sub(origin).Y(), radius, 1e-3)
			}
		}
	})
}

func TestDriveAndBrakingDistance(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode core.SolverMode) {
		for brake, deceleration := range map[float64]float64{3600: 3600 / mass, 1e6: 0.8 * g} {
			track := newTrack(mode, core.BodyDef{Friction: new(0.8)})
			start := track.drive(vehicle.Controls{Drive: 4800}, 5)
			speed := start.LinearVelocity.Z()
			near(t, "the speed", speed, 4800/mass*5, 0.1)
			near(t, "a wheel's spin", track.car.Wheels(nil)[0].Spin, speed/radius, 0.5)
			end, want := track.drive(vehicle.Controls{Brake: brake}, 9), speed*speed/2/deceleration
			near(t, "the braking distance", end.Position.Z()-start.Position.Z(), want, 0.02*want)
			near(t, "the last speed", end.LinearVelocity.Len(), 0, 1e-3)
		}
	})
}

func TestAccelerationOnIceIsAtMostMuG(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode core.SolverMode) {
		const mu = 0.05
		for _, steering := range []float64{0, 0.5} {
			track, before := newTrack(mode, core.BodyDef{Friction: new(mu)}), vec{}
			for range 180 {
				now := track.drive(vehicle.Controls{Drive: 1e5, Steering: steering}, dt).LinearVelocity
				if change := now.Sub(before); math.Hypot(change.X(), change.Z())/dt > 1.005*mu*g {
					t.Fatalf("the acceleration is %v", change.Mul(1/dt))
				}
				before = now
			}
			if steering == 0 {
				near(t, "the speed", before.Z(), mu*g*3, 0.02)
			}
		}
	})
}

func TestTurningCircle(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode core.SolverMode) {
		track := newTrack(mode, core.BodyDef{Friction: new(1.0)})
		track.drive(vehicle.Controls{Drive: 3600}, 1)
		state := track.drive(vehicle.Controls{Steering: 0.2}, 2)
		want := wheelbase / math.Tan(0.2)
		near(t, "the radius", state.LinearVelocity.Dot(state.Rotation.Rotate(vec{0, 0, 1}))/state.AngularVelocity.Y(), want, 0.03*want)
	})
}

func TestBrakesHoldOnSlope(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode core.SolverMode) {
		track := newTrack(mode, core.BodyDef{Friction: new(1.0), Rotation: mgl64.QuatRotate(0.3, vec{1, 0, 1}.Normalize())})
		start := track.drive(vehicle.Controls{Handbrake: 1e5}, 1)
		near(t, "the creep in 10 s", track.drive(vehicle.Controls{Handbrake: 1e5}, 10).Position.Sub(start.Position).Len(), 0, 0.01)
	})
}

func TestDrivingOnRaftKeepsMomentum(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode core.SolverMode) {
		raft := must(shape.NewCompound([]shape.Child{{Shape: must(shape.NewBox(vec{20, 0.5, 20})), Position: vec{0, -0.5, 0}}}))
		track := newTrack(mode, core.BodyDef{Shape: raft, Mass: 3 * mass, LinearFactor: &vec{1, 0, 1}, AngularFactor: &vec{}})
		speed := track.drive(vehicle.Controls{Drive: 2400}, 2).LinearVelocity.Z()
		near(t, "the car's speed", speed, 4, 0.1)
		near(t, "the raft's speed", must(track.State(track.ground)).LinearVelocity.Z(), -speed/3, 1e-3)
	})
}

func TestRestoredVehicleGoesOnAlike(t *testing.T) {
	a, b := newTrack(core.Soft, core.BodyDef{}), newTrack(core.Soft, core.BodyDef{})
	controls := vehicle.Controls{Drive: 3000, Steering: 0.3}
	a.drive(controls, 1)
	b.drive(controls, 1)
	b.RemoveAction(b.car)
	b.car = new(vehicle.Vehicle)
	must(0, b.car.UnmarshalBinary(must(a.car.AppendBinary(nil))))
	must(0, b.AddAction(b.car))
	a.drive(controls, 1)
	b.drive(b.car.Controls(), 1)
	saved := must(a.car.AppendBinary(nil))
	if a.Hash() != b.Hash() || !bytes.Equal(saved, must(b.car.AppendBinary(nil))) {
		t.Error("the restored vehicle went its own way")
	}
	a.drive(controls, 1) // until it is fast enough to be swept, which takes its memory once
	if count := testing.AllocsPerRun(20, func() { a.drive(controls, dt); must(a.car.AppendBinary(saved[:0])) }); count != 0 {
		t.Errorf("a tick and a save make %v allocations", count)
	}
	if count := testing.AllocsPerRun(20, func() { must(0, a.car.UnmarshalBinary(saved)) }); count != 0 {
		t.Errorf("a rollback makes %v allocations", count)
	}
}

func TestBadInput(t *testing.T) {
	track := newTrack(core.Soft, core.BodyDef{})
	saved := must(track.car.AppendBinary(nil))
	build := func(def vehicle.Def) error { _, err := vehicle.New(track.World, def); return err }
	for name, c := range map[string]struct{ got, want error }{
		"no chassis":     {build(vehicle.Def{}), core.ErrStale},
		"static chassis": {build(vehicle.Def{Chassis: track.ground}), core.ErrInvalid},
		"no wheels":      {build(vehicle.Def{Chassis: track.car.Chassis()}), core.ErrInvalid},
		"no radius":      {build(vehicle.Def{Chassis: track.car.Chassis(), Wheels: []vehicle.WheelDef{{}}}), core.ErrInvalid},
		"NaN":            {track.car.SetControls(vehicle.Controls{Drive: math.NaN()}), core.ErrInvalid},
		"cut short":      {track.car.UnmarshalBinary(saved[:len(saved)-1]), core.ErrInvalid},
		"a bad wheel":    {track.car.UnmarshalBinary(append(slices.Clone(saved[:len(saved)-200]), bytes.Repeat([]byte{0xff}, 200)...)), core.ErrInvalid},
		"other version":  {track.car.UnmarshalBinary([]byte{99}), core.ErrUnsupported},
	} {
		if !errors.Is(c.got, c.want) {
			t.Errorf("%s: got %v, want %v", name, c.got, c.want)
		}
	}
	must(0, track.RemoveBody(track.car.Chassis()))
	if must(0, track.Step(dt)); !bytes.Equal(saved, must(track.car.AppendBinary(nil))) {
		t.Error("the vehicle changed")
	}
}

func TestDisabledChassisGathersNoForce(t *testing.T) {
	track := newTrack(core.Soft, core.BodyDef{})
	must(0, track.SetEnabled(track.car.Chassis(), false))
	track.drive(vehicle.Controls{Drive: 5000}, 1)
	must(0, track.SetEnabled(track.car.Chassis(), true))
	near(t, "the speed", track.drive(vehicle.Controls{}, 2*dt).LinearVelocity.Len(), 0, 0.3)
}

func FuzzUnmarshalBinary(f *testing.F) {
	f.Add(must(newTrack(core.Soft, core.BodyDef{}).car.AppendBinary(nil)))
	f.Add(must(newTrack(core.Soft, core.BodyDef{}, wideWheels, roadTyres, withEngine(vehicle.Gearbox{}, 2)).car.AppendBinary(nil)))
	f.Add(must(newTrack(core.Soft, core.BodyDef{}, tank, tankEngine).car.AppendBinary(nil)))
	f.Fuzz(func(t *testing.T, data []byte) {
		track := newTrack(core.Soft, core.BodyDef{})
		chassis := track.car.Chassis()
		if track.car.UnmarshalBinary(data) == nil {
			must(0, new(vehicle.Vehicle).UnmarshalBinary(run(track.World, 6)))
		}
		if math.IsNaN(must(track.State(chassis)).Position.Len()) {
			t.Error("the chassis is at NaN")
		}
	})
}
