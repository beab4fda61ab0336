package core_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/skerry-physics/skerry/core"
	"github.com/skerry-physics/skerry/shape"
)

// castInTurn goes through so many unrelated rays that a large scene does not stay in cache.
func castInTurn(b *testing.B, w *core.World, next func() core.Ray) {
	rays, hits := make([]core.Ray, 1<<16), 0
	for i := range rays {
		rays[i] = next()
	}
	sureHit(w.CastRay(rays[0], core.QueryFilter{}))
	for i := 0; b.Loop(); i++ {
		if _, found, _ := w.CastRay(rays[i%len(rays)], core.QueryFilter{}); found {
			hits++
		}
	}
	b.ReportMetric(100*float64(hits)/float64(b.N), "%hit")
}

// Bodies fill a cube at one density, and rays join two random points of it.
func BenchmarkRayAmongBodies(b *testing.B) {
	for _, count := range []int{1000, 100_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			w, r := sure(core.NewWorld(core.WorldDef{Workers: 1})), rand.New(rand.NewPCG(1, 1))
			shapes, reach := querySolids(), math.Cbrt(float64(count))
			for i := range count {
				pose := scatteredPose(r, mgl64.Vec3{}, reach)
				sure(w.AddBody(core.BodyDef{Shape: shapes[i%len(shapes)], Motion: core.Static, Position: pose.Position, Rotation: pose.Rotation}))
			}
			castInTurn(b, w, func() core.Ray { return core.Ray{From: scatter(r, reach), To: scatter(r, reach)} })
		})
	}
}

// Rays slant down on to random places of a hilly mesh.
func BenchmarkRayOnMesh(b *testing.B) {
	for _, cells := range []int32{71, 708} {
		b.Run(fmt.Sprint(2*cells*cells), func(b *testing.B) {
			w, r := sure(core.NewWorld(core.WorldDef{Workers: 1})), rand.New(rand.NewPCG(1, 1))
			sure(w.AddBody(core.BodyDef{Shape: sure(shape.NewMesh(hills(cells))), Motion: core.Static}))
			castInTurn(b, w, func() core.Ray {
				aim, slant := scatter(r, float64(cells)/2), scatter(r, 20)
				aim[1], slant[1] = 0, 10
				return core.Ray{From: aim.Add(slant), To: aim.Sub(slant)}
			})
		})
	}
}
