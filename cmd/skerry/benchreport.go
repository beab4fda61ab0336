package main

import (
	"fmt"
	"math"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/skerry-physics/skerry/bench"
	"github.com/skerry-physics/skerry/core"
)

type benchReport struct {
	Version        string      `json:"version"`
	CPU            string      `json:"cpu"`
	Scale          float64     `json:"scale"`
	Repeats        int         `json:"repeats"`
	Results        []benchRow  `json:"results"`
	GeometricMeans []meanRatio `json:"geometricMeans,omitempty"`
}

type benchRow struct {
	Scene     string             `json:"scene"`
	Bodies    int                `json:"bodies"`
	Workers   int                `json:"workers"`
	Engine    string             `json:"engine"`
	Steps     int                `json:"timedSteps"`
	MeanMs    float64            `json:"meanMs"`
	MedianMs  float64            `json:"medianMs"`
	P99Ms     float64            `json:"p99Ms"`
	Ratio     float64            `json:"ratio,omitempty"`
	Kernel    string             `json:"kernel,omitempty"`
	Hash      string             `json:"hash,omitempty"`
	LaneShare float64            `json:"laneShare,omitempty"`
	StageMs   map[string]float64 `json:"stageMs,omitempty"`

	mean time.Duration
}

type meanRatio struct {
	Engine  string  `json:"engine"`
	Workers int     `json:"workers"`
	Ratio   float64 `json:"ratio"`
}

// with returns the row with the figures of a run.
func (r benchRow) with(t bench.Timing) benchRow {
	r.Steps, r.mean = len(t.Steps), t.Mean()
	r.MeanMs, r.MedianMs, r.P99Ms = milliseconds(r.mean), milliseconds(t.Percentile(50)), milliseconds(t.Percentile(99))
	if r.Engine == ownName {
		r.Kernel, r.Hash, r.LaneShare, r.StageMs = t.Kernel.String(), hex(t.Hash), t.LaneShare, map[string]float64{}
		for _, stage := range core.Stages() {
			r.StageMs[stage.String()] = milliseconds(t.Stages[stage])
		}
	}
	return r
}

func (r *benchReport) summarise(workers []int, peers []engine) {
	for _, count := range workers {
		for _, peer := range peers {
			logs, scenes := 0.0, 0.0
			for _, row := range r.Results {
				if row.Engine == peer.name && row.Workers == count {
					logs, scenes = logs+math.Log(row.Ratio), scenes+1
				}
			}
			r.GeometricMeans = append(r.GeometricMeans, meanRatio{peer.name, count, math.Exp(logs / scenes)})
		}
	}
}

func (r *benchReport) caption() string {
	return fmt.Sprintf("%s, kernel %s, scale %v, fastest of %d", r.CPU, r.Results[0].Kernel, r.Scale, r.Repeats)
}

func (r *benchReport) writeTable(out *output, stages bool) {
	out.printf("%s; times in ms per step\n\n", r.caption())
	rows := [][]string{{"scene", "bodies", "workers", "engine", "mean", "median", "p99", "lanes", "ratio"}}
	for _, row := range r.Results {
		lanes, ratio := "-", "-"
		if row.LaneShare > 0 {
			lanes = percent(row.LaneShare)
		}
		if row.Ratio > 0 {
			ratio = fixed(row.Ratio, 2)
		}
		rows = append(rows, []string{row.Scene, strconv.Itoa(row.Bodies), strconv.Itoa(row.Workers), row.Engine,
			fixed(row.MeanMs, 3), fixed(row.MedianMs, 3), fixed(row.P99Ms, 3), lanes, ratio})
	}
	for _, mean := range r.GeometricMeans {
		rows = append(rows, []string{"geometric mean", "", strconv.Itoa(mean.Workers), mean.Engine, "", "", "", "", fixed(mean.Ratio, 2)})
	}
	if len(r.GeometricMeans) == 0 {
		for i, row := range rows {
			rows[i] = row[:len(row)-1]
		}
	}
	out.table(rows)
	if stages {
		out.printf("\n")
		r.writeStages(out)
	}
}

func (r *benchReport) writeStages(out *output) {
	rows := [][]string{{"scene", "workers"}}
	for _, stage := range core.Stages() {
		rows[0] = append(rows[0], stage.String())
	}
	for _, row := range r.Results {
		if row.Engine != ownName {
			continue
		}
		cells := []string{row.Scene, strconv.Itoa(row.Workers)}
		for _, stage := range core.Stages() {
			cells = append(cells, fixed(row.StageMs[stage.String()], 3))
		}
		rows = append(rows, cells)
	}
	out.table(rows)
}

// writeBenchstat prints a line for each run, since benchstat does its own statistics. An operation is a step.
func writeBenchstat(out *output, r benchReport, runs []benchRow) {
	out.printf("goos: %s\ngoarch: %s\ncpu: %s\n", runtime.GOOS, runtime.GOARCH, r.CPU)
	for _, run := range runs {
		name := strings.Join(strings.Fields(strings.ReplaceAll(run.Scene, "/", " ")), "_")
		out.printf("BenchmarkStep/scene=%s/scale=%v/workers=%d/engine=%s\t%d\t%d ns/op\t%.0f p99-ns/op\n",
			name, r.Scale, run.Workers, run.Engine, run.Steps, run.mean.Nanoseconds(), run.P99Ms*1e6)
	}
}
