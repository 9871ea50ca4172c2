package carry

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/checks"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/analysis/toolsource"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/subject"
)

// maxSought caps the passages that are looked for in one archive. A finding past it stands.
const maxSought = 24

func inToolText(f evidence.Finding) bool {
	return f.Evidence != nil && strings.HasPrefix(f.Evidence.Code, "hidden_in_") && f.Evidence.Code != "hidden_in_readme"
}

func ownAdvisory(f evidence.Finding) bool {
	return f.Check == checks.Advisories && (f.Evidence == nil || !strings.HasSuffix(f.Evidence.Code, "_dependency"))
}

func quote(f evidence.Finding) string { return cmp.Or(f.Evidence, &evidence.Evidence{}).Args["quote"] }

func (m *Memory) standing(key string) []evidence.Finding {
	return subject.Standing(m.found[key], m.cleared[key])
}

// sought returns the passages that were found in a package's tools, the latest first.
func (m *Memory) sought(key string) []string {
	findings := m.standing(key)
	slices.SortStableFunc(findings, func(a, b evidence.Finding) int { return b.At.Compare(a.At) })
	var quotes []string
	for _, f := range findings {
		if inToolText(f) && quote(f) != "" && !slices.Contains(quotes, quote(f)) && len(quotes) < maxSought {
			quotes = append(quotes, quote(f))
		}
	}
	return quotes
}

// bearing returns the standing findings that bear on a version: its own, those on every version, and
// those in the tools of another release that no release up to this one has been seen to be without.
func (m *Memory) bearing(kind, key, version string) []evidence.Finding {
	e := ecosystem.Of(kind)
	var all []evidence.Finding
	index := map[string]int{}
	for _, f := range m.standing(key) {
		if f.Version != "" && e != nil && !e.Same(f.Version, version) {
			mended := slices.ContainsFunc(m.cleared[key], func(gone evidence.Finding) bool {
				return gone.ID == f.ID && (e.Same(gone.Version, version) || e.Before(f.Version, gone.Version) && e.Before(gone.Version, version))
			})
			if mended || !inToolText(f) || version == "" {
				continue
			}
		}
		if i, twice := index[f.ID]; !twice {
			all, index[f.ID] = append(all, f), len(all)
		} else if e != nil && all[i].Version != version && (f.Version == version || e.Before(all[i].Version, f.Version) && e.Before(f.Version, version)) {
			all[i] = f
		}
	}
	return all
}

// settleFindings sorts the subjects' earlier findings into those that this look decides and those that stand.
func (m *Memory) settleFindings(n *Next) {
	done := map[string]bool{"": true}
	for _, p := range n.server.Packages {
		if key := p.Subject(); !done[key] && p.Release.Outage == nil && (p.Unchecked == "" || p.Listed.Registry == evidence.MCPB) {
			done[key] = true
			m.settlePackage(n, &p)
		}
	}
	for _, e := range n.server.Endpoints {
		if key := subject.OfEndpoint(e.URL); !done[key] {
			done[key] = true
			m.settleEndpoint(n, key, &e)
		}
	}
}

func (n *Next) settle(key string, f evidence.Finding, decided bool) {
	if decided {
		n.decided[key] = append(n.decided[key], f)
	} else {
		n.server.Past.Standing[key] = append(n.server.Past.Standing[key], f)
	}
}

func (m *Memory) settlePackage(n *Next, p *facts.Package) {
	key := p.Subject()
	for _, f := range m.bearing(p.Listed.Registry, key, p.Version) {
		// An earlier release than the one that was caught is accused only by its own files.
		spared := isEarlier(p, f.Version) && !cmp.Or(p.Archive.Value, &facts.Archive{}).Holds[quote(f)]
		if f.Version != "" && f.Version != p.Version {
			f.Version, f.From = p.Version, cmp.Or(f.From, f.Version)
		}
		if !spared || p.Archive.Value != nil && p.Archive.Value.Digest != "" {
			n.settle(key, f, spared || packageDecides(n.server, p, f))
		}
	}
	for _, f := range m.standing(key) {
		if f.Check == checks.Advisories && f.Version != p.Version && outlived(p, f) {
			n.settle(key, f, true)
		}
	}
}

