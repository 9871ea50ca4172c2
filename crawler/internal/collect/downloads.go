package collect

import (
	"context"
	"net/url"
	"sync"

	"github.com/mcpassay/mcpassay/internal/analysis/archive"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/web"
)

// The slots bound the archives in memory at once.
const (
	slotsForRegistries = 6
	slotsForListings   = 6
	slotsForOneHost    = 2
)

// downloads has a client for each host of archives. A listing may name any host, and its rate limit or
// its silence must stop no other host's downloads, so those hosts have slots of their own and a share each.
type downloads struct {
	layer                *web.Layer
	trusted              []string
	registries, listings chan struct{}

	mu     sync.Mutex
	byHost map[hostKey]*host
}

type hostKey struct {
	name        string
	fromListing bool
}

type host struct {
	*web.Client
	// pools are entered in order.
	pools []chan struct{}
}

func newDownloads(layer *web.Layer) *downloads {
	return &downloads{
		layer: layer, byHost: map[hostKey]*host{},
		registries: make(chan struct{}, slotsForRegistries), listings: make(chan struct{}, slotsForListings),
	}
}

func hostOf(address string) string {
	if u, err := url.Parse(address); err == nil {
		return u.Host
	}
	return ""
}

func (d *downloads) host(key hostKey) *host {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.byHost[key] == nil {
		// A forge answers a missing asset with a web page, and a registry does not.
		service := web.Service{Name: facts.Archives, Trusted: d.trusted, MaxBytes: archive.MaxCompressed, NoHTML: !key.fromListing, Hasty: key.fromListing}
		d.byHost[key] = &host{d.layer.Client(service), []chan struct{}{d.registries}}
		if key.fromListing {
			d.byHost[key].pools = []chan struct{}{make(chan struct{}, slotsForOneHost), d.listings}
		}
	}
	return d.byHost[key]
}

// enter waits for a slot and returns the client of an address. Unless it fails, the caller must leave.
func (d *downloads) enter(ctx context.Context, address string, fromListing bool) (client *web.Client, leave func(), err error) {
	h := d.host(hostKey{hostOf(address), fromListing})
	entered := 0
	leave = func() {
		for _, pool := range h.pools[:entered] {
			<-pool
		}
	}
	for _, pool := range h.pools {
		select {
		case pool <- struct{}{}:
			entered++
		case <-ctx.Done():
			leave()
			return h.Client, nil, ctx.Err()
		}
	}
	return h.Client, leave, nil
}

func (d *downloads) requests() int {
	d.mu.Lock()
	defer d.mu.Unlock()
	total := 0
	for _, client := range d.byHost {
		total += client.Requests()
	}
	return total
}
