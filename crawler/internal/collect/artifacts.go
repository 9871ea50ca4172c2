package collect

import (
	"cmp"
	"context"
	"regexp"
	"strings"

	"github.com/mcpassay/mcpassay/crawler/internal/github"
	"github.com/mcpassay/mcpassay/crawler/internal/provenance"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/facts"
)

// GitHub answers for one artifact a request, and a first crawl needs its quota for repositories. So
// artifacts that are new to us get rationBase requests, and one more for every rationPer listings.
// The others are asked about in the next run.
const (
	rationBase = 40
	rationPer  = 250
)

var sha256Hex = regexp.MustCompile(`^[0-9a-f]{64}$`)

// findBundles notes, of each bundle that is an asset of a GitHub release, its digest and its repository.
func (d *Draft) findBundles() {
	count := 0
	for i := range d.Packages {
		p := &d.Packages[i]
		asset, isAsset := github.ParseAsset(p.Listed.Name)
		if p.Listed.Registry != evidence.MCPB || d.unreleased || !isAsset {
			continue
		}
		p.Artifact, p.Repository = &facts.Artifact{}, reference("github:"+asset.Repo)
		switch sum, held := strings.ToLower(p.Listed.SHA256), d.held(p)[0]; {
		case count == maxArtifacts:
			p.Artifact.Absent = facts.ArtifactCrowdedOut
		case held.Digest == "sha256:"+sum:
			p.Artifact.Artifact, count = held, count+1
		case sha256Hex.MatchString(sum):
			p.Artifact.Digest, count = "sha256:"+sum, count+1
		}
	}
}

// inspectArtifact asks GitHub what the registry or the download left open.
func (c *Collector) inspectArtifact(ctx context.Context, d *Draft, p *facts.Package) {
	a := p.Artifact
	if a.Digest == "" {
		return
	}
	if !p.IsImage() {
		c.addServed(ctx, d, p)
	}
	if repo := d.attester(p); repo == nil || a.Settled() {
		// An outage of GitHub's is no reason to forget what it said.
		none := &facts.Repository{}
		if cmp.Or(cmp.Or(d.Repository, none).GitHub.Outage, cmp.Or(p.Home, none).GitHub.Outage) == nil {
			a.Asked, a.Attestation = 0, nil
		}
	} else if a.Asked != repo.ID {
		c.addAttestation(ctx, d, p, repo)
	}
	if best := a.Best(); best != nil {
		p.Provenance = facts.Found(facts.Provenance{
			Outcome: facts.ProvenanceOutcome(best.Outcome), Repository: best.Repository, RepositoryID: best.RepositoryID,
			Commit: best.Commit, Issuer: best.Issuer, Source: best.Source,
		})
		c.addBuilder(ctx, d, p)
	}
}

// mayAsk takes one request from the ration, unless the record has waited for it before.
func (c *Collector) mayAsk(d *Draft) *facts.Outage {
	if len(d.known.Artifacts) > 0 || c.rationed.Add(1) <= int64(rationBase+c.expected/rationPer) {
		return nil
	}
	return &facts.Outage{Service: facts.GitHub, Cause: facts.RateLimited}
}

// addServed asks a bundle's release for its digest, unless a download has just shown it. An asset can be replaced.
func (c *Collector) addServed(ctx context.Context, d *Draft, p *facts.Package) {
	a := p.Artifact
	if read := p.Archive.Value; read != nil && !read.Reused && (read.Unread == "" || read.Unread == facts.ArchiveUnreadable) {
		a.Served = a.Digest
		return
	}
	asset, _ := github.ParseAsset(p.Listed.Name)
	key := github.Asset{Repo: strings.ToLower(asset.Repo), Tag: asset.Tag}
	digests := c.assets.Get(key, func() facts.Fact[map[string]string] {
		if outage := c.mayAsk(d); outage != nil {
			return facts.Unavailable[map[string]string](outage)
		}
		return c.GitHub.AssetDigests(ctx, asset.Repo, asset.Tag)
	})
	if digests.Outage != nil {
		if c.assets.Forget(key); a.Served == "" {
			a.Unread = digests.Outage
		}
	} else if digest, listed := (*cmp.Or(digests.Value, new(map[string]string)))[asset.Name]; digest != "" || !listed {
		a.Served = digest
	}
}

// attester returns the repository whose attestations of an artifact count, if there is one. Anyone can
// attest any digest in a repository of their own, so a listing chooses it only for an image that names it.
func (d *Draft) attester(p *facts.Package) *facts.GitHubRepo {
	from := d.Repository
	switch a := p.Artifact; {
	case !p.IsImage():
		if from == nil || a.Served != a.Digest || p.Repository == nil || !d.isOwn(p.Repository) && !sameRepo(from.GitHub.Value, p.Repository.GitHub.Value) {
			return nil
		}
	case !a.Searched:
		return nil
	case a.Server != d.Name && !d.Listing.Operator:
		from = p.Home
	}
	if from == nil || from.GitHub.Value == nil || from.GitHub.Value.Blocked {
		return nil
	}
	return from.GitHub.Value
}

func sameRepo(a, b *facts.GitHubRepo) bool { return a != nil && b != nil && a.ID == b.ID }

// addAttestation keeps only an attestation that verifies and is the repository's own. So GitHub's answer
// can only add a pass, and going without it grants nothing.
func (c *Collector) addAttestation(ctx context.Context, d *Draft, p *facts.Package, repo *facts.GitHubRepo) {
	a := p.Artifact
	a.Asked, a.Attestation = 0, nil
	if a.Unasked = c.mayAsk(d); a.Unasked != nil {
		return
	}
	bundles, outage := c.GitHub.Attestations(ctx, repo.FullName, a.Digest)
	signed := make([]provenance.Signed, len(bundles))
	for i, bundle := range bundles {
		signed[i] = provenance.Signed{Bundle: bundle, Source: "https://github.com/" + repo.FullName + "/attestations"}
	}
	want := provenance.Want{Digest: a.Digest, Prefers: func(by *evidence.Attestation) bool { return sameID(repo, by.RepositoryID) }}
	if p.IsImage() {
		want.IsNamed = func(name string) bool { return ecosystem.ParseImage(name).Key == p.Subject() }
	}
	found := c.verifier.Artifact(ctx, signed, want)
	if a.Unasked = cmp.Or(outage, found.Outage); a.Unasked != nil {
		return
	}
	if a.Asked, a.Attestation = repo.ID, found.Value; found.Value != nil && !want.Prefers(found.Value) {
		a.Attestation = &evidence.Attestation{Outcome: string(facts.Unsupported), Source: found.Value.Source}
	}
}
