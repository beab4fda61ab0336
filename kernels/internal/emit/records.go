package emit

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/skerry-physics/skerry/kernels/internal/lane"
)

// addressed says what the general registers hold: AX the start of a table and, with AVX2, R8 to R15 the lanes' offsets.
type addressed struct {
	table   *lane.Param
	offsets *lane.Instr
}

func displaced(operand string, by int) string {
	start, rest := strings.LastIndex(operand, "+")+1, strings.Index(operand, "(")
	displacement, _ := strconv.Atoi(operand[start:rest])
	return fmt.Sprint(operand[:start], displacement+by, operand[rest:])
}

// quadAddress returns the address of a lane's quad, having loaded the registers that it is made of.
func (a *assembler) quadAddress(in *lane.Instr, laneNumber int) string {
	offsets, writing := in.Args[0], in.Op != opLoadQuads
	home, register := a.stored(offsets), fmt.Sprintf("R%d", 8+laneNumber%8)
	switch {
	case a.target == avx512:
		a.loadOffsets(in.Param, home, writing, laneNumber, 1)
	case a.addressed.offsets != offsets || writing && a.addressed.table != in.Param:
		a.loadOffsets(in.Param, home, writing, 0, 8)
		a.addressed.offsets = offsets
	}
	if a.addressed.table != in.Param {
		a.line("MOVQ %s, AX", a.argument(in.Param))
		a.addressed.table = in.Param
	}
	return fmt.Sprintf("%d(AX)(%s*%d)", in.Offset, register, offsetUnit)
}

// loadOffsets loads count lanes' offsets. For writing, a negative one is replaced by the way to a record on the stack.
func (a *assembler) loadOffsets(table *lane.Param, home string, writing bool, first, count int) {
	if writing {
		a.line("LEAQ %d(%s), AX", a.discard, frameRegister)
		a.line("SUBQ %s, AX", a.argument(table))
		a.line("SARQ $3, AX")
		a.addressed.table = nil
	}
	for i := first; i < first+count; i++ {
		a.line("MOVLQSX %s, R%d", displaced(home, 4*i), 8+i%8)
		if writing {
			a.line("TESTQ R%d, R%d", 8+i%8, 8+i%8)
			a.line("CMOVQMI AX, R%d", 8+i%8)
		}
	}
}

// reserveDiscard makes room in the frame for the largest record that is written, to take the stores of idle lanes.
func (a *assembler) reserveDiscard() {
	a.discard = frameHeader + a.frame*4*a.lanes + 32
	for _, in := range a.code {
		for (in.Op == opStoreQuads || in.Op == opStoreRow) && frameHeader+a.frame*4*a.lanes < a.discard+in.Offset+32 {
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

func (c *constants) laneNumbers() string { return "constants<>+0(SB)" }

func (c *constants) splat(bits uint32) string {
	at := 0
	for at < len(c.values) && c.values[at] != bits {
		at++
	}
	if at == len(c.values) {
		c.values = append(c.values, bits)
	}
	return fmt.Sprintf("constants<>+%d(SB)", 64*(at+1))
}

func (c *constants) data() string {
	var text strings.Builder
	text.WriteString("\n#define PAIR(at, bits) DATA constants<>+(at)(SB)/8, $(bits)\n")
	text.WriteString("#define FOUR(at, bits) PAIR(at, bits); PAIR(at+8, bits)\n")
	text.WriteString("#define SPLAT(at, bits) FOUR(at, bits); FOUR(at+16, bits); FOUR(at+32, bits); FOUR(at+48, bits)\n")
	for i := 0; i < lane.BlockSize; i += 2 {
		fmt.Fprintf(&text, "PAIR(%d, 0x%08x%08x)\n", 4*i, i+1, i)
	}
	for i, bits := range c.values {
		fmt.Fprintf(&text, "SPLAT(%d, 0x%08x%08x)\n", 64*(i+1), bits, bits)
	}
	fmt.Fprintf(&text, "GLOBL constants<>(SB), RODATA|NOPTR, $%d\n", 64*(len(c.values)+1))
	return text.String()
}
