package policy

import (
	"regexp"
	"strings"

	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/subject/launch"
)

const targetForms = "a listing's name, npm:NAME, pypi:NAME, nuget:ID, cargo:NAME, oci:IMAGE, git:URL, local:NAME or a URL without a query"

// Target is a server as a policy names it.
type Target struct {
	// Identity is empty for a listing's name.
	launch.Identity
	// Typed is the name as the policy has it, and Only the version that it is narrowed to.
	Typed, Only string
}

var listingName = regexp.MustCompile(`^[^@:\s]+/[^:]+$`)

func parseTarget(server, version string) (t Target, ok bool) {
	t.Typed, t.Only = strings.TrimSpace(server), strings.TrimSpace(version)
	switch kind, name, _ := strings.Cut(t.Typed, ":"); strings.ToLower(kind) {
	case launch.OCI:
		t.Identity, ok = launch.Image(name)
		ok = ok && t.Version == ""
	case launch.Git:
		t.Identity, ok = launch.Repository(name, "", "")
	case launch.Local:
		t.Identity, ok = launch.Identity{Kind: launch.Local, Name: name}, name != ""
	case "http", "https", "ws", "wss":
		t.Identity = launch.URL(t.Typed)
		ok = (t.Key != "" && t.Address.Host != launch.Mask || t.HasWildcard()) && !strings.ContainsAny(t.Typed, "?#")
	default:
		t.Identity, ok = launch.Package(strings.ToLower(kind), name, t.Only)
		ok = ok || listingName.MatchString(t.Typed)
	}
	return t, ok
}

var packageVersion = regexp.MustCompile(`^(\w+:.[^@=]*)(?:@|==)(.+)$`)

func denial(typed string) (Target, bool) {
	t, ok := parseTarget(typed, "")
	if m := packageVersion.FindStringSubmatch(t.Typed); !ok && m != nil {
		t, _ = parseTarget(m[1], m[2])
		t.Only, ok = t.Version, t.Pinned
	}
	return t, ok && !t.HasWildcard()
}

// HasWildcard reports whether the name holds a star that is no mask. It is taken as it is written, and so matches nothing.
func (t *Target) HasWildcard() bool {
	return strings.Contains(strings.ReplaceAll(t.Typed, launch.Mask, ""), "*")
}

// Names reports whether the target is a server, which belongs to the given listing or to none.
// typed is its name in the config, which is all that a local server has.
func (t *Target) Names(id launch.Identity, listing, typed string) bool {
	e := ecosystem.Of(id.Kind)
	switch {
	case t.Kind == launch.Remote && t.Key == "", t.Only != "" && t.Only != id.Version && (e == nil || !e.Same(t.Only, id.Version)):
		return false
	case t.Kind == "":
		return strings.EqualFold(t.Typed, listing)
	case t.Kind == launch.Local:
		return t.Name == typed && (id.Kind == launch.Local || id.WasLocal)
	case t.Kind != id.Kind:
		return false
	case id.Kind == launch.Remote:
		// An address with a token is written as the audit shows it.
		return t.Key == id.Key || strings.TrimRight(t.Typed, "/") == strings.TrimRight(id.Name, "/")
	}
	// By name too, since a package from another registry has no key.
	return t.Key == id.Key || t.Name == id.Name
}
