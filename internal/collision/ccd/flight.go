package ccd

import (
	"github.com/skerry-physics/skerry/internal/geometry/math32"
	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/internal/world/state"
)

const (
	// maxLegs bounds a body's flight in one tick. It stops at the impact that ends the last.
	maxLegs = 64
	// maxStalls bounds the impacts with what it was touching already. Those do not end while it is wedged or squeezed.
	maxStalls = 6
)

// manner says how a body moves along a leg. It never returns to an earlier one.
type manner uint8

const (
	flying  manner = iota // by its own velocity
	riding                // with a body that it has met, and that keeps its motion
	stopped               // not at all. Like a rider, it keeps its velocity for the next tick's contacts to deal with
)

// leg is a body's motion from some time to the end of the tick, unless another leg takes over. Times run from 0 to 1.
type leg struct {
	path
	from         float32
	linear       math32.Vec3 // m/s, at the end of the tick
	acceleration math32.Vec3 // m/s²
	spin         math32.Vec3 // rad/s in the body's own frame, so that turning does not change its energy
	pace         float32     // the share of the tick for which it has its velocity: less than 1 if the solver gave it that
	manner       manner
	stalls       uint8
	reports      []report // of the impact that began it
}

// flight is the legs of a body that has hit something.
type flight struct {
	legs    []leg
	version int32 // counts the times that another dynamic body has changed it
}

func (w *worker) store(legs []leg) []leg {
	w.legs = append(w.legs, legs...)
	return w.legs[len(w.legs)-len(legs):]
}

func (s *Sweeper) keep(f flight) {
	if body := f.legs[0].body; s.flightOf[body] > 0 {
		s.flights[s.flightOf[body]-1] = f
	} else {
		s.flights = append(s.flights, f)
		s.flightOf[body] = int32(len(s.flights))
	}
}

func (s *Sweeper) gravityOn(body int32) math32.Vec3 {
	mass := s.Mass.At(body)
	return s.Step.Gravity.Scale(mass.Weight).Mul(mass.InvMass)
}

// firstLeg returns the motion that the solver gave a body.
func (s *Sweeper) firstLeg(body int32) leg {
	end := s.Motion.At(body)
	l := leg{path: s.pathOf(body), linear: end.Linear, spin: end.Rotation.Unrotate(end.Angular), pace: 1}
	if !s.fast.Has(body) || !s.dynamic(body) {
		return l
	}
	// Gravity counts as far as it shows in the velocity: fully in free fall, and not at all on a floor.
	if gravity := s.gravityOn(body); gravity.Dot(gravity)*s.Step.Dt > 0 {
		l.acceleration = gravity.Scale(math32.Clamp(end.Linear.Sub(l.start.Linear).Dot(gravity)/(gravity.Dot(gravity)*s.Step.Dt), 0, 1))
	}
	if full := end.Linear.AddScaled(l.acceleration, -s.Step.Dt/2).Len() * s.Step.Dt; l.translation.Len() < full {
		l.pace = l.translation.Len() / full
	}
	return l
}

// share returns how much of its path l has covered at time t.
func (l *leg) share(t float32) float32 {
	if t >= 1 {
		return 1
	}
	return (t - l.from) / (1 - l.from)
}

// between returns the part of l's path between two times.
func (l *leg) between(from, to float32) path {
	if from == l.from && to == 1 {
		return l.path
	}
	return l.during(l.share(from), l.share(to))
}

func (s *Sweeper) motionAt(l *leg, t float32) state.Motion {
	m := l.at(l.share(t))
	m.Linear, m.Angular = l.linear.AddScaled(l.acceleration, (t-1)*s.Step.Dt), m.Rotation.Rotate(l.spin)
	if s.dynamic(l.body) {
		free := s.Mass.At(l.body).TurnFactor
		m.Angular = m.Angular.Mul(free.Scale(1e30).Min(math32.Splat(1))) // nothing about a locked axis
	}
	return m
}

// boxOf returns a box that holds a body along all of some legs.
func (s *Sweeper) boxOf(legs []leg) math32.AABB {
	last := &legs[len(legs)-1]
	end := last.start.Position.Add(last.translation)
	box := math32.AABB{Min: end, Max: end}
	for i := range legs {
		box.Min, box.Max = lower(box.Min, legs[i].start.Position), upper(box.Max, legs[i].start.Position)
	}
	rounding := upper(box.Min.Abs(), box.Max.Abs()).Scale(0x1p-22)
	return math32.AABB{Min: box.Min.Sub(rounding), Max: box.Max.Add(rounding)}.Grow(s.Bodies.At(last.body).Radius)
}

// findObstacles lists the resting bodies that do not give way, and that a body may sink into along a path.
func (s *Sweeper) findObstacles(w *worker, p *path) {
	w.obstacles = w.obstacles[:0]
	radius := s.Bodies.At(p.body).Radius - float32(soa.ClearedShare*s.shapeOf(p.body).Shape.Inner)
	s.broad.CastResting(p.start.Position, p.translation, math32.Splat(radius), 1, func(other int32, limit float32) float32 {
		if !s.dynamic(other) && s.reachesBox(p, radius, other) && s.collides(p.body, other) {
			w.obstacles = append(w.obstacles, other)
		}
		return limit
	})
}

