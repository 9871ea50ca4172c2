package collect

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"errors"
	"fmt"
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

// The evidence codes for an archive that gave nothing.
const (
	tooLarge    = "archive_too_large"
	unreadable  = "archive_unreadable"
	unavailable = "archive_unavailable"
)

// contents is what an archive gave.
type contents struct {
	facts.Archive
	// digest is empty when the archive should be tried again next time.
	digest string
	// stored is set when the archive was not downloaded, because the record holds its tools.
	stored       bool
	tools        []evidence.Tool
	instructions string
	cut          bool
}

func packageOrigin(p evidence.Package) string { return ecosystem.Key(p.Registry, p.Name) }

// readArchive reads the archive of the draft's ith package, unless the last result did.
func (c *Collector) readArchive(ctx context.Context, d *Draft, i int) {
	p, info := &d.Packages[i], d.releases[i]
	var file registry.File
	switch {
	case info != nil && len(info.Files) > 0:
		file = info.Files[0]
	case p.Listed.Registry == evidence.MCPB && p.Listed.SHA256 != "" && d.folder == nil:
		file, p.Page = registry.File{URL: p.Listed.Name, Digest: "sha256:" + strings.ToLower(p.Listed.SHA256)}, p.Listed.Name
	case info == nil:
		return
	}

	var fact facts.Fact[contents]
	seen := d.seenPackage(p.Listed)
	if file.Digest != "" && seen.Archive == shortDigest(file.Digest) {
		fact = facts.Found(contents{Archive: facts.Archive{Unread: seen.Unread, Readme: seen.Readme}, digest: seen.Archive, stored: true})
	} else {
		key := file.URL + " " + file.Digest
		fact = c.contents.Get(key, func() facts.Fact[contents] { return c.download(ctx, file, info == nil) })
		if !c.shared[packageOrigin(p.Listed)] {
			c.contents.Forget(key)
		}
	}
	if fact.Value != nil && fact.Value.Unread == unavailable && info != nil && seen.Version != "" && seen.Unread != unavailable {
		// The registry served this package before, and its lapse must not clear what was found there.
		fact = facts.Unavailable[contents](&facts.Outage{Service: facts.Archives, Cause: facts.Refused})
	}
	if fact.Value != nil && fact.Value.Readme == nil && !fact.Value.stored && info != nil {
		fact = c.withRegistryReadme(ctx, p.Listed, info, *fact.Value)
	}
	if p.Archive.Outage, d.read[i] = fact.Outage, fact.Value; fact.Value != nil {
		p.Archive.Value = &fact.Value.Archive
	}
}

// withRegistryReadme falls back on the registry's copy of the README, for an archive that gave none.
func (c *Collector) withRegistryReadme(ctx context.Context, p evidence.Package, info *release, read contents) facts.Fact[contents] {
	if read.Readme = info.readme; read.Readme == nil {
		history := c.history(ctx, p.Registry, p.Name)
		if history.Outage != nil {
			return facts.Unavailable[contents](history.Outage)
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
func (c *Collector) download(ctx context.Context, file registry.File, fromListing bool) facts.Fact[contents] {
	unread := func(code string) facts.Fact[contents] {
		read := contents{Archive: facts.Archive{Unread: code}}
		if code != unavailable {
			read.digest = shortDigest(file.Digest)
		}
		return facts.Found(read)
	}
	if file.Digest == "" || safetext.WebURL(file.URL) == "" {
		return unread(unavailable)
	}
	if file.Size > archive.MaxCompressed {
		return unread(tooLarge)
	}
	c.slots <- struct{}{}
	defer func() { <-c.slots }()

	client := c.archives.client(file.URL)
	reply, err := client.Get(ctx, file.URL, nil)
	if err == nil && !matches(file.Digest, reply.Body) {
		err = web.ErrBadReply
	}
	big, isBig := errors.AsType[*web.TooLargeError](err)
	switch {
	case isBig && (big.Declared || string(big.Head[:]) == "\x1f\x8b" || string(big.Head[:]) == "PK"):
		return unread(tooLarge)
	case web.IsStatus(err, http.StatusNotFound), web.IsStatus(err, http.StatusGone), errors.Is(err, web.ErrPrivate), fromListing && isListingsFault(err):
		return unread(unavailable)
	case err != nil:
		return facts.Unavailable[contents](client.Outage(err))
	}

	source, err := toolsource.Read(reply.Body)
	switch {
	case errors.Is(err, archive.ErrTooLarge):
		return unread(tooLarge)
	case err != nil:
		return unread(unreadable)
	}
	return facts.Found(contents{
		Archive: facts.Archive{Readme: injection.ReadmeFile(source.ReadmePath, source.Readme, false)},
		digest:  shortDigest(file.Digest), tools: source.Tools, instructions: source.Instructions, cut: source.Cut,
	})
}

// isListingsFault recognises an address or a digest that is wrong for good.
func isListingsFault(err error) bool {
	status, _ := errors.AsType[web.StatusError](err)
	lookup, isLookup := errors.AsType[*net.DNSError](err)
	return errors.Is(err, web.ErrBadReply) || status >= http.StatusMultipleChoices && status < http.StatusInternalServerError || isLookup && lookup.IsNotFound
}

func matches(digest string, data []byte) bool {
	switch algorithm, sum, _ := strings.Cut(digest, ":"); algorithm {
	case "sha512":
		return sum == fmt.Sprintf("%x", sha512.Sum512(data))
	case "sha256":
		return sum == fmt.Sprintf("%x", sha256.Sum256(data))
	default:
		return sum == fmt.Sprintf("%x", sha1.Sum(data))
	}
}
