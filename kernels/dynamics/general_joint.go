package dynamics

import (
	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/internal/world/state"
	"github.com/skerry-physics/skerry/kernels/generator/lane"
)

// The places of a joint's coordinates in state.JointExtra.Axes.
const (
	alongX = iota
	alongY
	alongZ
	aboutX
	aboutY
	aboutZ
)

// general is a joint that can have motors, springs and a softness of its own, and that adds its impulses up over the
// tick. It is some coordinates, each solved alone, and then some constraint parts. All are linearised each substep.
type general struct {
	*joint
	coordinates []coordinate
	rows        state.Rows
}

func generalKernels() []*lane.Program {
	twisting := coordinate{aboutZ, twistAngle, driven}
	turning := []coordinate{twisting, {aboutX, swingAbout(0), driven}, {aboutY, swingAbout(1), driven}}
	sliding := []coordinate{{alongX, offsetAlong(0), driven}, {alongY, offsetAlong(1), driven}, {alongZ, offsetAlong(2), driven}}
	aiming := listOf(3, func(i int) coordinate { return coordinate{i, offTarget(i), driven} })
	var users []coordinate
	for i := range 6 {
		users = append(users, coordinate{i, customRow(i), custom})
	}
	var programs []*lane.Program
	for i, kind := range []struct { // in the order of state.Rows
		name        string
		coordinates []coordinate
		parts       []constraintPart
	}{
		{"GeneralHinges", []coordinate{twisting}, []constraintPart{hingeAlignment{}, pointConstraint{}}},
		{"GeneralFixed", nil, []constraintPart{rotationConstraint{}, pointConstraint{}}},
		{"ConeTwists", []coordinate{twisting, {aboutX, swingAngle, limited}}, []constraintPart{pointConstraint{}}},
		{"Sliders", []coordinate{sliding[2], {alongX, offsetAlong(0), limited}, {alongY, offsetAlong(1), limited}}, []constraintPart{rotationConstraint{}}},
		{"Distances", []coordinate{{alongZ, distance, driven}}, nil},
		{"Gears", []coordinate{{aboutZ, gearError, limited}}, nil},
		{"SphericalSixDOFs", turning, []constraintPart{pointConstraint{}}},
		{"SixDOFs", append(turning[:3:3], sliding...), nil},
		{"CustomJoints", users, nil},
		{"BallJoints", append(aiming, twisting, coordinate{aboutX, ovalSwing, limited}), []constraintPart{pointConstraint{}}},
	} {
		for _, kernel := range []struct {
			verb, doc string
			source    func(g general)
		}{
			{"Prepare", "builds the rows of joints, and applies the impulses that they start from.", general.prepare},
			{"Solve", "is soft mode's first pass of a substep, in which joints follow their bodies and act as springs.", general.solve},
			{"Relax", "is soft mode's second pass of a substep, or one of split mode's iterations.", general.relax},
			{"Strike", "is one round of an impact.", general.strike},
			{"EndImpacts", "takes what joints did in a wave of impacts into the substep.", general.endImpacts},
			{"Store", "keeps the forces of joints for the next tick, and their impulses over this one.", general.store},
		} {
			programs = append(programs, lane.Record(kernel.verb+kind.name, kernel.doc, func(k *Kernel) {
				kernel.source(general{&joint{k: k, stream: lane.Stream[soa.GeneralJoint], parts: kind.parts, compliant: true}, kind.coordinates, state.GeneralHinge + state.Rows(i)})
			}))
		}
	}
	return programs
}

