package vehicle_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/skerry-physics/skerry/core"
	"github.com/skerry-physics/skerry/shape"
	"github.com/skerry-physics/skerry/vehicle"
)

func TestCylindersAndSpheresRollOverKerbs(t *testing.T) {
	onOneWorker(t)
	const height, edge = 0.15, 2.0
	box := must(shape.NewBox(vec{5, height, 50}))
	var corners []vec
	for i := range 8 {
		corners = append(corners, vec{float64(i&1)*10 - 5, float64(i&2)*height - height, float64(i&4)*25 - 50})
	}
	mesh := shape.MeshDef{Vertices: corners, Triangles: [][3]int32{{2, 6, 3}, {3, 6, 7}, {0, 2, 1}, {1, 2, 3}}}
	for _, kerb := range []*shape.Shape{box, must(shape.NewHull(corners)), must(shape.NewMesh(mesh))} {
		for _, tyre := range []edit{wideWheels, spheres(0)} {
			track := newTrack(core.Soft, road(1), tyre, heavyWheels)
			must(track.AddBody(core.BodyDef{Shape: kerb, Motion: core.Static, Position: vec{0, 0, edge + 50}, Friction: new(1.0)}))
			onEdge := 0
			for range 300 {
				track.drive(vehicle.Controls{Drive: 8000 * (1 - track.state().LinearVelocity.Z())}, dt)
				centre := track.car.Wheels(nil)[3].Pose.Position
				if short := edge - centre.Z(); short > 0 && short < 0.25 {
					near(t, "the distance from the edge to the axle", math.Hypot(short, centre.Y()-height), radius, 3e-3)
					onEdge++
				}
			}
			if near(t, "the height on a "+kerb.Kind().String(), track.state().Position.Y(), rideHeight+height, 0.01); onEdge < 10 {
				t.Errorf("the wheel was on the edge for %d ticks", onEdge)
			}
		}
	}
}

// A sphere beside a ledge rests on its edge, where a ray or a narrow cylinder would drop past it.
func TestASphereReachesSideways(t *testing.T) {
	onOneWorker(t)
	const height, aside = 0.06, 0.1
	for width, ball := range map[float64]float64{0: radius, 0.3: 0.15} {
		track := newTrack(core.Soft, road(1), spheres(width))
		near(t, "the height on the road", track.state().Position.Y(), rideHeight, 1e-3)
		for _, side := range []float64{-1, 1} {
			track.add(vec{1, height, 5}, core.BodyDef{Motion: core.Static, Position: vec{side * (1.8 + aside), 0, 0}})
		}
		must(0, track.Wake(track.car.Chassis()))
		track.drive(vehicle.Controls{Brake: 1e5}, 3)
		want := height + math.Sqrt(ball*ball-aside*aside) + radius - ball
		near(t, "the height of an axle between ledges", track.car.Wheels(nil)[0].Pose.Position.Y(), want, 1e-3)
	}
}

// However fast it comes, a damper gives c·height for each wheel, and the springs little more.
func TestKerbsDoNotThrowFastCars(t *testing.T) {
	onOneWorker(t)
	for i := range 12 {
		track := newTrack(core.Soft, road(1), wideWheels)
		track.launch(10 + 3*float64(i))
		start, rising := track.state(), 0.0
		track.add(vec{5, 0.12, 50}, core.BodyDef{Motion: core.Static, Position: vec{0, 0, start.Position.Z() + 54.1}})
		for range 40 {
			rising = max(rising, track.drive(vehicle.Controls{}, dt).LinearVelocity.Y())
		}
		near(t, "the fastest rise", rising, 0, 4*3000*0.12/mass+0.5)
		near(t, "the speed", track.state().LinearVelocity.Z(), start.LinearVelocity.Z(), 0.1*start.LinearVelocity.Z())
	}
}

func TestWheelsDoNotShootDebris(t *testing.T) {
	onOneWorker(t)
	for name, edits := range map[string][]edit{
		"rays": nil, "spheres": {spheres(0)}, "cylinders": {wideWheels, heavyWheels, roadTyres},
		"undamped": {eachWheel(func(w *vehicle.WheelDef) { w.Damping = 300 })},
	} {
		for i, half := range []vec{{0.1, 0.015, 1}, {0.05, 0.05, 0.05}, {0.5, 0.01, 0.05}, {0.15, 0.03, 0.15}} {
			for _, controls := range []vehicle.Controls{{}, {Drive: 3000}, {Brake: 1500}} {
				track := newTrack(core.Soft, road(0.8), edits...)
				track.launch(3)
				piece := track.add(half, core.BodyDef{Mass: 0.3, Position: vec{0.8 + 0.02*float64(i), half.Y(), track.state().Position.Z() + 1.8 + half.Z()}})
				fastest, tread := 0.0, 0.0
				for range 80 {
					tread = max(tread, track.drive(controls, dt).LinearVelocity.Len())
					fastest = max(fastest, must(track.State(piece)).LinearVelocity.Len())
				}
				if !(fastest < 2*tread) {
					t.Errorf("%s with %+v at %.1f m/s throw a piece of %v at %.1f m/s", name, controls, tread, half, fastest)
				}
			}
		}
	}
}

