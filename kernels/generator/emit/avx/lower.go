package avx

import (
	"math"

	"github.com/skerry-physics/skerry/kernels/generator/emit/vector"
	"github.com/skerry-physics/skerry/kernels/generator/lane"
)

// Operations of the vector back ends alone. Records are read 16 or 32 bytes at a time and transposed in registers, which
// is faster than the hardware's gather.
const (
	opLoadQuads    = lane.FirstPrivateOp + iota // (offsets): the quads of lanes Bits, Bits+4, …
	opStoreQuads                                // (offsets, quads)
	opLoadRows                                  // (offsets): 32 bytes of lane Bits and, with AVX-512, of lane Bits+4
	opStoreRows                                 // (offsets, rows): likewise
	opReadOffsets                               // of the records, Bits units long, that a stream's field names; see resolve
	opWriteOffsets                              // likewise
	opStoreWord                                 // (index, word): of the scalar code
	opEvenQuads
	opOddQuads
	opTriple // (pairs, thirds): for lane Bits of each four, two words of the first, one of the second, and zero
	opLowQuads
	opHighQuads
	opUnpackLow
	opUnpackHigh
	opLowHalves
	opHighHalves
)

// offsetUnit returns the number of bytes that a record's offset counts in. With 8, 32 signed bits span 16 GB.
func offsetUnit(table *lane.Param) uintptr {
	if table.HasTriples() {
		return 4
	}
	return 8
}

// lowering rewrites a program into operations that are one vector instruction each, or a fixed few.
type lowering struct {
	target
	written   map[vector.Field]bool
	code      []*lane.Instr
	renamed   map[*lane.Instr]*lane.Instr
	words     map[*lane.Instr][4]*lane.Instr
	firstHalf []*lane.Instr             // words that wait for the rest of their row
	offsets   map[offsetKey]*lane.Instr // forgotten at the end of each block
	stored    map[place]*lane.Instr     // since the last edge of a block
}

type offsetKey struct {
	index, active *lane.Instr
	size          uintptr
	writing       bool
}

func lowered(p *lane.Program, t target) []*lane.Instr {
	l := lowering{
		target:  t,
		written: vector.WrittenFields(p),
		renamed: map[*lane.Instr]*lane.Instr{},
		words:   map[*lane.Instr][4]*lane.Instr{},
		offsets: map[offsetKey]*lane.Instr{},
		stored:  map[place]*lane.Instr{},
	}
	for at, original := range p.Code {
		in := *original
		in.Args = nil
		for _, arg := range original.Args {
			in.Args = append(in.Args, l.renamed[arg])
		}
		if in.Op == lane.OpLess || in.Op == lane.OpLessEq || in.Op == lane.OpEq {
			in.Type = original.Args[0].Type // casts vanish here, so a comparison has to remember what it compares
		}
		if l.renamed[original] != nil {
			continue
		}
		if other := restOfRow(p.Code[at:]); t == avx512 && other != nil && l.renamed[other] == nil {
			l.gatherRows(in, original, other)
			continue
		}
		if l.firstHalf == nil && at+1 < len(p.Code) && fillRow(original, p.Code[at+1]) {
			l.firstHalf = in.Args[2:]
			continue
		}
		l.renamed[original] = l.lower(in)
	}
	return lane.Pruned(l.code)
}

