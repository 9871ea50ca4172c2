package handshake

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/sharedtest"
	"github.com/mcpassay/mcpassay/internal/sim/mcpsim"
	"github.com/mcpassay/mcpassay/internal/web"
)

func listing(pages ...http.Handler) http.Handler {
	return except(ordinary, "tools/list", inTurn(pages...))
}

func page(name, cursor string) http.Handler {
	return result(fmt.Sprintf(`{"tools":[{"name":%q}],"nextCursor":%s}`, name, cursor))
}

func whole(names ...string) facts.Endpoint {
	e := ordinaryNotes
	e.Tools = nil
	for _, name := range names {
		e.Tools = append(e.Tools, evidence.Tool{Name: name})
	}
	return e
}

func changed(e facts.Endpoint, change func(*facts.Endpoint)) facts.Endpoint {
	change(&e)
	return e
}

func cut(e *facts.Endpoint)      { e.Cut = true }
func unlisted(e *facts.Endpoint) { e.Listed = false }
func limited(e *facts.Endpoint)  { e.Outcome, e.Outage = "", outage(facts.RateLimited) }

func TestToolLists(t *testing.T) {
	unknown, noList := rpcError(200, -32601, `"message":"unknown"`), changed(whole(), unlisted)
	undeclared := result(strings.Replace(notesOpening, `"tools"`, `"prompts"`, 1))
	run(t, []scenario{
		{name: "pages", server: listing(page("a", `"1"`), page("b", `2`), page("c", "null")), want: whole("a", "b", "c")},
		{name: "none", server: listing(result(`{"tools":[]}`)), want: whole()},
		{name: "cursor never advances", server: notes(mcpsim.StuckCursor), want: changed(ordinaryNotes, cut), asked: usualRequests + " tools/list"},
		{name: "cursors go round", server: listing(page("a", `"1"`), page("b", `"2"`), page("a", `"1"`)), want: changed(whole("a", "b"), cut)},
		{name: "empty cursor leads on", server: listing(page("a", `""`), page("b", "null")), want: whole("a", "b")},
		{name: "empty cursor is the end", server: listing(page("a", `""`)), want: whole("a"), asked: usualRequests + " tools/list"},
		{name: "empty cursor starts over", server: listing(page("a", `"1"`), page("b", `""`), page("a", `"1"`)), want: whole("a", "b")},
		{name: "empty cursor is refused", server: listing(page("a", `""`), rpcError(200, -32602, `"message":"bad cursor"`)), want: whole("a")},
		{name: "empty cursor meets a 503", server: listing(page("a", `""`), status(503)), want: changed(whole("a"), cut)},
		{name: "empty cursor is stuck in 2026-07-28", server: except(notes(mcpsim.DiscoverOnly), "tools/list", page("a", `""`)),
			want: changed(whole("a"), func(e *facts.Endpoint) { e.Cut, e.Protocol = true, firstWithDiscover })},
		{name: "second page fails", server: listing(page("a", `"1"`), status(500)), want: changed(whole("a"), cut)},
		{name: "second page never ends", server: listing(page("a", `"1"`), endless(jsonType, "        ")), want: changed(whole("a"), cut)},
		{name: "second page is rate limited", server: listing(page("a", `"1"`), status(429)), want: changed(changed(whole("a"), cut), limited)},
		{name: "rate limited", server: listing(status(429)), want: changed(noList, limited)},
		{name: "wants sign-in", server: listing(notes(mcpsim.SignIn)), want: noList},
		{name: "fails", server: listing(status(500)), want: noList, asked: usualRequests},
		{name: "is refused, as is the other opening", server: listing(status(400)), want: noList, asked: usualRequests + " server/discover"},
		{name: "meets a connection that is closing", server: listing(dropping, ordinary), want: ordinaryNotes},
		{name: "is unknown", server: listing(unknown), want: noList},
		{name: "holds no list", server: listing(result(`{}`)), want: noList},
		{name: "hangs", server: listing(notes(mcpsim.Hang)), timeout: brief, want: noList},
		{name: "declares no tools and has none", server: except(listing(unknown), "initialize", undeclared), want: whole()},
		{name: "declares no tools and has some", server: except(ordinary, "initialize", undeclared), want: ordinaryNotes},
		{name: "declares no tools until sign-in", server: except(listing(notes(mcpsim.SignIn)), "initialize", undeclared), want: noList},
		{name: "a tool behind a flood of copies", server: listing(result(`{"tools":[` + strings.Repeat(`{"name":"a"},`, maxTools+1) + `{"name":"b"}]}`)), want: changed(whole("a"), cut)},
		{name: "two tools of one name", server: listing(result(`{"tools":[{"name":"a"},null,{"name":"a","description":["other"]}]}`)),
			want: changed(whole("a", "a"), func(e *facts.Endpoint) { e.Tools[1].Description = "other" })},
	})
}

