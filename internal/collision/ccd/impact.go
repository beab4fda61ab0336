package ccd

import (
	"slices"

	"github.com/skerry-physics/skerry/internal/geometry/collider"
	"github.com/skerry-physics/skerry/internal/geometry/convex"
	"github.com/skerry-physics/skerry/internal/geometry/math32"
	"github.com/skerry-physics/skerry/internal/world/catalog"
	"github.com/skerry-physics/skerry/internal/world/soa"
)

// A sweep only steps in where contacts have failed. Sliding, rolling and landing all graze a surface, so what counts
// as an impact is sinking into it.
const (
	// sinkShare is how deep that is, as a share of the moving part's inner radius.
	sinkShare = soa.SinkShare
	// rockShare, of its outer radius, is allowed to a part that already touches. The solver moves contact points
	// along straight lines, so the ends of a long part dip when it turns.
	rockShare = 0.1
	// slopShare, of the inner radius, is all that it is allowed if it would sink further, and no solve had a say.
	slopShare = 0.002
	// coreShare, of the inner radius, gives a ball that stays out of the obstacle whatever the rest does.
	coreShare = 0.5
	// liftShare is added to that for a part whose ball has touched, so that it is free to slide.
	liftShare = 0.1
)

// never is the time of an impact that does not happen.
const never = 1

// hit is where a mover has to be dealt with.
type hit struct {
	time         float32     // along its path, or never
	other, child int32       // the obstacle
	normal       math32.Vec3 // towards the mover, in the world frame
	touching     bool        // they touched at the start already
	alone        bool        // the mover is one part, and only one point of it is near a flat side
	point        math32.Vec3 // that point of its core, from its centre of mass and in its own frame
	lift         math32.Vec3 // m by which the mover is to be taken out again
}

// earlier chooses between hits on any two bodies.
func (s *Sweeper) earlier(a, b hit) hit {
	if a.time != b.time || a.other == b.other {
		return a.earlier(b)
	}
	if s.NumberOf(b.other) < s.NumberOf(a.other) {
		return b
	}
	return a
}

// earlier chooses between two hits on one body.
func (h hit) earlier(other hit) hit {
	if other.time < h.time || other.time == h.time && other.child < h.child {
		return other
	}
	return h
}

// outset says how a mover may lie when its path begins.
type outset uint8

const (
	solved   outset = iota // as the tick began, so the solver has had whatever it touches
	pressed                // likewise, but so deep in something that no step is too small to take it through
	diverted               // as an impact left it
)

// bodySweep is a solid body and an obstacle, each on its path. Its frame has the world's axes, and its origin where
// the mover starts.
type bodySweep struct {
	*Sweeper
	worker          *worker
	mover, obstacle path
	moverShape      *catalog.Entry
	obstacleShape   *catalog.Entry
	from, to        math32.Pose // the mover's centre of mass in the frame of the obstacle's shape, at times 0 and 1
	offset          math32.Vec3 // the obstacle's centre of mass at time 0
	outset          outset
}

// impact returns the first hit of a solid body on another body.
func (s *Sweeper) impact(w *worker, mover, obstacle *path, outset outset) hit {
	e, first := s.sweepOf(w, mover, obstacle, outset), hit{time: never}
	parts := int32(len(e.moverShape.Shape.Parts))
	if parts > 2 && !e.passesNear() {
		return first
	}
	for child := range parts {
		first = first.earlier(e.sweepPart(child, first.time, nil))
	}
	return first
}

// passesNear reports whether the ball round the mover may reach a child of the obstacle.
func (e *bodySweep) passesNear() (near bool) {
	way := e.to.Position.Sub(e.from.Position)
	radius := e.moverShape.Radius + e.bending() + float32(0x1p-20*(e.from.Position.Len()+way.Len()))
	e.obstacleShape.Shape.Cast(e.from.Position, way, math32.Splat(radius), 1, func(int32, float32) float32 {
		near = true
		return -1
	})
	return near
}

// bending returns the m by which the obstacle's turning takes the mover's centre off a straight line in its frame.
func (e *bodySweep) bending() float32 {
	swing := e.obstacle.turn.Len()
	if swing == 0 {
		return 0
	}
	travel := e.mover.translation.Sub(e.obstacle.translation).Len()
	return sag(e.offset.Len()+travel, swing) + float32(swing*travel/4)
}

