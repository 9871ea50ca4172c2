// Package ecosystem knows, for each kind of package that gets the package checks, how its names are
// spelt, how its versions are ordered, and how it is run. Each is one file.
package ecosystem

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"deps.dev/util/semver"
)

const maxName = 214

// Ecosystem is one kind of package.
type Ecosystem struct {
	// Kind is its name in listings and records, and that of its registry as a service.
	Kind string
	// Registry is the public registry's address.
	Registry string
	// OSV and DepsDev are its names at those services. DepsDev is empty when that has no graphs of it.
	OSV, DepsDev string
	// Runner is the command that runs "NAME@VERSION".
	Runner []string
	// After holds the words that follow it, and BeforeArguments those that keep the package's arguments from the runner.
	After, BeforeArguments []string
	// Popular holds the most downloaded names, one a line.
	Popular string
	// WellKnown is a small, old release that has an advisory, for doctor to ask about.
	WellKnown Release
	// Spelt is set when OSV and deps.dev know a package only as its registry spells it, and not by its normal name.
	Spelt bool
	// Compiled is set when its packages are in a language whose tools we do not read, and have no attestations.
	Compiled bool

	name *regexp.Regexp
	// normalize is nil when names are exact.
	normalize func(name string) string
	// exact matches a text that names one version, which is its first group.
	exact *regexp.Regexp
	order semver.System
}

// Release is one version of a package.
type Release struct{ Name, Version string }

func (r Release) String() string { return r.Name + " " + r.Version }

var all []*Ecosystem

func define(e Ecosystem) *Ecosystem {
	all = append(all, &e)
	return &e
}

// All returns the ecosystems, in the order of their files.
func All() []*Ecosystem { return slices.Clone(all) }

// Of returns the ecosystem of a kind, or nil for a kind that gets no package checks.
func Of(kind string) *Ecosystem {
	for _, e := range all {
		if e.Kind == kind {
			return e
		}
	}
	return nil
}

// Normalize returns the form under which two spellings are one package.
func Normalize(kind, name string) string {
	if kind == OCI {
		return cmp.Or(strings.TrimPrefix(ParseImage(name).Key, OCI+":"), name)
	}
	if e := Of(kind); e != nil && e.normalize != nil {
		return e.normalize(name)
	}
	return name
}

// Key identifies a package across registries, as "kind:name".
func Key(kind, name string) string { return kind + ":" + Normalize(kind, name) }

// Valid reports whether an ecosystem allows a name.
func Valid(kind, name string) bool {
	e := Of(kind)
	return e != nil && len(name) <= maxName && e.name.MatchString(name)
}

// IsPublic reports whether a listing's base URL is the public registry, or the operator's mirror of it.
// Hosts are compared whole: on a test index or any other, a name is another package.
func (e *Ecosystem) IsPublic(baseURL, mirror string) bool {
	host := func(address string) string {
		u, err := url.Parse(address)
		if err != nil {
			return ""
		}
		return strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(u.Host), ":443"), ".")
	}
	// KIND.example is reserved, so it can only stand for the public registry.
	known := []string{host(e.Registry), host(mirror), e.Kind + ".example"}
	return baseURL == "" || host(baseURL) != "" && slices.Contains(known, host(baseURL))
}

// Exact returns the one version that a text names. A tag or a range names none.
func (e *Ecosystem) Exact(text string) (string, bool) {
	// Runners take 1.0.0-x.tgz for a file.
	if m := e.exact.FindStringSubmatch(text); m != nil && !archiveName.MatchString(text) {
		return m[1], true
	}
	return "", false
}

var archiveName = regexp.MustCompile(`(?i)\.(tgz|tar|tar\.gz|whl|zip|py)$`)

// Compare orders two versions as the ecosystem's installers do. ok is false when either is no version.
func (e *Ecosystem) Compare(a, b string) (order int, ok bool) {
	va, errA := e.order.Parse(a)
	vb, errB := e.order.Parse(b)
	if errA != nil || errB != nil || va.IsWildcard() || vb.IsWildcard() {
		return 0, false
	}
	return va.Compare(vb), true
}

// Before reports whether a is an earlier version than b.
func (e *Ecosystem) Before(a, b string) bool {
	order, _ := e.Compare(a, b)
	return order < 0
}

// Prerelease reports whether a version is one.
func (e *Ecosystem) Prerelease(version string) bool {
	v, err := e.order.Parse(version)
	return err == nil && v.IsPrerelease()
}

// Same reports whether two texts are one version, as 1.2 and 1.2.0 are to Python.
func (e *Ecosystem) Same(a, b string) bool {
	if a == b {
		return true
	}
	order, ok := e.Compare(a, b)
	return ok && order == 0
}

// Admits reports whether a requirement, such as ^1.2 or >=3, allows a version. A tag allows none.
func (e *Ecosystem) Admits(requirement, version string) bool {
	constraint, err := e.order.ParseConstraint(requirement)
	return err == nil && constraint.Match(version)
}

// Command returns the words that run a package at an exact version, at "latest", or for "" unpinned.
// It is nil unless the name and the version are plainly what they claim to be, so that a listing cannot
// slip in an option, a path or a second command.
func Command(kind, name, version string, arguments ...string) []string {
	if !Valid(kind, name) || strings.HasPrefix(name, "-") {
		return nil
	}
	e := Of(kind)
	if exact, _ := e.Exact(version); e.Runner == nil || exact != version && version != "latest" {
		return nil
	}
	if version != "" {
		name += "@" + version
	}
	if len(arguments) > 0 {
		arguments = slices.Concat(e.BeforeArguments, arguments)
	}
	return slices.Concat(e.Runner, []string{name}, e.After, arguments)
}
