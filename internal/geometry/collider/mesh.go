package collider

import (
	"slices"
	"sort"

	"github.com/skerry-physics/skerry/internal/geometry/bvh"
	"github.com/skerry-physics/skerry/internal/geometry/math32"
)

// TriangleMesh holds the triangles of a mesh, or of all the meshes and height fields in a compound.
type TriangleMesh struct {
	// Kernels read a little past the ends of the first three: see [TriangleMesh.Pad].

	Vertices  []math32.Vec3
	Triangles [][3]int32
	Bends     [][3]float32 // Facet.Bend of each triangle
	BackBends [][3]float32 // the same for their backs, edge for edge; it may stop after the last two-sided triangle
	Sources   []int32      // the user's number for each triangle; nil when that is its index
	Runs      []Run
	Tree      *bvh.Tree

	bounds math32.AABB
	grain  float32 // as Shape.Grain gives it
}

// Run is a range of triangles that came from one mesh or height field. It ends where the next begins.
type Run struct {
	First    int32
	Child    int32 // the top-level child of a compound, or −1
	TwoSided bool
	Palette  []*Material
	Choices  []uint16 // indices into Palette, from First on; nil when all have its first material

	Inherited bool // the palette is the material of a compound's child
}

// Index builds the tree over the triangles.
func (m *TriangleMesh) Index() {
	leaves := make([]bvh.Leaf, len(m.Triangles))
	m.bounds = math32.EmptyAABB()
	var girths float64
	for i := range int32(len(leaves)) {
		f := Facet{Corners: m.corners(i)}
		leaves[i] = bvh.Leaf{ID: i, AABB: f.Bounds()}
		m.bounds = m.bounds.Union(leaves[i].AABB)
		girths += float64(leaves[i].AABB.Half().Dot(math32.Splat(1)))
	}
	m.grain = float32(girths / float64(len(leaves)))
	m.Tree = bvh.BuildLeaves(leaves)
}

// Pad makes room for one more vertex, triangle and bend. It comes last.
func (m *TriangleMesh) Pad() {
	m.Vertices, m.Triangles, m.Bends = padded(m.Vertices), padded(m.Triangles), padded(m.Bends)
}

// padded does not grow a list by a quarter, as append would.
func padded[T any](list []T) []T {
	if len(list) < cap(list) {
		return list
	}
	return append(make([]T, 0, len(list)+1), list...)
}

// Bake appends the triangles of from, with their vertices moved by place, as those of a compound's child.
// material, which may be nil, goes to the triangles that have none.
func (m *TriangleMesh) Bake(from *Shape, place func(math32.Vec3) math32.Vec3, child int32, material *Material) {
	source := from.Mesh
	if from.Grid != nil {
		source = from.Grid.mesh()
	}
	if source == nil {
		return
	}
	firstVertex, firstTriangle := int32(len(m.Vertices)), len(m.Triangles)
	for _, v := range source.Vertices {
		m.Vertices = append(m.Vertices, place(v))
	}
	for i, t := range source.Triangles {
		m.Triangles = append(m.Triangles, [3]int32{t[0] + firstVertex, t[1] + firstVertex, t[2] + firstVertex})
		m.Sources = append(m.Sources, source.source(int32(i)))
	}
	m.Bends = append(m.Bends, source.Bends...)
	if source.BackBends != nil {
		m.BackBends = append(slices.Grow(m.BackBends, firstTriangle-len(m.BackBends))[:firstTriangle], source.BackBends...)
	}
	for _, run := range source.Runs {
		run.First, run.Child = run.First+int32(firstTriangle), child
		if len(run.Palette) == 0 && material != nil {
			run.Palette, run.Inherited = []*Material{material}, true
		}
		m.Runs = append(m.Runs, run)
	}
}

func (m *TriangleMesh) corners(triangle int32) [3]math32.Vec3 {
	t := &m.Triangles[triangle]
	return [3]math32.Vec3{m.Vertices[t[0]], m.Vertices[t[1]], m.Vertices[t[2]]}
}

func (m *TriangleMesh) facet(triangle int32) Facet {
	return Facet{m.corners(triangle), m.Bends[triangle]}
}

func (m *TriangleMesh) source(triangle int32) int32 {
	if m.Sources == nil {
		return triangle
	}
	return m.Sources[triangle]
}

func (m *TriangleMesh) runOf(triangle int32) *Run {
	return &m.Runs[sort.Search(len(m.Runs)-1, func(i int) bool { return m.Runs[i+1].First > triangle })]
}
