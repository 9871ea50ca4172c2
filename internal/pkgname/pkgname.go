// Package pkgname knows how npm and PyPI spell their packages' names.
package pkgname

import (
	"regexp"
	"strings"

	"github.com/mcpassay/mcpassay/evidence"
)

var (
	separators = regexp.MustCompile(`[-_.]+`)
	npmName    = regexp.MustCompile(`^(@[\w~-][\w.~-]*/[\w~-]|[A-Za-z0-9~-])[\w.~-]*$`)
	pypiName   = regexp.MustCompile(`^[A-Za-z0-9]([\w.-]*[A-Za-z0-9])?$`)
)

// Normalize returns the form under which two spellings are one package. npm's names are exact;
// PyPI's follow PEP 503.
func Normalize(registry, name string) string {
	if registry == evidence.PyPI {
		return separators.ReplaceAllString(strings.ToLower(name), "-")
	}
	return name
}

// Key identifies a package across registries, as "registry:name".
func Key(registry, name string) string { return registry + ":" + Normalize(registry, name) }

// Valid reports whether name can be an npm or PyPI package's.
func Valid(registry, name string) bool {
	switch registry {
	case evidence.NPM:
		return len(name) <= 214 && npmName.MatchString(name)
	case evidence.PyPI:
		return len(name) <= 214 && pypiName.MatchString(name)
	}
	return false
}
