package viewer_test

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/skerry-physics/skerry/scene"
	"github.com/skerry-physics/skerry/server"
)

var patience = flag.Duration("patience", time.Minute, "how long to wait for the page to show something")

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A page is the viewer in headless Chromium, with a server of its own.
type page struct {
	*testing.T
	tab    context.Context
	server *server.Server
	token  string
	world  string
}

func findChromium(t *testing.T) string {
	if testing.Short() {
		t.Skip("the browser is left out of short runs")
	}
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	t.Skip("there is no chromium on the PATH, so the viewer is not tested")
	return ""
}

// openPage shows a scene, from a server under a prefix. An exception or a WebGL error in the page fails the test.
func openPage(t *testing.T, token, name string, shown *scene.Scene, width, height int64) *page {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(findChromium(t)),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // it does not start as root otherwise
		chromedp.Flag("use-angle", "swiftshader"), chromedp.Flag("enable-unsafe-swiftshader", true),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true), chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), // the page has to work offline
	)
	p := &page{T: t, server: must(server.New(server.Config{Token: token})), token: token}
	p.world = must(p.server.Add(name, shown))
	web := httptest.NewServer(http.StripPrefix("/physics", p.server))
	limited, giveUp := context.WithTimeout(context.Background(), 5*time.Minute)
	browser, closeBrowser := chromedp.NewExecAllocator(limited, options...)
	p.tab, _ = chromedp.NewContext(browser, chromedp.WithListener(p.complain))
	t.Cleanup(func() {
		_ = chromedp.Cancel(p.tab) // it may have died
		closeBrowser()
		giveUp()
		must(0, p.server.Close())
		web.Close()
	})
	p.run(chromedp.EmulateViewport(width, height), chromedp.Navigate(web.URL+"/physics/?world="+p.world))
	return p
}

func (p *page) complain(event any) {
	switch e := event.(type) {
	case *runtime.EventExceptionThrown:
		p.Errorf("the page threw: %s", must(json.Marshal(e.ExceptionDetails)))
	case *log.EventEntryAdded:
		if e.Entry.Source == log.EntrySourceSecurity || strings.Contains(e.Entry.Text, "INVALID_") {
			p.Errorf("the browser says: %s", e.Entry.Text)
		}
	}
}

func (p *page) run(actions ...chromedp.Action[chromedp.Void]) {
	p.Helper()
	if err := chromedp.Do(p.tab, actions...); err != nil {
		p.Fatal(err)
	}
}

// evaluate returns the value of an expression, or of its promise, as text.
func (p *page) evaluate(script string) string {
	p.Helper()
	text, err := chromedp.Run(p.tab, chromedp.Evaluate[string]("Promise.resolve("+script+").then(String)", chromedp.EvalAwaitPromise))
	if err != nil {
		p.Fatal(err)
	}
	return text
}

func (p *page) text(id string) string {
	return p.evaluate(fmt.Sprintf("document.getElementById(%q).textContent", id))
}

func (p *page) click(selector string) {
	p.evaluate(fmt.Sprintf("document.querySelector(%q).click()", selector))
}

func (p *page) waitUntil(what string, done func() bool) {
	p.Helper()
	for deadline := time.Now().Add(*patience); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			path := filepath.Join(p.ArtifactDir(), "page.png")
			must(0, os.WriteFile(path, must(chromedp.Run(p.tab, chromedp.CaptureScreenshot())), 0o600))
			p.Fatalf("gave up waiting until %s; the page's notice is %q, and -artifacts keeps its picture", what, p.text("notice"))
		}
	}
}

func (p *page) waitForText(id, want string) {
	p.Helper()
	p.waitUntil(id+" is "+want, func() bool { return p.text(id) == want })
}

func (p *page) mouse(kind input.DispatchMouseEventType, button input.MouseButton, at image.Point) {
	p.run(chromedp.MouseEvent(kind, float64(at.X), float64(at.Y), chromedp.ButtonType(button), chromedp.ClickCount(1)))
}

func (p *page) drag(button input.MouseButton, from, by image.Point) {
	p.mouse(chromedp.MousePressed, button, from)
	p.mouse(chromedp.MouseMoved, button, from.Add(by))
	p.mouse(chromedp.MouseReleased, button, from.Add(by))
}

// scroll gives the wheel a move along X too, since a zero would be left out of the message, which has to have both.
func (p *page) scroll(at image.Point, by float64) {
	p.run(chromedp.MouseEvent(chromedp.MouseWheel, float64(at.X), float64(at.Y), func(e *input.DispatchMouseEventParams) { e.DeltaX, e.DeltaY = 1, by }))
}

func (p *page) screenshot() image.Image {
	return must(png.Decode(bytes.NewReader(must(chromedp.Run(p.tab, chromedp.CaptureScreenshot())))))
}

// call asks the server directly about the page's first world.
func (p *page) call(method, path, body string, answer any) {
	p.Helper()
	request, response := httptest.NewRequest(method, "http://localhost/v1/worlds/"+p.world+path, strings.NewReader(body)), httptest.NewRecorder()
	request.Header.Set("Authorization", "Bearer "+p.token)
	if p.server.ServeHTTP(response, request); response.Code != http.StatusOK || json.Unmarshal(response.Body.Bytes(), answer) != nil {
		p.Fatalf("%s %s: %s", method, path, response.Body)
	}
}

func (p *page) step(steps int) {
	p.call("POST", "/step", fmt.Sprintf(`{"steps": %d}`, steps), new(any))
}
