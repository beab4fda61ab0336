package core_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/skerry-physics/skerry/core"
	wt "github.com/skerry-physics/skerry/internal/testing/worldtest"
	"github.com/skerry-physics/skerry/shape"
)

// terrains returns a square of ground from the origin, as a mesh and as a height field.
func terrains(side, cell float64, height func(x, z float64) float64) []*shape.Shape {
	cells := int(math.Round(side / cell))
	mesh, field := wt.Grid(cells, cells, cell), wt.Field(cells, cells, cell)
	for i, v := range mesh.Vertices {
		mesh.Vertices[i][1], field.Heights[i] = height(v[0], v[2]), height(v[0], v[2])
	}
	return []*shape.Shape{wt.Must(shape.NewMesh(mesh)), wt.Must(shape.NewHeightField(field))}
}

func flatGround(_, _ float64) float64 { return 0 }

func bumpyGround(x, z float64) float64 {
	return 0.12*math.Sin(1.3*x)*math.Cos(1.1*z) + 0.025*math.Sin(5*x+3.7*z) + 0.004*math.Sin(23*x)*math.Sin(19*z)
}

func onTerrains(t *testing.T, side, cell float64, height func(x, z float64) float64, test func(w *wt.World)) {
	for _, ground := range terrains(side, cell, height) {
		t.Run(ground.Kind().String(), func(t *testing.T) {
			w := wt.New(t, wt.Earth(core.Soft))
			w.Add(core.BodyDef{Shape: ground, Motion: core.Static})
			test(w)
		})
	}
}

// stool stands on a ring of legs, with its origin 0.3 m above the ground.
func stool(legs int) *shape.Shape {
	children := []shape.Child{{Shape: wt.Box(0.45, 0.03, 0.45), Position: mgl64.Vec3{0, 0.03, 0}}}
	for i := range legs {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(legs))
		children = append(children, shape.Child{Shape: wt.Box(0.03, 0.15, 0.03), Position: mgl64.Vec3{0.4 * cos, -0.15, 0.4 * sin}})
	}
	return wt.Must(shape.NewCompound(children))
}

func randomTurn(r *rand.Rand) mgl64.Quat {
	return mgl64.Quat{W: r.NormFloat64(), V: mgl64.Vec3{r.NormFloat64(), r.NormFloat64(), r.NormFloat64()}}.Normalize()
}

func supportOf(w *wt.World, id core.BodyID) (newtons float64) {
	for _, c := range wt.Must(w.ContactsOf(id, nil)) {
		newtons += c.FrictionImpulse[1] / wt.Dt
		for _, p := range c.Points[:c.Count] {
			newtons += p.Impulse * c.Normal[1] / wt.Dt
		}
	}
	return newtons
}

func TestABodyOnAFineMeshIsOneContactThatCarriesItsWeight(t *testing.T) {
	onTerrains(t, 2, 0.05, flatGround, func(w *wt.World) {
		for i, s := range append(solidsOfEveryKind()[:5], stool(4), stool(24)) {
			id := w.Add(core.BodyDef{Shape: s, Position: mgl64.Vec3{1.01, 0.3, 0.97}, Mass: 10})
			w.Run(0.4)
			stats := w.Stats()
			w.That(stats.Contacts == 1 && w.ContactsInUse() == 2, "solid %d has %d manifolds in %d records", i, stats.Contacts, w.ContactsInUse())
			w.That(stats.Recomputed == 0, "solid %d is at rest, and %d pieces were worked out again", i, stats.Recomputed)
			w.Near(fmt.Sprint("the load of solid ", i), supportOf(w, id), 10*wt.G, 0.1)
			w.NearVec(fmt.Sprint("solid ", i), w.Of(id).Position, mgl64.Vec3{1.01, 0.3, 0.97}, 0.001)
			w.OK(w.RemoveBody(id))
		}
	})
}

