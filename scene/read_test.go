package scene

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/skerry-physics/skerry/shape"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func everything() []byte { return must(os.ReadFile("testdata/everything.json")) }

func written(t testing.TB, s *Scene) []byte {
	t.Helper()
	var out bytes.Buffer
	if err := s.Write(&out); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func generic(t *testing.T, text []byte) (value any) {
	t.Helper()
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		t.Fatal(err)
	}
	return value
}

func TestEveryKeySurvivesReadingAndWriting(t *testing.T) {
	got := written(t, must(Read(bytes.NewReader(everything()))))
	if !reflect.DeepEqual(generic(t, got), generic(t, everything())) {
		t.Errorf("the scene came back as\n%s", got)
	}
}

// A field that is added to a definition in core fails this until the format has a key for it.
func TestEveryFieldOfTheDefinitionsHasAKey(t *testing.T) {
	s := must(Read(bytes.NewReader(everything())))
	filled := map[string]bool{}
	var note func(v reflect.Value)
	note = func(v reflect.Value) {
		for field, value := range v.Fields() {
			name := v.Type().Name() + "." + field.Name
			filled[name] = filled[name] || !value.IsZero()
			if strings.HasSuffix(field.Type.Name(), "Settings") {
				note(value)
			}
		}
	}
	note(reflect.ValueOf(s.World))
	_ = s.bodies.each(func(b *Body, _ int) error { note(reflect.ValueOf(b.Def)); return nil })
	for i := range s.NumJoints() {
		note(reflect.ValueOf(itemOf(&s.joints, i).Def))
	}
	for _, v := range s.vehicles {
		for _, part := range []any{v.Def, v.Def.Wheels[0], v.Def.Wheels[1], v.Def.Gearbox, v.Controls} {
			note(reflect.ValueOf(part))
		}
	}
	for _, part := range []any{s.characters[0].Def, s.characters[2].Def, s.characters[0].Script[0], *s.vehicles[0].Def.Engine, s.vehicles[0].Def.Differentials[0], *s.vehicles[1].Def.Tracks, s.vehicles[1].Def.Script[0].Controls} {
		note(reflect.ValueOf(part))
	}
	for _, name := range strings.Fields("Def.Chassis WorldDef.Workers WorldDef.Pool WorldDef.Kernel WorldDef.BatchSize WorldDef.MaxContacts BodyDef.Shape JointDef.A JointDef.B JointDef.Custom") {
		filled[name] = true // set when the world is built
	}
	for name, ok := range filled {
		if !ok {
			t.Errorf("testdata/everything.json does not set %s", name)
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	clean := string(everything())
	encode := func(order unicode.Endianness) string {
		return must(unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(clean))
	}
	want := generic(t, everything())
	for name, text := range map[string]string{
		"byte-order mark": "\ufeff" + clean,
		"UTF-16LE":        encode(unicode.LittleEndian),
		"UTF-16BE":        encode(unicode.BigEndian),
		"CRLF":            strings.ReplaceAll(clean, "\n", "\r\n"),
		"comments":        "/* a scene */" + strings.ReplaceAll(clean, "\n", " // note\n"),
		"trailing commas": strings.NewReplacer("]", ",]", "}", ",}").Replace(clean),
		"sorted keys":     string(must(json.Marshal(want))), // bodies before shapes, and the type and version last
		"escaped keys":    strings.ReplaceAll(clean, `"shape"`, `"sh\u0061pe"`),
		"whole as float":  strings.Replace(clean, `"a": 1,`, `"a": 1.0,`, 1),
	} {
		s, err := Read(strings.NewReader(text))
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if !reflect.DeepEqual(generic(t, written(t, s)), want) {
			t.Errorf("%s gives another scene", name)
		}
	}
}

func withShapes(shapes string) string {
	return `{"version":1,"shapes":{"ball":{"type":"sphere","radius":1},` + shapes + `}}`
}

func withBody(keys string) string {
	return `{"version":1,"shapes":{"ball":{"type":"sphere","radius":1}},"bodies":[{"shape":"ball"},{` + keys + `}]}`
}

func withJoint(keys string) string {
	return strings.TrimSuffix(withBody(`"shape":"ball"`), "}") + `,"joints":[{"anchor":[0,0,0],` + keys + `}]}`
}

// tower returns compounds c1 to cN, each of which holds the one before it so many times.
func tower(levels, copies int, innermostFirst bool) string {
	shapes := `"c0":{"type":"sphere","radius":1}`
	for i := 1; i <= levels; i++ {
		children := strings.Repeat(fmt.Sprintf(`{"shape":"c%d"},`, i-1), copies)
		next := fmt.Sprintf(`"c%d":{"type":"compound","children":[%s]}`, i, children)
		if innermostFirst {
			shapes += "," + next
		} else {
			shapes = next + "," + shapes
		}
	}
	return withShapes(shapes)
}

type badScene struct{ text, message string }

// malformed are wrong in one value or key, which the schema can see too.
var malformed = []badScene{
	{`[]`, `[] is not an object`},
	{`{}`, `the key "version" is missing`},
	{`{"wind":[1,0,0],"version":2}`, `version: 2 is newer than 1`},
	{`{"version":1,"timeStep":0}`, `timeStep: 0 is out of range: it must be positive`},
	{`{"version":1,"timestep":1}`, `unknown key "timestep"; the nearest known one is "timeStep"`},
	{`{"version":1,"sleep":"no"}`, `sleep: "no" is not true or false`},
	{`{"version":1,"solver":{"substeps":2.5}}`, `solver.substeps: 2.5 is out of range`},
	{withBody(``), `bodies[1]: the key "shape" is missing`},
	{withBody(`"shape":"ball","postion":[0,0,0]`), `bodies[1]: unknown key "postion"; the nearest known one is "position"`},
	{withBody("\"shape\":\"ball\",\"position\":[1,\n2]"), `bodies[1].position: [1, 2] is not a list of 3 numbers: it has 2`},
	{withBody(`"shape":"ball","position":[1,2,3,4]`), `bodies[1].position: [1,2,3,4] is not a list of 3 numbers: it has 4`},
	{withBody(`"shape":"ball","position":[0,1e999,0]`), `bodies[1].position[1]: 1e999 is out of range`},
	{withBody(`"shape":"ball","mass":-2`), `bodies[1].mass: -2 is out of range: it must be positive`},
	{withBody(`"shape":"ball","mass":null`), `bodies[1].mass: null is not a number`},
	{withBody(`"shape":"ball","motion":"Static"`), `bodies[1].motion: unknown motion "Static"; the nearest known one is "static"`},
	{withShapes(`"my box":{"type":"box","halfExtents":[1,-1,1]}`), `shapes["my box"].halfExtents[1]: -1 is out of range`},
	{withShapes(`"s":{"type":"box","radius":1}`), `shapes.s: the key "radius" does not go with the type "box"`},
	{withShapes(`"s":{"type":"capsule","radius":1}`), `shapes.s: the key "halfHeight" is missing`},
	{withShapes(`"s":{"radius":1}`), `shapes.s: the key "type" is missing`},
	{withJoint(`"type":"hinge","a":0,"b":1`), `joints[0]: the key "axis" is missing`},
	{withJoint(`"type":"point","a":-1,"b":1`), `joints[0].a: -1 is out of range`},
}

var inconsistent = []badScene{
	{" \n", `the file is empty`},
	{"{\"version\":1,\n\"bodies\":[", `line 2: the file is cut off`},
	{"{\"version\":1,\n/*\n*/\n\"sleep\" true}", `line 4: invalid character`},
	{`{"version":1}{}`, `more text after the scene`},
	{"{\"version\":1,\"bodies\":[{\"name\":\"\xe9\"}]}", `line 1: invalid UTF-8`},
	{`{"version":1,"gravity":` + strings.Repeat("[", 1<<20), `exceeded max depth`},
	{withBody(`"shape":"ball","mass":1,"mass":2`), `bodies[1]: duplicate key "mass"`},
	{withBody(`"shape":"bal"`), `bodies[1].shape: unknown shape "bal"; the nearest known one is "ball"`},
	{withBody(`"shape":"ball","rotation":[0,0,0,0]`), `bodies[1].rotation: [0, 0, 0, 0] is not a rotation`},
	{withShapes(`"ball":{"type":"plane"}`), `shapes: duplicate key "ball"`},
	{withShapes(`"flat":{"type":"hull","points":[[0,0,0],[1,0,0],[0,1,0],[1,1,0]]}`), `shapes.flat: invalid shape`},
	{withShapes(`"m":{"type":"mesh","vertices":[[0,0,0]],"triangles":[[0,0,3]]}`), `shapes.m.triangles[0]: 3 is not the index of a vertex: there are 1`},
	{withShapes(`"m":{"type":"mesh","file":"a.obj"}`), `shapes.m.file: "a.obj": model files are not allowed here`},
	{withShapes(`"m":{"type":"hull","file":"a.obj","points":[[0,0,0]]}`), `shapes.m: both "file" and geometry`},
	{withShapes(`"c":{"type":"compound","children":[{"shape":"x"}]}`), `shapes.c.children[0].shape: unknown shape "x"`},
	{
		withShapes(`"a":{"type":"compound","children":[{"shape":"b"}]},"b":{"type":"compound","children":[{"shape":"a"}]}`),
		`shapes.b.children[0].shape: "a" is a compound that contains itself`,
	},
	{tower(shape.MaxNesting+1, 1, true), `nests compounds deeper than the limit of 32`},
	{tower(shape.MaxNesting+1, 1, false), `nests compounds deeper than the limit of 32`},
	{tower(30, 10, false), `compounds expand to more than the limit`},
	{withJoint(`"type":"point","a":0,"b":2`), `joints[0].b: 2 is not the index of a body: there are 2`},
	{withJoint(`"type":"point","a":1,"b":1`), `joints[0]: a and b are both body 1`},
	{withJoint(`"type":"hinge","a":0,"b":1,"axis":[0,0,0]`), `joints[0].axis: [0, 0, 0] is not a direction`},
	{withJoint(`"type":"hinge","a":0,"b":1,"axis":[0,0,1],"limits":[1,-1]`), `joints[0].limits: [1, -1] has its low end above`},
}

func checkFault(t *testing.T, err error, message string) {
	t.Helper()
	if !errors.Is(err, ErrInvalid) || !strings.Contains(err.Error(), message) || strings.Contains(err.Error(), "\n") {
		t.Errorf("got %v, want one line with %s", err, message)
	}
}

func TestFaultsNameThePlaceValueAndCause(t *testing.T) {
	for _, bad := range append(malformed, inconsistent...) {
		_, err := Read(strings.NewReader(bad.text))
		checkFault(t, err, bad.message)
	}
}

func TestTheDeepestNestingIsAllowed(t *testing.T) {
	for _, innermostFirst := range []bool{false, true} {
		if _, err := Read(strings.NewReader(tower(shape.MaxNesting, 1, innermostFirst))); err != nil {
			t.Error(err)
		}
	}
}

func TestEveryCutIsReported(t *testing.T) {
	text := bytes.TrimSpace(everything())
	for end := 1; end < len(text); end++ {
		if _, err := Read(bytes.NewReader(text[:end])); !errors.Is(err, ErrInvalid) || !strings.Contains(err.Error(), "cut off") {
			t.Fatalf("after %q: %v", text[max(0, end-30):end], err)
		}
	}
}

func TestAHugeFileIsRefusedUnread(t *testing.T) {
	path := filepath.Join(t.TempDir(), "huge.json")
	file := must(os.Create(path))
	if err := errors.Join(file.Truncate(maxFileSize+1), file.Close()); err != nil {
		t.Fatal(err)
	}
	_, err := ReadFile(path)
	checkFault(t, err, path+": the file is larger than the limit")
}

func FuzzRead(f *testing.F) {
	f.Add(everything())
	for _, bad := range append(malformed, inconsistent...) {
		f.Add([]byte(bad.text[:min(len(bad.text), 1000)]))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		s, err := Read(bytes.NewReader(text))
		if err != nil {
			checkFault(t, err, "")
			return
		}
		first := written(t, s)
		again, err := Read(bytes.NewReader(first))
		if err != nil {
			t.Fatalf("%v in\n%s", err, first)
		}
		if second := written(t, again); !reflect.DeepEqual(generic(t, first), generic(t, second)) {
			t.Fatalf("%s\nbecame\n%s", first, second)
		}
	})
}

func BenchmarkRead(b *testing.B) {
	const body = `{"shape":"ball","position":[12.345678901234567,0.5,-7.654321098765432],"rotation":[0,0.6123456789012345,0,0.7912345678901234]},`
	text := []byte(`{"version":1,"shapes":{"ball":{"type":"sphere","radius":1}},"bodies":[` + strings.Repeat(body, 50000) + `]}`)
	b.SetBytes(int64(len(text)))
	b.ReportAllocs()
	for b.Loop() {
		must(Read(bytes.NewReader(text)))
	}
}
