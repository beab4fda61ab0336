// Package lane is the language that kernels are written in.
//
// A kernel is ordinary Go that describes the work on one item. Running it records a [Program], which package emit
// turns into code that does that work on 1, 4, 8 or 16 items at once, one to a lane. No operation looks across lanes, and
// each is exactly rounded, so the width cannot change a result.
//
// Operations are emitted in about the order they are written, once each, and only if their result is used. Code that
// finishes with one thing before it starts on the next therefore spills the fewest registers.
package lane

import "reflect"

// BlockSize is the number of lanes in a block of a stream, for every back end.
const BlockSize = 16

// Type is the type of one lane of a value.
type Type uint8

// The types of values.
const (
	NoValue Type = iota
	FloatType
	IntType
	MaskType
)

// Op is what an instruction does. Arithmetic and comparisons follow the type of their arguments.
type Op uint8

// The operations.
const (
	OpConst    Op = iota // Bits
	OpLive               // the mask of lanes that hold an item
	OpUniform            // Param.Path
	OpLoad               // Param.Path of a stream
	OpStore              // (value, active) to Param.Path
	OpQuad               // (index, active): the four words at Offset in a table's record
	OpWord               // (quad): Param.Path, which lies at Offset
	OpScatter            // (index, active, four words) to Paths, from Offset
	OpPrefetch           // the records of Param that Ahead names at Offset, Bits blocks on
	OpGet                // variable number Bits
	OpSet                // (value, active) to variable number Bits
	OpBegin              // starts a block, which repeats if Bits is 1
	OpLeave              // (mask): leaves the block unless some lane is set
	OpEnd
	OpAdd
	OpSub
	OpMul
	OpDiv
	OpSqrt
	OpMin
	OpMax
	OpAnd
	OpOr
	OpXor
	OpAndNot // second and not first
	OpLess
	OpLessEq
	OpEq
	OpSelect    // (mask, if set, if clear)
	OpShiftLeft // by Bits
	OpToFloat
	OpCast // the same bits as another type

	// FirstPrivateOp and the numbers after it are free for back ends.
	FirstPrivateOp
)

// Instr is one operation, and the value that it gives.
type Instr struct {
	Op     Op
	Type   Type
	Args   []*Instr
	Bits   uint32
	Param  *Param
	Ahead  *Param
	Path   string
	Paths  []string
	Offset int // bytes
}

// Role says how a kernel reaches a parameter.
type Role uint8

// The roles of parameters.
const (
	StreamRole  Role = iota // a slice of blocks, in which item i is lane i%16 of block i/16
	TableRole               // a slice of records, reached by index
	UniformRole             // a pointer to values that all items share
)

// Param is one parameter of a kernel.
type Param struct {
	Name      string
	Role      Role
	Type      reflect.Type
	ReadAhead bool // prefetch this stream's next block
}

// HasTriples reports whether it is from [TriplesOf].
func (p *Param) HasTriples() bool { return p.Role == TableRole && p.Type.Size()%16 != 0 }

// Program is a recorded kernel.
type Program struct {
	Name, Doc string
	Params    []*Param
	Variables []Type
	Code      []*Instr
}

// Pruned returns code without the instructions whose values nothing needs.
func Pruned(code []*Instr) []*Instr {
	needed := map[*Instr]bool{}
	for i := len(code) - 1; i >= 0; i-- {
		if in := code[i]; in.Type == NoValue || needed[in] {
			needed[in] = true
			for _, arg := range in.Args {
				needed[arg] = true
			}
		}
	}
	var kept []*Instr
	for _, in := range code {
		if needed[in] {
			kept = append(kept, in)
		}
	}
	return kept
}
