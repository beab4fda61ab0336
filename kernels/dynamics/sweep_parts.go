package dynamics

import (
	"math"

	"github.com/skerry-physics/skerry/internal/geometry/bvh"
	"github.com/skerry-physics/skerry/internal/geometry/collider"
	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/internal/world/state"
	"github.com/skerry-physics/skerry/kernels/generator/lane"
)

// A body that tumbles over a mesh or a compound that does not give way is always within its bounds. These kernels clear it part by part
// and child by child: a part has not sunk into a child if one axis keeps them apart, or nearly, for the whole tick.

// course is a soa.Course.
type course struct {
	From, To, Half              Vec
	FromTurn, ToTurn            Quat
	Needed, Disc, Outer         Float
	Angle, Deviation, Dip, Bend Float
	Swerve, AxisBend            Float
}

// driving is how an obstacle began the tick.
type driving struct {
	Rotation Quat
	Offset   Vec   // from its centre to the mover's
	Swing    Float // rad: no less than it has turned since
}

// drivingOf goes back by a slow obstacle's velocity, since its start was not kept.
func drivingOf(starts lane.Table, start lane.Int, end, mover Fields, dt Float) driving {
	k, rotation, offset := dt.Kernel(), end.Quat("Rotation"), centreOffset(end, mover)
	result := lane.NewVar(driving{rotation, offset, k.Float(0)})
	k.If(start.Is(soa.Still).Not(), func() {
		kept, turn := start.Above(state.None), end.Vec("Angular").Scale(dt)
		before := lane.Select(kept, starts.Row(start).Quat("Rotation"), fromRotationVector(turn.Neg()).Mul(rotation))
		half := rotation.Mul(before.Inverse()).Vec()
		swing := half.Len().Mul(half.Dot(half).Times(math.Pi - 2).Plus(2)).Max(turn.Len())
		result.Set(driving{before, lane.Select(kept, centreOffset(starts.Row(start), mover), offset.AddScaled(end.Vec("Linear"), dt)), swing})
	})
	return result.Get()
}

func placeCourses(k *Kernel) {
	sweeping := lane.Stream[soa.Sweeping](k, "parts")
	starts, motions := lane.TableOf[state.Motion](k, "starts"), lane.TableOf[state.Motion](k, "motions")
	dt, row := lane.Uniform[soa.Step](k, "step").Float("Dt"), lane.TableOf[state.Part](k, "table").Row(sweeping.Int("Part"))
	start, end, obstacle := starts.Row(sweeping.Int("Mover")), motions.Row(sweeping.Int("Mover")), motions.Row(sweeping.Int("Obstacle"))
	part, driven := lane.Read[convex](row, ""), drivingOf(starts, sweeping.Int("ObstacleStart"), obstacle, start, dt)
	place := func(body Fields, frame Quat, offset Vec) (Vec, Quat) {
		rotation := frame.Inverse().Mul(body.Quat("Rotation"))
		return frame.Unrotate(offset).Add(rotation.Rotate(row.Vec("Position"))), rotation.Mul(row.Quat("Rotation"))
	}
	offset := centreOffset(obstacle, end)
	from, fromTurn := place(start, driven.Rotation, driven.Offset)
	to, toTurn := place(end, obstacle.Quat("Rotation"), offset)

	// asin s ≤ s + (π/2 − 1)·s³. The spin tells if it took the long way round. The obstacle's turn adds to the part's own.
	half := row.Quat("Rotation").Unrotate(start.Quat("Rotation").Inverse().Mul(end.Quat("Rotation")).Vec())
	perSine, spin := half.Dot(half).Times(math.Pi-2).Plus(2), end.Vec("Angular").Len().Mul(dt)
	long := spin.Above(2.9)
	angle := half.Len().Mul(perSine).Max(spin.Where(long)).Add(driven.Swing)
	wobble := half.X.Square().Add(half.Z.Square()).Sqrt().Mul(perSine).Add(driven.Swing)
	arm, sag, way := row.Vec("Position").Len(), angle.Square().Times(0.125).AtMost(2), to.Sub(from).Len()
	// Seen from a frame that turns by φ, a point at a distance d that moves by v accelerates by at most φ·(φd + 2v).
	travel := offset.Sub(driven.Offset).Len()
	sweep := driven.Swing.Mul(driven.Offset.Len().Add(travel))
	bending := driven.Swing.Mul(sweep.Add(travel.Times(2))).Times(soa.Easing / 8)
	deviation := arm.Mul(sag).Add(bending)
	// A round part's axis a goes round a cone, so |a′| is the wobble and |a″| the angle times that. A point that keeps its place
	// beside the axis, and does not spin, accelerates by at most the sum of |a″| and |a′|².
	round, swerve := part.Disc.Add(part.Radius).Above(0).AndNot(long), angle.Mul(wobble)
	roundSag := sag.Min(wobble.Times(0.5)).Min(swerve.Add(wobble.Square()).Times(soa.Easing / 8))
	dip := deviation.Add(part.Outer.Mul(lane.Select(round, roundSag, sag)))
	needed := part.Radius.Sub(part.Inner.Times(soa.ClearedShare)).Add(from.Len().Add(way).Times(0x1p-20))

	// See course.clearsAsItTurns.
	speed := travel.Add(sweep).Add(angle.Mul(arm))
	bend := angle.Square().Mul(part.box().Len().Times(1.5).Add(arm).Add(deviation).Add(way)).Add(angle.Mul(speed).Times(2)).Times(soa.Easing / 8).Add(bending)
	axisBend := swerve.Mul(part.Disc.Add(part.Radius).Add(deviation).Add(way)).Add(wobble.Mul(speed).Times(2)).Add(angle.Square().Mul(arm)).Times(soa.Easing / 8).Add(bending)
	lane.TableOf[soa.Course](k, "courses").Row(sweeping.Int("Course")).Put("", course{
		From: from, To: to, Half: part.Half, FromTurn: fromTurn, ToTurn: toTurn,
		Needed: needed, Disc: part.Disc, Outer: part.Outer, Angle: angle, Deviation: deviation, Dip: dip, Bend: bend,
		Swerve: lane.Select(round, swerve, k.Float(-1)), AxisBend: axisBend,
	})

	core := part
	core.Radius = k.Float(0)
	before, after := bounded{core, fromTurn.Matrix()}, bounded{core, toTurn.Matrix()}
	extent := func(b bounded) Vec {
		return b.halfExtents().Add(lane.Splat(dip)).Min(lane.Splat(part.Outer.Add(deviation))).Add(lane.Splat(needed))
	}
	widest := extent(before).Max(extent(after))
	turning := lane.Select(round, wobble, angle).AtMost(2).Mul(part.Outer)
	// One that is slow for its own thickness is left to its contacts.
	slow := way.Add(deviation).Add(angle.Mul(part.Outer)).Less(part.Inner.Times(0.499))
	bounds := lane.Select(slow, aabb{lane.Splat(k.Float(math.MaxFloat32)), lane.Splat(k.Float(-math.MaxFloat32))}, aabb{from.Min(to).Sub(widest), from.Max(to).Add(widest)})
	lane.TableOf[bvh.Solid](k, "solids").Row(sweeping.Int("Course")).Put("", solid{
		bounds, from.Add(to).Times(0.5), part.Half, before.axes, part.Disc, needed.Add(way.Times(0.5)).Add(deviation).Add(turning),
	})
}

