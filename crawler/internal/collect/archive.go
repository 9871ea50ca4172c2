package collect

import (
	"context"
	"errors"
	"net"
	"net/http"
	"strings"

	"github.com/mcpassay/mcpassay/crawler/internal/registry"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/analysis/archive"
	"github.com/mcpassay/mcpassay/internal/analysis/injection"
	"github.com/mcpassay/mcpassay/internal/analysis/toolsource"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/output/safetext"
	"github.com/mcpassay/mcpassay/internal/web"
)

func packageOrigin(p evidence.Package) string { return ecosystem.Key(p.Registry, p.Name) }

// readArchive reads the archive of the draft's ith package, unless the last result did.
func (c *Collector) readArchive(ctx context.Context, d *Draft, i int) {
	p, info := &d.Packages[i], d.releases[i]
	var file registry.File
	switch {
	case info != nil && len(info.Files) > 0:
		file = info.Files[0]
	case p.Listed.Registry == evidence.MCPB && p.Listed.SHA256 != "" && !d.unreleased:
		file, p.Page = registry.File{URL: p.Listed.Name, Digest: "sha256:" + strings.ToLower(p.Listed.SHA256)}, p.Listed.Name
	case info == nil:
		return
	}

	if file.Digest != "" && d.known.Packages[packageOrigin(p.Listed)].Archive == shortDigest(file.Digest) {
		p.Archive = facts.Found(facts.Archive{Digest: shortDigest(file.Digest), Reused: true})
		return
	}
	key := file.URL + " " + file.Digest
	p.Archive = c.contents.Get(key, func() facts.Fact[facts.Archive] { return c.download(ctx, file, info == nil) })
	if !c.shared[packageOrigin(p.Listed)] {
		c.contents.Forget(key)
	}
	if p.Archive.Value != nil && p.Archive.Value.Readme == nil && info != nil {
		p.Archive = c.withRegistryReadme(ctx, p.Listed, info, *p.Archive.Value)
	}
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
func (c *Collector) download(ctx context.Context, file registry.File, fromListing bool) facts.Fact[facts.Archive] {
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
	c.slots <- struct{}{}
	defer func() { <-c.slots }()

	client := c.archives.client(file.URL)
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

	source, err := toolsource.Read(reply.Body)
	switch {
	case errors.Is(err, archive.ErrTooLarge):
		return unread(facts.ArchiveTooLarge)
	case err != nil:
		return unread(facts.ArchiveUnreadable)
	}
	return facts.Found(facts.Archive{
		Digest: shortDigest(file.Digest), Readme: injection.ReadmeFile(source.ReadmePath, source.Readme, false),
		Tools: source.Tools, Instructions: source.Instructions, Cut: source.Cut,
	})
}

// isListingsFault recognises an address or a digest that is wrong for good.
func isListingsFault(err error) bool {
	status, _ := errors.AsType[web.StatusError](err)
	lookup, isLookup := errors.AsType[*net.DNSError](err)
	return errors.Is(err, web.ErrBadReply) || status >= http.StatusMultipleChoices && status < http.StatusInternalServerError || isLookup && lookup.IsNotFound
}
