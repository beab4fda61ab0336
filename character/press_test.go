package character_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/skerry-physics/skerry/character"
	"github.com/skerry-physics/skerry/core"
	wt "github.com/skerry-physics/skerry/internal/testing/worldtest"
	"github.com/skerry-physics/skerry/shape"
)

// slabs have a face of 4 m by 4 m through their origin, which looks along +Y.
func slabs() map[string]*shape.Shape {
	mesh := wt.Grid(8, 8, 0.5)
	for i := range mesh.Vertices {
		mesh.Vertices[i] = mesh.Vertices[i].Sub(vec{2, 0, 2})
	}
	tiles := func(count int, thickness float64) *shape.Shape {
		var children []shape.Child
		half := 2 / float64(count)
		for i := range count * count {
			at := vec{half*float64(2*(i%count)+1) - 2, -thickness / 2, half*float64(2*(i/count)+1) - 2}
			children = append(children, shape.Child{Shape: wt.Box(half, thickness/2, half), Position: at})
		}
		return must(shape.NewCompound(children))
	}
	return map[string]*shape.Shape{"plate": tiles(1, 0.04), "block": tiles(1, 2), "bricks": tiles(4, 0.5), "mesh": must(shape.NewMesh(mesh))}
}

// jaw adds a slab that faces one way, and is kinematic.
func (l level) jaw(slab *shape.Shape, at, facing vec) core.BodyID {
	return must(l.AddBody(core.BodyDef{Shape: slab, Motion: core.Kinematic, Position: at, Rotation: mgl64.QuatBetweenVectors(vec{0, 1, 0}, facing)}))
}

// close moves two jaws, the first along an axis and the other against it, until they are so many m nearer to each other.
func (l level) close(jaws [2]core.BodyID, axis vec, speeds [2]float64, way float64, each func()) {
	ticks := math.Ceil(math.Abs(way) / (speeds[0] + speeds[1]) / dt)
	axis = axis.Mul(way / (ticks * dt) / (speeds[0] + speeds[1]))
	must(0, l.SetVelocity(jaws[0], axis.Mul(speeds[0]), vec{}))
	must(0, l.SetVelocity(jaws[1], axis.Mul(-speeds[1]), vec{}))
	for range int(ticks) {
		l.walk(vec{}, dt)
		each()
	}
	must(0, l.SetVelocity(jaws[0], vec{}, vec{}))
	must(0, l.SetVelocity(jaws[1], vec{}, vec{}))
}

var jawSpeeds = [][2]float64{{0.5, 0}, {0, 0.5}, {60, 0}, {0, 60}, {1, 0.2}, {0.2, 1}, {1, 1}, {20, 30}}

func TestCrushersDoNotPushItThroughTheGround(t *testing.T) {
	slabs := slabs()
	for kind, slab := range slabs {
		for _, speeds := range jawSpeeds {
			for _, gap := range []float64{1, 0.2} {
				l, name := newLevel(core.Soft, 10), fmt.Sprint("under a ", kind, " at ", speeds, " with ", gap, " m left")
				jaws := [2]core.BodyID{l.jaw(slabs["mesh"], vec{0.1, 10, 0.2}, vec{0, 1, 0}), l.jaw(slab, vec{-1, 12, 0.1}, vec{0, -1, 0})}
				l.walk(vec{}, 1)
				l.close(jaws, vec{0, 1, 0}, speeds, 2-gap, func() {})
				state, floor := l.walk(vec{}, 0.2), l.state(jaws[0]).Position.Y()
				near(t, name+", its feet", state.Position, vec{0, floor, 0}, 0.005)
				if math.Abs(state.Crushed-(1.8-gap)) > 0.005 || state.Crusher != jaws[1] {
					t.Errorf("%s, %v crushes it by %v m", name, state.Crusher, state.Crushed)
				}
				state = l.walk(vec{2, 0, 0}, 0.9)
				near(t, name+", the way out", state.Position.Add(vec{0, 0, state.Crushed}), vec{1.8, floor, 0}, 0.005)
			}
		}
	}
}

func TestStaysBetweenWallsThatClose(t *testing.T) {
	for kind, slab := range slabs() {
		for _, speeds := range jawSpeeds {
			for _, gap := range []float64{0.4, 0.1} {
				for _, reopen := range []bool{false, true} {
					l, name := newLevel(core.Soft, 0), fmt.Sprint("between ", kind, " walls at ", speeds, " with ", gap, " m left")
					jaws := [2]core.BodyID{l.jaw(slab, vec{-0.6, 1.1, 0.1}, vec{1, 0, 0}), l.jaw(slab, vec{0.6, 1.1, 0.1}, vec{-1, 0, 0})}
					// It keeps clear of one, and the other overlaps it by what is lacking.
					check := func() {
						state, low, high := l.hero.State(), l.state(jaws[0]).Position.X()+radius, l.state(jaws[1]).Position.X()-radius
						want := vec{min(max(state.Position.X(), low), high), 0, 0}
						if state.Crusher == jaws[1] {
							want[0] = low
						}
						if !t.Failed() {
							near(t, name+", its feet", state.Position, want, 0.005)
							near(t, name+", the overlap", vec{state.Crushed}, vec{max(low-high, 0)}, 0.005)
						}
					}
					l.walk(vec{}, 0.1)
					l.close(jaws, vec{1, 0, 0}, speeds, 1.2-gap, check)
					before := l.walk(vec{}, 0.1).Position
					if check(); reopen {
						l.close(jaws, vec{1, 0, 0}, speeds, gap-1.2, check)
					} else if state := l.walk(vec{0, 0, 3}, 1); state.Crushed != 0 || state.Position.Z() < 2.99 {
						t.Errorf("%s, it walks from %v only to %v", name, before, state.Position)
					}
				}
			}
		}
	}
}

