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
	// ErrRateLimited is a rate limit that we cannot wait out.
	ErrRateLimited = errors.New("rate limit reached")

	errDown = errors.New("the service keeps failing")
)

// StatusError is a reply whose status is not 200.
type StatusError int

func (e StatusError) Error() string { return fmt.Sprintf("HTTP %d %s", int(e), http.StatusText(int(e))) }

// IsStatus reports whether err is a reply with the given status.
func IsStatus(err error, status int) bool { return errors.Is(err, StatusError(status)) }

// Outage describes an error of the client's service as a fact that could not be had.
func (c *Client) Outage(err error) *facts.Outage {
	return &facts.Outage{Service: c.service.Name, Cause: cause(err)}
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
	case errors.Is(err, ErrTooLarge):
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
