package web

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"sync/atomic"
)

// Exchange is how one request to a service went. It holds nothing of the reply's body.
type Exchange struct {
	// Status is 0 when no reply began.
	Status int
	Header http.Header
	// WebPage and JSON tell what the body was, and Limited that the reply was a rate limit.
	WebPage, JSON, Limited bool
	// Err is why the reply did not arrive whole.
	Err error
}

type traceKey struct{}

// Trace returns a context under which last gives the latest exchange, or nil before the first.
func Trace(ctx context.Context) (traced context.Context, last func() *Exchange) {
	latest := new(atomic.Pointer[Exchange])
	return context.WithValue(ctx, traceKey{}, latest), latest.Load
}

func (c *Client) trace(ctx context.Context, resp *http.Response, body []byte, err error) {
	latest, traced := ctx.Value(traceKey{}).(*atomic.Pointer[Exchange])
	if !traced {
		return
	}
	e := &Exchange{Err: err}
	if resp != nil {
		e.Status, e.Header, e.JSON = resp.StatusCode, resp.Header, json.Valid(body)
		e.WebPage = !e.JSON && bytes.IndexByte(body, 0) < 0 && isWebPage(resp.Header, body)
		_, e.Limited = limitedUntil(resp, body)
		e.Limited = e.Limited || c.isSecondaryLimit(resp, body)
	}
	latest.Store(e)
}
