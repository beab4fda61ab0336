package main

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"
)

// A farm is processes on this machine: servers and workers.
type farm struct {
	*testing.B
	urls, folder, scene string
}

func newFarm(b *testing.B, servers int) *farm {
	f := &farm{B: b, folder: b.TempDir()}
	_, f.urls = spawnServers(b, servers)
	f.scene = write(b, f.folder, "ball.json", rolling(1))
	return f
}

func (f *farm) hire(threads int) {
	spawn(f, "skerry-batch", "work", "--nats", f.urls, "--workers", fmt.Sprint(threads)).awaitLog(f, "is ready")
}

// run returns the seconds from a submitter's start to its end, and those that its jobs spent loading and stepping.
func (f *farm) run(jobs, steps int) (wall, work float64) {
	out, sweep := filepath.Join(f.folder, "out.jsonl"), write(f, f.folder, "sweep.json", speeds(jobs))
	start := time.Now()
	spawn(f, "skerry-batch", "run", f.scene, "--sweep", sweep, "--steps", fmt.Sprint(steps), "--nats", f.urls, "--out", out).awaitExit(f, 0)
	wall = time.Since(start).Seconds()
	for _, r := range results(f, out, jobs) {
		work += (r.LoadMs + r.RunMs) / 1000
	}
	return wall, work
}

// BenchmarkSecondLongJobs runs the same batch on one worker and then on two. The queue's cost is the share of the
// workers' time, from the submitter's start to its end, that went on anything but loading and stepping.
func BenchmarkSecondLongJobs(b *testing.B) {
	const jobs = 20
	f := newFarm(b, 1)
	steps := stepsFor(b, f.scene, time.Second)
	var wall, work [2]float64
	for i := range wall {
		f.hire(1)
		for range b.N {
			elapsed, worked := f.run(jobs, steps)
			wall[i] += elapsed
			work[i] += worked
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(work[0]/float64(jobs*b.N), "s/job/1worker")
	b.ReportMetric(work[1]/float64(jobs*b.N), "s/job/2workers") // if it is longer, the workers lacked a core each
	b.ReportMetric(100*(1-work[0]/wall[0]), "%queue/1worker")
	b.ReportMetric(100*(1-work[1]/(2*wall[1])), "%queue/2workers")
	b.ReportMetric(wall[0]/wall[1], "speed-up")
}

// BenchmarkQueueLimit runs jobs of no steps on two workers, so that the queue is all that there is to wait for.
func BenchmarkQueueLimit(b *testing.B) {
	for _, c := range []struct{ servers, jobs int }{{1, 4000}, {3, 1500}} {
		b.Run(fmt.Sprint("servers=", c.servers), func(b *testing.B) {
			f := newFarm(b, c.servers)
			f.hire(4)
			f.hire(4)
			var wall float64
			for range b.N {
				elapsed, _ := f.run(c.jobs, 0)
				wall += elapsed
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(c.jobs*b.N)/wall, "jobs/s")
		})
	}
}
