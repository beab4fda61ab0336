package character_test

import (
	"bytes"
	"flag"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/skerry-physics/skerry/character"
	"github.com/skerry-physics/skerry/core"
	wt "github.com/skerry-physics/skerry/internal/testing/worldtest"
	"github.com/skerry-physics/skerry/shape"
	"github.com/skerry-physics/skerry/vehicle"
)

// A yard is rolling ground within walls, in plots of 14 m. Each has four people, a car, debris, and stairs or a lift.
// What they are told to do follows from the seed and the tick alone.
type yard struct {
	*wt.World
	seed    uint64
	side    float64
	terrain core.BodyID
	people  []*character.Character
	cars    []*vehicle.Vehicle
	lifts   []core.BodyID
	debris  []core.BodyID
	wheels  []vehicle.Wheel // scratch
}

const (
	plot         = 14.0
	terrainGroup = 2
	wheelRadius  = 0.35
	carReach     = 2.2 // m from its centre to a corner
	jump         = 5   // m/s
)

func rolling(x, z float64) float64 { return 0.25 * math.Sin(0.5*x) * math.Cos(0.4*z) }

func newYard(t *testing.T, seed uint64, plots int) *yard {
	columns := int(math.Ceil(math.Sqrt(float64(plots))))
	y := &yard{World: wt.New(t, wt.Earth(core.Soft)), seed: seed, side: plot * float64(columns)}
	y.OK(y.SetEvents(core.EventSettings{Enabled: true})) // or a contact's impulse would miss a blow early in the tick
	mesh := wt.Grid(int(y.side)+4, int(y.side)+4, 1)
	for i, v := range mesh.Vertices {
		mesh.Vertices[i] = vec{v[0] - 2, rolling(v[0]-2, v[2]-2), v[2] - 2}
	}
	y.terrain = y.Add(core.BodyDef{Shape: must(shape.NewMesh(mesh)), Motion: core.Static, Friction: new(0.9), Filter: &core.Filter{Group: 1 | terrainGroup, Mask: 1}})
	for _, at := range []float64{-1, y.side + 1} {
		y.Add(core.BodyDef{Shape: wt.Box(1, 20, y.side), Motion: core.Static, Position: vec{at, 0, y.side / 2}})
		y.Add(core.BodyDef{Shape: wt.Box(y.side, 20, 1), Motion: core.Static, Position: vec{y.side / 2, 0, at}})
	}
	r := rand.New(rand.NewPCG(seed, 0))
	for i := range plots {
		y.furnish(r, vec{plot * float64(i%columns), 0, plot * float64(i/columns)}, i%2 == 0)
	}
	return y
}

func (y *yard) furnish(r *rand.Rand, corner vec, lift bool) {
	if lift {
		y.lifts = append(y.lifts, y.Add(core.BodyDef{Shape: wt.Box(1.5, 2, 1.5), Motion: core.Kinematic, Position: corner.Add(vec{10, -2.3, 10})}))
	}
	for i := 0.0; !lift && i < 5; i++ {
		y.Add(core.BodyDef{Shape: wt.Box(2-0.3*i, 0.5, 2-0.3*i), Motion: core.Static, Position: corner.Add(vec{10, 0.2*i - 0.3, 10})})
	}
	for i := range 4 {
		def := character.Def{Position: corner.Add(vec{2 + 3*float64(i), 0.3, 6.5}), Radius: radius, Height: 1.8, StepHeight: 0.3, Mass: 80, Strength: strength}
		y.people = append(y.people, must(character.New(y.World.World, def)))
	}
	for i, half := range []vec{{0.25, 0.01, 0.05}, {0.05, 0.05, 0.05}, {0.5, 0.02, 0.1}, {0.25, 0.25, 0.25}} {
		def := core.BodyDef{Shape: wt.Box(half[0], half[1], half[2]), Mass: []float64{0.3, 0.3, 2, 20}[i], Rotation: mgl64.QuatRotate(7*r.Float64(), vec{0, 1, 0})}
		def.Position = corner.Add(vec{1 + 1.5*float64(i), 0.6, 8 + 4*r.Float64()})
		y.debris = append(y.debris, y.Add(def))
	}
	y.cars = append(y.cars, y.addCar(corner.Add(vec{7, 1, 3})))
}

