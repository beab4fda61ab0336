package solver

import (
	"unsafe"

	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/internal/world/state"
)

// A seat has room for four points. A contact with fewer has zeros for the rest, which add nothing to any sum.

// laneCopy copies from a lane of one block to a lane of another.
type laneCopy struct{ to, from uint32 }

// fields copies as many fields as from has, and makes the rest zero.
func (c laneCopy) fields(to, from []soa.Ints) {
	for i := range to[:len(from)] {
		to[i][c.to%soa.Width] = from[i][c.from%soa.Width]
	}
	for i := len(from); i < len(to); i++ {
		to[i][c.to%soa.Width] = 0
	}
}

// fieldsOf returns those of a part of a block.
func fieldsOf[T any](part *T) []soa.Ints {
	return unsafe.Slice((*soa.Ints)(unsafe.Pointer(part)), unsafe.Sizeof(*part)/unsafe.Sizeof(soa.Ints{}))
}

// sitDown copies a party's rows to its seat.
func (p *pool) sitDown(party *party) {
	run, bench, block := p.batch.Runs[party.run], &p.front.benches[party.seat/soa.Width], party.index/soa.Width
	c, to, own := laneCopy{uint32(party.seat), uint32(party.index)}, &bench.contacts[0], &p.byPlan[run.Plan]
	var head *soa.Contact
	var patch, points, k, blockMass []soa.Ints
	switch run.Rows {
	case state.OnePoint:
		head, points = &own.ones[block].Contact, fieldsOf(&own.ones[block].Points)
	case state.TwoPoints:
		from := &own.twos[block]
		head, patch, points, k, blockMass = &from.Contact, fieldsOf(&from.Patch), fieldsOf(&from.Points), fieldsOf(&from.K), fieldsOf(&from.BlockMass)
	default:
		from := &own.fours[block]
		head, patch, points, k, blockMass = &from.Contact, fieldsOf(&from.Patch), fieldsOf(&from.Points), fieldsOf(&from.K), fieldsOf(&from.BlockMass)
	}
	c.fields(fieldsOf(&to.Contact), fieldsOf(head))
	c.fields(fieldsOf(&to.Patch), patch)
	c.fields(fieldsOf(&to.Points), points)
	c.fields(fieldsOf(&to.K), k)
	c.fields(fieldsOf(&to.BlockMass), blockMass)
	if run.Rows == state.OnePoint {
		from := &own.ones[block]
		c.fields(fieldsOf(&to.StickingMass), fieldsOf(&from.StickingMass))
		c.fields(fieldsOf(&to.Coupling[0]), fieldsOf(&from.Coupling[0]))
		c.fields(fieldsOf(&to.Coupling[1]), fieldsOf(&from.Coupling[1]))
	}
	c.impact(&bench.impacts[0], &own.impacts[block], run.Rows)
}

// standUp copies back what the rounds change.
func (p *pool) standUp(party *party) {
	run, from := p.batch.Runs[party.run], &p.front.benches[party.seat/soa.Width].impacts[0]
	c, to := laneCopy{uint32(party.index), uint32(party.seat)}, &p.byPlan[run.Plan].impacts[party.index/soa.Width]
	c.fields(fieldsOf(&to.Normals), fieldsOf(&from.Normals))
	c.fields(fieldsOf(&to.Changes), fieldsOf(&from.Changes))
	c.fields(fieldsOf(&to.Friction.Changes), fieldsOf(&from.Friction.Changes))
	c.fields(fieldsOf(&to.Friction.Impulses), fieldsOf(&from.Friction.Impulses))
	c.fields(fieldsOf(&to.Ratio), fieldsOf(&from.Ratio))
	c.fields(fieldsOf(&to.Stride), fieldsOf(&from.Stride))
}

func (c laneCopy) impact(to, from *soa.Impact, rows state.Rows) {
	c.fields(fieldsOf(to), fieldsOf(from))
	if rows == state.OnePoint {
		c.fields(fieldsOf(&to.Friction.Arrivals[2]), nil)
		c.fields(fieldsOf(&to.Friction.Impulses[2]), nil)
		c.fields(fieldsOf(&to.Friction.Changes[2]), nil)
	}
	for _, ofPoints := range [...]*[4]soa.Floats{&to.Rebounds, &to.Arrivals, &to.Normals, &to.Changes} {
		c.fields(fieldsOf(ofPoints)[rows.Points():], nil)
	}
}
