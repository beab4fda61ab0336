package convex

import (
	"math"

	"github.com/skerry-physics/skerry/internal/collider"
)

// probeTilt is the angle, in radians, from the normal at which a custom solid is probed for corners.
const probeTilt = 0.05

// ofCustom finds a flat side or straight edge from the support function alone. As the direction tilts, the support
// point of a smooth surface creeps, while that of a flat one jumps to a corner and stays there. Only corners count:
// points beside the lowest one of a round solid would stop it from rolling.
func (f *feature) ofCustom(c *collider.Convex, d vec) {
	top := support(c, d)
	// The probes avoid the solid's axes, along which whole edges tend to tie.
	u := d.perpendicular()
	u = u.scale(0.96).addScaled(d.cross(u), 0.28)
	v := d.cross(u)
	creep := 0.0 // the square of the furthest that a corner moved
	for _, turn := range &octagon {
		aside := u.scale(turn[0]).addScaled(v, turn[1])
		corner := support(c, d.addScaled(aside, probeTilt))
		moved := support(c, d.addScaled(aside, 2*probeTilt)).sub(corner).square()
		if 8*moved > corner.sub(top).square() {
			corner, moved = top, 0
		}
		creep = max(creep, moved)
		if count := len(f.points); count == 0 || corner != f.points[count-1] && corner != f.points[0] {
			f.points = append(f.points, corner)
		}
	}

	var area, length vec
	highest := f.points[0]
	for i, point := range f.points[1:] {
		spoke := point.sub(f.points[0])
		area = area.add(f.points[i].sub(f.points[0]).cross(spoke))
		if spoke.square() > length.square() {
			length = spoke
		}
		if point.dot(d) > highest.dot(d) {
			highest = point
		}
	}
	switch span := length.len(); {
	case span == 0:
		f.setPoint(top)
	case area.dot(d) <= span*(float64(6*math.Sqrt(creep))+float64(level*span)):
		// It is no wider than its corners creep: an edge, or the side of something like a cylinder.
		from, to := f.points[0], f.points[0].add(length)
		for range 3 {
			along := to.sub(from).across(d).unitOr(u)
			from, to = support(c, d.addScaled(along, -probeTilt)), support(c, d.addScaled(along, probeTilt))
		}
		f.setSegment(from, to, d)
	default:
		if f.setPolygon(area.unitOr(d), d); f.outline == polygon {
			f.outline, f.anchor = probed, highest
		}
	}
}