func (y *yard) addCar(at vec) *vehicle.Vehicle {
	def := vehicle.Def{MaxTilt: 0.7, Chassis: y.Add(core.BodyDef{Shape: wt.Box(0.9, 0.25, 2), Mass: 1200, Position: at})}
	for _, mount := range []vec{{0.8, -0.1, 1.5}, {-0.8, -0.1, 1.5}, {0.8, -0.1, -1.5}, {-0.8, -0.1, -1.5}} {
		def.Wheels = append(def.Wheels, vehicle.WheelDef{
			Mount: mount, Radius: wheelRadius, Width: 0.2, Travel: 0.35, Stiffness: 30000, Damping: 3000, Drive: 0.25, Brake: 0.25, Steering: max(mount[2]/1.5, 0),
		})
	}
	return must(vehicle.New(y.World.World, def))
}

func (y *yard) tick() {
	now := y.Ticks()
	dice := func(who int) *rand.Rand { return rand.New(rand.NewPCG(y.seed<<32|uint64(who), now*0x9e3779b97f4a7c15)) }
	for i, person := range y.people {
		if (now+uint64(7*i))%90 != 0 {
			continue
		}
		r := dice(i)
		sin, cos := math.Sincos(2 * math.Pi * r.Float64())
		y.OK(person.Walk(vec{sin, 0, cos}.Mul([]float64{0, 1, 1.5, 3, 6}[r.IntN(5)])))
		switch r.IntN(8) {
		case 0, 1:
			y.OK(person.Jump(jump))
		case 2:
			must(person.Resize(y.World.World, radius, []float64{1, 1.8}[r.IntN(2)]))
		}
	}
	for i, car := range y.cars {
		if (now+uint64(11*i))%120 == 0 {
			r := dice(-1 - i)
			y.OK(car.SetControls(vehicle.Controls{Drive: 5000 * float64(2*r.IntN(2)-1), Steering: r.Float64() - 0.5}))
		}
		if controls := car.Controls(); y.Of(car.Chassis()).LinearVelocity.Len() > 8 {
			controls.Drive = 0
			y.OK(car.SetControls(controls))
		}
	}
	for _, lift := range y.lifts { // each rises out of the ground by 3 m, and sinks back
		y.OK(y.SetVelocity(lift, vec{0, 0.75 * math.Sin(0.5*dt*(float64(now)+0.5)), 0}, vec{}))
	}
	y.OK(y.Step(dt))
}

// fingerprint is the bits of the bodies and the actions.
func (y *yard) fingerprint() (hash uint64, actions []byte) {
	for action := range y.Actions() {
		actions = must(action.(core.SavedAction).AppendBinary(actions))
	}
	return y.Hash(), actions
}

func (y *yard) copy(on core.Machine) *yard {
	twin := *y
	twin.World = &wt.World{World: must(y.Clone(on)), TB: y.TB}
	twin.people, twin.cars = character.In(twin.World.World), vehicle.In(twin.World.World)
	return &twin
}

// checkReplay runs on, goes back, and runs again here and in a copy with more workers.
func (y *yard) checkReplay(ticks int) {
	var saved core.Checkpoint
	y.OK(y.Save(&saved))
	twin := y.copy(core.Machine{Pool: wt.Crowd(y.TB, 3)})
	var hashes [3]uint64
	var actions [3][]byte
	for i, run := range []*yard{y, y, twin} {
		for range ticks {
			run.tick()
		}
		hashes[i], actions[i] = run.fingerprint()
		y.OK(y.Restore(&saved))
		y.That(hashes[i] == hashes[0] && bytes.Equal(actions[i], actions[0]), "from tick %d, run %d went its own way", y.Ticks(), i)
	}
}

