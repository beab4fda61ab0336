package scene_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/skerry-physics/skerry/scene"
	"github.com/skerry-physics/skerry/shape"
)

func TestSingleItemsUseTheKeysOfFiles(t *testing.T) {
	for text, item := range map[string]any{
		`{"name":"bob","shape":"ball","position":[0.1,2,3],"friction":0}`: new(scene.Body),
		`{"type":"point","a":null,"b":4,"anchor":[0,5,0]}`:                new(scene.Joint),
	} {
		if err := json.Unmarshal([]byte(text), item); err != nil {
			t.Fatal(err)
		}
		if again, err := json.Marshal(item); err != nil || string(again) != text {
			t.Errorf("%s came back as %s, %v", text, again, err)
		}
	}
	body := scene.Body{Name: "kept"}
	err := body.UnmarshalJSON([]byte(`{"name":"lost","postion":[0,0,0]}`))
	if !errors.Is(err, scene.ErrInvalid) || !strings.Contains(err.Error(), `"position"`) || body.Name != "kept" {
		t.Errorf("a misspelt key gave %v, and the name %q", err, body.Name)
	}
}

func TestShapeByName(t *testing.T) {
	s := scene.New()
	s.AddShape("ball", scene.Shape{Def: shape.Def{Kind: shape.Sphere, Radius: 2}})
	if ball, err := s.Shape("ball"); err != nil || ball.Def().Radius != 2 {
		t.Errorf("got %v, %v", ball, err)
	}
	if _, err := s.Shape("bell"); !errors.Is(err, scene.ErrInvalid) || !strings.Contains(err.Error(), `"ball"`) {
		t.Errorf("an unknown name gave %v", err)
	}
}
