package solver

import (
	"github.com/skerry-physics/skerry/internal/cpu"
	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/islands"
	"github.com/skerry-physics/skerry/kernels"
)

// Steady trees are solved a squad at a time. kernels/dynamics/steady.go has the physics.

// squadRows is a pool's rows for them.
type squadRows struct {
	links  []soa.Link
	squads []squad
	fallen []int32 // the bodies of trees that have turned out not to be steady
}

// squad is one that is being solved.
type squad struct {
	*islands.Squad
	backend backend
	step    *soa.Step
	shape   []islands.Link
	plans   []soa.LinkPlan
	links   []soa.Link
	shared  [1]soa.Squad
	pass    soa.SquadPass
	first   int // the first link that moves
	hits    [soa.Width]soa.Activity
}

func (p *pool) fitSquads() {
	trees := &p.batch.Trees
	p.links, p.squads = soa.Resized(p.links, len(trees.Links)), soa.Resized(p.squads, len(trees.Squads))
	for i := range p.squads {
		q, planned := &p.squads[i], &trees.Squads[i]
		q.Squad, q.backend, q.step, q.first = planned, p.Backend, &p.Step, cpu.OneIf(planned.Anchored)
		if q.backend == kernels.AVX512 && q.Count <= soa.Width/2 {
			q.backend = kernels.AVX2
		}
		q.shape, q.plans, q.links = trees.Links[q.First:q.End], trees.LinkPlans[q.First:q.End], p.links[q.First:q.End]
		q.shared[0], q.pass = soa.Squad{}, soa.SquadPass{}
	}
}

// eachSquad visits them side by side, if there is a team.
func (p *pool) eachSquad(visit func(p *pool, q *squad)) {
	if p.team != nil && len(p.squads) > 1 {
		p.visitSquad = visit
		p.share(phase{over: someSquads, end: int32(len(p.squads))}, islands.OverAll)
		return
	}
	for i := range p.squads {
		visit(p, &p.squads[i])
	}
}

// The kernels for links, by what they take besides what all do.
type (
	linkKernel       func(backend, int, []soa.LinkPlan, []soa.Link, []soa.Link, []soa.Squad, *soa.Step, *soa.SquadPass)
	exchangingKernel func(backend, int, []soa.LinkPlan, []soa.Link, []soa.Link, []soa.Squad, *soa.Step, *soa.SquadPass, []soa.Twist)
)

// parentOf returns the rows of a link's parent. A root gets some that its kernels do not use.
func (q *squad) parentOf(link int) []soa.Link {
	if link == 0 {
		return q.links[1:]
	}
	return q.links[q.shape[link].Parent:]
}

func (q *squad) run(kernel linkKernel, link int) {
	kernel(q.backend, int(q.Count), q.plans[link:], q.links[link:], q.parentOf(link), q.shared[:], q.step, &q.pass)
}

// outwards and inwards take the root, if it moves and has a kernel, and the other links.
func (q *squad) outwards(ofRoot, ofLinks linkKernel) {
	if ofRoot != nil && !q.Anchored {
		q.run(ofRoot, 0)
	}
	for link := 1; link < len(q.links); link++ {
		q.run(ofLinks, link)
	}
}

func (q *squad) inwards(ofLinks, ofRoot linkKernel) {
	for link := len(q.links) - 1; link > 0; link-- {
		q.run(ofLinks, link)
	}
	if ofRoot != nil && !q.Anchored {
		q.run(ofRoot, 0)
	}
}

// exchange takes the links that have contacts.
func (q *squad) exchange(kernel exchangingKernel, velocities []soa.Twist) {
	for link := range q.shape {
		if q.shape[link].Touched {
			kernel(q.backend, int(q.Count), q.plans[link:], q.links[link:], q.parentOf(link), q.shared[:], q.step, &q.pass, velocities)
		}
	}
}

func (q *squad) isTouched() bool { return q.shape[0].Leads }

