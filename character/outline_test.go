package character_test

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/skerry-physics/skerry/character"
	"github.com/skerry-physics/skerry/core"
	wt "github.com/skerry-physics/skerry/internal/testing/worldtest"
	"github.com/skerry-physics/skerry/shape"
)

// margin is that of a shape which is 0.6 m thick.
const margin = 0.05 * 0.3

// horses are 0.6 m wide, 1.8 m high and 2 m long. The hull's origin is at its feet, and not under its middle.
func horses() map[string]*shape.Shape {
	var corners []vec
	for i := range 8 {
		corners = append(corners, vec{0.6*float64(i&1) - 0.3, 0.9 * float64(i&2), 0.4*float64(i&4) - 0.6})
	}
	return map[string]*shape.Shape{"box": wt.Box(0.3, 0.9, 1), "hull": must(shape.NewHull(corners))}
}

func shapedLevel(outline *shape.Shape, height float64) level {
	l := newLevel(core.Soft, height)
	def := must(l.hero.Def(l.World))
	def.Radius, def.Height, def.Shape = 0, 0, outline
	must(0, l.hero.SetDef(l.World, def))
	return l
}

func TestAShapeMeetsWallsAsItFaces(t *testing.T) {
	for name, horse := range horses() {
		l := shapedLevel(horse, 1)
		l.box(vec{1, 2, 20}, core.BodyDef{Motion: core.Static, Position: vec{3, 2, 0}})
		near(t, "a "+name+" side on", l.walk(vec{2, 0, 1}, 2).Position, vec{2 - 0.3 - margin, 0, 2}, 0.005)
		must(0, l.hero.Face(vec{1, 0, 0}))
		near(t, "a "+name+" that has turned", l.walk(vec{}, 0.1).Position, vec{2 - 1 - margin, 0, 2}, 0.005)
		must(0, l.hero.Face(vec{1, 0, 1}))
		corner := vec{2 - 1.3/math.Sqrt2 - margin, 0, 2}
		near(t, "a "+name+" corner on", l.walk(vec{1, 0, 0}, 1).Position, corner, 0.005)
		l.walk(vec{}, 1)
		near(t, "where it is drawn", must(l.hero.InterpolatedPose(l.World)).Position, corner, 0.005)
		low, _ := horse.Bounds()
		near(t, "its body", l.state(l.hero.Body()).Position, corner.Add(vec{0, margin - low.Y(), 0}), 0.005)
	}
}

func TestAShapeTakesStepsSlopesAndCrates(t *testing.T) {
	for name, horse := range horses() {
		for _, speed := range []float64{0.2, 8} {
			for height, want := range map[float64]vec{stepHeight - 0.005: {4, stepHeight - 0.005, 0}, stepHeight + 0.005: {1 - 0.3 - margin, 0, 0}} {
				l := shapedLevel(horse, 0)
				l.box(vec{5, height / 2, 5}, core.BodyDef{Motion: core.Static, Position: vec{6, height / 2, 0}})
				near(t, fmt.Sprint("a ", name, " at ", speed, " m/s against ", height), l.walk(vec{speed, 0, 0}, 4/speed).Position, want, 0.05)
			}
		}
		l := shapedLevel(horse, 0)
		must(l.AddBody(core.BodyDef{Shape: must(shape.NewPlane()), Motion: core.Static, Position: vec{1, 0, 0}, Rotation: mgl64.QuatRotate(0.5, vec{0, 0, 1})}))
		near(t, "a "+name+" on a slope", l.walk(vec{2, 0, 0}, 3).Position, vec{6, 5.3*math.Tan(0.5) + margin/math.Cos(0.5) - margin, 0}, 0.01)
		for mass, speed := range map[float64]float64{20: 1, 90: 0} {
			l := shapedLevel(horse, 0)
			crate := l.box(vec{0.6, 0.4, 0.6}, core.BodyDef{Mass: mass, Position: vec{1, 0.4, 0}})
			l.walk(vec{1, 0, 0}, 3)
			near(t, fmt.Sprint(mass, " kg before a ", name), l.state(crate).LinearVelocity, vec{speed, 0, 0}, 0.002)
		}
	}
}

func TestAShapeChangesOnlyWhereThereIsRoom(t *testing.T) {
	tall, low := wt.Box(0.3, 0.9, 0.3), wt.Box(0.3, 0.5, 0.3)
	l := shapedLevel(tall, 0)
	l.box(vec{1, 0.1, 2}, core.BodyDef{Motion: core.Static, Position: vec{2, 1.3, 0}})
	if !must(l.hero.Reshape(l.World, low)) {
		t.Error("it cannot crouch")
	}
	near(t, "crouched", l.walk(vec{1, 0, 0}, 2).Position, vec{2, 0, 0}, 0.005)
	if must(l.hero.Reshape(l.World, tall)) || must(l.hero.Resize(l.World, radius, 1.8)) || must(l.hero.Def(l.World)).Shape != low {
		t.Error("it has stood up under a table")
	}
	if l.walk(vec{1, 0, 0}, 2); !must(l.hero.Reshape(l.World, tall)) || !must(l.hero.Resize(l.World, radius, 1.8)) {
		t.Error("it cannot stand up in the open")
	}
}

