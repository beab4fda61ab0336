package character_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/skerry-physics/skerry/character"
	"github.com/skerry-physics/skerry/core"
)

const friction = 0.5 // of two bodies with the default

func (l level) state(id core.BodyID) core.BodyState { return must(l.State(id)) }

// fastest returns the top speed of a body over a walk.
func (l level) fastest(id core.BodyID, velocity vec, seconds float64) (top float64) {
	for range int(seconds / dt) {
		l.walk(velocity, dt)
		top = max(top, l.state(id).LinearVelocity.Len())
	}
	return top
}

func TestTreadsOnDebrisWithoutLaunchingIt(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode core.SolverMode) {
		for _, half := range []vec{{0.25, 0.01, 0.05}, {0.05, 0.05, 0.05}, {0.5, 0.1, 0.1}, {0.02, 0.02, 0.02}} {
			for i := range 4 {
				for _, c := range []struct{ height, speed float64 }{{0.01, 0}, {1, 0}, {0, 2}, {0, 6}} {
					l, aside := newLevel(mode, 2*half[1]+c.height), float64(i)/3
					debris := l.box(half, core.BodyDef{Mass: 0.3, Position: vec{c.speed/2 + aside*half[0], half[1], aside * half[2]}})
					// A bounce doubles a speed, and the fall includes that from the debris to the floor.
					limit := 2 * math.Hypot(c.speed, math.Sqrt(2*g*(c.height+2*half[1])))
					if top := l.fastest(debris, vec{c.speed, 0, 0}, 1); !(top <= limit) {
						t.Errorf("%v, %v aside, %+v: it reached %.2f m/s, want at most %.2f", half, aside, c, top, limit)
					}
				}
			}
		}
	})
}

func TestSharesMomentumWithWhatHitsIt(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode core.SolverMode) {
		for _, mass := range []float64{0.1, 80, 1e4} {
			for _, speed := range []float64{3, 30} {
				l := newLevel(mode, 0)
				def := must(l.hero.Def(l.World))
				def.Friction = new(0.0)
				must(0, l.hero.SetDef(l.World, def))
				block := l.box(vec{0.5, 1, 1}, core.BodyDef{Mass: mass, Friction: new(0.0), AngularFactor: &vec{}, Position: vec{-1.5, 1, 0}, LinearVelocity: vec{speed, 0, 0}})
				want := vec{speed * mass / (mass + 80), 0, 0}
				near(t, fmt.Sprint("its velocity after ", mass, " kg at ", speed), l.walk(vec{}, 1).Velocity, want, 0.01*speed)
				near(t, "the block's", l.state(block).LinearVelocity, want, 0.01*speed)
			}
		}
	})
}

func TestIsNotPressedThroughAWall(t *testing.T) {
	l := newLevel(core.Soft, 0)
	l.box(vec{0.02, 2, 5}, core.BodyDef{Motion: core.Static, Position: vec{1.02, 2, 0}})
	block := l.box(vec{0.5, 1, 1}, core.BodyDef{Mass: 2000, Friction: new(0.0), Position: vec{-1.5, 1, 0}, LinearVelocity: vec{3, 0, 0}})
	near(t, "the end", l.walk(vec{}, 1.2).Position, vec{1 - radius, 0, 0}, 0.01)
	if x := l.state(block).Position.X(); x > 0.5-2*radius+0.03 {
		t.Errorf("the block has come to %v m", x)
	}
}

