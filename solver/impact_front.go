package solver

import (
	"github.com/skerry-physics/skerry/internal/cpu"
	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/internal/world/state"
	"github.com/skerry-physics/skerry/islands"
)

// A hit may take hundreds of rounds, in each of which only a few bodies change. Their contacts are scattered over the batch's
// blocks, one or two to each. So when a body first changes, its contacts get seats in a few blocks of their own, whatever their
// number of points, and the rounds go through those alone. Each body still meets its constraints in the same order, and
// with the same arithmetic, so this changes no result.

// front is the part of a batch that a wave of impacts has reached.
type front struct {
	bodies  []frontBody // by row
	parties []party
	levels  []level
	joints  []levelledRun // in the order of their levels
	benches []bench
	seats   []int32 // the parties that have one
	spare   int32   // the first bench that is not in use
	jointed bool    // the wave has reached a joint
	listed  bool    // the parties are those of this wave; never in a team
}

type frontBody struct {
	first   int32 // of its parties, as an arc; or state.None
	depth   int32 // one more than the level of its last constraint
	seated  bool  // all its parties are
	jointed bool
}

// A party is a contact that takes part in the wave if that reaches it. Arc 2i + side leads to party i.
type party struct {
	run, index int32    // in the batch's runs, and in that
	next       [2]int32 // by side: the body's next arc
	level      int32
	seat       int32 // bench × soa.Width + lane, or state.None
}

// A level is constraints that share no body, and that each come after all of lower levels on their own bodies. Idle
// contacts do not count, so there are fewer levels than colours.
type level struct {
	bench int32 // the last that was added, or state.None
}

type levelledRun struct{ run, level int32 }

// A bench is a block of seats, all of one level.
type bench struct {
	contacts []soa.Contact4
	impacts  []soa.Impact
	count    int
	next     int32 // of the same level
}

// suitsFront reports whether seats would pay for a wave that may take so many rounds. Taking one costs a few.
func (p *pool) suitsFront(rounds float32) bool {
	const fewContacts = 8
	return rounds >= soa.UsefulRounds && p.team == nil && len(p.batch.Hubs) == 0 && p.batch.Contacts > fewContacts
}

// strikeFront takes the rounds of a wave.
func (p *pool) strikeFront() {
	f, round := &p.front, &p.impacts.round
	if !f.listed {
		p.findParties()
	}
	for changing := p.seatChanged(); changing > 0; round.OfWave++ {
		p.beginRound()
		if changing = p.strikeLevels(); p.batch.Exact || len(p.mimics.iterated) > 0 {
			p.strikeMimics()
			p.strikeTrees()
			changing = max(changing, p.seatChanged())
		}
		if changing > 0 && p.knotsAreDue() && p.solveKnots() {
			p.seatChanged()
		}
		if len(f.seats) > soa.Width && 4*changing < len(f.seats) { // the wave has died down, but for a few places
			p.leaveSeats()
			p.seatChanged()
		}
	}
	p.leaveSeats()
}

// findParties lists the contacts that can take part in this wave by body, and gives those and the runs of joints their levels.
func (p *pool) findParties() {
	f := &p.front
	f.bodies, f.parties, f.levels, f.joints = soa.Resized(f.bodies, len(p.activities)), f.parties[:0], f.levels[:0], f.joints[:0]
	for row := range f.bodies {
		f.bodies[row] = frontBody{first: state.None}
	}
	deepest := int32(0)
	f.listed = true
	for i, run := range p.batch.Runs {
		if !run.Rows.IsContact() {
			deepest = max(deepest, p.levelJoints(int32(i)))
			continue
		}
		for index := range run.Count {
			block, lane := uint32(index)/soa.Width, uint32(index)%soa.Width
			if p.byPlan[run.Plan].impacts[block].TakesPart[lane] == 0 {
				continue
			}
			plan := &p.batch.Plans[uint32(run.Plan)+block]
			f.bodies[0] = frontBody{} // static bodies share this row
			a, b, arc := &f.bodies[rowOrZero(plan.A[lane])], &f.bodies[plan.B[lane]], int32(2*len(f.parties))
			level := max(a.depth, b.depth)
			f.parties = append(f.parties, party{int32(i), index, [2]int32{a.first, b.first}, level, state.None})
			a.first, a.depth, b.first, b.depth, deepest = arc, level+1, arc+1, level+1, max(deepest, level)
		}
	}
	for range deepest + 1 {
		f.levels = append(f.levels, level{state.None})
	}
}

