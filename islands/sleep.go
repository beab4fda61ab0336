package islands

import (
	"slices"

	"github.com/skerry-physics/skerry/internal/geometry/math32"
	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/internal/world/state"
)

// SleepThresholds says when an island falls asleep.
type SleepThresholds struct {
	Enabled bool
	Speed   soa.SpeedScale // that no point of any of its bodies may exceed, by the body's radius
	Time    float32        // s for which that has to hold
}

type sleep struct {
	thresholds      SleepThresholds
	spans           []state.Span
	changed, nearby []int32
	restFreeTask    func(chunk, slot int)
}

// Wake wakes a body that is not static, with every sleeping body that contacts and joints lead to from it through
// dynamic ones. It returns those that it woke, in a list that lasts until the next Wake or Sleep.
func (s *Islands) Wake(body int32) []int32 {
	s.changed = s.changed[:0]
	if s.Awake.Has(body) {
		s.Bodies.At(body).RestTime = 0
		return nil
	}
	if s.Bodies.At(body).Flags&state.Disabled != 0 {
		return nil
	}
	s.activate(body)
	for next := 0; next < len(s.changed); next++ {
		body := s.changed[next]
		s.nearby = s.graph.ContactsOf(body, s.nearby[:0])
		for _, id := range s.nearby {
			s.graph.Activate(id)
			if link := s.Links.At(id); link.Rows != state.NoRows {
				s.contacts = append(s.contacts, id)
				if other := link.Other(body); s.Sleeps(other) {
					s.activate(other)
				}
			}
		}
		for joint, other := range s.JointsOf(body) {
			s.Schedule(joint)
			if s.Sleeps(other) {
				s.activate(other)
			}
		}
	}
	return s.changed
}

func (s *Islands) activate(body int32) {
	s.SetAwake(body, true)
	s.changed = append(s.changed, body)
}

// Sleep runs the timers, puts to sleep the islands and lone bodies that have rested long enough, and returns them in
// the order of their numbers, in a list that lasts until the next Wake or Sleep. A kinematic body sleeps whenever it stands
// still, and keeps awake what it touches whenever it does not.
func (s *Islands) Sleep(thresholds SleepThresholds) []int32 {
	s.changed, s.thresholds = s.changed[:0], thresholds
	if thresholds.Enabled && !s.NoneSleeps() {
		s.restIslands()
		if len(s.Batches) != 1 || s.anyDirty || s.Awake.Len() != s.Batches[0].Dynamic { // or else none is free
			s.spans = s.Awake.Split(2048, s.spans)
			s.Runner.For(len(s.spans), s.restFreeTask)
		}
		for _, w := range s.workers {
			s.changed, w.resting = append(s.changed, w.resting...), w.resting[:0]
		}
	}
	s.nearby = s.Kinematic.List(s.Kinematic.All(), s.nearby)
	for _, body := range s.nearby {
		if m := s.Motion.At(body); m.Linear == (math32.Vec3{}) && m.Angular == (math32.Vec3{}) {
			s.changed = append(s.changed, body)
		}
	}
	s.SortByNumber(s.changed)
	for _, body := range s.changed {
		s.Motion.At(body).Linear, s.Motion.At(body).Angular = math32.Vec3{}, math32.Vec3{}
		s.SetAwake(body, false)
		s.Invalidate(body)
	}
	return s.changed
}

// NoneSleeps reports whether the awake bodies are known to be all of a kind that never sleeps, whose timers stay at zero.
func (s *Islands) NoneSleeps() bool {
	bodies := 0
	for _, batch := range s.Batches {
		if bodies += batch.Dynamic; !batch.sleepless {
			return false
		}
	}
	return !s.anyDirty && s.Awake.Len() == bodies
}

// NeverSleep reports whether two bodies are known to be awake, and of that kind.
func (s *Islands) NeverSleep(a, b int32) bool {
	number := s.BatchOf[a]
	return number != state.None && number == s.BatchOf[b] && !s.anyDirty && s.numbered[number].sleepless
}

// Stir slows the timers of some awake bodies, which are being pushed out of an overlap. It does not stop them, since a wedged body never gets out.
func (s *Islands) Stir(bodies []int32) {
	const slowing = 0.9
	for _, slot := range bodies {
		body := s.Bodies.At(slot)
		body.RestTime = max(body.RestTime-float32(slowing*s.Step.Dt), 0)
	}
}

