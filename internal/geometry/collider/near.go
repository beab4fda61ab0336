package collider

import (
	"math"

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

// HasTriangles reports whether some children are triangles.
func (s *Shape) HasTriangles() bool { return s.Mesh != nil || s.Grid != nil }

// Grain returns about how long the sides of a shape's triangles are, in m, or the largest float if it has none.
func (s *Shape) Grain() float32 {
	switch {
	case s.Mesh != nil:
		return s.Mesh.grain
	case s.Grid != nil:
		return (s.Grid.CellX + s.Grid.CellZ) / 2
	}
	return math.MaxFloat32
}

// HasTree reports whether a shape has triangles, or enough parts for a tree.
func (s *Shape) HasTree() bool { return s.HasTriangles() || s.partTree != nil }

// Occupy says of each of some solids whether it may reach a child.
func (s *Shape) Occupy(solids []bvh.Solid, search *bvh.Search, occupied []bool) {
	for i := range solids {
		occupied[i] = s.Grid != nil && s.Grid.mayOverlap(&solids[i].Bounds)
		for part := 0; s.partTree == nil && part < len(s.Parts); part++ {
			occupied[i] = occupied[i] || s.Parts[part].Bounds.Overlaps(solids[i].Bounds)
		}
	}
	mark := func(tree *bvh.Tree) {
		for first := 0; first < len(solids); {
			searched := tree.Near(solids[first:], search)
			for _, owner := range search.Owners {
				occupied[first+int(owner)] = true
			}
			first += searched
		}
	}
	if s.partTree != nil {
		mark(s.partTree)
	}
	if s.Mesh != nil {
		mark(s.Mesh.Tree)
	}
}

// CornerLanes is up to 16 triangles, by corner, coordinate and triangle, as kernels read them.
type CornerLanes [3][3][16]float32

func (f *CornerLanes) setCorner(corner int, lane uint, v *math32.Vec3) {
	at := &f[corner]
	at[0][lane%16], at[1][lane%16], at[2][lane%16] = v.X, v.Y, v.Z
}

// BendLanes is the bends of up to 16 triangles, by edge and triangle.
type BendLanes [3][16]float32

const (
	// BorderBend is the bend past which an edge may be the border of a tile: it is sharp or open.
	BorderBend = 0.5
	// SpurBend stands for 1 on an edge of a mesh that ends at a sharp one. Its triangle may reach a tile's border with only that corner.
	SpurBend = 2
)

// LoadFacet puts what [Shape.FacetTowards] returns in one lane.
func (s *Shape) LoadFacet(child int32, point math32.Vec3, corners *CornerLanes, bends *BendLanes, lane uint) {
	if s.Grid != nil {
		s.Grid.loadFacet(child, corners, bends, lane)
		return
	}
	var bend *[3]float32
	if m := s.Mesh; m.BackBends == nil { // which spares a copy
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

// Overlap returns 1 if two boxes share a point, and otherwise 0. It takes no branch, for loops in which that is as good as random.
func Overlap(a, b *math32.AABB) int {
	return cpu.OneIf(a.Min.X <= b.Max.X) & cpu.OneIf(a.Min.Y <= b.Max.Y) & cpu.OneIf(a.Min.Z <= b.Max.Z) &
		cpu.OneIf(b.Min.X <= a.Max.X) & cpu.OneIf(b.Min.Y <= a.Max.Y) & cpu.OneIf(b.Min.Z <= a.Max.Z)
}
