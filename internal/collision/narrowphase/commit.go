package narrowphase

import (
	"math"
	"sort"

	"github.com/skerry-physics/skerry/internal/cpu"
	"github.com/skerry-physics/skerry/internal/geometry/math32"
	"github.com/skerry-physics/skerry/internal/parallel/loop"
	"github.com/skerry-physics/skerry/internal/parallel/trace"
	"github.com/skerry-physics/skerry/internal/world/state"
)

// outcome is what a surface pair has come to. Like a refill, it changes nothing until all are known to fit the budget.
type outcome struct {
	pair            int32
	pose            math32.Pose // of B in the frame of A
	gap, margin     float32     // as in state.Contact
	pressed, senses bool

	slot    int32 // the worker whose list holds the patches
	patches span
}

// heir is what a patch inherits from the pair's contacts.
type heir struct {
	forces                   [4]float32
	tangent, anchor, torque  math32.Vec3
	twist                    float32
	sinking, buckling, depth float32
}

// commitSurfaces makes the patches the contacts of their pairs.
func (n *Narrowphase) commitSurfaces() {
	loop.Reset(&n.outcomes)
	missing, patches := int32(0), 0
	for _, w := range n.workers {
		patches, missing, w.lacking = patches+len(w.patches), missing+w.lacking, 0
		loop.Add(&n.outcomes, w.outcomes, 64)
	}
	if n.reserve(int(missing)); patches > 0 {
		*n.Sources = state.Extended(*n.Sources, len(*n.Contacts))
	}
	loop.Run(&n.outcomes, n.Runner, 128, n.commitTask)
	for _, w := range n.workers {
		w.outcomes, w.patches = w.outcomes[:0], w.patches[:0]
	}
}

// lacks returns how many more contacts than it has a pair needs for so many patches.
func (n *Narrowphase) lacks(pair *state.Link, patches int32) int32 {
	for held := pair.Next; held != state.None && patches > 0; held = n.Links.At(held).Next {
		patches--
	}
	return patches
}

func (n *Narrowphase) commit(piece, slot int) {
	w, outcomes := n.workers[slot], n.outcomes.List[piece].Items
	w.nearby = w.nearby[:0]
	for i := range outcomes {
		w.nearby = append(w.nearby, outcomes[i].pair)
	}
	cpu.PrefetchEach(*n.Contacts, w.nearby)
	for i, pair := range w.nearby {
		w.nearby[i] = n.Links.At(pair).Next
	}
	cpu.PrefetchEach(*n.Links, w.nearby)
	cpu.PrefetchEach(*n.Contacts, w.nearby)
	cpu.PrefetchEach(*n.Sources, w.nearby)
	for _, held := range w.nearby {
		if held != state.None {
			cpu.PrefetchValue(n.Manifolds.At(held))
		}
	}
	for i := range outcomes {
		o := &outcomes[i]
		c := n.Contacts.At(o.pair)
		c.Position, c.Rotation, c.Gap, c.Margin = o.pose.Position, o.pose.Rotation, o.gap, o.margin
		if o.pressed {
			w.pressed = append(w.pressed, Pressed{c.B, *n.Motion.At(c.B)})
		}
		pair := n.Links.At(o.pair)
		if pair.ChildB = state.Merged; pair.Next != state.None || o.patches.first < o.patches.end {
			n.replaceContacts(w, pair, n.workers[o.slot].patches[o.patches.first:o.patches.end], o.senses)
		}
	}
}

// replaceContacts gives a pair a contact for each patch. Its old ones are used again, and where possible for a patch
// with as many points, so that the solver's schedule stands.
func (n *Narrowphase) replaceContacts(w *worker, pair *state.Link, patches []patch, senses bool) {
	held := w.held[:0]
	w.heirs = state.Extended(w.heirs[:0], len(patches))
	for id := pair.Next; id != state.None; id = n.Links.At(id).Next {
		if held = append(held, id); len(patches) > 0 && n.Links.At(id).Rows != state.NoRows {
			n.bequeath(id, patches, w.heirs)
		}
	}
	for len(held) < len(patches) {
		id := n.take(pair.A, pair.B)
		held, *n.Links.At(id) = append(held, id), state.Link{A: pair.A, B: pair.B}
	}
	w.held = held
	at := &pair.Next
	for i := range patches {
		p := &patches[i]
		rows := state.RowsFor(p.count)
		for j := i; j < min(len(held), mostGroups) && n.Links.At(held[i]).Rows != rows; j++ {
			if n.Links.At(held[j]).Rows == rows {
				held[i], held[j] = held[j], held[i]
			}
		}
		id := held[i]
		n.fill(id, p, &w.heirs[i])
		if rows != n.Links.At(id).Rows && !senses {
			n.change(w, id, rows)
		}
		*at, at = id, &n.Links.At(id).Next
	}
	*at = state.None
	for _, id := range held[len(patches):] {
		n.destroy(w, id)
	}
}

