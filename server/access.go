package server

import (
	"crypto/sha256"
	"crypto/subtle"
	"encoding/base64"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"github.com/skerry-physics/skerry/server/internal/refusal"
)

// tokenProtocol starts the WebSocket subprotocol that carries the token, in unpadded base64url.
const tokenProtocol = "bearer."

func (s *Server) checkCaller(r *http.Request) error {
	if err := s.checkHost(r); err != nil {
		return err
	}
	if err := checkOrigin(r); err != nil {
		return err
	}
	if s.token != "" && !sameSecret(tokenOf(r), s.token) {
		return refusal.Unauthorized.Errorf(`this needs the server's token, as "Authorization: Bearer TOKEN"`)
	}
	return nil
}

// checkHost keeps a server without a token to this machine. A web page can make its own name resolve to 127.0.0.1, but
// its requests then still carry that name. With a token any name will do, since such a page does not know the token.
func (s *Server) checkHost(r *http.Request) error {
	if s.token != "" {
		return nil
	}
	if local, ok := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr); ok && !local.IP.IsLoopback() {
		return refusal.Forbidden.Errorf("a server without a token answers only on loopback")
	}
	name := (&url.URL{Host: r.Host}).Hostname()
	if address, err := netip.ParseAddr(name); err == nil && address.IsLoopback() || strings.EqualFold(name, "localhost") {
		return nil
	}
	return refusal.Forbidden.Errorf("the Host %.80q is neither localhost nor a loopback address, and the server has no token", r.Host)
}

// checkOrigin refuses what a browser sends on behalf of another site's page. Unlike [http.CrossOriginProtection] it
// covers GET, which here opens streams and takes profiles.
func checkOrigin(r *http.Request) error {
	if origin := r.Header.Get("Origin"); origin != "" {
		if page, err := url.Parse(origin); err != nil || !strings.EqualFold(page.Host, r.Host) {
			return refusal.Forbidden.Errorf("the Origin %.80q is not this server", origin)
		}
	}
	if site := r.Header.Get("Sec-Fetch-Site"); site != "" && site != "same-origin" && site != "none" {
		return refusal.Forbidden.Errorf("the request comes from a page of another origin")
	}
	return nil
}

func tokenOf(r *http.Request) string {
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return token
	}
	for protocol := range strings.SplitSeq(strings.Join(r.Header.Values("Sec-WebSocket-Protocol"), ","), ",") {
		if encoded, found := strings.CutPrefix(strings.TrimSpace(protocol), tokenProtocol); found {
			if token, err := base64.RawURLEncoding.DecodeString(encoded); err == nil {
				return string(token)
			}
		}
	}
	return ""
}

// sameSecret compares in a time that tells nothing of either text, not even its length.
func sameSecret(a, b string) bool {
	hashA, hashB := sha256.Sum256([]byte(a)), sha256.Sum256([]byte(b))
	return subtle.ConstantTimeCompare(hashA[:], hashB[:]) == 1
}
