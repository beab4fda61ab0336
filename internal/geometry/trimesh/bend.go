package trimesh

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/skerry-physics/skerry/internal/geometry/bvh"
	"github.com/skerry-physics/skerry/internal/geometry/collider"
	"github.com/skerry-physics/skerry/internal/geometry/math32"
	"github.com/skerry-physics/skerry/internal/geometry/math64"
)

const (
	// maxFan is how many of the triangles at one edge count as neighbours. It bounds the work on a hostile mesh.
	maxFan = 16
	// The search for T-junctions looks at searchBase triangles, and searchShare more for each in the mesh. A heap of
	// overlapping triangles would otherwise take quadratic time. The edges that it does not get to stay open.
	searchBase, searchShare = 1 << 22, 32
)

// forSharedEdges visits, in both orders, each pair of triangles that have an edge between the same two vertices.
// Each edge of t is visited from one goroutine.
func (b *builder) forSharedEdges(visit func(t, edge, other, otherEdge int32)) {
	forEqualKeys(3*len(b.triangles), len(b.vertices), func(side int32) [3]int32 {
		corners := &b.triangles[side/3]
		from, to := corners[side%3], corners[(side+1)%3]
		return [3]int32{min(from, to), max(from, to)}
	}, func(sides []int32) {
		for _, side := range sides {
			for _, other := range sides[:min(len(sides), maxFan)] {
				if other != side {
					visit(side/3, side%3, other/3, other%3)
				}
			}
		}
	})
}

// findBends fills in front and back. Where several triangles meet at an edge, each side of a triangle takes the
// first that it would meet by turning about the edge, which is the one with the greatest bend. On a one-sided mesh, one that it would
// meet from behind counts only if there is no other. The buried side of a closed tile would otherwise have the next tile's top for a ceiling.
func (b *builder) findBends(tree *bvh.Tree) {
	b.front = slices.Repeat([][3]float32{{-1, -1, -1}}, len(b.triangles)+1)[:len(b.triangles)] // so that Pad need not copy
	if b.twoSided {
		b.back = slices.Clone(b.front)
	}
	b.hasNeighbour = make([][3]bool, len(b.triangles))
	woundAlike := make([][3]bool, len(b.triangles))
	b.forSharedEdges(func(t, edge, other, otherEdge int32) {
		if b.sliver[t] || b.sliver[other] {
			return
		}
		front, back := b.bends(t, int(edge), other, int(otherEdge))
		if alike := !b.twoSided && front > -1 && b.triangles[t][edge] != b.triangles[other][otherEdge]; alike != woundAlike[t][edge] {
			if !alike {
				return
			}
			woundAlike[t][edge], b.front[t][edge] = true, front
		}
		if b.front[t][edge] = max(b.front[t][edge], front); b.twoSided {
			b.back[t][edge] = max(b.back[t][edge], back)
		}
		b.hasNeighbour[t][edge] = b.hasNeighbour[t][edge] || front > -1
	})
	search := junctionSearch{builder: b, tree: tree, budget: searchBase + searchShare*len(b.triangles)}
	for t := range int32(len(b.triangles)) {
		for edge := range 3 {
			front, back := float32(1), float32(1) // a sliver's neighbours look past it, and own the edge
			if !b.sliver[t] {
				if b.hasNeighbour[t][edge] || search.budget <= 0 {
					continue
				}
				front, back = search.bendsAt(t, edge)
			}
			if b.front[t][edge] = front; b.twoSided {
				b.back[t][edge] = back
			}
		}
	}
	b.markSpurs(b.front)
	b.markSpurs(b.back)
}

// markSpurs puts collider.SpurBend among the bends of one side.
func (b *builder) markSpurs(bends [][3]float32) {
	sharp := make([]bool, len(b.vertices))
	for t := range bends {
		for edge, bend := range bends[t] {
			if bend > -1 && bend < collider.BorderBend {
				sharp[b.triangles[t][edge]], sharp[b.triangles[t][(edge+1)%3]] = true, true
			}
		}
	}
	for t := range bends {
		for edge, bend := range bends[t] {
			if bend == 1 && (sharp[b.triangles[t][edge]] || sharp[b.triangles[t][(edge+1)%3]]) {
				bends[t][edge] = collider.SpurBend
			}
		}
	}
}

