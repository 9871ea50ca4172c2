// Package cli is the mcpassay command line.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/mcpassay/mcpassay/internal/config"
	"github.com/mcpassay/mcpassay/internal/output/safetext"
	"github.com/mcpassay/mcpassay/internal/version"
	"github.com/mcpassay/mcpassay/internal/web"
)

const (
	exitFindings   = 1
	exitBadInput   = 2
	exitUnfinished = 3
)

const defaultData = "data"

// errFindings ends a command that has reported findings. Nothing more is printed.
var errFindings = errors.New("findings")

// errReported ends a command that has already said what was wrong with its input.
var errReported = errors.New("bad input")

// unfinishedError marks a failure that is not the user's input. Any other error is bad usage or input.
type unfinishedError struct{ error }

func (e unfinishedError) Unwrap() error { return e.error }

func unfinished(err error) error {
	if err == nil {
		return nil
	}
	return unfinishedError{err}
}

// app is what every command shares.
type app struct {
	// builtin holds content/, layouts/ and the other files that the binary carries.
	builtin        fs.FS
	stdout, stderr io.Writer
	// network is zero unless a test leads the commands to simulated services.
	network web.Options

	configFile string
	dataDir    string
	// now is when the command began, and clock the time for one that keeps running. --now sets both.
	now   time.Time
	clock func() time.Time
}

// Main runs the command line and returns its exit code. builtin holds the checkout's embedded files.
func Main(builtin fs.FS, args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// After the first signal, a second one ends the process at once.
	context.AfterFunc(ctx, stop)

	a := &app{builtin: builtin, stdout: safetext.NewLog(os.Stdout), stderr: safetext.NewLog(os.Stderr)}
	root := a.root()
	root.SetArgs(args)
	err := root.ExecuteContext(ctx)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errFindings):
		return exitFindings
	case errors.Is(err, errReported):
		return exitBadInput
	}
	a.warn(err)
	if _, ok := errors.AsType[unfinishedError](err); ok {
		return exitUnfinished
	}
	return exitBadInput
}

func (a *app) root() *cobra.Command {
	var now string
	root := &cobra.Command{
		Use:           "mcpassay",
		Short:         "Check MCP servers from public data, without running them, and publish the evidence",
		Version:       version.String(),
		SilenceUsage:  true,
		SilenceErrors: true,
		PersistentPreRunE: func(*cobra.Command, []string) error {
			clock := time.Now
			if now != "" {
				fixed, err := time.Parse(time.RFC3339, now)
				if err != nil {
					return fmt.Errorf("--now: %q is not an RFC 3339 time such as 2026-12-25T04:00:00Z", now)
				}
				clock = func() time.Time { return fixed }
			}
			a.clock = func() time.Time { return clock().UTC().Truncate(time.Second) }
			a.now = a.clock()
			return nil
		},
	}
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w\nSee '%s --help'", err, cmd.CommandPath())
	})
	flags := root.PersistentFlags()
	flags.StringVar(&a.configFile, "config", "", "configuration `FILE` (default mcpassay.toml, else built-in defaults)")
	flags.StringVar(&a.dataDir, "data", defaultData, "`DIR` of the records and reviews")
	flags.StringVar(&now, "now", "", "act as if it were this RFC 3339 `TIME`")
	for _, command := range commands {
		root.AddCommand(command(a))
	}
	return root
}

func (a *app) config() (config.Config, error) { return config.Load(a.configFile) }

// warn prints an error to stderr. Errors can quote outside text.
func (a *app) warn(err error) {
	fmt.Fprintln(a.stderr, "mcpassay:", safetext.Block(err.Error()))
}
