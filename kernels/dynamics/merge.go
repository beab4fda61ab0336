package dynamics

import (
	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/internal/world/state"
	"github.com/skerry-physics/skerry/kernels/generator/lane"
)

// A group of pieces keeps its lowest point, then the one furthest from that, and twice the one that adds the most area. On
// uneven ground those would be at the rim, in the air, and the body would rock. So each length or area is divided by the point's
// height: what counts is how little the body has to tilt to come to rest on it.
const (
	// levelShare is the height that halves a point's worth, as a share of the margin.
	levelShare = 0.03
	// spacing is how far apart two points must be to be worth a constraint each, as a share of the thinner part's size.
	spacing = 0.05
)

// piecePoint is a soa.PiecePoint.
type piecePoint struct {
	Core       Vec
	Separation Float
}

// spot is a point of a group, and the children that it came from.
type spot struct {
	Point          piecePoint
	ChildA, ChildB lane.Int
}

func spotOf(piece Fields, i int) spot {
	return spot{lane.Read[piecePoint](piece, lane.Index("Points", i)), piece.Int("ChildA"), piece.Int("ChildB")}
}

// selection is the points that a group keeps.
type selection struct {
	Spots   [4]spot
	Count   lane.Int
	Offered lane.Int // the number that its pieces had
}

// group is pieces that are linked by their Next.
type group struct {
	k      *Kernel
	pieces lane.Table
	leader lane.Int
}

func (g group) each(visit func(index lane.Int, piece Fields)) {
	next := lane.NewVar(g.leader)
	g.k.While(func() Mask { return next.Get().Above(state.None) }, func() {
		index := next.Get()
		visit(index, g.pieces.Row(index))
		next.Set(g.pieces.Row(index).Int("Next"))
	})
}

// beats settles a tie by the children of A, so that the order in which a tree gives those changes nothing.
func beats(score, best Float, child, bestChild lane.Int) Mask {
	return score.Greater(best).Or(score.Eq(best).And(child.Less(bestChild)))
}

// lowest returns the group's lowest point, its height, and the number of all its points.
func (g group) lowest() (at spot, height Float, offered lane.Int) {
	type search struct {
		Depth        Float
		Child, Piece lane.Int
	}
	best, count := lane.NewVar(search{g.k.Float(-state.Absent), g.k.Int(0), g.leader}), lane.NewVar(g.k.Int(0))
	g.each(func(index lane.Int, piece Fields) {
		this, old := search{piece.Float("Height").Neg(), piece.Int("ChildA"), index}, best.Get()
		best.Set(lane.Select(beats(this.Depth, old.Depth, this.Child, old.Child), this, old))
		count.Set(count.Get().Add(piece.Int("Count")))
	})
	piece := g.pieces.Row(best.Get().Piece)
	at, height = spotOf(piece, 0), piece.Float("Heights[0]")
	for i := 1; i < 4; i++ {
		own := piece.Float(lane.Index("Heights", i))
		at, height = lane.Select(own.Less(height), spotOf(piece, i), at), own.Min(height)
	}
	return at, height, count.Get()
}

// best returns the point with the highest score, and whether any has one above zero.
func (g group) best(fallback spot, score func(core Vec, height Float) Float) (spot, Mask) {
	type scored struct {
		Spot  spot
		Score Float
	}
	best := lane.NewVar(scored{fallback, g.k.Float(0)})
	g.each(func(_ lane.Int, piece Fields) {
		this := fold(listOf(4, func(i int) scored {
			at, height := spotOf(piece, i), piece.Float(lane.Index("Heights", i))
			return scored{at, score(at.Point.Core, height).Where(height.Below(state.Absent))}
		}), func(a, b scored) scored { return lane.Select(b.Score.Greater(a.Score), b, a) })
		old := best.Get()
		best.Set(lane.Select(beats(this.Score, old.Score, this.Spot.ChildA, old.Spot.ChildA), this, old))
	})
	return best.Get().Spot, best.Get().Score.Above(0)
}

