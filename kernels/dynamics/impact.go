package dynamics

import (
	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/internal/world/state"
	"github.com/skerry-physics/skerry/kernels/generator/lane"
)

// Some hits need more than a substep's two passes. A bounce has to leave at the right speed although joints,
// supports and friction take part. And a heavy body has to stop on a light one: a pass takes only the light one's share
// of its speed, and the impulse that builds up over the substeps would throw it back like a spring.
//
// So before a substep moves anything, these are solved in rounds, on impulses of their own that never start another
// substep. A point that would hit within the substep gets a target by Newton's law, dC/dt ≥ e × its arrival speed. All
// other rows hold as usual, but for idle contacts that can bounce: they wait until the rounds have ended, and may then
// hit in turn. That passes a blow along a Newton's cradle, as in the "generalized reflections" of Smith and others (2012).
//
// A constraint joins a round only while one of its bodies is still changing. So the work stays near the hit, and an
// island gets the same bits however long the rest of its batch goes on.

const (
	// heavyRatio is the ratio of masses above which a hit is solved in rounds even though it does not bounce.
	heavyRatio = 8
	// In an island of a few loose bodies, rounds are cheap and a wrong hit is plain to see. There the ratio is lower,
	// and any hit counts that is hardLanding times faster. The body may be landing on several triangles or feet, or
	// off-centre on one that tips, and the first to be solved would kick it aside. A face that lands flat counts so in
	// any island. Neither counts for a body that is tumbling anyway: one whose tipping is squareShare of its closing speed.
	heavyAmongFew = 2
	hardLanding   = 3
	squareShare   = 0.15
	// A link is braced along an axis if its tree gives it bracedRatio times its mass. Friction can bring that to bear on a normal whose
	// squared cosine with such axes is bracedShare. A rope that lands on its side has only itself to stop.
	bracedRatio = 2
	bracedShare = 0.2
	// A hit gets roundsPerRatio rounds for each time that one mass goes into the other, as far as its island can afford,
	// and at least fewestRounds. Wave n has 1/n of the first's. A hit that does not bounce has further waves only to make
	// up for rounds that it lacks. One that bounces may have bounceRounds, since a bounce that is cut short can make energy.
	roundsPerRatio = 48
	bounceRounds   = 512
	mostHeavyWaves = 32
	fewestRounds   = 3
	// settledShare is the change of velocity below which a body is left alone, as a share of the speed of the hit. It
	// falls to a tenth for an elastic hit, which has no loss to cover what the rounds leave undone.
	settledShare = 1e-3
	// A body stays out of a hit that does not bounce while it has taken less than 1/bystanding of the other's change, and less than
	// bystanding tolerances in all. A grain that lands on a boulder then leaves the boulder's other contacts to the usual passes.
	bystanding = 16
	// A contact on a tree does not hit once it bears bearingShare of what would stop it. A motor may be pressing it on, and the
	// rounds would answer that without ever loading the contact: a finger would chatter on what it is to grip.
	bearingShare = 0.25
	// shortOfGap is the share of a gap that a point without a rebound closes. The rest keeps it a hit for the next substep.
	shortOfGap = 0.99
)

