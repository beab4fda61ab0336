package profiles

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/google/pprof/profile"
)

const (
	// StageLabel is the key of the pprof label that names a sample's stage.
	StageLabel = "stage"

	// NoStage is the stage of samples without that label, such as the collector's and those of waiting workers.
	NoStage = "(none)"

	unknownFunction = "(unknown)"
)

// ErrNotCPUProfile reports data that is not a pprof profile, or is one of something other than CPU time.
var ErrNotCPUProfile = errors.New("not a CPU profile")

// A Summary says where the CPU time of a profile went.
type Summary struct {
	Elapsed    time.Duration // on the clock
	Total      time.Duration // of CPU time, over all threads
	Stages     []Entry       // adds up to Total
	Flat       []Entry       // each function's own time; adds up to Total
	Cumulative []Entry       // each function's time with that of all it calls
}

// An Entry is the CPU time of one stage or function. Lists of them are sorted longest first, then by name.
type Entry struct {
	Name string
	Time time.Duration
}

// ReadFile summarises the CPU profile in a file.
func ReadFile(path string) (summary Summary, err error) {
	file, err := os.Open(path)
	if err != nil {
		return Summary{}, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	if summary, err = Read(file); err != nil {
		return Summary{}, fmt.Errorf("%s: %w", path, err)
	}
	return summary, nil
}

// Read summarises a CPU profile in pprof's format.
func Read(r io.Reader) (Summary, error) {
	p, err := profile.Parse(r)
	if err != nil {
		return Summary{}, fmt.Errorf("%w: %w", ErrNotCPUProfile, err)
	}
	column := slices.IndexFunc(p.SampleType, func(t *profile.ValueType) bool {
		return t.Type == "cpu" && t.Unit == "nanoseconds"
	})
	if column < 0 {
		return Summary{}, fmt.Errorf("%w: its samples hold no CPU time", ErrNotCPUProfile)
	}
	summary := Summary{Elapsed: time.Duration(p.DurationNanos)}
	stages, flat, cumulative := tally{}, tally{}, tally{}
	for _, sample := range p.Sample {
		t := time.Duration(sample.Value[column])
		summary.Total += t
		stage := NoStage
		if labels := sample.Label[StageLabel]; len(labels) > 0 {
			stage = labels[0]
		}
		stages[stage] += t
		stack := functionsOf(sample)
		flat[stack[0]] += t
		slices.Sort(stack)
		for _, name := range slices.Compact(stack) { // a recursive function counts once
			cumulative[name] += t
		}
	}
	summary.Stages, summary.Flat, summary.Cumulative = stages.entries(), flat.entries(), cumulative.entries()
	return summary, nil
}

// functionsOf returns a sample's stack, innermost first and with inlined calls. It is never empty.
func functionsOf(sample *profile.Sample) []string {
	var stack []string
	for _, location := range sample.Location {
		if len(location.Line) == 0 {
			stack = append(stack, unknownFunction)
		}
		for _, line := range location.Line {
			stack = append(stack, cmp.Or(line.Function.Name, unknownFunction))
		}
	}
	if len(stack) == 0 {
		return []string{unknownFunction}
	}
	return stack
}

type tally map[string]time.Duration

func (t tally) entries() []Entry {
	entries := make([]Entry, 0, len(t))
	for name, spent := range t {
		entries = append(entries, Entry{name, spent})
	}
	slices.SortFunc(entries, func(a, b Entry) int {
		return cmp.Or(cmp.Compare(b.Time, a.Time), cmp.Compare(a.Name, b.Name))
	})
	return entries
}
