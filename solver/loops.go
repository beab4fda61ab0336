package solver

import (
	"math"
	"slices"

	"github.com/skerry-physics/skerry/internal/cpu"
	"github.com/skerry-physics/skerry/internal/geometry/math64"
	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/internal/world/state"
	"github.com/skerry-physics/skerry/islands"
)

// A loop of joints is cut through a body, and not through a joint. The body shares its mass with a double, which hangs
// from the joint that closes the loop. That makes a tree, in which any joint keeps its limits and motors. What is left is
// six rows for each loop, which never turn:
//
//	V − V′ = 0          V, V′: the velocities of the body and of its double
//
// The tree is solved once without them, which leaves some r = V − V′, and then again with the impulses ±λ:
//
//	λ = −K⁻¹ r          K = G Gᵀ          Gᵢⱼ = uⱼ/√Dⱼ
//
// Here uⱼ is what freedom j gathers from a unit impulse along row i, with the symbols of kernels/dynamics/tree.go. Only
// the freedoms between the cut and the root have any. Few mechanisms have loops, so this is plain Go.

// loopRows is a pool's memory for loops.
type loopRows struct {
	linkages []linkage // by ascending tree
	gears    []gear
	places   []nodePlace // by row
	path     []int32     // rows
}

// nodePlace is where a body's node is.
type nodePlace struct {
	run, index int32 // the second counts lanes from the run's first
	column     int32 // of its first freedom in G
}

// linkage is a tree with loops or gears. Its rows are six for each of the first, and then one for each of the second.
type linkage struct {
	tree     int32
	gears    []gear
	loops    []islands.Loop
	factored bool
	length   float64   // m by which its angular rows are scaled, so that all are speeds
	g        []float64 // by row and then freedom
	factor   semidefinite
	impulses []float64
	given    []givenImpulse
}

// givenImpulse is what a node had before λ was added.
type givenImpulse struct {
	row     int32
	impulse spatial
}

// spatial is a velocity or an impulse.
type spatial struct{ linear, angular math64.Vec }

func spatialAt(s *soa.Spatial, lane int) spatial {
	return spatial{math64.Widen(s.Linear.At(lane)), math64.Widen(s.Angular.At(lane))}
}

func (s spatial) put(to *soa.Spatial, lane int) {
	to.Linear.Set(lane, s.linear.Narrow())
	to.Angular.Set(lane, s.angular.Narrow())
}

func (s spatial) addScaled(t spatial, by float64) spatial {
	return spatial{s.linear.Add(t.linear.Scale(by)), s.angular.Add(t.angular.Scale(by))}
}

// from takes an impulse at a point d away, and returns it with its moment about the point that d starts from.
func (s spatial) from(d math64.Vec) spatial {
	return spatial{s.linear, s.angular.Add(d.Cross(s.linear))}
}

// wrench returns the impulse that six numbers along a loop's rows stand for.
func (l *linkage) wrench(x []float64) spatial {
	return spatial{math64.From([3]float64(x)), math64.From([3]float64(x[3:])).Scale(l.length)}
}

// prepareLoops finds the linkages, and gives each double its body's rows.
func (p *pool) prepareLoops() {
	trees := &p.batch.Trees
	if p.linkages, p.gears = p.linkages[:0], p.gears[:0]; len(trees.Loops)+len(trees.Gears) == 0 {
		return
	}
	for _, loop := range trees.Loops {
		for _, table := range [...][]soa.Twist{p.velocities, p.free, p.decays, p.gains} {
			table[loop.Double] = table[loop.Body]
		}
		p.inertias[loop.Double] = p.inertias[loop.Body]
	}
	for _, g := range trees.Gears {
		p.gears = append(p.gears, gear{Gear: g, start: p.Joints.At(g.Joint).Angle})
	}
	loops, gears := trees.Loops, p.gears
	for tree := range int32(len(trees.Touched)) {
		var n, m int
		for n < len(loops) && loops[n].Tree == tree {
			n++
		}
		for m < len(gears) && gears[m].Tree == tree {
			m++
		}
		if n+m > 0 {
			p.linkages = state.Extended(p.linkages[:cap(p.linkages)], len(p.linkages)+1)[:len(p.linkages)+1]
			l := &p.linkages[len(p.linkages)-1]
			l.tree, l.loops, l.gears, loops, gears = tree, loops[:n], gears[:m], loops[n:], gears[m:]
		}
	}
	p.places = soa.Resized(p.places, len(p.poses))
	for index, run := range trees.Runs {
		for i := range run.Count {
			p.places[trees.Plans[run.Plan+i/soa.Width].Row[i%soa.Width]] = nodePlace{int32(index), i, state.None}
		}
	}
}

