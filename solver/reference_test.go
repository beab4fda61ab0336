package solver

import (
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/skerry-physics/skerry/internal/world/state"
)

// This file is one tick of two bodies and a contact that has no impact, in plain float64. It shares no code with the
// kernels: each point has a whole row of the Jacobian, K comes from those, and every substep is warm-started in full.

// plainRow is a row of the Jacobian, for A and for B, and its impulse.
type plainRow struct {
	jacobian [2]twist
	impulse  float64
}

type plainPoint struct {
	plainRow
	separation, weight, total float64
	pressing                  bool
}

type plainContact struct {
	a, b                  *plainBody
	normal                vec
	tangents              [2]vec
	points                []*plainPoint
	normals, frictions    []*plainRow
	radius, friction      float64
	tip                   plainRow   // the twisting of a single point
	target, anchor        [3]float64 // by row of friction
	extra                 state.Extra
	bounces               bool
	rolling, totalSliding vec // impulses
	arrival               float64
	deep                  float64 // m of overlap from which it is
	lately                float64 // N that it has borne
	path                  branches
}

// newPlainContact takes a manifold's forces for impulses over warm seconds. rounding gives an error for each separation.
func newPlainContact(a, b *plainBody, m state.Manifold, extra state.Extra, warm float64, s Settings, rounding func() float64) *plainContact {
	c := &plainContact{a: a, b: b, normal: a.rotation.Rotate(wide(m.Normal)).Normalize(), friction: float64(m.Friction), bounces: m.Restitution > 0, extra: extra}
	c.tangents[0] = c.across(vec{0.3, 0.5, 0.7}).Normalize()
	c.tangents[1] = c.normal.Cross(c.tangents[0])
	offset := b.position.Sub(a.position)
	var arms []vec
	lowest, span := math.Inf(1), 1e-6
	for i, p := range m.Points {
		if p.Offset == state.Absent {
			break
		}
		core := b.rotation.Rotate(wide(p.Core))
		arms = append(arms, core.Sub(c.normal.Mul(float64(m.Radius))))
		point := &plainPoint{plainRow: plainRow{impulse: float64(m.Forces[i]) * warm}, separation: float64(p.Offset) + c.normal.Dot(offset.Add(core)) + rounding()}
		c.points, c.normals = append(c.points, point), append(c.normals, &point.plainRow)
		lowest, span = min(lowest, point.separation), max(span, arms[i].Sub(arms[0]).Len())
	}
	if len(arms) == 0 {
		return c
	}
	var centre vec
	var weights, squares float64
	for i, p := range c.points {
		p.weight = max(1-(p.separation-lowest)/(0.02*span), 0)
		p.pressing = c.path.take(p.impulse > 0 || c.load() == 0 && p.weight > 0)
		centre, weights = centre.Add(arms[i].Mul(p.weight)), weights+p.weight
	}
	centre = centre.Mul(1 / weights)
	ofA, ofB := c.leads(m, centre, s)
	along := func(direction, arm vec) [2]twist {
		return [2]twist{{direction.Mul(-1), direction.Cross(arm.Add(offset).Add(ofA))}, {direction, arm.Add(ofB).Cross(direction)}}
	}
	for i, p := range c.points {
		p.jacobian = along(c.normal, arms[i])
	}
	if c.deep, c.lately = float64(m.Size)/4, float64(m.Sinking); m.Buckling < 0 {
		c.deep, c.lately = c.deep/2, -float64(m.Buckling)
	}
	c.lately *= state.SinkingShare * float64(m.Size) * inverseOrZero(c.k(&plainRow{jacobian: along(c.normal, centre)})[0][0])
	for i, p := range c.points {
		p.weight /= weights
		squares += p.weight * c.across(arms[i].Sub(centre)).LenSqr()
	}
	for i, tangent := range c.tangents {
		c.frictions = append(c.frictions, &plainRow{along(tangent, centre), wide(m.Tangent).Dot(tangent) * warm})
		c.anchor[i], c.target[i] = wide(m.Anchor).Dot(tangent)*warm, wide(extra.SurfaceVelocity).Dot(tangent)
		if spin := a.first.angular; c.path.take(b.first.angular.Sub(spin).Len() < spin.Len()/4) {
			c.target[i] += spin.Cross(spin.Cross(offset)).Dot(tangent) * testStep / 2
		}
	}
	c.tip.jacobian, c.radius = about(c.normal), math.Sqrt(squares)
	if size := float64(m.Size); m.Radius == 0 && c.path.take(math.Abs(c.tip.speedAt(a.first, b.first))*size < float64(s.ImpactSpeed.For(m.Size))) {
		c.radius = max(c.radius, 0.004*size)
	}
	if len(arms) > 1 {
		limit := c.friction * c.load()
		c.frictions = append(c.frictions, &plainRow{about(c.normal.Mul(c.radius)), mgl64.Clamp(float64(m.Twist)*warm*inverseOrZero(c.radius), -limit, limit)})
		c.anchor[2] = wide(m.Anchor).Dot(c.normal) * warm
	}
	c.rolling = wide(extra.Torque).Mul(warm)
	return c
}

