package solver

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"github.com/skerry-physics/skerry/internal/collision/broadphase"
	"github.com/skerry-physics/skerry/internal/geometry/math32"
	"github.com/skerry-physics/skerry/internal/parallel/loop"
	"github.com/skerry-physics/skerry/internal/world/access"
	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/internal/world/state"
	"github.com/skerry-physics/skerry/islands"
	"github.com/skerry-physics/skerry/kernels"
	"github.com/skerry-physics/skerry/parallel"
)

const testStep = 1.0 / 60

var testGravity = math32.V(1, -10, 2)

func testSettings(split bool) Settings {
	return Settings{
		Split: split, Substeps: 4, ContactHertz: 25, ContactDampingRatio: 10, JointHertz: 60, JointDampingRatio: 2,
		Iterations: 10, ERP: 0.2, WarmStart: 0.85, SplitThreshold: 0.04, TurnERP: 0.1,
		PushSpeed: soa.SpeedScale{Fixed: 0.2, PerRootSize: 0.6, PerSize: 1}, BounceSpeed: soa.SpeedScale{Fixed: 0.01}, ImpactSpeed: soa.SpeedScale{Fixed: 0.01},
	}
}

// withoutImpacts makes every hit too slow to be solved in rounds.
func withoutImpacts(s Settings) Settings {
	s.BounceSpeed.Fixed, s.ImpactSpeed.Fixed = 1e6, 1e6
	return s
}

type dice struct{ *rand.Rand }

func (d dice) in(low, high float32) float32 { return low + (high-low)*d.Float32() }

func (d dice) vector(low, high float32) math32.Vec3 {
	return math32.V(d.in(low, high), d.in(low, high), d.in(low, high))
}

func (d dice) rotation() math32.Quat { return math32.FromRotationVector(d.vector(-2, 2)) }

// rig is a solver and the state that it works on.
type rig struct {
	*state.State
	solver *Solver
}

func newRig(backend kernels.Backend) *rig {
	t, step, executor := state.New(), new(soa.Step), loop.On(parallel.NewPool(1).NewRunner())
	schedule := islands.New(
		islands.Reads{Awake: &t.Awake, Graph: access.GraphOf(t), Clock: &t.Clock, Step: step},
		islands.Writes{Bodies: access.To(&t.Bodies), Motion: access.To(&t.Motion), Manifolds: access.To(&t.Manifolds), Links: access.To(&t.Links), JointLinks: access.To(&t.JointLinks)},
		nil, broadphase.New(executor.Runner, false), executor, 1<<20)
	return &rig{State: t, solver: New(
		Reads{Awake: &t.Awake, Kinematic: &t.Kinematic, Mass: access.To(&t.Mass), Extent: access.To(&t.Extent), Uses: &t.Uses},
		Writes{Motion: access.To(&t.Motion), Manifolds: access.To(&t.Manifolds), Extras: access.To(&t.Extras), Reactions: access.To(&t.Reactions), Step: step},
		schedule, executor, backend)}
}

// begin readies the solver for a tick.
func (s *rig) begin(settings Settings, gravity math32.Vec3) {
	s.solver.schedule.Efforts = s.solver
	s.solver.schedule.Rebuild()
	s.solver.schedule.Update(nil)
	s.solver.Begin(settings, gravity, testStep)
}

func (s *rig) link(id int, a, b int32, points int) {
	s.Links[id] = state.Link{A: a, B: b, Scheduling: state.Scheduling{Rows: state.RowsFor(int32(points))}}
}

func (s *rig) plainBody(slot int32) *plainBody {
	return newPlainBody(s.Motion[slot], s.Mass[slot], s.solver.Forces[slot], wide(s.solver.Step.Gravity))
}

