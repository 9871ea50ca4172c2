package handshake

import (
	"net/http"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
)

// barrier is something in front of an endpoint that lets only people through, in the words of the
// evidence. It says nothing of whether MCP lies behind.
type barrier string

func (b barrier) Error() string { return string(b) }

const (
	botChallenge barrier = "with a browser challenge"
	toSignIn     barrier = "to a sign-in page"
)

// challengeHeaders are how Vercel, Cloudflare and AWS mark a challenge, whatever status they give it.
var challengeHeaders = []string{"X-Vercel-Mitigated", "Cf-Mitigated", "X-Amzn-Waf-Action"}

func isChallenge(header http.Header) bool {
	return slices.ContainsFunc(challengeHeaders, func(name string) bool {
		action := strings.ToLower(header.Get(name))
		return action == "challenge" || action == "captcha"
	})
}

var (
	// signInPage matches the last part of a path, and signInPlace a host and path.
	signInPage  = regexp.MustCompile(`(?i)^(\w+[-_])?(log[-_]?[io]n|sign[-_]?in|sso|sso-api|authorize|authenticate|authn)(\.\w+)?$`)
	signInPlace = regexp.MustCompile(`(?i)^([^/]+\.cloudflareaccess\.com|accounts\.google\.com|login\.microsoftonline\.com)/|/(cdn-cgi/access|\.auth/login|oauth2/start)(/|$)`)
	// returnParameter names where a sign-in page sends the browser afterwards.
	returnParameter = regexp.MustCompile(`(?i)^(rd|next|continue|(redirect|return|callback)[-_]?(to|ur[il])?)$`)
)

// isSignIn tells from its address alone whether a redirect leads to a sign-in, so that none is ever asked.
func isSignIn(from, to *url.URL) bool {
	// An endpoint may itself be named like one, and only have moved.
	if page := path.Base(to.Path); signInPage.MatchString(page) && page != path.Base(from.Path) {
		return true
	}
	query := to.Query()
	if signInPlace.MatchString(to.Hostname()+to.Path) || query.Has("SAMLRequest") || query.Has("client_id") && query.Has("redirect_uri") {
		return true
	}
	for name := range query {
		back, err := from.Parse(query.Get(name))
		if err == nil && query.Get(name) != "" && returnParameter.MatchString(name) && strings.EqualFold(back.Hostname(), from.Hostname()) && back.Path == from.Path {
			return true
		}
	}
	return false
}
