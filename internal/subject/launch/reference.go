package launch

import (
	"cmp"
	"encoding/base64"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/repourl"
	"github.com/mcpassay/mcpassay/internal/subject"
)

var (
	// The notations that show by themselves what they name.
	npmNotation   = regexp.MustCompile(`^@[\w.-]+/[\w.-]+(@.*)?$|^[a-z][\w.-]*@(latest|[\^~]?\d+\.\d+\.\d+[\w.+-]*)$`)
	pypiNotation  = regexp.MustCompile(`^[\w.-]+(\[[\w,-]+\])?[=>~]=\d[\w.*]*$|^git\+\w+://`)
	gitNotation   = regexp.MustCompile(`^git@[\w.-]+:|^(github|gitlab|bitbucket):|^(ssh|git)://`)
	imageNotation = regexp.MustCompile(`^(mcp|([a-z\d-]+\.)*(docker\.io|ghcr\.io|quay\.io|gcr\.io|pkg\.dev|azurecr\.io|ecr\.aws|mcr\.microsoft\.com)|registry\.[a-z.]+)/` +
		`|^[a-z\d][a-z\d._:-]*(/[a-z\d._-]+)+:[\w.-]+$|@sha256:`)
	// bareAddress is one without its scheme, which a listing's name, such as com.example/mcp, must not pass for.
	bareAddress = regexp.MustCompile(`^(mcp|api|server|www)(\.[a-z\d-]+){2,}(/|$)`)
	gitKey      = regexp.MustCompile(`^(.*?)(?:#([^@]*))?(?:@([^@/:]*))?$`)
	// installLink matches the links behind a README's buttons, which hold a server's JSON.
	installLink = regexp.MustCompile(`^(?:cursor://[^/]*/mcp/install|vscode(?:-insiders)?:mcp/install|` +
		`https://(?:(?:www\.)?cursor\.com/(?:\w+/)?install-mcp|(?:insiders\.)?vscode\.dev/redirect(?:/mcp/install)?))\?(.*)$`)
)

// reference reads one word that names a subject without running it.
func (u *unwrapper) reference(word string) (Identity, bool) {
	if m := installLink.FindStringSubmatch(word); m != nil {
		return u.link(m[1])
	}
	if webScheme.MatchString(word) {
		if id, ok := page(word); ok {
			return id, true
		}
		return URL(word), true
	}
	if id, ok := page("https://" + word); ok && !strings.Contains(strings.Split(word, "/")[0], ":") {
		return id, true
	}
	switch kind, rest, _ := strings.Cut(word, ":"); {
	case gitNotation.MatchString(word):
		address, ref, _ := strings.Cut(word, "#")
		return Repository(address, ref, "")
	case rest != "" && slices.Contains(kinds, strings.ToLower(kind)):
		return u.ofKind(strings.ToLower(kind), strings.TrimSpace(rest))
	case npmNotation.MatchString(word):
		return npmPackage(word)
	case pypiNotation.MatchString(word):
		return pythonPackage(word)
	case imageNotation.MatchString(word):
		return Image(word)
	case bareAddress.MatchString(word):
		return URL("https://" + word), true
	}
	return Identity{}, false
}

var kinds = []string{evidence.NPM, evidence.PyPI, ecosystem.NuGet.Kind, ecosystem.Cargo.Kind, OCI, "docker", Git, Remote, evidence.MCPB}

func (u *unwrapper) ofKind(kind, spec string) (Identity, bool) {
	switch kind {
	case evidence.NPM:
		return u.read(npmPackage, spec)
	case evidence.PyPI:
		return u.read(pythonPackage, spec)
	case OCI, "docker":
		if name, tag, _ := strings.Cut(spec, "@"); tag != "" && !strings.Contains(tag, ":") {
			spec = name + ":" + tag
		}
		return Image(strings.TrimPrefix(spec, "//"))
	case Git:
		if m := gitKey.FindStringSubmatch(spec); m != nil {
			return Repository(m[1], m[3], m[2])
		}
		return Identity{}, false
	case Remote:
		return URL(spec), webScheme.MatchString(spec)
	case evidence.MCPB:
		return page(spec)
	}
	name, version, _ := strings.Cut(spec, "@")
	return Package(kind, name, version)
}

