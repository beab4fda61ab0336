//go:build !(amd64 && !purego && !race)

package kernels

const assembled = false
