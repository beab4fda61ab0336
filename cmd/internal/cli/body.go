package cli

import (
	"github.com/skerry-physics/skerry/core"
	"github.com/skerry-physics/skerry/internal/outcome"
)

// AppendBody is [outcome.AppendBody].
func AppendBody(line []byte, name string, state *core.BodyState) []byte {
	return outcome.AppendBody(line, name, state)
}

// AppendNumbers is [outcome.AppendNumbers].
func AppendNumbers(line []byte, key string, numbers ...float64) []byte {
	return outcome.AppendNumbers(line, key, numbers...)
}
