package collect

import (
	"crypto/sha256"
	"strings"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/analysis/injection"
	"github.com/mcpassay/mcpassay/internal/repourl"
)

// Expect announces a listing that will be collected. Every call must come before the first stage runs.
func (c *Collector) Expect(listing evidence.Listing) {
	c.expected++
	origins := map[string]bool{}
	for _, p := range listing.Packages {
		origins[packageOrigin(p)] = true
		c.noteSpelling(p, nil)
	}
	for _, remote := range listing.Remotes {
		origins[remote.URL] = true
	}
	if repo, _ := repourl.Parse(listing.Repository); repo.OnGitHub() {
		origins[strings.ToLower(repo.Path)] = true
	}
	for origin := range origins {
		_, again := c.shared[origin]
		c.shared[origin] = again
	}
}

// forget frees what was learnt for an inspected draft alone, so that memory does not grow with the catalogue.
func (c *Collector) forget(d *Draft) {
	for _, p := range d.Packages {
		if p.Unchecked != "" || c.shared[packageOrigin(p.Listed)] {
			continue
		}
		for _, version := range []string{"", p.Version} {
			key := keyOf(p.Listed.Registry, p.Listed.Name, version)
			c.releases.Forget(key)
			c.histories.Forget(key)
			c.audits.Forget(key)
			c.recordIDs.Forget(key)
		}
	}
	// A repository that only packages name was not announced, and may be a monorepo's.
	if r := d.Repository; r != nil && !r.FromPackage && !c.shared[strings.ToLower(r.Address.Path)] {
		c.surveys.Forget(placeOf(r.Address.Path, r.Folder))
		for _, file := range d.files {
			c.files.Forget(file)
		}
	}
}

type readmeKey struct {
	digest [sha256.Size]byte
	cut    bool
}

// readme reduces a README to its passages, or returns nil for a blank one. A package usually ships its
// repository's, and its registry shows the same again, so each text is scanned once.
func (c *Collector) readme(path, text string, cut bool) *evidence.Readme {
	scanned := c.readmes.Get(readmeKey{sha256.Sum256([]byte(text)), cut}, func() *evidence.Readme { return injection.ReadmeFile("", text, cut) })
	if scanned == nil {
		return nil
	}
	return &evidence.Readme{Path: path, Cut: scanned.Cut, Passages: scanned.Passages}
}
