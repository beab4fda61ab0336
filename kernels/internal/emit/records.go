package emit

import (
	"fmt"
	"math"
	"math/bits"
	"strconv"
	"strings"

	"github.com/skerry-physics/skerry/kernels/internal/lane"
)

// addressed says what the general registers hold: AX the start of a table and, with AVX2, R8 to R15 the lanes' offsets.
type addressed struct {
	table, discard *lane.Param
	offsets        *lane.Instr
}

func displaced(operand string, by int) string {
	start, rest := strings.LastIndex(operand, "+")+1, strings.Index(operand, "(")
	displacement, _ := strconv.Atoi(operand[start:rest])
	return fmt.Sprint(operand[:start], displacement+by, operand[rest:])
}

// quadAddress returns the address of a lane's quad, having loaded the registers that it is made of.
func (a *assembler) quadAddress(in *lane.Instr, laneNumber int) string {
	offsets, writing := in.Args[0], in.Type == lane.NoValue
	home, register := a.stored(offsets), fmt.Sprintf("R%d", 8+laneNumber%8)
	switch {
	case a.target == avx512:
		if register = "R8"; writing && a.addressed.discard != in.Param {
			a.findDiscard(in.Param, "R15")
			a.addressed.discard = in.Param
		}
		a.loadOffset(displaced(home, 4*laneNumber), register, writing, "R15")
	case a.addressed.offsets != offsets || writing && a.addressed.table != in.Param:
		if writing {
			a.findDiscard(in.Param, "AX")
			a.addressed.table = nil
		}
		for i := range 8 {
			a.loadOffset(displaced(home, 4*i), fmt.Sprintf("R%d", 8+i), writing, "AX")
		}
		a.addressed.offsets = offsets
	}
	if a.addressed.table != in.Param {
		a.line("MOVQ %s, AX", a.argument(in.Param))
		a.addressed.table = in.Param
	}
	return fmt.Sprintf("%d(AX)(%s*%d)", in.Offset, register, offsetUnit)
}

// resolve turns a stream's indices into offsets, in their home. Those for reading are worked out a round ahead, so
// that a round's loads can start while the vector units are still busy with the last.
func (a *assembler) resolve(in *lane.Instr, ahead bool) {
	offsets, indices := a.assign(nil, nil), a.field(in)
	a.line("VPBROADCASTD %d(%s), %s", frameRemaining, frameRegister, offsets)
	if ahead {
		a.line("VPSUBD %s, %s, %s", a.constants.splat(uint32(a.lanes)), offsets, offsets)
		indices = a.nextRound(in)
	}
	a.compare("VPCMPGTD", a.constants.laneNumbers(), offsets, offsets)
	if none := a.constants.splat(math.MaxUint32); in.Op == opWriteOffsets {
		a.line("VXORPS %s, %s, %s", none, offsets, offsets)
		a.line("VORPS %s, %s, %s", indices, offsets, offsets)
		a.line("VPMAXSD %s, %s, %s", none, offsets, offsets)
	} else {
		a.line("VANDPS %s, %s, %s", indices, offsets, offsets)
		a.line("VPMAXSD %s, %s, %s", a.constants.splat(0), offsets, offsets)
	}
	if bits.OnesCount32(in.Bits) == 1 {
		a.line("VPSLLD $%d, %s, %s", bits.TrailingZeros32(in.Bits), offsets, offsets)
	} else {
		a.line("VPMULLD %s, %s, %s", a.constants.splat(in.Bits), offsets, offsets)
	}
	a.line("VMOVUPS %s, %s", offsets, a.homes[in])
}

// nextRound returns the address of a field's next lanes or, in the last round, of the present ones.
func (a *assembler) nextRound(in *lane.Instr) string {
	stream, size := a.streams[in.Param], int(in.Param.Type.Size())
	if a.target == avx2 {
		a.line("IMUL3Q $%d, %d(%s), AX", size-64, frameHalf, frameRegister)
		a.line("LEAQ 32(%s)(AX*1), AX", stream)
	} else {
		a.line("LEAQ %d(%s), AX", size, stream)
	}
	a.line("CMPQ %d(%s), $%d", frameRemaining, frameRegister, a.lanes)
	a.line("CMOVQLE %s, AX", stream)
	a.addressed.table = nil
	return fmt.Sprintf("%d(AX)", in.Offset)
}

// findDiscard works out the offset that leads from a table to a record on the stack.
func (a *assembler) findDiscard(table *lane.Param, register string) {
	a.line("LEAQ %d(%s), %s", a.discard, frameRegister, register)
	a.line("SUBQ %s, %s", a.argument(table), register)
	a.line("SARQ $3, %s", register)
}

// loadOffset loads a lane's offset. For writing, a negative one is replaced by discard.
func (a *assembler) loadOffset(from, register string, writing bool, discard string) {
	a.line("MOVLQSX %s, %s", from, register)
	if writing {
		a.line("TESTQ %s, %s", register, register)
		a.line("CMOVQMI %s, %s", discard, register)
	}
}

// reserveDiscard makes room in the frame for the largest record that is written, to take the stores of idle lanes.
func (a *assembler) reserveDiscard() {
	a.discard = frameHeader + a.frame*4*a.lanes + 32
	for _, in := range a.code {
		for (in.Op == opStoreQuads || in.Op == opStoreRows) && frameHeader+a.frame*4*a.lanes < a.discard+in.Offset+32 {
			a.reserve()
		}
	}
}

