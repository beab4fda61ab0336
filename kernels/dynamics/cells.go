package dynamics

import (
	"github.com/skerry-physics/skerry/internal/geometry/bvh"
	"github.com/skerry-physics/skerry/internal/geometry/collider"
	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/kernels/generator/lane"
)

// siftCells does for a height field what a mesh's tree does. It tries one separating axis for each cell: the way q from the
// solid's core to the cell's middle m. Along it, a corner c lies |q| + q·(c − m)/|q| beyond the core.
func siftCells(k *Kernel) {
	const side = collider.SquareSide
	place, found := lane.Stream[soa.Ints](k, "places").Int(""), lane.Stream[soa.Ints](k, "found")
	square := lane.TableOf[collider.Square](k, "squares").Row(place)
	s, cell := lane.Read[solid](lane.TableOf[bvh.Solid](k, "solids").Row(square.Int("Solid")), ""), lane.Uniform[soa.Cell](k, "cell")
	heights := lane.Read[[side + 1][side + 1]Float](square, "Heights")
	// These round as the triangles' corners do.
	xs := listOf(side+1, func(i int) Float {
		return square.Int("X").Plus(int32(i)).ToFloat().Mul(cell.Float("X")).Sub(s.Origin.X)
	})
	zs := listOf(side+1, func(i int) Float {
		return square.Int("Z").Plus(int32(i)).ToFloat().Mul(cell.Float("Z")).Sub(s.Origin.Z)
	})

	near := k.Int(0)
	for z := range side {
		for x := range side {
			middle := Vec{X: xs[x].Add(xs[x+1]), Y: heights[z][x+1].Add(heights[z+1][x]), Z: zs[z].Add(zs[z+1])}.Times(0.5)
			middle.Y = middle.Y.Sub(s.Origin.Y)
			q := s.fromCore(middle)
			// q·c has to pass this.
			limit := q.Dot(middle).Sub(q.Dot(q)).Add(q.Len().Mul(s.Reach))
			for second := range 2 {
				corners := [][2]int{{x + second, z + second}, {x + 1, z}, {x, z + 1}}
				ys := listOf(3, func(i int) Float { return heights[corners[i][1]][corners[i][0]] })
				along := listOf(3, func(i int) Float {
					return q.Dot(Vec{X: xs[corners[i][0]], Y: ys[i].Sub(s.Origin.Y), Z: zs[corners[i][1]]})
				})
				meets := fold(ys, Float.Min).LessEq(s.Bounds.Max.Y).And(s.Bounds.Min.Y.LessEq(fold(ys, Float.Max)))
				near = near.Or(meets.AndNot(fold(along, Float.Min).Greater(limit)).Flag(1 << (2*(z*side+x) + second)))
			}
		}
	}
	found.Put("", near.And(square.Int("Triangles")))
}

// fromCore returns the way to a point from the nearest of the core. The point is measured from the solid's origin.
func (s solid) fromCore(point Vec) Vec {
	q := s.Axes.ApplyTransposed(point)
	q = q.Sub(q.Min(s.Half).Max(s.Half.Neg()))
	beyondRim := s.Disc.Div(q.X.Square().Add(q.Z.Square()).Sqrt()).Neg().Plus(1).AtLeast(0)
	return s.Axes.Apply(Vec{X: q.X.Mul(beyondRim), Y: q.Y, Z: q.Z.Mul(beyondRim)})
}
