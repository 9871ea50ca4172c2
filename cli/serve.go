package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/mcpassay/mcpassay/site"
)

const defaultAddr = "127.0.0.1:8080"

func serveCommand(a *app) *cobra.Command {
	var out, addr string
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Preview the built site on loopback",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return a.serve(cmd.Context(), out, addr) },
	}
	cmd.Flags().StringVar(&out, "out", defaultOut, "`DIR` of the built site")
	cmd.Flags().StringVar(&addr, "addr", defaultAddr, "loopback `HOST:PORT` to listen on; port 0 takes a free one")
	return cmd
}

// serve prints the site's address and serves it until ctx ends.
func (a *app) serve(ctx context.Context, dir, addr string) error {
	addr, err := loopback(addr)
	if err != nil {
		return err
	}
	handler, root, err := site.Preview(dir)
	if err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", addr)
	if err != nil {
		return unfinished(fmt.Errorf("%w\nChoose another port with --addr", err))
	}
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	fmt.Fprintf(a.stdout, "Serving %s at http://%s%s (Ctrl-C stops)\n", dir, listener.Addr(), root)
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return unfinished(err)
	}
	return nil
}

// loopback returns addr with its host as a loopback IP address, or refuses it.
func loopback(addr string) (string, error) {
	host, port, err := net.SplitHostPort(addr)
	if _, badPort := strconv.ParseUint(port, 10, 16); cmp.Or(err, badPort) != nil {
		return "", fmt.Errorf("--addr: %q is not a host and port such as %s", addr, defaultAddr)
	}
	if host == "" || host == "localhost" {
		host = "127.0.0.1"
	}
	if ip, err := netip.ParseAddr(host); err != nil || !ip.IsLoopback() {
		return "", fmt.Errorf("--addr: %q is not a loopback address; the preview is for this machine only", host)
	}
	return net.JoinHostPort(host, port), nil
}
