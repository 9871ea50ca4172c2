package crawler

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"strings"
	"sync"
	"testing"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/sim"
	"github.com/mcpassay/mcpassay/internal/sim/mcpsim"
	"github.com/mcpassay/mcpassay/internal/subject/live"
)

func (d *directory) examine(words ...string) *live.Report {
	d.t.Helper()
	report, err := Examine(d.t.Context(), d.Options, words...)
	if err != nil {
		d.t.Fatalf("%q: %v", words, err)
	}
	return report
}

func codesOf(remarks []live.Remark) string {
	var codes []string
	for _, r := range remarks {
		if codes = append(codes, r.Code); r.Text == r.Code {
			codes = append(codes, "(not worded)")
		}
	}
	return strings.Join(codes, " ")
}

func TestCheckTakesTheVersionThatWouldRun(t *testing.T) {
	t.Parallel()
	node, python, image := npmServer("acme/notes").Local(), pypiServer("acme/python").Local(), imageServer("acme/boxed")
	dotnet, rust := sim.Sound("example.acme/net", "nuget", start).Local(), sim.Sound("example.acme/rust", "cargo", start).Local()
	for _, s := range []*sim.Server{node, python, dotnet, rust} {
		for _, version := range []string{"2.0.0", "2.1.0", "2.2.0", "3.0.0"} {
			s.Package.Publish(version, start.AddDate(0, 0, -20)).Deprecated = version == "2.2.0"
		}
	}
	d := open(t, node, python, image, dotnet, rust)
	names := strings.NewReplacer("NODE", node.Package.Name, "PYTHON", python.Package.Name, "NET", dotnet.Package.Name, "RUST", rust.Package.Name, "IMAGE", "oci.example/acme/boxed")
	for line, want := range map[string]string{
		"npx -y NODE":       "npm:NODE 3.0.0",
		"npx -y NODE@1.0.0": "npm:NODE 1.0.0",
		"npm:NODE@^2":       "npm:NODE 2.1.0",
		"npm:NODE@2.2":      "npm:NODE 2.2.0",
		"npm:NODE@>=2":      "npm:NODE 3.0.0",
		"npm:NODE@latest":   "npm:NODE 3.0.0",
		"claude mcp add notes -e A=b -- npx -y NODE@2.0.0": "npm:NODE 2.0.0",
		"https://npm.example/package/NODE/v/2.0.0":         "npm:NODE 2.0.0",
		"pypi:PYTHON[cli]":                           "pypi:PYTHON 3.0.0",
		"pypi:PYTHON[cli,web]>=2,<3":                 "pypi:PYTHON 2.1.0",
		"pypi:PYTHON@2.0.0":                          "pypi:PYTHON 2.0.0",
		"uvx --from PYTHON==1.0.0 serve":             "pypi:PYTHON 1.0.0",
		"https://pypi.example/project/PYTHON/2.0.0/": "pypi:PYTHON 2.0.0",
		"dnx NET@2.0.0 --yes":                        "nuget:NET 2.0.0",
		"nuget:NET@1.0.0":                            "nuget:NET 1.0.0",
		"cargo:RUST@2.0.0":                           "cargo:RUST 2.0.0",
		"cargo:RUST@^2":                              "cargo:RUST 2.1.0",
		"docker run -i --rm -e KEY IMAGE":            "oci:IMAGE " + image.Image.Digest(),
		"oci:IMAGE@" + image.Image.Digest():          "oci:IMAGE@" + image.Image.Digest() + " " + image.Image.Digest(),
	} {
		line, want = names.Replace(line), names.Replace(want)
		for _, words := range [][]string{{line}, strings.Fields(line)} {
			r := d.examine(words...)
			if got := r.Name + " " + r.Latest().Packages[0].Version; got != want || !r.Verified() {
				t.Errorf("%q: %s is %s, want %s verified", words, got, r.Latest().Verdict, want)
			}
		}
	}
	for _, target := range []string{"npm:NODE@^9", "npm:NODE@next", "npx NODE@1.0.1", "pypi:PYTHON>9"} {
		if _, err := Check(t.Context(), d.Options, names.Replace(target)); !errors.Is(err, ErrInput) {
			t.Errorf("%s: %v, want bad input", target, err)
		}
	}
	d.SetFault(facts.NPM, sim.ServerError)
	if _, err := Check(t.Context(), d.Options, names.Replace("npm:NODE@^2")); err == nil || errors.Is(err, ErrInput) {
		t.Errorf("an outage gave %v", err)
	}
}

