package character

import (
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/skerry-physics/skerry/core"
	"github.com/skerry-physics/skerry/internal/geometry/collider"
	"github.com/skerry-physics/skerry/internal/geometry/convex"
	"github.com/skerry-physics/skerry/internal/geometry/math32"
)

// surroundings is the convex parts and triangles near a character. They are gathered once a tick, and every move is
// tested against those alone. Its frame has the feet at the origin when the tick begins, and +Y up. A position is that
// of the feet.
type surroundings struct {
	figure
	outline
	world  *core.World
	self   core.BodyID
	origin mgl64.Vec3
	dt     float32
	reach  float32 // m within which a dynamic body may matter to the solver in the next tick

	covered   math32.AABB // the positions for which nothing is missing
	bodies    []body      // a second gathering adds to these, so that earlier hits keep theirs
	obstacles []obstacle
	dynamic   bool // some body is
	driven    bool // likewise
	press     press

	neighbours []core.Neighbour
	children   []int32
	triangle   collider.Convex
	convex     convex.Scratch
}

// role says how a body meets a character.
type role uint8

const (
	fixed  role = iota // static, or kinematic and still
	driven             // kinematic and moving
	loose              // dynamic, so the solver keeps it out of the character's body
	guided             // another character
)

type body struct {
	id                      core.BodyID
	role                    role
	asleep, kinematic       bool
	debris                  bool // loose, and so light that the character could shoot it away
	shape                   *collider.Shape
	position                mgl64.Vec3  // in the world
	rotation                math32.Quat // likewise
	centre, linear, angular math32.Vec3
}

func (b *body) velocityAt(point math32.Vec3) math32.Vec3 {
	return b.linear.Add(b.angular.Cross(point.Sub(b.centre)))
}

type obstacle struct {
	// The distance to a convex solid is a convex function of the position, so it is nowhere less than its tangent plane
	// at the last measurement: slope·position + offset. Most moves need no more than that.
	slope  math32.Vec3
	offset float32

	owner, child int32
	oneSided     bool // a triangle that is not there for a character whose middle is behind it
	dropped      bool // by the contact callback

	corners [3]math32.Vec3
	face    math32.Vec3
	solid   *collider.Convex // nil for a triangle
	pose    math32.Pose
}

func (o *obstacle) least(feet math32.Vec3) float32 { return o.slope.Dot(feet) + o.offset }

// hit is where the character is nearest to an obstacle.
type hit struct {
	owner, child  int32
	distance      float32 // m between the surfaces
	point, normal math32.Vec3
}

func (s *surroundings) begin(c *Character, body *collider.Shape, w *core.World, dt float32) {
	s.figure, s.world, s.self, s.origin, s.dt = c.figure, w, c.Body(), c.now().Position, dt
	s.reach = float32(c.Pace.Len()*dt) + float32(3*s.skin)
	s.covered, s.bodies, s.obstacles, s.dynamic = math32.EmptyAABB(), s.bodies[:0], s.obstacles[:0], false
	s.driven, s.press.body = false, core.BodyID{}
	s.takeOutline(c, body)
}

// The matrix is too large for registers, so these three read it in place.

func (s *surroundings) local(v math32.Vec3) math32.Vec3 {
	return math32.V(s.axes.X.Dot(v), s.axes.Y.Dot(v), s.axes.Z.Dot(v))
}
func (s *surroundings) global(v math32.Vec3) math32.Vec3 { return turned(&s.axes, v) }

func turned(m *math32.Mat3, v math32.Vec3) math32.Vec3 {
	return m.X.Scale(v.X).AddScaled(m.Y, v.Y).AddScaled(m.Z, v.Z)
}

func (s *surroundings) place(p math32.Vec3) mgl64.Vec3 { return moved(&s.origin, s.global(p)) }

func moved(p *mgl64.Vec3, by math32.Vec3) mgl64.Vec3 {
	return mgl64.Vec3{p[0] + float64(by.X), p[1] + float64(by.Y), p[2] + float64(by.Z)}
}

func between(from, to *mgl64.Vec3) math32.Vec3 {
	return math32.V(float32(to[0]-from[0]), float32(to[1]-from[1]), float32(to[2]-from[2]))
}

func (s *surroundings) middle(feet math32.Vec3) math32.Vec3 {
	return math32.Vec3{X: feet.X, Y: feet.Y + float32(s.height/2), Z: feet.Z}
}

