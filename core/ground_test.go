package core_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/skerry-physics/skerry/core"
	wt "github.com/skerry-physics/skerry/internal/testing/worldtest"
	"github.com/skerry-physics/skerry/shape"
)

// ellipsoidOf is the support function of an ellipsoid with these half axes.
type ellipsoidOf mgl64.Vec3

func (e ellipsoidOf) Support(d mgl64.Vec3) mgl64.Vec3 {
	u := mgl64.Vec3{e[0] * d[0], e[1] * d[1], e[2] * d[2]}.Normalize()
	return mgl64.Vec3{e[0] * u[0], e[1] * u[1], e[2] * u[2]}
}

// solidsOfEveryKind all rest with their origins 0.3 m above the ground.
func solidsOfEveryKind() []*shape.Shape {
	var frustum []mgl64.Vec3
	for _, p := range [][2]float64{{1, 1}, {1, -1}, {-1, 1}, {-1, -1}} {
		frustum = append(frustum, mgl64.Vec3{0.4 * p[0], -0.3, 0.4 * p[1]}, mgl64.Vec3{0.2 * p[0], 0.3, 0.3 * p[1]})
	}
	return []*shape.Shape{
		wt.Ball(0.3), wt.Box(0.4, 0.3, 0.35), wt.Must(shape.NewCylinder(0.4, 0.3)), wt.Must(shape.NewCone(0.4, 0.3)), wt.Must(shape.NewHull(frustum)),
		wt.Must(shape.NewCustom(shape.CustomDef{Name: "pebble", Supporter: ellipsoidOf{0.5, 0.3, 0.4}})),
		wt.Must(shape.NewCompound([]shape.Child{{Shape: wt.Must(shape.NewCapsule(0.3, 0.2)), Rotation: mgl64.QuatRotate(math.Pi/2, mgl64.Vec3{0, 0, 1})}})),
		wt.Must(shape.NewCompound([]shape.Child{{Shape: wt.Ball(0.3), Position: mgl64.Vec3{0.3, 0, 0}}, {Shape: wt.Box(0.2, 0.3, 0.3), Position: mgl64.Vec3{-0.3, 0, 0}}})),
	}
}

// spoiled unwelds a mesh, repeats its triangles, and adds slivers and triangles without area.
func spoiled(clean shape.MeshDef) (def shape.MeshDef) {
	for _, triangle := range clean.Triangles {
		a, b, c, n := clean.Vertices[triangle[0]], clean.Vertices[triangle[1]], clean.Vertices[triangle[2]], int32(len(def.Vertices))
		def.Vertices = append(def.Vertices, a, b, c, a.Add(b).Mul(0.5).Add(mgl64.Vec3{0, 1e-6, 0}))
		def.Triangles = append(def.Triangles, [3]int32{n, n + 1, n + 2}, [3]int32{n + 1, n + 2, n}, [3]int32{n, n, n + 1}, [3]int32{n, n + 1, n + 3})
	}
	return def
}

// withSlab adds a closed box of 2 × 1 × 2 m to a mesh. Each side is eight triangles, of which some reach the top with only a corner.
func withSlab(def shape.MeshDef, centre mgl64.Vec3) shape.MeshDef {
	for axis := range 3 {
		for _, sign := range []float64{-1, 1} {
			u, v, first := (axis+1)%3, (axis+2)%3, int32(len(def.Vertices))
			for i := range 9 {
				var p mgl64.Vec3
				p[axis], p[u], p[v] = sign, sign*float64(i%3-1), float64(i/3-1)
				def.Vertices = append(def.Vertices, centre.Add(mgl64.Vec3{p[0], p[1] / 2, p[2]}))
			}
			for _, i := range []int32{first, first + 1, first + 3, first + 4} {
				def.Triangles = append(def.Triangles, [3]int32{i, i + 1, i + 4}, [3]int32{i, i + 4, i + 3})
			}
		}
	}
	return def
}