// foreseeImpact marks the contacts that may hit in this tick.
func (c *contact) foreseeImpact(manifold, inertiaA, inertiaB Fields, flat Mask, moving *bodyPair, step Fields) {
	closing := c.relativeVelocity(moving).Linear.Dot(c.block.Vec("Normal")).Neg()
	a, b := inverseMass(c.block.Vec("InvMassA")), inverseMass(c.block.Vec("InvMassB"))
	// A light foot may also have to stop the heavy tree that it is part of. Its Burden is a cautious bound, so it counts double.
	burden := inertiaA.Float("Burden").Max(inertiaB.Float("Burden"))
	traits, normal := inertiaA.Int("Traits").Or(inertiaB.Int("Traits")), c.block.Vec("Normal")
	braced := sum(listOf(3, func(axis int) Float { return normal.Axis(axis).Square().Where(traits.Has(soa.BracedX << axis)) })).Above(bracedShare)
	ratio := a.Max(b).Mul(a.Min(b).InverseOrZero()).Max(burden.Times(2).Where(braced)).AtLeast(1)
	few, rounds := traits.Has(soa.AmongFew), inertiaA.Float("Rounds").Max(inertiaB.Float("Rounds"))
	bounces, wanted, waves := manifold.Float("Restitution").Above(0), ratio.Times(roundsPerRatio), rounds.Times(0.5).AtLeast(2).AtMost(256)
	c.block.Put("Rounds", rounds.Min(lane.Select(bounces, wanted.AtLeast(bounceRounds), wanted)))
	c.block.Put("Waves", lane.Select(bounces, waves, waves.Min(wanted.Div(rounds).Square()).AtMost(mostHeavyWaves)))

	threshold := speedFor(step.In("ImpactSpeed"), manifold.Float("Size"))
	square := c.tipping(moving).Less(closing.Times(squareShare).Square())
	few, flat = few.And(square), flat.And(square)
	heavy := ratio.Greater(lane.Select(few, c.k.Float(heavyAmongFew), c.k.Float(heavyRatio)))
	hard := heavy.And(closing.Greater(threshold)).Or(few.Or(flat).And(closing.Greater(threshold.Times(hardLanding))))
	hard = hard.AndNot(burden.Above(0).And(c.bearing(manifold, a.Add(b), step).Greater(closing.Times(bearingShare))))
	c.setMayHit(bounces.Or(hard.AndNot(rounds.Below(soa.UsefulRounds))), step)
}

// bearing returns the m/s that a contact's load, or what it has lately been (strain.go), takes off in a substep.
func (c *contact) bearing(manifold Fields, invMass Float, step Fields) Float {
	lately := manifold.Float("Sinking").Mul(manifold.Float("Size")).Mul(step.Float("H").Times(state.SinkingShare))
	return sum(c.ofPoints("Impulse")).Mul(invMass).Max(lately)
}

// tipping returns the square of the speed, in m/s, at which the bodies swing their arms out of the contact's plane.
func (c *contact) tipping(moving *bodyPair) Float {
	of := func(spin, arm Vec) Float {
		across := spin.Cross(c.block.Vec("Normal"))
		return across.Dot(across).Mul(arm.Dot(arm))
	}
	return of(moving.a.Angular, c.block.Vec("ArmA")).Add(of(moving.b.Angular, c.block.Vec("ArmB")))
}

func (c *contact) setMayHit(may Mask, step Fields) {
	const unlimited = 1e6 // gaps in a substep
	c.block.Put("MayHit", may.Flag(1))
	c.block.Put("Lookahead", lane.Select(may, step.Float("InvH").Times(unlimited), step.Float("InvH")))
}

// held says which points are at rest on their impulses. One that the spring pass has only grazed on its way in is not.
func (c *contact) held(speeds []Float) []Mask {
	const share = 0.25 // of the impulse that would stop the point
	impulses, masses := c.ofPoints("Impulse"), c.ofPoints("EffectiveMass")
	return listOf(c.points, func(i int) Mask { return impulses[i].Greater(speeds[i].Mul(masses[i]).Times(-share)) })
}

// closingGain returns the m/s that forces add to a contact's closing speed in one substep.
func (c *contact) closingGain(gains lane.Table) Float {
	return c.relativeVelocity(loadPair(gains, c.block)).Linear.Dot(c.block.Vec("Normal")).Neg()
}

func (c *contact) prepareImpacts() {
	k := c.k
	plan := lane.Stream[soa.Plan](k, "plans")
	c.declare()
	impact, m := lane.Stream[soa.Impact](k, "impacts"), lane.TableOf[state.Manifold](k, "manifolds").Row(plan.Int("ID"))
	gains, step := lane.TableOf[soa.Twist](k, "gains"), lane.Uniform[soa.Step](k, "step")
	impact.Put("", struct{ Restitution, ImpactSpeed, BounceSpeed, Gain, Substeps Float }{
		m.Float("Restitution"), speedFor(step.In("ImpactSpeed"), m.Float("Size")), speedFor(step.In("BounceSpeed"), m.Float("Size")), c.closingGain(gains), k.Float(0),
	})
	c.clearImpact(impact)
	impact.Put("Visited", k.Int(0))
	// Without a hit these count for nothing, but what the memory held might be denormal, and slow.
	putList(impact, "Rebounds", zeros(k, c.points))
	putList(impact, "Arrivals", zeros(k, c.points))
	putList(impact, "Friction.Arrivals", zeros(k, c.frictionRows()))
}

