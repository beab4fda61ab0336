package dynamics

import (
	"fmt"

	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/kernels/generator/lane"
)

// A contact keeps the points of a manifold apart. The symbols that all constraints share are in joint.go, and
// docs/solver.md puts the passes together. Here there are also:
//
//	n, t₁, t₂   the normal, from A to B, and two tangents
//	rA, rB      from each centre of mass to the centre of the manifold
//	u           (vB + ωB×rB) − (vA + ωA×rA), the relative velocity there
//	w           ωB − ωA
//	dᵢ          from the manifold's centre to point i
//	Cᵢ          the separation at point i
//
// The points share their normal, so the speed of each follows from three numbers:
//
//	Cᵢ ≥ 0
//	dCᵢ/dt = n·u + w·(dᵢ×n) = Qᵢ (n·u, t₁·w, t₂·w)         Qᵢ = (1, t₁·(dᵢ×n), t₂·(dᵢ×n))
//	J for n·u = [ −n  −rA×n  n  rB×n ]
//	J for t·w = [  0  −t     0  t    ]
//	K = Q K₃ Qᵀ                                            K₃ = J M⁻¹ Jᵀ, for those three rows
//
// Likewise the impulses λ of the points add up to Qᵀλ: one along the normal, and two that tilt. So a pass reads the
// bodies once, solves the points as a block (normal.go) and then friction (friction.go), and writes the bodies once.
type contact struct {
	k      *Kernel
	points int
	block  Fields
}

func contactKernels() []*lane.Program {
	programs := []*lane.Program{
		lane.Record("StoreExtras", "keeps the torques of rolling friction for the next tick.", storeExtras),
		lane.Record("DeepenStacks", "counts the bodies that stand on each other, one further down.", deepenStacks),
		lane.Record("StoreDepths", "keeps that count in the manifolds.", storeDepths),
		lane.Record("MergeImpacts", "brings what impacts have done into the substep. Its items are single numbers of the pool's rows.", mergeImpacts),
	}
	for _, points := range []int{1, 2, 4} {
		for _, kernel := range []struct {
			name, doc string
			source    func(c *contact)
		}{
			{"PrepareContacts", "builds the rows of contacts, and applies the impulses that they start from.", (*contact).prepare},
			{"SolveContacts", "is soft mode's first pass of a substep, in which overlaps push back as springs.", (*contact).solve},
			{"RelaxContacts", "is soft mode's second pass, which takes the springs' speed out again and applies friction.", (*contact).relax},
			{"IterateContacts", "is one of split mode's iterations on velocities.", (*contact).iterate},
			{"PushContacts", "is one of split mode's iterations on push and turn velocities.", (*contact).push},
			{"StoreContacts", "keeps the forces of contacts for the next tick, and the stiffness that they need.", (*contact).store},
			{"PrepareImpacts", "readies contacts for the rounds of an impact.", (*contact).prepareImpacts},
			{"FindImpacts", "gives a rebound to each point that is about to hit.", (*contact).findImpacts},
			{"SolveImpacts", "is one round of an impact.", (*contact).solveImpacts},
			{"EndImpacts", "adds up the impulses of an impact, and forgets them.", (*contact).endImpacts},
			{"PrepareExtras", "adds softness, surface velocity and rolling friction to contacts that have them.", (*contact).prepareExtras},
			{"RollContacts", "applies rolling and spinning friction.", (*contact).roll},
			{"PrepareTallies", "notes how fast contacts are closing, and starts their totals.", (*contact).prepareTally},
			{"TallyContacts", "adds a substep's impulses to the tick's totals.", (*contact).tally},
			{"ReportContacts", "keeps the impulses of the whole tick.", (*contact).report},
		} {
			programs = append(programs, lane.Record(fmt.Sprint(kernel.name, points), kernel.doc, func(k *Kernel) {
				kernel.source(&contact{k: k, points: points})
			}))
		}
	}
	return programs
}

