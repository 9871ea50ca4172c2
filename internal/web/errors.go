package web

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"

	"github.com/mcpassay/mcpassay/internal/facts"
)

var (
	// ErrTooLarge is a reply past its size cap.
	ErrTooLarge = errors.New("the reply is past its size limit")
	// ErrBadReply is a reply that decodes but lacks what it must hold.
	ErrBadReply = errors.New("the reply is not in the service's format")
	// ErrRateLimited is a rate limit that we cannot wait out.
	ErrRateLimited = errors.New("rate limit reached")

	errDown = errors.New("the service keeps failing")
)

// TooLargeError is an [ErrTooLarge] with what helps to tell a big file from an endless stream.
type TooLargeError struct {
	// Declared is set when the reply gave its size in advance. Otherwise Head is how it began.
	Declared bool
	Head     [2]byte
}

func (*TooLargeError) Error() string { return ErrTooLarge.Error() }
func (*TooLargeError) Unwrap() error { return ErrTooLarge }

// StatusError is a reply whose status is not 200.
type StatusError int

func (e StatusError) Error() string {
	return fmt.Sprintf("HTTP %d %s", int(e), http.StatusText(int(e)))
}

// IsStatus reports whether err is a reply with the given status.
func IsStatus(err error, status int) bool { return errors.Is(err, StatusError(status)) }

// Outage describes an error of the client's service as a fact that could not be had.
func (c *Client) Outage(err error) *facts.Outage {
	return &facts.Outage{Service: c.service.Name, Cause: cause(err)}
}

// Failed is the fact that an error leaves: absent after a 404, and otherwise unavailable.
func Failed[T any](c *Client, err error) facts.Fact[T] {
	if IsStatus(err, http.StatusNotFound) {
		return facts.Fact[T]{}
	}
	return facts.Unavailable[T](c.Outage(err))
}

func cause(err error) facts.Cause {
	status, isStatus := errors.AsType[StatusError](err)
	_, isNetwork := errors.AsType[*net.OpError](err)
	_, isTransport := errors.AsType[*url.Error](err)
	switch {
	case errors.Is(err, ErrRateLimited), status == http.StatusTooManyRequests:
		return facts.RateLimited
	case errors.Is(err, errDown), status >= http.StatusInternalServerError:
		return facts.ServerError
	case isStatus, errors.Is(err, ErrPrivate):
		return facts.Refused
	case isTimeout(err):
		return facts.Timeout
	case errors.Is(err, ErrTooLarge), errors.Is(err, ErrBadReply):
		return facts.BadReply
	case isNetwork, isTransport:
		return facts.Network
	}
	return facts.BadReply
}

func isTimeout(err error) bool {
	netErr, ok := errors.AsType[net.Error](err)
	return errors.Is(err, context.DeadlineExceeded) || ok && netErr.Timeout()
}