func TestGroundFeelsTheCarsWeight(t *testing.T) {
	onOneWorker(t)
	track := newTrack(core.Soft, road(1))
	deck := track.add(vec{3, 0.1, 3}, core.BodyDef{Mass: 50, Position: vec{0, 2, 0}})
	scales := must(track.AddJoint(core.JointDef{Kind: core.FixedJoint, B: deck, Anchor: vec{0, 2, 0}}))
	must(0, track.SetPose(track.car.Chassis(), core.Pose{Position: vec{0, 2.7, 0}}))
	if state := track.drive(vehicle.Controls{Brake: 1e4}, 4); !state.Asleep || !must(track.State(deck)).Asleep {
		t.Error("the car or the deck is awake")
	}
	near(t, "the force on the scales", must(track.JointState(scales)).Force.Y(), (mass+50)*g, 0.01*mass*g)
	must(0, track.RemoveJoint(scales))
	near(t, "the height after the fall", track.drive(vehicle.Controls{Brake: 1e4}, 4).Position.Y(), 0.2+rideHeight, 0.01)
}

func TestCarsRideMovingGround(t *testing.T) {
	onOneWorker(t)
	lift := core.BodyDef{Shape: must(shape.NewCompound([]shape.Child{{Shape: must(shape.NewBox(vec{9, 1, 9})), Position: vec{0, -1, 0}}})), Motion: core.Kinematic}
	track := newTrack(core.Soft, lift, wideWheels)
	must(0, track.SetVelocity(track.ground, vec{0, 1, 0}, vec{0, 0.3, 0}))
	state := track.drive(vehicle.Controls{Brake: 1e5}, 4)
	near(t, "the height in a lift", state.Position.Y(), 4+rideHeight, 5e-3)
	near(t, "the rate of turn", state.AngularVelocity.Y(), 0.3, 1e-3)
}

func TestWheelsKeepTheRulesOfContacts(t *testing.T) {
	onOneWorker(t)
	for name, pass := range map[string]func(track, core.BodyID, *core.BodyDef){
		"the slab's mask": func(_ track, _ core.BodyID, slab *core.BodyDef) { slab.Filter = &core.Filter{Group: 1, Mask: 2} },
		"a sensor":        func(_ track, _ core.BodyID, slab *core.BodyDef) { slab.Sensor = true },
		"the chassis's mask": func(t track, _ core.BodyID, slab *core.BodyDef) {
			chassis := must(t.Body(t.car.Chassis()))
			slab.Filter, chassis.Filter = &core.Filter{Group: 2, Mask: 3}, &core.Filter{Group: 1, Mask: 1}
			must(0, t.UpdateBody(t.car.Chassis(), chassis))
		},
		"the pair filter": func(t track, slab core.BodyID, _ *core.BodyDef) {
			must(0, t.SetPairFilter(func(a, b core.BodyID) bool { return a != slab && b != slab }))
		},
		"the contact callback": func(t track, slab core.BodyID, _ *core.BodyDef) {
			must(0, t.SetContactCallback(func(c core.Contact, r core.ContactResponse) core.ContactResponse {
				r.Drop = c.A.Body == slab
				return r
			}))
		},
	} {
		track := newTrack(core.Soft, road(1), wideWheels)
		slab := track.add(vec{5, 0.1, 5}, core.BodyDef{Motion: core.Static})
		must(0, track.Wake(track.car.Chassis()))
		near(t, "the height on the slab", track.drive(vehicle.Controls{}, 3).Position.Y(), 0.1+rideHeight, 5e-3)
		def := must(track.Body(slab))
		if pass(track, slab, &def); def.Filter != nil || def.Sensor {
			must(0, track.UpdateBody(slab, def))
		}
		near(t, "the height with "+name, track.drive(vehicle.Controls{}, 3).Position.Y(), rideHeight, 5e-3)
	}

	track := newTrack(core.Soft, road(1))
	must(0, track.SetContactCallback(func(_ core.Contact, r core.ContactResponse) core.ContactResponse {
		r.Friction, r.SurfaceVelocity = r.Friction/10, vec{0, 0, 1.5}
		return r
	}))
	near(t, "the speed on an icy belt", track.drive(vehicle.Controls{Brake: 1e5}, 1+dt).LinearVelocity.Z(), 1, 0.02)
	near(t, "the last speed", track.drive(vehicle.Controls{Brake: 1e5}, 3).LinearVelocity.Z(), 1.5, 0.01)
}

