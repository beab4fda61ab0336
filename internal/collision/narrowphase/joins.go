package narrowphase

import (
	"github.com/skerry-physics/skerry/internal/geometry/collider"
	"github.com/skerry-physics/skerry/internal/geometry/convex"
	"github.com/skerry-physics/skerry/internal/geometry/math32"
	"github.com/skerry-physics/skerry/internal/world/state"
)

// This file looks for the ground that seams.go asks about, with a short ray. Only whether there is any counts, so the order of a tree does not.

// join is a point on the rim of a face, at which a contact is about to begin.
type join struct {
	point, up, outward math32.Vec3 // the latter two are the face's normal, and the way over the rim
	lean               float32     // of the contact's normal, along outward. Ground has to lean less to hide it.
}

func (j join) moved(by math32.Pose) join {
	return join{by.Apply(j.point), by.Rotation.Rotate(j.up), by.Rotation.Rotate(j.outward), j.lean}
}

// isAtJoin reports whether B, which is at some height over a face, meets its rim where other ground hides that.
func (o *onset) isAtJoin(f plane, outward math32.Vec3, height float32) bool {
	const slightLean = 0.005 // rad by which a normal may lean past that of the ground
	// B is at the rim if its points are. One that is still above the face may have been moved on to below that.
	middle, least := o.pointsOnA(f)
	if math32.Max(least, height) < -o.reach {
		return false
	}
	if short := o.rimOf(f, outward).Sub(middle).Dot(outward); short > 0 && short < o.reach { // points are not exactly on it
		middle = middle.AddScaled(outward, short)
	}
	return o.groundGoesOn(join{middle.AddScaled(f.normal, -f.heightOf(middle)), f.normal, outward, o.normal.Dot(outward) - slightLean})
}

// rimOf returns the point of a face that is furthest in a direction along it.
func (o *onset) rimOf(f plane, direction math32.Vec3) math32.Vec3 {
	const onFace = 64 // so much more does height count
	a := &collider.Convex{Kind: collider.Triangle}
	if parts := o.shapeOf(o.link.A).Shape.Parts; int(o.link.ChildA) < len(parts) {
		a = &parts[o.link.ChildA].Convex
	} else {
		a.Corners = [3]math32.Vec3{o.pair.Corners.At(0, o.lane), o.pair.Corners.At(1, o.lane), o.pair.Corners.At(2, o.lane)}
	}
	return convex.Support(a, direction.AddScaled(f.normal, onFace))
}

// pointsOnA returns the mean of those that touch first, and the least height of any over a face.
func (o *onset) pointsOnA(f plane) (middle math32.Vec3, least float32) {
	points, nearest, count := o.pair.Points[:min(int(o.pair.Count[o.lane]), len(o.pair.Points))], float32(state.Absent), float32(0)
	for i := range points {
		nearest = math32.Min(nearest, points[i].Separation[o.lane])
	}
	for i := range points {
		separation := points[i].Separation[o.lane]
		onA := o.pose.Position.Add(points[i].Position.At(o.lane)).AddScaled(o.normal, -separation)
		if least = math32.Min(least, f.heightOf(onA)); separation <= nearest+o.reach {
			middle, count = middle.Add(onA), count+1
		}
	}
	return middle.Scale(1 / count), least
}

// groundGoesOn reports whether it does from a join of A's part. It may be another child of A, or a static body.
func (o *onset) groundGoesOn(j join) bool {
	at, part, w := o.Motion.At(o.link.A), &o.Shapes.Parts[o.link.PartA], o.worker
	j = j.moved(math32.Pose{Position: part.Position, Rotation: part.Rotation})
	if !o.shapeOf(o.link.A).Simple && o.goesOnIn(o.link.A, o.link.ChildA, j) {
		return true
	}
	if o.Bodies.At(o.link.A).Type != state.Static {
		return false
	}
	j = j.moved(math32.Pose{Rotation: at.Rotation})
	place := at.Position.Add(j.point)
	w.neighbours = o.broad.OverlappingResting(math32.AABBAround(place, place.Abs().Scale(0x1p-22).Add(math32.Splat(float32(3*o.depth)))), w.neighbours[:0])
	for _, other := range w.neighbours {
		if body := o.Bodies.At(other); other != o.link.A && body.Type == state.Static && body.Flags&state.Sensor == 0 {
			theirs := o.Motion.At(other)
			into := math32.Pose{Position: theirs.Rotation.Unrotate(at.From(theirs)), Rotation: theirs.Rotation.Inverse()}
			if o.goesOnIn(other, state.None, j.moved(into)) && o.Allowed(other, o.link.B) {
				return true
			}
		}
	}
	return false
}

// goesOnIn is groundGoesOn for the children of one body but one, in the frame of its centre of mass.
func (o *onset) goesOnIn(body, but int32, j join) (found bool) {
	const sharpest = 0.75 // the cosine of the bend
	entry := o.shapeOf(body)
	shape, rim := entry.Shape, j.point.Add(entry.Offset)
	from, down := rim.AddScaled(j.outward, o.depth).AddScaled(j.up, 2*o.depth), j.up.Scale(-4*o.depth)
	shape.Cast(from, down, math32.Vec3{}, 1, func(child int32, limit float32) float32 {
		if child == but {
			return limit
		}
		var time float32
		var theirs math32.Vec3
		if int(child) < len(shape.Parts) {
			part := &shape.Parts[child]
			time, theirs, _ = convex.Ray(&part.Convex, part.Pose.Unapply(from), part.Pose.Rotation.Unrotate(down), 1)
			theirs = part.Pose.Rotation.Rotate(theirs)
		} else {
			corners := shape.Corners(child)
			time, theirs, _ = convex.RayTriangle(&corners, from, down, 1, shape.TwoSided(child))
		}
		step := math32.Abs(from.AddScaled(down, time).Sub(rim).Dot(theirs))
		if time > 0 && step < o.depth && theirs.Dot(j.up) > sharpest && theirs.Dot(j.outward) < j.lean && o.bears(body, child, theirs) {
			found, limit = true, -1
		}
		return limit
	})
	return found
}

// bears reports whether some ground would hold B up. A trapdoor that the callback opens does not, nor does a cushion.
func (o *onset) bears(body, child int32, normal math32.Vec3) bool {
	surface, blocks := o.SurfaceAt(body, o.link.B, child, o.link.ChildB, o.Motion.At(body).Rotation.Rotate(normal))
	return blocks && surface.Hertz <= 0
}
