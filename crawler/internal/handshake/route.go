package handshake

import (
	"cmp"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/mcpassay/mcpassay/internal/web"
)

// detour is an address that a server sent us to and that we do not follow, in the words of the evidence.
type detour string

func (d detour) Error() string { return string(d) }

const (
	toPlainHTTP   detour = "to plain HTTP"
	toBadAddress  detour = "to an invalid address"
	toOtherOrigin detour = "to another origin"
	inCircles     detour = "in a redirect loop"
)

// route decides which of the addresses that a server names are followed, throughout a visit.
type route struct {
	layer      *web.Layer
	downgraded atomic.Bool

	mu sync.Mutex
	// moved holds where redirects have led, by method and address, so that each is paid for once.
	moved map[string]*url.URL
}

func (r *route) current(method string, address *url.URL) *url.URL {
	r.mu.Lock()
	defer r.mu.Unlock()
	return cmp.Or(r.moved[method+address.String()], address)
}

func (r *route) remember(method string, from, to *url.URL) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.moved[method+from.String()] = to
}

// redirect returns where to go after a redirect. One to plain HTTP is mostly a proxy's way of adding
// a slash, so its path is tried over HTTPS on the host that we are talking to.
func (r *route) redirect(from *url.URL, location string) (*url.URL, error) {
	to, err := resolve(from, location)
	if err != nil {
		return nil, err
	}
	if isSignIn(from, to) {
		return nil, toSignIn
	}
	if to.Scheme == "https" {
		return to, r.guard(to)
	}
	r.downgraded.Store(true)
	sameHost := strings.EqualFold(to.Hostname(), from.Hostname())
	switch {
	case to.Path != from.Path && (sameHost || strings.TrimSuffix(to.Path, "/") == strings.TrimSuffix(from.Path, "/")):
		to.Scheme, to.Host = from.Scheme, from.Host
		return to, nil
	case sameHost && !strings.HasSuffix(from.Path, "/"):
		return from.JoinPath("/"), nil
	}
	return nil, cmp.Or(r.guard(to), error(toPlainHTTP))
}

// messageAddress returns where to post in the legacy transport. As in the official clients, it must lie
// in the origin of the stream, as that was listed or as it was reached.
func (r *route) messageAddress(listed, reached *url.URL, named string) (*url.URL, error) {
	to, err := resolve(reached, named)
	if err != nil {
		return nil, err
	}
	if to.Scheme == "http" {
		r.downgraded.Store(true)
		if !strings.EqualFold(to.Hostname(), reached.Hostname()) {
			return nil, cmp.Or(r.guard(to), error(toPlainHTTP))
		}
		to.Scheme, to.Host = reached.Scheme, reached.Host
	}
	if origin(to) != origin(reached) && origin(to) != origin(listed) {
		return nil, cmp.Or(r.guard(to), error(toOtherOrigin))
	}
	return to, nil
}

func (r *route) guard(address *url.URL) error {
	if r.layer.Refuses(address.Hostname()) {
		return web.ErrPrivate
	}
	return nil
}

func resolve(base *url.URL, reference string) (*url.URL, error) {
	to, err := base.Parse(reference)
	if err != nil || to.Scheme != "https" && to.Scheme != "http" || !hasValidHost(to) {
		return nil, toBadAddress
	}
	return anonymous(to), nil
}

func origin(address *url.URL) string {
	return strings.ToLower(address.Hostname()) + " " + cmp.Or(address.Port(), "443")
}
