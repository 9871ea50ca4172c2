package cli

import "github.com/spf13/cobra"

// commands holds every command's constructor.
var commands = []func(*app) *cobra.Command{
	allowlistCommand,
	auditCommand,
	buildCommand,
	checkCommand,
	crawlCommand,
	demoCommand,
	doctorCommand,
	initCommand,
	publishCommand,
	recordsCommand,
	runCommand,
	scanCommand,
	serveCommand,
	statusCommand,
	verifyCommand,
}