// randomPairs returns a solver that is ready for a tick. Contact i is between bodies 2i−1 and 2i, and has a number of
// points from the list. With extras, contacts use every optional feature.
func randomPairs(backend kernels.Backend, settings Settings, pairs int, points []int, extras bool) *rig {
	d, s := dice{rand.New(rand.NewPCG(1, 2))}, newRig(backend)
	s.Uses = state.Uses{Bounce: extras, Extras: extras, Reports: extras}
	s.AddContacts(pairs)
	for id := 1; id <= pairs; id++ {
		a, b := d.body(s, state.Dynamic+state.Type(d.IntN(4)%3)), d.body(s, state.Dynamic)
		count := points[d.IntN(len(points))]
		if s.link(id, a, b, count); d.IntN(4) == 0 { // they move nearly as one, so that friction can stick
			ma, mb := &s.Motion[a], &s.Motion[b]
			mb.Linear, mb.Angular = ma.Linear.Add(ma.Angular.Cross(mb.From(ma))).Add(d.vector(-0.05, 0.05)), ma.Angular.Add(d.vector(-0.1, 0.1))
		}
		s.Manifolds[id] = d.manifold(&s.Motion[a], &s.Motion[b], count)
		if extras {
			s.Manifolds[id].Restitution = max(d.in(-1, 1), 0)
			s.Extras[id] = state.Extra{Hertz: max(d.in(-20, 10), 0), DampingRatio: d.in(0, 2), SurfaceVelocity: d.vector(-1, 1).Scale(float32(d.IntN(2)))}
			if e := &s.Extras[id]; d.IntN(2) == 0 {
				e.Rolling, e.Spinning, e.Torque = d.in(0, 0.1), d.in(0, 0.1), d.vector(-1, 1)
			}
		}
	}
	s.begin(settings, testGravity)
	s.solver.Step.HasForces = 1
	return s
}

func (d dice) body(s *rig, kind state.Type) int32 {
	slot, mass := s.NewBody(), d.in(1, 5)
	s.Bodies[slot].Type, s.Extent[slot] = kind, state.Extent{Half: math32.Splat(0.5), Margin: 0.02}
	s.Motion[slot] = state.Motion{Position: d.vector(-0.5, 0.5).Add(math32.Splat(1000)), Fine: d.vector(-1e-5, 1e-5), Rotation: d.rotation()}
	s.solver.Forces = state.Extended(s.solver.Forces, len(s.Bodies))
	if kind != state.Static {
		s.Motion[slot].Linear, s.Motion[slot].Angular = d.vector(-2, 2), d.vector(-1, 1)
		s.SetAwake(slot, true)
	}
	if kind == state.Dynamic {
		s.solver.Forces[slot] = state.Force{Linear: d.vector(-9, 9), Angular: d.vector(-3, 3)}
		s.Mass[slot] = state.Mass{
			InvMass: math32.Splat(1 / mass), Weight: mass * d.in(0, 2), InvInertia: d.vector(3/mass, 6/mass), Axes: d.rotation(),
			TurnFactor: math32.Splat(1), LinearDamping: d.in(0, 2), AngularDamping: d.in(0, 2),
		}
		if d.IntN(5) == 0 {
			s.Mass[slot].InvMass.Z, s.Mass[slot].TurnFactor = 0, math32.Vec3{Z: 1}
		}
	}
	return slot
}

func (d dice) manifold(a, b *state.Motion, count int) state.Manifold {
	m := state.Manifold{Normal: d.rotation().Rotate(math32.Vec3{X: 1}), Radius: d.in(0, 0.1), Friction: d.in(0, 1), Tangent: d.vector(-5, 5), Twist: d.in(-1, 1)}
	m.Size, m.Anchor, m.Advance = d.in(0.05, 0.5), d.vector(-5, 5), d.vector(-0.05, 0.05)
	if m.Radius < 0.04 { // some have corners, and some glide
		m.Radius = float32(math.Copysign(0, float64(m.Radius)-0.02))
	}
	load := float32(min(d.IntN(4), 1)) // some are new
	m.Sinking = load * d.in(0, 1e5)
	m.Buckling = m.Sinking * (2*m.Friction - 1)
	normal, gap := a.Rotation.Rotate(m.Normal), d.in(-0.06, 0.02)
	for i := range m.Points {
		m.Points[i] = state.Point{Core: m.Points[0].Core, Offset: state.Absent}
		if core := d.vector(-0.5, 0.5); i < count {
			m.Points[i] = state.Point{Core: core, Offset: gap + d.in(0, 0.004) - normal.Dot(b.From(a).Add(b.Rotation.Rotate(core)))}
			m.Forces[i] = load * max(d.in(-4, 20), 0)
		}
	}
	return m
}

