// Package coulomb finds the impulses of a few bodies' contacts all at once, by Newton's method. Unlike passes over one contact
// after another, that takes about ten steps whatever the masses.
//
// Velocities are scaled by the square roots of the masses, so impulses λ change them by y = Jᵀλ. Each row is made a very
// stiff spring ρ about some centre λ₀, which gives its impulse as a function of its speed u(y):
//
//	λ(y) = Π(λ₀ − ρ u(y))          Π keeps a point from pulling, and friction within μ times the sum of its points
//	F(y) = Jᵀλ(y) − y              the impulse that is left over
//
// Where F is zero, each speed is within (λ − λ₀)/ρ of what Coulomb's law allows. If that is too much, λ becomes the next centre. This is
// the augmented Lagrangian of Alart and Curnier (1991), with the velocities for unknowns.
package coulomb

import "math"

// MostBodies bounds a problem. A step costs by the cube of their number.
const MostBodies = 6

// Fixed stands for a body that does not give way.
const Fixed = -1

// Row is one point of a contact, or one direction of its friction.
type Row struct {
	Jacobian [2]Vector // for each body
	Speed    float64   // m/s by which it is opening too fast or sliding, with the present impulses
	Impulse  float64   // N·s

	centre float64 // λ₀
	rate   float64 // of Speed, along the step
}

// Contact says what its rows are.
type Contact struct {
	Bodies        [2]int // only the first may be Fixed
	Points, Grips int    // the number of rows for each of its points, and then for friction
	Friction      float64
}

// Problem is some contacts. It keeps its memory from one to the next.
type Problem struct {
	Contacts []Contact
	Rows     []Row // contact by contact

	stiffness float64 // ρ, in kg
	system
}

const (
	// stiffness is ρ over the largest mass. A softer spring needs more centres, and a stiffer one more steps for each.
	stiffness = 1000
	// The centres move once the impulse that is left over is this share of their way.
	settled   = 0.1
	mostSteps = 40
)

// Solve replaces the rows' impulses, and returns the change of each body's velocity. The masses are in kg, and the tolerance
// in m/s. If it reports false, the rows mean nothing: friction can jam, and a body may be crushed.
func (p *Problem) Solve(bodies int, lightest, heaviest, tolerance float64) (change [MostBodies]Vector, solved bool) {
	p.bodies, p.stiffness = bodies, float64(stiffness*heaviest)
	start := p.resultant()
	y := start
	for i := range p.Rows {
		p.Rows[i].centre, p.Rows[i].rate = p.Rows[i].Impulse, 0
	}
	p.respond(0)
	for range mostSteps {
		excess := p.resultant()
		p.add(&excess, &y, -1)
		imbalance, yield := p.dot(&excess, &excess), p.furthestFromCentre()
		if yield < tolerance*p.stiffness && imbalance < tolerance*tolerance*lightest {
			change = p.resultant()
			p.add(&change, &start, -1)
			return change, true
		}
		if yield >= tolerance*p.stiffness && imbalance*heaviest < settled*settled*yield*yield {
			for i := range p.Rows {
				p.Rows[i].centre = p.Rows[i].Impulse
			}
			p.respond(0)
			excess = p.resultant()
			p.add(&excess, &y, -1)
		}
		p.step(&y, &excess)
	}
	return change, false
}

// resultant returns Jᵀλ.
func (p *Problem) resultant() (sum vectors) {
	rows := p.Rows
	for _, c := range p.Contacts {
		for i := range c.Points + c.Grips {
			for side := c.firstSide(); side < 2 && rows[i].Impulse != 0; side++ {
				sum[c.Bodies[side]].add(&rows[i].Jacobian[side], rows[i].Impulse)
			}
		}
		rows = rows[c.Points+c.Grips:]
	}
	return sum
}

func (c *Contact) firstSide() int {
	if c.Bodies[0] == Fixed {
		return 1
	}
	return 0
}

func (p *Problem) furthestFromCentre() (most float64) {
	for i := range p.Rows {
		if apart := math.Abs(p.Rows[i].Impulse - p.Rows[i].centre); apart > most {
			most = apart
		}
	}
	return most
}

// respond sets λ(y) for a share of the step, and returns the step's product with Jᵀλ.
func (p *Problem) respond(share float64) (work float64) {
	rows := p.Rows
	for _, c := range p.Contacts {
		var load, square, rubbing float64
		for i := range rows[:c.Points+c.Grips] {
			switch r := &rows[i]; {
			case p.unbounded(r, share) <= 0 && i < c.Points:
				r.Impulse = 0
			case i < c.Points:
				r.Impulse = p.unbounded(r, share)
				load, work = load+r.Impulse, work+float64(r.Impulse*r.rate)
			default:
				r.Impulse = p.unbounded(r, share)
				square, rubbing = square+float64(r.Impulse*r.Impulse), rubbing+float64(r.Impulse*r.rate)
			}
		}
		scale := 1.0
		if limit := load * c.Friction; square > limit*limit {
			scale = limit / math.Sqrt(square)
		}
		for i := range c.Grips {
			rows[c.Points+i].Impulse *= scale
		}
		work, rows = work+float64(rubbing*scale), rows[c.Points+c.Grips:]
	}
	return work
}

