package mcpsim

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpassay/mcpassay/evidence"
)

var tools = []evidence.Tool{{Name: "read_note", InputSchema: json.RawMessage(`{"type":"object"}`), Origin: "npm:notes", File: "index.js", Line: 3}}

// The official client is the judge of whether the simulation speaks the protocol.
func TestOfficialClientListsTools(t *testing.T) {
	for mode, revision := range map[Mode]string{Streamable: "2025-11-25", LegacySSE: "2024-11-05", DiscoverOnly: statelessRevision} {
		t.Run(revision, func(t *testing.T) {
			server := httptest.NewServer(http.StripPrefix("/deep", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				Endpoint{Tools: tools, Instructions: "Keeps notes.", Mode: mode}.ServeHTTP(w, r)
			})))
			defer server.Close()
			var transport mcp.Transport = &mcp.StreamableClientTransport{Endpoint: server.URL + "/deep/mcp"}
			if mode == LegacySSE {
				transport = &mcp.SSEClientTransport{Endpoint: server.URL + "/deep/sse?tenant=1"}
			}
			session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil)
			if err != nil {
				t.Fatal(err)
			}
			defer func() { _ = session.Close() }()
			if opening := session.InitializeResult(); opening.ProtocolVersion != revision || opening.Instructions != "Keeps notes." {
				t.Errorf("opened with %+v", opening)
			}
			if list, err := session.ListTools(t.Context(), nil); err != nil || len(list.Tools) != 1 || list.Tools[0].Name != "read_note" {
				t.Errorf("listed %+v, %v", list, err)
			}
		})
	}
}

func TestListHoldsOnlyWhatAServerWouldSend(t *testing.T) {
	for want, endpoint := range map[string]Endpoint{
		`{"tools":[]}`: {},
		`{"tools":[{"name":"read_note","description":"","inputSchema":{"type":"object"}}]}`: {Tools: tools},
	} {
		req := httptest.NewRequest(http.MethodPost, "/", strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`))
		req.Header.Set("Accept", "application/json, text/event-stream")
		reply := httptest.NewRecorder()
		if endpoint.ServeHTTP(reply, req); !strings.Contains(reply.Body.String(), `"result":`+want) {
			t.Errorf("got %s, want %s", reply.Body, want)
		}
	}
}