func TestKnockBackSlidesAsFarAsFrictionAllows(t *testing.T) {
	for name, knock := range map[string]func(l level) error{
		"velocity": func(l level) error { return l.hero.SetVelocity(vec{4, 0, 0}) },
		"impulse":  func(l level) error { return l.ApplyImpulse(l.hero.Body(), vec{4 * 80, 0, 0}) },
	} {
		for _, dynamic := range []bool{false, true} {
			l := newLevel(core.Soft, 0.2)
			l.box(vec{5, 0.1, 5}, core.BodyDef{Motion: map[bool]core.Motion{false: core.Static}[dynamic], Position: vec{0, 0.1, 0}})
			l.walk(vec{}, 2) // it is asleep by now
			must(0, knock(l))
			near(t, fmt.Sprint(name, dynamic), l.walk(vec{}, 2).Position, vec{4 * 4 / (2 * friction * g), 0.2, 0}, 4*dt)
		}
	}
	l := newLevel(core.Soft, 0)
	l.walk(vec{}, 0.1)
	must(0, l.hero.SetVelocity(vec{3, 5, 0}))
	near(t, "the top of a throw", l.walk(vec{}, 0.5).Position, vec{1.5, 1.25, 0}, 0.002)
}

func TestLandingAndJumpingKeepMomentum(t *testing.T) {
	l := newLevel(core.Soft, 21.25)
	raft := l.box(vec{2, 0.5, 2}, core.BodyDef{Mass: 800, GravityScale: new(0.0), Position: vec{0, 19.5, 0}})
	check := func(when string, state character.State) {
		near(t, when, l.state(raft).LinearVelocity.Mul(800).Add(state.Coasting.Mul(80)), vec{0, -80 * g * dt * float64(l.Ticks()), 0}, 2*80*g*dt)
	}
	check("the momentum after landing", l.walk(vec{}, 1))
	must(0, l.hero.Jump(4))
	check("after jumping", l.walk(vec{}, 0.2))
}

func TestRidesDynamicAndKinematicTurntables(t *testing.T) {
	for _, motion := range []core.Motion{core.Kinematic, core.Dynamic} {
		l := newLevel(core.Soft, 10)
		table := l.box(vec{3, 0.5, 3}, core.BodyDef{Motion: motion, Mass: 1e6, Position: vec{2, 9.5, 0}, AngularVelocity: vec{0, 1, 0}})
		if motion == core.Dynamic {
			must(l.AddJoint(core.JointDef{Kind: core.HingeJoint, B: table, Anchor: vec{2, 9.5, 0}, Axis: vec{0, 1, 0}}))
		}
		seen := func(v vec) vec { return l.state(table).Rotation.Inverse().Rotate(v) }
		spot, facing := seen(l.walk(vec{}, 1).Position.Sub(vec{2, 10, 0})), seen(l.hero.Facing())
		near(t, fmt.Sprint("its spot on the ", motion, " table"), seen(l.walk(vec{}, 10).Position.Sub(vec{2, 10, 0})), spot, 0.002)
		near(t, "where it faces", seen(l.hero.Facing()), facing, 0.002)
	}
}

func TestJumpsInACabinAsInARoom(t *testing.T) {
	for _, velocity := range []vec{{10, 0, 0}, {-60, 0, 20}, {0, 8, 0}, {3, -8, 0}} {
		for _, motion := range []core.Motion{core.Kinematic, core.Dynamic} {
			l := newLevel(core.Soft, 100)
			var cabin core.BodyID
			for _, side := range [][2]vec{{{2, 0.02, 2}, {0, -0.02, 0}}, {{2, 0.02, 2}, {0, 2.3, 0}}, {{0.02, 2, 2}, {-0.35, 1, 0}}, {{0.02, 2, 2}, {0.35, 1, 0}}} {
				cabin = l.box(side[0], core.BodyDef{Motion: motion, Mass: 1e8, GravityScale: new(0.0), Family: 1, Position: side[1].Add(vec{0, 100, 0}), LinearVelocity: velocity})
			}
			must(0, l.hero.SetVelocity(velocity))
			spot := func(seconds float64) vec { return l.walk(vec{}, seconds).Position.Sub(l.state(cabin).Position) }
			before := spot(0.5)
			must(0, l.hero.Jump(4)) // which takes it to the ceiling
			name := fmt.Sprint("in a ", motion, " cabin at ", velocity)
			near(t, name+", the rise", spot(0.1), before.Add(vec{0, 0.35, 0}), 0.01)
			near(t, name+", the landing", spot(1), before, 0.01)
			near(t, name+", its spot", before, vec{-0.35, -1, 0}, 0.01)
		}
	}
}

