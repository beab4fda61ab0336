package server

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skerry-physics/skerry/server/internal/host"
)

func TestATokenGuardsAllButHealthAndTheViewer(t *testing.T) {
	c := start(t, Config{Token: "open sesame"})
	known := c.with("Authorization", "Bearer open sesame")
	w := known.create(drop)
	fill := strings.NewReplacer("/v1/worlds/{id}", w.path, "{$}", "", "{profile}", "heap")
	for _, r := range append(c.server.api(), route{method: "GET", path: "/nothing"}, route{method: "PUT", path: "/v1/worlds"}) {
		for _, stranger := range []*client{c, c.with("Authorization", "Bearer open"), c.with("Authorization", "open sesame")} {
			stranger.refuse(r.method+" "+fill.Replace(r.path), "", 401, "unauthorized", "token")
		}
	}
	for _, path := range []string{"/healthz", "/", "/viewer/main.js"} {
		c.succeed("GET "+path, "")
	}
	known.with("Host", "physics.example").succeed("GET "+w.path, "")
	known.with("Origin", "https://other.example").refuse("GET "+w.path, "", 403, "forbidden", "Origin")
}

// The names here go only into headers: every request is sent to the test's own server.
func TestAWebPageCannotDriveALocalServer(t *testing.T) {
	c := start(t, Config{})
	for _, name := range []string{"other.example", "localhost.other.example:80", "127.0.0.1.other.example"} {
		c.with("Host", name).with("Origin", "http://"+name).refuse("POST /v1/worlds", drop, 403, "forbidden", "Host")
	}
	for _, origin := range []string{"https://other.example", "null", "http://127.0.0.1:1"} {
		c.with("Origin", origin).refuse("POST /v1/worlds", drop, 403, "forbidden", "Origin")
	}
	c.with("Sec-Fetch-Site", "cross-site").refuse("GET /debug/pprof/heap", "", 403, "forbidden", "another origin")
	for _, name := range []string{"localhost:8080", "[::1]:8080", "127.0.0.1"} {
		c.with("Host", name).with("Origin", "http://"+name).with("Sec-Fetch-Site", "same-origin").succeed("GET /v1/worlds", "")
	}

	// As if a program had embedded the handler behind a public listener.
	arrived := context.WithValue(t.Context(), http.LocalAddrContextKey, &net.TCPAddr{IP: net.IPv4(192, 0, 2, 1)})
	answer := httptest.NewRecorder()
	if c.server.ServeHTTP(answer, httptest.NewRequestWithContext(arrived, "GET", "http://localhost/v1/worlds", nil)); answer.Code != 403 {
		t.Errorf("off loopback and without a token, the status is %d", answer.Code)
	}
}