// declare adds the stream of rows to the kernel's parameters.
func (c *contact) declare() Fields {
	c.block = map[int]func(*Kernel, string) Fields{
		1: lane.Stream[soa.Contact1], 2: lane.Stream[soa.Contact2], 4: lane.Stream[soa.Contact4],
	}[c.points](c.k, "contacts")
	return c.block
}

// ofPoints reads one field of every point.
func (c *contact) ofPoints(field string) []Float {
	return listOf(c.points, func(i int) Float { return c.block.In(lane.Index("Points", i)).Float(field) })
}

func (c *contact) putPoints(field string, values []Float) {
	for i, x := range values {
		c.block.In(lane.Index("Points", i)).Put(field, x)
	}
}

func (c *contact) tangent(i int) Vec { return c.block.Vec(lane.Index("Tangents", i)) }

// frictionRows is two for sliding and, unless there is only one point, a third for twisting.
func (c *contact) frictionRows() int { return min(c.points+1, 3) }

// relativeVelocity returns u and w.
func (c *contact) relativeVelocity(bodies *bodyPair) twist {
	a, b := bodies.a, bodies.b
	return twist{
		b.Linear.Sub(a.Linear).Add(b.Angular.Cross(c.block.Vec("ArmB")).Sub(a.Angular.Cross(c.block.Vec("ArmA")))),
		b.Angular.Sub(a.Angular),
	}
}

// pointSpeeds returns dCᵢ/dt.
func (c *contact) pointSpeeds(relative twist) []Float {
	centre := relative.Linear.Dot(c.block.Vec("Normal"))
	if c.points == 1 {
		return []Float{centre}
	}
	first, second := relative.Angular.Dot(c.tangent(0)), relative.Angular.Dot(c.tangent(1))
	return zip(c.ofPoints("Levers[0]"), c.ofPoints("Levers[1]"), func(x, y Float) Float { return x.Mul(first).Add(y.Mul(second)).Add(centre) })
}

// resultant returns Qᵀλ, without the two that tilt if there is only one point.
func (c *contact) resultant(impulses []Float) []Float {
	if c.points == 1 {
		return impulses
	}
	moment := func(levers string) Float { return sum(zip(impulses, c.ofPoints(levers), Float.Mul)) }
	return []Float{sum(impulses), moment("Levers[0]"), moment("Levers[1]")}
}

// apply gives B the impulses of the points and of friction, which may be nil, and A their opposite.
func (c *contact) apply(bodies *bodyPair, impulses, friction []Float) {
	c.kick(bodies, impulses, friction)
	bodies.store()
}

// kick is apply, without storing the bodies.
func (c *contact) kick(bodies *bodyPair, impulses, friction []Float) {
	normal, total := c.block.Vec("Normal"), c.resultant(impulses)
	linear := normal.Scale(total[0])
	if friction != nil {
		linear = linear.Add(c.alongTangents(friction))
	}
	aboutA, aboutB := c.block.Vec("ArmA").Cross(linear), c.block.Vec("ArmB").Cross(linear)
	if c.points > 1 {
		moment := c.alongTangents(total[1:])
		if friction != nil {
			moment = moment.AddScaled(normal, friction[2].Mul(c.block.Float("TwistRadius")))
		}
		aboutA, aboutB = aboutA.Add(moment), aboutB.Add(moment)
	} else if len(friction) > 2 {
		aboutA, aboutB = aboutA.AddScaled(normal, friction[2]), aboutB.AddScaled(normal, friction[2])
	}
	bodies.applyLinear(c.block, linear)
	bodies.applyTorques(c.block, aboutA, aboutB)
}

func (c *contact) alongTangents(x []Float) Vec {
	return c.tangent(0).Scale(x[0]).AddScaled(c.tangent(1), x[1])
}

// solve is the spring pass.
func (c *contact) solve() {
	c.declare().ReadAhead()
	velocities, step := lane.TableOf[soa.Twist](c.k, "velocities"), lane.Uniform[soa.Step](c.k, "step")
	biases := c.unlessWedged(c.springBiases(c.ofPoints("Separation"), step), step)
	bodies, before := loadPair(velocities, c.block), c.ofPoints("Impulse")
	after := c.springImpulses(before, c.pointSpeeds(c.relativeVelocity(bodies)), biases)
	c.putPoints("Impulse", after)
	c.apply(bodies, zip(after, before, Float.Sub), nil)
}