func TestAMergedContactIsListedByItsChildren(t *testing.T) {
	wt.OnEarth(t, func(w *wt.World) {
		w.Floor()
		id := w.Add(core.BodyDef{Shape: stool(4), Position: mgl64.Vec3{0, 0.3, 0}, Mass: 8})
		w.Run(0.4, func() { w.OK(w.ApplyForce(id, mgl64.Vec3{2, 0, 0})) })
		contacts, friction := w.Contacts(nil), 0.0
		w.That(w.Stats().Contacts == 1 && len(contacts) == 4, "%d manifolds are listed as %d contacts", w.Stats().Contacts, len(contacts))
		for i, c := range contacts {
			w.That(c.B.Child == i+1 && c.Count == 1, "contact %d is %+v", i, c)
			w.Near("a leg's load, at one of its corners", c.Points[0].Impulse/wt.Dt, 2*wt.G, 5)
			friction += c.FrictionImpulse[0] / wt.Dt
		}
		w.Near("the whole load", supportOf(w, id), 8*wt.G, 0.1)
		w.Near("the friction", friction, -2, 0.05)
	})
}

// Four points have to span all that the body stands on.
func TestACrateTipsOffAFineMeshOnlyPastItsMiddle(t *testing.T) {
	onTerrains(t, 2, 0.04, flatGround, func(w *wt.World) {
		for _, heading := range []float64{0, 0.3, math.Pi / 4} {
			for _, over := range []float64{-0.02, 0.02} {
				id := w.Add(core.BodyDef{Shape: wt.Box(0.4, 0.1, 0.3), Position: mgl64.Vec3{2 + over, 0.1, 1}, Rotation: mgl64.QuatRotate(heading, mgl64.Vec3{0, 1, 0})})
				w.Run(2)
				s := w.Of(id)
				w.That(over > 0 && s.Position[1] < -0.2 || over < 0 && s.Asleep && s.Position[1] > 0.099, "turned by %v and %v m over the edge: %+v", heading, over, s)
				w.OK(w.RemoveBody(id))
			}
		}
	})
}

func TestMaterialsAreNotMerged(t *testing.T) {
	strips := wt.Grid(80, 20, 0.1)
	plain := wt.Must(shape.NewMesh(strips))
	strips.Materials, strips.TriangleMaterials = []shape.Material{{Friction: 0}, {Friction: 0.5}}, make([]uint16, len(strips.Triangles))
	rough := func(triangle int) bool { return triangle/160 < 8 || triangle/160 >= 12 }
	for i := range strips.Triangles {
		if rough(i) {
			strips.TriangleMaterials[i] = 1
		}
	}
	for name, ground := range map[string]*shape.Shape{"materials": wt.Must(shape.NewMesh(strips)), "callback": plain} {
		w := wt.New(t, wt.Earth(core.Soft))
		w.Add(core.BodyDef{Shape: ground, Motion: core.Static})
		if ground == plain {
			w.OK(w.SetContactCallback(func(c core.Contact, r core.ContactResponse) core.ContactResponse {
				if !rough(c.A.Triangle) {
					r.Friction = 0
				}
				return r
			}))
		}
		// One runner is on each surface, so friction takes half the weight.
		runner := wt.Box(0.5, 0.02, 0.03)
		sledge := wt.Must(shape.NewCompound([]shape.Child{{Shape: runner, Position: mgl64.Vec3{0, 0, -0.2}}, {Shape: runner, Position: mgl64.Vec3{0, 0, 0.2}}}))
		id := w.Add(core.BodyDef{Shape: sledge, Position: mgl64.Vec3{1, 0.02, 0.8}, LinearVelocity: mgl64.Vec3{3, 0, 0}})
		w.Run(0.05)
		before := w.Of(id).LinearVelocity[0]
		w.Run(0.1)
		w.Near(name+": the deceleration", (before-w.Of(id).LinearVelocity[0])/0.1, 0.25*wt.G, 0.1)
		w.That(w.Stats().Contacts == 2, "%s: %d manifolds", name, w.Stats().Contacts)
	}
}