// levelGrounds returns ways to lay a floor at y = 0, from the origin to 24 m along x and 8 m along z.
func levelGrounds() map[string][]core.BodyDef {
	tiled := func(tile *shape.Shape, offset mgl64.Vec3) (defs []core.BodyDef) {
		for i := range 48 {
			defs = append(defs, core.BodyDef{Shape: tile, Position: offset.Add(mgl64.Vec3{float64(i % 12 * 2), 0, float64(i / 12 * 2)})})
		}
		return defs
	}
	boxes := tiled(wt.Box(1, 0.5, 1), mgl64.Vec3{1, -0.5, 1})
	var children []shape.Child
	for _, box := range boxes {
		children = append(children, shape.Child{Shape: box.Shape, Position: box.Position})
	}
	var slabs shape.MeshDef
	for _, box := range boxes {
		slabs = withSlab(slabs, box.Position)
	}
	slab := withSlab(shape.MeshDef{}, mgl64.Vec3{})
	return map[string][]core.BodyDef{
		"hull tiles":           tiled(wt.Must(shape.NewHull(slab.Vertices)), mgl64.Vec3{1, -0.5, 1}),
		"closed tiles":         tiled(wt.Must(shape.NewMesh(slab)), mgl64.Vec3{1, -0.5, 1}),
		"mesh of closed tiles": {{Shape: wt.Must(shape.NewMesh(slabs))}},
		"plane":                {{Shape: wt.Must(shape.NewPlane())}},
		"mesh":                 {{Shape: wt.Must(shape.NewMesh(wt.Grid(24, 8, 1)))}},
		"dirty mesh":           {{Shape: wt.Must(shape.NewMesh(spoiled(wt.Grid(24, 8, 1))))}},
		"height field":         {{Shape: wt.Must(shape.NewHeightField(wt.Field(24, 8, 1)))}},
		"compound":             {{Shape: wt.Must(shape.NewCompound(children))}},
		"box tiles":            boxes,
		"mesh tiles":           tiled(wt.Must(shape.NewMesh(wt.Grid(2, 2, 1))), mgl64.Vec3{}),
		"field tiles":          tiled(wt.Must(shape.NewHeightField(wt.Field(2, 2, 1))), mgl64.Vec3{}),
	}
}

func onEveryGround(t *testing.T, test func(w *wt.World)) {
	for name, defs := range levelGrounds() {
		t.Run(name, func(t *testing.T) {
			wt.OnEarth(t, func(w *wt.World) {
				for _, def := range defs {
					def.Motion = core.Static
					w.Add(def)
				}
				test(w)
			})
		})
	}
}

func TestEverySolidComesToRestOnEveryGround(t *testing.T) {
	solids := solidsOfEveryKind()
	onEveryGround(t, func(w *wt.World) {
		for i, s := range solids {
			start := mgl64.Vec3{2 + 2.1*float64(i), 0.6, 3.9}
			id := w.Add(core.BodyDef{Shape: s, Position: start})
			w.Run(2)
			w.Near(fmt.Sprint("the height of solid ", i), w.Of(id).Position[1], 0.3, 0.002)
			w.NearVec(fmt.Sprint("solid ", i), w.Of(id).Position, mgl64.Vec3{start[0], 0.3, start[2]}, 0.002)
			w.That(w.Of(id).Asleep, "solid %d is awake: %+v", i, w.Of(id))
		}
	})
}

func TestNothingBumpsAtASeam(t *testing.T) {
	solids := solidsOfEveryKind()
	onEveryGround(t, func(w *wt.World) {
		for i, s := range solids {
			for _, velocity := range []mgl64.Vec3{{1, 0, 0}, {5, 0, 1}, {12, 0, 0.5}} {
				id := w.Add(core.BodyDef{Shape: s, Position: mgl64.Vec3{1, 0.3, 1.9}, LinearVelocity: velocity, Friction: new(0.0)})
				w.Run(0.2)
				worst := 0.0
				w.Run(1.5, func() { worst = max(worst, w.Of(id).LinearVelocity.Sub(velocity).Len()) })
				w.Near(fmt.Sprintf("the change in solid %d's velocity of %v", i, velocity), worst, 0, 0.01*velocity.Len())
				w.OK(w.RemoveBody(id))
			}
		}
	})
}

