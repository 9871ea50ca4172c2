package handshake

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"sync/atomic"
	"time"

	"github.com/mcpassay/mcpassay/internal/web"
)

const (
	maxDocument = 64 << 10
	maxAddress  = 2048
	maxHops     = 2
	// maxForeign is how many requests one domain is sent in a run at the word of endpoints on other domains.
	maxForeign = 200
)

// document is the little that is kept of a resource's or an issuer's metadata.
type document struct {
	resource, issuerNamed string
	scopes                []string
	moreScopes            int

	issuer, pkce string
	registration []string
}

// parseDocument returns nil for what is no metadata. A field of the wrong type counts as missing.
func parseDocument(data []byte) *document {
	var raw struct {
		Resource, Issuer string

		Servers           []string `json:"authorization_servers"`
		Scopes            []string `json:"scopes_supported"`
		Methods           []string `json:"code_challenge_methods_supported"`
		Registration      string   `json:"registration_endpoint"`
		MetadataDocuments bool     `json:"client_id_metadata_document_supported"`
	}
	_ = json.Unmarshal(bytes.TrimPrefix(data, []byte("\uFEFF")), &raw)
	if size := len(raw.Resource) + len(raw.Issuer); size == 0 || size > maxAddress {
		return nil
	}
	doc := &document{resource: raw.Resource, issuer: raw.Issuer, pkce: "none"}
	if len(raw.Servers) > 0 && plainIssuer.MatchString(raw.Servers[0]) {
		doc.issuerNamed = raw.Servers[0]
		doc.scopes, doc.moreScopes = showable(raw.Scopes)
	}
	if slices.Contains(raw.Methods, "S256") {
		doc.pkce = "s256"
	} else if len(raw.Methods) > 0 {
		doc.pkce = "other"
	}
	if raw.MetadataDocuments {
		doc.registration = append(doc.registration, "metadata_document")
	}
	if raw.Registration != "" {
		doc.registration = append(doc.registration, "dynamic")
	}
	if doc.registration == nil {
		doc.registration = []string{"preset"}
	}
	return doc
}

// fetched is how a request for a document ended. With neither doc nor err, there is none.
type fetched struct {
	doc *document
	err error
	// page is set when a web page came in its place, as it does from a proxy.
	page bool
}

var (
	errUnanswered = errors.New("the host gave no answer")
	errBarred     = errors.New("the host keeps us out")
	errNotAsked   = errors.New("the host was not asked")
)

// discovery is the search for one endpoint's metadata.
type discovery struct {
	*Prober
	endpoint *url.URL
	spared   func(address string) bool
}

// first returns the first document that fits. Without one, ok tells whether all the addresses answered,
// and onlyPages whether each did so with a web page.
func (d discovery) first(ctx context.Context, addresses []string, fits func(*document) bool) (doc *document, ok, onlyPages bool) {
	ok, onlyPages = true, true
	for _, address := range slices.Compact(addresses) {
		u, err := url.Parse(address)
		if err != nil || !d.mayFetch(u) {
			continue
		}
		if d.spared(address) {
			return nil, false, false
		}
		got := d.documents.Get(address, func() fetched { return d.fetch(ctx, u) })
		onlyPages = onlyPages && got.page
		switch {
		case got.doc != nil && fits(got.doc):
			return got.doc, true, false
		case errors.Is(got.err, errBarred):
			ok = false // a firewall may bar one path and not the next
		case errors.Is(got.err, errNotAsked):
			d.documents.Forget(address) // another endpoint may have the right to ask
			return nil, false, false
		case got.err != nil:
			return nil, false, false
		}
	}
	return nil, ok, onlyPages
}

var (
	metadataPath = regexp.MustCompile(`/\.well-known/(oauth-protected-resource|oauth-authorization-server|openid-configuration)(/|$)`)
	// escapingPath matches what some server would resolve to a place outside the folder that it seems to be in.
	escapingPath = regexp.MustCompile(`\.\.|[;\\%?#]`)
)

// mayFetch keeps an endpoint from sending us to any page of another host: there, only metadata is asked for.
func (d discovery) mayFetch(u *url.URL) bool {
	if u.Scheme != "https" || d.layer.Refuses(u.Hostname()) || len(u.String()) > maxAddress {
		return false
	}
	return origin(u) == origin(d.endpoint) || u.RawQuery == "" && metadataPath.MatchString(u.Path) && !escapingPath.MatchString(u.Path)
}

// fetch has one timeout for a document and its redirects, and never tries again.
func (d discovery) fetch(ctx context.Context, address *url.URL) fetched {
	left := newBudget(d.Timeout())
	for range 1 + maxHops {
		if d.spared(address.String()) || !d.mayBurden(address.Hostname()) {
			return fetched{err: errNotAsked}
		}
		got, location := d.get(ctx, address, left)
		if location == "" {
			return got
		}
		var err error
		if address, err = resolve(address, location); err != nil || !d.mayFetch(address) {
			break
		}
	}
	return fetched{}
}

func (d discovery) mayBurden(host string) bool {
	domain := web.Domain(host)
	return domain == web.Domain(d.endpoint.Hostname()) || d.foreign.Get(domain, func() *atomic.Int64 { return new(atomic.Int64) }).Add(1) <= maxForeign
}

// get sends one request. location is set for a redirect.
func (d discovery) get(ctx context.Context, address *url.URL, left *budget) (got fetched, location string) {
	before := time.Now()
	err := d.endpoints.Wait(ctx, address.Hostname())
	left.refund(time.Since(before))
	ctx, cancel := context.WithTimeout(ctx, left.left())
	defer cancel()
	req, reqErr := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if cmp.Or(err, reqErr) != nil {
		return fetched{err: errNotAsked}, ""
	}
	req.Header.Set("Accept", jsonType)
	resp, err := d.endpoints.Send(req)
	if errors.Is(err, web.ErrPrivate) {
		return fetched{}, ""
	} else if err != nil {
		return fetched{err: errUnanswered}, ""
	}
	defer func() { _ = resp.Body.Close() }()
	page := mediaType(resp) == "text/html"
	switch status := resp.StatusCode; {
	case isChallenge(resp.Header), status == http.StatusForbidden:
		return fetched{err: errBarred}, ""
	case status == http.StatusTooManyRequests, status == http.StatusRequestTimeout, status >= http.StatusInternalServerError:
		return fetched{err: errUnanswered}, ""
	case status/100 == 3:
		return fetched{}, resp.Header.Get("Location")
	case status != http.StatusOK, mediaType(resp) == streamType:
		return fetched{page: page}, ""
	}
	// A longer one is cut, and then is no JSON.
	data, err := io.ReadAll(io.LimitReader(resp.Body, maxDocument))
	if err != nil {
		return fetched{err: errUnanswered}, ""
	}
	return fetched{doc: parseDocument(data), page: page}, ""
}
