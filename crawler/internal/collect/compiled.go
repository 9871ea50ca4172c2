package collect

import (
	"cmp"
	"context"
	"slices"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/facts"
)

// compiledArchive stands for the files of a package in a language that we do not read. A script that
// lies among them is not the server, so only the README counts.
func compiledArchive(info *release) facts.Fact[facts.Archive] {
	return facts.Found(facts.Archive{Unread: facts.ArchiveCompiled, Readme: info.readme})
}

// makeRoom counts a compiled package against the listing's archives, and reports whether a package may be looked up.
func (d *Draft) makeRoom(listed evidence.Package) bool {
	key := keyOf(listed.Registry, listed.Name, pinnedVersion(listed))
	if !ecosystem.Of(listed.Registry).Compiled || slices.Contains(d.compiled, key) {
		return true
	}
	if len(d.compiled) == maxArchives {
		return false
	}
	d.compiled = append(d.compiled, key)
	return true
}

// addOwners looks up the owners of a compiled package, which stand where its name cannot be judged.
// They are only a note, so a listing of many packages does without.
func (c *Collector) addOwners(ctx context.Context, d *Draft, p *facts.Package) {
	if ecosystem.Of(p.Listed.Registry).Compiled && len(d.Packages) <= maxArchives {
		p.Ownership.Value = c.ownership(ctx, p.Listed.Registry, p.Listed.Name).Value
	}
}

// noteSpelling tells OSV's client how a package is written. info is nil when no release is known.
func (c *Collector) noteSpelling(listed evidence.Package, info *release) {
	if c.osv.Listed(listed.Registry, listed.Name); info != nil {
		c.osv.Registered(listed.Registry, info.Name)
	}
}

// doubtSilence keeps OSV's silence from clearing a removed release, which its listing may spell wrongly.
func doubtSilence(p *facts.Package) {
	if !ecosystem.Of(p.Listed.Registry).Spelt || p.Release.Value != nil {
		return
	}
	if p.Catalog.Value == nil || len(*p.Catalog.Value) == 0 {
		if p.Catalog.Value = nil; len(*cmp.Or(p.Advisories.Value, new([]facts.Advisory))) == 0 {
			p.Advisories.Value = nil
		}
	}
}
