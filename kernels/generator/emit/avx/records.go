package avx

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/skerry-physics/skerry/kernels/generator/lane"
)

// addressed says what the general registers hold: AX the start of a table and, with AVX2, R8 to R15 the lanes' offsets.
// With AVX-512, R15 holds the way from one table to the discard.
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
	home, register := a.Stored(offsets), fmt.Sprintf("R%d", 8+laneNumber%8)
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
	return fmt.Sprintf("%d(AX)(%s*%d)", in.Offset, register, offsetUnit(in.Param))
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
	a.discard = frameHeader + a.Frame*4*a.lanes + 32
	for _, in := range a.code {
		for (in.Op == opStoreQuads || in.Op == opStoreRows || in.Op == opStoreWord) && frameHeader+a.Frame*4*a.lanes < a.discard+in.Offset+32 {
			a.Reserve()
		}
	}
}

func (a *assembler) loadQuads(in *lane.Instr) {
	a.Stored(in.Args[0])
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
	a.Stored(in.Args[0])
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
