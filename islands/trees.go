package islands

import (
	"cmp"
	"slices"

	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/internal/world/state"
)

// Trees is the nodes of a batch, laid out depth by depth. Those of one depth and kind share the lanes, whichever trees
// they belong to.
type Trees struct {
	Plans   []soa.TreePlan
	Runs    []Run   // their Rows is NoRows for roots that hang from nothing, and their Block is unused
	Depths  []int32 // where each starts in Runs, and then where the last ends
	Touched []bool  // by tree: it has constraints that are not its own
	Loops   []Loop  // tree by tree
	Gears   []Gear  // likewise
	Joints  int

	// The steady ones are in none of those lists.
	Squads    []Squad
	Links     []Link
	LinkPlans []soa.LinkPlan
	Steady    int // bodies

	firstAdded, firstKinematic int // where the rows and the KinematicEdges that the trees add to the batch start
}

// Loop is where a loop of joints has been cut: through a body, so that the joint that closes the loop holds a double of it.
type Loop struct {
	Tree         int32
	Body, Double int32 // rows of the solver's pool
}

// nodeLayout is what laying trees out notes about a body of the batch, or about a double.
type nodeLayout struct {
	body                  int32 // its slot, or zero if it is in no tree
	row, firstChild, next int32
	depth                 int32
	edge                  int32 // to its parent, or state.None
	doubles               int32
	tree                  int32 // for a root
	sharers               int32 // for a root: its tree's touched bodies
	touched               bool
	springy               bool // it has an iterated joint whose springs may be given by their frequency, for the body's own mass
}

// layOutTrees fills in a batch's trees, once its other constraints have their lanes.
func (s *Islands) layOutTrees(l *layout) {
	batch, trees := l.batch, &l.batch.Trees
	*trees = Trees{
		trees.Plans[:0], trees.Runs[:0], trees.Depths[:0], trees.Touched[:0], trees.Loops[:0], trees.Gears[:0], 0,
		trees.Squads[:0], trees.Links[:0], trees.LinkPlans, 0, len(batch.Bodies), len(batch.KinematicEdges),
	}
	if !batch.Exact {
		return
	}
	s.surveyNodes(l)
	s.layOutSquads(l)
	s.addDoubles(l)
	l.cutDepths()
	for i := range l.nodes {
		if node := &l.nodes[i]; node.body != 0 {
			next := &l.starts[l.groupOf(node)]
			s.placeNode(l, &trees.Plans[*next/soa.Width], *next%soa.Width, node)
			*next++
		}
	}
	batch.Bodies = soa.Padded(batch.Bodies)
}

// rowOf returns a body's row, or state.None if it is not dynamic.
func (s *Islands) rowOf(body int32) int32 {
	if s.row[body] == 0 {
		return state.None
	}
	return s.row[body]
}

func (s *Islands) nodeOf(l *layout, body int32) *nodeLayout { return &l.nodes[s.row[body]-FirstRow] }

func (s *Islands) rootOf(l *layout, body int32) *nodeLayout {
	return s.nodeOf(l, s.branches[body].root)
}

func (l *layout) groupOf(node *nodeLayout) int {
	rows := state.NoRows
	if node.edge != state.None {
		rows = l.batch.edges[node.edge].rows
	}
	return int(node.depth)*int(state.RowKinds) + int(rows)
}

// surveyNodes fills in l.nodes for the batch's bodies, numbers the trees, and lists the joints that close loops.
func (s *Islands) surveyNodes(l *layout) {
	batch, trees := l.batch, &l.batch.Trees
	l.nodes, l.closers = soa.Resized(l.nodes, batch.Dynamic), l.closers[:0]
	for i, body := range batch.Bodies[:batch.Dynamic] {
		b, node := &s.branches[body], &l.nodes[i]
		if *node = (nodeLayout{}); !b.inTree {
			continue
		}
		node.body, node.row, node.firstChild, node.next, node.depth, node.edge = body, s.row[body], s.rowOf(b.firstChild), s.rowOf(b.next), b.depth, state.None
		if b.root == body && !b.steady {
			node.tree, trees.Touched = int32(len(trees.Touched)), append(trees.Touched, false)
		}
	}
	for i := range batch.edges {
		e := &batch.edges[i]
		if e.inTree {
			trees.Joints++
		}
		if e.loop > 0 {
			l.closers = append(l.closers, int32(i))
			continue
		}
		for _, body := range [2]int32{e.a, e.b} {
			if s.row[body] == 0 || !s.branches[body].inTree {
				continue
			}
			switch node := s.nodeOf(l, body); {
			case e.inTree && s.branches[body].joint == e.id:
				node.edge = int32(i)
			case !e.inTree:
				if !node.touched {
					s.rootOf(l, body).sharers++
				}
				node.touched, node.springy = true, node.springy || e.rows.IsGeneral() && e.rows != state.GearJoint
			}
		}
	}
}

