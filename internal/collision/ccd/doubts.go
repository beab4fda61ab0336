package ccd

import (
	"cmp"
	"slices"
	"sync/atomic"
)

// What the kernels cannot clear a body of is a list of doubts, and only those are swept. Workers add to any body's list at
// once, each from its own memory.

// A doubt is a part of a body, and a child of a static or kinematic one that it may have sunk into.
type doubt struct {
	obstacle, part, child int32
	next                  doubtPlace
}

// anyChild stands for all that a part passes.
const anyChild = -1

// A doubtPlace is a worker's slot above one more than a place in its list. Zero ends a body's list.
type doubtPlace = uint64

// everything stands for a list if a body may have hit anything.
const everything = ^doubtPlace(0)

// doubtAll makes a body a suspect that has to search for obstacles itself. It is safe on workers.
func (s *Sweeper) doubtAll(body int32) {
	atomic.StoreUint64(&s.doubts[body], everything)
	s.suspects.Add(body)
}

// addDoubt makes a body a suspect for one thing more.
func (s *Sweeper) addDoubt(w *worker, body int32, d doubt) {
	place := doubtPlace(w.slot)<<32 | doubtPlace(len(w.doubts)+1)
	for {
		if d.next = atomic.LoadUint64(&s.doubts[body]); d.next == everything {
			return
		}
		if atomic.CompareAndSwapUint64(&s.doubts[body], d.next, place) {
			break
		}
	}
	if w.doubts = append(w.doubts, d); d.next == 0 {
		s.suspects.Add(body)
	}
}

// listDoubts returns those from a place on, by obstacle, part and child.
func (s *Sweeper) listDoubts(w *worker, place doubtPlace) []doubt {
	w.listed = w.listed[:0]
	for place != 0 {
		d := s.workers[place>>32].doubts[uint32(place)-1]
		w.listed, place = append(w.listed, d), d.next
	}
	slices.SortFunc(w.listed, func(a, b doubt) int { return int(cmp.Or(a.obstacle-b.obstacle, a.part-b.part, a.child-b.child)) })
	return w.listed
}

// hitAmongDoubts is firstHit, for a first leg that can have hit nothing else.
func (s *Sweeper) hitAmongDoubts(w *worker, l *leg, doubts []doubt) hit {
	first := hit{time: never}
	for len(doubts) > 0 {
		other := doubts[0].obstacle
		ofObstacle := doubts[:countWhile(doubts, func(d *doubt) bool { return d.obstacle == other })]
		if doubts = doubts[len(ofObstacle):]; !s.collides(l.body, other) {
			continue
		}
		obstacle := s.resting(other)
		if s.Kinematic.Has(other) {
			obstacle = s.drivenLeg(w, other).path
		}
		e, soonest := s.sweepOf(w, &l.path, &obstacle, solved), hit{time: never}
		for len(ofObstacle) > 0 {
			part := ofObstacle[0].part
			ofPart := ofObstacle[:countWhile(ofObstacle, func(d *doubt) bool { return d.part == part })]
			if ofObstacle = ofObstacle[len(ofPart):]; ofPart[0].child == anyChild {
				ofPart = nil
			}
			soonest = soonest.earlier(e.sweepPart(part, soonest.time, ofPart))
		}
		first = s.earlier(first, soonest)
	}
	return first
}

func countWhile(doubts []doubt, holds func(*doubt) bool) (count int) {
	for count < len(doubts) && holds(&doubts[count]) {
		count++
	}
	return count
}
