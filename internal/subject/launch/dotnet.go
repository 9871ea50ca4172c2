package launch

import (
	"cmp"
	"strings"

	"github.com/mcpassay/mcpassay/internal/ecosystem"
)

var dnxOptions = newOptions(
	"-y --yes -g --global --local --prerelease --interactive --allow-roll-forward --disable-parallel --ignore-failed-sources",
	"--version --source --add-source --configfile --framework -a --arch -v --verbosity --tool-path")

func (u *unwrapper) dotnet(args []string) (Identity, bool) {
	switch {
	case len(args) > 0 && args[0] == "dnx":
		return u.dnx(args[1:])
	case len(args) > 1 && args[0] == "tool" && (args[1] == "exec" || args[1] == "execute" || u.typed && args[1] == "install"):
		return u.dnx(args[2:])
	}
	return Identity{}, false
}

func (u *unwrapper) dnx(args []string) (Identity, bool) {
	options, rest := dnxOptions.anywhere(args, "=:")
	if len(rest) == 0 {
		return Identity{}, false
	}
	u.wasLocal = true
	u.useRegistry(ecosystem.NuGet.Kind, options.all("--source", "--add-source", "--configfile")...)
	name, version, _ := strings.Cut(rest[0], "@")
	version = cmp.Or(version, strings.Join(options["--version"], " "))
	if inner := strings.Trim(version, "[]"); version == "["+inner+"]" {
		version = inner
	}
	// A prerelease must not read as the latest release.
	if _, prerelease := options["--prerelease"]; prerelease && version == "" {
		version = "prerelease"
	}
	return Package(ecosystem.NuGet.Kind, name, version)
}
