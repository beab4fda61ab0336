package solver

import (
	"cmp"
	"math"
	"slices"

	"github.com/skerry-physics/skerry/internal/cpu"
	"github.com/skerry-physics/skerry/internal/geometry/elementary"
	"github.com/skerry-physics/skerry/internal/geometry/math32"
	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/internal/world/state"
)

// A mimic (mimic.go) with a joint that is iterated is iterated too: it is one row with the joints' spring, and has its turn
// after the colours. Its Jacobian stays as the tick found it.
type iteratedMimic struct {
	joint, order int32
	terms        [4]mimicTerm
	count        int
	axis         math32.Vec3 // of B's joint
	slides       bool

	lag, mass      float32 // C and K⁻¹
	impulse, total float32 // λ, and its sum over the tick
	blow           float32 // what the rounds of impacts have added to that
}

// mimicTerm is one body's part of J.
type mimicTerm struct {
	row             int32
	linear, angular math32.Vec3
}

// coordinate is the hinge or slider that has a body as its B.
type coordinate struct {
	joint, slotA, slotB, rowA, rowB int32
	claims                          int32 // how many there are
	slides, iterated                bool
}

// findIteratedMimics lists them, in the order of their slots in their own worlds.
func (p *pool) findIteratedMimics() {
	m, indexed := &p.mimics, false
	m.iterated = m.iterated[:0]
	if p.batch.Blocks[state.GearJoint] == 0 {
		return
	}
	for _, run := range p.batch.Runs {
		for i := int32(0); i < run.Count && run.Rows == state.GearJoint; i++ {
			plan, lane := &p.batch.Plans[run.Plan+i/soa.Width], i%soa.Width
			extra := p.JointExtras.At(plan.ID[lane])
			if extra.Mesh != state.Mimic || min(plan.A[lane], plan.B[lane]) < 0 {
				continue
			}
			if !indexed {
				p.indexCoordinates()
				indexed = true
			}
			if a, b := &m.coordinates[plan.A[lane]], &m.coordinates[plan.B[lane]]; a.claims == 1 && b.claims == 1 && (a.iterated || b.iterated) {
				c := iteratedMimic{joint: plan.ID[lane], order: extra.Custom, slides: b.slides, lag: -extra.Offset}
				p.addCoordinate(&c, a, -extra.Ratio)
				c.axis = p.addCoordinate(&c, b, 1)
				m.iterated = append(m.iterated, c)
			}
		}
	}
	slices.SortFunc(m.iterated, func(a, b iteratedMimic) int { return cmp.Compare(a.order, b.order) })
}

func (p *pool) indexCoordinates() {
	m, trees := &p.mimics, &p.batch.Trees
	m.coordinates = soa.Resized(m.coordinates, p.batch.Rows())
	clear(m.coordinates)
	claim := func(rows state.Rows, c coordinate) {
		if c.slides = rows == state.SliderJoint; c.rowB >= 0 && (c.slides || rows.IsHinge()) {
			c.claims = m.coordinates[c.rowB].claims + 1
			m.coordinates[c.rowB] = c
		}
	}
	for _, run := range p.batch.Runs {
		for i := range run.Count {
			plan, lane := &p.batch.Plans[run.Plan+i/soa.Width], i%soa.Width
			claim(run.Rows, coordinate{joint: plan.ID[lane], slotA: plan.SlotA[lane], slotB: plan.SlotB[lane], rowA: plan.A[lane], rowB: plan.B[lane], iterated: true})
		}
	}
	for _, run := range trees.Runs {
		for i := range run.Count {
			plan, lane := &trees.Plans[run.Plan+i/soa.Width], i%soa.Width
			claim(run.Rows, coordinate{joint: plan.ID[lane], slotA: plan.SlotA[lane], slotB: plan.SlotB[lane], rowA: plan.A[lane], rowB: p.undoubled(plan.B[lane])})
		}
	}
}

// addCoordinate adds a share of a joint's position to C, and of its speed to J. It returns the joint's axis.
func (p *pool) addCoordinate(c *iteratedMimic, of *coordinate, share float32) (axis math32.Vec3) {
	joint, a, b := p.Joints.At(of.joint), p.Motion.At(of.slotA), p.Motion.At(of.slotB)
	frame := a.Rotation.Mul(joint.FrameA)
	axis = frame.Rotate(math32.V(0, 0, 1))
	along := axis.Scale(share)
	if !of.slides {
		relative := frame.Inverse().Mul(b.Rotation.Mul(joint.FrameB))
		twist, last := float64(2*elementary.Atan2(float64(relative.Z), float64(relative.W))), float64(joint.Angle)
		c.lag += float32(share * float32(last+math.Remainder(twist-last, 2*math.Pi)))
		c.add(mimicTerm{row: of.rowA, angular: along.Neg()})
		c.add(mimicTerm{row: of.rowB, angular: along})
		return axis
	}
	armB := b.Rotation.Rotate(joint.AnchorB)
	armA := b.Position.Sub(a.Position).Add(p.JointExtras.At(of.joint).Origin).Add(b.Fine.Sub(a.Fine)).Add(armB) // to B's anchor
	c.lag += armA.Sub(a.Rotation.Rotate(joint.AnchorA)).Dot(along)
	c.add(mimicTerm{of.rowA, along.Neg(), along.Cross(armA)})
	c.add(mimicTerm{of.rowB, along, armB.Cross(along)})
	return axis
}

