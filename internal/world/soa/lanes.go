// Package soa declares the blocks that kernels work through. A block holds 16 items field by field, so that one
// vector instruction loads the same field of 8 or 16 of them.
package soa

import (
	"unsafe"

	"github.com/skerry-physics/skerry/internal/geometry/math32"
)

// Width is the number of items in a block.
const Width = 16

// Blocks returns the number of blocks that hold count items.
func Blocks(count int) int { return (count + Width - 1) / Width }

// Floats is one number for each item of a block.
type Floats [Width]float32

// Ints is one integer for each item of a block.
type Ints [Width]int32

// Union returns the bits that are set in any lane, idle ones included.
func (v *Ints) Union() int32 {
	two := (*[Width / 2]uint64)(unsafe.Pointer(v)) // at a time
	set := two[0] | two[1] | two[2] | two[3] | two[4] | two[5] | two[6] | two[7]
	return int32(set | set>>32)
}

// Vec is one vector for each item of a block.
type Vec struct{ X, Y, Z Floats }

// Quat is one rotation for each item of a block.
type Quat struct{ X, Y, Z, W Floats }

// Sym is one symmetric matrix for each item of a block.
type Sym struct{ XX, YY, ZZ, XY, XZ, YZ Floats }

// At returns one lane's vector.
func (v *Vec) At(lane int) math32.Vec3 { return math32.V(v.X[lane], v.Y[lane], v.Z[lane]) }

// Set assigns one lane's vector.
func (v *Vec) Set(lane int, x math32.Vec3) { v.X[lane], v.Y[lane], v.Z[lane] = x.X, x.Y, x.Z }

// At returns one lane's rotation.
func (q *Quat) At(lane int) math32.Quat {
	return math32.Quat{X: q.X[lane], Y: q.Y[lane], Z: q.Z[lane], W: q.W[lane]}
}

// Set assigns one lane's rotation.
func (q *Quat) Set(lane int, x math32.Quat) {
	q.X[lane], q.Y[lane], q.Z[lane], q.W[lane] = x.X, x.Y, x.Z, x.W
}
