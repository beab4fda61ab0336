package islands

import (
	"math"
	"math/bits"

	"github.com/skerry-physics/skerry/internal/parallel/loop"
	"github.com/skerry-physics/skerry/internal/parallel/trace"
	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/internal/world/state"
)

// An island that holds much of the world is laid out by all the workers. Its bodies are put in an order that keeps
// neighbours together, and its edges in the order of their bodies. Each worker of the team that solves it then keeps to
// one region of space, and only the bodies on its border pass between caches.

// mostBuckets is how finely the edges are sorted.
const mostBuckets = 256

// bucketShift returns what turns a batch's rows into buckets, which are whole blocks.
func bucketShift(batch *Batch) int {
	return max(bits.Len(uint(FirstRow+batch.Dynamic)/(mostBuckets-1)), 4)
}

// sorted stands in edge.root once the edge has gone to a dominant batch. Before that it holds its bucket's complement.
const sorted = math.MaxInt32

type dominant struct {
	layout
	members []loop.Piece[int32]  // its bodies, by region
	buckets [][mostBuckets]int32 // by part of the edges: the count, then the next place
	bySlot  bool                 // the regions are spans of slots, and not parts of the broadphase's tree
	shift   int                  // turns a row into a bucket

	step func(s *Islands, l *layout, index int) // that the parts are being taken through

	selectTask, assignTask, stepTask func(chunk, slot int)
}

func (s *Islands) layOutDominant(batch *Batch) {
	if s.dominant == nil {
		s.dominant = &dominant{
			selectTask: s.selectMembers, assignTask: s.assignRows,
			stepTask: func(part, _ int) { s.dominant.step(s, &s.dominant.layout, part) },
		}
	}
	l := &s.dominant.layout
	l.divide(batch, max(s.largestTeam(batch)/batch.Regions, 1)*batch.Regions)
	s.gatherBodies()
	s.gatherEdges()
	s.eachPart(l, (*Islands).inspectPart)
	s.colour(l)
	s.chooseSteady(batch)
	s.fillLanes(l)
	s.measureCrowding(l)
	l.allowPatches()
}

// gatherBodies finds the island's bodies among all that are awake, and gives each a row.
func (s *Islands) gatherBodies() {
	d, batch := s.dominant, s.dominant.batch
	var regions int
	if d.bySlot = s.slotsAreNeighbourly(); d.bySlot {
		s.spans = s.Awake.Split(512, s.spans)
		regions = len(s.spans)
	} else {
		regions = s.space.Regions()
	}
	d.members = state.Extended(d.members, regions)
	s.Runner.For(regions, d.selectTask)
	batch.Dynamic = 0
	for i := range regions {
		d.members[i].Offset = batch.Dynamic
		batch.Dynamic += len(d.members[i].Items)
	}
	batch.Bodies, batch.Islands[0].bodiesEnd = soa.Resized(batch.Bodies, batch.Dynamic), int32(batch.Dynamic)
	s.Runner.For(regions, d.assignTask)
}

// slotsAreNeighbourly reports, from a sample, whether few edges would cross between the team's shares of the slots. Then
// that order is the best, since the bodies' records lie in it.
func (s *Islands) slotsAreNeighbourly() bool {
	const samples, mostCrossing = 64, 8 // one edge in so many
	d, pieces, distance, count := s.dominant, s.edgePieces.List, 0, 0
	for i := range samples {
		edges := pieces[i*len(pieces)/samples].Items
		if e := &edges[i*61%len(edges)]; e.root == d.batch.Root && !e.fixedA && !e.fixedB {
			distance, count = distance+int(max(e.a, e.b)-min(e.a, e.b)), count+1
		}
	}
	return mostCrossing*len(d.parts)*distance < count*s.Awake.Len()
}

func (s *Islands) selectMembers(region, _ int) {
	members, root, count := &s.dominant.members[region], s.dominant.batch.Root, 0
	bodies := members.Items[:0]
	if s.dominant.bySlot {
		bodies = s.Awake.List(s.spans[region], bodies)
	} else {
		bodies = s.space.Region(region, bodies)
	}
	for _, body := range bodies {
		if bodies[count] = body; s.forest.find(body) == root {
			count++
		}
	}
	members.Items = bodies[:count]
}

func (s *Islands) assignRows(region, _ int) {
	batch, members := s.dominant.batch, s.dominant.members[region]
	copy(batch.Bodies[members.Offset:], members.Items)
	for i, body := range members.Items {
		s.row[body], s.BatchOf[body] = int32(FirstRow+members.Offset+i), batch.number
	}
}

// gatherEdges brings the island's edges to its batch by a counting sort. That is stable, so it keeps what finer order
// they had.
func (s *Islands) gatherEdges() {
	d := s.dominant
	d.buckets = soa.Resized(d.buckets, len(d.parts))
	d.shift = bucketShift(d.batch)
	s.eachPart(&d.layout, (*Islands).bucket)
	place := int32(0)
	for bucket := range (FirstRow+d.batch.Dynamic)>>d.shift + 1 {
		for part := range d.buckets {
			count := &d.buckets[part][bucket]
			*count, place = place, place+*count
		}
	}
	s.eachPart(&d.layout, (*Islands).sortBuckets)
}

func (s *Islands) bucket(_ *layout, part int) {
	d := s.dominant
	counts, root, shift := &d.buckets[part], d.batch.Root, d.shift&31
	clear(counts[:])
	for _, piece := range loop.Part(&s.edgePieces, part, len(d.buckets)) {
		for i := range piece.Items {
			if e := &piece.Items[i]; e.root == root {
				bucket := max(s.row[e.a], s.row[e.b]) >> shift
				e.root = ^bucket
				counts[bucket]++
			}
		}
	}
}

func (s *Islands) sortBuckets(_ *layout, part int) {
	d := s.dominant
	next, edges := &d.buckets[part], d.batch.edges
	for _, piece := range loop.Part(&s.edgePieces, part, len(d.buckets)) {
		for i := range piece.Items {
			if e := &piece.Items[i]; e.root < 0 {
				edges[next[^e.root]] = *e
				trace.Item(s.Tracer, trace.Write, &edges[next[^e.root]])
				next[^e.root]++
				e.root = sorted
			}
		}
	}
}
