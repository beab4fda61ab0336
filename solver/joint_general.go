package solver

import (
	"slices"

	"github.com/skerry-physics/skerry/internal/geometry/math32"
	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/internal/world/state"
	"github.com/skerry-physics/skerry/islands"
)

// generalRows is a pool's rows for general joints, kind after kind.
type generalRows struct {
	firstGeneral [state.RowKinds]int
	generals     []soa.GeneralJoint
	noCustomRows [1]soa.CustomRow
}

func (p *pool) fitGeneralJoints() {
	blocks := 0
	for kind := state.GeneralHinge; kind.IsGeneral(); kind++ {
		p.firstGeneral[kind], blocks = blocks, blocks+p.batch.Blocks[kind]
	}
	p.generals = soa.Resized(p.generals, blocks)
}

// byKind picks the kernel for a kind of general joint, from a list in the order of the kinds.
func byKind[Kernel any](kind state.Rows, kernels ...Kernel) Kernel {
	return kernels[kind-state.GeneralHinge]
}

func (p *pool) visitGeneralJoints(pass pass, b backend, run islands.Run) {
	kind, count, step := run.Rows, int(run.Count), &p.Step
	plans, joints := p.batch.Plans[run.Plan:], p.generals[p.firstGeneral[kind]+int(run.Block):]
	switch pass {
	case prepare:
		custom := p.noCustomRows[:]
		if kind == state.CustomJoint {
			custom = p.customRows
		}
		byKind(kind, backend.PrepareGeneralHinges, backend.PrepareGeneralFixed, backend.PrepareConeTwists, backend.PrepareSliders,
			backend.PrepareDistances, backend.PrepareGears, backend.PrepareSphericalSixDOFs, backend.PrepareSixDOFs, backend.PrepareCustomJoints,
			backend.PrepareBallJoints,
		)(b, count, plans, joints, *p.Joints, *p.JointExtras, *p.JointAxes, custom, *p.Motion, p.inertias, p.velocities, step)
	case spring:
		byKind(kind, backend.SolveGeneralHinges, backend.SolveGeneralFixed, backend.SolveConeTwists, backend.SolveSliders,
			backend.SolveDistances, backend.SolveGears, backend.SolveSphericalSixDOFs, backend.SolveSixDOFs, backend.SolveCustomJoints,
			backend.SolveBallJoints,
		)(b, count, joints, p.velocities, p.deltas, step)
	case relax, iterate:
		byKind(kind, backend.RelaxGeneralHinges, backend.RelaxGeneralFixed, backend.RelaxConeTwists, backend.RelaxSliders,
			backend.RelaxDistances, backend.RelaxGears, backend.RelaxSphericalSixDOFs, backend.RelaxSixDOFs, backend.RelaxCustomJoints,
			backend.RelaxBallJoints,
		)(b, count, joints, p.velocities, step, p.deltas)
	case strike:
		byKind(kind, backend.StrikeGeneralHinges, backend.StrikeGeneralFixed, backend.StrikeConeTwists, backend.StrikeSliders,
			backend.StrikeDistances, backend.StrikeGears, backend.StrikeSphericalSixDOFs, backend.StrikeSixDOFs, backend.StrikeCustomJoints,
			backend.StrikeBallJoints,
		)(b, count, joints, p.byPlan[run.Plan].blows, p.struck, p.activities, &p.impacts.round, step)
	case endImpacts:
		byKind(kind, backend.EndImpactsGeneralHinges, backend.EndImpactsGeneralFixed, backend.EndImpactsConeTwists, backend.EndImpactsSliders,
			backend.EndImpactsDistances, backend.EndImpactsGears, backend.EndImpactsSphericalSixDOFs, backend.EndImpactsSixDOFs,
			backend.EndImpactsCustomJoints, backend.EndImpactsBallJoints,
		)(b, count, joints, p.byPlan[run.Plan].blows, p.changes)
	case store:
		byKind(kind, backend.StoreGeneralHinges, backend.StoreGeneralFixed, backend.StoreConeTwists, backend.StoreSliders,
			backend.StoreDistances, backend.StoreGears, backend.StoreSphericalSixDOFs, backend.StoreSixDOFs, backend.StoreCustomJoints,
			backend.StoreBallJoints,
		)(b, count, plans, joints, *p.Joints, *p.JointExtras, *p.JointAxes, p.deltas, step)
		noteStrain(p, joints, count, generalExceeded)
		p.noteOutcomes(count, func(block uint) (ids, driving *soa.Ints) { return &plans[block].ID, &joints[block].Driving })
	}
}

// noteOutcomes takes the slots of so many general joints, and the flags of those that are driving, block by block.
func (p *pool) noteOutcomes(count int, blocks func(block uint) (ids, driving *soa.Ints)) {
	p.outcomes.Lock()
	defer p.outcomes.Unlock()
	for i := range uint(count) {
		ids, driving := blocks(i / soa.Width)
		p.noteOutcome(ids[i%soa.Width], driving[i%soa.Width] != 0)
	}
}

func (p *pool) noteOutcome(slot int32, driving bool) {
	exceeds := func(impulse math32.Vec3, limit float32) bool { return limit > 0 && impulse.Len() > limit }
	if e := p.JointExtras.At(slot); exceeds(e.Impulse, e.BreakImpulse) || exceeds(e.AngularImpulse, e.BreakAngularImpulse) {
		p.broken = append(p.broken, slot)
	} else if driving {
		p.driving = append(p.driving, slot)
	}
}

// UseCustomRows gives the solver the rows of the users' joints, in the order of the state's joint axes.
func (s *Solver) UseCustomRows(custom []soa.CustomRow) { s.customRows = custom }

// TakeJointOutcomes appends the joints that the last tick overloaded to broken, in ascending order, and those whose
// motors are getting somewhere to driving, in no order.
func (s *Solver) TakeJointOutcomes(broken, driving []int32) ([]int32, []int32) {
	s.eachPool(func(p *pool) {
		broken, p.broken = append(broken, p.broken...), p.broken[:0]
		driving, p.driving = append(driving, p.driving...), p.driving[:0]
	})
	slices.Sort(broken)
	return broken, driving
}

func (s *Solver) eachPool(visit func(p *pool)) {
	for _, w := range s.workers {
		visit(&w.pool)
	}
	for _, t := range s.teams {
		visit(&t.pool)
	}
}
