package core_test

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"sync"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/skerry-physics/skerry/core"
	wt "github.com/skerry-physics/skerry/internal/testing/worldtest"
	"github.com/skerry-physics/skerry/shape"
)

func sleepingStack(w *wt.World) (floor core.BodyID, stack []core.BodyID) {
	floor, stack = w.Floor(), w.Stack(0, 3)
	w.Run(2)
	if !w.Of(stack[2]).Asleep {
		w.Fatal("the stack does not fall asleep")
	}
	return floor, stack
}

func TestASleepingStackFallsWhenItsSupportGoes(t *testing.T) {
	edit := func(change func(*core.BodyDef)) func(*wt.World, core.BodyID) {
		return func(w *wt.World, id core.BodyID) { w.Edit(id, change) }
	}
	for name, take := range map[string]func(w *wt.World, id core.BodyID){
		"removed":  func(w *wt.World, id core.BodyID) { w.OK(w.RemoveBody(id)) },
		"disabled": func(w *wt.World, id core.BodyID) { w.OK(w.SetEnabled(id, false)) },
		"moved":    func(w *wt.World, id core.BodyID) { w.OK(w.SetPose(id, core.Pose{Position: mgl64.Vec3{0, -50, 0}})) },
		"lowered": func(w *wt.World, id core.BodyID) {
			w.OK(w.SetPose(id, core.Pose{Position: w.Of(id).Position.Sub(mgl64.Vec3{0, 1, 0})}))
		},
		"pair filter": func(w *wt.World, id core.BodyID) {
			w.SetPairFilter(func(a, b core.BodyID) bool { return a != id && b != id })
		},
		"contact callback": func(w *wt.World, id core.BodyID) {
			w.SetContactCallback(func(c core.Contact, r core.ContactResponse) core.ContactResponse {
				r.Drop = c.A.Body == id || c.B.Body == id
				return r
			})
		},
		"masked":  edit(func(def *core.BodyDef) { def.Filter = &core.Filter{} }),
		"sensor":  edit(func(def *core.BodyDef) { def.Sensor = true }),
		"shrunk":  edit(func(def *core.BodyDef) { def.Shape = wt.Box(0.5, 0.05, 0.5) }),
		"updated": edit(func(def *core.BodyDef) { def.Position[0] += 500 }),
	} {
		t.Run(name, func(t *testing.T) {
			for _, fromUnder := range []bool{true, false} {
				wt.OnEarth(t, func(w *wt.World) {
					w.OK(w.SetEvents(core.EventSettings{Enabled: true}))
					support, stack := sleepingStack(w)
					if !fromUnder {
						support = stack[1]
					}
					take(w, support)
					w.Run(1)
					w.That(w.Of(stack[2]).Position[1] < 2.2 || name == "lowered" && !fromUnder, "the top box is still at %v", w.Of(stack[2]).Position)
					w.OK(w.CheckInvariants())
				})
			}
		})
	}
}

func TestSleepersRiseWhenGravityIsReversed(t *testing.T) {
	wt.OnEarth(t, func(w *wt.World) {
		_, stack := sleepingStack(w)
		w.OK(w.SetGravity(mgl64.Vec3{0, wt.G, 0}))
		w.Run(1)
		for _, id := range stack {
			w.Near("speed", w.Of(id).LinearVelocity[1], wt.G, 0.1)
		}
	})
}

func TestIslandsSleepAndWakeAsAWhole(t *testing.T) {
	wt.OnEarth(t, func(w *wt.World) {
		other, restless := w.Stack(5, 2), w.Stack(10, 2)
		w.Edit(restless[1], func(def *core.BodyDef) { def.NeverSleep = true })
		_, stack := sleepingStack(w)
		w.That(slices.Equal(slices.Collect(w.Moved()), restless), "only the restless island should have moved")
		w.OK(w.Wake(stack[2]))
		w.That(!w.Of(stack[0]).Asleep && w.Of(other[0]).Asleep, "just one island should wake")
		w.OK(w.SetSleep(core.SleepSettings{Time: 2}))
		w.Run(1.9)
		w.That(!w.Of(stack[0]).Asleep, "it slept early")
		w.Run(0.2)
		w.That(w.Of(stack[0]).Asleep, "it slept late")
		w.OK(w.SetSleep(core.SleepSettings{Disabled: true}))
		w.Run(3)
		w.Near("awake bodies", float64(w.Stats().AwakeBodies), 7, 0)
	})
}

