package solver

import (
	"cmp"
	"math"
	"slices"

	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/internal/world/state"
	"github.com/skerry-physics/skerry/islands"
	"github.com/skerry-physics/skerry/solver/internal/coulomb"
)

// A heavy body that lands on one a hundred times lighter takes thousands of rounds, and so does a body that hits many contacts with
// nearly one normal. So a knot, which is a few bodies that are still pressing on each other after some rounds, is solved at
// once by package coulomb. The rounds go on from its answer, or from where they were if it has none. They still decide when
// the hit is over, and bring in whatever else it reaches.

// knots is a pool's memory for that.
type knots struct {
	strands []strand
	leaders []int32 // by row: a forest, whose trees are the knots. A root has its number of bodies, negated.
	bodies  []knotBody
	problem *coulomb.Problem // nil until there is one
}

// A strand is a contact that the last round has visited.
type strand struct {
	run, index, seat int32 // as in party
	rows             [2]int32
	key              int32 // its knot, and then the place of its body B in that
}

const (
	mostStrands = 48 // in a knot
	// Most hits are over within patience rounds, and before that only a body on its own is worth solving.
	patience = 31
	// A knot of n bodies costs about knotCost·n² rounds. It has as many to go as it has had, or roundsPerRatio for each
	// time that one of its masses goes into another.
	knotCost, roundsPerRatio = 10, 3
)

// knotsAreDue reports whether knots are looked for after the round that has just ended.
func (p *pool) knotsAreDue() bool {
	switch p.impacts.round.OfWave {
	case 15, patience, 63, 127, 255, 511, 1023: // in none of which contacts leap
		return true
	}
	return false
}

// solveKnots takes the contacts that have seats or, if none has, all the batch's. It reports whether it has changed any.
func (p *pool) solveKnots() (solved bool) {
	k := &p.knots
	k.strands, k.leaders = k.strands[:0], soa.Resized(k.leaders, len(p.activities))
	for row := range k.leaders {
		k.leaders[row] = -1
	}
	for _, index := range p.front.seats {
		party := &p.front.parties[index]
		p.listStrand(strand{run: party.run, index: party.index, seat: party.seat})
	}
	for i := 0; i < len(p.batch.Runs) && len(p.front.seats) == 0; i++ {
		for run, index := p.batch.Runs[i], int32(0); run.Rows.IsContact() && index < run.Count; index++ {
			p.listStrand(strand{run: int32(i), index: index, seat: state.None})
		}
	}
	for i := range k.strands {
		k.strands[i].key = k.leaderOf(k.strands[i].rows[1])
	}
	most := int32(coulomb.MostBodies)
	if p.impacts.round.OfWave < patience {
		most = 1
	}
	k.strands = slices.DeleteFunc(k.strands, func(s strand) bool {
		return -k.leaders[s.key] > most || p.givesWay(s.rows[0]) && k.leaderOf(s.rows[0]) != s.key
	})
	slices.SortFunc(k.strands, func(a, b strand) int { return int(a.key - b.key) })
	for rest, count := k.strands, 0; len(rest) > 0; rest, count = rest[count:], 0 {
		for count < len(rest) && rest[count].key == rest[0].key {
			count++
		}
		if strands := rest[:count]; p.listBodies(strands) {
			if hit, ordered := p.orderKnot(strands); ordered {
				solved = p.solveKnot(strands, hit) || solved
			}
		}
	}
	return solved
}

// listStrand lists a contact if it is one. With an impulse, it ties its bodies together.
func (p *pool) listStrand(s strand) {
	impact, lane := p.impactOf(s)
	if impact.Visited[lane] != p.impacts.round.Number {
		return
	}
	k, run, pressed := &p.knots, p.batch.Runs[s.run], false
	for point := range run.Rows.Points() {
		pressed = pressed || impact.Normals[point][lane] > 0
	}
	plan := &p.batch.Plans[run.Plan+s.index/soa.Width]
	if s.rows = [2]int32{plan.A[s.index%soa.Width], plan.B[s.index%soa.Width]}; pressed && p.givesWay(s.rows[0]) {
		k.tie(k.leaderOf(s.rows[0]), k.leaderOf(s.rows[1]))
	}
	k.strands = append(k.strands, s)
}

