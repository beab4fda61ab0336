package shape

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl64"
	"pgregory.net/rapid"

	"github.com/skerry-physics/skerry/internal/geometry/math64"
)

// soup returns a mesh in which no two triangles share a vertex.
func soup(triangles ...[3]mgl64.Vec3) MeshDef {
	var def MeshDef
	for i, t := range triangles {
		def.Vertices = append(def.Vertices, t[:]...)
		def.Triangles = append(def.Triangles, [3]int32{int32(3 * i), int32(3*i + 1), int32(3*i + 2)})
	}
	return def
}

// messyFloor cuts the square from (0, 0) to (8, 8) into triangles at random, with T-junctions, slivers and repeats.
func messyFloor(r *rand.Rand) [][3]mgl64.Vec3 {
	triangles := [][3]mgl64.Vec3{{{0, 0, 0}, {0, 0, 8}, {8, 0, 0}}, {{8, 0, 8}, {8, 0, 0}, {0, 0, 8}}}
	for range 30 {
		i, k := r.IntN(len(triangles)), r.IntN(3)
		a, b, c := triangles[i][k], triangles[i][(k+1)%3], triangles[i][(k+2)%3]
		cut := a.Add(b.Sub(a).Mul(0.3 + 0.4*r.Float64()))
		triangles[i] = [3]mgl64.Vec3{a, cut, c}
		triangles = append(triangles, [3]mgl64.Vec3{cut, b, c})
	}
	for i, t := range triangles {
		middle := t[0].Add(t[1]).Mul(0.5)
		switch r.IntN(6) {
		case 0:
			triangles = append(triangles, [3]mgl64.Vec3{t[1], t[2], t[0]}, [3]mgl64.Vec3{t[0], t[0], t[1]})
		case 1:
			triangles = append(triangles, [3]mgl64.Vec3{t[0], t[1], middle.Add(mgl64.Vec3{0, 1e-5, 0})})
		case 2:
			inside := middle.Add(t[2].Sub(middle).Normalize().Mul(math.Pow(10, -2-5*r.Float64())))
			triangles[i] = [3]mgl64.Vec3{t[0], t[1], inside}
			triangles = append(triangles, [3]mgl64.Vec3{t[1], t[2], inside}, [3]mgl64.Vec3{t[2], t[0], inside})
		}
	}
	return triangles
}

func TestMessyFloorIsSmooth(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		def, turn := soup(messyFloor(r)...), randomTurn(r)
		def.TwoSided = r.IntN(2) == 0
		for i, v := range def.Vertices {
			def.Vertices[i] = turn.Rotate(v.Add(mgl64.Vec3{r.Float64(), 0, r.Float64()}.Mul(1e-5)))
		}
		s := must(NewMesh(def))
		var area float64
		for child := range int32(s.data().Children()) {
			f := s.data().Facet(child)
			var p [3]mgl64.Vec3
			for k, corner := range f.Corners {
				p[k] = turn.Inverse().Rotate(math64.Widen(corner).Array())
			}
			normal := p[1].Sub(p[0]).Cross(p[2].Sub(p[0]))
			if area += normal[1] / 2; math.Abs(normal.Normalize()[1]) < 0.999 {
				t.Fatalf("triangle %v stands out of the floor", p)
			}
			for k, bend := range f.Bend {
				a, b := p[k], p[(k+1)%3]
				middle := a.Add(b).Mul(0.5)
				toRim := min(middle[0], middle[2], 8-middle[0], 8-middle[2])
				if toRim > 1e-3 && bend != 1 || toRim < 2e-5 && normal.Len() > 1e-2 && bend != -1 {
					t.Fatalf("the edge from %v to %v has bend %v", a, b, bend)
				}
			}
		}
		if !(math.Abs(area-64) <= 0.01) {
			t.Fatalf("the area is %v", area)
		}
		checkRebuilds(t, s)
	})
}

