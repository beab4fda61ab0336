package solver

import (
	"github.com/skerry-physics/skerry/internal/rows"
	"github.com/skerry-physics/skerry/internal/state"
	"github.com/skerry-physics/skerry/islands"
	"github.com/skerry-physics/skerry/kernels"
)

// contactRows is a pool's rows for contacts.
type contactRows struct {
	contacts  arena[rows.Contact]
	frictions arena[rows.Friction]
	rollings  arena[rows.Rolling]
	impacts   arena[rows.Impact]
	byPlan    []contactRun // each run's, at the place of its first block
}

type contactRun struct {
	contacts  []rows.Contact
	frictions []rows.Friction
	rollings  []rows.Rolling
	impacts   []rows.Impact
}

func (p *pool) fitContacts() {
	p.contacts.reset()
	p.frictions.reset()
	p.rollings.reset()
	p.impacts.reset()
	p.byPlan = rows.Resized(p.byPlan, len(p.batch.Plans))
	for _, run := range p.batch.Runs {
		if !run.Rows.IsContact() {
			continue
		}
		taken, blocks := &p.byPlan[run.Plan], rows.Blocks(int(run.Count))
		taken.contacts, taken.frictions = p.contacts.take(blocks), p.frictions.take(blocks)
		if p.Uses.Extras {
			taken.rollings = p.rollings.take(blocks)
		}
		if p.tallies || p.settings.Split {
			taken.impacts = p.impacts.take(blocks)
		}
	}
}

// byPoints picks the kernel for manifolds of one, two or four points.
func byPoints[Kernel any](kind state.Rows, one, two, four Kernel) Kernel {
	switch kind {
	case state.OnePoint:
		return one
	case state.TwoPoints:
		return two
	}
	return four
}

type backend = kernels.Backend

func (p *pool) visitContacts(pass pass, b backend, run islands.Run) {
	kind, count, step := run.Rows, int(run.Count), &p.Step
	taken := &p.byPlan[run.Plan]
	plans, contacts, frictions := p.batch.Plans[run.Plan:], taken.contacts, taken.frictions
	switch pass {
	case prepare:
		byPoints(kind, backend.PrepareContacts1, backend.PrepareContacts2, backend.PrepareContacts4)(
			b, count, plans, contacts, frictions, p.Manifolds, p.Motion, p.inertias, p.velocities, step)
		if p.tallies || p.settings.Split {
			byPoints(kind, backend.PrepareImpacts1, backend.PrepareImpacts2, backend.PrepareImpacts4)(
				b, count, plans, contacts, taken.impacts, p.Manifolds, p.Motion, p.inertias, step)
		}
	case prepareExtras:
		b.PrepareExtras(count, plans, contacts, frictions, taken.rollings, p.Extras, p.inertias, p.velocities, step)
	case spring:
		byPoints(kind, backend.SolveContacts1, backend.SolveContacts2, backend.SolveContacts4)(b, count, contacts, p.velocities, step)
	case relax:
		byPoints(kind, backend.RelaxContacts1, backend.RelaxContacts2, backend.RelaxContacts4)(b, count, contacts, frictions, p.velocities, p.shifts, step)
	case iterate:
		byPoints(kind, backend.IterateContacts1, backend.IterateContacts2, backend.IterateContacts4)(b, count, contacts, frictions, p.velocities, step)
	case roll:
		byPoints(kind, backend.RollContacts1, backend.RollContacts2, backend.RollContacts4)(b, count, contacts, taken.rollings, p.velocities)
	case push:
		byPoints(kind, backend.PushContacts1, backend.PushContacts2, backend.PushContacts4)(b, count, contacts, taken.impacts, p.shifts, step)
	case store:
		byPoints(kind, backend.StoreContacts1, backend.StoreContacts2, backend.StoreContacts4)(b, count, plans, contacts, frictions, p.Manifolds, step)
		if p.Uses.Extras {
			b.StoreExtras(count, plans, taken.rollings, p.Extras, step)
		}
	case report:
		byPoints(kind, backend.ReportContacts1, backend.ReportContacts2, backend.ReportContacts4)(b, count, plans, taken.impacts, p.Reactions)
	case bounce:
		byPoints(kind, backend.BounceContacts1, backend.BounceContacts2, backend.BounceContacts4)(b, count, contacts, taken.impacts, p.velocities)
	}
	if p.tallies && (pass == relax || pass == iterate && p.lastIteration) {
		byPoints(kind, backend.TallyContacts1, backend.TallyContacts2, backend.TallyContacts4)(b, count, contacts, frictions, taken.impacts)
	}
}
