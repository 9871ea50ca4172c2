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
// those in the tools of an earlier release that no release up to this one has been seen to be without.
func (m *Memory) bearing(kind, key, version string) []evidence.Finding {
	e := ecosystem.Of(kind)
	var all []evidence.Finding
	index := map[string]int{}
	for _, f := range m.standing(key) {
		if f.Version != "" && e != nil && !e.Same(f.Version, version) {
			mended := slices.ContainsFunc(m.cleared[key], func(gone evidence.Finding) bool {
				return gone.ID == f.ID && e.Before(f.Version, gone.Version) && !e.Before(version, gone.Version)
			})
			if mended || !inToolText(f) || !e.Before(f.Version, version) {
				continue
			}
		}
		if i, twice := index[f.ID]; !twice {
			all, index[f.ID] = append(all, f), len(all)
		} else if e != nil && e.Before(all[i].Version, f.Version) {
			all[i] = f
		}
	}
	return all
}

// settleFindings sorts the subjects' earlier findings into those that this look decides and those that stand.
func (m *Memory) settleFindings(n *Next) {
	s := n.server
	settle := func(key string, f evidence.Finding, decided bool) {
		if decided {
			n.decided[key] = append(n.decided[key], f)
		} else {
			s.Past.Standing[key] = append(s.Past.Standing[key], f)
		}
	}
	done := map[string]bool{"": true}
	for _, p := range s.Packages {
		key := p.Subject()
		if done[key] || p.Release.Outage != nil || p.Unchecked != "" && p.Listed.Registry != evidence.MCPB {
			continue
		}
		done[key] = true
		for _, f := range m.bearing(p.Listed.Registry, key, p.Version) {
			if f.Version != "" && f.Version != p.Version {
				f.Version, f.From = p.Version, cmp.Or(f.From, f.Version)
			}
			settle(key, f, packageDecides(s, &p, f))
		}
		for _, f := range m.standing(key) {
			// From here on the package's whole list of advisories speaks for its other versions.
			if ownAdvisory(f) && f.Version != p.Version && p.Catalog.Value != nil {
				settle(key, f, true)
			}
		}
	}
	for _, e := range s.Endpoints {
		key := subject.OfEndpoint(e.URL)
		if done[key] {
			continue
		}
		done[key] = true
		for _, f := range m.standing(key) {
			settle(key, f, inToolText(f) && (e.Listed && !e.Cut || judgedAgain(s, key, f)) || !inToolText(f) && e.Outcome != "")
		}
	}
}

// judgedAgain reports whether a list that the checks are about to judge holds a finding's text.
func judgedAgain(s *facts.Server, key string, f evidence.Finding) bool {
	return quote(f) != "" && slices.ContainsFunc(s.ToolLists, func(list facts.ToolList) bool {
		trusted := !list.Earlier || !list.Cut && list.MovedFrom == "" && !list.SeenAt.Before(f.At)
		return list.Subject == key && trusted && toolsource.ToolsHold(list.Tools, list.Instructions, quote(f))
	})
}

// packageDecides reports whether this look at a package would find a finding again if it were still there.
func packageDecides(s *facts.Server, p *facts.Package, f evidence.Finding) bool {
	read := p.Archive.Value
	whole := read != nil && read.Unread == "" && !read.Cut
	switch graph := p.Dependencies.Value; {
	case inToolText(f):
		if judgedAgain(s, p.Subject(), f) {
			return true
		}
		if !whole || len(read.Tools) == 0 {
			return false
		}
		held, searched := read.Holds[quote(f)]
		return searched && !held || quote(f) == ""
	case ownAdvisory(f):
		return p.Advisories.Value != nil && p.Advisories.Outage == nil
	case f.Check == checks.Advisories:
		return graph != nil && p.Dependencies.Outage == nil && p.Archive.Outage == nil && graph.Of == "" &&
			(!graph.Partial || slices.Contains(graph.Resolved, f.Evidence.Args["package"]))
	case f.Version == "" && p.Unchecked == "": // its name
		return p.Release.Value != nil && !slices.ContainsFunc(p.Neighbours, func(n facts.Neighbour) bool {
			return n.Excuse == "" && (p.Ownership.Value == nil || n.Ownership.Value == nil)
		})
	}
	// Its README.
	return read != nil && (read.Readme != nil && !read.Readme.Cut || read.Readme == nil && whole)
}
