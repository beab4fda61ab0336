package solver

import (
	"slices"

	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/internal/world/state"
	"github.com/skerry-physics/skerry/islands"
	"github.com/skerry-physics/skerry/kernels"
)

// treePass is one visit to every node of a batch.
type treePass uint8

const (
	// From the leaves inwards.
	factorNodes treePass = iota
	gatherNodes

	// From the roots outwards.
	prepareNodes
	respondNodes
	showNodes
	assumeNodes
	beginNodes
	spreadNodes
	moveNodes
	storeNodes
	collectWhole
	collectChange
	collectAside
	rewatch
	settleAdded
	keepNudges
	keepBlows
	forgetBlows
)

// shapeKernels is the kernels for the joints whose freedoms fill an F in one way.
type shapeKernels[F any] struct {
	factor  func(backend, int, []soa.TreePlan, []soa.Node, []F, *soa.Step, *soa.TreePass, []soa.NodeMatrix)
	gather  func(backend, int, []soa.TreePlan, []soa.Node, []F, *soa.Step, *soa.TreePass, []soa.NodeImpulse)
	spread  func(backend, int, []soa.TreePlan, []soa.Node, []F, *soa.Step, *soa.TreePass, []soa.Twist, []soa.Twist)
	respond func(backend, int, []soa.TreePlan, []soa.Node, []F, *soa.Step, *soa.TreePass, []soa.NodeMatrix)
	assume  func(backend, int, []soa.TreePlan, []soa.Node, []F, *soa.Step, *soa.TreePass)
	begin   func(backend, int, []soa.TreePlan, []soa.Node, []F, *soa.Step, *soa.TreePass, []soa.Twist, []soa.Twist, []soa.Twist)
}

// nodeKernels is those for one kind of joint.
type nodeKernels[F any] struct {
	shapeKernels[F]
	prepare func(backend, int, []soa.TreePlan, []soa.Node, []F, *soa.Step, *soa.TreePass, []state.Joint, []state.JointExtra, []state.JointAxis,
		[]state.Motion, []state.Mass, []soa.Inertia, []soa.NodePose)
	move  func(backend, int, []soa.TreePlan, []soa.Node, []F, *soa.Step, *soa.TreePass, []soa.Twist, []soa.Twist, []soa.NodePose)
	store func(backend, int, []soa.TreePlan, []soa.Node, []F, *soa.Step, *soa.TreePass, []state.Joint, []state.JointExtra, []state.JointAxis, []soa.Twist, []soa.Twist)
}

var (
	roots   = shapeKernels[soa.Freedoms1]{backend.FactorRoots, backend.GatherRoots, backend.SpreadRoots, backend.RespondRoots, nil, backend.BeginRoots}
	welds   = shapeKernels[soa.Freedoms1]{backend.FactorWelds, backend.GatherWelds, backend.SpreadWelds, backend.RespondWelds, nil, backend.BeginWelds}
	balls   = shapeKernels[soa.Freedoms1]{backend.FactorBalls, backend.GatherBalls, backend.SpreadBalls, backend.RespondBalls, nil, backend.BeginBalls}
	pins    = shapeKernels[soa.Freedoms1]{backend.FactorPins, backend.GatherPins, backend.SpreadPins, backend.RespondPins, backend.AssumePins, backend.BeginPins}
	rails   = shapeKernels[soa.Freedoms1]{backend.FactorRails, backend.GatherRails, backend.SpreadRails, backend.RespondRails, backend.AssumeRails, backend.BeginRails}
	swivels = shapeKernels[soa.Freedoms3]{backend.FactorSwivels, backend.GatherSwivels, backend.SpreadSwivels, backend.RespondSwivels, backend.AssumeSwivels, backend.BeginSwivels}
	loose   = shapeKernels[soa.Freedoms6]{backend.FactorLoose, backend.GatherLoose, backend.SpreadLoose, backend.RespondLoose, backend.AssumeLoose, backend.BeginLoose}

	withOne = [state.RowKinds]*nodeKernels[soa.Freedoms1]{
		state.NoRows:       {roots, backend.PrepareTreeRoots, backend.MoveTreeRoots, backend.StoreTreeRoots},
		state.PointJoint:   {balls, backend.PrepareTreePoints, backend.MoveTreePoints, backend.StoreTreePoints},
		state.HingeJoint:   {pins, backend.PrepareTreePlainHinges, backend.MoveTreeHinges, backend.StoreTreePlainHinges},
		state.FixedJoint:   {welds, backend.PrepareTreePlainWelds, backend.MoveTreeWelds, backend.StoreTreePlainWelds},
		state.GeneralHinge: {pins, backend.PrepareTreeHinges, backend.MoveTreeHinges, backend.StoreTreeHinges},
		state.GeneralFixed: {welds, backend.PrepareTreeWelds, backend.MoveTreeWelds, backend.StoreTreeWelds},
		state.SliderJoint:  {rails, backend.PrepareTreeSliders, backend.MoveTreeSliders, backend.StoreTreeSliders},
	}
	withThree = [state.RowKinds]*nodeKernels[soa.Freedoms3]{
		state.ConeTwistJoint:  {swivels, backend.PrepareTreeCones, backend.MoveTreeCones, backend.StoreTreeCones},
		state.BallJoint:       {swivels, backend.PrepareTreeOvals, backend.MoveTreeOvals, backend.StoreTreeOvals},
		state.SphericalSixDOF: {swivels, backend.PrepareTreeSphericals, backend.MoveTreeSphericals, backend.StoreTreeSphericals},
	}
	withSix = [state.RowKinds]*nodeKernels[soa.Freedoms6]{
		state.DistanceJoint: {loose, backend.PrepareTreeDistances, backend.MoveTreeDistances, backend.StoreTreeDistances},
		state.SixDOFJoint:   {loose, backend.PrepareTreeSixDOFs, backend.MoveTreeSixDOFs, backend.StoreTreeSixDOFs},
	}
)

