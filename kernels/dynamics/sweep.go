package dynamics

import (
	"math"

	"github.com/skerry-physics/skerry/internal/geometry/collider"
	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/internal/world/state"
	"github.com/skerry-physics/skerry/kernels/generator/lane"
)

// Most fast bodies hit nothing in a tick. These kernels show that from their bounds, and leave the rest to package ccd.
func sweepKernels() []*lane.Program {
	return []*lane.Program{
		lane.Record("SiftPaths", "says of each fast body whether it has left its box, and whether its path was short.", siftPaths),
		lane.Record("SiftSlight", "says of each body of one part whether its motion was slight.", siftSlight),
		lane.Record("SiftPairs", "says of each pair whether one body may have sunk into the other during the tick.", siftPairs),
		lane.Record("PlaceCourses", "places parts of fast bodies in the frames of static or kinematic ones, at both ends of the tick.", placeCourses),
		lane.Record("SiftTriangles", "says of each course whether it is sure not to sink into a triangle.", siftTriangles),
		lane.Record("SiftParts", "says of each course whether it may have sunk into a part.", siftParts),
	}
}

// passage is what a body did in a tick.
type passage struct {
	start, end   motion
	displacement Vec   // m
	angle        Float // rad: no less than it turned
	extent       Fields
	reach        Float // m, as in state.Bounds
}

type passageTables struct {
	starts, motions, extents, bounds lane.Table
	dt                               Float
}

func passageTablesOf(k *Kernel) passageTables {
	return passageTables{
		lane.TableOf[state.Motion](k, "starts"), lane.TableOf[state.Motion](k, "motions"),
		lane.TableOf[state.Extent](k, "extents"), lane.TableOf[state.Bounds](k, "bounds"), lane.Uniform[soa.Step](k, "step").Float("Dt"),
	}
}

// of reads a body's passage. If start is negative, its velocity stands in, and p.start means nothing.
func (t passageTables) of(slot, start lane.Int) passage {
	p := passage{
		start: lane.Read[motion](t.starts.Row(start), ""), end: lane.Read[motion](t.motions.Row(slot), ""),
		extent: t.extents.Row(slot), reach: t.bounds.Row(slot).Float("Reach"),
	}
	kept := start.Above(-1)
	p.displacement = lane.Select(kept, centreOffset(t.starts.Row(start), t.motions.Row(slot)), p.end.Linear.Scale(t.dt))
	// The sine of half the angle is at least angle/π. The spin tells if it took the long way round.
	short := p.end.Rotation.Mul(p.start.Rotation.Inverse()).Vec().Len().Times(math.Pi)
	p.angle = p.end.Angular.Len().Mul(t.dt).Max(short.Where(kept))
	return p
}

// span returns a box along some axes, and about the centre of mass, that holds the body however it was turned on the
// way. from and to are its rotations in that frame. A point strays from its chord by at most reach·angle²/8.
func (p passage) span(from, to Quat, leeway Float) aabb {
	at := func(rotation Quat) aabb {
		frame := rotation.Matrix()
		centre, half := frame.Apply(p.extent.Vec("Centre")), frame.Abs().Apply(p.extent.Vec("Half"))
		return aabb{centre.Sub(half), centre.Add(half)}
	}
	a, b := at(from), at(to)
	sag, ball := lane.Splat(p.angle.Square().Times(0.125).Add(leeway).Mul(p.reach)), lane.Splat(p.reach)
	radius := lane.Splat(p.extent.Float("Radius"))
	return aabb{a.Min.Min(b.Min).Sub(sag).Max(ball.Neg()).Sub(radius), a.Max.Max(b.Max).Add(sag).Min(ball).Add(radius)}
}

func siftPaths(k *Kernel) {
	slots, verdicts := lane.Stream[soa.Ints](k, "slots"), lane.Stream[soa.Ints](k, "verdicts")
	tables, slot := passageTablesOf(k), slots.Int("")
	tables.starts.Prefetch(slots, "")
	tables.motions.Prefetch(slots, "")
	p := tables.of(slot, slot)

	span, stored := p.span(p.start.Rotation, p.end.Rotation, k.Float(0)), lane.Read[aabb](tables.bounds.Row(slot), "Box")
	strays := anyBelow(p.start.Position.Min(p.end.Position).Add(span.Min), stored.Min).
		Or(anyBelow(stored.Max, p.start.Position.Max(p.end.Position).Add(span.Max)))
	short := p.displacement.Len().Less(p.reach.Add(p.extent.Float("Radius")).Times(0.5))
	verdicts.Put("", strays.Flag(soa.Strays).Or(short.Flag(soa.Short)))
}

func siftSlight(k *Kernel) {
	slot, partOf, verdicts := lane.Stream[soa.Ints](k, "slots").Int(""), lane.Stream[soa.Ints](k, "partOf").Int(""), lane.Stream[soa.Ints](k, "verdicts")
	tables := passageTablesOf(k)
	verdicts.Put("", tables.of(slot, slot).slight(lane.TableOf[state.Part](k, "parts").Row(partOf), tables.dt).Flag(soa.Slight))
}

