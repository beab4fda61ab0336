package dynamics

import "github.com/skerry-physics/skerry/kernels/generator/lane"

// A plain joint adds up the impulses of its substeps, since that of the last alone would miss most of a blow.

// tally is where a joint's block keeps an impulse and its sum.
type tally struct{ impulse, total string }

func (j *joint) tallies() []tally {
	return []tally{{"Impulse", "Total"}, {"AngularImpulse", "AngularTotal"}}[:len(j.parts)]
}

func (j *joint) clearTotals() {
	for _, t := range j.tallies() {
		j.block.Put(t.total, j.k.Vec(0, 0, 0))
	}
}

func (j *joint) addToTotals() {
	for _, t := range j.tallies() {
		j.block.Put(t.total, j.block.Vec(t.total).Add(j.block.Vec(t.impulse)))
	}
}

func (j *joint) storeReaction(stored Fields) {
	mean := func(t tally) Vec { // split mode has only the one substep, which no pass adds
		total := j.block.Vec(t.total)
		return lane.Select(j.step.Int("Split").Is(1), total.Add(j.block.Vec(t.impulse)), total).Scale(j.step.Float("Dt").InverseOrZero())
	}
	if stored.Put("", meanForce{mean(j.tallies()[0]), j.plainStrain(stored)}); len(j.parts) > 1 {
		stored.Put("MeanTorque", mean(j.tallies()[1]))
	}
}
