package ccd

import (
	"github.com/skerry-physics/skerry/internal/parallel/loop"
	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/internal/world/state"
)

// Few bodies hit anything in a tick. A body that stayed in its box in the broadphase can only have hit one with which it
// is a pair, so kernels go through the pairs and pick out the suspects. Only those, and the strays, search any tree.

// fewFast is the number of awake bodies for each fast one from which searching beats a pass over all the pairs.
const fewFast = 16

// sift lists the bodies that may have hit something.
func (s *Sweeper) sift(fast [][]int32) {
	for _, set := range s.sets() {
		set.Grow(len(*s.Bodies))
	}
	s.flightOf, s.placeOf = state.Extended(s.flightOf, len(*s.Bodies)), state.Extended(s.placeOf, len(*s.Bodies))
	s.doubts = state.Extended(s.doubts, len(*s.Bodies))
	s.kinematics, s.kinematic = s.Kinematic.Len(), s.Kinematic.List(s.Kinematic.All(), s.kinematic)
	loop.Cut(&s.bodies, s.Executor, fast, 128, 256)
	loop.Run(&s.bodies, s.Runner, 512, s.siftPathsTask)
	s.addPressed()

	open := 0
	for _, w := range s.workers {
		open, w.open, w.doubts = open+w.open, 0, w.doubts[:0]
	}
	if s.kinematics > 0 || open*fewFast >= s.Awake.Len() {
		s.Runner.For(s.narrow.SplitPairs(), s.siftPairsTask)
		return
	}
	loop.Run(&s.bodies, s.Runner, 512, s.suspectTask)
}

func (s *Sweeper) suspectAll(piece, _ int) {
	for _, body := range s.bodies.List[piece].Items {
		s.suspect(body)
	}
}

func (s *Sweeper) sets() [6]*state.Set {
	return [...]*state.Set{&s.fast, &s.slight, &s.pressed, &s.suspects, &s.strayed, &s.seeking}
}

// suspect has a fast body look for whatever it could have hit. It is safe on workers, once the body has been sifted.
func (s *Sweeper) suspect(body int32) {
	if !s.slight.Has(body) || s.kinematics > 0 {
		s.doubtAll(body)
	}
	if s.Uses.CCD && s.dynamic(body) {
		s.seeking.Add(body)
	}
}

func (s *Sweeper) siftPaths(piece, slot int) {
	w, bodies := s.workers[slot], s.bodies.List[piece].Items
	w.ids, w.verdicts = soa.Padded(append(w.ids[:0], bodies...)), soa.Resized(w.verdicts, soa.Blocks(len(bodies)))
	s.Backend.SiftPaths(len(bodies), soa.IDs(w.ids), w.verdicts, s.starts, *s.Motion, *s.Extent, *s.Bounds, s.Step)
	s.traceBodies(bodies)
	s.fast.AddAll(bodies)
	w.ids, w.children, w.strays = w.ids[:0], w.children[:0], w.strays[:0]
	for i, body := range bodies {
		verdict := w.verdicts[uint(i)/soa.Width][uint(i)%soa.Width]
		if verdict&soa.Strays != 0 {
			w.strays = append(w.strays, body)
		}
		if verdict&soa.Short != 0 && s.shapeOf(body).Simple {
			w.ids, w.children = append(w.ids, body), append(w.children, s.shapeOf(body).Part(0))
		}
	}
	if short := w.ids; len(short) > 0 {
		w.ids, w.children = w.ids[:0], soa.Padded(w.children)
		s.Backend.SiftSlight(len(short), soa.IDs(short), soa.IDs(w.children), w.verdicts, s.starts, *s.Motion, *s.Extent, *s.Bounds, s.Step, s.Shapes.Parts)
		for i, body := range short {
			if w.verdicts[uint(i)/soa.Width][uint(i)%soa.Width] == soa.Slight {
				w.ids = append(w.ids, body)
			}
		}
		s.slight.AddAll(w.ids)
	}
	s.strayed.AddAll(w.strays)
	for _, body := range w.strays {
		s.suspect(body)
	}
	if w.open += len(bodies); !s.Uses.CCD {
		w.open -= len(w.ids)
	}
}

