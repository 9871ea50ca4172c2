package crawler

import (
	"crypto/sha256"
	"encoding/binary"

	"github.com/mcpassay/mcpassay/crawler/internal/handshake"
	"github.com/mcpassay/mcpassay/crawler/internal/listings"
	"github.com/mcpassay/mcpassay/evidence"
)

// sharding puts every slug in one shard. Listings that share an endpoint domain are in the same one,
// so that the domain's pace holds across shards.
type sharding struct {
	count int
	// domain is one endpoint domain of each slug that has any.
	domain map[string]string
	// parent joins the domains that a listing has in common; the root of a set is its least member.
	parent map[string]string
}

func assignShards(servers []listings.Server, count int) sharding {
	s := sharding{count: count, domain: map[string]string{}, parent: map[string]string{}}
	if count <= 1 {
		return s
	}
	for _, server := range servers {
		slug := evidence.Slug(server.Name)
		for _, remote := range server.Listing.Remotes {
			domain := handshake.Domain(remote)
			if domain == "" {
				continue
			}
			if other, has := s.domain[slug]; has && s.root(other) != s.root(domain) {
				a, b := s.root(other), s.root(domain)
				s.parent[max(a, b)] = min(a, b)
			}
			s.domain[slug] = domain
		}
	}
	return s
}

func (s sharding) root(domain string) string {
	for s.parent[domain] != "" {
		domain = s.parent[domain]
	}
	return domain
}

// of returns a slug's shard, from 1.
func (s sharding) of(slug string) int {
	key := slug
	if domain, has := s.domain[slug]; has {
		key = s.root(domain)
	}
	return int(scatter(key)%uint64(s.count)) + 1
}

// scatter is a stable hash.
func scatter(key string) uint64 {
	sum := sha256.Sum256([]byte(key))
	return binary.BigEndian.Uint64(sum[:])
}
