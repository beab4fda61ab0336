// Package ccd is continuous collision. It follows each fast body through the tick, and where the body would sink into
// another it applies the impact, and follows it on from there.
//
// Kernels first pick out the few bodies that may have hit anything (sift.go, children.go, doubts.go). A body's flight is a chain of straight
// legs. Static and kinematic bodies do not give way, so every flight among them is planned on its own, in parallel
// (flight.go), as is that of bodies which joints hold together (assembly.go). Impacts between dynamic bodies change two
// flights, and are taken one at a time in order of time, as in event-driven molecular dynamics (pairs.go).
// Last, sensors learn what has passed through them (sensors.go).
package ccd

import (
	"cmp"
	"slices"

	"github.com/skerry-physics/skerry/internal/collision/broadphase"
	"github.com/skerry-physics/skerry/internal/collision/narrowphase"
	"github.com/skerry-physics/skerry/internal/cpu"
	"github.com/skerry-physics/skerry/internal/geometry/bvh"
	"github.com/skerry-physics/skerry/internal/geometry/collider"
	"github.com/skerry-physics/skerry/internal/geometry/convex"
	"github.com/skerry-physics/skerry/internal/geometry/math32"
	"github.com/skerry-physics/skerry/internal/parallel/loop"
	"github.com/skerry-physics/skerry/internal/world/access"
	"github.com/skerry-physics/skerry/internal/world/catalog"
	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/internal/world/state"
	"github.com/skerry-physics/skerry/kernels"
)

// Reads is the tables that the sweep only reads.
type Reads struct {
	Awake     *state.Set
	Kinematic *state.Set
	Bodies    *access.Table[state.Body]
	Mass      *access.Table[state.Mass]
	Extent    *access.Table[state.Extent]
	Bounds    *access.Table[state.Bounds]
	Shapes    *catalog.Catalog
	Uses      *state.Uses
	Step      *soa.Step
	Links     *access.Table[state.Link]

	access.Graph
	JointLinks *access.Table[state.JointLink]
	JointAxes  *access.Table[state.JointAxis]
}

// Writes is those that it also writes.
type Writes struct {
	Motion      *access.Table[state.Motion]
	Joints      *access.Table[state.Joint] // for their reactions
	JointExtras *access.Table[state.JointExtra]
}

// Sweeper sweeps a world's fast bodies. It keeps nothing from one tick to the next.
type Sweeper struct {
	Reads
	Writes
	loop.Executor
	Backend kernels.Backend
	broad   *broadphase.Broadphase
	narrow  *narrowphase.Narrowphase // says what collides, and how
	starts  []state.Motion

	fast, pressed   state.Set    // a pressed body counts as fast
	slight, strayed state.Set    // as soa.Slight and soa.Strays say
	suspects        state.Set    // those that may have hit a static or kinematic body
	doubts          []doubtPlace // by body: what makes it one
	seeking         state.Set    // those that may have hit a dynamic one
	kinematics      int          // awake ones
	kinematic       []int32      // those, when they are few
	bodies          loop.Pieces[int32]
	workers         loop.Scratch[worker]

	flights  []flight
	flightOf []int32 // by body: its place in flights plus one, or zero
	placeOf  []int32 // by body: its place in the assembly that is being found plus one, or zero
	snags    []snag
	strays   strayIndex
	seekers  []int32
	shared   bool      // as given to seekAll
	queue    []meeting // latest first
	now      float32   // the time up to which all flights are final
	impacts  []report
	moved    []int32
	sensed   []sensorPair

	siftPathsTask, suspectTask, siftPairsTask, planTask, assemblyTask, seekTask, senseTask func(chunk, slot int)
}

type worker struct {
	slot                  int
	convex                convex.Scratch
	solid, part           collider.Convex
	core                  collider.Convex
	ids, children, strays []int32
	doubtful, obstacles   []int32
	boxes                 []math32.AABB
	near                  []bvh.Hit // what overlaps those
	batch                 bvh.Batch
	rows                  []normalRow
	verdicts              []soa.Ints
	passing               []soa.Passing
	sieve                 *sieve  // or nil, so that a small world need not pay for one
	listed                []doubt // of one body
	points                []point
	assemblies            [2]assembly // by side
	plan                  []leg       // the flight in the making
	rooms                 [2][1]leg   // for the first legs of two bodies that have no flights
	chords                [2][1]leg   // likewise, without their turns
	diverted              []int32     // by the meeting in hand
	driven                leg         // the path of the kinematic body that it last looked at in this tick
	fixed                 leg         // of the static or kinematic body that the plan hits

	// What it has found in this tick.
	doubts   []doubt
	legs     []leg
	reports  []report
	flights  []flight
	snags    []snag
	meetings []meeting
	open     int // fast bodies that have to be looked at
}

// New returns a sweeper for a world.
func New(reads Reads, writes Writes, broad *broadphase.Broadphase, narrow *narrowphase.Narrowphase, executor loop.Executor, backend kernels.Backend) *Sweeper {
	s := &Sweeper{Reads: reads, Writes: writes, Executor: executor, Backend: backend, broad: broad, narrow: narrow, workers: loop.NewScratch[worker](executor.Runner)}
	s.siftPathsTask, s.siftPairsTask, s.planTask, s.assemblyTask, s.seekTask = s.siftPaths, s.siftPairs, s.planFlights, s.planAssembly, s.seek
	s.suspectTask, s.senseTask, s.strays.newTree = s.suspectAll, s.sense, broad.NewTree
	for slot, w := range s.workers {
		if w.slot = slot; s.Cores > 1 { // which of them first needs these is chance
			w.sieve, w.doubts = new(sieve), make([]doubt, 0, 4*coursesAtOnce)
		}
	}
	return s
}