// reachesBox reports whether a ball on a path may touch the box that holds a resting body, and has turned with it.
func (s *Sweeper) reachesBox(p *path, radius float32, other int32) bool {
	at, extent := s.Motion.At(other), s.Extent.At(other)
	from, way := p.start.From(at), p.translation
	if at.Rotation != math32.Identity() {
		from, way = at.Rotation.Unrotate(from), at.Rotation.Unrotate(way)
	}
	rounding := from.Abs().Add(way.Abs()).Dot(math32.Splat(0x1p-20))
	half := extent.Half.AddScaled(extent.Half.Add(extent.Centre.Abs()), 0x1p-20).Add(math32.Splat(extent.Radius + radius + rounding))
	// A segment misses a box only if they are apart along an axis of the box, or along its product with one.
	way = way.Scale(0.5)
	middle, length := from.Add(way).Sub(extent.Centre), way.Abs()
	across := math32.V(half.Y, half.Z, half.X).Mul(math32.V(length.Z, length.X, length.Y)).Add(math32.V(half.Z, half.X, half.Y).Mul(math32.V(length.Y, length.Z, length.X)))
	gaps := upper(middle.Abs().Sub(length).Sub(half), middle.Cross(way).Abs().Sub(across))
	return !(max(gaps.X, gaps.Y, gaps.Z) > 0)
}

// fly adds legs to the worker's plan until the last hits no static or kinematic body.
func (s *Sweeper) fly(w *worker) { s.flyOn(w, s.firstHit(w, w.plan)) }

// flyOn is like fly, for a plan whose first hit is known.
func (s *Sweeper) flyOn(w *worker, h hit) {
	for ; h.time < never; h = s.firstHit(w, w.plan) {
		w.plan = append(w.plan, s.rebound(w, w.plan, h))
	}
}

// firstHit returns that of the last of a body's legs on a static or kinematic body.
func (s *Sweeper) firstHit(w *worker, legs []leg) hit {
	l := &legs[len(legs)-1]
	if l.manner == stopped || l.from >= 1 {
		return hit{time: never}
	}
	s.findObstacles(w, &l.path)
	return s.hitOnObstacles(w, legs)
}

// hitOnObstacles is firstHit, once the worker has found the last leg's obstacles.
func (s *Sweeper) hitOnObstacles(w *worker, legs []leg) hit {
	l, first, outset := &legs[len(legs)-1], hit{time: never}, solved
	if len(legs) > 1 {
		outset = diverted
	} else if s.pressed.Has(l.body) {
		outset = pressed
	}
	for _, other := range w.obstacles {
		obstacle := s.resting(other)
		first = s.earlier(first, s.impact(w, &l.path, &obstacle, outset))
	}
	if s.kinematics > 0 && l.manner == flying {
		first = s.earlier(first, s.kinematicImpact(w, legs[len(legs)-1:], outset))
	}
	return first
}

// kinematicImpact returns the first hit of one leg on a kinematic body that moves.
func (s *Sweeper) kinematicImpact(w *worker, last []leg, outset outset) hit {
	l, box, near, first := &last[0], s.boxOf(last), s.kinematic, hit{time: never}
	if s.kinematics > fewKinematic {
		w.ids = s.broad.Overlapping(box, w.ids[:0])
		near = w.ids
	}
	for _, other := range near {
		if s.Kinematic.Has(other) && box.Overlaps(s.Bounds.At(other).Box) && s.collides(l.body, other) {
			obstacle := s.drivenLeg(w, other).between(l.from, 1)
			first = s.earlier(first, s.impact(w, &l.path, &obstacle, outset))
		}
	}
	return first
}

// drivenLeg returns that of a kinematic body, which many others are likely to ask for in turn.
func (s *Sweeper) drivenLeg(w *worker, body int32) *leg {
	if w.driven.body != body {
		w.driven.path = s.pathOf(body)
	}
	return &w.driven
}

// responds reports whether an impact can be applied to a free body that has these legs.
func responds(legs []leg) bool {
	l := &legs[len(legs)-1]
	return l.manner == flying && len(legs) < maxLegs && l.stalls < maxStalls
}

// collisionWithFixed begins that of the last of a body's legs with a static or kinematic body.
func (s *Sweeper) collisionWithFixed(w *worker, legs []leg, h hit) collision {
	l := &legs[len(legs)-1]
	if w.fixed = (leg{path: s.resting(h.other)}); s.Kinematic.Has(h.other) {
		w.fixed = s.firstLeg(h.other)
	}
	t := math32.Min(l.from+float32(h.time*(1-l.from)), 1)
	return collision{Sweeper: s, worker: w, hit: h, time: t, legs: [2]*leg{&w.fixed, l}, solved: h.touching && len(legs) == 1}
}

// rebound returns the leg that follows a hit on a static or kinematic body.
func (s *Sweeper) rebound(w *worker, legs []leg, h hit) leg {
	c, moves := s.collisionWithFixed(w, legs, h), s.Kinematic.Has(h.other)
	var next leg
	switch t := c.time; {
	case responds(legs) && c.resolve():
		next = c.onward(mover)
	case moves:
		next = s.ride(c.legs[mover], c.legs[obstacle], t)
	default:
		next = s.stop(c.legs[mover], t)
	}
	// Only what is swept against static bodies may move a body, but for those themselves.
	if moves {
		next.translation = next.translation.Add(h.lift)
	} else {
		next.start = shifted(next.start, h.lift)
	}
	return next
}

func (s *Sweeper) stop(l *leg, t float32) leg {
	m := s.motionAt(l, t)
	return leg{path: path{body: l.body, start: m}, from: t, linear: m.Linear, spin: l.spin, manner: stopped}
}

// ride takes a body along with the one that it has met, so that they still touch when the tick ends.
func (s *Sweeper) ride(l, carrier *leg, t float32) leg {
	next := s.stop(l, t)
	then, now := carrier.at(carrier.share(t)), carrier.at(1)
	held := next.start.In(&then)
	end := shifted(now, now.Rotation.Rotate(held.Position))
	end.Rotation = now.Rotation.Mul(held.Rotation).Unit()
	next.path, next.manner = between(l.body, &next.start, &end), riding
	return next
}