func TestTwoOfAnyShapeInOnePlacePart(t *testing.T) {
	for _, def := range []character.Def{{Shape: wt.Box(0.3, 0.9, 0.4)}, {Shape: wt.Box(0.4, 0.3, 0.4)}, {Shape: wt.Ball(0.3)}, {Shape: horses()["hull"]}, {Radius: radius, Height: 1.8, Cylinder: true}} {
		w := wt.New(t, wt.Earth(core.Soft))
		w.Floor()
		a, b := must(character.New(w.World, def)), must(character.New(w.World, def))
		w.Run(1)
		here, there := a.State(), b.State()
		w.That(here.Position.Sub(there.Position).Len() > 0.55 && max(here.Position.Len(), there.Position.Len()) < 0.9, "two of %+v are at %.2f and %.2f", def, here.Position, there.Position)
	}
}

func TestAShapeGoesAlongToOtherWorlds(t *testing.T) {
	l := shapedLevel(horses()["hull"], 0)
	must(0, l.hero.Face(vec{1, 0, 0}))
	l.walk(vec{1, 0, 0}, 0.5)
	attach := core.Attachments{Actions: map[string]func() core.SavedAction{l.hero.ActionName(): func() core.SavedAction { return new(character.Character) }}}
	var file bytes.Buffer
	must(0, l.WriteSnapshot(&file, nil))
	read, _, err := core.ReadSnapshot(&file, core.Machine{Workers: 1}, attach)
	must(0, err)
	other := newLevel(core.Soft, 0)
	must(0, other.hero.Remove(other.World))
	must(other.Unpack(must(l.Pack([]core.BodyID{l.hero.Body()}))))
	for _, w := range []*core.World{l.World, read, other.World} {
		copied := level{w, character.In(w)[0]}
		copied.box(vec{1, 2, 2}, core.BodyDef{Motion: core.Static, Position: vec{3, 2, 0}})
		near(t, "at a wall", copied.walk(vec{1, 0, 0}, 1).Position, vec{2 - 1 - margin, 0, 0}, 0.005)
	}
	if l.Hash() != read.Hash() {
		t.Error("the snapshot went its own way")
	}
	if count := testing.AllocsPerRun(20, func() { l.walk(vec{1, 0, 1}, dt) }); count != 0 {
		t.Errorf("a tick makes %v allocations", count)
	}
}

func TestBadShapesAreNamed(t *testing.T) {
	l := newLevel(core.Soft, 0)
	saved := must(l.hero.AppendBinary(nil))
	for want, def := range map[string]character.Def{
		"takes no radius": {Shape: wt.Cube(), Radius: 1},
		"is empty":        {Shape: new(shape.Shape)},
		"is a plane":      {Shape: must(shape.NewPlane())},
		"is a compound":   {Shape: must(shape.NewCompound([]shape.Child{{Shape: wt.Cube()}}))},
		"its own Y axis":  {Shape: must(shape.NewHull([]vec{{1, 0, 0}, {2, 0, 0}, {1, 1, 0}, {1, 0, 1}}))},
	} {
		if err := l.hero.SetDef(l.World, def); !errors.Is(err, core.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := l.hero.Reshape(l.World, nil); !errors.Is(err, core.ErrInvalid) || !bytes.Equal(saved, must(l.hero.AppendBinary(nil))) {
		t.Errorf("no shape gave %v, or it has changed", err)
	}
}

func TestTurningInACorridorCrushesAShapeUntilItTurnsBack(t *testing.T) {
	l, slab := shapedLevel(horses()["box"], 0), slabs()["mesh"]
	l.jaw(slab, vec{-0.5, 1, 0}, vec{1, 0, 0})
	l.jaw(slab, vec{0.5, 1, 0}, vec{-1, 0, 0})
	for _, facing := range []vec{{1, 0, 1}, {1, 0, 0}} {
		must(0, l.hero.Face(facing))
		if state := l.walk(vec{}, 0.2); state.Crushed == 0 || state.Position.Len() > 0.5 {
			t.Errorf("facing %v, it is at %v and crushed by %v m", facing, state.Position, state.Crushed)
		}
		must(0, l.hero.Face(vec{0, 0, 1}))
		if state := l.walk(vec{}, 0.2); state.Crushed != 0 || state.Position.Len() > 0.5-0.3 {
			t.Errorf("turned back from %v, it is at %v and crushed by %v m", facing, state.Position, state.Crushed)
		}
	}
}