// prepareSquad also shows contacts the masses that they are to work with, and starts the first substep.
func (p *pool) prepareSquad(q *squad) {
	for link, prepare := 0, backend.PrepareBases; link < len(q.links); link, prepare = link+1, backend.PrepareLinks {
		p.expectLinks(q, link)
		prepare(q.backend, int(q.Count), q.plans[link:], q.links[link:], q.parentOf(link), q.shared[:], q.step, &q.pass,
			*p.Motion, *p.Mass, p.gains, p.decays, *p.Joints, *p.JointExtras, *p.JointAxes)
	}
	if q.isTouched() {
		q.pass.Weakest = 1
		q.inwards(backend.FactorLinks, backend.FactorBases)
		for link, place := range q.shape {
			if place.Leads && link > 0 {
				q.run(backend.RespondLinks, link)
			}
			if place.Touched {
				q.backend.ShowLinks(int(q.Count), q.plans[link:], q.links[link:], q.parentOf(link), q.shared[:], q.step, &q.pass, p.inertias)
			}
		}
	}
	q.pass = soa.SquadPass{First: 1}
	q.inwards(backend.FactorLinks, backend.FactorBases)
	p.beginSquad(q)
}

// expectLinks prefetches for the links after one. A squad takes a joint of each tree at a time, which no core would foresee.
func (p *pool) expectLinks(q *squad, link int) {
	if link+2 < len(q.plans) {
		cpu.PrefetchValue(&q.plans[link+2])
	}
	if link+1 < len(q.plans) {
		cpu.ClaimRecords(*p.Joints, q.plans[link+1].ID[:q.Count])
	}
}

func (p *pool) beginSquad(q *squad) {
	q.outwards(backend.BeginBases, backend.BeginLinks)
	q.pass.Repeats = 1
	q.exchange(backend.WatchLinks, p.velocities)
	n := float32(q.step.Substeps)
	q.pass = soa.SquadPass{Lead: n / (2 * (n - 1)), Moves: 1}
}

var everyLane = soa.Ints{1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1}

// springSquad is the solve that the bodies move by. answerSquad is any other, which only trees with contacts need.
func (p *pool) springSquad(q *squad) {
	q.shared[0].Active = everyLane
	q.solve(p.velocities)
	q.pass.Moves = 0
}

func (p *pool) answerSquad(q *squad) {
	if q.isTouched() {
		q.shared[0].Active = q.Touched
		q.solve(p.velocities)
	}
}

// solve gives the active trees their velocities, again and again while they find their assumptions wrong.
func (q *squad) solve(velocities []soa.Twist) {
	q.exchange(backend.CollectLinks, velocities)
	shared := &q.shared[0]
	active := shared.Active
	for round := 1; ; round++ {
		q.pass.MayYield, q.pass.MayHold = int32(cpu.OneIf(round <= yieldingRounds)), int32(cpu.OneIf(round < mostRounds))
		q.inwards(backend.GatherLinks, backend.SolveBases)
		if q.outwards(nil, backend.SpreadLinks); shared.Upset == (soa.Ints{}) {
			break
		}
		shared.Active, shared.Upset = shared.Upset, soa.Ints{}
		q.inwards(backend.FactorLinks, backend.FactorBases)
	}
	shared.Active = active
	q.exchange(backend.PublishLinks, velocities)
}

func (p *pool) watchSquad(q *squad) { q.exchange(backend.WatchLinks, p.trees.velocities) }

// strikeSquad is [pool.strikeTrees] for steady ones.
func (p *pool) strikeSquad(q *squad) {
	active := &q.shared[0].Active
	*active, q.pass.Aside = soa.Ints{}, 1
	q.eachTouched(func(lane int, row int32) {
		if p.spare[row] = p.struck[row]; p.isChanging(row) {
			p.joinRound(row, &q.hits[lane], active[lane] != 0)
			active[lane] = 1
		}
	})
	if *active == (soa.Ints{}) {
		q.exchange(backend.CollectLinks, p.struck)
	} else {
		q.solve(p.struck)
		q.eachTouched(func(lane int, row int32) { p.passOn(row, &p.spare[row], &q.hits[lane]) })
	}
	q.pass.Aside = 0
}

