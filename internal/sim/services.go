package sim

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcpassay/mcpassay/internal/config"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/sim/sigsim"
	"github.com/mcpassay/mcpassay/internal/web"
)

// Services are the running simulations. They have two doors. Through [Services.Network] every host
// name leads to them over TLS. A real binary uses the loopback addresses of [Services.ConfigTOML].
type Services struct {
	world     *World
	index     atomic.Pointer[index]
	authority *sigsim.Authority
	certs     *certifier
	server    *http.Server
	routes    map[facts.Service]http.Handler
	// dir holds the trust roots.
	dir           string
	plain, secure net.Listener

	mu       sync.Mutex
	faults   map[facts.Service]Fault
	latency  time.Duration
	registry RegistryHabits
	requests []Request

	github githubLimits
}

// Start serves a world until Close.
func Start(world *World) (*Services, error) {
	s := &Services{world: world, faults: map[facts.Service]Fault{}}
	s.index.Store(newIndex(world))
	s.routes = map[facts.Service]http.Handler{
		facts.Registry: s.registryRoutes(), facts.GitHub: s.githubRoutes(), facts.NPM: s.npmRoutes(), facts.PyPI: s.pypiRoutes(),
		facts.Archives: s.archiveRoutes(), facts.Scorecard: s.scorecardRoutes(), facts.DepsDev: s.depsdevRoutes(), facts.OSV: s.osvRoutes(),
		facts.NuGet: s.nugetRoutes(), facts.Cargo: s.cargoRoutes(),
	}
	s.server = &http.Server{Handler: http.HandlerFunc(s.serve), ReadHeaderTimeout: time.Minute, ErrorLog: log.New(io.Discard, "", 0)}
	var errs [5]error
	s.authority, errs[0] = sigsim.New()
	s.certs, errs[1] = newCertifier()
	s.dir, errs[2] = os.MkdirTemp("", "mcpassay-sim-")
	s.plain, errs[3] = net.Listen("tcp", "127.0.0.1:0")
	s.secure, errs[4] = net.Listen("tcp", "127.0.0.1:0")
	err := errors.Join(errs[:]...)
	if err == nil {
		err = errors.Join(os.WriteFile(s.sigstoreRoot(), s.authority.TrustedRoot(), 0o600), os.WriteFile(s.CertFile(), s.certs.pem(), 0o600))
	}
	if err != nil {
		return nil, fmt.Errorf("start the simulated services: %w", err)
	}
	secure := &tls.Config{GetCertificate: s.certs.certificate, NextProtos: []string{"h2", "http/1.1"}}
	go func() { _ = s.server.Serve(s.plain) }()
	go func() {
		_ = s.server.Serve(tls.NewListener(s.secure, secure))
	}()
	return s, nil
}

// Close stops the services.
func (s *Services) Close() {
	_ = s.server.Close()
	_ = os.RemoveAll(s.dir)
}

// Update changes the world. No crawl may be under way.
func (s *Services) Update(change func(*World)) {
	change(s.world)
	s.index.Store(newIndex(s.world))
}

func (s *Services) sigstoreRoot() string { return filepath.Join(s.dir, "trusted_root.json") }

// CertFile is the authority of the services' TLS certificates, for SSL_CERT_FILE.
func (s *Services) CertFile() string { return filepath.Join(s.dir, "ca.pem") }

// Address is the loopback host and port that speaks TLS. A real binary can reach an endpoint there.
func (s *Services) Address() string { return s.secure.Addr().String() }

// Network returns options whose dialer takes every address to these services, and to nothing else.
func (s *Services) Network() web.Options { return Network(s.Address(), s.certs.pem()) }

// Network is [Services.Network] for services in another process.
func Network(address string, certPEM []byte) web.Options {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(certPEM)
	return web.Options{Roots: roots, Backoff: time.Millisecond, Dial: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "tcp", address)
	}}
}

// Config returns a configuration for use with [Services.Network], with pacing lifted.
func (s *Services) Config() config.Config {
	return s.config(func(service facts.Service) string { return "https://" + string(service) + ".example" })
}

