package narrowphase

import (
	"github.com/skerry-physics/skerry/internal/collision/dispatch"
	"github.com/skerry-physics/skerry/internal/cpu"
	"github.com/skerry-physics/skerry/internal/world/catalog"
	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/internal/world/state"
)

// collideMeetings finds the piece of each meeting that is queued.
func (n *Narrowphase) collideMeetings(w *worker) {
	w.pieces = soa.Resized(w.pieces, len(w.meetings))
	w.recomputed += len(w.meetings)
	for queue, indices := range w.queues {
		if len(indices) > 0 {
			w.queues[queue] = soa.Padded(indices)
			n.collideQueue(w, algorithmOf(queue), w.queues[queue])
		}
	}
}

// collideQueue is to meetings what recomputeQueue is to contacts.
func (n *Narrowphase) collideQueue(w *worker, algorithm dispatch.Algorithm, indices []int32) {
	w.times = soa.Resized(w.times, soa.Blocks(len(indices)))
	clear(w.times)
	for advances := 0; len(indices) > 0; advances++ {
		later := indices[:0]
		w.advancing.Allowed = int32(cpu.OneIf(advances < mostAdvances))
		for first := 0; first < len(indices); first += runLength {
			run := indices[first:min(first+runLength, len(indices))]
			n.collideRun(w, algorithm, run, w.times[first/soa.Width:])
			for block := range w.frames {
				frame := &w.frames[block]
				if frame.Doubted.Union() == 0 {
					continue
				}
				for lane, index := range soa.BlockOf(run, block) {
					if time := frame.Time[lane]; time > 0 {
						w.times[len(later)/soa.Width][len(later)%soa.Width] = time
						later = append(later, index)
					} else if frame.Doubted[lane] != 0 {
						n.dropIfHidden(w, index, &w.pairs[block], frame, lane)
					}
				}
			}
		}
		indices = later
	}
}

func (n *Narrowphase) collideRun(w *worker, algorithm dispatch.Algorithm, indices []int32, times []soa.Floats) {
	count, blocks := len(indices), soa.IDs(indices)
	w.pairs, w.frames = soa.Resized(w.pairs, len(blocks)), soa.Resized(w.frames, len(blocks))
	n.loadFacets(w, indices, times)
	n.Backend.LoadMeetings(count, blocks, times, w.pairs, w.frames, w.meetings, n.Step, w.probes, n.Shapes.Parts)
	dispatch.Run(algorithm, n.Backend, count, w.pairs, &n.Shapes.Hulls)
	for block := range w.pairs {
		if pair := &w.pairs[block]; pair.Count.Union() < 0 {
			for lane, index := range soa.BlockOf(indices, block) {
				if pair.Count[lane] == soa.Undecided {
					link := w.linkOf(index)
					n.collideGenerally(w, &link, block, lane)
				}
			}
		}
	}
	n.Backend.StorePieces(count, blocks, w.pairs, w.frames, w.meetings, n.Step, w.probes, &w.advancing, w.pieces)
}

// loadFacets fetches the triangles of some meetings. Of one that blocks from both sides, that is the side that faces the probe.
func (n *Narrowphase) loadFacets(w *worker, indices []int32, times []soa.Floats) {
	if shape := w.onlyGround; shape != nil {
		if !shape.HasTriangles() {
			return
		}
		if mesh := shape.Mesh; mesh != nil && mesh.BackBends == nil && len(shape.Parts) == 0 {
			n.Backend.LoadFacets(len(indices), soa.IDs(indices), w.pairs, w.meetings, mesh.Triangles, mesh.Vertices, mesh.Bends)
			return
		}
	}
	for i, index := range indices {
		if m := &w.meetings[index]; m.PartA == catalog.TrianglePart {
			probe, pair, lane := &w.probes[m.Probe], &w.pairs[uint(i)/soa.Width], uint(i)%soa.Width
			at := probe.Position.AddScaled(probe.Travel, times[uint(i)/soa.Width][lane])
			w.pairOf(m.Probe).shapeA.Shape.LoadFacet(m.ChildA, at, &pair.Corners, &pair.Bend, lane)
		}
	}
}

// linkOf returns the link that a meeting would have as a contact.
func (w *worker) linkOf(index int32) state.Link {
	m := &w.meetings[index]
	link := w.pairOf(m.Probe).link
	return state.Link{A: link.A, B: link.B, ChildA: m.ChildA, ChildB: m.ChildB, PartA: m.PartA, PartB: w.probes[m.Probe].Part}
}
