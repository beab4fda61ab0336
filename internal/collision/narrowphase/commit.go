package narrowphase

import (
	"math"
	"sort"

	"github.com/skerry-physics/skerry/internal/cpu"
	"github.com/skerry-physics/skerry/internal/geometry/math32"
	"github.com/skerry-physics/skerry/internal/parallel/loop"
	"github.com/skerry-physics/skerry/internal/parallel/trace"
	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/internal/world/state"
)

// outcome is what a surface pair has come to. Like a refill, it changes nothing until all are known to fit the budget.
type outcome struct {
	pair               int32
	pose               math32.Pose // of B in the frame of A
	gap, margin        float32     // as in state.Contact
	pressed, senses    bool
	shapeA, firstPartB int32 // as in the catalog, if it has patches

	slot    int32 // the worker whose list holds the patches
	patches span
}

// commitSurfaces makes the patches the contacts of their pairs.
func (n *Narrowphase) commitSurfaces() {
	loop.Reset(&n.outcomes)
	missing, patches := int32(0), 0
	for _, w := range n.workers {
		patches, missing, w.lacking = patches+len(w.patches), missing+w.lacking, 0
		loop.Add(&n.outcomes, w.outcomes, 64)
	}
	n.workers[0].released += int(missing) // but for those that are taken
	if n.reserve(int(missing)); patches > 0 {
		*n.Sources = state.Extended(*n.Sources, len(*n.Contacts))
	}
	loop.Run(&n.outcomes, n.Runner, 128, n.commitTask)
	for _, w := range n.workers {
		w.outcomes, w.patches, w.extras = w.outcomes[:0], w.patches[:0], w.extras[:0]
	}
}

func (n *Narrowphase) commit(piece, slot int) {
	w, outcomes := n.workers[slot], n.outcomes.List[piece].Items
	n.prefetchOutcomes(w, outcomes)
	for i := range outcomes {
		o := &outcomes[i]
		c, pair := n.Contacts.At(o.pair), n.Links.At(o.pair)
		c.Position, c.Rotation, c.Gap, c.Margin = o.pose.Position, o.pose.Rotation, o.gap, o.margin
		if o.pressed {
			w.pressed = append(w.pressed, Pressed{c.B, *n.Motion.At(c.B)})
		}
		if pair.ChildB = state.Merged; pair.Next != state.None || o.patches.first < o.patches.end {
			n.replaceContacts(w, o)
		}
	}
}

func (n *Narrowphase) prefetchOutcomes(w *worker, outcomes []outcome) {
	ids, links := soa.Resized(w.nearby, len(outcomes)), *n.Links
	for i := range outcomes {
		ids[i] = outcomes[i].pair
	}
	cpu.PrefetchEach(*n.Contacts, ids)
	w.nearby = ids
	for range 4 { // few pairs have more contacts
		count := 0
		for _, id := range ids {
			ids[count] = links[id].Next
			count += cpu.OneIf(ids[count] != state.None)
		}
		ids = ids[:count]
		cpu.PrefetchEach(links, ids)
		cpu.PrefetchEach(*n.Contacts, ids)
		cpu.PrefetchEach(*n.Sources, ids)
		cpu.PrefetchRecords(*n.Manifolds, ids)
	}
}

// replaceContacts gives a pair a contact for each patch. Its old ones are used again, and where possible for a patch
// with as many points, so that the solver's schedule stands.
func (n *Narrowphase) replaceContacts(w *worker, o *outcome) {
	finder, links := n.workers[o.slot], *n.Links
	pair, patches, held := &links[o.pair], finder.patches[o.patches.first:o.patches.end], w.held[:0]
	var extras []state.Extra
	if n.Uses.Extras {
		extras = finder.extras[o.patches.first:o.patches.end]
	}
	for id := pair.Next; id != state.None; id = links[id].Next {
		if held = append(held, id); len(patches) > 0 && links[id].Rows != state.NoRows {
			n.bequeath(id, patches, extras)
		}
	}
	for len(held) < len(patches) {
		id := n.take(pair.A, pair.B)
		w.released--
		held, links[id] = append(held, id), state.Link{A: pair.A, B: pair.B}
	}
	w.held = held
	at, parent, shapeA, firstPartB := &pair.Next, n.Contacts.At(o.pair), &n.Shapes.Entries[o.shapeA], o.firstPartB
	for i := range patches {
		p := &patches[i]
		rows := state.RowsFor(p.Count)
		for j := i + 1; j < min(len(held), mostGroups) && links[held[i]].Rows != rows; j++ {
			if links[held[j]].Rows == rows {
				held[i], held[j] = held[j], held[i]
			}
		}
		id := held[i]
		link := &links[id]
		// Contacts that found no colour are solved in the order of their children.
		reordered := link.Colour == 0 && link.Rows != state.NoRows && (link.ChildA != p.ChildA[0] || link.ChildB != p.ChildB[0])
		link.ChildA, link.ChildB, link.PartA, link.PartB = p.ChildA[0], p.ChildB[0], shapeA.Part(p.ChildA[0]), firstPartB+p.ChildB[0]
		if n.fill(id, pair, p); extras != nil {
			*n.Extras.At(id) = extras[i]
		}
		if (rows != link.Rows || reordered) && !o.senses {
			n.change(w, id, rows)
		}
		parent.Gap = smaller(parent.Gap, p.Gap)
		*at, at = id, &link.Next
	}
	*at = state.None
	for _, id := range held[len(patches):] {
		n.destroy(w, id)
	}
}