// cover makes sure that nothing is missing for the positions in a box.
func (s *surroundings) cover(box math32.AABB) {
	if in := &s.covered; !(box.Min.X >= in.Min.X && box.Min.Y >= in.Min.Y && box.Min.Z >= in.Min.Z && box.Max.X <= in.Max.X && box.Max.Y <= in.Max.Y && box.Max.Z <= in.Max.Z) {
		all := in.Union(box)
		if len(s.bodies) > 0 { // a move that was not foreseen is seldom the last
			all = all.Grow(float32(s.radius / 2))
		}
		s.gather(all)
	}
}

func (s *surroundings) gather(positions math32.AABB) {
	s.covered, s.obstacles = positions, s.obstacles[:0]
	box := math32.AABB{Min: positions.Min.Sub(math32.V(s.girth, 0, s.girth)), Max: positions.Max.Add(math32.V(s.girth, s.height, s.girth))}.Grow(float32(4 * s.gap))
	centre, half := s.global(box.Centre()), s.axes.Abs().Apply(box.Half().Add(math32.Splat(s.reach)))
	s.neighbours, _ = s.world.Neighbours(s.self, moved(&s.origin, centre.Sub(half)), moved(&s.origin, centre.Add(half)), s.neighbours[:0])
	for i := range s.neighbours {
		s.gatherFrom(&s.neighbours[i], box)
	}
}

func (s *surroundings) gatherFrom(n *core.Neighbour, box math32.AABB) {
	owner := int32(len(s.bodies))
	s.bodies = append(s.bodies, body{})
	b := &s.bodies[owner]
	b.id, b.asleep, b.shape, b.position, b.rotation = n.Body, n.Asleep, colliderOf(n.Shape), n.Position, math32.NarrowQuat(n.Rotation)
	if n.Motion != core.Static {
		b.centre, b.linear, b.angular = s.local(between(&s.origin, &n.Centre)), s.local(math32.Narrow(n.LinearVelocity)), s.local(math32.Narrow(n.AngularVelocity))
	}
	switch {
	case n.Guided:
		b.role, box = guided, box.Grow(s.reach)
	case n.Motion == core.Dynamic:
		b.role, b.debris, box = loose, n.Mass < s.light, box.Grow(s.reach)
	case b.linear != math32.Vec3{} || b.angular != math32.Vec3{}:
		way := b.velocityAt(s.middle(math32.Vec3{})).Scale(s.dt) // a part may have gone right past
		b.role, box = driven, box.Union(math32.AABB{Min: box.Min.Add(way), Max: box.Max.Add(way)})
	}
	s.dynamic, s.driven, b.kinematic = s.dynamic || b.role >= loose, s.driven || b.role == driven, n.Motion == core.Kinematic

	origin, turn := b.rotation.Unrotate(between(&n.Position, &s.origin)), s.upright.Inverse().Mul(b.rotation)
	matrix := turn.Matrix()
	s.children = b.shape.Overlapping(math32.AABBAround(origin.Add(matrix.ApplyTransposed(box.Centre())), matrix.Abs().ApplyTransposed(box.Half())), s.children[:0])
	for _, child := range s.children {
		s.obstacles = append(s.obstacles, obstacle{})
		o := &s.obstacles[len(s.obstacles)-1]
		if o.owner, o.child = owner, child; int(child) < len(b.shape.Parts) {
			part := &b.shape.Parts[child]
			o.solid, o.pose, o.offset = &part.Convex, math32.Pose{Position: turned(&matrix, part.Pose.Position.Sub(origin)), Rotation: turn.Mul(part.Pose.Rotation)}, -math.MaxFloat32
			continue
		}
		if mesh := b.shape.Mesh; mesh != nil { // which spares three copies
			for i, vertex := range &mesh.Triangles[int(child)-len(b.shape.Parts)] {
				o.corners[i] = turned(&matrix, mesh.Vertices[vertex].Sub(origin))
			}
		} else {
			for i, corner := range b.shape.Corners(child) {
				o.corners[i] = turned(&matrix, corner.Sub(origin))
			}
		}
		s.prepareTriangle(o, b.shape.TwoSided(child))
	}
}

// prepareTriangle starts a triangle off with its own plane, which settles every move along flat ground.
func (s *surroundings) prepareTriangle(o *obstacle, twoSided bool) {
	c := &o.corners
	o.face, o.oneSided = c[1].Sub(c[0]).Cross(c[2].Sub(c[0])).UnitOr(math32.Vec3{}), !twoSided
	if twoSided && s.behind(o, math32.Vec3{}) {
		c[1], c[2], o.face = c[2], c[1], o.face.Neg()
	}
	o.slope, o.offset, o.dropped = o.face, o.face.Dot(s.middle(math32.Vec3{}).Sub(c[0]))-s.extent(o.face.Neg()), o.face == math32.Vec3{}
}

func (s *surroundings) behind(o *obstacle, feet math32.Vec3) bool {
	return o.face.Dot(s.middle(feet).Sub(o.corners[0])) < 0
}

