package bench

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"github.com/skerry-physics/skerry/scene"
)

// saveTemporarily writes a scene to a new file, for the caller to remove.
func saveTemporarily(s *scene.Scene) (string, error) {
	file, err := os.CreateTemp("", "skerry-*.json")
	if err != nil {
		return "", err
	}
	if err := errors.Join(s.Write(file), file.Close()); err != nil {
		return "", errors.Join(err, os.Remove(file.Name()))
	}
	return file.Name(), nil
}

func timePeer(c Case, runner, file string, workers int) (Timing, error) {
	command := exec.Command(runner, "run", file, "--steps", strconv.Itoa(c.Steps), "--workers", strconv.Itoa(workers), "--json")
	var complaint bytes.Buffer
	command.Stderr = &complaint
	printed, err := command.Output()
	if err != nil {
		if line, _, _ := strings.Cut(strings.TrimSpace(complaint.String()), "\n"); line != "" {
			err = fmt.Errorf("%w: %.200q", err, line)
		}
		return Timing{}, fmt.Errorf("peer %s: %w", runner, err)
	}
	var result struct {
		StepMs []float64 `json:"stepMs"`
	}
	if err := json.Unmarshal(printed, &result); err != nil {
		return Timing{}, fmt.Errorf("peer %s: its output is not a result: %w", runner, err)
	}
	if len(result.StepMs) != c.Steps {
		return Timing{}, fmt.Errorf("peer %s: it timed %d steps, not %d", runner, len(result.StepMs), c.Steps)
	}
	var t Timing
	for _, ms := range result.StepMs[untimed(c.Steps, c.WarmUp):] {
		t.Steps = append(t.Steps, time.Duration(ms*float64(time.Millisecond)))
	}
	return t, nil
}
