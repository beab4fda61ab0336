package collider

import (
	"math/bits"

	"github.com/skerry-physics/skerry/internal/geometry/bvh"
	"github.com/skerry-physics/skerry/internal/geometry/math32"
)

// A height field stores no triangles. This file lays its samples out for the kernels.

// SquareSide is the number of cells along each side of a Square.
const SquareSide = 3

// Square is some cells of a height field, for a kernel to try against a solid.
type Square struct {
	Heights   [SquareSide + 1][SquareSide + 1]float32 // by z and then x
	X, Z      int32                                   // its first sample
	Solid     int32
	Triangles int32 // a bit for each that is to be tried: two for a cell, and the cells by z and then x
}

// cellRange is a rectangle of cells, which includes its last ones.
type cellRange struct{ firstX, lastX, firstZ, lastZ int32 }

func (g *HeightGrid) cellsUnder(box *math32.AABB) (r cellRange) {
	r.firstX, r.lastX = cellsBetween(box.Min.X, box.Max.X, g.CellX, g.Columns-1)
	r.firstZ, r.lastZ = cellsBetween(box.Min.Z, box.Max.Z, g.CellZ, g.Rows-1)
	return r
}

// heightsOver bounds those of some cells, from at most three blocks each way.
func (g *HeightGrid) heightsOver(r cellRange) heightRange {
	level := min(max(bits.Len32(uint32(max(r.lastX-r.firstX, r.lastZ-r.firstZ)))-1, firstLevel), firstLevel+len(g.levels)-1)
	ranges, columns := g.levels[level-firstLevel], blocks(g.Columns, level)
	all := ranges[(r.firstZ>>level)*columns+r.firstX>>level]
	for z := r.firstZ >> level; z <= r.lastZ>>level; z++ {
		for _, block := range ranges[z*columns:][r.firstX>>level : r.lastX>>level+1] {
			all = heightRange{math32.Min(all.low, block.low), math32.Max(all.high, block.high)}
		}
	}
	return all
}

func (r heightRange) meets(box *math32.AABB) bool { return r.low <= box.Max.Y && box.Min.Y <= r.high }

func (g *HeightGrid) mayOverlap(box *math32.AABB) bool {
	return box.Overlaps(g.bounds) && g.heightsOver(g.cellsUnder(box)).meets(box)
}

// Squares covers the cells that a solid may reach. It fills in each square that next returns, but for its Solid.
func (g *HeightGrid) Squares(solid *bvh.Solid, next func() *Square) {
	if solid.Bounds.Overlaps(g.bounds) {
		g.tile(solid, g.cellsUnder(&solid.Bounds), next)
	}
}

// tile halves a wide range first, since a large solid that is turned misses most of what is under its bounds.
func (g *HeightGrid) tile(solid *bvh.Solid, r cellRange, next func() *Square) {
	const wide = 4 * SquareSide
	heights, alongX, alongZ := g.heightsOver(r), r.lastX-r.firstX, r.lastZ-r.firstZ
	if !heights.meets(&solid.Bounds) {
		return
	}
	if max(alongX, alongZ) < wide {
		for z := r.firstZ; z <= r.lastZ; z += SquareSide {
			for x := r.firstX; x <= r.lastX; x += SquareSide {
				g.loadSquare(x, z, min(r.lastX+1-x, SquareSide), min(r.lastZ+1-z, SquareSide), next())
			}
		}
		return
	}
	if solid.Misses(math32.AABB{Min: math32.V(g.xAt(r.firstX), heights.low, g.zAt(r.firstZ)), Max: math32.V(g.xAt(r.lastX+1), heights.high, g.zAt(r.lastZ+1))}) {
		return
	}
	rest, half := r, (max(alongX, alongZ)/(2*SquareSide)+1)*SquareSide
	if alongX > alongZ {
		r.lastX, rest.firstX = r.firstX+half-1, r.firstX+half
	} else {
		r.lastZ, rest.firstZ = r.firstZ+half-1, r.firstZ+half
	}
	g.tile(solid, r, next)
	g.tile(solid, rest, next)
}

// loadSquare takes so many cells each way from a sample on. The heights beyond those mean nothing.
func (g *HeightGrid) loadSquare(x, z, columns, rows int32, into *Square) {
	const firstOfEachRow = 1 | 1<<(2*SquareSide) | 1<<(4*SquareSide)
	into.X, into.Z, into.Triangles = x, z, (1<<(2*columns)-1)*firstOfEachRow&(1<<(2*SquareSide*rows)-1)
	for row := range rows + 1 {
		if samples := g.Heights[(z+row)*g.Columns+x:]; len(samples) > SquareSide {
			into.Heights[row] = [SquareSide + 1]float32(samples)
		} else {
			copy(into.Heights[row][:], samples)
		}
	}
}

// AppendTriangles adds to list the triangles of a square whose bits are set, unless they are in holes.
func (g *HeightGrid) AppendTriangles(list []int32, square *Square, set uint32) []int32 {
	first, skipped := 2*(square.Z*(g.Columns-1)+square.X), 2*(g.Columns-1-SquareSide)
	for ; set != 0; set &= set - 1 {
		bit := uint32(bits.TrailingZeros32(set))
		if triangle := first + int32(bit) + int32(bit/(2*SquareSide))*skipped; !g.isHole(triangle >> 1) {
			list = append(list, triangle)
		}
	}
	return list
}

// LoadCorners puts the corners of up to 16 triangles in lanes. Those of a mesh have a kernel.
func (g *HeightGrid) LoadCorners(triangles []int32, into *CornerLanes) {
	for lane, triangle := range triangles {
		x, z, step := g.locate(triangle)
		g.loadCorners(x, z, step, into, uint(lane)%16)
	}
}

func (g *HeightGrid) loadCorners(x, z, step int32, c *CornerLanes, lane uint) {
	at, nearX, nearZ := z*g.Columns+x, g.xAt(x), g.zAt(z)
	lane %= 16
	c[0][0][lane], c[0][1][lane], c[0][2][lane] = nearX, g.Heights[at], nearZ
	c[1][0][lane], c[1][1][lane], c[1][2][lane] = nearX, g.Heights[at+step*g.Columns], g.zAt(z+step)
	c[2][0][lane], c[2][1][lane], c[2][2][lane] = g.xAt(x+step), g.Heights[at+step], nearZ
}

func (g *HeightGrid) loadFacet(triangle int32, corners *CornerLanes, bends *BendLanes, lane uint) {
	x, z, step := g.locate(triangle)
	g.loadCorners(x, z, step, corners, lane)
	bends[0][lane%16], bends[1][lane%16], bends[2][lane%16] = g.bends(x, z, step)
}
