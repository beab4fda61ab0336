package narrowphase

import (
	"math"
	"math/bits"
	"slices"

	"github.com/skerry-physics/skerry/internal/collision/dispatch"
	"github.com/skerry-physics/skerry/internal/geometry/collider"
	"github.com/skerry-physics/skerry/internal/parallel/loop"
	"github.com/skerry-physics/skerry/internal/world/catalog"
	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/internal/world/state"
)

// A surface pair keeps nothing about the children that are merely near. While B has barely moved, all its contacts are
// reused. Otherwise it is worked out from nothing:
//
//	probes.go    each part of B is placed as a probe
//	surface.go   the triangles about it are found and culled
//	thin.go      of many small ones that stay clear, a few stand for the rest
//	pieces.go    what is left goes through the collision kernels, which give a piece of manifold for each child
//	merge.go     pieces with like normals form groups, of each of which a kernel makes a patch
//	commit.go    once all is known to fit the budget, the patches become the contacts and inherit their forces
//
// Pairs share the kernels' lanes, so a worker takes many through each step together. The order in which a tree gives its
// children changes nothing.

// surfaceScratch holds the pairs that a worker is taking through those steps.
type surfaceScratch struct {
	probeScratch
	search     dispatch.Search
	candidates *soa.Candidates
	views      []view // beside probes

	found []sighting
	spent int // of found, in the quota

	meetings   []soa.Meeting   // those of one pair are together
	pieces     []soa.Piece     // beside meetings
	onlyGround *collider.Shape // the shape of A in all of those, or nil

	mergeScratch
	held []int32
}

// view is what a probe has found.
type view struct {
	last      int32  // of its sightings, or state.None
	count     int32  // of those
	clearance uint32 // the bits of the least that a triangle which was culled has
}

// sighting is a child of A that a probe may touch. The rest is as in soa.Candidate.
type sighting struct {
	child, previous int32 // the latter is the probe's sighting before this one
	region          int32
	height          float32
}

func (w *worker) sight(probe, child int32) {
	v := &w.views[probe]
	w.found = append(w.found, sighting{child: child, previous: v.last, region: soa.NoRegion})
	v.last, v.count = int32(len(w.found)-1), v.count+1
}

const (
	searchedAtOnce = 64
	meetingsAtOnce = 256 // or more, since a pair is merged whole
)

// Merges reports whether a link is a surface pair or one of its contacts.
func (n *Narrowphase) Merges(link *state.Link) bool {
	shapeA, shapeB := n.shapeOf(link.A), n.shapeOf(link.B)
	if always := catalog.IsSurfacePair(shapeA, shapeB); always || shapeA.Simple && shapeB.Simple {
		return always
	}
	pair, found := n.broad.Pairs.Get(link.A, link.B)
	return found && n.Links.At(pair).ChildB == state.Merged
}

// meetSurfaces works out the surface pairs that the workers have listed, and changes none of them.
func (n *Narrowphase) meetSurfaces() {
	total := 0
	for _, w := range n.workers {
		total += len(w.surfaces)
	}
	loop.Reset(&n.surfaces)
	for _, w := range n.workers {
		loop.Add(&n.surfaces, w.surfaces, n.ChunkSize(total, 2, 256))
		w.surfaces = w.surfaces[:0]
	}
	loop.Run(&n.surfaces, n.Runner, 12, n.meetTask)
}

func (n *Narrowphase) meet(piece, slot int) {
	w := n.workers[slot]
	if w.candidates == nil {
		if w.candidates, w.groups = new(soa.Candidates), new([4]groupQueue); n.Cores > 1 {
			w.reserveSurfaces()
		}
	}
	if w.runs == nil {
		w.runs = new(soa.PartRuns)
	}
	for i := range w.groups { // a user's callback may have panicked
		w.groups[i].count = 0
	}
	for ids := n.surfaces.List[piece].Items; len(ids) > 0 && !n.quota.Exceeded(); {
		ids = ids[n.placeProbes(w, ids, true):]
		w.found, w.spent, w.runs.Count = w.found[:0], 0, 0
		views := soa.Resized(w.views, len(w.probes))
		for i := range views {
			views[i] = view{last: state.None, clearance: math.Float32bits(state.Absent)}
		}
		w.views = views
		for done, searched := 0, int32(0); done < len(w.batch); {
			searched = n.findMeetings(w, searched)
			whole := len(w.batch)
			if int(searched) < len(w.probes) {
				whole = int(w.placings[searched].Batched)
			}
			if whole == len(w.batch) || whole > done && len(w.found) >= meetingsAtOnce {
				if n.cull(w); n.quota.Exceeded() {
					return
				}
				n.finishPairs(w, int32(slot), w.batch[done:whole])
				if done = whole; searched == w.batch[whole-1].probes.end {
					w.found, w.spent = w.found[:0], 0
				}
			}
		}
	}
}

