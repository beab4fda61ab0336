package server

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/coder/websocket"
)

const (
	yard = `{"version": 1, "gravity": [0, -10, 0],
		"shapes": {"ground": {"type": "plane"}, "hull": {"type": "box", "halfExtents": [0.9, 0.2, 2]}, "roof": {"type": "box", "halfExtents": [1, 0.1, 1]}},
		"bodies": [{"shape": "ground", "motion": "static"}, {"shape": "roof", "motion": "static", "position": [20, 1.4, 0]}]}`
	addWalker = `{"op": "addCharacter", "character": {"name": "walker", "position": [5, 0, 0], "radius": 0.3, "height": 1.8, "mass": 80}}`
	addHull   = `{"op": "addBody", "body": {"name": "car", "shape": "hull", "position": [0, 0.5, 0], "mass": 1200}}`
)

// addWheels is the edit that puts a body on four wheels, whose springs each give 0.1 m under a quarter of the hull.
func addWheels(chassis string) string {
	var wheels []string
	for _, mount := range []string{"0.8, 0, 1.3", "-0.8, 0, 1.3", "0.8, 0, -1.3", "-0.8, 0, -1.3"} {
		wheels = append(wheels, `{"mount": [`+mount+`], "radius": 0.3, "width": 0.2, "travel": 0.3, "stiffness": 30000, "damping": 3000, "drive": 0.25, "brake": 0.25}`)
	}
	return `{"op": "addVehicle", "vehicle": {"chassis": ` + chassis + `, "wheels": [` + strings.Join(wheels, ",") + `]}}`
}

type (
	readCharacter struct {
		ID, Name, Stance, Ground string
		Position, Velocity       [3]float64
		Rotation                 [4]float64
		Size                     [2]float64
		Contacts                 []struct{ Body string }
	}
	readVehicle struct {
		ID, Name string
		Controls map[string]float64
		Wheels   []struct {
			Ground       string
			Load, Length float64
		}
	}
	wireWheel struct {
		Chassis       wireHandle
		Position      [3]float32
		Rotation      [4]float32
		Radius, Width float32
	}
)

func TestACharacterIsAddedDrivenChangedAndRemoved(t *testing.T) {
	config := Config{Data: t.TempDir()}
	c := start(t, config)
	w := c.create(yard)
	ground := w.handle(0)
	c.refuse(w.post("edits"), batch(strings.Replace(addWalker, "radius", "radios", 1)), 400, "malformed", `the nearest known one is "radius"`)
	c.refuse(w.post("edits"), batch(addWalker, `{"op": "driveCharacter", "id": 0, "walk": [1, 0, 0], "jump": -1}`), 400, "malformed", "edits[1]: jump: ")
	c.refuse(w.post("edits"), batch(addHull, `{"op": "removeCharacter", "id": 0}`), 422, "stale", "is not a character")
	c.refuse(w.post("edits"), batch(addWalker, addWheels("0")), 422, "unsupported", "a character already")

	got := w.exchange(`"edits": [%s, {"op": "driveCharacter", "id": 0, "walk": [0, 0, 2], "facing": [1, 0, 0]}], "steps": 60, "characters": true`, addWalker)
	walker := got.Characters[0]
	if len(got.Characters) != 1 || walker.ID != got.Added.Bodies[0] || walker.Name != "walker" || walker.Stance != "onGround" || walker.Ground != ground || walker.Contacts[0].Body != ground {
		t.Fatalf("got %+v", walker)
	}
	c.near("the way that it has walked", walker.Position[2], 2, 0.05)
	c.near("its turn", walker.Rotation[1], math.Sqrt2/2, 1e-5)
	drive := func(keys string, steps int) *readCharacter {
		return w.exchange(`"edits": [{"op": "driveCharacter", "id": %q, %s}], "steps": %d, "characters": ["walker"]`, walker.ID, keys, steps).Characters[0]
	}
	c.near("the top of a jump", drive(`"walk": [0, 0, 0], "jump": 5`, 31).Position[1], 1.25, 0.06)

	want := w.status().Hash
	c.stop()
	if w.client = start(t, config); w.status().Hash != want {
		t.Error("it is elsewhere after a restart")
	}
	drive(`"size": [0.3, 1]`, 1)
	drive(`"position": [20, 0, 0]`, 5)
	c.near("its height under a roof", drive(`"size": [0.3, 1.8]`, 1).Size[1], 1, 0)
	c.near("its height in the open", drive(`"position": [9, 0, 0], "size": [0.3, 1.8]`, 1).Size[1], 1.8, 0)

	w.edit(fmt.Sprintf(`{"op": "updateCharacter", "id": %q, "character": {"name": "giant", "height": 3}}`, walker.ID))
	w.edit(fmt.Sprintf(`{"op": "updateBody", "id": %q, "body": {"user": 7}}`, walker.ID))
	if listed := w.contents().Characters; len(listed) != 1 || listed[0]["id"] != walker.ID || listed[0]["name"] != "giant" || listed[0]["height"] != 3.0 || listed[0]["mass"] != 80.0 {
		t.Errorf("the contents list %v", listed)
	}
	w.step(300)
	if got = w.exchange(`"steps": 1, "characters": "moved", "vehicles": ["giant"]`); len(got.Characters) != 0 || got.Vehicles[0] != nil {
		t.Errorf("at rest: %+v", got)
	}
	got = w.exchange(`"edits": [%s, {"op": "addCharacter", "character": {"body": 0, "position": [-5, 0, 0], "radius": 0.3, "height": 1.8}},
		{"op": "updateCharacter", "id": 0, "character": {"script": [{"seconds": 0.5, "walk": [0, 0, 2]}, {"seconds": 0.5, "walk": [2, 0, 0]}]}}],
		"steps": 60, "characters": ["car"]`, addHull)
	c.near("the first leg of a script", got.Characters[0].Position[2], 1, 0.05)
	c.near("the second", got.Characters[0].Position[0], -4, 0.05)
	w.edit(fmt.Sprintf(`{"op": "removeBody", "id": %q}`, got.Added.Bodies[0]), fmt.Sprintf(`{"op": "removeCharacter", "id": %q}`, walker.ID))
	if left := w.contents(); len(left.Characters) != 0 || len(left.Bodies) != 2 {
		t.Errorf("after their removal: %+v", left)
	}
}