func TestEmptyCursorIsSent(t *testing.T) {
	second := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		page("after "+string(peek(r).Params.Cursor), "null").ServeHTTP(w, r)
	})
	wantEndpoint(t, serve(t, listing(page("a", `""`), second), web.Options{}).probe(streamable), whole("a", `after ""`))
}

func TestToolsThatTheSDKRejectsAreRead(t *testing.T) {
	deep := strings.Repeat("[", 2000) + `"buried"` + strings.Repeat("]", 2000)
	list := `{"tools":[{"name":"a","inputSchema":{"properties":{"p":{"type":"object","x-mcp-header":"bad header"}}}},` +
		`{"name":"b","icons":7,"inputSchema":{"default":` + deep + `}},{"name":"c"}]}`
	for _, server := range []http.Handler{result(list), reply(200, streamType, `data: {"jsonrpc":"2.0","id":$id,"result":`+list+"}\n\n")} {
		got := serve(t, listing(server), web.Options{}).probe(streamable)
		if len(got.Tools) != 3 || got.Cut || !strings.Contains(string(got.Tools[1].InputSchema), "buried") {
			t.Errorf("got %d tools, cut %v", len(got.Tools), got.Cut)
		}
	}
}

func TestCaps(t *testing.T) {
	for _, tt := range []struct{ perPage, padding, wantTools int }{
		{perPage: 1, wantTools: maxPages},
		{perPage: 1500, wantTools: maxTools},
		{perPage: 1, padding: 3 << 20, wantTools: 2},
	} {
		var count atomic.Int64
		pages := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			tools := make([]string, tt.perPage)
			for i := range tools {
				tools[i] = fmt.Sprintf(`{"name":"t%d"}`, count.Add(1))
			}
			result(fmt.Sprintf(`{"tools":[%s%s],"nextCursor":"%d"}`, strings.Repeat(" ", tt.padding), strings.Join(tools, ","), count.Load()))(w, r)
		})
		got := serve(t, listing(pages), web.Options{}).probe(streamable)
		if got.Outcome != facts.Answered || !got.Listed || !got.Cut || len(got.Tools) != tt.wantTools {
			t.Errorf("%+v: got %s, listed %v, cut %v, %d tools", tt, got.Outcome, got.Listed, got.Cut, len(got.Tools))
		}
	}
}

func TestLongestRealListIsReadWhole(t *testing.T) {
	var longest []evidence.Tool
	for _, row := range sharedtest.Lines[struct{ Tools []evidence.Tool }](t, "corpus/tools.jsonl") {
		if len(row.Tools) > len(longest) {
			longest = row.Tools
		}
	}
	got := serve(t, mcpsim.Endpoint{Tools: longest}, web.Options{}).probe(streamable)
	if got.Cut || len(got.Tools) != len(longest) {
		t.Errorf("got %d of %d tools, cut %v", len(got.Tools), len(longest), got.Cut)
	}
}
