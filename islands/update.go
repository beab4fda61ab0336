package islands

import (
	"slices"
	"sync/atomic"

	"github.com/skerry-physics/skerry/internal/parallel/loop"
	"github.com/skerry-physics/skerry/internal/parallel/trace"
	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/internal/world/state"
)

// The sizes between which work on edges is cut up, and from which it is worth other workers' while.
const (
	leastPiece  = 64
	mostPiece   = 512
	leastShared = 128
)

// Update brings the batches up to date with the narrowphase's changes and the edits since the last call.
func (s *Islands) Update(changes [][]state.Change) {
	if s.update(changes); s.takeWhips() { // by a new contact, whose blow comes in this tick
		s.update(nil)
	}
}

func (s *Islands) update(changes [][]state.Change) {
	if s.planMechanisms(); len(changes)+len(s.contacts)+len(s.joints) == 0 && !s.anyDirty && !s.regraded {
		return
	}
	s.outline.known = false
	s.edited = s.anyDirty || len(s.contacts)+len(s.joints) > 0
	s.dissolve(changes)
	loop.Run(&s.bodyPieces, s.Runner, leastShared, s.releaseTask)

	// The order matters: a slot that was freed and taken again must be dropped as an old edge before it is admitted.
	loop.Run(&s.edgePieces, s.Runner, leastShared, s.keepTask)
	s.admitListed()
	loop.Run(&s.changePieces, s.Runner, leastShared, s.admitTask)

	loop.Cut(&s.edgePieces, s.Executor, s.kept, leastPiece, mostPiece)
	s.counted, s.roots, s.arrivals, s.demanding = 0, s.roots[:0], s.arrivals[:0], false
	s.followRoots()
	s.countEdges()
	s.pack()
	s.Batches, s.anyDirty, s.regraded = append(s.Batches, s.fresh...), false, false
	s.sortBatches(s.Batches, largestFirst)
	s.formTeams()
	s.findHomes()
	loop.Run(&s.edgePieces, s.Runner, leastShared, s.distributeTask)
	s.layOutFresh()
}

// limit returns the size that batches of some effort are filled to. With little work it is smaller, so that every worker has
// some, though one gets as few as three rather than have them too small to fill the lanes. The islands that can have a
// team do not count, since the rest may have to follow when such a team has taken every worker.
func (s *Islands) limit(effort uint8) int {
	const fewestTurns, mostTurns, fillsLanes, busyBodies = 3, 6, 768, 1024
	size := s.unteamed >> effort
	least := min(max(size/(fewestTurns*s.Cores), leastPiece), fillsLanes, s.batchSize)
	if size < leastPiece*s.Cores && s.Cores > 2 && len(s.BatchOf) > busyBodies { // idle lanes cost less than idle workers
		least = min(least, max(size/s.Cores, soa.Width))
	}
	if s.Cores > 1 && len(s.BatchOf) > busyBodies { // the helpers are awake, however few the constraints
		return min(max(size/(mostTurns*s.Cores), least), s.batchSize)
	}
	return s.ChunkSize(2*size, least, s.batchSize)
}

// isSmall reports whether a batch should join others.
func (s *Islands) isSmall(batch *Batch) bool { return batch.Size() < s.limit(batch.Effort)/2 }

// IsLarge reports whether a batch is one island that is far larger than those of small ones get.
func (s *Islands) IsLarge(batch *Batch) bool { return batch.Size() > 2*s.batchSize }

// dissolve takes out the batches that have changed, and those that are so small that they should join others.
func (s *Islands) dissolve(changes [][]state.Change) {
	loop.Cut(&s.changePieces, s.Executor, changes, leastPiece, mostPiece)
	s.reported = state.Extended(s.reported, len(*s.Links)/64+1)
	for _, id := range s.contacts {
		s.invalidate(s.Links.At(id).A)
		s.invalidate(s.Links.At(id).B)
	}
	for _, id := range s.joints {
		s.invalidate(s.JointLinks.At(id).Bodies[0])
		s.invalidate(s.JointLinks.At(id).Bodies[1])
	}
	loop.Run(&s.changePieces, s.Runner, leastShared, s.noteTask)
	loop.Reset(&s.bodyPieces)
	loop.Reset(&s.edgePieces)
	piece := s.ChunkSize(s.size, leastPiece, mostPiece)
	s.beginPatches()
	patchedEdges := 0
	for _, batch := range s.patched {
		loop.Add(&s.bodyPieces, batch.patch.cutBodies, 2*piece)
		loop.Add(&s.edgePieces, batch.patch.cutEdges, piece)
		if patchedEdges += batch.Size(); batch.justIndexed {
			s.credit -= batch.Size()
		}
	}
	s.patched = slices.DeleteFunc(s.patched, func(batch *Batch) bool { return batch.dirty.Load() })
	for _, batch := range s.alongCurve {
		if batch.changed.Load() > 0 {
			batch.changed.Store(0)
		} else if s.isSmall(batch) {
			batch.dirty.Store(true)
		}
		if !batch.dirty.Load() {
			continue
		}
		s.unsorted = s.unsorted || batch.Patched
		loop.Add(&s.bodyPieces, batch.Bodies[:batch.Dynamic], 2*piece)
		loop.Add(&s.edgePieces, batch.edges, piece)
		s.spare = append(s.spare, batch)
	}
	s.Batches = slices.DeleteFunc(s.Batches, func(batch *Batch) bool { return batch.dirty.Load() })
	edges := s.edgePieces.Total + s.changePieces.Total + len(s.contacts) + len(s.joints)
	s.edges = soa.Resized(s.edges, edges+patchedEdges)[:edges] // with room for patches that are refused
	s.kept = soa.Resized(s.kept, len(s.edgePieces.List)+len(s.changePieces.List)+1)
}

