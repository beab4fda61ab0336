package server

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"net/http"
	"runtime/pprof"
	"runtime/trace"
	"strconv"
	"time"

	"github.com/skerry-physics/skerry/server/internal/refusal"
)

// These stand in for net/http/pprof, whose import would put profiles on the embedding program's http.DefaultServeMux,
// with no token in front of them.

const maxProfileSeconds = 300

func listProfiles(w http.ResponseWriter, _ *http.Request) error {
	list := []byte("profile?seconds=30\ntrace?seconds=1\n")
	for _, p := range pprof.Profiles() {
		list = fmt.Appendf(list, "%s\n", p.Name())
	}
	return send(w, "text/plain; charset=utf-8", list)
}

func takeProfile(w http.ResponseWriter, r *http.Request) error {
	name := r.PathValue("profile")
	switch name {
	case "profile":
		return record(w, r, "30", pprof.StartCPUProfile, pprof.StopCPUProfile)
	case "trace":
		return record(w, r, "1", trace.Start, trace.Stop)
	}
	p := pprof.Lookup(name)
	if p == nil {
		return refusal.NotFound.Errorf("there is no profile %.40q", name)
	}
	debug, err := strconv.Atoi(cmp.Or(r.URL.Query().Get("debug"), "0"))
	if err != nil {
		return refusal.Malformed.Errorf(`"debug" has to be a whole number`)
	}
	var file bytes.Buffer
	if err := p.WriteTo(&file, debug); err != nil {
		return err
	}
	if debug != 0 {
		return send(w, "text/plain; charset=utf-8", file.Bytes())
	}
	return send(w, "application/octet-stream", file.Bytes())
}

func record(w http.ResponseWriter, r *http.Request, usualSeconds string, start func(io.Writer) error, stop func()) error {
	seconds, err := strconv.ParseFloat(cmp.Or(r.URL.Query().Get("seconds"), usualSeconds), 64)
	if err != nil || !(seconds > 0 && seconds <= maxProfileSeconds) {
		return refusal.Malformed.Errorf(`"seconds" has to be a positive number up to %d`, maxProfileSeconds)
	}
	w.Header().Set("Content-Type", "application/octet-stream")
	if err := start(w); err != nil {
		return refusal.Busy.Errorf("%w", err)
	}
	defer stop()
	select {
	case <-time.After(time.Duration(seconds * float64(time.Second))):
	case <-r.Context().Done():
	}
	return nil
}