// treeRows is a pool's rows for trees.
type treeRows struct {
	nodes        []soa.Node
	oneFreedom   []soa.Freedoms1
	threeFreedom []soa.Freedoms3
	sixFreedom   []soa.Freedoms6
	firstFreedom []int  // by run: its first block among those of its type
	touchedRuns  []bool // by run: some node has a constraint that is not of its tree

	// By body. The rows that static bodies read stay zero.
	poses       []soa.NodePose
	matrices    []soa.NodeMatrix
	impulses    []soa.NodeImpulse
	nodeChanges []soa.Twist
	spare       []soa.Twist // velocities: those of a nudge, or those before the trees' turn in a round of an impact

	loopRows
	squadRows

	wanted []int32        // by tree: what its nodes' Active is to be
	hits   []soa.Activity // by tree: the part that it takes in a round of an impact

	mimics mimics
}

func (p *pool) fitTrees() {
	trees := &p.batch.Trees
	if p.fitSquads(); len(trees.Runs)+len(trees.Squads) == 0 {
		return
	}
	n := islands.FirstRow + len(p.batch.Bodies)
	if p.spare = soa.Resized(p.spare, n); len(trees.Runs) == 0 {
		return
	}
	var ones, threes, sixes int
	p.firstFreedom, p.touchedRuns = p.firstFreedom[:0], p.touchedRuns[:0]
	for _, run := range trees.Runs {
		touched := false
		for block, left := run.Plan, run.Count; left > 0 && !touched; block, left = block+1, left-soa.Width {
			touched = slices.Contains(trees.Plans[block].Touched[:min(left, soa.Width)], 1)
		}
		p.touchedRuns = append(p.touchedRuns, touched)
		blocks := &ones
		if withThree[run.Rows] != nil {
			blocks = &threes
		} else if withSix[run.Rows] != nil {
			blocks = &sixes
		}
		p.firstFreedom, *blocks = append(p.firstFreedom, *blocks), *blocks+soa.Blocks(int(run.Count))
	}
	p.nodes, p.oneFreedom = soa.Resized(p.nodes, len(trees.Plans)), soa.Resized(p.oneFreedom, ones)
	p.threeFreedom, p.sixFreedom = soa.Resized(p.threeFreedom, threes), soa.Resized(p.sixFreedom, sixes)
	p.poses, p.matrices, p.impulses = soa.Resized(p.poses, n), soa.Resized(p.matrices, n), soa.Resized(p.impulses, n)
	p.hits = soa.Resized(p.hits, len(trees.Touched))
	p.nodeChanges, p.wanted = soa.Resized(p.nodeChanges, n), soa.Resized(p.wanted, len(trees.Touched))
}

// eachDepth visits the nodes, with a barrier between depths if a team shares them.
func (p *pool) eachDepth(pass treePass) {
	depths := p.batch.Trees.Depths
	p.trees.pass, p.trees.setAside = pass, p.trees.setAside || pass == collectAside || pass == rewatch
	for i := range len(depths) - 1 {
		if pass <= gatherNodes {
			i = len(depths) - 2 - i
		}
		first, end := int(depths[i]), int(depths[i+1])
		if p.team != nil && end-first > 1 && p.batch.Trees.Runs[end-1].Plan-p.batch.Trees.Runs[first].Plan >= islands.SharedConstraints/soa.Width {
			p.share(phase{over: someNodes, first: int32(first), end: int32(end)}, islands.OverAll)
			continue
		}
		for run := first; run < end; run++ {
			p.doNodes(run)
		}
	}
}

