package dynamics

import (
	"github.com/skerry-physics/skerry/internal/geometry/collider"
	"github.com/skerry-physics/skerry/internal/world/catalog"
	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/internal/world/state"
	"github.com/skerry-physics/skerry/kernels/generator/lane"
)

// These kernels rule out the children of A that a probe cannot reach, for a small share of what colliding them costs.

// cullTriangles tries the separating axes that are cheap: the triangle's normal, those of its edges within its plane,
// which rule out most triangles that are larger than the part, and the part's own, which rule out most smaller ones.
// The smaller ones that are left it ranks.
func cullTriangles(k *Kernel) {
	owner, candidate, step := lane.Stream[soa.Ints](k, "owners").Int(""), lane.Stream[soa.Candidate](k, "candidates"), lane.Uniform[soa.Step](k, "step")
	probe := lane.TableOf[soa.Probe](k, "probes").Row(owner)
	part := bounded{lane.Read[convex](lane.TableOf[state.Part](k, "parts").Row(probe.Int("Part")), ""), probe.Quat("Rotation").Matrix()}
	// All that follows is in the part's own frame.
	travel := part.axes.ApplyTransposed(shortened(probe.Vec("Travel"), part.size()))
	given := lane.ReadVecs(candidate, "Corners")
	corners := listOf(3, func(i int) Vec { return part.axes.ApplyTransposed(given[i].Sub(probe.Vec("Position"))) })
	passing := shadowOfPoints(corners...).swept(travel.Neg())
	wanted := probe.Float("Margin").Add(step.Float("Fall")).Add(probe.Float("Swing")).Add(part.Radius)

	middle := fold(corners, Vec.Add).Times(1.0 / 3)
	radial := middle
	radial.Y = middle.Y.Where(part.Outer.Above(0).Not()) // across a round part's axis, or straight from a ball
	radial = radial.UnitOr(k.Vec(1, 0, 0))
	gap := passing.distance(part.box()).Max(part.gapTo(passing, radial))
	candidate.Put("Clearance", gap.Sub(wanted))
	candidate.Put("Region", k.Int(soa.NoRegion))

	k.If(gap.Less(wanted.Add(probe.Float("Lookout"))), func() {
		edges := listOf(3, func(i int) Vec { return corners[(i+1)%3].Sub(corners[i]) })
		front := edges[0].Cross(edges[1]).UnitOr(k.Vec(0, 1, 0))
		away := towards(front, corners[0])
		gap := gap.Max(part.gapTo(passing, away))
		candidate.Put("Clearance", gap.Sub(wanted))

		small := fold(listOf(3, func(i int) Float { return edges[i].Dot(edges[i]) }), Float.Max).Less(part.size().Times(smallShare).Square())
		k.If(small.Not(), func() {
			beside := listOf(3, func(i int) Float { return part.gapTo(passing, front.Cross(edges[i]).UnitOr(front)) })
			candidate.Put("Clearance", fold(beside, Float.Max).Max(gap).Sub(wanted))
		})
		k.If(small.And(gap.LessEq(wanted)), func() {
			line := part.lineNear(middle)
			across := listOf(3, func(i int) Vec { return towards(line.Cross(edges[i]).UnitOr(away), middle) })
			least := part.leastGap(probe, corners, travel, append(across, away, radial))
			candidate.Put("Clearance", least.Add(part.Radius).Max(gap).Sub(wanted))
			candidate.Put("Height", least.Sub(step.Float("Fall")))
			candidate.Put("Region", part.regionOf(middle))
		})
	})
}

// smallShare is the longest edge of a triangle that is ranked, as a share of the part's size. Of larger ones it meets too few.
const smallShare = 0.7

// leastGap bounds from below how near some corners come to the part in this tick, at their present speeds. Unlike the probe's
// Swing, it tells the side that turns towards them from the one that turns away.
func (b bounded) leastGap(probe Fields, corners []Vec, travel Vec, directions []Vec) Float {
	spin := b.axes.ApplyTransposed(probe.Vec("Spin"))
	orbit := spin.Dot(spin).Mul(probe.Vec("Arm").Len()).Times(0.5)
	// Turning about an axis of symmetry moves no surface, but it takes the rest of the turn round with it.
	round := b.Disc.Add(b.Radius).Above(0)
	twist := spin.Y.Abs().Where(round)
	spin.Y = spin.Y.Where(round.Not())
	// An arc leaves its tangent by r·angle²/2, and r is up to twice the part's size.
	bend := spin.Len().Mul(spin.Len().Add(twist).Mul(b.size()).Add(travel.Len())).Add(orbit).Add(probe.Float("Landing"))
	spin = spin.Where(bend.Less(probe.Float("Swing"))) // or it is too quick to follow in a straight line
	later := listOf(len(corners), func(i int) Vec { return corners[i].Sub(travel).Sub(spin.Cross(corners[i])) })
	passing := shadowOfPoints(append(later, corners...)...)
	gaps := listOf(len(directions), func(i int) Float { return b.gapTo(passing, directions[i]) })
	return fold(gaps, Float.Max).Max(passing.distance(b.box())).Sub(b.Radius).Sub(bend.Min(probe.Float("Swing")))
}

// towards returns a direction or its opposite, whichever leads to a point.
func towards(direction, point Vec) Vec {
	return direction.Map(func(x Float) Float { return x.FlipBy(direction.Dot(point)) })
}