func (g general) prepare() {
	k := g.k
	plan := lane.Stream[soa.Plan](k, "plans")
	g.block = lane.Stream[soa.GeneralJoint](k, "joints")
	table, extras := lane.TableOf[state.Joint](k, "stored"), lane.TableOf[state.JointExtra](k, "extras")
	axes, users := lane.TableOf[state.JointAxis](k, "axes"), lane.TableOf[soa.CustomRow](k, "custom")
	motions, inertias := lane.TableOf[state.Motion](k, "motions"), lane.TableOf[soa.Inertia](k, "inertias")
	velocities := lane.TableOf[soa.Twist](k, "velocities")
	g.step = lane.Uniform[soa.Step](k, "step")
	table.Prefetch(plan, "ID")
	extras.Prefetch(plan, "ID")

	g.loadInertias(plan, inertias)
	stored, extra := table.Row(plan.Int("ID")), extras.Row(plan.Int("ID"))
	a, b := motions.Row(plan.Int("SlotA")), motions.Row(plan.Int("SlotB"))
	rotationA, rotationB := a.Quat("Rotation"), b.Quat("Rotation")
	g.block.Put("", struct {
		CentreOffset, StartRA, StartRB, Total, AngularTotal Vec
		FrameA, FrameB                                      Quat
		Angle, Ratio, Substep                               Float
		Softness                                            spring
	}{
		b.Vec("Position").Sub(a.Vec("Position")).Add(extra.Vec("Origin")).Add(b.Vec("Fine").Sub(a.Vec("Fine"))),
		rotationA.Rotate(stored.Vec("AnchorA")), rotationB.Rotate(stored.Vec("AnchorB")), k.Vec(0, 0, 0), k.Vec(0, 0, 0),
		rotationA.Mul(stored.Quat("FrameA")), rotationB.Mul(stored.Quat("FrameB")),
		stored.Float("Angle"), extra.Float("Ratio"), k.Float(0), springOf(extra.In("Softness"), g.step),
	})
	switch g.rows {
	case state.GearJoint:
		g.block.Put("Mesh", extra.Int("Mesh"))
	case state.BallJoint:
		g.block.Put("Target", extra.Quat("Target"))
	}
	for _, c := range g.coordinates {
		index := extra.Int(lane.Index("Axes", c.index))
		c.load(g.joint, axes.Row(index), users.Row(index))
	}
	for _, c := range g.parts {
		c.load(g.joint, stored, rotationA, rotationB)
	}
	g.linearise(unmoved(k))
	g.owe(k.Vec(0, 0, 0), k.Vec(0, 0, 0))
	moving := &bodyPair{a: lane.Read[twist](a, ""), b: lane.Read[twist](b, "")}
	for _, d := range g.drives() {
		d.begin(axes.Row(extra.Int(lane.Index("Axes", d.index))), d.speed(g.joint, moving))
	}
	if turning, found := g.twistRows(); found {
		g.block.Put("Angle", turning.Float("Position"))
	}
	start := g.accumulated()
	g.bodies = loadPair(velocities, plan)
	g.apply(start)
	g.bodies.store()
}

// twistRows returns the rows of the coordinate whose value the joint has to remember, if it has one.
func (g general) twistRows() (Fields, bool) {
	for _, c := range g.coordinates {
		if c.index == aboutZ && c.role != custom {
			return c.rows(g.joint), true
		}
	}
	return Fields{}, false
}

func (g general) drives() (list []drive) {
	for _, c := range g.coordinates {
		if c.role == driven {
			list = append(list, c.drive(g.joint))
		}
	}
	return list
}

func (g general) linearise(moved poseDelta) {
	now := framesOf(g.joint, moved)
	g.block.Put("RB", now.rB)
	for _, c := range g.coordinates {
		c.linearise(g.joint, now)
	}
	for _, c := range g.parts {
		c.linearise(g.joint, moved)
	}
}

// impulses is Jᵀλ: what a joint does to B, and the opposite of what it does to A.
type impulses struct{ A, B twist }

func (i impulses) zip(other impulses, f func(a, b Vec) Vec) impulses {
	return impulses{
		twist{f(i.A.Linear, other.A.Linear), f(i.A.Angular, other.A.Angular)},
		twist{f(i.B.Linear, other.B.Linear), f(i.B.Angular, other.B.Angular)},
	}
}

func (g general) accumulated() impulses {
	var terms []impulses
	for _, c := range g.coordinates {
		terms = append(terms, c.accumulated(g.joint))
	}
	for _, c := range g.parts {
		w := c.accumulated(g.joint)
		if _, isPoint := c.(pointConstraint); !isPoint {
			w.linear = g.k.Vec(0, 0, 0)
		}
		terms = append(terms, impulses{twist{w.linear, w.angularA}, twist{w.linear, w.angularB}})
	}
	sum := terms[0]
	for _, part := range terms[1:] {
		sum = sum.zip(part, Vec.Add)
	}
	return sum
}

func (g general) apply(i impulses) {
	g.bodies.a.Linear = g.bodies.a.Linear.Sub(i.A.Linear.Mul(g.block.Vec("InvMassA")))
	g.bodies.b.Linear = g.bodies.b.Linear.Add(i.B.Linear.Mul(g.block.Vec("InvMassB")))
	g.applyAngular(i.A.Angular, i.B.Angular)
}

