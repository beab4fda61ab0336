package dynamics

import "github.com/skerry-physics/skerry/kernels/generator/lane"

// The impulses of a manifold's points solve a small linear complementarity problem. With the symbols of contact.go, and
// a residual e = dC/dt + bias, a pass wants the λ′ for which
//
//	λ′ ≥ 0      e + K (λ′ − λ) ≥ 0      and one of the two is zero at each point
//
// Solving the points one after another would let the first take most of a flat landing, and tip the body, which
// friction then turns into a skid. So the points that are likely to press are solved at once, as Box2D's block solver
// does for two. If that would make one pull, it is dropped. Either way one Gauss-Seidel sweep follows, which changes
// nothing if the block was right, and otherwise lets points join or leave.

// redundancy raises the diagonal of K, as a share of itself. Four points have only three freedoms, so K is singular, and
// this shares their load out evenly. It holds back that share of a change, and so does not move the solution.
const redundancy = 0.003

// prepareNormals writes K and its inverses. patch is K₃, or its first element for a single point. freest is as for isUnlocked.
func (c *contact) prepareNormals(patch symmetric, present, pressing []Mask, freest Float) {
	if c.points == 1 {
		c.putPoints("EffectiveMass", []Float{unlessLocked(patch[0][0], freest).InverseOrZero()})
		return
	}
	x, y := c.ofPoints("Levers[0]"), c.ofPoints("Levers[1]")
	k := symmetricOf(c.points, func(i, j int) Float {
		column := patch.apply([]Float{c.k.Float(1), x[j], y[j]})
		element := column[0].Add(x[i].Mul(column[1])).Add(y[i].Mul(column[2]))
		if i == j {
			return element.Times(1 + redundancy)
		}
		return element
	})
	k.put(c.block, "K")
	yields := func(i int) Mask { return isUnlocked(k[i][i], freest) }
	k.inverse(func(i int) Mask { return pressing[i].And(yields(i)) }).put(c.block, "BlockMass")
	c.putPoints("EffectiveMass", listOf(c.points, func(i int) Float { return k[i][i].InverseOrZero().Where(present[i].And(yields(i))) }))
}

// rigidImpulses returns λ′. The sweep starts from guess where the block fails.
func (c *contact) rigidImpulses(before, guess, residuals []Float) []Float {
	masses := c.ofPoints("EffectiveMass")
	if c.points == 1 {
		return []Float{before[0].Sub(masses[0].Mul(residuals[0])).AtLeast(0)}
	}
	block := zip(before, readSymmetric(c.block, "BlockMass", c.points).apply(residuals), Float.Sub)
	after := selected(c.k.Float(0).LessEq(fold(block, Float.Min)), block, guess)

	k := readSymmetric(c.block, "K", c.points)
	residuals = zip(residuals, k.apply(zip(after, before, Float.Sub)), Float.Add)
	for i := range after {
		change := masses[i].Mul(residuals[i]).Min(after[i])
		after[i] = after[i].Sub(change)
		for j := i + 1; j < c.points; j++ {
			residuals[j] = residuals[j].Sub(k.at(i, j).Mul(change))
		}
	}
	return after
}

// springBiases returns the speeds at which the points may close. One that is still apart may close the gap within the substep,
// and no more.
func (c *contact) springBiases(separations []Float, step Fields) []Float {
	return listOf(c.points, func(i int) Float {
		rate := lane.Select(separations[i].Above(0), step.Float("InvH"), c.block.Float("BiasRate"))
		return separations[i].Mul(rate).Max(c.block.Float("PushSpeed").Neg())
	})
}

// springImpulses returns the λ′ with which overlaps push back as springs. That is MassScale times the rigid answer
// (spring.go), so the manifold rings at the same frequency in every way that it can move, however many points it has.
// A contact that is always a spring is entered at full speed.
func (c *contact) springImpulses(before, speeds, biases []Float) []Float {
	soft := fold(biases, Float.Min).Above(0).And(c.block.Float("Rigid").Above(0)).Not()
	scale, residuals := lane.Select(soft, c.block.Float("MassScale"), c.k.Float(1)), zip(speeds, biases, Float.Add)
	// At rest the rigid answer is λ/MassScale. Starting there, the sweep holds the same overlaps as the block does.
	return scaled(c.rigidImpulses(before, scaled(before, scale.Inverse()), residuals), scale)
}
