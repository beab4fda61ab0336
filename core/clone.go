package core

import (
	"maps"
	"slices"

	"github.com/skerry-physics/skerry/parallel"
)

// Machine says what a copy of a world runs on. The fields are those of [WorldDef], and never change a result.
type Machine struct {
	Workers     int
	Pool        *parallel.Pool
	Kernel      Kernel
	BatchSize   int
	MaxContacts int
}

func (m Machine) newWorld() (*World, error) {
	return NewWorld(WorldDef{Workers: m.Workers, Pool: m.Pool, Kernel: m.Kernel, BatchSize: m.BatchSize, MaxContacts: m.MaxContacts})
}

// Clone returns an independent world that goes on exactly as this one would, with the same handles. The caller closes it.
//
// The two share their shapes, their callbacks and the code of custom joints. A [SavedAction] is copied, through a zero
// value of its type, and any other action is shared.
func (w *World) Clone(on Machine) (*World, error) {
	if err := w.copyable("cloning"); err != nil {
		return nil, err
	}
	clone, err := on.newWorld()
	if err != nil {
		return nil, err
	}
	clone.copyRestFrom(w)
	if err := copyActions(clone.actions); err != nil {
		clone.Close()
		return nil, err
	}
	clone.data.CopyFrom(w.data.State)
	clone.previous = slices.Clone(w.previous)
	clone.data.Shapes.ShareHulls(w.data.Shapes)
	for id := range w.Bodies() {
		clone.data.Bodies[w.bodySlot(id)].Shape = clone.data.Shapes.Acquire(w.data.ShapeOf(w.bodySlot(id)).Share())
	}
	clone.hookFilter(w.pairFilter)
	clone.hookContacts(w.contactCallback)
	clone.narrow.Hooks.Algorithms = maps.Clone(w.narrow.Hooks.Algorithms)
	clone.fillCaches()
	return clone, nil
}

// fillCaches tells the stages of a new world about the state that it has been given. Every body's pairs are sought
// again, which finds just those that edits had left pending.
func (w *World) fillCaches() {
	w.bodies, w.joints = 0, 0
	for id := range w.Bodies() {
		w.enrol(w.bodySlot(id))
	}
	for range w.Joints() {
		w.joints++
	}
	w.noteAllJoined()
	w.broad.Flush()
	w.narrow.Rebuild()
	w.islands.Rebuild()
}
