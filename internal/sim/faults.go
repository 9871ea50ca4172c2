package sim

import (
	"bytes"
	"io"
	"net/http"
	"slices"
	"time"

	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/web"
)

// Fault is a way in which a whole service misbehaves.
type Fault string

// The faults.
const (
	Healthy     Fault = ""
	TooMany     Fault = "429"
	ServerError Fault = "500"
	Garbage     Fault = "garbage"
	// EmptyObject is garbage that is valid JSON.
	EmptyObject Fault = "empty-object"
	Endless     Fault = "endless"
	Silence     Fault = "silence"
	// ProxyPage is a 404 with a web page, from something that stands between us and the service.
	ProxyPage Fault = "proxy-page"
)

// RevokedToken is a token that GitHub rejects.
const RevokedToken = "revoked-token"

// Request is a request that a service received.
type Request struct {
	Service            facts.Service
	Method, Host, Path string
	HasToken           bool
}

// SetFault makes a service misbehave until it is set Healthy.
func (s *Services) SetFault(service facts.Service, fault Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults[service] = fault
}

// SetLatency delays every reply.
func (s *Services) SetLatency(latency time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.latency = latency
}

// TakeRequests returns the requests received since it was last called.
func (s *Services) TakeRequests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	taken := slices.Clip(s.requests)
	s.requests = nil
	return taken
}

// admit notes a request and plays any fault. It reports whether the service should answer.
func (s *Services) admit(service facts.Service, w http.ResponseWriter, r *http.Request) bool {
	s.mu.Lock()
	s.requests = append(s.requests, Request{service, r.Method, r.Host, r.URL.Path, r.Header.Get("Authorization") != ""})
	fault, latency := s.faults[service], s.latency
	s.mu.Unlock()
	if web.Sleep(r.Context(), latency) != nil {
		return false
	}
	switch fault {
	case Healthy:
		return true
	case TooMany:
		http.Error(w, "<html>slow down</html>", http.StatusTooManyRequests)
	case ServerError:
		http.Error(w, "something broke", http.StatusInternalServerError)
	case Garbage:
		_, _ = io.WriteString(w, "<html>\x00\xff not what was asked for")
	case ProxyPage:
		w.WriteHeader(http.StatusNotFound)
		_, _ = io.WriteString(w, "<!DOCTYPE html><title>Not found</title>This address is not on the proxy's list.")
	case EmptyObject:
		reply(w, http.StatusOK, object{})
	case Endless:
		for block := bytes.Repeat([]byte(" "), 1<<16); r.Method != http.MethodHead; {
			if _, err := w.Write(block); err != nil {
				break
			}
		}
	case Silence:
		// The server notices that the client has left only once the body is read.
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	}
	return false
}
