package solver

import (
	"github.com/skerry-physics/skerry/islands"
	"github.com/skerry-physics/skerry/kernels"
)

// How a pass gets to every body or constraint of a batch, on one worker or on a team.

// mostBodies is the most that go through a kernel at a time.
const mostBodies = 1024

func (p *pool) eachBody(pass pass) {
	if first, end := p.wavefront.bodies(p.batch); p.team != nil && first < end {
		p.share(phase{someBodies, pass, int32(first), int32(end)}, islands.OverBodies)
	} else {
		p.visitBodies(pass, first, end, p.slot)
	}
}

func (p *pool) visitBodies(pass pass, first, end, slot int) {
	for ; first < end; first += mostBodies {
		p.doBodies(pass, first, min(end-first, mostBodies), slot)
	}
}

// eachColour visits the constraints colour by colour.
func (p *pool) eachColour(pass pass) {
	split := false
	for i, colour := range p.batch.Colours {
		if colour.OnCopies && !split {
			p.splitHubs(pass)
		} else if split && !colour.OnCopies {
			p.joinHubs(pass)
		}
		split = colour.OnCopies
		switch first, end := p.wavefront.chunks(p.batch, colour); {
		case colour.InOrder: // the portable kernels take one lane after another, with the same arithmetic
			p.catchUp()
			p.visit(pass, kernels.Portable, p.batch.RunsOf(first, end))
		case p.runsAhead || p.team != nil && !colour.Chained && first < end:
			p.share(phase{someChunks, pass, first, end}, islands.FirstColour+i)
		default:
			p.visit(pass, p.Backend, p.batch.RunsOf(first, end))
		}
	}
	if split {
		p.joinHubs(pass)
	}
	p.iterateMimics(pass)
}

func (p *pool) eachColourIf(used bool, pass pass) {
	if used && p.batch.Contacts > 0 {
		p.eachColour(pass)
	}
}

// eachRun visits the constraints in any order, for a pass that changes no body.
func (p *pool) eachRun(pass pass) {
	p.splitHubs(pass)
	switch {
	case p.wavefront.tiled:
		p.eachColour(pass)
	case p.team != nil:
		p.share(phase{over: allChunks, pass: pass}, islands.OverAll)
	default:
		p.visit(pass, p.Backend, p.batch.Runs)
	}
}

func (p *pool) visit(pass pass, backend kernels.Backend, runs []islands.Run) {
	for _, run := range runs {
		if p.Tracer != nil {
			p.traceRun(pass, run)
		}
		if run.Rows.IsContact() {
			p.visitContacts(pass, backend, run)
		} else {
			p.visitJoints(pass, backend, run)
		}
	}
}
