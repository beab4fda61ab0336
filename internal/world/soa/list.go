package soa

import (
	"slices"
	"unsafe"
)

// IDs returns a list of ids as blocks that share its memory. Its capacity has to reach to the end of the last block,
// which [Padded] sees to.
func IDs(ids []int32) []Ints {
	if len(ids) == 0 {
		return nil
	}
	blocks := Blocks(len(ids))
	return unsafe.Slice((*Ints)(ids[:blocks*Width]), blocks)
}

// BlockOf returns the ids that are in one block.
func BlockOf(ids []int32, block int) []int32 {
	ids = ids[block*Width:]
	return ids[:min(len(ids), Width)]
}

// Padded returns ids with the capacity that [IDs] needs.
func Padded(ids []int32) []int32 { return slices.Grow(ids, Width) }

// Resized returns s with length n. What it held is kept only if it had the room, and it grows with some to spare.
func Resized[T any](s []T, n int) []T {
	if n > cap(s) {
		// Growing by small steps would leave much garbage behind, and room that is never written costs addresses only.
		const tripleBelow = 2 << 20 // bytes
		return make([]T, n, max(min(3*cap(s), tripleBelow/max(int(unsafe.Sizeof(s[0])), 1)), n+n/4))
	}
	return s[:n]
}
