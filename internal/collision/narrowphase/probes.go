package narrowphase

import (
	"math"
	"math/bits"
	"slices"

	"github.com/skerry-physics/skerry/internal/cpu"
	"github.com/skerry-physics/skerry/internal/geometry/bvh"
	"github.com/skerry-physics/skerry/internal/geometry/math32"
	"github.com/skerry-physics/skerry/internal/world/catalog"
	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/internal/world/state"
)

// Surface pairs and midphase pairs both begin by placing the parts of B in the frame of A, for a batch of pairs at a time.

type probeScratch struct {
	batch    []batched
	placings []soa.Placing
	counting []int32     // 0, 1, 2 and so on
	probes   []soa.Probe // beside placings
	reaches  []bvh.Solid // likewise: all that each can reach
	nearby   []int32
}

// batched is a pair that is being worked out.
type batched struct {
	link           *state.Link
	shapeA, shapeB *catalog.Entry
	id             int32
	gap            float32 // m that B may move before the pair has to be worked out again
	probes         span    // in ascending order of their children
	meetings       span
}

// limitGap lowers the gap to one that is not negative.
func (p *batched) limitGap(gap float32) { p.gap = smaller(p.gap, gap) }

func (w *worker) pairOf(probe int32) *batched { return &w.batch[w.placings[probe].Batched] }

const (
	probesAtOnce = 128
	// usualProbes is the room for a batch, whose last pair may take it past that.
	usualProbes = probesAtOnce + 32
	// lookoutShare is the most that a probe looks further than it can reach, as a share of the radius of B. More means fewer
	// searches, and more children to cull or to keep contacts for.
	lookoutShare = 0.3
	// Past fewParts, the lookout of a midphase pair follows the size of a part more than that of the body, or each part would
	// have contacts with many.
	fewParts = 4
)

func (w *worker) reserveProbes() {
	const probes = usualProbes
	w.batch, w.placings = make([]batched, 0, probes), make([]soa.Placing, 0, probes)
	w.probes, w.reaches = make([]soa.Probe, 0, probes), make([]bvh.Solid, 0, probes)
	w.countTo(probes)
}

// countTo returns the numbers below count.
func (w *worker) countTo(count int) []soa.Ints {
	for len(w.counting) < count+soa.Width {
		w.counting = append(w.counting, int32(len(w.counting)))
	}
	return soa.IDs(w.counting[:count])
}

// placeProbes starts a batch with the first few of some pairs, and returns how many it took. Those of a surface pair with
// contacts do not look out, since it is worked out as soon as it moves anyway. Nor does a body that is larger than the
// triangles: a car would see hundreds under its floor, to be spared a tick or two in which it finds none.
func (n *Narrowphase) placeProbes(w *worker, ids []int32, surfaces bool) int {
	batch, placings := soa.Resized(w.batch, min(len(ids), probesAtOnce)), w.placings[:0]
	links, bodies, entries := *n.Links, *n.Bodies, n.Shapes.Entries
	n.prefetchPairs(w, ids[:min(len(batch), len(w.batch)+soa.Width/4)]) // about as many as the last batch had
	count := 0
	for ; count < len(batch) && len(placings) < probesAtOnce; count++ {
		id, pair := ids[count], &batch[count]
		link := &links[id]
		shapeB := &entries[bodies[link.B].Shape]
		pair.link, pair.shapeA, pair.shapeB = link, &entries[bodies[link.A].Shape], shapeB
		pair.id, pair.gap = id, state.Absent
		lookout, parts := float32(lookoutShare*shapeB.Radius), len(shapeB.Shape.Parts)
		if surfaces {
			lookout *= float32(cpu.OneIf(link.Next == state.None) & cpu.OneIf(shapeB.Radius < pair.shapeA.Shape.Grain()))
		} else if parts > fewParts {
			lookout /= math32.Sqrt(float32(parts) / fewParts)
		}
		children := catalog.Counting[:min(parts, catalog.ManyParts)]
		if parts > catalog.ManyParts {
			children = n.partsToPlace(w, pair, shapeB, lookout)
		}
		first, firstPart, mover := len(placings), shapeB.Part(0), int32(catalog.TrianglePart)
		if pair.shapeA.Simple && bodies[link.A].Type != state.Static {
			mover = pair.shapeA.Part(0)
		}
		placings = lengthened(placings, len(children))
		for i, own := 0, placings[first:][:len(children)]; i < len(own); i++ {
			own[i].Pair, own[i].Part, own[i].Lookout, own[i].Batched, own[i].Mover = id, firstPart+children[i], lookout, int32(count), mover
		}
		pair.probes.first, pair.probes.end = int32(first), int32(len(placings))
	}
	w.batch, w.placings = batch[:count], placings
	w.probes, w.reaches = soa.Resized(w.probes, len(placings)), soa.Resized(w.reaches, len(placings))
	n.Backend.PlaceProbes(len(placings), w.countTo(len(placings)), placings, n.Step, *n.Contacts, *n.Motion, n.Shapes.Parts, w.probes, w.reaches)
	return count
}

