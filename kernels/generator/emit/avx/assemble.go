package avx

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/skerry-physics/skerry/kernels/generator/emit/vector"
	"github.com/skerry-physics/skerry/kernels/generator/lane"
)

// target is an instruction set. Masks are kept as vectors on all, so AVX2 and AVX-512 differ in little but width.
type target struct {
	suffix, prefix, move string
	lanes, registers     int
}

var (
	avx2   = target{"AVX2", "Y", "VMOVUPS", 8, 16}
	avx512 = target{"AVX512", "Z", "VMOVUPS", 16, 32}
	scalar = target{vector.Scalar, "X", "MOVSS", 1, 16}
)

// The general registers. R8 to R15 hold the offsets of records, and AX is scratch.
const frameRegister = "BX"

// threeOfFour masks out the last word of each quad.
const threeOfFour = "K2"

var streamRegisters = [vector.MaxStreams]string{"SI", "DI", "DX", "CX"}

// The aligned frame starts with the loop's counters.
const (
	frameRemaining = 0
	frameHalf      = 8  // which part of its block a round takes
	frameAims      = 16 // for each stream, the block that its prefetches look at
	frameHeader    = 64
)

// assembler writes one kernel for one target.
type assembler struct {
	*vector.Allocator[string]
	target
	program   *lane.Program
	code      []*lane.Instr
	constants *constants
	text      strings.Builder
	streams   map[*lane.Param]string
	variables []string
	lodgers   map[place][]*lane.Instr // the values whose home is there, until it is overwritten
	blocks    []int                   // the positions at which the open blocks began
	addressed addressed
	discard   int // where in the frame idle lanes store
}

func newAssembler(p *lane.Program, t target, code []*lane.Instr, c *constants) *assembler {
	a := &assembler{target: t, program: p, code: code, constants: c, streams: map[*lane.Param]string{}, lodgers: map[place][]*lane.Instr{}}
	a.Allocator = vector.NewAllocator(t.registers, a.code, a, vector.AcrossBlocks)
	return a
}

func assemble(p *lane.Program, t target, c *constants) string {
	a := newAssembler(p, t, scheduled(lowered(p, t)), c)
	a.prologue()
	a.text.WriteString("next:\n")
	a.addressed = addressed{}
	prefetches, records, spent := a.streamPrefetches(), a.recordPrefetches(), map[int][]*lane.Instr{}
	for _, in := range a.code {
		if in.Op == opWriteOffsets {
			a.resolve(in, false)
		} else if uses := a.Uses[in]; in.Op == opReadOffsets {
			spent[uses[len(uses)-1]] = append(spent[uses[len(uses)-1]], in)
		}
	}
	for at, in := range a.code {
		a.instruction(at, in)
		for _, p := range records[at] {
			a.prefetchRecord(p)
		}
		for _, offsets := range spent[at] {
			a.resolve(offsets, true)
		}
		for _, address := range prefetches[at] {
			a.line("PREFETCHT0 %s", address)
		}
	}
	a.epilogue()
	return a.function(vector.ArgumentsSize(p))
}

// function returns all that has been written, under its header.
func (a *assembler) function(argumentsSize int) string {
	frame := frameHeader + (a.Frame*4*a.lanes+7)&^7 + 64
	header := fmt.Sprintf("\nTEXT ·%s(SB), 0, $%d-%d\n", vector.Symbol(a.program, a.suffix), frame, argumentsSize)
	return header + a.text.String()
}

func (a *assembler) line(format string, args ...any) { fmt.Fprintf(&a.text, "\t"+format+"\n", args...) }

func (a *assembler) argument(p *lane.Param) string {
	return vector.Argument(a.program, p)
}

// reserveFrame aligns the frame, and gives homes to the streams and the variables.
func (a *assembler) reserveFrame() {
	a.line("LEAQ 63(SP), %s", frameRegister)
	a.line("ANDQ $-64, %s", frameRegister)
	a.line("MOVQ count+0(FP), AX")
	a.line("MOVQ AX, %d(%s)", frameRemaining, frameRegister)
	a.line("MOVQ $0, %d(%s)", frameHalf, frameRegister)
	for _, p := range a.program.Params {
		if p.Role == lane.StreamRole {
			a.streams[p] = streamRegisters[len(a.streams)]
			a.line("MOVQ %s, %s", a.argument(p), a.streams[p])
		}
	}
	if a.target == avx512 {
		a.line("MOVL $0x7777, AX")
		a.line("KMOVW AX, %s", threeOfFour)
	}
	a.reserveDiscard()
	for range a.program.Variables {
		a.variables = append(a.variables, a.Slot(a.Reserve()))
	}
}

