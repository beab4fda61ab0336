package core

import "time"

// Stage is a part of the tick.
type Stage uint8

// The stages, in the order in which a tick runs them.
const (
	StagePredict Stage = iota
	StageBroadphase
	StageNarrowphase
	StageIslands
	StageSolve
	StageSweep
	StageActions // with the tick callbacks
	StageSleep
	StageEvents
	stageCount
)

var stageNames = [stageCount]string{"predict", "broadphase", "narrowphase", "islands", "solve", "sweep", "actions", "sleep", "events"}

// String returns the stage's name, which is also its value for the pprof label "stage".
func (s Stage) String() string { return stageNames[s] }

// Stages returns every stage, in order.
func Stages() []Stage {
	stages := make([]Stage, stageCount)
	for i := range stages {
		stages[i] = Stage(i)
	}
	return stages
}

// Stats describes the last call of Step or StepSimulation. Counts are those of its last tick.
type Stats struct {
	Bodies, AwakeBodies, Joints int
	Pairs                       int     // of bodies whose bounds overlap, sleeping ones included
	Contacts                    int     // manifolds that the solver worked on
	Recomputed                  int     // manifolds that the narrowphase could not reuse
	Islands                     int     // awake ones that have a contact or joint
	Batches                     int     // that those islands were packed into
	LaneShare                   float64 // the share of the solver's vector lanes that held a constraint

	times [stageCount]time.Duration
}

// Time returns the wall time that the call spent in a stage.
func (s Stats) Time(stage Stage) time.Duration { return s.times[stage] }
