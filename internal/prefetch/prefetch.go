// Package prefetch asks the CPU to start loading memory that will soon be needed. It changes no result.
package prefetch

import "unsafe"

// most is in bytes. Past it, the CPU's own prefetcher has taken over.
const most = 4096

// Value prefetches what p points to.
func Value[T any](p *T) { lines(unsafe.Pointer(p), min(unsafe.Sizeof(*p), most)) }

// Slice prefetches the start of s.
func Slice[T any](s []T) {
	if len(s) > 0 {
		lines(unsafe.Pointer(&s[0]), min(uintptr(len(s))*unsafe.Sizeof(s[0]), most))
	}
}
