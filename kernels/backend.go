// Package kernels holds the simulation's inner loops, each of which works on many bodies, pairs or constraints at once.
//
// Every kernel is written once, in internal/dynamics or internal/collision, and generated as portable Go, AVX2 and
// AVX-512. All three give the same bits. The build tags purego and race leave only the portable one.
//
// The kernels take the engine's internal types. They are not for use outside it, and change between releases.
package kernels

import "github.com/klauspost/cpuid/v2"

//go:generate go run ./internal/dynamics
//go:generate go run ./internal/collision

// Backend is an instruction set. Its methods are the kernels.
type Backend uint8

// The back ends, from the narrowest to the widest.
const (
	Portable Backend = iota
	AVX2
	AVX512
)

// String returns "portable", "avx2" or "avx512".
func (backend Backend) String() string { return [...]string{"portable", "avx2", "avx512"}[backend] }

// Lanes returns the number of items that the back end takes at once.
func (backend Backend) Lanes() int { return [...]int{1, 8, 16}[backend] }

// Available returns the back ends that this build can run on this CPU, from the narrowest to the widest.
func Available() []Backend {
	available := []Backend{Portable}
	if assembled && cpuid.CPU.Supports(cpuid.AVX2) {
		available = append(available, AVX2)
		if cpuid.CPU.Supports(cpuid.AVX512F, cpuid.AVX512DQ, cpuid.AVX512VL) {
			available = append(available, AVX512)
		}
	}
	return available
}

// CacheSize returns the size in bytes of one core's second-level cache, or a common size when it is not known.
func CacheSize() int {
	if size := cpuid.CPU.Cache.L2; size > 0 {
		return size
	}
	return 512 << 10
}
