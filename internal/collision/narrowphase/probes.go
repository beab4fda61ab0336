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
	// manyParts is the most that are all placed. Of more, those near A are picked: one by one or, past scannedParts, by
	// the compound's tree.
	manyParts    = 8
	scannedParts = 256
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
		children := firstChildren[:min(parts, manyParts)]
		if parts > manyParts {
			children = n.partsToPlace(w, pair, shapeB, lookout)
		}
		first, firstPart := len(placings), shapeB.Part(0)
		placings = lengthened(placings, len(children))
		for i, own := 0, placings[first:][:len(children)]; i < len(own); i++ {
			own[i].Pair, own[i].Part, own[i].Lookout, own[i].Batched = id, firstPart+children[i], lookout, int32(count)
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

var firstChildren = func() (children [scannedParts]int32) {
	for i := range children {
		children[i] = int32(i)
	}
	return children
}()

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

	// A part of B has to reach a box about A or, if that is much larger, about what it has near B. It also has to reach the
	// ball about A, which fits a roundish one better. Both are grown for the travel, about its middle.
	pose, shapeA, cover := b.In(a), pair.shapeA, pair.shapeA.Shape.Bounds
	reach := math32.Max(pair.gap, math32.Min(swing, size)) + catalog.Margin(size) + n.Step.Fall
	reach += float32(0x1p-20 * (pose.Position.Len() + shapeA.Offset.Len() + size))
	middle, way := pose.Position.AddScaled(travel, 0.5), travel.Abs().Scale(0.5).Add(math32.Splat(reach))
	if !shapeA.Simple && shapeA.Radius > 4*size {
		var found bool
		if cover, found = shapeA.Shape.Cover(math32.AABBAround(middle.Add(shapeA.Offset), way.Add(math32.Splat(size))), &w.nearby); !found {
			return firstChildren[:1]
		}
	}
	box := math32.AABBAround(cover.Centre().Sub(shapeA.Offset).Sub(middle), cover.Half().Add(way)) // from the centre of B
	target := obstacle{centre: pose.Rotation.Unrotate(middle.Neg()), radius: float32(1.001*shapeA.Radius) + reach + float32(0.5*travel.Len())}
	target.normal, target.height = nearestSide(box)
	target.normal = pose.Rotation.Unrotate(target.normal)

	count := len(shapeB.Shape.Parts)
	if count <= scannedParts {
		w.nearby = append(w.nearby[:0], firstChildren[:count]...)
	} else {
		w.nearby = shapeB.Shape.PartsNear(box.Transformed(math32.Pose{Position: shapeB.Offset, Rotation: pose.Rotation.Inverse()}), w.nearby[:0])
	}
	if w.nearby = target.keepReaching(w.nearby, n.Shapes.Parts[shapeB.Part(0):]); len(w.nearby) == 0 {
		return firstChildren[:1]
	}
	if count > scannedParts {
		return ascending(w.nearby)
	}
	return w.nearby
}

// nearestSide returns the plane of the side of a box that the origin is furthest beyond, or least within.
func nearestSide(box math32.AABB) (outward math32.Vec3, height float32) {
	outward, height = math32.V(1, 0, 0), box.Max.X
	try := func(normal math32.Vec3, at float32) {
		if at < height {
			outward, height = normal, at
		}
	}
	try(math32.V(0, 1, 0), box.Max.Y)
	try(math32.V(0, 0, 1), box.Max.Z)
	try(math32.V(-1, 0, 0), -box.Min.X)
	try(math32.V(0, -1, 0), -box.Min.Y)
	try(math32.V(0, 0, -1), -box.Min.Z)
	return outward, height
}

// obstacle bounds A by a ball and a plane, as seen from the centre of B and along its axes.
type obstacle struct {
	centre, normal math32.Vec3
	radius, height float32 // m
}

// keepReaching keeps the children of B whose balls reach both. It takes no branch on that.
func (o *obstacle) keepReaching(children []int32, parts []state.Part) []int32 {
	count := 0
	for _, child := range children {
		part := &parts[child]
		radius, apart := part.Outer+part.Radius, part.Position.Sub(o.centre)
		radii := radius + o.radius
		children[count] = child
		count += cpu.OneIf(part.Position.Dot(o.normal)-radius <= o.height) & cpu.OneIf(apart.Dot(apart) <= radii*radii)
	}
	return children[:count]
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
