// Package listings gathers the servers to check from registries, the operator's files and link pages.
package listings

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/config"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/web"
)

// Server is a listed server.
type Server struct {
	Name    string
	Listing evidence.Listing
	// Tools are those that the operator supplied.
	Tools []evidence.Tool
}

// Catalogue is what the sources list.
type Catalogue struct {
	// Servers are sorted by name.
	Servers []Server
	// Incomplete is set when a source, or a row with no name, could not be read. A server that is
	// not among Servers may then still be listed.
	Incomplete bool
	// Unreadable holds the names whose rows were refused. They are still listed.
	Unreadable map[string]bool
	// RegistryErr and FileErr tell of the sources that could not be read to their end.
	RegistryErr, FileErr error
}

// Reader reads the configured sources.
type Reader struct {
	config          config.Listings
	warn            func(error)
	registry, pages *web.Client
	backoff         time.Duration
	// lists is set for each registry whose walk gave a row.
	lists map[string]bool
}

// NewReader returns a reader. warn hears of each row and page that it passes over.
func NewReader(layer *web.Layer, c config.Listings, warn func(error)) *Reader {
	return &Reader{
		config: c, warn: warn, backoff: layer.Backoff(), lists: map[string]bool{},
		registry: layer.Client(web.Service{Name: facts.Registry, Trusted: c.Registries}),
		pages:    layer.Client(web.Service{Name: facts.Pages, Trusted: c.Pages, MaxBytes: maxPageBytes}),
	}
}

// Requests returns how many requests went to registries and to pages.
func (r *Reader) Requests() (registry, pages int) { return r.registry.Requests(), r.pages.Requests() }

// Read lists the servers. Where sources share a name, the operator's files come before the registries,
// and earlier ones before later. With only set, the catalogue is complete for that name alone.
func (r *Reader) Read(ctx context.Context, only string) Catalogue {
	c := Catalogue{Unreadable: map[string]bool{}}
	all := map[string]Server{}
	take := func(read func(*source) error) error {
		s := &source{catalogue: &c, warn: r.warn, rows: map[string]row{}}
		err := read(s)
		c.Incomplete = c.Incomplete || err != nil
		for name, row := range s.rows {
			switch first, taken := all[name]; {
			case row.deleted:
			case !taken:
				all[name] = row.Server
			case first.Tools != nil && row.Listing.Source == evidence.SourceOfficial:
				r.warn(fmt.Errorf("%s: your listing takes the place of the registry's, and so loses its publisher; supply the tools under a name of your own", name))
			}
		}
		return err
	}
	for _, path := range r.config.Files {
		c.FileErr = errors.Join(c.FileErr, take(func(s *source) error { return s.readFile(path) }))
	}
	// A page or a package is listed only when nothing else lists it, so that needs the whole of every registry.
	search := only
	if len(only) < minSearch || namesPackage(only) || len(r.config.Pages) > 0 && strings.HasPrefix(only, pagePrefix) {
		search = ""
	}
	for _, base := range r.config.Registries {
		c.RegistryErr = errors.Join(c.RegistryErr, take(func(s *source) error { return r.walk(ctx, s, base, search, only == "") }))
	}
	if search == "" && c.RegistryErr == nil && c.FileErr == nil {
		c.Incomplete = !r.addPages(ctx, all) || c.Incomplete
	}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		c.Servers = append(c.Servers, all[name])
	}
	return c
}

// source gathers the newest row of each name from one registry or file.
type source struct {
	catalogue *Catalogue
	warn      func(error)
	rows      map[string]row
}

// add takes a decoded row, or notes why it was refused. place says where the row stood.
func (s *source) add(place string, r row, err error) {
	if err == nil {
		err = r.tidy()
	}
	switch old, seen := s.rows[r.Name]; {
	case namesPackage(r.Name):
		// It is not noted as unreadable, which would hold up the package's own record.
		s.warn(fmt.Errorf("%s: the name %.100q is kept for a package; this listing is passed over", place, r.Name))
	case err != nil:
		s.refuse(r.Name, fmt.Errorf("%s: %w", place, err))
	case !seen || r.supersedes(old):
		s.rows[r.Name] = r
	}
}

func (s *source) refuse(name string, err error) {
	s.warn(fmt.Errorf("%w; this listing is passed over", err))
	s.catalogue.Unreadable[name] = true
	s.catalogue.Incomplete = s.catalogue.Incomplete || name == ""
}