// clears reports whether the part stays above a level along a fixed unit direction.
func (c course) clears(up Vec, level Float) Mask {
	core := convex{Half: c.Half, Disc: c.Disc, Outer: c.Outer}
	lowest := func(origin Vec, turn Quat) Float {
		return origin.Dot(up).Sub(core.coreExtent(turn.Matrix().ApplyTransposed(up)))
	}
	ball := c.From.Dot(up).Min(c.To.Dot(up)).Sub(c.Outer).Sub(c.Deviation)
	return lowest(c.From, c.FromTurn).Min(lowest(c.To, c.ToTurn)).Sub(c.Dip).Max(ball).Sub(level).Greater(c.Needed)
}

// clearsAsItTurns tries the axes that turn with the part: those of its box, and their products with the child's edges.
// seen gives the child's shadow from a pose, and distance bounds how far any of it is from the part's start.
//
// Along such an axis n, the gap is the least of a few functions n·(c − x) − h, for the corners c, the part's origin x and
// its reach h. Each stays within an eighth of its second derivative from its chord. With the angle θ, the speed v of x and its
// arm r, that derivative is at most θ²·(|c − x| + r + √2·|half|) + 2θv. All of it but the distance is in Bend.
func (c course) clearsAsItTurns(seen func(origin Vec, axes lane.Mat) shadow, edges []Vec, distance Float) Mask {
	half, from, to := convex{Half: c.Half, Disc: c.Disc}.box(), c.FromTurn.Matrix(), c.ToTurn.Matrix()
	before, after := seen(c.From, from), seen(c.To, to)
	bend := c.Bend.Add(c.Angle.Square().Mul(distance).Times(soa.Easing / 8)).Add(distance.Times(0x1p-20))
	widest := fold(listOf(3, func(i int) Float { return before.onAxis(half, i).min(after.onAxis(half, i)).widest() }), Float.Max)
	cleared := widest.Sub(bend).Greater(c.Needed)
	for _, edge := range edges {
		for i := range 3 {
			first, firstSquare := before.across(half, i, from.ApplyTransposed(edge))
			last, lastSquare := after.across(half, i, to.ApplyTransposed(edge))
			// The axis is at least this long throughout, and at most 1.
			length := firstSquare.Min(lastSquare).Sqrt().Sub(c.Angle.Times(0.5)).AtLeast(0)
			cleared = cleared.Or(first.min(last).widest().Sub(bend).Greater(c.Needed.Max(c.Needed.Mul(length))))
		}
	}
	return cleared
}