// reserveSurfaces gives a worker's lists their usual room at once. Its share of the pairs varies by chance, so they would
// otherwise go on growing now and then in a steady world.
func (w *worker) reserveSurfaces() {
	const probes, meetings = usualProbes, 2 * meetingsAtOnce
	w.reserveProbes()
	w.outcomes, w.patches = slices.Grow(w.outcomes, probes), slices.Grow(w.patches, probes)
	w.views, w.found = make([]view, 0, probes), make([]sighting, 0, 4*meetings)
	w.meetings, w.pieces = make([]soa.Meeting, 0, meetings), make([]soa.Piece, 0, meetings)
	w.members = make([]int32, 0, meetings)
}

// findMeetings lists the parts of A that the next few probes may touch, and the triangles. It returns
// the probe after its last.
func (n *Narrowphase) findMeetings(w *worker, first int32) (end int32) {
	pairs := w.batch[w.placings[first].Batched:]
	shapeA := pairs[0].shapeA
	shape := shapeA.Shape
	for i := 0; i < len(pairs) && end < first+searchedAtOnce && pairs[i].shapeA == shapeA; i++ {
		end = pairs[i].probes.end
	}
	if end = min(end, first+2*searchedAtOnce); shape.HasTriangles() {
		end = first + int32(w.search.Triangles(n.Backend, shape, w.reaches[first:end]))
		n.cullTriangles(w, shape, first)
	}
	for probe := first; probe < end && len(shape.Parts) > 0 && !n.quota.Exceeded(); probe++ {
		if !shapeA.Simple {
			n.queueParts(w, shapeA, span{probe, probe + 1}, (*Narrowphase).sightParts)
		} else if bounds := w.boundsIn(shapeA, probe); bounds.Overlaps(shape.Parts[0].Bounds) {
			w.sight(probe, 0)
		}
		if len(w.found)-w.spent >= countedAtOnce {
			n.cull(w)
		}
	}
	return end
}

// cull keeps the queued parts that are near enough, and counts all that is newly found against the budget.
func (n *Narrowphase) cull(w *worker) {
	if w.runs.Count > 0 {
		n.sightParts(w)
	}
	n.quota.Spend(len(w.found) - w.spent)
	w.spent = len(w.found)
}

// cullTriangles keeps those of a search that are near enough to their probes, which are counted from first.
func (n *Narrowphase) cullTriangles(w *worker, shape *collider.Shape, first int32) {
	w.search.Items, w.search.Owners = soa.Padded(w.search.Items), soa.Padded(w.search.Owners)
	for items, owners := w.search.Items, w.search.Owners; len(items) > 0 && !n.quota.Exceeded(); {
		count := min(len(items), soa.MostCandidates)
		dispatch.LoadCandidates(n.Backend, shape, items[:count], w.candidates)
		n.Backend.CullTriangles(count, soa.IDs(owners[:count]), w.candidates[:], n.Step, w.probes[first:], n.Shapes.Parts)
		w.found = slices.Grow(w.found, count)
		for block, views := 0, w.views[first:]; block*soa.Width < count; block++ {
			near := noteClearances(&w.candidates[block].Clearance, soa.BlockOf(owners[:count], block), views)
			w.sightTriangles(near, &w.candidates[block], &soa.IDs(items)[block], &soa.IDs(owners)[block], views, int32(len(shape.Parts)))
		}
		if items, owners = items[count:], owners[count:]; len(w.found)-w.spent >= countedAtOnce {
			n.cull(w)
		}
	}
}

// noteClearances returns a bit for each triangle that is near. Which are is as good as random, so it takes no branch on that.
//
//go:noinline
func noteClearances(clearances *soa.Floats, owners []int32, views []view) (near uint32) {
	for lane := len(owners) - 1; lane >= 0; lane-- {
		v, bits := &views[owners[lane]], math.Float32bits(clearances[lane%soa.Width])
		v.clearance = min(v.clearance, bits) // the bits of a negative one are large
		near = 2*near + ((bits-1)|bits)>>31
	}
	return near
}

