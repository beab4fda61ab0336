package core

import "github.com/skerry-physics/skerry/internal/world/state"

// Records are copied, and not made again from definitions, so that nothing is rounded or left out.

// copyIn adds copies of some of another world's bodies, and of joints among them, and returns their slots.
func (w *World) copyIn(from *World, bodies, joints []int32) (newBodies, newJoints []int32) {
	places := map[int32]int32{state.Ground: state.Ground}
	for _, slot := range bodies {
		places[slot] = w.copyBody(from, slot)
		newBodies = append(newBodies, places[slot])
	}
	for _, slot := range joints {
		ends := from.data.JointLinks[slot].Bodies
		newJoints = append(newJoints, w.copyJoint(from, slot, places[ends[0]], places[ends[1]]))
	}
	for _, slot := range newBodies {
		if w.data.Awake.Has(slot) || w.data.Bodies[slot].Type != state.Dynamic {
			w.wakeGuidedInside(slot)
		}
	}
	return newBodies, newJoints
}

func (w *World) copyBody(from *World, source int32) int32 {
	d, slot := w.data, w.data.NewBody()
	body, original := &d.Bodies[slot], &from.data.Bodies[source]
	w.adopt(slot, &checkedBody{body: *original, mass: from.data.Mass[source]})
	w.giveShape(slot, d.Shapes.Acquire(from.data.ShapeOf(source).Share()))
	d.Motion[slot], body.Residue = from.data.Motion[source], original.Residue
	d.SetAwake(slot, from.data.Awake.Has(source) || from.data.Sleeps(source) && !w.settings.sleep.Enabled)
	body.RestTime, body.RestSpeed, body.RestTrend = original.RestTime, original.RestSpeed, original.RestTrend
	if original.Load != state.None {
		load := from.data.Loads[original.Load]
		load.Body = slot
		body.Load, d.Loads = int32(len(d.Loads)), append(d.Loads, load)
	}
	if original.Target != state.None {
		target := from.data.Targets[original.Target]
		target.Body = slot
		body.Target, d.Targets = int32(len(d.Targets)), append(d.Targets, target)
	}
	d.Bounds[slot].Box = w.restingBox(slot)
	w.noteUses(slot)
	w.enrol(slot)
	return slot
}

func (w *World) copyJoint(from *World, source, a, b int32) int32 {
	d, original := w.data, &from.data.JointLinks[source]
	slot := d.NewJoint(a, b, original.Rows)
	link := &d.JointLinks[slot]
	d.Joints[slot], link.Passes, link.Collide, link.User, link.Effort = from.data.Joints[source], original.Passes, original.Collide, original.User, original.Effort
	if link.Rows.IsGeneral() {
		extra, given := d.NewExtra(slot), from.data.JointExtras[source]
		axes := given.Axes
		given.Axes = extra.Axes
		*extra = given
		for axis, index := range axes {
			if index != state.None {
				*d.AxisOf(slot, axis) = from.data.JointAxes[index]
			}
		}
		if link.Rows == state.CustomJoint {
			w.attachSource(slot, from.jointSideTables.sources[given.Custom])
		} else if w.jointKind(slot) == MimicJoint {
			extra.Custom = slot
		}
	}
	w.noteJoined(slot)
	w.islands.Schedule(slot)
	w.joints++
	return slot
}
