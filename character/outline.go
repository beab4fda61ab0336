package character

import (
	"fmt"

	"github.com/skerry-physics/skerry/core"
	"github.com/skerry-physics/skerry/internal/geometry/collider"
	"github.com/skerry-physics/skerry/internal/geometry/convex"
	"github.com/skerry-physics/skerry/internal/geometry/math32"
	"github.com/skerry-physics/skerry/shape"
)

// outline is the solid that a character moves as, in the frame of its surroundings. A capsule or a cylinder is a little
// fatter than its body. A shape of the user's is its body's, so the world saves it, and has the skin as a margin.
type outline struct {
	own    collider.Convex
	pose   math32.Pose // of own, from the character's middle
	margin float32     // m
	round  bool        // it is a capsule, which has closed forms
	girth  float32     // m from its axis that it stays within
}

func colliderOf(s *shape.Shape) *collider.Shape { return collider.Of((*collider.Handle)(s)) }

func isConvex(s *collider.Shape) bool { return s != nil && s.Kind <= collider.Custom }

// takeShape sets the sizes that follow from a shape.
func (s *settings) takeShape(given *shape.Shape) error {
	solid := colliderOf(given)
	switch {
	case s.Radius != 0 || s.Height != 0 || s.Cylinder:
		return fmt.Errorf("%w: a character with a shape takes no radius, height or cylinder", core.ErrInvalid)
	case solid == nil:
		return fmt.Errorf("%w: the character's shape is empty", core.ErrInvalid)
	case !isConvex(solid):
		return fmt.Errorf("%w: the character's shape is a %v, and has to be one convex solid", core.ErrInvalid, given.Kind())
	}
	part, low, high := &solid.Parts[0], solid.Bounds.Min.Y, solid.Bounds.Max.Y
	middle := math32.Pose{Position: part.Pose.Unapply(math32.Vec3{Y: (low + high) / 2}), Rotation: math32.Identity()}
	inner := -convex.Closest(&part.Convex, &collider.Convex{Kind: collider.Sphere}, middle, new(convex.Scratch)).Distance
	if !(inner > 0) {
		return fmt.Errorf("%w: the character's shape has to hold its own Y axis at half its height", core.ErrInvalid)
	}
	s.Radius, s.Volume = float64(inner), solid.Volume
	skin := float64(skinShare * s.Radius)
	s.Height, s.Origin = float64(high-low)+skin+skin, skin-float64(low)
	return nil
}

// takeOutline is for a character whose body has a shape, which counts only if that is the user's.
func (s *surroundings) takeOutline(c *Character, body *collider.Shape) {
	own := &s.own
	s.pose, s.margin, s.round, s.girth = math32.Pose{Rotation: math32.Identity()}, 0, false, s.radius
	switch {
	case isConvex(body):
		part, turn := &body.Parts[0], s.upright.Inverse().Mul(c.now().Rotation)
		*own, s.margin = part.Convex, s.skin
		s.pose = math32.Pose{Position: math32.Vec3{Y: s.lift - float32(s.height/2)}, Rotation: turn}.Mul(part.Pose)
		s.girth = flat(body.Bounds.Min.Abs().Max(body.Bounds.Max.Abs())).Len() + s.skin
	case s.cylinder:
		own.Kind, own.Radius, own.Disc, own.Half = collider.Cylinder, 0, s.radius, math32.Vec3{Y: s.height / 2}
	default: // also if the body has since been given a shape that will not do
		own.Kind, own.Radius, own.Disc, own.Half, s.round = collider.Capsule, s.radius, 0, math32.Vec3{Y: float32(s.height/2) - s.radius}, true
	}
}

// extent returns how far the outline reaches from the character's middle along a unit vector.
func (o *outline) extent(along math32.Vec3) float32 {
	if o.round {
		return float32(math32.Abs(along.Y)*o.own.Half.Y) + o.own.Radius
	}
	return o.extentOfSolid(along)
}

func (o *outline) extentOfSolid(along math32.Vec3) float32 {
	return reach(&o.own, &o.pose, along) + o.margin
}

// reach returns how far a solid reaches along a unit vector.
func reach(solid *collider.Convex, pose *math32.Pose, along math32.Vec3) float32 {
	return along.Dot(pose.Position) + convex.Extent(solid, pose.Rotation.Unrotate(along)) + solid.Radius
}

// measureSolid is [surroundings.measure] where there is no closed form.
func (s *surroundings) measureSolid(o *obstacle, feet math32.Vec3, h *hit) {
	pose := math32.Pose{Position: s.middle(feet).Add(s.pose.Position), Rotation: s.pose.Rotation}
	if o.solid == nil {
		s.triangle.Kind, s.triangle.Corners = collider.Triangle, o.corners
		near := convex.Closest(&s.triangle, &s.own, pose, &s.convex)
		h.distance, h.point, h.normal = near.Distance-s.margin, near.OnA, near.Normal
		if near.Distance < -s.skin { // the shortest way out of one triangle of a wall may be up it
			if h.normal = o.face; s.behind(o, feet) {
				h.normal = o.face.Neg()
			}
			h.distance = s.clearance(o, feet, h.normal)
		}
		return
	}
	pose = math32.Pose{Position: o.pose.Unapply(pose.Position), Rotation: o.pose.Rotation.Inverse().Mul(pose.Rotation)}
	near := convex.Closest(o.solid, &s.own, pose, &s.convex)
	h.distance, h.point, h.normal = near.Distance-s.margin, o.pose.Apply(near.OnA), o.pose.Rotation.Rotate(near.Normal)
	if b := &s.bodies[o.owner]; b.role == guided && h.distance < -s.radius {
		// Two characters in one place part sideways, or each could climb out of the other for ever.
		h.normal = s.awayFrom(b)
		if way := flat(feet.Sub(s.local(between(&s.origin, &b.position)))); way.Len() > s.gap {
			h.normal = way.UnitOr(way)
		}
		h.distance = s.clearance(o, feet, h.normal)
	}
}

// clearance returns the m between an obstacle and the character along a unit vector, which is negative for an overlap.
func (s *surroundings) clearance(o *obstacle, feet, along math32.Vec3) float32 {
	return along.Dot(s.middle(feet)) - s.extent(along.Neg()) - o.front(along)
}

// awayFrom returns the way in which to leave a character that is in the very same place, which chooses the opposite one.
func (s *surroundings) awayFrom(b *body) math32.Vec3 {
	if s.self.Uint64() < b.id.Uint64() {
		return math32.Vec3{X: -1}
	}
	return math32.Vec3{X: 1}
}
