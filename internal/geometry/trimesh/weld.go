package trimesh

import (
	"slices"

	"github.com/skerry-physics/skerry/internal/geometry/math32"
	"github.com/skerry-physics/skerry/internal/geometry/math64"
)

// weld replaces each vertex by the earliest kept one within the distance that it returns.
func weld(vertices []math32.Vec3) (kept []math32.Vec3, renumbered []int32, distance float64) {
	bounds := math32.EmptyAABB()
	for _, v := range vertices {
		bounds = bounds.Include(v)
	}
	low := math64.Widen(bounds.Min)
	distance = max(1e-12, min(weldLimit, float64(weldShare*math64.Widen(bounds.Max).Sub(low).Largest())))
	grid := weldGrid{low: low, distance: distance, heads: make([]int32, 2*len(vertices))}
	grid.kept, grid.next = make([]math32.Vec3, 0, len(vertices)+1), make([]int32, 0, len(vertices)) // one more for Pad
	renumbered = make([]int32, len(vertices))
	reach := math32.EmptyAABB()
	for i, v := range vertices {
		if renumbered[i] = grid.find(v); renumbered[i] < 0 {
			renumbered[i], reach = grid.add(v), reach.Include(v)
		}
	}
	// The distance depends on the bounds. Unused vertices hold them, so that welding again has the same result.
	kept = grid.kept
	for _, v := range vertices {
		if onSide(v, bounds.Min, reach.Min) || onSide(v, bounds.Max, reach.Max) {
			kept, reach = append(kept, v), reach.Include(v)
		}
	}
	if len(kept) < len(vertices) {
		kept = slices.Clone(kept)
	}
	return kept, renumbered, distance
}

// onSide reports whether v touches a side of the bounds that has not been reached yet.
func onSide(v, side, reached math32.Vec3) bool {
	return v.X == side.X && v.X != reached.X || v.Y == side.Y && v.Y != reached.Y || v.Z == side.Z && v.Z != reached.Z
}

// weldGrid is a spatial hash whose cells are wide enough that a search mostly looks at one or two.
type weldGrid struct {
	low      math64.Vec
	distance float64
	kept     []math32.Vec3
	heads    []int32 // by bucket: one more than the index of its newest vertex
	next     []int32 // by vertex: the same for the one before it
}

// cell returns the cell of the point that lies offset beyond v along every axis.
func (g *weldGrid) cell(v math32.Vec3, offset float64) [3]uint64 {
	const width = 8 // in weld distances
	p := math64.Widen(v).Sub(g.low).Add(math64.Vec{X: offset, Y: offset, Z: offset}).Scale(1 / (width * g.distance))
	return [3]uint64{uint64(p.X + 0.5), uint64(p.Y + 0.5), uint64(p.Z + 0.5)}
}

func (g *weldGrid) bucket(cell [3]uint64) *int32 {
	const golden = 0x9e3779b97f4a7c15
	var hash uint64
	for _, c := range cell {
		hash = (hash ^ hash>>32 ^ c) * golden
	}
	return &g.heads[(hash>>32)*uint64(len(g.heads))>>32]
}

func (g *weldGrid) add(v math32.Vec3) int32 {
	head := g.bucket(g.cell(v, 0))
	g.kept, g.next = append(g.kept, v), append(g.next, *head)
	*head = int32(len(g.kept))
	return *head - 1
}

// find returns the earliest kept vertex near v, or −1.
func (g *weldGrid) find(v math32.Vec3) int32 {
	found := int32(-1)
	from, to := g.cell(v, -g.distance), g.cell(v, g.distance)
	for x := from[0]; x <= to[0]; x++ {
		for y := from[1]; y <= to[1]; y++ {
			for z := from[2]; z <= to[2]; z++ {
				for i := *g.bucket([3]uint64{x, y, z}) - 1; i >= 0; i = g.next[i] - 1 {
					if (found < 0 || i < found) && math64.Widen(g.kept[i]).Sub(math64.Widen(v)).Len() <= g.distance {
						found = i
					}
				}
			}
		}
	}
	return found
}
