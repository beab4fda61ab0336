// Package solver applies sequential impulses to batches of islands, and integrates every awake body.
//
// This package holds the order of the passes: see passes.go. The physics is in the kernels' sources, one file to a
// constraint, under kernels/dynamics.
//
// The package takes the engine's internal types. It is not for use outside the engine, and changes between releases.
package solver

import (
	"slices"

	"github.com/skerry-physics/skerry/internal/cpu"
	"github.com/skerry-physics/skerry/internal/parallel/loop"
	"github.com/skerry-physics/skerry/internal/parallel/trace"
	"github.com/skerry-physics/skerry/internal/world/access"
	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/internal/world/state"
	"github.com/skerry-physics/skerry/islands"
	"github.com/skerry-physics/skerry/kernels"
)

// Reads is the tables that the solver only reads.
type Reads struct {
	Awake      *state.Set
	Kinematic  *state.Set
	Mass       *access.Table[state.Mass]
	Extent     *access.Table[state.Extent]
	JointLinks *access.Table[state.JointLink]
	Uses       *state.Uses
}

// Writes is those that it also writes.
type Writes struct {
	Motion      *access.Table[state.Motion]
	Manifolds   *access.Table[state.Manifold] // forces that start the next tick warm
	Extras      *access.Table[state.Extra]
	Reactions   *access.Table[state.Reaction]
	Joints      *access.Table[state.Joint]
	JointExtras *access.Table[state.JointExtra]
	JointAxes   *access.Table[state.JointAxis]
	Supports    *access.Table[state.Support]
	Step        *soa.Step // what the kernels of a tick share
}

// Solver moves a world's bodies through ticks.
type Solver struct {
	Reads
	Writes
	loop.Executor
	Backend kernels.Backend
	// Forces holds what acts on each body in this tick. It is read only when the step says that there is some.
	Forces []state.Force
	// Starts holds, for each body that [Solver.Fast] lists, its state when the tick began.
	Starts []state.Motion

	settings       Settings
	dt             float64 // s
	solvedTogether bool    // a MultiWorldBatch has solved its constraints in this tick
	schedule       *islands.Islands
	tasks          []task
	hands          loop.Hands
	teams          []*team
	stock          stock
	customRows     []soa.CustomRow // by axis
	spans          []state.Span
	failed         []int32
	fast           [][]int32
	workers        loop.Scratch[worker]

	solveTask, kinematicTask func(chunk, slot int)
}

// task is a seat in a team, a batch for one worker, or else a span of bodies, of which it takes those without constraints.
type task struct {
	team   *team
	region int
	batch  *islands.Batch
	memory *Scratch // for the batch, or nil for the worker's own
	span   state.Span
}

type worker struct {
	pool
	failed []int32
	fast   []int32
	pushed []int32
}

// New returns a solver for a world's islands.
func New(reads Reads, writes Writes, schedule *islands.Islands, executor loop.Executor, backend kernels.Backend) *Solver {
	s := &Solver{
		Reads: reads, Writes: writes, Executor: executor, Backend: backend,
		schedule: schedule, Forces: make([]state.Force, 1), workers: loop.NewScratch[worker](executor.Runner),
	}
	s.solveTask, s.kinematicTask = s.solveChunk, s.integrateKinematic
	for _, w := range s.workers {
		w.Solver, w.Scratch = s, new(Scratch)
	}
	return s
}

// Solve takes every awake body through the tick. It returns, in ascending order, the bodies that it halted because
// their state would not have been finite.
func (s *Solver) Solve() []int32 {
	if !s.solvedTogether || s.Awake.Len() > s.schedule.Batches[0].Dynamic {
		s.Starts = soa.Resized(s.Starts, len(*s.Motion))
		s.trimArenas()
		s.listTasks()
		s.Runner.For(s.hands.Deal(s.Cores), s.solveTask)

		// Kinematic bodies move last, since the batches have read their poses.
		s.spans = s.Kinematic.Split(512, s.spans)
		s.Runner.For(len(s.spans), s.kinematicTask)
	}

	s.failed, s.fast = s.failed[:0], s.fast[:0]
	for _, w := range s.workers {
		s.fast, w.fast = append(s.fast, w.fast), w.fast[:0]
		s.failed, w.failed = append(s.failed, w.failed...), w.failed[:0]
	}
	slices.Sort(s.failed)
	return s.failed
}

// Fast returns, in no order, the bodies that the last tick moved by more than about half their thickness, kinematic
// ones included. Any other cannot have passed through anything.
func (s *Solver) Fast() [][]int32 { return s.fast }

// TakePushed appends, in no order, the bodies that the last tick has pushed out of overlaps.
func (s *Solver) TakePushed(list []int32) []int32 {
	for _, w := range s.workers {
		list, w.pushed = append(list, w.pushed...), w.pushed[:0]
	}
	return list
}

