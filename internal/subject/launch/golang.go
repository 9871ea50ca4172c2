package launch

import (
	"regexp"
	"strings"
)

var (
	goOptions = newOptions("-v -x -a -race -trimpath -buildvcs", "-C -tags -ldflags -gcflags -mod -p")
	// goPackage splits HOST/OWNER/REPOSITORY, a folder and a version. A major version and a command's own folder are part of neither.
	goPackage = regexp.MustCompile(`^([a-z\d-]+(?:\.[a-z\d-]+)+/[\w.-]+/[\w.-]+)((?:/[\w.-]+)*?)(?:/v\d+)?(?:/cmd(?:/[\w.-]+)*)?@([\w.+-]+)$`)
	goRelease = regexp.MustCompile(`^v\d+\.\d+\.\d+`)
)

// goRun traces a module to its repository. Without a version, the project's go.mod decides what runs.
func (u *unwrapper) goRun(args []string) (Identity, bool) {
	options, rest := goOptions.after(args, "run")
	if options == nil && u.typed {
		_, rest = goOptions.after(args, "install")
	}
	m := goPackage.FindStringSubmatch(strings.Join(rest[:min(1, len(rest))], ""))
	if m == nil {
		return Identity{}, false
	}
	u.wasLocal = true
	id, ok := Repository(m[1], m[3], m[2])
	// Go's checksum database keeps a version from changing.
	id.Pinned = id.Pinned || goRelease.MatchString(m[3])
	return id, ok
}