func (c *contact) clearImpact(impact Fields) {
	impact.Put("Hits", c.k.Int(0))
	impact.Put("Ratio", c.k.Float(0))
	impact.Put("Stride", c.k.Float(state.Absent))
	putList(impact, "Changes", zeros(c.k, c.points))
	putList(impact, "Friction.Changes", zeros(c.k, c.frictionRows()))
	putList(impact, "Normals", zeros(c.k, c.points))
	putList(impact, "Friction.Impulses", zeros(c.k, c.frictionRows()))
}

// activity is a soa.Activity.
type activity struct {
	Round                          lane.Int
	Rounds, Tolerance, Restitution Float
}

// activityOf returns that of the body of a constraint that changed last. A static body's is zero.
//
// Newton's law makes no energy as long as the points that were opening get the highest restitution of any hit. So where hits
// meet, that is the one that spreads.
func activityOf(table lane.Table, block Fields, round lane.Int) activity {
	a, b := lane.Read[activity](table.Row(block.Int("A")), ""), lane.Read[activity](table.Row(block.Int("B")), "")
	both := lane.Select(b.Round.Less(a.Round), a, b)
	both.Restitution = a.bouncing(round).Max(b.bouncing(round))
	return both
}

func (a activity) isChanging(round lane.Int) Mask { return round.Less(a.Round.Plus(2)) }

func (a activity) bouncing(round lane.Int) Float { return a.Restitution.Where(a.isChanging(round)) }

func (c *contact) findImpacts() {
	k := c.k
	c.declare()
	impact, velocities := lane.Stream[soa.Impact](k, "impacts"), lane.TableOf[soa.Twist](k, "velocities")
	activities, round, step := lane.TableOf[soa.Activity](k, "activities"), lane.Uniform[soa.Round](k, "round"), lane.Uniform[soa.Step](k, "step")
	k.If(c.block.Int("MayHit").Is(1), func() {
		relative := c.relativeVelocity(loadPair(velocities, c.block))
		speeds, separations := c.pointSpeeds(relative), c.ofPoints("Separation")
		held, masses, rate := c.held(speeds), c.ofPoints("EffectiveMass"), step.Float("InvH")
		restitution, threshold := impact.Float("Restitution"), impact.Float("ImpactSpeed")
		threshold = lane.Select(restitution.Above(0), impact.Float("BounceSpeed"), threshold)
		lag := impact.Float("Gain").Mul(step.Float("Centring").Plus(0.5))
		fastest, shortfall, rebounds := k.Float(0), k.Float(0), make([]Float, c.points)
		for i := range rebounds {
			// The point may be a little short of arriving, or rounding would decide which corners of a flat face hit.
			const nearly = 0.95
			closing, reaching := speeds[i].Neg(), separations[i].AtLeast(0).Mul(rate)
			fast := closing.Sub(impact.Float("Gain").AtLeast(0)).Greater(threshold).And(masses[i].Above(0)).AndNot(held[i].And(restitution.Above(0)))
			hits := fast.And(closing.Greater(reaching.Times(nearly)))
			rebounds[i] = lane.Select(hits, rebound(closing, reaching, impact.Float("Gain"), lag, restitution), reaching.Times(shortOfGap).Max(speeds[i]).Neg())
			fastest, shortfall = fastest.Max(closing.Where(hits)), shortfall.Max(closing.Add(rebounds[i]).Where(hits))
		}
		wave := round.Float("Wave")
		// A hit takes a few substeps, to close the gap and to stop. One that goes on is a body being crushed, which no
		// number of rounds would resolve, so it gets ever fewer.
		substeps := lane.Select(wave.Above(0), impact.Float("Substeps"), impact.Float("Substeps").Plus(1))
		share := substeps.Plus(-3).AtLeast(1).Square().Inverse()
		affordable := wave.Less(c.block.Float("Waves").Mul(share))
		// A point that an earlier wave has brought to the speed that closes its gap is still about to hit, and needs nothing more.
		tolerance := fastest.Times(settledShare).Mul(restitution.Times(-0.9).Plus(1).AtLeast(0.1))
		k.If(fastest.Above(0).And(affordable).AndNot(wave.Above(0).And(shortfall.Less(tolerance.Times(1.0/16)))), func() {
			impact.Put("Hits", k.Int(1))
			impact.Put("Substeps", substeps)
			putList(impact, "Rebounds", rebounds)
			putList(impact, "Arrivals", zip(speeds, rebounds, func(speed, rebound Float) Float {
				return lane.Select(rebound.Above(0), speed.Add(lag.Times(2)).Min(rebound.Neg()), speed)
			}))
			putList(impact, "Friction.Arrivals", c.slidingSpeeds(relative))
			hit := activity{round.Int("Number"), c.block.Float("Rounds").Mul(share).Div(wave.Plus(1)).AtLeast(fewestRounds), tolerance, restitution}
			mobility := [2]Float{inverseMass(c.block.Vec("InvMassA")), inverseMass(c.block.Vec("InvMassB"))}
			for i, side := range []string{"A", "B"} {
				row, aside := activities.Row(c.block.Int(side)), mobility[i].Times(bystanding).Less(mobility[1-i]).AndNot(restitution.Above(0))
				had := lane.Read[activity](row, "")
				hit.Restitution = restitution.Max(had.bouncing(hit.Round))
				row.Put("", lane.Select(aside, had, hit))
			}
		})
	})
	waits := impact.Float("Restitution").Above(0).AndNot(sum(c.ofPoints("Impulse")).Above(0))
	takesPart := impact.Int("Hits").Is(1).Or(c.block.Float("Rigid").Above(0).AndNot(waits)).Flag(1)
	impact.Put("Switched", takesPart.Xor(impact.Int("TakesPart")))
	impact.Put("TakesPart", takesPart)
}

