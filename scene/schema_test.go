package scene

import (
	"bytes"
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

var update = flag.Bool("update", false, "rewrite "+schemaFile)

const schemaFile = "scene.schema.json"

func TestTheSchemaFileIsCurrent(t *testing.T) {
	want := must(Schema())
	if *update {
		if err := os.WriteFile(schemaFile, want, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if got := bytes.ReplaceAll(must(os.ReadFile(schemaFile)), []byte("\r"), nil); !bytes.Equal(got, want) {
		t.Error("run: go test ./scene -run Schema -update")
	}
}

func TestTheSchemaAgreesWithTheReader(t *testing.T) {
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource(schemaFile, generic(t, must(Schema()))); err != nil {
		t.Fatal(err)
	}
	schema := must(compiler.Compile(schemaFile))
	if err := schema.Validate(generic(t, everything())); err != nil {
		t.Error(err)
	}
	for _, bad := range malformed {
		if schema.Validate(generic(t, []byte(bad.text))) == nil {
			t.Errorf("the schema allows %s", bad.text)
		}
	}
}

func TestTheManualHasEveryKey(t *testing.T) {
	manual := string(must(os.ReadFile("../docs/scene-format.md")))
	var walk func(node any)
	walk = func(node any) {
		switch node := node.(type) {
		case []any:
			for _, item := range node {
				walk(item)
			}
		case schema:
			properties, _ := node["properties"].(schema)
			for key := range properties {
				if !strings.Contains(manual, "`"+key+"`") {
					t.Errorf("docs/scene-format.md lacks the key %s", key)
				}
			}
			for _, item := range node {
				walk(item)
			}
		}
	}
	walk(generic(t, must(Schema())))
	_, example, _ := strings.Cut(manual, "```json")
	example, _, _ = strings.Cut(example, "```")
	if _, err := Read(strings.NewReader(example)); err != nil {
		t.Errorf("its example: %v", err)
	}
}
