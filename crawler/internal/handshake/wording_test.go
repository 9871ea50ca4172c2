package handshake

import (
	"crypto/tls"
	"io"
	"net"
	"regexp"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/wording"
)

func TestWhatWasObservedIsTranslated(t *testing.T) {
	english := regexp.MustCompile(`[a-z]`)
	for _, observed := range []string{
		silence(&net.DNSError{}, false), silence(errTimeout, false), silence(syscall.ECONNREFUSED, false),
		silence(&tls.CertificateVerificationError{}, false), silence(io.EOF, true), silence(io.EOF, false),
		describe(exchange{method: "POST", status: 200, rpcError: &jsonrpc.Error{Code: -32601}}), "GET 200 without end, timeout",
		string(botChallenge), string(toSignIn), string(toPlainHTTP), string(toBadAddress), string(toOtherOrigin), string(inCircles),
	} {
		e := evidence.Evidence{Code: "endpoint_silent", Args: map[string]string{"observed": observed}}
		if got := wording.In("ja").Evidence(e).Text; english.MatchString(got) {
			t.Errorf("%q is worded as %q", observed, got)
		}
	}
}
