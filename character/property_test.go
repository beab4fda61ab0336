package character_test

import (
	"math"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/skerry-physics/skerry/character"
	"github.com/skerry-physics/skerry/core"
	wt "github.com/skerry-physics/skerry/internal/testing/worldtest"
	"github.com/skerry-physics/skerry/shape"
)

// clutter is jagged ground, with solids of every kind stuck in it at all angles.
func clutter(t *testing.T, r *rand.Rand) *wt.World {
	w, roughness := wt.New(t, wt.Earth(core.Soft)), 1.5*r.Float64()
	mesh := wt.Grid(16, 16, 0.75)
	for i := range mesh.Vertices {
		mesh.Vertices[i][1] = roughness * r.Float64()
	}
	w.Add(core.BodyDef{Shape: must(shape.NewMesh(mesh)), Motion: core.Static})
	size := func() float64 { return 0.02 + r.Float64() }
	for i := range 30 {
		solid := []*shape.Shape{
			wt.Box(size(), size(), size()), wt.Ball(size()), must(shape.NewCapsule(size()/2, size())), must(shape.NewCylinder(size(), size())), must(shape.NewCone(size(), size())),
		}[i%5]
		turn := mgl64.Quat{W: r.NormFloat64(), V: vec{r.NormFloat64(), r.NormFloat64(), r.NormFloat64()}}
		w.Add(core.BodyDef{Shape: solid, Motion: core.Static, Rotation: turn, Position: vec{12 * r.Float64(), 2.5 * r.Float64(), 12 * r.Float64()}})
	}
	return w
}

// figureFor returns a character of each kind in turn, with the solid about its body's origin that it keeps a margin from everything.
func figureFor(seed int, thickness, height float64) (def character.Def, outline *shape.Shape, margin float64) {
	def, half := character.Def{Radius: thickness, Height: height}, height/2
	switch seed % 7 {
	case 0, 1, 2:
		return def, must(shape.NewCapsule(thickness, max(half-thickness, 0))), 0
	case 3:
		def.Cylinder = true
		return def, must(shape.NewCylinder(thickness, half)), 0
	case 4:
		outline = wt.Box(thickness, half, 1.5*thickness)
	case 5:
		outline = wt.Ball(thickness)
	default: // a prism that ends in a ridge at either end
		t := thickness
		outline = must(shape.NewHull([]vec{
			{t, half, t}, {t, half, -t}, {-t, half, t}, {-t, half, -t}, {t, -half, t}, {t, -half, -t}, {-t, -half, t}, {-t, -half, -t},
			{t, half + t, 0}, {-t, half + t, 0}, {0, -half - t, t}, {0, -half - t, -t},
		}))
	}
	return character.Def{Shape: outline}, outline, 0.05 * thickness
}

// The world's own queries are the reference for the character's.
func TestAmongClutterItOverlapsNothingAndAlwaysFindsItsFeet(t *testing.T) {
	seeds := 14
	if os.Getenv("SKERRY_LONG") != "" {
		seeds = 700
	} else if testing.Short() {
		seeds = 1
	}
	for seed := range seeds {
		r := rand.New(rand.NewPCG(uint64(seed), 1))
		w, thickness := clutter(t, r), 0.15+0.3*r.Float64()
		height := 2*thickness + 1.2*float64(r.IntN(2))
		def, outline, margin := figureFor(seed, thickness, height)
		def.Position, def.StepHeight = vec{6, 5, 6}, 0.4*r.Float64()
		hero := must(character.New(w.World, def))
		w.OK(hero.Face(vec{float64(seed), 0, 7}))
		filter := core.QueryFilter{Ignore: []core.BodyID{hero.Body()}}
		check := func() {
			state := hero.State()
			hit, found, _ := w.ClosestPoints(outline, w.Of(hero.Body()).Pose, margin+0.01, filter)
			if found && hit.Distance < margin-1e-4 || !found && state.Stance == character.OnGround {
				t.Fatalf("seed %d, tick %d: it is %v at %v, and the nearest is %+v", seed, w.Ticks(), state.Stance, state.Position, hit)
			}
		}
		for range 12 {
			target := vec{3 + 6*r.Float64(), 0, 3 + 6*r.Float64()}.Sub(hero.State().Position)
			target[1] = 0
			w.OK(hero.Walk(target.Mul(min(1, 20*math.Pow(r.Float64(), 3)/target.Len()) * 2)))
			w.OK(hero.Jump(float64(r.IntN(2)) * 6 * r.Float64()))
			w.Run(0.5, check)
			w.OK(hero.Walk(vec{}))
			for wait := 0; hero.State().Stance != character.OnGround && hero.State().Position.Y() > -1; wait++ {
				if w.Run(dt, check); wait > 600 {
					t.Fatalf("seed %d, tick %d: it finds no ground: %+v", seed, w.Ticks(), hero.State())
				}
			}
			rest := hero.State().Position
			if x, z := rest.X(), rest.Z(); min(x, z) < 0.5 || max(x, z) > 11.5 {
				break // it has slid to the edge
			}
			w.Run(0.1, check)
			w.NearVec("where it stands", hero.State().Position, rest, 0.005)
		}
	}
}
