package site

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path"
	"strings"
	"time"

	"github.com/mcpassay/mcpassay/site/internal/outdir"
)

// Preview serves a built site as a static host would: under the path that it was built for, which it
// returns, and with its 404 page and the headers of its _headers file.
func Preview(dir string) (handler http.Handler, root string, err error) {
	manifest, err := outdir.ReadManifest(dir)
	if err != nil {
		return nil, "", fmt.Errorf("%s holds no built site; run 'mcpassay build' first", dir)
	}
	prefix, err := url.PathUnescape(manifest.Root)
	if err != nil {
		return nil, "", fmt.Errorf("%s: %w", dir, err)
	}
	return preview{files: os.DirFS(dir), root: prefix}, manifest.Root, nil
}

type preview struct {
	files fs.FS
	root  string
}

func (p preview) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		w.Header().Set("Allow", "GET, HEAD")
		http.Error(w, "method not allowed", http.StatusMethodNotAllowed)
		return
	}
	p.setHeaders(w.Header(), r.URL)
	name, inside := strings.CutPrefix(r.URL.Path, p.root)
	if !inside && (r.URL.Path == "/" || r.URL.Path+"/" == p.root) {
		redirect(w, r, p.root)
		return
	}
	if name == "" || strings.HasSuffix(name, "/") {
		name += "index.html"
	}
	// Hidden files, such as a .git that the operator keeps here, are not part of the site.
	if !inside || strings.Contains("/"+name, "/.") && !strings.HasPrefix(name, ".well-known/") {
		p.notFound(w, name)
		return
	}
	if info, err := fs.Stat(p.files, name); err == nil && info.IsDir() {
		redirect(w, r, r.URL.Path+"/")
		return
	}
	data, err := fs.ReadFile(p.files, name)
	if err != nil {
		p.notFound(w, name)
		return
	}
	w.Header().Set("ETag", fmt.Sprintf(`"%.16x"`, sha256.Sum256(data)))
	http.ServeContent(w, r, path.Base(name), time.Time{}, bytes.NewReader(data))
}

func redirect(w http.ResponseWriter, r *http.Request, to string) {
	http.Redirect(w, r, (&url.URL{Path: to, RawQuery: r.URL.RawQuery}).String(), http.StatusFound)
}

// notFound shows the page of the language whose folder a name is in, or else the root's.
func (p preview) notFound(w http.ResponseWriter, name string) {
	folder, _, _ := strings.Cut(name, "/")
	page, err := fs.ReadFile(p.files, folder+"/404.html")
	if err != nil || strings.HasPrefix(folder, ".") {
		page, _ = fs.ReadFile(p.files, "404.html") // without one, the status says it all
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(http.StatusNotFound)
	_, _ = w.Write(page)
}

// setHeaders applies the _headers file: a path with at most one *, then its indented headers.
func (p preview) setHeaders(header http.Header, u *url.URL) {
	rules, _ := fs.ReadFile(p.files, "_headers")
	applies := false
	for line := range strings.Lines(string(rules)) {
		if strings.HasPrefix(line, "/") {
			before, after, wild := strings.Cut(strings.TrimSpace(line), "*")
			rest, ok := strings.CutPrefix(u.EscapedPath(), before)
			applies = ok && (rest == "" && !wild || wild && strings.HasSuffix(rest, after))
		} else if name, value, ok := strings.Cut(strings.TrimSpace(line), ":"); ok && applies && !strings.HasPrefix(name, "#") {
			header.Set(name, strings.TrimSpace(value))
		}
	}
}
