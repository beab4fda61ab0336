package collider

import "github.com/skerry-physics/skerry/internal/geometry/math32"

// Cover returns a box that holds all of the shape that is within a window, and whether there may be any. Triangles are bounded
// to about the window's own size. It may overwrite scratch.
func (s *Shape) Cover(window math32.AABB, scratch *[]int32) (all math32.AABB, found bool) {
	all = math32.EmptyAABB()
	if s.Grid != nil {
		all = s.Grid.cover(window)
	} else if s.Mesh != nil {
		all = s.Mesh.Tree.Cover(window, window.Max.Sub(window.Min).Dot(math32.Splat(0.75)))
	}
	*scratch = s.PartsNear(window, (*scratch)[:0]) // exactly, since a tree that has been edited is not the one that a snapshot gives
	for _, part := range *scratch {
		all = all.Union(s.Parts[part].Bounds)
	}
	all = math32.AABB{Min: all.Min.Max(window.Min), Max: all.Max.Min(window.Max)}
	return all, all.Overlaps(all)
}

// cover returns the window with the range of heights under it, from a few blocks each way.
func (g *HeightGrid) cover(window math32.AABB) math32.AABB {
	if !window.Overlaps(g.bounds) {
		return math32.EmptyAABB()
	}
	heights := g.heightsOver(g.cellsUnder(&window))
	window.Min.Y, window.Max.Y = heights.low, heights.high
	return window
}