// clearsAsItRolls does the same for a round part, with only its own axis a and the products n = a×edge. Those ignore its spin,
// and the part reaches exactly Disc·|n| along n. That is convex in n, so it too is checked at the ends alone.
func (c course) clearsAsItRolls(seen func(origin Vec, axes lane.Mat) shadow, edges []Vec, distance Float) Mask {
	zero, from, to := c.Disc.Kernel().Vec(0, 0, 0), c.FromTurn.Matrix(), c.ToTurn.Matrix()
	before, after := seen(c.From, from), seen(c.To, to)
	widest := before.onAxis(c.Half, 1).min(after.onAxis(c.Half, 1)).widest().Sub(c.Needed)
	for _, edge := range edges {
		beside := func(s shadow, frame lane.Mat) gaps {
			scaled, square := s.across(zero, 1, frame.ApplyTransposed(edge))
			needed := c.Needed.Add(c.Disc).AtLeast(0).Mul(square.Sqrt())
			return gaps{scaled.beyond.Sub(needed), scaled.short.Sub(needed)}
		}
		widest = widest.Max(beside(before, from).min(beside(after, to)).widest())
	}
	return widest.Greater(c.AxisBend.Add(c.Swerve.Times(soa.Easing / 8).Plus(0x1p-20).Mul(distance)))
}

// clearsByOwnAxes tries both.
func (c course) clearsByOwnAxes(cleared lane.Var[Mask], seen func(origin Vec, axes lane.Mat) shadow, edges []Vec, distance Float) {
	k := c.Disc.Kernel()
	k.If(c.Swerve.Below(0).Not(), func() { cleared.Set(c.clearsAsItRolls(seen, edges, distance)) })
	k.If(cleared.Get().Not(), func() { cleared.Set(c.clearsAsItTurns(seen, edges, distance)) })
}

func siftTriangles(k *Kernel) {
	owner, candidate := lane.Stream[soa.Ints](k, "owners").Int(""), lane.Stream[soa.Candidate](k, "candidates")
	c := lane.Read[course](lane.TableOf[soa.Course](k, "courses").Row(owner), "")
	corners := lane.ReadVecs(candidate, "Corners")
	edges := listOf(3, func(i int) Vec { return corners[(i+1)%3].Sub(corners[i]).UnitOr(k.Vec(1, 0, 0)) })
	clears := func(up Vec) Mask {
		_, top := shadowOfPoints(corners[:]...)(up.Dot)
		return c.clears(up, top)
	}
	front := edges[0].Cross(edges[1]).UnitOr(k.Vec(0, 1, 0))
	cleared := lane.NewVar(clears(towards(front, c.From.Sub(corners[0]))))
	k.If(cleared.Get().Not(), func() {
		beside := listOf(3, func(i int) Mask { return clears(edges[i].Cross(front).UnitOr(front)) })
		cleared.Set(fold(beside, Mask.Or))
		k.If(cleared.Get().Not(), func() {
			seen := func(origin Vec, axes lane.Mat) shadow {
				return shadowOfPoints(listOf(3, func(i int) Vec { return axes.ApplyTransposed(corners[i].Sub(origin)) })...)
			}
			c.clearsByOwnAxes(cleared, seen, edges, fold(listOf(3, func(i int) Float { return corners[i].Sub(c.From).Len() }), Float.Max))
		})
	})
	candidate.Put("Clearance", k.Float(1).Where(cleared.Get()))
}

// siftParts takes runs of one part.
func siftParts(k *Kernel) {
	run := lane.Stream[soa.PartRun](k, "runs")
	c := lane.Read[course](lane.TableOf[soa.Course](k, "courses").Row(run.Int("Probe")), "")
	row := lane.TableOf[state.Part](k, "parts").Row(run.Int("First"))
	child, centre, axes := lane.Read[convex](row, ""), row.Vec("Position"), row.Quat("Rotation").Matrix()
	c.Needed = c.Needed.Add(child.Radius).Add(centre.Len().Times(0x1p-20))
	plane := child.Kind.Is(int32(collider.Plane))
	faces := listOf(3, func(i int) Mask {
		up := lane.Select(plane, axes.Y, towards(axes.Column(i), c.From.Sub(centre)))
		return c.clears(up, centre.Dot(up).Add(child.box().Axis(i).Times(1+0x1p-20).Where(plane.Not())))
	})
	cleared := lane.NewVar(fold(faces, Mask.Or))
	k.If(cleared.Get().Or(plane).Not(), func() {
		seen := func(origin Vec, frame lane.Mat) shadow {
			turned := lane.Mat{X: frame.ApplyTransposed(axes.X), Y: frame.ApplyTransposed(axes.Y), Z: frame.ApplyTransposed(axes.Z)}
			return shadowOfBox(frame.ApplyTransposed(centre.Sub(origin)), child.box(), turned)
		}
		c.clearsByOwnAxes(cleared, seen, []Vec{axes.X, axes.Y, axes.Z}, centre.Sub(c.From).Len().Add(child.box().Len()))
	})
	run.Put("Near", cleared.Get().Not().Flag(1))
}
