package listings

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"deps.dev/util/semver"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/web"
)

const (
	// maxLookUps bounds the servers that one run asks for, and maxUnanswered those in a row that get no answer.
	maxLookUps    = 1000
	maxUnanswered = 5
	// The official registry allows 180 look-ups a minute, so each burst is followed by a rest of that many backoffs.
	lookUpBurst = 150
	lookUpRest  = 120
	// minVanished is the fewest missing servers for which a registry that lists nothing is taken to have lost its data.
	minVanished = 5
)

var (
	errDeleted = errors.New("every version is deleted")
	errUnknown = errors.New("the registry knows no such server")
	// unknownServer tells a registry's own 404 from a gateway's, and from its own for a route that it lacks.
	unknownServer = regexp.MustCompile(`(?i)^server\b.*\bnot found`)
)

// Confirm asks the registries for each server that was listed before and is missing from the catalogue, since
// a walk can skip servers without failing. Unless its registry says that it is gone, a server is put back: as
// the registry has it now or, with no answer, as it was given. Confirm returns the servers that it put back.
func (r *Reader) Confirm(ctx context.Context, c *Catalogue, missing []Server) (kept []Server) {
	missing = slices.DeleteFunc(slices.Clone(missing), func(s Server) bool {
		from := s.Listing.Source
		return c.Incomplete || c.Unreadable[s.Name] || namesPackage(s.Name) || from != evidence.SourceOfficial && from != evidence.SourceRegistry
	})
	// In a new order each run, no server is past the bounds for ever.
	rand.Shuffle(len(missing), func(i, j int) { missing[i], missing[j] = missing[j], missing[i] })
	var cause error
	unsettled, inARow := 0, 0
	for i, s := range missing {
		err := fmt.Errorf("a run asks for at most %d", maxLookUps)
		if i < maxLookUps && inARow < maxUnanswered {
			if i > 0 && i%lookUpBurst == 0 {
				_ = web.Sleep(ctx, lookUpRest*r.backoff) // the look-up fails too
			}
			var found Server
			if found, err = r.find(ctx, s, len(missing) >= minVanished); err == nil {
				if inARow = 0; found.Name != "" {
					kept = append(kept, found)
				}
				continue
			}
		}
		kept, cause = append(kept, s), cmp.Or(cause, err)
		unsettled++
		inARow++
	}
	if unsettled > 0 {
		r.warn(fmt.Errorf("servers that are missing from a registry's list, and stay listed until it says that they are gone: %d; %w", unsettled, cause))
	}
	c.Servers = append(c.Servers, kept...)
	slices.SortFunc(c.Servers, func(a, b Server) int { return cmp.Compare(a.Name, b.Name) })
	return kept
}

// find asks the registry that listed a server or, when that one is no longer configured, each that is.
// It returns the zero Server for one that is gone.
func (r *Reader) find(ctx context.Context, s Server, manyMissing bool) (Server, error) {
	bases := r.config.Registries
	if i := slices.IndexFunc(bases, func(base string) bool { return strings.HasPrefix(s.Listing.SourceURL, base+serversRoute) }); i >= 0 {
		bases = bases[i : i+1]
	}
	var doubt error
	for _, base := range bases {
		found, err := r.lookUp(ctx, base, s.Name)
		switch {
		case err == nil:
			return found, nil
		case errors.Is(err, errUnknown) && manyMissing && !r.lists[base]:
			doubt = fmt.Errorf("registry %s lists no server at all", base)
		case !errors.Is(err, errUnknown) && !errors.Is(err, errDeleted):
			doubt = fmt.Errorf("registry %s, %s: %w", base, s.Name, err)
		}
	}
	return Server{}, doubt
}

// lookUp returns a server's newest live version. It reads them all, since the route for the latest depends on isLatest.
func (r *Reader) lookUp(ctx context.Context, base, name string) (Server, error) {
	page, err := r.versions(ctx, base+serversRoute+"/"+url.PathEscape(name)+"/versions?include_deleted=true")
	if err != nil {
		return Server{}, err
	}
	var newest row
	deleted := 0
	for _, data := range *page.Servers {
		switch row, err := r.decode(base, data); {
		case cmp.Or(err, row.tidy()) != nil || row.Name != name:
		case row.deleted:
			deleted++
		case newest.Name == "" || !newest.latest && (row.latest || semver.DefaultSystem.Compare(row.Listing.Version, newest.Listing.Version) > 0):
			newest = row
		}
	}
	switch {
	case newest.Name != "":
		return newest.Server, nil
	case deleted > 0 && deleted == len(*page.Servers) && page.Metadata.NextCursor == "":
		return Server{}, errDeleted
	}
	return Server{}, web.ErrBadReply
}

func (r *Reader) versions(ctx context.Context, address string) (registryPage, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return registryPage{}, err
	}
	resp, err := r.registry.HTTP.Do(req)
	if err != nil {
		return registryPage{}, err
	}
	defer func() { _ = resp.Body.Close() }()
	body, err := io.ReadAll(resp.Body)
	var problem struct{ Detail, Error string }
	switch {
	case err != nil:
		return registryPage{}, err
	case resp.StatusCode == http.StatusOK:
		return decodePage(body)
	case resp.StatusCode == http.StatusNotFound && json.Unmarshal(body, &problem) == nil && unknownServer.MatchString(cmp.Or(problem.Detail, problem.Error)):
		return registryPage{}, errUnknown
	}
	return registryPage{}, web.StatusError(resp.StatusCode)
}
