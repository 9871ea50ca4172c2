package crawler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/crawler/internal/carry"
	"github.com/mcpassay/mcpassay/crawler/internal/collect"
	"github.com/mcpassay/mcpassay/crawler/internal/listings"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/repourl"
	"github.com/mcpassay/mcpassay/internal/web"
)

// Check runs every check on one server, live, and returns the record that a first crawl would write.
// It writes nothing. When a service could not be asked, the record is pending and still holds the result.
//
// The target is a registry name, npm:NAME[@VERSION], pypi:NAME[==VERSION], nuget:ID, cargo:NAME, oci:IMAGE, a GitHub address,
// an endpoint's address, a server.json, or a project's folder.
func Check(ctx context.Context, o Options, target string) (*evidence.Record, error) {
	layer, err := o.layer()
	if err != nil {
		return nil, err
	}
	defer layer.Close()
	draft, err := draftOf(ctx, &o, layer, strings.TrimSpace(target))
	if err != nil {
		return nil, err
	}
	draft.Gateway = listings.NewReader(layer, o.Config.Listings, o.Warn).IsGateway(ctx, draft.Name, &draft.Listing)
	collector := collect.New(layer, o.Config.Upstream, o.Token, o.Now, o.Warn)
	defer collector.Close()
	collector.Prepare(ctx, []*collect.Draft{draft})
	collector.Inspect(ctx, draft)
	for _, p := range draft.Packages {
		// A version typed on the command line is the user's slip, not the server's failure, unless it was removed for a reason.
		advised := p.Advisories.Outage != nil || slices.ContainsFunc(*cmp.Or(p.Advisories.Value, new([]facts.Advisory)), func(a facts.Advisory) bool { return a.Critical })
		if p.Listed.Pinned && draft.Listing.Source == "" && p.Release == (facts.Fact[facts.Release]{}) && !advised {
			return nil, badInput(fmt.Errorf("%s has no version %q of %s; give an exact one, or none for the latest", p.Listed.Registry, p.Listed.Version, p.Listed.Name))
		}
	}
	collector.Probe(ctx, draft)
	if err := cmp.Or(collector.GitHub.Err(), ctx.Err()); err != nil {
		return nil, err
	}

	if len(draft.Endpoints) == 1 && strings.HasPrefix(draft.Endpoints[0].URL, draft.Name+"?") {
		// The target was an address, whose query may hold the user's key.
		draft.Endpoints[0].URL, draft.Listing.Remotes[0].URL = draft.Name, draft.Name
	}

	record := newRecord(&server{name: draft.Name, listing: draft.Listing})
	next, a := judge(&carry.Memory{}, draft, record, o.Now)
	a.Result.Trigger = evidence.TriggerForced
	next.Record(record, &a)
	if record.Seen, record.Tools = (evidence.Seen{}), append([]evidence.Tool{}, record.Tools...); !carry.Recordable(&a.Result, nil) {
		record.Pending = &evidence.Pending{Since: o.Now, Code: codeOf(&a.Result)}
	}
	return record, nil
}

func draftOf(ctx context.Context, o *Options, layer *web.Layer, target string) (*collect.Draft, error) {
	var listed listings.Server
	info, statErr := os.Stat(target)
	registry, spec, _ := strings.Cut(target, ":")
	repo, isRepo := repourl.Parse(target)
	var err error
	switch registry = strings.ToLower(registry); {
	case statErr == nil && info.IsDir():
		draft, err := collect.FolderDraft(target)
		return draft, badInput(err)
	case statErr == nil, isPath(target):
		listed, err = fromFile(target)
	case ecosystem.Of(registry) != nil:
		listed, err = fromPackage(registry, spec)
	case registry == ecosystem.OCI:
		listed, err = fromImage(spec)
	case isRepo && repo.OnGitHub() && strings.Contains(strings.ToLower(target), "github.com"):
		listed = listings.FromRepository(repo)
	case gitHubPage.MatchString(target):
		err = badInput(fmt.Errorf("%q is no repository; give https://github.com/OWNER/REPO", target))
	case registry == "http", registry == "https":
		address := listings.WithoutPassword(target)
		listed.Name, _, _ = strings.Cut(address, "?")
		listed.Listing.Remotes = []evidence.Remote{{Type: "streamable-http", URL: address}}
	default:
		listed, err = fromSources(ctx, o, layer, target)
	}
	draft := collect.NewDraft(listed.Name, listed.Listing, nil, facts.Known{})
	draft.ToolLists = listed.ToolLists()
	return draft, err
}

