package solver

import (
	"github.com/skerry-physics/skerry/internal/parallel/trace"
	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/internal/world/state"
	"github.com/skerry-physics/skerry/islands"
)

// contactRows is a pool's rows for contacts, and for the blows of joints.
type contactRows struct {
	arena  arena
	byPlan []contactRun // each run's, at the place of its first block
}

type contactRun struct {
	ones     []soa.Contact1
	twos     []soa.Contact2
	fours    []soa.Contact4
	rollings []soa.Rolling
	tallies  []soa.Tally
	impacts  []soa.Impact
	blows    []soa.Blow // of a run of joints
}

// fitContacts finds room for the rows.
func (p *pool) fitContacts() {
	p.byPlan = soa.Resized(p.byPlan, len(p.batch.Plans))
	if p.arena.rewind(); p.team == nil {
		p.takeContacts(&p.arena, p.batch.Runs)
		return
	}
	p.team.rows = state.Extended(p.team.rows, p.batch.Regions)
	p.share(phase{over: rowsOfContacts}, islands.OverBodies)
}

func (p *pool) takeContacts(from *arena, runs []islands.Run) {
	for _, run := range runs {
		if !run.Rows.IsContact() {
			continue
		}
		taken, blocks := &p.byPlan[run.Plan], soa.Blocks(int(run.Count))
		switch run.Rows {
		case state.OnePoint:
			taken.ones = takeBlocks[soa.Contact1](from, &p.stock, blocks)
		case state.TwoPoints:
			taken.twos = takeBlocks[soa.Contact2](from, &p.stock, blocks)
		default:
			taken.fours = takeBlocks[soa.Contact4](from, &p.stock, blocks)
		}
		if p.Uses.Extras {
			taken.rollings = takeBlocks[soa.Rolling](from, &p.stock, blocks)
		}
		if p.tallied {
			taken.tallies = takeBlocks[soa.Tally](from, &p.stock, blocks)
		}
	}
}

func (p *pool) visitContacts(pass pass, b backend, run islands.Run) {
	switch taken := &p.byPlan[run.Plan]; run.Rows {
	case state.OnePoint:
		onePoint.visit(p, pass, b, run, taken.ones)
	case state.TwoPoints:
		twoPoints.visit(p, pass, b, run, taken.twos)
	default:
		fourPoints.visit(p, pass, b, run, taken.fours)
		p.visitStacks(pass, b, run, taken.fours)
	}
}

func (k *contactKernels[C]) visit(p *pool, pass pass, b backend, run islands.Run, contacts []C) {
	count, step, plans, taken := int(run.Count), &p.Step, p.batch.Plans[run.Plan:], &p.byPlan[run.Plan]
	trace.Span(p.Tracer, trace.Write, contacts)
	switch pass {
	case prepare:
		k.prepare(b, count, plans, contacts, *p.Manifolds, *p.Motion, p.inertias, p.velocities, p.stacks, step)
		if p.tallied {
			k.prepareTallies(b, count, plans, contacts, taken.tallies, *p.Motion, p.gains, step)
		}
		if p.impacts.possible && anyLane(contacts, count, k.mayHit) {
			p.impacts.foreseen.Store(true)
		}
	case prepareExtras:
		k.prepareExtras(b, count, plans, contacts, taken.rollings, *p.Extras, p.velocities, step, *p.Manifolds)
	case prepareImpacts:
		k.prepareImpacts(b, count, plans, contacts, taken.impacts, *p.Manifolds, p.gains, step)
		if !p.tallied {
			k.prepareTallies(b, count, plans, contacts, taken.tallies, *p.Motion, p.gains, step)
		}
	case findImpacts:
		k.findImpacts(b, count, contacts, taken.impacts, p.impacts.starts, p.activities, &p.impacts.round, step)
		if p.front.listed && anyLane(taken.impacts, count, switched) {
			p.front.listed = false
		}
	case strike:
		k.strike(b, count, contacts, taken.impacts, p.impacts.starts, p.struck, p.activities, &p.impacts.round, step)
	case endImpacts:
		k.endImpacts(b, count, contacts, taken.impacts, taken.tallies, p.changes)
	case spring:
		k.spring(b, count, contacts, p.velocities, step)
	case relax:
		k.relax(b, count, contacts, p.velocities, step)
	case iterate:
		k.iterate(b, count, contacts, p.velocities, step)
	case roll:
		k.roll(b, count, contacts, taken.rollings, p.velocities)
	case push:
		k.push(b, count, contacts, taken.tallies, p.deltas, step)
	case store:
		k.store(b, count, plans, contacts, *p.Manifolds, p.stacks, step)
		if !p.batch.Strained.Load() && anyLane(contacts, count, k.exceeded) {
			p.batch.Strained.Store(true)
		}
		if p.Uses.Extras {
			b.StoreExtras(count, plans, taken.rollings, *p.Extras, step)
		}
		if p.Uses.Reports {
			k.report(b, count, plans, contacts, taken.tallies, *p.Reactions)
		}
	}
	if p.Uses.Reports && (pass == relax || pass == iterate && p.lastIteration) {
		k.tally(b, count, contacts, taken.tallies)
	}
}

func switched(impact *soa.Impact) *soa.Ints { return &impact.Switched }

// anyLane reports whether a flag is set for any of so many contacts.
func anyLane[C any](contacts []C, count int, flag func(*C) *soa.Ints) bool {
	var set int32
	for block := 0; count > 0; block, count = block+1, count-soa.Width {
		flags := flag(&contacts[block])
		if count < soa.Width {
			clear(flags[count:])
		}
		set |= flags.Union()
	}
	return set != 0
}
