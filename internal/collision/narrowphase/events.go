package narrowphase

import (
	"github.com/skerry-physics/skerry/internal/geometry/math32"
	"github.com/skerry-physics/skerry/internal/world/state"
)

// Events are about two bodies, however many of their children meet. State.Touching marks the pairs that have begun and
// not ended, by the contact or midphase pair that the pair cache lists.

// hysteresis is how far apart, as a share of the margin, two bodies get before their contact ends. A resting body
// would otherwise begin and end it again and again.
const hysteresis = 0.25

func (n *Narrowphase) senses(link *state.Link) bool {
	return (n.Bodies.At(link.A).Flags|n.Bodies.At(link.B).Flags)&state.Sensor != 0
}

func (n *Narrowphase) isPair(link *state.Link) bool {
	return link.ChildA == state.None || n.shapeOf(link.A).Simple && n.shapeOf(link.B).Simple
}

func (n *Narrowphase) event(kind state.EventKind, link *state.Link) state.Event {
	a, b := link.A, link.B
	if n.Bodies.At(b).Flags&state.Sensor != 0 {
		a, b = b, a
	}
	return state.Event{Kind: kind, A: n.EventBodyOf(a), B: n.EventBodyOf(b)}
}

// end reports that a pair's bodies have parted, if they were together.
func (n *Narrowphase) end(w *worker, pair int32) {
	if !n.Touching.Has(pair) {
		return
	}
	n.Touching.Remove(pair)
	n.MarkContact(pair)
	kind := state.ContactEnded
	if n.senses(n.Links.At(pair)) {
		kind = state.SensorLeft
	}
	w.events = append(w.events, n.event(kind, n.Links.At(pair)))
}

// EndContacts reports the end of every contact that has begun, for when events are turned off.
func (n *Narrowphase) EndContacts() {
	for _, pair := range n.Touching.List(n.Touching.All(), nil) {
		if !n.senses(n.Links.At(pair)) {
			n.end(n.workers[0], pair)
		}
	}
	n.collect()
}

// sense reports what has entered or left a sensor, at the poses that the tick starts from.
func (n *Narrowphase) sense(chunk, slot int) {
	w := n.workers[slot]
	w.ids = n.sensors.List(n.spans[chunk], w.ids)
	for _, pair := range w.ids {
		link, inside := n.Links.At(pair), false
		for id := pair; id != state.None && !inside; id = n.Links.At(id).Next {
			points := n.pointsAt(id, 0)
			for _, separation := range points.Separations[:points.Count] {
				inside = inside || separation < 0
			}
		}
		if !inside {
			n.end(w, pair)
		} else if !n.Touching.Has(pair) {
			n.Touching.Add(pair)
			w.events = append(w.events, n.event(state.SensorEntered, link))
		}
		if !n.Awake.Has(link.A) && !n.Awake.Has(link.B) {
			n.sensors.Remove(pair)
		}
	}
}

// Report adds to the state's events the contacts that began or ended in the solve just done, and the impacts at more
// than impactSpeed m/s.
func (n *Narrowphase) Report(impactSpeed float32) {
	n.impactSpeed = impactSpeed
	for _, n.reporting = range [2]*state.Set{&n.contacts, &n.midphasePairs} {
		n.spans = n.reporting.Split(512, n.spans)
		n.Runner.For(len(n.spans), n.reportTask)
	}
	n.collect()
}

func (n *Narrowphase) report(chunk, slot int) {
	w := n.workers[slot]
	w.ids = n.reporting.List(n.spans[chunk], w.ids)
	for _, pair := range w.ids {
		link := n.Links.At(pair)
		if link.Rows == state.NoRows && link.Next == state.None && !n.Touching.Has(pair) {
			continue
		}
		if n.isPair(link) && !n.senses(link) && (n.Awake.Has(link.A) || n.Awake.Has(link.B)) {
			n.reportPair(w, pair)
		}
	}
}

func (n *Narrowphase) reportPair(w *worker, pair int32) {
	was, strongest := n.Touching.Has(pair), int32(state.None)
	var impulse, speed, most float32
	for id := pair; id != state.None; id = n.Links.At(id).Next {
		if n.Links.At(id).Rows == state.NoRows {
			continue
		}
		r := n.Reactions.At(id)
		if sum := r.Normal[0] + r.Normal[1] + r.Normal[2] + r.Normal[3]; sum > 0 {
			if impulse, speed = impulse+sum, math32.Max(speed, r.Speed); sum > most {
				strongest, most = id, sum
			}
		} else if strongest == state.None && n.within(id, was) {
			strongest = id
		}
	}
	if strongest == state.None {
		n.end(w, pair)
		return
	}
	if was && speed <= n.impactSpeed {
		return
	}
	event := n.event(state.ContactBegan, n.Links.At(pair))
	event.Impulse, event.Speed = impulse, speed
	n.locate(&event, strongest)
	if !was {
		n.Touching.Add(pair)
		w.events = append(w.events, event)
	}
	if event.Kind = state.Impacted; speed > n.impactSpeed {
		w.events = append(w.events, event)
	}
}

// within reports whether a contact that carries nothing counts as touching all the same.
func (n *Narrowphase) within(id int32, was bool) bool {
	points, limit := n.PointsOf(id, n.Step.Dt), float32(0)
	if was {
		limit = hysteresis * n.Contacts.At(id).Margin
	}
	for _, separation := range points.Separations[:points.Count] {
		if separation <= limit {
			return true
		}
	}
	return false
}

// locate puts an event at a contact's centre of pressure.
func (n *Narrowphase) locate(event *state.Event, id int32) {
	points, b := n.PointsOf(id, n.Step.Dt), n.Motion.At(n.Links.At(id).B)
	var sum math32.Vec3
	var total float32
	for i, arm := range points.Arms[:points.Count] {
		weight := n.Reactions.At(id).Normal[i] + 1e-20
		arm = arm.AddScaled(points.Normal, -math32.Max(points.Separations[i], 0)) // it may have bounced away
		sum, total = sum.AddScaled(arm, weight), total+weight
	}
	arm := sum.Scale(1 / total).Add(b.Fine)
	for axis := range event.Point {
		event.Point[axis] = float64(b.Position.Axis(axis)) + float64(arm.Axis(axis))
	}
	event.Normal = points.Normal
}