var gitHubPage = regexp.MustCompile(`(?i)^(https?://)?(www\.)?github\.com(/|$)`)

// isPath recognises a target that can only be meant as a file.
func isPath(target string) bool {
	return strings.HasPrefix(target, ".") || filepath.IsAbs(target) || strings.EqualFold(filepath.Base(target), "server.json") && !strings.Contains(target, "://")
}

func fromFile(path string) (listings.Server, error) {
	data, err := listings.ReadJSONFile(path)
	if err != nil {
		return listings.Server{}, badInput(err)
	}
	listed, err := listings.ParseServerJSON(data)
	if err == nil && strings.EqualFold(filepath.Base(path), "package.json") {
		err = errors.New("give the project's folder instead")
	}
	if err != nil {
		return listed, badInput(fmt.Errorf("%s: not a server.json: %w", path, err))
	}
	return listed, nil
}

func fromPackage(registry, spec string) (listings.Server, error) {
	p := evidence.Package{Registry: registry, Name: strings.Replace(spec, "==", "@", 1)}
	if at := strings.LastIndex(p.Name, "@"); at > 0 {
		p.Name, p.Version = p.Name[:at], p.Name[at+1:]
	}
	p.Pinned = p.Version != "" && p.Version != "latest"
	if !ecosystem.Valid(registry, p.Name) {
		return listings.Server{}, badInput(fmt.Errorf("%q is not a name that %s allows", p.Name, registry))
	}
	return listings.Server{Name: registry + ":" + p.Name, Listing: evidence.Listing{Packages: []evidence.Package{p}}}, nil
}

func fromImage(reference string) (listings.Server, error) {
	if ecosystem.ListedImage(reference, "").Key == "" {
		return listings.Server{}, badInput(fmt.Errorf("%q is no image; give oci:HOST/NAME, with :TAG or @sha256:DIGEST", reference))
	}
	p := evidence.Package{Registry: ecosystem.OCI, Name: reference}
	return listings.Server{Name: ecosystem.OCI + ":" + reference, Listing: evidence.Listing{Packages: []evidence.Package{p}}}, nil
}

func fromSources(ctx context.Context, o *Options, layer *web.Layer, name string) (listings.Server, error) {
	const forms = "a target is a registry name, npm:NAME, pypi:NAME, nuget:ID, cargo:NAME, oci:IMAGE, a GitHub or endpoint address, a server.json or a folder"
	if name == "" || !strings.Contains(name, "/") && len(o.Config.Listings.Files) == 0 {
		return listings.Server{}, badInput(fmt.Errorf("%q is no file and no server's name; %s", name, forms))
	}
	catalogue := listings.NewReader(layer, o.Config.Listings, o.Warn).Read(ctx, name)
	if i := slices.IndexFunc(catalogue.Servers, func(s listings.Server) bool { return s.Name == name }); i >= 0 {
		return catalogue.Servers[i], nil
	}
	if err := errors.Join(catalogue.RegistryErr, badInput(catalogue.FileErr)); err != nil {
		return listings.Server{}, err
	}
	if catalogue.Unreadable[name] {
		return listings.Server{}, badInput(fmt.Errorf("the listing of %q could not be read; the warning says why", name))
	}
	return listings.Server{}, badInput(fmt.Errorf("no source lists a server named %q; %s", name, forms))
}
