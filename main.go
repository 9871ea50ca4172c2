// Mcpassay checks MCP servers from public data, without running them, and publishes the evidence as a static site.
package main

import (
	"embed"
	"os"

	"github.com/mcpassay/mcpassay/cli"
)

// Besides the site's sources, the binary carries the files that "init" copies.
//
//go:embed all:content all:layouts
//go:embed mcpassay.toml data/listings.toml data/reviews.toml .gitignore .github/workflows/directory.yml .github/ISSUE_TEMPLATE
var builtin embed.FS

func main() { os.Exit(cli.Main(builtin, os.Args[1:])) }