// prologue gives a home to every value that lies in the same place all through a round.
func (a *assembler) prologue() {
	a.reserveFrame()
	for _, in := range a.code {
		switch in.Op {
		case lane.OpConst:
			a.Homes[in] = a.constants.splat(in.Bits)
		case opReadOffsets:
			a.Homes[in] = a.Slot(a.Reserve())
			a.resolve(in, false)
		case opWriteOffsets:
			a.Homes[in] = a.Slot(a.Reserve())
		case lane.OpUniform:
			a.Homes[in] = a.Slot(a.Reserve())
			a.line("MOVQ %s, AX", a.argument(in.Param))
			a.line("VBROADCASTSS %d(AX), %s", in.Offset, a.name(0))
			a.line("VMOVUPS %s, %s", a.name(0), a.Homes[in])
		}
	}
}

// advance moves each stream on, by a number of bytes that depends on the size of its blocks.
func (a *assembler) advance(by func(size int) int) {
	for _, p := range vector.Streams(a.program) {
		a.line("ADDQ $%d, %s", by(int(p.Type.Size())), a.streams[p])
	}
}

// epilogue moves on to the next lanes. AVX2 takes each block in two halves.
func (a *assembler) epilogue() {
	a.line("SUBQ $%d, %d(%s)", a.lanes, frameRemaining, frameRegister)
	a.line("JLE done")
	if a.target == avx2 {
		a.advance(func(int) int { return 32 })
		a.line("XORQ $1, %d(%s)", frameHalf, frameRegister)
		a.line("JNE next")
		a.advance(func(size int) int { return size - 64 })
	} else {
		a.advance(func(size int) int { return size })
	}
	a.line("JMP next")
	a.text.WriteString("done:\n")
	a.line("VZEROUPPER")
	a.line("RET")
}

func (a *assembler) instruction(at int, in *lane.Instr) {
	if a.Homes[in] != "" {
		return
	}
	switch in.Op {
	case lane.OpLive:
		result := a.assign(in, nil)
		a.line("VPBROADCASTD %d(%s), %s", frameRemaining, frameRegister, result)
		a.compare("VPCMPGTD", a.constants.laneNumbers(), result, result)
	case lane.OpLoad, lane.OpGet:
		a.lodge(in, in)
	case lane.OpStore, lane.OpSet:
		a.store(in)
	case opLoadQuads:
		a.loadQuads(in)
	case opStoreQuads:
		a.storeQuads(in)
	case opLoadRows:
		a.loadRows(in)
	case opStoreRows:
		a.storeRows(in)
	case lane.OpPrefetch:
		if in.Bits > 0 {
			a.aim(in)
		}
	case lane.OpBegin, lane.OpLeave, lane.OpEnd:
		a.control(at, in)
	default:
		a.arithmetic(at, in)
	}
	a.Passed(at, in.Args)
}

func (a *assembler) control(at int, in *lane.Instr) {
	if in.Op == lane.OpBegin {
		a.vacateWithin(a.code[at:])
		a.Flush()
		a.blocks, a.addressed = append(a.blocks, at), addressed{}
		fmt.Fprintf(&a.text, "begin%d:\n", at)
		return
	}
	begin := a.blocks[len(a.blocks)-1]
	if in.Op == lane.OpLeave {
		switch mask := a.loaded(in.Args[0], nil); a.target {
		case scalar:
			a.line("MOVL %s, AX", mask)
			a.line("TESTL AX, AX")
		case avx2:
			a.line("VTESTPS %s, %s", mask, mask)
		default:
			a.line("VPMOVD2M %s, K1", mask)
			a.line("KORTESTW K1, K1")
		}
		a.line("JEQ end%d", begin)
		return
	}
	if in.Bits == 1 {
		a.line("JMP begin%d", begin)
	}
	fmt.Fprintf(&a.text, "end%d:\n", begin)
	a.Passed(at, a.code[:begin])
	clear(a.Holders)
	a.blocks, a.addressed = a.blocks[:len(a.blocks)-1], addressed{}
}

// mnemonics gives each operation's instruction for floats and for integers.
var mnemonics = map[lane.Op][2]string{
	lane.OpAdd: {"VADDPS", "VPADDD"}, lane.OpSub: {"VSUBPS", "VPSUBD"}, lane.OpMul: {"VMULPS", "VPMULLD"},
	lane.OpMin: {"VMINPS", "VPMINSD"}, lane.OpMax: {"VMAXPS", "VPMAXSD"},
	lane.OpDiv: {"VDIVPS"}, lane.OpSqrt: {"VSQRTPS"}, lane.OpToFloat: {"VCVTDQ2PS"},
	lane.OpAnd: {1: "VANDPS"}, lane.OpOr: {1: "VORPS"}, lane.OpXor: {1: "VXORPS"}, lane.OpAndNot: {1: "VANDNPS"},
	lane.OpLess: {"VCMPPS $17,", "VPCMPGTD"}, lane.OpLessEq: {"VCMPPS $18,"}, lane.OpEq: {"VCMPPS $0,", "VPCMPEQD"},
	opLowQuads: {"VINSERTF128 $1,"}, opHighQuads: {"VPERM2F128 $0x31,"},
	opEvenQuads: {"VSHUFF32X4 $0x88,"}, opOddQuads: {"VSHUFF32X4 $0xDD,"},
	opUnpackLow: {"VUNPCKLPS"}, opUnpackHigh: {"VUNPCKHPS"}, opLowHalves: {"VSHUFPS $0x44,"}, opHighHalves: {"VSHUFPS $0xEE,"},
}