func TestACallbackDropsSingleTrianglesUnderARestingBody(t *testing.T) {
	onTerrains(t, 2, 0.1, flatGround, func(w *wt.World) {
		from := 2.0
		w.OK(w.SetContactCallback(func(c core.Contact, r core.ContactResponse) core.ContactResponse {
			r.Drop = float64(c.A.Triangle/2%20)*0.1 > from
			return r
		}))
		id := w.Add(core.BodyDef{Shape: wt.Box(0.5, 0.1, 0.5), Position: mgl64.Vec3{1, 0.1, 1}})
		w.Run(0.2)
		from = 1.05
		w.Run(0.2)
		w.Near("the height with the middle held", w.Of(id).Position[1], 0.1, 0.001)
		from = 0.65
		w.Run(0.4)
		w.That(w.Of(id).Position[1] < 0, "with one edge held it is at %v", w.Of(id).Position)
	})
}

// However triangles are culled and points are merged, the nearest point is among them.
func TestTheNearestPointOfAMeshIsInAContact(t *testing.T) {
	onTerrains(t, 3, 0.08, bumpyGround, func(w *wt.World) {
		r := rand.New(rand.NewPCG(3, 4))
		for i, s := range append(solidsOfEveryKind(), stool(17)) {
			for range 6 {
				pose := core.Pose{Position: mgl64.Vec3{1 + r.Float64(), 0.9, 1 + r.Float64()}, Rotation: randomTurn(r)}
				hit, _, err := w.CastShape(core.ShapeCast{Shape: s, From: pose, To: pose.Position.Sub(mgl64.Vec3{0, 1, 0})}, core.QueryFilter{})
				w.OK(err)
				pose.Position[1] -= hit.Distance - 0.001
				nearest, _, err := w.ClosestPoints(s, pose, 0.01, core.QueryFilter{})
				w.OK(err)
				id := w.Add(core.BodyDef{Shape: s, Position: pose.Position, Rotation: pose.Rotation})
				w.OK(w.Collide())
				least := 1.0
				for _, c := range w.Contacts(nil) {
					for _, p := range c.Points[:c.Count] {
						least = min(least, p.Separation)
					}
				}
				w.Near(fmt.Sprintf("the least separation of solid %d at %v", i, pose), least, nearest.Distance, 5e-4)
				w.OK(w.RemoveBody(id))
			}
		}
	})
}

func TestBodiesSettleOnBumpyGroundWithFewContacts(t *testing.T) {
	bowl := func(x, z float64) float64 { return bumpyGround(x, z) + 0.01*((x-4)*(x-4)+(z-4)*(z-4)) }
	onTerrains(t, 8, 0.06, bowl, func(w *wt.World) {
		r, solids := rand.New(rand.NewPCG(5, 6)), solidsOfEveryKind()
		kinds := []*shape.Shape{solids[1], solids[4], wt.Box(0.6, 0.03, 0.5), wt.Must(shape.NewCylinder(0.5, 0.1)), stool(4), stool(9)}
		var ids []core.BodyID
		for i := range 16 {
			at := mgl64.Vec3{1.6 + 1.6*float64(i%4), 1, 1.6 + 1.6*float64(i/4)}
			ids = append(ids, w.Add(core.BodyDef{Shape: kinds[i%len(kinds)], Position: at, Rotation: mgl64.QuatSlerp(mgl64.QuatIdent(), randomTurn(r), 0.2)}))
		}
		most := 0
		w.Run(6, func() { most = max(most, w.Stats().Contacts) })
		w.That(most <= 6*len(ids), "%d bodies had %d manifolds", len(ids), most)
		for i, id := range ids {
			s := w.Of(id)
			w.That(s.Asleep, "body %d is awake: %+v", i, s)
			ground := core.QueryFilter{Accept: func(other core.BodyID) bool { return other != id }}
			hit, _, err := w.ClosestPoints(kinds[i%len(kinds)], core.Pose{Position: s.Position, Rotation: s.Rotation}, 0.01, ground)
			w.OK(err)
			w.Near(fmt.Sprint("the distance from the ground of body ", i), hit.Distance, 0, 0.003)
		}
	})
}

