package narrowphase

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/skerry-physics/skerry/internal/cpu"
	"github.com/skerry-physics/skerry/internal/geometry/collider"
	"github.com/skerry-physics/skerry/internal/geometry/math32"
	"github.com/skerry-physics/skerry/internal/world/catalog"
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

// groupsAtOnce is the length of a queue of groups.
const groupsAtOnce = 64

// groupQueue holds groups of like size, so that lanes do not wait for each other.
type groupQueue struct {
	blocks [groupsAtOnce / soa.Width]soa.Group
	count  uint
}

type mergeScratch struct {
	members []int32   // the pieces of a pair that have points, and no group yet
	mixes   []Surface // the pair's surfaces
	mixOf   []int32   // beside pieces, if there are several of those
	groups  *[4]groupQueue
}

// mergePairs adds an outcome for each of some pairs, whose pieces have been found.
func (n *Narrowphase) mergePairs(w *worker, slot int32, pairs []batched) {
	for i := range pairs {
		pair, o := &pairs[i], added(&w.outcomes)
		body := &w.probes[pair.probes.first]
		o.pair, o.slot, o.pose.Position, o.pose.Rotation = pair.id, slot, body.BodyAt, body.BodyTurns
		o.patches.first, o.margin, o.pressed, o.senses, o.shapeA = int32(len(w.patches)), pair.shapeB.Extent.Margin, false, false, 0
		if pressed := w.listMembers(pair); len(w.members) > 0 {
			a, b := n.Bodies.At(pair.link.A), n.Bodies.At(pair.link.B)
			o.shapeA, o.firstPartB = a.Shape, pair.shapeB.Part(0)
			o.senses = (a.Flags|b.Flags)&state.Sensor != 0
			if o.pressed = pressed && a.Type != state.Dynamic && !o.senses; o.pressed {
				pair.gap = 0 // so that the next tick looks again
			}
			if w.mixes = w.mixes[:0]; n.Hooks.Modify != nil || pair.shapeA.Patchy || pair.shapeB.Patchy {
				n.mixMembers(w, pair)
			} else {
				added(&w.mixes).mix(a, b, &a.Material, &b.Material)
			}
			n.groupMembers(w, pair)
			w.lacking += max(int32(len(w.patches))-o.patches.first-int32(cpu.OneIf(pair.link.Next != state.None)), 0)
		}
		o.patches.end, o.gap = int32(len(w.patches)), pair.gap
	}
	for i := range w.groups {
		n.mergeGroups(w, &w.groups[i])
	}
}

// listMembers lists those of a pair's pieces that have points, and reports whether one is pressed deep into A.
func (w *worker) listMembers(pair *batched) (pressed bool) {
	first, pieces := pair.meetings.first, w.pieces[pair.meetings.first:pair.meetings.end]
	members, count, gap, depth := soa.Resized(w.members, len(pieces)), 0, math.Float32bits(pair.gap), int32(0)
	for i := range pieces {
		piece := &pieces[i]
		members[count] = first + int32(i)
		count += cpu.OneIf(piece.Count > 0)
		gap, depth = min(gap, math.Float32bits(piece.Gap)), max(depth, int32(math.Float32bits(piece.Depth)))
	}
	w.members, pair.gap = members[:count], math.Float32frombits(gap)
	return math.Float32frombits(uint32(depth)) > state.PressedShare
}

// mixMembers gives each member a surface of its own, and leaves out those that the user drops.
func (n *Narrowphase) mixMembers(w *worker, pair *batched) {
	members := w.members[:0]
	w.mixOf = soa.Resized(w.mixOf, len(w.pieces))
	for _, index := range w.members {
		surface, keep := n.surfaceOf(pair, &w.pieces[index])
		if !keep {
			continue
		}
		if len(w.mixes) == 0 || surface != w.mixes[len(w.mixes)-1] {
			w.mixes = append(w.mixes, surface)
		}
		members, w.mixOf[index] = append(members, index), int32(len(w.mixes)-1)
	}
	w.members = members
}

// mixAt returns the surface of a member.
func (w *worker) mixAt(index int32) *Surface {
	if len(w.mixes) > 1 {
		return &w.mixes[w.mixOf[index]]
	}
	return &w.mixes[0]
}

func curved(kind collider.Kind) bool {
	return kind == collider.Cylinder || kind == collider.Cone || kind == collider.Custom
}

// surfaceOf returns the surface of a piece and whether it is kept. The user's callback sees each piece before any is
// merged, and has to be asked again in the next tick.
func (n *Narrowphase) surfaceOf(pair *batched, piece *soa.Piece) (surface Surface, keep bool) {
	link := pair.link
	surface = n.surface(link.A, link.B, piece.ChildA, piece.ChildB)
	if n.Hooks.Modify == nil || n.senses(link) {
		return surface, true
	}
	pair.gap = 0
	rotation := n.Motion.At(link.A).Rotation
	points := Points{Normal: rotation.Rotate(piece.Normal), Count: int(piece.Count)}
	for i, point := range piece.Points[:piece.Count] {
		points.Arms[i], points.Separations[i] = rotation.Rotate(point.Core.AddScaled(piece.Normal, -piece.Radius)), point.Separation
	}
	return n.Hooks.Modify(ChildPair{link.A, link.B, piece.ChildA, piece.ChildB, points}, surface)
}