func (p *Problem) unbounded(r *Row, share float64) float64 {
	return r.centre - float64(p.stiffness*(r.Speed+float64(share*r.rate)))
}

// step takes y along Newton's direction. That leads the wrong way if friction feeds the load that feeds it, and then the
// loads count as fixed.
func (p *Problem) step(y, excess *vectors) {
	p.differentiate(true)
	direction := p.solve(*excess)
	if !(p.dot(&direction, excess) > 0) {
		p.differentiate(false)
		direction = p.solve(*excess)
	}
	rows := p.Rows
	for _, c := range p.Contacts {
		for i := range c.Points + c.Grips {
			rows[i].rate = 0
			for side := c.firstSide(); side < 2; side++ {
				rows[i].rate += direction[c.Bodies[side]].dot(&rows[i].Jacobian[side])
			}
		}
		rows = rows[c.Points+c.Grips:]
	}
	share := p.search(p.dot(&direction, excess), p.dot(&direction, y), p.dot(&direction, &direction))
	p.add(y, &direction, share)
	for i := range p.Rows {
		p.Rows[i].Speed, p.Rows[i].rate = p.Rows[i].Speed+float64(share*p.Rows[i].rate), 0
	}
}

// differentiate makes the matrix −dF/dy. With z for the friction that a contact would need to stick, and N for its load:
//
//	dλ = −ρ du                                       for a point that presses, and for friction that sticks
//	dλ = −ρ (μN/|z|) (du − ẑ ẑ·du) + μ ẑ dN          for friction that slides
func (p *Problem) differentiate(withLoads bool) {
	p.reset()
	rows := p.Rows
	for _, c := range p.Contacts {
		var pressing, sliding [2]Vector
		var load, square float64
		points, grips := rows[:c.Points], rows[c.Points:][:c.Grips]
		rows = rows[c.Points+c.Grips:]
		for i := range points {
			if r := &points[i]; r.Impulse > 0 {
				p.couple(&c, &r.Jacobian, &r.Jacobian, p.stiffness)
				addPair(&pressing, &r.Jacobian, c.Friction)
				load += r.Impulse
			}
		}
		if load*c.Friction == 0 {
			continue
		}
		for i := range grips {
			z := p.unbounded(&grips[i], 0)
			addPair(&sliding, &grips[i].Jacobian, z)
			square += float64(z * z)
		}
		length := math.Sqrt(square)
		scale := min(load*c.Friction/length, 1)
		for i := range grips {
			p.couple(&c, &grips[i].Jacobian, &grips[i].Jacobian, p.stiffness*scale)
		}
		if !withLoads {
			pressing = [2]Vector{}
		}
		if scale < 1 {
			addPair(&pressing, &sliding, -scale/length)
			p.couple(&c, &sliding, &pressing, p.stiffness/length)
		}
	}
}

func addPair(to, from *[2]Vector, by float64) {
	to[0].add(&from[0], by)
	to[1].add(&from[1], by)
}

// couple adds a bᵀ, times a number, to the blocks of a contact's bodies.
func (p *Problem) couple(c *Contact, a, b *[2]Vector, by float64) {
	for i := c.firstSide(); i < 2; i++ {
		for j := c.firstSide(); j < 2; j++ {
			p.addProduct(c.Bodies[i], c.Bodies[j], &a[i], &b[j], by)
		}
	}
}

// search returns the share of a direction d, up to all of it, at which d·F has about vanished. It is given d·F, d·y and d·d at the
// start, and leaves the impulses at that share. It is regula falsi, in the Illinois form.
func (p *Problem) search(first, along, square float64) (share float64) {
	const enough, leastShare, mostTries = 0.1, 0.1, 30
	ends, values, last := [2]float64{0, 1}, [2]float64{first, 0}, -1
	for try, share := 0, 1.0; ; try++ {
		value, end := p.respond(share)-along-float64(share*square), 1
		if value > 0 {
			end = 0
		}
		if math.Abs(value) < enough*first || try == 0 && end == 0 || try == mostTries {
			return share
		}
		if ends[end], values[end] = share, value; end == last {
			values[1-end] /= 2
		}
		share, last = ends[0]+float64((ends[1]-ends[0])*max(values[0]/(values[0]-values[1]), leastShare)), end
	}
}