// fewKinematic is the number of kinematic bodies up to which testing each beats a search among all that move.
const fewKinematic = 16

// SeeksMoving reports whether a sweep may search the broadphase's moving bodies, and so needs their tree to be up to date.
func (s *Sweeper) SeeksMoving() bool {
	return s.Uses.CCD || s.Uses.Sensors || s.Kinematic.Len() > fewKinematic
}

// Sweep corrects the motion of the fast bodies, whose states before the tick are in starts, of those that the
// narrowphase found pressed, and of those that a kinematic body runs into. The broadphase's edits must be flushed.
// Impacts at more than impactSpeed m/s are events. It returns the bodies that it changed, of which some may be asleep.
func (s *Sweeper) Sweep(fast [][]int32, starts []state.Motion, impactSpeed float32) []int32 {
	s.starts = starts
	s.sift(fast)
	loop.Reset(&s.bodies)
	s.seekers = s.suspects.List(s.suspects.All(), s.seekers)
	loop.Add(&s.bodies, s.seekers, s.ChunkSize(len(s.seekers), 1, 16))
	loop.Run(&s.bodies, s.Runner, 4, s.planTask)
	s.flyAssemblies()
	for _, w := range s.workers {
		for _, f := range w.flights {
			s.keep(f)
		}
	}
	if s.Uses.CCD {
		s.sweepPairs()
	}
	if s.Uses.Sensors {
		s.sweepSensors()
	}
	s.land(impactSpeed)
	for _, set := range s.sets() {
		set.Clear()
	}
	return s.moved
}

func (s *Sweeper) hasCCD(body int32) bool { return s.Bodies.At(body).Flags&state.CCD != 0 }

func (s *Sweeper) shapeOf(body int32) *catalog.Entry {
	return &s.Shapes.Entries[s.Bodies.At(body).Shape]
}

func (s *Sweeper) dynamic(body int32) bool { return s.Bodies.At(body).Type == state.Dynamic }

func (s *Sweeper) collides(a, b int32) bool {
	return (s.Bodies.At(a).Flags|s.Bodies.At(b).Flags)&state.Sensor == 0 && s.narrow.Allowed(a, b)
}

// prefetch starts to load what the first legs of some bodies are made from.
func (s *Sweeper) prefetch(bodies []int32) {
	s.traceBodies(bodies)
	for _, body := range bodies {
		cpu.PrefetchValue(s.Bodies.At(body))
	}
	cpu.PrefetchEach(*s.Mass, bodies)
	cpu.PrefetchEach(*s.Motion, bodies)
	cpu.PrefetchEach(s.starts, bodies)
}

func (s *Sweeper) prefetchBody(body int32) {
	cpu.PrefetchValue(s.Bodies.At(body))
	cpu.PrefetchValue(s.Motion.At(body))
	cpu.PrefetchValue(&s.starts[body])
}

func (s *Sweeper) planFlights(piece, slot int) {
	w := s.workers[slot]
	s.prefetch(s.bodies.List[piece].Items)
	for _, body := range s.bodies.List[piece].Items {
		why := s.doubts[body]
		if s.doubts[body] = 0; !s.dynamic(body) || s.Bodies.At(body).Flags&state.Sensor != 0 {
			continue
		}
		if why == everything {
			chord := s.chordOf(body)
			if s.findObstacles(w, &chord); len(w.obstacles) == 0 && s.kinematics == 0 {
				continue
			}
		}
		var h hit
		if w.plan = append(w.plan[:0], s.firstLeg(body)); why == everything {
			h = s.hitOnObstacles(w, w.plan)
		} else {
			h = s.hitAmongDoubts(w, &w.plan[0], s.listDoubts(w, why))
		}
		switch {
		case h.time >= never:
		case s.jointed(body):
			w.snags = append(w.snags, snag{h, body})
		default:
			s.flyOn(w, h)
			s.noteFlight(w, w.plan)
		}
	}
}

func (s *Sweeper) noteFlight(w *worker, legs []leg) {
	w.flights = append(w.flights, flight{legs: w.store(legs)})
	if s.Uses.CCD {
		s.strayed.Add(legs[0].body)
		s.seeking.Add(legs[0].body)
	}
}

// land puts each body where its flight ends, and reports what it hit.
func (s *Sweeper) land(impactSpeed float32) {
	s.moved, s.impacts = s.moved[:0], s.impacts[:0]
	for _, f := range s.flights {
		s.moved = append(s.moved, f.legs[0].body)
	}
	s.SortByNumber(s.moved)
	for _, body := range s.moved {
		legs := s.flights[s.flightOf[body]-1].legs
		*s.Motion.At(body), s.flightOf[body] = s.motionAt(&legs[len(legs)-1], 1), 0
		for i := range legs {
			s.impacts = append(s.impacts, legs[i].reports...)
		}
	}
	slices.SortStableFunc(s.impacts, func(a, b report) int { return cmp.Compare(a.time, b.time) })
	for i := range s.impacts {
		s.narrow.ReportImpact(s.impacts[i].Impact, impactSpeed)
	}
	s.flights = s.flights[:0]
	for _, w := range s.workers {
		w.legs, w.reports, w.flights, w.driven.body = w.legs[:0], w.reports[:0], w.flights[:0], state.Ground
	}
}
