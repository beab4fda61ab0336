package ccd

import (
	"github.com/skerry-physics/skerry/internal/collision/dispatch"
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
	count    int
	parts    [coursesAtOnce / soa.Width]soa.Sweeping
	children [coursesAtOnce]int32
	doubted  [coursesAtOnce]int              // children of the obstacles
	shapes   [coursesAtOnce]*catalog.Entry   // of the obstacles
	hulls    [coursesAtOnce]*collider.Convex // of the parts that are one
	courses  [coursesAtOnce]soa.Course
	solids   [coursesAtOnce]bvh.Solid

	search    dispatch.Search
	triangles soa.Candidates
	runs      soa.PartRuns
}

// queueParts has the parts of a fast body sifted against a static one, by the next siftChildren at the latest.
func (s *Sweeper) queueParts(w *worker, mover, obstacle int32) {
	if w.sieve == nil {
		w.sieve = new(sieve)
	}
	v, ours, theirs := w.sieve, s.shapeOf(mover), s.shapeOf(obstacle)
	for child := range int32(len(ours.Shape.Parts)) {
		block, lane := &v.parts[uint(v.count)/soa.Width], uint(v.count)%soa.Width
		block.Mover[lane], block.Obstacle[lane], block.Part[lane], block.Course[lane] = mover, obstacle, ours.Part(child), int32(v.count)
		v.children[v.count], v.shapes[v.count], v.doubted[v.count] = child, theirs, 0
		if part := &ours.Shape.Parts[child]; part.Kind == collider.Hull {
			v.hulls[v.count] = &part.Convex
		}
		if v.count++; v.count == coursesAtOnce {
			s.siftChildren(w)
		}
	}
}

func (s *Sweeper) siftChildren(w *worker) {
	v := w.sieve
	if v == nil || v.count == 0 {
		return
	}
	s.Backend.PlaceCourses(v.count, v.parts[:], s.starts, *s.Motion, s.Step, s.Shapes.Parts, v.courses[:], v.solids[:])
	for first, end := 0, 0; first < v.count; first = end {
		theirs := v.shapes[first]
		for end = first + 1; end < v.count && v.shapes[end] == theirs; {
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
	clear(v.shapes[:v.count])
	clear(v.hulls[:v.count])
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
	c, hull := &v.courses[course], v.hulls[course]
	if hull == nil {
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
			s.doubtCourse(w, course, block.First[lane]-v.shapes[course].Part(0))
		}
	}
	v.runs.Count = 0
}

// mostDoubted is the number of children past which a part is better cast through the obstacle's tree, nearest first.
const mostDoubted = 8

func (s *Sweeper) doubtCourse(w *worker, course uint, child int32) {
	v := w.sieve
	if v.doubted[course]++; v.doubted[course] > mostDoubted+1 {
		return
	} else if v.doubted[course] > mostDoubted {
		child = anyChild
	}
	block, lane := &v.parts[course/soa.Width], course%soa.Width
	s.addDoubt(w, block.Mover[lane], doubt{obstacle: block.Obstacle[lane], part: v.children[course], child: child})
}
