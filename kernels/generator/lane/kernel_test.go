package lane

import (
	"fmt"
	"strings"
	"testing"
)

type block struct {
	X, Y [BlockSize]float32
	N    [BlockSize]int32
}

type record struct{ A, B, C, D float32 }

func TestWorkIsRecordedOnlyWhenNeeded(t *testing.T) {
	for _, c := range []struct {
		name   string
		op     Op
		want   int
		source func(k *Kernel, s Fields)
	}{
		{"a repeated product", OpMul, 1, func(_ *Kernel, s Fields) {
			s.Put("Y", s.Float("X").Times(2).Add(s.Float("X").Times(2)))
		}},
		{"an unused root", OpSqrt, 0, func(_ *Kernel, s Fields) { s.Float("X").Sqrt() }},
		{"a choice between equals", OpSelect, 0, func(_ *Kernel, s Fields) {
			s.Put("Y", Select(s.Int("N").Is(1), s.Float("X"), s.Float("X")))
		}},
		{"a load after a store", OpLoad, 2, func(_ *Kernel, s Fields) {
			s.Put("X", s.Float("X").Neg())
			s.Put("Y", s.Float("X"))
		}},
		{"a product from a block that may be skipped", OpMul, 2, func(k *Kernel, s Fields) {
			x := s.Float("X")
			k.If(x.Above(0), func() { s.Put("X", x.Square()) })
			s.Put("Y", x.Square())
		}},
		{"two words of one quad", OpQuad, 1, func(k *Kernel, s Fields) {
			row := TableOf[record](k, "table").Row(s.Int("N"))
			s.Put("X", row.Float("A").Add(row.Float("D")))
		}},
	} {
		got := 0
		for _, in := range Record("Test", "", func(k *Kernel) { c.source(k, Stream[block](k, "s")) }).Code {
			if in.Op == c.op {
				got++
			}
		}
		if got != c.want {
			t.Errorf("%s: %d instructions, want %d", c.name, got, c.want)
		}
	}
}

func TestMistakesStopTheGenerator(t *testing.T) {
	for want, source := range map[string]func(k *Kernel, s Fields){
		"has no field Z":        func(_ *Kernel, s Fields) { s.Float("Z") },
		"is int32, not float32": func(_ *Kernel, s Fields) { s.Float("N") },
		"a value is unset":      func(_ *Kernel, s Fields) { s.Float("X").Add(Float{}) },
		"multiple of 16 bytes":  func(k *Kernel, _ Fields) { TableOf[[3]float32](k, "table") },
		"must be 12 bytes":      func(k *Kernel, _ Fields) { TriplesOf[record](k, "table") },
		"leaves out the word at byte 4": func(k *Kernel, s Fields) {
			TableOf[record](k, "table").Row(s.Int("N")).Put("A", s.Float("X"))
		},
		"has left its If": func(k *Kernel, s Fields) {
			var escaped Float
			k.If(s.Int("N").Is(0), func() { escaped = s.Float("X") })
			s.Put("Y", escaped)
		},
	} {
		t.Run(want, func(t *testing.T) {
			defer func() {
				if got := fmt.Sprint(recover()); !strings.Contains(got, want) {
					t.Errorf("the panic was %s", got)
				}
			}()
			Record("Test", "", func(k *Kernel) { source(k, Stream[block](k, "s")) })
		})
	}
}
