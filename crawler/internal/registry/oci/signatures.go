package oci

import (
	"context"
	"errors"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/crawler/internal/provenance"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/web"
)

const (
	bundleType   = "application/vnd.dev.sigstore.bundle"
	emptyType    = "application/vnd.oci.empty.v1+json"
	envelopeType = "application/vnd.dsse.envelope.v1+json"
	signingType  = "application/vnd.dev.cosign.simplesigning.v1+json"

	// maxOpened is how many referrers are opened, and how many layers of each of cosign's tags.
	maxOpened = 4
)

// signatures returns those that the registry holds for a digest, in each of the places where tools put them.
func (s *session) signatures(ctx context.Context, digest string) ([]provenance.Signed, error) {
	all, err := s.bundles(ctx, digest)
	for _, suffix := range []string{".att", ".sig"} {
		if err != nil {
			return nil, err
		}
		var more []provenance.Signed
		more, err = s.cosignLayers(ctx, tagOf(digest)+suffix)
		all = append(all, more...)
	}
	return all, err
}

func tagOf(digest string) string { return strings.Replace(digest, ":", "-", 1) }

// tagged returns the manifest of a tag, which is zero if there is none. Finding that out spends no quota.
func (s *session) tagged(ctx context.Context, tag string) (manifest, error) {
	if _, err := s.head(ctx, tag); web.IsStatus(err, http.StatusNotFound) {
		return manifest{}, nil
	} else if err != nil {
		return manifest{}, err
	}
	return s.manifest(ctx, tag)
}

// referrers lists what points at a digest. A registry without that API keeps the list under a tag.
func (s *session) referrers(ctx context.Context, digest string) ([]descriptor, error) {
	r, err := s.ask(ctx, s.free, http.MethodGet, "/referrers/"+digest)
	var index manifest
	switch status, _ := errors.AsType[web.StatusError](err); {
	case err == nil:
		index, err = parseManifest(r.body)
	case status == http.StatusNotFound, status == http.StatusBadRequest, status == http.StatusNotAcceptable:
		index, err = s.tagged(ctx, tagOf(digest))
	}
	return index.Manifests, err
}

// stands reports whether a bad signature that a search did not come upon may still be there. A search
// takes any 404 for absence, so only the registry's own word shows that it was deleted.
func (s *session) stands(ctx context.Context, held *evidence.Attestation, signed []provenance.Signed) bool {
	if held == nil || held.Outcome != string(facts.Invalid) || slices.ContainsFunc(signed, func(one provenance.Signed) bool { return one.Source == held.Source }) {
		return false
	}
	_, err := s.manifest(ctx, path.Base(held.Source))
	return !errors.Is(err, errUnknown)
}

// isBeside reports whether annotations say that an attestation is of something else than origin.
func isBeside(d descriptor) bool {
	predicate := d.Annotations["dev.sigstore.bundle.predicateType"] + d.Annotations["predicateType"]
	return predicate != "" && !provenance.Bears(predicate)
}

func (s *session) bundles(ctx context.Context, digest string) ([]provenance.Signed, error) {
	referrers, err := s.referrers(ctx, digest)
	if err != nil {
		return nil, err
	}
	// Some lists give the type of a referrer's config in the place of its own.
	referrers = slices.DeleteFunc(referrers, func(d descriptor) bool {
		return isBeside(d) || !strings.HasPrefix(d.ArtifactType, bundleType) && d.ArtifactType != emptyType && d.ArtifactType != ""
	})
	// A list has no order of its own, and the same image must give the same result.
	slices.SortFunc(referrers, func(a, b descriptor) int { return strings.Compare(a.Digest, b.Digest) })
	var all []provenance.Signed
	for _, d := range referrers[:min(len(referrers), maxOpened)] {
		m, err := s.child(ctx, d)
		if errors.Is(err, errUnknown) { // it was deleted, and the list under the tag was not told
			continue
		} else if err != nil {
			return nil, err
		}
		if len(m.Layers) == 0 || !strings.HasPrefix(m.Layers[0].MediaType, bundleType) || m.Layers[0].Size > maxBody {
			continue
		}
		bundle, err := s.blob(ctx, m.Layers[0])
		if err != nil {
			return nil, err
		}
		all = append(all, provenance.Signed{Bundle: bundle, Source: s.base + "/manifests/" + d.Digest})
	}
	return all, nil
}

func (s *session) cosignLayers(ctx context.Context, tag string) ([]provenance.Signed, error) {
	m, err := s.tagged(ctx, tag)
	if err != nil {
		return nil, err
	}
	layers := slices.DeleteFunc(m.Layers, func(d descriptor) bool {
		return isBeside(d) || d.MediaType != envelopeType && d.MediaType != signingType || d.Size > maxBody
	})
	var all []provenance.Signed
	for _, d := range layers[max(0, len(layers)-maxOpened):] { // cosign appends
		layer := cosignLayer(d)
		if layer.Content, err = s.blob(ctx, d); err != nil {
			return nil, err
		}
		all = append(all, provenance.Signed{Cosign: layer, Source: s.base + "/manifests/" + tag})
	}
	return all, nil
}

func cosignLayer(d descriptor) *provenance.CosignLayer {
	return &provenance.CosignLayer{
		Envelope: d.MediaType == envelopeType, Certificate: d.Annotations["dev.sigstore.cosign/certificate"],
		Entry: d.Annotations["dev.sigstore.cosign/bundle"], Signature: d.Annotations["dev.cosignproject.cosign/signature"],
	}
}
