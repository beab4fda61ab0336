package narrowphase

import (
	"math/bits"

	"github.com/skerry-physics/skerry/internal/geometry/collider"
	"github.com/skerry-physics/skerry/internal/geometry/math32"
	"github.com/skerry-physics/skerry/internal/world/catalog"
	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/internal/world/state"
)

// A midphase pair looks for the children that could touch before B has moved by a new gap. A kernel tries each probe against
// the parts of A, or against those that A's tree picks if there are many. The children come in the order of the pair's list of
// contacts, so one merge tells which that lacks, and which it no longer needs.

// triedWhole is the most parts of A that are quicker to try in lanes than to find in a tree.
const triedWhole = 2 * soa.LongestRun

// childScratch is how far that merge has come in a batch of pairs.
type childScratch struct {
	runs     *soa.PartRuns
	listing  int32  // the pair in the batch
	listed   refill // what it has come to so far
	upcoming int32  // the first of its contacts that has not been passed
}

// findChildren adds a refill for each of some pairs.
func (n *Narrowphase) findChildren(w *worker, slot int32, ids []int32) {
	if w.runs == nil && len(ids) > 0 {
		if w.runs = new(soa.PartRuns); n.Cores > 1 {
			w.reserveProbes()
		}
	}
	for len(ids) > 0 && !n.quota.Exceeded() {
		ids = ids[n.placeProbes(w, ids, false):]
		w.runs.Count, w.listed.slot = 0, slot
		w.beginListing(0)
		for i := range w.batch {
			pair := &w.batch[i]
			for probe := range w.probes[pair.probes.first:pair.probes.end] {
				pair.limitGap(w.probes[int(pair.probes.first)+probe].Lookout)
			}
			if n.queueParts(w, pair.shapeA, pair.probes, (*Narrowphase).cullParts); n.quota.Exceeded() {
				return
			}
		}
		n.cullParts(w)
		n.listUpTo(w, int32(len(w.batch)))
	}
}

// queueParts queues the parts of A that some probes may reach, and has the queue emptied whenever it is full.
func (n *Narrowphase) queueParts(w *worker, shapeA *catalog.Entry, probes span, empty func(*Narrowphase, *worker)) {
	count, first, runs := int32(len(shapeA.Shape.Parts)), shapeA.Part(0), w.runs
	if count > triedWhole {
		for probe := probes.first; probe < probes.end && !n.quota.Exceeded(); probe++ {
			w.nearby = ascending(shapeA.Shape.PartsNear(w.boundsIn(shapeA, probe), w.nearby[:0]))
			for _, child := range w.nearby {
				if runs.Add(probe, first+child, 1) {
					empty(n, w)
				}
			}
		}
		return
	}
	all := math32.AABB{Min: shapeA.Shape.Bounds.Min.Sub(shapeA.Offset), Max: shapeA.Shape.Bounds.Max.Sub(shapeA.Offset)}
	for i, reaches := 0, w.reaches[probes.first:probes.end]; i < len(reaches); i++ {
		overlaps, probe := collider.Overlap(&reaches[i].Bounds, &all), probes.first+int32(i)
		if runs.AddTimes(overlaps, probe, first, min(count, soa.LongestRun)) {
			empty(n, w)
		}
		if count > soa.LongestRun && runs.AddTimes(overlaps, probe, first+soa.LongestRun, count-soa.LongestRun) {
			empty(n, w)
		}
	}
}

// cullParts empties the queue, and merges what is near with the pairs' lists.
func (n *Narrowphase) cullParts(w *worker) {
	n.Backend.CullParts(w.runs.Count, w.runs.Blocks[:], n.Step, w.probes, n.Shapes.Parts)
	for i := range uint(w.runs.Count) {
		block, lane := &w.runs.Blocks[i/soa.Width], i%soa.Width
		near := uint32(block.Near[lane])
		if near == 0 {
			continue
		}
		placing := &w.placings[block.Probe[lane]]
		if w.listing < placing.Batched {
			n.listUpTo(w, placing.Batched)
		}
		w.listed.count += bits.OnesCount32(near)
		pair := &w.batch[placing.Batched]
		first, child, held := block.First[lane]-pair.shapeA.Part(0), placing.Part-pair.shapeB.Part(0), w.upcoming
		for ; near != 0; near &= near - 1 {
			wanted := children{first + int32(bits.TrailingZeros32(near)), child}
			for ; held != state.None && childrenOf(n.Links.At(held)).before(wanted); held = n.Links.At(held).Next {
				w.unwanted = append(w.unwanted, held)
			}
			if held != state.None && childrenOf(n.Links.At(held)) == wanted {
				held = n.Links.At(held).Next
			} else {
				w.missing = append(w.missing, wanted)
			}
		}
		w.upcoming = held
	}
	if w.runs.Count = 0; len(w.missing)-w.counted >= countedAtOnce {
		n.countMissing(w)
	}
}

func (w *worker) beginListing(pair int32) {
	if w.listing = pair; int(pair) < len(w.batch) {
		w.listed.count = 0
		w.upcoming, w.listed.missing.first, w.listed.unwanted.first = w.batch[pair].link.Next, int32(len(w.missing)), int32(len(w.unwanted))
	}
}

// listUpTo completes the refills of the batch's pairs before one.
func (n *Narrowphase) listUpTo(w *worker, end int32) {
	for w.listing < end {
		for held := w.upcoming; held != state.None; held = n.Links.At(held).Next {
			w.unwanted = append(w.unwanted, held)
		}
		pair, r := &w.batch[w.listing], &w.listed
		body := &w.probes[pair.probes.first]
		r.parent, r.pose, r.gap = pair.id, math32.Pose{Position: body.BodyAt, Rotation: body.BodyTurns}, pair.gap
		r.missing.end, r.unwanted.end = int32(len(w.missing)), int32(len(w.unwanted))
		w.refills = append(w.refills, *r)
		w.beginListing(w.listing + 1)
	}
}
