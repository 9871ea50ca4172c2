//go:build e2e && unix

package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/registry/pkg/model"

	"github.com/mcpassay/mcpassay/cli/internal/registrytest"
	"github.com/mcpassay/mcpassay/crawler"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/sharedtest"
	"github.com/mcpassay/mcpassay/internal/sim"
)

// withRealRegistry puts the registry's own server in the place of the simulated one. It returns the
// names that it accepted, as its database has them.
func withRealRegistry(t *testing.T, world *sim.World, seed []json.RawMessage) (*directory, *registrytest.Registry, []string) {
	d, registry := newDirectory(t, world), registrytest.Start(t, seed)
	d.config.Listings.Official = "http://" + registry.Address
	simulated := d.network.Dial
	d.network.Dial = func(ctx context.Context, network, address string) (net.Conn, error) {
		if address == registry.Address {
			return new(net.Dialer).DialContext(ctx, network, registry.Address)
		}
		return simulated(ctx, network, address)
	}
	names := registry.SQL("SELECT DISTINCT server_name FROM servers ORDER BY 1")
	t.Logf("of %d rows the registry accepted %s, with %d names", len(seed), registry.SQL("SELECT count(*) FROM servers")[0], len(names))
	return d, registry, names
}

func TestTheRealRegistryWithRealListings(t *testing.T) {
	var seed []json.RawMessage
	for _, row := range sharedtest.Lines[struct{ Server json.RawMessage }](t, "corpus/listings.jsonl") {
		seed = append(seed, row.Server)
	}
	d, registry, names := withRealRegistry(t, &loadCorpus(t).World, seed)
	if len(names) < 1000 {
		t.Fatal("too few to stand for the catalogue")
	}
	t.Log(d.must("run", "--out", d.out))
	records := d.wantRecordsAndPages(names)
	for _, latest := range registry.SQL("SELECT server_name || '@' || replace(version, ' ', '') FROM servers WHERE is_latest") {
		name, version, _ := strings.Cut(latest, "@")
		if got := records[name].Listing.Version; strings.ReplaceAll(got, " ", "") != version {
			t.Errorf("%s is listed at %q, want %q", name, got, version)
		}
	}
}

// fictional returns 200 servers of two versions each, so that the last page is full and an empty one follows.
// A cursor then holds "/" and "+", and the name of one server is part of another's.
func fictional() (*sim.World, []json.RawMessage) {
	world, seed := &sim.World{}, []json.RawMessage{}
	for i := range 200 {
		s := sim.Sound(fmt.Sprint("example.acme/Tool-", i), evidence.NPM, corpusTime).Local()
		s.Package.Name = strings.ToLower(s.Package.Name)
		world.Servers = append(world.Servers, s)
		for _, version := range []string{"1.10.0+a", "1.9.0"} {
			seed = append(seed, fmt.Appendf(nil, `{"$schema": %q, "name": %q, "description": "A fictional server.", "version": %q,
				"repository": {"url": %q, "source": "github"},
				"packages": [{"registryType": "npm", "identifier": %q, "version": "1.0.0", "transport": {"type": "stdio"}}]}`,
				model.CurrentSchemaURL, s.Name, version, s.Repo.URL(), s.Package.Name))
		}
	}
	return world, seed
}

func TestTheRealRegistry(t *testing.T) {
	world, seed := fictional()
	d, registry, names := withRealRegistry(t, world, seed)
	if len(names) != len(world.Servers) {
		t.Fatal("the registry refused some")
	}

	const one = "example.acme/Tool-1"
	d.must("run", "--only", one, "--out", d.out)
	d.wantRecordsAndPages([]string{one})
	if printed := d.must("check", "--json", one); !strings.Contains(printed, `"version": "1.10.0+a"`) {
		t.Errorf("check did not find the latest version:\n%s", printed)
	}
	if _, err := d.run("crawl", "--only", "example.acme/Tool"); !errors.Is(err, crawler.ErrInput) {
		t.Errorf("a part of a name gave %v", err)
	}

	d.must("run", "--out", d.out)
	d.wantRecordsAndPages(names)

	// None of these is in a walk any more, but the first two are still there.
	registry.SQL(`UPDATE servers SET is_latest = false WHERE server_name = 'example.acme/Tool-1';
		UPDATE servers SET status = 'deleted' WHERE server_name = 'example.acme/Tool-2' AND is_latest;
		UPDATE servers SET status = 'deleted' WHERE server_name = 'example.acme/Tool-3';
		DELETE FROM servers WHERE server_name = 'example.acme/Tool-4'`)
	d.must("crawl", "--only", one)
	d.must("crawl")
	records := d.wantRecordsAndPages(names)
	delisted := slices.DeleteFunc(names, func(name string) bool { return records[name].Delisted == nil })
	if !slices.Equal(delisted, []string{"example.acme/Tool-3", "example.acme/Tool-4"}) {
		t.Errorf("%q are delisted", delisted)
	}
	if got := records[one].Listing.Version + " " + records["example.acme/Tool-2"].Listing.Version; got != "1.10.0+a 1.9.0" {
		t.Errorf("those still there are listed at %s, want their highest live versions", got)
	}
}
