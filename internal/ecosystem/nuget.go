package ecosystem

import (
	"regexp"
	"strings"

	"deps.dev/util/semver"
	"github.com/modelcontextprotocol/registry/pkg/model"
)

// NuGet is .NET's registry. Its address is that of a service index.
var NuGet = define(Ecosystem{
	Kind: model.RegistryTypeNuGet, Registry: model.RegistryURLNuGet, OSV: "NuGet", Spelt: true, Compiled: true,
	Runner: []string{"dnx"}, After: []string{"--yes"}, BeforeArguments: []string{"--"}, WellKnown: Release{"Newtonsoft.Json", "12.0.3"},

	name:      regexp.MustCompile(`^\w+([.-]\w+)*$`),
	normalize: strings.ToLower,
	// Build metadata is no part of a version's identity.
	exact: regexp.MustCompile(`^(\d+(?:\.\d+){0,3}(?:-[A-Za-z0-9.-]+)?)(?:\+[A-Za-z0-9.-]+)?$`),
	order: semver.NuGet,
})
