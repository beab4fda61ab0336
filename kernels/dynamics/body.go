package dynamics

import (
	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/internal/world/state"
	"github.com/skerry-physics/skerry/kernels/generator/lane"
)

func bodyKernels() []*lane.Program {
	return []*lane.Program{
		lane.Record("PredictBounds", "gives a new box to each body that could leave its own within the tick.", predictBounds),
		lane.Record("IntegrateFree", "takes bodies without constraints through the whole tick, and marks each.", integrateFree),
		lane.Record("LoadBodies", "fills a solver's pool, and applies the first substep's forces.", loadBodies),
		lane.Record("IntegrateVelocities", "starts a later substep: it applies forces, and the last substep's impulses again.\nIts items are single numbers of the pool's rows.", integrateVelocities),
		lane.Record("IntegratePositions", "moves bodies through one substep. Its items are single numbers of the pool's rows.", integratePositions),
		lane.Record("CombinePushes", "turns the push and turn velocities in deltas into the tick's whole change of pose.", combinePushes),
		lane.Record("StoreBodies", "writes a solver's pool back, and marks each body.", storeBodies),
	}
}

// forcing is what happens to a body's velocity in one substep, apart from constraints: v ← v·decay + gain.
type forcing struct{ decay, gain twist }

func (d forcing) apply(v twist) twist {
	return twist{v.Linear.Mul(d.decay.Linear).Add(d.gain.Linear), v.Angular.Mul(d.decay.Angular).Add(d.gain.Angular)}
}

func forcingOf(k *Kernel, mass, force, step Fields, rotation Quat) forcing {
	h := step.Float("H")
	acceleration := lane.NewVar(twist{step.Vec("Gravity").Scale(mass.Float("Weight")), k.Vec(0, 0, 0)})
	k.If(step.Int("HasForces").Is(1), func() {
		acceleration.Set(twist{acceleration.Get().Linear.Add(force.Vec("Linear")), worldInvInertia(mass, rotation).Apply(force.Vec("Angular"))})
	})
	total := acceleration.Get()
	return forcing{
		decay: twist{lane.Splat(expNegative(mass.Float("LinearDamping").Mul(h))), lane.Splat(expNegative(mass.Float("AngularDamping").Mul(h)))},
		gain:  twist{total.Linear.Mul(mass.Vec("InvMass")).Scale(h), total.Angular.Scale(h)},
	}
}

// expNegative returns exp(−x) as one over the series of exp(x), which falls steadily to zero for any x ≥ 0.
func expNegative(x Float) Float {
	return x.Times(1.0 / 24).Plus(1.0 / 6).Mul(x).Plus(0.5).Mul(x).Plus(1).Mul(x).Plus(1).Inverse()
}

// worldInvInertia returns F·R·I⁻¹·Rᵀ·F, where R is the principal frame and F locks axes.
func worldInvInertia(mass Fields, rotation Quat) Sym {
	r, inverse, f := rotation.Mul(mass.Quat("Axes")).Matrix().Transposed(), mass.Vec("InvInertia"), mass.Vec("TurnFactor")
	x, y, z := r.X.Scale(f.X), r.Y.Scale(f.Y), r.Z.Scale(f.Z)
	return Sym{
		XX: x.Mul(inverse).Dot(x), XY: x.Mul(inverse).Dot(y), XZ: x.Mul(inverse).Dot(z),
		YY: y.Mul(inverse).Dot(y), YZ: y.Mul(inverse).Dot(z), ZZ: z.Mul(inverse).Dot(z),
	}
}

