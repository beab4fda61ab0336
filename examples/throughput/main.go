// Throughput pours balls into a bin, and measures how many of them a second of computing advances by one step, for
// several sizes of pile and numbers of workers.
package main

import (
	"flag"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"time"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/skerry-physics/skerry/bench"
	"github.com/skerry-physics/skerry/core"
	"github.com/skerry-physics/skerry/scene"
	"github.com/skerry-physics/skerry/shape"
)

const (
	radius      = 0.1 // m
	pitch       = 2.4 * radius
	layers      = 10
	settleSteps = 90 // not timed, since balls that are still falling have no contacts
	timedSteps  = 30
)

func main() {
	most := flag.Int("grains", 16000, "the size of the largest pile")
	flag.Parse()
	fmt.Println("grains  workers  contacts  ms/step  million grain-steps/s  solver  hash")
	for _, grains := range []int{*most / 16, *most / 4, *most} {
		pile := newPile(grains)
		for _, workers := range slices.Compact([]int{1, runtime.GOMAXPROCS(0)}) {
			timing, stats, err := measure(pile, workers)
			if err != nil {
				log.Fatal(err)
			}
			step := timing.Mean()
			fmt.Printf("%6d  %7d  %8d  %7.2f  %21.2f  %5.0f%%  %016x\n", grains, workers, stats.Contacts,
				float64(step)/float64(time.Millisecond), float64(grains)/step.Seconds()/1e6,
				100*timing.Stages[core.StageSolve].Seconds()/step.Seconds(), timing.Hash)
		}
	}
}

// newPile describes loose layers of balls above the floor of a bin. The bin's five planes are the first bodies.
func newPile(grains int) *scene.Scene {
	pile := scene.New()
	pile.World.Sleep.Disabled = true // a pile that sleeps costs nothing
	pile.AddShape("plane", scene.Shape{Def: shape.Def{Kind: shape.Plane}})
	pile.AddShape("grain", scene.Shape{Def: shape.Def{Kind: shape.Sphere, Radius: radius}})

	side := int(math.Ceil(math.Sqrt(float64(grains) / layers)))
	width := float64(side) * pitch
	up := mgl64.Vec3{0, 1, 0}
	for _, wall := range []struct{ point, normal mgl64.Vec3 }{
		{normal: up},
		{normal: mgl64.Vec3{1, 0, 0}},
		{normal: mgl64.Vec3{0, 0, 1}},
		{mgl64.Vec3{width, 0, 0}, mgl64.Vec3{-1, 0, 0}},
		{mgl64.Vec3{0, 0, width}, mgl64.Vec3{0, 0, -1}},
	} {
		def := core.BodyDef{Motion: core.Static, Position: wall.point, Rotation: mgl64.QuatBetweenVectors(up, wall.normal)}
		pile.AddBody(scene.Body{Shape: "plane", Def: def})
	}

	random := rand.New(rand.NewPCG(1, 2))
	place := func(cell int) float64 { return float64(cell)*pitch + radius + random.Float64()*(pitch-2*radius) }
	for i := range grains {
		position := mgl64.Vec3{place(i % side), place(i / (side * side)), place(i / side % side)}
		pile.AddBody(scene.Body{Shape: "grain", Def: core.BodyDef{Position: position, Friction: new(0.3)}})
	}
	return pile
}

func measure(pile *scene.Scene, workers int) (bench.Timing, core.Stats, error) {
	instance, err := pile.Build(scene.Options{Workers: workers})
	if err != nil {
		return bench.Timing{}, core.Stats{}, err
	}
	defer instance.World.Close()
	timing, err := bench.Time(instance, settleSteps+timedSteps, settleSteps, nil)
	return timing, instance.World.Stats(), err
}
