// Package trimesh cleans a soup of triangles, and finds how its surface bends at each edge.
//
// Cleaning a mesh that is already clean changes nothing, so the result can stand in for the input.
package trimesh

import (
	"cmp"
	"runtime"
	"slices"
	"sync"

	"github.com/skerry-physics/skerry/internal/geometry/collider"
	"github.com/skerry-physics/skerry/internal/geometry/math32"
	"github.com/skerry-physics/skerry/internal/geometry/math64"
	"github.com/skerry-physics/skerry/internal/parallel/sched"
)

const (
	// weldShare is the share of a mesh's extent within which vertices are one, up to a distance of weldLimit, in m.
	weldShare, weldLimit = 1e-5, 1e-4
	// rounding is a few units in the last place of a float32, as a share of its magnitude.
	rounding = 2.4e-7
)

// builder holds the triangles that are still in the running.
type builder struct {
	vertices  []math32.Vec3
	triangles [][3]int32
	sources   []int32
	twoSided  bool
	weld      float64 // m

	normals      []math32.Vec3
	heights      []float32    // m: each triangle's width across its longest edge
	sliver       []bool       // too narrow for its normal to be trusted
	front, back  [][3]float32 // back is nil unless the mesh is two-sided
	hasNeighbour [][3]bool
}

// Build welds vertices, drops triangles that have no area or repeat an earlier one, and computes bends.
// The indices must be in range. It takes over both slices, and leaves the result's Runs and Choices to the caller.
func Build(vertices []math32.Vec3, triangles [][3]int32, twoSided bool) *collider.TriangleMesh {
	b := &builder{triangles: triangles, twoSided: twoSided, sources: make([]int32, len(triangles))}
	var renumbered []int32
	b.vertices, renumbered, b.weld = weld(vertices)
	for i, t := range triangles {
		b.triangles[i], b.sources[i] = [3]int32{renumbered[t[0]], renumbered[t[1]], renumbered[t[2]]}, int32(i)
	}
	b.measure()
	b.dropWhere(func(t int) bool { return b.heights[t] == 0 })
	repeated := b.repeated()
	b.dropWhere(func(t int) bool { return repeated[t] })
	if slices.Contains(b.sliver, true) {
		harmless := b.harmlessSlivers()
		b.dropWhere(func(t int) bool { return b.sliver[t] && harmless[t] == [3]bool{} })
	}

	mesh := &collider.TriangleMesh{Vertices: b.vertices, Triangles: b.triangles}
	if len(b.triangles) < len(triangles) {
		mesh.Triangles, mesh.Sources = slices.Clone(b.triangles), slices.Clone(b.sources)
	}
	mesh.Index()
	b.findBends(mesh.Tree)
	mesh.Bends, mesh.BackBends = b.front, b.back
	mesh.Pad()
	return mesh
}

func (b *builder) corner(t int32, k int) math64.Vec {
	return math64.Widen(b.vertices[b.triangles[t][k%3]])
}

// noise returns how far rounding to float32 may have moved a triangle's corners, in m.
func (b *builder) noise(t int32) float64 {
	return float64(rounding * max(b.corner(t, 0).Largest(), b.corner(t, 1).Largest(), b.corner(t, 2).Largest()))
}

func (b *builder) measure() {
	n := len(b.triangles)
	b.normals, b.heights, b.sliver = make([]math32.Vec3, n), make([]float32, n), make([]bool, n)
	inRuns(n, func(from, to int) {
		for t := int32(from); t < int32(to); t++ {
			u, v := b.corner(t, 1).Sub(b.corner(t, 0)), b.corner(t, 2).Sub(b.corner(t, 0))
			area := u.Cross(v)
			if twiceArea := area.Len(); twiceArea > 0 {
				height := twiceArea / max(u.Len(), v.Len(), v.Sub(u).Len())
				b.normals[t], b.heights[t] = area.Scale(1/twiceArea).Narrow(), float32(height)
				b.sliver[t] = height <= b.weld+b.noise(t)
			}
		}
	})
}