// trimArenas puts what the last tick left idle where any worker can take it.
func (s *Solver) trimArenas() {
	if s.Cores == 1 {
		return
	}
	for _, w := range s.workers {
		w.arena.trim(&s.stock)
	}
	for _, t := range s.teams {
		t.pool.arena.trim(&s.stock)
		for i := range t.rows {
			t.rows[i].trim(&s.stock)
		}
	}
}

// listTasks gives each worker its seats in teams, then its batches from the largest down, and last its spans of bodies.
func (s *Solver) listTasks() {
	batches := s.schedule.Batches
	if s.tasks = s.tasks[:0]; s.solvedTogether {
		batches = nil
	}
	s.hands.Reset()
	teams := 0
	for _, batch := range batches {
		if batch.Regions > 1 {
			s.formTeam(batch, teams)
			teams++
		}
	}
	for _, batch := range batches {
		if batch.Regions == 1 {
			s.addTask(task{batch: batch}, batch.Home)
		}
	}
	if teams == 0 && len(batches) > 0 && s.Cores > 1 && s.schedule.IsLarge(batches[0]) {
		// Whichever worker gets the largest batch takes the first team's memory, or each would grow its own to that size.
		s.tasks[0].memory = s.team(0).pool.Scratch
	}
	s.spans = s.Awake.Split(512, s.spans)
	for i, span := range s.spans {
		s.addTask(task{span: span}, i*s.Cores/len(s.spans))
	}
}

func (s *Solver) addTask(t task, home int) {
	s.tasks = append(s.tasks, t)
	s.hands.Add(home)
}

func (s *Solver) solveChunk(chunk, slot int) {
	index := s.hands.Item(chunk)
	if index == loop.NoItem {
		return
	}
	switch w, t := s.workers[slot], &s.tasks[index]; {
	case t.team != nil:
		t.team.Serve(t.region, slot, t.team.leadTask)
	case t.memory != nil:
		own := w.Scratch
		w.Scratch = t.memory
		w.solve(t.batch, slot)
		w.Scratch = own
	case t.batch != nil:
		w.solve(t.batch, slot)
	default:
		s.integrateSpan(w, t.span)
	}
}

func (s *Solver) integrateSpan(w *worker, span state.Span) {
	w.ids = s.Awake.ListWithout(s.Kinematic, span, w.ids)
	count := 0
	for _, body := range w.ids {
		w.ids[count] = body
		count += cpu.OneIf(s.schedule.BatchOf[body] == state.None)
	}
	s.integrateFree(w, w.ids[:count], count)
}

func (s *Solver) integrateKinematic(chunk, slot int) {
	w := s.workers[slot]
	w.ids = s.Kinematic.List(s.spans[chunk], w.ids)
	s.integrateFree(w, w.ids, 0)
}

// integrateFree integrates bodies that no constraint moves, of which the first so many are dynamic.
func (s *Solver) integrateFree(w *worker, bodies []int32, dynamic int) {
	w.marks = soa.Resized(w.marks, soa.Blocks(len(bodies)))
	s.Backend.IntegrateFree(len(bodies), soa.IDs(bodies), w.massesOf(bodies, dynamic), w.marks, *s.Motion, *s.Mass, s.Forces, *s.Extent, s.Starts, s.Step)
	w.noteMarks(bodies)
	s.traceMoves(bodies)
}

// massesOf returns the records of mass that bodies act with. Those after the dynamic ones act with the ground's.
func (w *worker) massesOf(bodies []int32, dynamic int) []soa.Ints {
	if dynamic >= len(bodies) {
		return soa.IDs(bodies)
	}
	w.massOf = soa.Padded(append(w.massOf[:0], bodies...))
	for i := dynamic; i < len(bodies); i++ {
		w.massOf[i] = state.Ground
	}
	return soa.IDs(w.massOf)
}

func (w *worker) noteMarks(bodies []int32) {
	for i, body := range bodies {
		marks := w.marks[uint(i)/soa.Width][uint(i)%soa.Width]
		if marks&soa.Fast != 0 {
			if w.fast = append(w.fast, body); w.Tracer != nil {
				trace.Item(w.Tracer, trace.Write, &w.Starts[body])
			}
		}
		if marks&soa.Pushed != 0 {
			w.pushed = append(w.pushed, body)
		} else if marks&soa.Halted != 0 {
			w.failed = append(w.failed, body)
		}
	}
}

// ListMemory adds what a tick of a tiny world touches to a footprint.
func (s *Solver) ListMemory(f *cpu.Footprint) {
	cpu.ListValue(f, s)
	cpu.ListSlice(f, s.workers)
	cpu.ListFields(f, &s.workers[0].Scratch, &s.workers[0].fast)
	cpu.ListSlice(f, s.fast)
}
