package main

import (
	"bytes"
	"encoding/binary"
	"encoding/csv"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/cespare/xxhash/v2"
)

type finalState struct {
	Step   int
	Hash   string
	Bodies []struct {
		Name     string
		Position [3]float64
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func put(t *testing.T, name string, data []byte) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func hashAfter(t *testing.T, args []string) string {
	t.Helper()
	return decode[finalState](t, succeed(t, append(args, "--json"))).Hash
}

func TestASavedRunGoesOnToTheSameHash(t *testing.T) {
	file := filepath.Join(t.TempDir(), "named like.json")
	succeed(t, line("run ragdolls --scale 0.02 --steps 40 --workers 2 --save", file))
	succeed(t, line("run --steps 10 --kernel portable", file, "--save", file))
	if got, want := hashAfter(t, line("run --steps 10 --workers 1", file)), hashAfter(t, line("run ragdolls --scale 0.02 --steps 60")); got != want {
		t.Errorf("three runs end at %s, and one at %s", got, want)
	}
	succeed(t, line("check", put(t, "scene.json", []byte(succeed(t, line("scene", file))))), "ok")
}

func TestDamagedAndForeignSnapshots(t *testing.T) {
	file := filepath.Join(t.TempDir(), "s")
	succeed(t, line("run hello --save", file))
	data := must(os.ReadFile(file))
	if status, _, stderr := skerry("run", put(t, "cut", data[:len(data)-1]), "--save", file); status != 1 || !strings.Contains(stderr, "cut off") {
		t.Errorf("a cut-off snapshot gives status %d: %s", status, stderr)
	}
	if !bytes.Equal(must(os.ReadFile(file)), data) || len(must(os.ReadDir(filepath.Dir(file)))) != 1 {
		t.Error("a failed run has changed the file to save to, or left another")
	}
	if status, _, stderr := skerry("run", "hello", "--save", filepath.Join(file, "below")); status != 1 || !strings.Contains(stderr, "saving") {
		t.Errorf("a path that cannot be written gives status %d: %s", status, stderr)
	}
	data[12]++
	binary.LittleEndian.PutUint64(data[len(data)-8:], xxhash.Sum64(data[:len(data)-8]))
	if status, _, stderr := skerry("run", put(t, "other", data)); status != 0 || !strings.Contains(stderr, "may differ") {
		t.Errorf("another simulation version gives status %d: %s", status, stderr)
	}
}

func TestRecordings(t *testing.T) {
	level := put(t, "level.json", []byte(`{"version": 1, "shapes": {"s": {"type": "sphere", "radius": 1}}, "bodies": [
		{"name": "=1+1", "shape": "s"}, {"name": "a,\"b\"", "shape": "s", "position": [5, 0, 0]}]}`))
	lines, table := level+".jsonl", level+".CSV"
	final := decode[finalState](t, succeed(t, line("run --steps 3 --json", level, "--record", lines)))
	steps := slices.Collect(strings.Lines(string(must(os.ReadFile(lines)))))
	if last := decode[finalState](t, steps[len(steps)-1]); len(steps) != 3 || last.Step != 3 || !slices.Equal(last.Bodies, final.Bodies) {
		t.Errorf("the recording is %s", steps)
	}
	succeed(t, line("run --steps 3", level, "--record", table))
	rows := must(csv.NewReader(bytes.NewReader(must(os.ReadFile(table)))).ReadAll())
	if len(rows) != 7 || rows[5][2] != "'=1+1" || rows[6][2] != `a,"b"` || must(strconv.ParseFloat(rows[6][4], 64)) != final.Bodies[1].Position[1] {
		t.Errorf("the recording is %q", rows)
	}
	if status, _, _ := skerry("run", level, "--record", level+".txt"); status != 2 {
		t.Errorf("an unknown extension gives status %d", status)
	}
}

func TestCheckAcceptsASnapshot(t *testing.T) {
	file := filepath.Join(t.TempDir(), "hello.snapshot")
	succeed(t, line("run hello --steps 1 --save", file))
	succeed(t, line("check", file), "ok, 2 bodies and 0 joints")
	data := must(os.ReadFile(file))
	if status, _, stderr := skerry("check", put(t, "cut", data[:len(data)-1])); status != 1 || !strings.Contains(stderr, "cut off") {
		t.Errorf("a cut-off snapshot gives status %d: %s", status, stderr)
	}
}