// givesWay reports whether a row is that of a dynamic body, or of a hub's copy.
func (p *pool) givesWay(row int32) bool {
	return row >= 0 && (int(row) < islands.FirstRow+p.batch.Dynamic || int(row) >= islands.FirstRow+len(p.batch.Bodies))
}

func (k *knots) leaderOf(row int32) int32 {
	for k.leaders[row] >= 0 {
		row = k.leaders[row]
	}
	return row
}

// tie joins the smaller of two knots to the larger, given their leaders.
func (k *knots) tie(a, b int32) {
	if k.leaders[a] > k.leaders[b] {
		a, b = b, a
	}
	if a != b {
		k.leaders[a], k.leaders[b] = k.leaders[a]+k.leaders[b], a
	}
}

// placeOf returns that of a row among the knot's bodies, or coulomb.Fixed.
func (k *knots) placeOf(row int32) int {
	return slices.IndexFunc(k.bodies, func(b knotBody) bool { return b.row == row })
}

// listBodies lists those of a knot, and reports whether solving it is possible and would pay.
func (p *pool) listBodies(strands []strand) bool {
	k := &p.knots
	k.bodies = k.bodies[:0]
	for _, s := range strands {
		for _, row := range s.rows {
			if !p.givesWay(row) || k.placeOf(row) != coulomb.Fixed {
				continue
			}
			body := int(row - islands.FirstRow)
			if body >= p.batch.Dynamic || p.batch.Roles[body/soa.Width].Jointed[body%soa.Width] != 0 {
				return false
			}
			invMass := p.inertias[row].InvMass
			k.bodies = append(k.bodies, knotBody{row: row, mass: 1 / float64(max(invMass.X, invMass.Y, invMass.Z))})
		}
	}
	lightest, heaviest := k.masses()
	toGo := max(float64(p.impacts.round.OfWave), roundsPerRatio*heaviest/lightest)
	return len(strands) <= mostStrands && !math.IsInf(heaviest, 1) && toGo >= float64(knotCost*len(k.bodies)*len(k.bodies))
}

func (k *knots) masses() (lightest, heaviest float64) {
	lightest = math.Inf(1)
	for i := range k.bodies {
		lightest, heaviest = min(lightest, k.bodies[i].mass), max(heaviest, k.bodies[i].mass)
	}
	return lightest, heaviest
}

// orderKnot puts a knot's bodies and strands in an order that does not depend on the batch. It returns the activity of the first
// body that is still changing and has rounds to spare. It reports false if there is no such body, or no such order.
func (p *pool) orderKnot(strands []strand) (hit soa.Activity, ordered bool) {
	k, round := &p.knots, &p.impacts.round
	byPosition := func(a, b knotBody) int {
		first, second := p.Motion.At(p.batch.Bodies[a.row-islands.FirstRow]).Position, p.Motion.At(p.batch.Bodies[b.row-islands.FirstRow]).Position
		return cmp.Or(cmp.Compare(first.X, second.X), cmp.Compare(first.Y, second.Y), cmp.Compare(first.Z, second.Z))
	}
	slices.SortFunc(k.bodies, byPosition)
	for i, body := range slices.Backward(k.bodies) {
		if i > 0 && byPosition(k.bodies[i-1], body) == 0 {
			return hit, false
		}
		if a := p.activities[body.row]; a.Round == round.Number && a.Rounds > round.OfWave+1 {
			hit, ordered = a, true
		}
	}
	for i := range strands {
		strands[i].key = int32(k.placeOf(strands[i].rows[1]))
	}
	// The strands of one body go in the order in which it meets them.
	slices.SortFunc(strands, func(a, b strand) int { return int(cmp.Or(a.key-b.key, a.run-b.run, a.index-b.index)) })
	return hit, ordered
}