// leads returns how far the arms from A and from B are shifted.
func (c *plainContact) leads(m state.Manifold, centre vec, s Settings) (ofA, ofB vec) {
	advance, spin, glides := c.a.rotation.Rotate(wide(m.Advance)), c.b.first.angular.Sub(c.a.first.angular), math.Signbit(float64(m.Radius))
	if !glides {
		ofA = advance
	}
	if slices.Max(m.Forces[:len(c.points)]) == 0 {
		return ofA, ofB
	}
	var lead, half, share float64
	if !s.Split && s.Substeps > 1 {
		lead, half = (1-1/float64(s.Substeps))*testStep/2, testStep/2
		share = mgl64.Clamp(-c.normal.Dot(spin.Cross(advance))*inverseOrZero(float64(m.Sinking*m.Size)*state.SinkingShare*testStep), -1, 1)
	}
	turned := func(arm vec, time float64) vec {
		return c.across(spin.Cross(arm)).Mul(time / (1 + spin.LenSqr()*time*time/4))
	}
	var swing vec
	if arm := centre.Add(c.b.position.Sub(c.a.position)).Add(ofA); c.path.take(arm.Dot(c.normal) < 0) {
		swing = turned(arm, -half)
	}
	hangs := c.path.take(centre.Dot(c.normal) > 0)
	if hangs {
		lead = half
	} else if m.Radius == 0 && !glides {
		lead = 0
	}
	if ofB = turned(centre.Add(c.normal.Mul(float64(m.Radius))), lead); glides {
		ofB = advance.Mul(max(lead/testStep, 0.08) - share/2)
	}
	apart := c.b.first.linear.Sub(c.a.first.linear).Mul(half)
	bounded := func(v, bound vec) vec { return v.Mul(min(bound.Len()*inverseOrZero(v.Len()), 1)) }
	if ofA = ofA.Add(bounded(swing, ofB.Add(apart))); hangs {
		ofB = bounded(ofB, swing.Sub(apart))
	}
	return ofA, ofB
}

func about(axis vec) [2]twist { return [2]twist{{angular: axis.Mul(-1)}, {angular: axis}} }

func (c *plainContact) across(v vec) vec { return v.Sub(c.normal.Mul(v.Dot(c.normal))) }

func (c *plainContact) load() (total float64) {
	for _, p := range c.points {
		total += p.impulse
	}
	return total
}

func (c *plainContact) sliding() vec {
	return c.tangents[0].Mul(c.frictions[0].impulse).Add(c.tangents[1].Mul(c.frictions[1].impulse))
}

func (r *plainRow) speedAt(a, b twist) float64 { return r.jacobian[0].dot(a) + r.jacobian[1].dot(b) }

func (c *plainContact) speeds(rows []*plainRow) (speeds []float64) {
	for _, row := range rows {
		speeds = append(speeds, row.speedAt(c.a.velocity, c.b.velocity))
	}
	return speeds
}

