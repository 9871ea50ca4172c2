package launch

import (
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/evidence"
)

// maxInstalled bounds the packages that later commands are compared with.
const maxInstalled = 64

// install notes the packages that a command only installs, and reports whether it is such a command.
func (u *unwrapper) install(words []string) bool {
	name, args := launcher(words[0]), words[1:]
	if name == "uv" && len(args) > 0 && (args[0] == "tool" || args[0] == "pip") {
		args = args[1:]
	}
	var options given
	var specs []string
	parse := pythonPackage
	switch name {
	case "npm", "pnpm", "yarn", "bun":
		if len(args) > 0 && args[0] == "global" {
			args = args[1:]
		}
		options, specs = npmOptions.anywhere(args, "=")
		parse = npmPackage
	case "pip", "pipx", "uv":
		options, specs = uvOptions.anywhere(args, "=")
	}
	if len(specs) == 0 || !slices.Contains([]string{"install", "i", "add"}, specs[0]) {
		return false
	}
	u.npmSources(options)
	u.uvSources(options)
	if from := options["--from"]; from != nil {
		specs = []string{"install", from[0]}
	}
	for _, spec := range specs[1:] {
		if id, ok := u.read(parse, spec); ok && len(u.installed) < maxInstalled {
			u.installed = append(u.installed, id)
		}
	}
	u.extraCode = u.extraCode || len(specs) > 2
	return true
}

// provided traces a program that comes with a package: by its path, or by the name of one that was just installed.
func (u *unwrapper) provided(words []string) (Identity, bool) {
	if strings.Contains(words[0], "node_modules") && !isCommandLine(words[0]) {
		return u.nodeModule(words)
	}
	name := words[0]
	if launcher(name) == "python" && len(words) > 2 && words[1] == "-m" {
		name, _, _ = strings.Cut(words[2], ".")
	}
	i := slices.IndexFunc(u.installed, func(id Identity) bool {
		return id.IsPackage() && sameName(id, name) && carrierPackages[id.Key] == "" &&
			!slices.Contains(interpreters, id.Name) && !slices.Contains(launchers, id.Name) && (id.Kind == evidence.PyPI || name == words[0])
	})
	if i < 0 {
		return Identity{}, false
	}
	u.wasLocal = true
	return u.installed[i], true
}
