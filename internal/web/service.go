package web

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-retryablehttp"
	"golang.org/x/time/rate"

	"github.com/mcpassay/mcpassay/internal/facts"
)

const (
	maxParallel     = 32
	defaultMaxBytes = 32 << 20
	retries         = 2
	maxRedirects    = 5
)

// Service describes an outside service.
type Service struct {
	Name facts.Service
	// Trusted holds addresses that the operator configured. Any other origin, a redirect's too, passes the guard.
	Trusted []string
	// Token is sent as a bearer token to the origin of Trusted[0], and nowhere else.
	Token string
	// MaxBytes caps a reply; the default is 32 MiB.
	MaxBytes int64
	// MaxRate is a limit that the service publishes, in requests a second. The operator's pace does not lift it.
	MaxRate float64
	// Serial sends one request at a time, unless the operator has set the pace.
	Serial bool
	// SecondaryLimit recognises a demand to slow down. It is waited out, and requests then go one at a time.
	SecondaryLimit func(resp *http.Response, body []byte) bool
	// Patient waits for a spent quota, if it is renewed before the context's deadline.
	Patient bool
	// Hasty honours a long Retry-After by not asking, for a stranger's host that must not keep us waiting.
	Hasty bool
	// Quick gives a reply no longer than an endpoint has, for small documents on a stranger's host.
	Quick bool
	// NoHTML marks a service that never answers with a web page, so that a proxy's 404 is not taken for its own.
	NoHTML bool
}

// Client talks to one service. Replies are read whole before they are returned.
type Client struct {
	// HTTP is for libraries that make their own requests.
	HTTP *http.Client

	layer    *Layer
	service  Service
	origins  []string
	gate     *gate
	requests atomic.Int64
}

// Client returns a client with a pace of its own.
func (l *Layer) Client(s Service) *Client {
	s.MaxBytes = cmp.Or(s.MaxBytes, defaultMaxBytes)
	c := &Client{layer: l, service: s, gate: &gate{
		limiter: rate.NewLimiter(rate.Limit(cmp.Or(l.options.RequestsPerSecond, serviceRate)), 1),
		slots:   make(chan struct{}, maxParallel),
		queue:   l.queue(s.Name),
		patient: s.Patient,
		hasty:   s.Hasty,
	}}
	if limit := rate.Limit(s.MaxRate); limit > 0 {
		c.gate.limiter.SetLimit(min(limit, c.gate.limiter.Limit()))
	}
	if s.Serial && l.options.RequestsPerSecond == 0 {
		c.Serialize()
	}
	for _, address := range s.Trusted {
		if u, err := url.Parse(address); err == nil {
			c.origins = append(c.origins, origin(u))
		}
	}
	c.HTTP = &http.Client{Transport: roundTripper(c.retrying), CheckRedirect: checkRedirect}
	return c
}

// Requests returns how many requests have been sent, retries included.
func (c *Client) Requests() int { return int(c.requests.Load()) }

// Pause holds back every request until the given time, and waits for it. It returns ErrRateLimited at
// once if that is too long to wait.
func (c *Client) Pause(ctx context.Context, until time.Time) error {
	c.gate.pause(until)
	return c.gate.waitOut(ctx)
}

func origin(u *url.URL) string { return u.Scheme + "://" + strings.ToLower(u.Host) }

