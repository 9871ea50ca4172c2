package crawler

import (
	"context"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/mcpassay/mcpassay/crawler/internal/listings"
	"github.com/mcpassay/mcpassay/crawler/internal/parallel"
	"github.com/mcpassay/mcpassay/crawler/internal/registry"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/repourl"
	"github.com/mcpassay/mcpassay/internal/subject"
)

// addPackages lists the candidates that no listing owns, and returns their slugs. unread are the servers that are
// still listed, though they could not be read this time. It may take a quarter of the time budget.
func (c *crawl) addPackages(ctx context.Context, candidates []listings.Candidate, bySlug map[string]*server, unread []listings.Server) (slugs []string) {
	if len(candidates) == 0 {
		return nil
	}
	others := slices.Collect(maps.Values(bySlug))
	for _, listed := range unread {
		others = append(others, listedServer(listed))
	}
	claimants := map[string][]*server{}
	for _, s := range others {
		for _, p := range s.listing.Packages {
			if s.listing.Source != evidence.SourcePackage && c.collector.Checks(p) {
				key := ecosystem.Key(p.Registry, p.Name)
				claimants[key] = append(claimants[key], s)
			}
		}
	}
	if deadline, bounded := ctx.Deadline(); bounded {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Until(deadline)/4)
		defer cancel()
	}
	// In a new order each run, the budget does not always cut off the same ones.
	rand.Shuffle(len(candidates), func(i, j int) { candidates[i], candidates[j] = candidates[j], candidates[i] })
	alone := make([]bool, len(candidates))
	parallel.Each(len(candidates), 16, func(i int) { alone[i] = c.standsAlone(ctx, &candidates[i], claimants[candidates[i].Name]) })
	for i, candidate := range candidates {
		if slug := evidence.Slug(candidate.Name); alone[i] && bySlug[slug] == nil {
			bySlug[slug], slugs = listedServer(candidate.Server), append(slugs, slug)
		}
	}
	return slugs
}

// standsAlone asks the registry only for what the records do not tell. A package that was found to be a server
// stays one, so that neither a new description nor its removal takes its page away.
func (c *crawl) standsAlone(ctx context.Context, candidate *listings.Candidate, claimants []*server) bool {
	looked := map[*server]bool{}
	for _, s := range claimants {
		claim := c.storedClaim(s.name, candidate.Name)
		if looked[s] = !claim.LookedAt.IsZero(); s.listing.Operator || subject.Proved(claim.Proof) {
			return false
		}
	}
	record, err := c.store.Read(evidence.Slug(candidate.Name))
	stored := err == nil && record.Listing.Source == evidence.SourcePackage
	isServer := candidate.Named || stored
	if isServer && len(claimants) == 0 {
		return true
	}
	latest := c.collector.Latest(ctx, candidate.Listing.Packages[0])
	if latest.Value == nil {
		return isServer && (latest.Outage == nil || stored && record.Delisted == nil)
	}
	return (isServer || listings.IsServer(latest.Value)) && !slices.ContainsFunc(claimants, func(s *server) bool {
		return slices.Contains(latest.Value.Servers, s.name) || !looked[s] && inNamespace(s, latest.Value)
	})
}

// storedClaim returns what a listing's record holds of a subject that it names, or the zero Claim.
func (c *crawl) storedClaim(name, key string) evidence.Claim {
	if record, err := c.store.Read(evidence.Slug(name)); err == nil {
		for _, claim := range subject.Claims(record) {
			if claim.Subject == key && !claim.Dropped {
				return claim
			}
		}
	}
	return evidence.Claim{}
}

// inNamespace foretells, by names alone, whether a listing's first check will find a package to be in its namespace.
func inNamespace(s *server, info *registry.Info) bool {
	repo, _ := repourl.Parse(info.Repository)
	login, _, _ := strings.Cut(repo.Path, "/")
	return len(info.Servers) == 0 && repo.OnGitHub() && strings.EqualFold(login, subject.LoginOf(s.name, s.listing.Source))
}
