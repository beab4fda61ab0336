package random

import (
	"math"

	"github.com/skerry-physics/skerry/kernels/generator/lane"
)

// parameters are those of [Func].
type parameters struct {
	in, out, owners, sums, uniforms lane.Fields
	wide                            [3]lane.Table // shared, left and right
	narrow, triples                 lane.Table
}

type wideQuad struct {
	A, B, C lane.Float
	N       lane.Int
}

type narrowQuad struct {
	A lane.Float
	N lane.Int
}

// declare adds the parameters, and a first value to each pool.
func (g *generator) declare() {
	k := g.k
	g.in, g.out = lane.Stream[Block](k, "in").ReadAhead(), lane.Stream[Block](k, "out")
	g.owners, g.sums = lane.Stream[Ints](k, "owned"), lane.Stream[Ints](k, "sums")
	g.wide = [3]lane.Table{lane.TableOf[Wide](k, "shared"), lane.TableOf[Wide](k, "left"), lane.TableOf[Wide](k, "right")}
	g.narrow, g.triples = lane.TableOf[Narrow](k, "narrow"), lane.TriplesOf[Triple](k, "triples")
	g.uniforms = lane.Uniform[Uniforms](k, "uniforms")
	g.owned.define(g.owners.Int(""), func() int32 { return g.data.Owned[g.block()][g.lane()] })
	g.loadFloat()
	g.loadInt()
	g.sharedIndex()
	unary(&g.floats, &g.masks, func(a lane.Float) lane.Mask { return a.Above(0) }, func(a float32) bool { return a > 0 })()
}

// memory returns a statement for each way to reach a parameter. Loads are frequent, so that NaN does not take over.
func (g *generator) memory() []func() {
	return []func(){
		g.loadFloat, g.loadFloat, g.loadFloat, g.loadFloat, g.loadInt, g.loadInt, g.storeFloat, g.storeInt, g.uniform,
		g.sharedIndex, g.ownedIndex, g.gatherWide, g.gatherWide, g.gatherNarrow, g.gatherTriple, g.scatterWide, g.scatterNarrow,
		func() {
			if g.r.IntN(2) == 0 {
				g.narrow.Prefetch(g.owners, "")
			} else {
				g.wide[g.r.IntN(3)].Prefetch(g.in, "I[1]")
			}
		},
	}
}

func (g *generator) someStream() (lane.Fields, func() *Block) {
	if g.r.IntN(2) == 0 {
		return g.in, func() *Block { return &g.data.In[g.block()] }
	}
	return g.out, func() *Block { return &g.data.Out[g.block()] }
}

func (g *generator) loadFloat() {
	stream, block := g.someStream()
	at := g.r.IntN(blockFloats)
	g.floats.define(stream.Float(lane.Index("F", at)), func() float32 { return block().F[at][g.lane()] })
}

func (g *generator) loadInt() {
	stream, block := g.someStream()
	at := g.r.IntN(blockInts)
	g.ints.define(stream.Int(lane.Index("I", at)), func() int32 { return block().I[at][g.lane()] })
}

func (g *generator) storeFloat() {
	x, at := g.floats.pick(), g.r.IntN(blockFloats)
	g.out.Put(lane.Index("F", at), x.lane)
	g.do(func() { g.data.Out[g.block()].F[at][g.lane()] = x.plain })
}

func (g *generator) storeInt() {
	x, at := g.ints.pick(), g.r.IntN(blockInts)
	g.out.Put(lane.Index("I", at), x.lane)
	g.do(func() { g.data.Out[g.block()].I[at][g.lane()] = x.plain })
}

func (g *generator) uniform() {
	at := g.r.IntN(uniformFloats + 1)
	if at == uniformFloats {
		g.ints.define(g.uniforms.Int("N"), func() int32 { return g.data.Uniforms.N })
		return
	}
	g.floats.define(g.uniforms.Float(lane.Index("F", at)), func() float32 { return g.data.Uniforms.F[at] })
}