// outward returns the unit vector in a triangle's plane that leaves it at right angles to an edge.
func (b *builder) outward(t int32, edge int) math64.Vec {
	return b.corner(t, edge+1).Sub(b.corner(t, edge)).Cross(math64.Widen(b.normals[t])).Unit()
}

// bends compares two triangles that meet along the given edges, whichever way each is wound.
func (b *builder) bends(t int32, edge int, other int32, otherEdge int) (front, back float32) {
	onward := b.outward(other, otherEdge).Scale(-1)
	cosine, rise := onward.Dot(b.outward(t, edge)), onward.Dot(math64.Widen(b.normals[t]))
	// Rounding alone can tilt a narrow triangle by more than a degree.
	if cosine > 0.9 && math.Abs(rise)*float64(min(b.heights[t], b.heights[other])) <= b.noise(t) {
		return 1, 1
	}
	return collider.Bends(float32(cosine), float32(rise))
}

// junctionSearch finds the neighbours of an edge by position, where they do not share its vertices: at T-junctions,
// across hairline cracks and beyond slivers.
type junctionSearch struct {
	*builder
	tree      *bvh.Tree
	budget    int
	nearby    []int32
	stretches []stretch
	levels    []float32
}

// stretch is the part of an edge, in m from its start, along which it has a neighbour.
type stretch struct {
	from, to float64
	bends    [2]float32 // front and back
}

func (s *junctionSearch) bendsAt(t int32, edge int) (front, back float32) {
	start, end := s.corner(t, edge), s.corner(t, edge+1)
	along, length := end.Sub(start).Unit(), end.Sub(start).Len()
	gap := float64(2 * (s.weld + s.noise(t)))
	box := math32.EmptyAABB().Include(start.Narrow()).Include(end.Narrow()).Grow(float32(gap))
	s.nearby, s.stretches = s.tree.Overlapping(box, s.nearby[:0]), s.stretches[:0]
	s.budget -= len(s.nearby)
	for _, other := range s.nearby {
		if other == t || s.sliver[other] {
			continue
		}
		for otherEdge := range 3 {
			p, q := s.corner(other, otherEdge).Sub(start), s.corner(other, otherEdge+1).Sub(start)
			atP, atQ := p.Dot(along), q.Dot(along)
			from, to := max(0, min(atP, atQ)), min(length, max(atP, atQ))
			isClose := func(at float64) bool {
				return p.Add(q.Sub(p).Scale((at-atP)/(atQ-atP))).Cross(along).Len() <= gap
			}
			if to-from > min(gap, length/2) && isClose(from) && isClose(to) {
				front, back := s.bends(t, edge, other, otherEdge)
				s.stretches = append(s.stretches, stretch{from, to, [2]float32{front, back}})
			}
		}
	}
	slices.SortFunc(s.stretches, func(a, b stretch) int { return cmp.Compare(a.from, b.from) })
	return s.covering(0, length, 2*gap), s.covering(1, length, 2*gap)
}

// covering returns the greatest bend on one side such that neighbours with at least that bend line the whole edge.
// An edge that is exposed anywhere has to count as exposed.
func (s *junctionSearch) covering(side int, length, slack float64) float32 {
	s.levels = append(s.levels[:0], -1)
	for _, next := range s.stretches {
		s.levels = append(s.levels, next.bends[side])
	}
	slices.Sort(s.levels)
	tooHigh := sort.Search(len(s.levels), func(i int) bool {
		reached := 0.0
		for _, next := range s.stretches {
			if next.bends[side] >= s.levels[i] && next.from <= reached+slack {
				reached = max(reached, next.to)
			}
		}
		return reached < length-slack
	})
	return s.levels[max(0, tooHigh-1)]
}
