package core_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/skerry-physics/skerry/core"
	wt "github.com/skerry-physics/skerry/internal/testing/worldtest"
	"github.com/skerry-physics/skerry/shape"
)

// A ram hits one of two jointed blocks, and the other has a crate against it. Nothing bounces, so all four go on at one speed.
// A locked axis has the joint iterated.
func TestAnImpactCrossesAnIteratedJoint(t *testing.T) {
	for _, kind := range []core.JointKind{core.PointJoint, core.HingeJoint, core.FixedJoint, core.SliderJoint, core.DistanceJoint, core.ConeTwistJoint} {
		for _, m := range [][2]float64{{50, 20}, {5, 30}, {20, 2}} {
			wt.InSpace(t, func(w *wt.World) {
				const speed = 6
				block := func(x float64) core.BodyID {
					return w.Add(core.BodyDef{Shape: wt.Cube(), Mass: 1, Position: mgl64.Vec3{x, 0, 0}, LinearFactor: &mgl64.Vec3{1, 0, 1}})
				}
				def := core.JointDef{Kind: kind, A: block(0), B: block(2), Anchor: mgl64.Vec3{1, 0, 0}, Axis: mgl64.Vec3{0, 0, 1}}
				switch kind {
				case core.DistanceJoint:
					def.AnchorB = &mgl64.Vec3{2, 0, 0}
				case core.ConeTwistJoint:
					def.Swing = 1
				}
				joint, passed := wt.Must(w.AddJoint(def)), 0.0
				ram := w.Add(core.BodyDef{Shape: wt.Cube(), Mass: m[0], Position: mgl64.Vec3{-1.3, 0, 0}, LinearVelocity: mgl64.Vec3{speed, 0, 0}})
				crate := w.Add(core.BodyDef{Shape: wt.Cube(), Mass: m[1], Position: mgl64.Vec3{3, 0, 0}, NeverSleep: true})
				w.Run(0.2, func() { passed += wt.Must(w.JointState(joint)).Force.X() * wt.Dt })
				common := m[0] * speed / (m[0] + m[1] + 2)
				w.Near(fmt.Sprint(kind, m, ": the ram's speed"), w.Of(ram).LinearVelocity.X(), common, 0.02*common)
				w.Near("the crate's", w.Of(crate).LinearVelocity.X(), common, 0.02*common)
				w.Near("the joint's impulse", passed, (m[1]+1)*common, 0.02*(m[1]+1)*common)
			})
		}
	}
}

// A wreck is a few bodies of very different masses that fall, with any joints that cannot do work, and a block that is shot at them.
type wreck struct {
	*wt.World
	*rand.Rand
	ids    []core.BodyID
	places []mgl64.Vec3
}

func newWreck(t *testing.T, seed uint64) *wreck {
	w := &wreck{World: wt.New(t, wt.Earth(core.SolverMode(seed%5/4))), Rand: rand.New(rand.NewPCG(seed, 1))}
	if seed%3 == 0 {
		w.Add(core.BodyDef{Shape: wt.Must(shape.NewMesh(wt.Grid(30, 30, 1))), Motion: core.Static, Position: mgl64.Vec3{-15, 0, -15}})
	} else {
		w.Floor()
	}
	bounciest := []float64{0, 0.5, 0.9}[w.IntN(3)]
	for i := range 2 + w.IntN(7) {
		w.addPart(mgl64.Vec3{float64(i%2) * 0.9, 0.5 + float64(i/2)*0.9, 0}, bounciest)
	}
	var followers []core.BodyID
	for i := 1; i < len(w.ids); i++ {
		if w.IntN(4) > 0 {
			if def := w.join(max(0, i-1-w.IntN(2)), i); def.Softness == nil && (def.Kind == core.HingeJoint || def.Kind == core.SliderJoint) {
				followers = append(followers, w.ids[i])
			}
		}
	}
	if len(followers) > 1 && w.IntN(2) == 0 {
		wt.Must(w.AddJoint(core.JointDef{Kind: core.MimicJoint, A: followers[0], B: followers[1], Ratio: 1, Collide: true}))
	}
	return w.shot()
}

// shot adds the block.
func (w *wreck) shot() *wreck {
	from := w.direction()
	from = mgl64.Vec3{from.X(), math.Abs(from.Y()) + 0.3, from.Z()}.Normalize()
	w.ids = append(w.ids, w.Add(core.BodyDef{
		Shape: wt.Box(0.3, 0.3, 0.3), Mass: w.spread(1, 300), Position: from.Mul(5).Add(mgl64.Vec3{0.4, 1, 0}), LinearVelocity: from.Mul(-w.spread(5, 40)), CCD: w.IntN(2) == 0,
	}))
	return w
}

func (w *wreck) spread(low, high float64) float64 { return low * math.Pow(high/low, w.Float64()) }

func (w *wreck) direction() mgl64.Vec3 {
	return mgl64.Vec3{w.NormFloat64(), w.NormFloat64(), w.NormFloat64()}.Normalize()
}

