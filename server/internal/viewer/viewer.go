// Package viewer holds the page that draws a server's worlds. Its files are served as they are written.
package viewer

import (
	"cmp"
	"embed"
	"net/http"
	"path"
)

//go:embed static
var files embed.FS

// policy keeps the page to its own files and server, and out of other sites' frames.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

// The system's own table of types may be wrong, as on Windows, and a browser runs no module of the wrong type.
var types = map[string]string{".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}

// Serve answers with the file that the path value "file" names, or with the page if there is none.
func Serve(w http.ResponseWriter, r *http.Request) {
	name := cmp.Or(r.PathValue("file"), "index.html")
	content, err := files.ReadFile("static/" + name)
	if err != nil {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", types[path.Ext(name)]+"; charset=utf-8")
	w.Header().Set("Content-Security-Policy", policy)
	w.Header().Set("Cache-Control", "no-cache")
	_, _ = w.Write(content) // if the client has gone, there is nobody to tell
}
