package bench_test

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/skerry-physics/skerry/bench"
	"github.com/skerry-physics/skerry/scene"
)

func percentile(times []time.Duration, share float64) time.Duration {
	slices.Sort(times)
	return times[int(share*float64(len(times)-1))]
}

// litter works for a millisecond in every four, making garbage with pointers in it. It returns how late it was each
// time it should have woken.
func litter(ctx context.Context) (waits []time.Duration) {
	type node struct {
		next    *node
		payload [56]byte
	}
	kept := make([]*node, 1<<12)
	for i := 0; ctx.Err() == nil; {
		for start := time.Now(); time.Since(start) < time.Millisecond; i++ {
			var list *node
			for range 16 {
				list = &node{next: list, payload: [56]byte{byte(i)}}
			}
			kept[i%len(kept)] = list
		}
		const rest = 3 * time.Millisecond
		start := time.Now()
		time.Sleep(rest)
		waits = append(waits, time.Since(start)-rest)
	}
	return waits
}

// BenchmarkBusyNeighbours steps at 60 Hz, first alone and then beside goroutines that use a quarter of every core and
// keep the collector busy. One iteration is one step: run it with -benchtime 600x.
func BenchmarkBusyNeighbours(b *testing.B) {
	built, err := bench.New("many_pyramids", 1)
	if err != nil {
		b.Fatal(err)
	}
	instance, err := built.Scene.Build(scene.Options{})
	if err != nil {
		b.Fatal(err)
	}
	defer instance.World.Close()
	clock := time.NewTicker(time.Second / 60)
	defer clock.Stop()
	step := func() time.Duration {
		<-clock.C
		start := time.Now()
		if err := instance.World.Step(instance.TimeStep); err != nil {
			b.Fatal(err)
		}
		return time.Since(start)
	}
	var quiet, busy, waits []time.Duration
	for range 120 {
		quiet = append(quiet, step())
	}

	var neighbours sync.WaitGroup
	var before, after runtime.MemStats
	ctx, stop := context.WithCancel(b.Context())
	each := make([][]time.Duration, runtime.GOMAXPROCS(0))
	runtime.ReadMemStats(&before)
	for i := range each {
		neighbours.Go(func() { each[i] = litter(ctx) })
	}
	for b.Loop() {
		busy = append(busy, step())
	}
	stop()
	neighbours.Wait()
	runtime.ReadMemStats(&after)
	waits = append(slices.Concat(each...), 0)

	b.ReportMetric(percentile(quiet, 0.5).Seconds()*1000, "quiet-median-ms")
	b.ReportMetric(float64(percentile(busy, 0.99))/float64(percentile(quiet, 0.5)), "p99/quiet-median")
	b.ReportMetric(percentile(waits, 0.99).Seconds()*1000, "p99-wait-ms")
	b.ReportMetric(float64(after.NumGC-before.NumGC)/b.Elapsed().Seconds(), "collections/s")
}
