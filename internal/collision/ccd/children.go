package ccd

import (
	"github.com/skerry-physics/skerry/internal/collision/dispatch"
	"github.com/skerry-physics/skerry/internal/cpu"
	"github.com/skerry-physics/skerry/internal/geometry/bvh"
	"github.com/skerry-physics/skerry/internal/geometry/collider"
	"github.com/skerry-physics/skerry/internal/geometry/convex"
	"github.com/skerry-physics/skerry/internal/geometry/math32"
	"github.com/skerry-physics/skerry/internal/world/catalog"
	"github.com/skerry-physics/skerry/internal/world/soa"
)

// The boxes of two bodies say little when one is a mesh or a compound. So kernels go on to sift each part of the mover
// against the children that it passes. Only the two that stay in doubt are swept.

const coursesAtOnce = 64

// sieve is the parts that a worker is sifting.
type sieve struct {
	count   int
	picked  []int32 // the parts of one mover
	parts   [coursesAtOnce / soa.Width]soa.Sweeping
	origins [coursesAtOnce]origin
	courses [coursesAtOnce]soa.Course
	solids  [coursesAtOnce]bvh.Solid

	search    dispatch.Search
	triangles soa.Candidates
	runs      soa.PartRuns
}

// origin is where a course comes from.
type origin struct {
	part        *collider.Part
	theirs      *catalog.Entry
	pair, child int32 // the latter is the part's number in its shape
	doubted     int   // children of the obstacle
}

// queueParts has the parts of a fast body sifted against a static or kinematic one, by the next siftChildren at the latest.
func (s *Sweeper) queueParts(w *worker, pair, mover, obstacle int32) {
	if w.sieve == nil {
		w.sieve = new(sieve)
	}
	v, ours, theirs := w.sieve, s.shapeOf(mover), s.shapeOf(obstacle)
	start := int32(soa.Still)
	if s.Kinematic.Has(obstacle) {
		start = s.startOf(obstacle)
	}
	for _, child := range s.partsInDoubt(v, mover, obstacle, start) {
		block, lane := &v.parts[uint(v.count)/soa.Width], uint(v.count)%soa.Width
		block.Mover[lane], block.Obstacle[lane], block.Part[lane], block.Course[lane] = mover, obstacle, ours.Part(child), int32(v.count)
		block.ObstacleStart[lane] = start
		o := &v.origins[v.count]
		o.part, o.theirs, o.pair, o.child, o.doubted = &ours.Shape.Parts[child], theirs, pair, child, 0
		if v.count++; v.count == coursesAtOnce {
			s.siftChildren(w)
		}
	}
}

// partsInDoubt lists the parts of a mover that are to be sifted. Of many, few come near an obstacle that stands still.
func (s *Sweeper) partsInDoubt(v *sieve, mover, obstacle, start int32) []int32 {
	const coverCost = 24 // parts that are sifted in the time that it takes to bound the triangles near a body
	ours, theirs := s.shapeOf(mover), s.shapeOf(obstacle)
	count := len(ours.Shape.Parts)
	if count <= catalog.ManyParts+coverCost*cpu.OneIf(theirs.Shape.HasTriangles()) {
		return catalog.Counting[:count]
	}
	if v.picked = v.picked[:0]; start != soa.Still {
		for child := range int32(count) {
			v.picked = append(v.picked, child)
		}
		return v.picked
	}
	p, frame := s.travelled(mover), s.Motion.At(obstacle)
	halfway := p.start.In(frame)
	halfway.Rotation = frame.Rotation.Inverse().Mul(p.rotationAt(0.5))
	swing := float32(math32.Min(p.turn.Len()/2, 2) * ours.Radius)
	v.picked = s.Shapes.PartsReaching(theirs, ours, halfway, frame.Rotation.Unrotate(p.translation), swing, v.picked)
	return v.picked
}

func (s *Sweeper) siftChildren(w *worker) {
	v := w.sieve
	if v == nil || v.count == 0 {
		return
	}
	s.Backend.PlaceCourses(v.count, v.parts[:], s.starts, *s.Motion, s.Step, s.Shapes.Parts, v.courses[:], v.solids[:])
	for first, end := 0, 0; first < v.count; first = end {
		theirs := v.origins[first].theirs
		for end = first + 1; end < v.count && v.origins[end].theirs == theirs; {
			end++
		}
		if theirs.Shape.HasTriangles() {
			end = first + v.search.Triangles(s.Backend, theirs.Shape, v.solids[first:end])
			s.siftTriangles(w, theirs.Shape, first)
		}
		for course := first; course < end && len(theirs.Shape.Parts) > 0; course++ {
			bounds := &v.solids[course].Bounds
			w.children = theirs.Shape.PartsNear(math32.AABB{Min: bounds.Min.Add(theirs.Offset), Max: bounds.Max.Add(theirs.Offset)}, w.children[:0])
			for _, child := range w.children {
				if v.runs.Add(int32(course), theirs.Part(child), 1) {
					s.siftParts(w)
				}
			}
		}
	}
	s.siftParts(w)
	clear(v.origins[:v.count])
	v.count = 0
}

