package mcpsim

import (
	"crypto/rand"
	"encoding/json"
	"net/http"
	"sync"
)

// streams holds the open streams of all legacy endpoints by session id, since the Endpoint that is
// posted to need not be the value that opened the stream.
var streams sync.Map

type stream struct {
	answers chan []byte
	closed  <-chan struct{}
}

func (e Endpoint) serveLegacy(w http.ResponseWriter, r *http.Request, body []byte) {
	if r.Method == http.MethodGet {
		serveStream(w, r)
		return
	}
	var req request
	found, ok := streams.Load(r.URL.Query().Get("session"))
	if !ok || json.Unmarshal(body, &req) != nil {
		refuse(w, http.StatusBadRequest)
		return
	}
	if open := found.(stream); req.ID != nil {
		select {
		case open.answers <- e.answer(req).encode():
		case <-open.closed:
		}
	}
	w.WriteHeader(http.StatusAccepted)
}

func serveStream(w http.ResponseWriter, r *http.Request) {
	id, open := rand.Text(), stream{answers: make(chan []byte), closed: r.Context().Done()}
	streams.Store(id, open)
	defer streams.Delete(id)

	// An address that is only a query leads back here wherever the endpoint is mounted.
	query := r.URL.Query()
	query.Set("session", id)
	w.Header().Set("Content-Type", "text/event-stream")
	writeEvent(w, "endpoint", []byte("?"+query.Encode()))
	for http.NewResponseController(w).Flush() == nil {
		select {
		case answer := <-open.answers:
			writeEvent(w, "message", answer)
		case <-open.closed:
			return
		}
	}
}
