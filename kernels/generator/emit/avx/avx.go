// Package avx is the back end for amd64: AVX2 with 8 lanes, AVX-512 with 16, and SSE2 with one.
package avx

import (
	"strings"

	"github.com/skerry-physics/skerry/kernels/generator/lane"
)

// Architecture is amd64, for package emit.
type Architecture struct{}

// GOARCH returns "amd64".
func (Architecture) GOARCH() string { return "amd64" }

// Backends returns "AVX2" and "AVX512".
func (Architecture) Backends() []string { return []string{avx2.suffix, avx512.suffix} }

// HasScalar returns true.
func (Architecture) HasScalar() bool { return true }

// Assemble returns the programs' constants, and then their functions.
func (Architecture) Assemble(programs []*lane.Program) string {
	var functions strings.Builder
	data := &constants{}
	for _, t := range []target{avx2, avx512} { // apart, so that a process maps the pages of only one
		for _, p := range programs {
			functions.WriteString(assemble(p, t, data))
		}
	}
	for _, p := range programs {
		functions.WriteString(assembleScalar(p, data))
	}
	return data.data() + functions.String()
}