// fill writes a patch into a contact of its pair.
func (n *Narrowphase) fill(id int32, p *patch, h *heir) {
	link, c := n.Links.At(id), n.Contacts.At(id)
	link.ChildA, link.ChildB, link.PartA, link.PartB = p.source.ChildA[0], p.source.ChildB[0], p.partA, p.partB
	*c = state.Contact{}
	c.A, c.B, c.Points, c.Normal, c.Margin = link.A, link.B, p.count, p.normal, p.margin
	*n.Sources.At(id) = p.source
	m := n.Manifolds.At(id)
	trace.Item(n.Tracer, trace.Write, m)
	trace.Item(n.Tracer, trace.Write, c)
	m.Points = p.points
	m.Forces = h.forces
	m.Normal, m.Radius, m.Advance, m.Size = p.normal, p.radius, p.advance, p.size
	m.Tangent, m.Twist, m.Anchor = h.tangent, h.twist, h.anchor
	m.Sinking, m.Buckling, m.Depth = h.sinking, h.buckling, h.depth
	if n.setSurface(id, &p.surface); n.Uses.Extras {
		n.Extras.At(id).Torque = h.torque
	}
	if !n.merged.Has(id) {
		n.merged.Add(id)
		n.contacts.Remove(id) // if its pair was not merged until now
	}
}

// bequeath hands the force at each point of an old contact to the nearest new point with a like normal, and with it
// that point's share of the friction. So the total is kept however the patches have changed.
func (n *Narrowphase) bequeath(id int32, patches []patch, heirs []heir) {
	m, count := n.Manifolds.At(id), n.Contacts.At(id).Points
	if len(patches) > mostGroups { // the rest are in the order of their children
		which := childrenOf(n.Links.At(id))
		at := mostGroups + sort.Search(len(patches)-mostGroups, func(i int) bool { return !patches[mostGroups+i].children().before(which) })
		if at < len(patches) && patches[at].children() == which {
			patches, heirs = patches[at:], heirs[at:at+1]
		}
		patches = patches[:min(len(heirs), mostGroups)]
	}
	total := float32(0)
	for _, force := range m.Forces[:count] {
		total += force
	}
	for i := range count {
		// A contact without load still hands on how stiff it has to be.
		if !(m.Forces[i] > 0) && (i > 0 || total > 0) {
			continue
		}
		nearest, point := nearestPoint(m, m.Points[i].Core, patches)
		if nearest < 0 {
			continue
		}
		h := &heirs[nearest]
		h.sinking, h.buckling, h.depth = larger(h.sinking, m.Sinking), larger(h.buckling, m.Buckling), larger(h.depth, m.Depth)
		if total > 0 {
			share := m.Forces[i] / total
			h.forces[point] += m.Forces[i]
			h.tangent, h.anchor, h.twist = h.tangent.AddScaled(m.Tangent, share), h.anchor.AddScaled(m.Anchor, share), h.twist+float32(m.Twist*share)
			if n.Uses.Extras {
				h.torque = h.torque.AddScaled(n.Extras.At(id).Torque, share)
			}
		}
	}
}

// nearestPoint returns the patch and the point that are nearest to a point of an old manifold, or −1 if no normal is
// like its own. A turn of the normal counts as the arc that it makes at the part's size.
func nearestPoint(old *state.Manifold, core math32.Vec3, patches []patch) (nearest, point int) {
	const mostSquaredTurn = 0.6   // the chord of 45°
	least := int64(math.MaxInt64) // the bits of the square above the patch and the point, to spare a branch
	for i := range patches {
		p := &patches[i]
		by := p.normal.Sub(old.Normal)
		turn := by.Dot(by)
		if turn > mostSquaredTurn {
			continue
		}
		for j := range p.points[:p.count] {
			from := p.points[j].Core.Sub(core)
			least = min(least, int64(math.Float32bits(from.Dot(from)+float32(float32(turn*p.size)*p.size))&math.MaxInt32)<<32|int64(4*i+j))
		}
	}
	return int(int32(least) >> 2), int(least & 3)
}