func (s *Sweeper) sweepOf(w *worker, mover, obstacle *path, outset outset) (e bodySweep) {
	e = bodySweep{outset: outset, Sweeper: s, worker: w, mover: *mover, obstacle: *obstacle, moverShape: s.shapeOf(mover.body), obstacleShape: s.shapeOf(obstacle.body)}
	e.mover.turn, e.obstacle.turn = seenTurn(e.moverShape, mover), seenTurn(e.obstacleShape, obstacle)
	e.offset = obstacle.start.From(&mover.start)
	e.from = e.seen(e.offset.Neg(), obstacle.start.Rotation, mover.start.Rotation)
	e.to = e.seen(mover.translation.Sub(obstacle.translation).Sub(e.offset), e.obstacle.rotationAt(1), e.mover.rotationAt(1))
	return e
}

// sweeps returns the motions of a child, which is at a pose in the obstacle's shape, and of a part, which is at one from
// the mover's centre of mass.
func (e *bodySweep) sweeps(child, part math32.Pose) (theirs, ours convex.Sweep) {
	theirs = convex.Sweep{
		Start:       math32.Pose{Position: e.offset, Rotation: e.obstacle.start.Rotation},
		Local:       math32.Pose{Position: child.Position.Sub(e.obstacleShape.Offset), Rotation: child.Rotation},
		Translation: e.obstacle.translation, Rotation: e.obstacle.turn,
	}
	return theirs, convex.Sweep{Start: math32.Pose{Rotation: e.mover.start.Rotation}, Local: part, Translation: e.mover.translation, Rotation: e.mover.turn}
}

// seenTurn returns the turn of a path, or none for a ball that spins about its middle.
func seenTurn(shape *catalog.Entry, p *path) math32.Vec3 {
	if shape.Simple && shape.Reach == 0 {
		return math32.Vec3{}
	}
	return p.turn
}

// seen returns the mover's pose in the frame of the obstacle's shape.
func (e *bodySweep) seen(apart math32.Vec3, obstacle, mover math32.Quat) math32.Pose {
	if obstacle == math32.Identity() {
		return math32.Pose{Position: apart.Add(e.obstacleShape.Offset), Rotation: mover}
	}
	return math32.Pose{Position: obstacle.Unrotate(apart).Add(e.obstacleShape.Offset), Rotation: obstacle.Inverse().Mul(mover)}
}

// partSweep is one part of the mover, as seen from the obstacle's shape.
type partSweep struct {
	*collider.Part
	child     int32
	local     math32.Pose // in the frame of the mover's centre of mass
	from, to  math32.Pose
	turn, arm math32.Vec3 // in its own frame: the rotation vector, and the way to it from the centre of mass
	earliest  float32     // the time before which it is known to be clear
	deviation float32     // m by which its origin can leave the line between those
	dip       float32     // the same for any point of its core
	sink      float32     // m
}

