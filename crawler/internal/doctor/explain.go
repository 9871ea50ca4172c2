package doctor

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"syscall"

	"github.com/mcpassay/mcpassay/internal/output/diagnosis"
	"github.com/mcpassay/mcpassay/internal/web"
)

// explain says why a client could make nothing of an exchange. It uses our own words only, since a reply
// or an error's text may repeat a secret.
func explain(last *web.Exchange) finding {
	if last == nil {
		return finding{diagnosis.Timeout, "no time was left to ask"}
	}
	if last.Err != nil {
		return explainError(last.Err)
	}
	status := fmt.Sprint("HTTP ", last.Status)
	switch {
	case last.Limited:
		return finding{diagnosis.RateLimited, status + ", a rate limit"}
	case last.Status >= http.StatusInternalServerError:
		return finding{diagnosis.ServerError, status}
	case last.WebPage:
		return finding{diagnosis.WebPage, status + " with a web page"}
	case last.Status == http.StatusNotFound, last.Status == http.StatusMethodNotAllowed:
		return finding{diagnosis.NoRoute, status}
	case last.Status != http.StatusOK:
		return finding{diagnosis.Refused, status}
	case !last.JSON:
		return finding{diagnosis.Garbage, "the reply is not JSON"}
	}
	return finding{diagnosis.WrongShape, "the reply is JSON, but not in the shape that we expect"}
}

func explainError(err error) finding {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, unresolved := errors.AsType[*net.DNSError](err)
	network, isNetwork := errors.AsType[net.Error](err)
	switch {
	case errors.Is(err, web.ErrTooLarge):
		return finding{diagnosis.Garbage, "the reply is past its size limit"}
	case errors.Is(err, web.ErrPrivate):
		return finding{diagnosis.Private, "it leads to an address that is not public"}
	case untrusted:
		return finding{diagnosis.Untrusted, "its TLS certificate is not trusted"}
	case unresolved:
		return finding{diagnosis.Unreachable, "its name could not be resolved"}
	case errors.Is(err, context.DeadlineExceeded), isNetwork && network.Timeout():
		return finding{diagnosis.Timeout, "no answer in time"}
	case errors.Is(err, syscall.ECONNREFUSED):
		return finding{diagnosis.Unreachable, "the connection was refused"}
	}
	return finding{diagnosis.Unreachable, "the connection failed"}
}
