package cli

import (
	"math"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/skerry-physics/skerry/core"
)

// AppendBody appends a body's state as a JSON object.
func AppendBody(line []byte, name string, state *core.BodyState) []byte {
	line = append(line, '{')
	if name != "" {
		line, _ = jsontext.AppendQuote(append(line, `"name":`...), name) // the only error is for bad UTF-8, which has been replaced
		line = append(line, ',')
	}
	q := state.Rotation
	line = AppendNumbers(line, `"position":`, state.Position[:]...)
	line = AppendNumbers(line, `,"rotation":`, q.V[0], q.V[1], q.V[2], q.W)
	line = AppendNumbers(line, `,"linearVelocity":`, state.LinearVelocity[:]...)
	line = AppendNumbers(line, `,"angularVelocity":`, state.AngularVelocity[:]...)
	return append(strconv.AppendBool(append(line, `,"asleep":`...), state.Asleep), '}')
}

// AppendNumbers appends a key and a list, with the fewest digits that give the same bits back.
func AppendNumbers(line []byte, key string, numbers ...float64) []byte {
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