// speeds returns, for each body, the speed of its centre and that of its fastest point.
func (y *yard) speeds(into map[core.BodyID][2]float64) {
	note := func(id core.BodyID, reach float64) {
		s := y.Of(id)
		into[id] = [2]float64{s.LinearVelocity.Len(), s.LinearVelocity.Len() + reach*s.AngularVelocity.Len()}
	}
	for _, id := range y.debris {
		note(id, 0.5)
	}
	for _, id := range y.lifts {
		note(id, 0)
	}
	for _, car := range y.cars {
		note(car.Chassis(), carReach)
		speed, tread := into[car.Chassis()], 0.0
		y.wheels = car.Wheels(y.wheels[:0])
		for i := range y.wheels {
			tread = max(tread, wheelRadius*math.Abs(y.wheels[i].Spin))
		}
		into[car.Chassis()] = [2]float64{speed[0], speed[1] + tread}
	}
	for _, person := range y.people {
		coasting := person.State().Coasting.Len()
		into[person.Body()] = [2]float64{coasting, coasting + person.Walking().Len()}
	}
}

// checkSpeeds holds what has gained speed to a bounce off the fastest thing near it, or to a jump.
func (y *yard) checkSpeeds(before, after map[core.BodyID][2]float64) {
	const slack = 1.0 // m/s, for gravity and the undoing of overlaps
	for id, now := range after {
		allowed := before[id][1] + slack
		if now[0] <= allowed {
			continue
		}
		if must(y.Body(id)).Guided {
			allowed += jump
		}
		fastest, place, reach := 0.0, y.Of(id).Position, carReach+1.3
		if must(y.MassOf(id)).Mass > 1000 { // two cars meet further apart
			reach = 2*carReach + 0.3
		}
		for other, speed := range before {
			if other != id && y.Of(other).Position.Sub(place).Len() < reach {
				fastest = max(fastest, speed[1])
			}
		}
		for _, other := range y.pressing(id) {
			fastest = max(fastest, before[other][1])
		}
		y.That(now[0] <= allowed+2*fastest, "tick %d: body %v (%v kg) at %.2f went from %.2f to %.2f m/s, beside nothing faster than %.2f", y.Ticks(), id, must(y.MassOf(id)).Mass, place, before[id], now[0], fastest)
	}
}

// pressing lists the dynamic bodies that bear on one, or on those in turn. A blow passes along such a row within its tick.
func (y *yard) pressing(id core.BodyID) []core.BodyID {
	row := []core.BodyID{id}
	for i := 0; i < len(row); i++ {
		for _, c := range must(y.ContactsOf(row[i], nil)) {
			bears := slices.ContainsFunc(c.Points[:c.Count], func(p core.ContactPoint) bool { return p.Impulse > 0 })
			for _, other := range []core.BodyID{c.A.Body, c.B.Body} {
				if bears && !slices.Contains(row, other) && must(y.Body(other)).Motion == core.Dynamic {
					row = append(row, other)
				}
			}
		}
	}
	return row[1:]
}

func (y *yard) checkAboveGround(id core.BodyID, point vec) {
	ray := core.Ray{From: point.Add(vec{0, 50, 0}), To: point.Sub(vec{0, 50, 0})}
	hit, found, _ := y.CastRay(ray, core.QueryFilter{Mask: terrainGroup})
	if !found || point.Y() < hit.Point.Y()-0.005 {
		y.Fatalf("tick %d: body %v is at %v, and the ground at %v", y.Ticks(), id, point, hit.Point)
	}
}

// isTrapped reports whether a real car would be: with its belly on a crate or on steps, or across a corner with a wall at each end.
func (y *yard) isTrapped(chassis core.BodyID) bool {
	var ahead, behind bool
	for _, c := range must(y.ContactsOf(chassis, nil)) {
		other, normal := c.A.Body, c.Normal
		if other == chassis {
			other, normal = c.B.Body, normal.Mul(-1)
		}
		pushes, wall := y.Of(chassis).Rotation.Inverse().Rotate(normal), must(y.Body(other)).Motion == core.Static
		if pushes.Y() > 0.9 && other != y.terrain {
			return true
		}
		ahead, behind = ahead || wall && pushes.Z() < -0.5, behind || wall && pushes.Z() > 0.5
	}
	return ahead && behind
}

