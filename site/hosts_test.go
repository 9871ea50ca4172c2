//go:build e2e

package site

import (
	"fmt"
	"net"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/mcpassay/mcpassay/site/internal/fixture"
)

// basePath is where the browser's sites are served, so that a link which forgets it fails.
const basePath = "/checks/"

// publish builds a site under basePath, and returns its folder.
func publish(t testing.TB, o Options) string {
	t.Helper()
	o.Config.Site.BaseURL = "https://owner.example" + basePath
	_, err := Build(t.Context(), o)
	must(t, err)
	return o.Out
}

// browse runs a test on a published folder twice: as serve hosts it, and as a plain web server does.
func browse(t *testing.T, dir string, test func(t *testing.T, b *tab)) {
	t.Helper()
	t.Run("serve", func(t *testing.T) { test(t, newTab(t, withServe(t, dir))) })
	t.Run("nginx", func(t *testing.T) { test(t, newTab(t, withNginx(t, dir))) })
}

// published holds the folders of the sites that tests share. No test may change one.
var published = map[string]string{}

func publishOnce(t testing.TB, name string, setUp func() Options) string {
	t.Helper()
	if published[name] == "" {
		o := setUp()
		o.Out = filepath.Join(scratch, name)
		published[name] = publish(t, o)
	}
	return published[name]
}

// showcaseFolder is the published site of fixture.Showcase.
func showcaseFolder(t testing.TB) string {
	t.Helper()
	return publishOnce(t, "showcase", func() Options { return options(t, fixture.Showcase()...) })
}

// corpusFolder is the published site of the real listings and the showcase, with full pages for only 100.
func corpusFolder(t testing.TB) string {
	t.Helper()
	return publishOnce(t, "corpus", func() Options {
		o := options(t, append(corpusRecords(t), fixture.Showcase()...)...)
		o.Config.Site.MaxServers = 100
		return o
	})
}

func withServe(t testing.TB, dir string) (home string) {
	t.Helper()
	handler, root, err := Preview(dir)
	must(t, err)
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL + root
}

// nginxConfig knows nothing of the site but its path and its 404 page. In particular it does not read _headers.
// Its user is ignored unless root starts it, and then lets it read the test's folders.
const nginxConfig = `daemon off; user root; pid nginx.pid; error_log stderr crit;
events {}
http {
	access_log off;
	client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
	types { text/html html; text/css css; application/javascript js; application/json json; image/svg+xml svg; text/xml xml; }
	server {
		listen %s;
		location %s { alias "%s/"; }
		error_page 404 %[2]s404.html;
	}
}`

func withNginx(t testing.TB, dir string) (home string) {
	t.Helper()
	program, err := exec.LookPath("nginx")
	if err != nil {
		program, err = exec.LookPath("/usr/sbin/nginx")
	}
	if err != nil && os.Getenv("MCPASSAY_REQUIRE_NGINX") == "" {
		t.Skip("nginx is not installed")
	}
	must(t, err)
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	must(t, err)
	socket, err := listener.File()
	must(t, err)
	prefix := t.TempDir()
	writeFile(t, filepath.Join(prefix, "nginx.conf"), fmt.Sprintf(nginxConfig, listener.Addr(), basePath, dir))
	nginx := exec.CommandContext(t.Context(), program, "-p", prefix, "-c", "nginx.conf", "-e", "stderr")
	// nginx takes over the open socket, so there is no port to race for and no start to wait for.
	nginx.Env, nginx.ExtraFiles, nginx.Stderr = []string{"NGINX=3;"}, []*os.File{socket}, t.Output()
	nginx.Cancel = func() error { return nginx.Process.Signal(syscall.SIGTERM) }
	must(t, nginx.Start())
	t.Cleanup(func() { _ = nginx.Wait() }) // it is stopped when the test ends
	must(t, socket.Close())
	must(t, listener.Close())
	return "http://" + listener.Addr().String() + basePath
}
