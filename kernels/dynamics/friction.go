package dynamics

import "github.com/skerry-physics/skerry/kernels/generator/lane"

// Coulomb friction acts on a whole manifold, at its centre. With the symbols of contact.go, and ρ for the root mean
// square distance of the points from that centre, its three rows are
//
//	s = (t₁·u, t₂·u, ρ n·w)                         two for sliding, and one for twisting
//	J for t·u = [ −t  −rA×t  t  rB×t ]
//	J for ρ n·w = ρ [ 0  −n  0  n ]
//	|λ| ≤ μ N                                       N: the sum of the points' impulses
//
// Scaled by ρ, twisting is a speed like the other two, and the three share one limit. That is the ellipsoid with which
// Howe and Cutkosky (1996) approximate a patch's limit surface: a spinning puck has little friction left for its slide.
//
// A contact that sticks takes λ′ = λ − K⁻¹ s, which stops it. If that is past the limit it slides, and takes
// λ′ = λ − s/k cut back to the limit, where k is at least half of any eigenvalue of K. With one mass for all rows, λ ends up exactly against s.
//
// Stopping the speed alone would let a body creep by whatever each substep leaves. So a contact that sticks is a spring
// (spring.go) that leads back to where it stuck, with C = ∫s dt. What is kept is not C but the impulse that the spring
// would hold at rest, so that neither a change of stiffness nor the end of a slide disturbs it:
//
//	anchor = −(hΩ)² K⁻¹ C/h                         and anchor = λ while it slides
//	λ′ = MassScale·(λ − K⁻¹ s) + (1 − MassScale)·anchor

// prepareFriction writes the masses of the rows, from their K.
func (c *contact) prepareFriction(k symmetric) {
	bound := largestEigenvalue(k[0][0], k[1][1], k[1][0])
	if len(k) > 2 {
		bound = bound.Max(k[2][2])
	}
	c.block.Put("Friction.SlidingMass", bound.InverseOrZero())
	for i := range k {
		k[i][i] = k[i][i].Add(bound.Times(1e-6)) // locked axes can make K singular
	}
	k.inverse(func(int) Mask { return c.k.Mask(true) }).put(c.block, "StickingMass")
}

// slidingSpeeds returns s, less the speed at which the surfaces are meant to slide.
func (c *contact) slidingSpeeds(relative twist) []Float {
	speeds := listOf(2, func(i int) Float { return relative.Linear.Dot(c.tangent(i)) })
	speeds = zip(speeds, readList(c.block, "Friction.Target", 2), Float.Sub)
	if c.points > 1 {
		speeds = append(speeds, relative.Angular.Dot(c.block.Vec("Normal")).Mul(c.block.Float("TwistRadius")))
	}
	return speeds
}

// afterNormals returns s once the points' impulses have changed by so much.
func (c *contact) afterNormals(speeds, change []Float) []Float {
	total := c.resultant(change)
	return listOf(len(speeds), func(i int) Float {
		return speeds[i].Add(sum(zip(readList(c.block, lane.Index("Coupling", i), len(total)), total, Float.Mul)))
	})
}

// limitFriction replaces the impulses in rows: with sticking if that is within the limit, and otherwise with sliding, cut back to
// it. It returns their change.
func (c *contact) limitFriction(rows Fields, sticking, sliding []Float, load Float) (change []Float, sticks Mask) {
	before, limit := readList(rows, "Impulses", len(sticking)), load.Mul(c.block.Float("Friction.Coefficient"))
	length := func(x []Float) Float { return sum(zip(x, x, Float.Mul)).Sqrt() }
	sticks = length(sticking).Less(limit)
	after := selected(sticks, sticking, scaled(sliding, limit.Div(length(sliding)).AtMost(1)))
	putList(rows, "Impulses", after)
	return zip(after, before, Float.Sub), sticks
}

func (c *contact) stickingImpulses(rows Fields, residuals []Float) []Float {
	return zip(readList(rows, "Impulses", len(residuals)), readSymmetric(c.block, "StickingMass", len(residuals)).apply(residuals), Float.Sub)
}

func (c *contact) slidingImpulses(rows Fields, speeds []Float) []Float {
	return zip(readList(rows, "Impulses", len(speeds)), scaled(speeds, c.block.Float("Friction.SlidingMass")), Float.Sub)
}

// rigidFriction solves the rows after the points' impulses have changed, and returns the change in their own.
func (c *contact) rigidFriction(rows Fields, speeds, normalChange []Float, load Float) []Float {
	speeds = c.afterNormals(speeds, normalChange)
	change, _ := c.limitFriction(rows, c.stickingImpulses(rows, speeds), c.slidingImpulses(rows, speeds), load)
	return change
}

// anchoredFriction does the same at the end of a substep, through which the bodies have moved at the given speeds.
func (c *contact) anchoredFriction(speeds, normalChange []Float, load Float, step Fields) []Float {
	rows, scale := c.block.In("Friction"), step.Float("AnchorScale")
	slipped := readSymmetric(c.block, "StickingMass", len(speeds)).apply(speeds)
	anchor := zip(readList(rows, "Anchor", len(speeds)), scaled(slipped, step.Float("AnchorStiffness")), Float.Sub)
	speeds = c.afterNormals(speeds, normalChange)
	sticking := zip(c.stickingImpulses(rows, speeds), anchor, func(rigid, anchor Float) Float { return anchor.Add(rigid.Sub(anchor).Mul(scale)) })
	change, sticks := c.limitFriction(rows, sticking, c.slidingImpulses(rows, speeds), load)
	putList(rows, "Anchor", selected(sticks, anchor, readList(rows, "Impulses", len(speeds))))
	return change
}

// No real corner or edge is a point. If it were, a box that is pinched between two would swing for ever, and keep a whole heap
// awake. So a tip that twists slowly rubs as a small patch does. One that spins fast, such as a top's, is left alone.
const tipShare = 0.004 // of the thinner part's inner radius

// tipRadius returns the least ρ of a contact.
func tipRadius(manifold Fields, normal Vec, moving *bodyPair, step Fields) Float {
	size := manifold.Float("Size")
	slow := moving.b.Angular.Sub(moving.a.Angular).Dot(normal).Abs().Mul(size).Less(speedFor(step.In("ImpactSpeed"), size))
	return size.Times(tipShare).Where(slow.AndNot(manifold.Float("Radius").Above(0)))
}

// tipFriction solves the twisting row of a single point, which is too weak to matter to the others' limit. It returns the
// change in its angular impulse.
func (c *contact) tipFriction(relative twist, load Float) Float {
	before, limit := c.block.Float("Friction.Impulses[2]"), load.Mul(c.block.Float("Friction.Coefficient")).Mul(c.block.Float("TipRadius"))
	after := before.Sub(relative.Angular.Dot(c.block.Vec("Normal")).Mul(c.block.Float("TipMass"))).Clamp(limit.Neg(), limit)
	c.block.Put("Friction.Impulses[2]", after)
	return after.Sub(before)
}

// carriedSpeed returns the u that keeps B in place on A while the two turn together, as on a turntable. The rows keep
// their directions through the tick, so u = 0 would take B along the tangent. The chord needs ½ dt ω×(ω×offset) more.
func carriedSpeed(spinA, spinB, offset Vec, dt Float) Vec {
	const together = 0.25 // the most that their angular velocities differ, as a share of A's
	apart := spinB.Sub(spinA)
	return spinA.Cross(spinA.Cross(offset)).Scale(dt.Times(0.5)).Where(apart.Dot(apart).Less(spinA.Dot(spinA).Times(together * together)))
}
