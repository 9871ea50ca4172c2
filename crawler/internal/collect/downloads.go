package collect

import (
	"net/url"
	"sync"

	"github.com/mcpassay/mcpassay/internal/analysis/archive"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/web"
)

// downloads has a client for each host of archives. A listing may name any host, and its rate limit
// or outage must stop no other host's downloads.
type downloads struct {
	layer   *web.Layer
	trusted []string

	mu     sync.Mutex
	byHost map[string]*web.Client
}

func (d *downloads) client(address string) *web.Client {
	host := ""
	if u, err := url.Parse(address); err == nil {
		host = u.Host
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.byHost == nil {
		d.byHost = map[string]*web.Client{}
	}
	if d.byHost[host] == nil {
		d.byHost[host] = d.layer.Client(web.Service{Name: facts.Archives, Trusted: d.trusted, MaxBytes: archive.MaxCompressed})
	}
	return d.byHost[host]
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
