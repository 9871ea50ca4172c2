package ecosystem

import (
	"regexp"
	"strings"

	"deps.dev/util/semver"
	"github.com/modelcontextprotocol/registry/pkg/model"
)

// Cargo is Rust's registry. It has no runner: a crate is installed first, and what a client then starts
// is a program on the user's path, which shows neither the crate nor its version.
var Cargo = define(Ecosystem{
	Kind: model.RegistryTypeCargo, Registry: model.RegistryURLCrates, OSV: hostOfCrates(), DepsDev: "cargo", Spelt: true, Compiled: true,
	WellKnown: Release{"smallvec", "1.6.0"},

	name:      regexp.MustCompile(`^[A-Za-z][\w-]{0,63}$`),
	normalize: func(name string) string { return strings.ReplaceAll(strings.ToLower(name), "_", "-") },
	exact:     regexp.MustCompile(`^=?(\d+\.\d+\.\d+(?:-[A-Za-z0-9.-]+)?(?:\+[A-Za-z0-9.-]+)?)$`),
	order:     semver.Cargo,
})

// CargoIndex is the address of the public registry's sparse index.
var CargoIndex = "https://index." + hostOfCrates()

func hostOfCrates() string { return strings.TrimPrefix(model.RegistryURLCrates, "https://") }
