// Package doctor asks each configured service for one well-known thing, through the crawl's own clients.
package doctor

import (
	"context"
	"net/url"
	"slices"
	"time"

	"github.com/mcpassay/mcpassay/crawler/internal/parallel"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/config"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/output/diagnosis"
	"github.com/mcpassay/mcpassay/internal/web"
)

// Setup is what a crawl would work with.
type Setup struct {
	Layer  *web.Layer
	Config config.Config
	Token  string
	Store  evidence.Store
	// Reviews is the file of the operator's decisions.
	Reviews string
	Now     time.Time
}

// probe is one row to be. ask may use only its own context, whose last exchange explains a failure.
type probe struct {
	service, address string
	ask              func(ctx context.Context, last func() *web.Exchange) finding
}

type finding struct {
	code   diagnosis.Code
	detail string
}

// Examine runs every probe at once. The context's deadline is the time that they have.
func (s Setup) Examine(ctx context.Context) diagnosis.Report {
	probes := slices.Concat(s.sources(), []*probe{s.github()}, s.registries(), s.databases())
	rows := make([]diagnosis.Row, len(probes))
	parallel.Each(len(probes), len(probes), func(i int) {
		p := probes[i]
		found := p.ask(web.Trace(web.Tentative(ctx)))
		rows[i] = found.code.Row(p.service, p.address, found.detail)
	})
	return diagnosis.Report{Rows: rows}
}

// public leaves out the parts of an address that can hold a secret.
func public(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	u.User, u.RawQuery, u.Fragment = nil, "", ""
	return u.String()
}

func host(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return u.Scheme + "://" + u.Host
}

// judge words the fact that a client gave for a well-known subject.
func judge[T any](fact facts.Fact[T], last *web.Exchange, subject string, describe func(*T) string) finding {
	switch {
	case fact.Outage != nil, fact.Value == nil && last != nil && last.WebPage:
		return explain(last)
	case fact.Value == nil:
		return finding{diagnosis.NotFound, "answered, but does not know " + subject}
	}
	return finding{diagnosis.Sound, subject + ": " + describe(fact.Value)}
}
