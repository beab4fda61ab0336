package solver

import (
	"math"

	"github.com/skerry-physics/skerry/internal/geometry/math64"
	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/internal/world/state"
	"github.com/skerry-physics/skerry/solver/internal/coulomb"
)

// This file takes a knot from the kernels' blocks to package coulomb, and back.

type knotBody struct {
	row  int32
	mass float64 // kg, along its freest axis
	// Its inverse mass and inertia are each L Lᵀ, with a diagonal L for the first and a triangular one for the second.
	linear  math64.Vec
	angular math64.Matrix
}

// knotShare is the share of a hit's tolerance that a knot is solved to.
const knotShare = 0.25

func (p *pool) solveKnot(strands []strand, hit soa.Activity) (solved bool) {
	k := &p.knots
	if k.problem == nil {
		k.problem = &coulomb.Problem{Contacts: make([]coulomb.Contact, 0, mostStrands), Rows: make([]coulomb.Row, 0, 4*mostStrands)}
	}
	q := k.problem
	q.Rows, q.Contacts = q.Rows[:0], q.Contacts[:0]
	for i := range k.bodies {
		k.bodies[i].factor(&p.inertias[k.bodies[i].row])
	}
	for _, s := range strands {
		p.addStrand(s)
	}
	lightest, heaviest := k.masses()
	changes, solved := q.Solve(len(k.bodies), lightest, heaviest, knotShare*float64(hit.Tolerance))
	if !solved {
		return false
	}
	rows := q.Rows
	for i, c := range q.Contacts {
		impact, lane := p.impactOf(strands[i])
		for j := range c.Points {
			impact.Normals[j][lane] = float32(rows[j].Impulse)
		}
		for j := range c.Grips {
			impact.Friction.Impulses[j][lane] = float32(rows[c.Points+j].Impulse)
		}
		impact.Ratio[lane], rows = 0, rows[c.Points+c.Grips:]
	}
	for i, b := range k.bodies {
		v, change := &p.struck[b.row], changes[i][:]
		v.Linear = v.Linear.Add(b.linear.Mul(math64.From([3]float64(change))).Narrow())
		v.Angular = v.Angular.Add(b.angular.Apply(math64.From([3]float64(change[3:]))).Narrow())
		p.activities[b.row] = hit
	}
	return true
}

// factor is Cholesky's method, with an empty column for an axis that is locked.
func (b *knotBody) factor(inertia *soa.Inertia) {
	w, mass := &inertia.InvInertia, math64.Widen(inertia.InvMass)
	b.linear = math64.Vec{X: math.Sqrt(mass.X), Y: math.Sqrt(mass.Y), Z: math.Sqrt(mass.Z)}
	column := func(rest math64.Vec, pivot float64, whole float32) math64.Vec {
		const rounding = 1e-7
		if pivot <= rounding*float64(whole) {
			return math64.Vec{}
		}
		return rest.Scale(1 / math.Sqrt(pivot))
	}
	x := column(math64.Vec{X: float64(w.XX), Y: float64(w.XY), Z: float64(w.XZ)}, float64(w.XX), w.XX)
	y := math64.Vec{X: float64(w.XY), Y: float64(w.YY), Z: float64(w.YZ)}.Sub(x.Scale(x.Y))
	y = column(y, y.Y, w.YY)
	z := math64.Vec{X: float64(w.XZ), Y: float64(w.YZ), Z: float64(w.ZZ)}.Sub(x.Scale(x.Z)).Sub(y.Scale(y.Z))
	b.angular = math64.Matrix{X: x, Y: y, Z: column(z, z.Z, w.ZZ)}
}

// scaled returns Lᵀ times an impulse.
func (b *knotBody) scaled(linear, angular math64.Vec) coulomb.Vector {
	l := b.linear.Mul(linear)
	return coulomb.Vector{l.X, l.Y, l.Z, b.angular.X.Dot(angular), b.angular.Y.Dot(angular), b.angular.Z.Dot(angular)}
}

