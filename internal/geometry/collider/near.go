package collider

import (
	"github.com/skerry-physics/skerry/internal/cpu"
	"github.com/skerry-physics/skerry/internal/geometry/bvh"
	"github.com/skerry-physics/skerry/internal/geometry/math32"
)

// PartsNear appends to out, in no order, the parts whose bounds overlap box.
func (s *Shape) PartsNear(box math32.AABB, out []int32) []int32 {
	if s.partTree != nil {
		return s.partTree.Overlapping(box, out)
	}
	for i := range s.Parts {
		if s.Parts[i].Bounds.Overlaps(box) {
			out = append(out, int32(i))
		}
	}
	return out
}

// enoughTriangles is the number from which a height field leaves further solids to the next search.
const enoughTriangles = 512

// HasTriangles reports whether some children are triangles.
func (s *Shape) HasTriangles() bool { return s.Mesh != nil || s.Grid != nil }

// TrianglesNear is [bvh.Tree.Near] for the triangles of a shape that has some. It numbers them from 0, and not as children.
func (s *Shape) TrianglesNear(solids []bvh.Solid, search *bvh.Search) (searched int) {
	if s.Grid != nil {
		search.Items, search.Owners = search.Items[:0], search.Owners[:0]
		for ; searched < len(solids) && len(search.Items) < enoughTriangles; searched++ {
			search.Items = s.Grid.near(&solids[searched], search.Items)
			for len(search.Owners) < len(search.Items) {
				search.Owners = append(search.Owners, int32(searched))
			}
		}
		return searched
	}
	searched = s.Mesh.Tree.Near(solids, search)
	cpu.PrefetchEach(s.Mesh.Triangles, search.Items)
	return searched
}

// HasTree reports whether a shape has triangles, or enough parts for a tree.
func (s *Shape) HasTree() bool { return s.HasTriangles() || s.partTree != nil }

// Occupy says of each of some solids whether it may reach a child.
func (s *Shape) Occupy(solids []bvh.Solid, search *bvh.Search, occupied []bool) {
	for i := range solids {
		occupied[i] = false
		for part := 0; s.partTree == nil && part < len(s.Parts); part++ {
			occupied[i] = occupied[i] || s.Parts[part].Bounds.Overlaps(solids[i].Bounds)
		}
	}
	mark := func(near func([]bvh.Solid, *bvh.Search) int) {
		for first := 0; first < len(solids); {
			searched := near(solids[first:], search)
			for _, owner := range search.Owners {
				occupied[first+int(owner)] = true
			}
			first += searched
		}
	}
	if s.partTree != nil {
		mark(s.partTree.Near)
	}
	if s.HasTriangles() {
		mark(s.TrianglesNear)
	}
}

// CornerLanes is up to 16 triangles, by corner, coordinate and triangle, as kernels read them.
type CornerLanes [3][3][16]float32

func (f *CornerLanes) setCorner(corner int, lane uint, v *math32.Vec3) {
	at := &f[corner]
	at[0][lane%16], at[1][lane%16], at[2][lane%16] = v.X, v.Y, v.Z
}

// LoadCorners puts the corners of up to 16 triangles in lanes. Those of a mesh have a kernel.
func (g *HeightGrid) LoadCorners(triangles []int32, into *CornerLanes) {
	for i, triangle := range triangles {
		_, _, x, z, step := g.locate(triangle)
		at, c := uint(i)%16, into
		c[0][0][at], c[0][1][at], c[0][2][at] = g.xAt(x), g.height(x, z), g.zAt(z)
		c[1][0][at], c[1][1][at], c[1][2][at] = g.xAt(x), g.height(x, z+step), g.zAt(z+step)
		c[2][0][at], c[2][1][at], c[2][2][at] = g.xAt(x+step), g.height(x+step, z), g.zAt(z)
	}
}

// BendLanes is the bends of up to 16 triangles, by edge and triangle.
type BendLanes [3][16]float32

// BorderBend is the bend past which an edge may be the border of a tile: it is sharp or open.
const BorderBend = 0.5

// LoadFacet puts what [Shape.FacetTowards] returns in one lane.
func (s *Shape) LoadFacet(child int32, point math32.Vec3, corners *CornerLanes, bends *BendLanes, lane uint) {
	var bend *[3]float32
	if m := s.Mesh; m != nil && m.BackBends == nil { // which spares a copy
		triangle := child - int32(len(s.Parts))
		t := &m.Triangles[triangle]
		corners.setCorner(0, lane, &m.Vertices[t[0]])
		corners.setCorner(1, lane, &m.Vertices[t[1]])
		corners.setCorner(2, lane, &m.Vertices[t[2]])
		bend = &m.Bends[triangle]
	} else {
		facet := s.FacetTowards(child, point)
		for i := range facet.Corners {
			corners.setCorner(i, lane, &facet.Corners[i])
		}
		bend = &facet.Bend
	}
	bends[0][lane%16], bends[1][lane%16], bends[2][lane%16] = bend[0], bend[1], bend[2]
}

// At returns a corner of the triangle in one lane.
func (f *CornerLanes) At(corner, lane int) math32.Vec3 {
	return math32.V(f[corner][0][lane], f[corner][1][lane], f[corner][2][lane])
}

// Set assigns it.
func (f *CornerLanes) Set(corner, lane int, v math32.Vec3) { f.setCorner(corner, uint(lane), &v) }

// near tries whole blocks of cells against the solid, where its bounds cover several.
func (g *HeightGrid) near(solid *bvh.Solid, out []int32) []int32 {
	box := solid.Bounds
	if !box.Overlaps(g.bounds) {
		return out
	}
	firstX, lastX := cellsBetween(box.Min.X, box.Max.X, g.CellX, g.Columns-1)
	firstZ, lastZ := cellsBetween(box.Min.Z, box.Max.Z, g.CellZ, g.Rows-1)
	const side = 1 << firstLevel
	if lastX-firstX < side && lastZ-firstZ < side {
		return g.cellsOverlapping(box, firstX, lastX, firstZ, lastZ, out)
	}
	for z := firstZ &^ (side - 1); z <= lastZ; z += side {
		for x := firstX &^ (side - 1); x <= lastX; x += side {
			r := g.block(firstLevel, x>>firstLevel, z>>firstLevel)
			block := math32.AABB{Min: math32.V(g.xAt(x), r.low, g.zAt(z)), Max: math32.V(g.xAt(x+side), r.high, g.zAt(z+side))}
			if r.low <= box.Max.Y && box.Min.Y <= r.high && !solid.Misses(block) {
				out = g.cellsOverlapping(box, max(x, firstX), min(x+side-1, lastX), max(z, firstZ), min(z+side-1, lastZ), out)
			}
		}
	}
	return out
}

// Overlap returns 1 if two boxes share a point, and otherwise 0. It takes no branch, for loops in which that is as good as random.
func Overlap(a, b *math32.AABB) int {
	return cpu.OneIf(a.Min.X <= b.Max.X) & cpu.OneIf(a.Min.Y <= b.Max.Y) & cpu.OneIf(a.Min.Z <= b.Max.Z) &
		cpu.OneIf(b.Min.X <= a.Max.X) & cpu.OneIf(b.Min.Y <= a.Max.Y) & cpu.OneIf(b.Min.Z <= a.Max.Z)
}
