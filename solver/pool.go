package solver

import (
	"sync"
	"unsafe"

	"github.com/skerry-physics/skerry/internal/deal"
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
	tallies       bool // impulses are summed over the substeps
	lastIteration bool
	Step          rows.Step // the world's, with the batch's own number of substeps
	iterations    int32
	substep       int32
	teamSize      int
	front         front

	*Scratch

	customRows      []rows.CustomRow // by axis
	broken, driving []int32          // joints

	// What a team is working on.
	pass                             pass
	findings                         sync.Mutex // guards what its members note about joints
	firstChunk                       int32
	slices                           int // into which a pass that has no order cuts every colour
	firstBody, endBody, bodyChunk    int
	bodiesTask, chunkTask, sliceTask func(chunk, slot int)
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

// Trade gives the caller other scratch, and returns what it had.
func (s *Solver) Trade(other *Scratch) (had *Scratch) {
	had, s.workers[0].Scratch = s.workers[0].Scratch, other
	return had
}

func (p *pool) fit(batch *islands.Batch, slot int, team bool) {
	p.batch, p.slot, p.team, p.tallies = batch, slot, team, p.Uses.Bounce || p.Uses.Reports
	if batch.Worker, p.teamSize = slot, 1; team {
		batch.Worker, p.teamSize = islands.Team, p.schedule.TeamSize(batch)
	}
	p.Step, p.iterations = p.Solver.Step, max(p.settings.Iterations, batch.Passes)
	if settings := p.settings; batch.Passes > settings.Substeps {
		settings.Substeps = batch.Passes
		settings.divide(&p.Step, p.dt)
	}
	if p.settings.Split {
		p.front.start(batch, 2*int(p.iterations)+2, p.teamSize)
	} else {
		p.front.start(batch, 2*int(p.Step.Substeps)+2, p.teamSize)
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

// sharedConstraints is the least work that is worth a barrier.
const sharedConstraints = 64

// mostBodies is the most that a worker takes at a time.
const mostBodies = 1024

// evenChunks returns a number of chunks, of at most so many items, that the batch's team can share evenly.
func (p *pool) evenChunks(items, most int) int {
	return (items + most*p.teamSize - 1) / (most * p.teamSize) * p.teamSize
}

func (p *pool) eachBody(pass pass) {
	p.pass, p.bodyChunk = pass, mostBodies
	p.firstBody, p.endBody = p.front.bodies(p.batch)
	count := p.endBody - p.firstBody
	if p.team && count > 0 {
		chunks := p.evenChunks(count, mostBodies)
		p.bodyChunk = rows.Blocks((count+chunks-1)/chunks) * rows.Width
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
		switch first, end := p.front.chunks(p.batch, colour); {
		case colour.InOrder: // the portable kernels take one lane after another, with the same arithmetic
			p.visit(pass, kernels.Portable, p.batch.RunsOf(first, end))
		case p.team && colour.Count >= sharedConstraints:
			p.pass, p.firstChunk = pass, first
			p.Runner.For(int(end-first), p.chunkTask)
		default:
			p.visit(pass, p.Backend, p.batch.RunsOf(first, end))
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
	switch {
	case p.front.tiled:
		p.eachColour(pass)
	case p.team:
		p.pass, p.slices = pass, p.evenChunks(p.batch.Size(), 2048)
		p.Runner.For(p.slices, p.sliceTask)
	default:
		p.visit(pass, p.Backend, p.batch.Runs)
	}
}

func (p *pool) doChunk(chunk, _ int) {
	first := p.firstChunk + int32(chunk)
	p.visit(p.pass, p.Backend, p.batch.RunsOf(first, first+1))
}

// doSlice takes the same share of every colour, so that a worker gets the rows that are in its cache.
func (p *pool) doSlice(slice, _ int) {
	for _, colour := range p.batch.Colours {
		start := func(slice int) int32 {
			return colour.First + int32(deal.Start(int(colour.End-colour.First), slice, p.slices))
		}
		p.visit(p.pass, p.Backend, p.batch.RunsOf(start(slice), start(slice+1)))
	}
}

func (p *pool) visit(pass pass, backend kernels.Backend, runs []islands.Run) {
	for _, run := range runs {
		if run.Rows.IsContact() {
			p.visitContacts(pass, backend, run)
		} else {
			p.visitJoints(pass, backend, run)
		}
	}
}

func (p *pool) doBodies(chunk, slot int) {
	first := p.firstBody + chunk*p.bodyChunk
	count, row := min(p.bodyChunk, p.endBody-first), islands.FirstRow+first
	bodies, numbers := p.batch.Bodies[first:first+count], p.rowNumbers[first/rows.Width:]
	switch p.pass {
	case loadBodies:
		massOf := p.workers[slot].massesOf(bodies, max(p.batch.Dynamic-first, 0))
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
