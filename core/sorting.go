package core

import (
	"slices"

	"github.com/skerry-physics/skerry/internal/geometry/bvh"
	"github.com/skerry-physics/skerry/internal/world/state"
)

// Every stage reads a body's records together with those of its neighbours. Scattered over large tables, they come at the
// speed of random memory, which no prefetching hides, and they share cache lines with those of other workers. So when many
// bodies have been added in no order, their records are sorted along the broadphase's curve. That is done before their first
// tick, while they have no contacts to mend. They keep their numbers, so no handle or result changes.

// leastSortedBodies is the fewest new ones that are worth sorting.
const leastSortedBodies = 2048

// sortNewBodies comes before any search for pairs.
func (w *World) sortNewBodies() {
	d := w.data
	if len(d.NewBodies) < leastSortedBodies {
		d.NewBodies = d.NewBodies[:0]
		return
	}
	if d.SortNewSlots(); len(d.NewBodies) >= leastSortedBodies && w.areScattered(d.NewBodies) {
		w.reorderBodies(state.NewReordering(d.NewBodies, w.alongCurve(d.NewBodies)))
	}
	d.NewBodies = d.NewBodies[:0]
}

// areScattered reports, from a sample, whether the bodies in slots that follow each other lie nearly as far apart as any two.
// Rows, stacks and the parts of robots do not, and their own order is as good as the curve's or better.
func (w *World) areScattered(slots []int32) bool {
	const samples, nearer, stride = 255, 3, 2654435761 // Knuth's, so as to fall in step with no grid
	var next, others [samples]float32
	apart := func(i, j uint64) float32 { return w.data.Motion[slots[i]].From(&w.data.Motion[slots[j]]).Len() }
	count := uint64(len(slots) - 1)
	for i := range uint64(samples) {
		at := i * stride % count
		next[i], others[i] = apart(at, at+1), apart(at, (i+samples)*stride*stride%count)
	}
	slices.Sort(next[:])
	slices.Sort(others[:])
	return nearer*next[samples/2] > others[samples/2]
}

// alongCurve returns some slots in the order of their bodies. Those that cannot move come last, out of the way of every loop.
func (w *World) alongCurve(given []int32) []int32 {
	slots, moving, last := make([]int32, len(given)), 0, len(given)
	for _, slot := range given {
		if kind := w.data.Bodies[slot].Type; kind == state.Dynamic || kind == state.Kinematic {
			slots[moving], moving = slot, moving+1
		} else {
			slots[last-1], last = slot, last-1
		}
	}
	for _, some := range [...][]int32{slots[:moving], slots[moving:]} {
		bvh.SortAlongCurve(some, func(slot int32) bvh.Leaf { return bvh.Leaf{ID: slot, AABB: w.data.Bounds[slot].Box} })
	}
	w.gatherJoined(slots[:moving])
	return slots
}

// gatherJoined brings the bodies that joints connect together, breadth first from the earliest of them. A net then lies in
// thin bands, as Cuthill and McKee ordered sparse matrices, and can be solved in tiles.
func (w *World) gatherJoined(slots []int32) {
	d := w.data
	if len(d.Joints) == 1 {
		return
	}
	waiting, list := make([]bool, len(d.Bodies)), make([]int32, 0, len(slots))
	for _, slot := range slots {
		waiting[slot] = true
	}
	add := func(slot int32) {
		if waiting[slot] {
			waiting[slot], list = false, append(list, slot)
		}
	}
	for _, slot := range slots {
		next := len(list)
		for add(slot); next < len(list); next++ {
			for _, other := range d.JointsOf(list[next]) {
				if d.Bodies[other].Type == state.Dynamic {
					add(other)
				}
			}
		}
	}
	copy(slots, list)
}

func (w *World) reorderBodies(r *state.Reordering) {
	d, unplanned := w.data, false
	for _, slot := range r.Slots {
		if w.broad.Has(slot) {
			w.broad.Remove(slot)
		}
		for joint := range d.JointsOf(slot) {
			if link := &d.JointLinks[joint]; link.Planned { // after a restore, in a batch that still names the old slots
				w.disturb(link.Bodies[0], link.Bodies[1])
				link.Planned, unplanned = false, true
				w.islands.Schedule(joint)
			}
		}
	}
	if unplanned {
		w.islands.DropUnplanned()
	}
	d.ReorderBodies(r)
	if len(w.previous) > 0 {
		w.previous = state.Extended(w.previous, len(d.Bodies))
		state.Reorder(r, w.previous)
	}
	for _, slot := range r.Slots {
		w.tellStages(slot)
	}
	w.noteAllJoined()
	w.queries.index.Outdate()
}
