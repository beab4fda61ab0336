package scene_test

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	wt "github.com/skerry-physics/skerry/internal/testing/worldtest"
	"github.com/skerry-physics/skerry/scene"
	"github.com/skerry-physics/skerry/scene/outcome"
)

func withCharacters(list string) (*scene.Scene, error) {
	return scene.Read(strings.NewReader(`{"version": 1, "shapes": {"floor": {"type": "plane"}}, "bodies": [{"shape": "floor", "motion": "static"}], "characters": [` + list + `]}`))
}

func TestACharacterFollowsItsScriptIntoTheResult(t *testing.T) {
	s := wt.Must(withCharacters(`{"name": "guard", "radius": 0.3, "height": 1.8, "repeat": true,
		"script": [{"seconds": 1, "walk": [2, 0, 0]}, {"seconds": 0.5, "walk": [0, 0, 1], "jump": 2}]}`))
	in := wt.Must(s.Build(scene.Options{Workers: 1}))
	w := &wt.World{World: in.World, TB: t}
	w.Run(3.5)
	var text bytes.Buffer
	var result struct {
		Bodies     []struct{ Name string }
		Characters []struct {
			Body, Ground       int
			Position, Velocity mgl64.Vec3
			Stance             string
		}
	}
	w.OK(outcome.Write(&text, in, nil))
	w.OK(json.Unmarshal(text.Bytes(), &result))
	got := result.Characters[0]
	w.That(result.Bodies[got.Body].Name == "guard" && got.Ground == 0 && got.Stance == "onGround", "the result is %s", &text)
	w.NearVec("its feet", got.Position, mgl64.Vec3{5, 0, 1}, 0.002)
	w.NearVec("its velocity", got.Velocity, mgl64.Vec3{2, 0, 0}, 0.002)
}

func TestACharacterKeepsItsShapeThroughAFile(t *testing.T) {
	s := wt.Must(scene.Read(strings.NewReader(`{"version": 1, "shapes": {"crate": {"type": "box", "halfExtents": [1, 2, 3]}}, "characters": [{"shape": "crate"}]}`)))
	var text bytes.Buffer
	if err := wt.Must(wt.Must(s.Build(scene.Options{Workers: 1})).Scene()).Write(&text); err != nil {
		t.Fatal(err)
	}
	in := wt.Must(wt.Must(scene.Read(&text)).Build(scene.Options{Workers: 1}))
	if got := wt.Must(in.Characters()[0].Def(in.World)).Shape.Def().HalfExtents; got != (mgl64.Vec3{1, 2, 3}) {
		t.Errorf("its half extents are %v", got)
	}
}

func TestBadCharactersAreNamed(t *testing.T) {
	const sized = `"radius": 0.3, "height": 1.8`
	for list, want := range map[string]string{
		`{"radius": 1, "height": 1}`: "characters[0]: invalid value: the height is 1",
		`{"radius": 1}`:              `the key "height" is missing`,
		`{"shape": "flor"}`:          `characters[0].shape: unknown shape "flor"`,
		`{"shape": "floor"}`:         "characters[0]: invalid value: the character's shape is a plane",
		`{` + sized + `, "walk": [1, 0, 0], "script": [{"seconds": 1}]}`: "not both",
		`{` + sized + `, "script": [{"seconds": 1, "jump": 1e9}]}`:       "characters[0].script: leg 0",
		`{` + sized + `, "body": 1}`:                                     "characters[0].body: 1 is not the index of a body",
		`{` + sized + `, "body": 0}, {` + sized + `, "body": 0}`:         "characters[1].body: 0 is already",
	} {
		if _, err := withCharacters(list); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", list, err, want)
		}
	}
}
