package main

import (
	"fmt"
	"math"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/skerry-physics/skerry/bench"
	"github.com/skerry-physics/skerry/core"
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
	line := append(appendNumbers(nil, `"stepMs":`, stepMs...), ",\n\"bodies\":["...)
	for i, id := range instance.Bodies {
		state, err := world.State(id)
		if err != nil {
			return fmt.Errorf("body %d: %w", i, err)
		}
		if i > 0 {
			line = append(line, ',')
		}
		line = appendBody(append(line, '\n'), instance.Names[i], &state)
		if _, err := out.Write(line); err != nil {
			return err
		}
		line = line[:0]
	}
	out.printf("%s\n]}\n", line)
	return nil
}

func appendBody(line []byte, name string, state *core.BodyState) []byte {
	line = append(line, '{')
	if name != "" {
		line, _ = jsontext.AppendQuote(append(line, `"name":`...), name) // the only error is for bad UTF-8, which has been replaced
		line = append(line, ',')
	}
	q := state.Rotation
	line = appendNumbers(line, `"position":`, state.Position[:]...)
	line = appendNumbers(line, `,"rotation":`, q.V[0], q.V[1], q.V[2], q.W)
	line = appendNumbers(line, `,"linearVelocity":`, state.LinearVelocity[:]...)
	line = appendNumbers(line, `,"angularVelocity":`, state.AngularVelocity[:]...)
	return append(strconv.AppendBool(append(line, `,"asleep":`...), state.Asleep), '}')
}

// appendNumbers appends a key and a list, with the fewest digits that give the same bits back.
func appendNumbers(line []byte, key string, numbers ...float64) []byte {
	line = append(append(line, key...), '[')
	for i, x := range numbers {
		if i > 0 {
			line = append(line, ',')
		}
		if math.IsNaN(x) || math.IsInf(x, 0) {
			line = append(line, "null"...) // JSON has no such number
		} else {
			line = strconv.AppendFloat(line, x, 'g', -1, 64)
		}
	}
	return append(line, ']')
}