func (l *lowering) lower(in lane.Instr) *lane.Instr {
	switch in.Op {
	case lane.OpCast:
		return in.Args[0]
	case lane.OpQuad:
		var quads [4]*lane.Instr
		offsets := l.offsetsOf(in, false)
		for i := range quads {
			quads[i] = l.add(lane.Instr{Op: opLoadQuads, Type: lane.FloatType, Args: []*lane.Instr{offsets}, Param: in.Param, Offset: in.Offset, Bits: uint32(i)})
		}
		l.words[quads[0]] = l.transposed(quads)
		return quads[0]
	case lane.OpWord:
		return l.words[in.Args[0]][in.Offset%16/4]
	case lane.OpScatter:
		if l.firstHalf != nil {
			l.scatterRows(in)
			return nil
		}
		offsets := l.offsetsOf(in, true)
		for i, quads := range l.transposed([4]*lane.Instr(in.Args[2:])) {
			l.add(lane.Instr{Op: opStoreQuads, Args: []*lane.Instr{offsets, quads}, Param: in.Param, Offset: in.Offset, Bits: uint32(i)})
		}
		return nil
	case lane.OpSet, lane.OpStore:
		value, active := in.Args[0], in.Args[1]
		if active.Op != lane.OpLive && active.Op != lane.OpConst {
			old := in
			old.Op, old.Type, old.Args = map[lane.Op]lane.Op{lane.OpSet: lane.OpGet, lane.OpStore: lane.OpLoad}[in.Op], value.Type, nil
			value = l.op(lane.OpSelect, value.Type, active, value, l.lower(old))
		}
		in.Args, l.stored[placeOf(&in)] = []*lane.Instr{value}, value
	case lane.OpGet, lane.OpLoad:
		if value := l.stored[placeOf(&in)]; value != nil {
			return value
		}
	case lane.OpBegin:
		clear(l.stored)
	case lane.OpEnd:
		clear(l.stored)
		clear(l.offsets)
	}
	return l.add(in)
}

// offsetsOf turns record indices into offsets. Idle lanes read record 0, and have a negative offset for writing.
// The index is limited first, since scaling a large negative one would wrap round.
func (l *lowering) offsetsOf(in lane.Instr, writing bool) *lane.Instr {
	key := offsetKey{in.Args[0], in.Args[1], in.Param.Type.Size(), writing}
	// Inside a block the mask is never the live one, so these are used only where every round gets to.
	if field := key.index; l.offsets[key] == nil && field.Op == lane.OpLoad && key.active.Op == lane.OpLive && !l.written[vector.FieldOf(field)] {
		op := map[bool]lane.Op{false: opReadOffsets, true: opWriteOffsets}[writing]
		l.offsets[key] = l.add(lane.Instr{Op: op, Type: lane.IntType, Param: field.Param, Offset: field.Offset, Bits: uint32(key.size / offsetUnit(in.Param))})
	}
	if l.offsets[key] == nil {
		var index *lane.Instr
		if writing {
			none := l.constant(math.MaxUint32)
			index = l.op(lane.OpSelect, lane.IntType, key.active, l.op(lane.OpMax, lane.IntType, key.index, none), none)
		} else {
			index = l.op(lane.OpMax, lane.IntType, l.op(lane.OpAnd, lane.IntType, key.index, key.active), l.constant(0))
		}
		l.offsets[key] = l.op(lane.OpMul, lane.IntType, index, l.constant(uint32(key.size/offsetUnit(in.Param))))
	}
	return l.offsets[key]
}

// transposed swaps rows and columns within each 16 bytes of four vectors.
func (l *lowering) transposed(v [4]*lane.Instr) (result [4]*lane.Instr) {
	shuffle := func(op lane.Op, a, b *lane.Instr) *lane.Instr { return l.op(op, lane.FloatType, a, b) }
	low01, high01 := shuffle(opUnpackLow, v[0], v[1]), shuffle(opUnpackHigh, v[0], v[1])
	if l.target == avx512 && isZero(v[3]) {
		for i, pairs := range []*lane.Instr{low01, low01, high01, high01} {
			result[i] = l.add(lane.Instr{Op: opTriple, Type: lane.FloatType, Args: []*lane.Instr{pairs, v[2]}, Bits: uint32(i)})
		}
		return result
	}
	low23, high23 := shuffle(opUnpackLow, v[2], v[3]), shuffle(opUnpackHigh, v[2], v[3])
	return [4]*lane.Instr{
		shuffle(opLowHalves, low01, low23), shuffle(opHighHalves, low01, low23),
		shuffle(opLowHalves, high01, high23), shuffle(opHighHalves, high01, high23),
	}
}

func (l *lowering) constant(bits uint32) *lane.Instr {
	return l.add(lane.Instr{Op: lane.OpConst, Type: lane.IntType, Bits: bits})
}

func (l *lowering) op(op lane.Op, kind lane.Type, args ...*lane.Instr) *lane.Instr {
	return l.add(lane.Instr{Op: op, Type: kind, Args: args})
}

func (l *lowering) add(in lane.Instr) *lane.Instr {
	l.code = append(l.code, &in)
	return &in
}