func TestJumpsOutOfSteepPits(t *testing.T) {
	for _, sides := range [][]float64{{50, 50}, {80, 80}, {55, 90}, {60, 60, 60}, {50, 70, 50, 70}} {
		l := newLevel(core.Soft, 14)
		for i, degrees := range sides {
			turn := mgl64.QuatRotate(2*math.Pi*float64(i)/float64(len(sides)), vec{0, 1, 0}).Mul(mgl64.QuatRotate(mgl64.DegToRad(degrees), vec{0, 0, 1}))
			l.box(vec{9, 0.5, 9}, core.BodyDef{Motion: core.Static, Rotation: turn, Position: turn.Rotate(vec{0, -0.5, 0}).Add(vec{-0.4, 10, 0.1})})
		}
		bottom := l.walk(vec{}, 3)
		must(0, l.hero.Jump(5))
		near(t, fmt.Sprint("the top of a jump between ", sides), l.walk(vec{}, 0.5).Position, bottom.Position.Add(vec{0, 1.25, 0}), 0.005)
	}
}

func TestAFastKinematicWallDoesNotPassThroughIt(t *testing.T) {
	l := newLevel(core.Soft, 0)
	l.walk(vec{}, 2)
	l.box(vec{0.01, 2, 2}, core.BodyDef{Motion: core.Kinematic, Position: vec{-4.01, 2, 0}, LinearVelocity: vec{90, 0, 0}})
	near(t, "the end", l.walk(vec{}, 0.1).Position, vec{5 + radius, 0, 0}, 0.005)
}

func TestCharactersMeetWithoutShaking(t *testing.T) {
	l := newLevel(core.Soft, 0)
	other := must(character.New(l.World, character.Def{Position: vec{3, 0, 0}, Radius: radius, Height: 1.8, Mass: 80}))
	must(0, other.Walk(vec{-5, 0, 0}))
	l.walk(vec{5, 0, 0}, 1)
	for range 10 {
		near(t, "where it stops", l.walk(vec{5, 0, 0}, dt).Position, vec{1.5 - radius, 0, 0}, 0.02)
		near(t, "its velocity", l.hero.State().Velocity, vec{}, 0.01)
	}
	must(0, other.Teleport(l.World, l.hero.State().Position))
	must(0, other.Walk(vec{}))
	if apart := l.walk(vec{}, 0.5).Position.Sub(other.State().Position).Len(); math.Abs(apart-2*radius) > 0.05 {
		t.Errorf("two in one place have come %v m apart", apart)
	}
}

func TestKeepsTheRulesOfContacts(t *testing.T) {
	for name, open := range map[string]func(l level, slab core.BodyID) error{
		"its mask": func(l level, slab core.BodyID) error {
			def := must(l.Body(slab))
			def.Filter = &core.Filter{Group: 1, Mask: 2}
			return l.UpdateBody(slab, def)
		},
		"the pair filter": func(l level, slab core.BodyID) error {
			return l.SetPairFilter(func(a, b core.BodyID) bool { return a != slab && b != slab })
		},
		"the callback": func(l level, slab core.BodyID) error {
			return l.SetContactCallback(func(c core.Contact, r core.ContactResponse) core.ContactResponse {
				r.Drop = c.A.Body == slab && c.B.Body == l.hero.Body()
				return r
			})
		},
		"removal": func(l level, slab core.BodyID) error { return l.RemoveBody(slab) },
	} {
		for _, motion := range []core.Motion{core.Static, core.Dynamic} {
			l := newLevel(core.Soft, 1)
			slab := l.box(vec{2, 0.5, 2}, core.BodyDef{Motion: motion, Position: vec{0, 0.5, 0}})
			if l.walk(vec{}, 2); !l.state(l.hero.Body()).Asleep || motion == core.Dynamic && !l.state(slab).Asleep {
				t.Errorf("it does not sleep on a %v slab", motion)
			}
			must(0, open(l, slab))
			near(t, fmt.Sprint(name, " with a ", motion, " slab"), l.walk(vec{}, 1).Position, vec{}, 0.03)
		}
	}
}

