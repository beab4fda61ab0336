package dynamics

import (
	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/kernels/generator/lane"
)

// Contacts, and joints that close loops, take turns with a tree. They change its bodies' velocities as if those were
// free. The tree reads their impulses off the changes, and replaces the velocities with its true answer.
//
// If they saw a light foot's own mass, each turn would take only the foot's share of a heavy robot's speed. So they are
// shown a larger one. It must not be larger than the truth, or they would overshoot. The truth is the body's response
//
//	Λ = T Λ′ Tᵀ + S Sᵀ/D       T = E − S Uᵀ/D       Λ′: the parent's, at this node's point
//
// which is the velocity that an impulse on it gives, with every row that could give way taken as having done so. They
// can only use a mass along each of the world's axes and a moment about each principal one. Gershgorin's theorem gives
// a diagonal matrix that is no less than Λ: Λᵢᵢ Σⱼ |Λᵢⱼ|/√(ΛᵢᵢΛⱼⱼ). When n bodies of one tree are pushed at once, each
// gets 1/n of that mass, as in Richard Tonge and others, "Mass Splitting for Jitter-Free Parallel Rigid Body Simulation"
// (2012). A body's own mass is always safe too, and the two can be mixed if the first is halved.

// Λ turns during the tick. After an angle φ, its stiffest direction has φ² of the response of its softest. So the masses
// that are shown, and the moments, keep within the ratio that the bodies' present speed allows, and within these.
const (
	widestMasses  = 100
	widestMoments = 1e4
)

func exchangeKernels() []*lane.Program {
	record := func(name, doc string, source func(n *node, velocity twist)) *lane.Program {
		return lane.Record(name, doc, func(k *Kernel) {
			n := &node{k: k, plan: lane.Stream[soa.TreePlan](k, "plans"), block: lane.Stream[soa.Node](k, "nodes")}
			n.pass = lane.Uniform[soa.TreePass](k, "pass")
			source(n, lane.Read[twist](lane.TableOf[soa.Twist](k, "velocities").Row(n.plan.Int("Row")), ""))
		})
	}
	return []*lane.Program{
		record("ShowNodes", "shows other constraints a mass to match how nodes yield.", (*node).show),
		record("CollectWhole", "reads other constraints' impulses, for a solve that starts from the free velocities.", (*node).collectWhole),
		record("CollectChange", "reads them for a solve that starts from the last one's answer.", (*node).collectChange),
		record("CollectAside", "reads them for a solve on velocities that are not the bodies' own.", (*node).collectAside),
		record("Rewatch", "has nodes watch another table of velocities.", (*node).rewatch),
		record("SettleAdded", "has the inertia that the factor has added move with the bodies.", func(n *node, _ twist) { n.settleAdded() }),
		record("KeepNudges", "has the next move add what the last solve found, over Duration.", (*node).keepNudges),
		record("KeepBlows", "takes what an impact's rounds have done into the substep.", (*node).keepBlows),
		record("ForgetBlows", "sees to it that the next substep does not repeat an impact.", (*node).forgetBlows),
	}
}

func (n *node) respond() {
	n.declare()
	matrices := lane.TableOf[soa.NodeMatrix](n.k, "matrices")
	n.ifActive(func() {
		response := symmetricOf(6, func(_, _ int) Float { return n.k.Float(0) })
		if n.shape != rootShape {
			offset := n.block.Vec("Offset")
			response = unpacked(lane.Read[[21]Float](matrices.Row(n.plan.Int("Parent")), "Elements")).transformed(func(t twist) twist { return t.velocityAt(offset) })
		}
		freedoms := n.freedoms()
		for i := len(freedoms) - 1; i >= 0; i-- {
			response = freedoms[i].loosen(response)
		}
		matrices.Row(n.plan.Int("Row")).Put("", nodeMatrix{packed(response), n.k.Float(0), n.k.Int(0)})
	})
}

// loosen returns T Λ Tᵀ + S Sᵀ/D. With g = U/D, that is Λ − S wᵀ − w Sᵀ for w = Λg − ½ S (g·Λg + 1/D).
func (f freedom) loosen(response symmetric) symmetric {
	return f.loosenBy(response, readList(f.pivot, "Gain", 6), f.pivot.Float("Inverse"))
}

func (f freedom) loosenBy(response symmetric, gain []Float, inverse Float) symmetric {
	w := response.apply(gain)
	w = f.moved(w, dot(w, gain).Add(inverse).Times(-0.5))
	once := listOf(6, func(j int) []Float { return f.moved(response.column(j), w[j].Neg()) })
	twice := listOf(6, func(i int) []Float { return f.moved(listOf(6, func(j int) Float { return once[j][i] }), w[i].Neg()) })
	return symmetricOf(6, func(i, j int) Float { return twice[i][j] })
}

func (n *node) show(twist) {
	matrices, inertias := lane.TableOf[soa.NodeMatrix](n.k, "matrices"), lane.TableOf[soa.Inertia](n.k, "inertias")
	n.k.If(n.plan.Float("Sharers").Above(0), func() {
		response := unpacked(lane.Read[[21]Float](matrices.Row(n.plan.Int("Row")), "Elements"))
		n.showMasses(response, inertias.Row(n.plan.Int("Row")), n.plan.Float("Share"), n.block.Float("Sway"), n.block.Float("ParentSway"))
	})
}

