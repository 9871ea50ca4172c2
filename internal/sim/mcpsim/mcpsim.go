// Package mcpsim simulates remote MCP servers, sound and faulty, for tests, the demo and benchmarks.
package mcpsim

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/mcpassay/mcpassay/evidence"
)

// Mode is how an endpoint behaves.
type Mode int

// The modes.
const (
	// Streamable is an open, stateless Streamable HTTP server that opens with initialize.
	Streamable Mode = iota
	// LegacySSE speaks only the HTTP+SSE transport of 2024-11-05.
	LegacySSE
	// DiscoverOnly speaks only 2026-07-28, which has no initialize.
	DiscoverOnly
	// SignIn answers 401 with a challenge.
	SignIn
	// Forbidden answers 403.
	Forbidden
	// WebPage answers POST with 405 and GET with HTML.
	WebPage
	// Broken answers 503.
	Broken
	// Hang says nothing until the client leaves.
	Hang
	// RateLimited answers 429.
	RateLimited
	// StuckCursor answers every tools/list with all its tools and the same cursor.
	StuckCursor
	// Challenge answers 429 with the mark of a host's browser challenge.
	Challenge
	// AccessProxy redirects to a sign-in page on another host.
	AccessProxy
	// Marketing redirects to a page that is no sign-in, and serves it.
	Marketing
	// Sticky sets a cookie at the opening, and answers 404 to any later request without it.
	Sticky
	// EndlessPages answers every tools/list with all its tools and a new cursor.
	EndlessPages
	// Drip opens, and then answers tools/list with a space now and then until the client leaves.
	Drip
)

const maxRequestBytes = 1 << 20

// Endpoint serves at any path. It holds no state, so a new one can be made for each request.
type Endpoint struct {
	Tools        []evidence.Tool
	Instructions string
	Mode         Mode
}

func (e Endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// Until the body is read, net/http does not notice that the client has left.
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequestBytes))
	if err != nil {
		refuse(w, http.StatusBadRequest)
		return
	}
	switch e.Mode {
	case SignIn:
		w.Header().Set("WWW-Authenticate", `Bearer resource_metadata="https://`+r.Host+`/.well-known/oauth-protected-resource"`)
		refuse(w, http.StatusUnauthorized)
	case Forbidden:
		refuse(w, http.StatusForbidden)
	case Broken:
		refuse(w, http.StatusServiceUnavailable)
	case RateLimited:
		refuse(w, http.StatusTooManyRequests)
	case Challenge:
		w.Header().Set("X-Vercel-Mitigated", "challenge")
		refuse(w, http.StatusTooManyRequests)
	case AccessProxy:
		http.Redirect(w, r, "https://team.access.example/cdn-cgi/access/login/"+r.Host+"?kid=1", http.StatusFound)
	case Marketing:
		if r.URL.Query().Has("utm_source") {
			servePage(w, r)
			return
		}
		http.Redirect(w, r, "?utm_source=mcp", http.StatusFound)
	case Hang:
		<-r.Context().Done()
	case WebPage:
		servePage(w, r)
	case LegacySSE:
		e.serveLegacy(w, r, body)
	default:
		e.serveStreamable(w, r, body)
	}
}

func refuse(w http.ResponseWriter, status int) { http.Error(w, http.StatusText(status), status) }

func servePage(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodGet {
		refuse(w, http.StatusMethodNotAllowed)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_, _ = io.WriteString(w, "<!doctype html><title>Welcome</title><h1>Tools for every team</h1>\n")
}

func (e Endpoint) serveStreamable(w http.ResponseWriter, r *http.Request, body []byte) {
	var req request
	switch accept := r.Header.Get("Accept"); {
	case r.Method != http.MethodPost:
		refuse(w, http.StatusMethodNotAllowed)
	case !strings.Contains(accept, "application/json") || !strings.Contains(accept, "text/event-stream"):
		refuse(w, http.StatusNotAcceptable)
	case json.Unmarshal(body, &req) != nil:
		refuse(w, http.StatusBadRequest)
	case e.Mode == Sticky && !stick(w, r, req):
		refuse(w, http.StatusNotFound)
	case e.Mode == Drip && req.Method == "tools/list":
		drip(w, r)
	case req.ID == nil:
		w.WriteHeader(http.StatusAccepted)
	case e.Mode == DiscoverOnly:
		status, answer := e.answerStateless(req, r.Header)
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_, _ = w.Write(answer.encode())
	default:
		w.Header().Set("Content-Type", "text/event-stream")
		writeEvent(w, "message", e.answer(req).encode())
	}
}

// stick reports whether a request reaches the backend that holds its session.
func stick(w http.ResponseWriter, r *http.Request, req request) bool {
	_, err := r.Cookie("backend")
	if req.Method != "initialize" {
		return err == nil
	}
	http.SetCookie(w, &http.Cookie{Name: "backend", Value: "7", Path: "/", Secure: true, HttpOnly: true})
	return true
}

func drip(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	for http.NewResponseController(w).Flush() == nil {
		select {
		case <-time.After(20 * time.Millisecond):
			_, _ = io.WriteString(w, " ")
		case <-r.Context().Done():
			return
		}
	}
}

func writeEvent(w io.Writer, name string, data []byte) {
	_, _ = io.WriteString(w, "event: "+name+"\ndata: "+string(data)+"\n\n")
}