func TestTerrainStreamsUnderSleepers(t *testing.T) {
	wt.OnEarth(t, func(w *wt.World) {
		floor, stack := sleepingStack(w)
		before := w.Of(stack[2])
		w.OK(w.UnloadBody(floor))
		w.Run(1)
		w.Floor()
		w.Run(1)
		w.That(w.Of(stack[2]) == before, "streaming disturbed the stack")
		w.OK(w.Wake(stack[2]))
		w.Run(1)
		w.NearVec("the top box", w.Of(stack[2]).Position, before.Position, 5e-3)
	})
}

func TestBodiesAddedAsleepWakeWhenHit(t *testing.T) {
	wt.OnEarth(t, func(w *wt.World) {
		w.Floor()
		var ids []core.BodyID
		for _, y := range []float64{0.5, 1.5, 2.5, 20} {
			ids = append(ids, w.Add(core.BodyDef{Shape: wt.Cube(), Position: mgl64.Vec3{0, y, 0}, Asleep: true, LinearVelocity: mgl64.Vec3{1, 0, 0}}))
		}
		before := w.Hash()
		w.Run(0.5)
		w.That(w.Hash() == before && w.Stats().AwakeBodies == 0, "sleepers changed")
		w.Add(core.BodyDef{Shape: wt.Ball(0.2), Position: mgl64.Vec3{0, 3.5, 0}})
		w.Run(0.4)
		w.That(!w.Of(ids[0]).Asleep && w.Of(ids[3]).Asleep, "the whole stack should wake, and nothing else")
		w.NearVec("the top box", w.Of(ids[2]).Position, mgl64.Vec3{0, 2.5, 0}, 5e-3)
	})
}

func TestADisabledBodyKeepsItsState(t *testing.T) {
	wt.OnEarth(t, func(w *wt.World) {
		w.Floor()
		id := w.Add(core.BodyDef{Shape: wt.Cube(), Position: mgl64.Vec3{0, 2, 0}, LinearVelocity: mgl64.Vec3{1, 0, 0}, Disabled: true, Mass: 1})
		ball := w.Add(core.BodyDef{Shape: wt.Ball(0.5), Position: mgl64.Vec3{0, 4, 0}})
		before := w.Of(id)
		w.Run(2, func() { w.OK(w.ApplyForce(id, mgl64.Vec3{1e20, 0, 0})) })
		w.Run(wt.Dt)
		w.That(w.Of(id) == before, "it became %+v", w.Of(id))
		w.Near("the ball that fell through it", w.Of(ball).Position[1], 0.5, 2e-3)
		w.OK(w.SetEnabled(id, true))
		w.Run(0.1)
		w.NearVec("velocity", w.Of(id).LinearVelocity, mgl64.Vec3{1, -1, 0}, 1e-4)
	})
}

func TestShapeAndMotionCanChange(t *testing.T) {
	wt.OnEarth(t, func(w *wt.World) {
		_, stack := sleepingStack(w)
		height := func(what string, want float64) {
			w.Run(2)
			w.Near("the top box "+what, w.Of(stack[2]).Position[1], want, 0.01)
			w.OK(w.CheckInvariants())
		}
		w.Edit(stack[0], func(def *core.BodyDef) { def.Motion, def.LinearVelocity = core.Kinematic, mgl64.Vec3{0, 0.5, 0} })
		height("on a lift", 3.5)
		w.Edit(stack[0], func(def *core.BodyDef) { def.Motion = core.Static })
		height("on a static box", 3.5)
		w.Edit(stack[0], func(def *core.BodyDef) { def.Shape = wt.Must(shape.NewPlane()) })
		height("on a plane", 3)
		w.Edit(stack[0], func(def *core.BodyDef) {
			def.Shape, def.Motion = wt.Box(1, 1.25, 1), core.Dynamic
			def.Position[1] = 1.25
		})
		w.OK(errors.Join(w.SetPose(stack[1], core.Pose{Position: mgl64.Vec3{0, 3, 0}}), w.SetPose(stack[2], core.Pose{Position: mgl64.Vec3{0, 4, 0}})))
		height("on a tall box", 4)
	})
}

