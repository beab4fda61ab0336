package core

import (
	"github.com/go-gl/mathgl/mgl64"

	"github.com/skerry-physics/skerry/parallel"
)

// WorldDef describes a new world. The zero value is a world without gravity that uses every core.
type WorldDef struct {
	Gravity mgl64.Vec3 // m/s²
	Solver  SolverSettings
	Sleep   SleepSettings
	Events  EventSettings

	// MaxContacts bounds the memory of a tick: one that would pass it is refused with [ErrBudget]. It changes no result
	// of a tick that is taken, and no snapshot or checkpoint holds it. For zero, see [World.MaxContacts].
	MaxContacts int

	// The fields from here on change the speed of a step, and never its result.

	Workers   int            // the size of the world's own pool, the caller included; zero means GOMAXPROCS
	Pool      *parallel.Pool // a pool to share instead, which Close leaves running
	Kernel    Kernel
	BatchSize int // constraints of small islands that one worker solves together; zero is 1,300
}

// SolverMode is a way to keep bodies from sinking into each other and joints from drifting apart.
type SolverMode uint8

// The solver modes.
const (
	// Soft takes substeps, in which constraints act as stiff, heavily damped springs.
	Soft SolverMode = iota
	// Split is Bullet's solver: it iterates over one step, and undoes deep overlaps with separate push velocities.
	Split
)

// SolverSettings tunes the solver. A zero or nil field takes the default that its comment gives. There, size is the
// inner radius of a contact's thinner part, and g is the length of gravity. docs/solver.md explains them all.
type SolverSettings struct {
	Mode SolverMode

	Substeps            int     // soft: the fewest that an island takes, 4
	MaxSubsteps         int     // soft: the most that it doubles them to when it would sink or buckle, 256
	ContactHertz        float64 // soft: the stiffness of contacts; by default and at most, 0.19 of the rate of substeps
	ContactDampingRatio float64 // soft: at the fewest substeps; 10, or more so that an overlap takes 1/15 s to fade
	JointHertz          float64 // soft: the stiffness of joints at the fewest substeps, 72; at most 0.3 of their rate, or 0.25 in a net
	JointDampingRatio   float64 // soft: 2
	MaxPushSpeed        float64 // m/s at which overlapping bodies are pushed apart: 1.35·√(g·size), or size in 0.5 s if more

	Iterations     int      // split: 10
	ERP            *float64 // split: the share of an error that one step corrects, 0.2
	WarmStart      *float64 // split: the share of the last step's impulses to start from, 0.85
	SplitThreshold *float64 // split: m of overlap past which push velocities take over, 0.04
	TurnERP        *float64 // split: the share of the turn velocity that is applied, 0.1

	BounceThreshold *float64 // m/s of closing speed below which restitution is ignored: 0.2·√(g·size), or size in 10 s if more
}

// SleepSettings says when islands fall asleep. A zero field takes the default that its comment gives.
type SleepSettings struct {
	Disabled bool
	Speed    float64 // m/s that no point of any body in the island may exceed: 0.015·√(g·its radius), or that radius in 200 s if more
	Time     float64 // s for which that has to hold: 0.5
}

// Kernel is an instruction set for the inner loops. All give the same bits.
type Kernel uint8

// The kernels.
const (
	AutoKernel Kernel = iota // the widest that the CPU has
	Portable
	AVX2
	AVX512
	NEON
)
