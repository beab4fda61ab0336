package solver

import (
	"iter"
	"slices"

	"github.com/skerry-physics/skerry/internal/cpu"
	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/internal/world/state"
)

// trees is how far a pool has come with the joints that are solved exactly. kernels/dynamics/tree.go has the physics.
//
// Whether a tree takes part in a solve, or in its repeats, depends on that tree alone. So it gets the same bits in any batch.
type trees struct {
	present, touched bool // the batch has a tree; and one with constraints that are not its own
	allTouched       bool
	setAside         bool // some solve of this tick has been on velocities that are not the bodies' own
	struck           bool // this substep has had an impact
	active           treeChoice

	pass       treePass
	shared     soa.TreePass
	velocities []soa.Twist // that the pass works on
	noExtras   [1]state.JointExtra
}

// treeChoice is which trees a solve is for.
type treeChoice uint8

const (
	someTrees treeChoice = iota // those that treeRows.wanted marks
	allTrees
	touchedTrees
)

// The values of soa.Node.Active.
const (
	solveAgain = 1
	// reload also has the factor allow for the loads that the last solve found.
	reload = solveAgain | soa.Overloaded
)

// A solve is repeated while it finds its assumptions wrong. That can go round in circles, so after a while rows may only
// take hold, which has to end and never adds energy.
const (
	yieldingRounds = 8
	mostRounds     = 16
)

// prepareTrees builds the nodes, and shows other constraints the masses that they are to work with.
func (p *pool) prepareTrees() {
	t := &p.trees
	t.present, t.touched, t.struck, t.active = len(p.batch.Trees.Runs) > 0, false, false, someTrees
	if p.eachSquad((*pool).prepareSquad); !t.present {
		return
	}
	t.touched, t.allTouched, t.setAside = slices.Contains(p.batch.Trees.Touched, true), !slices.Contains(p.batch.Trees.Touched, false), false
	t.shared = soa.TreePass{}
	p.prepareLoops()
	p.findMimics()
	if p.eachDepth(prepareNodes); t.touched {
		p.activate(touchedTrees)
		p.eachDepth(factorNodes)
		p.eachDepth(respondNodes)
		p.eachDepth(showNodes)
	}
	t.shared.Loaded = 1
	p.eachDepth(assumeNodes)
	p.activate(allTrees)
	p.factorTrees()
	p.eachDepth(settleAdded)

	t.velocities, t.shared.Correction = p.spare, p.Step.InvH
	p.converge()
	p.nudge(p.spare)
	t.shared.Driven, t.shared.Correction = 1, 0
	p.beginTrees(false)
}

// nudge has the next move add a substep at the given velocities.
func (p *pool) nudge(velocities []soa.Twist) {
	p.trees.velocities, p.trees.shared.Duration = velocities, p.Step.H
	p.eachDepth(keepNudges)
	p.slipGears(velocities, p.Step.H, false)
}

// beginTrees starts a substep, whose move may be the second of a pair.
func (p *pool) beginTrees(second bool) {
	if p.trees.present {
		p.trees.shared.Rebounds = float32(cpu.OneIf(second))
		p.eachDepth(beginNodes)
		p.tallyGears()
		p.tallyMimics()
	}
}

func (p *pool) activate(choice treeChoice) {
	if choice == touchedTrees && p.trees.allTouched {
		choice = allTrees
	}
	if choice == p.trees.active && choice != someTrees {
		return
	}
	p.trees.active = choice
	for tree, touched := range p.batch.Trees.Touched {
		if choice == allTrees || choice == touchedTrees && touched {
			p.wanted[tree] = solveAgain
		} else if choice == touchedTrees {
			p.wanted[tree] = 0
		}
	}
	for _, run := range p.batch.Trees.Runs {
		for block, left := run.Plan, run.Count; left > 0; block, left = block+1, left-soa.Width {
			active := &p.nodes[block].Active
			for lane, tree := range p.batch.Trees.Plans[block].Tree[:min(left, soa.Width)] {
				active[lane] = p.wanted[tree]
			}
		}
	}
}

// solveTrees gives trees their velocities, after other constraints have had their turn.
func (p *pool) solveTrees(choice treeChoice, collect treePass, velocities []soa.Twist) {
	t := &p.trees
	if !t.present || choice != allTrees && !t.touched {
		return
	}
	if t.velocities = velocities; t.touched {
		p.eachDepth(collect)
	}
	p.activate(choice)
	p.converge()
}

// converge solves the active trees, again and again while they find their assumptions wrong.
func (p *pool) converge() {
	t := &p.trees
	for round := 1; ; round++ {
		t.shared.MayYield, t.shared.MayHold = int32(cpu.OneIf(round <= yieldingRounds)), int32(cpu.OneIf(round < mostRounds))
		if p.solveWithMimics(); round == mostRounds || !p.findUpset() {
			return
		}
		p.activate(someTrees)
		p.factorTrees()
	}
}

// factorTrees factors the active trees.
func (p *pool) factorTrees() {
	p.eachDepth(factorNodes)
	p.outdateLoops()
}

// solveOnce solves the active trees and their loops, under their present assumptions.
func (p *pool) solveOnce() {
	asked := p.trees.shared
	p.closeLoops()
	p.trees.shared = asked
	p.eachDepth(gatherNodes)
	p.eachDepth(spreadNodes)
	p.releaseLoops()
}

