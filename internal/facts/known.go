package facts

import "github.com/mcpassay/mcpassay/evidence"

// Known is what a collector is told of earlier runs: what it need not fetch again, and what to look for.
type Known struct {
	// Readme stands for the repository's while its blob id holds.
	Readme *evidence.Readme
	// Packages are keyed as by ecosystem.Key.
	Packages map[string]KnownPackage
}

// KnownPackage is what is known of one package.
type KnownPackage struct {
	// Archive is the digest of an archive whose tools the record holds.
	Archive string
	// Version is the last release that was checked.
	Version string
}