func (p *pool) nodeAt(row int32) (plan *soa.TreePlan, node *soa.Node, lane int) {
	place := p.places[row]
	block := p.batch.Trees.Runs[place.run].Plan + place.index/soa.Width
	return &p.batch.Trees.Plans[block], &p.nodes[block], int(place.index % soa.Width)
}

// freedomsOf returns the number of freedoms that a kind of joint leaves its node.
func freedomsOf(rows state.Rows) int {
	switch {
	case rows == state.NoRows || withSix[rows] != nil:
		return 6
	case rows == state.PointJoint || withThree[rows] != nil:
		return 3
	}
	return cpu.OneIf(rows == state.SliderJoint || rows.IsHinge())
}

// motionsAt appends the S of a node's freedoms, in the order in which they are eliminated.
func (p *pool) motionsAt(row int32, motions []spatial) []spatial {
	place := p.places[row]
	block, lane := p.firstFreedom[place.run]+int(place.index/soa.Width), int(place.index%soa.Width)
	x, y, z := math64.Vec{X: 1}, math64.Vec{Y: 1}, math64.Vec{Z: 1}
	var freedoms []soa.Freedom
	switch rows := p.batch.Trees.Runs[place.run].Rows; {
	case rows == state.NoRows:
		return append(motions, spatial{angular: x}, spatial{angular: y}, spatial{angular: z}, spatial{linear: x}, spatial{linear: y}, spatial{linear: z})
	case rows == state.PointJoint:
		return append(motions, spatial{angular: x}, spatial{angular: y}, spatial{angular: z})
	case rows == state.SliderJoint:
		return append(motions, spatial{linear: math64.Widen(p.oneFreedom[block].Of[0].Axis.At(lane))})
	case rows.IsHinge():
		freedoms = p.oneFreedom[block].Of[:]
	case withThree[rows] != nil:
		freedoms = p.threeFreedom[block].Of[:]
	case withSix[rows] != nil:
		freedoms = p.sixFreedom[block].Of[:]
	}
	for i := range freedoms {
		if axis := math64.Widen(freedoms[i].Axis.At(lane)); i < 3 {
			motions = append(motions, spatial{angular: axis})
		} else {
			motions = append(motions, spatial{linear: axis})
		}
	}
	return motions
}

func (p *pool) isLinkage(tree int32) bool {
	_, found := slices.BinarySearchFunc(p.linkages, tree, func(l linkage, tree int32) int { return int(l.tree - tree) })
	return found
}

func (p *pool) isActive(l *linkage) bool { return p.wanted[l.tree] != 0 }

// outdateLoops follows a new factor of the active trees.
func (p *pool) outdateLoops() {
	for i := range p.linkages {
		l := &p.linkages[i]
		l.factored = l.factored && !p.isActive(l)
	}
}