func (a *assembler) loadQuads(in *lane.Instr) {
	a.stored(in.Args[0])
	result := a.assign(in, nil)
	a.line("VMOVUPS %s, X%s", a.quadAddress(in, int(in.Bits)), result[1:])
	for part := 1; part < a.lanes/4; part++ {
		insert := map[target]string{avx2: "VINSERTF128", avx512: "VINSERTF32X4"}[a.target]
		a.line("%s $%d, %s, %s, %s", insert, part, a.quadAddress(in, int(in.Bits)+4*part), result, result)
	}
}

func (a *assembler) storeQuads(in *lane.Instr) {
	quads := a.loaded(in.Args[1], nil)
	a.line("VMOVUPS X%s, %s", quads[1:], a.quadAddress(in, int(in.Bits)))
	for part := 1; part < a.lanes/4; part++ {
		extract := map[target]string{avx2: "VEXTRACTF128", avx512: "VEXTRACTF32X4"}[a.target]
		a.line("%s $%d, %s, %s", extract, part, quads, a.quadAddress(in, int(in.Bits)+4*part))
	}
}

func (a *assembler) loadRows(in *lane.Instr) {
	a.stored(in.Args[0])
	result := a.assign(in, nil)
	a.line("VMOVUPS %s, Y%s", a.quadAddress(in, int(in.Bits)), result[1:])
	a.line("VINSERTF64X4 $1, %s, %s, %s", a.quadAddress(in, int(in.Bits)+4), result, result)
}

func (a *assembler) storeRows(in *lane.Instr) {
	rows := a.loaded(in.Args[1], nil)
	a.line("VMOVUPS Y%s, %s", rows[1:], a.quadAddress(in, int(in.Bits)))
	if a.target == avx512 {
		a.line("VEXTRACTF64X4 $1, %s, %s", rows, a.quadAddress(in, int(in.Bits)+4))
	}
}

// prefetchRecords never looks past the last block. A stale index does no harm.
func (a *assembler) prefetchRecords(in *lane.Instr) {
	size, stream := int(in.Param.Type.Size()), a.streams[in.Ahead]
	a.line("LEAQ %d(%s), R8", int(in.Bits)*int(in.Ahead.Type.Size()), stream)
	a.line("CMPQ %d(%s), $%d", frameRemaining, frameRegister, lane.BlockSize)
	a.line("CMOVQLE %s, R8", stream)
	a.line("MOVQ %s, AX", a.argument(in.Param))
	for i := range a.lanes {
		a.line("MOVLQSX %d(R8), R9", in.Offset+4*i)
		a.line("IMULQ $%d, R9", size)
		for line := 0; line < size; line += 64 {
			a.line("PREFETCHT0 %d(AX)(R9*1)", line)
		}
	}
	a.addressed = addressed{table: in.Param}
}

// streamPrefetches spreads, over the positions of the code, the addresses of the next block's fields.
func (a *assembler) streamPrefetches() map[int][]string {
	var addresses []string
	seen := map[string]bool{}
	for _, in := range a.code {
		if (in.Op != lane.OpLoad && in.Op != lane.OpStore) || !in.Param.ReadAhead {
			continue
		}
		offset := in.Offset
		if a.target == avx2 {
			offset = offset&^127 + 32 // the two halves of a block each fetch one of two neighbouring lines
		}
		if address := fmt.Sprintf("%d(%s)", int(in.Param.Type.Size())+offset, a.streams[in.Param]); !seen[address] {
			seen[address], addresses = true, append(addresses, address)
		}
	}
	spread := map[int][]string{}
	for i, address := range addresses {
		at := i * len(a.code) / len(addresses)
		spread[at] = append(spread[at], address)
	}
	return spread
}

// constants is the read-only data of one assembly file: each number 16 times over, after the numbers of the lanes.
type constants struct {
	values []uint32
}

const permutations = 3

func woven(i int) int { return i/4%2*lane.BlockSize + i/8*4 + i%4 }

func (c *constants) laneNumbers() string { return "constants<>+0(SB)" }

// weave is the permutation that takes quads from two vectors in turn, from their low halves or their high ones.
func (c *constants) weave(high bool) string {
	if high {
		return "constants<>+128(SB)"
	}
	return "constants<>+64(SB)"
}

func (c *constants) splat(word uint32) string {
	at := 0
	for at < len(c.values) && c.values[at] != word {
		at++
	}
	if at == len(c.values) {
		c.values = append(c.values, word)
	}
	return fmt.Sprintf("constants<>+%d(SB)", 64*(at+permutations))
}

func (c *constants) data() string {
	var text strings.Builder
	text.WriteString("\n#define PAIR(at, bits) DATA constants<>+(at)(SB)/8, $(bits)\n")
	text.WriteString("#define FOUR(at, bits) PAIR(at, bits); PAIR(at+8, bits)\n")
	text.WriteString("#define SPLAT(at, bits) FOUR(at, bits); FOUR(at+16, bits); FOUR(at+32, bits); FOUR(at+48, bits)\n")
	for table, element := range [permutations]func(i int) int{func(i int) int { return i }, woven, func(i int) int { return woven(i) + 8 }} {
		for i := 0; i < lane.BlockSize; i += 2 {
			fmt.Fprintf(&text, "PAIR(%d, 0x%08x%08x)\n", 64*table+4*i, element(i+1), element(i))
		}
	}
	for i, word := range c.values {
		fmt.Fprintf(&text, "SPLAT(%d, 0x%08x%08x)\n", 64*(i+permutations), word, word)
	}
	fmt.Fprintf(&text, "GLOBL constants<>(SB), RODATA|NOPTR, $%d\n", 64*(len(c.values)+permutations))
	return text.String()
}
