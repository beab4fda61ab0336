package character_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/skerry-physics/skerry/character"
	"github.com/skerry-physics/skerry/core"
	wt "github.com/skerry-physics/skerry/internal/testing/worldtest"
)

// What is pressed at its centre cannot outrun the foot, whether it lies flat or across something else.
func TestLandingOnDebrisDoesNotFlipIt(t *testing.T) {
	ground, trials := rollingGround(), 120
	if testing.Short() {
		trials = 2
	}
	wt.EachMode(t, func(t *testing.T, mode core.SolverMode) {
		r := rand.New(rand.NewPCG(3, 3))
		for trial := range trials {
			w := wt.New(t, wt.Earth(mode))
			w.Add(core.BodyDef{Shape: ground, Motion: core.Static, Friction: new(0.9)})
			x, z, half := 6+8*r.Float64(), 6+8*r.Float64(), []vec{{0.25, 0.01, 0.05}, {0.05, 0.05, 0.05}}[trial%3/2]
			if trial%3 == 1 {
				w.Add(core.BodyDef{Shape: wt.Box(0.05, 0.02, 0.3), Motion: core.Static, Position: above(x+0.1, z, 0.02)})
			}
			debris := w.Add(core.BodyDef{Shape: wt.Box(half[0], half[1], half[2]), Mass: 0.3, Position: above(x, z, half[1]+0.07)})
			w.Run(0.5)
			fall, walk := 1+2*r.Float64(), mgl64.QuatRotate(7*r.Float64(), vec{0, 1, 0}).Rotate(vec{3 * r.Float64(), 0, 0})
			seconds := math.Sqrt(2 * fall / g)
			start := w.Of(debris).Position.Add(vec{half[0] + 0.1*r.Float64() - 0.02, fall, 0.1*r.Float64() - 0.05}).Sub(walk.Mul(seconds))
			w.OK(must(character.New(w.World, character.Def{Position: start, Radius: radius, Height: 1.8, StepHeight: stepHeight, Mass: 80})).Walk(walk))
			fastest, foot := 0.0, math.Hypot(g*seconds, walk.Len())
			w.Run(seconds+0.25, func() { fastest = max(fastest, w.Of(debris).LinearVelocity.Len()) })
			w.That(fastest <= foot, "trial %d: it reaches %.1f m/s under feet at %.1f", trial, fastest, foot)
		}
	})
}

func TestALandingOnDebrisReachesTheRaftUnderIt(t *testing.T) {
	l := newLevel(core.Soft, 51.27)
	raft := l.box(vec{2, 0.5, 2}, core.BodyDef{Mass: 800, GravityScale: new(0.0), Position: vec{0, 49.5, 0}})
	l.box(vec{0.25, 0.01, 0.05}, core.BodyDef{Mass: 0.3, GravityScale: new(0.0), Position: vec{0, 50.01, 0}})
	state, shared := l.walk(vec{}, 1.5), vec{0, -1.5 * g * 80 / 880.3, 0}
	near(t, "its velocity", state.Velocity, shared, 0.05)
	near(t, "the raft's", l.state(raft).LinearVelocity, shared, 0.05)
}

func TestDebrisInMidAirDoesNotBreakAFall(t *testing.T) {
	l := newLevel(core.Soft, 55)
	l.box(vec{0.05, 0.05, 0.05}, core.BodyDef{Mass: 0.3, GravityScale: new(0.0), Position: vec{0, 50, 0}})
	near(t, "the end", l.walk(vec{}, 1.5).Position, vec{0, 55 - g*1.5*1.5/2, 0}, 0.25) // a tick's fall
}