// showMasses gives the pool the masses that other constraints are to see. The node has the given part of its body's mass.
func (n *node) showMasses(response symmetric, row Fields, part, ownSway, parentSway Float) {
	axes, centre := n.block.Quat("Principal").Matrix(), n.block.Vec("Arm").Neg()
	response = response.transformed(func(t twist) twist { return twist{t.velocityAt(centre).Linear, axes.ApplyTransposed(t.Angular)} })
	own := twist{lane.Splat(n.block.Float("Mass")), n.block.Vec("Moments")}.scale(part.Inverse()).list()

	// A tree that is held fast does not respond at all, and counts as free with all its mass.
	share := n.block.Float("Mass").Div(n.plan.Float("TotalMass")).AtLeast(1e-9)
	floors := twist{lane.Splat(share), lane.Splat(share.Square())}.list()
	roots := listOf(6, func(i int) Float { return response[i][i].Mul(own[i]).Max(floors[i]).Div(own[i]).Sqrt() })
	bounds := listOf(6, func(i int) Float {
		return sum(listOf(6, func(j int) Float {
			if i == j {
				return roots[i]
			}
			return response.at(i, j).Abs().Div(roots[j]).Min(roots[i])
		})).Mul(roots[i])
	})
	shown := listOf(6, func(i int) Float { return bounds[i].Mul(n.plan.Float("Sharers").Times(2)).Min(own[i].Inverse()) })
	sway := parentSway.Times(2)
	shares := []Float{sway.Max(ownSway.Times(2)).Plus(1 / widestMasses).AtMost(1), sway.Plus(1 / widestMoments).AtMost(1)}
	least := listOf(2, func(half int) Float { return fold(shown[3*half:][:3], Float.Max).Mul(shares[half]) })
	for i := range shown {
		shown[i] = shown[i].Max(least[i/3]).Min(own[i].Inverse())
	}
	inverse := twistOf(shown)
	traits := row.Int("Traits").And(n.k.Int(soa.AmongFew))
	for axis, bound := range bounds[:3] {
		traits = traits.Or(bound.Mul(own[0]).Below(1.0 / bracedRatio).Flag(soa.BracedX << axis))
	}
	putInertia(row, inertia{inverse.Linear, alongAxes(axes, inverse.Angular)}, fold(bounds[:3], Float.Min).Mul(own[0]).Inverse(), row.Float("Rounds"), traits)
	n.block.Put("ShownMass", inverse.Linear.Map(Float.Inverse))
	n.block.Put("ShownInertia", alongAxes(axes, inverse.Angular.Map(Float.Inverse)))
}

// impulseFor returns the impulse with which another constraint has made a change of velocity.
func (n *node) impulseFor(change twist) twist {
	return twist{change.Linear.Mul(n.block.Vec("ShownMass")), lane.Read[Sym](n.block, "ShownInertia").Apply(change.Angular)}
}

// collect adds to a sum what has been done to the body since it was last seen, and returns that.
func (n *node) collect(velocity twist, sum string) twist {
	change := velocity.sub(n.twist("Seen"))
	impulse := n.impulseFor(change)
	n.block.Put(sum, lane.Select(change.isZero(), n.twist(sum), n.twist(sum).add(impulse))) // not even the sign of a zero may change
	n.block.Put("Seen", velocity)
	return impulse
}

func (n *node) setImpulse(outside twist, given Vec) {
	n.block.Put("Impulse", twist{outside.Linear, outside.Angular.Add(given)})
}

func (n *node) collectWhole(velocity twist) {
	n.collect(velocity, "Outside")
	n.setImpulse(n.twist("Outside").add(n.twist("Blow")), n.block.Vec("Given"))
}

func (n *node) collectChange(velocity twist) {
	n.setImpulse(n.collect(velocity, "Outside"), n.block.Vec("Given"))
}

func (n *node) collectAside(velocity twist) {
	n.collect(velocity, "Aside")
	n.setImpulse(n.twist("Aside"), n.block.Vec("Given").Scale(n.pass.Float("Driven")))
}

func (n *node) rewatch(velocity twist) {
	n.block.Put("Seen", velocity)
	n.block.Put("Aside", noTwist(n.k))
}

func (n *node) keepNudges(velocity twist) {
	n.k.If(velocity.isZero().Not(), func() { n.block.Put("Nudge", n.twist("Nudge").add(velocity.scale(n.pass.Float("Duration")))) })
}

// keepBlows takes the place of mergeImpacts' changes. The rigid rows' part of the rounds' impulses lasts for this substep,
// and the motors and springs of iterated joints hold theirs as they do any other.
func (n *node) keepBlows(struck twist) {
	row := n.plan.Int("Row")
	free, changes := lane.TableOf[soa.Twist](n.k, "free").Row(row), lane.TableOf[soa.Twist](n.k, "changes").Row(row)
	jolt := struck.sub(lane.Read[twist](free, ""))
	n.k.If(jolt.isZero().And(lane.Read[twist](changes, "").isZero()).Not(), func() {
		n.collect(struck, "Aside")
		blow := n.impulseFor(lane.Read[twist](changes, ""))
		n.block.Put("", struct{ Blow, Jolt, Outside twist }{blow, jolt, n.twist("Outside").add(n.twist("Aside").sub(blow))})
		changes.Put("", noTwist(n.k))
	})
}

// forgetBlows counts an impact as free motion, once the free velocities only serve to start the next substep warm.
func (n *node) forgetBlows(twist) {
	free := lane.TableOf[soa.Twist](n.k, "free").Row(n.plan.Int("Row"))
	n.k.If(n.twist("Jolt").isZero().And(n.twist("Blow").isZero()).Not(), func() {
		free.Put("", lane.Read[twist](free, "").add(n.twist("Jolt")))
		n.block.Put("", struct{ Blow, Jolt twist }{noTwist(n.k), noTwist(n.k)})
	})
}
