package crawler

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/crawler/internal/listings"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/config"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/repourl"
	"github.com/mcpassay/mcpassay/internal/subject/launch"
)

// What was typed may hold a secret anywhere, so only its identity, or a word that is plainly a name, is sent or put in an error.

const targetForms = "Give a command that starts a published server (npx, uvx, docker run and the like), npm:NAME, pypi:NAME, nuget:ID, cargo:NAME, " +
	"oci:IMAGE, an address, a registry name, a server.json, or a project's folder or archive"

var (
	listingName = regexp.MustCompile(`^[A-Za-z0-9][\w-]*(\.[\w-]+)+/[\w.-]+$`)
	// looseName is what another registry than the official one may give.
	looseName  = regexp.MustCompile(`^[\w.-]+(/[\w.@-]+)+$`)
	gitHubPage = regexp.MustCompile(`(?i)^(https?://)?(www\.)?github\.com(/\S*)?$`)
	kindPrefix = regexp.MustCompile(`(?i)^(npm|pypi|nuget|cargo|oci):`)
)

func isNotation(word string) bool {
	return kindPrefix.MatchString(word) || bareAddress.MatchString(word)
}

// find returns the listing to check for what is not on disk.
func (c *checker) find(ctx context.Context, words []string) (listings.Server, error) {
	id := launch.Typed(words...)
	if len(words) == 1 && gitHubPage.MatchString(words[0]) && id.Kind != launch.OCI && id.Kind != evidence.MCPB {
		return fromGitHubPage(words[0])
	}
	if len(words) == 1 && !isNotation(words[0]) {
		// The operator's files can give any name. A registry is asked only for what can be nothing else.
		sources := c.Config.Listings
		isName := id.Kind == launch.Local && (listingName.MatchString(words[0]) ||
			looseName.MatchString(words[0]) && slices.ContainsFunc(sources.Registries, func(r string) bool { return r != sources.Official }))
		if !isName {
			sources.Registries, sources.Pages = nil, nil
		}
		switch listed, found, err := c.lookUp(ctx, words[0], sources); {
		case found, err != nil && id.Kind == launch.Local:
			return listed, err
		case isName:
			return listed, badInput(fmt.Errorf("no source lists a server named %q. %s", words[0], targetForms))
		}
	}
	c.pasted = pasted{Identity: id, words: words}
	return c.fromIdentity(ctx, &c.pasted)
}

func (c *checker) lookUp(ctx context.Context, name string, sources config.Listings) (listed listings.Server, found bool, err error) {
	if name == "" || len(sources.Files)+len(sources.Registries) == 0 {
		return listed, false, nil
	}
	catalogue := listings.NewReader(c.layer, sources, c.Warn).Read(ctx, name)
	if i := slices.IndexFunc(catalogue.Servers, func(s listings.Server) bool { return s.Name == name }); i >= 0 {
		return catalogue.Servers[i], true, nil
	}
	if err = errors.Join(catalogue.RegistryErr, badInput(catalogue.FileErr)); err == nil && catalogue.Unreadable[name] {
		err = badInput(fmt.Errorf("the listing of %q could not be read; the warning says why", name))
	}
	return listed, false, err
}

func fromGitHubPage(address string) (listings.Server, error) {
	repo, ok := repourl.Parse(address)
	if !ok || !repo.OnGitHub() {
		return listings.Server{}, badInput(errors.New("that page of GitHub is no repository; give https://github.com/OWNER/REPO"))
	}
	return listings.FromRepository(repo), nil
}

func (c *checker) fromIdentity(ctx context.Context, p *pasted) (listings.Server, error) {
	alone := func(name string, listed evidence.Package) (listings.Server, error) {
		return listings.Server{Name: name, Listing: evidence.Listing{Packages: []evidence.Package{listed}}}, nil
	}
	switch {
	case p.OtherRegistry:
		return listings.Server{}, badInput(fmt.Errorf("the command takes %s from another registry than the public one, where that name may be anything. "+
			"If that is a mirror, check %s:%[1]s", p.Name, p.Kind))
	case p.IsPackage():
		listed, err := c.release(ctx, p)
		if err != nil {
			return listings.Server{}, err
		}
		return alone(p.Kind+":"+listed.Name, listed)
	case p.Kind == launch.OCI:
		reference := p.Name
		if strings.Contains(p.Version, ":") {
			reference += "@" + p.Version
		} else if p.Version != "" {
			reference += ":" + p.Version
		}
		if ecosystem.ListedImage(reference, "").Key != "" {
			return alone(p.Kind+":"+reference, evidence.Package{Registry: p.Kind, Name: reference})
		}
	case p.Kind == evidence.MCPB:
		return alone(p.Key, evidence.Package{Registry: p.Kind, Name: p.Name})
	case p.Kind == launch.Remote:
		return p.endpoint()
	case p.Kind == launch.Git:
		repo, _ := repourl.Parse(p.Name)
		if _, repo.Folder, _ = strings.Cut(p.Key, "#"); !repo.OnGitHub() {
			return listings.Server{}, badInput(fmt.Errorf("the repository is on %s, and only GitHub can be checked so far", repo.Host))
		}
		return listings.FromRepository(repo), nil
	}
	return listings.Server{}, badInput(p.untraced())
}

// release returns the package at the version that would run today.
func (c *checker) release(ctx context.Context, p *pasted) (evidence.Package, error) {
	listed := evidence.Package{Registry: p.Kind, Name: p.spelling(), Version: p.Version}
	if p.Version == "" || p.Version == "latest" {
		return listed, nil
	}
	switch version := c.collector.Resolve(ctx, p.Kind, listed.Name, p.Version); {
	case version.Outage != nil:
		return listed, fmt.Errorf("%s could not be asked which version of %s is meant; this says nothing about the server", p.Kind, listed.Name)
	case version.Value == nil:
		asked, _, _ := strings.Cut(p.Version, " ")
		return listed, badInput(fmt.Errorf("%s has no version of %s that matches %q", p.Kind, listed.Name, asked))
	default:
		listed.Version, listed.Pinned = *version.Value, true
	}
	return listed, nil
}

func samePackage(a, b evidence.Package) bool {
	return ecosystem.Key(a.Registry, a.Name) == ecosystem.Key(b.Registry, b.Name)
}