func TestWhatRollsInAShallowValleyClimbsNoHigherThanItBegan(t *testing.T) {
	lying := mgl64.QuatRotate(math.Pi/2, mgl64.Vec3{1, 0, 0})
	for _, slope := range []float64{0.003, 0.015, 0.06} {
		onTerrains(t, 2, 0.25, func(x, _ float64) float64 { return slope * math.Abs(x-1) }, func(w *wt.World) {
			for i, s := range []*shape.Shape{wt.Ball(0.3), wt.Must(shape.NewCapsule(0.3, 0.3)), wt.Must(shape.NewCylinder(0.3, 0.3))} {
				id := w.Add(core.BodyDef{Shape: s, Position: mgl64.Vec3{1.02, 0.3*math.Hypot(1, slope) + 0.02*slope, 1}, Rotation: lying})
				furthest := 0.0
				w.Run(5, func() { furthest = max(furthest, math.Abs(w.Of(id).Position[0]-1)) })
				w.That(slope*(furthest-0.02) < 2e-5, "on a slope of %v, solid %d has climbed to %v", slope, i, furthest)
				w.OK(w.RemoveBody(id))
			}
		})
	}
}

func TestABarrelRollsDownAFineSlopeAtTwoThirds(t *testing.T) {
	const slope = 0.2
	onTerrains(t, 5, 0.07, func(x, _ float64) float64 { return -slope * x }, func(w *wt.World) {
		at := mgl64.Vec3{0.5, 0.4*math.Hypot(1, slope) - 0.5*slope, 2}
		id := w.Add(core.BodyDef{Shape: wt.Must(shape.NewCylinder(0.4, 0.5)), Position: at, Rotation: mgl64.QuatRotate(math.Pi/2, mgl64.Vec3{1, 0, 0})})
		w.Run(2)
		want := 2 * 2.0 / 3 * wt.G * slope / math.Hypot(1, slope)
		w.Near("the speed", w.Of(id).LinearVelocity.Len(), want, 0.01*want)
		w.Near("the way across", w.Of(id).Position[2], 2, 0.005)
	})
}

func TestMergedContactsAreTheSameOnAnyMachineAndAfterAnyDetour(t *testing.T) {
	grounds := terrains(6, 0.2, bumpyGround)
	build := func(def core.WorldDef) *wt.World {
		def.Gravity, def.Events.Enabled = mgl64.Vec3{0, -wt.G, 0}, true
		w, r, kinds := wt.New(t, def), rand.New(rand.NewPCG(7, 8)), append(solidsOfEveryKind()[:5], stool(4), stool(17))
		for i, ground := range grounds {
			w.Add(core.BodyDef{Shape: ground, Motion: core.Static, Position: mgl64.Vec3{6 * float64(i), 0, 0}})
		}
		for i := range 20 {
			w.Add(core.BodyDef{Shape: kinds[i%len(kinds)], Position: mgl64.Vec3{0.9 + 1.1*float64(i%10), 0.75, 1 + 1.2*float64(i/10)}, Rotation: randomTurn(r)})
		}
		w.Run(0.4)
		return w
	}
	straight := build(core.WorldDef{Workers: 1})
	read, _, err := readBack(snapshotOf(straight), core.Attachments{})
	straight.OK(err)
	straight.Run(0.3)
	same := func(name string, w *core.World) {
		for range 18 {
			straight.OK(w.Step(wt.Dt))
		}
		straight.That(w.Hash() == straight.Hash() && reflect.DeepEqual(w.Contacts(nil), straight.Contacts(nil)), "%s differs", name)
	}
	same("a snapshot", read)
	for name, def := range tunings(t) {
		w := build(def)
		var saved core.Checkpoint
		w.OK(w.Save(&saved))
		w.Run(0.1)
		w.OK(errors.Join(w.Restore(&saved), w.CheckInvariants()))
		same(name, w.World)
	}
}

