package handshake

import (
	"context"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/facts"
)

const (
	resourcePath = "/.well-known/oauth-protected-resource"
	serverPath   = "/.well-known/oauth-authorization-server"
	openIDPath   = "/.well-known/openid-configuration"

	maxChallenge = 4 << 10
	maxScopes    = 32
)

// An issuer and a scope are shown, so they may hold no space, markup or lookalike letter.
var (
	plainIssuer = regexp.MustCompile(`^https://[A-Za-z0-9.-]{1,100}(:\d{1,5})?(/[\w./~@:+=-]{0,150})?$`)
	plainScope  = regexp.MustCompile(`^[\w.:/*@#+=,~|-]{1,120}$`)
)

// bearerChallenge returns what WWW-Authenticate headers say of OAuth, or nil if they ask for something else.
func bearerChallenge(headers []string) *facts.Challenge {
	header := strings.Join(headers, ", ")
	header = header[:min(len(header), maxChallenge)]
	challenges, err := oauthex.ParseWWWAuthenticate([]string{header})
	if err != nil && strings.Contains(strings.ToLower(header), "bearer") {
		return &facts.Challenge{}
	}
	for _, c := range challenges {
		if c.Scheme == "bearer" || c.Scheme == "dpop" {
			return &facts.Challenge{Metadata: c.Params["resource_metadata"], Scope: c.Params["scope"]}
		}
	}
	return nil
}

// SignIn reads the OAuth metadata of an endpoint that asked for sign-in, with GETs that carry no cookie and
// no credential. Nothing is sent to an address that spared names. ok is false when that, or an outage, kept
// us from the answer. It sets e.OnlyPages. The caller fills in the endpoint and the dates.
func (p *Prober) SignIn(ctx context.Context, e *facts.Endpoint, spared func(address string) bool) (found evidence.SignIn, ok bool) {
	endpoint, outcome := p.admit(e.URL)
	if e.Challenge == nil || outcome != "" {
		return found, true
	}
	d := discovery{p, endpoint, spared}
	resource, ok, onlyPages := d.first(ctx, d.resourceAddresses(e.Challenge.Metadata), func(doc *document) bool {
		return doc.issuerNamed != "" && protects(doc.resource, endpoint)
	})
	if e.OnlyPages = onlyPages; resource == nil {
		return found, ok
	}
	issuer, outcome := p.admit(resource.issuerNamed)
	if outcome != "" {
		return found, true
	}
	found = evidence.SignIn{Issuer: resource.issuerNamed, Scopes: resource.scopes, MoreScopes: resource.moreScopes}
	if asked := strings.Fields(e.Challenge.Scope); len(asked) > 0 {
		found.Scopes, found.MoreScopes = showable(asked)
	}

	root, path := "https://"+issuer.Host, strings.TrimSuffix(issuer.Path, "/")
	server, ok, onlyPages := d.first(ctx, []string{root + serverPath + path, root + openIDPath + path, root + path + openIDPath}, func(doc *document) bool {
		// Some well-known issuers differ from their own name by a slash.
		return strings.TrimSuffix(doc.issuer, "/") == root+path
	})
	if e.OnlyPages = onlyPages; server != nil {
		found.PKCE, found.Registration = server.pkce, server.registration
	}
	return found, ok
}

// resourceAddresses returns where to look. As in clients, an address in the challenge is the only one.
func (d discovery) resourceAddresses(named string) []string {
	if address, err := resolve(d.endpoint, named); named != "" && err == nil && d.mayFetch(address) {
		return []string{address.String()}
	}
	root := "https://" + d.endpoint.Host + resourcePath
	return []string{root + strings.TrimSuffix(d.endpoint.EscapedPath(), "/"), root}
}

// protects reports whether a resource is the endpoint or a path above it, so that no endpoint borrows another's metadata.
func protects(resource string, endpoint *url.URL) bool {
	u, err := url.Parse(resource)
	return err == nil && u.Scheme == "https" && origin(u) == origin(endpoint) && strings.HasPrefix(endpoint.Path+"/", strings.TrimSuffix(u.Path, "/")+"/")
}

// showable returns the scopes that are kept, in order, and how many others there are.
func showable(scopes []string) (kept []string, more int) {
	for _, scope := range slices.Compact(slices.Sorted(slices.Values(scopes))) {
		if len(kept) < maxScopes && plainScope.MatchString(scope) {
			kept = append(kept, strings.Clone(scope))
		} else {
			more++
		}
	}
	return kept, more
}