func TestADefinitionReadsBack(t *testing.T) {
	w := wt.New(t, core.WorldDef{})
	def := core.BodyDef{
		Shape: wt.Cube(), Position: mgl64.Vec3{1e6 + 0.1, 0.3, -7}, Rotation: mgl64.QuatIdent(), LinearVelocity: mgl64.Vec3{1, 2, 3}, AngularVelocity: mgl64.Vec3{4, 5, 6},
		Mass: 2, MassProperties: &core.MassProperties{Moments: mgl64.Vec3{1, 2, 4}, Axes: mgl64.QuatIdent()}, Friction: new(0.0), Restitution: 0.25,
		RollingFriction: 0.5, SpinningFriction: 0.125, ContactHertz: 8, ContactDampingRatio: 2, LinearDamping: 1, AngularDamping: 3,
		GravityScale: new(-2.0), LinearFactor: &mgl64.Vec3{1, 0, 2}, AngularFactor: &mgl64.Vec3{4, 0, 1}, Filter: &core.Filter{Group: 2, Mask: 5},
		Sensor: true, CCD: true, NeverSleep: true, Disabled: true, User: 42,
	}
	id := w.Add(def)
	for range 2 {
		got := wt.Must(w.Body(id))
		w.That(reflect.DeepEqual(got, def), "got %+v", got)
		w.OK(w.UpdateBody(id, got))
	}
}

func TestTheFirstRollingFrictionMayArriveBetweenSteps(t *testing.T) {
	wt.OnEarth(t, func(w *wt.World) {
		_, stack := sleepingStack(w)
		w.Add(core.BodyDef{Shape: wt.Ball(1), Position: mgl64.Vec3{9, 1, 0}, RollingFriction: 0.1})
		w.OK(w.SetPose(stack[2], w.Of(stack[2]).Pose))
		w.Run(1)
		w.NearVec("the top box", w.Of(stack[2]).Position, mgl64.Vec3{0, 2.5, 0}, 0.01)
	})
}

func TestAHandleStaysStale(t *testing.T) {
	w, def := wt.New(t, core.WorldDef{}), core.BodyDef{Shape: wt.Cube()}
	old := w.Add(def)
	for id, i := old, 0; i < 70_000; i++ {
		w.OK(w.RemoveBody(id))
		if id = w.Add(def); w.HasBody(old) || uint32(id.Uint64()) != uint32(old.Uint64()) {
			t.Fatalf("%v followed %v", id, old)
		}
	}
	for _, id := range []core.BodyID{old, {}, core.BodyIDFromUint64(math.MaxUint64)} {
		w.That(errors.Is(w.RemoveBody(id), core.ErrStale), "%v is not stale", id)
	}
}

func TestDebugDrawShowsIslandsBoundsContactsAndJoints(t *testing.T) {
	w := wt.New(t, wt.Earth(core.Soft))
	floor, left, right := w.Floor(), w.Stack(0, 2), w.Stack(5, 2)
	bob := w.Add(core.BodyDef{Shape: wt.Ball(0.5), Position: mgl64.Vec3{0, 9, 0}, LinearVelocity: mgl64.Vec3{1, 0, 0}})
	flying := w.Add(core.BodyDef{Shape: wt.Ball(0.5), Position: mgl64.Vec3{20, 9, 0}})
	joint := wt.Must(w.AddJoint(core.JointDef{B: bob, Anchor: mgl64.Vec3{0, 10, 0}}))
	w.Run(0.2)
	islands := map[core.BodyID]core.BodyID{floor: {}, left[0]: left[0], left[1]: left[0], right[0]: right[0], right[1]: right[0], bob: bob, flying: flying}
	drawn := 0
	w.DebugDraw(core.DebugDrawer{
		Body: func(b core.DebugBody) {
			drawn++
			w.That(b.Island == islands[b.ID] && b.Pose == w.Of(b.ID).Pose, "got %+v", b)
			w.That((b.Worker == core.NoWorker) == (b.ID == floor || b.ID == flying), "body %v has worker %d", b.ID, b.Worker)
			w.That(b.Low[1] < b.Position[1]-0.5 && b.High[1] > b.Position[1]+0.5, "body %v is outside its box", b.ID)
		},
		Contact: func(core.Contact) { drawn += 10 },
		Joint: func(j core.DebugJoint) {
			drawn += 100
			w.That(j.ID == joint && j.A == core.BodyID{} && j.B == bob, "got %+v", j)
			w.NearVec("anchor A", j.FrameA.Position, mgl64.Vec3{0, 10, 0}, 0)
			w.NearVec("anchor B", j.FrameB.Position, mgl64.Vec3{0, 10, 0}, 0.01)
		},
	})
	w.That(drawn == 147, "joints, contacts and bodies drawn: %d", drawn)
}