func TestParkedCarsSleep(t *testing.T) {
	onOneWorker(t)
	slope := core.BodyDef{Friction: new(1.0), Rotation: mgl64.QuatRotate(0.2, vec{1, 0, 0})}
	parked := vehicle.Controls{Brake: 1e5}
	for name, c := range map[string]struct {
		edit  func(track) error
		then  vehicle.Controls
		moves bool
	}{
		"left alone":             {nil, parked, false},
		"steered":                {nil, vehicle.Controls{Brake: 1e5, Handbrake: 5, Steering: 0.3}, false},
		"woken":                  {func(t track) error { return t.Wake(t.car.Chassis()) }, parked, false},
		"on unloaded ground":     {func(t track) error { return t.UnloadBody(t.ground) }, vehicle.Controls{Brake: 2e5, Steering: 1}, false},
		"on removed ground":      {func(t track) error { return t.RemoveBody(t.ground) }, parked, true},
		"with its brake off":     {nil, vehicle.Controls{}, true},
		"with its action gone":   {func(t track) error { must(0, t.RemoveAction(t.car)); return t.Wake(t.car.Chassis()) }, parked, true},
		"on ground that is gone": {func(t track) error { return t.SetEnabled(t.ground, false) }, parked, true},
	} {
		track := newTrack(core.Soft, slope, wideWheels, roadTyres, withEngine(vehicle.Gearbox{}, 0))
		before := track.state()
		if !before.Asleep {
			t.Fatal("the car is awake")
		}
		if c.edit != nil {
			must(0, c.edit(track))
		}
		if way := track.drive(c.then, 1).Position.Sub(before.Position).Len(); c.moves != (way > 5e-3) {
			t.Errorf("a parked car %s goes %v m", name, way)
		}
	}
}

func TestTrailerFollows(t *testing.T) {
	onOneWorker(t)
	track := newTrack(core.Soft, road(1), wideWheels)
	def := track.car.Def()
	def.Chassis, def.Wheels = track.add(vec{0.9, 0.2, 1}, core.BodyDef{Mass: 600, Position: vec{0, rideHeight, -4}}), def.Wheels[:2]
	eachWheel(func(w *vehicle.WheelDef) { w.Mount[2] = 0 })(&def)
	must(vehicle.New(track.World, def))
	must(track.AddJoint(core.JointDef{Kind: core.PointJoint, A: track.car.Chassis(), B: def.Chassis, Anchor: vec{0, rideHeight, -2.2}}))
	near(t, "the speed", track.drive(vehicle.Controls{Drive: 3600}, 2+dt).LinearVelocity.Z(), 4, 0.03)
	turning := track.drive(vehicle.Controls{Steering: 0.2}, 4).AngularVelocity.Y()
	near(t, "the trailer's rate of turn", must(track.State(def.Chassis)).AngularVelocity.Y(), turning, 0.03*turning)
	if !track.drive(vehicle.Controls{Brake: 1e4}, 5).Asleep {
		t.Error("they have stopped, and are awake")
	}
}

// A motor makes the chassis part of a tree of joints, which the solver takes in another way.
func TestChassisWithATurret(t *testing.T) {
	onOneWorker(t)
	track := newTrack(core.Soft, road(1), wideWheels)
	turret := track.add(vec{0.5, 0.2, 0.5}, core.BodyDef{Mass: mass, Position: track.state().Position.Add(vec{0, 0.4, 0})})
	must(track.AddJoint(core.JointDef{
		Kind: core.HingeJoint, A: track.car.Chassis(), B: turret, Anchor: track.state().Position, Axis: vec{0, 1, 0}, Motor: &core.Motor{MaxForce: 1e4},
	}))
	parked := track.drive(vehicle.Controls{Brake: 1e5}, 5)
	if near(t, "the height", parked.Position.Y(), rideHeight-mass*g/4/stiffness, 3e-3); !parked.Asleep {
		t.Error("the car is awake")
	}
	near(t, "the speed", track.drive(vehicle.Controls{Drive: 4800}, 2+dt).LinearVelocity.Z(), 4, 0.03)
	near(t, "the speed after braking", track.drive(vehicle.Controls{Brake: 1e5}, 3).LinearVelocity.Len(), 0, 0.02)
}

func TestStonesAndSticksAreNotPinched(t *testing.T) {
	onOneWorker(t)
	random := rand.New(rand.NewPCG(1, 1))
	for i := range 45 {
		speed, half := []float64{1, 3, 8}[i%3], vec{0.03 + 0.1*random.Float64(), 0.02 + 0.05*random.Float64(), 0.03 + 0.05*random.Float64()}
		if i%5 < 2 {
			half[i%5*2] = 0.6
		}
		track := newTrack(core.Soft, road(0.8), wideWheels, heavyWheels, roadTyres)
		track.launch(speed)
		piece := track.add(half, core.BodyDef{
			Mass: 0.3, Rotation: mgl64.QuatRotate(random.Float64(), vec{0, 1, 0}),
			Position: vec{0.7 + 0.2*random.Float64(), half.Y(), track.state().Position.Z() + 1.75 + max(half.X(), half.Z())},
		})
		for range 60 {
			if track.drive(vehicle.Controls{}, dt); !(must(track.State(piece)).LinearVelocity.Len() < speed) {
				t.Fatalf("a car at %v m/s throws a piece of %v at %v", speed, half, must(track.State(piece)).LinearVelocity)
			}
		}
	}
}