// More normals and surfaces than are merged stand as a contact each, and still keep their forces.
func TestAPairWithManySurfacesKeepsThemAll(t *testing.T) {
	onTerrains(t, 2, 0.2, flatGround, func(w *wt.World) {
		w.OK(w.SetContactCallback(func(c core.Contact, r core.ContactResponse) core.ContactResponse {
			r.Friction += 1e-4 * float64(c.A.Triangle)
			return r
		}))
		id := w.Add(core.BodyDef{Shape: wt.Box(0.49, 0.2, 0.49), Position: mgl64.Vec3{1.1, 0.2, 1.1}, Mass: 10})
		w.Run(0.4)
		w.That(w.Stats().Contacts == 50, "%d manifolds for 50 triangles", w.Stats().Contacts)
		w.Near("the load", supportOf(w, id), 10*wt.G, 0.1)
		w.NearVec("the place", w.Of(id).Position, mgl64.Vec3{1.1, 0.2, 1.1}, 0.001)
	})
}

// blockOfCubes is two layers of side × side cubes of 0.25 m.
func blockOfCubes(side int) *shape.Shape {
	var children []shape.Child
	for i := range 2 * side * side {
		cell := mgl64.Vec3{float64(i%side) - float64(side-1)/2, float64(i/side/side) - 0.5, float64(i/side%side) - float64(side-1)/2}
		children = append(children, shape.Child{Shape: wt.Box(0.125, 0.125, 0.125), Position: cell.Mul(0.25)})
	}
	return wt.Must(shape.NewCompound(children))
}

// stackBlocks puts three on a static one, each a little turned and a drop above the last.
func stackBlocks(w *wt.World, drop float64) (ids []core.BodyID) {
	block := blockOfCubes(5)
	w.Add(core.BodyDef{Shape: blockOfCubes(8), Motion: core.Static, Position: mgl64.Vec3{0, -0.25, 0}})
	for i := range 3 {
		at := mgl64.Vec3{0.03 * float64(i), 0.25 + 0.5*float64(i) + drop*float64(i+1), 0}
		ids = append(ids, w.Add(core.BodyDef{Shape: block, Position: at, Rotation: mgl64.QuatRotate(0.1*float64(i+1), mgl64.Vec3{0, 1, 0}), Mass: 10}))
	}
	return ids
}

func TestCompoundsThatMeetFaceToFaceAreAFewContacts(t *testing.T) {
	for _, drop := range []float64{0, 0.1} {
		w := wt.New(t, wt.Earth(core.Soft))
		ids := stackBlocks(w, drop)
		w.Run(0.8)
		w.That(w.ContactsInUse() <= 12, "%d records, for some 250 pairs of cubes that touch", w.ContactsInUse())
		w.Near("the load of the top one", supportOf(w, ids[2]), 10*wt.G, 0.5)
		w.NearVec("its place", w.Of(ids[2]).Position, mgl64.Vec3{0.06, 1.25, 0}, 0.005)

		var upperLayer []int
		for child := 25; child < 50; child++ {
			upperLayer = append(upperLayer, child)
		}
		w.OK(errors.Join(w.EditChildren(ids[1], upperLayer, nil), w.CheckInvariants()))
		w.Run(1)
		w.NearVec("its place on half a block", w.Of(ids[2]).Position, mgl64.Vec3{0.06, 1, 0}, 0.005)
	}
}

func TestRollingBackAcrossTheMergingOfAPairChangesNothing(t *testing.T) {
	straight, w := wt.New(t, wt.Earth(core.Soft)), wt.New(t, wt.Earth(core.Soft))
	stackBlocks(straight, 0.05)
	stackBlocks(w, 0.05)
	var before, after core.Checkpoint
	for tick := range 20 {
		w.OK(w.Save(&before))
		w.Run(3 * wt.Dt)
		w.OK(errors.Join(w.Save(&after), w.Restore(&before), w.Restore(&after), w.Step(wt.Dt), w.Restore(&before)))
		read, _, err := readBack(snapshotOf(straight), core.Attachments{})
		w.OK(err)
		w.OK(errors.Join(w.Step(wt.Dt), straight.Step(wt.Dt), read.Step(wt.Dt)))
		w.That(w.Hash() == straight.Hash() && read.Hash() == straight.Hash(), "they differ after tick %d", tick)
	}
	w.That(w.ContactsInUse() <= 12, "%d records were not merged", w.ContactsInUse())
}
