// Package launch works out which package, image, repository or address a configured server really is.
// It runs nothing, and what it returns for display holds no secret.
package launch

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/subject"
)

// The kinds of identity, beside those of the ecosystems.
const (
	OCI    = subject.OCI
	Git    = subject.Git
	Remote = subject.Remote
	Local  = "local"
)

// maxWrappers bounds how many launchers may stand before the server.
const maxWrappers = 8

// Identity is what a server really is.
type Identity struct {
	Kind string
	// Name and Version are safe to print. Version is as written, so it may be a tag or a range.
	Name, Version string
	// Key is equal for two spellings of one thing, and empty when nothing public can be the same.
	// An address's key holds its whole path, so it must never be printed.
	Key string
	// Pinned is set when Version names one release for good.
	Pinned bool
	// OtherRegistry is set when the package is fetched from somewhere else than its public registry.
	OtherRegistry bool
	// ExtraCode is set when the command installs or runs something else too.
	ExtraCode bool
	// RemoteScript is set when the command downloads a script and runs it.
	RemoteScript bool
	// UnregisteredArchive is set when it runs an archive by its address, which no registry vouches for.
	UnregisteredArchive bool
	// Privileged is set when a container is given the host: its privileges, its root folder or its container socket.
	Privileged bool
	// Carriers are the packages that run on the user's machine to start or reach the server, such as a bridge.
	Carriers []Identity
	// Others are the further published things that the command installs or runs.
	Others []Identity
	// WasLocal is set when an earlier release could not trace the command, so that a waiver may name it as local.
	WasLocal bool
	// Address is set for a remote.
	Address Address
}

// IsPackage reports whether the identity is a package of one of the ecosystems.
func (id Identity) IsPackage() bool { return ecosystem.Of(id.Kind) != nil }

// Subject returns the name as its key spells it, without the kind. Unlike an address's key, it is safe to print.
func (id Identity) Subject() string {
	if id.Kind == Remote || id.Key == "" {
		return strings.TrimRight(id.Name, "/")
	}
	return strings.TrimPrefix(id.Key, id.Kind+":")
}

// Command returns the identity of a command line. Whatever cannot be traced to something published is local.
func Command(words []string, env map[string]string) Identity {
	if len(words) == 0 {
		return Identity{Kind: Local, Name: "extension"}
	}
	u := unwrapper{}
	for name, value := range env {
		u.setEnv(name, value)
	}
	id, ok := u.command(words)
	if !ok {
		id = Identity{Kind: Local, Name: localName(words[0])}
	}
	return u.finish(id)
}

// finish adds what the launchers showed to the identity of what they start.
func (u *unwrapper) finish(id Identity) Identity {
	id.RemoteScript, id.UnregisteredArchive, id.Privileged = u.remoteScript, u.archive, u.privileged
	for _, carrier := range u.carriers {
		carrier = u.sourced(carrier)
		id.Carriers, u.extraCode = append(id.Carriers, carrier), u.extraCode || carrier.OtherRegistry
	}
	for _, other := range u.others {
		same := func(known Identity) bool { return known.Key == other.Key && known.Version == other.Version }
		if other = u.sourced(other); other.Key != "" && !slices.ContainsFunc(slices.Concat([]Identity{id}, id.Carriers, id.Others), same) {
			id.Others = append(id.Others, other)
		}
	}
	if id.Kind != Local {
		id.ExtraCode, id.WasLocal = id.ExtraCode || u.extraCode, u.wasLocal
	}
	return u.sourced(id)
}

func (u *unwrapper) sourced(id Identity) Identity {
	if id.IsPackage() && slices.Contains(u.otherRegistries, id.Kind) {
		id.OtherRegistry, id.Key = true, ""
	}
	return id
}

// laterPrograms are those that the first release took for local whatever followed.
var laterPrograms = strings.Fields("pnx finch ash ksh time smithery mcp-inspector install-mcp mcp-get")

// unwrapper holds what the launchers have shown so far.
type unwrapper struct {
	// typed is set for what a person pasted, where a line that only installs or registers a server names it too.
	typed bool
	depth int

	extraCode, wasLocal               bool
	remoteScript, archive, privileged bool
	otherRegistries, variables        []string
	carriers, installed, others       []Identity
	// entry is the command, or the address alone, that a client's config would hold for what was typed.
	entry []string
}

