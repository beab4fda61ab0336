package dynamics

import (
	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/internal/world/state"
	"github.com/skerry-physics/skerry/kernels/generator/lane"
)

// This file is an iterated joint's part in the impacts of impact.go.
//
// Like a contact, a rigid row takes them on an impulse of its own: a soa.Blow. Left in λ it would start the next substep,
// where one pass cannot take it out of a lever again, and the bounce that follows would be harder than the first. Any other
// row has only so much to give in a substep, so it keeps to its λ. A motor or dry friction that turns out to have force to spare
// has been rigid, and then hands on what its λ has gained.

// blowRow is a number of a joint's block, the place of its blow, and where it is rigid.
type blowRow struct {
	held, blow string
	rigid      Mask
}

// partRows lists those of the constraint parts.
func (j *joint) partRows() (rows []blowRow) {
	rigid := j.k.Mask(true)
	if j.compliant {
		rigid = lane.Read[spring](j.block, "Softness").given().Not()
	}
	for _, part := range j.parts {
		name := "AngularImpulse"
		if _, isPoint := part.(pointConstraint); isPoint {
			name = "Impulse"
		}
		for _, axis := range []string{".X", ".Y", ".Z"} {
			rows = append(rows, blowRow{name + axis, name + axis, rigid})
		}
	}
	return rows
}

// blowRows lists those and the limits.
func (g general) blowRows() []blowRow {
	rows := g.partRows()
	for _, c := range g.coordinates {
		r, rigid := c.rows(g.joint), lane.Read[spring](g.block, "Softness").given().Not()
		if c.role == custom {
			const unbounded = 1e9 // N·s
			bounded := func(by Float) Mask { return by.Abs().Above(0).And(by.Abs().Below(unbounded)) }
			rigid = rigid.AndNot(lane.Read[spring](r, "Spring").given().Or(bounded(r.Float("MinImpulse"))).Or(bounded(r.Float("MaxImpulse"))))
		}
		rows = append(rows, blowRow{lane.Index("Coordinates", c.index) + ".Impulses.Limit", lane.Index("Limits", c.index), rigid})
	}
	return rows
}

func (j *joint) strike() { j.inImpact(j.partRows, func(Fields) { j.sweep(j.rigid()) }) }

func (g general) strike() {
	g.inImpact(g.blowRows, func(blow Fields) {
		tally := func(sign float32) {
			g.eachBoundedRow(func(d drive, name, gained string) {
				blow.Put(gained, blow.Float(gained).Add(d.r.Float("Impulses."+name).Times(sign)))
			})
		}
		tally(-1)
		g.solveAll(g.rigid())
		tally(1)
	})
}

// eachBoundedRow visits the motors and dry frictions, with their names among a coordinate's impulses and in a soa.Blow.
func (g general) eachBoundedRow(visit func(d drive, name, gained string)) {
	for _, d := range g.drives() {
		visit(d, "Motor", lane.Index("Motors", d.index))
		visit(d, "Friction", lane.Index("Frictions", d.index))
	}
}

// handOn moves what such a row has gained into the blow of its limits, which have the same J.
func handOn(blow Fields, d drive, name, gained string) {
	impulse, limit := d.r.Float("Impulses."+name), lane.Index("Limits", d.index)
	spare := impulse.Greater(d.r.Float("MinFriction")).And(impulse.Less(d.r.Float("MaxFriction")))
	if name == "Motor" {
		spare = impulse.Greater(d.r.Float("MinImpulse")).And(impulse.Less(d.r.Float("MaxImpulse"))).AndNot(d.r.Int("Drive").Is(state.ByServo))
	}
	d.j.k.If(blow.Float(gained).Abs().Above(0), func() {
		handed := blow.Float(gained).Where(spare)
		d.r.Put("Impulses."+name, impulse.Sub(handed))
		blow.Put(limit, blow.Float(limit).Add(handed))
		blow.Put(gained, d.j.k.Float(0))
	})
}

// inImpact has sweep solve the rows as one round of an impact, with the blows in the places of the λ.
func (j *joint) inImpact(rows func() []blowRow, sweep func(blow Fields)) {
	j.block = j.stream(j.k, "joints")
	blow := lane.Stream[soa.Blow](j.k, "blows")
	swap := func() {
		for _, row := range rows() {
			a, b := j.block.Float(row.held), blow.Float(row.blow)
			j.block.Put(row.held, lane.Select(row.rigid, b, a))
			blow.Put(row.blow, lane.Select(row.rigid, a, b))
		}
	}
	inRound(j.k, j.block, j.k.Mask(true), func(r impactRound, bodies *bodyPair) {
		before := *bodies
		j.bodies, j.step = bodies, r.step
		swap()
		sweep(blow)
		swap()
		r.spread(&before, bodies, nil)
	})
}

// afterWave has apply add the blows to j.bodies, which are the changes of contact.endImpacts, and to the totals. Meanwhile they
// stand in the places of the λ. Then it clears them.
func (j *joint) afterWave(blow Fields, rows []blowRow, apply func()) {
	changes := lane.TableOf[soa.Twist](j.k, "changes")
	size := sum(listOf(len(rows), func(i int) Float { return blow.Float(rows[i].blow).Abs() }))
	j.k.If(size.Above(0), func() {
		held := listOf(len(rows), func(i int) Float { return j.block.Float(rows[i].held) })
		for _, row := range rows {
			j.block.Put(row.held, blow.Float(row.blow))
			blow.Put(row.blow, j.k.Float(0))
		}
		j.bodies = loadPair(changes, j.block)
		apply()
		j.bodies.store()
		for i, row := range rows {
			j.block.Put(row.held, held[i])
		}
	})
}

func (j *joint) endImpacts() {
	j.block = j.stream(j.k, "joints")
	j.afterWave(lane.Stream[soa.Blow](j.k, "blows"), j.partRows(), func() {
		j.apply(j.accumulated())
		j.addToTotals()
	})
}

func (g general) endImpacts() {
	g.block = g.stream(g.k, "joints")
	blows := lane.Stream[soa.Blow](g.k, "blows")
	g.eachBoundedRow(func(d drive, name, gained string) { handOn(blows, d, name, gained) })
	g.afterWave(blows, g.blowRows(), func() {
		limits := g
		limits.coordinates = listOf(len(g.coordinates), func(i int) coordinate {
			c := g.coordinates[i]
			if c.role == driven {
				c.role = limited
			}
			return c
		})
		blow := limits.accumulated()
		g.apply(blow)
		g.addToTotals(blow.B, g.k.Mask(true))
	})
}
