package islands

import (
	"cmp"
	"slices"

	"github.com/skerry-physics/skerry/internal/parallel/loop"
	"github.com/skerry-physics/skerry/internal/parallel/trace"
	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/internal/world/state"
)

// A batch of which only a few contacts have changed is patched in place, at a cost that goes with their number. It ends
// with the islands, colours and work that dissolving it would have given. Only the order of its rows and lanes differs,
// which changes no result, so a patch can be given up at any step.
//
//  1. shed takes out the contacts that have gone, and moves those that need other rows. Bodies that this cuts off are
//     dissolved like any batch.
//  2. Union-find takes the new contacts and all that was dissolved, while the batch's bodies stay united.
//  3. claimArrivals gives the batch the edges that have ended up in its islands.
//  4. mend colours those, and gives them lanes and their bodies rows.
//
// Only a batch that is one island can gain or lose bodies, since each island's rows lie together.

const (
	// edgesPerChange is how many edges one worker lays out in the time that it patches one.
	edgesPerChange = 5
	// largestPatchedTeam is the most workers that would not be quicker to lay a batch out than one is to index it.
	largestPatchedTeam = 4
	// mostWear is the changes for each edge after which a batch is laid out again, to bring neighbours back together.
	mostWear = 2
	// strayWear is what a body outside its region adds to that in each tick, by passing between a team's caches.
	strayWear = 16
)

// patch is what patching a batch needs. It is filled in when the first changes come.
type patch struct {
	adjacency
	segments
	islands []extent

	wear, strays int
	rowsMoved    bool // in this update
	arriving     int  // edges, likewise
	refused      bool

	cutBodies []int32 // that shed has cut off
	cutEdges  []edge
}

type patching struct {
	patched []*Batch
	// credit is the edges that patches have saved from being laid out, less what indexing has cost. A world in which
	// they keep failing then seldom tries one.
	credit   int
	unsorted bool // this update has dissolved a batch that patches had put out of order

	shedTask func(chunk, slot int)
}

// allowPatches ends a layout, by making room for as many changes as are worth patching.
func (l *layout) allowPatches() {
	batch, room := l.batch, 0
	if !batch.Exact && len(l.overflowed)+len(l.spokes) == 0 && batch.Regions <= largestPatchedTeam {
		// A team shares a layout. A patch is one member's, which first has to fetch it all from the others' caches.
		room = batch.Size() / (edgesPerChange * batch.Regions * batch.Regions)
	}
	batch.changes, batch.movesUp, batch.Patched = soa.Resized(batch.changes, room), l.movesUp, false
}

// report hands a batch some changes to its bodies' contacts. It is safe on workers.
func (b *Batch) report(changes []state.Change) {
	if b.dirty.Load() {
		return
	}
	if end := int(b.changed.Add(int32(len(changes)))); end <= len(b.changes) {
		copy(b.changes[end-len(changes):], changes)
	} else {
		b.dirty.Store(true)
	}
}

// beginPatches has the batches that have changed a little shed what they have lost, and marks the others as dirty.
func (s *Islands) beginPatches() {
	const mostCredit, trickle = 4, 32 // in all the edges; and those laid out for one of credit
	s.patched, s.unsorted = s.patched[:0], false
	inCredit := s.credit >= 0
	for _, batch := range s.Batches {
		switch {
		case batch.changed.Load() == 0:
		case batch.dirty.Load() || s.isSmall(batch) || batch.Tiled || !batch.Patched && !inCredit ||
			batch.Patched && batch.patch.wear > mostWear*batch.Size():
			batch.dirty.Store(true)
			s.credit += batch.Size()/trickle + 1
		default:
			s.patched = append(s.patched, batch)
		}
	}
	s.hands.Reset()
	s.deal(s.patched)
	s.Runner.For(s.hands.Deal(s.Cores), s.shedTask)
	s.credit = min(s.credit, mostCredit*s.size)
}

func (s *Islands) shedBatch(chunk, _ int) {
	index := s.hands.Item(chunk)
	if index == loop.NoItem {
		return
	}
	batch := s.patched[index]
	if batch.patch == nil {
		batch.patch = new(patch)
	}
	p, changes := batch.patch, batch.changes[:batch.changed.Load()]
	p.cutBodies, p.cutEdges, p.rowsMoved, p.arriving, p.refused = p.cutBodies[:0], p.cutEdges[:0], false, 0, false
	batch.justIndexed = false
	if len(batch.Islands) > 1 && s.joinsIslands(batch, changes) {
		batch.dirty.Store(true)
	} else if !s.shed(batch, changes) {
		batch.repack()
		batch.dirty.Store(true)
	}
}

