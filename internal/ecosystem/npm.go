package ecosystem

import (
	"regexp"

	"deps.dev/util/semver"
	"github.com/modelcontextprotocol/registry/pkg/model"

	"github.com/mcpassay/mcpassay/data/popular"
)

// NPM is JavaScript's registry.
var NPM = define(Ecosystem{
	Kind: "npm", Registry: model.RegistryURLNPM, OSV: "npm", DepsDev: "npm",
	Runner: []string{"npx", "-y"}, Popular: popular.NPM, WellKnown: Release{"minimist", "1.2.5"},

	name:  regexp.MustCompile(`^(@[\w~-][\w.~-]*/[\w~-]|[A-Za-z0-9~-])[\w.~-]*$`),
	exact: regexp.MustCompile(`^[=v]?(\d+\.\d+\.\d+(?:-[\w.-]+)?(?:\+[\w.-]+)?)$`),
	order: semver.NPM,
})
