package islands

import (
	"cmp"
	"math"
	"slices"

	"github.com/skerry-physics/skerry/internal/cpu"
	"github.com/skerry-physics/skerry/internal/geometry/math32"
	"github.com/skerry-physics/skerry/internal/world/state"
)

// A mechanism is the dynamic bodies that rigid joints and gears connect. Its joints are either all iterated, or solved exactly
// along a spanning forest (kernels/dynamics/tree.go) and the few loops that the rest close (solver/loops.go). The choice and
// the forest follow from the records of its joints and bodies alone, and are made again when one of those is edited.

const (
	// Loops cost the cube of their number. A mechanism may have fewLoops, or up to mostLoops if it has jointsPerLoop
	// joints for each or would iterate badly. With more it is a net.
	fewLoops, mostLoops = 8, 16
	jointsPerLoop       = 3
	// mostBurden is the most that a loose mechanism may weigh, as a multiple of the mass that one of its joints feels.
	// Iterated joints give way by about g·burden/Ω², which is then 2 cm if it all hangs from its lightest part.
	mostBurden = 256
	// mostUneven is the same for the heaviest body alone. A net of like bodies has about 10.
	mostUneven = 64
	// longestLimb is the most bodies that a loose mechanism may have for each of its ends, or in all if it has only two. A longer
	// chain whips, and would open.
	longestLimb = 4
	// mostSmall is the most bodies of a loose mechanism on which the passes converge well enough for stiffer joints.
	mostSmall = 16
	// deepest is the most joints from a root to a leaf. Each depth takes a block of memory and a turn of the solver.
	deepest = 1024
)

// branch is a body's place in a tree. Bodies are named by their slots.
type branch struct {
	inTree, calmed   bool
	locked           bool     // it is dynamic, and has a locked axis
	steady           bool     // as its batch has laid it out
	whipped          bool     // its mechanism would be loose but for that
	loose, long      bool     // its mechanism is iterated and has no loops; and is not small
	size             Iterated // of the joints of a mechanism with loops that is iterated, counted from Net
	joint            int32    // to its parent, or zero for a root that hangs from nothing
	root, depth      int32    // trees that loops or gears connect count as one, and name the same root
	firstChild, next int32    // or zero
	totalMass        float32  // kg of the mechanism
}

type mechanisms struct {
	branches []branch // by body, once the world has had a joint
	loopOf   []uint8  // by joint: the number, from 1, of the loop or gear that it is in a mechanism that is solved exactly
	doubtful []int32  // bodies whose mechanisms are to be planned again

	planned                        state.Set
	flooded, members, rigid, gears []int32
	byWeight                       []int32 // the members, heaviest first
	was                            []branch
	partOf                         []int32 // by body: a union-find of its own
	chosen                         state.Set
}

// Reconsider has a body's mechanism planned again, after a change to the records of its bodies or joints.
func (s *Islands) Reconsider(body int32) { s.doubtful = append(s.doubtful, body) }

// planMechanisms plans those in doubt, and invalidates the batches for which that changes anything.
func (s *Islands) planMechanisms() {
	jointed := len(s.branches) > 0
	for _, id := range s.joints {
		link := s.JointLinks.At(id)
		s.doubtful, jointed = append(s.doubtful, link.Bodies[:]...), jointed || link.Rows != state.NoRows
	}
	if !jointed {
		s.doubtful = s.doubtful[:0]
		return
	}
	s.loopOf = state.Extended(s.loopOf, len(*s.JointLinks))
	if s.branches = state.Extended(s.branches, len(s.BatchOf)); len(s.doubtful) == 0 {
		return
	}
	s.partOf = state.Extended(s.partOf, len(s.BatchOf))
	s.planned.Grow(len(s.BatchOf))
	s.chosen.Grow(len(*s.JointLinks))
	for _, body := range s.doubtful {
		if int(body) >= len(*s.Bodies) {
			s.branches[body] = branch{}
		} else if !s.planned.Has(body) {
			s.plan(body)
		}
	}
	for _, body := range s.flooded {
		s.planned.Remove(body)
	}
	s.doubtful, s.flooded = s.doubtful[:0], s.flooded[:0]
}

