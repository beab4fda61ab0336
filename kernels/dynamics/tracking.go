package dynamics

import (
	"fmt"

	"github.com/skerry-physics/skerry/internal/geometry/collider"
	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/internal/world/state"
	"github.com/skerry-physics/skerry/kernels/generator/lane"
)

func trackingKernels() []*lane.Program {
	programs := []*lane.Program{
		lane.Record("CheckContacts", "gives a verdict on whether each contact has to be worked out again.", checkContacts),
		lane.Record("LoadPairs", "lays out the two parts of each contact for a collision kernel.", loadPairs),
	}
	for _, points := range []int{1, 2, 4} {
		programs = append(programs, lane.Record(fmt.Sprint("StoreManifolds", points),
			fmt.Sprintf("keeps what a collision kernel found, for pairs with at most %d points.", points),
			func(k *Kernel) { storeManifolds(k, points) }))
	}
	return programs
}

// relative is the motion of body B as seen from body A.
type relative struct {
	position     Vec
	rotation     Quat
	displacement Vec   // m in one tick
	turn         Vec   // rad in one tick
	angle        Float // its length
}

// relativeMotion takes A to spin at so many rad/s.
func relativeMotion(a, b Fields, spinA Vec, dt Float) relative {
	offset, frame := centreOffset(a, b), a.Quat("Rotation")
	velocity, spin := b.Vec("Linear").Sub(a.Vec("Linear")).Sub(spinA.Cross(offset)), b.Vec("Angular").Sub(spinA)
	return relative{
		angle:        spin.Len().Mul(dt),
		turn:         frame.Unrotate(spin).Scale(dt),
		displacement: frame.Unrotate(velocity).Scale(dt),
		position:     frame.Unrotate(offset),
		rotation:     frame.Inverse().Mul(b.Quat("Rotation")),
	}
}

// visibleSpin returns a body's angular velocity without what leaves one of its parts the same: all of it for a ball about the centre of mass,
// and for a roller that about its axis. B closes on those in a straight line. On the tangent of an orbit round them, it would meet them askew.
func visibleSpin(body, part Fields) Vec {
	const centred = 0.01 // of the inner radius
	kind, spin, position := part.Int("Kind"), body.Vec("Angular"), part.Vec("Position")
	visible, ball := lane.NewVar(spin), kind.Is(int32(collider.Sphere))
	round := ball.Or(kind.Is(int32(collider.Capsule))).Or(kind.Is(int32(collider.Cylinder))).Or(kind.Is(int32(collider.Cone)))
	spin.X.Kernel().If(round, func() {
		axis := part.Quat("Rotation").Matrix().Y
		near := func(v Vec) Mask { return v.Len().Less(part.Float("Inner").Times(centred)) }
		hidden := body.Quat("Rotation").Rotate(axis).Where(round.AndNot(ball).And(near(position.Cross(axis))))
		visible.Set(spin.SubScaled(hidden, hidden.Dot(spin)).Where(ball.And(near(position)).Not()))
	})
	return visible.Get()
}

// fall returns how far gravity may close a gap in one tick, beyond what the bodies' relative speed says. Of two that fall
// together, one above the other, the lower may land. Without a contact by then, a dropped stack would be stopped by only
// one body in each tick, and run deep into itself.
func fall(a, b Fields, margin Float, step Fields) Float {
	const mostMargins = 25 // the inner radius
	down, offset := step.Vec("Down"), b.Vec("Position").Sub(a.Vec("Position"))
	together := a.Vec("Linear").Dot(down).Min(b.Vec("Linear").Dot(down)).AtLeast(0).Mul(step.Float("Dt"))
	above := offset.Dot(down).Square().Mul(offset.Dot(offset).InverseOrZero())
	return step.Float("Fall").Add(together.Min(margin.Times(mostMargins)).Mul(above))
}

