package dynamics

import (
	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/internal/world/state"
	"github.com/skerry-physics/skerry/kernels/generator/lane"
)

// A constraintPart is one to three rows of a joint, which are solved together. A joint is a few parts, solved in order:
// sequential impulses, as in Erin Catto's "Iterative Dynamics with Temporal Coherence". Each part's file gives its C, J
// and K in these symbols, all along the world's axes:
//
//	x, v, ω    a body's centre of mass, its velocity and its angular velocity
//	m⁻¹, I⁻¹   its inverse mass (a diagonal matrix, zero on a locked axis) and inverse inertia, both fixed for the tick
//	V, M⁻¹     [vA ωA vB ωB], and the diagonal of [mA⁻¹ IA⁻¹ mB⁻¹ IB⁻¹]
//	C          the position error, which the part holds at zero
//	J          the Jacobian: dC/dt = J V
//	K          J M⁻¹ Jᵀ, the speed that a unit impulse gives; K⁻¹ is the effective mass
//	λ          the impulse accumulated in this substep of h seconds
//
// A pass replaces λ by λ′, and applies the difference. spring.go derives the factors. In a rigid pass, Retention and
// MassScale are 1.
//
//	λ′ = Retention·λ − MassScale·K⁻¹ (J V + BiasRate·C)
//	V ← V + M⁻¹ Jᵀ (λ′ − λ)
type constraintPart interface {
	// load reads what is fixed for the tick, and the impulses to start from.
	load(j *joint, stored Fields, rotationA, rotationB Quat)
	// linearise works out C, J and K⁻¹, for bodies that have moved so far since the tick began.
	linearise(j *joint, moved poseDelta)
	// follow does that too, and returns what it has changed in the angular parts of Jᵀλ, on A and on B.
	follow(j *joint, moved poseDelta) [2]Vec
	// accumulated returns Jᵀλ.
	accumulated(j *joint) wrench
	solve(j *joint, soft softness)
	store(j *joint, stored Fields)
}

// poseDelta is how far a joint's two bodies have moved since the tick began.
type poseDelta struct {
	apart            Vec // m: B's displacement less A's
	relativeRotation Vec // rad: B's rotation vector less A's
	rotateA, rotateB func(Vec) Vec
	a, b             Quat
	ofA, ofB         twist
	none             bool // the tick has only begun
}

func unmoved(k *Kernel) poseDelta {
	zero, same := k.Vec(0, 0, 0), func(v Vec) Vec { return v }
	none := lane.QuatOf(zero, k.Float(1))
	return poseDelta{zero, zero, same, same, none, none, twist{zero, zero}, twist{zero, zero}, true}
}

func poseDeltaOf(deltas *bodyPair) poseDelta {
	a, b := fromRotationVector(deltas.a.Angular), fromRotationVector(deltas.b.Angular)
	return poseDelta{deltas.b.Linear.Sub(deltas.a.Linear), deltas.b.Angular.Sub(deltas.a.Angular), rotator(deltas.a.Angular), rotator(deltas.b.Angular), a, b, deltas.a, deltas.b, false}
}

// rotator is fromRotationVector(by).Rotate, without the square root. For a quaternion (s·by, w) of any length, that is
//
//	r + 2/(s²|by|² + w²) · (w·s·by×r + s²·by×(by×r))
func rotator(by Vec) func(Vec) Vec {
	square := by.Dot(by).AtMost(4e9)
	s, w := halfAngle(square)
	twice := s.Add(s).Div(s.Square().Mul(square).Add(w.Square()))
	return func(r Vec) Vec {
		across := by.Cross(r)
		return r.AddScaled(across, twice.Mul(w)).AddScaled(by.Cross(across), twice.Mul(s))
	}
}

// wrench is a linear impulse on B, and the angular impulse on each body. A takes the opposites.
type wrench struct{ linear, angularA, angularB Vec }

