package solver

import (
	"cmp"
	"slices"

	"github.com/skerry-physics/skerry/internal/geometry/math32"
	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/internal/world/state"
	"github.com/skerry-physics/skerry/islands"
)

// A mimic ties the coordinate of one hinge or slider to that of another, wherever in their trees the two are.
//
//	C = qB − Ratio·qA − Offset = 0
//	J V = sB − Ratio·sA                s = S·(V − V′): a joint's speed, from its node's velocity and the parent's
//	K λ = −(J V + bias)                K = J M⁻¹ Jᵀ, where M⁻¹ is the trees' response with all that their joints do
//
// That is a row on three or four bodies, which no colour could hold, and a finger is too light to iterate it. So it is
// solved exactly, around each solve of the trees. A column of K is how J V changes when the trees are solved with one
// more impulse, so n mimics that share their trees take n + 1 such trials. They are rare, so this is plain Go.
//
// A mimic's own record is that of a gear without limits. It holds nothing, and keeps the two trees in one island.
type mimic struct {
	ends          [2]freedomAt // A's joint and B's
	ratio, offset float32
	group, order  int32
	joint         int32

	weight     float32 // the impulse of its trial
	slip, push float32 // J V + bias without any mimic's impulse; λ

	carried, total math32.Vec3 // N·s or N·m·s on B in the last solve, and in the tick before that
}

// freedomAt is where a hinge or slider lies in a pool.
type freedomAt struct {
	block, lane int32 // of its node, or state.None if there is not just one
	parent      int32 // the parent's node, as block·Width + lane, or state.None
	freedom     *soa.Freedom
	slides      bool
}

type mimics struct {
	list    []mimic // by group, and then by order
	groups  [][]mimic
	groupOf []int32 // by tree: a union-find, and then its group's lowest tree

	nodeOf  []int32     // by row: block·Width + lane
	jointOf []freedomAt // by row: the hinge or slider that has it as B
	matrix  []float64   // each group's K, by columns
	active  []int32     // by tree: its nodes' Active in the solve at hand
	pushed  []pushedNode

	iterated    []iteratedMimic
	coordinates []coordinate // by row
}

// pushedNode is a node's impulse from before a mimic added to it.
type pushedNode struct {
	node            int32
	linear, angular math32.Vec3
}

const (
	// mimicCompliance is added to K's diagonal as a share of each row's own response, for when both joints are held.
	mimicCompliance = 1e-5
	// mostLag is the m or rad that a mimic makes good in a tick.
	mostLag = 0.2
)

// findMimics lists the batch's mimics.
func (p *pool) findMimics() {
	m := &p.mimics
	if m.list, m.groups = m.list[:0], m.groups[:0]; p.batch.Blocks[state.GearJoint] == 0 {
		return
	}
	p.indexNodes()
	for _, run := range p.batch.Runs {
		for i := int32(0); i < run.Count && run.Rows == state.GearJoint; i++ {
			plan, lane := &p.batch.Plans[run.Plan+i/soa.Width], i%soa.Width
			extra, a, b := p.JointExtras.At(plan.ID[lane]), int(plan.A[lane]), int(plan.B[lane])
			if extra.Mesh == state.Mimic && min(a, b) >= 0 && max(a, b) < len(m.jointOf) && m.jointOf[a].block >= 0 && m.jointOf[b].block >= 0 {
				m.list = append(m.list, mimic{ends: [2]freedomAt{m.jointOf[a], m.jointOf[b]}, ratio: extra.Ratio, offset: extra.Offset, order: extra.Custom, joint: plan.ID[lane]})
			}
		}
	}
	p.groupMimics()
}