// add keeps one term for each body that can move.
func (c *iteratedMimic) add(term mimicTerm) {
	if i := slices.IndexFunc(c.terms[:c.count], func(t mimicTerm) bool { return t.row == term.row }); i >= 0 {
		c.terms[i] = mimicTerm{term.row, c.terms[i].linear.Add(term.linear), c.terms[i].angular.Add(term.angular)}
	} else if term.row >= 0 {
		c.terms[c.count] = term
		c.count++
	}
}

// response returns the term's part of M⁻¹ Jᵀ.
func (t *mimicTerm) response(inertias []soa.Inertia) (linear, angular math32.Vec3) {
	i := &inertias[t.row].InvInertia
	return t.linear.Mul(inertias[t.row].InvMass),
		math32.V(t.angular.Dot(math32.V(i.XX, i.XY, i.XZ)), t.angular.Dot(math32.V(i.XY, i.YY, i.YZ)), t.angular.Dot(math32.V(i.XZ, i.YZ, i.ZZ)))
}

// isLocked reports whether the term lies all but along axes on which its body is locked. Closing a lag by what little is left
// would fling the body.
func (t *mimicTerm) isLocked(i *soa.Inertia) bool {
	const least = 0.1 // the sine of its angle to them
	free := func(j, response math32.Vec3) bool {
		open := func(x float32) float32 { return float32(cpu.OneIf(x > 0)) }
		part := j.Mul(math32.V(open(response.X), open(response.Y), open(response.Z)))
		return part.Dot(part) > least*least*j.Dot(j)
	}
	return !free(t.linear, i.InvMass) && !free(t.angular, math32.V(i.InvInertia.XX, i.InvInertia.YY, i.InvInertia.ZZ))
}

// iterateMimics takes them through a pass over the constraints.
func (p *pool) iterateMimics(pass pass) {
	if len(p.mimics.iterated) == 0 || pass != prepare && pass != spring && pass != relax && pass != iterate {
		return
	}
	p.catchUp()
	for i := range p.mimics.iterated {
		c, soft := &p.mimics.iterated[i], &p.Step.Joint
		switch speed := c.speed(p.velocities); pass {
		case prepare:
			p.startMimic(c)
		case relax:
			c.lag += float32(speed * p.Step.H)
			p.setMimic(c, c.impulse-float32(c.mass*speed))
			c.total += c.impulse
		default:
			bias := float32(soft.BiasRate * math32.Clamp(c.lag, -mostLag, mostLag))
			p.setMimic(c, soft.MassScale*(c.impulse-float32(c.mass*(speed+bias))))
			if pass == iterate {
				c.total = c.impulse
			}
		}
	}
}

// strikeMimics is their part in a round of an impact. Like a contact's, it starts no later substep warm: the contacts, which
// come first, would pass the blow on a second time.
func (p *pool) strikeMimics() {
	for i := range p.mimics.iterated {
		c, joined := &p.mimics.iterated[i], false
		var hit soa.Activity
		var before [len(c.terms)]soa.Twist
		for j, t := range c.terms[:c.count] {
			if before[j] = p.struck[t.row]; p.isChanging(t.row) {
				p.joinRound(t.row, &hit, joined)
				joined = true
			}
		}
		if !joined {
			continue
		}
		blow := float32(-c.mass * c.speed(p.struck))
		c.blow += blow
		p.applyMimic(c, p.struck, blow)
		p.applyMimic(c, p.changes, blow)
		for j, t := range c.terms[:c.count] {
			p.passOn(t.row, &before[j], &hit)
		}
	}
}

// speed returns J V.
func (c *iteratedMimic) speed(velocities []soa.Twist) (speed float32) {
	for _, t := range c.terms[:c.count] {
		speed += t.linear.Dot(velocities[t.row].Linear) + t.angular.Dot(velocities[t.row].Angular)
	}
	return speed
}

// startMimic works out K, and applies the force of the last tick.
func (p *pool) startMimic(c *iteratedMimic) {
	var k float32
	jammed := true
	for _, t := range c.terms[:c.count] {
		linear, angular := t.response(p.inertias)
		k += linear.Dot(t.linear) + angular.Dot(t.angular)
		jammed = jammed && t.isLocked(&p.inertias[t.row])
	}
	if jammed || k <= 0 {
		return
	}
	c.mass = 1 / k
	p.setMimic(c, p.Joints.At(c.joint).Force.Dot(c.axis)*p.Step.WarmStart)
}

func (p *pool) setMimic(c *iteratedMimic, impulse float32) {
	p.applyMimic(c, p.velocities, float32(impulse)-c.impulse)
	c.impulse = impulse
}

func (p *pool) applyMimic(c *iteratedMimic, velocities []soa.Twist, impulse float32) {
	for _, t := range c.terms[:c.count] {
		linear, angular := t.response(p.inertias)
		v := &velocities[t.row]
		v.Linear, v.Angular = v.Linear.Add(linear.Scale(impulse)), v.Angular.Add(angular.Scale(impulse))
	}
}

func (p *pool) storeIteratedMimics() {
	for i := range p.mimics.iterated {
		c := &p.mimics.iterated[i]
		p.catchUp()
		p.storeReaction(c.joint, c.slides, c.axis.Scale(c.total), c.axis.Scale(c.blow))
	}
}