// prefetchPairs starts to load what placing their probes will need.
func (n *Narrowphase) prefetchPairs(w *worker, ids []int32) {
	links, bodies := *n.Links, soa.Resized(w.nearby, len(ids))
	cpu.PrefetchEach(*n.Contacts, ids)
	for i, id := range ids {
		bodies[i] = links[id].B
	}
	w.nearby = bodies
	cpu.PrefetchRecords(*n.Bodies, bodies)
	cpu.PrefetchEach(*n.Motion, bodies)
}

// partsToPlace lists those of many parts of B that may reach A. There is at least one, since a probe also tells where B is.
func (n *Narrowphase) partsToPlace(w *worker, pair *batched, shapeB *catalog.Entry, lookout float32) []int32 {
	c := n.Contacts.At(pair.id)
	a, b, size := n.Motion.At(c.A), n.Motion.At(c.B), shapeB.Radius
	travel := a.Rotation.Unrotate(b.Linear.Sub(a.Linear).Sub(a.Angular.Cross(b.From(a)))).Scale(n.Step.Dt)
	if length := travel.Len(); length > size { // no further than contacts look ahead
		travel = travel.Scale(size / length)
	}
	swing, margin := float32(b.Angular.Sub(a.Angular).Len()*n.Step.Dt*c.Reach), n.Extent.At(c.B).Margin
	pair.gap = lookout + float32(state.ReuseShare*margin)
	reach := math32.Max(pair.gap, math32.Min(swing, size)) + catalog.Margin(size) + n.Step.Fall
	switch w.nearby = n.Shapes.PartsReaching(pair.shapeA, shapeB, b.In(a), travel, reach, w.nearby); {
	case len(w.nearby) == 0:
		return catalog.Counting[:1]
	case len(shapeB.Shape.Parts) > len(catalog.Counting):
		return ascending(w.nearby)
	}
	return w.nearby
}

// ascending sorts a list of distinct children, as a set of bits unless they are far apart.
func ascending(children []int32) []int32 {
	var set [16]uint64
	low, high := int32(math.MaxInt32), int32(0)
	for _, child := range children {
		low, high = min(low, child), max(high, child)
	}
	if len(children) < 2 || int(high-low) >= 64*len(set) {
		slices.Sort(children)
		return children
	}
	for _, child := range children {
		set[uint(child-low)/64] |= 1 << (uint(child-low) % 64)
	}
	children = children[:0]
	for i, word := range set[:uint(high-low)/64+1] {
		for ; word != 0; word &= word - 1 {
			children = append(children, low+int32(64*i+bits.TrailingZeros64(word)))
		}
	}
	return children
}

// boundsIn returns a box that holds all that a probe can reach, in the frame of A's shape.
func (w *worker) boundsIn(shapeA *catalog.Entry, probe int32) math32.AABB {
	bounds := &w.reaches[probe].Bounds
	return math32.AABB{Min: bounds.Min.Add(shapeA.Offset), Max: bounds.Max.Add(shapeA.Offset)}
}