func (s *Services) config(base func(facts.Service) string) config.Config {
	c := config.Default()
	c.Listings = config.Listings{Registries: []string{base(facts.Registry)}, Official: base(facts.Registry)}
	c.Upstream = config.Upstream{
		GitHub: base(facts.GitHub), NPM: base(facts.NPM), PyPI: base(facts.PyPI), DepsDev: base(facts.DepsDev), OSV: base(facts.OSV),
		NuGet: base(facts.NuGet) + "/v3/index.json", Crates: base(facts.Cargo),
		Scorecard: base(facts.Scorecard), SigstoreRoot: s.sigstoreRoot(), RequestsPerSecond: 1e6,
	}
	return c
}

// ConfigTOML returns [listings] and [upstream] tables that point a real binary at the services. Its
// dialer is the real one, so a world for it may list no endpoint but at [Services.Address].
func (s *Services) ConfigTOML() string {
	c := s.config(func(service facts.Service) string { return "http://" + s.plain.Addr().String() + "/" + string(service) })
	c.Upstream.AllowPrivate = true
	return TOML(c)
}

// TOML writes the [listings] and [upstream] tables of a configuration from [Services.Config].
func TOML(c config.Config) string {
	up := c.Upstream
	return fmt.Sprintf("[listings]\nregistries = [%q]\nofficial = %[1]q\npopular = %v\n\n[upstream]\ngithub = %q\nnpm = %q\npypi = %q\nnuget = %q\ncrates = %q\ndepsdev = %q\nosv = %q\n"+
		"scorecard = %q\nsigstore_root = %q\nallow_private = %v\nrequests_per_second = %.0f\n",
		c.Listings.Official, c.Listings.Popular, up.GitHub, up.NPM, up.PyPI, up.NuGet, up.Crates, up.DepsDev, up.OSV, up.Scorecard, up.SigstoreRoot, up.AllowPrivate, up.RequestsPerSecond)
}

// base returns a service's address by the door that a request came through.
func (s *Services) base(r *http.Request, service facts.Service) string {
	if r.TLS == nil {
		return "http://" + r.Host + "/" + string(service)
	}
	return "https://" + string(service) + ".example"
}

func (s *Services) serve(w http.ResponseWriter, r *http.Request) {
	service := facts.Service(strings.TrimSuffix(r.Host, ".example"))
	if r.Host == PublicGitHub {
		service = facts.GitHub
	}
	handler := s.routes[service]
	if r.TLS == nil {
		first, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
		if service = facts.Service(first); s.routes[service] != nil {
			handler = http.StripPrefix("/"+first, s.routes[service])
		}
	}
	if handler == nil {
		service, handler = s.elsewhere(r)
	}
	if s.admit(service, w, r) {
		handler.ServeHTTP(w, r)
	}
}

// elsewhere finds the file, the registry of images or the endpoint at an address that is no service's.
func (s *Services) elsewhere(r *http.Request) (facts.Service, http.Handler) {
	x, at := s.index.Load(), location("://"+r.Host+r.URL.EscapedPath())
	if content, ok := x.files[at]; ok {
		return facts.Pages, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, content) })
	}
	if host := x.imageHosts[r.Host]; host != nil {
		return facts.Images, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { s.serveImages(host, w, r) })
	}
	if r.Host == storageHost {
		return facts.Pages, http.HandlerFunc(s.serveStoredBundle)
	}
	if endpoint := x.endpoints[at]; endpoint != nil {
		return facts.Endpoints, endpoint
	}
	return facts.Endpoints, http.NotFoundHandler()
}

// object is JSON as the real services write it, kept apart from the clients' types so that a misspelt field shows.
type object = map[string]any

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(encode(body))
}

// encode leaves & and < as they are, as most services do.
func encode(body any) []byte {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(body) // plain data
	return b.Bytes()
}

// orNull is JSON's null unless the condition holds.
func orNull(present bool, value any) any {
	if present {
		return value
	}
	return nil
}
