package handshake

import (
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/sim/mcpsim"
)

const (
	usualRequests = "initialize initialized tools/list"
	notesOpening  = `{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"instructions":"Keeps notes."}`
)

var (
	ordinary      = notes(mcpsim.Streamable)
	ordinaryNotes = listed(streamable, lastWithInitialize)
	dropping      = http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	legacyNotes   = listed(legacySSE, firstRevision)
)

func failed(outcome facts.Opening, observed string) facts.Endpoint {
	return facts.Endpoint{Outcome: outcome, Observed: observed}
}

func TestOpenings(t *testing.T) {
	run(t, []scenario{
		{name: "streamable", server: ordinary, want: ordinaryNotes, asked: usualRequests},
		{name: "legacy", server: notes(mcpsim.LegacySSE), transport: legacySSE, want: legacyNotes, asked: "GET " + usualRequests},
		{name: "legacy listed as streamable", server: notes(mcpsim.LegacySSE), want: legacyNotes, asked: "initialize server/discover GET " + usualRequests},
		{name: "legacy that refuses the POST with 405", server: inTurn(status(405), notes(mcpsim.LegacySSE)), want: legacyNotes, asked: "initialize GET " + usualRequests},
		{name: "streamable listed as legacy", server: ordinary, transport: legacySSE, want: ordinaryNotes, asked: "GET " + usualRequests},
		{name: "bare GET gives 406", server: except(ordinary, "GET", status(406)), transport: legacySSE, want: ordinaryNotes},
		{name: "bare GET opens a silent stream", server: except(ordinary, "GET", thenSilence(reply(200, streamType, ""))), transport: legacySSE, timeout: brief, want: ordinaryNotes},
		{name: "without initialize", server: notes(mcpsim.DiscoverOnly), want: listed(streamable, firstWithDiscover), asked: "initialize server/discover tools/list"},
		{name: "initialize is unknown, with 200", server: except(notes(mcpsim.DiscoverOnly), "initialize", rpcError(200, -32601, `"message":"unknown"`)), want: listed(streamable, firstWithDiscover)},
		{name: "initialize is unsupported", server: except(notes(mcpsim.DiscoverOnly), "initialize", rpcError(400, -32022, `"message":"bad version","data":{"supported":["2026-07-28"]}`)),
			want: listed(streamable, firstWithDiscover), asked: "initialize server/discover tools/list"},
		{name: "only a revision after ours", server: rpcError(400, -32022, `"message":"bad version","data":{"supported":["2027-03-01"]}`),
			want: facts.Endpoint{Outcome: facts.Answered, Transport: streamable, Protocol: "2027-03-01"}},
		{name: "refuses our revision and names its own", server: inTurn(rpcError(200, -32602, `"message":"no","data":{"supported":["2024-11-05","2025-06-18"]}`), ordinary), want: listed(streamable, "2025-06-18")},
		{name: "refuses our revision in words", server: inTurn(rpcError(400, -32000, `"message":"Unsupported protocol version"`), ordinary), want: listed(streamable, firstStreamable)},
		{name: "names a revision that is no date", server: inTurn(result(strings.Replace(notesOpening, "2025-11-25", `1.0\n<b>`, 1)), ordinary), want: listed(streamable, "")},
		{name: "fields of the wrong type", server: inTurn(result(`{"protocolVersion":"2025-11-25","capabilities":[],"serverInfo":"x","instructions":["Keeps notes."]}`), ordinary), want: ordinaryNotes},
		{name: "refuses the notification", server: except(ordinary, "notifications/initialized", status(400)), want: ordinaryNotes},
		{name: "recovers from one 503", server: inTurn(status(503), status(405), ordinary), want: ordinaryNotes, asked: "initialize GET " + usualRequests},
	})
}

