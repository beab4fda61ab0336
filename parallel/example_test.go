package parallel_test

import (
	"fmt"

	"github.com/skerry-physics/skerry/parallel"
)

// Each chunk writes only its own result, so the answer does not depend on which worker took it.
func ExampleRunner_For() {
	pool := parallel.NewPool(4)
	defer pool.Close()

	sums := make([]int, 4)
	pool.NewRunner().For(len(sums), func(chunk, _ int) {
		for i := range 100 {
			sums[chunk] += 100*chunk + i
		}
	})
	fmt.Println(sums)
	// Output: [4950 14950 24950 34950]
}