func jointKernels() []*lane.Program {
	var programs []*lane.Program
	for _, kind := range []struct {
		name   string
		stream func(*Kernel, string) Fields
		parts  []constraintPart
	}{
		{"PointJoints", lane.Stream[soa.PointJoint], []constraintPart{pointConstraint{}}},
		{"HingeJoints", lane.Stream[soa.Joint], []constraintPart{hinge{}, pointConstraint{keepsAngle: true}}},
		{"FixedJoints", lane.Stream[soa.Joint], []constraintPart{rotationConstraint{}, pointConstraint{}}},
	} {
		for _, kernel := range []struct {
			verb, doc string
			source    func(j *joint)
		}{
			{"Prepare", "builds the rows of joints, and applies the impulses that they start from.", (*joint).prepare},
			{"Solve", "is soft mode's first pass of a substep, in which joints act as springs.", (*joint).solve},
			{"Relax", "is soft mode's second pass, in which joints follow their bodies and are rigid.", (*joint).relax},
			{"Iterate", "is one of split mode's iterations.", (*joint).iterate},
			{"Strike", "is one round of an impact.", (*joint).strike},
			{"EndImpacts", "takes what joints did in a wave of impacts into the substep.", (*joint).endImpacts},
			{"Store", "keeps the forces of joints for the next tick.", (*joint).store},
		} {
			programs = append(programs, lane.Record(kernel.verb+kind.name, kernel.doc, func(k *Kernel) {
				kernel.source(&joint{k: k, stream: kind.stream, parts: kind.parts})
			}))
		}
	}
	return append(programs, generalKernels()...)
}

type joint struct {
	k           *Kernel
	stream      func(*Kernel, string) Fields // declares the parameter that holds its rows
	parts       []constraintPart
	block, step Fields
	bodies      *bodyPair
	compliant   bool // the joint has a softness of its own
}

// withCompliance returns K + γ, where γ is the joint's own compliance.
func (j *joint) withCompliance(m Sym) Sym {
	if j.compliant {
		compliance := j.block.Float("Softness.Compliance")
		m.XX, m.YY, m.ZZ = m.XX.Add(compliance), m.YY.Add(compliance), m.ZZ.Add(compliance)
	}
	return m
}

func (j *joint) invInertia(side string) Sym { return lane.Read[Sym](j.block, "InvInertia"+side) }

func (j *joint) applyAngular(angularA, angularB Vec) {
	j.bodies.applyTorques(j.block, angularA, angularB)
}

func (j *joint) accumulated() wrench {
	sum := j.parts[0].accumulated(j)
	for _, c := range j.parts[1:] {
		w := c.accumulated(j)
		sum = wrench{w.linear, sum.angularA.Add(w.angularA), sum.angularB.Add(w.angularB)} // only the last part is linear
	}
	return sum
}

func (j *joint) loadInertias(plan Fields, inertias lane.Table) {
	for _, side := range []string{"A", "B"} {
		body := lane.Read[inertia](inertias.Row(plan.Int(side)), "")
		j.block.Put(side, plan.Int(side))
		j.block.Put("InvMass"+side, body.InvMass)
		j.block.Put("InvInertia"+side, body.InvInertia)
	}
}

func (j *joint) prepare() {
	k := j.k
	plan := lane.Stream[soa.Plan](k, "plans")
	j.block = j.stream(k, "joints").ReadAhead()
	table, motions := lane.TableOf[state.Joint](k, "stored"), lane.TableOf[state.Motion](k, "motions")
	inertias, velocities := lane.TableOf[soa.Inertia](k, "inertias"), lane.TableOf[soa.Twist](k, "velocities")
	j.step = lane.Uniform[soa.Step](k, "step")
	table.Prefetch(plan, "ID")
	j.loadInertias(plan, inertias)
	a, b := motions.Row(plan.Int("SlotA")), motions.Row(plan.Int("SlotB"))
	j.block.Put("CentreOffset", centreOffset(a, b))
	j.clearTotals()
	j.owe(k.Vec(0, 0, 0), k.Vec(0, 0, 0))
	for _, c := range j.parts {
		c.load(j, table.Row(plan.Int("ID")), a.Quat("Rotation"), b.Quat("Rotation"))
		c.linearise(j, unmoved(k))
	}
	start := j.accumulated()
	j.bodies = loadPair(velocities, plan)
	j.apply(start)
	j.bodies.store()
}

func (j *joint) apply(w wrench) {
	j.bodies.applyLinear(j.block, w.linear)
	j.applyAngular(w.angularA, w.angularB)
}

// solve first makes up for the warm start, which repeated the last substep's impulses along the rows that they had then.
func (j *joint) solve() {
	j.begin()
	j.applyAngular(j.block.Vec("OwedA"), j.block.Vec("OwedB"))
	j.sweep(lane.Read[softness](j.step, "Joint"))
}