func (s *Islands) plan(first int32) {
	s.flood(first)
	s.was = s.was[:0]
	for _, body := range s.members {
		s.was, s.branches[body] = append(s.was, s.branches[body]), branch{}
	}
	looped := s.forgetLoops()
	switch method, mass := s.chooseMethod(); method {
	case loose:
		for _, body := range s.members {
			s.branches[body] = branch{loose: true, long: len(s.members) > mostSmall}
		}
	case iterated, calmed:
		size := s.sizeOfNet()
		for _, body := range s.members {
			s.branches[body] = branch{size: size, calmed: method == calmed, locked: s.Bodies.At(body).Type == state.Dynamic && !s.fitsTree(body)}
		}
	case exact, whipped:
		loops := s.span()
		linked := loops > 0 || len(s.gears) > 0
		s.grow(mass, linked)
		s.meshGears(loops)
		looped = looped || linked
		for _, body := range s.members {
			s.branches[body].whipped = method == whipped
		}
	}
	for i, body := range s.members {
		if s.branches[body].steady = s.was[i].steady; s.branches[body] != s.was[i] || looped {
			s.invalidate(body)
		}
	}
}

// forgetLoops clears loopOf at the mechanism's bodies, and reports whether that changed it.
func (s *Islands) forgetLoops() (had bool) {
	for _, body := range s.members {
		if s.Bodies.At(body).Type != state.Dynamic {
			continue
		}
		for joint := range s.JointsOf(body) {
			had, s.loopOf[joint] = had || s.loopOf[joint] != 0, 0
		}
	}
	return had
}

// fitsTree reports whether a body can be a node: one with a locked axis has no finite inertia.
func (s *Islands) fitsTree(body int32) bool {
	b, m := s.Bodies.At(body), s.Mass.At(body)
	return b.Type == state.Dynamic && b.Flags&state.Disabled == 0 && m.InvMass.X > 0 && m.InvMass == math32.Splat(m.InvMass.X) &&
		m.TurnFactor == math32.Splat(1) && min(m.InvInertia.X, m.InvInertia.Y, m.InvInertia.Z) > 0
}

// isAnchor reports whether a tree can hang from a body.
func (s *Islands) isAnchor(body int32) bool {
	b := s.Bodies.At(body)
	return b.Type != state.Dynamic && b.Flags&state.Disabled == 0
}

// isRigid reports whether a joint can be part of a tree.
func (s *Islands) isRigid(joint int32) bool {
	switch rows := s.JointLinks.At(joint).Rows; {
	case !rows.IsGeneral():
		return rows != state.ActionSupport
	case rows == state.GearJoint, rows == state.CustomJoint:
		return false
	case rows == state.BallJoint: // a freedom has room for one motor, which a rotation servo takes
		if twist := s.JointExtras.At(joint).Axes[5]; twist != state.None && s.JointAxes.At(twist).MaxForce > 0 {
			return false
		}
	}
	return s.JointExtras.At(joint).Softness.Form == state.NoSoftness
}

// flood lists the bodies and joints of a mechanism. The bodies are in the order of their numbers.
func (s *Islands) flood(first int32) {
	s.members, s.rigid, s.gears = append(s.members[:0], first), s.rigid[:0], s.gears[:0]
	s.planned.Add(first)
	for i := 0; i < len(s.members) && s.fitsTree(first); i++ {
		body := s.members[i]
		for joint, other := range s.JointsOf(body) {
			fits := s.fitsTree(other)
			list := &s.rigid
			if fits && s.joinsTrees(joint) {
				list = &s.gears
			} else if !s.isRigid(joint) || !fits && !s.isAnchor(other) {
				continue
			}
			if !fits || body < other {
				*list = append(*list, joint)
			}
			if fits && !s.planned.Has(other) {
				s.planned.Add(other)
				s.members = append(s.members, other)
			}
		}
	}
	s.SortByNumber(s.members)
	s.flooded = append(s.flooded, s.members...)
}