func (s *Sweeper) addPressed() {
	for _, list := range s.narrow.Pressed() {
		for i := range list {
			body := list[i].Body
			if !s.Awake.Has(body) {
				continue
			}
			if !s.fast.Has(body) {
				s.fast.Add(body)
				s.starts[body] = list[i].Start
			}
			s.pressed.Add(body)
			s.slight.Remove(body)
			s.suspect(body)
		}
	}
}

// sweeps reports whether a pair has to be looked at, given that one of the two is fast or kinematic.
func (s *Sweeper) sweeps(mover, obstacle int32) bool {
	switch s.Bodies.At(obstacle).Type {
	case state.Static:
		return s.fast.Has(mover) && !s.slight.Has(mover)
	case state.Kinematic:
		return true
	}
	return s.Uses.CCD && (s.hasCCD(mover) || s.hasCCD(obstacle))
}

// isShot reports whether a body has moved by more than its size. One that is near an obstacle then has most likely hit it.
func (s *Sweeper) isShot(body int32) bool {
	return s.Motion.At(body).From(&s.starts[body]).Len() > s.Bodies.At(body).Radius
}

// paceOf returns how far any point of a body has moved at most, in m.
func (s *Sweeper) paceOf(body int32) float32 {
	p := s.pathOf(body)
	return p.translation.Len() + float32(p.turn.Len()*s.Bounds.At(body).Reach)
}

// startOf is as in soa.Passing.
func (s *Sweeper) startOf(body int32) int32 {
	if s.fast.Has(body) {
		return body
	}
	return state.None
}

func (s *Sweeper) siftPairs(chunk, slot int) {
	w, count := s.workers[slot], 0
	paced, pace := int32(state.None), float32(0)
	w.ids = s.narrow.ListPairs(chunk, !s.Uses.CCD, w.ids)
	w.passing = soa.Resized(w.passing, soa.Blocks(len(w.ids)))
	for _, id := range w.ids {
		if s.narrow.Vacant(id) {
			continue
		}
		link := s.Links.At(id)
		obstacle, mover := link.A, link.B
		if link.ChildA > 0 || link.ChildB > 0 { // a midphase pair stands for its children
			continue
		}
		if !s.fast.Has(mover) && !s.fast.Has(obstacle) && !s.Kinematic.Has(obstacle) || !s.sweeps(mover, obstacle) {
			continue
		}
		if s.strayed.Has(mover) && s.dynamic(mover) && !s.dynamic(obstacle) {
			continue // it is a suspect already
		}
		if !s.fast.Has(mover) && s.dynamic(obstacle) {
			obstacle, mover = mover, obstacle
		} else if !s.fast.Has(mover) {
			if obstacle != paced {
				paced, pace = obstacle, s.paceOf(obstacle)
			}
			if pace+float32(s.Motion.At(mover).Linear.Len()*s.Step.Dt) < soa.ReachMargins*s.Extent.At(mover).Margin {
				continue
			}
		}
		block, lane := &w.passing[uint(count)/soa.Width], uint(count)%soa.Width
		block.Mover[lane], block.MoverStart[lane], block.Obstacle[lane], block.ObstacleStart[lane] = mover, s.startOf(mover), obstacle, s.startOf(obstacle)
		block.Pair[lane] = id
		count++
	}
	if count == 0 {
		return
	}
	s.Backend.SiftPairs(count, w.passing, s.starts, *s.Motion, *s.Extent, *s.Bounds, s.Step)
	for i := range uint(count) {
		block, lane := &w.passing[i/soa.Width], i%soa.Width
		s.traceBodies(block.Mover[lane : lane+1])
		s.traceBodies(block.Obstacle[lane : lane+1])
		if block.Near[lane] == 0 {
			continue
		}
		switch mover, obstacle := block.Mover[lane], block.Obstacle[lane]; {
		case s.dynamic(obstacle):
			s.seeking.Add(mover)
		case s.pressed.Has(mover) || !s.fast.Has(mover):
			s.doubtAll(mover)
		case s.shapeOf(mover).Simple && s.shapeOf(obstacle).Simple && s.isShot(mover):
			s.addDoubt(w, mover, doubt{obstacle: obstacle, child: anyChild})
		default:
			s.queueParts(w, block.Pair[lane], mover, obstacle)
		}
	}
	s.siftChildren(w)
}