var commutative = []lane.Op{lane.OpAdd, lane.OpMul, lane.OpAnd, lane.OpOr, lane.OpXor, lane.OpEq}

func (a *assembler) arithmetic(at int, in *lane.Instr) {
	// The result may take the register of an operand that dies here.
	result := func() string {
		a.Passed(at, in.Args)
		return a.assign(in, nil)
	}
	mnemonic, args := mnemonics[in.Op][0], in.Args
	if in.Type != lane.FloatType {
		mnemonic = mnemonics[in.Op][1]
	}
	switch {
	case in.Op == lane.OpShiftLeft:
		a.line("VPSLLD $%d, %s, %s", in.Bits, a.loaded(args[0], nil), result())
	case mnemonic == "VPMULLD" && args[1].Op == lane.OpConst && bits.OnesCount32(args[1].Bits) == 1:
		a.line("VPSLLD $%d, %s, %s", bits.TrailingZeros32(args[1].Bits), a.loaded(args[0], nil), result())
	case len(args) == 1:
		a.line("%s %s, %s", mnemonic, a.loaded(args[0], nil), result())
	case in.Op == lane.OpSelect && a.target == avx2:
		mask, otherwise := a.loaded(args[0], args), a.loaded(args[2], args)
		a.line("VBLENDVPS %s, %s, %s, %s", mask, a.operand(args[1], args), otherwise, result())
	case in.Op == lane.OpSelect:
		a.selectBits(at, in)
	case in.Op == opTriple:
		pairs, thirds := a.loaded(args[0], args), a.operand(args[1], args)
		a.line("VSHUFPS.Z $%#x, %s, %s, %s, %s", in.Bits<<4|(4+10*(in.Bits&1)), thirds, pairs, threeOfFour, result())
	case (in.Op == opLowQuads || in.Op == opHighQuads) && a.target == avx512:
		first, second, woven := a.loaded(args[0], args), a.loaded(args[1], args), a.assign(in, args)
		a.line("VMOVUPS %s, %s", a.constants.weave(in.Op == opHighQuads), woven)
		a.line("VPERMI2PS %s, %s, %s", second, first, woven)
	default:
		first, second := args[0], args[1]
		if mnemonic == "VPCMPGTD" || slices.Contains(commutative, in.Op) && !a.InRegister(first) && (a.InRegister(second) || len(a.Uses[second]) > len(a.Uses[first])) {
			first, second = second, first
		}
		left, right := a.loaded(first, args), a.operand(second, args)
		if in.Op == opLowQuads && a.InRegister(second) {
			right = "X" + right[1:]
		}
		if strings.Contains(mnemonic, "CMP") {
			a.compare(mnemonic, right, left, result())
		} else {
			a.line("%s %s, %s, %s", mnemonic, right, left, result())
		}
	}
}

// selectBits selects with one instruction of three-way logic, which overwrites an operand: if possible one that dies.
func (a *assembler) selectBits(at int, in *lane.Instr) {
	order := []int{0, 1, 2}
	dies := func(v *lane.Instr) bool { return a.InRegister(v) && a.LastUse(v) == at }
	if dying := slices.IndexFunc(in.Args, dies); dying > 0 {
		order[0], order[dying] = dying, 0
	}
	if !a.InRegister(in.Args[order[1]]) {
		order[1], order[2] = order[2], order[1]
	}
	var truths [3]uint8 // of each argument, over the rows of the instruction's table
	for place, arg := range order {
		truths[arg] = [3]uint8{0xF0, 0xCC, 0xAA}[place]
	}
	overwritten, second := in.Args[order[0]], a.loaded(in.Args[order[1]], in.Args)
	result := a.anywhere(overwritten)
	if !dies(overwritten) {
		result = a.assign(in, in.Args)
		a.line("VMOVUPS %s, %s", a.anywhere(overwritten), result)
	}
	a.line("VPTERNLOGD $%#x, %s, %s, %s", truths[0]&truths[1]|^truths[0]&truths[2], a.anywhere(in.Args[order[2]]), second, result)
	if dies(overwritten) {
		a.Holders[slices.Index(a.Holders, overwritten)] = in
	}
}

// operand returns v from a register or from memory. A slot that v is about to give up could be overwritten by the
// spill that makes room for the result, so the room is made first.
func (a *assembler) operand(v *lane.Instr, keep []*lane.Instr) string {
	if a.Spilled(v) && !a.InRegister(v) && !slices.Contains(a.Holders, nil) {
		a.assign(nil, keep)
	}
	return a.anywhere(v)
}

func (a *assembler) compare(mnemonic, right, left, result string) {
	if a.target == avx2 {
		a.line("%s %s, %s, %s", mnemonic, right, left, result)
		return
	}
	a.line("%s %s, %s, K1", mnemonic, right, left)
	a.line("VPMOVM2D K1, %s", result)
}
