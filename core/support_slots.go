package core

import (
	"slices"

	"github.com/skerry-physics/skerry/internal/geometry/math64"
	"github.com/skerry-physics/skerry/internal/parallel/loop"
	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/internal/world/state"
)

// A support takes a joint's slot, and so is coloured, woken, saved and restored as joints are. It has no JointID.

// findSupport returns the joint slot of a body's support, or None.
func (w *World) findSupport(body int32, key uint64) int32 {
	for end := w.data.Bodies[body].FirstJoint; end != state.None; {
		link := &w.data.JointLinks[end/2]
		if link.User == key && link.Rows == state.ActionSupport && end%2 == 1 {
			return end / 2
		}
		end = link.Next[end%2]
	}
	return state.None
}

// replaceSupport ends the support in a slot, if that is not None, and begins one between other bodies, if it could move either.
func (w *World) replaceSupport(old int32, bodies [2]int32, key uint64) int32 {
	a, b := &w.data.Bodies[bodies[0]], &w.data.Bodies[bodies[1]]
	var forces state.SupportForces
	if old != state.None {
		if a.Type != state.Dynamic { // a light body would be thrown by another's load
			forces = w.data.Supports[old].Forces
		}
		w.wakeJoint(old)
		w.endSupport(old)
	}
	if a.Type != state.Dynamic && b.Type != state.Dynamic || (a.Flags|b.Flags)&state.Disabled != 0 {
		return state.None
	}
	slot := w.data.NewJoint(bodies[0], bodies[1], state.ActionSupport)
	w.data.JointLinks[slot].User, w.data.JointLinks[slot].Collide = key, true
	w.data.Supports = state.Extended(w.data.Supports, int(slot)+1)
	w.data.Supports[slot].Forces = forces
	w.wakeJoint(slot)
	w.islands.Schedule(slot)
	return slot
}

func (w *World) endSupport(slot int32) {
	bodies := w.data.JointLinks[slot].Bodies
	w.relieve(bodies[0], w.data.Supports[slot].Forces)
	w.disturb(bodies[0], bodies[1])
	w.data.FreeJoint(slot)
}

// relieve takes a load that has ended off the contacts of a light ground. They would start the next tick from it, and
// what the passes then left undone would throw the ground up.
func (w *World) relieve(ground int32, forces state.SupportForces) {
	const light = 8 // times its weight
	body, load := &w.data.Bodies[ground], forces.Spring+forces.Stop
	if body.Type == state.Dynamic && float64(load) > light*body.Mass*math64.From(w.settings.gravity).Len() {
		w.nearby = w.narrow.ContactsOf(ground, w.nearby[:0])
		w.narrow.Relieve(w.nearby, load)
	}
}

// endSupportsOf ends the supports that a body has or gives, and wakes nothing.
func (w *World) endSupportsOf(body int32) {
	for slot := range w.data.JointsOf(body) {
		if w.data.JointLinks[slot].Rows == state.ActionSupport {
			w.endSupport(slot)
		}
	}
}

// refilterSupports ends those of a body's supports whose bodies no longer collide.
func (w *World) refilterSupports(body int32) {
	for slot, other := range w.data.JointsOf(body) {
		if w.data.JointLinks[slot].Rows == state.ActionSupport && other != state.Ground && !w.ask(w.narrow.Meet, body, other) {
			w.wakeJoint(slot)
			w.endSupport(slot)
		}
	}
}

// spentSupports is scratch for finding the supports that no action has set again.
type spentSupports struct {
	found loop.Scratch[[]int32]
	all   []int32
	task  func(batch, worker int)
}

// endSpentSupports looks only at the batches, so sleeping supports cost nothing.
func (w *World) endSpentSupports() {
	if len(w.data.Supports) == 0 {
		return
	}
	spent := &w.spentSupports
	if spent.task == nil {
		spent.task, spent.found = w.findSpentSupports, loop.NewScratch[[]int32](w.data.Runner)
	}
	w.data.Runner.ForInOrder(len(w.islands.Batches), spent.task)
	spent.all = spent.all[:0]
	for _, found := range spent.found {
		spent.all, *found = append(spent.all, *found...), (*found)[:0]
	}
	slices.Sort(spent.all)
	for _, slot := range spent.all {
		w.endSupport(slot)
	}
}

func (w *World) findSpentSupports(index, worker int) {
	batch, found := w.islands.Batches[index], w.spentSupports.found[worker]
	if batch.Blocks[state.ActionSupport] == 0 {
		return
	}
	for _, run := range batch.Runs {
		for i := uint32(0); run.Rows == state.ActionSupport && i < uint32(run.Count); i++ {
			// An action may have ended it, which clears its record.
			if slot := batch.Plans[uint32(run.Plan)+i/soa.Width].ID[i%soa.Width]; w.data.Supports[slot].Spent != 0 {
				*found = append(*found, slot)
			}
		}
	}
}
