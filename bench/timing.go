package bench

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/skerry-physics/skerry/core"
	"github.com/skerry-physics/skerry/scene"
)

// Timing is the times of one run, without its warm-up.
type Timing struct {
	Steps []time.Duration // the wall time of each, in order

	// Only Skerry reports these.
	Stages    []time.Duration // the mean of a step, indexed by core.Stage
	LaneShare float64         // of the solver's vector lanes that held a constraint, over the steps that had any
	Kernel    core.Kernel
	Hash      uint64 // of the final state
}

// Time steps a world, and times the steps after the warm-up. It calls afterStep, unless that is nil, outside the time,
// and stops early if that returns false.
func Time(instance *scene.Instance, steps, warmUp int, afterStep func() bool) (Timing, error) {
	world, stages := instance.World, core.Stages()
	warmUp = untimed(steps, warmUp)
	t := Timing{Stages: make([]time.Duration, len(stages)), Kernel: world.Kernel()}
	solved := 0
	for step := range steps {
		start := time.Now()
		err := world.Step(instance.TimeStep)
		elapsed := time.Since(start)
		if err != nil {
			return Timing{}, fmt.Errorf("step %d: %w", step+1, err)
		}
		if step >= warmUp {
			t.Steps = append(t.Steps, elapsed)
			stats := world.Stats()
			for _, stage := range stages {
				t.Stages[stage] += stats.Time(stage)
			}
			if stats.LaneShare > 0 {
				t.LaneShare += stats.LaneShare
				solved++
			}
		}
		if afterStep != nil && !afterStep() {
			break
		}
	}
	for stage := range t.Stages {
		t.Stages[stage] /= time.Duration(max(1, len(t.Steps)))
	}
	t.LaneShare /= float64(max(1, solved))
	t.Hash = world.Hash()
	return t, nil
}

// untimed returns the number of leading steps that are left out.
func untimed(steps, warmUp int) int {
	if steps <= warmUp {
		return 0
	}
	return max(0, warmUp)
}

// Mean returns the mean time of a step, or 0 if there were none.
func (t Timing) Mean() time.Duration {
	var total time.Duration
	for _, step := range t.Steps {
		total += step
	}
	return total / time.Duration(max(1, len(t.Steps)))
}

// Percentile returns the least time that at least p percent of the steps kept within, or 0 if there were none.
func (t Timing) Percentile(p float64) time.Duration {
	if len(t.Steps) == 0 {
		return 0
	}
	rank := int(math.Ceil(p * float64(len(t.Steps)) / 100))
	return slices.Sorted(slices.Values(t.Steps))[min(max(rank, 1), len(t.Steps))-1]
}
