package dynamics

import (
	"math"

	"github.com/skerry-physics/skerry/internal/geometry/bvh"
	"github.com/skerry-physics/skerry/internal/geometry/collider"
	"github.com/skerry-physics/skerry/internal/world/catalog"
	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/internal/world/state"
	"github.com/skerry-physics/skerry/kernels/generator/lane"
)

// These kernels do for the children of a surface pair what tracking.go does for contacts, without a record for each.
// Package narrowphase says how they fit together.

func surfaceKernels() []*lane.Program {
	return []*lane.Program{
		lane.Record("PlaceProbes", "places parts of B in the frame of A, and bounds what they can reach in this tick.", placeProbes),
		lane.Record("SiftCells", "says which triangles of each square of a height field its solid may reach.", siftCells),
		lane.Record("LoadCandidates", "fetches the corners of some triangles of a mesh.", loadCandidates),
		lane.Record("LoadFacets", "fetches the triangle of each meeting with a shape that is a mesh and no more.", loadFacets),
		lane.Record("CullTriangles", "bounds how far each probe is from having points on a triangle.", cullTriangles),
		lane.Record("CullParts", "says which of a run of parts each probe may come to have points on.", cullParts),
		lane.Record("LoadMeetings", "lays out a probe and a child of A for a collision kernel.", loadMeetings),
		lane.Record("StorePieces", "keeps what a collision kernel found, to be merged.", storePieces),
		lane.Record("MergePieces", "makes one manifold of each group of pieces.", mergePieces),
	}
}

// A probe may look further than it can reach, so that its pair need not look again for a while.
const (
	restingLookout = 0.08 // of the size of B
	lookoutTicks   = 4    // of its motion, added to that
	leastTicks     = 2    // that it has to last for, or it is of no use
)

// bounded is a part, or the box about a hull, along given axes.
type bounded struct {
	convex
	axes lane.Mat
}

// halfExtents returns how far the part reaches at most along each coordinate axis.
func (b bounded) halfExtents() Vec {
	rows := b.axes.Transposed()
	return Vec{X: b.coreExtent(rows.X), Y: b.coreExtent(rows.Y), Z: b.coreExtent(rows.Z)}.Add(lane.Splat(b.Radius))
}

// solid is a bvh.Solid.
type solid struct {
	Bounds       aabb
	Origin, Half Vec
	Axes         lane.Mat
	Disc, Reach  Float
}

func (c convex) size() Float { return c.Outer.Add(c.Radius) }

func shortened(v Vec, most Float) Vec { return v.Scale(most.Div(v.Len()).AtMost(1)) }