// endSquadImpacts has all that the rounds did count as free motion, so that the next substep does not repeat it.
func (p *pool) endSquadImpacts(q *squad) {
	q.eachTouched(func(_ int, row int32) {
		p.changes[row].Linear, p.changes[row].Angular = p.struck[row].Linear.Sub(p.free[row].Linear), p.struck[row].Angular.Sub(p.free[row].Angular)
	})
}

func (q *squad) eachTouched(visit func(lane int, row int32)) {
	for link, place := range q.shape {
		for lane := 0; place.Touched && lane < int(q.Count); lane++ {
			if plan := &q.plans[link]; plan.Sharers[lane] > 0 {
				visit(lane, plan.Row[lane])
			}
		}
	}
}

// finishSquad stores nothing in the world.
func (p *pool) finishSquad(q *squad) {
	for link := q.first; link < len(q.links); link++ {
		move := backend.MoveLinks
		if link == 0 {
			move = backend.MoveBases
		}
		move(q.backend, int(q.Count), q.plans[link:], q.links[link:], q.parentOf(link), q.shared[:], q.step, &q.pass, p.deltas, p.velocities)
	}
	q.inwards(backend.CarryLinks, nil)
}

// staySteady reports whether all the steady trees have. If not, it lays the others out among the rest of the trees, and the
// batch has to start its tick again. The islands that have none of those then get the same bits once more.
func (p *pool) staySteady(all bool) bool {
	p.fallen = p.fallen[:0]
	for i := range p.squads {
		q := &p.squads[i]
		for lane, unsteady := range q.shared[0].Unsteady[:q.Count] {
			if unsteady == 0 && all {
				continue
			}
			for link := q.first; link < len(q.plans); link++ {
				p.fallen = append(p.fallen, q.plans[link].Slot[lane])
			}
			p.unsettled = append(p.unsettled, q.plans[1].ID[lane])
		}
	}
	if len(p.fallen) == 0 {
		return true
	}
	p.schedule.Demote(p.batch, p.fallen, p.slot)
	return false
}

func (p *pool) storeSquad(q *squad) {
	q.pass.MayYield, q.pass.MayHold = 0, 0
	for link := 1; link < len(q.links); link++ {
		q.backend.StoreLinks(int(q.Count), q.plans[link:], q.links[link:], q.parentOf(link), q.shared[:], q.step, &q.pass, *p.Joints, *p.JointExtras, *p.JointAxes)
	}
	p.outcomes.Lock()
	defer p.outcomes.Unlock()
	shared := &q.shared[0]
	for lane := range q.Count {
		if p.nearlyUnsteady(shared.Fastest[lane], q.Touched[lane] != 0) && !p.batch.Strained.Load() {
			p.batch.Strained.Store(true)
		}
		if driving := shared.Driving[lane]; driving != 0 { // one joint keeps its whole island awake
			p.driving = append(p.driving, driving)
		}
		for link := 1; shared.Breakable[lane] != 0 && link < len(q.plans); link++ {
			p.noteOutcome(q.plans[link].ID[lane], false)
		}
	}
}

// nearlyUnsteady takes the square of a tree's highest spin. It errs towards yes, since the islands have the last word.
func (p *pool) nearlyUnsteady(spin float32, touched bool) bool {
	turn := float32(soa.SteadyFreeTurn)
	if touched {
		turn = soa.SteadyTurn
	}
	return spin*p.Step.Dt*p.Step.Dt > 0.99*turn*turn
}

// TakeUnsettled appends to list a joint of each tree that the last tick tried as a steady one in vain, in no order.
func (s *Solver) TakeUnsettled(list []int32) []int32 {
	s.eachPool(func(p *pool) { list, p.unsettled = append(list, p.unsettled...), p.unsettled[:0] })
	return list
}
