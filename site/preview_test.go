package site

import (
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"

	"github.com/mcpassay/mcpassay/site/internal/fixture"
)

// serve builds a site for a sub-path and returns the address of its front page on loopback.
func serve(t testing.TB, o Options) string {
	t.Helper()
	o.Config.Site.BaseURL = "https://owner.example/checks/"
	_, err := Build(t.Context(), o)
	must(t, err)
	handler, root, err := Preview(o.Out)
	must(t, err)
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL + root
}

func get(t *testing.T, address, etag string) (status int, header http.Header, body string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
	must(t, err)
	request.Header.Set("If-None-Match", etag)
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	defer func() { _ = response.Body.Close() }()
	data, err := io.ReadAll(response.Body)
	must(t, err)
	return response.StatusCode, response.Header, string(data)
}

func TestPreview(t *testing.T) {
	t.Parallel()
	o := options(t, fixture.Server("example.com/notes", 1))
	home := serve(t, o)
	writeFile(t, filepath.Join(o.Out, ".git/config"), "private")
	origin := home[:len(home)-len("/checks/")]
	for path, want := range map[string]struct {
		status int
		text   string
	}{
		"/":                                 {200, "Look before you connect"},
		"/checks":                           {200, "Look before you connect"},
		"/checks/servers/example.com/notes": {200, "npx -y"},
		"/checks/servers/example.com/":      {404, "No page here"},
		"/checks/ja/nothing/":               {404, `<html lang="ja">`},
		"/method/":                          {404, "No page here"},
		"/checks/.git/config":               {404, "No page here"},
		"/checks/%2e%2e/data/servers/example.com/notes.json": {404, "No page here"},
	} {
		status, _, body := get(t, origin+path, "")
		if contains(t, path, body, want.text); status != want.status {
			t.Errorf("%s gave %d, want %d", path, status, want.status)
		}
	}

	badge := home + "servers/example.com/notes/badge.svg"
	_, header, _ := get(t, badge, "")
	for name, want := range map[string]string{
		"Content-Type": "image/svg+xml", "Cache-Control": "max-age=300", "Access-Control-Allow-Origin": "*", "Content-Security-Policy": "frame-ancestors 'none'",
	} {
		contains(t, name, header.Get(name), want)
	}
	if status, _, _ := get(t, badge, header.Get("ETag")); status != http.StatusNotModified {
		t.Errorf("an unchanged badge gave %d", status)
	}
	if _, header, _ := get(t, home, ""); header.Get("Cache-Control") != "" {
		t.Error("the badges' rule applies to a page")
	}
}
