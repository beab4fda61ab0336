package core

import (
	"fmt"

	"github.com/skerry-physics/skerry/internal/geom"
	"github.com/skerry-physics/skerry/internal/state"
)

// AddJoint adds a joint, and wakes its bodies.
func (w *World) AddJoint(def JointDef) (JointID, error) {
	var c checker
	var slots [2]int32
	for side, id := range []BodyID{def.A, def.B} {
		if id != (BodyID{}) && c.err == nil {
			slots[side], c.err = w.slotOf(id)
		}
	}
	c.require(def.A != def.B, "a joint needs two different bodies")
	c.require(def.Kind <= FixedJoint, "the joint's kind is unknown")
	c.require(def.Limits == nil || def.Kind == HingeJoint, "only a hinge has limits")
	c.vector("anchor", def.Anchor, maxCoordinate)
	joint, frame := state.Joint{Low: -state.Unlimited, High: state.Unlimited}, geom.Identity()
	if def.Kind == HingeJoint {
		frame = frameAbout(c.direction("axis", def.Axis))
	}
	if limits := def.Limits; limits != nil {
		joint.Low = float32(c.number("the low limit", limits.Low, -maxFactor, maxFactor))
		joint.High = float32(c.number("the high limit", limits.High, limits.Low, maxFactor))
	}
	if c.err != nil {
		return JointID{}, c.err
	}

	a, b := slots[0], slots[1]
	rotationA, rotationB := w.data.Motion[a].Rotation, w.data.Motion[b].Rotation
	joint.AnchorA, joint.AnchorB = rotationA.Unrotate(w.armTo(a, def.Anchor)), rotationB.Unrotate(w.armTo(b, def.Anchor))
	joint.FrameA, joint.FrameB = rotationA.Inverse().Mul(frame), rotationB.Inverse().Mul(frame)
	w.wakeDynamic(a)
	w.wakeDynamic(b)
	slot := w.data.NewJoint(a, b, state.PointJoint+state.Rows(def.Kind))
	link := &w.data.JointLinks[slot]
	w.data.Joints[slot], link.Collide, link.User = joint, def.Collide, def.User
	if !def.Collide {
		w.narrow.Separate(a, b)
	}
	w.islands.Schedule(slot)
	w.joints++
	return JointID{uint32(slot), link.Generation}, nil
}

// frameAbout returns a rotation that takes Z to a unit axis.
func frameAbout(axis geom.Vec3) geom.Quat {
	if axis.Z < 0 {
		return frameAbout(axis.Neg()).Mul(geom.Quat{X: 1}) // the shortest arc is ill defined near −Z
	}
	return geom.Quat{X: -axis.Y, Y: axis.X, W: 1 + axis.Z}.Unit()
}

// RemoveJoint removes a joint, and wakes its bodies.
func (w *World) RemoveJoint(id JointID) error {
	slot, err := w.jointSlotOf(id)
	if err != nil {
		return err
	}
	for _, body := range w.data.JointLinks[slot].Bodies {
		w.wakeDynamic(body)
	}
	w.removeJoint(slot)
	return nil
}

func (w *World) removeJoint(slot int32) {
	for _, body := range w.data.JointLinks[slot].Bodies {
		w.islands.Disturb(body)
		if w.broad.Has(body) {
			w.broad.Touch(body) // the two may collide again
		}
	}
	w.data.FreeJoint(slot)
	w.joints--
}

// HasJoint reports whether id names a joint of the world.
func (w *World) HasJoint(id JointID) bool {
	if uint64(id.slot) >= uint64(len(w.data.JointLinks)) {
		return false
	}
	link := &w.data.JointLinks[id.slot]
	return link.Generation == id.generation && link.Rows != state.NoRows
}

func (w *World) jointSlotOf(id JointID) (int32, error) {
	if !w.HasJoint(id) {
		return 0, fmt.Errorf("%w: there is no joint %v", ErrStale, id)
	}
	return int32(id.slot), nil
}

// String returns the handle's slot and generation, as in "12.1".
func (id JointID) String() string { return fmt.Sprintf("%d.%d", id.slot, id.generation) }

// JointUser returns the number that the joint was given in [JointDef].
func (w *World) JointUser(id JointID) (uint64, error) {
	slot, err := w.jointSlotOf(id)
	return w.data.JointLinks[slot].User, err
}
