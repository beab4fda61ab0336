package islands

import (
	"slices"

	"github.com/skerry-physics/skerry/internal/cpu"
	"github.com/skerry-physics/skerry/internal/geometry/math32"
	"github.com/skerry-physics/skerry/internal/world/state"
)

// Contacts grow stiffer with the rate of substeps, and each measures the stiffness that it needs
// (kernels/dynamics/strain.go). An island doubles its substeps until it has that, and halves them when half would be
// ample. Its effort is kept in its contacts, trees and stretched joints, so it lasts through sleep, and no body carries it off to another island.
//
// The verdict comes from a largest value and a sum of integers, so the order of the edges does not matter.

// Efforts says what more substeps would bring.
type Efforts interface {
	// Effort returns the substeps of an island that has doubled them so many times, and the Ω² of its contacts.
	Effort(effort uint8) (substeps int32, stiffness float32)
	// Rate returns 1/h for so many substeps, in 1/s.
	Rate(substeps int32) float32
}

const (
	// ample is how many times its need an island must still have after halving its substeps.
	ample = 2
	// One contact may sink worstSinking times as far as the mean. One that is crushed between two immovable bodies never
	// has enough, so it counts for at most mostExcess in the mean, and alone it asks for no more than mostLocalEffort.
	worstSinking    = 10
	mostExcess      = 64
	mostLocalEffort = 2
	// mostVisits bounds an island's constraints times the substeps that it raises itself to.
	mostVisits = 1 << 23
)

// needs sums up what some constraints of an island ask for.
type needs struct {
	buckling, sinking float32 // the largest
	sum, contacts     int64   // of sinking, in units
	stretching        float32 // 1/s²: the largest of an iterated joint
	joints            int
	wedged            bool // some contact is
}

const needUnit = 1 << 12 // of needs.sum, for a need that equals the stiffness

// unitsOf returns a need in those, given how many make 1/s².
func unitsOf(sinking, scale float32) int64 {
	return int64(math32.Min(sinking*scale, mostExcess*needUnit))
}

func (n needs) meanSinking(stiffness float32) float32 {
	return float32(float32(n.sum/max(n.contacts, 1)) / needUnit * stiffness)
}

func (n needs) with(other needs) needs {
	return needs{
		max(n.buckling, other.buckling), max(n.sinking, other.sinking), n.sum + other.sum, n.contacts + other.contacts,
		max(n.stretching, other.stretching), n.joints + other.joints, n.wedged || other.wedged,
	}
}

// ChooseEffort sets each island's effort for the next tick, from the needs that the solver has just stored. The forces
// are those of the tick, by body, if it had any.
func (s *Islands) ChooseEffort(forces []state.Force) {
	if s.forces = forces; !slices.ContainsFunc(s.Batches, (*Batch).mayChangeEffort) {
		return
	}
	s.leastStrain = s.squaredRate(0, 0) / ample
	s.apportion((*Batch).mayChangeEffort)
	s.eachPortion((*Islands).assess)
	shared := false
	for rest := s.portions; len(rest) > 0; rest = rest[rest[0].spread:] {
		batch := rest[0].batch
		if rest[0].spread > 1 {
			var all needs
			for i := range rest[0].spread {
				all = all.with(rest[i].needs)
			}
			if chosen := s.effortFor(batch, batch.edges, batch.Bodies[:batch.Dynamic], all); chosen != batch.Effort {
				batch.dirty.Store(true)
				for i := range rest[0].spread {
					rest[i].regraded, rest[i].effort, shared = true, chosen, true
				}
			}
		}
		s.regraded = s.regraded || batch.dirty.Load()
	}
	if shared {
		s.eachPortion((*Islands).regrade)
	}
	s.takeWhips()
}

// regrade gives a region of a large island the effort that has been chosen for it.
func (s *Islands) regrade(p *portion, _ int) {
	if !p.regraded {
		return
	}
	edges := shareOf(p, p.batch.edges)
	for i := range edges {
		s.setEffort(&edges[i], p.effort)
	}
}

func (b *Batch) mayChangeEffort() bool {
	return b.Effort > 0 || b.Exact && !b.placid || b.Strained.Load()
}

