package broadphase

import (
	"github.com/skerry-physics/skerry/internal/cpu"
	"github.com/skerry-physics/skerry/internal/world/state"
)

// A robot's own links, or a cart's wheels, are most of what it overlaps. They are found again in every tick and never become
// pairs, so they are ruled out here, from eight bytes a body, before [Broadphase.Collides] would look into their records.

// kin is some of the bodies that one never is a pair with.
type kin struct {
	family uint32
	joined int32 // the complement of an id, or zero
}

// NoteFamily reads a body's family again, as [Broadphase.Touch] does, and has no pairs sought.
func (p *Broadphase) NoteFamily(id int32) {
	if p.few.listed = false; p.Family == nil {
		return
	}
	if family := p.Family(id); family != 0 || int(id) < len(p.kin) {
		p.kin = state.Extended(p.kin, int(id)+1)
		p.kin[id].family = family
	}
}

// Join hints that Collides will refuse two bodies until [Broadphase.Unjoin]. A body has room for one such hint, which is enough for a tree.
func (p *Broadphase) Join(a, b int32) {
	p.few.listed, p.kin = false, state.Extended(p.kin, int(max(a, b))+1)
	if p.kin[b].joined == 0 {
		p.kin[b].joined = ^a
	} else if p.kin[a].joined == 0 && p.kin[b].joined != ^a {
		p.kin[a].joined = ^b
	}
}

// Unjoin takes back any hint about two bodies.
func (p *Broadphase) Unjoin(a, b int32) {
	for _, ends := range [...][2]int32{{a, b}, {b, a}} {
		if int(ends[0]) < len(p.kin) && p.kin[ends[0]].joined == ^ends[1] {
			p.few.listed, p.kin[ends[0]].joined = false, 0
		}
	}
}

// UnjoinAll takes back all hints.
func (p *Broadphase) UnjoinAll() {
	p.few.listed = false
	for i := range p.kin {
		p.kin[i].joined = 0
	}
}

// areKin is 1 if two bodies are known never to be a pair, and otherwise 0.
func areKin(all []kin, a, b int32) int {
	if uint(a) >= uint(len(all)) || uint(b) >= uint(len(all)) {
		return 0
	}
	ofA, ofB := all[a], all[b]
	return cpu.OneIf(ofA.family == ofB.family)&cpu.OneIf(ofA.family != 0) | cpu.OneIf(ofA.joined == ^b) | cpu.OneIf(ofB.joined == ^a)
}

// dropKin removes such pairs from two parallel lists, and returns how many remain.
func (p *Broadphase) dropKin(firsts, seconds []int32) (kept int) {
	if len(p.kin) == 0 {
		return len(firsts)
	}
	for i, first := range firsts {
		second := seconds[i]
		firsts[kept], seconds[kept] = first, second
		kept += 1 - areKin(p.kin, first, second)
	}
	return kept
}
