package narrowphase

import (
	"github.com/skerry-physics/skerry/internal/collide"
	"github.com/skerry-physics/skerry/internal/collider"
	"github.com/skerry-physics/skerry/internal/convex"
	"github.com/skerry-physics/skerry/internal/geom"
	"github.com/skerry-physics/skerry/internal/rows"
	"github.com/skerry-physics/skerry/internal/state"
)

// Each algorithm has two queues: the odd one is for pairs with a ball, whose one point is cheaper to store.
const queueCount = 2 * collide.Algorithms

func queueFor(a, b collider.Kind) uint8 {
	queue := 2 * uint8(collide.Choose(a, b))
	if a == collider.Sphere || b == collider.Sphere {
		queue++
	}
	return queue
}

// runLength is the number of pairs that go through the kernels together. Their blocks stay in the first-level cache.
const runLength = 64

func (n *Narrowphase) collide(chunk, slot int) {
	w := n.workers[slot]
	n.check(w, &n.contacts, n.spans[chunk])
	w.visited += len(w.ids)
	for i, id := range w.ids {
		switch w.verdicts[uint(i)/rows.Width][uint(i)%rows.Width] {
		case rows.Reusable:
		case rows.Outdated:
			queue := &w.queues[n.Links[id].Queue]
			*queue = append(*queue, id)
		case rows.Dormant:
			n.contacts.Remove(id)
		case rows.Parted:
			n.destroyPair(w, id)
		}
	}
	for queue, ids := range w.queues[:] {
		if len(ids) == 0 {
			continue
		}
		ids = rows.Padded(ids)
		for first := 0; first < len(ids); first += runLength {
			n.recompute(w, queue, ids[first:min(first+runLength, len(ids))])
		}
		w.recomputed += len(ids)
		w.queues[queue] = ids[:0]
	}
}

func (n *Narrowphase) recompute(w *worker, queue int, ids []int32) {
	count, slots, algorithm := len(ids), rows.IDs(ids), collide.Algorithm(queue/2)
	w.pairs, w.frames = rows.Resized(w.pairs, len(slots)), rows.Resized(w.frames, len(slots))
	n.Backend.LoadPairs(count, slots, w.pairs, w.frames, n.Contacts, n.Links, n.Motion, n.Shapes.Parts, &n.Step)
	for i, id := range ids {
		if pair, lane := &w.pairs[uint(i)/rows.Width], i%rows.Width; pair.A.Kind[lane] == int32(collider.Triangle) {
			facet := n.facet(&n.Links[id], pair.Position.At(lane))
			for corner := range 3 {
				pair.Corners[corner].Set(lane, facet.Corners[corner])
				pair.Bend[corner][lane] = facet.Bend[corner]
			}
		}
	}
	if algorithm != collide.General {
		collide.Run(algorithm, n.Backend, count, w.pairs, &n.Shapes.Hulls)
	}
	for i, id := range ids {
		if pair, lane := &w.pairs[uint(i)/rows.Width], i%rows.Width; algorithm == collide.General || pair.Count[lane] == rows.Undecided {
			n.collideGenerally(w, &n.Links[id], pair, lane)
		}
	}
	if queue%2 == 1 {
		n.Backend.StoreManifolds1(count, slots, w.pairs, w.frames, n.Contacts, n.Manifolds)
	} else {
		n.Backend.StoreManifolds4(count, slots, w.pairs, w.frames, n.Contacts, n.Manifolds)
	}
	for i, id := range ids {
		if now := state.RowsFor(w.frames[uint(i)/rows.Width].Points[uint(i)%rows.Width]); now != n.Links[id].Rows {
			n.change(w, id, now)
		}
	}
}

// facet returns a contact's triangle. Of one that blocks from both sides, it is the side that faces the other part.
func (n *Narrowphase) facet(link *state.Link, other geom.Vec3) collider.Facet {
	shape := n.ShapeOf(link.A).Shape
	facet := shape.Facet(link.ChildA)
	if c := &facet.Corners; shape.TwoSided(link.ChildA) && c[1].Sub(c[0]).Cross(c[2].Sub(c[0])).Dot(other.Sub(c[0])) < 0 {
		return shape.BackFacet(link.ChildA)
	}
	return facet
}

// collideGenerally fills in one lane with GJK and EPA, which serve any two convex parts.
func (n *Narrowphase) collideGenerally(w *worker, link *state.Link, pair *rows.Pair, lane int) {
	pose := geom.Pose{Position: pair.Position.At(lane), Rotation: pair.Rotation.At(lane)}
	b := &n.ShapeOf(link.B).Shape.Parts[link.ChildB].Convex
	var found convex.Manifold
	if parts := n.ShapeOf(link.A).Shape.Parts; int(link.ChildA) < len(parts) {
		convex.Collide(&parts[link.ChildA].Convex, b, pose, pair.Margin[lane], &w.convex, &found)
	} else {
		facet := n.facet(link, pose.Position)
		convex.CollideFacet(&facet, b, pose, pair.Margin[lane], &w.convex, &found)
	}
	pair.Normal.Set(lane, found.Normal)
	pair.Gap[lane], pair.Count[lane] = found.Gap, int32(found.Count)
	for i, point := range found.Points[:found.Count] {
		pair.Points[i].Position.Set(lane, point.OnB.Sub(pose.Position))
		pair.Points[i].Separation[lane] = point.Separation
	}
}

func (n *Narrowphase) change(w *worker, id int32, now state.Rows) {
	link := &n.Links[id]
	w.changes = append(w.changes, state.Change{Contact: id, A: link.A, B: link.B, ChildA: link.ChildA, ChildB: link.ChildB, Was: link.Rows, Now: now})
	if link.Rows == state.NoRows {
		n.MixMaterials(id)
	} else if now == state.NoRows {
		link.Colour = 0
	}
	link.Rows = now
}

// MixMaterials gives a contact's manifold the friction and restitution of its two surfaces.
func (n *Narrowphase) MixMaterials(id int32) {
	link, manifold := &n.Links[id], &n.Manifolds[id]
	a, b := n.material(link.A, link.ChildA), n.material(link.B, link.ChildB)
	manifold.Friction, manifold.Restitution = geom.Sqrt(a.Friction*b.Friction), geom.Max(a.Restitution, b.Restitution)
}

func (n *Narrowphase) material(body, child int32) *collider.Material {
	if own := n.ShapeOf(body).Shape.MaterialOf(child); own != nil {
		return own
	}
	return &n.Bodies[body].Material
}
