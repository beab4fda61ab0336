package dynamics

import "github.com/skerry-physics/skerry/kernels/generator/lane"

// A body that is wedged between two sides cannot undo its overlaps. A contact that went on asking for the speed b would build up
//
//	K λ = b·m/(1 − m)          m: its MassScale
//
// which is 23 b at four substeps, and more with each doubling. When the body slipped out at last, that would fire it off at
// about Ω times the overlap. So a deep contact stops pushing harder once its K λ is the speed at which overlaps are undone, which is
// all that free bodies take; or a multiple of the load that it has lately borne, which is all that lifting that takes.
// islands/wedge.go sees to it that a wedge's own force does not pass for a load.
//
// Above that bound a point asks for what it has, so it still bears any load. Only one that asks for over half the PushSpeed lets
// some of that go.
const (
	// A contact is deep from an overlap of deepShare of its Size, or wedgedShare once its island is known to be wedged. Any other is
	// left to the plain spring, which unlike a bounded one leads its bodies back to where they were.
	deepShare, wedgedShare = 0.25, 0.125
	// liftingShare is the second bound, over the load.
	liftingShare = 2
	// mostLifting is that bound over what the points have, at most. It only keeps a tiny impulse from overflowing.
	mostLifting = 1e6
)

// deepFor returns the separation below which a manifold is deep.
func deepFor(manifold Fields) Float {
	size := manifold.Float("Size")
	return lane.Select(manifold.Float("Buckling").Below(0), size.Times(-wedgedShare), size.Times(-deepShare))
}

// unlessWedged returns what is left of the biases with which the points would push, which are below zero.
func (c *contact) unlessWedged(biases []Float, step Fields) []Float {
	allowed := lane.NewVar(fourOf(biases))
	c.k.If(fold(c.ofPoints("Separation"), Float.Min).Less(c.block.Float("Deep")), func() {
		k := symmetric{{c.ofPoints("EffectiveMass")[0].InverseOrZero()}}
		if c.points > 1 {
			k = readSymmetric(c.block, "K", c.points)
		}
		// The load is a need, as in strain.go. Lifting it raises the impulses of all the points alike.
		strain, impulses := c.block.In("Strain"), c.ofPoints("Impulse")
		load := lane.Select(strain.Float("Before.Buckling").Below(0), strain.Float("Before.Buckling").Neg(), strain.Float("Before.Sinking"))
		lifting := load.Mul(step.Float("H").Times(liftingShare)).Mul(strain.Float("Sinking").Mul(sum(impulses)).InverseOrZero()).AtMost(mostLifting)
		push, leak := c.block.Float("PushSpeed"), c.block.Float("MassScale").Neg().Plus(1)
		allowed.Set(fourOf(zip(biases, k.apply(impulses), func(bias, held Float) Float {
			bound, kept := push.Max(held.Mul(lifting)), bias.Div(push).Plus(1).Times(2).AtMost(1)
			return bias.Max(bound.Sub(held).Max(bound.Max(held.Mul(kept)).Mul(leak)).Neg())
		})))
	})
	all := allowed.Get()
	return all[:c.points]
}
