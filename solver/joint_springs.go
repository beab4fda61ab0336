package solver

import (
	"math"

	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/islands"
)

// The highest frequencies of iterated joints, in cycles per substep. The worse the passes converge, the lower: see settings.go.
const (
	stiffestSmall = 0.3
	stiffestJoint = 0.25
	stiffestCalm  = 0.18
)

const (
	// mostStretch is the gap, as a share of a joint's size, beyond which its island takes more substeps.
	mostStretch = 0.05
	// mostCalmStretch takes its place in a net on which the passes may not converge. Its gaps open under a light load, and more
	// substeps then close them under a heavy one, which pumps it as a child does a swing.
	mostCalmStretch = 0.015
	// rigidHertz is the least JointHertz at which it does so. Softer joints are meant to give.
	rigidHertz = 60
	// leastLeak is the least share of its impulse that a joint of a stiffened net forgets in a substep. A pass takes the joints
	// in one order, which gives the slow modes of a redundant net complex rates, and only this keeps those from growing.
	leastLeak = 0.06
	// lockedLeak takes its place where a locked axis keeps bodies out of a tree. They may be welded at long levers, which a pass
	// hardly moves, and below 0.15 some of those shake themselves apart. Their gaps fade twice as fast, to keep most of the stiffness.
	lockedLeak = 0.2
	// mostDamping is the ratio that leaves about that leak at stiffestCalm.
	mostDamping = 6
)

// fadingTime returns the time τ in which a net's gaps are to fade. A gap C closes at the speed C/τ, which the relaxing pass
// cannot take out of a heavy load. That must bring less energy than sagging by C has cost, so τ² > C/2g.
func fadingTime(size, gravity, fastest float64) float64 {
	const widestGap, slowest = 1.4 * mostStretch, 16 * recoveryTime // it opens a little further while its substeps rise
	if gravity == 0 {
		return fastest
	}
	return min(max(math.Sqrt(widestGap*size/(2*gravity)), fastest), slowest)
}

// suitJoints gives the iterated joints of an island the stiffest spring that is safe there. They grow stiffer with the
// substeps that it has added, or they would converge better but sag as far as before.
func (settings *Settings) suitJoints(step *soa.Step, dt float64, work islands.Work) {
	h, added := dt/float64(step.Substeps), float64(step.Substeps)/float64(settings.Substeps)
	hertz, ratio := settings.JointHertz*added, settings.JointDampingRatio
	switch raised := step.Substeps > max(settings.Substeps, work.Passes); {
	case raised && work.Iterated >= islands.Net:
		// A net that had sagged would be thrown up, unless its gaps fade as slowly as overlaps do. With a BiasRate β, a spring
		// forgets about the share β/(hΩ²) of its impulse.
		leak, fastest := leastLeak, recoveryTime
		if work.Locked {
			leak, fastest = lockedLeak, recoveryTime/2
		}
		fading := fadingTime(work.Iterated.Size(), float64(step.Gravity.Len()), fastest)
		hertz = min(hertz, stiffestCalm/h, 1/(2*math.Pi*math.Sqrt(h*fading*leak)))
		ratio = max(ratio, math.Pi*hertz*fading)
	case work.Calm: // far more mass can bear on a joint than it sees, so more substeps must not close its gap any faster
		hertz, ratio = min(hertz, stiffestCalm/h), float64(ratio*added)
	case raised: // a slow mode that grows by a little in each substep would now explode
		hertz, ratio = min(hertz, stiffestCalm/h), max(min(ratio*added, mostDamping), ratio)
	case work.Iterated == islands.Small:
		hertz = min(hertz, stiffestSmall/h)
	default:
		hertz = min(hertz, stiffestJoint/h)
	}
	stretch := mostStretch
	if work.Calm && work.Iterated >= islands.Net {
		stretch = mostCalmStretch
	}
	if step.Joint = Spring(hertz, ratio, h); settings.JointHertz >= rigidHertz {
		step.PerStretch = float32(1 / (h * h * stretch))
	}
	if step.SlightStretch = 0; work.Effort == 0 { // it has no substeps to give back
		step.SlightStretch = float32(stretch)
	}
}
