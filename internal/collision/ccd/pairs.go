package ccd

import (
	"cmp"
	"math"
	"slices"

	"github.com/skerry-physics/skerry/internal/cpu"
	"github.com/skerry-physics/skerry/internal/geometry/bvh"
	"github.com/skerry-physics/skerry/internal/geometry/math32"
	"github.com/skerry-physics/skerry/internal/parallel/loop"
)

// A seeker looks for the first dynamic body that it meets, and queues that meeting alone, so the queue is never much
// longer than there are seekers. When a meeting's turn comes and the other body has changed course, it looks again.

// meeting is a hit between two dynamic bodies, at a time of the tick.
type meeting struct {
	hit
	body     int32    // the one that runs into hit.other
	seeker   int32    // either of them
	versions [2]int32 // of the flights of the seeker and of its partner
	solved   bool     // they had a contact in this tick's solve
}

func (m *meeting) partner() int32 { return m.body ^ m.other ^ m.seeker }

func (s *Sweeper) latestFirst(a, b meeting) int {
	if a.time != b.time {
		return cmp.Compare(b.time, a.time)
	}
	return int(cmp.Or(s.NumberOf(b.body)-s.NumberOf(a.body), s.NumberOf(b.other)-s.NumberOf(a.other),
		s.NumberOf(b.seeker)-s.NumberOf(a.seeker), b.versions[0]-a.versions[0]))
}

// Fast bodies that all cross one place meet by the square of their number. Once so many pairs have been looked at
// in turn, the remaining bodies are only stopped, in a few parallel rounds.
const (
	leastEffort, effortPerBody = 1 << 17, 64
	crowdRounds                = 8
)

func (s *Sweeper) sweepPairs() {
	s.seekers, s.now = s.seeking.List(s.seeking.All(), s.seekers), 0
	if len(s.seekers) == 0 {
		return
	}
	w := s.workers[0]
	s.strays.reset()
	for body := range s.strayed.Slots() {
		s.strays.list(body, s.courseOf(w, body))
	}
	s.seekAll(true)
	for effort := leastEffort + effortPerBody*len(s.seekers); len(s.queue) > 0 && effort > 0; {
		m := s.queue[len(s.queue)-1]
		s.queue, s.now = s.queue[:len(s.queue)-1], m.time
		if s.version(m.seeker) != m.versions[0] {
			continue // it looked again when it changed
		}
		if w.diverted = w.diverted[:0]; s.version(m.partner()) == m.versions[1] && !s.collide(w, m) {
			s.halt(w, m)
		}
		if !slices.Contains(w.diverted, m.seeker) {
			w.diverted = append(w.diverted, m.seeker)
		}
		for i, body := range w.diverted {
			s.findNear(w, w.diverted[i:i+1])
			if next := s.firstMeeting(w, body, w.near, false, w.diverted[max(i-1, 0):i]); next.time < never {
				at, _ := slices.BinarySearchFunc(s.queue, next, s.latestFirst)
				s.queue = slices.Insert(s.queue, at, next)
			}
			effort -= len(w.near) + 1
		}
	}
	s.haltCrowd(w)
}

// haltCrowd stops each body at its first meeting, even if the other has been stopped on the way there.
func (s *Sweeper) haltCrowd(w *worker) {
	for round := 0; len(s.queue) > 0 && round < crowdRounds; round++ {
		for _, f := range s.flights {
			s.seekers = append(s.seekers, f.legs[0].body)
		}
		slices.Sort(s.seekers)
		s.seekers = slices.Compact(s.seekers)
		s.seekAll(false)
		for _, m := range slices.Backward(s.queue) {
			w.diverted = w.diverted[:0]
			s.halt(w, m)
		}
	}
}

// courseOf returns a box that holds a body throughout the tick.
func (s *Sweeper) courseOf(w *worker, body int32) math32.AABB {
	return s.boxOf(s.chordsOf(body, &w.chords[0]))
}

// seekAll fills the queue anew. If the pairs are shared out, only one of two seekers looks for the other.
func (s *Sweeper) seekAll(shared bool) {
	s.queue, s.shared = s.queue[:0], shared
	s.strays.build()
	loop.Reset(&s.bodies)
	loop.Add(&s.bodies, s.seekers, s.ChunkSize(len(s.seekers), 16, 64))
	loop.Run(&s.bodies, s.Runner, 32, s.seekTask)
	for _, w := range s.workers {
		s.queue, w.meetings = append(s.queue, w.meetings...), w.meetings[:0]
	}
	slices.SortFunc(s.queue, s.latestFirst)
}

func (s *Sweeper) seek(piece, slot int) {
	w, bodies := s.workers[slot], s.bodies.List[piece].Items
	s.findNear(w, bodies)
	for first, end := 0, 0; first < len(w.near); first = end {
		for end < len(w.near) && w.near[end].Query() == w.near[first].Query() {
			end++
		}
		if m := s.firstMeeting(w, bodies[w.near[first].Query()], w.near[first:end], s.shared, nil); m.time < never {
			w.meetings = append(w.meetings, m)
		}
	}
}

