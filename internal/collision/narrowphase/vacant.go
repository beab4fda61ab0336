package narrowphase

import (
	"slices"

	"github.com/skerry-physics/skerry/internal/geometry/bvh"
	"github.com/skerry-physics/skerry/internal/geometry/math32"
	"github.com/skerry-physics/skerry/internal/world/catalog"
	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/internal/world/state"
)

// A shot inside a level is always a pair with it, and is too fast to reuse anything. But its box in the broadphase mostly
// holds none of the level's children. Such a pair is vacant for the tick: neither the narrowphase nor the sweep looks further.

// A shot travels between so many of its radii in a tick. A slower body looks out instead, and the box of a faster one holds
// too much.
const slowestShot, fastestShot = 1, 32

type vacantScratch struct {
	shots    []bvh.Hit // the level's slot, and the pair's place among those that were checked
	boxes    []bvh.Solid
	occupied []bool
	vacant   []int32
}

// Vacant reports whether B's box in the broadphase was found to hold no child of A in this tick.
func (n *Narrowphase) Vacant(pair int32) bool { return n.vacant.Has(pair) }

// passVacant changes the verdicts of the vacant ones among the midphase pairs that the worker has checked.
func (n *Narrowphase) passVacant(w *worker) {
	w.shots, w.vacant = w.shots[:0], w.vacant[:0]
	for i, id := range w.ids {
		if w.verdicts[uint(i)/soa.Width][uint(i)%soa.Width] == soa.Outdated && n.isShotInLevel(id) {
			w.shots = append(w.shots, bvh.HitOf(n.Links.At(id).A, int32(i)))
		}
	}
	slices.Sort(w.shots)
	for shots := w.shots; len(shots) > 0; shots = shots[len(w.boxes):] {
		level := shots[0].Query()
		n.placeBoxes(w, level, shots)
		w.occupied = soa.Resized(w.occupied, len(w.boxes))
		n.shapeOf(level).Shape.Occupy(w.boxes, &w.search.Search, w.occupied)
		for i, occupied := range w.occupied {
			if at := uint(shots[i].Item()); !occupied {
				w.verdicts[at/soa.Width][at%soa.Width], w.vacant = soa.Reusable, append(w.vacant, w.ids[at])
			}
		}
	}
	n.vacant.AddAll(w.vacant)
}

func (n *Narrowphase) isShotInLevel(pair int32) bool {
	c := n.Contacts.At(pair)
	way := n.Motion.At(c.B).Linear.Scale(n.Step.Dt)
	if least := math32.Max(c.Reach, c.Margin/catalog.MarginShare) / 2; way.Dot(way) < least*least { // which spares looking up its radius
		return false
	}
	if n.Links.At(pair).Next != state.None || n.Bodies.At(c.A).Type != state.Static || !n.Awake.Has(c.B) {
		return false
	}
	radius := n.Bodies.At(c.B).Radius
	radii := way.Dot(way) / (radius * radius)
	return radii > slowestShot*slowestShot && radii < fastestShot*fastestShot && n.shapeOf(c.A).Shape.HasTree()
}

// placeBoxes lists those of the first few shots, which are in one level, in the frame of its shape.
func (n *Narrowphase) placeBoxes(w *worker, level int32, shots []bvh.Hit) {
	at, offset := n.Motion.At(level), n.shapeOf(level).Offset
	axes, turned := at.Rotation.Matrix(), at.Rotation != math32.Identity()
	spread, far := axes.Abs(), at.Position.Abs().Add(offset.Abs())
	count := 0
	for w.boxes = soa.Resized(w.boxes, len(shots)); count < len(shots) && shots[count].Query() == level; count++ {
		box := &n.Bounds.At(n.Links.At(w.ids[shots[count].Item()]).B).Box
		centre, half := box.Centre().Sub(at.Position), box.Half()
		rounding := centre.Abs().Add(far).Dot(math32.Splat(0x1p-20))
		if turned {
			centre, half = axes.ApplyTransposed(centre), spread.ApplyTransposed(half)
		}
		w.boxes[count].Bounds = math32.AABBAround(centre.Add(offset), half.Add(math32.Splat(rounding)))
	}
	w.boxes = w.boxes[:count]
}
