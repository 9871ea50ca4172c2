package handshake

import (
	"encoding/json"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/sharedtest"
	"github.com/mcpassay/mcpassay/internal/web"
)

func names(e facts.Endpoint) string {
	var list []string
	for _, tool := range e.Tools {
		list = append(list, tool.Name)
	}
	return strings.Join(list, " ")
}

// sdkHandler is a go-sdk server with two tools, one to a page.
func sdkHandler(transport string, revisions []string, stateless bool) http.Handler {
	server := mcp.NewServer(&mcp.Implementation{Name: "notes"}, &mcp.ServerOptions{Instructions: "Keeps notes.", PageSize: 1, SupportedProtocolVersions: revisions})
	for _, tool := range notesTools {
		server.AddTool(&mcp.Tool{Name: tool.Name, InputSchema: tool.InputSchema}, nil)
	}
	get := func(*http.Request) *mcp.Server { return server }
	if transport == legacySSE {
		return mcp.NewSSEHandler(get, &mcp.SSEOptions{DisableLocalhostProtection: true})
	}
	return mcp.NewStreamableHTTPHandler(get, &mcp.StreamableHTTPOptions{Stateless: stateless, DisableLocalhostProtection: true})
}

func TestGoSDKServerOfEachRevision(t *testing.T) {
	for _, tt := range []struct {
		transport, revision string
		stateless           bool
	}{
		{legacySSE, "2024-11-05", false},
		{streamable, "2025-03-26", false},
		{streamable, "2025-06-18", true},
		{streamable, "2025-11-25", false},
		{streamable, "2026-07-28", true},
	} {
		for _, listedAs := range []string{streamable, legacySSE} {
			s := serve(t, sdkHandler(tt.transport, []string{tt.revision}, tt.stateless), web.Options{})
			got := s.probe(listedAs)
			if got.Protocol != tt.revision || got.Transport != tt.transport || got.Cut || names(got) != "delete_note read_note" || got.Instructions != "Keeps notes." {
				t.Errorf("%+v listed as %s: got %+v after %v", tt, listedAs, got, s.asked)
			}
		}
	}
}

type recorded struct {
	Request struct {
		Method  string
		Headers map[string]string
		Body    message
	}
	Response struct {
		Status  int
		Headers map[string]string
		Body    string
	}
	Event string `json:"event_on_open_get_stream"`
}

func (e recorded) matches(r *http.Request) bool {
	sent, want := peek(r), e.Request.Body
	for _, name := range []string{"MCP-Protocol-Version", "Mcp-Session-Id", "Mcp-Method"} {
		if r.Header.Get(name) != e.Request.Headers[name] {
			return false
		}
	}
	return r.Method == e.Request.Method && sent.Method == want.Method && string(sent.Params.Cursor) == string(want.Params.Cursor) &&
		(r.Method == http.MethodDelete || r.Header.Get("Accept") == e.Request.Headers["Accept"])
}

var recordedID = regexp.MustCompile(`"id":\d+`)

func (e recorded) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header()["Content-Type"] = nil // so that none is guessed where none was recorded
	for name, value := range e.Response.Headers {
		w.Header().Set(name, value)
	}
	body := recordedID.ReplaceAllLiteralString(e.Response.Body, `"id":`+string(peek(r).ID))
	w.WriteHeader(e.Response.Status)
	_, _ = io.WriteString(w, body)
}

func transcript(t *testing.T, name string) []recorded {
	t.Helper()
	return sharedtest.JSON[[]recorded](t, "upstream/samples/mcp/transcripts/"+name+".json")
}

// replay answers only requests that equal a recorded one.
func replay(t *testing.T, exchanges []recorded) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		for _, e := range exchanges {
			if e.matches(r) {
				e.ServeHTTP(w, r)
				return
			}
		}
		t.Errorf("no recording of %s %s with %v", r.Method, peek(r).Method, r.Header)
	}
}

func TestRecordedSessions(t *testing.T) {
	for _, tt := range []struct {
		name, revision, asked string
	}{
		{"go-sdk-1.9.1-stateful", "2025-11-25", usualRequests + " tools/list DELETE"},
		{"go-sdk-1.9.1-stateless", "2025-11-25", usualRequests + " tools/list"},
		{"typescript-sdk-1.20.0-stateful", "2025-06-18", usualRequests + " DELETE"},
		{"typescript-sdk-1.20.0-stateless", "2025-06-18", usualRequests},
	} {
		s := serve(t, replay(t, transcript(t, tt.name)), web.Options{})
		got := s.probe(streamable)
		if got.Protocol != tt.revision || got.Cut || got.Instructions != "Demo server." || names(got) != "delete_file read_file" {
			t.Fatalf("%s: got %+v", tt.name, got)
		}
		if hints := got.Tools[0].Annotations; !*hints.DestructiveHint || hints.OpenWorldHint != nil || got.Tools[1].Annotations != nil {
			t.Errorf("%s: the hints are not as recorded", tt.name)
		}
		s.wantAsked(tt.asked)
	}
}

// The recording ends with the opening.
func TestRecordedLegacyOpening(t *testing.T) {
	steps, posted := transcript(t, "go-sdk-1.9.1-legacy-sse"), make(chan struct{})
	stream := thenSilence(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		steps[1].ServeHTTP(w, r)
		_ = http.NewResponseController(w).Flush()
		<-posted
		_, _ = io.WriteString(w, steps[3].Event)
	}))
	messages := except(status(400), "initialize", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		steps[2].ServeHTTP(w, r)
		close(posted)
	}))
	s := serve(t, except(at("mcp.notes.example/sse", messages, steps[0]), "GET", stream), web.Options{})
	wantEndpoint(t, s.probe(streamable), facts.Endpoint{Outcome: facts.Answered, Transport: legacySSE, Protocol: "2025-11-25", Instructions: "Demo server."})
}

func TestSpecificationExamples(t *testing.T) {
	example := func(name string) http.Handler {
		return result(string(sharedtest.JSON[struct{ Result json.RawMessage }](t, "upstream/samples/mcp/example-2026-07-28-"+name+".json").Result))
	}
	refusal := reply(400, jsonType, string(sharedtest.Read(t, "upstream/samples/mcp/example-2026-07-28-UnsupportedProtocolVersionError.json")))
	got := serve(t, inTurn(refusal, example("DiscoverResultResponse"), example("ListToolsResultResponse")), web.Options{}).probe(streamable)
	if got.Protocol != firstWithDiscover || names(got) != "get_weather" || !got.Cut {
		t.Errorf("got %+v", got)
	}
}