func (p *pool) impactOf(s strand) (impact *soa.Impact, lane int) {
	if s.seat != state.None {
		return &p.front.benches[s.seat/soa.Width].impacts[0], int(s.seat % soa.Width)
	}
	return &p.byPlan[p.batch.Runs[s.run].Plan].impacts[s.index/soa.Width], int(s.index % soa.Width)
}

// contactOf returns the block that goes with impactOf. A single point has no patch.
func (p *pool) contactOf(s strand) (*soa.Contact, *soa.Patch, []soa.PatchPoint) {
	run, block := p.batch.Runs[s.run], s.index/soa.Width
	switch own := &p.byPlan[run.Plan]; {
	case s.seat != state.None && run.Rows == state.OnePoint:
		return &p.front.benches[s.seat/soa.Width].contacts[0].Contact, nil, nil
	case s.seat != state.None:
		c := &p.front.benches[s.seat/soa.Width].contacts[0]
		return &c.Contact, &c.Patch, c.Points[:run.Rows.Points()]
	case run.Rows == state.OnePoint:
		return &own.ones[block].Contact, nil, nil
	case run.Rows == state.TwoPoints:
		return &own.twos[block].Contact, &own.twos[block].Patch, own.twos[block].Points[:]
	default:
		return &own.fours[block].Contact, &own.fours[block].Patch, own.fours[block].Points[:]
	}
}

// addStrand adds the rows of kernels/dynamics/contact.go and friction.go to the problem.
func (p *pool) addStrand(s strand) {
	k, q := &p.knots, p.knots.problem
	c, patch, points := p.contactOf(s)
	impact, lane := p.impactOf(s)
	at := func(v *soa.Vec) math64.Vec { return math64.Widen(v.At(lane)) }
	contact := coulomb.Contact{Bodies: [2]int{k.placeOf(s.rows[0]), k.placeOf(s.rows[1])}, Friction: float64(c.Friction.Coefficient[lane])}
	add := func(count *int, along, about math64.Vec, bias, impulse float32) {
		q.Rows, *count = append(q.Rows, coulomb.Row{Speed: float64(bias), Impulse: float64(impulse)}), *count+1
		row := &q.Rows[len(q.Rows)-1]
		for side, arm := range [2]*soa.Vec{&c.ArmA, &c.ArmB} {
			sign, v := float64(2*side-1), &p.struck[rowOrZero(s.rows[side])]
			linear, angular := along.Scale(sign), at(arm).Cross(along).Add(about).Scale(sign)
			row.Speed += linear.Dot(math64.Widen(v.Linear)) + angular.Dot(math64.Widen(v.Angular))
			if place := contact.Bodies[side]; place != coulomb.Fixed {
				row.Jacobian[side] = k.bodies[place].scaled(linear, angular)
			}
		}
	}
	normal, tangents, none := at(&c.Normal), [2]math64.Vec{at(&c.Tangents[0]), at(&c.Tangents[1])}, math64.Vec{}
	if patch == nil {
		add(&contact.Points, normal, none, impact.Biases[0][lane], impact.Normals[0][lane])
	}
	for i := range points {
		if point := &points[i]; i < 3 || point.EffectiveMass[lane] > 0 { // or else it is absent
			tilt := tangents[0].Scale(float64(point.Levers[0][lane])).Add(tangents[1].Scale(float64(point.Levers[1][lane])))
			add(&contact.Points, normal, tilt, impact.Biases[i][lane], impact.Normals[i][lane])
		}
	}
	for i, tangent := range tangents {
		add(&contact.Grips, tangent, none, -c.Friction.Target[i][lane], impact.Friction.Impulses[i][lane])
	}
	if patch != nil {
		add(&contact.Grips, none, normal.Scale(float64(patch.TwistRadius[lane])), 0, impact.Friction.Impulses[2][lane])
	}
	q.Contacts = append(q.Contacts, contact)
}
