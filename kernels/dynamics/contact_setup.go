package dynamics

import (
	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/internal/world/state"
	"github.com/skerry-physics/skerry/kernels/generator/lane"
)

// This file turns a stored manifold into the rows of contact.go at the start of a tick, and back at its end.

// patch is where a manifold's points are now.
type patch struct {
	arms        []Vec // from the centre of B
	separations []Float
	present     []Mask
	weights     []Float // 1 for the lowest point, and less the further one is lifted off
}

// liftOff is the slope from the lowest point at which another no longer counts as part of the patch.
const liftOff = 0.02

func (c *contact) patchOf(manifold Fields, rotationB Quat, normal, offset Vec) patch {
	rotate := rotationB.Rotate
	if c.points > 2 {
		rotate = rotationB.Matrix().Apply
	}
	var p patch
	for i := range c.points {
		stored := lane.Read[point](manifold, lane.Index("Points", i))
		core := rotate(stored.Core)
		p.separations = append(p.separations, stored.Offset.Add(normal.Dot(offset)).Add(normal.Dot(core)))
		p.arms = append(p.arms, core.SubScaled(normal, manifold.Float("Radius")))
		p.present = append(p.present, c.k.Mask(true))
	}
	if c.points == 1 {
		return p
	}
	lowest, span := fold(p.separations, Float.Min), c.k.Float(1e-12)
	for _, arm := range p.arms[1:] {
		span = span.Max(arm.Sub(p.arms[0]).Dot(arm.Sub(p.arms[0])))
	}
	fade := span.Sqrt().Times(liftOff).Inverse()
	p.weights = listOf(c.points, func(i int) Float { return lowest.Sub(p.separations[i]).Mul(fade).Plus(1).AtLeast(0) })
	if c.points == 4 { // an absent point lies on the first, and has no mass
		p.present[3] = p.separations[3].Below(state.Absent / 2)
		p.separations[3] = lane.Select(p.present[3], p.separations[3], p.separations[0])
	}
	return p
}

// centre returns the weighted mean of the points, so that a box that stands on an edge rubs at that edge.
func (p patch) centre() Vec {
	if len(p.arms) == 1 {
		return p.arms[0]
	}
	return fold(listOf(len(p.arms), func(i int) Vec { return p.arms[i].Scale(p.weights[i]) }), Vec.Add).Scale(sum(p.weights).Inverse())
}

// flat says whether a face lies on at least three points.
func (p patch) flat() Mask {
	if len(p.arms) < 4 {
		return p.present[0].Not()
	}
	return sum(p.weights).Above(2.5)
}

// jacobian is one row of a contact: an impulse at its centre, or only a moment. The angular parts are for A and for B.
type jacobian struct {
	linear  *Vec
	angular [2]Vec
}

// response returns an element of K: the speed along one row that a unit impulse along another gives.
func (j jacobian) response(other jacobian, a, b inertia) Float {
	switch {
	case j.linear == nil && other.linear == nil:
		return a.InvInertia.Add(b.InvInertia).Apply(j.angular[0]).Dot(other.angular[0])
	case j.linear == nil:
		return other.response(j, a, b)
	}
	turnA, turnB := a.InvInertia.Apply(j.angular[0]), b.InvInertia.Apply(j.angular[1])
	if other.linear == nil {
		return turnA.Add(turnB).Dot(other.angular[0])
	}
	return j.linear.Mul(a.InvMass.Add(b.InvMass)).Dot(*other.linear).Add(turnA.Dot(other.angular[0])).Add(turnB.Dot(other.angular[1]))
}

// speedFor returns a soa.SpeedScale's speed for bodies of some size.
func speedFor(scale Fields, size Float) Float {
	return scale.Float("Fixed").Max(scale.Float("PerRootSize").Mul(size.Sqrt())).Max(scale.Float("PerSize").Mul(size))
}

func inverseMass(invMass Vec) Float { return invMass.X.Max(invMass.Y).Max(invMass.Z) }

