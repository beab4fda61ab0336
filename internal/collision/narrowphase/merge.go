package narrowphase

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/skerry-physics/skerry/internal/cpu"
	"github.com/skerry-physics/skerry/internal/geometry/collider"
	"github.com/skerry-physics/skerry/internal/geometry/math32"
	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/internal/world/state"
)

// The lowest piece of a pair leads a group, and lends it its normal. The pieces that have the same surface and may take
// that normal join it, and the rest form further groups in the same way.
//
// Under a normal that is wrong by θ, sliding by d makes a separation wrong by θ·d, and a force leans by θ. So a piece that
// touches may turn only by a small share of its angle of friction. One that stays a height h clear bears no force, and
// may turn as long as θ·d is well below h.
//
// Around a peak under a flat face, most triangles have had the face's normal ruled out and have their own, all different.
// Such a piece may also join a group that has the normal that it was denied, and counts as a margin higher in choosing the leader.
const (
	frictionShare = 0.1
	leastTurn     = 2e-3 // rad, which rounding can give
	mostTurn      = 0.05 // rad, for a piece that touches
	rollingTurn   = 0.01 // rad, for one that rolls: it would rock in a hollow of which it felt one side at a time
	clearShare    = 0.5
	mostClearTurn = 0.35 // rad

	// mostGroups bounds the work. The pieces that are left then are a contact each.
	mostGroups = 32
)

// patch is a merged manifold.
type patch struct {
	normal, advance      math32.Vec3
	margin, size, radius float32
	count                int32
	points               [4]state.Point
	source               state.Source
	partA, partB         int32 // of its first point, as in state.Link
	surface              Surface
}

func (p *patch) children() children { return children{p.source.ChildA[0], p.source.ChildB[0]} }

// member is a piece with points.
type member struct {
	rank    float32 // its height, and more if its normal was ruled out
	height  float32
	key     uint64 // its children
	tie     uint32 // from those, to settle every tie
	piece   int32
	surface int32 // in the list of those of the pair
}

// tieOf returns a member's key in 32 bits, such that the lower children give the larger number. The part takes those that
// the triangle is least likely to need.
func tieOf(part, child int32) uint32 { return ^(bits.RotateLeft32(uint32(part), -6) ^ uint32(child)) }

// lowestOf returns the place of the member of the least rank.
func lowestOf(members []member) int {
	var lowest choice
	for i := range members {
		lowest = lowest.or(uint64(^ordered(members[i].rank))<<32|uint64(members[i].tie), i)
	}
	return lowest.index
}

type mergeScratch struct {
	members, group []member
	mixes          []Surface
	spots          []spot
}

// mergePairs adds an outcome for each pair of some probes, whose pieces have been found.
func (n *Narrowphase) mergePairs(w *worker, slot int32, firstProbe, endProbe int) {
	next := 0
	for probe := firstProbe; probe < endProbe; {
		index, body := w.probed[probe].pair, &w.probes[probe]
		for probe < endProbe && w.probed[probe].pair == index {
			probe++
		}
		first := next
		for next < len(w.meetings) && int(w.meetings[next].probe) < probe {
			next++
		}
		pair, o := &w.batch[index], added(&w.outcomes)
		o.pair, o.slot, o.pose.Position, o.pose.Rotation = pair.id, slot, body.BodyAt, body.BodyTurns
		o.patches.first, o.margin, o.pressed, o.senses = int32(len(w.patches)), pair.shapeB.Extent.Margin, false, false
		if first < next {
			o.senses = n.senses(pair.link)
			o.pressed = n.listMembers(w, pair, first, next)
			w.mergeMembers(pair, body)
		}
		o.patches.end, o.gap = int32(len(w.patches)), pair.gap
		w.lacking += n.lacks(pair.link, o.patches.end-o.patches.first)
	}
}

