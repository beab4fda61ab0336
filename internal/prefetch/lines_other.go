//go:build !amd64 || purego

package prefetch

import "unsafe"

func lines(unsafe.Pointer, uintptr) {}
