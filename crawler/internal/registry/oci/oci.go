// Package oci reads container images from any registry: what a tag leads to, the labels, and the
// signatures. It pulls no layer, and every address passes the guard.
package oci

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mcpassay/mcpassay/crawler/internal/memo"
	"github.com/mcpassay/mcpassay/crawler/internal/provenance"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/output/safetext"
	"github.com/mcpassay/mcpassay/internal/repourl"
	"github.com/mcpassay/mcpassay/internal/web"
)

const (
	serverLabel = "io.modelcontextprotocol.server.name"
	sourceLabel = "org.opencontainers.image.source"
	maxLabel    = 300
)

// Client reads images for one run.
type Client struct {
	layer    *web.Layer
	verifier *provenance.Verifier
	now      time.Time

	mu    sync.Mutex
	hosts map[string]*host
	// read holds what was read of a digest, by the image's key and the digest.
	read memo.Map[[2]string, facts.Artifact]
}

// New returns a client.
func New(layer *web.Layer, verifier *provenance.Verifier, now time.Time) *Client {
	return &Client{layer: layer, verifier: verifier, now: now, hosts: map[string]*host{}}
}

// Requests returns how many requests have been sent.
func (c *Client) Requests() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	total := 0
	for _, h := range c.hosts {
		total += h.free.Requests() + h.counted.Requests()
	}
	return total
}

