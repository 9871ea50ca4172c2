// Package repourl reduces the many spellings of a repository's address to host, path and folder.
package repourl

import (
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
)

const gitHubHost = "github.com"

// Repo is a repository's address.
type Repo struct {
	Host string
	// Path is owner/name, with any GitLab subgroups, in the letter case given.
	Path string
	// Folder is the folder that a /tree/ or /blob/ address points into.
	Folder string
}

var (
	shorthands = map[string]string{"github": gitHubHost, "gitlab": "gitlab.com", "bitbucket": "bitbucket.org"}
	schemes    = []string{"https", "http", "git", "ssh"}
	// scpLike matches git@host:path and ssh://git@host:path, but not a port.
	scpLike = regexp.MustCompile(`^(?:ssh://|git://|https?://)?(?:[^@/:]+@)?([\w-]+(?:\.[\w-]+)+):/?([^\d/].*|\d+[^\d/].*)$`)
	segment = regexp.MustCompile(`^[\w.~-]+$`)
	// gitHubAlias matches GitHub's second SSH host, and the host aliases that people use for several accounts.
	gitHubAlias = regexp.MustCompile(`^(ssh\.github\.com|github\.com[-_][\w-]+)$`)
	// sitePages are first path segments on GitHub that are not accounts.
	sitePages = []string{"about", "apps", "collections", "enterprise", "features", "login", "marketplace", "mcp", "orgs",
		"search", "settings", "site", "sponsors", "topics", "trending", "user-attachments", "users"}
)

// Parse reads a web, git or ssh address, npm's shorthands, or a bare owner/name, which means GitHub.
func Parse(raw string) (Repo, bool) {
	raw = strings.TrimPrefix(strings.TrimSpace(raw), "git+")
	prefix, rest, _ := strings.Cut(raw, ":")
	first, _, _ := strings.Cut(raw, "/")
	switch m := scpLike.FindStringSubmatch(raw); {
	case shorthands[prefix] != "":
		raw = "https://" + shorthands[prefix] + "/" + rest
	case m != nil:
		raw = "https://" + m[1] + "/" + m[2]
	case strings.Contains(raw, "://"):
	case strings.Contains(first, "."):
		raw = "https://" + raw
	case strings.Count(raw, "/") == 1:
		raw = "https://" + gitHubHost + "/" + raw
	}
	u, err := url.Parse(raw)
	// A host with no dot is an alias in someone's SSH configuration.
	if err != nil || !slices.Contains(schemes, u.Scheme) || !strings.Contains(strings.Trim(u.Hostname(), "."), ".") {
		return Repo{}, false
	}
	repo := Repo{Host: strings.TrimPrefix(strings.ToLower(u.Hostname()), "www.")}
	if gitHubAlias.MatchString(repo.Host) {
		repo.Host = gitHubHost
	}
	parts := strings.FieldsFunc(u.Path, func(r rune) bool { return r == '/' })
	if len(parts) < 2 {
		return Repo{}, false
	}
	end := 2
	if repo.Host != gitHubHost {
		for end < len(parts) && !slices.Contains([]string{"-", "tree", "blob", "src", "issues"}, parts[end]) {
			end++
		}
	} else if slices.Contains(sitePages, strings.ToLower(parts[0])) {
		return Repo{}, false
	}
	// pip writes a revision after an @.
	parts[end-1], _, _ = strings.Cut(parts[end-1], "@")
	parts[end-1] = strings.TrimSuffix(parts[end-1], ".git")
	for _, part := range parts[:end] {
		if !segment.MatchString(part) || strings.Trim(part, ".") == "" {
			return Repo{}, false
		}
	}
	repo.Path, repo.Folder = strings.Join(parts[:end], "/"), folder(parts[end:])
	return repo, true
}

// folder takes the folder from what follows the repository: tree/REF/FOLDER or blob/REF/FOLDER/FILE.
func folder(parts []string) string {
	if len(parts) > 0 && parts[0] == "-" {
		parts = parts[1:]
	}
	switch {
	case len(parts) < 3:
	case parts[0] == "blob" && path.Ext(parts[len(parts)-1]) != "":
		return CleanFolder(strings.Join(parts[2:len(parts)-1], "/"))
	case parts[0] == "tree" || parts[0] == "blob":
		return CleanFolder(strings.Join(parts[2:], "/"))
	}
	return ""
}

// CleanFolder returns a relative folder that cannot leave its repository; the root is "".
func CleanFolder(folder string) string {
	return strings.TrimPrefix(path.Clean("/"+strings.ReplaceAll(folder, `\`, "/")), "/")
}

// OnGitHub reports whether the repository is on github.com.
func (r Repo) OnGitHub() bool { return r.Host == gitHubHost }

// Key is equal for two spellings of one address. It does not follow renames.
func (r Repo) Key() string { return r.Host + "/" + strings.ToLower(r.Path) }

// URL is the repository's web address.
func (r Repo) URL() string { return "https://" + r.Host + "/" + r.Path }

// Owner is the first segment of the path.
func (r Repo) Owner() string {
	owner, _, _ := strings.Cut(r.Path, "/")
	return owner
}
