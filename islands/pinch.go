package islands

import (
	"github.com/skerry-physics/skerry/internal/geometry/math32"
	"github.com/skerry-physics/skerry/internal/world/state"
)

// A leg that is jammed in a crevice, or between the bars of another chair, overlaps the sides by as much as it is too wide.
// Stiffer contacts only press harder, so their need runs ahead of any effort. Such forces between two bodies cancel each
// other, where those that bear a load add up to it.

const (
	// mostLeverage is how many times their sum the forces between two bodies count for at most, as in a wedge or at the root of
	// a cantilever.
	mostLeverage = 32
	// mostPinched is the most constraints of an island that is looked into. In a larger one, a few count for little in the mean.
	mostPinched = 256
)

// pinchedNeed returns the part of an island's needs.sum that no stiffness would meet.
func (s *Islands) pinchedNeed(edges []edge, stiffness float32) (sum int64) {
	for i := 0; i < len(edges) && len(edges) <= mostPinched; i++ {
		if e := &edges[i]; e.rows.IsContact() && s.Manifolds.At(e.id).Sinking > stiffness {
			sinking, scale := s.Manifolds.At(e.id).Sinking, needUnit/stiffness
			sum += unitsOf(sinking, scale) - unitsOf(sinking*s.bearingShare(edges, e.pair()), scale)
		}
	}
	return sum
}

// pair returns an edge's bodies, with one name for all that cannot give way.
func (e *edge) pair() [2]int32 {
	if e.fixedA || e.fixedB {
		return [2]int32{state.None, e.dynamicBody()}
	}
	return [2]int32{e.a, e.b}
}

// bearingShare returns the share of the forces between two bodies that a load accounts for.
func (s *Islands) bearingShare(edges []edge, pair [2]int32) float32 {
	var largest, all float32
	var net math32.Vec3
	for i := range edges {
		largest = math32.Max(largest, s.forceWithin(&edges[i], pair).Len())
	}
	if !(largest > 1e-15 && largest < 1e15) {
		return 1
	}
	const units = 1 << 14 // in the largest force; sums of whole numbers are exact, so their order does not matter
	whole := func(x float32) float32 { return float32(int32(x)) }
	for i := range edges {
		force := s.forceWithin(&edges[i], pair).Scale(units / largest)
		net, all = net.Add(math32.V(whole(force.X), whole(force.Y), whole(force.Z))), all+whole(force.Len())
	}
	return math32.Min(mostLeverage*net.Len()/all, 1)
}

// forceWithin returns that on a pair's second body, in N, if an edge is one of its contacts.
func (s *Islands) forceWithin(e *edge, pair [2]int32) math32.Vec3 {
	if e.pair() != pair || !e.rows.IsContact() {
		return math32.Vec3{}
	}
	m, a := s.Manifolds.At(e.id), s.Motion.At(e.a)
	normal := math32.FromRotationVector(a.Angular.Scale(-s.Step.Dt)).Rotate(a.Rotation.Rotate(m.Normal)) // as the solver had it
	force := m.Tangent.AddScaled(normal, m.Forces[0]+m.Forces[1]+m.Forces[2]+m.Forces[3])
	if e.fixedB {
		return force.Neg()
	}
	return force
}
