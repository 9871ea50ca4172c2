package provenance

import (
	"bytes"
	"cmp"
	"context"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strings"

	intoto "github.com/in-toto/attestation/go/v1"
	"github.com/sigstore/sigstore-go/pkg/fulcio/certificate"
	"github.com/sigstore/sigstore-go/pkg/verify"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/output/safetext"
)

const (
	// cosignSign is the predicate type of a signature that cosign writes as a bundle.
	cosignSign = "https://sigstore.dev/cosign/sign/v1"
	// maxClaim caps what is kept of a certificate's text.
	maxClaim = 300
)

// Signed is a signature or an attestation of an image or a bundle: either Bundle or Cosign.
type Signed struct {
	Bundle []byte
	Cosign *CosignLayer
	// Source is its public address.
	Source string
}

// Want is the file that signatures should be of.
type Want struct {
	// Digest is "sha256:" and hex digits.
	Digest string
	// IsNamed tells whether a signed name is this file's address. It is nil when the name does not matter.
	IsNamed func(name string) bool
	// Prefers tells, of several that verify, one from the repository that the file is thought to come from.
	Prefers func(*evidence.Attestation) bool
}

// Bears reports whether a predicate type can tell where a file comes from. An SBOM cannot, nor can the
// attestation that GitHub itself adds to an immutable release.
func Bears(predicateType string) bool {
	return strings.HasPrefix(predicateType, slsaProvenance) || predicateType == cosignSign
}

// Artifact returns the best of a file's signatures. It is absent when none bears on its origin.
func (v *Verifier) Artifact(ctx context.Context, all []Signed, want Want) facts.Fact[evidence.Attestation] {
	all = slices.DeleteFunc(slices.Clone(all), Signed.isBeside)
	if len(all) == 0 {
		return facts.Fact[evidence.Attestation]{}
	}
	trust, outage := v.root.get(ctx)
	if outage != nil {
		return facts.Unavailable[evidence.Attestation](outage)
	}
	var results []evidence.Attestation
	for _, signed := range all[:min(len(all), maxAttestations)] {
		found := trust.checkSigned(signed, want)
		found.Source = signed.Source
		results = append(results, found)
	}
	rank := func(a *evidence.Attestation) []int {
		last := map[bool]int{true: 1}
		return []int{slices.Index(precedence, facts.ProvenanceOutcome(a.Outcome)), last[!want.Prefers(a)], last[a.Bare], last[a.Unplaced]}
	}
	return facts.Found(slices.MinFunc(results, func(a, b evidence.Attestation) int { return slices.Compare(rank(&a), rank(&b)) }))
}

// isBeside reports whether it is, by its own unverified word, a statement about something else than origin.
func (s Signed) isBeside() bool {
	var held struct {
		Payload      []byte
		DSSEEnvelope struct{ Payload []byte }
	}
	var statement struct{ PredicateType string }
	raw := s.Bundle
	if s.Cosign != nil {
		raw = s.Cosign.Content
	}
	return json.Unmarshal(raw, &held) == nil && json.Unmarshal(slices.Concat(held.Payload, held.DSSEEnvelope.Payload), &statement) == nil && !Bears(statement.PredicateType)
}

func outcome(o facts.ProvenanceOutcome) evidence.Attestation {
	return evidence.Attestation{Outcome: string(o)}
}

func (t *trust) checkSigned(s Signed, want Want) evidence.Attestation {
	raw := s.Bundle
	if layer := s.Cosign; layer != nil {
		if layer.Certificate == "" {
			return outcome(facts.Keyed)
		}
		if raw = layer.asBundle(); !layer.Envelope {
			return t.checkSimpleSigning(raw, layer.Content, want)
		}
	}
	a, ok := parseBundle(raw)
	if !ok {
		if a.signer != nil && a.signer.PublicKey() != nil {
			return outcome(facts.Keyed)
		}
		return outcome(facts.Unsupported)
	}
	result, err := t.verifier.Verify(a.bundle, verify.NewPolicy(verify.WithoutArtifactUnsafe(), verify.WithoutIdentitiesUnsafe()))
	if err != nil {
		// A bundle that we put together ourselves may be at fault for that, unless its very signature is wrong.
		if t.forged(a) || s.Cosign == nil && t.disproves(a) {
			return outcome(facts.Invalid)
		}
		return outcome(facts.Unsupported)
	}
	predicate := result.Statement.GetPredicateType()
	if !Bears(predicate) {
		return outcome(facts.Unsupported)
	}
	return want.conclude(result.Signature.Certificate.Extensions, result.Statement.GetSubject(), predicate == cosignSign)
}

// checkSimpleSigning verifies cosign's signature of a small document that names the image.
func (t *trust) checkSimpleSigning(raw, document []byte, want Want) evidence.Attestation {
	var signed struct {
		Critical struct {
			Identity struct {
				Reference string `json:"docker-reference"`
			}
			Image struct {
				Digest string `json:"docker-manifest-digest"`
			}
		}
	}
	a, _ := parseBundle(raw) // which wants an envelope
	if a.bundle.GetMessageSignature() == nil || json.Unmarshal(document, &signed) != nil {
		return outcome(facts.Unsupported)
	}
	result, err := t.verifier.Verify(a.bundle, verify.NewPolicy(verify.WithArtifact(bytes.NewReader(document)), verify.WithoutIdentitiesUnsafe()))
	if err != nil || result.Signature.Certificate == nil {
		return outcome(facts.Unsupported)
	}
	algorithm, sum, _ := strings.Cut(signed.Critical.Image.Digest, ":")
	subject := &intoto.ResourceDescriptor{Name: signed.Critical.Identity.Reference, Digest: map[string]string{algorithm: sum}}
	return want.conclude(result.Signature.Certificate.Extensions, []*intoto.ResourceDescriptor{subject}, true)
}

// conclude judges what a verified signature says. One of another digest accuses nothing, since it may be
// of one platform's part of the image.
func (want Want) conclude(claims certificate.Extensions, subjects []*intoto.ResourceDescriptor, bare bool) evidence.Attestation {
	if claims.Issuer != githubActions && claims.Issuer != gitlab {
		return evidence.Attestation{Outcome: string(facts.UnknownIssuer), Issuer: safetext.Cap(claims.Issuer, maxClaim)}
	}
	subjects = slices.DeleteFunc(slices.Clone(subjects), func(s *intoto.ResourceDescriptor) bool {
		sum, err := hex.DecodeString(s.GetDigest()["sha256"])
		return err != nil || "sha256:"+hex.EncodeToString(sum) != want.Digest
	})
	if len(subjects) == 0 || sourceRepository(claims) == "" {
		return outcome(facts.Unsupported)
	}
	return evidence.Attestation{
		Outcome: string(facts.Attested), Issuer: claims.Issuer, Bare: bare,
		Repository: safetext.Cap(sourceRepository(claims), maxClaim), RepositoryID: claims.SourceRepositoryIdentifier,
		Commit:   cmp.Or(claims.SourceRepositoryDigest, claims.GithubWorkflowSHA),
		Unplaced: want.IsNamed != nil && !slices.ContainsFunc(subjects, func(s *intoto.ResourceDescriptor) bool { return want.IsNamed(s.GetName()) }),
	}
}