func placeProbes(k *Kernel) {
	index := lane.Stream[soa.Ints](k, "indices").Int("")
	placing, step := lane.TableOf[soa.Placing](k, "placings").Row(index), lane.Uniform[soa.Step](k, "step")
	c, motions := lane.TableOf[state.Contact](k, "contacts").Row(placing.Int("Pair")), lane.TableOf[state.Motion](k, "motions")
	parts := lane.TableOf[state.Part](k, "parts")
	row := parts.Row(placing.Int("Part"))
	ma, mb := motions.Row(c.Int("A")), motions.Row(c.Int("B"))
	lane.Read[motion](ma, "")
	lane.Read[motion](mb, "")
	spinA := lane.NewVar(ma.Vec("Angular"))
	k.If(placing.Int("Mover").Above(catalog.TrianglePart), func() { spinA.Set(visibleSpin(ma, parts.Row(placing.Int("Mover")))) })
	now := relativeMotion(ma, mb, spinA.Get(), step.Float("Dt"))
	spin := now.turn
	arm, rotation := now.rotation.Rotate(row.Vec("Position")), now.rotation.Mul(row.Quat("Rotation"))
	part := bounded{lane.Read[convex](row, ""), rotation.Matrix()}
	position, travel := now.position.Add(arm), now.displacement.Add(spin.Cross(arm))

	// Turning about an axis of symmetry moves no surface. The origin's arc leaves its tangent by at most r·angle²/2.
	round := part.Disc.Add(part.Radius).Above(0)
	tumble := lane.Select(round, spin.Cross(part.axes.Y).Len(), now.angle)
	swing := tumble.Mul(part.Outer).Add(now.angle.Square().Mul(arm.Len()).Times(0.5)).Min(part.size())
	margin := marginOf(part.Inner)
	landing := fall(ma, mb, margin, step).Sub(step.Float("Fall"))
	swing = swing.Add(landing)
	reach := margin.Add(step.Float("Fall")).Add(swing)

	size := c.Float("Reach").Max(part.size())
	moves := now.displacement.Len().Add(now.angle.Mul(c.Float("Reach")))
	most := placing.Float("Lookout")
	lookout := size.Times(restingLookout).Add(moves.Times(lookoutTicks)).Min(most).Where(moves.Times(leastTicks).Less(most))
	reuse := margin.Times(state.ReuseShare)
	lookout = lookout.Add(reuse.Where(moves.Less(reuse.Add(lookout))))
	reach = reach.Add(lookout)
	half := part.halfExtents().Add(lane.Splat(reach))
	ahead, zero := shortened(travel, size), k.Vec(0, 0, 0)
	around := solid{
		aabb{position.Sub(half).Add(ahead.Min(zero)), position.Add(half).Add(ahead.Max(zero))},
		position.Add(ahead.Times(0.5)), part.Half, part.axes, part.Disc, reach.Add(part.Radius).Add(ahead.Len().Times(0.5)),
	}
	lane.TableOf[soa.Probe](k, "probes").Row(index).Put("", struct {
		Position, Travel, Arm, Spin, BodyAt Vec
		Rotation, BodyTurns                 Quat
		Swing, Landing, Margin, Lookout     Float
		Part                                lane.Int
	}{position, travel, arm, spin, now.position, rotation, now.rotation, swing, landing, margin, lookout, placing.Int("Part")})
	lane.TableOf[bvh.Solid](k, "solids").Row(index).Put("", around)
}

func loadMeetings(k *Kernel) {
	index, time := lane.Stream[soa.Ints](k, "indices").Int(""), lane.Stream[soa.Floats](k, "times").Float("")
	pair, frame := lane.Stream[soa.Pair](k, "pairs"), lane.Stream[soa.Frame](k, "frames")
	meeting, step := lane.TableOf[soa.Meeting](k, "meetings").Row(index), lane.Uniform[soa.Step](k, "step")
	probe, parts := lane.TableOf[soa.Probe](k, "probes").Row(meeting.Int("Probe")), lane.TableOf[state.Part](k, "parts")
	rowA := parts.Row(meeting.Int("PartA"))
	a, b := lane.Read[convex](rowA, ""), lane.Read[convex](parts.Row(probe.Int("Part")), "")
	advance, travel := probe.Vec("Travel").Scale(time), probe.Vec("Travel").Scale(time.Neg().Plus(1))
	slack := probe.Float("Margin").Min(a.Inner.Times(catalog.MarginShare)).Add(step.Float("Fall")).Add(probe.Float("Swing"))
	pair.Put("RuledOut", k.Vec(0, 0, 0))
	rotationA := rowA.Quat("Rotation")
	frame.Put("", struct {
		Time, Slack             Float
		Advance, Velocity, Spin Vec
		PartA                   Quat
	}{time, slack, advance, travel, probe.Vec("Spin"), rotationA})
	pair.Put("", struct {
		A, B           convex
		Position, Hint Vec
		Rotation       Quat
		Margin         Float
	}{
		a, b, rotationA.Unrotate(probe.Vec("Position").Add(advance).Sub(rowA.Vec("Position"))), k.Vec(0, 0, 0),
		rotationA.Inverse().Mul(probe.Quat("Rotation")), slack.Add(lookAhead(a, b, travel)),
	})
}

// smoothBend is the cosine of 10°. A triangle whose neighbours fall away by less stands in for them well enough that a
// part need not be moved on to its impact.
const smoothBend = 0.985