func TestACharacterTakesAShapeByName(t *testing.T) {
	c := start(t, Config{})
	w := c.create(yard)
	c.refuse(w.post("edits"), batch(`{"op": "addCharacter", "character": {"shape": "ground"}}`), 400, "malformed", "is a plane")
	got := w.exchange(`"edits": [{"op": "addCharacter", "character": {"shape": "hull", "position": [15, 0, 0]}},
		{"op": "updateCharacter", "id": 0, "character": {"shape": "roof"}}, {"op": "updateCharacter", "id": 0, "character": {"walk": [0, 0, 1]}}],
		"steps": 60, "characters": true`)
	c.near("the way that it has walked", got.Characters[0].Position[2], 1, 0.05)
	if listed := w.contents().Characters[0]; listed["shape"] != "1" || listed["radius"] != nil { // the roof's
		t.Errorf("the contents list %v", listed)
	}
}

func TestAVehicleIsAddedDrivenStreamedAndRemoved(t *testing.T) {
	config := Config{Data: t.TempDir(), Limits: Limits{Joints: 6}}
	c := start(t, config)
	w := c.create(yard)
	c.refuse(w.post("edits"), batch(addWheels(`"1.1"`)), 400, "malformed", "has to be dynamic")
	c.refuse(w.post("edits"), batch(`{"op": "addVehicle", "vehicle": {"wheels": []}}`), 400, "malformed", `"chassis"`)
	c.refuse(w.post("edits"), batch(addHull, addWheels("0"), addWheels("0")), 422, "unsupported", "already")
	c.refuse(w.post("edits"), batch(addHull, addWheels("0"), addHull, addWheels("1")), 422, "joints", "8 wheels")
	c.refuse(w.post("edits"), batch(addHull, addWheels("0"), `{"op": "driveVehicle", "id": 0, "controls": {"break": 1}}`), 400, "malformed", `"brake"`)
	c.refuse(w.post("edits"), batch(addHull, `{"op": "driveVehicle", "id": 0, "controls": {}}`), 422, "stale", "not the chassis")

	got := w.exchange(`"edits": [%s, %s], "steps": 120, "vehicles": "moved"`, addHull, addWheels("0"))
	car := got.Vehicles[0]
	if len(got.Vehicles) != 1 || car.ID != got.Added.Bodies[0] || car.Name != "car" || len(car.Wheels) != 4 || car.Wheels[3].Ground != w.handle(0) {
		t.Fatalf("got %+v", car)
	}
	c.near("a wheel's load", car.Wheels[0].Load, 3000, 30)
	c.near("its strut", car.Wheels[0].Length, 0.2, 0.002)

	if got := ask[struct{ Vehicle readVehicle }](c, "GET "+w.path+"/bodies/car", ""); len(got.Vehicle.Wheels) != 4 {
		t.Errorf("the chassis alone has %+v", got)
	}
	commands, _ := w.dial("?frames=false", nil)
	must(0, commands.Write(t.Context(), websocket.MessageText, fmt.Appendf(nil,
		`{"edits": [{"op": "driveVehicle", "id": %q, "controls": {"drive": 2400}}], "steps": 60, "bodies": ["car"], "vehicles": true}`, car.ID)))
	must(0, json.Unmarshal(must(commands.read()), &got))
	_ = commands.CloseNow()
	c.near("its speed after a second", got.Bodies[0].LinearVelocity[2], 2, 0.06)
	frames, _ := w.dial("?with=wheels", nil)
	wheels := records[wireWheel](frames.next(), 7)
	_ = frames.CloseNow()
	if len(wheels) != 4 || wheels[0].Chassis.String() != car.ID || wheels[0].Radius != 0.3 || wheels[0].Width != 0.2 {
		t.Fatalf("the frame has the wheels %+v", wheels)
	}
	c.near("the height of a wheel", float64(wheels[0].Position[1]), 0.3, 0.005)
	c.near("its place", float64(wheels[0].Position[2]), got.Bodies[0].Position[2]+1.3, 0.01)

	c.stop()
	if w.client = start(t, config); w.status().Hash != got.Hash {
		t.Error("it is elsewhere after a restart")
	}
	if listed := w.contents().Vehicles; len(listed) != 1 || listed[0]["chassis"] != car.ID || fmt.Sprint(listed[0]["controls"]) != "map[drive:2400]" {
		t.Errorf("the contents list %v", listed)
	}
	w.step(1) // whose answer has to fit the description too
	w.exchange(`"edits": [{"op": "driveVehicle", "id": %q, "controls": {"brake": 9000}}], "steps": 400`, car.ID)
	got = w.exchange(`"edits": [{"op": "removeVehicle", "id": %q}], "steps": 60, "bodies": ["car"], "vehicles": true`, car.ID)
	if c.near("the height of the bare hull", got.Bodies[0].Position[1], 0.2, 0.01); len(got.Vehicles) != 0 {
		t.Errorf("after its removal: %+v", got.Vehicles)
	}
	w.edit(addWheels(fmt.Sprintf("%q", car.ID)), fmt.Sprintf(`{"op": "removeBody", "id": %q}`, car.ID), addHull, addWheels("0")) // within the limit
}

