package convex

import (
	"math"

	"github.com/skerry-physics/skerry/internal/geometry/collider"
	"github.com/skerry-physics/skerry/internal/geometry/math32"
)

// CollideFacet finds the manifold of one triangle of a mesh with b, such that b feels no bump at the mesh's inner
// edges: a normal that leans out over an edge further than the surface bends there gives way to the triangle's own,
// and then only the part of b that is over the triangle makes points.
//
// There are no points if b's origin is behind the triangle, or the triangle has no area. Gap is along Normal as
// always, so it can be negative when Count is 0.
func CollideFacet(f *collider.Facet, b *collider.Convex, pose math32.Pose, margin float32, scratch *Scratch, out *Manifold) {
	scratch.triangle.Kind, scratch.triangle.Corners = collider.Triangle, f.Corners
	var p pair
	p.set(&scratch.triangle, b, pose)

	first := widen(f.Corners[0])
	area := widen(f.Corners[1]).sub(first).cross(widen(f.Corners[2]).sub(first))
	front := area.unitOr(up)
	*out = Manifold{Normal: front.narrow(), Gap: float32(p.gap(front))}
	if !(out.Gap < margin) || area.square() <= tiny || p.b.position.sub(first).dot(front) < 0 {
		return
	}

	if min(f.Bend[0], f.Bend[1], f.Bend[2]) < 1 {
		near := p.closest(scratch)
		square := near.normal.dot(front) > 1-level*level/2
		if square {
			near.normal = front
		}
		if square || !(float32(near.distance) < margin) || bendAllows(f, front, near.normal) {
			p.manifoldAround(&near, margin, scratch, out)
			return
		}
	}
	// The overhang closes the crack between the prisms of two triangles that are only nearly in one plane.
	p.findContacts(front, float64(roundSlack/2*float64(b.Radius+b.Disc)), scratch)
	p.reduce(scratch.contacts, front, margin, out)
}

// bendAllows reports whether normal could be one of the mesh's at the edge or corner of the triangle that faces it.
func bendAllows(f *collider.Facet, front, normal vec) bool {
	rise := normal.dot(front)
	if rise < level*level/2-1 {
		return false
	}
	top := int32(furthest(f.Corners[:], normal))
	aside := normal.across(front).len()
	allowed := true
	for _, i := range [2]int32{top, following[following[top]]} {
		along := widen(f.Corners[following[i]]).sub(widen(f.Corners[i])).unitOr(vec{})
		lean := normal.dot(along.cross(front))
		if lean <= 0 {
			continue
		}
		cosine := float64(f.Bend[i])
		sine := math.Sqrt(max(0, 1-float64(cosine*cosine)))
		// This is the sine of the angle by which the normal leans further than the neighbour's does.
		within := float64(lean*cosine)-float64(rise*sine) <= float64(level*sine)
		if math.Abs(normal.dot(along)) <= level*aside {
			return within // the whole edge faces the normal, so the other has no say
		}
		allowed = allowed && (within || lean <= roundoff)
	}
	return allowed
}