func (c *contact) prepare() {
	k := c.k
	plan, block := lane.Stream[soa.Plan](k, "plans"), c.declare().ReadAhead()
	manifolds, motions := lane.TableOf[state.Manifold](k, "manifolds"), lane.TableOf[state.Motion](k, "motions")
	inertias, velocities := lane.TableOf[soa.Inertia](k, "inertias"), lane.TableOf[soa.Twist](k, "velocities")
	stacks, step := lane.TableOf[soa.Stack](k, "stacks"), lane.Uniform[soa.Step](k, "step")
	manifolds.Prefetch(plan, "ID")
	m := manifolds.Row(plan.Int("ID"))
	motionA, motionB := motions.Row(plan.Int("SlotA")), motions.Row(plan.Int("SlotB"))
	offset, rotationA := centreOffset(motionA, motionB), motionA.Quat("Rotation")
	normal := rotationA.Rotate(m.Vec("Normal"))
	points := c.patchOf(m, motionB.Quat("Rotation"), normal, offset)
	moving := &bodyPair{a: lane.Read[twist](motionA, ""), b: lane.Read[twist](motionB, "")}
	c.placePoints(points, normal, c.armsOf(m, points.centre(), normal, offset, rotationA, moving, step), tipRadius(m, normal, moving, step))
	carried := carriedSpeed(moving.a.Angular, moving.b.Angular, offset, step.Float("Dt"))
	putList(block, "Friction.Target", listOf(2, func(i int) Float { return carried.Dot(c.tangent(i)) }))
	c.startFrom(m, step)

	a, b := lane.Read[inertia](inertias.Row(plan.Int("A")), ""), lane.Read[inertia](inertias.Row(plan.Int("B")), "")
	block.Put("", struct {
		A, B                     lane.Int
		InvMassA, InvMassB       Vec
		InvInertiaA, InvInertiaB Sym
	}{plan.Int("A"), plan.Int("B"), a.InvMass, b.InvMass, a.InvInertia, b.InvInertia})
	static := inverseMass(a.InvMass).Min(inverseMass(b.InvMass)).Above(0).Not()
	soft := lane.Select(static, lane.Read[softness](step, "StaticContact"), lane.Read[softness](step, "Contact"))
	block.Put("", struct{ BiasRate, MassScale, Rigid, PushSpeed, Deep Float }{
		soft.BiasRate, soft.MassScale, k.Float(1), speedFor(step.In("PushSpeed"), m.Float("Size")), deepFor(m),
	})
	c.foreseeImpact(m, inertias.Row(plan.Int("A")), inertias.Row(plan.Int("B")), points.flat(), moving, step)
	shareOf := func(body inertia, side string) inertia { // see islands/crowding.go
		return body.scaled(stacks.Row(plan.Int(side)).Float("Crowding").Where(static.Not()).Plus(1))
	}
	c.prepareStrain(m, points, c.prepareMasses(points, shareOf(a, "A"), shareOf(b, "B")), offset, moving.b.Angular, stacks, step)
	c.apply(loadPair(velocities, plan), c.ofPoints("Impulse"), readList(block, "Friction.Impulses", c.frictionRows()))
}

// placePoints writes the contact's frame, and its points in that.
func (c *contact) placePoints(p patch, normal Vec, arms [2]Vec, tip Float) {
	centre := p.centre()
	first, second := normal.Tangents()
	c.block.Put("", struct {
		Normal, ArmA, ArmB Vec
		Tangents           [2]Vec
	}{normal, arms[0], arms[1], [2]Vec{first, second}})
	c.putPoints("Separation", p.separations)
	if c.points == 1 {
		c.block.Put("TipRadius", tip)
		c.block.Put("Friction.Impulses[2]", c.k.Float(0))
		return
	}
	// t₁·(d×n) = d·t₂ and t₂·(d×n) = −d·t₁.
	x := listOf(c.points, func(i int) Float { return p.arms[i].Sub(centre).Dot(second) })
	y := listOf(c.points, func(i int) Float { return centre.Sub(p.arms[i]).Dot(first) })
	c.putPoints("Levers[0]", x)
	c.putPoints("Levers[1]", y)
	squares := zip(x, y, func(x, y Float) Float { return x.Square().Add(y.Square()) })
	c.block.Put("TwistRadius", sum(zip(squares, p.weights, Float.Mul)).Mul(sum(p.weights).Inverse()).Sqrt().Max(tip))
}