func TestBendsOfAFold(t *testing.T) {
	floor := [3]mgl64.Vec3{{0, 0, 1}, {0, 0, 0}, {-1, 0, 0}}
	wing := func(degrees, from, to float64) [3]mgl64.Vec3 {
		sin, cos := math.Sincos(mgl64.DegToRad(degrees))
		return [3]mgl64.Vec3{{0, 0, from}, {0, 0, to}, {cos, -sin, from}}
	}
	for name, c := range map[string]struct {
		wings       [][3]mgl64.Vec3
		front, back float64
	}{
		"alone":              {nil, -1, -1},
		"nearly flat":        {[][3]mgl64.Vec3{wing(0.8, 0, 1)}, 1, 1},
		"ridge":              {[][3]mgl64.Vec3{wing(60, 0, 1)}, 0.5, 1},
		"valley":             {[][3]mgl64.Vec3{wing(-120, 0, 1)}, 1, -0.5},
		"wound the same way": {[][3]mgl64.Vec3{wing(90, 1, 0)}, 0, 1},
		"two wings":          {[][3]mgl64.Vec3{wing(90, 0, 1), wing(60, 0, 1)}, 0.5, 1},
		"wall through it":    {[][3]mgl64.Vec3{wing(90, 0, 1), wing(-90, 0, 1)}, 1, 1},
		"T-junction":         {[][3]mgl64.Vec3{wing(60, -1, 0.4), wing(90, 0.4, 2)}, 0, 1},
		"half covered":       {[][3]mgl64.Vec3{wing(0, 0, 0.5)}, -1, -1},
	} {
		def := soup(append([][3]mgl64.Vec3{floor}, c.wings...)...)
		def.TwoSided = true
		data := must(NewMesh(def)).data()
		front, back := data.Facet(0), data.BackFacet(0)
		if !(math.Abs(float64(front.Bend[0])-c.front) <= 1e-6) || !(math.Abs(float64(min(back.Bend[2], 1))-c.back) <= 1e-6) || back.Corners[2] != front.Corners[1] {
			t.Errorf("%s: front %v, back %v, want %v and %v", name, front, back, c.front, c.back)
		}
	}
}

