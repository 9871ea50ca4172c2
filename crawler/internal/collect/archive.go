package collect

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"

	"github.com/mcpassay/mcpassay/crawler/internal/registry"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/analysis/archive"
	"github.com/mcpassay/mcpassay/internal/analysis/toolsource"
	"github.com/mcpassay/mcpassay/internal/analysis/worker"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/output/safetext"
	"github.com/mcpassay/mcpassay/internal/web"
)

func packageOrigin(p evidence.Package) string { return ecosystem.Key(p.Registry, p.Name) }

// maxArchives bounds the work that one listing can cause; the rest are not read. One that used up the
// reader's budget counts as several.
const (
	maxArchives = 6
	costOfCut   = 3
)

// readArchives reads the archives of a draft's packages, by index. It takes them one at a time, so that
// a listing holds one slot, and gives up on a host that has failed. The hosts that it names itself count as one.
func (c *Collector) readArchives(ctx context.Context, d *Draft) []facts.Fact[facts.Archive] {
	archives := make([]facts.Fact[facts.Archive], len(d.Packages))
	count := len(d.compiled)
	failed := map[string]*facts.Outage{}
	for i, info := range d.releases {
		listed := d.Packages[i].Listed
		var file registry.File
		switch {
		case d.Packages[i].Unchecked == facts.CrowdedOut:
			archives[i] = facts.Found(facts.Archive{Unread: facts.ArchiveCrowdedOut})
			continue
		case info != nil && ecosystem.Of(listed.Registry).Compiled:
			archives[i] = compiledArchive(info)
			continue
		case info != nil && len(info.Files) > 0:
			file = info.Files[0]
		case listed.Registry == evidence.MCPB && listed.SHA256 != "" && !d.unreleased:
			file = registry.File{URL: listed.Name, Digest: "sha256:" + strings.ToLower(listed.SHA256)}
		case info == nil:
			continue
		}
		host := ""
		if info != nil {
			host = hostOf(file.URL)
		}
		switch count++; {
		case count > maxArchives:
			archives[i] = facts.Found(facts.Archive{Unread: facts.ArchiveCrowdedOut})
		case failed[host] != nil:
			archives[i].Outage = failed[host]
		default:
			archives[i] = c.readArchive(ctx, listed, info, file, &d.known)
			failed[host], count = archives[i].Outage, count+cost(archives[i].Value)-1
		}
	}
	c.readPinned(ctx, d, archives, maxArchives-count)
	return archives
}

func cost(read *facts.Archive) int {
	if read != nil && read.Cut {
		return costOfCut
	}
	return 1
}

// readArchive reads one archive, unless the record holds what it gave. info is nil for a bundle.
func (c *Collector) readArchive(ctx context.Context, listed evidence.Package, info *release, file registry.File, known *facts.Known) facts.Fact[facts.Archive] {
	if digest := shortDigest(file.Digest); file.Digest != "" && known.Packages[packageOrigin(listed)].Archive == digest {
		return facts.Found(facts.Archive{Digest: digest, Reused: true})
	}
	var sought []string
	if known.Sought != nil {
		sought = known.Sought(packageOrigin(listed))
	}
	key := contentKey(file, sought)
	read := c.contents.Get(key, func() facts.Fact[facts.Archive] { return c.download(ctx, file, info == nil, sought) })
	if !c.shared[packageOrigin(listed)] {
		c.contents.Forget(key)
	}
	if read.Value != nil && read.Value.Readme == nil && info != nil {
		return c.withRegistryReadme(ctx, listed, info, *read.Value)
	}
	return read
}

func contentKey(file registry.File, sought []string) string {
	return strings.Join(append([]string{file.URL, file.Digest}, sought...), "\x00")
}

// withRegistryReadme falls back on the registry's copy of the README, for an archive that gave none.
func (c *Collector) withRegistryReadme(ctx context.Context, p evidence.Package, info *release, read facts.Archive) facts.Fact[facts.Archive] {
	if read.Readme = info.readme; read.Readme == nil {
		history := c.history(ctx, p.Registry, p.Name)
		if history.Outage != nil {
			return facts.Unavailable[facts.Archive](history.Outage)
		}
		if history.Value != nil && history.Value.ReadmeVersion == info.Version {
			read.Readme = history.Value.readme
		}
	}
	return facts.Found(read)
}