// listMembers lists those of a pair's pieces that are to be merged, and reports whether one is pressed deep into A.
func (n *Narrowphase) listMembers(w *worker, pair *batched, first, end int) (pressed bool) {
	link, partsA := pair.link, pair.shapeA.Shape.Parts
	varies := n.Hooks.Modify != nil || pair.shapeA.Patchy || pair.shapeB.Patchy
	if w.mixes = w.mixes[:0]; !varies {
		a, b := n.Bodies.At(link.A), n.Bodies.At(link.B)
		added(&w.mixes).mix(a, b, &a.Material, &b.Material)
	}
	members, count := soa.Resized(w.members, end-first), 0
	for i := first; i < end; i++ {
		piece, m := &w.pieces[i], w.meetings[i]
		if piece.Count == 0 {
			w.keepClear(m.probe, piece.Height)
			continue
		}
		probed := &w.probed[m.probe]
		share := float32(state.ReuseShare)
		if curved(probed.kind) || int(m.childA) < len(partsA) && (curved(partsA[m.childA].Kind) || partsA[m.childA].Radius > 0) {
			share = state.RollingReuseShare
		}
		if piece.Advance != (math32.Vec3{}) {
			share = 0
		}
		pair.limitGap(float32(share * piece.Margin))
		if pressed = pressed || piece.Depth > state.PressedShare; varies {
			surface, keep := n.surfaceOf(pair, children{m.childA, probed.child}, piece)
			if !keep {
				continue
			}
			if len(w.mixes) == 0 || surface != w.mixes[len(w.mixes)-1] {
				w.mixes = append(w.mixes, surface)
			}
		}
		listed := &members[count]
		listed.rank, listed.height = piece.Height+float32(piece.Margin*float32(cpu.OneIf(piece.RuledOut.Dot(piece.RuledOut) > 0))), piece.Height
		listed.key, listed.tie, listed.piece, listed.surface = uint64(probed.child)<<32|uint64(m.childA), tieOf(probed.child, m.childA), int32(i), int32(len(w.mixes)-1)
		count++
	}
	w.members = members[:count]
	if pressed = pressed && n.Bodies.At(link.A).Type != state.Dynamic && !n.senses(link); pressed {
		pair.gap = 0 // so that the next tick looks again
	}
	return pressed
}

func curved(kind collider.Kind) bool {
	return kind == collider.Cylinder || kind == collider.Cone || kind == collider.Custom
}

// surfaceOf returns the surface of a piece and whether it is kept. The user's callback sees each piece before any is
// merged, and has to be asked again in the next tick.
func (n *Narrowphase) surfaceOf(pair *batched, which children, piece *soa.Piece) (surface Surface, keep bool) {
	link := pair.link
	surface = n.surface(link.A, link.B, which.a, which.b)
	if n.Hooks.Modify == nil || n.senses(link) {
		return surface, true
	}
	pair.gap = 0
	rotation := n.Motion.At(link.A).Rotation
	points := Points{Normal: rotation.Rotate(piece.Normal), Count: int(piece.Count)}
	for i, point := range piece.Points[:piece.Count] {
		points.Arms[i], points.Separations[i] = rotation.Rotate(point.Core.AddScaled(piece.Normal, -piece.Radius)), point.Separation
	}
	return n.Hooks.Modify(ChildPair{link.A, link.B, which.a, which.b, points}, surface)
}

// mergeMembers adds the patches of a pair, given any of its probes.
func (w *worker) mergeMembers(pair *batched, body *soa.Probe) {
	rest := w.members
	for groups := 0; len(rest) > 1 && groups < mostGroups; groups++ {
		lowest := lowestOf(rest)
		rest[0], rest[lowest] = rest[lowest], rest[0]
		rest = w.gather(rest)
		if w.addPatch(pair, w.group, body) {
			pair.limitGap(float32(thinnedReuseShare * w.pieces[w.group[0].piece].Margin))
		}
	}
	if len(rest) > 1 {
		slices.SortFunc(rest, func(a, b member) int { return cmp.Compare(a.key, b.key) })
	}
	for i := range rest {
		w.addPatch(pair, rest[i:i+1], body)
	}
}

// thinnedReuseShare takes the place of state.ReuseShare where points within the margin have been left out.
const thinnedReuseShare = 0.15

