package solver

import (
	"github.com/skerry-physics/skerry/internal/parallel/trace"
	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/internal/world/state"
	"github.com/skerry-physics/skerry/islands"
)

// jointRows is a pool's rows for joints, by kind.
type jointRows struct {
	pointJoints              []soa.PointJoint
	hingeJoints, fixedJoints []soa.Joint
	supports                 []soa.Support
	generalRows
}

func (p *pool) fitJoints() {
	blocks := &p.batch.Blocks
	p.pointJoints, p.hingeJoints = soa.Resized(p.pointJoints, blocks[state.PointJoint]), soa.Resized(p.hingeJoints, blocks[state.HingeJoint])
	p.fixedJoints = soa.Resized(p.fixedJoints, blocks[state.FixedJoint])
	p.supports = soa.Resized(p.supports, blocks[state.ActionSupport])
	p.fitGeneralJoints()
}

// jointKernels is the kernels for a kind of joint whose rows fill a J.
type jointKernels[J any] struct {
	prepare func(backend, int, []soa.Plan, []J, []state.Joint, []state.Motion, []soa.Inertia, []soa.Twist, *soa.Step)
	solve   func(backend, int, []J, []soa.Twist, *soa.Step)
	relax   func(backend, int, []J, []soa.Twist, *soa.Step, []soa.Twist)
	iterate func(backend, int, []J, []soa.Twist, *soa.Step)
	strike  func(backend, int, []J, []soa.Blow, []soa.Twist, []soa.Activity, *soa.Round, *soa.Step)
	end     func(backend, int, []J, []soa.Blow, []soa.Twist)
	store   func(backend, int, []soa.Plan, []J, []state.Joint, *soa.Step)

	exceeded func(*J) *soa.Ints
}

var (
	pointKernels = jointKernels[soa.PointJoint]{backend.PreparePointJoints, backend.SolvePointJoints, backend.RelaxPointJoints, backend.IteratePointJoints, backend.StrikePointJoints, backend.EndImpactsPointJoints, backend.StorePointJoints, pointExceeded}
	hingeKernels = jointKernels[soa.Joint]{backend.PrepareHingeJoints, backend.SolveHingeJoints, backend.RelaxHingeJoints, backend.IterateHingeJoints, backend.StrikeHingeJoints, backend.EndImpactsHingeJoints, backend.StoreHingeJoints, jointExceeded}
	fixedKernels = jointKernels[soa.Joint]{backend.PrepareFixedJoints, backend.SolveFixedJoints, backend.RelaxFixedJoints, backend.IterateFixedJoints, backend.StrikeFixedJoints, backend.EndImpactsFixedJoints, backend.StoreFixedJoints, jointExceeded}
)

func pointExceeded(j *soa.PointJoint) *soa.Ints     { return &j.Exceeded }
func jointExceeded(j *soa.Joint) *soa.Ints          { return &j.Exceeded }
func generalExceeded(j *soa.GeneralJoint) *soa.Ints { return &j.Exceeded }

// noteStrain has the batch's effort looked into if one of so many joints needs more substeps.
func noteStrain[J any](p *pool, joints []J, count int, exceeded func(*J) *soa.Ints) {
	if !p.batch.Strained.Load() && anyLane(joints, count, exceeded) {
		p.batch.Strained.Store(true)
	}
}

func (p *pool) visitJoints(pass pass, b backend, run islands.Run) {
	switch run.Rows {
	case state.PointJoint:
		pointKernels.visit(p, pass, b, run, p.pointJoints[run.Block:])
	case state.HingeJoint:
		hingeKernels.visit(p, pass, b, run, p.hingeJoints[run.Block:])
	case state.FixedJoint:
		fixedKernels.visit(p, pass, b, run, p.fixedJoints[run.Block:])
	case state.ActionSupport:
		p.visitSupports(pass, b, run)
	default:
		p.visitGeneralJoints(pass, b, run)
	}
}

func (k *jointKernels[J]) visit(p *pool, pass pass, b backend, run islands.Run, joints []J) {
	count, step, plans := int(run.Count), &p.Step, p.batch.Plans[run.Plan:]
	trace.Span(p.Tracer, trace.Write, joints[:soa.Blocks(count)])
	switch pass {
	case prepare:
		k.prepare(b, count, plans, joints, *p.Joints, *p.Motion, p.inertias, p.velocities, step)
	case spring:
		k.solve(b, count, joints, p.velocities, step)
	case relax:
		k.relax(b, count, joints, p.velocities, step, p.deltas)
	case iterate:
		k.iterate(b, count, joints, p.velocities, step)
	case strike:
		k.strike(b, count, joints, p.byPlan[run.Plan].blows, p.struck, p.activities, &p.impacts.round, step)
	case endImpacts:
		k.end(b, count, joints, p.byPlan[run.Plan].blows, p.changes)
	case store:
		k.store(b, count, plans, joints, *p.Joints, step)
		noteStrain(p, joints, count, k.exceeded)
	}
}