func (g *generator) sharedIndex() {
	x := g.ints.pick()
	g.shared.define(x.lane.Min(g.k.Int(sharedRecords-1)), func() int32 { return min(x.plain, sharedRecords-1) })
}

// ownedIndex gives the item's own record, or any negative number.
func (g *generator) ownedIndex() {
	m, own, x := g.masks.pick(), g.owned.values[0], g.ints.pick()
	g.owned.define(lane.Select(m.lane, own.lane, x.lane.Or(g.k.Int(math.MinInt32))),
		func() int32 { return either(m.plain, own.plain, x.plain|math.MinInt32) })
}

func (g *generator) wideRecord(table int, index int32) *Wide {
	return &inner([][]Wide{g.data.Shared, g.data.Left, g.data.Right}[table])[max(index, 0)]
}

func (g *generator) gatherWide() {
	table, first := g.r.IntN(3), g.r.IntN(wideQuads)
	index := either(table == 0, &g.shared, &g.owned).pick()
	for at := first; at < min(first+1+g.r.IntN(2), wideQuads); at++ { // the back ends read neighbours together
		g.gatherQuad(table, at, index)
	}
}

func (g *generator) gatherQuad(table, at int, index *twin[lane.Int, int32]) {
	quad := lane.Read[wideQuad](g.wide[table].Row(index.lane), lane.Index("Q", at))
	for _, word := range g.r.Perm(4)[g.r.IntN(4):] {
		switch word {
		case 0:
			g.floats.define(quad.A, func() float32 { return g.wideRecord(table, index.plain).Q[at].A })
		case 1:
			g.floats.define(quad.B, func() float32 { return g.wideRecord(table, index.plain).Q[at].B })
		case 2:
			g.floats.define(quad.C, func() float32 { return g.wideRecord(table, index.plain).Q[at].C })
		default:
			g.ints.define(quad.N, func() int32 { return g.wideRecord(table, index.plain).Q[at].N })
		}
	}
}

func (g *generator) gatherNarrow() {
	index := g.owned.pick()
	row := g.narrow.Row(index.lane)
	g.floats.define(row.Float("A"), func() float32 { return inner(g.data.Narrow)[max(index.plain, 0)].A })
	g.ints.define(row.Int("N"), func() int32 { return inner(g.data.Narrow)[max(index.plain, 0)].N })
}

func (g *generator) gatherTriple() {
	index := g.shared.pick()
	row, record := g.triples.Row(index.lane), func() *Triple { return &inner(g.data.Triples)[max(index.plain, 0)] }
	g.floats.define(row.Float("A"), func() float32 { return record().A })
	if g.r.IntN(2) == 0 {
		g.floats.define(row.Float("B"), func() float32 { return record().B })
	}
	g.ints.define(row.Int("N"), func() int32 { return record().N })
}

// scatterWide may write twice through one index, since the back ends then keep its offsets in registers.
func (g *generator) scatterWide() {
	index := g.owned.pick()
	for range 1 + g.r.IntN(2) {
		table, at := 1+g.r.IntN(2), g.r.IntN(wideQuads)
		a, b, c, n := g.floats.pick(), g.floats.pick(), g.floats.pick(), g.ints.pick()
		g.wide[table].Row(index.lane).Put(lane.Index("Q", at), wideQuad{a.lane, b.lane, c.lane, n.lane})
		g.do(func() {
			if index.plain >= 0 {
				quad := &g.wideRecord(table, index.plain).Q[at]
				quad.A, quad.B, quad.C, quad.N = a.plain, b.plain, c.plain, n.plain
			}
		})
	}
}

func (g *generator) scatterNarrow() {
	index, a, n := g.owned.pick(), g.floats.pick(), g.ints.pick()
	g.narrow.Row(index.lane).Put("", narrowQuad{a.lane, n.lane})
	g.do(func() {
		if index.plain >= 0 {
			inner(g.data.Narrow)[index.plain] = Narrow{A: a.plain, N: n.plain}
		}
	})
}
