// Mcpassay checks MCP servers from public data, without running them, and publishes the evidence as a static site.
package main

import (
	"embed"
	"os"

	"github.com/mcpassay/mcpassay/cli"
)

//go:embed all:content all:layouts
var builtin embed.FS

func main() { os.Exit(cli.Main(builtin, os.Args[1:])) }