// note reports changes to the batches of their bodies, a stretch at a time.
func (s *Islands) note(piece, _ int) {
	changes := s.changePieces.List[piece].Items
	report := func(number int32, changes []state.Change) {
		if number != state.None {
			s.numbered[number].report(changes)
		}
	}
	first, number := 0, int32(state.None)
	for i := range changes {
		a, b := s.BatchOf[changes[i].A], s.BatchOf[changes[i].B]
		if a != b {
			report(min(a, b), changes[i:i+1])
		}
		if max(a, b) != number {
			report(number, changes[first:i])
			first, number = i, max(a, b)
		}
	}
	report(number, changes[first:])
	for i := range changes {
		atomic.OrUint64(&s.reported[changes[i].Contact>>6], 1<<(changes[i].Contact&63))
	}
}

func (s *Islands) release(piece, _ int) {
	for _, body := range s.bodyPieces.List[piece].Items {
		s.BatchOf[body], s.forest[body], s.row[body], s.tally[body] = state.None, body, 0, 0
		if s.edited {
			s.colours[body] = 0 // every edge will be looked up, and claim its colour again
		}
	}
}

// keep carries the edges of a dissolved batch over, unless they are gone or asleep.
func (s *Islands) keep(piece, _ int) {
	old := s.edgePieces.List[piece]
	kept := s.edges[old.Offset:old.Offset]
	for i := range old.Items {
		e := &old.Items[i]
		// Most edges are as they were, and looking them up would miss the cache.
		if !s.edited && e.colour != overflow && !e.spoke && (!e.rows.IsContact() || s.reported[e.id>>6]>>(e.id&63)&1 == 0) {
			kept = s.unite(kept, *e)
			continue
		}
		if !s.edited {
			s.returnColour(e)
		}
		if scheduling := s.scheduling(e); scheduling.Planned {
			kept = s.join(kept, e.id, e.a, e.b, scheduling)
		}
	}
	s.kept[piece] = kept
	trace.Span(s.Tracer, trace.Read, old.Items)
	s.traceEdges(kept)
}

// traceEdges notes that some edges have been written, and their bodies united.
func (s *Islands) traceEdges(edges []edge) {
	trace.Span(s.Tracer, trace.Write, edges)
	for i := 0; s.Tracer != nil && i < len(edges); i++ {
		if e := &edges[i]; !e.fixedA && !e.fixedB {
			trace.Rows(s.Tracer, trace.Write, s.forest, []int32{e.a, e.b})
		}
	}
}

func (s *Islands) scheduling(e *edge) *state.Scheduling {
	if e.rows.IsContact() {
		return &s.Links.At(e.id).Scheduling
	}
	return &s.JointLinks.At(e.id).Scheduling
}

func (s *Islands) admitListed() {
	first := s.edgePieces.Total + s.changePieces.Total
	kept := s.edges[first:first]
	for _, id := range s.contacts {
		if link := s.Links.At(id); !link.Planned {
			s.presumeEffort(id)
			kept = s.join(kept, id, link.A, link.B, &link.Scheduling)
		}
	}
	s.sortJoints()
	for _, id := range s.joints {
		if link := s.JointLinks.At(id); !link.Planned {
			kept = s.join(kept, id, link.Bodies[0], link.Bodies[1], &link.Scheduling)
		}
	}
	s.kept[len(s.kept)-1], s.contacts, s.joints = kept, s.contacts[:0], s.joints[:0]
}