// joinsIslands reports whether a new contact leads out of one of the batch's islands.
func (s *Islands) joinsIslands(batch *Batch, changes []state.Change) bool {
	return slices.ContainsFunc(changes, func(c state.Change) bool {
		return c.Was == state.NoRows && s.dynamic[c.A] && s.dynamic[c.B] &&
			(s.BatchOf[c.A] != batch.number || s.BatchOf[c.B] != batch.number || s.forest.find(c.A) != s.forest.find(c.B))
	})
}

// shed reports whether the batch can still be patched.
func (s *Islands) shed(batch *Batch, changes []state.Change) bool {
	if !batch.Patched {
		s.index(batch)
	}
	p := batch.patch
	p.wear, p.patience = p.wear+len(changes)+strayWear*p.strays, batch.Size()/4
	batch.Bodies = batch.Bodies[:batch.Dynamic]
	for _, c := range changes {
		body := c.B
		if s.BatchOf[body] != batch.number {
			body = c.A
		}
		if c.Was == state.NoRows || s.row[body] == 0 { // it is new, or has been cut off
			continue
		}
		n := p.findContact(s.row[body], c.Contact)
		if n == state.None {
			continue
		}
		e, link := &batch.edges[p.arcs[n].edge], s.Links.At(c.Contact)
		if trace.Item(s.Tracer, trace.Read, link); link.Planned && link.Colour == e.colour {
			batch.moveLane(n, e, e.level, link.Rows)
			continue
		}
		link.Planned = false // if it has come back, a later change says so
		s.returnColour(e)
		rows := p.arcs[n].rows
		if !batch.removeEdge(n) || rows[0] != 0 && rows[1] != 0 && !s.cutOffLoose(batch, rows) {
			return false
		}
	}
	if len(batch.Islands) == 1 && s.row[batch.Root] == 0 {
		s.reroot(batch, slices.Min(batch.Bodies))
	}
	return batch.keepsWork()
}

// index readies a batch for its first patch.
func (s *Islands) index(batch *Batch) {
	p := batch.patch
	batch.Patched, batch.justIndexed, batch.Footprints, batch.Lag = true, true, batch.Footprints[:0], 0
	p.wear, p.strays = 0, 0
	p.reset(batch.Dynamic, batch.Size())
	for _, body := range batch.Bodies[:batch.Dynamic] {
		// With every body straight under its root, any other can leave without breaking a path.
		s.forest[body], s.tally[body] = s.forest.find(body), 0
		p.addRow(s.Bodies.At(body))
	}
	p.islands = soa.Resized(p.islands, len(batch.Islands))
	for first, i := int32(0), 0; i < len(p.islands); first, i = p.islands[i].end, i+1 {
		p.islands[i] = extent{first: first, end: batch.Islands[i].edgesEnd}
	}
	s.cutSegments(batch)
	for i := range batch.edges {
		e := &batch.edges[i]
		n := p.link(e, int32(i), [2]int32{s.row[e.a], s.row[e.b]})
		batch.takeLane(n, e, batch.segmentFor(e, p.arcs[n].rows))
	}
}

// cutOffLoose follows the loss of an edge between two rows. If nothing else connects them, it takes the smaller side out
// of the batch. It reports false if it cannot.
func (s *Islands) cutOffLoose(batch *Batch, ends [2]int32) bool {
	p := batch.patch
	loose, known := p.search(ends)
	if len(loose) == 0 || len(batch.Islands) > 1 {
		return known && len(loose) == 0
	}
	first := len(p.cutBodies)
	for _, row := range loose {
		p.cutBodies = append(p.cutBodies, batch.Bodies[row-FirstRow])
		for p.rows[row].first != state.None {
			n := p.rows[row].first / 2
			p.cutEdges = append(p.cutEdges, batch.edges[p.arcs[n].edge])
			batch.removeEdge(n)
		}
	}
	for _, body := range p.cutBodies[first:] {
		s.removeBody(batch, body)
	}
	return p.islands[0].end > 0
}

// keepsWork reports whether each island still has the edges that asked for the batch's work.
func (b *Batch) keepsWork() bool {
	for i := range b.patch.cutEdges {
		if work := b.patch.cutEdges[i].work(); work != (Work{Effort: work.Effort}) {
			return false
		}
	}
	return b.Effort == 0 || !slices.ContainsFunc(b.patch.islands, func(island extent) bool {
		return !slices.ContainsFunc(b.edges[island.first:island.end], func(e edge) bool { return e.effort == b.Effort })
	})
}

func (s *Islands) reroot(batch *Batch, root int32) {
	batch.Root = root
	for _, body := range batch.Bodies {
		s.forest[body] = root
	}
}