// findUpset marks the trees that have to be solved again, and reports whether there are any. Loads mean nothing until
// every row is on the right side of its bounds.
func (p *pool) findUpset() (found bool) {
	for _, run := range p.batch.Trees.Runs {
		for block, left := run.Plan, run.Count; left > 0; block, left = block+1, left-soa.Width {
			node := &p.nodes[block]
			if node.Upset == (soa.Ints{}) {
				continue
			}
			for lane, upset := range node.Upset[:min(left, soa.Width)] {
				tree := p.batch.Trees.Plans[block].Tree[lane]
				if upset == 0 || node.Active[lane] == 0 || p.trees.shared.Correction > 0 && p.isLinkage(tree) {
					continue // a loop's redundant rows strain against each other in a nudge, and that is no load
				}
				if !found {
					found = true
					clear(p.wanted)
				}
				if wanted := &p.wanted[tree]; upset&soa.Switched != 0 {
					*wanted = solveAgain
				} else if *wanted == 0 {
					*wanted = reload
				}
			}
			node.Upset = soa.Ints{}
		}
	}
	return found
}

// moveTrees takes the trees through a substep. Moves come in pairs, so a substep that has no partner is cut in two.
func (p *pool) moveTrees(substep int32) {
	if !p.trees.present {
		return
	}
	duration, last := p.Step.H, substep == p.Step.Substeps-1
	if last && substep%2 == 0 {
		duration /= 2
		p.move(duration, true, false)
		p.solveTrees(allTrees, collectChange, p.velocities)
	}
	if p.move(duration, false, last); p.trees.struck {
		p.trees.struck = false
		p.eachDepth(forgetBlows)
	}
}

func (p *pool) move(duration float32, rebounds, last bool) {
	shared := &p.trees.shared
	shared.Last = int32(cpu.OneIf(last))
	shared.Duration, shared.Elapsed, shared.Rebounds = duration, shared.Elapsed+duration, float32(cpu.OneIf(rebounds))
	p.slipGears(p.velocities, duration, true)
	p.tallyGears()
	p.tallyMimics()
	p.eachDepth(moveNodes)
	p.activate(allTrees)
	p.factorTrees()
}

// watch tells the trees in which table other constraints will now leave their impulses.
func (p *pool) watch(velocities []soa.Twist) {
	p.trees.velocities = velocities
	if p.eachSquad((*pool).watchSquad); p.trees.touched {
		p.eachDepth(rewatch)
	}
}

// pushTrees has the trees answer split mode's pushes, and nothing else.
func (p *pool) pushTrees() {
	p.trees.shared.Driven = 0
	p.solveTrees(touchedTrees, collectAside, p.deltas)
	p.trees.shared.Driven = 1
}

// endPushes comes before the pool combines them.
func (p *pool) endPushes() {
	if p.trees.touched {
		p.nudge(p.deltas)
	}
}

// strikeTrees is the trees' part in a round of an impact. As for any constraint, a tree joins in while one of its bodies
// is changing, and keeps the rounds going if it changes one itself. Trees that mimics tie together count as one.
func (p *pool) strikeTrees() {
	if p.eachSquad((*pool).strikeSquad); !p.trees.touched {
		return
	}
	found := false
	clear(p.wanted)
	p.trees.active = someTrees // so that the next solve marks its trees again, even if none is found here
	for tree, row := range p.nodeRows() {
		if p.isChanging(row) {
			tree = p.mimics.leadOf(tree)
			p.joinRound(row, &p.hits[tree], p.wanted[tree] != 0)
			p.wanted[tree], found = solveAgain, true
		}
	}
	copy(p.spare, p.struck)
	p.trees.velocities = p.struck
	if p.eachDepth(collectAside); !found { // in every round, or the rounding of its sums would depend on the batch
		return
	}
	p.activate(someTrees)
	p.converge()
	for tree, row := range p.nodeRows() {
		if hit := &p.hits[p.mimics.leadOf(tree)]; hit.Round == p.impacts.round.Number {
			p.passOn(row, &p.spare[row], hit)
		}
	}
}

// nodeRows yields the tree and the row of each node.
func (p *pool) nodeRows() iter.Seq2[int32, int32] {
	return func(yield func(tree, row int32) bool) {
		for _, run := range p.batch.Trees.Runs {
			for block, left := run.Plan, run.Count; left > 0; block, left = block+1, left-soa.Width {
				plan := &p.batch.Trees.Plans[block]
				for lane, tree := range plan.Tree[:min(left, soa.Width)] {
					if !yield(tree, plan.Row[lane]) {
						return
					}
				}
			}
		}
	}
}

// endTreeImpacts comes before the pool merges the rounds into the substep.
func (p *pool) endTreeImpacts() {
	if p.eachSquad((*pool).endSquadImpacts); p.trees.touched {
		p.trees.velocities, p.trees.struck = p.struck, true
		p.eachDepth(keepBlows)
	}
}

func (p *pool) storeTrees() {
	if p.eachSquad((*pool).storeSquad); p.trees.present {
		p.eachDepth(storeNodes)
		p.storeGears()
		p.storeMimics()
	}
}