// backendFor takes narrower vectors for the few nodes that a lone tree has at each depth. The bits are the same.
func (p *pool) backendFor(run islands.Run) backend {
	if p.Backend == kernels.AVX512 && run.Count <= soa.Width/2 {
		return kernels.AVX2
	}
	return p.Backend
}

// doNodes takes a run of the depth in progress through the pass in progress.
func (p *pool) doNodes(index int) {
	run, t := p.batch.Trees.Runs[index], &p.trees
	b := p.backendFor(run)
	count, plans, nodes := int(run.Count), p.batch.Trees.Plans[run.Plan:], p.nodes[run.Plan:]
	switch first := p.firstFreedom[index]; {
	case (t.pass == collectWhole || t.pass == collectChange) && !p.touchedRuns[index] && !t.setAside && len(p.mimics.iterated) == 0:
		// Nothing has changed their velocities, and they have their own impulses already.
	case t.pass == showNodes:
		if p.touchedRuns[index] {
			b.ShowNodes(count, plans, nodes, &t.shared, p.velocities, p.matrices, p.inertias)
		}
	case t.pass == collectWhole:
		b.CollectWhole(count, plans, nodes, &t.shared, t.velocities)
	case t.pass == collectChange:
		b.CollectChange(count, plans, nodes, &t.shared, t.velocities)
	case t.pass == collectAside:
		b.CollectAside(count, plans, nodes, &t.shared, t.velocities)
	case t.pass == rewatch:
		b.Rewatch(count, plans, nodes, &t.shared, t.velocities)
	case t.pass == settleAdded:
		b.SettleAdded(count, plans, nodes, &t.shared, p.velocities)
	case t.pass == keepNudges:
		b.KeepNudges(count, plans, nodes, &t.shared, t.velocities)
	case t.pass == keepBlows:
		b.KeepBlows(count, plans, nodes, &t.shared, t.velocities, p.free, p.changes)
	case t.pass == forgetBlows:
		b.ForgetBlows(count, plans, nodes, &t.shared, t.velocities, p.free)
	case withOne[run.Rows] != nil:
		withOne[run.Rows].visit(p, run, p.oneFreedom[first:])
	case withThree[run.Rows] != nil:
		withThree[run.Rows].visit(p, run, p.threeFreedom[first:])
	default:
		withSix[run.Rows].visit(p, run, p.sixFreedom[first:])
	}
}

func (k *nodeKernels[F]) visit(p *pool, run islands.Run, freedoms []F) {
	b, step, shared := p.backendFor(run), &p.Step, &p.trees.shared
	count, plans, nodes := int(run.Count), p.batch.Trees.Plans[run.Plan:], p.nodes[run.Plan:]
	extras := *p.JointExtras
	if len(extras) == 0 { // a kernel's tables must not be empty, even those that it does not read
		extras = p.trees.noExtras[:]
	}
	switch p.trees.pass {
	case factorNodes:
		k.factor(b, count, plans, nodes, freedoms, step, shared, p.matrices)
	case gatherNodes:
		k.gather(b, count, plans, nodes, freedoms, step, shared, p.impulses)
	case spreadNodes:
		k.spread(b, count, plans, nodes, freedoms, step, shared, p.nodeChanges, p.trees.velocities)
	case prepareNodes:
		k.prepare(b, count, plans, nodes, freedoms, step, shared, *p.Joints, extras, *p.JointAxes, *p.Motion, *p.Mass, p.inertias, p.poses)
	case respondNodes:
		k.respond(b, count, plans, nodes, freedoms, step, shared, p.matrices)
	case assumeNodes:
		if k.assume != nil {
			k.assume(b, count, plans, nodes, freedoms, step, shared)
		}
	case beginNodes:
		k.begin(b, count, plans, nodes, freedoms, step, shared, p.free, p.gains, p.velocities)
	case moveNodes:
		k.move(b, count, plans, nodes, freedoms, step, shared, p.velocities, p.deltas, p.poses)
	case storeNodes:
		k.store(b, count, plans, nodes, freedoms, step, shared, *p.Joints, extras, *p.JointAxes, p.deltas, p.velocities)
		if run.Rows.IsGeneral() {
			p.noteOutcomes(count, func(block uint) (ids, driving *soa.Ints) { return &plans[block].ID, &nodes[block].Driving })
		}
	}
}
