package handshake

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"syscall"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/web"
)

// failure is why a request got no MCP result. It has an outcome or, if the fault may be ours, an outage.
type failure struct {
	outcome facts.Opening
	outage  facts.Cause
	// observed is made of our own words and of numbers, never of the server's text.
	observed string
	// unreached is set when no connection was made, so that no other kind of request would fare better.
	unreached bool
	// tooLarge is set when it is we who stopped, at a limit of size, requests or time.
	tooLarge  bool
	status    int
	mediaType string
	rpcError  *jsonrpc.Error
	challenge *facts.Challenge
}

// settles reports whether nothing more need be tried. That holds for success, which is a nil failure.
func (f *failure) settles() bool {
	return f == nil || f.outcome != facts.NotMCP && f.outcome != facts.Silent
}

func (f *failure) isOutage() bool { return f != nil && f.outage != "" }

// explain works out what lies behind an error, from what the wire saw.
func (s *session) explain(err error) *failure {
	if s.caller.Err() != nil {
		return &failure{outage: facts.Timeout}
	}
	last := s.wire.latest()
	cause := cmp.Or(context.Cause(s.wire.ctx), last.err)
	if rpcError, ok := errors.AsType[*jsonrpc.Error](err); ok && last.status/100 == 2 && cause == nil && !errors.Is(err, errRefused) {
		last.rpcError = rpcError
	}
	where, isDetour := errors.AsType[detour](cause)
	what, isBarrier := errors.AsType[barrier](last.err)
	switch {
	case isBarrier:
		return &failure{outcome: facts.Restricted, observed: fmt.Sprintf("%s %d %s", last.method, last.status, what)}
	case errors.Is(cause, web.ErrPrivate):
		return &failure{outcome: facts.Private}
	case isDetour:
		return &failure{outcome: facts.NotMCP, observed: fmt.Sprintf("%s %d %s", last.method, last.status, where)}
	case errors.Is(cause, web.ErrTooLarge), errors.Is(cause, errTooLong):
		return &failure{outcome: facts.NotMCP, observed: describe(last) + " without end", tooLarge: true}
	case errors.Is(cause, errOverdue):
		return &failure{outcome: facts.Silent, observed: "timeout", tooLarge: true}
	case cause == nil, last.status >= http.StatusMultipleChoices:
		return fromReply(last)
	case isOurs(cause):
		return &failure{outage: facts.Network}
	}
	return &failure{outcome: facts.Silent, observed: silence(cause, last.connected), unreached: !last.connected}
}

func fromReply(last exchange) *failure {
	f := &failure{outcome: facts.NotMCP, observed: describe(last), status: last.status, mediaType: last.mediaType, rpcError: last.rpcError}
	switch status := last.status; {
	case status == http.StatusTooManyRequests:
		return &failure{outage: facts.RateLimited}
	case status == http.StatusUnauthorized && strings.Join(last.challenge, "") != "":
		f.outcome, f.challenge = facts.NeedsSignIn, bearerChallenge(last.challenge)
	case status == http.StatusUnauthorized, status == http.StatusPaymentRequired, status == http.StatusForbidden:
		f.outcome = facts.Restricted
	case status == http.StatusRequestTimeout, status >= http.StatusInternalServerError:
		f.outcome = facts.Silent
	}
	return f
}

// namedTypes are the media types that evidence may name. Any other is the server's own text.
var namedTypes = []string{jsonType, streamType, "text/html", "text/plain", "text/xml", "application/xml"}

func describe(last exchange) string {
	text := fmt.Sprintf("%s %d", last.method, last.status)
	switch {
	case last.status/100 != 2:
		return text
	case last.rpcError != nil:
		return fmt.Sprintf("%s JSON-RPC error %d", text, last.rpcError.Code)
	case slices.Contains(namedTypes, last.mediaType):
		return text + " " + last.mediaType
	}
	return text
}

// peerErrors are the system errors that the other side causes. Any other, such as an unreachable
// network or too many open files, may be this machine's.
var peerErrors = []syscall.Errno{syscall.ECONNREFUSED, syscall.ECONNRESET, syscall.ECONNABORTED, syscall.EPIPE, syscall.ETIMEDOUT}

func isOurs(err error) bool {
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		return !lookup.IsNotFound
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return !slices.Contains(peerErrors, errno)
	}
	_, noRoots := errors.AsType[x509.SystemRootsError](err)
	return noRoots || errors.Is(err, errUnresolved)
}

func silence(err error, connected bool) string {
	_, unknownName := errors.AsType[*net.DNSError](err)
	_, badCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	netErr, isNetErr := errors.AsType[net.Error](err)
	switch {
	case unknownName:
		return "host not found"
	case errors.Is(err, errTimeout), isNetErr && netErr.Timeout():
		return "timeout"
	case errors.Is(err, syscall.ECONNREFUSED):
		return "connection refused"
	case badCertificate:
		return "TLS certificate not valid"
	case connected:
		return "connection broken"
	}
	return "no TLS connection"
}