func (c *plainContact) apply(jacobian [2]twist, impulse float64) {
	c.a.velocity.add(c.a.response(jacobian[0]), impulse)
	c.b.velocity.add(c.b.response(jacobian[1]), impulse)
}

func (c *plainContact) set(rows []*plainRow, impulses []float64) {
	for i, row := range rows {
		c.apply(row.jacobian, impulses[i]-row.impulse)
		row.impulse = impulses[i]
	}
}

func (c *plainContact) warmStart() {
	for _, row := range slices.Concat(c.normals, c.frictions, []*plainRow{&c.tip}) {
		c.apply(row.jacobian, row.impulse)
	}
	c.apply(about(c.rolling), 1)
}

// k returns J M⁻¹ Jᵀ.
func (c *plainContact) k(rows ...*plainRow) [][]float64 {
	k := make([][]float64, len(rows))
	for i, row := range rows {
		for _, other := range rows {
			k[i] = append(k[i], row.speedAt(c.a.response(other.jacobian[0]), c.b.response(other.jacobian[1])))
		}
	}
	return k
}

// solveFor solves k x = right for the unknowns that are wanted, of at most four, and leaves the others at zero.
func solveFor(k [][]float64, right []float64, wanted func(i int) bool) []float64 {
	m, r := mgl64.Ident4(), mgl64.Vec4{}
	for i := range k {
		for j := range k {
			if wanted(i) && wanted(j) {
				m.Set(i, j, k[i][j])
				r[i] = right[i]
			}
		}
	}
	x := make([]float64, len(k))
	for i := range x { // Cramer's rule
		replaced := m
		if replaced.SetCol(i, r); wanted(i) {
			x[i] = replaced.Det() / m.Det()
		}
	}
	return x
}

func inverseOrZero(x float64) float64 {
	if x > 0 {
		return 1 / x
	}
	return 0
}

// largerEigenvalue is that of k's first two rows.
func largerEigenvalue(k [][]float64) float64 {
	return (k[0][0]+k[1][1])/2 + math.Hypot((k[0][0]-k[1][1])/2, k[0][1])
}

// press is one pass over the points: the block of those that press, and then a sweep. It takes a share of the answer.
func (c *plainContact) press(share float64, bias func(p *plainPoint) float64) {
	k, residuals := c.k(c.normals...), c.speeds(c.normals)
	for i, p := range c.points {
		if residuals[i] += bias(p); len(k) > 1 {
			k[i][i] *= 1.003
		}
	}
	after := solveFor(k, residuals, func(i int) bool { return c.points[i].pressing })
	for i, p := range c.points {
		after[i] = p.impulse - after[i]
	}
	if len(k) > 1 && c.path.take(slices.Min(after) < 0) {
		for i, p := range c.points {
			after[i] = p.impulse / share
		}
	}
	for i := range after {
		residual := residuals[i]
		for j, p := range c.points {
			residual += k[i][j] * (after[j] - p.impulse)
		}
		after[i] = max(after[i]-residual/k[i][i], 0)
	}
	for i := range after {
		after[i] *= share
	}
	c.set(c.normals, after)
}

func (c *plainContact) slip() []float64 {
	slip := c.speeds(c.frictions)
	for i := range slip {
		slip[i] -= c.target[i]
	}
	return slip
}

// springOf returns the rate and share of an implicit spring, from its stiffness and damping per unit of mass.
func springOf(hertz, ratio, h float64) (rate, share float64) {
	k, damping := 4*math.Pi*math.Pi*hertz*hertz, 4*math.Pi*hertz*ratio
	return k / (damping + h*k), 1 / (1 + 1/(h*(damping+h*k)))
}