// slight reports whether a body of one part has moved as its contacts foresaw, and along no direction by more than half
// of how far it reaches that way. Then it is as safe as a ball that moves by half its radius.
//
// A capsule, box or cylinder holds the ellipsoid with semi-axes eᵢ, so a displacement d passes if |dᵢ/eᵢ| ≤ ½. Turning
// moves its surface by the angle times its outer radius, unless that is about an axis of symmetry, as a wheel's is.
func (p passage) slight(part Fields, dt Float) Mask {
	kind, inner, disc := part.Int("Kind"), part.Float("Inner"), part.Float("Disc")
	is := func(which collider.Kind) Mask { return kind.Is(int32(which)) }
	round := is(collider.Capsule).Or(is(collider.Cylinder))
	semiAxes := part.Vec("Half").Add(lane.Splat(part.Float("Radius"))).Add(Vec{X: disc, Y: dt.Kernel().Float(0), Z: disc})
	semiAxes = lane.Select(round.Or(is(collider.Box)), semiAxes, lane.Splat(inner))

	from, to := p.start.Rotation.Mul(part.Quat("Rotation")), p.end.Rotation.Mul(part.Quat("Rotation"))
	axis := from.Matrix().Y
	tipping := to.Matrix().Y.Sub(axis).Len().Times(math.Pi / 2).Max(p.end.Angular.Cross(axis).Len().Mul(dt))
	turning := lane.Select(round, tipping, p.angle).Mul(part.Float("Outer").Add(p.displacement.Len())).Add(p.angle.Mul(part.Vec("Position").Len()))

	share := from.Unrotate(p.displacement).Zip(semiAxes, Float.Div).Len().Add(turning.Div(inner))
	unforeseen := p.displacement.SubScaled(p.start.Linear, dt).Len()
	return share.Below(0.5).And(unforeseen.Less(inner.Times(0.5)))
}

const (
	// sinkMargins is how many of its margins a body can sink before a sweep calls it an impact, less some for rounding.
	sinkMargins = 7
)

// siftPairs casts the mover's box against the obstacle's, along the axes that the obstacle has at the end, and the
// mover's ball against the obstacle's.
func siftPairs(k *Kernel) {
	pair, tables := lane.Stream[soa.Passing](k, "pairs"), passageTablesOf(k)
	mover, obstacle := tables.of(pair.Int("Mover"), pair.Int("MoverStart")), tables.of(pair.Int("Obstacle"), pair.Int("ObstacleStart"))
	moverIsFast, frame := pair.Int("MoverStart").Above(-1), obstacle.end.Rotation
	apart := centreOffset(tables.motions.Row(pair.Int("Obstacle")), tables.motions.Row(pair.Int("Mover")))
	end, back := frame.Unrotate(apart), frame.Unrotate(obstacle.displacement.Sub(mover.displacement))
	rounding, margin := end.Len().Add(back.Len()).Times(0x1p-20), mover.extent.Float("Margin")

	nearest := end.AddScaled(back, end.Dot(back).Neg().Div(back.Dot(back)).AtLeast(0).AtMost(1))
	radii := mover.reach.Add(mover.extent.Float("Radius")).Add(obstacle.reach).Add(obstacle.extent.Float("Radius"))
	near := lane.NewVar(nearest.Len().LessEq(radii.Add(rounding)))
	k.If(near.Get(), func() {
		turned := frame.Inverse().Mul(mover.end.Rotation)
		span := mover.span(lane.Select(moverIsFast, frame.Inverse().Mul(mover.start.Rotation), turned), turned, mover.angle.Where(moverIsFast.Not()))
		centre, half := obstacle.extent.Vec("Centre"), obstacle.extent.Vec("Half")
		swing := obstacle.angle.AtMost(2).Mul(obstacle.reach)
		half = half.Add(centre.Abs().Add(half).Times(0x1p-20)).Add(lane.Splat(obstacle.extent.Float("Radius").Add(swing).Add(rounding).Sub(margin.Times(sinkMargins))))
		low, high := centre.Sub(half).Sub(span.Max).Sub(end), centre.Add(half).Sub(span.Min).Sub(end)

		enter, leave := k.Float(0), k.Float(1)
		for i := range 3 {
			speed := back.Axis(i).Abs().AtLeast(1e-20).FlipBy(back.Axis(i))
			a, b := low.Axis(i).Div(speed), high.Axis(i).Div(speed)
			enter, leave = enter.Max(a.Min(b)), leave.Min(a.Max(b))
		}
		// A slow body is left to its contacts, unless the obstacle came at it from further than those reach.
		rush := back.Len().Add(obstacle.angle.Mul(end.Len().Add(mover.reach).Min(obstacle.reach)))
		near.Set(enter.LessEq(leave).And(moverIsFast.Or(rush.Greater(margin.Times(soa.ReachMargins)))))
	})
	pair.Put("Near", near.Get().Flag(1))
}
