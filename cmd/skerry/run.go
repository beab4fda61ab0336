package main

import (
	"strconv"

	"github.com/spf13/cobra"

	"github.com/skerry-physics/skerry/bench"
	"github.com/skerry-physics/skerry/core"
	"github.com/skerry-physics/skerry/scene"
)

type runCommand struct {
	source  source
	options scene.Options
	json    bool
}

func newRunCommand() *cobra.Command {
	var c runCommand
	command := &cobra.Command{
		Use:   "run SCENE",
		Short: "Simulate a scene",
		Long:  "Simulate a scene, and print a summary with the time by stage, or every body's final state as JSON.",
		Example: `  skerry run hello
  skerry run many_pyramids --scale 4 --workers 8
  skerry run level.json --steps 600 --solver split --json > result.json`,
		Args: cobra.ExactArgs(1),
		RunE: action(c.run),
	}
	c.source.addFlags(command, 0)
	workersFlag(command, &c.options)
	engineFlags(command, &c.options)
	command.Flags().BoolVar(&c.json, "json", false, "print step times and the final state as JSON")
	return command
}

func (c *runCommand) run(out *output, args []string) error {
	instance, loaded, err := c.source.open(args[0], c.options)
	if err != nil {
		return err
	}
	defer instance.World.Close()
	if c.json {
		timing, err := bench.Time(instance, loaded.Steps, 0, nil)
		if err != nil {
			return err
		}
		return writeResult(out, instance, timing)
	}
	advance, clear := out.progress(loaded.Name, loaded.Steps)
	timing, err := bench.Time(instance, loaded.Steps, 0, advance)
	clear()
	if err != nil {
		return err
	}
	return writeSummary(out, loaded.Name, instance, timing)
}

// listedBodies is the most bodies that a summary gives the positions of.
const listedBodies = 10

func writeSummary(out *output, name string, instance *scene.Instance, timing bench.Timing) error {
	world := instance.World
	out.printf("%s: %d bodies, %d joints, %d steps of %.4g s\n", name, len(instance.Bodies), len(instance.Joints), len(timing.Steps), instance.TimeStep)
	out.printf("workers %d, kernel %v, hash %s\n", world.Workers(), world.Kernel(), hex(world.Hash()))
	if len(timing.Steps) > 0 {
		stats := world.Stats()
		out.printf("step: mean %s ms, median %s ms, 99th percentile %s ms\n", ms(timing.Mean()), ms(timing.Percentile(50)), ms(timing.Percentile(99)))
		out.printf("at the end: %d bodies awake, %d contacts, %d islands\n\n", stats.AwakeBodies, stats.Contacts, stats.Islands)
		writeStages(out, timing)
	}
	if len(instance.Bodies) == 0 || len(instance.Bodies) > listedBodies {
		return nil
	}
	rows := [][]string{{"body", "x", "y", "z"}}
	for i, id := range instance.Bodies {
		state, err := world.State(id)
		if err != nil {
			return err
		}
		row := []string{strconv.Itoa(i)}
		if name, ok := instance.Names[i]; ok {
			row[0] += " " + strconv.Quote(name)
		}
		for _, x := range state.Position {
			row = append(row, fixed(x, 3))
		}
		rows = append(rows, row)
	}
	out.printf("\n")
	out.table(rows)
	return nil
}

func writeStages(out *output, timing bench.Timing) {
	rows := [][]string{{"stage", "ms/step", "share"}}
	for _, stage := range core.Stages() {
		rows = append(rows, []string{stage.String(), ms(timing.Stages[stage]), percent(ratio(timing.Stages[stage], timing.Mean()))})
	}
	out.table(rows)
}