// advance writes a body's new pose and velocity.
func advance(k *Kernel, motions, extents, starts lane.Table, slot lane.Int, mass Fields, jointed lane.Int, velocity, delta twist, marks Fields) {
	row, extent := motions.Row(slot), extents.Row(slot)
	before := lane.Read[motion](row, "")
	size := velocity.Linear.Abs().Add(velocity.Angular.Abs()).Add(delta.Linear.Abs()).Add(delta.Angular.Abs())
	finite := size.X.Add(size.Y).Add(size.Z).Below(speedLimit)
	reach := extent.Vec("Centre").Abs().Add(extent.Vec("Half")).Len()
	topSpeed := func(t twist) Float { return t.Linear.Len().Add(t.Angular.Len().Mul(reach)) }
	moved, margin := topSpeed(delta), extent.Float("Margin")
	fast := moved.Greater(margin.Times(soa.FastMargins))
	// Undoing an overlap leaves no speed behind. A body has been pushed so if it has moved further than its speed would take it in a long tick.
	const pushedShare, longTick = 0.1, 0.1 // of its margin; s
	pushed := moved.Greater(margin.Times(pushedShare).Max(topSpeed(velocity).Times(longTick)))
	marks.Put("", lane.Select(finite, fast.Flag(soa.Fast).Or(pushed.Flag(soa.Pushed)), k.Int(soa.Halted)))
	rotation, spin := rotated(k, mass, before.Rotation, delta.Angular.Where(finite), velocity.Angular.Where(finite), jointed)

	// Dekker's sum: what the coarse part cannot hold goes to the fine one.
	step := row.Vec("Fine").Add(delta.Linear.Where(finite))
	position := row.Vec("Position").Add(step)
	fine := step.Sub(position.Sub(row.Vec("Position")))
	row.Put("", motion{position, fine, velocity.Linear.Where(finite).Map(flushed), spin.Map(flushed), rotation})
	k.If(fast, func() { starts.Row(slot).Put("", before) })
}

// speedLimit, in m/s and rad/s, is far past any real use, and far enough below overflow that one tick cannot get there.
const speedLimit = 1e9

type bodyTables struct{ motion, mass, force lane.Table }

func bodyTablesOf(k *Kernel) bodyTables {
	return bodyTables{lane.TableOf[state.Motion](k, "motions"), lane.TableOf[state.Mass](k, "masses"), lane.TableOf[state.Force](k, "forces")}
}

// begin reads a body. A kinematic body is given the ground's mass.
func (t bodyTables) begin(k *Kernel, slots, massOf, step Fields) (m motion, mass Fields, d forcing) {
	slot := slots.Int("")
	t.motion.Prefetch(slots, "")
	t.mass.Prefetch(massOf, "")
	m, mass = lane.Read[motion](t.motion.Row(slot), ""), t.mass.Row(massOf.Int(""))
	lane.Read[struct{ InvMass, InvInertia, TurnFactor Vec }](mass, "") // once, before the branches
	return m, mass, forcingOf(k, mass, t.force.Row(slot), step, m.Rotation)
}

func integrateFree(k *Kernel) {
	slots, massOf, marks := lane.Stream[soa.Ints](k, "slots"), lane.Stream[soa.Ints](k, "massOf"), lane.Stream[soa.Ints](k, "marks")
	tables, extents, starts := bodyTablesOf(k), lane.TableOf[state.Extent](k, "extents"), lane.TableOf[state.Motion](k, "starts")
	step := lane.Uniform[soa.Step](k, "step")
	m, mass, d := tables.begin(k, slots, massOf, step)
	extents.Prefetch(slots, "")

	// The substeps are linear, so two series say what they do: v ← v·power + gain·sum, and likewise for the delta.
	type series struct{ Power, Sum, Powers, Sums Float }
	n := step.Int("Substeps").ToFloat()
	undamped := series{k.Float(1), n, n, n.Plus(1).Mul(n).Times(0.5)}
	both := lane.NewVar([2]series{undamped, undamped})
	k.If(d.decay.Linear.X.Min(d.decay.Angular.X).Below(1), func() {
		start := series{k.Float(1), k.Float(0), k.Float(0), k.Float(0)}
		both.Set([2]series{start, start})
		left := lane.NewVar(n)
		k.While(func() Mask { return left.Get().Above(0) }, func() {
			next := both.Get()
			for i, decay := range []Float{d.decay.Linear.X, d.decay.Angular.X} {
				power, sum := next[i].Power.Mul(decay), next[i].Sum.Mul(decay).Plus(1)
				next[i] = series{power, sum, next[i].Powers.Add(power), next[i].Sums.Add(sum)}
			}
			both.Set(next)
			left.Set(left.Get().Plus(-1))
		})
	})
	s, h := both.Get(), step.Float("H")
	velocity := twist{
		m.Linear.Scale(s[0].Power).AddScaled(d.gain.Linear, s[0].Sum),
		m.Angular.Scale(s[1].Power).AddScaled(d.gain.Angular, s[1].Sum),
	}
	delta := twist{
		m.Linear.Scale(s[0].Powers).AddScaled(d.gain.Linear, s[0].Sums).Scale(h),
		m.Angular.Scale(s[1].Powers).AddScaled(d.gain.Angular, s[1].Sums).Scale(h),
	}
	// The trapezoidal rule, which is exact for a throw: each substep moves by the mean of its two velocities.
	trapezoid := h.Mul(step.Float("Centring"))
	delta = twist{delta.Linear.SubScaled(velocity.Linear.Sub(m.Linear), trapezoid), delta.Angular.SubScaled(velocity.Angular.Sub(m.Angular), trapezoid)}
	advance(k, tables.motion, extents, starts, slots.Int(""), mass, k.Int(0), velocity, delta, marks)
}

