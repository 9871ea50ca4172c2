package listings

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mcpassay/mcpassay/crawler/internal/replay"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/config"
	"github.com/mcpassay/mcpassay/internal/web"
)

// tries is how often the HTTP layer itself sends a request that fails.
const tries = 3

func TestAPageIsAskedForAgain(t *testing.T) {
	first, last := []replay.Reply{page("x", rowOf("a/a", "1", "active", true))}, []replay.Reply{page("")}
	times := func(n, status int) []replay.Reply {
		return slices.Repeat([]replay.Reply{replay.Text(status, "<html>")}, n)
	}
	for name, c := range map[string]struct {
		replies  []replay.Reply
		only     string
		requests int
		failed   bool
	}{
		"a long failure":       {slices.Concat(first, times(30, 500), last), "", 32, false},
		"a rate limit":         {slices.Concat(first, times(9, 429), last), "", 11, false},
		"a proxy's page":       {slices.Concat(first, times(5, 200), last), "", 7, false},
		"a blip on page 1":     {slices.Concat(times(4, 502), last), "", 5, false},
		"down for good":        {slices.Concat(first, times(1, 500)), "", 1 + tries*(1+patientRetries), true},
		"down from page 1":     {times(1, 500), "", tries * (1 + briefRetries), true},
		"down for one name":    {slices.Concat(first, times(1, 500)), "a/a", 1 + tries*(1+briefRetries), true},
		"a refusal of a query": {slices.Concat(first, times(1, 422)), "", 2, true},
	} {
		base, layer := replay.Serve(t, map[string][]replay.Reply{"/v0.1/servers": c.replies})
		reader := NewReader(layer, config.Listings{Registries: []string{base}}, func(error) {})
		got := reader.Read(t.Context(), c.only)
		if requests, _ := reader.Requests(); requests != c.requests || (got.RegistryErr != nil) != c.failed {
			t.Errorf("%s: %d requests, want %d; %v", name, requests, c.requests, got.RegistryErr)
		}
	}
}

func TestTheWaitForAPageEndsWithTheContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { time.AfterFunc(20*time.Millisecond, cancel) }))
	defer server.Close()
	reader := NewReader(web.New(web.Options{Backoff: time.Hour}), config.Listings{Registries: []string{server.URL}}, func(error) {})
	if !reader.Read(ctx, "").Incomplete {
		t.Error("the catalogue is taken to be complete")
	}
}

func stored(name string) Server {
	return Server{Name: name, Listing: evidence.Listing{Version: "stored", Source: evidence.SourceRegistry}}
}

// confirm walks a registry that lists z/z, and asks it for the missing servers.
func confirm(t *testing.T, routes map[string][]replay.Reply, missing ...Server) (got Catalogue, lookUps int, warnings string) {
	routes["/v0.1/servers"] = []replay.Reply{page("", rowOf("z/z", "1", "active", true))}
	base, layer := replay.Serve(t, routes)
	reader := NewReader(layer, config.Listings{Registries: []string{base}}, func(err error) { warnings += err.Error() })
	got = reader.Read(t.Context(), "")
	reader.Confirm(t.Context(), &got, missing)
	requests, _ := reader.Requests()
	return got, requests - 1, warnings
}

func TestOnlyADefiniteAnswerDelists(t *testing.T) {
	version := func(v, status string, latest bool) string { return rowOf("a/a", v, status, latest) }
	for name, c := range map[string]struct {
		reply replay.Reply
		want  string
	}{
		"the latest":            {page("", version("2.0.0", "active", false), version("1.0.0", "active", true), version("3.0.0", "active", false)), "a/a@1.0.0"},
		"no latest":             {page("", version("1.9.0", "active", false), version("1.10.0", "deprecated", false), version("1.0.0", "active", false)), "a/a@1.10.0"},
		"a deleted latest":      {page("", version("2.0.0", "deleted", true), version("1.0.0", "active", false)), "a/a@1.0.0"},
		"all deleted":           {page("", version("2.0.0", "deleted", true), version("1.0.0", "deleted", false)), ""},
		"its own 404":           {replay.Text(404, `{"status": 404, "detail": "Server not found"}`), ""},
		"another registry's":    {replay.Text(404, `{"error": "Server not found"}`), ""},
		"no such route":         {replay.Text(404, `{"status": 404, "detail": "Endpoint not found."}`), "a/a@stored"},
		"a proxy's 404":         {replay.Text(404, `<h1>Server not found</h1>`), "a/a@stored"},
		"a failure":             {replay.Text(500, `{"detail": "Server not found"}`), "a/a@stored"},
		"no rows":               {page(""), "a/a@stored"},
		"another server's":      {page("", rowOf("b/b", "1", "deleted", true)), "a/a@stored"},
		"deleted, and more":     {page("x", version("1", "deleted", true)), "a/a@stored"},
		"deleted, and a broken": {page("", version("1", "deleted", true), "7"), "a/a@stored"},
	} {
		got, _, warnings := confirm(t, map[string][]replay.Reply{"/v0.1/servers/a%2Fa/versions": {c.reply}}, stored("a/a"))
		if names(got) != strings.TrimSpace(c.want+" z/z@1") || (warnings != "") != (c.want == "a/a@stored") {
			t.Errorf("%s: %s; warnings: %s", name, names(got), warnings)
		}
	}
}

func TestLookUpsAreBounded(t *testing.T) {
	gone := map[string][]replay.Reply{}
	var missing []Server
	for i := range maxLookUps + 7 {
		missing = append(missing, stored(fmt.Sprint("a", i)))
		gone[fmt.Sprintf("/v0.1/servers/a%d/versions", i)] = []replay.Reply{replay.Text(404, `{"detail": "Server not found"}`)}
	}
	if got, lookUps, _ := confirm(t, gone, missing...); lookUps != maxLookUps || len(got.Servers) != 1+7 {
		t.Errorf("with answers: %d look-ups, %d servers", lookUps, len(got.Servers))
	}
	if got, lookUps, _ := confirm(t, map[string][]replay.Reply{}, missing...); lookUps != maxUnanswered || len(got.Servers) != 1+len(missing) {
		t.Errorf("with none: %d look-ups, %d servers", lookUps, len(got.Servers))
	}
	if got, lookUps, _ := confirm(t, gone, Server{Name: "a0", Listing: evidence.Listing{Source: evidence.SourceFile}}); lookUps != 0 || len(got.Servers) != 1 {
		t.Errorf("for a file's server: %d look-ups, %d servers", lookUps, len(got.Servers))
	}
}
