package dynamics

import (
	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/internal/world/state"
	"github.com/skerry-physics/skerry/kernels/generator/lane"
)

// A contact is a spring of angular frequency Ω, which follows the rate of substeps. This file measures the Ω² that each
// contact needs, and package islands picks an island's substeps from that. There are two ways to be too soft.
//
// Sinking. Under a force F, a contact overlaps by F·K/Ω², where K is that of its normal row. The need is the Ω² at
// which that is a given share of the thinner body.
//
// Buckling. A face tilts by K′/Ω² per unit of moment, where K′ is that of its weaker tilting row. A stack of n bodies
// and height H bends at n such faces, and leaning moves its weight out. By Greenhill's rule for a column under its own
// weight it falls when F·H·n·K′/Ω² passes 7.84. With the weight on top the limit is 2.47, and on a single face it is 1.
// The need is F·H·(n + 3)·K′/4, which is twice what a plain column can just stand with. Whatever F is beyond the weight of n like
// bodies lies on top, and counts 2.3 times. In a large island that is rather a chain of forces through a heap, which props it up.
//
// n is counted down the stack. Only level faces that lie flat on each other count, so a heap is shallow.

// prepareStrain writes the needs per newton of load, and hands the depth that it had on to the body below.
func (c *contact) prepareStrain(manifold Fields, p patch, k3 symmetric, offset, spin Vec, stacks lane.Table, step Fields) {
	strain, normal := c.block.In("Strain"), c.block.Vec("Normal")
	strain.Put("Sinking", k3[0][0].Div(manifold.Float("Size").Times(state.SinkingShare)))

	// A heavy body sinks in for many ticks before a light one carries all of it, so its weight is counted from the start.
	gravity, invMassA, invMassB := step.Vec("Gravity"), inverseMass(c.block.Vec("InvMassA")), inverseMass(c.block.Vec("InvMassB"))
	upperIsB, pull := offset.Dot(gravity).Below(0), normal.Dot(gravity)
	strain.Put("Weight", pull.Abs().Mul(lane.Select(pull.Below(0), invMassB, invMassA).InverseOrZero()))

	// A blow is over before anything can sink or lean, so needs are smoothed over about the time that a body takes to
	// fall by its own size.
	const slowest = 1 // s
	dt := step.Float("Dt")
	strain.Put("Share", dt.Div(dt.Add(manifold.Float("Size").Div(gravity.Len()).Sqrt().AtMost(slowest))))
	for _, field := range []string{"Restitution", "Sinking", "Buckling"} {
		strain.In("Before").Put(field, manifold.Float(field))
	}
	if c.points < 4 {
		return
	}
	strain.Put("Before.Depth", manifold.Float("Depth"))
	const level = 0.7 // the cosine of the face's slope
	stacked := p.flat().And(invMassA.Min(invMassB).Above(0)).And(offset.Dot(gravity).Abs().Above(0)).And(pull.Abs().Greater(gravity.Len().Times(level)))
	a, b := c.block.Int("A"), c.block.Int("B")
	height := lane.Select(upperIsB, c.block.Vec("ArmB"), c.block.Vec("ArmA")).Dot(normal).Abs().Times(2)
	// A stack that tips at a good share of √(g/H) is tumbling, and no stiffness would hold it up.
	const tumbling = 0.3
	g, tipping := gravity.Len(), spin.Cross(gravity)
	standing := tipping.Dot(tipping).Mul(height).Mul(manifold.Float("Depth")).Less(g.Square().Mul(g).Times(tumbling * tumbling))
	stacked = stacked.And(standing)
	c.block.Put("Buckling", height.Mul(largestEigenvalue(k3[1][1], k3[2][2], k3[2][1])).Times(0.25).Where(stacked))
	c.block.Put("Upper", lane.Select(upperIsB, b, a))
	c.block.Put("Lower", lane.Select(stacked, lane.Select(upperIsB, a, b), c.k.Int(state.None)))
	deepen(stacks.Row(c.block.Int("Lower")), manifold.Float("Depth"))
}

// storeStrain writes the needs into the manifold, and returns its depth.
func (c *contact) storeStrain(manifold Fields, load Float, stacks lane.Table, step Fields) (depth Float) {
	strain, zero := c.block.In("Strain"), c.k.Float(0)
	rigid := c.block.Float("Rigid").Above(0)
	sinking, buckling, depth := strain.Float("Sinking"), zero, zero
	if c.points == 4 {
		depth = c.depth(stacks)
		c.block.Put("Deepened", depth.Greater(strain.Float("Before.Depth")).Flag(1))
		buckling = c.block.Float("Buckling").Mul(depth).Mul(depth.Plus(3))
	}

	// The load takes many substeps to come down a deep stack. Even in a pyramid, a face carries about this share of it.
	const leastShare = 0.1
	share, weight := strain.Float("Share"), strain.Float("Weight").Where(load.Above(0))
	smoothed := func(field string, perNewton, load, weight Float) Float {
		old := strain.In("Before").Float(field)
		need := old.Add(load.Mul(perNewton).Sub(old).Mul(share)).Max(weight.Mul(perNewton))
		return flushed(need.Where(rigid)).AtMost(state.Absent)
	}
	const topHeavy = 2.3
	small := c.block.Float("Rounds").Below(roundsPerRatio).Not() // only an island of up to 170 constraints affords so many
	toppling := load.Add(load.Sub(weight.Mul(depth)).AtLeast(0).Times(topHeavy - 1).Where(small))
	needs := surfaceState{
		c.block.Float("Friction.Coefficient"), strain.Float("Before.Restitution"),
		smoothed("Sinking", sinking, load, weight), smoothed("Buckling", buckling, toppling, weight.Mul(depth.Times(leastShare).AtLeast(1))),
	}
	exceeded, wedged := needs.Sinking.Greater(step.Float("Stiffness")), strain.Float("Before.Buckling").Below(0)
	needs.Buckling = lane.Select(wedged, strain.Float("Before.Buckling").Where(exceeded), needs.Buckling)
	manifold.Put("", needs)
	strain.Put("Exceeded", exceeded.Or(needs.Buckling.Greater(step.Float("Stiffness"))).Flag(1))
	return depth
}

func (c *contact) depth(stacks lane.Table) Float {
	return stacks.Row(c.block.Int("Upper")).Float("Depth").Plus(1).Where(c.block.Int("Lower").Above(state.None))
}

// deepenStacks counts one body further down. Repeated, it measures a new stack before that has had time to sink.
func deepenStacks(k *Kernel) {
	c := &contact{k: k, points: 4}
	c.declare()
	stacks := lane.TableOf[soa.Stack](k, "stacks")
	depth, lower := c.depth(stacks), stacks.Row(c.block.Int("Lower"))
	c.block.Put("Deepened", depth.Greater(lower.Float("Depth")).Flag(1))
	deepen(lower, depth)
}

func deepen(stack Fields, depth Float) {
	stack.Put("", struct{ Depth, Crowding Float }{stack.Float("Depth").Max(depth), stack.Float("Crowding")})
}

func storeDepths(k *Kernel) {
	c, plan := &contact{k: k, points: 4}, lane.Stream[soa.Plan](k, "plans")
	c.declare()
	m := lane.TableOf[state.Manifold](k, "manifolds").Row(plan.Int("ID"))
	m.Put("", struct {
		Anchor Vec
		Depth  Float
	}{m.Vec("Anchor"), c.depth(lane.TableOf[soa.Stack](k, "stacks"))})
}

// surfaceState is one quad of a state.Manifold, which a kernel has to write whole.
type surfaceState struct{ Friction, Restitution, Sinking, Buckling Float }
