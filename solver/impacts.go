package solver

import (
	"cmp"
	"sync/atomic"

	"github.com/skerry-physics/skerry/internal/geometry/math32"
	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/islands"
)

// impacts is how far a pool has come with the hits that are solved in rounds. kernels/dynamics/impact.go says why.
type impacts struct {
	possible bool        // the batch can have any
	foreseen atomic.Bool // a contact may hit in this tick
	round    soa.Round
	starts   []soa.Twist // the velocities as the wave began
}

// impactRows is a pool's rows for them, by body.
type impactRows struct {
	struck     []soa.Twist // velocities during the rounds
	between    []soa.Twist // those between two waves
	changes    []soa.Twist // what rigid rows have added to those
	activities []soa.Activity
	front      front
	knots      knots
}

func (p *pool) fitImpacts() {
	p.impacts.possible = p.batch.Contacts > 0 && (p.Uses.Bounce || len(p.batch.Islands) > 1 || p.batch.Size() <= islands.ImpactVisits/soa.UsefulRounds)
	p.impacts.foreseen.Store(false)
}

// beginImpacts takes the memory that few batches need, once it is known that this one does.
func (p *pool) beginImpacts() {
	if p.impacts.possible {
		p.catchUp()
	}
	if !p.impacts.foreseen.Load() {
		return
	}
	for _, run := range p.batch.Runs {
		switch taken, blocks := &p.byPlan[run.Plan], soa.Blocks(int(run.Count)); {
		case run.Rows.IsContact():
			if taken.impacts = takeBlocks[soa.Impact](&p.arena, &p.stock, blocks); !p.tallied {
				taken.tallies = takeBlocks[soa.Tally](&p.arena, &p.stock, blocks)
			}
		case run.Rows.IsJoint():
			taken.blows = takeBlocks[soa.Blow](&p.arena, &p.stock, blocks)
			clear(taken.blows)
		}
	}
	n := len(p.velocities)
	p.struck, p.changes, p.activities = soa.Resized(p.struck, n), soa.Resized(p.changes, n), soa.Resized(p.activities, n)
	p.between = soa.Resized(p.between, n)
	clear(p.activities)
	p.front.benches, p.front.listed = p.front.benches[:0], false // their blocks were the last batch's
	p.impacts.round = soa.Round{}
	p.eachRun(prepareImpacts)
}

// solveImpacts takes the hits of one substep, wave after wave. They start from the free velocities, which have the
// substep's forces and not yet its warm start.
func (p *pool) solveImpacts() {
	if !p.impacts.foreseen.Load() {
		return
	}
	p.catchUp()
	round, ranAhead := &p.impacts.round, p.runsAhead
	p.runsAhead = false // each round depends on the outcome of the last
	for round.Wave, p.impacts.starts = 0, p.free; ; round.Wave++ {
		round.Number += 2 // no body is still changing from the last wave
		p.eachColour(findImpacts)
		rounds := p.mostRounds()
		if rounds == 0 {
			break
		}
		if p.eachBody(beginWave); round.Wave > 0 {
			p.impacts.starts = p.between
		} else {
			p.watch(p.struck)
		}
		p.solveWave(rounds)
		p.eachColour(endImpacts)
		p.impacts.starts = p.struck
	}
	if round.Wave > 0 {
		p.endTreeImpacts()
		p.eachBody(mergeImpacts)
		p.watch(p.velocities)
	}
	p.runsAhead = ranAhead
}

// solveWave takes at most so many rounds, until no body changes.
func (p *pool) solveWave(rounds float32) {
	round := &p.impacts.round
	if round.OfWave = 1; p.suitsFront(rounds) {
		p.strikeFront()
		return
	}
	for ; round.OfWave <= rounds; round.OfWave, rounds = round.OfWave+1, p.mostRounds() {
		p.beginRound()
		p.eachColour(strike)
		p.strikeMimics()
		if p.strikeTrees(); p.knotsAreDue() {
			p.solveKnots()
		}
	}
}

// beginRound lets contacts leap in every few, which leaves the rest to put right what the leaps have disturbed.
func (p *pool) beginRound() {
	const period, furthest = 4, 20 // rounds
	round := &p.impacts.round
	if round.Number, round.Leap = round.Number+1, 0; int(round.OfWave)%period == 0 {
		round.Leap = furthest
	}
}

// mostRounds returns the most that the hits get which have changed a body in this round, or zero if none has.
func (p *pool) mostRounds() (most float32) {
	for row := range p.activities {
		if a := &p.activities[row]; a.Round == p.impacts.round.Number && a.Rounds > most {
			most = a.Rounds
		}
	}
	return most
}

// isChanging reports whether a body still takes part in the rounds of an impact.
func (p *pool) isChanging(row int32) bool {
	a, round := &p.activities[row], &p.impacts.round
	return round.Number < a.Round+2 && round.OfWave <= a.Rounds
}

// joinRound gives a tree or a mimic the part that a changing body of it has in the round, unless it has joined already with a more
// exacting one. It keeps the highest restitution.
func (p *pool) joinRound(row int32, hit *soa.Activity, joined bool) {
	a := p.activities[row]
	if a.Round = p.impacts.round.Number; !joined {
		*hit = a
	} else if hit.Restitution = max(hit.Restitution, a.Restitution); cmp.Or(cmp.Compare(a.Tolerance, hit.Tolerance), cmp.Compare(hit.Rounds, a.Rounds)) < 0 {
		hit.Tolerance, hit.Rounds = a.Tolerance, a.Rounds
	}
}

// passOn marks a body as changing if a tree or a mimic has changed its velocity enough.
func (p *pool) passOn(row int32, before *soa.Twist, hit *soa.Activity) {
	now, i := &p.struck[row], &p.inertias[row]
	if *now == *before {
		return
	}
	linear, angular := now.Linear.Sub(before.Linear), now.Angular.Sub(before.Angular)
	gyration := math32.Max(math32.Max(i.InvMass.X, i.InvMass.Y), i.InvMass.Z) / math32.Max(math32.Max(i.InvInertia.XX, i.InvInertia.YY), i.InvInertia.ZZ)
	if change := linear.Dot(linear) + float32(angular.Dot(angular)*gyration); change > 0 && change > hit.Tolerance*hit.Tolerance {
		p.activities[row] = *hit
	}
}
