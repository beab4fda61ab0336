//go:build unix

package server

import (
	"context"
	"flag"
	"fmt"
	"io"
	"net/http/httptest"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/go-gl/mathgl/mgl64"

	"github.com/skerry-physics/skerry/core"
	"github.com/skerry-physics/skerry/scene"
	"github.com/skerry-physics/skerry/shape"
)

var (
	loadTime   = flag.Duration("load.time", 5*time.Second, "how long BenchmarkLoad streams for")
	loadWorlds = flag.Int("load.worlds", 200, "the worlds of BenchmarkLoad")
	loadStored = flag.Bool("load.stored", true, "whether BenchmarkLoad keeps its worlds on disk")
)

// stacks is 100 bodies that never sleep: 25 stacks, each of three boxes and a ball.
func stacks() *scene.Scene {
	s := scene.New()
	s.World.Sleep.Disabled = true
	s.AddShape("ground", scene.Shape{Def: shape.Def{Kind: shape.Box, HalfExtents: mgl64.Vec3{50, 1, 50}}})
	s.AddShape("box", scene.Shape{Def: shape.Def{Kind: shape.Box, HalfExtents: mgl64.Vec3{0.5, 0.5, 0.5}}})
	s.AddShape("ball", scene.Shape{Def: shape.Def{Kind: shape.Sphere, Radius: 0.5}})
	s.AddBody(scene.Body{Shape: "ground", Def: core.BodyDef{Motion: core.Static, Position: mgl64.Vec3{0, -1, 0}}})
	for stack := range 25 {
		for level, name := range []string{"box", "box", "box", "ball"} {
			s.AddBody(scene.Body{Shape: name, Def: core.BodyDef{Position: mgl64.Vec3{float64(stack % 5 * 2), float64(level) + 0.5, float64(stack / 5 * 2)}}})
		}
	}
	return s
}

// cpuTime is that of the whole process, user and system.
func cpuTime() time.Duration {
	var usage syscall.Rusage
	must(0, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func liveMegabytes() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // the second empties sync.Pools
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc) / 1e6
}

// A load is many worlds on a server.
type load struct {
	server *Server
	ids    []string
}

func newLoad(b *testing.B) load {
	config := Config{Limits: Limits{Worlds: *loadWorlds, Streams: *loadWorlds}}
	if *loadStored {
		config.Data = b.TempDir()
	}
	l := load{must(New(config)), make([]string, *loadWorlds)}
	b.Cleanup(func() { must(0, l.server.Close()) })
	var all sync.WaitGroup
	for i := range l.ids {
		all.Go(func() { l.ids[i] = must(l.server.Add("", stacks())) })
	}
	all.Wait()
	return l
}

func (l load) setRunning(b *testing.B, running bool) {
	var all sync.WaitGroup
	for _, id := range l.ids {
		all.Go(func() { must(0, must(l.server.host.World(id)).SetRunning(b.Context(), running)) })
	}
	all.Wait()
}

// BenchmarkLoad runs the worlds at 60 Hz, each with a client that streams it over loopback from this same process.
// Late ticks include those that were skipped.
func BenchmarkLoad(b *testing.B) {
	l := newLoad(b)
	web := httptest.NewServer(l.server)
	defer web.Close()
	var clients sync.WaitGroup
	var frames atomic.Uint64
	for _, id := range l.ids {
		conn, _, err := websocket.Dial(b.Context(), fmt.Sprintf("%s/v1/worlds/%s/stream", web.URL, id), nil)
		if err != nil {
			b.Fatal(err)
		}
		clients.Go(func() {
			for _, frame, err := conn.Reader(context.Background()); err == nil; _, frame, err = conn.Reader(context.Background()) {
				if _, err := io.Copy(io.Discard, frame); err == nil {
					frames.Add(1)
				}
			}
		})
	}
	l.setRunning(b, true)
	time.Sleep(time.Second) // while contacts and buffers are made

	meter, memory := &l.server.host.Meter, liveMegabytes()
	ticks, late, skipped, received, cpu := meter.Timed.Load(), meter.Late.Load(), meter.Skipped.Load(), frames.Load(), cpuTime()
	time.Sleep(*loadTime)
	ticks, late, skipped, received, cpu = meter.Timed.Load()-ticks, meter.Late.Load()-late, meter.Skipped.Load()-skipped, frames.Load()-received, cpuTime()-cpu
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(ticks), "ticks")
	b.ReportMetric(100*float64(late+skipped)/float64(ticks+skipped), "%late")
	b.ReportMetric(float64(received)/float64(ticks), "frames/tick")
	b.ReportMetric(cpu.Seconds()/loadTime.Seconds(), "cores")
	b.ReportMetric(memory, "MB-before")
	b.ReportMetric(liveMegabytes(), "MB-after")
	must(0, l.server.Close())
	clients.Wait()
}

// BenchmarkOverhead compares the CPU time of a tick in the server, in real time and without streams, with that of
// plain loops on every core that step as many worlds in turn. The two alternate, to share the machine's slow spells.
func BenchmarkOverhead(b *testing.B) {
	const rounds, directTicks = 3, 20
	l, source := newLoad(b), stacks()
	worlds := make([]*core.World, *loadWorlds)
	for i := range worlds {
		worlds[i] = must(source.Build(scene.Options{Workers: 1})).World
	}
	stepAll := func(threads int) time.Duration {
		var all sync.WaitGroup
		start := cpuTime()
		for share := range slices.Chunk(worlds, (len(worlds)+threads-1)/threads) {
			all.Go(func() {
				for range directTicks {
					for _, world := range share {
						must(0, world.Step(source.TimeStep))
					}
				}
			})
		}
		all.Wait()
		return cpuTime() - start
	}
	stepAll(1)
	var alone, direct, served time.Duration
	var ticks uint64
	for range rounds {
		l.setRunning(b, true)
		time.Sleep(300 * time.Millisecond)
		before, start := l.server.host.Meter.Timed.Load(), cpuTime()
		time.Sleep(*loadTime / (rounds + 2))
		served, ticks = served+cpuTime()-start, ticks+l.server.host.Meter.Timed.Load()-before
		l.setRunning(b, false)

		alone, direct = alone+stepAll(1), direct+stepAll(runtime.GOMAXPROCS(0))
	}
	perDirect, perServed := direct.Seconds()/float64(rounds*directTicks*len(worlds)), served.Seconds()/float64(ticks)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(1e6*perDirect*alone.Seconds()/direct.Seconds(), "µs/one-thread-tick")
	b.ReportMetric(1e6*perDirect, "µs/direct-tick")
	b.ReportMetric(1e6*perServed, "µs/served-tick")
	b.ReportMetric(100*(perServed/perDirect-1), "%added")
}
