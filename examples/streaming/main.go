// Command streaming slides a puck over terrain that is built ahead of it on another goroutine, and unloaded behind it.
package main

import (
	"fmt"
	"log"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/skerry-physics/skerry/core"
	"github.com/skerry-physics/skerry/shape"
)

const (
	start    = 1e6 // m from the origin
	tileSize = 16  // m
	tiles    = 10
)

func main() {
	world := must(core.NewWorld(core.WorldDef{Gravity: mgl64.Vec3{0, -10, 0}}))
	defer world.Close()

	// Shapes belong to no world, so they can be built while it steps.
	built := make(chan *shape.Shape, 2)
	go func() {
		defer close(built)
		for range tiles + 1 {
			const samples = tileSize + 1
			built <- must(shape.NewHeightField(shape.HeightFieldDef{Columns: samples, Rows: samples, CellX: 1, CellZ: 1, Heights: make([]float64, samples*samples)}))
		}
	}()
	load := func(i int) core.BodyID {
		return must(world.AddBody(core.BodyDef{Shape: <-built, Motion: core.Static, Position: mgl64.Vec3{start + float64(i*tileSize), 0, 0}}))
	}

	box := must(shape.NewBox(mgl64.Vec3{0.5, 0.25, 0.5}))
	crate := must(world.AddBody(core.BodyDef{Shape: box, Position: mgl64.Vec3{start + 8, 0.25, 12}, Asleep: true}))
	puck := must(world.AddBody(core.BodyDef{Shape: box, Position: mgl64.Vec3{start + 8, 0.25, 4}, LinearVelocity: mgl64.Vec3{16, 0, 0}, Friction: new(0.0)}))
	behind := load(0)
	for i := 1; i <= tiles; i++ {
		ahead := load(i)
		for range 60 { // from the middle of one tile to that of the next
			check(world.Step(1.0 / 60))
		}
		check(world.UnloadBody(behind))
		behind = ahead
	}
	state := must(world.State(puck))
	fmt.Printf("the puck crossed %d tiles, %.0f km out, and still moves at %.1f m/s\n",
		int(state.Position.X()-start)/tileSize, state.Position.X()/1000, state.LinearVelocity.Len())
	fmt.Println("the crate on the first tile sleeps on without it:", must(world.State(crate)).Asleep)
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