func eachVariant(t *testing.T, test func(t *testing.T, settings Settings, extras bool)) {
	for _, split := range []bool{false, true} {
		for _, extras := range []bool{false, true} {
			t.Run(fmt.Sprintf("split=%v,extras=%v", split, extras), func(t *testing.T) { test(t, testSettings(split), extras) })
		}
	}
}

var anyPoints = []int{0, 1, 2, 3, 4}

// differences lists how what the solver has made of a pair differs from the reference.
func (s *rig) differences(id int, c *plainContact, h float64) (list []string) {
	near := func(what string, got, want vec, tolerance float64) {
		if !(got.Sub(want).Len() <= tolerance*(1+want.Len())) {
			list = append(list, fmt.Sprintf("%s is %.6f, want %.6f", what, got, want))
		}
	}
	for side, want := range []*plainBody{c.a, c.b} {
		got := s.Motion[2*id-1+side]
		near("velocity", wide(got.Linear), want.velocity.linear, 2e-4)
		near("spin", wide(got.Angular), want.velocity.angular, 5e-4)
		near("the error in position", wide(got.Position).Add(wide(got.Fine)).Sub(want.position), vec{}, 5e-6)
		near("rotation", wide(got.Rotation.Vec()), want.rotation.V, 2e-5)
	}
	if len(c.points) == 0 {
		return list
	}
	m := s.Manifolds[id]
	var load float64
	for i, p := range c.points {
		// How points share a load that fewer could carry hangs on K's raised diagonal, which magnifies rounding.
		const sharing = 5e-3
		load += float64(m.Forces[i]) * h
		if near("a point's impulse", vec{float64(m.Forces[i]) * h}, vec{p.impulse}, sharing); s.Uses.Reports {
			near("a point's total", vec{float64(s.Reactions[id].Normal[i])}, vec{p.total}, sharing)
		}
	}
	near("the normal impulse", vec{load}, vec{c.load()}, 5e-4)
	near("the sliding impulse", wide(m.Tangent).Mul(h), c.sliding(), 5e-4)
	near("the anchor", wide(m.Anchor).Mul(h), c.tangents[0].Mul(c.anchor[0]).Add(c.tangents[1].Mul(c.anchor[1])).Add(c.normal.Mul(c.anchor[2])), 5e-4)
	if len(c.points) > 1 {
		near("the twisting impulse", vec{float64(m.Twist) * h}, vec{c.frictions[2].impulse * c.radius}, 5e-4)
	}
	if s.Uses.Extras {
		near("the rolling impulse", wide(s.Extras[id].Torque).Mul(h), c.rolling, 5e-4)
		near("the total of friction", wide(s.Reactions[id].Friction), c.totalSliding, 5e-4)
		near("the speed of arrival", vec{float64(s.Reactions[id].Speed)}, vec{c.arrival}, 5e-4)
	}
	return list
}

// A pair may differ from the reference only where rounding decides a branch: with its separations off by as much as
// float32 leaves them, the reference has to take another branch, and then agree as closely as ever.
func TestKernelsMatchThePlainReference(t *testing.T) {
	eachVariant(t, func(t *testing.T, settings Settings, extras bool) {
		const pairs, mostExceptions, rounding = 500, 5, 2e-7
		settings = withoutImpacts(settings)
		before := randomPairs(kernels.Portable, settings, pairs, anyPoints, extras)
		before.Extras = state.Extended(before.Extras, pairs+1)
		for _, backend := range kernels.Available() {
			s, d, exceptions := randomPairs(backend, settings, pairs, anyPoints, extras), dice{rand.New(rand.NewPCG(5, 6))}, 0
			if halted := s.solver.Solve(); len(halted) > 0 {
				t.Fatalf("%v halted %v", backend, halted)
			}
			for id := 1; id <= pairs; id++ {
				compare := func(rounding float32) (branches, []string) {
					link := before.Links[id]
					c, h := plainTick(before.plainBody(link.A), before.plainBody(link.B), before.Manifolds[id], before.Extras[id], settings, func() float64 { return float64(d.in(-rounding, rounding)) })
					return c.path, s.differences(id, c, h)
				}
				path, wrong := compare(0)
				for try := 0; try < 100 && wrong != nil; try++ {
					if other, left := compare(rounding); left == nil && !slices.Equal(other, path) {
						wrong, exceptions = nil, exceptions+1
					}
				}
				if wrong != nil {
					t.Errorf("%v, pair %d with rows %d: %q", backend, id, s.Links[id].Rows, wrong)
				}
			}
			if t.Logf("%v: rounding decided a branch in %d of %d pairs", backend, exceptions, pairs); exceptions > mostExceptions {
				t.Errorf("that is more than %d", mostExceptions)
			}
		}
	})
}