// findNear lists, in the order of their numbers, the others that may come near each of some bodies. All of them search the trees at once.
func (s *Sweeper) findNear(w *worker, bodies []int32) {
	w.boxes = w.boxes[:0]
	for _, body := range bodies {
		w.boxes = append(w.boxes, s.courseOf(w, body))
	}
	near, count := s.strays.overlapping(w.boxes, &w.batch, s.broad.OverlappingMovable(w.boxes, &w.batch, w.near[:0])), 0
	for _, hit := range near {
		near[count] = bvh.HitOf(hit.Query(), s.NumberOf(hit.Item()))
		count += cpu.OneIf(hit.Item() != bodies[hit.Query()])
	}
	slices.Sort(near[:count])
	w.near = slices.Compact(near[:count])
	for i, hit := range w.near {
		w.near[i] = bvh.HitOf(hit.Query(), s.SlotOf(hit.Item()))
		s.prefetchBody(w.near[i].Item())
	}
}

func (s *Sweeper) version(body int32) int32 {
	if s.flightOf[body] == 0 {
		return 0
	}
	return s.flights[s.flightOf[body]-1].version
}

func (s *Sweeper) moving(body int32) bool { return s.fast.Has(body) || s.flightOf[body] > 0 }

// continuous reports whether a body is swept against dynamic ones. One that has been struck is, or it could be shot
// through its neighbours.
func (s *Sweeper) continuous(body int32) bool { return s.hasCCD(body) || s.version(body) > 0 }

// legsOf returns a body's legs, in room if it has only its first.
func (s *Sweeper) legsOf(body int32, room *[1]leg) []leg {
	if s.flightOf[body] > 0 {
		return s.flights[s.flightOf[body]-1].legs
	}
	room[0] = s.firstLeg(body)
	return room[:]
}

// firstMeeting returns a body's first with those that are near it. It leaves out some that have just looked for this one.
func (s *Sweeper) firstMeeting(w *worker, body int32, near []bvh.Hit, shared bool, done []int32) meeting {
	var ours []leg
	first := meeting{hit: hit{time: never}}
	for _, found := range near {
		other := found.Item()
		if shared && s.NumberOf(other) < s.NumberOf(body) && s.seeking.Has(other) || slices.Contains(done, other) {
			continue
		}
		if !s.dynamic(other) || !s.moving(body) && !s.moving(other) || !s.continuous(body) && !s.continuous(other) || !s.passClose(w, body, other) {
			continue
		}
		if ours == nil {
			ours = s.legsOf(body, &w.rooms[0])
		}
		if m := s.meet(w, ours, s.legsOf(other, &w.rooms[1]), first.time); m.time < first.time {
			first, first.seeker, first.versions = m, body, [2]int32{s.version(body), s.version(other)}
		}
	}
	return first
}

// passClose is a quick test of the balls round two bodies, of which at most one has a flight. Any others pass it.
func (s *Sweeper) passClose(w *worker, a, b int32) bool {
	if s.flightOf[b] > 0 {
		a, b = b, a
	}
	if s.flightOf[b] > 0 {
		return true
	}
	ours, theirs, distance := s.chordsOf(a, &w.chords[0]), s.chordsOf(b, &w.chords[1]), s.Bodies.At(a).Radius+s.Bodies.At(b).Radius
	for i := range ours {
		if comeWithin(&ours[i], &theirs[0], ours[i].from, endOf(ours[i:]), distance) {
			return true
		}
	}
	return false
}

// chordsOf is like legsOf, but is right only about where the centre of mass goes.
func (s *Sweeper) chordsOf(body int32, room *[1]leg) []leg {
	if s.flightOf[body] > 0 {
		return s.flights[s.flightOf[body]-1].legs
	}
	room[0].path = s.chordOf(body)
	return room[:]
}

// endOf returns the time at which the first of some legs ends.
func endOf(legs []leg) float32 {
	if len(legs) > 1 {
		return legs[1].from
	}
	return 1
}

// meet returns the first meeting of two flights, if it comes before limit.
func (s *Sweeper) meet(w *worker, ours, theirs []leg, limit float32) meeting {
	// The one that is swept is fast if either is, and otherwise the smaller.
	a, b := ours[0].body, theirs[0].body
	sizeA, sizeB := s.Bodies.At(a).Radius, s.Bodies.At(b).Radius
	if s.moving(b) && (!s.moving(a) || sizeB < sizeA || sizeB == sizeA && s.NumberOf(b) < s.NumberOf(a)) {
		a, b, ours, theirs = b, a, theirs, ours
	}
	for from := float32(0); from < limit; {
		for endOf(ours) <= from {
			ours = ours[1:]
		}
		for endOf(theirs) <= from {
			theirs = theirs[1:]
		}
		to := math32.Min(endOf(ours), endOf(theirs))
		if to > s.now && s.canChange(&ours[0], &theirs[0]) && comeWithin(&ours[0], &theirs[0], from, math32.Min(to, limit), sizeA+sizeB) {
			mover, obstacle := ours[0].between(from, to), theirs[0].between(from, to)
			outset := solved
			if from > 0 || s.version(a)+s.version(b) > 0 {
				outset = diverted
			}
			if h := s.impact(w, &mover, &obstacle, outset); h.time < never && s.collides(a, b) {
				h.time = math32.Clamp(from+float32(h.time*(to-from)), s.now, math.Nextafter32(to, 0))
				return meeting{hit: h, body: a, solved: h.touching && outset == solved}
			}
		}
		from = to
	}
	return meeting{hit: hit{time: never}}
}

