package main

import (
	"fmt"

	"github.com/skerry-physics/skerry/bench"
	"github.com/skerry-physics/skerry/cmd/internal/cli"
	"github.com/skerry-physics/skerry/scene"
)

// writeResult prints the JSON result of a run, body by body so that it takes no memory.
func writeResult(out *output, instance *scene.Instance, timing bench.Timing) error {
	world := instance.World
	out.printf(`{"engine":"skerry","steps":%d,"workers":%d,"kernel":"%v","hash":"%s",`+"\n",
		len(timing.Steps), world.Workers(), world.Kernel(), hex(world.Hash()))
	stepMs := make([]float64, len(timing.Steps))
	for i, step := range timing.Steps {
		stepMs[i] = milliseconds(step)
	}
	line := append(cli.AppendNumbers(nil, `"stepMs":`, stepMs...), ",\n\"bodies\":["...)
	for i, id := range instance.Bodies {
		state, err := world.State(id)
		if err != nil {
			return fmt.Errorf("body %d: %w", i, err)
		}
		if i > 0 {
			line = append(line, ',')
		}
		line = cli.AppendBody(append(line, '\n'), instance.Names[i], &state)
		if _, err := out.Write(line); err != nil {
			return err
		}
		line = line[:0]
	}
	out.printf("%s\n]}\n", line)
	return nil
}
