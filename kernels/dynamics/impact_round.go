package dynamics

import (
	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/internal/world/state"
	"github.com/skerry-physics/skerry/kernels/generator/lane"
)

// This file is one round of the impacts that impact.go finds.

// impactRound is a constraint's turn in a round.
type impactRound struct {
	k                  *Kernel
	block, round, step Fields
	activities         lane.Table
	hit                activity // of the body that changed last
}

// inRound runs visit where wanted is set and a constraint's bodies are still changing.
func inRound(k *Kernel, block Fields, wanted Mask, visit func(r impactRound, bodies *bodyPair)) {
	velocities := lane.TableOf[soa.Twist](k, "velocities")
	r := impactRound{k: k, block: block, activities: lane.TableOf[soa.Activity](k, "activities")}
	r.round, r.step = lane.Uniform[soa.Round](k, "round"), lane.Uniform[soa.Step](k, "step")
	r.hit = activityOf(r.activities, block, r.round.Int("Number"))
	k.If(r.hit.isChanging(r.round.Int("Number")).And(r.round.Float("OfWave").LessEq(r.hit.Rounds)).And(wanted), func() {
		visit(r, loadPair(velocities, block))
	})
}

func (r impactRound) changes(before, after *bodyPair) [2]Float {
	return [2]Float{squaredChange(r.block, "A", before.a, after.a), squaredChange(r.block, "B", before.b, after.b)}
}

// spread takes the hit on to the bodies, if they have changed enough. Given the velocities that they began the wave with, one can stand by.
func (r impactRound) spread(before, after *bodyPair, starts *lane.Table) {
	const square = bystanding * bystanding
	changes, least := r.changes(before, after), r.hit.Tolerance.Square()
	changed := changes[0].Max(changes[1]).Greater(least)
	joins := lane.NewVar([2]Mask{changed, changed})
	if slight := [2]Mask{changes[0].Times(square).Less(changes[1]), changes[1].Times(square).Less(changes[0])}; starts != nil {
		dynamic := inverseMass(r.block.Vec("InvMassA")).Add(trace(lane.Read[Sym](r.block, "InvInertiaA"))).Above(0)
		r.k.If(slight[0].And(dynamic).Or(slight[1]).And(changed).AndNot(r.hit.Restitution.Above(0)), func() {
			since := r.changes(loadPair(*starts, r.block), after)
			joins.Set([2]Mask{slight[0].And(since[0].Less(least.Times(square))).Not(), slight[1].And(since[1].Less(least.Times(square))).Not()})
		})
	}
	r.k.If(changed, func() {
		for i, side := range []string{"A", "B"} {
			r.activities.Row(lane.Select(joins.Get()[i], r.block.Int(side), r.k.Int(state.None))).Put("", activity{r.round.Int("Number"), r.hit.Rounds, r.hit.Tolerance, r.hit.Restitution})
		}
	})
}

// squaredChange measures a body's change of velocity in (m/s)², with turning taken at about its radius of gyration.
func squaredChange(block Fields, side string, before, after twist) Float {
	linear, angular := after.Linear.Sub(before.Linear), after.Angular.Sub(before.Angular)
	i := lane.Read[Sym](block, "InvInertia"+side)
	gyration := inverseMass(block.Vec("InvMass" + side)).Mul(i.XX.Max(i.YY).Max(i.ZZ).InverseOrZero())
	return linear.Dot(linear).Add(angular.Dot(angular).Mul(gyration))
}

