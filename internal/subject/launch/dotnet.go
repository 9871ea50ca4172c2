package launch

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/internal/ecosystem"
)

var dnxOptions = newOptions(
	"-y --yes --prerelease --interactive --allow-roll-forward --disable-parallel --ignore-failed-sources",
	"--version --source --add-source --configfile --framework -a --arch -v --verbosity")

func (u *unwrapper) dotnet(args []string) (Identity, bool) {
	switch {
	case len(args) > 0 && args[0] == "dnx":
		return u.dnx(args[1:])
	case len(args) > 1 && args[0] == "tool" && (args[1] == "exec" || args[1] == "execute"):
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
	// Neither a range that cannot be shown nor a prerelease may read as the latest release.
	if _, prerelease := options["--prerelease"]; prerelease && version == "" {
		version = "prerelease"
	} else if !versionText.MatchString(version) {
		version = "range"
	}
	return Package(ecosystem.NuGet.Kind, name, version)
}

// anywhere is parse for a launcher that takes its own options after the package too, up to "--". joiners
// may stand between an option and its value. It returns no words if an unknown option comes before the first.
func (o options) anywhere(args []string, joiners string) (found given, words []string) {
	found = given{}
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		name, value := args[i], ""
		joint := strings.IndexAny(name, joiners)
		if joint > 0 {
			name, value = name[:joint], name[joint+1:]
		}
		switch valued := slices.Contains(o.valued, name); {
		case !strings.HasPrefix(name, "-"):
			words = append(words, args[i])
			continue
		case valued && joint < 0 && i+1 < len(args):
			i++
			value = args[i]
		case !valued && !o.isSwitch(name) && len(words) == 0:
			return found, nil
		}
		found[name] = append(found[name], value)
	}
	return found, words
}
