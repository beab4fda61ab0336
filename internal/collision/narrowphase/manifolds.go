package narrowphase

import (
	"github.com/skerry-physics/skerry/internal/collision/dispatch"
	"github.com/skerry-physics/skerry/internal/cpu"
	"github.com/skerry-physics/skerry/internal/geometry/collider"
	"github.com/skerry-physics/skerry/internal/geometry/convex"
	"github.com/skerry-physics/skerry/internal/geometry/math32"
	"github.com/skerry-physics/skerry/internal/parallel/trace"
	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/internal/world/state"
)

// Each algorithm has a queue for each number of points that its pairs can have, since fewer are cheaper to store: one
// with a ball, two with a capsule, and otherwise four. The last queue is for the user's algorithms.
const (
	fourPoints = iota
	twoPoints
	onePoint
	queuesEach
	userQueue  = queuesEach * dispatch.Algorithms
	queueCount = userQueue + 1
)

func algorithmOf(queue int) dispatch.Algorithm {
	if queue == userQueue {
		return dispatch.General
	}
	return dispatch.Algorithm(queue / queuesEach)
}

func (n *Narrowphase) kindsOf(link *state.Link) [2]collider.Kind {
	return [2]collider.Kind{collider.Kind(n.Shapes.Parts[link.PartA].Kind), collider.Kind(n.Shapes.Parts[link.PartB].Kind)}
}

func (n *Narrowphase) queueOf(link *state.Link) uint8 { return n.queueFor(n.kindsOf(link)) }

func (n *Narrowphase) queueFor(kinds [2]collider.Kind) uint8 {
	if len(n.Hooks.Algorithms) > 0 {
		if _, replaced := n.Hooks.Algorithms[kinds]; replaced {
			return userQueue
		}
	}
	return builtInQueues[kinds[0]][kinds[1]]
}

var builtInQueues = func() (queues [collider.ConvexKinds][collider.ConvexKinds]uint8) {
	for a := range collider.Kind(collider.ConvexKinds) {
		for b := range collider.Kind(collider.ConvexKinds) {
			queues[a][b] = queuesEach * uint8(dispatch.Choose(a, b))
			switch min(a, b) {
			case collider.Sphere:
				queues[a][b] += onePoint
			case collider.Capsule:
				queues[a][b] += twoPoints
			}
		}
	}
	return queues
}()

// runLength is the number of pairs that go through the kernels together. Their blocks stay in the first-level cache.
const runLength = 64

// emptyQueues comes before they are used and not after, as a user's algorithm may panic and the scratch go to another world.
func (s *Scratch) emptyQueues() {
	s.queues = state.Extended(s.queues, queueCount)
	for queue := range s.queues {
		s.queues[queue] = s.queues[queue][:0]
	}
}

func (n *Narrowphase) collide(chunk, slot int) {
	w := n.workers[slot]
	n.check(w, &n.chunks, chunk, false)
	w.visited += len(w.ids)
	if outdated := n.sortOut(w); len(outdated) > 0 {
		n.recomputeAll(w, outdated)
	}
	if n.release(w); n.Hooks.Modify == nil {
		return
	}
	for i, id := range w.ids {
		if verdict := w.verdicts[i/soa.Width][i%soa.Width]; verdict == soa.Reusable || verdict == soa.Outdated {
			if now := n.modify(id); now != n.Links.At(id).Rows {
				n.change(w, id, now)
			}
		}
	}
}

func (n *Narrowphase) recomputeAll(w *worker, outdated []int32) {
	w.emptyQueues()
	links, parts, queues := *n.Links, n.Shapes.Parts, (*[queueCount][]int32)(w.queues)
	cpu.PrefetchEach(links, outdated)
	for _, id := range outdated {
		queue := &queues[n.queueFor([2]collider.Kind{collider.Kind(parts[links[id].PartA].Kind), collider.Kind(parts[links[id].PartB].Kind)})]
		*queue = append(*queue, id)
	}
	for queue, ids := range w.queues {
		if len(ids) == 0 {
			continue
		}
		w.recomputed += len(ids)
		w.queues[queue] = soa.Padded(ids)
		n.recomputeQueue(w, queue, w.queues[queue])
	}
}