// method is how a mechanism's joints are solved.
type method uint8

const (
	iterated method = iota
	loose           // iterated, and without loops
	calmed          // iterated, as springs that are soft enough to stay stable where that does not converge
	exact
	whipped // exact for now, and otherwise loose
)

// chooseMethod also returns the mechanism's mass. Iterating is cheaper, and is enough for one that only tumbles about and
// has no part that is light for the rest, such as a ragdoll.
func (s *Islands) chooseMethod() (_ method, mass float32) {
	if len(s.rigid) == 0 {
		return iterated, 0
	}
	anchored, driven, mobility := false, len(s.gears) > 0, float32(0)
	for _, joint := range s.rigid {
		link, j := s.JointLinks.At(joint), s.Joints.At(joint)
		anchored = anchored || s.isAnchor(link.Bodies[0]) || s.isAnchor(link.Bodies[1])
		driven = driven || link.Rows.IsGeneral() && link.Rows != state.ConeTwistJoint
		mobility = max(mobility, s.mobilityAt(link.Bodies[0], j.AnchorA)+s.mobilityAt(link.Bodies[1], j.AnchorB))
	}
	var heaviest float32
	ends := 0
	for _, body := range s.members {
		own := 1 / s.Mass.At(body).InvMass.X
		mass, heaviest = mass+own, max(heaviest, own)
		joints := 0
		for joint := range s.JointsOf(body) {
			driven = driven || s.isMimic(joint)
			joints += cpu.OneIf(s.JointLinks.At(joint).Rows.IsJoint() && s.isRigid(joint))
		}
		ends += cpu.OneIf(joints == 1)
	}
	loops, uneven := len(s.rigid)-len(s.members), heaviest*mobility > mostUneven
	if !anchored {
		loops++ // or more, if only gears connect some of its parts
	}
	switch hard := uneven || loops > 2*len(s.members); {
	case loops > mostLoops && hard:
		return calmed, mass
	case loops > mostLoops || loops > max(fewLoops, len(s.rigid)/jointsPerLoop) && !hard:
		return iterated, mass
	case anchored || driven || mass*mobility > mostBurden || loops > 0 || len(s.members) > longestLimb*ends || ends == 2 && len(s.members) > longestLimb:
		return exact, mass
	case slices.ContainsFunc(s.rigid, func(joint int32) bool { return s.JointLinks.At(joint).Unrest > 0 }):
		return whipped, mass
	}
	return loose, mass
}

// sizeOfNet measures the mechanism's mean joint by its levers.
func (s *Islands) sizeOfNet() (size Iterated) {
	const largest = 16
	var levers int64 // µm, so that the order of the joints does not matter
	for _, joint := range s.rigid {
		for side, anchor := range [2]math32.Vec3{s.Joints.At(joint).AnchorA, s.Joints.At(joint).AnchorB} {
			if body := s.JointLinks.At(joint).Bodies[side]; !s.isAnchor(body) {
				levers += int64(min(anchor.Len(), 1e4) * 1e6)
			}
		}
	}
	for size < largest && float64(levers) > math.Sqrt2*1e6*(Net+size).Size()*float64(len(s.rigid)) {
		size++
	}
	return size
}

// mobilityAt returns about the most m/s that a point of a body gains from 1 N·s. Turning moves it in two directions, and
// this takes their mean.
func (s *Islands) mobilityAt(body int32, point math32.Vec3) float32 {
	m := s.Mass.At(body)
	r := m.Axes.Unrotate(point)
	r = r.Mul(r)
	return m.InvMass.X + float32(math32.V(r.Y+r.Z, r.Z+r.X, r.X+r.Y).Dot(m.InvInertia)/2)
}

