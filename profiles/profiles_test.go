package profiles

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime/pprof"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/pprof/profile"
)

var sink uint64

//go:noinline
func burn() {
	for range 50_000_000 {
		sink = sink*6364136223846793005 + 1
	}
}

func sum(entries []Entry) (total time.Duration) {
	for _, e := range entries {
		total += e.Time
	}
	return total
}

func has(entries []Entry, suffix string) bool {
	return slices.ContainsFunc(entries, func(e Entry) bool { return strings.HasSuffix(e.Name, suffix) })
}

func TestCaptureAndRead(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	err := Capture(dir, Options{Heap: true, Mutex: true, Trace: true}, func() error {
		pprof.Do(context.Background(), pprof.Labels(StageLabel, "solve"), func(context.Context) { burn(); burn() })
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	s, err := ReadFile(filepath.Join(dir, CPUFile))
	if err != nil {
		t.Fatal(err)
	}
	if !has(s.Stages, "solve") || !has(s.Cumulative, ".burn") || sum(s.Stages) != s.Total || sum(s.Flat) != s.Total {
		t.Errorf("summary %+v", s)
	}
	for _, name := range []string{HeapFile, MutexFile} {
		data, err := os.ReadFile(filepath.Join(dir, name))
		if _, parseErr := profile.ParseData(data); err != nil || parseErr != nil {
			t.Errorf("%s: %v, %v", name, err, parseErr)
		}
		if _, err := Read(bytes.NewReader(data)); !errors.Is(err, ErrNotCPUProfile) {
			t.Errorf("%s read as a CPU profile: %v", name, err)
		}
	}
	if data, err := os.ReadFile(filepath.Join(dir, TraceFile)); err != nil || !bytes.HasPrefix(data, []byte("go 1.")) {
		t.Errorf("no execution trace: %v", err)
	}
}

func TestFailedCaptureKeepsEarlierFiles(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, CPUFile)
	if err := os.WriteFile(path, []byte("earlier"), 0o666); err != nil {
		t.Fatal(err)
	}
	failure := errors.New("failure")
	err := Capture(dir, Options{Trace: true}, func() error {
		if Capture(dir, Options{}, func() error { return nil }) == nil {
			t.Error("two captures ran at once")
		}
		return failure
	})
	data, _ := os.ReadFile(path)
	files, _ := os.ReadDir(dir)
	if !errors.Is(err, failure) || string(data) != "earlier" || len(files) != 1 {
		t.Errorf("error %v, %d files, CPU profile of %d bytes", err, len(files), len(data))
	}
}

func TestReadRefusesOtherFiles(t *testing.T) {
	if _, err := Read(strings.NewReader("hello")); !errors.Is(err, ErrNotCPUProfile) {
		t.Errorf("text: %v", err)
	}
	if _, err := ReadFile(filepath.Join(t.TempDir(), "absent")); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("absent file: %v", err)
	}
}

// summarise builds a profile of 10 ms samples, each written as its stage and then its stack, innermost first.
func summarise(t *testing.T, samples ...string) Summary {
	p := &profile.Profile{SampleType: []*profile.ValueType{{Type: "cpu", Unit: "nanoseconds"}}, DurationNanos: 1e9}
	for _, text := range samples {
		words := strings.Split(text, " ")
		sample := &profile.Sample{Value: []int64{1e7}}
		if words[0] != "" {
			sample.Label = map[string][]string{StageLabel: words[:1]}
		}
		for _, name := range words[1:] {
			function := &profile.Function{ID: uint64(len(p.Function) + 1), Name: name}
			location := &profile.Location{ID: function.ID, Line: []profile.Line{{Function: function}}}
			p.Function, p.Location = append(p.Function, function), append(p.Location, location)
			sample.Location = append(sample.Location, location)
		}
		p.Sample = append(p.Sample, sample)
	}
	var data bytes.Buffer
	if err := p.Write(&data); err != nil {
		t.Fatal(err)
	}
	s, err := Read(&data)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestSummaryText(t *testing.T) {
	var text strings.Builder
	err := summarise(t, "solve row step", "solve row step", "a\nb walk walk step", "").WriteText(&text, 2)
	want := `0.040 s of CPU time in 1.000 s

        ms   share  stage
        20   50.0%  solve
        10   25.0%  (none)
        10   25.0%  a\nb

        ms   share  function (flat)
        20   50.0%  row
        10   25.0%  (unknown)

        ms   share  function (cumulative)
        30   75.0%  step
        20   50.0%  row
`
	if err != nil || text.String() != want {
		t.Errorf("error %v, text:\n%s", err, &text)
	}
}

func TestComparisonText(t *testing.T) {
	var text strings.Builder
	err := Compare(summarise(t, "solve row", "solve row"), summarise(t, "sleep scan")).WriteText(&text, 1)
	want := ` before ms   after ms   change  stage
        20         10   -50.0%  total
        20          0  -100.0%  solve
         0         10      new  sleep

 before ms   after ms   change  function (flat)
        20          0  -100.0%  row

 before ms   after ms   change  function (cumulative)
        20          0  -100.0%  row
`
	if err != nil || text.String() != want {
		t.Errorf("error %v, text:\n%s", err, &text)
	}
}