// rebound returns the speed at which a point is to leave. It turns round at once, a gap short of the surface, with the
// speed that it would have there on its way back. With a closing acceleration a, and gain = a·h:
//
//	v = closing − lag               lag: the part of the gain that is still to come, where the bodies are now
//	arrival² = v² + 2·a·gap         reaching = gap/h
//	leaving² = e²·arrival² − 2·a·gap
func rebound(closing, reaching, gain, lag, restitution Float) Float {
	across := gain.Mul(reaching).Times(2)
	leaving := closing.Sub(lag).Square().Add(across).Mul(restitution.Square()).Sub(across)
	landing := reaching.Times(-shortOfGap)
	return lane.Select(leaving.Above(0).And(restitution.Above(0)), leaving.Sqrt().Sub(lag).Max(landing), landing)
}

// endImpacts adds what a contact did in the rounds to changes, which holds that for each body, and to its totals.
func (c *contact) endImpacts() {
	c.declare()
	impact, tally := lane.Stream[soa.Impact](c.k, "impacts"), lane.Stream[soa.Tally](c.k, "tallies")
	changes := lane.TableOf[soa.Twist](c.k, "changes")
	c.k.If(impact.Int("Hits").Is(1).Or(sum(readList(impact, "Normals", c.points)).Above(0)), func() {
		normals, friction := readList(impact, "Normals", c.points), readList(impact, "Friction.Impulses", c.frictionRows())
		c.apply(loadPair(changes, c.block), normals, friction)
		c.addTo(tally, normals, friction)
		c.clearImpact(impact)
	})
}

// mergeImpacts ends the rounds, which took free to struck. The part of that which came from rigid rows counts as free
// motion from now on, so that integrateVelocities does not apply it again. Motors and springs hold theirs as they do any other.
func mergeImpacts(k *Kernel) {
	velocity, free := lane.Stream[soa.Floats](k, "velocities"), lane.Stream[soa.Floats](k, "free")
	struck, changes := lane.Stream[soa.Floats](k, "struck"), lane.Stream[soa.Floats](k, "changes")
	add := func(to Fields, x Float) { // without changing the sign of a zero, in an island that had no impact
		to.Put("", lane.Select(x.Eq(k.Float(0)), to.Float(""), to.Float("").Add(x)))
	}
	add(velocity, struck.Float("").Sub(free.Float("")))
	add(free, changes.Float(""))
}