func (u *unwrapper) note(others ...Identity) {
	u.others = append(u.others, others[:min(len(others), maxInstalled-len(u.others))]...)
}

func (u *unwrapper) command(words []string) (Identity, bool) {
	if len(words) == 0 || u.depth >= maxWrappers {
		return Identity{}, false
	}
	u.depth++
	defer func() { u.depth-- }()
	u.wasLocal = u.wasLocal || slices.Contains(laterPrograms, program(words[0]))
	if id, ok := u.provided(words); ok {
		return id, true
	}
	if isCommandLine(words[0]) {
		return u.script(words[0], words[1:])
	}
	// A program in the project is the project's own, whatever it is called.
	if inProject.MatchString(words[0]) && slices.Contains(launchers, launcher(words[0])) {
		return Identity{}, false
	}
	if u.install(words) {
		return Identity{}, false
	}
	switch name, args := launcher(words[0]), words[1:]; name {
	case "node":
		return u.node(args)
	case "python":
		return u.python(args)
	case "go":
		return u.goRun(args)
	case "npx":
		return u.npx(args)
	case "npm", "pnpm", "yarn", "bun":
		return u.packageManager(name, args)
	case "deno":
		return u.deno(args)
	case "uvx":
		return u.uvx(args)
	case "uv":
		return u.uv(args)
	case "pipx":
		return u.pipx(args)
	case "dnx":
		return u.dnx(args)
	case "dotnet":
		return u.dotnet(args)
	case "cargo":
		return u.cargo(args)
	case "docker":
		return u.docker(args)
	default:
		if id, ok := u.registration(name, args); ok {
			return id, true
		}
		return u.wrapper(name, args)
	}
}

var executable = regexp.MustCompile(`(?i)\.(exe|cmd|bat|ps1)$`)

func base(path string) string { return path[strings.LastIndexAny(path, `/\`)+1:] }

// program returns the name of a command without its folder or Windows extension.
func program(path string) string {
	return strings.ToLower(executable.ReplaceAllString(base(path), ""))
}

var (
	aliases = map[string]string{
		"bunx": "npx", "pnpx": "npx", "pnx": "npx", "nodejs": "node", "py": "python",
		"podman": "docker", "nerdctl": "docker", "finch": "docker",
	}
	versioned = regexp.MustCompile(`^(python|pip)[\d.]*w?$`)
)

// launcher returns the name of a program, or of the one whose arguments it takes.
func launcher(path string) string {
	name := versioned.ReplaceAllString(program(path), "$1")
	return cmp.Or(aliases[name], name)
}

// IsLauncher reports whether a program is one that starts, reaches or registers others.
func IsLauncher(path string) bool {
	name := launcher(path)
	return slices.Contains(launchers, name) || wrappers[name] != "" || slices.Contains(clientPrograms, name)
}

var (
	pathStart = regexp.MustCompile(`^([/~.%$\\]|[A-Za-z]:[\\/])`)
	inProject = regexp.MustCompile(`^(\$\{(workspace\w+|CLAUDE_P\w+)\}|[\w.-]+)[\\/]`)
	launchers = strings.Fields("npx npm pnpm yarn bun deno uvx uv pipx pip dnx dotnet cargo go docker node python")
)

// isCommandLine tells a command written with its arguments in one string from a path with spaces.
func isCommandLine(command string) bool {
	isPath := pathStart.MatchString(command) && !strings.Contains(command, " -") &&
		(executable.MatchString(command) || slices.Contains(launchers, launcher(command)))
	return strings.ContainsAny(command, " \t\n") && !isPath
}

var programName = regexp.MustCompile(`^[\w.+-]{1,64}$`)

// localName is the program's name alone, since any argument may be a secret.
func localName(command string) string {
	if isCommandLine(command) {
		command = strings.Fields(command + " .")[0]
	}
	if strings.Contains(command, "=") || strings.Contains(command, "://") || !programName.MatchString(base(command)) {
		return "command"
	}
	return base(command)
}
