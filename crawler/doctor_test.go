package crawler

import (
	"context"
	"crypto/x509"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/output/diagnosis"
	"github.com/mcpassay/mcpassay/internal/sim"
)

func (d *directory) diagnose(ctx context.Context) map[facts.Service]diagnosis.Row {
	d.t.Helper()
	report, err := Doctor(ctx, d.Options, d.store)
	if err != nil {
		d.t.Fatal(err)
	}
	rows := map[facts.Service]diagnosis.Row{}
	for _, row := range report.Rows {
		if rows[facts.Service(row.Service)] = row; row.Status == "" || (row.Advice == "") != (row.Status == diagnosis.OK) {
			d.t.Errorf("not worded: %+v", row)
		}
	}
	return rows
}

func TestDoctorNamesEachFaultOfEachService(t *testing.T) {
	asked := []facts.Service{facts.Registry, facts.GitHub, facts.DepsDev, facts.OSV, facts.Scorecard}
	for _, e := range ecosystem.All() {
		if asked = append(asked, facts.Service(e.Kind)); !ecosystem.Valid(e.Kind, e.WellKnown.Name) || e.WellKnown.Version == "" {
			t.Errorf("%s has no well-known release", e.Kind)
		}
	}
	withAndWithoutToken(t, func(t *testing.T, token string) {
		d := open(t)
		d.Token = token
		for fault, want := range map[sim.Fault]diagnosis.Code{
			sim.TooMany: diagnosis.RateLimited, sim.ServerError: diagnosis.ServerError, sim.ProxyPage: diagnosis.WebPage,
			sim.Garbage: diagnosis.Garbage, sim.EmptyObject: diagnosis.WrongShape, sim.Silence: diagnosis.Timeout,
		} {
			for _, service := range asked {
				d.SetFault(service, fault)
			}
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			if fault == sim.Silence {
				cancel()
				ctx, cancel = context.WithTimeout(t.Context(), 200*time.Millisecond)
			}
			rows := d.diagnose(ctx)
			cancel()
			for _, service := range asked {
				if rows[service].Code != want {
					t.Errorf("%s: %+v", fault, rows[service])
				}
			}
		}
	})
}

func TestDoctorNamesFaultsOfTheNetwork(t *testing.T) {
	t.Parallel()
	d := open(t)
	// Sigstore's own address also leads to the simulation, which has no root to give.
	d.Options.Config.Upstream.SigstoreRoot = ""
	expect := func(want diagnosis.Code, services ...facts.Service) {
		t.Helper()
		rows := d.diagnose(t.Context())
		for _, service := range services {
			if rows[service].Code != want {
				t.Errorf("want %s, got %+v", want, rows[service])
			}
		}
	}
	expect(diagnosis.NoRoute, facts.Sigstore)
	d.Options.Network.Roots = x509.NewCertPool()
	expect(diagnosis.Untrusted, facts.Registry, facts.GitHub, facts.Sigstore)
	for _, err := range []error{syscall.ECONNREFUSED, &net.DNSError{IsNotFound: true}} {
		d.Options.Network.Dial = func(context.Context, string, string) (net.Conn, error) { return nil, err }
		expect(diagnosis.Unreachable, facts.Registry, facts.GitHub, facts.Sigstore)
	}
}

func TestDoctorFailsAnOSVThatKnowsNoAdvisory(t *testing.T) {
	d := open(t)
	empty := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, `{"results": [{}]}`) }))
	defer empty.Close()
	d.Options.Config.Upstream.OSV = empty.URL
	d.Options.Network.Dial = func(ctx context.Context, network, address string) (net.Conn, error) {
		if address != empty.Listener.Addr().String() {
			return nil, syscall.ECONNREFUSED
		}
		return new(net.Dialer).DialContext(ctx, network, address)
	}
	if row := d.diagnose(t.Context())[facts.OSV]; row.Status != diagnosis.Failed || row.Code != diagnosis.NoAdvisories {
		t.Errorf("%+v", row)
	}
}

func TestATokenWithALineBreakIsNamedAndNotShown(t *testing.T) {
	d := open(t)
	d.Token = "secret\nsecret"
	if _, err := Doctor(t.Context(), d.Options, d.store); err == nil || !strings.Contains(err.Error(), "GITHUB_TOKEN") || strings.Contains(err.Error(), "secret") {
		t.Error(err)
	}
}
