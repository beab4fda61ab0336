package soa

import "github.com/skerry-physics/skerry/internal/geometry/collider"

// Candidate is a triangle whose AABB meets that of a [Probe] or a [Course].
type Candidate struct {
	Corners   collider.CornerLanes
	Clearance Floats // m that the part may move before the two can have points; zero or less if they may now

	// These rank a triangle that may have points, and is small beside the part.
	Region Ints   // which of the Regions about the part it is in, or NoRegion
	Height Floats // m: no more than the gap that it is to keep through this tick, at the present speeds
}

// The values of Candidate.Region.
const (
	Regions  = 27
	NoRegion = Regions
)

// queuedAtOnce is the number of items in a queue for a kernel. Its blocks stay in the first-level cache.
const queuedAtOnce = 128

// Candidates is as many as go through a kernel together.
type Candidates [queuedAtOnce / Width]Candidate

// MostCandidates is their number.
const MostCandidates = queuedAtOnce

// Cell is the size of a height field's cells, in m.
type Cell struct{ X, Z float32 }

// LongestRun is the most parts in a [PartRun].
const LongestRun = 32

// PartRun is some parts that follow each other in the world's table, and a [Probe] or a [Course] to try against them.
type PartRun struct {
	Probe, First, Count Ints
	Near                Ints // the result: a bit for each part that is not ruled out, from the lowest up
}

// PartRuns is a queue of those. The zero value is empty.
type PartRuns struct {
	Blocks [queuedAtOnce / Width]PartRun
	Count  int
}

// Add queues a run, and reports whether the queue is now full.
func (q *PartRuns) Add(probe, first, count int32) (full bool) {
	return q.AddTimes(1, probe, first, count)
}

// AddTimes is like Add if times is 1, and does nothing if it is 0. It takes no branch on that.
func (q *PartRuns) AddTimes(times int, probe, first, count int32) (full bool) {
	block, lane := &q.Blocks[uint(q.Count)/Width], uint(q.Count)%Width
	block.Probe[lane], block.First[lane], block.Count[lane] = probe, first, count
	q.Count += times
	return q.Count == queuedAtOnce
}