func checkContacts(k *Kernel) {
	slots, verdicts := lane.Stream[soa.Ints](k, "slots"), lane.Stream[soa.Ints](k, "verdicts")
	contacts, motions := lane.TableOf[state.Contact](k, "contacts"), lane.TableOf[state.Motion](k, "motions")
	bounds, step := lane.TableOf[state.Bounds](k, "bounds"), lane.Uniform[soa.Step](k, "step")
	contacts.Prefetch(slots, "")
	c := contacts.Row(slots.Int(""))
	a, b := c.Int("A"), c.Int("B")

	leafA, leafB := lane.Read[aabb](bounds.Row(a), "Box"), lane.Read[aabb](bounds.Row(b), "Box")
	parted := anyBelow(leafA.Max, leafB.Min).Or(anyBelow(leafB.Max, leafA.Min))
	resting := bounds.Row(a).Int("Awake").Or(bounds.Row(b).Int("Awake")).Is(0)

	ma, mb := motions.Row(a), motions.Row(b)
	lane.Read[motion](ma, "")
	lane.Read[motion](mb, "")
	now := relativeMotion(ma, mb, ma.Vec("Angular"), step.Float("Dt"))
	moved := now.position.Sub(c.Vec("Position"))
	// The chord that a point at unit distance moves is at most twice the distance between the quaternions.
	then := c.Quat("Rotation")
	sign := now.rotation.Dot(then)
	apart := lane.QuatOf(now.rotation.Vec().Sub(then.Vec().Map(func(x Float) Float { return x.FlipBy(sign) })), now.rotation.W.Sub(then.W.FlipBy(sign)))
	swung := apart.Dot(apart).Sqrt().Times(2).Add(now.angle).Mul(c.Float("Reach"))

	normal := c.Vec("Normal")
	falls := fall(ma, mb, c.Float("Margin"), step)
	closing := c.Float("Margin").Add(falls).Sub(moved.Dot(normal)).Sub(now.displacement.Dot(normal).AtMost(0))
	drift := lane.Select(c.Int("Points").Is(0), closing, moved.Len().Add(now.displacement.Len())).Add(swung)
	drift = drift.Add(falls.Sub(step.Float("Fall")).Where(c.Int("Points").Is(state.MidphasePair)))
	stale := c.Float("Gap").Below(0)
	verdict := drift.Less(c.Float("Gap")).AndNot(stale).Not().Flag(soa.Outdated)
	verdict = lane.Select(resting.AndNot(stale), k.Int(soa.Dormant), verdict)
	verdicts.Put("", lane.Select(parted, k.Int(soa.Parted), verdict))
}

// convex is a soa.Convex.
type convex struct {
	Half         Vec
	Radius, Disc Float
	Inner, Outer Float
	Kind, Hull   lane.Int
}

func loadPairs(k *Kernel) {
	slots, time := lane.Stream[soa.Ints](k, "slots"), lane.Stream[soa.Floats](k, "times").Float("")
	pair, frame := lane.Stream[soa.Pair](k, "pairs"), lane.Stream[soa.Frame](k, "frames")
	c, link := lane.TableOf[state.Contact](k, "contacts").Row(slots.Int("")), lane.TableOf[state.Link](k, "links").Row(slots.Int(""))
	lane.TableOf[state.Manifold](k, "manifolds").Warm(slots, "")
	motions, parts, step := lane.TableOf[state.Motion](k, "motions"), lane.TableOf[state.Part](k, "parts"), lane.Uniform[soa.Step](k, "step")
	partA, partB := parts.Row(link.Int("PartA")), parts.Row(link.Int("PartB"))
	ma, mb := motions.Row(c.Int("A")), motions.Row(c.Int("B"))
	lane.Read[motion](ma, "")
	lane.Read[motion](mb, "")
	now := relativeMotion(ma, mb, visibleSpin(ma, partA), step.Float("Dt"))
	path := now.displacement
	now.position, now.displacement = now.position.AddScaled(path, time), path.Scale(time.Neg().Plus(1))
	frame.Put("Time", time)
	frame.Put("Advance", path.Scale(time))
	frame.Put("Position", now.position)
	frame.Put("Rotation", now.rotation)
	frame.Put("Velocity", now.displacement)
	frame.Put("Spin", now.turn)
	frame.Put("Points", c.Int("Points"))

	pair.Put("B", lane.Read[convex](partB, ""))
	frame.Put("PartB", partB.Vec("Position"))
	origin, rotation := now.position.Add(now.rotation.Rotate(partB.Vec("Position"))), now.rotation.Mul(partB.Quat("Rotation"))
	a, b := lane.Read[convex](partA, ""), lane.Read[convex](partB, "")
	slack := c.Float("Margin").Add(fall(ma, mb, c.Float("Margin"), step)).Add(now.angle.Mul(c.Float("Reach")).Min(b.size()))
	frame.Put("Slack", slack)
	pair.Put("Margin", slack.Add(lookAhead(a, b, now.displacement)))

	pair.Put("A", a)
	rotationA := partA.Quat("Rotation")
	frame.Put("PartA", rotationA)
	pair.Put("Position", rotationA.Unrotate(origin.Sub(partA.Vec("Position"))))
	pair.Put("Rotation", rotationA.Inverse().Mul(rotation))
	pair.Put("Hint", rotationA.Unrotate(c.Vec("Normal")))
}