// reduce chooses up to four points. Seen along the normal n, two ways a and b from the lowest span twice the area (n×a)·b.
func (g group) reduce(normal Vec, size Float, kept lane.Var[selection]) {
	first, lowest, offered := g.lowest()
	origin, least := first.Point.Core, size.Times(spacing)
	floor, level := lowest.AtLeast(0), marginOf(size).Times(levelShare)
	lift := func(height Float) Float { return height.Sub(floor).AtLeast(0).Add(level) }

	second, apart := g.best(first, func(core Vec, height Float) Float {
		across := normal.Cross(core.Sub(origin))
		return across.Dot(across).Div(lift(height).Square()).Where(across.Dot(across).Greater(least.Square()))
	})
	base := normal.Cross(second.Point.Core.Sub(origin))
	leastArea := least.Times(0.5).Mul(base.Len())
	worth := func(area, height Float) Float { return area.Div(lift(height)).Where(area.Greater(leastArea)) }
	third, spans := g.best(first, func(core Vec, height Float) Float { return worth(base.Dot(core.Sub(origin)).Abs(), height) })
	spans = spans.And(apart)
	kept.Set(selection{[4]spot{first, second, third, first}, apart.Flag(1).Add(spans.Flag(1)).Plus(1), offered})

	g.k.If(spans.And(offered.Above(3)), func() {
		// The areas that a point spans with the three edges add up to the triangle's own. Those that are negative lie outside.
		side := third.Point.Core.Sub(origin)
		whole := base.Dot(side)
		alongBase, alongSide := base.Map(func(x Float) Float { return x.FlipBy(whole) }), side.Cross(normal).Map(func(x Float) Float { return x.FlipBy(whole) })
		fourth, adds := g.best(first, func(core Vec, height Float) Float {
			u, v := alongBase.Dot(core.Sub(origin)), alongSide.Dot(core.Sub(origin))
			return worth(u.Add(v).Sub(whole.Abs()).AtLeast(0).Sub(u.AtMost(0)).Sub(v.AtMost(0)), height)
		})
		kept.Set(selection{[4]spot{first, second, third, fourth}, adds.Flag(1).Plus(3), offered})
	})
}

func mergePieces(k *Kernel) {
	given := lane.Stream[soa.Group](k, "groups")
	g, probe := group{k, lane.TableOf[soa.Piece](k, "pieces"), given.Int("Leader")}, lane.TableOf[soa.Probe](k, "probes").Row(given.Int("Probe"))
	merged, leader := lane.TableOf[soa.Merged](k, "merged").Row(given.Int("Merged")), g.pieces.Row(g.leader)
	normal, size := leader.Vec("Normal"), leader.Float("Size")
	merged.Put("", struct {
		Normal  Vec
		Radius  Float
		Advance Vec
		Size    Float
	}{normal, leader.Float("Radius"), leader.Vec("Advance"), size})

	own := listOf(4, func(i int) spot { return spotOf(leader, i) })
	kept := lane.NewVar(selection{[4]spot(own), leader.Int("Count"), leader.Int("Count")})
	k.If(leader.Int("Next").Above(state.None), func() { g.reduce(normal, size, kept) })

	chosen, intoB, height := kept.Get(), probe.Quat("BodyTurns").Inverse().Matrix(), normal.Dot(probe.Vec("BodyAt"))
	var points [4]point
	var source struct{ ChildA, ChildB [4]lane.Int }
	for i, at := range chosen.Spots {
		points[i] = point{intoB.Apply(at.Point.Core), at.Point.Separation.Sub(normal.Dot(at.Point.Core)).Sub(height)}
		source.ChildA[i], source.ChildB[i] = at.ChildA, at.ChildB
		if present := chosen.Count.Above(int32(i)); i > 0 {
			points[i] = lane.Select(present, points[i], point{points[0].Core, k.Float(state.Absent)})
			source.ChildA[i], source.ChildB[i] = at.ChildA.And(present.Flag(-1)), at.ChildB.And(present.Flag(-1))
		}
	}
	merged.Put("Points", points)
	merged.Put("", source)
	merged.Put("", struct {
		Count       lane.Int
		Margin, Gap Float
	}{chosen.Count, marginOf(size), lane.Select(chosen.Count.Less(chosen.Offered), marginOf(size).Times(soa.ThinnedReuseShare), k.Float(state.Absent))})
}