// sortOut acts on the verdicts of the worker's contacts, and returns the outdated ones. Those are as good as random, so it
// takes no branch on them.
func (n *Narrowphase) sortOut(w *worker) (outdated []int32) {
	w.outdated = soa.Resized(w.outdated, len(w.ids))
	outdated, count := w.outdated, 0
	for block := range w.verdicts {
		verdicts := &w.verdicts[block]
		if *verdicts == (soa.Ints{}) { // all are reusable
			continue
		}
		for lane, id := range w.ids[block*soa.Width : min((block+1)*soa.Width, len(w.ids))] {
			outdated[count] = id
			verdict := verdicts[lane%soa.Width]
			if count += cpu.OneIf(verdict == soa.Outdated); verdict <= soa.Outdated {
				continue
			}
			if verdict == soa.Parted {
				n.destroyPair(w, id)
			} else {
				n.contacts.Remove(id)
				n.MarkContact(id)
			}
		}
	}
	return outdated[:count]
}

// mostAdvances is how often a pair is moved on towards its impact. For two balls each time squares the error, or
// halves it if they only graze.
const mostAdvances = 4

// recomputeQueue works out manifolds, and then again those that asked for a later time. It overwrites ids with them.
func (n *Narrowphase) recomputeQueue(w *worker, queue int, ids []int32) {
	w.times = soa.Resized(w.times, soa.Blocks(len(ids)))
	clear(w.times)
	for advances := 0; len(ids) > 0; advances++ {
		later := ids[:0]
		w.advancing.Allowed = int32(cpu.OneIf(advances < mostAdvances))
		for first := 0; first < len(ids); first += runLength {
			run := ids[first:min(first+runLength, len(ids))]
			n.recompute(w, queue, run, w.times[first/soa.Width:])
			for i, id := range run {
				if frame, lane := &w.frames[uint(i)/soa.Width], uint(i)%soa.Width; frame.Time[lane] > 0 {
					w.times[len(later)/soa.Width][len(later)%soa.Width] = frame.Time[lane]
					later = append(later, id)
				} else if now := state.RowsFor(frame.Points[lane]); now != n.Links.At(id).Rows || frame.Doubted[lane] != 0 {
					n.noteRows(w, id, i, now)
				}
			}
		}
		ids = soa.Padded(later)
	}
}

func (n *Narrowphase) recompute(w *worker, queue int, ids []int32, times []soa.Floats) {
	count, slots, algorithm := len(ids), soa.IDs(ids), algorithmOf(queue)
	w.pairs, w.frames = soa.Resized(w.pairs, len(slots)), soa.Resized(w.frames, len(slots))
	n.Backend.LoadPairs(count, slots, times, w.pairs, w.frames, *n.Contacts, *n.Links, *n.Manifolds, *n.Motion, n.Shapes.Parts, n.Step)
	dispatch.Run(algorithm, n.Backend, count, w.pairs, &n.Shapes.Hulls)
	for block := range w.pairs {
		if pair := &w.pairs[block]; pair.Count.Union() < 0 {
			for lane, id := range soa.BlockOf(ids, block) {
				if pair.Count[lane] == soa.Undecided {
					n.collideGenerally(w, n.Links.At(id), block, lane)
				}
			}
		}
		n.leaveLockedAxes(w, &w.pairs[block], &w.frames[block], soa.BlockOf(ids, block))
	}
	switch queue % queuesEach {
	case onePoint:
		n.Backend.StoreManifolds1(count, slots, w.pairs, w.frames, &w.advancing, *n.Contacts, *n.Manifolds)
	case twoPoints:
		n.Backend.StoreManifolds2(count, slots, w.pairs, w.frames, &w.advancing, *n.Contacts, *n.Manifolds)
	default:
		n.Backend.StoreManifolds4(count, slots, w.pairs, w.frames, &w.advancing, *n.Contacts, *n.Manifolds)
	}
	n.notePressed(w, ids)
	trace.Rows(n.Tracer, trace.Read, *n.Links, ids)
	trace.Rows(n.Tracer, trace.Write, *n.Contacts, ids)
	for i := 0; n.Tracer != nil && i < count; i++ {
		if n.Contacts.At(ids[i]).Points > 0 {
			trace.Item(n.Tracer, trace.Write, n.Manifolds.At(ids[i]))
		}
	}
}

