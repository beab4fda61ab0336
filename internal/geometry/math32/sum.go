package math32

import "math"

// Sum adds up the sizes of finite numbers, with a total that does not depend on their order. It keeps a whole number for
// each run of eight exponents, which has room for 2³¹ terms.
type Sum struct{ bins [32]uint64 }

// Add adds |x|. A denormal one counts as zero.
func (s *Sum) Add(x float32) {
	bits := math.Float32bits(x)
	if exponent := bits >> 23 & 0xff; exponent > 0 {
		s.bins[exponent/8] += uint64(bits&(1<<23-1)|1<<23) << (exponent % 8)
	}
}

// Total returns the sum.
func (s *Sum) Total() float32 {
	total, unit := 0.0, 0x1p-150
	for _, bin := range s.bins {
		total, unit = total+float64(float64(bin)*unit), unit*256
	}
	return float32(total)
}
