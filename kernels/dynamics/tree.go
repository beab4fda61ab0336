package dynamics

import (
	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/kernels/generator/lane"
)

// Joints that form a tree are solved exactly, in time that is linear in their number. Bodies keep their own poses and
// velocities, as in David Baraff's "Linear-Time Dynamics using Lagrange Multipliers" (1996). The elimination is that of
// Roy Featherstone's articulated-body algorithm, which takes out the ways in which a joint can move and not the rows that
// it holds. A hinge then costs one division, and rounding can misjudge a mass but cannot open a joint.
//
// A node is a body and the joint to its parent. A tree that hangs from nothing has a root whose joint holds nothing.
// Vectors are spatial (spatial.go), and taken at the node's point, which is its own anchor or, if the joint can slide, B's.
//
//	V, δ   the body's velocity before the solve, and the change that is sought
//	y      the parent's δ, at this node's point
//	Sᵢ     a freedom: the velocity relative to the parent that a unit speed sᵢ of one coordinate gives
//	Jᵢ     reads that speed off a relative velocity: Jᵢ·Sⱼ is 1 for i = j, and otherwise 0
//	c      the change of relative velocity that the joint demands, along all that it locks or holds
//	I, p   the articulated inertia and impulse: the body and all below it take the impulse I δ − p from the joint
//
// So δ = y + c + Σ Sᵢ Δsᵢ. Along a freedom, the joint gives the impulse g − d·Δs (tree_freedom.go), and therefore
//
//	Δs = (u − U·y)/D       U = I S       D = S·U + d       u = S·(p − I c) + g
//	I ← I − U Uᵀ/D         p ← p − I c − U u/D
//
// is what the parent feels. Several freedoms are taken out one after another, and a held one has 1/D = 0. Factor works
// out I from the leaves inwards, Gather does the same for p, and Spread goes back out with δ.
type node struct {
	k                 *Kernel
	shape             treeShape
	plan, block, rest Fields // rest holds the freedoms
	step, pass        Fields
}

// treeShape is the freedoms of a kind of joint. The plain ones lie along the world's axes, and nothing acts on them.
type treeShape struct {
	name            string
	linear, angular int
	plain           bool
}

var (
	rootShape   = treeShape{"Roots", 3, 3, true}
	weldShape   = treeShape{"Welds", 0, 0, true}
	ballShape   = treeShape{"Balls", 0, 3, true}
	pinShape    = treeShape{"Pins", 0, 1, false}
	railShape   = treeShape{"Rails", 1, 0, false}
	swivelShape = treeShape{"Swivels", 0, 3, false}
	looseShape  = treeShape{"Loose", 3, 3, false}
)

func treeKernels() []*lane.Program {
	var programs []*lane.Program
	record := func(name, doc string, shape treeShape, source func(n *node)) {
		programs = append(programs, lane.Record(name, doc, func(k *Kernel) { source(&node{k: k, shape: shape}) }))
	}
	for _, shape := range []treeShape{rootShape, weldShape, ballShape, pinShape, railShape, swivelShape, looseShape} {
		record("Factor"+shape.name, "works out the articulated inertias of nodes, from those of their children.", shape, (*node).factor)
		record("Gather"+shape.name, "hands the impulses on nodes and their children to their parents.", shape, (*node).gather)
		record("Spread"+shape.name, "gives nodes their velocities, from those of their parents.", shape, (*node).spread)
		record("Respond"+shape.name, "works out how nodes yield to an impulse.", shape, (*node).respond)
		if !shape.plain {
			record("Assume"+shape.name, "gives the freedoms of nodes the laws that they ended the last tick with.", shape, (*node).assume)
		}
		record("Begin"+shape.name, "starts a substep of nodes.", shape, (*node).begin)
	}
	for _, j := range treeJoints() {
		record("PrepareTree"+j.name, "builds the rows of nodes.", j.shape, func(n *node) { n.prepare(j) })
		record("StoreTree"+j.name, "keeps the forces and the rotations of nodes.", j.shape, func(n *node) { n.store(j) })
		if !j.movesLikeGeneral {
			record("MoveTree"+j.name, "takes nodes to the end of a substep, from the roots outwards.", j.shape, func(n *node) { n.move(j) })
		}
	}
	return append(programs, exchangeKernels()...)
}

// declare adds the parameters that all kernels of nodes start with.
func (n *node) declare() {
	n.plan, n.block = lane.Stream[soa.TreePlan](n.k, "plans"), lane.Stream[soa.Node](n.k, "nodes")
	switch count := n.shape.linear + n.shape.angular; {
	case n.shape.plain || count == 1:
		n.rest = lane.Stream[soa.Freedoms1](n.k, "freedoms")
	case count == 3:
		n.rest = lane.Stream[soa.Freedoms3](n.k, "freedoms")
	default:
		n.rest = lane.Stream[soa.Freedoms6](n.k, "freedoms")
	}
	n.step, n.pass = lane.Uniform[soa.Step](n.k, "step"), lane.Uniform[soa.TreePass](n.k, "pass")
}