// lookAhead returns how far a contact reaches for the sake of B's travel: at most the part's size, and faster bodies are
// swept. Any further, it would catch on the seams of a floor. A ball or a capsule is no floor, and a hit that is found
// late leaves it along the wrong normal.
func lookAhead(a, b convex, travel Vec) Float {
	const roundReach = 8
	return travel.Len().Min(lane.Select(a.Radius.Above(0), b.size().Times(roundReach), b.size())).Max(b.seesaw())
}

// seesaw returns how high the points of a slender part are kept once another of them touches. A load that comes onto a
// slat tips it within the tick, and its far end would be through the ground before it had a point there. The sweep
// lets the end of a part that touches dip by a tenth of its length, which matters only if that is about its thickness.
func (c convex) seesaw() Float {
	const slender, share = 16, 0.5 // of its inner radius; of its length beyond that
	return c.Outer.Sub(c.Inner.Times(slender)).Times(share)
}

// point is a state.Point.
type point struct {
	Core   Vec
	Offset Float
}

// finding is what a collision kernel's manifold comes to.
type finding struct {
	normal  Vec      // in the frame of body A
	nearest Float    // the least separation
	count   lane.Int // of the points that need a constraint
	later   Mask     // it has to be worked out again, at its time of impact
}

// judge drops a manifold whose points could not close within the tick at this speed, as they need no constraint yet.
func judge(pair, frame Fields, most int, again Mask) finding {
	k := again.Kernel()
	normal, found := frame.Quat("PartA").Rotate(pair.Vec("Normal")), pair.Int("Count").Min(k.Int(int32(most)))
	nearest := pair.Float("Points[0].Separation")
	for i := 1; i < most; i++ {
		nearest = lane.Select(found.Above(int32(i)), nearest.Min(pair.In(lane.Index("Points", i)).Float("Separation")), nearest)
	}
	closing := frame.Vec("Velocity").Dot(normal).Neg()
	passed := frame.Float("Time").Above(0).AndNot(closing.Above(0))
	touching := found.Above(0).And(nearest.Less(frame.Float("Slack").Add(closing.AtLeast(0)))).AndNot(passed)
	later := advanceToImpact(pair, frame, normal, nearest, closing, touching, again)
	return finding{normal, nearest, lane.Select(touching, found, k.Int(0)), later}
}

func storeManifolds(k *Kernel, most int) {
	slots, pair, frame := lane.Stream[soa.Ints](k, "slots"), lane.Stream[soa.Pair](k, "pairs"), lane.Stream[soa.Frame](k, "frames")
	advanced := frame.Float("Time").Above(0)
	found := judge(pair, frame, most, lane.Uniform[soa.Advancing](k, "advancing").Int("Allowed").Is(1))
	normal, count, later, touching := found.normal, found.count, found.later, found.count.Above(0)
	slot := lane.Select(later, k.Int(state.None), slots.Int(""))
	c, manifold := lane.TableOf[state.Contact](k, "contacts").Row(slot), lane.TableOf[state.Manifold](k, "manifolds").Row(slot)

	tolerance := c.Float("Margin").Mul(reuseShare(pair))
	c.Put("", struct {
		A, B, Points lane.Int
		Reach        Float
		Position     Vec
		Gap          Float
		Rotation     Quat
		Normal       Vec
		Margin       Float
	}{
		c.Int("A"), c.Int("B"), count, c.Float("Reach"),
		frame.Vec("Position"), lane.Select(touching, tolerance, pair.Float("Gap").AtLeast(0)).Where(advanced.Not()), frame.Quat("Rotation"),
		normal, c.Float("Margin"),
	})
	had := frame.Int("Points")
	frame.Put("Points", count)
	const sameNormal = 0.999 // a cosine
	turned := pair.Vec("Normal").Dot(pair.Vec("Hint")).Below(sameNormal)
	frame.Put("Doubted", touching.And(had.Above(0)).And(turned.Or(advanced)).AndNot(pair.Float("A.Radius").Above(0)).Flag(1))
	frame.Put("Pressed", touching.And(found.nearest.Less(pair.Float("B.Inner").Times(-state.PressedShare))).Flag(1))

	k.If(touching.AndNot(later), func() {
		radius, rotation := pair.Float("B.Radius"), frame.Quat("Rotation")
		glides := glidingOf(pair, frame, most, found.nearest, rotation.Rotate(frame.Vec("PartB")))
		intoB := rotation.Inverse().Mul(frame.Quat("PartA")).Matrix()
		height := normal.Dot(frame.Vec("Position").Add(rotation.Rotate(frame.Vec("PartB"))))
		points := make([]point, most)
		for i := range points {
			given := pair.In(lane.Index("Points", i))
			core := given.Vec("Position").AddScaled(pair.Vec("Normal"), radius)
			points[i] = point{intoB.Apply(core).Add(frame.Vec("PartB")), given.Float("Separation").Sub(core.Dot(pair.Vec("Normal"))).Sub(height)}
			if i > 0 {
				points[i] = lane.Select(count.Above(int32(i)), points[i], point{points[0].Core, k.Float(state.Absent)})
			}
		}
		forces := inheritedForces(k, manifold, points, had)
		friction := lane.Select(had.Above(0), lane.Read[frictionState](manifold, ""), frictionState{k.Vec(0, 0, 0), k.Float(0), k.Vec(0, 0, 0), k.Float(0)})
		for i, p := range points {
			manifold.Put(lane.Index("Points", i), p)
		}
		manifold.Put("", struct {
			Normal, Advance Vec
			Radius, Size    Float
			Forces          [4]Float
		}{normal, glides.Advance, glides.Radius, sizeOf(pair), forces})
		manifold.Put("", friction)
	})
}