func TestDebugDrawShowsAJointToTheWorldFarFromTheOrigin(t *testing.T) {
	w, anchor := wt.New(t, wt.Earth(core.Soft)), mgl64.Vec3{50_000.25, 10, 0}
	bob := w.Add(core.BodyDef{Shape: wt.Ball(0.5), Position: mgl64.Vec3{50_000.25, 9, 0}})
	wt.Must(w.AddJoint(core.JointDef{B: bob, Anchor: anchor}))
	var drawn core.DebugJoint
	w.DebugDraw(core.DebugDrawer{Joint: func(j core.DebugJoint) { drawn = j }})
	w.NearVec("anchor A", drawn.FrameA.Position, anchor, 1e-6)
	w.NearVec("anchor B", drawn.FrameB.Position, anchor, 1e-6)
}

// The race detector is the sharper judge here.
func TestManyGoroutinesReadContactsAfterAnEdit(t *testing.T) {
	w := wt.New(t, wt.Earth(core.Soft))
	w.Floor()
	stack := w.Stack(0, 3)
	w.Run(0.1)
	for round := range 20 {
		w.Stack(float64(5+2*round), 50)
		var readers sync.WaitGroup
		for range 4 {
			readers.Go(func() {
				contacts, err := w.ContactsOf(stack[1], nil)
				w.That(err == nil && len(contacts) == 2, "the middle cube has %d contacts, and the error %v", len(contacts), err)
			})
		}
		readers.Wait()
	}
}

func TestAStageThatDoesNotExist(t *testing.T) {
	if stage := core.Stage(200); stage.String() != "core.Stage(200)" || (core.Stats{}).Time(stage) != 0 {
		t.Errorf("it is called %v", stage)
	}
}

func BenchmarkAddAndRemove(b *testing.B) {
	for _, count := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			w, cube, ids := wt.New(b, wt.Earth(core.Soft)), wt.Cube(), make([]core.BodyID, count)
			w.Add(core.BodyDef{Shape: wt.Must(shape.NewPlane()), Motion: core.Static})
			for b.Loop() {
				for i := range ids {
					ids[i] = w.Add(core.BodyDef{Shape: cube, Position: mgl64.Vec3{float64(i % 300 * 2), 0.5, float64(i / 300 * 2)}})
				}
				w.Run(wt.Dt)
				for _, id := range ids {
					w.OK(w.RemoveBody(id))
				}
				w.Run(wt.Dt)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*count), "ns/body")
		})
	}
}

// A thin rod is pushed out slowly, and has no speed meanwhile.
func TestABodyDoesNotSleepWhileItIsPushedOut(t *testing.T) {
	wt.OnEarth(t, func(w *wt.World) {
		w.Floor()
		id := w.Add(core.BodyDef{Shape: wt.Box(0.01, 1, 0.01), Position: mgl64.Vec3{0, 0.6, 0}, AngularFactor: &mgl64.Vec3{}})
		w.Run(4)
		w.Near("its height", w.Of(id).Position[1], 1, 0.001)
		w.That(w.Of(id).Asleep, "it is awake")
	})
}

func TestABallThatIsWedgedForGoodFallsAsleep(t *testing.T) {
	w := wt.New(t, wt.Earth(core.Soft))
	for _, x := range []float64{-1, 1} {
		w.Add(core.BodyDef{Shape: wt.Box(0.5, 4, 4), Position: mgl64.Vec3{0.8 * x, 0, 0}, Motion: core.Static})
	}
	id := w.Add(core.BodyDef{Shape: wt.Ball(0.5)})
	w.Run(10)
	w.That(w.Of(id).Asleep, "it is awake, at %v m/s", w.Of(id).LinearVelocity)
}
