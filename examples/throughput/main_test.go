package main

import "testing"

func TestThePileHasSettledAndWorkersChangeNoBit(t *testing.T) {
	const grains = 360
	pile := newPile(grains)
	var hashes [2]uint64
	for i := range hashes {
		timing, stats, err := measure(pile, i+1)
		if err != nil {
			t.Fatal(err)
		}
		if len(timing.Steps) != timedSteps || stats.AwakeBodies != grains || stats.Contacts < 2*grains {
			t.Errorf("timed %d steps of %+v", len(timing.Steps), stats)
		}
		hashes[i] = timing.Hash
	}
	if hashes[0] != hashes[1] {
		t.Errorf("one worker and two gave %x", hashes)
	}
}