func loadBodies(k *Kernel) {
	slots, massOf, local := lane.Stream[soa.Ints](k, "slots"), lane.Stream[soa.Ints](k, "massOf"), lane.Stream[soa.Ints](k, "local").Int("")
	role, tables := lane.Stream[soa.Role](k, "roles"), bodyTablesOf(k)
	velocity, decay, gain := lane.TableOf[soa.Twist](k, "velocities"), lane.TableOf[soa.Twist](k, "decays"), lane.TableOf[soa.Twist](k, "gains")
	inertias, step := lane.TableOf[soa.Inertia](k, "inertias"), lane.Uniform[soa.Step](k, "step")
	m, mass, d := tables.begin(k, slots, massOf, step)
	velocity.Row(local).Put("", d.apply(twist{m.Linear, gyroscopic(k, mass, m, role.Int("Jointed").Is(soa.Jointed), step.Float("Dt"))}))
	decay.Row(local).Put("", d.decay)
	gain.Row(local).Put("", d.gain)
	putInertia(inertias.Row(local), inertia{mass.Vec("InvMass"), worldInvInertia(mass, m.Rotation)}, k.Float(0), role.Float("Rounds"), role.Int("Few"))
}

// integrateVelocities warm-starts without visiting a constraint. Whatever a body's velocity has gained since it was
// last free is the sum of the impulses that its constraints hold, so adding that gain again applies them all.
func integrateVelocities(k *Kernel) {
	velocity, free := lane.Stream[soa.Floats](k, "velocities"), lane.Stream[soa.Floats](k, "free")
	decay, gain := lane.Stream[soa.Floats](k, "decays"), lane.Stream[soa.Floats](k, "gains")
	v := velocity.Float("")
	fromConstraints, forced := v.Sub(free.Float("")), v.Mul(decay.Float("")).Add(gain.Float(""))
	free.Put("", forced)
	velocity.Put("", forced.Add(fromConstraints))
}

func integratePositions(k *Kernel) {
	delta, velocity := lane.Stream[soa.Floats](k, "deltas"), lane.Stream[soa.Floats](k, "velocities")
	delta.Put("", delta.Float("").Add(velocity.Float("").Mul(lane.Uniform[soa.Step](k, "step").Float("H"))))
}

func combinePushes(k *Kernel) {
	local := lane.Stream[soa.Ints](k, "local").Int("")
	v := lane.Read[twist](lane.TableOf[soa.Twist](k, "velocities").Row(local), "")
	delta, step := lane.TableOf[soa.Twist](k, "deltas").Row(local), lane.Uniform[soa.Step](k, "step")
	push, h := lane.Read[twist](delta, ""), step.Float("H")
	delta.Put("", twist{v.Linear.Add(push.Linear).Scale(h), v.Angular.AddScaled(push.Angular, step.Float("TurnERP")).Scale(h)})
}

func storeBodies(k *Kernel) {
	slot, local := lane.Stream[soa.Ints](k, "slots").Int(""), lane.Stream[soa.Ints](k, "local").Int("")
	jointed, marks := lane.Stream[soa.Role](k, "roles").Int("Jointed"), lane.Stream[soa.Ints](k, "marks")
	motions, mass := lane.TableOf[state.Motion](k, "motions"), lane.TableOf[state.Mass](k, "masses").Row(slot)
	velocity := lane.Read[twist](lane.TableOf[soa.Twist](k, "velocities").Row(local), "")
	delta := lane.Read[twist](lane.TableOf[soa.Twist](k, "deltas").Row(local), "")
	advance(k, motions, lane.TableOf[state.Extent](k, "extents"), lane.TableOf[state.Motion](k, "starts"), slot, mass, jointed, velocity, delta, marks)
}