func TestALowStepIsStillAnObstacle(t *testing.T) {
	wt.OnEarth(t, func(w *wt.World) {
		w.Floor()
		w.Add(core.BodyDef{Shape: wt.Box(1, 0.5, 1), Motion: core.Static, Position: mgl64.Vec3{3, -0.48, 0}})
		id := w.Add(core.BodyDef{Shape: wt.Box(0.5, 0.25, 0.5), Position: mgl64.Vec3{0, 0.25, 0}, LinearVelocity: mgl64.Vec3{1, 0, 0}, Friction: new(0.0)})
		w.Run(3)
		w.That(w.Of(id).Position[0] < 1.51, "the box passed a step of 2 cm, to %v", w.Of(id).Position)
	})
}

func TestABallFallsThroughAHole(t *testing.T) {
	wt.OnEarth(t, func(w *wt.World) {
		field := wt.Field(3, 1, 1)
		field.Holes = []bool{false, true, false}
		w.Add(core.BodyDef{Shape: wt.Must(shape.NewHeightField(field)), Motion: core.Static})
		beside := w.Add(core.BodyDef{Shape: wt.Ball(0.3), Position: mgl64.Vec3{0.5, 1, 0.5}})
		over := w.Add(core.BodyDef{Shape: wt.Ball(0.3), Position: mgl64.Vec3{1.5, 1, 0.5}})
		w.Run(1)
		w.NearVec("the ball beside the hole", w.Of(beside).Position, mgl64.Vec3{0.5, 0.3, 0.5}, 2e-3)
		w.NearVec("the ball over it", w.Of(over).LinearVelocity, mgl64.Vec3{0, -wt.G, 0}, 1e-3)
	})
}

func TestAFarSceneBehavesAsAtTheOrigin(t *testing.T) {
	wt.EachMode(t, func(t *testing.T, mode core.SolverMode) {
		run := func(origin mgl64.Vec3) (w *wt.World, ends []mgl64.Vec3) {
			w = wt.New(t, wt.Earth(mode))
			w.Add(core.BodyDef{Shape: wt.Must(shape.NewMesh(wt.Grid(24, 24, 1))), Motion: core.Static, Position: origin})
			var ids []core.BodyID
			for i, s := range solidsOfEveryKind() {
				ids = append(ids, w.Add(core.BodyDef{Shape: s, Position: origin.Add(mgl64.Vec3{2.3, 0.35, 2.2 + 2*float64(i)}), LinearVelocity: mgl64.Vec3{2, 0, 0}, Friction: new(0.1)}))
			}
			for i := range 5 {
				ids = append(ids, w.Add(core.BodyDef{Shape: wt.Box(0.05, 0.05, 0.05), Position: origin.Add(mgl64.Vec3{20.2, 0.05 + 0.11*float64(i), 3.3})}))
			}
			ids = append(ids, w.Add(core.BodyDef{Shape: wt.Ball(0.01), Position: origin.Add(mgl64.Vec3{15, 1, 1}), LinearVelocity: mgl64.Vec3{0.001, 0, 0}, GravityScale: new(0.0), NeverSleep: true}))
			w.Run(2)
			for _, id := range ids {
				ends = append(ends, w.Of(id).Position.Sub(origin))
			}
			return w, ends
		}
		_, near := run(mgl64.Vec3{})
		w, far := run(mgl64.Vec3{1e6, -1e6 + 0.3, 1e6 + 0.01})
		for i := range near {
			w.NearVec(fmt.Sprint("body ", i), far[i], near[i], 1e-3)
		}
		w.Near("the slowest body's way", far[len(far)-1][0]-15, 0.002, 1e-6)
	})
}

func loadOn(w *wt.World, id core.BodyID) (load float64) {
	for _, contact := range wt.Must(w.ContactsOf(id, nil)) {
		load += contact.FrictionImpulse[1] / wt.Dt
		for _, point := range contact.Points[:contact.Count] {
			load += point.Impulse * contact.Normal[1] / wt.Dt
		}
	}
	return load
}
