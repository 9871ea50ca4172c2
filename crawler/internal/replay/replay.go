// Package replay serves fixed replies on loopback, for the tests that hold each client against real recorded ones.
package replay

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/mcpassay/mcpassay/internal/sharedtest"
	"github.com/mcpassay/mcpassay/internal/web"
)

// Reply is one answer. A zero Status is 200.
type Reply struct {
	Status  int
	Headers map[string]string
	Body    json.RawMessage
}

// Text is a made-up reply.
func Text(status int, body string) Reply { return Reply{Status: status, Body: []byte(body)} }

// Sample is a real reply of the reference data: a bare body, or a recording with its status and headers.
func Sample(t testing.TB, name string) Reply {
	t.Helper()
	data := sharedtest.Read(t, "upstream/samples/"+name)
	var recording Reply
	if json.Unmarshal(data, &recording) == nil && recording.Status != 0 {
		return recording
	}
	return Reply{Body: data}
}

// Serve answers each escaped path with its replies in turn, the last for ever, and any other with 404.
// It returns the server's address and an unpaced layer.
func Serve(t testing.TB, routes map[string][]Reply) (string, *web.Layer) {
	t.Helper()
	var mu sync.Mutex
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		replies := routes[r.URL.EscapedPath()]
		if len(replies) == 0 {
			http.NotFound(w, r)
			return
		}
		if len(replies) > 1 {
			routes[r.URL.EscapedPath()] = replies[1:]
		}
		for name, value := range replies[0].Headers {
			w.Header().Set(name, value)
		}
		w.WriteHeader(max(replies[0].Status, http.StatusOK))
		_, _ = w.Write(replies[0].Body)
	}))
	t.Cleanup(server.Close)
	return server.URL, web.New(web.Options{RequestsPerSecond: 1e6, Backoff: time.Millisecond})
}
