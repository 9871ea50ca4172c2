package collect

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/analysis/injection"
	"github.com/mcpassay/mcpassay/internal/analysis/toolsource"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/facts"
)

// maxPinned bounds the dependencies of one package whose owners are looked up.
const maxPinned = 12

var (
	// A build for one platform holds a program, and no source.
	platformBuild = regexp.MustCompile(`\b(x64|x86|ia32|arm64|amd64|linux|darwin|win32)\b`)
	// likelyHomes are the words in the name of a dependency that holds tools, the likeliest first.
	likelyHomes = []string{"tool", "server", "core", "mcp", ""}
)

// pinned returns the dependencies that a release names at one exact version and does not bundle, in the order of their reading.
func pinned(kind string, info *release, bundled []string) (pins []ecosystem.Release) {
	e := ecosystem.Of(kind)
	for line := range strings.Lines(info.Requires) {
		name, requirement, _ := strings.Cut(line, " ")
		if version, exact := e.Exact(strings.Trim(requirement, "() \n")); exact && ecosystem.Valid(kind, name) && !platformBuild.MatchString(name) && !slices.Contains(bundled, name) {
			pins = append(pins, ecosystem.Release{Name: name, Version: version})
		}
	}
	rank := func(pin ecosystem.Release) int {
		return slices.IndexFunc(likelyHomes, func(word string) bool { return strings.Contains(pin.Name[strings.LastIndex(pin.Name, "/")+1:], word) })
	}
	slices.SortStableFunc(pins, func(a, b ecosystem.Release) int { return rank(a) - rank(b) })
	pins = slices.Compact(pins)
	return pins[:min(len(pins), maxPinned)]
}

// readPinned completes the archives that were read now from their packages' dependencies, with the room that the listing has left.
func (c *Collector) readPinned(ctx context.Context, d *Draft, archives []facts.Fact[facts.Archive], room int) {
	r := pinReader{Collector: c, room: room}
	var extended []*facts.Archive
	for i, own := range archives {
		if info := d.releases[i]; info != nil && own.Value != nil && !own.Value.Reused && own.Value.Unread == "" {
			if archives[i] = r.extend(ctx, d.Packages[i].Listed.Registry, info, *own.Value); archives[i].Value != nil {
				extended = append(extended, archives[i].Value)
			}
		}
	}
	// An archive that is reused leaves more room, so next week's checks would not be this week's.
	if slices.ContainsFunc(extended, func(read *facts.Archive) bool { return read.Unread == facts.ArchiveCrowdedOut }) {
		for _, read := range extended {
			read.Digest = ""
		}
	}
}

// A pinReader reads dependencies for one listing. It gives up once a service has failed.
type pinReader struct {
	*Collector
	room   int
	outage *facts.Outage
}

// extend reads a release's pinned dependencies of the same owner, one level deep: for tools when its own archive shows
// none or a fragment, and for the passages that are sought. A listing that leaves it less room than it would have
// alone gets it as crowded out, so that no listing changes what the package is judged to be.
func (r *pinReader) extend(ctx context.Context, kind string, info *release, read facts.Archive) facts.Fact[facts.Archive] {
	read.Tools, read.Holds = slices.Clip(read.Tools), maps.Clone(read.Holds) // other listings share them
	for line := range strings.Lines(info.Requires) {
		name, _, _ := strings.Cut(line, " ")
		read.Unsearched = append(read.Unsearched, name)
	}
	sought := slices.Sorted(maps.Keys(read.Holds))
	wanted := len(read.Tools) == 0 || toolsource.IsFragment(len(read.Tools), read.Documented)
	allowance := maxArchives - cost(&read)
	for _, pin := range pinned(kind, info, read.Bundled) {
		if !wanted && len(sought) == 0 || allowance <= 0 || len(info.Owners) == 0 {
			break
		}
		other, missing := r.readOwn(ctx, kind, pin, info.Owners, sought)
		if r.outage != nil {
			return facts.Unavailable[facts.Archive](r.outage)
		}
		if missing {
			read.Digest = "" // it may be published later
		}
		if other == nil {
			continue
		}
		if other.Unread == facts.ArchiveCrowdedOut {
			read.Unread = other.Unread
			break
		}
		if other.Unread == facts.ArchiveUnavailable {
			read.Unread = other.Unread
		}
		allowance -= cost(other)
		addSearch(&read, pin, other)
		if wanted {
			wanted = addTools(&read, pin, other)
		}
	}
	confirmed := slices.DeleteFunc(slices.Clone(read.Tools), func(tool evidence.Tool) bool { return tool.Unconfirmed })
	read.Fragment = toolsource.IsFragment(len(confirmed), read.Documented)
	return facts.Found(read)
}

// readOwn returns what a dependency's archive gives, or nil unless it has one of the owners. missing is set when there is no such release.
func (r *pinReader) readOwn(ctx context.Context, kind string, pin ecosystem.Release, owners, sought []string) (other *facts.Archive, missing bool) {
	if r.outage != nil {
		return nil, false
	}
	found := r.registries[kind].Release(ctx, pin.Name, pin.Version)
	if r.outage = found.Outage; found.Value == nil || len(found.Value.Files) == 0 ||
		!slices.ContainsFunc(found.Value.Owners, func(owner string) bool { return slices.Contains(owners, owner) }) {
		return nil, found.Value == nil
	}
	if r.room <= 0 {
		return &facts.Archive{Unread: facts.ArchiveCrowdedOut}, false
	}
	read := r.download(ctx, found.Value.Files[0], false, sought)
	r.outage, r.room = read.Outage, r.room-cost(read.Value)
	return read.Value, false
}

// addSearch takes in where a dependency's files hold a sought passage.
func addSearch(read *facts.Archive, pin ecosystem.Release, other *facts.Archive) {
	if other.Digest == "" {
		read.Digest = ""
	}
	if other.Unread == "" && !other.Cut {
		read.Unsearched = slices.DeleteFunc(read.Unsearched, func(name string) bool { return name == pin.Name })
		for passage, held := range other.Holds {
			read.Holds[passage] = read.Holds[passage] || held
		}
	}
}

// addTools takes in a dependency's tools, and reports whether more may be missing. A dependency can serve other
// programs too, so only the first tool of each name that the package's README lists is taken to be the package's.
func addTools(read *facts.Archive, pin ecosystem.Release, other *facts.Archive) (more bool) {
	missing := map[string]bool{}
	for _, name := range read.Documented {
		missing[name] = true
	}
	for _, tool := range read.Tools {
		delete(missing, tool.Name)
	}
	for _, tool := range other.Tools {
		tool.Dependency, tool.Unconfirmed = pin.Name+"@"+pin.Version, !missing[tool.Name]
		tool.File = tool.Dependency + "/" + tool.File
		delete(missing, tool.Name)
		read.Tools, read.Cut = append(read.Tools, tool), read.Cut || other.Cut
	}
	// Its instructions may not be served either. Those that would fail are kept as an unconfirmed tool is, and so last as long.
	if slices.ContainsFunc(injection.Instructions(other.Instructions, other.Tools), func(p evidence.Passage) bool { return !p.Note }) {
		from := pin.Name + "@" + pin.Version
		read.Tools = append(read.Tools, evidence.Tool{Name: "(instructions)", Description: other.Instructions, File: from, Dependency: from, Unconfirmed: true})
	}
	return len(missing) > 0 || len(read.Documented) == 0
}
