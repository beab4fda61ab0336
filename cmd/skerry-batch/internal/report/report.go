// Package report writes a batch's results, one line for each job, as JSON or CSV.
package report

import (
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/skerry-physics/skerry/cmd/skerry-batch/internal/plan"
)

// A Format lays out the results of one batch.
type Format interface {
	// Begin writes what comes before the first result.
	Begin(w io.Writer) error
	// Write writes one job's whole line.
	Write(w io.Writer, job int, outcome *plan.Outcome) error
}

// JSONLines returns the format with a JSON object on each line.
func JSONLines(p *plan.Plan) Format { return jsonLines{p} }

type jsonLines struct{ plan *plan.Plan }

func (jsonLines) Begin(io.Writer) error { return nil }

func (f jsonLines) Write(w io.Writer, job int, outcome *plan.Outcome) error {
	index, variation := f.plan.Locate(job)
	names := f.plan.Sweep.Names()
	parameters := []byte{'{'} // by hand, to keep the sweep's order
	for i, value := range f.plan.Sweep.Values(variation) {
		if i > 0 {
			parameters = append(parameters, ',')
		}
		parameters, _ = jsontext.AppendQuote(parameters, names[i]) // it came from JSON
		parameters = append(append(parameters, ':'), value...)
	}
	line, err := json.Marshal(struct {
		Job        int            `json:"job"`
		Scene      string         `json:"scene"`
		Parameters jsontext.Value `json:"parameters"`
		Steps      int            `json:"steps"`
		*plan.Outcome
	}{job, f.plan.Scenes[index].Name, append(parameters, '}'), f.plan.Scenes[index].Steps, outcome})
	if err == nil {
		_, err = w.Write(append(line, '\n'))
	}
	return err
}