// startFrom turns the last tick's forces into impulses.
func (c *contact) startFrom(manifold, step Fields) {
	warm, rows := step.Float("WarmStart"), c.block.In("Friction")
	c.putPoints("Impulse", scaled(readList(manifold, "Forces", c.points), warm))
	rows.Put("Coefficient", manifold.Float("Friction"))
	impulses := listOf(2, func(i int) Float { return manifold.Vec("Tangent").Dot(c.tangent(i)).Mul(warm) })
	anchor := listOf(2, func(i int) Float { return manifold.Vec("Anchor").Dot(c.tangent(i)).Mul(warm) })
	if c.points > 1 {
		limit := sum(c.ofPoints("Impulse")).Mul(manifold.Float("Friction")) // the patch may have shrunk
		impulses = append(impulses, manifold.Float("Twist").Mul(warm).Mul(c.block.Float("TwistRadius").InverseOrZero()).Clamp(limit.Neg(), limit))
		anchor = append(anchor, manifold.Vec("Anchor").Dot(c.block.Vec("Normal")).Mul(warm))
	}
	putList(rows, "Impulses", impulses)
	putList(rows, "Anchor", anchor)
}

// prepareMasses works out K for all the rows, writes what the passes need of it, and returns K₃.
func (c *contact) prepareMasses(p patch, a, b inertia) symmetric {
	along := func(direction Vec) jacobian {
		return jacobian{&direction, [2]Vec{c.block.Vec("ArmA").Cross(direction), c.block.Vec("ArmB").Cross(direction)}}
	}
	about := func(axis Vec) jacobian { return jacobian{nil, [2]Vec{axis, axis}} }
	normals, frictions := []jacobian{along(c.block.Vec("Normal"))}, []jacobian{along(c.tangent(0)), along(c.tangent(1))}
	var pressing []Mask
	if c.points > 1 {
		normals = append(normals, about(c.tangent(0)), about(c.tangent(1)))
		frictions = append(frictions, about(c.block.Vec("Normal").Scale(c.block.Float("TwistRadius"))))
		impulses := c.ofPoints("Impulse")
		pressing = listOf(c.points, func(i int) Mask {
			return lane.Select(sum(impulses).Above(0), impulses[i], p.weights[i]).Above(0).And(p.present[i])
		})
	} else {
		twisting := about(c.block.Vec("Normal"))
		c.block.Put("TipMass", twisting.response(twisting, a, b).InverseOrZero())
	}
	kOf := func(rows []jacobian) symmetric {
		return symmetricOf(len(rows), func(i, j int) Float { return rows[j].response(rows[i], a, b) })
	}
	// Only a body that is pinned in place is judged by its turning, which for a needle dwarfs its true K.
	freest := func(body inertia, arm Vec) Float {
		return lane.Select(inverseMass(body.InvMass).Above(0), inverseMass(body.InvMass), trace(body.InvInertia).Mul(arm.Dot(arm)))
	}
	c.prepareNormals(kOf(normals), p.present, pressing, freest(a, c.block.Vec("ArmA")).Add(freest(b, c.block.Vec("ArmB"))))
	c.prepareFriction(kOf(frictions))
	for i, row := range frictions {
		putList(c.block, lane.Index("Coupling", i), listOf(len(normals), func(j int) Float { return normals[j].response(row, a, b) }))
	}
	return kOf(normals)
}

func (c *contact) store() {
	k := c.k
	plan, block := lane.Stream[soa.Plan](k, "plans"), c.declare().ReadAhead()
	m := lane.TableOf[state.Manifold](k, "manifolds").Row(plan.Int("ID"))
	stacks, step := lane.TableOf[soa.Stack](k, "stacks"), lane.Uniform[soa.Step](k, "step")
	rate := step.Float("InvH")
	forces := scaled(c.ofPoints("Impulse"), rate)
	m.Put("Forces", fourOf(listOf(c.points, func(i int) Float { return flushed(forces[i]).AtMost(state.Absent) })))

	friction, anchors := scaled(readList(block, "Friction.Impulses", c.frictionRows()), rate), scaled(readList(block, "Friction.Anchor", c.frictionRows()), rate)
	twisting, anchor := k.Float(0), c.alongTangents(anchors)
	if c.points > 1 {
		twisting, anchor = friction[2].Mul(block.Float("TwistRadius")), anchor.AddScaled(block.Vec("Normal"), anchors[2])
	}
	m.Put("", frictionState{c.alongTangents(friction).Map(flushed), flushed(twisting), anchor.Map(flushed), c.storeStrain(m, sum(forces), stacks, step)})
}

// frictionState is the part of a state.Manifold that lasts while its points change, apart from their forces.
type frictionState struct {
	Tangent Vec
	Twist   Float
	Anchor  Vec
	Depth   Float
}
