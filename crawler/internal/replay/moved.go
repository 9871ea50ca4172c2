package replay

import (
	"context"
	"net"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/mcpassay/mcpassay/internal/web"
)

const movedBase = "http://replay.example"

var link = regexp.MustCompile(`("(?:@id|dl|api)":\s*")https://[^/"]+`)

// ServeMoved is [Serve] for a service whose replies say where to ask next. Those addresses are rewritten,
// and the layer's every connection leads to the test's own server.
func ServeMoved(t testing.TB, routes map[string][]Reply) (string, *web.Layer) {
	t.Helper()
	for _, replies := range routes {
		for i := range replies {
			replies[i].Body = link.ReplaceAll(replies[i].Body, []byte("${1}"+movedBase))
		}
	}
	address, _ := Serve(t, routes)
	return movedBase, web.New(web.Options{RequestsPerSecond: 1e6, Backoff: time.Millisecond, Dial: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "tcp", strings.TrimPrefix(address, "http://"))
	}})
}
