package core

import (
	"github.com/skerry-physics/skerry/internal/collision/broadphase"
	"github.com/skerry-physics/skerry/internal/geometry/math32"
	"github.com/skerry-physics/skerry/internal/world/catalog"
	"github.com/skerry-physics/skerry/internal/world/state"
)

// A restore overwrites some records of the state. This file compares each with what it replaced, and patches the
// trees, the pair cache, the active sets and the batches only where the difference matters to them.

// repair is the records that a restore is about to overwrite, in the order of their slots, and scratch.
type repair struct {
	roles    []bodyRole
	bodies   []bodyPlace
	contacts []state.Link
	joints   []state.JointLink

	recast   state.Set // bodies whose constraints have to be entered afresh
	released []int32   // shapes
	moved    [1][]broadphase.Moved
}

// bodyRole is what the caches of a body's constraints depend on.
type bodyRole struct {
	key        catalog.Key
	shape      int32
	number     int32
	generation uint32
	kind       state.Type
	flags      state.Flags
	mass       float64
}

// bodyPlace is what has to be known of any body, though it has only moved.
type bodyPlace struct {
	box   math32.AABB
	shape int32
}

func (w *World) roleOf(slot int32) bodyRole {
	if int(slot) >= len(w.data.Bodies) {
		return bodyRole{}
	}
	body := &w.data.Bodies[slot]
	return bodyRole{w.past.shapes[slot], body.Shape, w.data.NumberOf(slot), body.Generation, body.Type, body.Flags & (state.Sensor | state.Disabled | state.Guided | state.NeverSleep), body.Mass}
}

// recordOf returns a record, or else the table's first, which has no shape and no constraint.
func recordOf[T any](table []T, slot int32) *T {
	if int(slot) >= len(table) {
		slot = 0
	}
	return &table[slot]
}

func (w *World) noteRecords(slots *[ledgers][]int32) {
	r := &w.past.repair
	r.roles, r.bodies, r.contacts, r.joints = r.roles[:0], r.bodies[:0], r.contacts[:0], r.joints[:0]
	for _, slot := range slots[editLedger] {
		r.roles = append(r.roles, w.roleOf(slot))
	}
	for _, slot := range slots[bodyLedger] {
		r.bodies = append(r.bodies, bodyPlace{recordOf(w.data.Bounds, slot).Box, recordOf(w.data.Bodies, slot).Shape})
	}
	for _, slot := range slots[contactLedger] {
		r.contacts = append(r.contacts, *recordOf(w.data.Links, slot))
	}
	for _, slot := range slots[jointLedger] {
		r.joints = append(r.joints, *recordOf(w.data.JointLinks, slot))
	}
}

// mendCaches follows a change of the state. The stages have no room for bodies that they have never seen.
func (w *World) mendCaches(slots *[ledgers][]int32, pending []int32) {
	if w.panicked || len(w.data.Bodies) > w.past.room {
		w.past.room = len(w.data.Bodies)
		w.rebuildCaches(slots[bodyLedger], pending)
	} else {
		w.repairCaches(slots, pending)
	}
}

func (w *World) repairCaches(slots *[ledgers][]int32, pending []int32) {
	w.narrow.Fit()
	for _, changes := range w.narrow.Changes() {
		for i := range changes {
			w.disturb(changes[i].A, changes[i].B)
		}
	}
	w.narrow.ForgetChanges()
	w.islands.Unschedule()
	w.repairBodies(slots[bodyLedger], slots[editLedger], pending)
	w.repairContacts(slots[contactLedger])
	w.repairJoints(slots[jointLedger])
	w.islands.DropUnplanned()
	w.past.recast.Clear()
	w.queries.index.Outdate()
}

// rebuildCaches is for a world that has panicked. Any stage may hold half a tick, so all are made anew.
func (w *World) rebuildCaches(restored, pending []int32) {
	d, hooks := w.data, w.narrow.Hooks
	d.Shapes = catalog.New(d.Runner)
	for id := range w.Bodies() {
		d.Bodies[w.bodySlot(id)].Shape = d.Shapes.Acquire(w.past.shapes[w.bodySlot(id)])
	}
	for _, slot := range restored {
		d.NoteAwake(slot)
	}
	w.makeStages()
	w.narrow.Hooks, w.sweeper, w.panicked = hooks, nil, false
	w.fillCaches()
	w.broad.Rewind(nil, pending)
	w.queries.index.Outdate()
}

func (w *World) disturb(a, b int32) {
	w.islands.Invalidate(a)
	w.islands.Invalidate(b)
}

func (r *repair) isRecast(a, b int32) bool { return r.recast.Holds(a) || r.recast.Holds(b) }

