package kernels_test

import (
	"math/rand/v2"
	"testing"

	"github.com/skerry-physics/skerry/internal/cpu"
	"github.com/skerry-physics/skerry/internal/geometry/bvh"
	"github.com/skerry-physics/skerry/internal/geometry/collider"
	"github.com/skerry-physics/skerry/internal/geometry/convex"
	"github.com/skerry-physics/skerry/internal/geometry/math32"
	"github.com/skerry-physics/skerry/internal/world/soa"
	"github.com/skerry-physics/skerry/internal/world/state"
	"github.com/skerry-physics/skerry/kernels"
)

// flyby is a part of a body that passes a triangle or another part, which belongs to a body that ends at the origin.
type flyby struct {
	mover, child collider.Convex
	parts        []state.Part // of those two
	start        math32.Pose
	travel, turn math32.Vec3
	drive, swing math32.Vec3 // the same for the obstacle
	rolls        bool        // it is a thin rod that spins fast about its own axis
	nearest      float32     // m: their least distance on the way, by sampling
}

func (f *flyby) bodyAt(t float32) math32.Pose {
	return math32.Pose{Position: f.start.Position.AddScaled(f.travel, t), Rotation: math32.FromRotationVector(f.turn.Scale(t)).Mul(f.start.Rotation)}
}

func (f *flyby) obstacleAt(t float32) math32.Pose {
	return math32.Pose{Position: f.drive.Scale(t - 1), Rotation: math32.FromRotationVector(f.swing.Scale(t - 1))}
}

func poseOfPart(p *state.Part) math32.Pose {
	return math32.Pose{Position: p.Position, Rotation: p.Rotation}
}

// flybys calls check on random ones, most of which nearly graze.
func flybys(triangles, driven bool, check func(f *flyby, backend kernels.Backend)) {
	r, backends, trials := rand.New(rand.NewPCG(21, 22)), kernels.Available(), 3000
	if testing.Short() {
		trials = 150
	}
	point := func(size float32) math32.Vec3 {
		return math32.V(r.Float32()-0.5, r.Float32()-0.5, r.Float32()-0.5).Scale(2 * size)
	}
	solid := func(arm float32) (collider.Convex, state.Part) {
		size := point(0.5).Abs().Add(math32.Splat(0.03))
		which := r.IntN(5)
		c := []collider.Convex{
			{Kind: collider.Sphere, Radius: size.X}, {Kind: collider.Capsule, Radius: size.X, Half: math32.Vec3{Y: size.Y}},
			{Kind: collider.Cylinder, Disc: size.X, Half: math32.Vec3{Y: size.Y}}, {Kind: collider.Box, Half: size}, {Kind: collider.Box, Half: size},
		}[which]
		return c, state.Part{
			Position: point(arm), Rotation: math32.FromRotationVector(point(3)), Kind: int32(c.Kind), Radius: c.Radius, Half: c.Half, Disc: c.Disc,
			Inner: min(size.X, []float32{1, 1, size.Y, min(size.Y, size.Z)}[min(which, 3)]), Outer: c.Half.Add(math32.Vec3{X: c.Disc}).Len(),
		}
	}
	var scratch convex.Scratch
	for trial := range trials {
		pace := []float32{0.02, 0.05, 0.1, 0.3, 1.5}[trial%5]
		f := flyby{parts: make([]state.Part, 2), start: math32.Pose{Position: point(1.5), Rotation: math32.FromRotationVector(point(3))}, travel: point(pace), turn: point(pace)}
		f.mover, f.parts[0] = solid(float32(r.IntN(2)) / 2)
		if part := &f.parts[0]; trial%3 == 0 && (f.mover.Kind == collider.Capsule || f.mover.Kind == collider.Cylinder) {
			f.mover.Radius, f.mover.Disc, f.mover.Half.Y = f.mover.Radius/4, f.mover.Disc/4, 1
			part.Radius, part.Disc, part.Half, part.Position = f.mover.Radius, f.mover.Disc, f.mover.Half, part.Position.Scale(0.02)
			part.Inner, part.Outer = part.Radius+part.Disc, math32.V(part.Disc, 1, 0).Len()
			f.rolls, f.turn = true, f.turn.Scale(0.3).Add(f.start.Rotation.Mul(part.Rotation).Rotate(math32.Vec3{Y: 0.3 + 2*r.Float32()}))
		}
		if f.child, f.parts[1] = solid(1); triangles {
			size := []float32{0.1, 1}[r.IntN(2)]
			f.child, f.parts[1] = collider.Convex{Kind: collider.Triangle, Corners: [3]math32.Vec3{point(size), point(size), point(size)}}, state.Part{Rotation: math32.Identity()}
		}
		if driven {
			f.drive, f.swing = point(pace), point(pace*r.Float32())
		}
		sample := func() (nearest convex.Result) {
			const samples = 16
			for i := range samples + 1 {
				pose := f.obstacleAt(float32(i) / samples).Mul(poseOfPart(&f.parts[1])).Inverse().Mul(f.bodyAt(float32(i) / samples)).Mul(poseOfPart(&f.parts[0]))
				if found := convex.Closest(&f.child, &f.mover, pose, &scratch); i == 0 || found.Distance < nearest.Distance {
					nearest = found
				}
			}
			return nearest
		}
		first := sample()
		f.start.Position = f.start.Position.AddScaled(f.parts[1].Rotation.Rotate(first.Normal), f.parts[0].Inner*(r.Float32()-0.5)-first.Distance)
		f.nearest = sample().Distance
		check(&f, backends[trial%len(backends)])
	}
}

