package avx

import (
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/skerry-physics/skerry/kernels/generator/emit/vector"
	"github.com/skerry-physics/skerry/kernels/generator/lane"
)

// What a kernel does in one round for the sake of the next.

// resolve turns a stream's indices into offsets, in their home. Those for reading are worked out a round ahead, so
// that a round's loads can start while the vector units are still busy with the last.
func (a *assembler) resolve(in *lane.Instr, ahead bool) {
	offsets, indices := a.assign(nil, nil), a.address(in)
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
	a.line("VMOVUPS %s, %s", offsets, a.Homes[in])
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

// aim notes the block whose indices a prefetch takes, which is never past the last. A stale index does no harm.
func (a *assembler) aim(in *lane.Instr) {
	stream := a.streams[in.Ahead]
	a.line("LEAQ %d(%s), AX", in.Ahead.Type.Size(), stream)
	a.line("CMPQ %d(%s), $%d", frameRemaining, frameRegister, lane.BlockSize)
	a.line("CMOVQLE %s, AX", stream)
	a.line("MOVQ AX, %s", a.aimOf(in))
	a.addressed.table = nil
}

func (a *assembler) aimOf(in *lane.Instr) string {
	return fmt.Sprintf("%d(%s)", frameAims+8*slices.Index(streamRegisters[:], a.streams[in.Ahead]), frameRegister)
}

// recordPrefetch is one lane's share of an OpPrefetch.
type recordPrefetch struct {
	*lane.Instr
	lane int
}

func (a *assembler) prefetchRecord(p recordPrefetch) {
	size, block := int(p.Param.Type.Size()), a.streams[p.Ahead]
	if p.Bits > 0 {
		block = "AX"
		a.line("MOVQ %s, AX", a.aimOf(p.Instr))
	}
	a.line("MOVLQSX %d(%s), AX", p.Offset+4*p.lane, block)
	a.line("IMULQ $%d, AX", size)
	a.line("ADDQ %s, AX", a.argument(p.Param))
	for line := 0; line < size; line += 64 {
		a.line("PREFETCHT0 %d(AX)", line)
	}
	a.addressed.table = nil
}

// recordPrefetches spreads those outside blocks among the products that follow the last of them. All at once, they would
// fill the core's queue of misses, and the round's own loads would wait behind them.
func (a *assembler) recordPrefetches() map[int][]recordPrefetch {
	var outside []recordPrefetch
	var positions []int
	placed, depth := map[int][]recordPrefetch{}, 0
	for at, in := range a.code {
		switch {
		case in.Op == lane.OpBegin:
			depth++
		case in.Op == lane.OpEnd:
			depth--
		case in.Op == lane.OpMul && depth == 0:
			positions = append(positions, at)
		case in.Op == lane.OpPrefetch:
			for i := range a.lanes {
				placed[at] = append(placed[at], recordPrefetch{in, i})
			}
			if depth == 0 {
				outside, placed[at], positions = append(outside, placed[at]...), nil, []int{at}
			}
		}
	}
	for i, some := range vector.Spread(outside, len(positions)) {
		placed[positions[i]] = some
	}
	return placed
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
	return vector.Spread(addresses, len(a.code))
}