// fill writes a patch into a contact of its pair.
func (n *Narrowphase) fill(id int32, pair *state.Link, p *soa.Merged) {
	c, m, source := n.Contacts.At(id), n.Manifolds.At(id), n.Sources.At(id)
	*c = state.Contact{}
	c.A, c.B, c.Points, c.Margin = pair.A, pair.B, p.Count, p.Margin
	c.Normal = p.Normal
	*m = p.Manifold
	*source = p.Source
	if n.Tracer != nil {
		trace.Item(n.Tracer, trace.Write, m)
		trace.Item(n.Tracer, trace.Write, c)
	}
	if !n.merged.Has(id) {
		n.merged.Add(id)
		n.contacts.Remove(id) // if its pair was not merged until now
	}
}

func childrenOfPatch(p *soa.Merged) children { return children{p.ChildA[0], p.ChildB[0]} }

// bequeath hands the force at each point of an old contact to the nearest new point with a like normal, and with it
// that point's share of the friction. So the total is kept however the patches have changed.
func (n *Narrowphase) bequeath(id int32, patches []soa.Merged, extras []state.Extra) {
	m, first, end := n.Manifolds.At(id), 0, len(patches)
	if end > mostGroups {
		first, end = likelyHeirs(childrenOf(n.Links.At(id)), patches)
	}
	forces, total := m.Forces[:n.Contacts.At(id).Points], float32(0)
	for _, force := range forces {
		total += force
	}
	for i, force := range forces {
		// A contact without load still hands on how stiff it has to be.
		if !(force > 0) && (i > 0 || total > 0) {
			continue
		}
		nearest, point := nearestPoint(m, &m.Points[i].Core, patches[first:end])
		if nearest < 0 {
			return
		}
		h := &patches[first+nearest]
		h.Sinking = larger(h.Sinking, m.Sinking)
		h.Buckling = math.Float32frombits(max(math.Float32bits(h.Buckling), math.Float32bits(m.Buckling))) // a wedged one's is the largest
		h.Depth = larger(h.Depth, m.Depth)
		if total > 0 {
			share := force / total
			h.Forces[point] += force
			h.Tangent = h.Tangent.AddScaled(m.Tangent, share)
			h.Anchor = h.Anchor.AddScaled(m.Anchor, share)
			h.Twist += float32(m.Twist * share)
			if extras != nil {
				extras[first+nearest].Torque = extras[first+nearest].Torque.AddScaled(n.Extras.At(id).Torque, share)
			}
		}
	}
}

// likelyHeirs bounds the search among very many patches. Those after the groups are in the order of their children.
func likelyHeirs(which children, patches []soa.Merged) (first, end int) {
	rest := patches[mostGroups:]
	at := sort.Search(len(rest), func(i int) bool { return !childrenOfPatch(&rest[i]).before(which) })
	if at < len(rest) && childrenOfPatch(&rest[at]) == which {
		return mostGroups + at, mostGroups + at + 1
	}
	return 0, mostGroups
}

// nearestPoint returns the patch and the point that are nearest to a point of an old manifold, or −1 if no normal is
// like its own. A turn of the normal counts as the arc that it makes at the part's size.
func nearestPoint(old *state.Manifold, core *math32.Vec3, patches []soa.Merged) (nearest, point int) {
	const mostSquaredTurn = 0.6   // the chord of 45°
	least := int64(math.MaxInt64) // the bits of the square above the patch and the point, to spare a branch
	for i := range patches {
		p := &patches[i]
		by := p.Normal.Sub(old.Normal)
		turn := by.Dot(by)
		if turn > mostSquaredTurn {
			continue
		}
		arc := float32(float32(turn*p.Size) * p.Size)
		for j := range p.Points[:p.Count] {
			from := p.Points[j].Core.Sub(*core)
			least = min(least, int64(math.Float32bits(from.Dot(from)+arc)&math.MaxInt32)<<32|int64(4*i+j))
		}
	}
	return int(int32(least) >> 2), int(least & 3)
}