// inRuns does work on the numbers below count, in runs that share every core.
func inRuns(count int, work func(from, to int)) {
	const least = 4096 // pays for a goroutine
	runs := min(count/least+1, 4*runtime.GOMAXPROCS(0))
	var group sync.WaitGroup
	for run := 1; run < runs; run++ {
		group.Go(func() { work(sched.ShareStart(count, run, runs), sched.ShareStart(count, run+1, runs)) })
	}
	work(0, sched.ShareStart(count, 1, runs))
	group.Wait()
}

func (b *builder) dropWhere(unwanted func(t int) bool) {
	n := 0
	for t := range b.triangles {
		if !unwanted(t) {
			b.triangles[n], b.sources[n] = b.triangles[t], b.sources[t]
			b.normals[n], b.heights[n], b.sliver[n] = b.normals[t], b.heights[t], b.sliver[t]
			n++
		}
	}
	b.triangles, b.sources = b.triangles[:n], b.sources[:n]
	b.normals, b.heights, b.sliver = b.normals[:n], b.heights[:n], b.sliver[:n]
}

// repeated marks each triangle that has the corners of an earlier one. On a one-sided mesh the winding must agree too.
func (b *builder) repeated() []bool {
	repeated := make([]bool, len(b.triangles))
	forEqualKeys(len(b.triangles), len(b.vertices), func(t int32) [3]int32 {
		corners := b.triangles[t]
		for corners[0] > corners[1] || corners[0] > corners[2] {
			corners = [3]int32{corners[1], corners[2], corners[0]}
		}
		if b.twoSided && corners[1] > corners[2] {
			corners[1], corners[2] = corners[2], corners[1]
		}
		return corners
	}, func(same []int32) {
		for _, t := range same[1:] {
			repeated[t] = true
		}
	})
	return repeated
}

// harmlessSlivers marks the edges at which slivers lie in the plane of a sound neighbour. Those stay, to keep rays from slipping
// through. The others would be bumps with random normals.
func (b *builder) harmlessSlivers() [][3]bool {
	harmless := make([][3]bool, len(b.triangles))
	b.forSharedEdges(func(t, edge, other, _ int32) {
		if b.sliver[t] && !b.sliver[other] {
			front, back := collider.Bends(b.normals[t].Dot(b.normals[other]), 0)
			harmless[t][edge] = harmless[t][edge] || front == 1 && back == 1
		}
	})
	return harmless
}

// forEqualKeys visits each group of two or more of count items that share a key, with the items in ascending order.
// The first element of a key is a vertex, and a counting sort on that leaves only a handful of items to compare.
// Groups are visited from many goroutines at once.
func forEqualKeys(count, vertices int, key func(item int32) [3]int32, visit func(items []int32)) {
	ends := make([]int32, vertices+1)
	for item := range int32(count) {
		ends[key(item)[0]+1]++
	}
	for v := range vertices {
		ends[v+1] += ends[v]
	}
	items := make([]int32, count)
	for item := range int32(count) {
		end := &ends[key(item)[0]]
		items[*end] = item
		*end++
	}
	inRuns(vertices, func(from, to int) {
		type entry struct{ second, third, item int32 }
		var bucket []entry
		var start int32
		if from > 0 {
			start = ends[from-1]
		}
		for _, end := range ends[from:to] {
			same := items[start:end]
			start, bucket = end, bucket[:0]
			for _, item := range same {
				k := key(item)
				bucket = append(bucket, entry{k[1], k[2], item})
			}
			slices.SortFunc(bucket, func(a, b entry) int {
				return int(cmp.Or(a.second-b.second, a.third-b.third, a.item-b.item))
			})
			first := 0
			for i, e := range bucket {
				if same[i] = e.item; i+1 < len(bucket) && bucket[i+1].second == e.second && bucket[i+1].third == e.third {
					continue
				}
				if i > first {
					visit(same[first : i+1])
				}
				first = i + 1
			}
		}
	})
}