func (w *worker) sightTriangles(near uint32, block *soa.Candidate, triangles, owners *soa.Ints, views []view, firstChild int32) {
	at := len(w.found)
	found := w.found[:at+bits.OnesCount32(near)]
	for w.found = found; at < len(found); at, near = at+1, near&(near-1) {
		lane := uint(bits.TrailingZeros32(near)) % soa.Width
		s, v := &found[at], &views[owners[lane]]
		s.child = firstChild + triangles[lane]
		s.region = block.Region[lane]
		s.height = block.Height[lane]
		s.previous = v.last
		v.last = int32(at)
		v.count++
	}
}

// sightParts empties the queue of runs of parts, and keeps those that are near.
func (n *Narrowphase) sightParts(w *worker) {
	n.Backend.CullParts(w.runs.Count, w.runs.Blocks[:], n.Step, w.probes, n.Shapes.Parts)
	for i := range uint(w.runs.Count) {
		block, lane := &w.runs.Blocks[i/soa.Width], i%soa.Width
		probe := block.Probe[lane]
		for near := uint32(block.Near[lane]); near != 0; near &= near - 1 {
			w.sight(probe, block.First[lane]-w.pairOf(probe).shapeA.Part(0)+int32(bits.TrailingZeros32(near)))
		}
	}
	w.runs.Count = 0
}

// finishPairs collides and merges what the probes of some pairs have found.
func (n *Narrowphase) finishPairs(w *worker, slot int32, pairs []batched) {
	for len(pairs) > 0 {
		w.meetings, w.onlyGround = w.meetings[:0], pairs[0].shapeA.Shape
		w.emptyQueues()
		count := 0
		for ; count < len(pairs) && len(w.meetings) < meetingsAtOnce; count++ {
			if n.listMeetings(w, &pairs[count]); pairs[count].shapeA != pairs[0].shapeA {
				w.onlyGround = nil
			}
		}
		n.collideMeetings(w)
		n.mergePairs(w, slot, pairs[:count])
		pairs = pairs[count:]
	}
}

// listMeetings queues those of a pair, and limits its gap by the children that it does not meet. A probe may always move as far
// as a manifold is reused, since the margin is wider than that.
func (n *Narrowphase) listMeetings(w *worker, pair *batched) {
	pair.meetings.first = int32(len(w.meetings))
	probes := w.probes[pair.probes.first:pair.probes.end]
	views := w.views[pair.probes.first:][:len(probes)]
	for i := range probes {
		probe, v := &probes[i], &views[i]
		pair.limitGap(smaller(probe.Lookout, larger(math.Float32frombits(v.clearance), float32(state.ReuseShare*probe.Margin))))
		if v.count > fewTriangles {
			w.thin(pair, probe, v)
		}
		if v.count > 0 {
			n.addMeetings(w, pair, pair.probes.first+int32(i), v)
		}
	}
	pair.meetings.end = int32(len(w.meetings))
}

// addMeetings queues one for each of a probe's sightings.
func (n *Narrowphase) addMeetings(w *worker, pair *batched, probe int32, v *view) {
	partB, partsA, first := w.probes[probe].Part, pair.shapeA.Shape.Parts, len(w.meetings)
	childB, kindB := partB-pair.shapeB.Part(0), collider.Kind(n.Shapes.Parts[partB].Kind)
	w.meetings = lengthened(w.meetings, int(v.count))
	meetings, found, next := w.meetings[first:], w.found, v.last
	for i := range meetings {
		m := &meetings[i]
		m.Probe, m.PartA, m.ChildB = probe, catalog.TrianglePart, childB
		m.ChildA, next = found[next].child, found[next].previous
	}
	if len(partsA) == 0 {
		queue := &w.queues[n.queueFor([2]collider.Kind{collider.Triangle, kindB})]
		for i := range meetings {
			*queue = append(*queue, int32(first+i))
		}
		return
	}
	for i := range meetings {
		m := &meetings[i]
		m.PartA = pair.shapeA.Part(m.ChildA)
		queue := &w.queues[n.queueFor([2]collider.Kind{collider.Kind(n.Shapes.Parts[m.PartA].Kind), kindB})]
		*queue = append(*queue, int32(first+i))
	}
}
