package narrowphase

import (
	"math"

	"github.com/skerry-physics/skerry/internal/cpu"
	"github.com/skerry-physics/skerry/internal/geometry/math32"
	"github.com/skerry-physics/skerry/internal/world/soa"
)

// A group keeps its lowest point, then the one furthest from that, and twice the one that adds the most area. On uneven
// ground those would be at the rim, in the air, and the body would rock. So each length or area is divided by the point's
// height: what counts is how little the body has to tilt to come to rest on it.
const (
	// levelShare is the height that halves a point's worth, as a share of the margin.
	levelShare = 0.03
	// spacing is how far apart two points must be to be worth a constraint each, as a share of the thinner part's size.
	spacing = 0.05
)

// spot is a point of a group, seen along the normal from the lowest one.
type spot struct {
	x, y, weight  float32
	tie           uint32 // from its children; the larger wins
	member, point int32
}

// choice is the best spot so far. Which is best is as good as random, so it is kept without a branch.
type choice struct {
	rank  uint64
	index int
}

// offer returns the better of c and a spot, whose score is positive if it counts. The points of one piece are offered in
// their order, and the first wins.
func (c choice) offer(s *spot, index int, score float32, counts bool) choice {
	return c.or((uint64(math.Float32bits(score))<<32|uint64(s.tie))&-uint64(cpu.OneIf(counts)), index)
}

// or masks the index in, since the compiler would branch for a value that ends up in an address.
func (c choice) or(rank uint64, index int) choice {
	return choice{max(c.rank, rank), c.index ^ (c.index^index)&-cpu.OneIf(rank > c.rank)}
}

// reduce chooses up to four of the points of a group, whose leader is first.
func (w *worker) reduce(group []member) (chosen [4]spot, count int) {
	first, bottom := &chosen[0], choice{}
	for i := range group {
		bottom = bottom.or(uint64(^ordered(group[i].height))<<32|uint64(group[i].tie), i)
	}
	first.member = int32(bottom.index)
	leader, lowest := &w.pieces[group[0].piece], &w.pieces[group[first.member].piece]
	for i := int32(3); i >= 0; i-- {
		first.point += (i - first.point) & -int32(cpu.OneIf(lowest.Heights[i] <= lowest.Height))
	}
	origin, xAxis := lowest.Points[first.point].Core, leader.Normal.Perpendicular()
	yAxis, floor, level := leader.Normal.Cross(xAxis), max(lowest.Height, 0), float32(levelShare*leader.Margin)
	least := float32(spacing * leader.Size)

	// All four points of a piece are written, and the next piece overwrites those that it lacks. That spares a branch.
	spots, end := soa.Resized(w.spots, 4*len(group)), 0
	for i := range group {
		piece, four, tie := &w.pieces[group[i].piece], (*[4]spot)(spots[end:]), group[i].tie
		for j := range four {
			s, from := &four[j], piece.Points[j].Core.Sub(origin)
			above := piece.Heights[j] - floor
			s.x, s.y, s.weight = from.Dot(xAxis), from.Dot(yAxis), level/(float32(0.5*(above+math32.Abs(above)))+level)
			s.tie, s.member, s.point = tie, int32(i), int32(j)
		}
		end += int(piece.Count)
	}
	spots = spots[:end]
	w.spots = spots

	var best choice
	for i := range spots {
		s := &spots[i]
		square := float32(s.x*s.x) + float32(s.y*s.y)
		best = best.offer(s, i, float32(square*s.weight)*s.weight, square > least*least)
	}
	if best.rank == 0 {
		return chosen, 1
	}
	second := spots[best.index]
	chosen[1], best = second, choice{}
	leastArea := float32(0.5*least) * math32.Sqrt(float32(second.x*second.x)+float32(second.y*second.y))
	for i := range spots {
		s := &spots[i]
		area := math32.Abs(second.cross(s))
		best = best.offer(s, i, area*s.weight, area > leastArea)
	}
	if best.rank == 0 {
		return chosen, 2
	}
	third := spots[best.index]
	chosen[2], best = third, choice{}
	if second.cross(&third) < 0 {
		second, third = third, second
	}
	// The areas that a spot spans with the three edges add up to the triangle's own.
	whole := second.cross(&third)
	for i := range spots {
		s := &spots[i]
		u, v := second.cross(s), s.cross(&third)
		beyond := whole - u - v
		area := float32(0.5 * (math32.Abs(u) + math32.Abs(v) + math32.Abs(beyond) - whole)) // the sum of those that are negative
		best = best.offer(s, i, area*s.weight, area > leastArea)
	}
	if best.rank == 0 {
		return chosen, 3
	}
	chosen[3] = spots[best.index]
	return chosen, 4
}

// cross is positive if b lies to the left of s.
func (s *spot) cross(b *spot) float32 { return float32(s.x*b.y) - float32(s.y*b.x) }
