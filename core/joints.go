package core

import (
	"fmt"
	"iter"

	"github.com/skerry-physics/skerry/internal/world/state"
)

// jointSideTables is what a world knows about its joints besides their state.
type jointSideTables struct {
	customJoints
	broken              []BrokenJoint
	overloaded, driving []int32
}

// AddJoint adds a joint, and wakes its bodies.
func (w *World) AddJoint(def JointDef) (JointID, error) {
	if err := w.editable(); err != nil {
		return JointID{}, err
	}
	var c checker
	var slots [2]int32
	for side, id := range []BodyID{def.A, def.B} {
		if id != (BodyID{}) && c.err == nil {
			slots[side], c.err = w.slotOf(id)
		}
	}
	checked := w.checkJoint(&c, &def, slots)
	if c.err != nil {
		return JointID{}, c.err
	}

	a, b := slots[0], slots[1]
	w.wakeDynamic(a)
	w.wakeDynamic(b)
	slot := w.data.NewJoint(a, b, checked.rows)
	link := &w.data.JointLinks[slot]
	w.data.Joints[slot], link.Passes, link.Collide, link.User = checked.joint, int32(def.Passes), def.Collide, def.User
	if checked.rows.IsGeneral() {
		extra := w.data.NewExtra(slot)
		checked.extra.Axes = extra.Axes
		*extra = checked.extra
		for axis, given := range checked.axes {
			if given != state.FreeAxis() {
				*w.data.AxisOf(slot, axis) = given
			}
		}
	}
	if def.Custom != nil {
		w.attachSource(slot, def.Custom)
	}
	if def.Kind == MimicJoint {
		w.data.JointExtras[slot].Custom = slot // which orders it among those of any batch
	}
	if !def.Collide {
		w.narrow.Separate(a, b)
		w.broad.Join(a, b)
	}
	if def.Kind == HingeJoint || def.Kind == GearJoint {
		w.meshGearsAt(slots)
	}
	w.islands.Schedule(slot)
	w.joints++
	return w.jointID(slot), nil
}

func (w *World) jointID(slot int32) JointID {
	return JointID{uint32(slot), w.data.JointLinks[slot].Generation}
}

func (w *World) wakeJoint(slot int32) {
	for _, body := range w.data.JointLinks[slot].Bodies {
		w.wakeDynamic(body)
	}
}

// Joints yields every joint. Until one is removed, that is in the order in which they were added.
func (w *World) Joints() iter.Seq[JointID] {
	return func(yield func(JointID) bool) {
		for slot := int32(1); int(slot) < len(w.data.JointLinks); slot++ {
			if w.data.JointLinks[slot].Rows.IsJoint() && !yield(w.jointID(slot)) {
				return
			}
		}
	}
}

// RemoveJoint removes a joint, and wakes its bodies.
func (w *World) RemoveJoint(id JointID) error {
	if err := w.editable(); err != nil {
		return err
	}
	slot, err := w.jointSlotOf(id)
	if err != nil {
		return err
	}
	w.wakeJoint(slot)
	w.removeJoint(slot)
	return nil
}

// noteJoined tells the broadphase if a slot holds a joint whose bodies do not collide.
func (w *World) noteJoined(slot int32) {
	if link := recordOf(w.data.JointLinks, slot); link.Rows != state.NoRows && !link.Collide {
		w.broad.Join(link.Bodies[0], link.Bodies[1])
	}
}

func (w *World) noteAllJoined() {
	w.broad.UnjoinAll()
	for slot := range w.data.JointLinks {
		w.noteJoined(int32(slot))
	}
}

func (w *World) removeJoint(slot int32) {
	for _, body := range w.data.JointLinks[slot].Bodies {
		w.islands.Invalidate(body)
		if w.broad.Has(body) {
			w.broad.Touch(body) // the two may collide again
		}
	}
	if w.data.JointLinks[slot].Rows == state.CustomJoint {
		w.detachSource(slot)
	}
	bodies, kind := w.data.JointLinks[slot].Bodies, w.jointKind(slot)
	w.broad.Unjoin(bodies[0], bodies[1])
	if w.data.FreeJoint(slot); kind == HingeJoint {
		w.meshGearsAt(bodies)
	}
	w.joints--
}

// HasJoint reports whether id names a joint of the world.
func (w *World) HasJoint(id JointID) bool {
	if uint64(id.slot) >= uint64(len(w.data.JointLinks)) {
		return false
	}
	link := &w.data.JointLinks[id.slot]
	return link.Generation == id.generation && link.Rows.IsJoint()
}

func (w *World) jointSlotOf(id JointID) (int32, error) {
	if err := w.whole(); err != nil {
		return 0, err
	}
	if !w.HasJoint(id) {
		return 0, fmt.Errorf("%w: there is no joint %v", ErrStale, id)
	}
	w.data.MarkJoint(int32(id.slot)) // the caller may edit it
	return int32(id.slot), nil
}

// String returns the handle's slot and generation, as in "12.1".
func (id JointID) String() string { return BodyID{id.slot, id.generation}.String() }

// JointUser returns the number that the joint was given in [JointDef].
func (w *World) JointUser(id JointID) (uint64, error) {
	slot, err := w.jointSlotOf(id)
	return w.data.JointLinks[slot].User, err
}
