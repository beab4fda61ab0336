package solver

import "github.com/skerry-physics/skerry/islands"

// pass is one visit to every body, or to every constraint, of a batch.
type pass uint8

const (
	loadBodies pass = iota
	integrateVelocities
	integratePositions
	combinePushes
	beginWave
	mergeImpacts
	storeBodies

	prepare
	prepareExtras
	prepareImpacts
	findImpacts
	strike
	endImpacts
	spring
	relax
	iterate
	roll
	push
	store
	deepenStacks
	storeDepths
)

// solve takes a batch through the whole tick, on the worker in slot and the pool's team, if it has one.
func (p *pool) solve(batch *islands.Batch, slot int) {
	p.fit(batch, slot)
	for p.wavefront.nextTile(batch) {
		for !p.everyPass() {
			p.fit(batch, slot)
			batch.Strained.Store(true)  // its trees may need more now
			p.wavefront.nextTile(batch) // a batch with trees has only one
		}
	}
	p.measureStacks()
}

// everyPass reports false, and has stored nothing, if the batch has to start again.
func (p *pool) everyPass() (done bool) {
	if len(p.squads) > 0 && p.Step.Substeps < 2 {
		return p.staySteady(false)
	}
	p.eachBody(loadBodies)
	p.prepareTrees()
	p.eachColour(prepare)
	p.eachColourIf(p.Uses.Extras, prepareExtras)
	p.solveTrees(touchedTrees, collectWhole, p.velocities) // their warm start
	p.eachSquad((*pool).answerSquad)
	p.beginImpacts()
	if p.settings.Split {
		p.splitImpulse()
	} else {
		p.softStep()
	}
	if p.eachSquad((*pool).finishSquad); !p.staySteady(true) {
		p.rewindGears()
		return false
	}
	p.eachRun(store)
	p.storeIteratedMimics()
	p.storeTrees()
	p.eachBody(storeBodies)
	p.catchUp()
	return true
}

// softStep is Erin Catto's soft step. Each substep lets errors pull as springs while the bodies move, and then takes
// the speed that the springs added out again.
func (p *pool) softStep() {
	for substep := range p.Step.Substeps {
		if substep > 0 {
			p.eachBody(integrateVelocities)
			p.beginTrees(substep%2 == 1)
			p.eachSquad((*pool).beginSquad)
		}
		p.solveImpacts()
		p.eachColour(spring)
		p.solveTrees(allTrees, collectWhole, p.velocities)
		p.eachSquad((*pool).springSquad)
		if p.batch.Trees.Steady < len(p.batch.Bodies) { // a steady tree keeps its own
			p.eachBody(integratePositions)
		}
		p.moveTrees(substep)
		p.eachColour(relax)
		p.eachColourIf(p.Uses.Extras, roll)
		p.solveTrees(allTrees, collectChange, p.velocities)
		p.eachSquad((*pool).answerSquad)
	}
}

// splitImpulse is Bullet's solver. Deep overlaps are undone by velocities that are forgotten after the tick.
func (p *pool) splitImpulse() {
	p.solveImpacts()
	for i := range p.iterations {
		p.lastIteration = i == p.iterations-1
		p.eachColour(iterate)
		p.eachColourIf(p.Uses.Extras, roll)
		if i == 0 {
			p.solveTrees(allTrees, collectWhole, p.velocities)
		} else {
			p.solveTrees(touchedTrees, collectWhole, p.velocities)
		}
	}
	p.watch(p.deltas)
	for range p.iterations {
		p.eachColour(push)
		p.pushTrees()
	}
	p.endPushes()
	p.eachBody(combinePushes)
	p.moveTrees(0)
	p.solveTrees(allTrees, collectChange, p.velocities)
}