func TestDroppedTrianglesKeepTheNumbering(t *testing.T) {
	def := MeshDef{
		Vertices:          []mgl64.Vec3{{0, 0, 0}, {0, 0, 1}, {1, 0, 0}, {1, 0, 1}},
		Triangles:         [][3]int32{{0, 0, 1}, {0, 1, 2}, {1, 2, 0}, {3, 2, 1}, {2, 1, 0}},
		Materials:         []Material{{Friction: 1}, {Friction: 2}},
		TriangleMaterials: []uint16{0, 1, 0, 0, 1},
	}
	for twoSided, want := range map[bool][]int32{false: {1, 3, 4}, true: {1, 3}} {
		def.TwoSided = twoSided
		s := must(NewMesh(def))
		var got []int32
		for child := range int32(s.data().Children()) {
			_, triangle := s.data().Source(child)
			if got = append(got, triangle); s.data().MaterialOf(child).Friction != float32(1+def.TriangleMaterials[triangle]) {
				t.Errorf("triangle %d has the wrong material", triangle)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("kept %v, want %v", got, want)
		}
		checkRebuilds(t, s)
	}
}

func TestScalingMirrorsAndKeepsTheFront(t *testing.T) {
	floor := must(NewMesh(soup([3]mgl64.Vec3{{0, 0, 0}, {0, 0, 1}, {1, 0, 0}})))
	for scale, want := range map[mgl64.Vec3]float32{{-2, 1, 3}: 6, {-2, 1, -3}: 6, {2, -1, 3}: -6} {
		c := must(Scaled(floor, scale)).data().Facet(0).Corners
		if got := c[1].Sub(c[0]).Cross(c[2].Sub(c[0])).Y; got != want {
			t.Errorf("scale %v: normal %v, want %v", scale, got, want)
		}
	}
	cube := must(NewHull(boxCorners(mgl64.Vec3{1, 1, 1}, mgl64.Vec3{1, 0, 0}, mgl64.QuatIdent())))
	checkMass(t, must(Scaled(cube, mgl64.Vec3{-2, 1, 3})), 48, mgl64.Vec3{-2, 0, 0}, boxInertia(mgl64.Vec3{2, 1, 3}), 1e-14)
}

func terrain(r *rand.Rand, columns, rows int, holes bool) HeightFieldDef {
	def := HeightFieldDef{Columns: columns, Rows: rows, CellX: 0.7, CellZ: 1.1, Materials: []Material{{Friction: 1}, {Friction: 2}}}
	for i := range columns * rows {
		def.Heights = append(def.Heights, 3*math.Sin(float64(i%columns)/9)+2*math.Cos(float64(i/columns)/5)+r.Float64())
	}
	for range def.cells() {
		def.Holes, def.CellMaterials = append(def.Holes, holes && r.IntN(8) == 0), append(def.CellMaterials, uint16(r.IntN(2)))
	}
	return def
}

// asMesh returns the mesh with the triangles of a height field, under the same numbers.
func asMesh(field HeightFieldDef) MeshDef {
	def := MeshDef{Materials: field.Materials}
	for i, h := range field.Heights {
		def.Vertices = append(def.Vertices, mgl64.Vec3{float64(i%field.Columns) * field.CellX, h, float64(i/field.Columns) * field.CellZ})
	}
	for cell, material := range field.CellMaterials {
		a, w := int32(cell+cell/(field.Columns-1)), int32(field.Columns)
		pair := [][3]int32{{a, a + w, a + 1}, {a + w + 1, a + 1, a + w}}
		if field.Holes[cell] {
			clear(pair)
		}
		def.Triangles, def.TriangleMaterials = append(def.Triangles, pair...), append(def.TriangleMaterials, material, material)
	}
	return def
}

func TestHeightFieldMatchesItsMesh(t *testing.T) {
	def := terrain(rand.New(rand.NewPCG(3, 1)), 110, 90, true) // large enough to be built on every core
	def.CellX, def.CellZ = 0.75, 1.25                          // exact in float32, so that rounding does not grow with the size
	field, mesh := must(NewHeightField(def)), must(NewMesh(asMesh(def))).data()
	baked := must(NewCompound([]Child{{Shape: field}})).data()
	if got := len(field.data().Overlapping(field.data().Bounds, nil)); got != mesh.Children() || baked.Children() != got {
		t.Fatalf("the field has %d triangles, its mesh %d and its compound %d", got, mesh.Children(), baked.Children())
	}
	for child := range int32(mesh.Children()) {
		_, triangle := mesh.Source(child)
		got, want := field.data().Facet(triangle), mesh.Facet(child)
		for k := range 3 {
			if !(got.Corners[k].Sub(want.Corners[k]).Len() <= 1e-5) || !(math.Abs(float64(got.Bend[k]-min(want.Bend[k], 1))) <= 1e-5) {
				t.Fatalf("triangle %d is %v, want %v", triangle, got, want)
			}
		}
		material := mesh.MaterialOf(child)
		if _, source := baked.Source(child); source != triangle || baked.Facet(child) != got ||
			!reflect.DeepEqual(field.data().MaterialOf(triangle), material) || !reflect.DeepEqual(baked.MaterialOf(child), material) {
			t.Fatalf("triangle %d differs in its number, place or material", triangle)
		}
	}
}

func BenchmarkMillionTriangles(b *testing.B) {
	indexed := asMesh(terrain(rand.New(rand.NewPCG(3, 1)), 708, 708, false))
	unwelded := soup(convert(indexed.Triangles, func(t [3]int32) [3]mgl64.Vec3 {
		return [3]mgl64.Vec3{indexed.Vertices[t[0]], indexed.Vertices[t[1]], indexed.Vertices[t[2]]}
	})...)
	for name, def := range map[string]MeshDef{"indexed": indexed, "unwelded": unwelded} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				must(NewMesh(def))
			}
		})
	}
}

func TestHeapOfOverlappingTrianglesRebuilds(t *testing.T) {
	r := rand.New(rand.NewPCG(9, 1))
	triangles := make([][3]mgl64.Vec3, 4000) // enough to use up the search for T-junctions
	for i := range triangles {
		triangles[i] = [3]mgl64.Vec3{{0, 0, 0}, {1, 1, 1}, randomVec(r)}
	}
	s := must(NewMesh(soup(triangles...)))
	if got := s.data().Children(); got != len(triangles) {
		t.Errorf("%d triangles are left", got)
	}
	checkRebuilds(t, s)
}