// gapTo returns how far a solid lies beyond the part's core along a unit direction.
func (c convex) gapTo(solid shadow, direction Vec) Float {
	low, _ := solid(direction.Dot)
	return low.Sub(c.coreExtent(direction))
}

// lineNear returns the direction of the line of the part that is nearest to a point: an edge of a box, the axis of a round
// part, or the tangent of its rim.
func (c convex) lineNear(point Vec) Vec {
	const rimShare = 0.1 // of its radius: how far from a rim it is the nearest
	k, beyond := c.Kind.Kernel(), point.Abs().Sub(c.Half)
	edge := lane.Select(beyond.X.Less(beyond.Y.Min(beyond.Z)), k.Vec(1, 0, 0), lane.Select(beyond.Y.Less(beyond.Z), k.Vec(0, 1, 0), k.Vec(0, 0, 1)))
	atRim := c.Disc.Above(0).And(beyond.Y.Greater(c.Disc.Times(-rimShare)))
	return lane.Select(c.Disc.Add(c.Radius).Above(0), lane.Select(atRim, Vec{X: point.Z, Y: k.Float(0), Z: point.X.Neg()}, k.Vec(0, 1, 0)), edge)
}

// regionOf cuts the space about a part in three along each of its axes, and numbers the piece that holds a point.
func (c convex) regionOf(point Vec) lane.Int {
	limit, region := c.box().Add(lane.Splat(c.Radius)).Times(0.5), c.Kind.Kernel().Int(0)
	for i, weight := range [3]int32{1, 3, 9} {
		at := point.Axis(i)
		region = region.Add(at.Greater(limit.Axis(i)).Flag(weight)).Add(at.Greater(limit.Axis(i).Neg()).Flag(weight))
	}
	return region
}

// cullParts takes each probe along a run of A's parts. It tries the balls about the two, and then all 15 axes of their boxes.
func cullParts(k *Kernel) {
	run, step := lane.Stream[soa.PartRun](k, "runs"), lane.Uniform[soa.Step](k, "step")
	probe, parts := lane.TableOf[soa.Probe](k, "probes").Row(run.Int("Probe")), lane.TableOf[state.Part](k, "parts")
	b := lane.Read[convex](parts.Row(probe.Int("Part")), "")
	position, rotation, travel, margin := probe.Vec("Position"), probe.Quat("Rotation"), probe.Vec("Travel"), probe.Float("Margin")
	slack := step.Float("Fall").Add(probe.Float("Swing")).Add(probe.Float("Lookout")).Add(b.Radius).Add(position.Len().Times(0x1p-20))
	ball, end := slack.Add(margin).Add(b.Outer).Add(travel.Len()), run.Int("First").Add(run.Int("Count"))

	next, bit, untried := lane.NewVar(run.Int("First")), lane.NewVar(k.Int(1)), lane.NewVar(k.Int(0))
	k.While(func() Mask { return next.Get().Less(end) }, func() {
		row := parts.Row(next.Get())
		offset, radii := position.Sub(row.Vec("Position")), ball.Add(row.Float("Outer")).Add(row.Float("Radius"))
		within := offset.Dot(offset).Less(radii.Square()).Or(row.Int("Kind").Is(int32(collider.Plane)))
		untried.Set(untried.Get().Or(lane.Select(within, bit.Get(), k.Int(0))))
		next.Set(next.Get().Plus(1))
		bit.Set(bit.Get().ShiftLeft(1))
	})

	near := lane.NewVar(k.Int(0))
	k.While(func() Mask { return untried.Get().Is(0).Not() }, func() {
		lowest := untried.Get().And(k.Int(0).Sub(untried.Get()))
		untried.Set(untried.Get().Xor(lowest))
		row := parts.Row(run.Int("First").Add(placeOfBit(lowest)))
		a, frame := lane.Read[convex](row, ""), row.Quat("Rotation")
		wanted := slack.Add(a.Radius).Add(margin.Min(a.Inner.Times(catalog.MarginShare))).Add(a.Outer.Times(0x1p-20))
		centre, way, axes := frame.Unrotate(position.Sub(row.Vec("Position"))), frame.Unrotate(travel), frame.Inverse().Mul(rotation).Matrix()
		boxB := shadowOfBox(centre, b.box(), axes).swept(way)
		boxA := shadowOfBox(axes.ApplyTransposed(centre).Neg(), a.box(), axes.Transposed()).swept(axes.ApplyTransposed(way).Neg())
		apart := boxB.distance(a.box()).Max(boxA.distance(b.box())).Greater(wanted)
		for i := range 9 {
			scaled, square := boxB.across(a.box(), i/3, axes.Column(i%3))
			apart = apart.Or(scaled.widest().AtLeast(0).Square().Greater(wanted.Square().Mul(square)).And(square.Above(1e-3)))
		}
		apart = lane.Select(a.Kind.Is(int32(collider.Plane)), boxB.onAxis(k.Vec(0, 0, 0), 1).beyond.Greater(wanted), apart)
		near.Set(near.Get().Or(lane.Select(apart, k.Int(0), lowest)))
	})
	run.Put("Near", near.Get())
}

// placeOfBit returns n, given 2ⁿ. As a float, that has 127 + n above its 23 low bits. Adding 2²³ to a whole number brings it
// down into those.
func placeOfBit(bit lane.Int) lane.Int {
	return bit.ToFloat().Abs().Bits().ToFloat().Times(0x1p-23).Plus(1<<23 - 127).Bits().And(bit.Kernel().Int(soa.LongestRun - 1))
}