func storePieces(k *Kernel) {
	index, pair, frame := lane.Stream[soa.Ints](k, "indices").Int(""), lane.Stream[soa.Pair](k, "pairs"), lane.Stream[soa.Frame](k, "frames")
	meeting, step := lane.TableOf[soa.Meeting](k, "meetings").Row(index), lane.Uniform[soa.Step](k, "step")
	probe := lane.TableOf[soa.Probe](k, "probes").Row(meeting.Int("Probe"))
	triangle, sharpest := pair.Int("A.Kind").Is(int32(collider.Triangle)), fold(readList(pair, "Bend", 3), Float.Min)
	again := lane.Uniform[soa.Advancing](k, "advancing").Int("Allowed").Is(1).AndNot(triangle.And(sharpest.Above(smoothBend)))
	found := judge(pair, frame, 4, again)
	touching := found.count.Above(0)
	border := sharpest.Below(collider.BorderBend).Or(fold(readList(pair, "Bend", 3), Float.Max).Eq(k.Float(collider.SpurBend)))
	frame.Put("Doubted", found.later.Or(touching.And(triangle.Not().Or(border))).Flag(1))

	piece, margin := lane.TableOf[soa.Piece](k, "pieces").Row(index), marginOf(sizeOf(pair))
	type head struct {
		Count              lane.Int
		Gap, Height, Depth Float
	}
	// A part may always move as far as a manifold is reused, since the margin is wider than that.
	timely := frame.Vec("Advance").Len().Above(0).Not()
	clearance := pair.Float("Gap").Sub(margin).Sub(step.Float("Fall")).Where(timely).Max(probe.Float("Margin").Times(state.ReuseShare))
	piece.Put("", head{found.count, clearance, clearance, k.Float(0)})

	k.If(touching, func() {
		glides := glidingOf(pair, frame, 4, found.nearest, probe.Vec("Arm"))
		axes, radius := frame.Quat("PartA").Matrix(), pair.Float("B.Radius")
		gained, closing, turning := frame.Vec("Advance").Dot(found.normal), probe.Vec("Travel").Dot(found.normal), found.normal.Cross(probe.Vec("Spin"))
		var heights [4]Float
		for i := range heights {
			given := pair.In(lane.Index("Points", i))
			core, separation := axes.Apply(given.Vec("Position").AddScaled(pair.Vec("Normal"), radius)), given.Float("Separation").Sub(gained)
			piece.Put(lane.Index("Points", i), piecePoint{core.Add(probe.Vec("Arm")), separation})
			// n·(ω×r) = r·(n×ω)
			heights[i] = lane.Select(found.count.Above(int32(i)), separation.Add(closing.Add(core.Dot(turning)).AtMost(0)), k.Float(state.Absent))
		}
		piece.Put("Heights", heights)
		height, ruledOut := fold(heights[:], Float.Min), axes.Apply(pair.Vec("RuledOut"))
		piece.Put("", head{found.count, margin.Mul(reuseShare(pair)).Where(timely), height, found.nearest.Neg().Div(pair.Float("B.Inner"))})
		denied := ruledOut.Dot(ruledOut).Above(0)
		piece.Put("", struct {
			ChildA, Rank, ChildB, Next lane.Int
			Normal                     Vec
			Radius                     Float
			Advance                    Vec
			Size                       Float
			RuledOut                   Vec
			Denied                     lane.Int
		}{
			meeting.Int("ChildA"), ordered(height.Add(margin.Where(denied))), meeting.Int("ChildB"), k.Int(state.None),
			found.normal, glides.Radius, glides.Advance, sizeOf(pair), ruledOut, denied.Flag(1),
		})
	})
}

// marginOf is catalog.Margin.
func marginOf(inner Float) Float { return inner.Times(catalog.MarginShare).AtMost(catalog.MaxMargin) }

// ordered returns an integer that orders as a float does.
func ordered(x Float) lane.Int {
	return x.Bits().Xor(x.Bits().Less(x.Kernel().Int(0)).Flag(math.MaxInt32))
}