// sweepPart returns the first hit of one of the mover's parts. It need not find one that comes after limit. It
// tries the children that are in doubt or, given none, all that it passes.
func (e *bodySweep) sweepPart(child int32, limit float32, doubts []doubt) hit {
	p := partSweep{Part: &e.moverShape.Shape.Parts[child], child: child}
	p.local = math32.Pose{Position: p.Pose.Position.Sub(e.moverShape.Offset), Rotation: p.Pose.Rotation}
	p.from, p.to, p.sink = e.from, e.to, float32(sinkShare*p.Inner)
	if p.local != (math32.Pose{Rotation: math32.Identity()}) {
		p.from, p.to, p.arm = e.from.Mul(p.local), e.to.Mul(p.local), p.local.Rotation.Unrotate(p.local.Position)
	}
	arm, swing := p.local.Position.Len(), e.obstacle.turn.Len()
	angle := e.mover.turn.Len() + swing
	bending := e.bending()
	p.deviation, p.dip = bending+sag(arm, angle), bending+sag(arm+p.Outer, angle)
	if angle > 0 {
		p.turn = e.mover.start.Rotation.Mul(p.local.Rotation).Unrotate(e.mover.turn)
	}
	if wobble := math32.V(p.turn.X, 0, p.turn.Z).Len(); swing == 0 && (p.Kind == collider.Capsule || p.Kind == collider.Cylinder || p.Kind == collider.Cone) {
		p.dip = math32.Min(p.dip, p.deviation+float32(p.Outer*wobble/2)) // spinning about its axis moves no surface
	}

	way := p.to.Position.Sub(p.from.Position)
	if (e.outset == solved || e.dynamic(e.obstacle.body)) && way.Len()+p.deviation+float32(angle*p.Outer) < p.Inner/2 {
		return hit{time: never} // it is slow for its own thickness, or it keeps pace with the obstacle
	}
	if e.dynamic(e.obstacle.body) {
		// They cannot touch before the balls round them do.
		if p.earliest = e.ballsMeet(); p.earliest >= limit {
			return hit{time: never}
		}
	}
	if e.obstacleShape.Simple && e.obstacleShape.Shape.Parts[0].Kind == collider.Box { // whose faces are its bounds
		a := approach{bodySweep: e, part: &p, limit: limit}
		return a.firstHit()
	}

	// A hit within a face is found quickly, and spares most others their search. So those wait.
	first, w := hit{time: never}, e.worker
	w.doubtful = w.doubtful[:0]
	try := func(other int32, _ float32) float32 {
		a := approach{bodySweep: e, part: &p, child: other, limit: limit, hurried: true}
		if h := a.firstHit(); a.doubtful {
			w.doubtful = append(w.doubtful, other)
		} else if first = first.earlier(h); h.time < limit {
			limit = h.time
		}
		return never // the cast finds where the part would sink in, and it may touch a child well before that
	}
	for i := range doubts {
		try(doubts[i].child, never)
	}
	if len(doubts) == 0 {
		e.obstacleShape.Shape.Cast(p.from.Position, way, p.halfExtents(), never, try)
	}
	slices.Sort(w.doubtful) // where a search stops depends on its limit, and so on those before it
	for _, other := range w.doubtful {
		a := approach{bodySweep: e, part: &p, child: other, limit: math32.Min(limit, first.time)}
		first = first.earlier(a.firstHit())
	}
	return first
}

// halfExtents returns those of a box about the part's straight line that holds it, but for the depth to which it may sink.
func (p *partSweep) halfExtents() math32.Vec3 {
	half := math32.Splat(p.Outer + p.deviation)
	if box := p.Half.Add(math32.V(p.Disc, 0, p.Disc)); p.Kind > collider.Sphere && p.Kind <= collider.Cone && p.dip < p.Outer {
		half = half.Min(p.from.Rotation.Matrix().Abs().Apply(box).Max(p.to.Rotation.Matrix().Abs().Apply(box)).Add(math32.Splat(p.dip)))
	}
	return half.Add(math32.Splat(p.Radius - p.sink))
}

// ballsMeet returns when the balls round two bodies come within a margin of each other, or never.
func (e *bodySweep) ballsMeet() float32 {
	way := e.mover.translation.Sub(e.obstacle.translation)
	radius := e.moverShape.Radius + e.obstacleShape.Radius + 2*e.moverShape.Extent.Margin + float32(1e-6*e.offset.Len())
	if e.offset.Len() <= radius {
		return 0
	}
	nearest := e.offset.Dot(way) / way.Dot(way)
	if aside := e.offset.AddScaled(way, -nearest).Len(); nearest > 0 && aside < radius {
		return math32.Max(nearest-math32.Sqrt((radius-aside)*(radius+aside))/way.Len(), 0)
	}
	return never
}

// staysAbove reports whether the part never sinks through the plane with the given point and normal.
func (p *partSweep) staysAbove(point, normal math32.Vec3) bool {
	needed := p.Radius - p.sink
	from, to := p.from.Position.Sub(point).Dot(normal), p.to.Position.Sub(point).Dot(normal)
	if min(from, to)-p.Outer-p.deviation > needed {
		return true
	}
	if p.Kind == collider.Sphere || to-p.Inner < -p.sink {
		return false
	}
	drop := func(rotation math32.Quat) float32 { return convex.Extent(&p.Convex, rotation.Unrotate(normal.Neg())) }
	return to-drop(p.to.Rotation)-p.dip > needed && from-drop(p.from.Rotation)-p.dip > needed
}

// staysBeside reports whether the part keeps beyond one side of a face.
func (p *partSweep) staysBeside(f *face) bool {
	for i := range f.sides {
		if p.to.Position.Sub(f.corners[i]).Dot(f.outward[i]) > 0 && p.staysAbove(f.corners[i], f.outward[i]) {
			return true
		}
	}
	return false
}
