package dispatch

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/skerry-physics/skerry/internal/geometry/bvh"
	"github.com/skerry-physics/skerry/internal/geometry/collider"
	"github.com/skerry-physics/skerry/internal/geometry/convex"
	"github.com/skerry-physics/skerry/internal/geometry/math32"
	"github.com/skerry-physics/skerry/kernels"
)

func roughField(r *rand.Rand) *collider.Shape {
	g := &collider.HeightGrid{Columns: 2 + r.Int32N(40), Rows: 2 + r.Int32N(40), CellX: 0.1 + r.Float32()/4, CellZ: 0.1 + r.Float32()/4}
	slope, noise := r.Float32(), r.Float32()/4
	for i := range g.Columns * g.Rows {
		g.Heights = append(g.Heights, slope*float32(i%g.Columns)*g.CellX+noise*r.Float32())
	}
	for range (g.Columns - 1) * (g.Rows - 1) {
		g.Holes = append(g.Holes, r.IntN(10) == 0)
	}
	g.Index()
	return &collider.Shape{Kind: collider.HeightField, Grid: g}
}

func TestSearchOfHeightFieldFindsWhatIsInReachAndLittleElse(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var scratch convex.Scratch
	var reached, extra int
	for range 60 {
		field := roughField(r)
		cores, poses, solids := make([]collider.Convex, 20), make([]math32.Pose, 20), make([]bvh.Solid, 20)
		for i := range solids {
			vector := func() math32.Vec3 { return math32.V(r.Float32(), r.Float32(), r.Float32()) }
			cores[i] = []collider.Convex{
				{Kind: collider.Sphere}, {Kind: collider.Box, Half: vector().Mul(math32.V(3, 0.3, 1))},
				{Kind: collider.Cylinder, Half: math32.V(0, r.Float32(), 0), Disc: r.Float32()},
			}[i%3]
			over := field.Corners(r.Int32N(int32(2 * len(field.Grid.Holes))))[0]
			poses[i] = math32.Pose{Position: over.Add(vector()).Sub(math32.Splat(0.3)), Rotation: math32.FromRotationVector(vector().Scale(2))}
			reach := r.Float32() / 2
			solids[i] = bvh.Solid{
				Bounds: cores[i].BoundsAt(poses[i]).Grow(reach), Origin: poses[i].Position, Axes: poses[i].Rotation.Matrix(),
				Half: cores[i].Half, Disc: cores[i].Disc, Reach: reach,
			}
		}
		var want [][]int32
		for _, backend := range kernels.Available() {
			var search Search
			found := make([][]int32, len(solids))
			for first := 0; first < len(solids); {
				searched := search.Triangles(backend, field, solids[first:])
				for i, owner := range search.Owners {
					found[first+int(owner)] = append(found[first+int(owner)], search.Items[i])
				}
				first += searched
			}
			if want == nil {
				want = found
			}
			if !slices.EqualFunc(found, want, slices.Equal) {
				t.Fatalf("%v finds other triangles", backend)
			}
		}
		for i, found := range want {
			for triangle := range int32(2 * len(field.Grid.Holes)) {
				facet := collider.Convex{Kind: collider.Triangle, Corners: field.Corners(triangle)}
				near := !field.Grid.Holes[triangle/2] && convex.Closest(&facet, &cores[i], poses[i], &scratch).Distance < solids[i].Reach-1e-4
				at := slices.Index(found, triangle)
				switch {
				case near && at < 0, at >= 0 && (field.Grid.Holes[triangle/2] || slices.Contains(found[at+1:], triangle)):
					t.Fatalf("triangle %d is in reach: %v; found: %v", triangle, near, found)
				case near:
					reached++
				case at >= 0:
					extra++
				}
			}
		}
	}
	if reached < 10000 || extra > reached/10 {
		t.Errorf("%d triangles were in reach, and %d others were found", reached, extra)
	}
}