func TestAnUploadCannotNameFiles(t *testing.T) {
	path := filepath.Join(t.TempDir(), "good.obj")
	if err := os.WriteFile(path, []byte("v 0 0 0\nv 1 0 0\nv 0 0 1\nf 1 3 2\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	w := start(t, Config{}).create(drop)
	shapes := fmt.Sprintf(`"shapes": {"m": {"type": "mesh", "file": %q}}`, path)
	w.refuse("POST /v1/worlds", `{"version": 1, `+shapes+`}`, 400, "malformed", "file")
	w.refuse(w.post("edits"), `{"edits": [], `+shapes+`}`, 400, "malformed", "file")
}

// balls is a scene without gravity, of balls on the X axis that move towards the origin.
func balls(count int, spacing, closing float64) string {
	bodies := make([]string, count)
	for i := range bodies {
		x := spacing * float64(i)
		bodies[i] = fmt.Sprintf(`{"shape": "ball", "position": [%g, 0, 0], "linearVelocity": [%g, 0, 0], "neverSleep": true}`, x, -closing*x)
	}
	return `{"version": 1, "gravity": [0, 0, 0], ` + ballShape + `, "bodies": [` + strings.Join(bodies, ",") + `]}`
}

func TestLimits(t *testing.T) {
	c := start(t, Config{Limits: Limits{RequestBytes: 4000, Worlds: 2, Steps: 100, Rays: 1, Bodies: 20, Joints: 1, Contacts: 10, Geometry: 6}})
	if limits := ask[struct{ Limits map[string]int }](c, "GET /v1/about", "").Limits; limits["bodies"] != 20 || limits["streams"] != 1024 {
		t.Errorf("the stated limits are %v", limits)
	}
	c.refuse("POST /v1/worlds", drop+strings.Repeat(" ", 4000), 413, "requestSize", "4000 bytes")
	unknownLength := must(c.web.Client().Post(c.web.URL+"/v1/worlds", "", io.MultiReader(strings.NewReader(strings.Repeat(" ", 4001)))))
	if _ = unknownLength.Body.Close(); unknownLength.StatusCode != 413 {
		t.Errorf("a long body in chunks gets %d", unknownLength.StatusCode)
	}
	c.refuse("POST /v1/worlds", balls(21, 2, 0), 422, "bodies", "limit of 20")
	c.refuse("POST /v1/worlds", balls(20, 0, 0), 422, "contacts", "limit of 10")

	full := c.create(balls(20, 2, 0))
	full.refuse(full.post("edits"), batch(`{"op": "addBody", "body": {"shape": "ball"}}`), 422, "bodies", "limit of 20")
	w := c.create(drop)
	c.refuse("POST /v1/worlds", drop, 429, "worlds", "limit of 2")
	full.succeed("DELETE "+full.path, "")
	c.create(drop)

	w.refuse(w.post("step"), `{"steps": 101}`, 422, "steps", "limit of 100")
	w.refuse(w.post("step"), `{"steps": 1e30}`, 422, "steps", "limit of 100")
	ray := `{"from": [0, 0, 0], "to": [1, 0, 0]}`
	w.refuse(w.post("rays"), `{"rays": [`+ray+`,`+ray+`]}`, 422, "rays", "limit of 1")
	joint := fmt.Sprintf(`{"op": "addJoint", "joint": {"type": "point", "a": null, "b": %q, "anchor": [0, 0, 0]}}`, w.handle(1))
	w.refuse(w.post("edits"), batch(joint, joint), 422, "joints", "limit of 1")
	w.refuse(w.post("edits"), `{"shapes": {"h": {"type": "hull", "points": [[0,0,0], [1,0,0], [0,1,0], [0,0,1]]}},
		"edits": [{"op": "addBody", "body": {"shape": "h"}}]}`, 422, "geometry", "limit of 6")
	for range 10 { // shapes that are no longer used do not count
		w.edit(`{"op": "addBody", "body": {"shape": "ball"}}`, `{"op": "removeBody", "id": 0}`)
	}
	if status := w.status(); status.Bodies != 2 || status.Joints != 0 {
		t.Errorf("refused edits left %+v", status)
	}
}

func TestAWorldThatGrowsTooManyContactsStops(t *testing.T) {
	w := start(t, Config{Limits: Limits{Contacts: 5}}).create(balls(20, 1.5, 2))
	before := w.status()
	w.refuse(w.post("step"), `{"steps": 60}`, 422, "contacts", "limit of 5")
	if after := w.status(); after != before {
		t.Errorf("refused steps left %+v, want %+v", after, before)
	}
	w.succeed(w.post("run"), "")
	eventually(t, "it has stopped", func() bool { return !w.status().Running })
	if fault := w.status().Fault; !strings.Contains(fault, "limit of 5") {
		t.Errorf("the fault is %q", fault)
	}
}

func TestAHeavyWorldHoldsUpNoOther(t *testing.T) {
	c := start(t, Config{Limits: Limits{Steps: 1e7}})
	heavy, light := c.create(balls(3000, 1, 0)), c.create(drop)
	before := heavy.status()
	request, abandon := context.WithCancel(t.Context())
	defer abandon()
	go func() {
		steps := must(http.NewRequestWithContext(request, "POST", c.web.URL+heavy.path+"/step", strings.NewReader(`{"steps": 1e6}`)))
		if answer, err := c.web.Client().Do(steps); err == nil {
			_ = answer.Body.Close()
		}
	}()
	eventually(t, "the heavy world is at work", func() bool { return heavy.status().Tick > 0 })

	light.step(10)
	light.succeed(light.post("run"), "")
	eventually(t, "the light world has run", func() bool { return light.status().Tick > 20 })
	if list := ask[struct{ Worlds []host.Status }](c, "GET /v1/worlds", "").Worlds; list[0].Tick >= 1e6 {
		t.Error("the light world waited for the heavy one")
	}
	abandon()
	eventually(t, "the abandoned steps are undone", func() bool { return heavy.status().Tick == 0 })
	if heavy.status().Hash != before.Hash {
		t.Error("the abandoned steps changed the world")
	}
}