// drivesOut reports whether a many-point turn, in a copy of the yard, takes a car a metre further. One that is boxed in
// with a few centimetres to spare needs that: steering at random undoes in one leg what it has gained in another.
func (y *yard) drivesOut(chassis core.BodyID) bool {
	for _, lock := range []float64{0.5, -0.5} {
		twin := y.copy(core.Machine{Workers: 1})
		i := slices.IndexFunc(twin.cars, func(car *vehicle.Vehicle) bool { return car.Chassis() == chassis })
		car := twin.cars[i]
		twin.cars = slices.Delete(twin.cars, i, i+1)
		for tick := range 60 * 60 {
			way := float64(1 - 2*(tick/60%2))
			y.OK(car.SetControls(vehicle.Controls{Drive: 5000 * way, Steering: lock * way}))
			if twin.tick(); twin.Of(chassis).Position.Sub(y.Of(chassis).Position).Len() > 1 {
				return true
			}
		}
	}
	return false
}

func rollingGround() *shape.Shape {
	mesh := wt.Grid(20, 20, 1)
	for i, v := range mesh.Vertices {
		mesh.Vertices[i][1] = rolling(v[0], v[2])
	}
	return must(shape.NewMesh(mesh))
}

func above(x, z, height float64) vec { return vec{x, rolling(x, z) + height, z} }

func TestAWheelThatReversesOnTheEndOfASlatDoesNotFlipIt(t *testing.T) {
	ground, r, trials := rollingGround(), rand.New(rand.NewPCG(1, 1)), 100
	if testing.Short() {
		trials = 1
	}
	for trial := range trials {
		y := &yard{World: wt.New(t, wt.Earth(core.Soft))}
		y.Add(core.BodyDef{Shape: ground, Motion: core.Static, Friction: new(0.9)})
		x, z := 6+8*r.Float64(), 6+8*r.Float64()
		car := y.addCar(above(x, z, 0.8))
		slat := y.Add(core.BodyDef{
			Shape: wt.Box(0.25, 0.01, 0.05), Mass: 0.3, Position: above(x+0.55+0.5*r.Float64(), z+2+0.4*r.Float64(), 0.1), Rotation: mgl64.QuatRotate(7*r.Float64(), vec{0, 1, 0}),
		})
		y.OK(car.SetControls(vehicle.Controls{Brake: 20000}))
		y.Run(0.5)
		turn, steering, fastest := 20+r.IntN(30), 0.5*r.Float64()-0.25, 0.0
		for tick := range 100 {
			y.OK(car.SetControls(vehicle.Controls{Drive: math.Copysign(5000, float64(turn-tick)), Steering: steering}))
			y.Run(dt)
			fastest = max(fastest, y.Of(slat).LinearVelocity.Len())
		}
		y.That(fastest < 6, "trial %d: the slat reaches %.1f m/s", trial, fastest) // twice the car's speed at the turn
	}
}

func TestAWheelThatRocksASlatOverARidgeDoesNotThrowIt(t *testing.T) {
	r, trials := rand.New(rand.NewPCG(3, 3)), 100
	if testing.Short() {
		trials = 1
	}
	for trial := range trials {
		mesh, slope := wt.Grid(20, 20, 1), 0.03+0.05*r.Float64()
		for i, v := range mesh.Vertices {
			mesh.Vertices[i][1] = -slope * math.Abs(v[2]-10)
		}
		y := &yard{World: wt.New(t, wt.Earth(core.Soft))}
		y.Add(core.BodyDef{Shape: must(shape.NewMesh(mesh)), Motion: core.Static, Friction: new(0.9)})
		slat := y.Add(core.BodyDef{
			Shape: wt.Box(0.05, 0.01, 0.12+0.4*r.Float64()), Mass: 0.3, Position: vec{10.8, 0.011, 9.98 + 0.04*r.Float64()}, Rotation: mgl64.QuatRotate(r.Float64()-0.5, vec{0, 1, 0}),
		})
		car := y.addCar(vec{10, 0.65, 7.8})
		fastest := 0.0
		for range 120 {
			y.OK(car.SetControls(vehicle.Controls{Drive: min(max(20000*(1-y.Of(car.Chassis()).LinearVelocity.Z()), -5000), 5000)}))
			y.Run(dt)
			fastest = max(fastest, y.Of(slat).LinearVelocity.Y())
		}
		y.That(y.Of(car.Chassis()).Position.Z() > 9.2, "trial %d: the car has not crossed the slat", trial)
		y.That(fastest < 2, "trial %d: the slat rises at %.1f m/s", trial, fastest) // a bounce off the car
	}
}