// gather makes a group of the first member and those that may join it, and returns the others.
func (w *worker) gather(members []member) (rest []member) {
	leader := members[0]
	piece, probe, surface := &w.pieces[leader.piece], w.meetings[leader.piece].probe, &w.mixes[leader.surface]
	turn := float32(mostTurn)
	if piece.Radius > 0 || curved(w.probed[probe].kind) {
		turn = rollingTurn
	}
	turn = math32.Clamp(float32(frictionShare*surface.Friction), leastTurn, turn)
	slide := w.probes[probe].Travel.Len() + w.probes[probe].Swing + piece.Margin
	perHeight := clearShare / slide

	group, joined, left := soa.Resized(w.group, len(members)+1), 1, 0
	group[0] = leader
	// Who joins is as good as random, so each member is written to both lists, and one of them moves on.
	fits := func(m *member, normal math32.Vec3) int {
		if m.surface != leader.surface && w.mixes[m.surface] != *surface || w.pieces[m.piece].Radius != piece.Radius {
			return 0
		}
		allowed, by := min(turn+float32(perHeight*max(m.height, 0)), mostClearTurn), normal.Sub(piece.Normal)
		return cpu.OneIf(by.Dot(by) <= allowed*allowed)
	}
	for i := 1; i < len(members); i++ {
		joins := fits(&members[i], w.pieces[members[i].piece].Normal)
		group[joined], members[left] = members[i], members[i]
		joined, left = joined+joins, left+1-joins
	}
	if members, w.group = members[:left], group[:joined]; left == 0 {
		return members
	}

	// A normal that was denied counts only for a piece that reaches no deeper than the group does, or it would be the very
	// bump that was ruled out. Along a normal that is 45° off, an overlap is up to half as deep again.
	const steepest, rounding = 0.7, 1e-4
	deepest := piece.Depth
	for i := range w.group {
		deepest = max(deepest, w.pieces[group[i].piece].Depth)
	}
	deepest, left = max(deepest, float32(1.5*deepest))+rounding, 0
	for i := range members {
		other := &w.pieces[members[i].piece]
		joins := fits(&members[i], other.RuledOut) & cpu.OneIf(other.Depth <= deepest) & cpu.OneIf(other.Normal.Dot(piece.Normal) > steepest)
		group[joined], members[left] = members[i], members[i]
		joined, left = joined+joins, left+1-joins
	}
	w.group = group[:joined]
	return members[:left]
}

// addPatch adds the patch of a group, whose leader is first. It reports whether that has left points out.
func (w *worker) addPatch(pair *batched, group []member, body *soa.Probe) (thinned bool) {
	leader, p := &w.pieces[group[0].piece], added(&w.patches)
	p.normal, p.advance, p.margin, p.size, p.radius = leader.Normal, leader.Advance, leader.Margin, leader.Size, leader.Radius
	p.count, p.source = 0, state.Source{}
	p.surface = w.mixes[group[0].surface]
	intoB, height := body.BodyTurns.Inverse(), leader.Normal.Dot(body.BodyAt)
	add := func(m *member, index int32) {
		point := &w.pieces[m.piece].Points[index]
		p.points[p.count] = state.Point{Core: intoB.Rotate(point.Core), Offset: point.Separation - p.normal.Dot(point.Core) - height}
		p.source.ChildA[p.count], p.source.ChildB[p.count] = int32(uint32(m.key)), int32(m.key>>32)
		p.count++
	}
	if len(group) == 1 {
		for i := range leader.Count {
			add(&group[0], i)
		}
	} else {
		chosen, count := w.reduce(group)
		for _, s := range chosen[:count] {
			add(&group[s.member], s.point)
		}
		thinned = count < len(w.spots)
	}
	for i := p.count; i < 4; i++ {
		p.points[i] = state.Point{Core: p.points[0].Core, Offset: state.Absent}
	}
	p.partA, p.partB = pair.shapeA.Part(p.source.ChildA[0]), pair.shapeB.Part(p.source.ChildB[0])
	return thinned
}