func (c *contact) solveImpacts() {
	c.declare()
	impact := lane.Stream[soa.Impact](c.k, "impacts")
	starts := lane.TableOf[soa.Twist](c.k, "starts")
	inRound(c.k, c.block, impact.Int("TakesPart").Is(1), func(r impactRound, bodies *bodyPair) {
		relative, before := c.relativeVelocity(bodies), readList(impact, "Normals", c.points)
		speeds, sliding := c.pointSpeeds(relative), c.slidingSpeeds(relative)
		biases := c.impactBiases(impact, r, starts, sliding)
		impact.Put("Visited", r.round.Int("Number"))
		putList(impact, "Biases", biases)
		residuals := zip(speeds, biases, Float.Add)
		// An idle contact that has nothing to stop would change nothing.
		c.k.If(sum(before).Above(0).Or(fold(residuals, Float.Min).Below(0)), func() {
			was := *bodies
			after := c.settled(impact, before, c.rigidImpulses(before, before, residuals), residuals, r.hit.Tolerance)
			normals, friction := c.leapOrStep(impact, r, after, sliding)
			c.kick(bodies, normals, friction)
			// A contact may come padded to four points, whose zeros can change only the sign of a zero. Adding +0 settles that.
			for _, v := range []*Vec{&bodies.a.Linear, &bodies.a.Angular, &bodies.b.Linear, &bodies.b.Angular} {
				*v = v.Add(c.k.Vec(0, 0, 0))
			}
			bodies.store()
			r.spread(&was, bodies, &starts)
		})
	})
}

// impactBiases returns the speeds at which the points may close.
func (c *contact) impactBiases(impact Fields, r impactRound, starts lane.Table, sliding []Float) []Float {
	hits, rebounds := impact.Int("Hits").Is(1), readList(impact, "Rebounds", c.points)
	reaching := scaled(c.ofPoints("Separation"), r.step.Float("InvH").Times(shortOfGap))
	biases := lane.NewVar(fourOf(listOf(c.points, func(i int) Float { return lane.Select(hits, rebounds[i].Neg(), reaching[i].AtLeast(0)) })))
	c.k.If(r.hit.Restitution.Above(0).Or(hits.And(impact.Float("Restitution").Above(0))), func() {
		// Newton's law holds for a point that was opening too: it may be turned back, to be stopped later. Stopping it
		// here would do work that a bounce does not make up for.
		excess, opening := c.excessRebound(impact, sliding), c.pointSpeeds(c.relativeVelocity(loadPair(starts, c.block)))
		biases.Set(fourOf(listOf(c.points, func(i int) Float {
			return lane.Select(hits, excess.Sub(rebounds[i]), reaching[i].Max(opening[i].Mul(r.hit.Restitution)).AtLeast(0))
		})))
	})
	result := biases.Get()
	return result[:c.points]
}

// settled goes on with the sweeps of normal.go over the points of a contact that bounces. A corner that hits leaves the block
// little to go by, and a sweep costs a small part of a round.
func (c *contact) settled(impact Fields, before, after, residuals []Float, tolerance Float) []Float {
	const mostSweeps, share = 16, 0.125 // of the tolerance
	if c.points == 1 {
		return after
	}
	k, masses, state := readSymmetric(c.block, "K", c.points), c.ofPoints("EffectiveMass"), lane.NewVar(fourOf(after))
	several := k.at(0, 0).Above(0) // a single point that has been padded to four has no K
	c.k.If(impact.Int("Hits").Is(1).And(impact.Float("Restitution").Above(0)).And(several), func() {
		errors, left := lane.NewVar(fourOf(zip(residuals, k.apply(zip(after, before, Float.Sub)), Float.Add))), lane.NewVar(c.k.Float(mostSweeps))
		c.k.While(func() Mask { return left.Get().Above(0) }, func() {
			impulses, e, largest := state.Get(), errors.Get(), c.k.Float(0)
			for i := range c.points {
				change := masses[i].Mul(e[i]).Min(impulses[i])
				impulses[i], largest = impulses[i].Sub(change), largest.Max(change.Abs().Mul(k.at(i, i)))
				for j := range c.points {
					e[j] = e[j].Sub(k.at(i, j).Mul(change))
				}
			}
			state.Set(impulses)
			errors.Set(e)
			left.Set(left.Get().Plus(-1).Where(largest.Greater(tolerance.Times(share))))
		})
	})
	result := state.Get()
	return result[:c.points]
}