func TestRefusals(t *testing.T) {
	run(t, []scenario{
		{name: "sign-in", server: notes(mcpsim.SignIn), want: failed(facts.NeedsSignIn, "POST 401"), asked: "initialize"},
		{name: "sign-in on the stream alone", server: except(status(405), "GET", notes(mcpsim.SignIn)), want: failed(facts.NeedsSignIn, "POST 405, GET 401")},
		{name: "sign-in for legacy messages", server: except(notes(mcpsim.LegacySSE), "POST", notes(mcpsim.SignIn)), transport: legacySSE, want: failed(facts.NeedsSignIn, "POST 401")},
		{name: "401 without a challenge", server: status(401), want: failed(facts.Restricted, "POST 401"), asked: "initialize"},
		{name: "401 whose body never ends", server: thenSilence(reply(401, jsonType, "{")), timeout: brief, want: failed(facts.Restricted, "POST 401")},
		{name: "402", server: status(402), want: failed(facts.Restricted, "POST 402"), asked: "initialize"},
		{name: "403", server: notes(mcpsim.Forbidden), want: failed(facts.Restricted, "POST 403"), asked: "initialize"},
		{name: "429", server: notes(mcpsim.RateLimited), want: facts.Endpoint{Outage: outage(facts.RateLimited)}, asked: "initialize"},
		{name: "429 on the other transport", server: inTurn(status(405), status(429)), want: facts.Endpoint{Outage: outage(facts.RateLimited)}},
		{name: "429 on the second try", server: inTurn(status(503), status(503), status(429)), want: facts.Endpoint{Outage: outage(facts.RateLimited)}},
		{name: "web page", server: notes(mcpsim.WebPage), want: failed(facts.NotMCP, "POST 405, GET 200 text/html"), asked: "initialize GET"},
		{name: "web page for every method", server: reply(200, "Text/HTML; charset=utf-8", "<p>"), want: failed(facts.NotMCP, "POST 200 text/html, GET 200 text/html"), asked: "initialize GET"},
		{name: "not found", server: status(404), want: failed(facts.NotMCP, "POST 404, GET 404"), asked: "initialize server/discover GET"},
		{name: "another JSON service", server: reply(200, jsonType, `{"ok":true}`), want: failed(facts.NotMCP, "POST 200 application/json, GET 200 application/json")},
		{name: "another JSON-RPC service", server: except(status(405), "POST", rpcError(200, -32601, `"message":"secret"`)), want: failed(facts.NotMCP, "POST 200 JSON-RPC error -32601, GET 405")},
		{name: "an empty result", server: except(status(405), "POST", result(`{}`)), want: failed(facts.NotMCP, "POST 200 application/json, GET 405")},
		{name: "an echo", server: except(status(405), "POST", reply(200, jsonType, `{"jsonrpc":"2.0","id":$id,"method":"initialize"}`)), want: failed(facts.NotMCP, "POST 200 application/json, GET 405")},
		{name: "a media type of its own", server: reply(200, "buy/now", ""), want: failed(facts.NotMCP, "POST 200, GET 200")},
		{name: "an empty stream", server: reply(200, streamType, ": bye\n\n"), want: failed(facts.NotMCP, "POST 200 text/event-stream, GET 200 text/event-stream")},
		{name: "endless JSON", server: except(status(405), "POST", endless(jsonType, "        ")), want: failed(facts.NotMCP, "POST 200 application/json without end, GET 405")},
		{name: "endless stream", server: endless(streamType, ": "+strings.Repeat("x", 99)+"\n"), want: failed(facts.NotMCP, "POST 200 text/event-stream without end, GET 200 text/event-stream without end")},
		{name: "503", server: notes(mcpsim.Broken), want: failed(facts.Silent, "POST 503, GET 503"), asked: "initialize GET initialize"},
		{name: "hang", server: notes(mcpsim.Hang), timeout: instant, want: failed(facts.Silent, "timeout")},
		{name: "a stream with no answer", server: thenSilence(reply(200, streamType, "event: endpoint\ndata: /m\n\n")), timeout: instant, want: failed(facts.Silent, "timeout")},
		{name: "drops the connection", server: dropping, want: failed(facts.Silent, "connection broken")},
	})
}

func TestHTTP2(t *testing.T) {
	only := func(server http.Handler) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			if r.ProtoMajor != 2 {
				t.Errorf("asked over %s", r.Proto)
			}
			server.ServeHTTP(w, r)
		}
	}
	run(t, []scenario{
		{name: "streamable", protocol: "h2", server: only(ordinary), want: ordinaryNotes, asked: usualRequests},
		{name: "legacy", protocol: "h2", server: only(notes(mcpsim.LegacySSE)), transport: legacySSE, want: legacyNotes},
		{name: "reset", protocol: "h2", server: only(dropping), want: failed(facts.Silent, "connection broken")},
		{name: "hang", protocol: "h2", server: only(notes(mcpsim.Hang)), timeout: instant, want: failed(facts.Silent, "timeout")},
	})
}

func TestStreams(t *testing.T) {
	const noise = "\ufeffretry: 5\r\n\r\n: hello\r\nstray line\r\n\r\nevent: ping\r\ndata: 12:00\r\n\r\ndata: ready\r\n\r\nid: 1\r\ndata:\r\n\r\n"
	const chatter = `data: {"jsonrpc":"2.0","method":"notifications/message"}` + "\n\n" + `data: {"jsonrpc":"2.0","id":$id,"method":"ping"}` + "\n\n"
	answer := "data: {\"jsonrpc\":\"2.0\",\r\ndata: \"id\":1,\"result\":" + notesOpening + "}\r\n\r\n"
	greeter := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", streamType)
		_, _ = io.WriteString(w, noise)
		notes(mcpsim.LegacySSE).ServeHTTP(w, r)
	})
	run(t, []scenario{
		{name: "noise before the answer, and no end after it", server: inTurn(thenSilence(reply(200, streamType, noise+chatter+answer)), ordinary), want: ordinaryNotes, asked: usualRequests},
		{name: "no blank line at the end", server: inTurn(reply(200, streamType, strings.TrimSpace(answer)), ordinary), want: ordinaryNotes},
		{name: "noise before the endpoint event", server: except(notes(mcpsim.LegacySSE), "GET", greeter), transport: legacySSE, want: legacyNotes},
		{name: "answer by polling", server: inTurn(reply(200, streamType, "id: 7\nretry: 1\ndata:\n\n"), reply(200, streamType, answer), ordinary), want: ordinaryNotes, asked: "initialize GET initialized tools/list"},
	})
}

func TestSessionHeaders(t *testing.T) {
	var minted atomic.Int64
	server := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Mcp-Session-Id", strconv.FormatInt(minted.Add(1), 10))
		if peek(r).Method == "initialize" {
			result(strings.Replace(notesOpening, "2025-11-25", "2025-06-18", 1))(w, r)
			return
		}
		if id, revision := r.Header.Get("Mcp-Session-Id"), r.Header.Get("Mcp-Protocol-Version"); id != "1" || revision != "2025-06-18" {
			t.Errorf("%s has the session %q and the revision %q", r.Method, id, revision)
		}
		ordinary.ServeHTTP(w, r)
	})
	run(t, []scenario{{name: "the first id and the server's revision", server: server, want: listed(streamable, "2025-06-18"), asked: usualRequests + " DELETE"}})
}