func (m *Memory) settleEndpoint(n *Next, key string, e *facts.Endpoint) {
	asked := subject.Asked(e.URL) != ""
	for _, f := range m.standing(key) {
		if inToolText(f) {
			n.settle(key, f, asked && (e.Listed && !e.Cut || judgedAgain(n.server, key, f)))
		} else { // plain HTTP, which is no failure on the operator's own network
			n.settle(key, f, asked && (e.Answers() || e.Outcome == facts.Private))
		}
	}
}

func dependencyOf(f evidence.Finding) [2]string {
	return [2]string{f.Evidence.Args["package"], f.Evidence.Args["version"]}
}

// suspects returns the dependencies for which a version of a package stands accused.
func (m *Memory) suspects(key string) [][2]string {
	var all [][2]string
	for _, f := range m.standing(key) {
		if f.Check == checks.Advisories && !ownAdvisory(f) && dependencyOf(f)[1] != "" && !slices.Contains(all, dependencyOf(f)) {
			all = append(all, dependencyOf(f))
		}
	}
	return all
}

// outlived reports whether an advisory in another version than the checked one needs no finding any more: the
// package's whole list of advisories speaks for it from here on, or OSV no longer holds it against the dependency.
func outlived(p *facts.Package, f evidence.Finding) bool {
	if ownAdvisory(f) {
		return p.Catalog.Value != nil
	}
	critical, asked := p.Suspects[dependencyOf(f)]
	return asked && !critical
}

// judgedAgain reports whether a list that the checks are about to judge holds a finding's text.
func judgedAgain(s *facts.Server, key string, f evidence.Finding) bool {
	return quote(f) != "" && slices.ContainsFunc(s.ToolLists, func(list facts.ToolList) bool {
		trusted := !list.Earlier || !list.Cut && list.MovedFrom == "" && !list.SeenAt.Before(f.At)
		return list.Subject == key && trusted &&
			toolsource.ToolsHold(slices.DeleteFunc(slices.Clone(list.Tools), func(tool evidence.Tool) bool { return tool.Unconfirmed }), list.Instructions, quote(f))
	})
}

// packageDecides reports whether this look at a package would find a finding again if it were still there.
func packageDecides(s *facts.Server, p *facts.Package, f evidence.Finding) bool {
	read := p.Archive.Value
	whole := read != nil && read.Unread == "" && !read.Cut
	// What another look may get from the archive, this one has too.
	fetched := read != nil && read.Unread != facts.ArchiveUnavailable && read.Unread != facts.ArchiveCrowdedOut
	switch graph := p.Dependencies.Value; {
	case inToolText(f):
		if judgedAgain(s, p.Subject(), f) {
			return true
		}
		if !whole || len(read.Tools) == 0 || slices.Contains(read.Unsearched, f.Evidence.Args["dependency"]) {
			return false
		}
		held, searched := read.Holds[quote(f)]
		return searched && !held || quote(f) == ""
	case ownAdvisory(f):
		return p.Advisories.Value != nil && p.Advisories.Outage == nil
	case f.Check == checks.Advisories:
		return outlived(p, f) || graph != nil && p.Dependencies.Outage == nil && fetched && graph.Of == "" &&
			(!graph.Partial || slices.Contains(graph.Resolved, f.Evidence.Args["package"]))
	case f.Version == "" && p.Unchecked == "": // its name
		return p.Release.Value != nil && !slices.ContainsFunc(p.Neighbours, func(n facts.Neighbour) bool {
			return n.Excuse == "" && (p.Ownership.Value == nil || n.Ownership.Value == nil)
		})
	}
	// Its README.
	return fetched && (read.Readme != nil && !read.Readme.Cut || read.Readme == nil && whole)
}
