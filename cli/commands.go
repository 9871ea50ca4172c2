package cli

import "github.com/spf13/cobra"

// commands holds every command's constructor.
var commands = []func(*app) *cobra.Command{
	// one line a command
	allowlistCommand,
	auditCommand,
	buildCommand,
	crawlCommand,
	demoCommand,
	runCommand,
	initCommand,
	publishCommand,
	recordsCommand,
	serveCommand,
	verifyCommand,
}