// presumeEffort gives a first guess to a new contact between bodies that have just been put in place. Small ones would
// sink by their own size in the tick or two that measuring takes, and a structure would not recover from that.
//
// Only its records say that it is new. How it came to be scheduled depends on when the world was last restored.
func (s *Islands) presumeEffort(id int32) {
	link := s.Links.At(id)
	if link.Colour != 0 || link.Rows == state.NoRows {
		return
	}
	s.presumeBlow(link, s.Manifolds.At(id))
	for _, body := range [...]int32{link.A, link.B} {
		if m := s.Motion.At(body); m.Linear != (math32.Vec3{}) || m.Angular != (math32.Vec3{}) {
			return
		}
	}
	m := s.Manifolds.At(id)
	if m.Sinking != 0 || !s.Awake.Has(link.A) && !s.Awake.Has(link.B) {
		return
	}
	const presumedLoad = 16 // times the lighter body's weight, unless the heavier one's is more
	load := presumedLoad * 2.0
	if a, b := s.Bodies.At(link.A).Mass, s.Bodies.At(link.B).Mass; s.dynamic[link.A] && s.dynamic[link.B] {
		load = max(load, max(a, b)/min(a, b))
	}
	m.Sinking = math32.Min(float32(load)*s.Step.Gravity.Len()/(state.SinkingShare*m.Size), state.Absent)
	for link.Effort = 0; !s.meets(link.Effort, m.Sinking); {
		link.Effort++
	}
}

// meets reports whether an effort gives some stiffness, or as much of it as there is to be had.
func (s *Islands) meets(effort uint8, need float32) bool {
	_, stiffness := s.Efforts.Effort(effort)
	if need <= stiffness {
		return true
	}
	_, stiffer := s.Efforts.Effort(effort + 1)
	return stiffer <= stiffness || effort == state.MostEffort
}

func (s *Islands) assess(p *portion, _ int) {
	batch, before := p.batch, Island{}
	for _, island := range batch.Islands {
		edges := shareOf(p, batch.edges[before.edgesEnd:island.edgesEnd])
		if p.needs = s.needsOf(edges, batch.Effort); p.spread == 1 {
			s.settle(batch, edges, batch.Bodies[before.bodiesEnd:island.bodiesEnd], p.needs)
		}
		before = island
	}
}

// needsOf also brings constraints that have just joined an island up to its effort.
func (s *Islands) needsOf(edges []edge, now uint8) (n needs) {
	_, stiffness := s.Efforts.Effort(now)
	for i, scale := 0, needUnit/stiffness; i < len(edges); i++ {
		if ahead := &edges[min(i+8, len(edges)-1)]; ahead.rows.IsContact() {
			cpu.PrefetchValue(&s.Manifolds.At(ahead.id).Sinking)
		}
		e := &edges[i]
		if s.setEffort(e, now); e.rows.IsContact() {
			m := s.Manifolds.At(e.id)
			n.buckling, n.sinking = math32.Max(m.Buckling, n.buckling), math32.Max(m.Sinking, n.sinking)
			n.sum, n.contacts, n.wedged = n.sum+unitsOf(m.Sinking, scale), n.contacts+1, n.wedged || m.Buckling < 0
		} else if e.rows.IsJoint() {
			n.stretching, n.joints = math32.Max(s.strainOf(e), n.stretching), n.joints+1
		}
	}
	return n
}

func (s *Islands) setEffort(e *edge, effort uint8) {
	if e.effort != effort && (e.rows.IsContact() || e.inTree || e.effort > 0 || s.strainOf(e) > s.leastStrain) {
		e.effort, s.scheduling(e).Effort = effort, effort
	}
}

// settle gives an island the effort that it needs.
func (s *Islands) settle(batch *Batch, edges []edge, bodies []int32, n needs) {
	if chosen := s.effortFor(batch, edges, bodies, n); chosen != batch.Effort {
		batch.dirty.Store(true)
		for i := range edges {
			s.setEffort(&edges[i], chosen)
		}
	}
}

func (s *Islands) effortFor(batch *Batch, edges []edge, bodies []int32, n needs) uint8 {
	work, now := batch.Work, batch.Effort
	need := math32.Max(n.buckling, s.auditedSinking(edges, bodies, n, now))
	ofJoints, held := n.stretching, false
	if n.joints > 0 {
		s.followWhips(edges, work, n.stretching)
	}
	if work.Exact {
		free := n.joints == len(edges)
		ofTrees, spin := s.treeNeed(edges, free)
		s.followUnrest(batch, edges, spin, free)
		ofJoints, held = math32.Max(ofTrees, ofJoints), free && now > 0 && s.holdsOn(edges, !s.servesJoints(now-1, work.Passes, ofTrees*ample))
	}
	enough := func(effort uint8, margin float32) bool {
		substeps, _ := s.Efforts.Effort(effort + 1)
		return s.meets(effort, need*margin) && (effort >= mostLocalEffort || s.meets(effort, n.sinking*margin/worstSinking)) &&
			s.servesJoints(effort, work.Passes, ofJoints*margin) || int(substeps)*len(edges) > mostVisits
	}
	if now > 0 && !held && enough(now-1, ample) {
		return now - 1
	}
	for !enough(now, 1) {
		now++
	}
	return now
}
