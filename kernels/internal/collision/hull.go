package main

import (
	"github.com/skerry-physics/skerry/internal/rows"
	"github.com/skerry-physics/skerry/kernels/internal/lane"
)

// hullTables are a kernel's parameters for finding support points.
type hullTables struct{ hulls, clusters lane.Table }

func (p pair) hullTables() hullTables {
	return hullTables{lane.TableOf[rows.Hull](p.k, "hulls"), lane.TableOf[rows.Cluster](p.k, "clusters")}
}

// hull is a rows.Hull.
type hull struct {
	clusters     lane.Table
	first, depth Int
	resolution   Float
}

func (t hullTables) of(c part) hull {
	row := t.hulls.Row(c.Hull)
	return hull{t.clusters, row.Int("First"), row.Int("Depth"), row.Float("Resolution")}
}

// list returns the first cluster of the cube map's cell that holds a direction.
func (h hull) list(direction Vec) Int {
	k := direction.X.Kernel()
	first := lane.NewVar(h.first)
	k.If(h.resolution.Above(0), func() {
		c := largest(direction.Abs())
		major, half := c.of(direction), h.resolution.Times(0.5)
		scale := half.Div(major.Abs())
		cell := func(x Float) Float {
			return x.Mul(scale).Add(half).Plus(-0.5).AtLeast(0).Min(h.resolution.Plus(-1)).Round()
		}
		face := pick(c, k.Float(0), k.Float(2), k.Float(4)).Add(k.Float(1).Where(major.Below(0)))
		row, column := cell(pick(c, direction.Y, direction.Z, direction.X)), cell(pick(c, direction.Z, direction.X, direction.Y))
		number := face.Mul(h.resolution).Add(row).Mul(h.resolution).Add(column)
		// Adding 2²³ leaves a whole number in the low bits.
		first.Set(h.first.Add(number.Plus(1 << 23).Bits().And(k.Int(1<<23 - 1)).Mul(h.depth)))
	})
	return first.Get()
}

// ranked is a value with its score.
type ranked[T any] struct {
	Value T
	Score Float
}

func (a ranked[T]) higher(b ranked[T]) ranked[T] {
	return ranked[T]{lane.Select(b.Score.Greater(a.Score), b.Value, a.Value), b.Score.Max(a.Score)}
}

// furthest returns what read gives for the vertex that lies furthest along a direction.
func furthest[T any](h hull, direction Vec, read func(cluster lane.Fields, i int) T) T {
	k := direction.X.Kernel()
	scan := func(index Int) (best ranked[T]) {
		cluster := h.clusters.Row(index)
		for i := range rows.ClusterSize {
			here := ranked[T]{read(cluster, i), vertexOf(cluster, i).Dot(direction)}
			if i == 0 {
				best = here
			} else {
				best = best.higher(here)
			}
		}
		return best
	}
	first := h.list(direction)
	best, scanned := lane.NewVar(scan(first)), lane.NewVar(k.Int(1))
	k.While(func() Mask { return scanned.Get().Less(h.depth) }, func() {
		best.Set(best.Get().higher(scan(first.Add(scanned.Get()))))
		scanned.Set(scanned.Get().Plus(1))
	})
	return best.Get().Value
}

func vertexOf(cluster lane.Fields, i int) Vec {
	return Vec{X: cluster.Float(lane.Index("X", i)), Y: cluster.Float(lane.Index("Y", i)), Z: cluster.Float(lane.Index("Z", i))}
}

func (h hull) support(direction Vec) Vec { return furthest(h, direction, vertexOf) }

// faceTables are a kernel's parameters for finding faces.
type faceTables struct {
	hullTables
	spokes, faces lane.Table
}

func (p pair) faceTables() faceTables {
	return faceTables{p.hullTables(), lane.TableOf[rows.Spoke](p.k, "spokes"), lane.TableOf[rows.HullFace](p.k, "faces")}
}

// face returns the face that a hull turns towards a direction, and whether it has at most four corners. It goes from
// the furthest vertex by way of the most level edge there, so the face holds whichever of the three touches.
func (t faceTables) face(c part, direction Vec) (feature, Mask) {
	k := direction.X.Kernel()
	ring := furthest(t.of(c), direction, func(cluster lane.Fields, i int) Int { return cluster.Int(lane.Index("Ring", i)) })

	before := t.spokes.Row(ring).Int("Face")
	at, previous := lane.NewVar(ring), lane.NewVar(before)
	edge := lane.NewVar(ranked[[2]Int]{[2]Int{before, before}, k.Float(-never)})
	k.While(func() Mask { return previous.Get().Above(-1) }, func() {
		at.Set(at.Get().Plus(1))
		spoke := t.spokes.Row(at.Get())
		face := spoke.Int("Face")
		edge.Set(edge.Get().higher(ranked[[2]Int]{[2]Int{previous.Get(), face}, spoke.Vec("Direction").Dot(direction)}))
		previous.Set(face)
	})

	side := func(face Int) ranked[Int] {
		face = face.Max(face.Xor(k.Int(-1)))
		return ranked[Int]{face, t.faces.Row(face).Vec("Normal").Dot(direction)}
	}
	sides := edge.Get().Value
	row := t.faces.Row(side(sides[0]).higher(side(sides[1])).Value)
	return polygon(row.Vec("Normal"), lane.Read[[4]Vec](row, "Corners")), row.Int("Count").Above(4).Not()
}