// addDoubles gives each joint that closes a loop a node, for a double of B or, if that is an anchor, of A. It also lists the gears.
func (s *Islands) addDoubles(l *layout) {
	batch := l.batch
	slices.SortFunc(l.closers, func(i, j int32) int {
		a, b := &batch.edges[i], &batch.edges[j]
		return cmp.Or(cmp.Compare(s.rootOf(l, a.dynamicBody()).tree, s.rootOf(l, b.dynamicBody()).tree), cmp.Compare(a.loop, b.loop))
	})
	for _, index := range l.closers {
		e := &batch.edges[index]
		if e.rows == state.GearJoint {
			s.addGear(l, e)
			continue
		}
		body, parent := e.b, e.a
		if e.fixedB {
			body, parent = parent, body
		}
		double := nodeLayout{body: body, row: int32(FirstRow + len(batch.Bodies)), firstChild: state.None, next: state.None, edge: index}
		if !e.fixedA && !e.fixedB {
			above := s.nodeOf(l, parent)
			double.depth, double.next, above.firstChild = above.depth+1, above.firstChild, double.row
		}
		s.nodeOf(l, body).doubles++
		batch.Bodies, l.nodes = append(batch.Bodies, body), append(l.nodes, double)
		batch.Trees.Loops = append(batch.Trees.Loops, Loop{s.rootOf(l, body).tree, s.row[body], double.row})
	}
}

// cutDepths makes the runs, and puts the first lane of each depth and kind in l.starts.
func (l *layout) cutDepths() {
	l.starts = l.starts[:0]
	for i := range l.nodes {
		if node := &l.nodes[i]; node.body != 0 {
			for len(l.starts) <= int(node.depth)*int(state.RowKinds) {
				l.starts = append(l.starts, make([]int32, state.RowKinds)...)
			}
			l.starts[l.groupOf(node)]++
		}
	}
	trees, blocks := &l.batch.Trees, int32(0)
	for group, count := range l.starts {
		rows := state.Rows(group % int(state.RowKinds))
		if rows == 0 {
			trees.Depths = append(trees.Depths, int32(len(trees.Runs)))
		}
		for l.starts[group] = blocks * soa.Width; count > 0; count -= runBlocks * soa.Width {
			run := Run{Rows: rows, Count: min(count, runBlocks*soa.Width), Plan: blocks}
			trees.Runs, blocks = append(trees.Runs, run), blocks+int32(soa.Blocks(int(run.Count)))
		}
	}
	trees.Depths, trees.Plans = append(trees.Depths, int32(len(trees.Runs))), soa.Resized(trees.Plans, int(blocks))
}

func (s *Islands) placeNode(l *layout, plan *soa.TreePlan, lane int32, node *nodeLayout) {
	batch, body := l.batch, node.body
	root := s.rootOf(l, body)
	plan.Slot[lane], plan.Row[lane], plan.FirstChild[lane], plan.Next[lane] = body, node.row, node.firstChild, node.next
	plan.Tree[lane], plan.TotalMass[lane], plan.Touched[lane], plan.Sharers[lane] = root.tree, s.branches[body].totalMass, 0, 0
	plan.Share[lane], batch.Trees.Touched[root.tree] = 1/float32(1+s.nodeOf(l, body).doubles), root.sharers > 0
	if node.touched {
		plan.Touched[lane] = 1
	}
	if node.touched && !node.springy {
		plan.Sharers[lane] = float32(root.sharers)
	}
	if node.edge == state.None {
		plan.ID[lane], plan.Parent[lane], plan.ParentRow[lane] = state.None, state.None, state.None
		return
	}

	e := &batch.edges[node.edge]
	parent := e.a ^ e.b ^ body
	row := s.rowOf(parent)
	if plan.Parent[lane] = row; e.kinematic {
		row = int32(FirstRow + len(batch.Bodies))
		batch.Bodies, batch.KinematicEdges = append(batch.Bodies, parent), append(batch.KinematicEdges, KinematicEdge{parent, body})
	}
	plan.ID[lane], plan.SlotA[lane], plan.SlotB[lane], plan.ParentRow[lane] = e.id, e.a, e.b, row
	plan.A[lane], plan.B[lane], plan.Sign[lane] = row, node.row, 1
	if e.a == body {
		plan.A[lane], plan.B[lane], plan.Sign[lane] = node.row, row, -1
	}
}
