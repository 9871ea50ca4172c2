// Package list names the package registries that are read.
package list

import (
	"github.com/mcpassay/mcpassay/crawler/internal/registry"
	"github.com/mcpassay/mcpassay/crawler/internal/registry/cargo"
	"github.com/mcpassay/mcpassay/crawler/internal/registry/npm"
	"github.com/mcpassay/mcpassay/crawler/internal/registry/nuget"
	"github.com/mcpassay/mcpassay/crawler/internal/registry/pypi"
)

// Drivers holds one driver for each ecosystem, in the order in which their manifests are trusted.
var Drivers = []registry.Driver{
	npm.Driver,
	pypi.Driver,
	nuget.Driver,
	cargo.Driver,
}