// indexNodes fills in nodeOf and jointOf.
func (p *pool) indexNodes() {
	m, trees, rows := &p.mimics, &p.batch.Trees, len(p.poses)
	m.nodeOf, m.jointOf = soa.Resized(m.nodeOf, rows), soa.Resized(m.jointOf, rows)
	for row := range m.jointOf {
		m.jointOf[row] = freedomAt{block: state.None}
	}
	for index, run := range trees.Runs { // parents come first
		for i := range run.Count {
			block, lane := run.Plan+i/soa.Width, i%soa.Width
			plan := &trees.Plans[block]
			m.nodeOf[plan.Row[lane]] = block*soa.Width + lane
			b := int(p.undoubled(plan.B[lane]))
			if !run.Rows.IsHinge() && run.Rows != state.SliderJoint || b < 0 || b >= rows {
				continue
			}
			at := freedomAt{block, lane, state.None, &p.oneFreedom[p.firstFreedom[index]+int(i/soa.Width)].Of[0], run.Rows == state.SliderJoint}
			if parent := plan.Parent[lane]; parent >= 0 {
				at.parent = m.nodeOf[parent]
			}
			if m.jointOf[b].freedom != nil {
				at.block = state.None
			}
			m.jointOf[b] = at
		}
	}
}

// undoubled returns the row of a double's body, and any other row as it is.
func (p *pool) undoubled(row int32) int32 {
	loops := p.batch.Trees.Loops
	if int(row) < islands.FirstRow+p.batch.Dynamic {
		return row
	}
	if double := slices.IndexFunc(loops, func(loop islands.Loop) bool { return loop.Double == row }); double >= 0 {
		return loops[double].Body
	}
	return row
}

func (p *pool) treeOf(at *freedomAt) int32 { return p.batch.Trees.Plans[at.block].Tree[at.lane] }

// leadOf returns the tree that stands for all those which mimics tie to the given one.
func (m *mimics) leadOf(tree int32) int32 {
	if len(m.list) == 0 {
		return tree
	}
	return m.groupOf[tree]
}

// groupMimics gathers those that act on each other through their trees.
func (p *pool) groupMimics() {
	m := &p.mimics
	m.groupOf, m.active = soa.Resized(m.groupOf, len(p.wanted)), soa.Resized(m.active, len(p.wanted))
	for tree := range m.groupOf {
		m.groupOf[tree] = int32(tree)
	}
	root := func(tree int32) int32 {
		for m.groupOf[tree] != tree {
			tree = m.groupOf[tree]
		}
		return tree
	}
	for i := range m.list {
		a, b := root(p.treeOf(&m.list[i].ends[0])), root(p.treeOf(&m.list[i].ends[1]))
		m.groupOf[max(a, b)] = min(a, b)
	}
	for tree, lower := range m.groupOf {
		m.groupOf[tree] = m.groupOf[lower]
	}
	for i := range m.list {
		m.list[i].group = m.groupOf[p.treeOf(&m.list[i].ends[0])]
	}
	slices.SortFunc(m.list, func(a, b mimic) int { return cmp.Or(cmp.Compare(a.group, b.group), cmp.Compare(a.order, b.order)) })
	size := 0
	for rest := m.list; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].group == rest[0].group {
			n++
		}
		m.groups, rest, size = append(m.groups, rest[:n]), rest[n:], size+n*n
	}
	m.matrix = soa.Resized(m.matrix, size)
}

// tallyMimics adds the last solve's impulses to the tick's.
func (p *pool) tallyMimics() {
	for i := range p.mimics.list {
		c := &p.mimics.list[i]
		c.total, c.carried = c.total.Add(c.carried), math32.Vec3{}
	}
}

func (p *pool) storeMimics() {
	p.tallyMimics()
	for i := range p.mimics.list {
		c := &p.mimics.list[i]
		p.storeReaction(c.joint, c.ends[1].slides, c.total, math32.Vec3{})
	}
}

// storeReaction keeps a mimic's: a force along B's slider, or a torque about its hinge. What lasts of either is the joint's Force,
// which the next tick starts from.
func (p *pool) storeReaction(slot int32, slides bool, lasting, blow math32.Vec3) {
	p.Joints.At(slot).Force = lasting.Scale(1 / p.Step.Dt)
	if extra := p.JointExtras.At(slot); slides {
		extra.Impulse = lasting.Add(blow)
	} else {
		extra.AngularImpulse = lasting.Add(blow)
	}
}
