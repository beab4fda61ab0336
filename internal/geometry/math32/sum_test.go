package math32

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestASumIsRightInAnyOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		terms, want, scale := make([]float32, 1+random.IntN(300)), 0.0, math.Pow(10, 50*random.Float64()-25)
		var first, second Sum
		for i := range terms {
			terms[i] = float32(scale * math.Pow(10, 4*random.Float64()))
			first.Add(terms[i])
			want += float64(terms[i])
		}
		for _, i := range random.Perm(len(terms)) {
			second.Add(terms[i])
		}
		if got := first.Total(); got != second.Total() || math.Abs(float64(got)/want-1) > 1e-7 {
			t.Fatalf("%v and %v, want %v", got, second.Total(), want)
		}
	}
}