// rub is one pass of friction. It is anchored if it is given the slip with which the bodies have moved.
func (c *plainContact) rub(moved []float64) {
	k, slip, all := c.k(c.frictions...), c.slip(), func(int) bool { return true }
	bound := max(largerEigenvalue(k), k[len(k)-1][len(k)-1])
	for i := range k {
		k[i][i] += 1e-6 * bound
	}
	var sticking, sliding vec
	for i, stop := range solveFor(k, slip, all) {
		sticking[i], sliding[i] = c.frictions[i].impulse-stop, c.frictions[i].impulse-slip[i]/bound
	}
	if moved != nil {
		_, share := springOf(stiffestAnchor, dampingRatio, 1)
		for i, stop := range solveFor(k, moved, all) {
			c.anchor[i] -= 4 * math.Pi * math.Pi * stiffestAnchor * stiffestAnchor * stop
			sticking[i] = share*sticking[i] + (1-share)*c.anchor[i]
		}
	}
	if limit := c.friction * c.load(); !c.path.take(sticking.Len() < limit) {
		if sticking = within(sliding, limit); moved != nil {
			c.anchor = sticking
		}
	}
	c.set(c.frictions, sticking[:])
}

func within(v vec, limit float64) vec {
	if v.Len() > limit {
		return v.Mul(limit / v.Len())
	}
	return v
}

func (c *plainContact) roll() {
	k := c.k(&plainRow{jacobian: about(c.tangents[0])}, &plainRow{jacobian: about(c.tangents[1])}, &plainRow{jacobian: about(c.normal)})
	spin := c.b.velocity.angular.Sub(c.a.velocity.angular)
	rolling := within(c.across(c.rolling.Sub(spin.Mul(inverseOrZero(largerEigenvalue(k))))), c.load()*float64(c.extra.Rolling))
	rolling = rolling.Add(within(c.normal.Mul(c.rolling.Sub(spin.Mul(inverseOrZero(k[2][2]))).Dot(c.normal)), c.load()*float64(c.extra.Spinning)))
	c.apply(about(rolling.Sub(c.rolling)), 1)
	c.rolling = rolling
}

// spring is the pass in which overlaps push back, but for those that are deep.
func (c *plainContact) spring(s Settings, h, pushSpeed float64, deep func(*plainPoint) bool) {
	hertz := s.ContactHertz
	if c.a.invMass.Trace() == 0 {
		hertz *= 2
	}
	rate, share := springOf(min(hertz, stiffestContact/h), s.ContactDampingRatio, h)
	switch {
	case c.extra.Hertz > 0:
		rate, share = springOf(float64(c.extra.Hertz), float64(c.extra.DampingRatio), h)
		pushSpeed = math.Inf(1)
	case s.Split:
		rate, share = s.ERP/h, 1
	case !c.path.take(slices.ContainsFunc(c.points, func(p *plainPoint) bool { return p.separation <= 0 })):
		share = 1
	}
	biases := map[*plainPoint]float64{}
	sunk, k := false, c.k(c.normals...)
	for _, p := range c.points {
		if biases[p] = max(rate*p.separation, -pushSpeed); deep(p) {
			biases[p] = 0
		} else if p.separation > 0 {
			biases[p] = p.separation / h
		}
		sunk = sunk || p.separation < -c.deep
	}
	for i := 0; i < len(k) && c.path.take(sunk && !s.Split && c.extra.Hertz == 0); i++ {
		if len(k) > 1 {
			k[i][i] *= 1.003
		}
		p, held := c.points[i], 0.0
		for j, other := range c.points {
			held += k[i][j] * other.impulse
		}
		bound, kept := max(pushSpeed, held*min(2*c.lately*h*inverseOrZero(c.load()), 1e6)), min(2+2*biases[p]/pushSpeed, 1)
		biases[p] = max(biases[p], -max(bound-held, (1-share)*max(bound, held*kept)))
	}
	c.press(share, func(p *plainPoint) float64 { return biases[p] })
}

