package bench_test

import (
	"fmt"
	"log"

	"github.com/skerry-physics/skerry/bench"
	"github.com/skerry-physics/skerry/scene"
)

func ExampleInterleave() {
	pyramids, err := bench.New("many_pyramids", 0.02)
	if err != nil {
		log.Fatal(err)
	}
	contenders := []bench.Contender{{Options: scene.Options{Workers: 1}}, {Options: scene.Options{Workers: 2}}}
	runs, err := bench.Interleave(pyramids, contenders, 2, nil)
	if err != nil {
		log.Fatal(err)
	}
	one, two := bench.Fastest(runs[0]), bench.Fastest(runs[1]) // one.Mean() is the time of a step
	fmt.Println("timed steps:", len(one.Steps))
	fmt.Println("same bits:", one.Hash == two.Hash)
	// Output:
	// timed steps: 40
	// same bits: true
}