func (n *node) twist(path string) twist { return lane.Read[twist](n.block, path) }

func (n *node) ifActive(body func()) { n.k.If(n.block.Int("Active").Above(0), body) }

func (n *node) isDriven() Mask { return n.pass.Float("Driven").Above(0) }

// byPass picks what a solve takes if it is Driven, or if it is not.
func byPass[T any](n *node, driven, undriven T) T { return lane.Select(n.isDriven(), driven, undriven) }

func (n *node) whenDriven(x Float) Float { return byPass(n, x, n.k.Float(0)) }

// overChildren adds to total what each child has left in its row of a table.
func overChildren[T any](n *node, table lane.Table, total T, add func(total T, child Fields) T) T {
	sum, child := lane.NewVar(total), lane.NewVar(n.plan.Int("FirstChild"))
	n.k.While(func() Mask { return child.Get().Above(-1) }, func() {
		row := table.Row(child.Get())
		sum.Set(add(sum.Get(), row))
		child.Set(row.Int("Next"))
	})
	return sum.Get()
}

// nodeMatrix is a soa.NodeMatrix.
type nodeMatrix struct {
	Elements  [21]Float
	Stiffness Float
	Next      lane.Int
}

func packed(m symmetric) (elements [21]Float) {
	for i, row := range m {
		copy(elements[i*(i+1)/2:], row)
	}
	return elements
}

func unpacked(elements [21]Float) symmetric {
	return symmetricOf(6, func(i, j int) Float { return elements[i*(i+1)/2+j] })
}

// roundingFloor is added to each D, as a share of the trace of I. Subtracting U Uᵀ/D leaves an error of about a tenth of
// that, which a light body that carries a heavy one would otherwise take for a negative mass.
const roundingFloor = 1e-6

// roundingFloors returns that of a linear freedom, and that of an angular one.
func roundingFloors(inertia symmetric) []Float {
	return listOf(2, func(half int) Float {
		return sum(listOf(3, func(i int) Float { return inertia.at(3*half+i, 3*half+i) })).Times(roundingFloor)
	})
}

func (n *node) factor() {
	n.declare()
	matrices := lane.TableOf[soa.NodeMatrix](n.k, "matrices")
	n.ifActive(func() {
		if n.shape != rootShape {
			n.k.If(n.block.Int("Active").Has(soa.Overloaded), n.raiseLoad)
		}
		own := spatialInertia(n.block.Float("Mass"), n.inertia(), n.block.Vec("Arm"))
		all := overChildren(n, matrices, nodeMatrix{packed(own), n.stiffness(n.load("Load"), "Reach"), n.k.Int(0)}, func(total nodeMatrix, row Fields) nodeMatrix {
			child := lane.Read[nodeMatrix](row, "")
			return nodeMatrix{[21]Float(zip(total.Elements[:], child.Elements[:], Float.Add)), total.Stiffness.Add(child.Stiffness), total.Next}
		})
		inertia, added := unpacked(all.Elements), n.addInertia(all.Stiffness)
		for i := 3; i < 6; i++ {
			inertia[i][i] = inertia[i][i].Add(added.Angular.Add(n.block.Float("Padding")))
		}
		floors := roundingFloors(inertia)
		floors[0] = floors[0].Add(added.Linear)
		if n.shape != rootShape {
			inertia.put(n.block, "Articulated")
		}
		for _, f := range n.freedoms() {
			inertia = f.eliminate(inertia, floors[f.half])
		}
		if n.shape != rootShape {
			offset := n.block.Vec("Offset")
			inertia = inertia.transformed(func(t twist) twist { return t.impulseFrom(offset) })
			matrices.Row(n.plan.Int("Row")).Put("", nodeMatrix{packed(inertia), n.stiffness(n.load("Load"), "ParentReach"), n.plan.Int("Next")})
		}
	})
}

// eliminate writes the freedom's pivot, and returns I − U Uᵀ/D.
func (f freedom) eliminate(inertia symmetric, floor Float) symmetric {
	u := listOf(6, func(i int) Float { return f.along(inertia.column(i)) })
	own := f.along(u).AtLeast(0).Add(floor)
	inverse := own.InverseOrZero()
	if !f.n.shape.plain {
		f.rows.Put("Mobility", inverse)
		inverse = own.Add(f.rows.Float("Impedance")).InverseOrZero().Where(f.held().Not())
	}
	gain := scaled(u, inverse)
	putList(f.pivot, "Gain", gain)
	f.pivot.Put("Inverse", inverse)
	return symmetricOf(6, func(i, j int) Float { return inertia[i][j].Sub(gain[i].Mul(u[j])) })
}

