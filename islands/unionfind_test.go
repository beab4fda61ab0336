package islands

import (
	"math/rand/v2"
	"sync"
	"testing"
)

// The schedule as a whole is checked against flood fills by package core's tests, which can edit a world at random.
func TestRootsAreTheLowestSlotsWhateverTheTiming(t *testing.T) {
	const bodies, workers = 3000, 8
	random := rand.New(rand.NewPCG(1, 1))
	for _, count := range []int{100, bodies / 2, 2 * bodies} {
		f, lowest, edges := make(forest, bodies), make([]int32, bodies), make([][2]int32, count)
		for i := range int32(bodies) {
			f[i], lowest[i] = i, i
		}
		for i := range edges {
			edges[i] = [2]int32{random.Int32N(bodies), random.Int32N(bodies)}
		}
		var group sync.WaitGroup
		for worker := range workers {
			group.Go(func() {
				for i := worker; i < count; i += workers {
					f.unite(edges[i][0], edges[i][1])
				}
			})
		}
		group.Wait()
		for changed := true; changed; {
			changed = false
			for _, e := range edges {
				if a, b := lowest[e[0]], lowest[e[1]]; a != b {
					lowest[e[0]], lowest[e[1]], changed = min(a, b), min(a, b), true
				}
			}
		}
		for body, want := range lowest {
			if got := f.find(int32(body)); got != want {
				t.Fatalf("%d edges: body %d has root %d, want %d", count, body, got, want)
			}
		}
	}
}
