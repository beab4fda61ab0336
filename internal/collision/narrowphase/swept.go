package narrowphase

import (
	"github.com/skerry-physics/skerry/internal/geometry/collider"
	"github.com/skerry-physics/skerry/internal/geometry/math32"
	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/internal/world/state"
)

// This file is what continuous collision asks of the narrowphase.

// Pressed is a body that overlapped a static or kinematic one deeply when the tick began, and its state then.
type Pressed struct {
	Body  int32
	Start state.Motion
}

// notePressed lists the bodies that some contacts, which have just been worked out, show to be pressed.
func (n *Narrowphase) notePressed(w *worker, ids []int32) {
	for block := range w.frames {
		pressed := &w.frames[block].Pressed
		if clear(pressed[min(len(ids)-block*soa.Width, soa.Width):]); *pressed == (soa.Ints{}) {
			continue
		}
		for lane, flag := range pressed {
			if flag != 0 {
				n.press(w, ids[block*soa.Width+lane])
			}
		}
	}
}

func (n *Narrowphase) press(w *worker, id int32) {
	if link := n.Links.At(id); n.Bodies.At(link.A).Type != state.Dynamic && !n.senses(link) {
		w.pressed = append(w.pressed, Pressed{link.B, *n.Motion.At(link.B)})
		n.Contacts.At(id).Gap = 0 // so that the next tick looks again
	}
}

// Pressed returns this tick's pressed bodies, in no order and perhaps more than once.
func (n *Narrowphase) Pressed() [][]Pressed {
	n.pressed = n.pressed[:0]
	for _, w := range n.workers {
		if len(w.pressed) > 0 {
			n.pressed = append(n.pressed, w.pressed)
		}
	}
	return n.pressed
}

// SplitPairs cuts the pairs that have an awake body into chunks, and returns their number.
func (n *Narrowphase) SplitPairs() int {
	return n.split(&n.contacts, 512, &n.chunks) + n.split(&n.midphasePairs, n.ChunkSize(n.midphasePairs.Len(), 64, 512), &n.midphaseChunks)
}

// ListPairs returns the contacts or midphase pairs of one chunk. If only grounded ones are wanted, it may leave out
// those between two dynamic bodies. It is safe on workers.
func (n *Narrowphase) ListPairs(chunk int, onlyGrounded bool, list []int32) []int32 {
	chunks := &n.chunks
	if chunk >= chunks.Len() {
		chunks, chunk = &n.midphaseChunks, chunk-chunks.Len()
	}
	if onlyGrounded {
		return chunks.ListWithin(&n.grounded, chunk, list)
	}
	return chunks.List(chunk, list)
}

// NormalBetween returns, in the frame of A, the last normal that a pair has found for two of its children, if that is soon found.
func (n *Narrowphase) NormalBetween(pair, childA, childB int32) (normal math32.Vec3, known bool) {
	const mostTries = 64
	for id, tries := pair, 0; id != state.None && tries < mostTries; id, tries = n.Links.At(id).Next, tries+1 {
		if link := n.Links.At(id); link.ChildA == childA && link.ChildB == childB {
			normal = n.Contacts.At(id).Normal.UnitOr(normal)
			break
		}
	}
	return normal, normal != math32.Vec3{}
}

// HasModifier reports whether [Narrowphase.SurfaceAt] can find that two children do not block.
func (n *Narrowphase) HasModifier() bool { return n.Hooks.Modify != nil || len(n.Hooks.Algorithms) > 0 }

// SurfaceAt returns the surface of the contact that two children would have if they met with the given normal, which is
// in the world frame and from a to b, and whether they would have one. It is safe on workers.
func (n *Narrowphase) SurfaceAt(a, b, childA, childB int32, normal math32.Vec3) (surface Surface, blocks bool) {
	if first, _ := n.roles(a, b); first != a {
		surface, blocks = n.SurfaceAt(b, a, childB, childA, normal.Neg())
		surface.Velocity = surface.Velocity.Neg()
		return surface, blocks
	}
	if n.Ignores(n.kindOf(a, childA), n.kindOf(b, childB)) {
		return Surface{}, false
	}
	if surface = n.surface(a, b, childA, childB); n.Hooks.Modify == nil {
		return surface, true
	}
	return n.Hooks.Modify(ChildPair{a, b, childA, childB, Points{Normal: normal}}, surface)
}

func (n *Narrowphase) kindOf(body, child int32) collider.Kind {
	return collider.Kind(n.Shapes.Parts[n.shapeOf(body).Part(child)].Kind)
}

// Impact is what a sweep did to two bodies between two solves.
type Impact struct {
	A, B           int32
	Point          [3]float64
	Normal         math32.Vec3 // from A to B
	Impulse, Speed float32
}

// ReportImpact adds the events of an impact. The next tick ends the contact if the bodies have parted. If they are not
// even a pair, it ends at once.
func (n *Narrowphase) ReportImpact(impact Impact, impactSpeed float32) {
	a, b := n.roles(impact.A, impact.B)
	if a != impact.A {
		impact.Normal = impact.Normal.Neg()
	}
	bodies := state.Event{Kind: state.ContactEnded, A: n.EventBodyOf(a), B: n.EventBodyOf(b)}
	add := func(kind state.EventKind) {
		event := bodies
		event.Kind, event.Point, event.Normal, event.Impulse, event.Speed = kind, impact.Point, impact.Normal, impact.Impulse, impact.Speed
		*n.Events = append(*n.Events, event)
	}
	pair, paired := n.broad.Pairs.Get(a, b)
	if !paired || !n.Touching.Has(pair) {
		add(state.ContactBegan)
	}
	if impact.Speed > impactSpeed {
		add(state.Impacted)
	}
	if paired {
		n.Touching.Add(pair)
		n.MarkContact(pair)
	} else {
		*n.Events = append(*n.Events, bodies)
	}
}

// SensorPairs returns the pairs that have a sensor and an awake body, in the memory of list.
func (n *Narrowphase) SensorPairs(list []int32) []int32 { return n.sensors.List(n.sensors.All(), list) }

// Together reports whether an event has begun between two bodies, and not ended.
func (n *Narrowphase) Together(a, b int32) bool {
	pair, paired := n.broad.Pairs.Get(a, b)
	return paired && n.Touching.Has(pair)
}

// Roles returns two bodies, of which the lower slot is given first, as A and B.
func (n *Narrowphase) Roles(low, high int32) (a, b int32) { return n.roles(low, high) }

// Ignores reports whether the user has stopped two kinds of part, of A and of B, from colliding.
func (n *Narrowphase) Ignores(a, b collider.Kind) bool {
	algorithm, replaced := n.Hooks.Algorithms[[2]collider.Kind{a, b}]
	return replaced && algorithm == nil
}

// ReportCrossing adds the events of a body that met a sensor between two ticks' starts. If it may still be inside, the
// next tick says when it has left.
func (n *Narrowphase) ReportCrossing(a, b int32, lingers bool) {
	link := state.Link{A: a, B: b}
	*n.Events = append(*n.Events, n.event(state.SensorEntered, &link))
	if pair, paired := n.broad.Pairs.Get(a, b); paired && lingers {
		n.Touching.Add(pair)
		n.MarkContact(pair)
	} else {
		*n.Events = append(*n.Events, n.event(state.SensorLeft, &link))
	}
}