func TestAPistonThatGoesOnLeavesItAtTheWall(t *testing.T) {
	slabs := slabs()
	for kind, slab := range slabs {
		for _, speed := range []float64{1, 100} {
			l := newLevel(core.Soft, 0)
			jaws := [2]core.BodyID{l.jaw(slab, vec{-1, 1.1, 0.1}, vec{1, 0, 0}), l.jaw(slabs["mesh"], vec{1, 1.1, 0.1}, vec{-1, 0, 0})}
			l.close(jaws, vec{1, 0, 0}, [2]float64{speed, 0}, 5, func() {})
			near(t, fmt.Sprint("after a ", kind, " at ", speed), l.walk(vec{}, 0.1).Position, vec{1 - radius, 0, 0}, 0.005)
		}
	}
}

// A level is often one body, so the wall is part of the ground.
func TestIsNotPushedThroughAWallOfItsGround(t *testing.T) {
	slabs := slabs()
	room := must(shape.NewCompound([]shape.Child{{Shape: slabs["mesh"]}, {Shape: slabs["mesh"], Position: vec{1, 1, 0}, Rotation: mgl64.QuatRotate(math.Pi/2, vec{0, 0, 1})}}))
	for _, speeds := range [][2]float64{{0.5, 0}, {60, 0}, {0, 0.5}} {
		l := newLevel(core.Soft, 10)
		jaws := [2]core.BodyID{l.jaw(slabs["block"], vec{-1, 11, 0}, vec{1, 0, 0}), l.jaw(room, vec{0, 10, 0}, vec{0, 1, 0})}
		l.walk(vec{}, 0.1)
		l.close(jaws, vec{1, 0, 0}, speeds, 1.9, func() {})
		state := l.walk(vec{}, 0.1)
		want := vec{1 - radius, 10, 0}
		if speeds[0] == 0 { // it keeps clear of what stands still
			want[0] = radius - 1
		}
		near(t, fmt.Sprint("its feet at ", speeds), state.Position, want, 0.005)
		near(t, "the overlap", vec{state.Crushed}, vec{0.5}, 0.005)
	}
}

func TestGroundLiftsItEvenWhileItIsPinned(t *testing.T) {
	l, slab := newLevel(core.Soft, 0), slabs()["block"]
	l.close([2]core.BodyID{l.jaw(slab, vec{-1, 1, 0}, vec{1, 0, 0}), l.jaw(slab, vec{0.4, 1, 0}, vec{-1, 0, 0})}, vec{1, 0, 0}, [2]float64{2, 0}, 1.1, func() {})
	l.box(vec{1, 0.05, 1}, core.BodyDef{Motion: core.Static})
	near(t, "its feet", l.walk(vec{}, dt).Position, vec{0.4 - radius, 0.05, 0}, 0.005)
}

// Slabs and balls sweep through a closed room from all sides, turning as they go.
func TestNothingPushesItOutOfARoom(t *testing.T) {
	slabs, trials := slabs(), 140
	if testing.Short() {
		trials = 7
	}
	crushers := []*shape.Shape{slabs["mesh"], slabs["plate"], slabs["block"], slabs["bricks"], wt.Ball(1)}
	for trial := range trials {
		w, r := wt.New(t, wt.Earth(core.Soft)), rand.New(rand.NewPCG(uint64(trial), 9))
		for _, n := range []vec{{0, 1, 0}, {1, 0, 0}, {-1, 0, 0}, {0, 0, 1}, {0, 0, -1}} {
			w.Add(core.BodyDef{Shape: crushers[trial%2], Motion: core.Static, Position: n.Mul(-1.5), Rotation: mgl64.QuatBetweenVectors(vec{0, 1, 0}, n)})
		}
		def, _, _ := figureFor(trial, radius, 1.8)
		def.Position = vec{2*r.Float64() - 1, -1.5, 2*r.Float64() - 1}
		hero, speed := must(character.New(w.World, def)), []float64{3, 20}[r.IntN(2)]
		anyWay := func() vec { return vec{r.NormFloat64(), -math.Abs(r.NormFloat64()), r.NormFloat64()}.Normalize() }
		for range 2 {
			way := anyWay()
			w.Add(core.BodyDef{
				Shape: crushers[r.IntN(5)], Motion: core.Kinematic, Position: way.Mul(-3.5), Rotation: mgl64.QuatBetweenVectors(vec{0, 1, 0}, way),
				LinearVelocity: way.Mul(speed), AngularVelocity: anyWay().Mul(0.2 * speed),
			})
		}
		for range int(8 / speed / dt) {
			w.Run(dt)
			if feet := hero.State().Position; feet.Y() > 0 {
				break // it has been lifted over the walls
			} else if max(math.Abs(feet.X()), math.Abs(feet.Z())) > 1.51-radius || feet.Y() < -1.505 {
				t.Fatalf("trial %d, tick %d: it is at %v", trial, w.Ticks(), feet)
			}
		}
	}
}

func TestADoorCanStopForWhomItPins(t *testing.T) {
	l, slab := newLevel(core.Soft, 0), slabs()["plate"]
	l.box(vec{1, 2, 2}, core.BodyDef{Motion: core.Static, Position: vec{2, 2, 0}})
	door := l.jaw(slab, vec{-1, 2, 0}, vec{1, 0, 0})
	must(0, l.SetVelocity(door, vec{1, 0, 0}, vec{}))
	for range 180 {
		if state := l.walk(vec{}, dt); state.Crusher == door {
			must(0, l.SetVelocity(door, vec{}, vec{}))
		}
	}
	near(t, "the door", l.state(door).Position, vec{1 - 2*radius, 2, 0}, dt)
}