func (c *plainContact) substep(s Settings, h, pushSpeed float64) {
	c.spring(s, h, pushSpeed, func(*plainPoint) bool { return false })
	c.a.shift.add(c.a.velocity, h)
	c.b.shift.add(c.b.velocity, h)
	for i, speed := range c.speeds(c.normals) {
		c.points[i].separation += speed * h
	}
	moved, twisting := c.slip(), c.speeds([]*plainRow{&c.tip})[0]
	if c.extra.Hertz == 0 {
		c.press(1, func(p *plainPoint) float64 {
			if c.bounces && c.path.take(p.separation > 0 && p.impulse <= -0.25*c.speeds([]*plainRow{&p.plainRow})[0]/c.k(&p.plainRow)[0][0]) {
				return 1e6 * p.separation / h // it keeps its speed for the hit
			}
			return max(p.separation, 0) / h
		})
	}
	c.rub(moved)
	if limit := c.friction * c.load() * c.radius; len(c.points) == 1 {
		c.set([]*plainRow{&c.tip}, []float64{mgl64.Clamp(c.tip.impulse-twisting*inverseOrZero(c.k(&c.tip)[0][0]), -limit, limit)})
	}
	c.roll()
}

func (c *plainContact) splitStep(s Settings, dt, pushSpeed float64) {
	deep := func(p *plainPoint) bool { return c.path.take(p.separation < -s.SplitThreshold && c.extra.Hertz == 0) }
	for range s.Iterations {
		c.spring(s, dt, pushSpeed, deep)
		c.rub(nil)
		c.roll()
	}
	// Pushing is the same pass, on bodies that start at rest and points that start without impulses.
	a, b := *c.a, *c.b
	a.velocity, b.velocity = twist{}, twist{}
	pushes := plainContact{a: &a, b: &b}
	for _, p := range c.points {
		point := *p
		point.impulse = 0
		pushes.points, pushes.normals = append(pushes.points, &point), append(pushes.normals, &point.plainRow)
	}
	for range s.Iterations {
		pushes.press(1, func(p *plainPoint) float64 {
			if deep(p) {
				return max(p.separation*s.ERP/dt, -pushSpeed)
			}
			return 1e9
		})
	}
	c.path = append(c.path, pushes.path...)
	for body, push := range map[*plainBody]twist{c.a: a.velocity, c.b: b.velocity} {
		body.shift.add(body.velocity, dt)
		body.shift.add(twist{push.linear, push.angular.Mul(s.TurnERP)}, dt)
	}
}

// noteArrival finds the speed at which the fastest point will have closed its gap, from velocities of some age in s.
func (c *plainContact) noteArrival(age float64) {
	acceleration := 0.0 // with which the centre closes
	for _, p := range c.points {
		acceleration -= p.weight * p.speedAt(c.a.acceleration, c.b.acceleration)
	}
	for _, p := range c.points {
		if closing := -p.speedAt(c.a.first, c.b.first); c.path.take(closing > 0) {
			closing += acceleration * age
			c.arrival = max(c.arrival, math.Sqrt(max(closing*closing+2*acceleration*p.separation, 0)))
		}
	}
}

// plainTick takes two bodies through a tick. A manifold whose points are all absent leaves them free.
func plainTick(a, b *plainBody, m state.Manifold, extra state.Extra, s Settings, rounding func() float64) (c *plainContact, h float64) {
	h, substeps := testStep/float64(s.Substeps), s.Substeps
	warm := h
	if s.Split {
		h, warm, substeps = testStep, s.WarmStart*testStep, 1
	}
	c = newPlainContact(a, b, m, extra, warm, s, rounding)
	size := float64(m.Size)
	pushSpeed := max(float64(s.PushSpeed.Fixed), float64(s.PushSpeed.PerRootSize)*math.Sqrt(size), float64(s.PushSpeed.PerSize)*size)
	if s.Split {
		c.noteArrival(h / 2)
	} else {
		c.noteArrival(0)
	}
	for range substeps {
		if len(c.points) == 0 {
			a.fly(h, !s.Split)
			b.fly(h, !s.Split)
			continue
		}
		a.drive(h)
		b.drive(h)
		if c.warmStart(); s.Split {
			c.splitStep(s, h, pushSpeed)
		} else {
			c.substep(s, h, pushSpeed)
		}
		for _, p := range c.points {
			p.total += p.impulse
		}
		c.totalSliding = c.totalSliding.Add(c.sliding())
	}
	a.finish(&c.path)
	b.finish(&c.path)
	return c, h
}
