// Command dynamics holds the sources of the kernels that move bodies and solve constraints, and generates them.
// Run it in the kernels directory.
package main

import (
	"log"

	"github.com/skerry-physics/skerry/kernels/internal/emit"
	"github.com/skerry-physics/skerry/kernels/internal/lane"
)

func main() {
	for _, family := range []struct {
		name    string
		kernels []*lane.Program
	}{
		{"bodies", bodyKernels()},
		{"tracking", trackingKernels()},
		{"contacts", contactKernels()},
		{"joints", jointKernels()},
	} {
		if err := emit.Write(".", family.name, family.kernels); err != nil {
			log.Fatal(err)
		}
	}
}
