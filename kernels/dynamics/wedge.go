package dynamics

import "github.com/skerry-physics/skerry/kernels/generator/lane"

// A body that is wedged between two sides cannot undo its overlaps. A contact that went on asking for the speed b would build up
//
//	K λ = b·m/(1 − m)          m: its MassScale
//
// which is 23 b at four substeps, and more with each doubling. When the body slipped out at last, that would fire it off at
// about Ω times the overlap. So a point stops pushing harder once its K λ is the speed at which overlaps are undone, which is
// all that free bodies take; or a multiple of the load that its contact has lately borne, which is all that lifting that takes.
// islands/wedge.go sees to it that a wedge's own force does not pass for a load.
//
// Above that bound a point asks for what it has, so it still bears any load. The deeper it is, the more of that it lets go.
const (
	// wedgedFrom is how many times the first bound an overlap has to ask for. Less is left to the plain spring.
	wedgedFrom = 8
	// liftingShare is the second bound, over the load.
	liftingShare = 2
)

// unlessWedged returns what is left of the biases with which the points would push, which are below zero.
func (c *contact) unlessWedged(biases []Float, step Fields) []Float {
	push, leak := c.block.Float("PushSpeed"), c.block.Float("MassScale").Neg().Plus(1)
	allowed := lane.NewVar(fourOf(biases))
	c.k.If(fold(biases, Float.Min).Less(push.Mul(leak).Times(-wedgedFrom)), func() {
		k := symmetric{{c.ofPoints("EffectiveMass")[0].InverseOrZero()}}
		if c.points > 1 {
			k = readSymmetric(c.block, "K", c.points)
		}
		lifting := c.block.Float("Strain.Before.Sinking").Mul(c.block.Float("Strain.Sinking").InverseOrZero()).Mul(step.Float("H").Times(liftingShare))
		held := k.apply(c.ofPoints("Impulse"))
		allowed.Set(fourOf(listOf(c.points, func(i int) Float {
			bound, kept := push.Max(lifting.Mul(k.at(i, i))), biases[i].Div(push).Square().Neg().Plus(1)
			return biases[i].Max(bound.Sub(held[i]).Max(bound.Max(held[i].Mul(kept)).Mul(leak)).Neg())
		})))
	})
	all := allowed.Get()
	return all[:c.points]
}