// reuseShare returns how far B may move before a manifold with points is stale, as a share of its margin.
func reuseShare(pair Fields) Float {
	curved := func(part string) Mask {
		kind := pair.In(part).Int("Kind")
		return kind.Is(int32(collider.Cylinder)).Or(kind.Is(int32(collider.Cone))).Or(kind.Is(int32(collider.Custom)))
	}
	rolls := curved("A").Or(curved("B")).Or(pair.Float("A.Radius").Above(0))
	return lane.Select(rolls, rolls.Kernel().Float(state.RollingReuseShare), rolls.Kernel().Float(state.ReuseShare))
}

// sizeOf returns the inner radius of the thinner part.
func sizeOf(pair Fields) Float { return pair.Float("A.Inner").Min(pair.Float("B.Inner")) }

// advanceToImpact picks the pairs that will meet somewhere else than where they are closest now, and notes when. Their
// manifolds are worked out again with B moved on to that time, which is conservative advancement (Mirtich, 1996).
// Otherwise a glancing hit would leave along the wrong normal, and a near miss would be a hit.
func advanceToImpact(pair, frame Fields, normal Vec, gap, closing Float, touching, again Mask) Mask {
	const slightShift = 0.02 // of the thinner part's inner radius, across the normal
	const nearMiss = 1.25    // times the tick's motion: forces may yet close such a gap
	const closed = 0.002     // of that radius: within it they touch now, and the time would be rounding error
	share, velocity, time := gap.Div(closing).AtMost(0.99), frame.Vec("Velocity"), frame.Float("Time")
	across := velocity.AddScaled(normal, closing).Len().Mul(share)
	later := touching.And(gap.Greater(sizeOf(pair).Times(closed))).And(gap.Less(closing.Times(nearMiss))).And(across.Greater(sizeOf(pair).Times(slightShift))).And(again)
	frame.Put("Time", time.Add(time.Neg().Plus(1).Mul(share)).Where(later))
	return later
}

// inheritedForces hands each old point's force to the nearest new point. The total is kept however the points have
// changed, and no feature needs a name. An absent point lies on the first, so it never wins.
func inheritedForces(k *Kernel, old Fields, points []point, had lane.Int) [4]Float {
	forces := [4]Float{k.Float(0), k.Float(0), k.Float(0), k.Float(0)}
	for i := range points {
		core, heir := old.In(lane.Index("Points", i)).Vec("Core"), k.Int(0)
		distance := func(j int) Float { return points[j].Core.Sub(core).Dot(points[j].Core.Sub(core)) }
		least := distance(0)
		for j := 1; j < len(points); j++ {
			heir, least = lane.Select(distance(j).Less(least), k.Int(int32(j)), heir), least.Min(distance(j))
		}
		force := old.Float(lane.Index("Forces", i)).Where(had.Above(int32(i)))
		for j := range points {
			forces[j] = forces[j].Add(force.Where(heir.Is(int32(j))))
		}
	}
	return forces
}