func (j *joint) relax() {
	j.begin()
	j.follow(lane.TableOf[soa.Twist](j.k, "deltas"))
	j.sweep(j.rigid())
	j.addToTotals()
}

// follow linearises the parts again once the bodies have moved, since an impulse along the old arms would take angular
// momentum from whatever swings. What has been applied along those stays as it is, and the next substep is owed the difference.
func (j *joint) follow(deltas lane.Table) {
	moved := poseDeltaOf(loadPair(deltas, j.block))
	owed := listOf(len(j.parts), func(i int) [2]Vec { return j.parts[i].follow(j, moved) })
	all := fold(owed, func(a, b [2]Vec) [2]Vec { return [2]Vec{a[0].Add(b[0]), a[1].Add(b[1])} })
	j.owe(all[0], all[1])
}

func (j *joint) owe(angularA, angularB Vec) {
	j.block.Put("", struct{ OwedA, OwedB Vec }{angularA, angularB})
}

func (j *joint) iterate() {
	j.begin()
	j.sweep(j.rigid())
}

// begin declares the parameters of a pass that solves the rows as they stand.
func (j *joint) begin() {
	j.block = j.stream(j.k, "joints").ReadAhead()
	j.bodies = loadPair(lane.TableOf[soa.Twist](j.k, "velocities"), j.block)
	j.step = lane.Uniform[soa.Step](j.k, "step")
}

func (j *joint) rigid() softness {
	return softness{j.step.Float("JointRelaxRate"), j.k.Float(1), j.k.Float(1)}
}

func (j *joint) sweep(soft softness) {
	for _, c := range j.parts {
		c.solve(j, soft)
	}
	j.bodies.store()
}

func (j *joint) store() {
	plan := lane.Stream[soa.Plan](j.k, "plans")
	j.block = j.stream(j.k, "joints").ReadAhead()
	stored := lane.TableOf[state.Joint](j.k, "stored").Row(plan.Int("ID"))
	j.step = lane.Uniform[soa.Step](j.k, "step")
	for _, c := range j.parts {
		c.store(j, stored)
	}
	j.storeReaction(stored)
}

// warmImpulse and forceOf convert between the forces that a joint keeps and the impulses of one substep.
func (j *joint) warmImpulse(force Vec) Vec { return force.Scale(j.step.Float("WarmStart")) }

func (j *joint) forceOf(path string) Vec {
	return j.block.Vec(path).Scale(j.step.Float("InvH")).Map(flushed)
}

// solveBlock solves three rows at once, given J V, and returns λ′ − λ. With a compliance γ the stored effective mass is
// (K + γ)⁻¹, and γλ joins the residual.
func (j *joint) solveBlock(prefix string, speed Vec, soft softness) Vec {
	before := j.block.Vec(prefix + "Impulse")
	residual := speed.AddScaled(j.block.Vec(prefix+"Error"), soft.BiasRate)
	if j.compliant {
		residual = residual.AddScaled(before, j.block.Float("Softness.Compliance"))
	}
	after := before.Scale(soft.Retention).SubScaled(lane.Read[Sym](j.block, prefix+"EffectiveMass").Apply(residual), soft.MassScale)
	j.block.Put(prefix+"Impulse", after)
	return after.Sub(before)
}

// effectiveMass returns K⁻¹, by cofactors. Locked axes can make K singular, so its diagonal is raised by two millionths
// of its trace. It is divided by that trace first, so that the determinant stays in range for any mass.
func effectiveMass(m Sym) Sym {
	scale := trace(m).InverseOrZero()
	diagonal := func(x Float) Float { return x.Mul(scale).Plus(2e-6) }
	x := Vec{X: diagonal(m.XX), Y: m.XY.Mul(scale), Z: m.XZ.Mul(scale)}
	y := Vec{X: x.Y, Y: diagonal(m.YY), Z: m.YZ.Mul(scale)}
	z := Vec{X: x.Z, Y: y.Z, Z: diagonal(m.ZZ)}
	first, second, third := y.Cross(z), z.Cross(x), x.Cross(y)
	s := scale.Mul(x.Dot(first).InverseOrZero())
	return Sym{XX: first.X.Mul(s), XY: first.Y.Mul(s), XZ: first.Z.Mul(s), YY: second.Y.Mul(s), YZ: second.Z.Mul(s), ZZ: third.Z.Mul(s)}
}
