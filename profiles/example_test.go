package profiles_test

import (
	"fmt"
	"log"
	"path/filepath"
	"time"

	"github.com/skerry-physics/skerry/bench"
	"github.com/skerry-physics/skerry/profiles"
	"github.com/skerry-physics/skerry/scene"
)

func ExampleCapture() {
	pile, err := bench.New("mixed_pile", 1)
	if err != nil {
		log.Fatal(err)
	}
	instance, err := pile.Scene.Build(scene.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer instance.World.Close()

	instance.World.SetProfileLabels(true)
	err = profiles.Capture("pile", profiles.Options{}, func() error {
		_, err := instance.World.StepSimulation(2, 120, instance.TimeStep)
		return err
	})
	if err != nil {
		log.Fatal(err)
	}
	summary, err := profiles.ReadFile(filepath.Join("pile", profiles.CPUFile))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(summary.Stages)
}

func ExampleCompare() {
	before := profiles.Summary{Stages: []profiles.Entry{{Name: "solve", Time: 5 * time.Second}, {Name: "sweep", Time: time.Second}}}
	after := profiles.Summary{Stages: []profiles.Entry{{Name: "solve", Time: 3 * time.Second}}}
	for _, change := range profiles.Compare(before, after).Stages {
		fmt.Println(change.Name, change.After-change.Before)
	}
	// Output:
	// solve -2s
	// sweep -1s
}
