// Package subject answers for what people run: a package at a version, an image, a bundle, a repository
// or an endpoint. A listing is only a stranger's claim on those, so no answer goes through one unless it
// is shown to be the owner.
//
// Each record holds claims. [Resolve] merges them into a site's subjects, and a [Directory] looks one up.
package subject

import (
	"cmp"
	"net"
	"net/url"
	"regexp"
	"strings"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/repourl"
)

// The kinds of subject, beside those of the ecosystems.
const (
	OCI    = ecosystem.OCI
	Git    = "git"
	Remote = "remote"
)

// Address is an endpoint's URL in the form in which it is compared.
type Address struct {
	*url.URL
	// Key has no user, query or fragment.
	Key string
	// Authority is the host with any port that is not the scheme's own, and Hostname the host alone.
	Authority, Hostname string
}

var defaultPorts = map[string]string{"http": ":80", "https": ":443", "ws": ":80", "wss": ":443"}

// ParseAddress reads an endpoint's URL. One whose host is a template has no form: it would match everyone's.
func ParseAddress(raw string) (Address, bool) {
	u, err := url.Parse(strings.TrimSpace(raw))
	if err != nil || defaultPorts[u.Scheme] == "" || u.Hostname() == "" {
		return Address{}, false
	}
	a := Address{URL: u, Hostname: strings.TrimSuffix(strings.ToLower(u.Hostname()), ".")}
	a.Authority = strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(u.Host), defaultPorts[u.Scheme]), ".")
	a.Key = u.Scheme + "://" + a.Authority + strings.TrimRight(u.EscapedPath(), "/")
	return a, true
}

// OfEndpoint returns the key of a listed endpoint, or "". It has the query's fixed parameters, by which
// a gateway may choose the server; templated ones are the user's keys and options.
func OfEndpoint(raw string) string {
	a, ok := ParseAddress(raw)
	if !ok {
		return ""
	}
	return strings.TrimSuffix(a.Key+"?"+a.parameters(func(pair string) bool { return !strings.Contains(pair, "{") }).Encode(), "?")
}

// Asked returns the key of the subject that a request to a listed address asks, or "" when the key leaves
// out a part of the address. What such a request shows is no fact about that subject.
func Asked(raw string) string {
	if strings.Contains(raw, "{") {
		return ""
	}
	return OfEndpoint(raw)
}

// Query returns every parameter, those too that [url.URL.Query] passes over as malformed: a server may read them.
func (a Address) Query() url.Values { return a.parameters(func(string) bool { return true }) }

func (a Address) parameters(wanted func(pair string) bool) url.Values {
	plain := func(text string) string {
		if unescaped, err := url.QueryUnescape(text); err == nil {
			return unescaped
		}
		return text
	}
	values := url.Values{}
	for pair := range strings.SplitSeq(a.RawQuery, "&") {
		if name, value, _ := strings.Cut(pair, "="); pair != "" && wanted(pair) {
			values.Add(plain(name), plain(value))
		}
	}
	return values
}

// OfRepository returns the key of a folder of a repository.
func OfRepository(repo repourl.Repo, folder string) string {
	return strings.TrimSuffix(Git+":"+repo.Key()+"#"+folder, "#")
}

// OfPackage returns the key of a package on its public registry, or "" for a name that cannot be one.
func OfPackage(kind, name string) string {
	switch {
	case ecosystem.Valid(kind, name), kind == evidence.MCPB:
		return ecosystem.Key(kind, name)
	case kind == OCI:
		return ecosystem.ParseImage(name).Key
	}
	return ""
}

// Parse returns the key of a subject that a person names, as "npm:NAME", "oci:IMAGE" or an address, or "".
func Parse(text string) string {
	kind, name, _ := strings.Cut(text, ":")
	return cmp.Or(OfEndpoint(text), OfPackage(strings.ToLower(kind), name))
}

var loopbackStart = regexp.MustCompile(`(?i)^\w+://(localhost|127\.0\.0\.1):[^@]*$`)

// IsCleartext reports whether an address is http:// or ws:// to another machine. Where a variable
// stands for the host, nothing says that it is this one.
func IsCleartext(raw string) bool {
	raw = strings.ToLower(strings.TrimSpace(raw))
	local := loopbackStart.MatchString(raw)
	if a, ok := ParseAddress(raw); ok {
		local = IsLoopback(a.Hostname)
	}
	return !local && (strings.HasPrefix(raw, "http://") || strings.HasPrefix(raw, "ws://"))
}

// IsLoopback reports whether a host name is this machine's.
func IsLoopback(host string) bool {
	ip := net.ParseIP(host)
	return strings.HasSuffix("."+host, ".localhost") || ip.IsLoopback() || ip.IsUnspecified()
}
