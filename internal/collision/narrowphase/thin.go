package narrowphase

import (
	"github.com/skerry-physics/skerry/internal/cpu"
	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/internal/world/state"
)

// On a fine mesh, most of the triangles within a part's margin stay clear of it, and merging would drop nearly all their
// points. It keeps those that the part would tilt onto first. So every triangle that may come to touch is collided, and
// of the others only the lowest in each region about the part, where there is no such triangle.
const (
	// fewTriangles is the most that are all collided.
	fewTriangles = 12
	// lowShare is the height, as a share of the margin, below which a triangle may come to touch before the pair is next
	// worked out.
	lowShare = soa.ThinnedReuseShare
)

// thin takes out of a probe's sightings those that do not matter.
func (w *worker) thin(pair *batched, probe *soa.Probe, v *view) {
	// The child settles a tie, so the tree's order does not.
	var lowest [soa.Regions + 1]uint64
	for i := range lowest {
		lowest[i] = ^uint64(0)
	}
	found := w.found
	for at := v.last; at != state.None; at = found[at].previous {
		s := &found[at]
		lowest[s.region] = min(lowest[s.region], s.rank())
	}
	low, last, count := float32(lowShare*probe.Margin), int32(state.None), int32(0)
	for at := v.last; at != state.None; {
		s := &found[at]
		matters := int32(cpu.OneIf(s.region == soa.NoRegion) | cpu.OneIf(!(s.height > low)) | cpu.OneIf(s.rank() == lowest[s.region]))
		at, s.previous, last, count = s.previous, last, last^(last^at)&-matters, count+matters
	}
	if count < v.count {
		pair.limitGap(low)
	}
	v.last, v.count = last, count
}

// rank orders sightings by height, and then by child.
func (s *sighting) rank() uint64 {
	return uint64(ordered(s.height))<<32 | uint64(uint32(s.child))
}