func checkRedirect(req *http.Request, via []*http.Request) error {
	if len(via) > maxRedirects || req.URL.Scheme == "http" && via[0].URL.Scheme == "https" {
		return http.ErrUseLastResponse
	}
	req.Header.Del("Referer")
	// net/http would pass a token on to a subdomain or another port.
	if origin(req.URL) != origin(via[0].URL) {
		req.Header.Del("Authorization")
	}
	return nil
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(req *http.Request) (*http.Response, error) { return f(req) }

type tentativeKey struct{}

// Tentative marks requests that may fail for their own weight, and that the caller will then make lighter.
// Such a failure is not retried, and is not held against the service. A rate limit still is.
func Tentative(ctx context.Context) context.Context {
	return context.WithValue(ctx, tentativeKey{}, true)
}

// retrying sends one request, and again after a failure that may pass.
func (c *Client) retrying(req *http.Request) (*http.Response, error) {
	failures, timeouts, strikes, failed := 0, 0, 0, false
	tentative := req.Context().Value(tentativeKey{}) != nil
	client := &retryablehttp.Client{
		HTTPClient: &http.Client{
			Transport:     roundTripper(c.attempt),
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
		RetryMax:     retries + maxStrikes,
		ErrorHandler: retryablehttp.PassthroughErrorHandler,
		// The gate waits out Retry-After, for every request to the service.
		Backoff: func(_, _ time.Duration, _ int, _ *http.Response) time.Duration {
			return c.layer.options.Backoff << max(failures-1, 0)
		},
		CheckRetry: func(ctx context.Context, resp *http.Response, err error) (bool, error) {
			if isTimeout(err) {
				timeouts++
			}
			ours := ctx.Err() != nil || errors.Is(err, ErrPrivate) || errors.Is(err, ErrTooLarge) || errors.Is(err, ErrBadReply) || errors.Is(err, errDown) || errors.Is(err, ErrRateLimited)
			failed = !ours && (err != nil || resp.StatusCode >= http.StatusInternalServerError)
			switch {
			case errors.Is(err, errSecondaryLimit):
				strikes++
				return strikes <= maxStrikes, nil
			case tentative && !errors.Is(err, errLimitedReply):
				failed = false
				return false, nil
			}
			failures++
			return failed && failures <= retries && timeouts < 2, nil
		},
	}
	retryable, err := retryablehttp.FromRequest(req.Clone(req.Context()))
	if err != nil {
		return nil, err
	}
	resp, err := client.Do(retryable)
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	limited := errors.Is(err, errLimitedReply)
	if failed || err == nil && resp.StatusCode < http.StatusInternalServerError {
		c.gate.settle(failed, limited)
	}
	if limited {
		err = ErrRateLimited
	}
	return resp, err
}

var (
	// errLimitedReply is one rate-limited reply, which is worth a retry once the gate allows it.
	errLimitedReply   = errors.New("rate-limited reply")
	errSecondaryLimit = fmt.Errorf("%w: a secondary limit", errLimitedReply)
)

func (c *Client) attempt(req *http.Request) (*http.Response, error) {
	leave, err := c.gate.enter(req.Context())
	if err != nil {
		return nil, err
	}
	defer leave()
	timeout := 4 * c.layer.Timeout()
	if c.service.Quick {
		timeout = c.layer.Timeout()
	}
	ctx, cancel := context.WithTimeout(req.Context(), timeout)
	defer cancel()

	req = req.Clone(ctx)
	req.Header.Set("User-Agent", c.layer.userAgent)
	transport := c.layer.guarded
	for i, trusted := range c.origins {
		if trusted != origin(req.URL) {
			continue
		}
		transport = c.layer.open
		if i == 0 && c.service.Token != "" {
			req.Header.Set("Authorization", "Bearer "+c.service.Token)
		}
	}
	c.requests.Add(1)
	resp, err := transport.RoundTrip(req)
	var body []byte
	if err == nil {
		body, err = readCapped(resp, c.service.MaxBytes)
		_ = resp.Body.Close()
	}
	if c.trace(ctx, resp, body, err); err != nil {
		return nil, err
	}
	if c.isSecondaryLimit(resp, body) {
		c.gate.strike(resp.Header, strikeBackoffs*c.layer.options.Backoff)
		return nil, errSecondaryLimit
	}
	if until, limited := limitedUntil(resp, body); limited {
		c.gate.pause(until)
		return nil, errLimitedReply
	}
	if c.service.NoHTML && resp.StatusCode == http.StatusNotFound && isWebPage(resp.Header, body) {
		return nil, ErrBadReply
	}
	whole := *resp
	whole.Body = &wholeBody{Reader: bytes.NewReader(body), data: body}
	return &whole, nil
}

func (c *Client) isSecondaryLimit(resp *http.Response, body []byte) bool {
	return c.service.SecondaryLimit != nil && c.service.SecondaryLimit(resp, body)
}

// isWebPage also sniffs, since a proxy may label its page as anything.
func isWebPage(header http.Header, body []byte) bool {
	body = bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\uFEFF")))
	label := strings.ToLower(header.Get("Content-Type"))
	labelled := strings.HasPrefix(label, "text/html") || strings.HasPrefix(label, "application/xhtml")
	return len(body) > 0 && (labelled || strings.HasPrefix(http.DetectContentType(body), "text/html"))
}

// wholeBody lets this package take a reply's bytes without copying them.
type wholeBody struct {
	*bytes.Reader
	data []byte
}

func (*wholeBody) Close() error { return nil }

func readCapped(resp *http.Response, limit int64) ([]byte, error) {
	if resp.ContentLength > limit {
		return nil, &TooLargeError{Declared: true}
	}
	var buf bytes.Buffer
	buf.Grow(int(max(resp.ContentLength, 0)) + bytes.MinRead)
	if _, err := buf.ReadFrom(io.LimitReader(resp.Body, limit+1)); err != nil {
		return nil, err
	}
	if int64(buf.Len()) > limit {
		return nil, &TooLargeError{Head: [2]byte(buf.Bytes())}
	}
	return buf.Bytes(), nil
}