// One world is also sent each batch with a fault at its end, and is restarted. Neither may leave a trace.
func TestRefusedBatchesAndRestartsLeaveCharactersAndVehiclesAlone(t *testing.T) {
	config, r := Config{Data: t.TempDir()}, rand.New(rand.NewPCG(1, 2))
	w, twin := start(t, config).create(yard), start(t, Config{}).create(yard)
	ops := []string{
		addWalker, addHull + "," + addWheels("0"), addWheels(`"ID"`),
		`{"op": "driveCharacter", "id": "ID", "walk": [-3, 0, 0], "jump": 2}`, `{"op": "driveCharacter", "id": "ID", "size": [0.4, 1], "position": [2, 1, 0]}`,
		`{"op": "updateCharacter", "id": "ID", "character": {"strength": 900, "script": [{"seconds": 0.1, "walk": [1, 0, 0]}], "repeat": true}}`,
		`{"op": "driveVehicle", "id": "ID", "controls": {"drive": 5000}}`, `{"op": "updateBody", "id": "ID", "body": {"motion": "static", "linearVelocity": null}}`,
		`{"op": "removeCharacter", "id": "ID"}`, `{"op": "removeVehicle", "id": "ID"}`, `{"op": "removeBody", "id": "ID"}`,
	}
	known, rounds := []string{"9.9"}, 120
	if testing.Short() {
		rounds = 10
	}
	for round := range rounds {
		edit := strings.ReplaceAll(ops[r.IntN(len(ops))], "ID", known[len(known)-1-r.IntN(min(len(known), 3))])
		w.do(w.post("step"), `{"edits": [`+edit+`], "steps": 2, "bodies": [99]}`)
		request := `{"edits": [` + edit + `], "steps": 3, "bodies": "none", "characters": true, "vehicles": true}`
		var answers [2]readings
		for i, world := range []remote{w, twin} {
			status, text := world.do(world.post("step"), request)
			if must(0, json.Unmarshal(text, &answers[i])); status >= 500 {
				t.Fatalf("%s: %s", edit, text)
			}
		}
		if !reflect.DeepEqual(answers[0], answers[1]) {
			t.Fatalf("round %d, %s:\n%+v\n%+v", round, edit, answers[0], answers[1])
		}
		if known = append(known, answers[0].Added.Bodies...); round%40 == 9 {
			w.stop()
			w.client = start(t, config)
		}
	}
	if got, want := w.contents(), twin.contents(); !reflect.DeepEqual(got, want) {
		t.Errorf("the contents are %v, want %v", got, want)
	}
}