// relax follows the bodies' motion. They still have the velocities that they moved with, which say how far each point
// has closed and slipped. That is right to first order only, on purpose: turning the arms with the body would lift a
// rolling ball off the ground.
func (c *contact) relax() {
	c.declare().ReadAhead()
	bodies, step := loadPair(lane.TableOf[soa.Twist](c.k, "velocities"), c.block), lane.Uniform[soa.Step](c.k, "step")
	relative, h := c.relativeVelocity(bodies), step.Float("H")
	speeds, before := c.pointSpeeds(relative), c.ofPoints("Impulse")
	separations := zip(c.ofPoints("Separation"), scaled(speeds, h), Float.Add)
	c.putPoints("Separation", separations)

	// A point that is apart may close the gap in the next substep, and no more. One that may hit keeps its speed for that.
	held := c.held(speeds)
	after := c.rigidImpulses(before, before, listOf(c.points, func(i int) Float {
		rate := lane.Select(held[i], step.Float("InvH"), c.block.Float("Lookahead"))
		return speeds[i].Add(separations[i].AtLeast(0).Mul(rate))
	}))
	after = selected(c.block.Float("Rigid").Above(0), after, before)
	c.putPoints("Impulse", after)
	change := zip(after, before, Float.Sub)
	friction := c.anchoredFriction(c.slidingSpeeds(relative), change, sum(after), step)
	if c.points == 1 {
		friction = append(friction, c.tipFriction(relative, after[0]))
	}
	c.apply(bodies, change, friction)
}

// splitBias returns the speed, zero or less, at which split mode undoes an overlap, and whether that is a deep one.
func (c *contact) splitBias(separation Float, step Fields) (bias Float, deep Mask) {
	bias = separation.Mul(c.block.Float("BiasRate")).Max(c.block.Float("PushSpeed").Neg())
	return bias, separation.Add(step.Float("SplitThreshold")).Below(0).And(c.block.Float("Rigid").Above(0))
}

func (c *contact) iterate() {
	c.declare().ReadAhead()
	bodies, step := loadPair(lane.TableOf[soa.Twist](c.k, "velocities"), c.block), lane.Uniform[soa.Step](c.k, "step")
	relative, before, separations := c.relativeVelocity(bodies), c.ofPoints("Impulse"), c.ofPoints("Separation")
	for i, separation := range separations {
		_, deep := c.splitBias(separation, step)
		separations[i] = separation.Where(deep.Not())
	}
	after := c.springImpulses(before, c.pointSpeeds(relative), c.springBiases(separations, step))
	c.putPoints("Impulse", after)
	change := zip(after, before, Float.Sub)
	c.apply(bodies, change, c.rigidFriction(c.block.In("Friction"), c.slidingSpeeds(relative), change, sum(after)))
}

// push works on velocities of its own, which move the bodies and are then forgotten, so it adds no energy.
func (c *contact) push() {
	c.declare().ReadAhead()
	tally := lane.Stream[soa.Tally](c.k, "tallies")
	pushes, step := lane.TableOf[soa.Twist](c.k, "pushes"), lane.Uniform[soa.Step](c.k, "step")
	_, anyDeep := c.splitBias(fold(c.ofPoints("Separation"), Float.Min), step)
	c.k.If(anyDeep, func() {
		bodies, before := loadPair(pushes, c.block), readList(tally, "Pushed", c.points)
		after := c.rigidImpulses(before, before, zip(c.pointSpeeds(c.relativeVelocity(bodies)), c.ofPoints("Separation"), func(speed, separation Float) Float {
			bias, deep := c.splitBias(separation, step)
			return lane.Select(deep, speed.Add(bias), c.k.Float(speedLimit))
		}))
		putList(tally, "Pushed", after)
		c.apply(bodies, zip(after, before, Float.Sub), nil)
	})
}