// noteRows takes note of a contact, the ith of its run, that now has another number of points or may lie at a seam.
func (n *Narrowphase) noteRows(w *worker, id int32, i int, now state.Rows) {
	link, pair, frame, lane := n.Links.At(id), &w.pairs[i/soa.Width], &w.frames[i/soa.Width], i%soa.Width
	if link.Rows == state.NoRows && n.senses(link) {
		return
	}
	if link.Rows == state.NoRows || frame.Doubted[lane] != 0 && n.isAnother(link, pair, lane) {
		c := n.Contacts.At(id)
		if f, hidden := n.hidingFace(w, link, c.Margin, pair, frame, lane); hidden {
			postpone(c, f, pair, frame, lane)
			now = state.NoRows
		}
	}
	if now == link.Rows {
		return
	}
	if link.Rows == state.NoRows {
		n.Manifolds.At(id).Sinking, n.Manifolds.At(id).Buckling = 0, 0
		if n.mixSurface(id); n.Uses.Extras {
			n.Extras.At(id).Torque = math32.Vec3{}
		}
	}
	if n.Hooks.Modify == nil {
		n.change(w, id, now)
	}
}

// facet returns a contact's triangle. Of one that blocks from both sides, it is the side that faces the other part.
func (n *Narrowphase) facet(link *state.Link, other math32.Vec3) collider.Facet {
	return n.shapeOf(link.A).Shape.FacetTowards(link.ChildA, other)
}

// collideGenerally fills in one lane with GJK and EPA, which serve any two convex parts, or with the user's algorithm.
func (n *Narrowphase) collideGenerally(w *worker, link *state.Link, block, lane int) {
	pair, frame := &w.pairs[block], &w.frames[block]
	pose := poseOf(pair, lane)
	b := &n.shapeOf(link.B).Shape.Parts[link.ChildB]
	var found convex.Manifold
	if parts := n.shapeOf(link.A).Shape.Parts; n.queueOf(link) == userQueue {
		a := collider.Convex{Kind: collider.Triangle, Corners: [3]math32.Vec3{pair.Corners.At(0, lane), pair.Corners.At(1, lane), pair.Corners.At(2, lane)}}
		if int(link.ChildA) < len(parts) {
			a = parts[link.ChildA].Convex
		}
		if algorithm := n.Hooks.Algorithms[n.kindsOf(link)]; algorithm != nil {
			found = algorithm(a, b.Convex, pose, pair.Margin[lane])
		}
	} else if int(link.ChildA) < len(parts) {
		w.solids = [2]collider.Convex{parts[link.ChildA].Meeting(b), b.Meeting(&parts[link.ChildA])}
		convex.Collide(&w.solids[0], &w.solids[1], pose, pair.Margin[lane], w.convexScratch(), &found)
	} else {
		facet := n.facet(link, pose.Position)
		w.solids[1] = b.Meeting(nil)
		convex.CollideFacet(&facet, &w.solids[1], pose, pair.Margin[lane], w.convexScratch(), &found)
	}
	if b.Kind == collider.Custom {
		frame.Glide.Set(lane, glideOf(&found, &b.Convex, &n.Shapes.Parts[link.PartB], pose, frame.PartA.At(lane).Unrotate(frame.Spin.At(lane))))
	}
	putManifold(pair, lane, &found)
}

// poseOf returns that of part B in the frame of part A.
func poseOf(pair *soa.Pair, lane int) math32.Pose {
	return math32.Pose{Position: pair.Position.At(lane), Rotation: pair.Rotation.At(lane)}
}

func (s *Scratch) convexScratch() *convex.Scratch {
	if s.convex == nil {
		s.convex = new(convex.Scratch)
	}
	return s.convex
}

// putManifold stores one as a collision kernel would.
func putManifold(pair *soa.Pair, lane int, found *convex.Manifold) {
	pair.Normal.Set(lane, found.Normal)
	pair.RuledOut.Set(lane, math32.Vec3{})
	pair.Gap[lane], pair.Count[lane] = found.Gap, int32(found.Count)
	for i, point := range found.Points[:found.Count] {
		pair.Points[i].Position.Set(lane, point.OnB.Sub(pair.Position.At(lane)))
		pair.Points[i].Separation[lane] = point.Separation
	}
}

func (n *Narrowphase) change(w *worker, id int32, now state.Rows) {
	link := n.Links.At(id)
	w.changes = append(w.changes, state.Change{Contact: id, A: link.A, B: link.B, Was: link.Rows, Now: now})
	if link.Rows == state.NoRows && n.Awake.Has(link.A) != n.Awake.Has(link.B) {
		for _, body := range [...]int32{link.A, link.B} {
			if n.Sleeps(body) {
				w.touchedSleepers = append(w.touchedSleepers, body)
			}
		}
	}
	if now == state.NoRows {
		link.Colour, link.Effort = 0, 0
	} else if link.Rows == state.NoRows && len(*n.Reactions) > 0 {
		*n.Reactions.At(id) = state.Reaction{}
	}
	link.Rows = now
}