// claimArrivals makes room in patched batches for the edges that have ended up in their islands. Those of one that refuses join s.roots.
func (s *Islands) claimArrivals() {
	if len(s.patched) == 0 {
		return
	}
	for _, root := range s.arrivals {
		batch := s.numbered[s.BatchOf[root]]
		p, work := batch.patch, batch.max(s.work[root])
		p.arriving += int(s.tally[root])
		if p.refused = p.refused || work.Exact || p.arriving > 2*len(batch.changes); len(batch.Islands) == 1 {
			batch.Work = work
		}
		p.refused = p.refused || work != batch.Work
	}
	s.dissolveRefused()
	for _, root := range s.arrivals {
		_, batch := s.Find(root)
		if batch == nil {
			s.roots = append(s.roots, root)
			continue
		}
		first, count := batch.Size(), int(s.tally[root])
		batch.edges = slices.Grow(batch.edges, count)[:first+count]
		s.tally[root], s.work[root] = int32(first), Work{}
	}
}

// followRoots gives each patched batch the root that union-find has left it with. Two that have met are both refused.
func (s *Islands) followRoots() {
	for _, batch := range s.patched {
		if root := s.forest.find(batch.Root); root != batch.Root {
			s.reroot(batch, root)
		}
	}
	slices.SortFunc(s.patched, func(a, b *Batch) int { return cmp.Compare(a.Root, b.Root) })
	for i, batch := range s.patched {
		if i > 0 && s.patched[i-1].Root == batch.Root {
			batch.patch.refused, s.patched[i-1].patch.refused = true, true
		}
		s.BatchOf[batch.Root], batch.dominant = batch.number, false
	}
}

// dissolveRefused counts the edges of those batches in with the rest. Their bodies are united already.
func (s *Islands) dissolveRefused() {
	refused := func(batch *Batch) bool { return batch.Patched && batch.patch.refused }
	s.counted = len(s.edgePieces.List)
	for _, batch := range s.patched {
		if !refused(batch) {
			s.credit += batch.Size()
			continue
		}
		s.BatchOf[batch.Root], s.unsorted = state.None, true
		for _, body := range batch.Bodies {
			s.BatchOf[body], s.row[body] = state.None, 0
		}
		batch.repack()
		s.edges = append(s.edges, batch.edges...)
		loop.Add(&s.edgePieces, s.edges[len(s.edges)-batch.Size():], mostPiece)
		s.spare = append(s.spare, batch)
	}
	if s.counted < len(s.edgePieces.List) {
		s.Batches, s.patched = slices.DeleteFunc(s.Batches, refused), slices.DeleteFunc(s.patched, refused)
		s.countEdges()
	}
}

// mend takes in the edges that have been put after those of the last island.
func (s *Islands) mend(batch *Batch, l *layout) {
	p, first := batch.patch, int(batch.Islands[len(batch.Islands)-1].edgesEnd)
	l.divide(batch, 1)
	for i := first; i < batch.Size(); i++ {
		e := &batch.edges[i]
		s.tally[e.root] = 0
		p.islands[batch.islandOf(s.row[e.root])].arriving++
		s.inspect(&l.parts[0], e, int32(i))
	}
	s.colour(l)
	l.edges = append(l.edges[:0], batch.edges[first:]...)
	batch.repack()
	for _, e := range l.edges {
		s.addEdge(batch, e)
	}
	if len(l.overflowed) > 0 || batch.movesUp && !l.movesUp { // the batch needs what only a layout gives
		for _, body := range batch.Bodies {
			s.row[body] = 0
		}
		s.layOutAlone(batch, l)
		batch.changes = batch.changes[:0]
		return
	}
	batch.cutRuns()
	if hadKinematic := len(batch.KinematicEdges) > 0; batch.placeKinematic() || hadKinematic || p.rowsMoved {
		batch.assignRoles()
	} else {
		batch.allotRounds()
	}
	if batch.Regions > 1 {
		s.findWaits(l)
	}
}

// addEdge takes in an edge that has been through colouring.
func (s *Islands) addEdge(batch *Batch, e edge) {
	p := batch.patch
	for _, body := range e.dynamicBodies() {
		if s.row[body] == 0 {
			s.addBody(batch, body)
		}
	}
	if e.colour == overflow {
		e.colour = 0 // for the layout that follows
	}
	e.level = s.levelOf(&e, batch.movesUp)
	island := &p.islands[batch.islandOf(s.row[e.root])]
	n := p.link(&e, island.end, [2]int32{s.row[e.a], s.row[e.b]})
	batch.edges[island.end] = e
	island.end++
	batch.takeLane(n, &e, batch.segmentFor(&e, p.arcs[n].rows))
	batch.recrowd(p.arcs[n].rows)

	// Its bodies' contacts with the ground have to stay after it.
	for _, body := range e.dynamicBodies() {
		if !batch.movesUp || s.colours[body]>>groundColours == 0 {
			continue
		}
		for n := range p.arcsOf(s.row[body]) {
			if arc := &p.arcs[n]; arc.rows[0] == 0 || arc.rows[1] == 0 {
				other := &batch.edges[arc.edge]
				batch.moveLane(n, other, s.levelOf(other, true), other.rows)
			}
		}
	}
}
