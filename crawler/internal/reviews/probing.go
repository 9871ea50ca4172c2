package reviews

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/subject"
)

// Spared returns the decisions not to probe that hold for whoever names the address.
func (r *Reviews) Spared() []evidence.Decision { return r.endpoints }

// Forbids reports whether one of a server's decisions keeps us from an endpoint.
func Forbids(decisions []evidence.Decision, endpoint string) bool {
	return slices.ContainsFunc(decisions, func(d evidence.Decision) bool { return d.Action == evidence.NoProbe && covers(d, endpoint) })
}

// covers matches a whole address, or a host name with its subdomains: at any port, unless one is given.
func covers(d evidence.Decision, endpoint string) bool {
	if d.Endpoint == "" || plain(d.Endpoint) == plain(endpoint) {
		return true
	}
	given, ok := subject.ParseAddress("https://" + strings.TrimPrefix(plain(d.Endpoint), "*."))
	listed, parsed := subject.ParseAddress(strings.ToLower(endpoint))
	if !ok || !parsed {
		return false
	}
	usual := map[string]string{"https": "443", "http": "80"}[listed.Scheme]
	samePort := cmp.Or(given.Port(), usual) == cmp.Or(listed.Port(), usual)
	if given.Path == "" {
		return subject.Within(listed.Hostname, given.Hostname) && (samePort || given.Port() == "")
	}
	return given.Hostname == listed.Hostname && samePort && given.Path == strings.TrimRight(listed.Path, "/")
}

// plain is an address without its scheme and query.
func plain(address string) string {
	address, _, _ = strings.Cut(strings.ToLower(address), "?")
	return strings.TrimRight(strings.TrimPrefix(strings.TrimPrefix(address, "https://"), "http://"), "/")
}