// repairBodies goes through the restored bodies, of which some have been edited too.
func (w *World) repairBodies(slots, edited, pending []int32) {
	d, r := w.data, &w.past.repair
	r.released, r.moved[0] = r.released[:0], r.moved[0][:0]
	next := 0
	for i, slot := range slots {
		if next < len(edited) && edited[next] == slot {
			w.repairEdited(slot, &r.roles[next])
			next++
			continue
		}
		if int(slot) >= len(d.Bodies) { // it exists only at some third moment
			continue
		}
		if d.Bodies[slot].Shape = r.bodies[i].shape; d.Bounds[slot].Box != r.bodies[i].box {
			w.repairLeaf(slot, true)
		}
	}
	for _, shape := range r.released {
		d.Shapes.Release(shape)
	}
	w.broad.Rewind(r.moved[:], pending)
}

func (w *World) repairEdited(slot int32, was *bodyRole) {
	d := w.data
	now, wasAwake := w.roleOf(slot), d.Awake.Has(slot)
	if now.mass != was.mass {
		w.islands.Invalidate(slot)
	}
	if now.shape, now.mass = was.shape, was.mass; now != *was {
		w.recastBody(slot, was, &now)
	}
	if d.NoteAwake(slot); wasAwake != d.Awake.Has(slot) {
		w.islands.Invalidate(slot)
	}
	if now.kind != state.Vacant {
		d.Bodies[slot].Shape = now.shape
	}
	w.repairLeaf(slot, now.key.Handle != nil && now.flags&state.Disabled == 0)
	if w.broad.Has(slot) {
		w.broad.NoteFamily(slot)
	}
}

// recastBody takes note of a slot that holds another body than before, or the same in another role. It numbers its shape.
func (w *World) recastBody(slot int32, was, now *bodyRole) {
	r := &w.past.repair
	r.recast.Put(slot)
	w.islands.Invalidate(slot)
	if int(slot) < len(w.data.Bodies) {
		w.islands.Register(slot)
	}
	if was.key.Handle != nil {
		r.released = append(r.released, was.shape)
	}
	if now.key.Handle != nil {
		now.shape = w.data.Shapes.Acquire(now.key)
	}
}

func (w *World) repairLeaf(slot int32, wanted bool) {
	if has := w.broad.Has(slot); !has || !wanted {
		if has {
			w.broad.Remove(slot)
		} else if wanted {
			w.broad.Add(slot, w.data.Bounds[slot].Box, w.classOf(slot))
		}
		return
	}
	box, class, before := w.data.Bounds[slot].Box, w.classOf(slot), w.broad.Class(slot)
	if class != before {
		w.broad.SetClass(slot, class)
	}
	switch {
	case box == w.broad.AABB(slot):
	case class == broadphase.Moving && before == broadphase.Moving:
		w.past.moved[0] = append(w.past.moved[0], broadphase.Moved{ID: slot, AABB: box})
	default:
		w.broad.SetAABB(slot, box)
	}
}

func (w *World) repairContacts(slots []int32) {
	r := &w.past.repair
	// All that have gone are taken out first, since a pair may have come back in another slot.
	for i, id := range slots {
		was, now := &r.contacts[i], recordOf(w.data.Links, id)
		if was.A == was.B {
			continue
		}
		same := was.A == now.A && was.B == now.B && was.ChildA == now.ChildA && was.ChildB == now.ChildB && !r.isRecast(now.A, now.B)
		if was.Planned && (!same || was.Rows != now.Rows || was.Colour != now.Colour || was.Effort != now.Effort) {
			w.disturb(was.A, was.B)
			was.Planned = false
		}
		if !same {
			w.narrow.Forget(id, was)
			*was = state.Link{}
		}
	}
	for i, id := range slots {
		was, now := &r.contacts[i], recordOf(w.data.Links, id)
		if now.A == now.B {
			continue
		}
		if was.A == was.B {
			w.narrow.Recall(id)
		} else {
			now.PartA, now.PartB = was.PartA, was.PartB
			w.narrow.Reactivate(id)
		}
		if now.Planned = was.Planned; !now.Planned && now.Rows != state.NoRows {
			w.islands.ScheduleContact(id)
		}
	}
}

func (w *World) repairJoints(slots []int32) {
	r := &w.past.repair
	for i, slot := range slots {
		was, now := &r.joints[i], recordOf(w.data.JointLinks, slot)
		same := was.Bodies == now.Bodies && was.Rows == now.Rows && was.Colour == now.Colour && was.Passes == now.Passes && was.Effort == now.Effort &&
			was.Unrest == now.Unrest && !r.isRecast(now.Bodies[0], now.Bodies[1])
		if was.Planned && !same {
			w.disturb(was.Bodies[0], was.Bodies[1])
		}
		if was.Bodies != now.Bodies || was.Collide != now.Collide || was.Rows != now.Rows {
			w.broad.Unjoin(was.Bodies[0], was.Bodies[1])
			w.noteJoined(slot)
		}
		for _, body := range now.Bodies { // their masses, or its anchors, may be those of another moment
			w.islands.Reconsider(body)
		}
		if now.Planned = was.Planned && same; !now.Planned && now.Rows != state.NoRows {
			w.islands.Schedule(slot)
		}
	}
}