func (s *surroundings) absent(o *obstacle, feet math32.Vec3) bool {
	return o.dropped || o.oneSided && s.behind(o, feet) && !s.presses(o)
}

// measure finds where the character is nearest to an obstacle, or deepest in it.
func (s *surroundings) measure(o *obstacle, feet math32.Vec3, h *hit) {
	h.owner, h.child = o.owner, o.child
	line := spine{math32.Vec3{X: feet.X, Y: feet.Y + s.radius, Z: feet.Z}, float32(2 * s.own.Half.Y)}
	switch {
	case !s.round || o.solid != nil && o.solid.Kind > collider.Capsule:
		s.measureSolid(o, feet, h)
	case o.solid == nil:
		h.distance, h.point, h.normal = line.nearestOnTriangle(&o.corners, o.face)
		h.distance -= s.radius
	default:
		axis := o.pose.Rotation.Rotate(math32.Vec3{Y: o.solid.Half.Y})
		point := line.nearestOnSegment(o.pose.Position.Sub(axis), o.pose.Position.Add(axis))
		way := line.towards(point)
		h.normal = way.UnitOr(s.awayFrom(&s.bodies[o.owner]))
		h.distance, h.point = way.Len()-o.solid.Radius-s.radius, point.AddScaled(h.normal, o.solid.Radius)
	}
	o.slope, o.offset = h.normal, h.distance-h.normal.Dot(feet)
	if s.press.body != (core.BodyID{}) && s.presses(o) {
		s.measurePress(o, feet, h)
	}
}

// within measures an obstacle, unless it is further than reach.
func (s *surroundings) within(o *obstacle, feet math32.Vec3, reach float32, h *hit) bool {
	if o.least(feet) >= reach || s.absent(o, feet) {
		return false
	}
	s.measure(o, feet, h)
	return h.distance < reach && s.kept(o, h)
}

// kept asks the contact callback, if there is one.
func (s *surroundings) kept(o *obstacle, h *hit) bool {
	o.dropped = s.world.HasContactCallback() && s.respond(h).Drop
	return !o.dropped
}

func (s *surroundings) respond(h *hit) core.ContactResponse {
	b := &s.bodies[h.owner]
	child, triangle := b.shape.Source(h.child)
	described := core.Hit{
		Body: b.id, Child: int(child), Triangle: int(triangle), Distance: float64(h.distance), Point: s.place(h.point), Normal: math32.Widen(s.global(h.normal)), Friction: -1,
	}
	if own := b.shape.MaterialOf(h.child); own != nil {
		described.Friction = float64(own.Friction)
	}
	return s.world.Respond(s.self, described)
}

// castSteps bounds a cast. A glancing one, the slowest, halves its distance each time.
const castSteps = 16

// cast returns the share of a way, if that is under limit, at which the character is a gap from an obstacle that it would
// otherwise come within half a gap of. Newton's method reaches the first root of a convex function from below.
func (s *surroundings) cast(o *obstacle, from, way math32.Vec3, limit float32, h *hit) (share float32, ok bool) {
	start, closing, clear := o.least(from), -o.slope.Dot(way), float32(s.gap/2)
	if start >= clear && start-closing >= clear || s.absent(o, from) {
		return 0, false
	}
	if start > s.gap {
		share = (start - s.gap) / closing
	}
	slight := float32(grazing * way.Len())
	for step := 0; share < limit; step++ {
		s.measure(o, from.AddScaled(way, share), h)
		closing = -h.normal.Dot(way)
		if !(closing > slight) || h.distance-float32(closing*(1-share)) >= clear {
			break
		}
		if h.distance <= float32(1.1*s.gap) || step == castSteps {
			return share, s.kept(o, h)
		}
		share += (h.distance - s.gap) / closing
	}
	return 0, false
}

// surfaceBelow casts a short ray down from a point, and returns the normal of what it meets.
func (s *surroundings) surfaceBelow(from math32.Vec3, length float32) (normal math32.Vec3, found bool) {
	down := math32.Vec3{Y: -1}
	for i := range s.obstacles {
		var t float32
		var n math32.Vec3
		var met bool
		switch o := &s.obstacles[i]; {
		case o.dropped:
		case o.solid == nil:
			t, n, met = convex.RayTriangle(&o.corners, from, down, length, !o.oneSided)
		default:
			t, n, met = convex.Ray(o.solid, o.pose.Unapply(from), o.pose.Rotation.Unrotate(down), length)
			n = o.pose.Rotation.Rotate(n)
		}
		if met {
			length, normal, found = t, n, t > 0
		}
	}
	return normal, found
}
