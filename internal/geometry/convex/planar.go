package convex

import (
	"math"

	"github.com/skerry-physics/skerry/internal/geometry/collider"
	"github.com/skerry-physics/skerry/internal/geometry/elementary"
	"github.com/skerry-physics/skerry/internal/geometry/math32"
)

// CollideAcross is Collide for two solids that overlap, and that cannot move along a unit axis. Its normal is the one across that
// axis along which they overlap least. Neither may be a plane.
func CollideAcross(a, b *collider.Convex, pose math32.Pose, axis math32.Vec3, margin float32, scratch *Scratch, out *Manifold) {
	const headings, halvings = 32, 14 // which find it to 1e-5 rad
	var p pair
	p.set(a, b, pose)
	u := widen(axis).perpendicular().unitOr(up)
	v := widen(axis).cross(u)
	near, best, step := proximity{distance: math.Inf(-1)}, 0.0, 2*math.Pi/headings
	try := func(angle float64) {
		sin, cos := elementary.Sincos(angle)
		normal := u.scale(cos).addScaled(v, sin)
		if gap := p.gap(normal); gap > near.distance {
			near.distance, near.normal, best = gap, normal, angle
		}
	}
	for i := range headings {
		try(float64(i) * step)
	}
	for range halvings {
		around := best
		step = float64(step / 2)
		try(around - step)
		try(around + step)
	}
	near.onB = p.b.support(near.normal.neg()).addScaled(near.normal, -float64(b.Radius))
	p.manifoldAround(&near, margin, scratch, out)
}
