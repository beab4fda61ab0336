package solver

import (
	"github.com/skerry-physics/skerry/internal/cpu"
	"github.com/skerry-physics/skerry/internal/parallel/loop"
	"github.com/skerry-physics/skerry/internal/parallel/sched"
	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/islands"
)

// team is the workers that solve one batch together. Its leader goes through the passes as a lone worker would, but
// queues them as phases, and has them done only when it needs their outcome. As a rule that is twice in a tick.
type team struct {
	loop.Team
	pool     pool
	phases   []phase
	rows     []arena // by region, so that they stay in its worker's cache however the runs change
	leadTask func(slot int)
}

// phase is a pass over a range of items, of which each region takes its share.
type phase struct {
	over       items
	pass       pass
	first, end int32
}

type items uint8

const (
	someBodies items = iota
	someChunks       // of one colour
	allChunks
	someNodes // runs of one depth
	someSquads
	rowsOfContacts
)

// formTeam gives a batch that has several regions a team, and lists its seats.
func (s *Solver) formTeam(batch *islands.Batch, number int) {
	t := s.team(number)
	t.Form(s.Executor, batch.Regions)
	t.pool.batch, t.phases = batch, t.phases[:0]
	for region := range batch.Regions {
		s.addTask(task{team: t, region: region}, s.schedule.HomeOf(batch, region))
	}
}

// team returns one that exists, or the next.
func (s *Solver) team(number int) *team {
	if number < len(s.teams) {
		return s.teams[number]
	}
	t := new(team)
	t.pool.Solver, t.pool.Scratch, t.pool.team = s, new(Scratch), t
	t.Task, t.leadTask = t.doPhase, func(slot int) { t.pool.solve(t.pool.batch, slot) }
	s.teams = append(s.teams, t)
	return t
}

// share hands a phase to the team. kind is as for [islands.Batch.Waits].
func (p *pool) share(next phase, kind int) {
	var waits []sched.Set
	if p.runsAhead {
		waits = p.batch.Waits(kind)
	}
	p.team.phases = append(p.team.phases, next)
	if p.team.Queue(waits); !p.runsAhead {
		p.catchUp()
	}
}

// catchUp returns once all the passes so far are done.
func (p *pool) catchUp() {
	if p.team != nil {
		p.team.Finish()
		p.team.phases = p.team.phases[:0]
	}
}

func (t *team) doPhase(index, region, slot int) {
	p, batch := &t.pool, t.pool.batch
	switch phase := t.phases[index]; phase.over {
	case someBodies:
		for _, bodies := range batch.BodiesOf(int(phase.first), int(phase.end), region) {
			p.visitBodies(phase.pass, bodies[0], bodies[1], slot)
		}
	case someChunks:
		p.visitRegion(phase.pass, batch.RunsOf(batch.ChunksOf(phase.first, phase.end, region)))
	case allChunks:
		for _, colour := range batch.Colours {
			p.visit(phase.pass, p.Backend, batch.RunsOf(batch.ChunksOf(colour.First, colour.End, region)))
		}
	case someNodes:
		for run, end := batch.ChunksOf(phase.first, phase.end, region); run < end; run++ {
			p.doNodes(int(run))
		}
	case someSquads:
		for i, end := batch.ChunksOf(phase.first, phase.end, region); i < end; i++ {
			p.visitSquad(p, &p.squads[i])
		}
	case rowsOfContacts:
		rows := &t.rows[region]
		if region == 0 { // the pool has some that would lie idle
			rows = &p.arena
		}
		rows.rewind()
		for _, colour := range batch.Colours {
			p.takeContacts(rows, batch.RunsOf(batch.ChunksOf(colour.First, colour.End, region)))
		}
	}
}

// visitRegion asks for a run's bodies on the border all at once. Left to the kernels, they would come from the
// neighbours' caches a few at a time.
func (p *pool) visitRegion(pass pass, runs []islands.Run) {
	velocities := p.changedBy(pass)
	for i, run := range runs {
		for block, left := run.Plan, int(run.Count); left > 0; block, left = block+1, left-soa.Width {
			if plan := &p.batch.Plans[block]; p.batch.OnBorder[block] {
				cpu.ClaimRows(velocities, plan.A[:min(left, soa.Width)])
				cpu.ClaimRows(velocities, plan.B[:min(left, soa.Width)])
			}
		}
		p.visit(pass, p.Backend, runs[i:i+1])
	}
}