// topSpeed bounds the m/s of any point of a body.
func topSpeed(body *state.Body, m *state.Motion) float32 {
	return m.Linear.Len() + float32(m.Angular.Len()*body.Radius)
}

// runSleepTimer runs a body's timer, and reports whether it has run out.
func (s *Islands) runSleepTimer(slot int32) bool {
	body, m := s.Bodies.At(slot), s.Motion.At(slot)
	speed, limit := float32(1), float32(0)
	if body.Flags&state.NeverSleep == 0 {
		speed, limit = topSpeed(body, m), s.thresholds.Speed.For(body.Radius)
	}
	if speed > limit {
		body.RestTime, body.RestTrend = 0, 0
		return false
	}
	if s.accelerates(body, speed, limit) {
		body.RestTime = 0
		return false
	}
	before := body.RestTime // so a body that was woken in this tick never sleeps in it
	body.RestTime += s.Step.Dt
	return before >= s.thresholds.Time
}

// accelerates follows a slow body's speed, and reports whether it has kept rising or kept falling for half the sleep
// time. That is a pendulum near the top of its swing, or a pole that has begun to fall, and never the jitter of a pile.
func (s *Islands) accelerates(body *state.Body, speed, limit float32) bool {
	// An acceleration is slight if it takes twenty sleep times to reach the limit. For a large body, whose limit is high,
	// that would pass a real fall, so there it is the one that takes a quarter of its radius to do so.
	time := math32.Max(20*s.thresholds.Time, body.Radius/limit/2)
	dt, change := s.Step.Dt, speed-body.RestSpeed
	switch least := limit * dt / time; {
	case change > least:
		body.RestTrend = math32.Max(body.RestTrend, 0) + dt
	case change < -least:
		body.RestTrend = math32.Min(body.RestTrend, 0) - dt
	default:
		body.RestTrend = 0
	}
	body.RestSpeed = speed
	return math32.Abs(body.RestTrend) > math32.Max(s.thresholds.Time/2, dt)
}

func (s *Islands) restIslands() {
	s.apportion(func(batch *Batch) bool { return !batch.sleepless || s.anyDirty })
	for _, batch := range s.Batches {
		for i := 0; i < len(batch.KinematicEdges) && batch.Regions > 1; i++ {
			s.stir(batch.KinematicEdges[i]) // here, since regions may share its body
		}
	}
	s.eachPortion((*Islands).rest)
	for rest := s.portions; len(rest) > 0; rest = rest[rest[0].spread:] {
		if p := &rest[0]; p.spread > 1 && !slices.ContainsFunc(rest[:p.spread], func(p portion) bool { return !p.rested }) {
			s.changed = append(s.changed, p.batch.Bodies[:p.batch.Dynamic]...)
		}
	}
}

func (s *Islands) stir(edge KinematicEdge) {
	if s.Awake.Has(edge.Kinematic) {
		s.Bodies.At(edge.Dynamic).RestTime = 0
	}
}

func (s *Islands) rest(p *portion, slot int) {
	batch, w := p.batch, s.workers[slot]
	for i := 0; i < len(batch.KinematicEdges) && batch.Regions == 1; i++ {
		s.stir(batch.KinematicEdges[i])
	}
	first := int32(0)
	for _, island := range batch.Islands {
		bodies, all := shareOf(p, batch.Bodies[first:island.bodiesEnd]), true
		for _, body := range bodies {
			// An action may have edited the island since it was solved. Then it has woken what remains of it.
			all = s.dynamic[body] && s.Awake.Has(body) && s.runSleepTimer(body) && all
		}
		if p.rested = all; all && p.spread == 1 {
			w.resting = append(w.resting, bodies...)
		}
		first = island.bodiesEnd
	}
}

func (s *Islands) restFree(chunk, slot int) {
	w := s.workers[slot]
	w.ids = s.Awake.List(s.spans[chunk], w.ids)
	for _, body := range w.ids {
		if s.BatchOf[body] == state.None && s.dynamic[body] && s.runSleepTimer(body) {
			w.resting = append(w.resting, body)
		}
	}
}