// totals returns the impulses on B so far, with those of one more substep where ended is set. Taking rB×linear off an
// angular impulse moves it from the centre of mass to the anchor.
func (g general) totals(last twist, ended Mask) (linear, angular Vec) {
	aboutAnchor := last.Angular.Sub(g.block.Vec("RB").Cross(last.Linear))
	return g.block.Vec("Total").Add(last.Linear.Where(ended)), g.block.Vec("AngularTotal").Add(aboutAnchor.Where(ended))
}

func (g general) addToTotals(last twist, ended Mask) {
	linear, angular := g.totals(last, ended)
	g.block.Put("Total", linear)
	g.block.Put("AngularTotal", angular)
}

func (g general) solve() {
	g.block = lane.Stream[soa.GeneralJoint](g.k, "joints").ReadAhead()
	velocities, deltas := lane.TableOf[soa.Twist](g.k, "velocities"), lane.TableOf[soa.Twist](g.k, "deltas")
	g.step = lane.Uniform[soa.Step](g.k, "step")
	before, substep := g.accumulated(), g.block.Float("Substep")
	g.addToTotals(before.B, substep.Above(0))
	g.linearise(poseDeltaOf(loadPair(deltas, g.block)))
	for _, d := range g.drives() {
		d.nextSubstep(substep.Above(0))
	}
	g.block.Put("Substep", substep.Plus(1))

	change := g.accumulated().zip(before, Vec.Sub) // the substep was warm-started along the old rows
	g.bodies = loadPair(velocities, g.block)
	g.apply(change)
	if len(g.parts) > 0 {
		g.applyAngular(g.block.Vec("OwedA"), g.block.Vec("OwedB"))
	}
	g.solveAll(lane.Read[softness](g.step, "Joint"))
}

func (g general) relax() {
	g.begin()
	deltas := lane.TableOf[soa.Twist](g.k, "deltas")
	if len(g.parts) > 0 { // coordinates and springs count on their values from before the move
		g.k.If(g.step.Float("JointRelaxRate").Above(0).Or(lane.Read[spring](g.block, "Softness").given()).Not(), func() { g.follow(deltas) })
	}
	g.solveAll(g.rigid())
}

// solveAll solves every row once. A joint's own softness is real, so unlike the world's it is never relaxed away.
func (g general) solveAll(world softness) {
	for _, c := range g.coordinates {
		c.solve(g.joint, world)
	}
	own := lane.Read[spring](g.block, "Softness").or(world)
	for _, c := range g.parts {
		c.solve(g.joint, softness{own.BiasRate, own.MassScale, own.MassScale})
	}
	g.bodies.store()
}

func (g general) store() {
	k := g.k
	plan := lane.Stream[soa.Plan](k, "plans")
	g.block = lane.Stream[soa.GeneralJoint](k, "joints")
	stored, extra := lane.TableOf[state.Joint](k, "stored").Row(plan.Int("ID")), lane.TableOf[state.JointExtra](k, "extras").Row(plan.Int("ID"))
	axes, deltas := lane.TableOf[state.JointAxis](k, "axes"), lane.TableOf[soa.Twist](k, "deltas")
	g.step = lane.Uniform[soa.Step](k, "step")

	driving := k.Mask(false)
	for _, c := range g.coordinates {
		c.store(g.joint, axes.Row(extra.Int(lane.Index("Axes", c.index))))
	}
	for _, d := range g.drives() {
		driving = driving.Or(d.driving())
	}
	g.block.Put("Driving", driving.Flag(1))
	kept := struct {
		Force Vec
		Angle Float
	}{k.Vec(0, 0, 0), k.Float(0)}
	if turning, found := g.twistRows(); g.rows == state.GearJoint {
		kept.Angle = gearError(g.joint, framesOf(g.joint, poseDeltaOf(loadPair(deltas, g.block)))).Position
	} else if found {
		kept.Angle = g.block.Float("Angle").Add(loadPair(deltas, g.block).angularSpeed(turning))
	}
	for _, c := range g.parts {
		if _, isPoint := c.(pointConstraint); isPoint {
			kept.Force = g.forceOf("Impulse")
		} else {
			c.store(g.joint, stored)
		}
	}
	stored.Put("", kept)
	stored.Put("", meanForce{k.Vec(0, 0, 0), g.strain(stored, g.stretch())})
	linear, angular := g.totals(g.accumulated().B, k.Mask(true))
	extra.Put("", struct {
		Impulse, AngularImpulse Vec
		Dt                      Float
	}{linear, angular, g.step.Float("Dt")})
}
