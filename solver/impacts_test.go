package solver

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/skerry-physics/skerry/internal/geometry/math32"
	"github.com/skerry-physics/skerry/internal/world/state"
	"github.com/skerry-physics/skerry/islands"
	"github.com/skerry-physics/skerry/kernels"
)

// chain is a kind of island: free bodies, each of which touches the next.
type chain struct {
	bodies                int
	friction, restitution float32 // the most, and that of every contact
}

// random returns a solver with so many chains, and no forces. Chain i starts with body 1 + i × bodies.
func (kind chain) random(backend kernels.Backend, count int) *rig {
	d, s := dice{rand.New(rand.NewPCG(7, 8))}, newRig(backend)
	s.Uses.Bounce = true
	s.AddContacts(count * (kind.bodies - 1))
	for i, id := 0, 0; i < count*kind.bodies; i++ {
		b, mass := d.body(s, state.Dynamic), float32(math.Pow(10, float64(d.in(-1, 1))))
		s.Mass[b] = state.Mass{InvMass: math32.Splat(1 / mass), InvInertia: d.vector(3/mass, 30/mass), Axes: d.rotation(), TurnFactor: math32.Splat(1)}
		if kind.restitution == 0 { // a tumbling body would need no rounds
			s.Motion[b].Angular = s.Motion[b].Angular.Scale(0.01)
		}
		if i%kind.bodies == 0 {
			continue
		}
		id++
		points := 1 + d.IntN(4)
		s.link(id, b-1, b, points)
		m := d.manifold(&s.Motion[b-1], &s.Motion[b], points)
		for j := range points {
			m.Points[j].Offset -= 0.03 // no gap is left
		}
		s.Manifolds[id] = state.Manifold{Points: m.Points, Normal: m.Normal, Size: m.Size, Friction: m.Friction * kind.friction, Restitution: kind.restitution}
	}
	s.begin(testSettings(false), math32.Vec3{})
	return s
}

// strike runs the rounds of the first substep and nothing else, and returns the velocities by body.
func (s *rig) strike() []twist {
	velocities, p := make([]twist, len(s.Motion)), &s.solver.workers[0].pool
	for _, batch := range s.solver.schedule.Batches {
		p.fit(batch, 0)
		p.eachBody(loadBodies)
		p.eachColour(prepare)
		p.beginImpacts()
		p.solveImpacts()
		for i, body := range batch.Bodies {
			v := p.velocities[islands.FirstRow+i]
			velocities[body] = twist{wide(v.Linear), wide(v.Angular)}
		}
	}
	return velocities
}

// ledger is the momentum of some bodies, about the middle of where they are put, and their kinetic energy.
type ledger struct {
	momentum twist
	energy   float64
}

func (l *ledger) add(b *plainBody, velocity twist) {
	own := b.momentum(velocity)
	l.momentum.add(twist{own.linear, own.angular.Add(b.position.Sub(vec{1000, 1000, 1000}).Cross(own.linear))}, 1)
	l.energy += own.dot(velocity) / 2
}

func TestImpactsKeepMomentumAndGainNoEnergy(t *testing.T) {
	const count = 300
	for _, bodies := range []int{2, 3, 6} {
		kinds := []chain{{bodies, 0, 0}, {bodies, 1, 0}, {bodies, 0, 0.5}, {bodies, 1, 0.5}, {bodies, 0, 0.9}, {bodies, 0, 1}, {bodies, 1, 1}}
		for _, kind := range kinds {
			t.Run(fmt.Sprintf("%+v", kind), func(t *testing.T) {
				s, struck := kind.random(widest(), count), 0
				velocities := s.strike()
				for i := range count {
					var before, after ledger
					for slot := 1 + i*bodies; slot <= (i+1)*bodies; slot++ {
						b := s.plainBody(int32(slot))
						before.add(b, b.first)
						after.add(b, velocities[slot])
					}
					if before != after {
						struck++
					}
					if after.momentum.add(before.momentum, -1); !(math.Sqrt(after.momentum.dot(after.momentum)) < 1e-3) {
						t.Errorf("chain %d gains a momentum of %v", i, after.momentum)
					}
					if !(after.energy < before.energy*1.002) { // the rounds end within a thousandth of the speed
						t.Errorf("chain %d goes from %v J to %v", i, before.energy, after.energy)
					}
				}
				if struck < count/4 {
					t.Errorf("only %d chains had an impact", struck)
				}
			})
		}
	}
}

