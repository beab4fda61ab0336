package random

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"

	"github.com/skerry-physics/skerry/kernels/generator/lane"
)

// Ints is a block of one integer for each item.
type Ints [lane.BlockSize]int32

// Block is a block of several numbers for each item.
type Block struct {
	F [blockFloats][lane.BlockSize]float32
	I [blockInts]Ints
}

// Wide is a record whose size is not a power of two, and spans cache lines.
type Wide struct {
	Q [wideQuads]struct {
		A, B float32
		N    int32
		C    float32
	}
}

// Narrow is a record of the least size, with padding.
type Narrow struct {
	A float32
	_ [2]float32
	N int32
}

// Triple is a record of 12 bytes.
type Triple struct {
	A, B float32
	N    int32
}

// Uniforms are the values that all items share.
type Uniforms struct {
	F [uniformFloats]float32
	N int32
}

const (
	blockFloats   = 7
	blockInts     = 3
	wideQuads     = 5
	uniformFloats = 4
	sharedRecords = 32
)

// Data is what a kernel works on. Each slice starts and ends with a guard element that the kernel is not given.
type Data struct {
	Count       int
	In, Out     []Block
	Owned       []Ints // the one record that the item may write, or a negative number
	Sums        []Ints // a checksum of the item's intermediate values
	Shared      []Wide // only read
	Left, Right []Wide
	Narrow      []Narrow
	Triples     []Triple // only read
	Uniforms    Uniforms
}

// NewData returns the same data for the same arguments. Idle lanes own records far outside the tables.
func NewData(seed uint64, count int) *Data {
	r := rand.New(rand.NewPCG(seed, uint64(count)))
	blocks, records := (count+lane.BlockSize-1)/lane.BlockSize+2, 2*count+1
	d := &Data{
		Count: count, In: make([]Block, blocks), Out: make([]Block, blocks), Owned: make([]Ints, blocks), Sums: make([]Ints, blocks),
		Shared: make([]Wide, sharedRecords+2), Left: make([]Wide, records+2), Right: make([]Wide, records+2), Narrow: make([]Narrow, records+2),
		Triples: make([]Triple, sharedRecords+2),
	}
	eachNumber(reflect.ValueOf(d).Elem(), func(number any) {
		switch number := number.(type) {
		case *float32:
			*number = someFloat(r)
		case *int32:
			*number = someInt(r)
		}
	})
	// Nobody owns record 0, since a negative index reads it.
	for item, record := range r.Perm(records - 1)[:count] {
		owned := &d.Owned[1+item/lane.BlockSize][item%lane.BlockSize]
		if *owned >= 0 || r.IntN(3) > 0 {
			*owned = int32(record + 1)
		}
	}
	return d
}

// Func is the type of a generated kernel.
type Func = func(count int, in, out []Block, owned, sums []Ints, shared, left, right []Wide, narrow []Narrow, triples []Triple,
	uniforms *Uniforms)

// Call runs a generated kernel on d.
func (d *Data) Call(kernel Func) {
	kernel(d.Count, inner(d.In), inner(d.Out), inner(d.Owned), inner(d.Sums),
		inner(d.Shared), inner(d.Left), inner(d.Right), inner(d.Narrow), d.Triples[1:len(d.Triples)-1], &d.Uniforms)
}

func inner[T any](guarded []T) []T { return guarded[1 : len(guarded)-1 : len(guarded)-1] }

// Compare returns an error if a number differs between d and want, guards included. It takes all NaNs as equal, and
// ignores the idle lanes of written streams, which a kernel may overwrite.
func (d *Data) Compare(want *Data) error {
	for field := range reflect.TypeFor[Data]().Fields() {
		got, wanted := d.bits(field.Name), want.bits(field.Name)
		for i := range got {
			if got[i] != wanted[i] {
				return fmt.Errorf("number %d of %s is %#08x, want %#08x", i, field.Name, uint32(got[i]), uint32(wanted[i]))
			}
		}
	}
	return nil
}

func (d *Data) bits(field string) []int32 {
	var result []int32
	eachNumber(reflect.ValueOf(d).Elem().FieldByName(field), func(number any) {
		switch number := number.(type) {
		case *float32:
			result = append(result, canonicalBits(*number))
		case *int32:
			result = append(result, *number)
		}
	})
	if used := d.Count % lane.BlockSize; used > 0 && (field == "Out" || field == "Sums") {
		size := len(result) / len(d.Out)
		for last := result[len(result)-2*size : len(result)-size]; len(last) > 0; last = last[lane.BlockSize:] {
			clear(last[used:lane.BlockSize])
		}
	}
	return result
}

func eachNumber(v reflect.Value, visit func(pointer any)) {
	switch v.Kind() {
	case reflect.Slice, reflect.Array:
		for i := range v.Len() {
			eachNumber(v.Index(i), visit)
		}
	case reflect.Struct:
		for i := range v.NumField() {
			if v.Field(i).CanSet() {
				eachNumber(v.Field(i), visit)
			}
		}
	default:
		visit(v.Addr().Interface())
	}
}

const quietNaN = 0x7fc00000

// canonicalBits hides the sign and payload of a NaN, which depend on the CPU and on the order of operands.
func canonicalBits(x float32) int32 {
	if math.IsNaN(float64(x)) {
		return quietNaN
	}
	return int32(math.Float32bits(x))
}

func someFloat(r *rand.Rand) float32 {
	const infinity, leastNormal = 0x7f800000, 0x00800000
	switch r.IntN(8) {
	case 0:
		special := []uint32{0, 0, 1, leastNormal - 1, leastNormal, infinity - 1, infinity, infinity + 1, quietNaN, r.Uint32()}
		return math.Float32frombits(special[r.IntN(len(special))] | r.Uint32()<<31)
	case 1, 2:
		return float32(r.IntN(7) - 3)
	default:
		return float32(r.NormFloat64())
	}
}

func someInt(r *rand.Rand) int32 {
	switch r.IntN(4) {
	case 0:
		return int32(r.Uint32())
	case 1:
		return int32(1)<<r.IntN(32) - r.Int32N(2)
	default:
		return r.Int32N(9) - 4
	}
}