func TestACoastingWheelDoesNotSqueezeAStoneOut(t *testing.T) {
	ground, r, trials := rollingGround(), rand.New(rand.NewPCG(2, 2)), 150
	if testing.Short() {
		trials = 1
	}
	for trial := range trials {
		y := &yard{World: wt.New(t, wt.Earth(core.Soft))}
		y.Add(core.BodyDef{Shape: ground, Motion: core.Static, Friction: new(0.9)})
		x, z := 6+8*r.Float64(), 6+8*r.Float64()
		car := y.addCar(above(x, z, 0.8))
		y.OK(car.SetControls(vehicle.Controls{Steering: r.Float64() - 0.5}))
		y.OK(y.SetVelocity(car.Chassis(), vec{2*r.Float64() - 1, 0, 0}, vec{}))
		stone := y.Add(core.BodyDef{
			Shape: wt.Box(0.05, 0.05, 0.05), Mass: 0.3, Position: above(x+0.7+0.2*r.Float64(), z+1.3+0.4*r.Float64(), 0.06), Rotation: mgl64.QuatRotate(7*r.Float64(), vec{0, 1, 0}),
		})
		fastest := 0.0
		y.Run(1, func() { fastest = max(fastest, y.Of(stone).LinearVelocity.Len()) })
		y.That(fastest < 3, "trial %d: the stone reaches %.1f m/s", trial, fastest) // a bounce off the car, and the slack of checkSpeeds
	}
}

// soak runs the yard and checks every tick. Each function is called after that.
func (y *yard) soak(seconds int, each ...func()) {
	const patience = 30 * 60 // ticks within which everyone has to get a metre further
	type mark struct {
		place vec
		tick  uint64
	}
	marks := map[core.BodyID]mark{}
	watch := func(id core.BodyID, place vec, ticks uint64) {
		y.checkAboveGround(id, place)
		if last, known := marks[id]; !known || place.Sub(last.place).Len() > 1 {
			marks[id] = mark{place, y.Ticks()}
		} else if y.Ticks()-last.tick >= ticks {
			delete(marks, id)
			switch car := !must(y.Body(id)).Guided; {
			case car && y.drivesOut(id):
				y.Logf("tick %d: car %v at %.2f needs a many-point turn", y.Ticks(), id, place)
			case car && y.isTrapped(id):
				y.Logf("tick %d: car %v has trapped itself at %.2f", y.Ticks(), id, place)
			default:
				y.Errorf("tick %d: body %v (%v kg) is stuck at %.2f", y.Ticks(), id, must(y.MassOf(id)).Mass, place)
			}
		}
	}
	before, after := map[core.BodyID][2]float64{}, map[core.BodyID][2]float64{}
	y.speeds(before)
	for tick := range 60 * seconds {
		if tick%3600 == 30 {
			y.checkReplay(min(60, 10*seconds))
		}
		y.tick()
		y.speeds(after)
		y.checkSpeeds(before, after)
		before, after = after, before
		for _, person := range y.people {
			watch(person.Body(), person.State().Position, patience-60)
		}
		for _, car := range y.cars {
			watch(car.Chassis(), y.Of(car.Chassis()).Position, 2*patience)
		}
		for _, f := range each {
			f()
		}
	}
	for _, id := range y.debris {
		y.checkAboveGround(id, y.Of(id).Position)
	}
}

var soakSeed = flag.Uint64("seed", 1, "of TestSoak")

// With SKERRY_LONG=1 it has 200 characters and 50 vehicles, for ten minutes. Pass -seed for another yard.
func TestSoak(t *testing.T) {
	plots, seconds := 4, 30
	if os.Getenv("SKERRY_LONG") != "" {
		plots, seconds = 50, 600
	} else if testing.Short() {
		plots, seconds = 2, 1
	}
	newYard(t, *soakSeed, plots).soak(seconds)
}
