package ecosystem

import (
	"regexp"
	"strings"

	"deps.dev/util/semver"
	"github.com/modelcontextprotocol/registry/pkg/model"

	"github.com/mcpassay/mcpassay/data/popular"
)

var separators = regexp.MustCompile(`[-_.]+`)

// PyPI is the Python Package Index. Its names follow PEP 503, and its versions PEP 440.
var PyPI = define(Ecosystem{
	Kind: "pypi", Registry: model.RegistryURLPyPI, OSV: "PyPI", DepsDev: "pypi",
	Runner: []string{"uvx"}, Popular: popular.PyPI, WellKnown: Release{"idna", "3.6"},

	name:      regexp.MustCompile(`^[A-Za-z0-9]([\w.-]*[A-Za-z0-9])?$`),
	normalize: func(name string) string { return separators.ReplaceAllString(strings.ToLower(name), "-") },
	exact:     regexp.MustCompile(`(?i)^(?:===?\s*)?v?(\d+(?:!\d+)?(?:\.\d+)*(?:[._-]?(?:a|alpha|b|beta|c|rc|pre|preview|post|dev)(?:[._-]?\d+)?)*(?:\+[\w.]+)?)$`),
	order:     semver.PyPI,
})
