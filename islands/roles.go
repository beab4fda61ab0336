package islands

import (
	"github.com/skerry-physics/skerry/internal/cpu"
	"github.com/skerry-physics/skerry/internal/world/soa"
)

const (
	// ImpactVisits is the constraints times rounds that an island can afford for an impact. A small one may go on until it
	// has converged. A large one gets a few, so that a pit of bouncing balls costs no more than a few piles.
	ImpactVisits = 8192
	// fewBodies is the most in an island that counts as a few.
	fewBodies = 4
)

// assignRoles fills in Roles, once the plans are laid out.
func (b *Batch) assignRoles() {
	b.Roles = soa.Resized(b.Roles, soa.Blocks(len(b.Bodies)))
	clear(b.Roles)
	b.markJointed()
	b.allotRounds()
}

// assignRolesInParts is assignRoles for a layout, whose parts share the work of a large island.
func (s *Islands) assignRolesInParts(l *layout) {
	b := l.batch
	if len(l.parts) == 1 || b.Dynamic <= fewBodies {
		b.assignRoles()
		return
	}
	b.Roles = soa.Resized(b.Roles, soa.Blocks(len(b.Bodies)))
	s.eachPart(l, (*Islands).allotPartsRounds)
	b.markJointed()
}

func (*Islands) allotPartsRounds(l *layout, part int) {
	var role soa.Role
	for lane := range role.Rounds {
		role.Rounds[lane] = ImpactVisits / float32(l.batch.Size())
	}
	roles := l.batch.Roles
	for block := part * len(roles) / len(l.parts); block < (part+1)*len(roles)/len(l.parts); block++ {
		roles[block] = role
	}
}

func (b *Batch) markJointed() {
	for _, run := range b.Runs {
		for i := uint32(0); run.Rows.IsJoint() && i < uint32(run.Count); i++ {
			plan := &b.Plans[uint32(run.Plan)+i/soa.Width]
			for _, row := range [...]int32{plan.A[i%soa.Width], plan.B[i%soa.Width]} {
				if body := uint32(row - FirstRow); row >= FirstRow {
					b.Roles[body/soa.Width].Jointed[body%soa.Width] = soa.Jointed
				}
			}
		}
	}
	for _, run := range b.Trees.Runs {
		for i := range uint32(run.Count) {
			body := uint32(b.Trees.Plans[uint32(run.Plan)+i/soa.Width].Row[i%soa.Width] - FirstRow)
			b.Roles[body/soa.Width].Jointed[body%soa.Width] = soa.InTree
		}
	}
	for _, squad := range b.Trees.Squads {
		for link := squad.First + int32(cpu.OneIf(squad.Anchored)); link < squad.End; link++ {
			for _, row := range b.Trees.LinkPlans[link].Row[:squad.Count] {
				b.Roles[uint32(row-FirstRow)/soa.Width].Jointed[uint32(row-FirstRow)%soa.Width] = soa.InTree
			}
		}
	}
}

// allotRounds fills in what Roles says of each body's island.
func (b *Batch) allotRounds() {
	var before Island
	for _, island := range b.Islands {
		first, end := uint32(before.bodiesEnd), uint32(island.bodiesEnd)
		rounds, few := ImpactVisits/float32(island.edgesEnd-before.edgesEnd), int32(0)
		if end-first <= fewBodies {
			few = 1
			for body := first; body < end; body++ {
				few &^= min(b.Roles[body/soa.Width].Jointed[body%soa.Width], 1)
			}
		}
		for body := first; body < end; body++ {
			role := &b.Roles[body/soa.Width]
			if body%soa.Width == 0 && body >= first+soa.Width && body+soa.Width <= end { // a block of a large island, like the last
				role.Rounds, body = b.Roles[body/soa.Width-1].Rounds, body+soa.Width-1
				continue
			}
			role.Rounds[body%soa.Width], role.Few[body%soa.Width] = rounds, few
		}
		before = island
	}
}