// surveyPaths lists the nodes between a linkage's cuts and its roots, and returns their number of freedoms.
func (p *pool) surveyPaths(l *linkage) (columns int) {
	p.path, l.length = p.path[:0], 0
	climb := func(row int32) {
		for row >= 0 && p.places[row].column == state.None {
			plan, node, lane := p.nodeAt(row)
			p.places[row].column, p.path = int32(columns), append(p.path, row)
			columns += freedomsOf(p.batch.Trees.Runs[p.places[row].run].Rows)
			gyration := math.Sqrt(float64(node.LeastMoment[lane]) / float64(node.Mass[lane]))
			if l.length, row = max(l.length, gyration, math64.Widen(node.Arm.At(lane)).Len()), plan.Parent[lane]; row >= 0 {
				l.length = max(l.length, math64.Widen(node.Offset.At(lane)).Len())
			}
		}
	}
	for _, loop := range l.loops {
		climb(loop.Body)
		climb(loop.Double)
	}
	for i := range l.gears {
		climb(l.gears[i].Rows[0])
		climb(l.gears[i].Rows[1])
	}
	return columns
}

// gatherRows adds to some rows of G what an impulse on one node does for each. It overwrites the impulses.
func (p *pool) gatherRows(g []float64, row int32, impulses []spatial) {
	var room [6]spatial
	_, node, lane := p.nodeAt(row)
	for i := range impulses {
		impulses[i] = impulses[i].from(math64.Widen(node.Arm.At(lane)).Scale(-1))
	}
	for columns := len(g) / len(impulses); row >= 0; {
		plan, node, lane := p.nodeAt(row)
		for j, motion := range p.motionsAt(row, room[:0]) {
			pivot, column := &node.Pivots[j], int(p.places[row].column)+j
			at := func(i int) float64 { return float64(pivot.Gain[i][lane]) }
			linear, angular, root := math64.Vec{X: at(0), Y: at(1), Z: at(2)}, math64.Vec{X: at(3), Y: at(4), Z: at(5)}, math.Sqrt(float64(pivot.Inverse[lane]))
			for i := range impulses { // in halves, which the compiler keeps in registers
				impulse := &impulses[i]
				u := motion.linear.Dot(impulse.linear) + motion.angular.Dot(impulse.angular)
				g[i*columns+column] += float64(u * root)
				impulse.linear, impulse.angular = impulse.linear.Add(linear.Scale(-u)), impulse.angular.Add(angular.Scale(-u))
			}
		}
		if row = plan.Parent[lane]; row >= 0 {
			for i, offset := 0, math64.Widen(node.Offset.At(lane)); i < len(impulses); i++ {
				impulses[i].angular = impulses[i].angular.Add(offset.Cross(impulses[i].linear))
			}
		}
	}
}

const (
	// Rows are often redundant: a plane linkage needs half of them, and a door's second hinge next to none. So K gets this
	// share of the response of the whole mechanism's mass. A loop that motors or limits have jammed then shows them a
	// very large force, and they give way.
	loopCompliance = 1e-5
	// A nudge gets far more. Closing the last micrometre of a taut span would lift its load by centimetres, and so feed it energy.
	nudgeCompliance = 0.1
	// Along a row that is redundant, a speed below this share of the bodies' is rounding, and would give a large force for nothing.
	loopNoise = 1e-4
	// The same goes for an error of position, as a share of the linkage's length.
	gapNoise = 1e-6
)

// factorLoops works out K and factors it, with the given compliance.
func (p *pool) factorLoops(l *linkage, compliance float64) {
	rows, columns := 6*len(l.loops)+len(l.gears), p.surveyPaths(l)
	l.g = soa.Resized(l.g, rows*columns)
	clear(l.g)
	for i, loop := range l.loops {
		for side, row := range [2]int32{loop.Body, loop.Double} {
			var impulses [6]spatial
			for j := range impulses {
				var unit [6]float64
				unit[j] = float64(1 - 2*side)
				impulses[j] = l.wrench(unit[:])
			}
			p.gatherRows(l.g[6*i*columns:][:6*columns], row, impulses[:])
		}
	}
	for i := range l.gears {
		p.linearise(&l.gears[i])
		for _, t := range l.gears[i].torques {
			if t.node {
				p.gatherRows(l.g[(6*len(l.loops)+i)*columns:][:columns], t.row, []spatial{{angular: t.axis.Scale(l.gears[i].scale * l.length)}})
			}
		}
	}
	for _, row := range p.path {
		p.places[row].column = state.None
	}
	plan, _, lane := p.nodeAt(p.path[0])
	l.factor.ofProduct(l.g, rows, compliance/float64(plan.TotalMass[lane]))
}