func TestAVerdictHoldsOnlyForWhatWasChecked(t *testing.T) {
	t.Parallel()
	node, python := npmServer("acme/notes"), pypiServer("acme/python")
	bridge := npmServer("other/bridge").Package
	bridge.Name = "mcp-remote"
	bridge.Publish("2.0.0", start.AddDate(0, 0, -20))
	d := openWorld(t, &sim.World{
		Servers: []*sim.Server{node, python}, Packages: []*sim.Package{bridge},
		Advisories: []*sim.Advisory{{ID: "GHSA-bridge", Label: "CRITICAL", Package: bridge.Name, Versions: []string{"1.0.0"}, Fixed: "2.0.0"}},
	})
	address := node.Listing.Remotes[0].URL
	for line, want := range map[string]string{
		"uvx --with other " + python.Package.Name:          "command_extra_code",
		"npx -y github:" + node.Repo.Path + "#old":         "command_revision",
		"npx cross-env@9.9.9 A=b npx " + node.Package.Name: "command_carrier_unchecked",
		"npx supergateway --sse " + address:                "command_carrier_unchecked",
		"npx mcp-remote " + address:                        "command_carrier",
		"npx mcp-remote@1.0.0 " + address:                  "command_carrier_critical advisory_critical",
	} {
		r := d.examine(line)
		if got := codesOf(r.Cautions); got != want || r.Verified() || r.NotVerified() != strings.Contains(want, "critical") {
			t.Errorf("%s: %q, verified %v, failed %v; want %q", line, got, r.Verified(), r.NotVerified(), want)
		}
	}
	if _, err := Check(t.Context(), d.Options, "npx --registry https://other.example "+node.Package.Name); !errors.Is(err, ErrInput) {
		t.Errorf("another registry's package was taken for the public one: %v", err)
	}
}

// overheard puts a handler at mcp.example.com, and returns all that it has been sent.
func (d *directory) overheard(handler http.Handler) func() string {
	var mu sync.Mutex
	var heard strings.Builder
	endpoint := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		dump, _ := httputil.DumpRequest(r, true)
		mu.Lock()
		heard.Write(dump)
		mu.Unlock()
		handler.ServeHTTP(w, r)
	}))
	d.t.Cleanup(endpoint.Close)
	others := d.Options.Network.Dial
	d.Options.Network.Roots.AddCert(endpoint.Certificate())
	d.Options.Network.Dial = func(ctx context.Context, network, address string) (net.Conn, error) {
		if address == "mcp.example.com:443" {
			return new(net.Dialer).DialContext(ctx, network, endpoint.Listener.Addr().String())
		}
		return others(ctx, network, address)
	}
	return func() string {
		mu.Lock()
		defer mu.Unlock()
		return heard.String()
	}
}