func TestRidesAConveyor(t *testing.T) {
	l := newLevel(core.Soft, 0)
	must(0, l.SetContactCallback(func(_ core.Contact, r core.ContactResponse) core.ContactResponse {
		r.SurfaceVelocity = vec{0, 0, 2}
		return r
	}))
	near(t, "the end", l.walk(vec{1, 0, 0}, 2).Position, vec{2, 0, 4}, 2.1*dt)
}

func TestSleepsWhereItsGroundWasUnloaded(t *testing.T) {
	l := newLevel(core.Soft, 5)
	def := core.BodyDef{Motion: core.Static, Position: vec{0, 4, 0}}
	tile := l.box(vec{5, 1, 5}, def)
	rest := l.walk(vec{}, 1).Position
	must(0, l.UnloadBody(tile))
	near(t, "without ground", l.walk(vec{}, 1).Position, rest, 0)
	l.box(vec{5, 1, 5}, def)
	near(t, "on the new tile", l.walk(vec{1, 0, 0}, 1).Position, rest.Add(vec{1, 0, 0}), 0.002)
}

func TestAQueueIsShovedAsOne(t *testing.T) {
	l := newLevel(core.Soft, 0)
	for i := range 3 {
		must(character.New(l.World, character.Def{Position: vec{0.6 * float64(i+1), 0, 0}, Radius: radius, Height: 1.8, Mass: 80}))
	}
	l.walk(vec{}, 1)
	block := l.box(vec{1, 1, 1}, core.BodyDef{Mass: 1e4, Friction: new(0.0), Position: vec{-1.4, 1, 0}, LinearVelocity: vec{3, 0, 0}})
	l.walk(vec{}, 1)
	near(t, "the block's velocity", l.state(block).LinearVelocity, vec{(3e4 - friction*320*g) / (1e4 + 320), 0, 0}, 0.08)
}

func TestALiftThatJerksKeepsItInPlaceBesideCargo(t *testing.T) {
	l := newLevel(core.Soft, 3)
	lift := l.box(vec{3, 0.5, 3}, core.BodyDef{Motion: core.Kinematic, Position: vec{0, 2.5, 0}})
	l.box(vec{0.2, 0.2, 0.2}, core.BodyDef{Mass: 5, Position: vec{0.52, 3.2, 0}})
	l.walk(vec{}, 1)
	for _, velocity := range []vec{{0, 4, 0}, {}, {0, -4, 0}, {0, 0, 2}} {
		must(0, l.SetVelocity(lift, velocity, vec{}))
		near(t, fmt.Sprint("at ", velocity), l.walk(vec{}, 0.3).Position.Sub(l.state(lift).Position), vec{0, 0.5, 0}, 0.005)
	}
}

func TestTipsASeesaw(t *testing.T) {
	l := newLevel(core.Soft, 0)
	plank := l.box(vec{2, 0.03, 0.3}, core.BodyDef{Mass: 10, Position: vec{2.5, 0.3, 0}, Rotation: mgl64.QuatRotate(0.13, vec{0, 0, 1})})
	must(l.AddJoint(core.JointDef{Kind: core.HingeJoint, B: plank, Anchor: vec{2.5, 0.3, 0}, Axis: vec{0, 0, 1}}))
	slope := 0.27 / 2 // with one end on the floor
	near(t, "on the way up", l.walk(vec{1, 0, 0}, 2).Position, vec{2, 0.333 - 0.5*slope, 0}, 0.01)
	near(t, "on the way down", l.walk(vec{1, 0, 0}, 2).Position, vec{4, 0.333 - 1.5*slope, 0}, 0.02)
}