// span chooses the joints of the forest, by Kruskal's algorithm with all anchors as one body. The rest close loops, and it
// returns their number. They are of the simplest kinds, and of those the ones between the heaviest bodies.
func (s *Islands) span() (loops uint8) {
	lightness := func(joint int32) (most float32) {
		for _, body := range s.JointLinks.At(joint).Bodies {
			if !s.isAnchor(body) {
				most = max(most, s.Mass.At(body).InvMass.X)
			}
		}
		return most
	}
	slices.SortFunc(s.rigid, func(a, b int32) int {
		return cmp.Or(cmp.Compare(s.JointLinks.At(b).Rows, s.JointLinks.At(a).Rows), cmp.Compare(lightness(b), lightness(a)), cmp.Compare(a, b))
	})
	parts := forest(s.partOf)
	parts[state.Ground] = state.Ground
	for _, body := range s.members {
		parts[body] = body
	}
	for _, joint := range s.rigid {
		ends := s.JointLinks.At(joint).Bodies
		for side, body := range ends {
			if s.isAnchor(body) {
				ends[side] = state.Ground
			}
		}
		if parts.find(ends[0]) != parts.find(ends[1]) {
			parts.unite(ends[0], ends[1])
			s.chosen.Add(joint)
		} else if loops < mostLoops {
			loops++
			s.loopOf[joint] = loops
		}
	}
	return loops
}

// grow gives every body its branch. Trees start from the anchors or, where there are none, from the heaviest body.
func (s *Islands) grow(mass float32, looped bool) {
	first := len(s.flooded)
	enter := func(body, joint, root, depth int32) {
		if s.flooded = append(s.flooded, body); looped {
			root = s.flooded[first]
		}
		s.branches[body] = branch{inTree: true, joint: joint, root: root, depth: depth, totalMass: mass}
	}
	for _, joint := range s.rigid {
		for side, body := range s.JointLinks.At(joint).Bodies {
			if other := s.JointLinks.At(joint).Bodies[1-side]; s.chosen.Has(joint) && s.isAnchor(other) {
				s.chosen.Remove(joint)
				enter(body, joint, body, 0)
			}
		}
	}
	var unreached []int32
	for i := first; i < first+len(s.members); i++ {
		if i == len(s.flooded) { // all that is left floats
			if unreached == nil {
				s.byWeight = append(s.byWeight[:0], s.members...)
				unreached = s.byWeight
				slices.SortStableFunc(unreached, func(a, b int32) int { return cmp.Compare(s.Mass.At(a).InvMass.X, s.Mass.At(b).InvMass.X) })
			}
			for s.branches[unreached[0]].inTree {
				unreached = unreached[1:]
			}
			enter(unreached[0], 0, unreached[0], 0)
		}
		parent := &s.branches[s.flooded[i]]
		for joint, child := range s.JointsOf(s.flooded[i]) {
			if !s.chosen.Has(joint) {
				continue
			}
			if s.chosen.Remove(joint); parent.depth == deepest {
				enter(child, 0, child, 0)
				continue
			}
			enter(child, joint, parent.root, parent.depth+1)
			s.branches[child].next, parent.firstChild = parent.firstChild, child
		}
	}
}

// kindOfIterated returns what a joint or a support adds to its island's Work.Iterated.
func (s *Islands) kindOfIterated(e *edge) Iterated {
	switch {
	case e.inTree || !e.rows.IsJoint():
		return Small
	case e.rows == state.GearJoint || e.rows == state.CustomJoint:
		return Plain
	case !s.branches[e.a].loose || !s.branches[e.b].loose || !s.isRigid(e.id):
		return Net + max(s.branches[e.a].size, s.branches[e.b].size)
	case s.branches[e.a].long:
		return Plain
	}
	return Small
}
