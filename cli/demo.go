package cli

import (
	"fmt"
	"net"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/mcpassay/mcpassay/cli/internal/ansi"
	"github.com/mcpassay/mcpassay/cli/internal/demo"
	"github.com/mcpassay/mcpassay/cli/internal/report"
	"github.com/mcpassay/mcpassay/evidence"
)

func demoCommand(a *app) *cobra.Command {
	var out, addr string
	var noServe bool
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Run the whole job on fictional servers, with no network and no token",
		Long: `Run the whole job on fictional servers: six weekly crawls of simulated services on loopback, then the site.
It needs no network and no token, reads no configuration, and leaves the data folder alone.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			scratch, err := os.MkdirTemp("", "mcpassay-demo-")
			if err != nil {
				return unfinished(err)
			}
			defer func() { _ = os.RemoveAll(scratch) }()
			switch {
			case out != "":
			case noServe:
				out = defaultDemoOut
			default:
				out = filepath.Join(scratch, "site")
			}

			store := evidence.Store{Dir: scratch}
			cfg, summary, err := demo.Crawl(cmd.Context(), store, a.now, a.warn, a.progress("Crawling weeks"))
			if err != nil {
				return unfinished(err)
			}
			fmt.Fprint(a.stdout, "The last of the simulated weeks:\n"+report.Crawl(summary, ansi.For(a.stdout)))
			if err := a.build(cmd.Context(), cfg, store, out, true); err != nil || noServe {
				return err
			}
			if addr == "" {
				addr = freeAddr()
			}
			return a.serve(cmd.Context(), out, addr)
		},
	}
	cmd.Flags().StringVar(&out, "out", "", "`DIR` to keep the site in (default a temporary folder, or "+defaultDemoOut+" with --no-serve)")
	cmd.Flags().BoolVar(&noServe, "no-serve", false, "build the site and exit")
	cmd.Flags().StringVar(&addr, "addr", "", "loopback `HOST:PORT` to listen on (default "+defaultAddr+", or a free port)")
	return cmd
}

// defaultDemoOut is not defaultOut, so that fictional servers never replace a real site.
const defaultDemoOut = "demo-site"

// freeAddr returns the usual address, unless something else has it.
func freeAddr() string {
	listener, err := net.Listen("tcp", defaultAddr)
	if err != nil {
		return "127.0.0.1:0"
	}
	_ = listener.Close()
	return defaultAddr
}
