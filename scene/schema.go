package scene

import (
	"maps"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Schema returns the JSON Schema of scene files, for editors. It is made from the tables that the reader uses. It
// cannot see what needs several values together, such as an unknown shape or a flat hull.
func Schema() ([]byte, error) {
	root := maps.Clone(documentCodec.schema)
	root["$schema"] = "https://json-schema.org/draft/2020-12/schema"
	root["title"] = "Skerry scene"
	text, err := json.Marshal(root, json.Deterministic(true), jsontext.WithIndent("  "))
	return append(text, '\n'), err
}