func (f *flyby) candidate() []soa.Candidate {
	candidates := make([]soa.Candidate, 1)
	for i, corner := range f.child.Corners {
		candidates[0].Corners.Set(i, 0, corner)
	}
	return candidates
}

func (f *flyby) motionAt(t float32) state.Motion {
	return state.Motion{Position: f.bodyAt(t).Position, Rotation: f.bodyAt(t).Rotation, Linear: f.travel, Angular: f.turn}
}

func TestSiftingClearsNoPartThatSinks(t *testing.T) {
	for kind := range 6 {
		triangles, start := kind%2 == 0, []int32{soa.Still, state.None, 1}[kind/2]
		var apart, cleared [2]int // of boxes, and of rods that roll
		flybys(triangles, start != soa.Still, func(f *flyby, backend kernels.Backend) {
			courses, solids := make([]soa.Course, 1), make([]bvh.Solid, 1)
			obstacleAt := func(t float32) state.Motion {
				return state.Motion{Position: f.obstacleAt(t).Position, Rotation: f.obstacleAt(t).Rotation, Linear: f.drive, Angular: f.swing}
			}
			backend.PlaceCourses(1, []soa.Sweeping{{Obstacle: soa.Ints{1}, ObstacleStart: soa.Ints{start}}},
				[]state.Motion{f.motionAt(0), obstacleAt(0)}, []state.Motion{f.motionAt(1), obstacleAt(1)}, &soa.Step{Dt: 1}, f.parts, courses, solids)
			candidates, runs := f.candidate(), []soa.PartRun{{First: soa.Ints{1}}}
			backend.SiftTriangles(1, make([]soa.Ints, 1), candidates, courses)
			backend.SiftParts(1, runs, courses, f.parts)
			clear := triangles && candidates[0].Clearance[0] > 0 || !triangles && runs[0].Near[0] == 0
			box, slow := f.child.BoundsAt(poseOfPart(&f.parts[1])), solids[0].Bounds.Min.X > solids[0].Bounds.Max.X
			missed := !slow && (!solids[0].Bounds.Overlaps(box) || solids[0].Misses(box))
			if (clear || missed) && f.nearest < -0.92*soa.SinkShare*f.parts[0].Inner {
				t.Fatalf("%+v is cleared (%v) or not found (%v)", f, clear, missed)
			}
			steady := f.turn.Len() < 0.1 && f.mover.Kind == collider.Box || f.rolls && f.travel.Len() < 0.05
			if kind := cpu.OneIf(f.rolls); f.nearest > 0 && steady && (triangles || f.child.Kind == collider.Box) {
				apart[kind], cleared[kind] = apart[kind]+1, cleared[kind]+cpu.OneIf(clear)
			}
		})
		if apart[0] == 0 || cleared[0] < apart[0]*3/4 || cleared[1] < apart[1]/2 {
			t.Errorf("of %v boxes and rods that stay apart, %v are cleared", apart, cleared)
		}
	}
}

func (f *flyby) probe(backend kernels.Backend) []soa.Probe {
	probes, reach := make([]soa.Probe, 1), f.parts[0].Position.Len()+f.parts[0].Outer
	backend.PlaceProbes(1, make([]soa.Ints, 1), make([]soa.Placing, 1), &soa.Step{Dt: 1}, []state.Contact{{A: 1, Reach: reach}},
		[]state.Motion{f.motionAt(0), {Rotation: math32.Identity()}}, f.parts, probes, make([]bvh.Solid, 1))
	return probes
}

// foreseen reports whether the part moves no further than contacts look ahead.
func (f *flyby) foreseen(p *soa.Probe) bool {
	size := f.parts[0].Outer + f.parts[0].Radius
	return p.Travel.Len() < size && p.Swing < size
}

func TestCullingKeepsEveryPartWithinTheMargin(t *testing.T) {
	culled := 0
	flybys(false, false, func(f *flyby, backend kernels.Backend) {
		probes, runs := f.probe(backend), []soa.PartRun{{Count: soa.Ints{2}}}
		if backend.CullParts(1, runs, &soa.Step{Dt: 1}, probes, f.parts); runs[0].Near[0]&2 == 0 {
			if culled++; f.foreseen(&probes[0]) && f.nearest < 0.04*min(f.parts[0].Inner, f.parts[1].Inner) {
				t.Fatalf("%+v is culled", f)
			}
		}
	})
	if culled == 0 {
		t.Error("none was culled")
	}
}

func TestATriangleIsRankedNoHigherThanItComes(t *testing.T) {
	high := 0
	flybys(true, false, func(f *flyby, backend kernels.Backend) {
		probes, candidates := f.probe(backend), f.candidate()
		if backend.CullTriangles(1, make([]soa.Ints, 1), candidates, &soa.Step{Dt: 1}, probes, f.parts); !f.foreseen(&probes[0]) {
			return
		}
		switch c := &candidates[0]; {
		case c.Clearance[0] > 0 && f.nearest < probes[0].Margin-1e-5:
			t.Fatalf("%+v is culled", f)
		case c.Clearance[0] <= 0 && c.Region[0] != soa.NoRegion && c.Height[0] > 0:
			if high++; c.Height[0] > f.nearest+1e-5 {
				t.Fatalf("%+v has a height of %v", f, c.Height[0])
			}
		}
	})
	if high == 0 && !testing.Short() {
		t.Error("none was ranked")
	}
}
