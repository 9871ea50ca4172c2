package cli

import "github.com/spf13/cobra"

// commands holds every command's constructor.
var commands = []func(*app) *cobra.Command{
	allowlistCommand,
	approveCommand,
	auditCommand,
	buildCommand,
	checkCommand,
	crawlCommand,
	demoCommand,
	doctorCommand,
	initCommand,
	mcpCommand,
	publishCommand,
	recordsCommand,
	runCommand,
	scanCommand,
	serveCommand,
	statusCommand,
	verifyCommand,
}
