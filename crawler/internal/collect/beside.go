package collect

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/mcpassay/mcpassay/crawler/internal/registry"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/subject"
)

// This file gathers what is shown beside the mark. None of it is scored, so no outage here leaves a server pending.

const (
	ownerLasts = 30 * 24 * time.Hour
	maxOwners  = 4
)

// addAccounts adds the GitHub accounts that could be the publisher of the server, or of a package judged alone.
func (c *Collector) addAccounts(ctx context.Context, d *Draft) {
	repos := map[string]*facts.GitHubRepo{}
	var logins []string
	if login := subject.LoginOf(d.Name, d.Listing.Source); login != "" {
		logins = append(logins, login)
	}
	consider := func(repo *facts.Repository) {
		if repo != nil && repo.GitHub.Value != nil && !repo.GitHub.Value.Blocked {
			login, _, _ := strings.Cut(strings.ToLower(repo.GitHub.Value.FullName), "/")
			if repos[login] = repo.GitHub.Value; !slices.Contains(logins, login) {
				logins = append(logins, login)
			}
		}
	}
	if subject.DomainOf(d.Name, d.Listing.Source) == "" && !d.Gateway {
		consider(d.Repository)
	}
	for _, p := range d.Packages {
		if p.ProvenanceRepository != nil {
			consider(p.Home)
		}
	}
	for _, login := range logins[:min(len(logins), maxOwners)] {
		if owner := c.owner(ctx, d, login, repos[login]); owner != nil {
			d.Owners = append(d.Owners, *owner)
		}
	}
}

// owner asks about a login once a month, and when it may have changed hands. repo is one that it owns, or nil.
func (c *Collector) owner(ctx context.Context, d *Draft, login string, repo *facts.GitHubRepo) *evidence.Owner {
	var last *evidence.Owner
	if known, ok := d.known.Owners[login]; ok && (repo == nil || repo.OwnerID == known.ID) {
		last = &known
	}
	if last != nil && repo == nil && d.Listing.Published.After(last.At) {
		last = nil // whoever published since may be another
	}
	switch {
	case last != nil && c.now.Sub(last.At) < ownerLasts:
		return last
	case repo != nil && repo.OwnerID == 0:
		return nil
	case repo != nil && !repo.Organization:
		return &evidence.Owner{Login: login, ID: repo.OwnerID, At: c.now}
	}
	found := c.owners.Get(login, func() facts.Fact[evidence.Owner] { return c.GitHub.Owner(ctx, login, repo != nil, c.now) })
	switch {
	case found.Value != nil:
		return found.Value
	case last == nil && repo != nil:
		return &evidence.Owner{Login: login, ID: repo.OwnerID} // undated, so that it is asked about next time
	}
	return last
}

// addLineage asks for a package's history once for each release, since that can be a large request.
func (c *Collector) addLineage(ctx context.Context, p *facts.Package, known facts.KnownPackage) {
	if known.Version == p.Version && !known.Lineage.Released.IsZero() {
		p.Lineage = facts.Found(known.Lineage)
		return
	}
	kind, name := p.Listed.Registry, p.Listed.Name
	lineage := facts.Lineage{Released: p.Release.Value.PublishedAt}
	attester, attests := c.registries[kind].(registry.Attester)
	unattested := attests && p.Provenance.Value == nil
	if !lineage.Released.IsZero() && !unattested {
		p.Lineage = facts.Found(lineage)
		return
	}
	history := c.history(ctx, kind, name)
	if p.Lineage.Outage = history.Outage; history.Value == nil {
		return
	}
	if lineage.Released.IsZero() {
		lineage.Released = history.Value.Published[p.Version]
	}
	if before := releaseBefore(ecosystem.Of(kind), history.Value.Published, p.Version); unattested && before != "" {
		attested, told := history.Value.Attested[before]
		if !told {
			earlier := c.registries[kind].Release(ctx, name, before)
			found := facts.Unavailable[facts.Provenance](earlier.Outage)
			if earlier.Value != nil {
				found = attester.Provenance(ctx, earlier.Value)
			}
			if p.Lineage.Outage = found.Outage; found.Outage != nil {
				return
			}
			attested = found.Value != nil
		}
		if attested {
			lineage.AttestedBefore = before
		}
	}
	p.Lineage = facts.Found(lineage)
}

// releaseBefore returns the highest earlier version that was out when the given one was published.
// Pre-releases, which are often built in another way, count only before another.
func releaseBefore(e *ecosystem.Ecosystem, published map[string]time.Time, version string) (before string) {
	for other, at := range published {
		if e.Before(other, version) && !at.After(published[version]) && (!e.Prerelease(other) || e.Prerelease(version)) &&
			(before == "" || e.Before(before, other) || e.Same(before, other) && before < other) {
			before = other
		}
	}
	return before
}