func TestSeatsGiveTheBitsOfTheContactsOwnRows(t *testing.T) {
	for _, kind := range []chain{{6, 0, 0}, {6, 1, 0}, {6, 1, 0.9}, {3, 0, 1}} {
		crowd := kind.random(widest(), 40)
		if crowd.solver.Solve(); len(crowd.solver.workers[0].front.benches) == 0 {
			t.Fatalf("%+v: no contact took a seat", kind)
		}
		// One chain has too few contacts for seats.
		alone := kind.random(widest(), 1)
		if alone.solver.Solve(); len(alone.solver.workers[0].front.benches) > 0 || !sameBits(alone.Motion, crowd.Motion[:len(alone.Motion)]) {
			t.Errorf("%+v: a chain alone took seats, or differs from the same on seats", kind)
		}
	}
}

func TestAnImpactGivesTheSameBitsInAnyCompany(t *testing.T) {
	for _, kind := range []chain{{6, 1, 0}, {6, 1, 0.9}} {
		crowd := kind.random(kernels.Portable, 100)
		crowd.solver.Solve()
		for _, backend := range kernels.Available() {
			for _, count := range []int{1, 2, 3, 5, 17, 100} {
				s := kind.random(backend, count)
				if s.solver.Solve(); !sameBits(s.Motion, crowd.Motion[:len(s.Motion)]) || !sameBits(s.Manifolds, crowd.Manifolds[:len(s.Manifolds)]) {
					t.Errorf("%+v on %v: %d chains alone differ from the same among 100", kind, backend, count)
				}
			}
		}
	}
}

// row returns balls of 1 kg that touch along x, with a restitution between each and the next.
func row(speeds, restitutions []float32) *rig {
	d, s := dice{rand.New(rand.NewPCG(1, 1))}, newRig(widest())
	s.Uses.Bounce = true
	s.AddContacts(len(restitutions))
	for i, speed := range speeds {
		b := d.body(s, state.Dynamic)
		s.Motion[b] = state.Motion{Position: math32.V(float32(i), 0, 0), Linear: math32.V(speed, 0, 0), Rotation: math32.Identity()}
		s.Mass[b] = state.Mass{InvMass: math32.Splat(1), InvInertia: math32.Splat(10), Axes: math32.Identity(), TurnFactor: math32.Splat(1)}
		if i > 0 {
			s.link(i, b-1, b, 1)
			s.Manifolds[i] = state.Manifold{Points: [4]state.Point{{Offset: -1}}, Normal: math32.V(1, 0, 0), Radius: 0.5, Size: 0.5, Restitution: restitutions[i-1]}
		}
	}
	s.begin(testSettings(false), math32.Vec3{})
	return s
}

func TestRowsOfBallsLeaveAsNewtonSays(t *testing.T) {
	for name, c := range map[string]struct{ speeds, restitutions, want []float32 }{
		"two":                  {[]float32{3, -1}, []float32{0.5}, []float32{0, 2}},
		"a cradle":             {[]float32{2, 0, 0, 0, 0}, []float32{1, 1, 1, 1}, []float32{0, 0, 0, 0, 2}},
		"a cradle, with two":   {[]float32{2, 2, 0, 0, 0}, []float32{1, 1, 1, 1}, []float32{0, 0, 0, 2, 2}},
		"two that do not part": {[]float32{3, 0, 0}, []float32{1, 0}, []float32{-1, 2, 2}},
	} {
		for i, got := range row(c.speeds, c.restitutions).strike()[1:] {
			if !(got.linear.Sub(vec{float64(c.want[i])}).Len() < 0.01) {
				t.Errorf("%s: ball %d leaves at %.4f, want %v", name, i, got.linear, c.want[i])
			}
		}
	}
}

func TestABallThatIsKnockedBackIntoAWallGivesNoEnergy(t *testing.T) {
	for _, restitution := range []float32{0.8, 1} {
		s := row([]float32{1, -1, 0}, []float32{restitution, 0})
		s.Mass[3].InvMass = math32.Splat(1e-4)
		var after ledger
		for i, velocity := range s.strike()[1:] {
			after.add(s.plainBody(int32(i+1)), velocity)
		}
		if !(after.energy < 1.002) {
			t.Errorf("with a restitution of %v, 1 J becomes %v", restitution, after.energy)
		}
	}
}