func (w *wreck) addPart(place mgl64.Vec3, bounciest float64) {
	box, bar := wt.Box(w.spread(0.1, 0.25), w.spread(0.1, 0.25), w.spread(0.1, 0.25)), wt.Box(0.35, 0.05, 0.05)
	shapes := []*shape.Shape{
		box, box, wt.Ball(w.spread(0.2, 0.4)), wt.Must(shape.NewCapsule(0.15, 0.25)), wt.Must(shape.NewCylinder(0.28, 0.25)),
		wt.Must(shape.NewCompound([]shape.Child{{Shape: box}, {Shape: bar}})),
	}
	def := core.BodyDef{Shape: shapes[w.IntN(len(shapes))], Position: place, Mass: w.spread(0.3, 90), Restitution: bounciest * w.Float64()}
	if w.IntN(2) == 0 {
		def.Rotation = mgl64.QuatRotate(6*w.Float64(), w.direction())
	}
	switch w.IntN(8) {
	case 0:
		def.LinearFactor = &mgl64.Vec3{1, 1, 0}
	case 1:
		def.RollingFriction = 0.02
	case 2:
		def.Friction = new(0.0)
	}
	w.ids, w.places = append(w.ids, w.Add(def)), append(w.places, place)
}

func (w *wreck) join(a, b int) core.JointDef {
	kinds := []core.JointKind{core.PointJoint, core.FixedJoint, core.HingeJoint, core.HingeJoint, core.SliderJoint, core.DistanceJoint, core.ConeTwistJoint, core.SixDOFJoint}
	def := core.JointDef{Kind: kinds[w.IntN(len(kinds))], A: w.ids[a], B: w.ids[b], Anchor: w.places[a].Add(w.places[b]).Mul(0.5), Axis: w.direction()}
	play := &core.Range{Low: -0.3, High: 0.3}
	switch def.Kind {
	case core.DistanceJoint:
		def.Anchor, def.AnchorB = w.places[a], &w.places[b]
	case core.ConeTwistJoint:
		def.Swing = 0.7
	case core.SixDOFJoint:
		def.Freedoms = &[6]core.Freedom{}
		for i := range def.Freedoms {
			def.Freedoms[i].Limits = []*core.Range{{}, play}[w.IntN(2)]
		}
	case core.HingeJoint, core.SliderJoint:
		if def.Kind == core.SliderJoint || w.IntN(2) == 0 {
			def.Limits = play
		}
		switch w.IntN(8) {
		case 0:
			def.Motor = &core.Motor{MaxForce: w.spread(10, 1e6)}
		case 1:
			def.Servo = &core.Servo{Stiffness: w.spread(100, 1e6), Damping: w.spread(1, 100)}
		case 2:
			def.Spring = &core.Spring{Softness: core.Softness{Hertz: w.spread(1, 30), DampingRatio: 0.5}}
		case 3:
			def.Friction = w.spread(1, 1e4)
		}
	}
	if w.IntN(12) == 0 {
		def.Softness = &core.Softness{Hertz: w.spread(5, 60), DampingRatio: 1}
	}
	wt.Must(w.AddJoint(def))
	return def
}

// gain returns the most energy that it gains in two seconds, as a share of what it began with.
func (w *wreck) gain() (most float64) {
	_, _, first := totalsOf(w.World, w.ids)
	for tick := 0; tick < 120 && most < 10; tick++ {
		w.OK(w.Step(wt.Dt))
		_, _, energy := totalsOf(w.World, w.ids)
		most = max(most, energy/first-1)
	}
	return most
}

func TestAWreckGainsNoEnergy(t *testing.T) {
	check := func(seed uint64) {
		if gain := newWreck(t, seed).gain(); gain > 0.03 {
			t.Errorf("seed %d gains %.2f of its energy", seed, gain)
		}
	}
	forSeeds(t, 40, check)
	for _, withStrongBrakes := range []uint64{347, 3702, 5457, 8531} {
		check(withStrongBrakes)
	}
}

// Bodies that are locked into a plane are iterated, however long the levers of their welds.
func TestAPlaneWreckGainsNoEnergy(t *testing.T) {
	for _, seed := range []uint64{0, 1, 2, 3, 194, 454} {
		if gain := newPlaneWreck(t, seed).gain(); gain > 0.03 {
			t.Errorf("seed %d gains %.2f of its energy", seed, gain)
		}
	}
}