// groupMembers adds a patch for each group of a pair's members.
func (n *Narrowphase) groupMembers(w *worker, pair *batched) {
	rest := w.members
	for groups := 0; len(rest) > 1 && groups < mostGroups; groups++ {
		leader := lowestOf(rest, w.pieces)
		left := n.gather(w, leader, rest)
		n.addPatch(w, pair, leader, len(rest)-len(left))
		rest = left
	}
	if len(rest) > 1 {
		w.sortByChildren(rest)
	}
	for _, index := range rest {
		w.pieces[index].Next = state.None
		n.addPatch(w, pair, index, 1)
	}
}

func (w *worker) sortByChildren(members []int32) {
	slices.SortFunc(members, func(a, b int32) int {
		return int(cmp.Or(w.pieces[a].ChildB-w.pieces[b].ChildB, w.pieces[a].ChildA-w.pieces[b].ChildA))
	})
}

// lowestOf returns the member of the least rank. The child of A settles a tie, so that the order in which a tree gives
// those changes nothing. Which it is is as good as random, so it takes no branch on that.
func lowestOf(members []int32, pieces []soa.Piece) (lowest int32) {
	least := int64(math.MaxInt64)
	for _, index := range members {
		key := int64(pieces[index].Rank)<<32 | int64(uint32(pieces[index].ChildA))
		lowest ^= (lowest ^ index) & -int32(cpu.OneIf(key < least))
		least = min(least, key)
	}
	return lowest
}

// tolerance says which normals may be replaced by that of a leader.
type tolerance struct {
	normal          math32.Vec3
	turn, perHeight float32 // rad, and rad for each m that a piece stays clear
}

func (t *tolerance) allows(normal *math32.Vec3, height float32) int {
	allowed := smaller(t.turn+float32(t.perHeight*larger(height, 0)), mostClearTurn)
	x, y, z := normal.X-t.normal.X, normal.Y-t.normal.Y, normal.Z-t.normal.Z
	return cpu.OneIf(float32(x*x)+float32(y*y)+float32(z*z) <= allowed*allowed)
}

// gather links to a leader the members that may join it, and returns the others in their order.
func (n *Narrowphase) gather(w *worker, leader int32, members []int32) (rest []int32) {
	pieces, surface := w.pieces, w.mixAt(leader)
	own, probe := &pieces[leader], &w.probes[w.meetings[leader].Probe]
	t := tolerance{own.Normal, mostTurn, clearShare / (probe.Travel.Len() + probe.Swing + catalog.Margin(own.Size))}
	if own.Radius > 0 || curved(collider.Kind(n.Shapes.Parts[probe.Part].Kind)) {
		t.turn = rollingTurn
	}
	t.turn = math32.Clamp(float32(frictionShare*surface.Friction), leastTurn, t.turn)
	alike := func(index int32) bool {
		return pieces[index].Radius == own.Radius && (len(w.mixes) == 1 || *w.mixAt(index) == *surface)
	}

	// Who joins is as good as random, so each member is put on both lists, and one of them moves on.
	last, left, denied := int32(state.None), 0, int32(0)
	for _, index := range members {
		piece, joins := &pieces[index], 0
		if alike(index) {
			joins = t.allows(&piece.Normal, piece.Height)
		}
		other := cpu.OneIf(index != leader)
		piece.Next, members[left] = last, index
		last, left, denied = last^(last^index)&-int32(joins&other), left+other&^joins, denied|piece.Denied&^int32(joins)
	}
	if own.Next, members = last, members[:left]; denied == 0 {
		return members
	}

	// A normal that was denied counts only for a piece that reaches no deeper than the group does, or it would be the very
	// bump that was ruled out. Along a normal that is 45° off, an overlap is up to half as deep again.
	const steepest, rounding = 0.7, 1e-4
	deepest := own.Depth
	for at := last; at != state.None; at = pieces[at].Next {
		deepest = math32.Max(deepest, pieces[at].Depth)
	}
	deepest, rest = math32.Max(deepest, float32(1.5*deepest))+rounding, members[:0]
	for _, index := range members {
		if piece := &pieces[index]; piece.Denied&int32(t.allows(&piece.RuledOut, piece.Height)) != 0 && piece.Depth <= deepest && piece.Normal.Dot(own.Normal) > steepest && alike(index) {
			piece.Next, own.Next = own.Next, index
		} else {
			rest = append(rest, index)
		}
	}
	return rest
}

// addPatch adds the patch of a group with so many members, and queues it for the kernel that fills in its points.
func (n *Narrowphase) addPatch(w *worker, pair *batched, leader int32, size int) {
	p, surface := added(&w.patches), w.mixAt(leader)
	p.Friction, p.Restitution, p.Sinking, p.Buckling = surface.Friction, surface.Restitution, 0, 0
	p.Forces, p.Tangent, p.Twist, p.Anchor, p.Depth = [4]float32{}, math32.Vec3{}, 0, math32.Vec3{}, 0
	if n.Uses.Extras {
		w.extras = append(w.extras, surface.extra())
	}
	q := &w.groups[min(bits.Len(uint(size-1)), len(w.groups)-1)]
	block, lane := &q.blocks[q.count%groupsAtOnce/soa.Width], q.count%soa.Width
	block.Leader[lane], block.Probe[lane], block.Merged[lane] = leader, pair.probes.first, int32(len(w.patches)-1)
	if q.count++; q.count == groupsAtOnce {
		n.mergeGroups(w, q)
	}
}

func (n *Narrowphase) mergeGroups(w *worker, q *groupQueue) {
	if q.count > 0 {
		n.Backend.MergePieces(int(q.count), q.blocks[:], w.pieces, w.probes, w.patches)
		q.count = 0
	}
}