// nodeImpulse is a soa.NodeImpulse.
type nodeImpulse struct {
	Linear  Vec
	Next    lane.Int
	Angular Vec
}

func (n *node) gather() {
	n.declare()
	impulses := lane.TableOf[soa.NodeImpulse](n.k, "impulses")
	n.ifActive(func() {
		own := n.twist("Impulse")
		own.Angular = own.Angular.SubScaled(n.block.Vec("Base.Angular"), n.whenDriven(n.atRest().Angular))
		own = own.impulseFrom(n.block.Vec("Arm").Neg())
		p := overChildren(n, impulses, own, func(total twist, child Fields) twist { return total.add(lane.Read[twist](child, "")) }).list()
		relative := n.twist("Relative")
		if n.shape != rootShape {
			c := n.demand(relative)
			n.block.Put("Shift", c)
			p = zip(p, readSymmetric(n.block, "Articulated", 6).apply(c.list()), Float.Sub)
			n.block.Put("Bias", twistOf(p))
		}
		for _, f := range n.freedoms() {
			u := f.along(p)
			if !n.shape.plain {
				u = u.Add(n.whenDriven(f.impulseAt(f.speed(relative))))
			}
			if n.shape == looseShape && f.half == 0 {
				u = u.Sub(n.whenDriven(f.speed(relative).Mul(n.atRest().Linear)))
			}
			f.pivot.Put("Excess", u.Mul(f.pivot.Float("Inverse")))
			p = zip(p, scaled(readList(f.pivot, "Gain", 6), u), Float.Sub)
		}
		if n.shape != rootShape {
			felt := twistOf(p).impulseFrom(n.block.Vec("Offset"))
			impulses.Row(n.plan.Int("Row")).Put("", nodeImpulse{felt.Linear, n.plan.Int("Next"), felt.Angular})
		}
	})
}

// demand returns c.
func (n *node) demand(relative twist) twist {
	correction := n.pass.Float("Correction")
	wanted := byPass(n, n.twist("Target").sub(relative), n.twist("Error").scale(correction.Neg()))
	c, zero := wanted, n.k.Vec(0, 0, 0)
	if n.shape.linear == 3 {
		c.Linear = zero
	}
	if n.shape.angular == 3 {
		c.Angular = zero
	}
	for _, f := range n.driven() {
		change := byPass(n, f.rows.Float("HeldSpeed").Sub(f.speed(relative)), f.rows.Float("Overshoot").Mul(correction)).Where(f.held())
		if n.shape.linear+n.shape.angular == 1 {
			change = change.Sub(f.speed(wanted))
		}
		c = twistOf(f.moved(c.list(), change))
	}
	return c
}

func (n *node) spread() {
	n.declare()
	changes, velocities := lane.TableOf[soa.Twist](n.k, "changes"), lane.TableOf[soa.Twist](n.k, "velocities")
	n.ifActive(func() {
		y, freedoms := zeros(n.k, 6), n.freedoms()
		if n.shape != rootShape {
			y = lane.Read[twist](changes.Row(n.plan.Int("Parent")), "").velocityAt(n.block.Vec("Offset")).list()
		}
		gains := make([]Float, len(freedoms))
		for i := len(freedoms) - 1; i >= 0; i-- {
			f := freedoms[i]
			gains[i] = f.pivot.Float("Excess").Sub(dot(readList(f.pivot, "Gain", 6), y))
			y = f.moved(y, gains[i])
		}
		change := twistOf(y)
		if n.shape != rootShape {
			change = change.add(n.twist("Shift"))
		}
		velocity := byPass(n, n.twist("Base"), noTwist(n.k)).add(change.velocityAt(n.block.Vec("Arm").Neg()))
		changes.Row(n.plan.Int("Row")).Put("", change)
		velocities.Row(n.plan.Int("Row")).Put("", velocity)
		n.block.Put("Seen", velocity)
		n.block.Put("Upset", n.k.Int(0))
		if n.shape != rootShape {
			n.k.If(n.pass.Int("Trial").Is(0), func() { n.review(y, gains) })
		}
	})
}

// review works out the joint's impulse, and whether the solve assumed the right things of it. y is δ − c, and gains Δs.
func (n *node) review(y, gains []Float) {
	carried := zip(readSymmetric(n.block, "Articulated", 6).apply(y), n.twist("Bias").list(), Float.Sub)
	upset := lane.NewVar(n.overloaded(twistOf(carried)).Flag(soa.Overloaded))
	n.k.If(n.isDriven(), func() {
		n.block.Put("Carried", twistOf(carried))
		for i, f := range n.driven() {
			switched := f.review(f.speed(n.twist("Relative")).Add(gains[i]), f.along(carried))
			n.k.If(switched, f.assume)
			upset.Set(upset.Get().Or(switched.Flag(soa.Switched)))
		}
	})
	n.block.Put("Upset", upset.Get())
}
