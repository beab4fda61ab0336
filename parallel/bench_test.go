package parallel

import (
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// BenchmarkBarrier times a loop in which a helper has to take part: the whole trip to another core and back.
func BenchmarkBarrier(b *testing.B) {
	if runtime.NumCPU() < 2 {
		b.Skip("needs two cores")
	}
	r := newTestPool(b, 2).NewRunner()
	before := uint32(0)
	task := func(chunk, slot int) {
		for chunk == 0 && slot == 0 && r.helped.Load() == before {
			continue
		}
	}
	for b.Loop() {
		before = r.helped.Load()
		r.For(2, task)
	}
}

// BenchmarkEmptyLoop times a loop that the caller usually finishes alone.
func BenchmarkEmptyLoop(b *testing.B) {
	r := newTestPool(b, 2).NewRunner()
	for b.Loop() {
		r.For(2, nothing)
	}
}

// BenchmarkColour times loops the size of one colour of a solver pass, some tens of microseconds.
func BenchmarkColour(b *testing.B) {
	for _, workers := range []int{1, 2, 32} {
		b.Run(fmt.Sprintf("workers=%d", workers), func(b *testing.B) {
			r := newTestPool(b, workers).NewRunner()
			sinks := make([]cursor, workers)
			task := func(_, slot int) { sinks[slot].Add(burn(1000)) }
			for b.Loop() {
				r.For(32, task)
			}
		})
	}
}

// BenchmarkManyCallers has as many callers as workers, so helpers should keep out of the way.
func BenchmarkManyCallers(b *testing.B) {
	p := newTestPool(b, runtime.GOMAXPROCS(0))
	b.RunParallel(func(pb *testing.PB) {
		r := p.NewRunner()
		var sink atomic.Uint64
		task := func(_, _ int) { sink.Add(burn(1000)) }
		for pb.Next() {
			r.For(32, task)
		}
	})
}

// BenchmarkNeighbour reports how late a sleeping goroutine wakes while loops keep every core busy, and how long a
// collection takes.
func BenchmarkNeighbour(b *testing.B) {
	r := newTestPool(b, 0).NewRunner()
	var stop atomic.Bool
	var delays []time.Duration
	var collection time.Duration
	var group sync.WaitGroup
	group.Go(func() {
		for len(delays) == 0 || !stop.Load() {
			start := time.Now()
			time.Sleep(time.Millisecond)
			delays = append(delays, time.Since(start)-time.Millisecond)
			if len(delays)%50 == 0 {
				start = time.Now()
				runtime.GC()
				collection = max(collection, time.Since(start))
			}
		}
	})
	sinks := make([]cursor, r.Slots())
	task := func(_, slot int) { sinks[slot].Add(burn(1000)) }
	for b.Loop() {
		r.For(32, task)
	}
	stop.Store(true)
	group.Wait()
	slices.Sort(delays)
	b.ReportMetric(delays[len(delays)*99/100].Seconds()*1e3, "p99-delay-ms")
	b.ReportMetric(collection.Seconds()*1e3, "worst-gc-ms")
}