// closeLoops solves the active trees that have loops without those, and gives their nodes the impulses that close them.
func (p *pool) closeLoops() {
	t, solved := &p.trees, false
	for i := range p.linkages {
		l := &p.linkages[i]
		if !p.isActive(l) {
			continue
		}
		if !solved { // which leaves the laws as they are, so that trees without loops do not notice
			t.shared.Trial, solved = 1, true
			p.eachDepth(gatherNodes)
			p.eachDepth(spreadNodes)
		}
		if !l.factored {
			p.factorLoops(l, loopCompliance)
			l.factored = true
		}
		noise := loopNoise * p.mismatch(l)
		if t.shared.Correction > 0 {
			// Errors of position need not be consistent, and near a singular pose a step that closed them would be far too
			// long. So it is damped in step with the error, as in the method of Levenberg and Marquardt.
			p.factorLoops(l, nudgeCompliance+largest(l.impulses)/float64(t.shared.Correction)/l.length)
			l.factored, noise = false, max(noise, gapNoise*l.length*float64(t.shared.Correction))
		}
		l.factor.solve(l.impulses, noise)
		p.applyLoops(l)
	}
}

// mismatch writes −r in place of a linkage's impulses, and returns the highest speed of its cut bodies.
func (p *pool) mismatch(l *linkage) (speed float64) {
	l.impulses = l.impulses[:0]
	for _, loop := range l.loops {
		body, double := &p.trees.velocities[loop.Body], &p.trees.velocities[loop.Double]
		linear, angular := math64.Widen(double.Linear.Sub(body.Linear)), math64.Widen(double.Angular.Sub(body.Angular)).Scale(l.length)
		l.impulses = append(l.impulses, linear.X, linear.Y, linear.Z, angular.X, angular.Y, angular.Z)
		speed = max(speed, math64.Widen(body.Linear).Largest(), float64(math64.Widen(body.Angular).Largest()*l.length))
	}
	for i := range l.gears {
		g := &l.gears[i]
		rate, term := p.slipRate(g, p.trees.velocities, p.trees.shared.Driven > 0)
		rate += float64(float64(p.Joints.At(g.Joint).Angle) * float64(p.trees.shared.Correction))
		l.impulses, speed = append(l.impulses, -rate*g.scale*l.length), max(speed, term*g.scale*l.length)
	}
	return max(speed, largest(l.impulses))
}

func (p *pool) applyLoops(l *linkage) {
	l.given = l.given[:0]
	apply := func(row int32, impulse spatial, by float64) {
		_, node, lane := p.nodeAt(row)
		had := spatialAt(&node.Impulse, lane)
		l.given = append(l.given, givenImpulse{row, had})
		had.addScaled(impulse, by).put(&node.Impulse, lane)
	}
	for i, loop := range l.loops {
		apply(loop.Body, l.wrench(l.impulses[6*i:]), 1)
		apply(loop.Double, l.wrench(l.impulses[6*i:]), -1)
	}
	for i := range l.gears {
		g := &l.gears[i]
		impulse := l.impulses[6*len(l.loops)+i] * g.scale * l.length
		for _, t := range g.torques {
			if t.node {
				apply(t.row, spatial{angular: t.axis}, impulse)
			}
		}
		if p.trees.shared.Driven > 0 {
			g.carried = g.torques[1].axis.Scale(impulse)
		}
	}
}

// releaseLoops takes the impulses of closeLoops away again, once the trees have been solved with them.
func (p *pool) releaseLoops() {
	for i := range p.linkages {
		l := &p.linkages[i]
		for _, given := range slices.Backward(l.given) { // a node may be listed more than once
			_, node, lane := p.nodeAt(given.row)
			given.impulse.put(&node.Impulse, lane)
		}
		l.given = l.given[:0]
	}
}