func (s *Islands) admit(piece, _ int) {
	changes := s.changePieces.List[piece]
	first := s.edgePieces.Total + changes.Offset
	kept := s.edges[first:first]
	for i := range changes.Items {
		c := &changes.Items[i]
		if word := &s.reported[c.Contact>>6]; atomic.LoadUint64(word) != 0 {
			atomic.StoreUint64(word, 0)
		}
		if c.Was == state.NoRows && !s.Links.At(c.Contact).Planned {
			s.presumeEffort(c.Contact)
			kept = s.join(kept, c.Contact, c.A, c.B, &s.Links.At(c.Contact).Scheduling)
		}
	}
	s.kept[len(s.edgePieces.List)+piece] = kept
	s.traceEdges(kept)
}

// join appends a constraint to edges and unites its bodies, if it has rows and an awake dynamic body. Static and
// kinematic bodies join nothing.
func (s *Islands) join(edges []edge, id, a, b int32, scheduling *state.Scheduling) []edge {
	e := edge{id: id, a: a, b: b, rows: scheduling.Rows, colour: scheduling.Colour, effort: scheduling.Effort, fixedA: !s.dynamic[a], fixedB: !s.dynamic[b]}
	needed := e.rows != state.NoRows && (!e.fixedA || !e.fixedB) && s.Awake.Has(e.dynamicBody())
	if needed && !e.rows.IsContact() {
		needed = (s.Bodies.At(a).Flags|s.Bodies.At(b).Flags)&state.Disabled == 0
		e.passes, e.loop = int16(s.JointLinks.At(id).Passes), s.loopOf[id]
		e.inTree = e.loop > 0 || s.branches[a].joint == id || s.branches[b].joint == id
		e.calm = e.inTree || s.branches[a].calmed || s.branches[b].calmed
		e.iterated = s.kindOfIterated(&e)
		e.locked = e.iterated >= Net && (s.branches[a].locked || s.branches[b].locked)
	}
	if scheduling.Planned != needed {
		scheduling.Planned = needed
	}
	if !needed {
		return edges
	}
	if e.colour != 0 {
		s.claimColour(&e)
	}
	e.kinematic = (e.fixedA || e.fixedB) && s.Bodies.At(a^b^e.dynamicBody()).Type == state.Kinematic
	return s.unite(edges, e)
}

func (s *Islands) unite(edges []edge, e edge) []edge {
	if !e.fixedA && !e.fixedB {
		s.forest.unite(e.a, e.b)
	}
	return append(edges, e)
}

// countEdges adds the islands of the pieces that are not yet counted to s.roots or s.arrivals, and their demands to s.work.
func (s *Islands) countEdges() {
	s.ForAtLeast(s.edgePieces.Total, leastShared, len(s.edgePieces.List)-s.counted, s.countTask)
	for _, w := range s.workers {
		for _, d := range w.demands {
			s.work[d.root], s.demanding = s.work[d.root].max(d.work), true
		}
		s.roots, w.roots, w.demands = append(s.roots, w.roots...), w.roots[:0], w.demands[:0]
		s.arrivals, w.arrivals = append(s.arrivals, w.arrivals...), w.arrivals[:0]
	}
}

// count finds each edge's island, and tallies the islands. Neighbours in the list mostly share one, so there is one
// atomic addition for each stretch of them.
func (s *Islands) count(piece, slot int) {
	edges, w := s.edgePieces.List[s.counted+piece].Items, s.workers[slot]
	trace.Span(s.Tracer, trace.Write, edges)
	for i := range edges {
		e := &edges[i]
		if e.root = s.forest.find(e.dynamicBody()); e.passes > 0 || e.effort > 0 || e.calm || e.iterated != Small {
			if d := (demand{e.root, e.work()}); len(w.demands) == 0 || w.demands[len(w.demands)-1] != d {
				w.demands = append(w.demands, d)
			}
		}
	}
	for len(edges) > 0 {
		n, root := stretch(edges), edges[0].root
		switch {
		case atomic.AddInt32(&s.tally[root], int32(n)) != int32(n):
		case s.BatchOf[root] == state.None:
			w.roots = append(w.roots, root)
		default:
			w.arrivals = append(w.arrivals, root)
		}
		edges = edges[n:]
	}
}

func stretch(edges []edge) int {
	n := 1
	for n < len(edges) && edges[n].root == edges[0].root {
		n++
	}
	return n
}

// distribute brings edges to their batches, but for the dominant ones, which fetch their own.
func (s *Islands) distribute(piece, _ int) {
	for edges := s.edgePieces.List[piece].Items; len(edges) > 0; {
		n, root := stretch(edges), edges[0].root
		if batch := s.numbered[s.BatchOf[root]]; !batch.dominant {
			end := atomic.AddInt32(&s.tally[root], int32(n))
			copy(batch.edges[int(end)-n:], edges[:n])
			trace.Span(s.Tracer, trace.Write, batch.edges[int(end)-n:end])
		}
		edges = edges[n:]
	}
}