// siftTriangles takes those that a search has found for the courses from first on.
func (s *Sweeper) siftTriangles(w *worker, shape *collider.Shape, first int) {
	v := w.sieve
	v.search.Items, v.search.Owners = soa.Padded(v.search.Items), soa.Padded(v.search.Owners)
	for items, owners := v.search.Items, v.search.Owners; len(items) > 0; {
		count := min(len(items), soa.MostCandidates)
		dispatch.LoadCandidates(s.Backend, shape, items[:count], &v.triangles)
		s.Backend.SiftTriangles(count, soa.IDs(owners[:count]), v.triangles[:], v.courses[first:])
		for i, owner := range owners[:count] {
			block, lane, course := &v.triangles[uint(i)/soa.Width], i%soa.Width, uint(first)+uint(owner)
			if block.Clearance[lane] <= 0 && !v.clearsAsHull(course, block, lane) {
				s.doubtCourse(w, course, int32(len(shape.Parts))+items[i])
			}
		}
		items, owners = items[count:], owners[count:]
	}
}

// clearsAsHull tries a triangle's plane again with a hull's own corners. The kernel knows only the box and the ball about them.
func (v *sieve) clearsAsHull(course uint, block *soa.Candidate, lane int) bool {
	c, hull := &v.courses[course], &v.origins[course].part.Convex
	if hull.Kind != collider.Hull {
		return false
	}
	corner := block.Corners.At(0, lane)
	up := block.Corners.At(1, lane).Sub(corner).Cross(block.Corners.At(2, lane).Sub(corner)).UnitOr(math32.Vec3{})
	from, to := c.From.Sub(corner).Dot(up), c.To.Sub(corner).Dot(up)
	if from < 0 {
		from, to, up = -from, -to, up.Neg()
	}
	return up != math32.Vec3{} && to-convex.Extent(hull, c.ToTurn.Unrotate(up.Neg()))-c.Dip > c.Needed &&
		from-convex.Extent(hull, c.FromTurn.Unrotate(up.Neg()))-c.Dip > c.Needed
}

func (s *Sweeper) siftParts(w *worker) {
	v := w.sieve
	s.Backend.SiftParts(v.runs.Count, v.runs.Blocks[:], v.courses[:], s.Shapes.Parts)
	for i := range uint(v.runs.Count) {
		if block, lane := &v.runs.Blocks[i/soa.Width], i%soa.Width; block.Near[lane] != 0 {
			course := uint(block.Probe[lane])
			o := &v.origins[course]
			if child := block.First[lane] - o.theirs.Part(0); !s.clearsAlongContact(&v.courses[course], o, child) {
				s.doubtCourse(w, course, child)
			}
		}
	}
	v.runs.Count = 0
}

// clearsAlongContact tries the normal that the narrowphase found for two parts, with their own corners: first as it lies, and
// then as it turns with the part, which may be tipping over the child. The bounds are those of the kernel SiftParts.
func (s *Sweeper) clearsAlongContact(c *soa.Course, o *origin, child int32) bool {
	part := &o.theirs.Shape.Parts[child]
	normal, known := s.narrow.NormalBetween(o.pair, child, o.child)
	if !known || part.Kind == collider.Plane {
		return false
	}
	theirs, ours, centre := part.Meeting(o.part), o.part.Meeting(part), part.Pose.Position.Sub(o.theirs.Offset)
	top := func(up math32.Vec3) float32 { return convex.Extent(&theirs, part.Pose.Rotation.Unrotate(up)) }
	from, to, down := c.From.Sub(centre), c.To.Sub(centre), c.FromTurn.Unrotate(normal.Neg())
	distance, level, drop := from.Len()+part.Outer, top(normal), convex.Extent(&ours, down)
	needed := c.Needed + part.Radius + float32(0x1p-20*(centre.Len()+distance))
	start := from.Dot(normal) - drop - level
	if start-c.Dip > needed && to.Dot(normal)-convex.Extent(&ours, c.ToTurn.Unrotate(normal.Neg()))-level-c.Dip > needed {
		return true
	}
	turned, bend := c.ToTurn.Rotate(down.Neg()), c.Bend+float32(c.Angle*c.Angle*distance*(soa.Easing/8))
	return start-bend > needed && to.Dot(turned)-drop-top(turned)-bend > needed
}

// mostDoubted is the number of children past which a part is better cast through the obstacle's tree, nearest first.
const mostDoubted = 8

func (s *Sweeper) doubtCourse(w *worker, course uint, child int32) {
	v := w.sieve
	o := &v.origins[course]
	if o.doubted++; o.doubted > mostDoubted+1 {
		return
	} else if o.doubted > mostDoubted {
		child = anyChild
	}
	block, lane := &v.parts[course/soa.Width], course%soa.Width
	s.addDoubt(w, block.Mover[lane], doubt{obstacle: block.Obstacle[lane], part: o.child, child: child})
}
