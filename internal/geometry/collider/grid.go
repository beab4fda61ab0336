package collider

import "github.com/skerry-physics/skerry/internal/geometry/math32"

// HeightGrid is a height field. Sample (x, z) lies at (x·CellX, Heights[z·Columns+x], z·CellZ). Cell
// z·(Columns−1)+x has the triangles 2·cell, with its right angle at sample (x, z), and 2·cell+1, at (x+1, z+1).
type HeightGrid struct {
	Columns, Rows int32
	CellX, CellZ  float32 // m
	Heights       []float32
	Holes         []bool // by cell; may be nil
	Palette       []*Material
	Choices       []uint16 // by cell; nil when all have the first material

	bounds math32.AABB
	levels [][]heightRange // for square blocks of cells: the first level's are 2^firstLevel wide, and each next doubles
}

func (g *HeightGrid) height(x, z int32) float32 { return g.Heights[z*g.Columns+x] }

func (g *HeightGrid) xAt(x int32) float32 { return float32(float32(x) * g.CellX) }

func (g *HeightGrid) zAt(z int32) float32 { return float32(float32(z) * g.CellZ) }

func (g *HeightGrid) isHole(cell int32) bool { return g.Holes != nil && g.Holes[cell] }

func (g *HeightGrid) hasCell(x, z int32) bool {
	return x >= 0 && z >= 0 && x < g.Columns-1 && z < g.Rows-1 && !g.isHole(z*(g.Columns-1)+x)
}

// triangleRanges returns the heights that the two triangles of a cell span.
func (g *HeightGrid) triangleRanges(x, z int32) (first, second heightRange) {
	a, b := g.height(x+1, z), g.height(x, z+1)
	diagonal := heightRange{math32.Min(a, b), math32.Max(a, b)}
	return diagonal.include(g.height(x, z)), diagonal.include(g.height(x+1, z+1))
}

func (g *HeightGrid) overlapping(box math32.AABB, out []int32) []int32 {
	if !box.Overlaps(g.bounds) {
		return out
	}
	r := g.cellsUnder(&box)
	for z := r.firstZ; z <= r.lastZ; z++ {
		for x := r.firstX; x <= r.lastX; x++ {
			cell := z*(g.Columns-1) + x
			if g.isHole(cell) {
				continue
			}
			first, second := g.triangleRanges(x, z)
			if first.meets(&box) {
				out = append(out, 2*cell)
			}
			if second.meets(&box) {
				out = append(out, 2*cell+1)
			}
		}
	}
	return out
}

// cellsBetween returns the first and last of count cells along an axis that touch the interval from low to high.
func cellsBetween(low, high, size float32, count int32) (first, last int32) {
	// The quotients may be a cell out, so start wide and compare with the coordinates that the facets have.
	first = int32(math32.Clamp(float32(low/size)-1, 0, float32(count-1)))
	last = int32(math32.Clamp(float32(high/size)+1, 0, float32(count-1)))
	for first < last && float32(float32(first+1)*size) < low {
		first++
	}
	for last > first && float32(float32(last)*size) > high {
		last--
	}
	return first, last
}

// locate returns the sample at a triangle's right angle, and the direction in which its legs run from there.
func (g *HeightGrid) locate(triangle int32) (x, z, step int32) {
	cell, second := triangle>>1, triangle&1
	row := int32(uint32(cell) / uint32(g.Columns-1))
	return cell - row*(g.Columns-1) + second, row + second, 1 - 2*second
}

func (g *HeightGrid) corners(triangle int32) [3]math32.Vec3 {
	x, z, step := g.locate(triangle)
	at := func(x, z int32) math32.Vec3 { return math32.V(g.xAt(x), g.height(x, z), g.zAt(z)) }
	return [3]math32.Vec3{at(x, z), at(x, z+step), at(x+step, z)}
}

func (g *HeightGrid) facet(triangle int32) Facet {
	f := Facet{Corners: g.corners(triangle)}
	x, z, step := g.locate(triangle)
	f.Bend[0], f.Bend[1], f.Bend[2] = g.bends(x, z, step)
	return f
}

// bends returns those of the triangle that locate has found. A plane is known by its slopes along the two legs, which
// give its normal up to length and a half turn about Y. Neither changes an angle between two.
func (g *HeightGrid) bends(x, z, step int32) (first, diagonal, last float32) {
	at, row, second := z*g.Columns+x, step*g.Columns, (1-step)/2
	h0, h1, h2, opposite := g.Heights[at], g.Heights[at+row], g.Heights[at+step], g.Heights[at+row+step]
	perX, perZ := 1/g.CellX, 1/g.CellZ
	own := math32.V(float32((h2-h0)*perX), 1, float32((h1-h0)*perZ))
	first, diagonal, last = -1, 1, -1
	if slopeX := float32((opposite - h1) * perX); slopeX < own.X {
		diagonal = fallTo(own, math32.V(slopeX, 1, float32((opposite-h2)*perZ)))
	}
	if g.hasCell(x-second-step, z-second) {
		first = 1
		if slopeX := float32((h1 - g.Heights[at+row-step]) * perX); slopeX > own.X {
			first = fallTo(own, math32.V(slopeX, 1, own.Z))
		}
	}
	if g.hasCell(x-second, z-second-step) {
		last = 1
		if slopeZ := float32((h2 - g.Heights[at-row+step]) * perZ); slopeZ > own.Z {
			last = fallTo(own, math32.V(own.X, 1, slopeZ))
		}
	}
	return first, diagonal, last
}

// fallTo returns the bend between two normals, where the surface falls away.
func fallTo(own, other math32.Vec3) float32 {
	front, _ := Bends(own.Dot(other)/(own.Len()*other.Len()), -1)
	return front
}

// mesh spells the triangles out, without a tree.
func (g *HeightGrid) mesh() *TriangleMesh {
	m := &TriangleMesh{Runs: []Run{{Palette: g.Palette}}}
	for z := range g.Rows {
		for x := range g.Columns {
			m.Vertices = append(m.Vertices, math32.V(g.xAt(x), g.height(x, z), g.zAt(z)))
		}
	}
	for triangle := range 2 * (g.Columns - 1) * (g.Rows - 1) {
		if g.isHole(triangle / 2) {
			continue
		}
		x, z, step := g.locate(triangle)
		corner := z*g.Columns + x
		m.Triangles = append(m.Triangles, [3]int32{corner, corner + step*g.Columns, corner + step})
		m.Bends, m.Sources = append(m.Bends, g.facet(triangle).Bend), append(m.Sources, triangle)
		if g.Choices != nil {
			m.Runs[0].Choices = append(m.Runs[0].Choices, g.Choices[triangle/2])
		}
	}
	return m
}
