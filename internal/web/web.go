// Package web is the one HTTP layer: timeouts, retries, pacing, size caps, the User-Agent and the address guard.
package web

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/mcpassay/mcpassay/internal/version"
)

const (
	serviceRate  = 10 // requests a second
	endpointRate = 2
	pingAfter    = 5 * time.Second
)

// Options configure a [Layer]. The zero value is the production default.
type Options struct {
	// Contact is the address that the User-Agent gives for more information.
	Contact      string
	AllowPrivate bool
	// RequestsPerSecond, when not 0, replaces the default pace of every service and endpoint domain.
	RequestsPerSecond float64

	// Dial and Roots replace the network and the system's certificates with simulated ones.
	Dial  func(ctx context.Context, network, address string) (net.Conn, error)
	Roots *x509.CertPool
	// Timeout is the time that an endpoint has to answer, 10 seconds by default. A service has four times as long.
	Timeout time.Duration
	// Backoff is the pause before the first retry, half a second by default.
	Backoff time.Duration
}

// Layer holds the connections that all clients share.
type Layer struct {
	options   Options
	userAgent string
	// open reaches the addresses that the operator configured, and guarded those that strangers name.
	open, guarded *http.Transport
	queues        sync.Map // of *queue by service
}

// New returns a layer.
func New(o Options) *Layer {
	o.Timeout = cmp.Or(o.Timeout, 10*time.Second)
	o.Backoff = cmp.Or(o.Backoff, 500*time.Millisecond)
	l := &Layer{options: o, userAgent: "mcpassay/" + version.String()}
	if o.Contact != "" {
		l.userAgent += " (+" + o.Contact + ")"
	}
	l.open = l.transport(&net.Dialer{})
	// A proxy would resolve names out of the guard's sight, so only configured addresses use one.
	if o.Dial == nil {
		l.open.Proxy = http.ProxyFromEnvironment
	}
	l.guarded = l.transport(&net.Dialer{Control: guard(o.AllowPrivate)})
	return l
}

func (l *Layer) transport(dialer *net.Dialer) *http.Transport {
	dialer.Timeout = l.options.Timeout
	t := &http.Transport{
		DialContext:            dialer.DialContext,
		TLSClientConfig:        &tls.Config{RootCAs: l.options.Roots, MinVersion: tls.VersionTLS12},
		TLSHandshakeTimeout:    l.options.Timeout,
		ForceAttemptHTTP2:      true,
		MaxIdleConns:           256,
		MaxIdleConnsPerHost:    maxParallel,
		IdleConnTimeout:        30 * time.Second,
		MaxResponseHeaderBytes: 256 << 10,
		// Without pings, one dead connection would make every listing of a crowded host look silent.
		HTTP2: &http.HTTP2Config{SendPingTimeout: pingAfter, PingTimeout: pingAfter},
	}
	if l.options.Dial != nil {
		t.DialContext = l.options.Dial
	}
	return t
}

// Backoff returns the pause before a first retry, of which longer waits are multiples.
func (l *Layer) Backoff() time.Duration { return l.options.Backoff }

// Timeout returns the time that a stranger's host has to answer.
func (l *Layer) Timeout() time.Duration { return l.options.Timeout }

// Close drops the idle connections.
func (l *Layer) Close() {
	l.open.CloseIdleConnections()
	l.guarded.CloseIdleConnections()
}

// Sleep waits for d, or until the context ends.
func Sleep(ctx context.Context, d time.Duration) error {
	if d <= 0 {
		return ctx.Err()
	}
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-timer.C:
		return nil
	}
}
