package collect

import (
	"context"
	"slices"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/facts"
)

const (
	// maxArtifacts is how many images, and how many bundles, are looked up for one listing.
	maxArtifacts = 6
	// imageTimeouts bounds, in timeouts of one request, how long a listing's registries can hold up its chunk.
	imageTimeouts = 12
)

// held returns what the record holds of an artifact, which may be zero, and then of the same subject's others.
func (d *Draft) held(p *facts.Package) []evidence.Artifact {
	all := []evidence.Artifact{{}}
	for _, seen := range d.known.Artifacts {
		if seen.Registry == p.Listed.Registry && seen.Name == facts.Reference(p.Listed) {
			all[0] = *seen.Artifact
		} else if ecosystem.Key(seen.Registry, seen.Name) == p.Subject() {
			all = append(all, *seen.Artifact)
		}
	}
	return all
}

// findImages reads a draft's images, one at a time.
func (c *Collector) findImages(ctx context.Context, d *Draft) {
	ctx, cancel := context.WithTimeout(ctx, imageTimeouts*c.timeout)
	defer cancel()
	count := 0
	for i := range d.Packages {
		p := &d.Packages[i]
		if p.Listed.Registry != ecosystem.OCI || d.unreleased {
			continue
		}
		switch image := ecosystem.ListedImage(p.Listed.Name, p.Listed.Version); {
		case image.Key == "":
			p.Unchecked = "package_bad_name"
		case !image.IsOn(p.Listed.BaseURL):
			p.Unchecked = facts.OtherHost
		case count == maxArtifacts:
			p.Artifact = &facts.Artifact{Absent: facts.ArtifactCrowdedOut}
		default:
			count++
			p.Artifact = new(c.images.Read(ctx, image, d.held(p)))
			p.Version, p.Repository = p.Artifact.Digest, reference(p.Artifact.Source)
		}
	}
}

// imageMoved tells whether an image's tags lead elsewhere than was seen.
func (c *Collector) imageMoved(ctx context.Context, seen *evidence.Seen) bool {
	ctx, cancel := context.WithTimeout(ctx, imageTimeouts*c.timeout)
	defer cancel()
	return slices.ContainsFunc(seen.Packages, func(p evidence.SeenPackage) bool {
		image := ecosystem.ListedImage(p.Name, "")
		return p.Registry == ecosystem.OCI && p.Artifact != nil && image.Key != "" && c.images.Moved(ctx, image, p.Artifact)
	})
}
