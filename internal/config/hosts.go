package config

import (
	"maps"
	"slices"
)

// Limits are what a host allows a site; 0 is no limit.
type Limits struct{ Files, Bytes, FileBytes, FolderEntries int64 }

var hostLimits = map[string]Limits{
	"github-pages":          {Bytes: 1e9},
	"cloudflare-pages":      {Files: 20_000, FileBytes: 25 << 20},
	"cloudflare-pages-paid": {Files: 100_000, FileBytes: 25 << 20},
	"netlify":               {FolderEntries: 54_000},
	"s3":                    {},
}

// Hosts are the values of site.host.
var Hosts = slices.Sorted(maps.Keys(hostLimits))

// Limits returns those of the site's host.
func (s Site) Limits() Limits { return hostLimits[s.Host] }
