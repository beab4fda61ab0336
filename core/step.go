package core

import (
	"slices"

	"github.com/skerry-physics/skerry/internal/collision/broadphase"
	"github.com/skerry-physics/skerry/internal/geometry/math32"
	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/internal/world/state"
)

// tick advances the world by dt seconds, in the order of Bullet's loop. It is the first of so many ticks that the
// call in progress has left. A [Fleet] calls the two phases itself, and solves tiny worlds together in between.
func (w *World) tick(dt float64, left int) error {
	err := w.beginTick(dt, left)
	if err == nil {
		w.finishTick(dt, left)
	}
	return err
}

func (w *World) beginTick(dt float64, left int) error {
	w.beforeTick(dt, left)
	w.predictMotion(dt)
	if err := w.detectCollisions(); err != nil { // touching and predictive contacts
		return err
	}
	w.findIslands()
	w.setUpJoints()
	return nil
}

func (w *World) finishTick(dt float64, left int) {
	w.solveAndIntegrate()
	w.sweepFastBodies()
	w.noteMotion()
	w.breakJoints()
	w.runActions(dt)
	w.endSpentSupports()
	w.updateSleep()
	w.afterTick(dt, left)
}

func (w *World) beforeTick(dt float64, left int) {
	w.enter(StageActions)
	if w.preTick != nil {
		w.unlock()
		w.preTick(w, dt)
		w.lock()
	}
	w.steerToTargets(float64(left) * dt)
}

func (w *World) predictMotion(dt float64) {
	w.enter(StagePredict)
	w.sortNewBodies()
	w.solver.Begin(w.settings.solver, math32.Narrow(w.settings.gravity), dt)
	if dt > 0 {
		w.gatherForces(dt)
	}
	moved, runaways := w.predictor.Predict()
	w.enter(StageBroadphase)
	w.broad.Move(moved)
	w.freeze(runaways)
}

// detectCollisions refuses the tick if its contacts would pass the budget. No later stage makes any.
func (w *World) detectCollisions() error {
	err := w.collideWithinBudget()
	if err == nil {
		return nil
	}
	held := w.ContactsInUse()
	if w.narrow.DropParted(); w.ContactsInUse() < held { // that may have made room
		return w.detectCollisions()
	}
	w.returnInputs()
	return err
}

func (w *World) collideWithinBudget() error {
	room := w.MaxContacts() - w.ContactsInUse()
	pairs, fit := w.broad.FindPairs(room)
	if !fit {
		return w.budgetError("too many bodies overlap")
	}
	w.enter(StageNarrowphase)
	if !w.narrow.Collide(pairs, room) {
		return w.budgetError("too many parts of compounds or triangles of meshes overlap")
	}
	return nil
}

func (w *World) findIslands() {
	w.enter(StageIslands)
	w.wakeTouched()
	w.islands.Update(w.narrow.Changes())
	w.narrow.ForgetChanges()
}

func (w *World) setUpJoints() {
	w.enter(StageSolve)
	w.prepareJoints()
}

func (w *World) solveAndIntegrate() {
	halted := w.solver.Solve()
	w.islands.ChooseEffort(w.solver.Forces)
	w.nearby = w.solver.TakeUnsettled(w.nearby[:0])
	for _, joint := range w.nearby {
		w.islands.Unsettle(joint)
	}
	w.nearby = w.solver.TakePushed(w.nearby[:0])
	w.islands.Stir(w.nearby)
	w.clearForces()
	w.reportContacts()
	w.freeze(halted)
}

func (w *World) sweepFastBodies() {
	w.enter(StageSweep)
	w.queries.index.Outdate() // a callback of the sweep may make a query
	fast := w.solver.Fast()
	if !slices.ContainsFunc(fast, func(bodies []int32) bool { return len(bodies) > 0 }) && len(w.narrow.Pressed()) == 0 && w.data.Kinematic.Len() == 0 {
		return
	}
	if w.sweeper == nil {
		w.sweeper = w.newSweeper()
	}
	if w.sweeper.SeeksMoving() || w.pairFilter != nil || w.contactCallback != nil {
		w.broad.Flush()
	} else {
		w.broad.FlushEdits()
	}
	w.solver.Starts = soa.Resized(w.solver.Starts, len(w.data.Motion))
	swept := w.sweeper.Sweep(fast, w.solver.Starts, w.settings.impactSpeed)
	for _, slot := range swept {
		if w.data.Sleeps(slot) {
			w.wake(slot)
		}
	}
	w.islands.FollowSweep(swept)
}

func (w *World) updateSleep() {
	w.enter(StageSleep)
	asleep := w.islands.Sleep(w.settings.sleep)
	for _, slot := range asleep {
		w.broad.SetClass(slot, broadphase.Sleeping)
	}
	w.noteSleep(state.FellAsleep, asleep)
}

func (w *World) afterTick(dt float64, left int) {
	w.publishEvents()
	w.enter(StageActions)
	w.data.Clock.Ticks++
	w.data.Clock.LastStep = float32(dt)
	if left == 1 {
		w.stopAtTargets()
	}
	if w.postTick != nil {
		w.unlock()
		w.postTick(w, dt)
		w.lock()
	}
	w.settled, w.placed = append(w.settled, w.placed...), w.placed[:0]
}
