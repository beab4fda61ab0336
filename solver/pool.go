package solver

import (
	"sync"
	"unsafe"

	"github.com/skerry-physics/skerry/internal/rows"
	"github.com/skerry-physics/skerry/islands"
	"github.com/skerry-physics/skerry/kernels"
)

// pool is the bodies and rows of the batch that is being solved. A worker uses one pool for batch after batch, so it
// stays in that worker's cache.
type pool struct {
	*Solver
	batch         *islands.Batch
	slot          int
	team          bool
	lastIteration bool
	Step          rows.Step // the world's, with the batch's own number of substeps
	iterations    int32
	substep       int32

	Scratch

	// What a team is working on.
	pass                pass
	findings            sync.Mutex // guards what its members note about joints
	firstRun            int
	bodyChunk           int
	bodiesTask, runTask func(chunk, slot int)
}

// Scratch is the memory of a pool. Nothing in it outlasts a batch, so worlds can take turns with one.
type Scratch struct {
	// By row. A shift is the change of pose since the tick began or, in split mode, the push and turn velocities.
	velocities, shifts  []rows.Twist
	free, decays, gains []rows.Twist
	inertias            []rows.Inertia
	rowNumbers          []rows.Ints

	ids, massOf []int32
	marks       []rows.Ints

	contactRows
	jointRows
}

// Trade swaps the caller's own scratch with another.
func (s *Solver) Trade(other *Scratch) {
	own := &s.workers[0].Scratch
	*own, *other = *other, *own
}

func (p *pool) fit(batch *islands.Batch, slot int, team bool) {
	p.batch, p.slot, p.team = batch, slot, team
	if batch.Worker = slot; team {
		batch.Worker = islands.Team
	}
	p.Step, p.iterations = p.Solver.Step, max(p.settings.Iterations, batch.Passes)
	if settings := p.settings; batch.Passes > settings.Substeps {
		settings.Substeps = batch.Passes
		settings.divide(&p.Step, p.dt)
	}
	blocks := rows.Blocks(len(batch.Bodies))
	n := islands.FirstRow + blocks*rows.Width
	p.velocities, p.shifts, p.inertias = rows.Resized(p.velocities, n), rows.Resized(p.shifts, n), rows.Resized(p.inertias, n)
	p.free, p.decays, p.gains = rows.Resized(p.free, n), rows.Resized(p.decays, n), rows.Resized(p.gains, n)
	for block := len(p.rowNumbers); block < blocks; block++ {
		p.rowNumbers = append(p.rowNumbers, rows.Ints{})
		for lane := range rows.Width {
			p.rowNumbers[block][lane] = int32(islands.FirstRow + block*rows.Width + lane)
		}
	}
	p.fitContacts()
	p.fitJoints()
}

// The least work that is worth a barrier.
const (
	sharedBodies      = 256
	sharedConstraints = 64
)

func (p *pool) eachBody(pass pass) {
	p.pass, p.bodyChunk = pass, 16*sharedBodies
	count := len(p.batch.Bodies)
	if p.team {
		p.bodyChunk = rows.Blocks(p.ChunkSize(count, sharedBodies, p.bodyChunk)) * rows.Width
		p.Runner.For((count+p.bodyChunk-1)/p.bodyChunk, p.bodiesTask)
		return
	}
	for chunk := 0; chunk*p.bodyChunk < count; chunk++ {
		p.doBodies(chunk, p.slot)
	}
}

// eachColour visits the constraints colour by colour, with a barrier between colours if a team shares them.
func (p *pool) eachColour(pass pass) {
	for _, colour := range p.batch.Colours {
		runs, backend := p.batch.Runs[colour.First:colour.End], p.Backend
		if colour.InOrder {
			backend = kernels.Portable // it takes one lane after another, with the same arithmetic
		} else if p.team && colour.Count >= sharedConstraints {
			p.share(pass, int(colour.First), len(runs))
			continue
		}
		for _, run := range runs {
			p.visit(pass, backend, run)
		}
	}
}

func (p *pool) eachColourIf(used bool, pass pass) {
	if used && p.batch.Contacts > 0 {
		p.eachColour(pass)
	}
}

// eachRun visits the constraints in any order, for a pass that changes no body.
func (p *pool) eachRun(pass pass) {
	if p.team {
		p.share(pass, 0, len(p.batch.Runs))
		return
	}
	for _, run := range p.batch.Runs {
		p.visit(pass, p.Backend, run)
	}
}

func (p *pool) share(pass pass, first, count int) {
	p.pass, p.firstRun = pass, first
	p.Runner.For(count, p.runTask)
}

func (p *pool) doRun(chunk, _ int) { p.visit(p.pass, p.Backend, p.batch.Runs[p.firstRun+chunk]) }

func (p *pool) visit(pass pass, backend kernels.Backend, run islands.Run) {
	if run.Rows.IsContact() {
		p.visitContacts(pass, backend, run)
	} else {
		p.visitJoints(pass, backend, run)
	}
}

func (p *pool) doBodies(chunk, slot int) {
	first := chunk * p.bodyChunk
	count, row := min(p.bodyChunk, len(p.batch.Bodies)-first), islands.FirstRow+first
	bodies, numbers := p.batch.Bodies[first:first+count], p.rowNumbers[first/rows.Width:]
	switch p.pass {
	case loadBodies:
		massOf := p.massesOf(p.workers[slot], bodies, first+count > p.batch.Dynamic)
		p.Backend.LoadBodies(count, rows.IDs(bodies), massOf, numbers, p.Motion, p.Mass, p.Forces, p.velocities, p.decays, p.gains, p.inertias, &p.Step)
		copy(p.free[row:row+count], p.velocities[row:])
		clear(p.shifts[row : row+count])
	case advanceVelocities:
		p.Backend.AdvanceVelocities(count*twistFloats, flat(p.velocities[row:]), flat(p.free[row:]), flat(p.decays[row:]), flat(p.gains[row:]))
	case advanceShifts:
		p.Backend.AdvanceShifts(count*twistFloats, flat(p.shifts[row:]), flat(p.velocities[row:]), &p.Step)
	case combinePushes:
		p.Backend.CombinePushes(count, numbers, p.velocities, p.shifts, &p.Step)
	case storeBodies:
		w := p.workers[slot]
		bodies = bodies[:max(0, min(count, p.batch.Dynamic-first))]
		w.marks = rows.Resized(w.marks, rows.Blocks(len(bodies)))
		p.Backend.StoreBodies(len(bodies), rows.IDs(bodies), numbers, w.marks, p.Motion, p.velocities, p.shifts, p.Extent, p.Starts)
		w.noteMarks(bodies)
	}
}

const twistFloats = int(unsafe.Sizeof(rows.Twist{}) / 4)

// flat returns rows as plain numbers. Work that treats all of a row's numbers alike then needs no transposing.
func flat(twists []rows.Twist) []rows.Floats {
	return unsafe.Slice((*rows.Floats)(unsafe.Pointer(&twists[0])), len(twists)*twistFloats/rows.Width)
}
