package scene

import (
	"bytes"
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	_ "github.com/skerry-physics/skerry/internal/testing/seeded"

	"github.com/skerry-physics/skerry/core"
	"github.com/skerry-physics/skerry/shape"
)

func ballScene() *Scene {
	s := New()
	s.AddShape("ball", Shape{Def: shape.Def{Kind: shape.Sphere, Radius: 1}})
	return s
}

func TestBodiesComeBackExactly(t *testing.T) {
	number := rapid.Float64Range(-1e6, 1e6)
	vector := rapid.Custom(func(t *rapid.T) vec3 { return vec3(rapid.SliceOfN(number, 3, 3).Draw(t, "v")) })
	body := rapid.Custom(func(t *rapid.T) Body {
		return Body{Name: rapid.String().Draw(t, "name"), Shape: "ball", Def: core.BodyDef{
			Position:        vector.Draw(t, "position"),
			AngularVelocity: rapid.OneOf(vector, rapid.Just(vec3{})).Draw(t, "spin"),
			Friction:        rapid.Ptr(rapid.Float64Range(0, 2), true).Draw(t, "friction"),
			User:            rapid.Uint64().Draw(t, "user"),
		}}
	})
	rapid.Check(t, func(r *rapid.T) {
		want, s := rapid.SliceOfN(body, 1, 300).Draw(r, "bodies"), ballScene()
		for _, b := range want {
			s.AddBody(b)
		}
		var got []Body
		err := must(Read(bytes.NewReader(written(t, s)))).bodies.each(func(b *Body, _ int) error {
			b.Shape = "ball"
			got = append(got, *b)
			return nil
		})
		if err != nil || !reflect.DeepEqual(got, want) {
			r.Fatalf("got %v, %v", got, err)
		}
	})
}

func TestBuildReportsWhatWasAddedWrongly(t *testing.T) {
	for message, spoil := range map[string]func(*Scene){
		`timeStep: 0`:                           func(s *Scene) { s.TimeStep = 0 },
		`bodies[0].shape: unknown shape`:        func(s *Scene) { s.AddBody(Body{Shape: "box"}) },
		`bodies[0].mass: "NaN" is not a number`: func(s *Scene) { s.AddBody(Body{Shape: "ball", Def: core.BodyDef{Mass: math.NaN()}}) },
		`joints[0].a: 0 is not the index`:       func(s *Scene) { s.AddJoint(Joint{B: NoBody}) },
		`shapes.box: invalid shape`:             func(s *Scene) { s.AddShape("box", Shape{Def: shape.Def{Kind: shape.Box}}) },
	} {
		s := ballScene()
		spoil(s)
		_, err := s.Build(Options{Workers: 1})
		checkFault(t, err, message)
	}
}

func TestBuildPlacesBodiesAndAppliesOptions(t *testing.T) {
	in := must(must(ReadFile("testdata/everything.json")).Build(Options{Workers: 3, Kernel: core.Portable}))
	defer in.World.Close()
	if in.World.Workers() != 3 || in.World.Kernel() != core.Portable || in.TimeStep != 0.01 {
		t.Errorf("%d workers, kernel %v, step %v", in.World.Workers(), in.World.Kernel(), in.TimeStep)
	}
	if len(in.Bodies) != 10 || len(in.Joints) != 13 || in.Names[0] != `étage "0"` {
		t.Errorf("%d bodies, %d joints, names %v", len(in.Bodies), len(in.Joints), in.Names)
	}
	if at := must(in.World.State(in.Bodies[2])).Position; at.Sub(vec3{5, 3, 0}).Len() > 1e-6 {
		t.Errorf("body 2 is at %v", at)
	}
}

func ExampleRead() {
	_, err := Read(strings.NewReader(`{"version": 1, "bodies": [{"shape": "ball", "mas": 2}]}`))
	fmt.Println(err)
	// Output: bodies[0]: unknown key "mas"; the nearest known one is "mass"
}
