// Package mcpsim simulates remote MCP servers, sound and faulty, for tests, the demo and benchmarks.
package mcpsim

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"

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

func writeEvent(w io.Writer, name string, data []byte) {
	_, _ = io.WriteString(w, "event: "+name+"\ndata: "+string(data)+"\n\n")
}