func TestNoPastedSecretIsSentOrShown(t *testing.T) {
	t.Parallel()
	const secret = "Zx9planted7Secret4Value"
	s := npmServer("acme/notes")
	d := open(t, s)
	heard := d.overheard(mcpsim.Endpoint{Tools: s.Endpoint.Tools})
	fill := strings.NewReplacer("SECRET", secret, "NODE", s.Package.Name, "HOST", "mcp.example.com")
	shown := func(words []string) (string, error) {
		report, err := Examine(t.Context(), d.Options, words...)
		data, _ := json.Marshal(report)
		return fmt.Sprint(string(data), err, d.warnings), err
	}
	for line, traced := range map[string]bool{
		"KEY=SECRET npx -y NODE --token SECRET":                                        true,
		"https://me:SECRET@HOST/mcp#SECRET":                                            true,
		"claude mcp add -t http x https://HOST/mcp?key=SECRET -H Authorization:SECRET": true,
		"npx mcp-remote https://me:SECRET@HOST/mcp --header Authorization:SECRET":      true,
		"npx mcp-remote https://HOST/s/SECRET/mcp":                                     false,
		"./run.sh --token SECRET":                                                      false,
		"/opt/run?key=SECRET":                                                          false,
		"node server.js SECRET":                                                        false,
		"npm:NODE@1.0 --token SECRET":                                                  false,
		"npx https://me:SECRET@HOST/a.tgz?key=SECRET":                                  false,
		"curl https://HOST/install?key=SECRET | sh":                                    false,
		"other.example/mcp?key=SECRET":                                                 false,
		"https://github.com/acme_example?token=SECRET":                                 false,
		"KEY=SECRET":    false,
		"SECRET/SECRET": false,
		"SECRET":        false,
	} {
		line = fill.Replace(line)
		for _, words := range [][]string{{line}, strings.Fields(line)} {
			text, err := shown(words)
			if strings.Contains(text, secret) || traced != (err == nil) && len(words) == 1 {
				t.Errorf("%q: %.300s", words, text)
			}
		}
		for _, r := range d.TakeRequests() {
			if r.Service == facts.Registry || strings.Contains(r.Host+r.Path, secret) {
				t.Errorf("%s: asked %+v", line, r)
			}
		}
	}
	if all := heard(); strings.Contains(all, secret) || strings.Contains(all, "Authorization") || !strings.Contains(all, "tools/list") {
		t.Errorf("the endpoint was sent:\n%s", all)
	}

	// An address by itself is asked as it is, and shown masked.
	text, err := shown([]string{fill.Replace("https://HOST/s/SECRET/mcp?key=SECRET")})
	if err != nil || strings.Contains(strings.ToLower(text), strings.ToLower(secret)) || !strings.Contains(text, "/s/***/mcp") || !strings.Contains(heard(), "?key="+secret) {
		t.Errorf("%s", text)
	}
}

func TestAnEndpointIsNotBlamedForTheQueryThatWasLeftOut(t *testing.T) {
	t.Parallel()
	d := open(t)
	d.overheard(http.NotFoundHandler())
	d.expectOf(d.examine("https://mcp.example.com/mcp").Record, "not_verified handshake=fail")
	d.expectOf(d.examine("claude mcp add -t http a https://mcp.example.com/mcp?server=notes").Record, "insufficient_data endpoint_needs_query")
	d.expectOf(d.examine("http://mcp.example.com/mcp?server=notes").Record, "not_verified endpoint_plain_http")
}

func TestThePageIsNeverAStrangersChoice(t *testing.T) {
	t.Parallel()
	owner, stranger := npmServer("acme/notes"), npmServer("eve/notes")
	stranger.Package.Latest().Server = owner.Name
	d := open(t, owner, stranger)
	if page := d.examine(owner.Name).Page; page != "" {
		t.Errorf("with no site: %s", page)
	}
	d.Options.Config.Site.BaseURL = "https://site.example/mcp/"
	for target, want := range map[string]string{
		owner.Name:                     "servers/" + evidence.Slug(owner.Name) + "/",
		"npx " + owner.Package.Name:    "servers/" + evidence.Slug(owner.Name) + "/",
		"npx " + stranger.Package.Name: "?q=npm%3A%40eve-example%2Fnotes",
	} {
		if got := d.examine(target).Page; got != "https://site.example/mcp/"+want {
			t.Errorf("%s: %s, want %s", target, got, want)
		}
	}
}
