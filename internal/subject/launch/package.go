package launch

import (
	"regexp"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/repourl"
	"github.com/mcpassay/mcpassay/internal/subject"
)

var (
	// versionText matches what may be shown as a tag or a range.
	versionText = regexp.MustCompile(`^[\w.*+!^~<>=|, -]{0,64}$`)
	localFile   = regexp.MustCompile(`^[.~]|\.(tgz|tar|tar\.gz|whl|zip|py)$`)
	archivePath = regexp.MustCompile(`\.(tgz|tar|tar\.gz|zip)([?#]|$)|^https://[^/]+/[^/]+/[^/]+/(-/)?(archive|tarball|releases)/`)
	// interpreters run the user's own code, whatever was installed for it.
	interpreters = strings.Fields("node tsx ts-node python python3 mcp fastmcp sh bash")
)

// UnknownVersion stands for one that cannot be shown, such as a variable. It must not read as the latest release.
const UnknownVersion = "<unknown>"

// Package returns the identity of a package, at a version, tag or range that may be empty.
func Package(registry, name, version string) (Identity, bool) {
	if !ecosystem.Valid(registry, name) || strings.HasPrefix(name, "-") {
		return Identity{}, false
	}
	id := Identity{Kind: registry, Name: ecosystem.Normalize(registry, name), Key: ecosystem.Key(registry, name), Version: UnknownVersion}
	if exact, ok := ecosystem.Of(registry).Exact(version); ok {
		id.Version, id.Pinned = exact, true
	} else if versionText.MatchString(version) {
		id.Version = version
	}
	return id, true
}

// run identifies a package runner's server. specs are the packages named by options; without any,
// the first word of the command is the package.
func (u *unwrapper) run(parse func(string) (Identity, bool), specs, command []string) (Identity, bool) {
	if len(command) == 0 {
		return Identity{}, false
	}
	for _, spec := range specs {
		u.read(parse, spec)
	}
	if len(specs) == 0 {
		specs = command[:1]
	} else if slices.Contains(interpreters, program(command[0])) {
		return moduleOf(parse, specs, command)
	}
	u.extraCode = u.extraCode || len(specs) > 1
	id, ok := u.read(parse, specs[max(0, provider(parse, specs, command[0]))])
	u.extraCode = u.extraCode || specs[0] != command[0] && !mayProvide(id, command[0])
	switch {
	case !ok || !id.IsPackage():
		return id, ok
	case u.typed && len(command) == 1:
	case slices.Contains(interpreters, id.Name):
		u.carriers = append(u.carriers, id)
		return Identity{}, false
	case carrierPackages[id.Key] != "":
		return u.carried(id, command[1:])
	}
	return id, true
}

var nameWord = regexp.MustCompile(`[a-z]{3,}`)

// mayProvide reports whether a program can be a package's own by its name. A runner starts any other on the machine as readily.
func mayProvide(id Identity, command string) bool {
	related := func(word string) bool {
		return strings.Contains(word, "mcp") || strings.HasPrefix(word, "serve") || word == "stdio" || strings.Contains(strings.ToLower(id.Subject()), word)
	}
	return sameName(id, command) || programName.MatchString(command) && !IsLauncher(command) && slices.ContainsFunc(nameWord.FindAllString(strings.ToLower(command), -1), related)
}

// read parses a package's specifier, and notes it, or that it is the address of an archive or a script.
func (u *unwrapper) read(parse func(string) (Identity, bool), spec string) (Identity, bool) {
	id, ok := parse(u.expand(spec))
	u.archive, u.remoteScript = u.archive || id.UnregisteredArchive, u.remoteScript || id.RemoteScript
	u.note(id)
	return id, ok
}

// provider returns the index of the package that is named like a command, or -1.
func provider(parse func(string) (Identity, bool), specs []string, command string) int {
	return slices.IndexFunc(specs, func(spec string) bool {
		id, ok := parse(spec)
		return ok && sameName(id, command)
	})
}

func sameName(id Identity, command string) bool {
	return ecosystem.Normalize(evidence.PyPI, base(id.Name)) == ecosystem.Normalize(evidence.PyPI, command)
}

// moduleOf finds the package behind "python -m module". Anything else that an interpreter runs is local.
func moduleOf(parse func(string) (Identity, bool), specs, command []string) (Identity, bool) {
	if len(command) < 3 || command[1] != "-m" {
		return Identity{}, false
	}
	module, _, _ := strings.Cut(command[2], ".")
	i := provider(parse, specs, module)
	if i < 0 {
		return Identity{}, false
	}
	id, ok := parse(specs[i])
	id.ExtraCode = len(specs) > 1
	return id, ok
}

var commitHash = regexp.MustCompile(`^[0-9a-f]{40}$`)

// Repository returns the identity of a git repository, at a ref and in a folder that may be empty. Only a commit pins it.
func Repository(address, ref, folder string) (Identity, bool) {
	repo, ok := repourl.Parse(address)
	if !ok {
		return Identity{}, false
	}
	id := Identity{Kind: Git, Name: repo.URL(), Key: subject.OfRepository(repo, repourl.CleanFolder(folder)), Pinned: commitHash.MatchString(ref)}
	if versionText.MatchString(ref) {
		id.Version = ref
	}
	return id, true
}

var registryVariables = map[string]string{
	"NPM_CONFIG_REGISTRY": evidence.NPM, "BUN_CONFIG_REGISTRY": evidence.NPM, "YARN_NPM_REGISTRY_SERVER": evidence.NPM,
	"UV_INDEX": evidence.PyPI, "UV_DEFAULT_INDEX": evidence.PyPI, "UV_INDEX_URL": evidence.PyPI, "UV_EXTRA_INDEX_URL": evidence.PyPI,
	"PIP_INDEX_URL": evidence.PyPI, "PIP_EXTRA_INDEX_URL": evidence.PyPI,
}

// preloads matches a variable by which other code is loaded into the server.
var preloads = regexp.MustCompile(`(?is)^(?:(?:npm_config_)?NODE_OPTIONS=(?:.*\s)?(?:-r|--require|--import|--(?:experimental-)?loader)\b|(?:LD_PRELOAD|DYLD_INSERT_LIBRARIES|BASH_ENV)=.)`)

var withDefault = regexp.MustCompile(`\$\{(?:env:)?(\w+):?[-=]([^{}]*)\}`)

// expand gives each ${NAME:-default} its default, unless the command itself sets the variable.
func (u *unwrapper) expand(word string) string {
	return withDefault.ReplaceAllStringFunc(word, func(use string) string {
		if m := withDefault.FindStringSubmatch(use); !slices.Contains(u.variables, m[1]) {
			u.wasLocal = true
			return m[2]
		}
		return use
	})
}

func (u *unwrapper) setEnv(name, value string) {
	u.variables = append(u.variables, name)
	u.extraCode = u.extraCode || preloads.MatchString(name+"="+value)
	if registry := registryVariables[strings.ToUpper(name)]; registry != "" && value != "" {
		u.useRegistry(registry, value)
	}
}

// useRegistry notes where packages come from. Elsewhere than the public registry, a name may be anything.
func (u *unwrapper) useRegistry(registry string, addresses ...string) {
	public := registries[registry].Address
	if slices.ContainsFunc(addresses, func(address string) bool { return strings.TrimRight(address, "/") != public }) {
		u.otherRegistries = append(u.otherRegistries, registry)
	}
}
