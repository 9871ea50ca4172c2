package handshake

import (
	"bufio"
	"io"
	"regexp"
	"strings"
	"testing"
)

// Whatever a server streams, go-sdk is handed the endpoint first and then only well-formed events.
func FuzzEvents(f *testing.F) {
	f.Add("retry: 1\n\nevent: endpoint\ndata: /m\n\nid: 1\ndata: {\"jsonrpc\":\r\ndata: 2}\n\nstray")
	f.Add("\ufeffevent:endpoint\r\n\r\nevent: endpoint\n\nid\nid:\n")
	wellFormed := regexp.MustCompile(`^(event: endpoint\ndata: here\n\n(((id|retry):.*\n)*(data: \{.*\n)?\n)*)?$`)
	f.Fuzz(func(t *testing.T, stream string) {
		tidy, err := io.ReadAll(&events{lines: bufio.NewReader(strings.NewReader(stream)), locate: func(string) (string, error) { return "here", nil }})
		if err != nil || !wellFormed.Match(tidy) {
			t.Fatalf("got %q, %v", tidy, err)
		}
	})
}