// link reads the query of an install link: JSON, by itself or as a parameter, in base64 or in another link.
func (u *unwrapper) link(query string) (Identity, bool) {
	parameters, _ := url.ParseQuery(strings.ReplaceAll(query, "+", "%2B"))
	if m := installLink.FindStringSubmatch(parameters.Get("url")); m != nil {
		query = m[1]
	}
	whole, _ := url.PathUnescape(query)
	text := cmp.Or(parameters.Get("config"), whole)
	if decoded, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(text, "=")); err == nil {
		text = string(decoded)
	}
	return u.block(text)
}

// packagePages match the path of a package's web page, with its name and version.
var packagePages = map[string]*regexp.Regexp{
	evidence.NPM:         regexp.MustCompile(`^/package/((?:@[^/]+/)?[^/]+)(?:/v/([^/]+))?`),
	evidence.PyPI:        regexp.MustCompile(`^/(?:project|p)/([^/]+)(?:/(\d[^/]*))?`),
	ecosystem.NuGet.Kind: regexp.MustCompile(`^/packages/([^/]+)(?:/(\d[^/]*))?`),
	ecosystem.Cargo.Kind: regexp.MustCompile(`^/crates/([^/]+)(?:/(\d[^/]*))?`),
}

// Registry says where a kind of package is published.
type Registry struct {
	// Address is what a launcher's option for the registry is by default.
	Address string `json:"address"`
	// Sites are the hosts of its web pages, without www.
	Sites []string `json:"sites"`
}

// Registries returns the public registries by kind, for the browser's tracer too.
func Registries() map[string]Registry {
	all := map[string]Registry{}
	for _, e := range ecosystem.All() {
		a, _ := subject.ParseAddress(e.Registry)
		labels := strings.Split(a.Hostname, ".")
		// KIND.example is reserved, so it can only stand for the public registry.
		r := Registry{e.Registry, []string{e.Kind + ".example", strings.Join(labels[len(labels)-2:], ".")}}
		switch e.Kind {
		case evidence.NPM:
			r.Sites = append(r.Sites, labels[len(labels)-2]+".com")
		case evidence.PyPI:
			r.Address += "/simple"
		}
		all[e.Kind] = r
	}
	return all
}

var (
	registries = Registries()
	forges     = strings.Fields("github.com gitlab.com bitbucket.org codeberg.org")
	// These match a host and a path.
	hubPage      = regexp.MustCompile(`^hub\.docker\.com/(?:(?:r|repository/docker)/([^/]+/[^/]+)|_/([^/]+)|(mcp)/server(/[^/]+))`)
	ghcrPage     = regexp.MustCompile(`^github\.com/([^/]+)/[^/]+/pkgs/container/(.+?)(?:/\d+|/versions)?/?$`)
	smitheryPage = regexp.MustCompile(`^smithery\.ai/servers?/(@[^/]+/[^/]+|[^/]+(?:/[^/]+)?)`)
	releaseAsset = regexp.MustCompile(`^github\.com/[\w.-]+/[\w.-]+/releases/(download/[\w.@/+-]+|latest/download/[\w.+-]+)\.(mcpb|dxt)$`)
	// forgeAPI is a forge's own endpoint, and no repository.
	forgeAPI = regexp.MustCompile(`^[^/]+/api/`)
)

// page reads the address of a page about a package, an image or a repository.
func page(raw string) (Identity, bool) {
	a, ok := subject.ParseAddress(raw)
	if !ok {
		return Identity{}, false
	}
	host := strings.TrimPrefix(a.Authority, "www.")
	for kind, r := range registries {
		if m := packagePages[kind].FindStringSubmatch(a.Path); m != nil && slices.Contains(r.Sites, host) {
			return Package(kind, m[1], m[2])
		}
	}
	place := host + a.Path
	if m := hubPage.FindStringSubmatch(place); m != nil {
		return Image(strings.Join(m[1:], ""))
	}
	if m := ghcrPage.FindStringSubmatch(place); m != nil {
		return Image("ghcr.io/" + m[1] + "/" + m[2])
	}
	if m := smitheryPage.FindStringSubmatch(place); m != nil {
		return onSmithery(m[1])
	}
	if m := releaseAsset.FindStringSubmatch(place); m != nil {
		return Identity{Kind: evidence.MCPB, Name: a.Key, Key: subject.OfPackage(evidence.MCPB, a.Key), Pinned: !strings.HasPrefix(m[1], "latest")}, true
	}
	repo, ok := repourl.Parse(raw)
	if !ok || forgeAPI.MatchString(place) || !slices.Contains(forges, host) && !strings.HasSuffix(a.Path, ".git") {
		return Identity{}, false
	}
	return Repository(raw, "", repo.Folder)
}