// canChange reports whether a meeting could alter either leg, so that each one that is taken is progress.
func (s *Sweeper) canChange(ours, theirs *leg) bool {
	if ours.manner == riding && theirs.manner == riding && ours.from == theirs.from && s.jointed(ours.body) && s.jointed(theirs.body) {
		return false // they wait together
	}
	return ours.manner != stopped || theirs.manner != stopped && s.moving(theirs.body)
}

// comeWithin reports whether the centres of two bodies come within a distance of each other between two times.
func comeWithin(a, b *leg, from, to, distance float32) bool {
	apart := a.start.From(&b.start)
	at := func(t float32) math32.Vec3 {
		return apart.AddScaled(a.translation, a.share(t)).AddScaled(b.translation, -b.share(t))
	}
	start := at(from)
	way, nearest := at(to).Sub(start), start
	if closing := -start.Dot(way); closing > 0 {
		nearest = start.AddScaled(way, math32.Min(closing/way.Dot(way), 1))
	}
	return nearest.Len() <= distance+float32(1e-6*start.Len())
}

// upTo returns a body's legs that have begun by time t.
func (s *Sweeper) upTo(body int32, t float32, room *[1]leg) []leg {
	legs := s.legsOf(body, room)
	for legs[len(legs)-1].from > t {
		legs = legs[:len(legs)-1]
	}
	return legs
}

// collide applies the impact of a meeting, if both bodies can take it.
func (s *Sweeper) collide(w *worker, m meeting) bool {
	var legs [2][]leg
	c := collision{Sweeper: s, worker: w, hit: m.hit, time: m.time, solved: m.solved}
	for side, body := range [2]int32{obstacle: m.other, mover: m.body} {
		legs[side] = s.upTo(body, m.time, &w.rooms[side])
		if c.legs[side] = &legs[side][len(legs[side])-1]; !responds(legs[side]) {
			return false
		}
		if a := &w.assemblies[side]; s.jointed(body) {
			if !s.fewJoints(w, body) {
				return false
			}
			if s.assemble(a, body, m.time); !s.respondsAsOne(a) || a.has(m.other^m.body^body) {
				return false
			}
			c.assemblies[side] = a
		}
	}
	if !c.resolve() {
		return false
	}
	var next [2]leg
	for side, a := range c.assemblies {
		if a != nil {
			c.onwardAsOne(side)
		} else {
			next[side] = c.onward(side)
		}
	}
	for side, a := range c.assemblies {
		if a != nil {
			s.divertAssembly(w, a)
		} else {
			s.divert(w, legs[side], next[side])
		}
	}
	return true
}

// halt stops the bodies of a meeting. A slow one keeps its motion, and carries the other along.
func (s *Sweeper) halt(w *worker, m meeting) {
	carried := !s.moving(m.other)
	for _, body := range [2]int32{m.body, m.other} {
		legs := s.upTo(body, m.time, &w.rooms[mover])
		last := &legs[len(legs)-1]
		if last.manner == stopped || body == m.other && (carried || slices.Contains(w.diverted, body)) {
			continue
		}
		next := s.stop(last, m.time)
		if carried && last.manner == flying {
			next = s.ride(last, &s.upTo(m.other, m.time, &w.rooms[obstacle])[0], m.time)
		}
		if a := &w.assemblies[mover]; s.jointed(body) && len(legs) < 2*maxJointedLegs {
			if s.assemble(a, body, m.time); a.has(m.other ^ m.body ^ body) { // it has hit itself, and that does not hold it up
				next.translation = s.centreOf(a, func(part *member) math32.Vec3 { return part.last().between(m.time, 1).translation })
			}
			s.wait(a, 0, m.time, next.translation)
			s.divertAssembly(w, a)
		} else {
			s.divert(w, legs, next)
		}
	}
}

// divert makes a body's flight the given legs, and then next and what follows from it.
func (s *Sweeper) divert(w *worker, legs []leg, next leg) {
	w.plan = append(append(w.plan[:0], legs...), next)
	s.fly(w)
	s.replace(w, w.plan)
}

// divertAssembly makes the members' flights the legs that they have, and what follows from those.
func (s *Sweeper) divertAssembly(w *worker, a *assembly) {
	s.flyAssembly(w, a)
	for i := range a.moving {
		s.replace(w, a.members[i].legs)
	}
}

func (s *Sweeper) replace(w *worker, legs []leg) {
	body := legs[0].body
	s.keep(flight{w.store(legs), s.version(body) + 1})
	s.strays.add(body, s.boxOf(legs))
	w.diverted = append(w.diverted, body)
}