func sameBits[T any](a, b []T) bool {
	bytes := func(s []T) []byte {
		return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*int(unsafe.Sizeof(s[0])))
	}
	return slices.Equal(bytes(a), bytes(b))
}

func TestEveryBackEndGivesThePortableBits(t *testing.T) {
	eachVariant(t, func(t *testing.T, settings Settings, extras bool) {
		for _, pairs := range []int{1, 23, 1500} {
			want := randomPairs(kernels.Portable, settings, pairs, anyPoints, extras)
			want.solver.Solve()
			for _, backend := range kernels.Available() {
				got := randomPairs(backend, settings, pairs, anyPoints, extras)
				got.solver.Solve()
				if !sameBits(got.Motion, want.Motion) || !sameBits(got.Manifolds, want.Manifolds) || !sameBits(got.Extras, want.Extras) || !sameBits(got.Reactions, want.Reactions) {
					t.Errorf("%v differs on %d pairs", backend, pairs)
				}
			}
		}
	})
}

func TestPassesThatNothingUsesChangeNoBit(t *testing.T) {
	for _, split := range []bool{false, true} {
		plain, full := randomPairs(kernels.Portable, testSettings(split), 300, anyPoints, false), randomPairs(kernels.Portable, testSettings(split), 300, anyPoints, false)
		full.Uses = state.Uses{Bounce: true, Extras: true, Reports: true}
		full.FitContactTables()
		plain.solver.Solve()
		full.solver.Solve()
		if !sameBits(plain.Motion, full.Motion) || !sameBits(plain.Manifolds, full.Manifolds) {
			t.Errorf("split=%v: the results differ", split)
		}
	}
}

// BenchmarkKernels times each pass over one batch that is in the cache. A pass is one kernel, or two where a world
// with extras needs them.
func BenchmarkKernels(b *testing.B) {
	const pairs = 256
	for _, backend := range kernels.Available() {
		run := func(name string, points int, split, extras bool, work func(s *rig, p *pool)) {
			b.Run(fmt.Sprint(name, "/", backend), func(b *testing.B) {
				s := randomPairs(backend, testSettings(split), pairs, []int{points}, extras)
				s.solver.Solve()
				for b.Loop() {
					work(s, &s.solver.workers[0].pool)
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*pairs), "ns/pair")
			})
		}
		b.Run(fmt.Sprint("impacts/", backend), func(b *testing.B) {
			s := chain{2, 1, 0.5}.random(backend, pairs)
			for b.Loop() {
				s.strike()
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*pairs), "ns/pair")
		})
		run("fly", 0, false, false, func(s *rig, _ *pool) { s.solver.Solve() })
		for i, name := range []string{
			loadBodies: "loadBodies", integrateVelocities: "integrateVelocities", integratePositions: "integratePositions", combinePushes: "combinePushes",
			beginWave: "beginWave", mergeImpacts: "mergeImpacts", storeBodies: "storeBodies",
		} {
			run(name, 1, false, false, func(_ *rig, p *pool) { p.eachBody(pass(i)) })
		}
		for _, kernel := range []struct {
			name          string
			pass          pass
			split, extras bool
		}{
			{"prepare", prepare, false, false}, {"spring", spring, false, false}, {"relax", relax, false, false}, {"store", store, false, false},
			{"iterate", iterate, true, false}, {"push", push, true, false},
			{"prepareWithTallies", prepare, false, true}, {"prepareExtras", prepareExtras, false, true}, {"relaxAndTally", relax, false, true},
			{"roll", roll, false, true}, {"storeWithExtras", store, false, true},
			{"prepareImpacts", prepareImpacts, false, true}, {"findImpacts", findImpacts, false, true},
		} {
			for _, points := range []int{1, 2, 4} {
				run(fmt.Sprint(kernel.name, points), points, kernel.split, kernel.extras, func(_ *rig, p *pool) { p.eachColour(kernel.pass) })
			}
		}
	}
}