// A light body between a heavy one and the ground passes on only its own share of the blow in each round, and two contacts at
// nearly one point hand an impulse over as slowly. Once the quick errors have died, each round changes the impulses by ρ times
// what the last one did. So what is still to come is ρ/(1 − ρ) times that, which is Aitken's extrapolation.
//
// Every few rounds, the contacts that see such a series take a bounded leap along it, in place of their step. They do so together,
// and their leaps nearly cancel on the body between them. The rounds that follow take up the rest, so they end at the same impulses.
// A joint does not leap, so there nothing cancels, and each leap could start a larger series. Hence each has to be along a smaller one.
const (
	leapAlignment = 0.99 // the squared cosine between two changes that are of one series
	mostLeapRatio = 1.05
	leapAftermath = 6 // rounds that have to be left
)

// leapOrStep gives a contact the impulses that a round has found for its points, and solves its friction; or else it leaps.
// It returns the changes.
func (c *contact) leapOrStep(impact Fields, r impactRound, after, sliding []Float) (normals, friction []Float) {
	rows, ratio, before := impact.In("Friction"), impact.Float("Ratio"), readList(impact, "Normals", c.points)
	lastNormals, lastFriction := readList(impact, "Changes", c.points), readList(rows, "Changes", len(sliding))
	leap := ratio.Div(ratio.Neg().Plus(1).AtLeast(1e-6)).Min(r.round.Float("Leap"))
	dot := func(a, b [2][]Float) Float {
		return sum(zip(a[0], b[0], Float.Mul)).Add(sum(zip(a[1], b[1], Float.Mul)))
	}
	last := [2][]Float{lastNormals, lastFriction}
	stride := dot(last, last)
	leaps := leap.Above(1).And(r.round.Float("OfWave").Plus(leapAftermath).Less(r.hit.Rounds)).And(stride.Less(impact.Float("Stride")))
	impact.Put("Stride", lane.Select(leaps, stride, impact.Float("Stride")))
	after = selected(leaps, zip(before, scaled(lastNormals, leap), func(a, b Float) Float { return a.Add(b).AtLeast(0) }), after)
	putList(impact, "Normals", after)
	normals = zip(after, before, Float.Sub)

	sliding = c.afterNormals(sliding, normals)
	ahead := zip(readList(rows, "Impulses", len(sliding)), scaled(lastFriction, leap), Float.Add)
	friction, _ = c.limitFriction(rows, selected(leaps, ahead, c.stickingImpulses(rows, sliding)), selected(leaps, ahead, c.slidingImpulses(rows, sliding)), sum(after))

	now := [2][]Float{normals, friction}
	ratio = dot(now, last).Mul(stride.InverseOrZero())
	aligned := ratio.Mul(dot(now, last)).Greater(dot(now, now).Times(leapAlignment))
	impact.Put("Ratio", ratio.Where(aligned.And(ratio.Below(mostLeapRatio)).And(sum(after).Above(0)).AndNot(leaps)))
	putList(impact, "Changes", normals)
	putList(rows, "Changes", friction)
	return normals, friction
}

// excessRebound returns the m/s by which a contact's rebounds have to fall short. Newton's law can make energy, when
// friction turns a slide round (Kane's paradox). An impulse does the work ½ λ·(speed before + speed after), so each
// round takes off the rebounds what would bring that to zero. At worst the points go on closing, and hit again in the next wave.
func (c *contact) excessRebound(impact Fields, sliding []Float) Float {
	work := func(rows Fields, impulses string, speeds []Float) Float {
		return sum(zip(readList(rows, impulses, len(speeds)), zip(readList(rows, "Arrivals", len(speeds)), speeds, Float.Add), Float.Mul))
	}
	rebounds := readList(impact, "Rebounds", c.points)
	twice := work(impact, "Normals", rebounds).Add(work(impact.In("Friction"), "Impulses", sliding))
	return twice.Mul(sum(readList(impact, "Normals", c.points)).InverseOrZero()).Min(fold(rebounds, Float.Max).Times(2)).AtLeast(0)
}