// open returns nil for an image on a host that the guard would refuse.
func (c *Client) open(image ecosystem.Image) *session {
	authority, path := image.Location()
	name, _, _ := strings.Cut(authority, ":")
	if c.layer.Refuses(name) {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	domain := web.Domain(name)
	if c.hosts[domain] == nil {
		c.hosts[domain] = newHost(c.layer)
	}
	return &session{host: c.hosts[domain], base: "https://" + authority + "/v2/" + path, path: path}
}

// Moved reports whether an image's tag, or its latest, leads elsewhere than it did. It spends no quota,
// and what cannot be asked counts as unchanged.
func (c *Client) Moved(ctx context.Context, image ecosystem.Image, held *evidence.Artifact) bool {
	s := c.open(image)
	if s == nil {
		return false
	}
	was := map[string]string{}
	if held.Digest != "" {
		was[ecosystem.LatestTag] = held.Latest
	}
	if image.Digest == "" {
		was[image.Reference()] = held.Digest
	}
	for tag, before := range was {
		digest, err := s.head(ctx, tag)
		if digest != "" && digest != before {
			return true
		} else if err != nil && !web.IsStatus(err, http.StatusNotFound) {
			break
		}
	}
	return false
}

// Read returns an image as its reference stands. held is what earlier runs learnt of the image: first
// that of this reference, which may be zero, and then of any other.
func (c *Client) Read(ctx context.Context, image ecosystem.Image, held []evidence.Artifact) facts.Artifact {
	s := c.open(image)
	if s == nil {
		return facts.Artifact{Absent: facts.ImagePrivate}
	}
	digest, err := s.resolve(ctx, image.Reference())
	switch {
	case errors.Is(err, errUnknown):
		return facts.Artifact{Absent: facts.ImageMissing, Artifact: evidence.Artifact{At: c.now}}
	// A refusal of what was public a short while ago may be the registry's lapse.
	case errors.Is(err, errPrivate) && (!held[0].Read || c.now.Sub(held[0].At) > facts.TagLasts), errors.Is(err, web.ErrPrivate):
		return facts.Artifact{Absent: facts.ImagePrivate}
	case err != nil:
		a := facts.Artifact{Artifact: held[0], Unread: s.free.Outage(err), Earlier: !held[0].At.IsZero()}
		if a.Earlier && a.Digest == "" {
			a.Absent = facts.ImageMissing
		}
		return a
	}

	a := facts.Artifact{Artifact: evidence.Artifact{Digest: digest}}
	if i := slices.IndexFunc(held, func(h evidence.Artifact) bool { return h.Digest == digest && h.Read }); i >= 0 {
		a.Artifact = held[i]
	}
	if !a.Read {
		key := [2]string{image.Key, digest}
		if a = c.read.Get(key, func() facts.Artifact { return c.complete(ctx, s, image, a) }); a.Unread != nil {
			c.read.Forget(key) // another listing of it may have more time
		}
	} else if a.Signature == nil || a.Signature.Outcome != string(facts.Attested) {
		a = c.complete(ctx, s, image, a) // a signature can be added at any time
	}
	if a.At, a.Latest = c.now, digest; image.Reference() != ecosystem.LatestTag {
		a.Latest, _ = s.head(ctx, ecosystem.LatestTag) // without it, an untagged command has no answer
	}
	return a
}

// resolve returns the digest that a reference leads to.
func (s *session) resolve(ctx context.Context, reference string) (string, error) {
	digest, err := s.head(ctx, reference)
	switch {
	case err == nil && digest != "" && digestForm.MatchString(reference):
		return reference, nil
	case digest != "", err != nil && !web.IsStatus(err, http.StatusNotFound) && !web.IsStatus(err, http.StatusForbidden):
		return digest, err
	}
	// Only a body tells the registry's refusal from a proxy's, and not every registry gives the digest.
	m, err := s.manifest(ctx, reference)
	return m.digest, err
}

// complete reads what is not yet known of a digest, and searches for its signatures.
func (c *Client) complete(ctx context.Context, s *session, image ecosystem.Image, a facts.Artifact) facts.Artifact {
	if !a.Read {
		end, err := s.begin(ctx)
		if err == nil {
			defer end()
			a.Server, a.Source, err = s.labels(ctx, a.Digest)
		}
		if a.Read = err == nil; !a.Read {
			a.Unread = s.free.Outage(err)
			return a
		}
	}
	signed, err := s.signatures(ctx, a.Digest)
	var found facts.Fact[evidence.Attestation]
	if err != nil {
		found.Outage = s.free.Outage(err)
	} else {
		source, _ := repourl.Parse(a.Source)
		found = c.verifier.Artifact(ctx, signed, provenance.Want{
			Digest:  a.Digest,
			IsNamed: func(name string) bool { return ecosystem.ParseImage(name).Key == image.Key },
			Prefers: func(by *evidence.Attestation) bool {
				repo, _ := repourl.Parse(by.Repository)
				return repo.Key() == source.Key()
			},
		})
	}
	if found.Outage == nil {
		if attested := found.Value != nil && found.Value.Outcome == string(facts.Attested); attested || !s.stands(ctx, a.Signature, signed) {
			a.Searched, a.Signature = true, found.Value
		}
	} else if !a.Searched {
		a.Unread = found.Outage
	}
	return a
}

// labels returns the server and the repository that an image names. Of an index it reads one platform.
func (s *session) labels(ctx context.Context, digest string) (server, source string, err error) {
	top, err := s.manifest(ctx, digest)
	m := top
	if err == nil && len(top.Manifests) > 0 {
		m, err = s.child(ctx, platform(top.Manifests))
	}
	var data []byte
	if err == nil {
		data, err = s.blob(ctx, m.Config)
	}
	var config struct {
		Config struct{ Labels map[string]string }
	}
	if err == nil {
		err = decode(data, &config)
	}
	if err != nil {
		return "", "", err
	}
	labels := config.Config.Labels
	source = cmp.Or(labels[sourceLabel], m.Annotations[sourceLabel], top.Annotations[sourceLabel])
	// Only the address is kept, since a build may have written its clone URL with a password.
	if repo, ok := repourl.Parse(source); ok && len(repo.URL()) <= maxLabel {
		return safetext.Cap(labels[serverLabel], maxLabel), repo.URL(), nil
	}
	return safetext.Cap(labels[serverLabel], maxLabel), "", nil
}

// platform chooses linux/amd64, as the official registry does, else the first that is an image and no attestation.
func platform(all []descriptor) descriptor {
	usual := slices.IndexFunc(all, func(d descriptor) bool { return d.Platform.OS == "linux" && d.Platform.Architecture == "amd64" })
	if usual < 0 {
		usual = max(0, slices.IndexFunc(all, func(d descriptor) bool { return d.Platform.OS != "unknown" }))
	}
	return all[usual]
}