// shortDigest keeps 160 bits, which is enough to know an archive again.
func shortDigest(digest string) string {
	algorithm, sum, _ := strings.Cut(digest, ":")
	return algorithm + ":" + sum[:min(len(sum), 40)]
}

// download fetches and reads an archive. fromListing is set when its address and digest are the publisher's
// word rather than a registry's, so that a wrong one is no outage.
func (c *Collector) download(ctx context.Context, file registry.File, fromListing bool, sought []string) facts.Fact[facts.Archive] {
	unread := func(code string) facts.Fact[facts.Archive] {
		read := facts.Archive{Unread: code}
		if code != facts.ArchiveUnavailable {
			read.Digest = shortDigest(file.Digest)
		}
		return facts.Found(read)
	}
	if file.Digest == "" || safetext.WebURL(file.URL) == "" {
		return unread(facts.ArchiveUnavailable)
	}
	if file.Size > archive.MaxCompressed {
		return unread(facts.ArchiveTooLarge)
	}
	client, leave, err := c.archives.enter(ctx, file.URL, fromListing)
	if err != nil {
		return facts.Unavailable[facts.Archive](client.Outage(err))
	}
	defer leave()
	reply, err := client.Get(ctx, file.URL, nil)
	if err == nil && !file.Matches(reply.Body) {
		err = web.ErrBadReply
	}
	big, isBig := errors.AsType[*web.TooLargeError](err)
	switch {
	case isBig && (big.Declared || string(big.Head[:]) == "\x1f\x8b" || string(big.Head[:]) == "PK"):
		return unread(facts.ArchiveTooLarge)
	case web.IsStatus(err, http.StatusNotFound), web.IsStatus(err, http.StatusGone), errors.Is(err, web.ErrPrivate), fromListing && isListingsFault(err):
		return unread(facts.ArchiveUnavailable)
	case err != nil:
		return facts.Unavailable[facts.Archive](client.Outage(err))
	}

	source, err := c.readers.Read(ctx, reply.Body, sought...)
	switch {
	case errors.Is(err, worker.ErrUnavailable), ctx.Err() != nil:
		if ctx.Err() == nil {
			c.warn(fmt.Errorf("%s: %w", file.URL, err))
		}
		return facts.Unavailable[facts.Archive](&facts.Outage{Service: facts.Archives, Cause: facts.Timeout})
	case errors.Is(err, archive.ErrTooLarge):
		return unread(facts.ArchiveTooLarge)
	case err != nil:
		return unread(facts.ArchiveUnreadable)
	}
	if source.Fault != "" {
		c.warn(fmt.Errorf("%s was not read to its end: %s", file.URL, source.Fault))
	}
	return facts.Found(c.archiveOf(source, file, sought))
}

func (c *Collector) archiveOf(source toolsource.Contents, file registry.File, sought []string) facts.Archive {
	read := facts.Archive{
		Digest: shortDigest(file.Digest), Readme: c.readme(source.ReadmePath, source.Readme, false),
		Tools: source.Tools, Documented: source.Documented, Instructions: source.Instructions, Cut: source.Cut, LockedCut: source.LockedCut, Holds: map[string]bool{},
		Bundled: source.Bundled,
	}
	for i, held := range source.Holds {
		read.Holds[sought[i]] = held
	}
	for _, locked := range source.Locked {
		read.Locked = append(read.Locked, [2]string{locked.Name, locked.Version})
	}
	return read
}

// isListingsFault recognises an address or a digest that is wrong for good.
func isListingsFault(err error) bool {
	status, _ := errors.AsType[web.StatusError](err)
	lookup, isLookup := errors.AsType[*net.DNSError](err)
	return errors.Is(err, web.ErrBadReply) || status >= http.StatusMultipleChoices && status < http.StatusInternalServerError || isLookup && lookup.IsNotFound
}