func newPlaneWreck(t *testing.T, seed uint64) *wreck {
	w := &wreck{World: wt.New(t, wt.Earth(core.Soft)), Rand: rand.New(rand.NewPCG(seed, 2))}
	w.Floor()
	for i := range 3 + w.IntN(5) {
		w.addPart(mgl64.Vec3{float64(i%2) * 0.9, 0.5 + float64(i/2)*0.9, 0}, 0.5)
		w.Edit(w.ids[i], func(def *core.BodyDef) {
			def.LinearFactor, def.AngularFactor = &mgl64.Vec3{1, 1, 0}, &mgl64.Vec3{0, 0, 1}
		})
		if i == 0 {
			continue
		}
		parent := max(0, i-1-w.IntN(2))
		def := core.JointDef{Kind: core.FixedJoint, A: w.ids[parent], B: w.ids[i], Anchor: w.places[parent].Add(w.places[i]).Mul(0.5)}
		if w.IntN(2) == 0 {
			def.Kind, def.Axis, def.Limits = core.SliderJoint, mgl64.Vec3{w.NormFloat64(), w.NormFloat64(), 0}, &core.Range{Low: -0.3, High: 0.3}
		}
		wt.Must(w.AddJoint(def))
	}
	return w.shot()
}

// A light link between an iterated joint and the ground takes hundreds of rounds, in which contacts leap and the joint does not.
func TestAWreckOnAnUprightBodyGainsNoEnergy(t *testing.T) {
	for _, seed := range []uint64{0, 1, 2, 363} {
		w, bounciest := emptyWreck(t, seed)
		for i := range 2 + w.IntN(7) {
			w.addPart(mgl64.Vec3{float64(i%2) * 0.9, 0.5 + float64(i/2)*0.9, 0}, 0.9*bounciest)
			w.Edit(w.ids[i], func(def *core.BodyDef) { def.LinearFactor = nil })
		}
		w.Edit(w.ids[0], func(def *core.BodyDef) { def.AngularFactor = &mgl64.Vec3{} })
		for i := 1; i < len(w.ids); i++ {
			w.join(max(0, i-1-w.IntN(2)), i)
		}
		if gain := w.shelled(1, 200).gain(); gain > 0.03 {
			t.Errorf("seed %d gains %.2f of its energy", seed, gain)
		}
	}
}

// Newton's law makes energy if contacts that are hit together bounce by different shares.
func TestPlatesOfUnlikeRestitutionsGainNoEnergy(t *testing.T) {
	for _, seed := range []uint64{1, 2, 4, 2539, 4234, 4344, 4721, 5369} {
		w, bounciest := emptyWreck(t, seed)
		top := 0.0
		for range 2 + w.IntN(6) {
			half := w.spread(0.02, 0.3)
			w.ids = append(w.ids, w.Add(core.BodyDef{
				Shape: wt.Box(w.spread(0.3, 1), half, w.spread(0.3, 1)), Mass: w.spread(0.1, 200), Restitution: bounciest * w.Float64(), Position: mgl64.Vec3{0.4, top + half, 0},
			}))
			top += 2 * half
		}
		if gain := w.shelled(2, 2000).gain(); gain > 0.03 {
			t.Errorf("seed %d gains %.2f of its energy", seed, gain)
		}
	}
}

func emptyWreck(t *testing.T, seed uint64) (w *wreck, bounciest float64) {
	w = &wreck{World: wt.New(t, wt.Earth(core.SolverMode(seed%5/4))), Rand: rand.New(rand.NewPCG(seed, 7))}
	if seed%3 == 0 {
		w.Add(core.BodyDef{Shape: wt.Must(shape.NewMesh(wt.Grid(100, 100, 0.3))), Motion: core.Static, Position: mgl64.Vec3{-15, 0, -15}})
	} else {
		w.Floor()
	}
	return w, []float64{0, 0.5, 1}[w.IntN(3)]
}

// shelled adds so many shots of up to so many kg, from above.
func (w *wreck) shelled(shots int, heaviest float64) *wreck {
	for i := range shots {
		from := w.direction()
		from = mgl64.Vec3{0.4 * from.X(), math.Abs(from.Y()) + 0.5, 0.4 * from.Z()}.Normalize()
		w.ids = append(w.ids, w.Add(core.BodyDef{
			Shape: []*shape.Shape{wt.Box(0.3, 0.3, 0.3), wt.Ball(0.2)}[w.IntN(2)], Mass: w.spread(0.1, heaviest),
			Position: from.Mul(6 + 2*float64(i)).Add(mgl64.Vec3{0.4, 1, 0}), LinearVelocity: from.Mul(-w.spread(5, 60)), CCD: w.IntN(2) == 0,
		}))
	}
	return w
}

// In a fleet they share batches, and so the rounds of their impacts.
func TestWrecksGiveTheSameBitsInAFleet(t *testing.T) {
	forSeeds(t, 3, func(seed uint64) {
		var alone []*wreck
		var together []*core.World
		for i := range uint64(10) {
			w := newWreck(t, 10*seed+i)
			alone, together = append(alone, w), append(together, wt.Must(w.Clone(core.Machine{Workers: 1, Kernel: core.Portable})))
		}
		fleet := core.NewFleet(nil)
		for range 60 {
			wt.Must(0, fleet.Step(together, wt.Dt))
		}
		for i, w := range alone {
			if w.Run(60 * wt.Dt); w.Hash() != together[i].Hash() {
				t.Errorf("wreck %d went elsewhere in the fleet", 10*seed+uint64(i))
			}
		}
	})
}
