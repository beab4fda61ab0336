package coulomb

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

const tolerance = 1e-6 // m/s

func TestHeavyBodyStopsOnLightOne(t *testing.T) {
	for _, heavy := range []float64{1, 1e3, 1e6} {
		// Body 1 falls at 3 m/s on body 0, which is 1 kg and lies on the ground.
		p := Problem{
			Contacts: []Contact{{Bodies: [2]int{Fixed, 0}, Points: 1}, {Bodies: [2]int{0, 1}, Points: 1}},
			Rows:     []Row{{Jacobian: [2]Vector{{}, {1}}}, {Jacobian: [2]Vector{{-1}, {1 / math.Sqrt(heavy)}}, Speed: -3}},
		}
		change, solved := p.Solve(2, 1, heavy, 1e-4)
		if !solved || math.Abs(change[0][0]) > 1e-3 || math.Abs(change[1][0]/math.Sqrt(heavy)-3) > 1e-3 || math.Abs(p.Rows[0].Impulse/(3*heavy)-1) > 1e-3 {
			t.Errorf("%v kg: solved: %v, with the changes %v and %v N·s from the ground", heavy, solved, change[:2], p.Rows[0].Impulse)
		}
	}
}

func TestGlancingPointLosesWhatFrictionAllows(t *testing.T) {
	for _, friction := range []float64{0, 0.5, 2, 3} {
		// A point of 1 kg comes down at 2 m/s, and slides at 5.
		p := Problem{
			Contacts: []Contact{{Bodies: [2]int{Fixed, 0}, Points: 1, Grips: 2, Friction: friction}},
			Rows:     []Row{{Jacobian: [2]Vector{{}, {1}}, Speed: -2}, {Jacobian: [2]Vector{{}, {0, 1}}, Speed: 3}, {Jacobian: [2]Vector{{}, {0, 0, 1}}, Speed: 4}},
		}
		change, solved := p.Solve(1, 1, 1, tolerance)
		lost := min(2*friction, 5) / 5
		want := Vector{2, -3 * lost, -4 * lost}
		if want.add(&change[0], -1); !solved || math.Sqrt(want.dot(&want)) > 10*tolerance {
			t.Errorf("friction %v: solved: %v, with the change %v", friction, solved, change[0])
		}
	}
}

func TestCrushedBodyHasNoAnswer(t *testing.T) {
	p := Problem{
		Contacts: []Contact{{Bodies: [2]int{Fixed, 0}, Points: 2}},
		Rows:     []Row{{Jacobian: [2]Vector{{}, {1}}}, {Jacobian: [2]Vector{{}, {-1}}, Speed: -1}},
	}
	if _, solved := p.Solve(1, 1, 1, tolerance); solved {
		t.Error("a body was fitted between walls that close on it")
	}
}

// column returns cubes of 1 m and of any masses, each on some points of the one before, and the first on the ground.
func column(r *rand.Rand, bodies int) (p *Problem, masses []float64) {
	p = new(Problem)
	var velocities vectors // scaled
	for body := range bodies {
		masses = append(masses, math.Pow(1000, r.Float64()))
		for i := range velocities[body] {
			velocities[body][i] = math.Sqrt(masses[body]) * r.NormFloat64() / 3
		}
		velocities[body][1] -= math.Sqrt(masses[body]) * float64(body)
		c := Contact{Bodies: [2]int{body - 1, body}, Points: 1 + r.IntN(4), Grips: 2, Friction: 0.8 * r.Float64()}
		add := func(along [3]float64, x, z float64) {
			var row Row
			for side := c.firstSide(); side < 2; side++ {
				sign, y := float64(2*side-1), 0.5-float64(side)
				turn := math.Sqrt(6) // the moment of inertia is m/6
				impulse := Vector{along[0], along[1], along[2], turn * (y*along[2] - z*along[1]), turn * (z*along[0] - x*along[2]), turn * (x*along[1] - y*along[0])}
				row.Jacobian[side].add(&impulse, sign/math.Sqrt(masses[c.Bodies[side]]))
				row.Speed += row.Jacobian[side].dot(&velocities[c.Bodies[side]])
			}
			p.Rows = append(p.Rows, row)
		}
		for range c.Points {
			add([3]float64{0, 1, 0}, r.Float64()-0.5, r.Float64()-0.5)
		}
		add([3]float64{1, 0, 0}, 0, 0)
		add([3]float64{0, 0, 1}, 0, 0)
		p.Contacts = append(p.Contacts, c)
	}
	return p, masses
}

func TestAnswersObeyCoulombsLaw(t *testing.T) {
	const count, tolerance, allowed = 1200, 1e-4, 1e-3
	r, failed := rand.New(rand.NewPCG(3, 4)), 0
	for trial := range count {
		p, masses := column(r, 1+trial%MostBodies)
		rows := slices.Clone(p.Rows)
		change, solved := p.Solve(len(masses), slices.Min(masses), slices.Max(masses), tolerance)
		if !solved {
			failed++
			continue
		}
		at, given := 0, vectors{}
		for _, c := range p.Contacts {
			var speeds, impulses []float64
			for ; len(speeds) < c.Points+c.Grips; at++ {
				speed := rows[at].Speed
				for side := c.firstSide(); side < 2; side++ {
					speed += rows[at].Jacobian[side].dot(&change[c.Bodies[side]])
					given[c.Bodies[side]].add(&rows[at].Jacobian[side], p.Rows[at].Impulse)
				}
				speeds, impulses = append(speeds, speed), append(impulses, p.Rows[at].Impulse)
			}
			limit := 0.0
			for i, impulse := range impulses[:c.Points] {
				if limit += c.Friction * impulse; impulse < 0 || speeds[i] < -allowed || impulse > 0 && speeds[i] > allowed {
					t.Fatalf("trial %d: a point with %v N·s opens at %v m/s", trial, impulse, speeds[i])
				}
			}
			// Friction is within its limit, and takes all the energy that it can.
			slip, grip := speeds[c.Points:], impulses[c.Points:]
			if math.Hypot(grip[0], grip[1]) > limit*(1+1e-9) || grip[0]*slip[0]+grip[1]*slip[1] > -limit*(math.Hypot(slip[0], slip[1])-2*allowed) {
				t.Fatalf("trial %d: friction of %v N·s, at most %v, leaves a slip of %v m/s", trial, grip, limit, slip)
			}
		}
		if p.add(&given, &change, -1); p.dot(&given, &given) > 1e-12 {
			t.Fatalf("trial %d: the impulses do not make the change", trial)
		}
	}
	if failed > count/20 {
		t.Errorf("%d of %d have no answer", failed, count)
	}
}
