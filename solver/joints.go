package solver

import (
	"github.com/skerry-physics/skerry/internal/rows"
	"github.com/skerry-physics/skerry/internal/state"
	"github.com/skerry-physics/skerry/islands"
)

// jointRows is a pool's rows for joints, by kind.
type jointRows struct {
	joints [state.FixedJoint + 1][]rows.Joint
	generalRows
}

func (p *pool) fitJoints() {
	for kind := state.PointJoint; kind <= state.FixedJoint; kind++ {
		p.joints[kind] = rows.Resized(p.joints[kind], p.batch.Blocks[kind])
	}
	p.fitGeneralJoints()
	p.stiffenJoints()
}

// stiffenJoints raises the frequency of joints in step with the substeps that one of them has asked for. Otherwise they
// would converge better, but sag as far as before.
func (p *pool) stiffenJoints() {
	if s := &p.settings; !s.Split && p.Step.Substeps > s.Substeps {
		substeps := float64(p.Step.Substeps)
		h := p.dt / substeps
		p.Step.Joint = Spring(min(s.JointHertz*substeps/float64(s.Substeps), stiffestJoint/h), s.JointDampingRatio, h)
	}
}

// byJoint picks the kernel for point, hinge or fixed joints.
func byJoint[Kernel any](kind state.Rows, point, hinge, fixed Kernel) Kernel {
	switch kind {
	case state.PointJoint:
		return point
	case state.HingeJoint:
		return hinge
	}
	return fixed
}

func (p *pool) visitJoints(pass pass, b backend, run islands.Run) {
	if run.Rows.IsGeneral() {
		p.visitGeneralJoints(pass, b, run)
		return
	}
	kind, count, step := run.Rows, int(run.Count), &p.Step
	plans, joints := p.batch.Plans[run.Plan:], p.joints[kind][run.Block:]
	switch pass {
	case prepare:
		byJoint(kind, backend.PreparePointJoints, backend.PrepareHingeJoints, backend.PrepareFixedJoints)(
			b, count, plans, joints, p.Joints, p.Motion, p.inertias, p.velocities, step)
	case spring:
		if p.substep == 0 {
			byJoint(kind, backend.PullPointJoints, backend.PullHingeJoints, backend.PullFixedJoints)(b, count, joints, p.velocities, step)
			return
		}
		byJoint(kind, backend.SolvePointJoints, backend.SolveHingeJoints, backend.SolveFixedJoints)(b, count, joints, p.velocities, p.shifts, step)
	case relax, iterate:
		byJoint(kind, backend.RelaxPointJoints, backend.RelaxHingeJoints, backend.RelaxFixedJoints)(b, count, joints, p.velocities, step)
	case store:
		byJoint(kind, backend.StorePointJoints, backend.StoreHingeJoints, backend.StoreFixedJoints)(b, count, plans, joints, p.Joints, step)
	}
}