// levelJoints gives a run of joints a level, which it returns. They stay in their own blocks.
func (p *pool) levelJoints(index int32) (level int32) {
	f, run := &p.front, p.batch.Runs[index]
	if last := len(f.joints) - 1; last >= 0 {
		level = f.joints[last].level
	}
	f.bodies[0] = frontBody{}
	p.eachRowOf(run, func(row int32) { level = max(level, f.bodies[row].depth) })
	p.eachRowOf(run, func(row int32) { f.bodies[row].depth, f.bodies[row].jointed = level+1, true })
	f.joints = append(f.joints, levelledRun{index, level})
	return level
}

func (p *pool) eachRowOf(run islands.Run, visit func(row int32)) {
	for i := range uint32(run.Count) {
		plan := &p.batch.Plans[uint32(run.Plan)+i/soa.Width]
		visit(rowOrZero(plan.A[i%soa.Width]))
		visit(rowOrZero(plan.B[i%soa.Width]))
	}
}

// rowOrZero returns the row that a body reads, which for a static one never changes. It takes no branch.
func rowOrZero(row int32) int32 { return row &^ (row >> 31) }

// strikeLevels is one round. It returns the number of constraints that have a body which has changed in it.
func (p *pool) strikeLevels() (changing int) {
	f, round, joints := &p.front, &p.impacts.round, p.front.joints
	for number := range int32(len(f.levels)) {
		for index := f.levels[number].bench; index != state.None; index = f.benches[index].next {
			b := &f.benches[index]
			p.Backend.SolveImpacts4(b.count, b.contacts, b.impacts, p.impacts.starts, p.struck, p.activities, round, &p.Step)
			changing += p.follow(&b.contacts[0].A, &b.contacts[0].B, b.count)
		}
		for ; len(joints) > 0 && joints[0].level == number; joints = joints[1:] {
			if f.jointed {
				changing += p.strikeJoints(p.batch.Runs[joints[0].run])
			}
		}
	}
	return changing
}

func (p *pool) strikeJoints(run islands.Run) (changing int) {
	p.visitJoints(strike, p.Backend, run)
	for block, left := run.Plan, int(run.Count); left > 0; block, left = block+1, left-soa.Width {
		changing += p.follow(&p.batch.Plans[block].A, &p.batch.Plans[block].B, min(left, soa.Width))
	}
	return changing
}

// follow takes in the bodies that some constraints have just changed, and returns how many of those have one.
func (p *pool) follow(rowsA, rowsB *soa.Ints, count int) (changing int) {
	activities, bodies, number := p.activities, p.front.bodies, p.impacts.round.Number
	for lane, b := range rowsB[:count] {
		a, b := rowOrZero(rowsA[lane]), rowOrZero(b)
		changedA, changedB := cpu.OneIf(activities[a].Round == number), cpu.OneIf(activities[b].Round == number)
		changing += changedA | changedB
		if changedA&^cpu.OneIf(bodies[a].seated) != 0 {
			p.seatBody(a)
		}
		if changedB&^cpu.OneIf(bodies[b].seated) != 0 {
			p.seatBody(b)
		}
	}
	return changing
}

// seatChanged takes in all the bodies that have changed in this round, and returns their number.
func (p *pool) seatChanged() (count int) {
	for row := range p.activities {
		if p.activities[row].Round == p.impacts.round.Number {
			if count++; !p.front.bodies[row].seated {
				p.seatBody(int32(row))
			}
		}
	}
	return count
}

func (p *pool) seatBody(row int32) {
	f := &p.front
	body := &f.bodies[row]
	body.seated, f.jointed = true, f.jointed || body.jointed
	for arc := body.first; arc != state.None; arc = f.parties[arc/2].next[arc%2] {
		if party := &f.parties[arc/2]; party.seat == state.None {
			party.seat, f.seats = p.takeSeat(party.level), append(f.seats, arc/2)
			p.sitDown(party)
		}
	}
}

func (p *pool) takeSeat(number int32) (seat int32) {
	f := &p.front
	last := &f.levels[number].bench
	if *last == state.None || f.benches[*last].count == soa.Width {
		if int(f.spare) == len(f.benches) {
			f.benches = append(f.benches, bench{contacts: takeBlocks[soa.Contact4](&p.arena, &p.stock, 1), impacts: takeBlocks[soa.Impact](&p.arena, &p.stock, 1)})
		}
		f.benches[f.spare].count, f.benches[f.spare].next = 0, *last
		*last, f.spare = f.spare, f.spare+1
	}
	f.benches[*last].count++
	return *last*soa.Width + int32(f.benches[*last].count-1)
}

// leaveSeats hands what the rounds have done back to the contacts' own rows.
func (p *pool) leaveSeats() {
	f := &p.front
	for _, index := range f.seats {
		party := &f.parties[index]
		p.standUp(party)
		party.seat, f.levels[party.level].bench = state.None, state.None
	}
	for row := range f.bodies {
		f.bodies[row].seated = false
	}
	f.seats, f.spare, f.jointed = f.seats[:0], 0, false
}
