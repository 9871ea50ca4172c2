package provenance

import (
	"bytes"
	"cmp"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/x509"
	"encoding/hex"
	"slices"
	"strings"
	"time"

	"github.com/google/certificate-transparency-go/x509util"
	intoto "github.com/in-toto/attestation/go/v1"
	"github.com/sigstore/sigstore-go/pkg/bundle"
	"github.com/sigstore/sigstore-go/pkg/fulcio/certificate"
	"github.com/sigstore/sigstore-go/pkg/root"
	"github.com/sigstore/sigstore-go/pkg/tlog"
	"github.com/sigstore/sigstore-go/pkg/verify"

	"github.com/mcpassay/mcpassay/internal/facts"
)

// The issuers whose certificates are known to name the source repository truly.
const (
	githubActions = "https://token.actions.githubusercontent.com"
	gitlab        = "https://gitlab.com"
)

// artifact is what an attestation should be about.
type artifact struct {
	algorithm string
	// digest is nil when the registry gave none that we can use.
	digest  []byte
	isNamed func(subject string) bool
}

// attestation is a bundle that holds an in-toto statement signed once, under a certificate.
type attestation struct {
	bundle    *bundle.Bundle
	signer    verify.VerificationContent
	signature verify.SignatureContent
}

func parseBundle(raw []byte) (attestation, bool) {
	a := attestation{bundle: &bundle.Bundle{}}
	if a.bundle.UnmarshalJSON(raw) != nil || len(a.bundle.GetDsseEnvelope().GetSignatures()) != 1 {
		return a, false
	}
	var err error
	if a.signer, err = a.bundle.VerificationContent(); err != nil || a.signer.Certificate() == nil {
		return a, false
	}
	a.signature, err = a.bundle.SignatureContent()
	return a, err == nil
}

// check verifies one bundle. The policy leaves the issuer and the digest to the comparisons that follow it,
// because sigstore-go's errors do not tell those from a bad signature.
func (t *trust) check(raw []byte, want artifact) facts.Provenance {
	a, ok := parseBundle(raw)
	if !ok {
		return facts.Provenance{Outcome: facts.Unsupported}
	}
	result, err := t.verifier.Verify(a.bundle, verify.NewPolicy(verify.WithoutArtifactUnsafe(), verify.WithoutIdentitiesUnsafe()))
	if err != nil {
		if t.disproves(a) {
			return facts.Provenance{Outcome: facts.Invalid}
		}
		return facts.Provenance{Outcome: facts.Unsupported}
	}
	claims := result.Signature.Certificate.Extensions
	found := facts.Provenance{Outcome: facts.Unsupported, Issuer: claims.Issuer}
	switch predicate := result.Statement.GetPredicateType(); {
	case claims.Issuer != githubActions && claims.Issuer != gitlab:
		found.Outcome = facts.UnknownIssuer
	case sourceRepository(claims) != "" && (strings.HasPrefix(predicate, slsaProvenance) || predicate == pypiPublish):
		found.Outcome, found.Subject = want.compare(result.Statement.GetSubject())
	}
	if found.Outcome == facts.Attested {
		found.Repository, found.RepositoryID, found.Commit = sourceRepository(claims), claims.SourceRepositoryIdentifier, claims.SourceRepositoryDigest
	}
	return found
}

// sourceRepository ignores the certificate's subject, which for a reusable workflow names another repository.
func sourceRepository(claims certificate.Extensions) string {
	if claims.SourceRepositoryURI == "" && claims.Issuer == githubActions && claims.GithubWorkflowRepository != "" {
		return "https://github.com/" + claims.GithubWorkflowRepository // as certificates had it until early 2023
	}
	return claims.SourceRepositoryURI
}

// compare wants one subject to have both the artifact's name and its digest. Otherwise it names another.
func (want artifact) compare(subjects []*intoto.ResourceDescriptor) (outcome facts.ProvenanceOutcome, other string) {
	outcome = facts.Unsupported
	for _, subject := range subjects {
		digest, err := hex.DecodeString(subject.GetDigest()[want.algorithm])
		if err != nil || len(digest) == 0 || want.digest == nil {
			continue
		}
		if bytes.Equal(digest, want.digest) && want.isNamed(subject.GetName()) {
			return facts.Attested, ""
		}
		outcome, other = facts.OtherArtifact, cmp.Or(other, subject.GetName())
	}
	return outcome, other
}

// disproves reports whether a bundle that did not verify is really bad. It may instead be newer than our
// library or our root, so either its own signature must be wrong, or we must know all that it relies on.
func (t *trust) disproves(a attestation) bool {
	leaf := a.signer.Certificate()
	if forged := t.forged(a); forged || !hasUsualKey(leaf) {
		return forged
	}
	if _, err := a.signature.EnvelopeContent().Statement(); err != nil {
		return false
	}
	entries, err := a.bundle.TlogEntries()
	if err != nil || len(entries) != 1 || !t.knowsEntry(entries[0]) {
		return false
	}
	return t.knowsIssuer(leaf, entries[0].IntegratedTime()) && t.knowsCertificateLog(leaf) && len(leaf.UnhandledCriticalExtensions) == 0
}

// forged reports whether a bundle's own signature is wrong.
func (t *trust) forged(a attestation) bool {
	return hasUsualKey(a.signer.Certificate()) && verify.VerifySignature(a.signature, a.signer, t.root) != nil
}

func hasUsualKey(leaf *x509.Certificate) bool {
	key, ok := leaf.PublicKey.(*ecdsa.PublicKey)
	return ok && key.Curve == elliptic.P256()
}

// knowsEntry reports whether an entry is of the kind that carries its own time, from a log in our root.
func (t *trust) knowsEntry(entry *tlog.Entry) bool {
	log, known := t.root.RekorLogs()[hex.EncodeToString([]byte(entry.LogKeyID()))]
	_, knownKind := entry.GetDssePayloadHash()
	return known && knownKind && entry.HasInclusionPromise() && within(entry.IntegratedTime(), log.ValidityPeriodStart, log.ValidityPeriodEnd)
}

func (t *trust) knowsIssuer(leaf *x509.Certificate, at time.Time) bool {
	issued := func(by *x509.Certificate) bool {
		return len(by.SubjectKeyId) > 0 && bytes.Equal(by.SubjectKeyId, leaf.AuthorityKeyId) && within(at, by.NotBefore, by.NotAfter)
	}
	return slices.ContainsFunc(t.root.FulcioCertificateAuthorities(), func(authority root.CertificateAuthority) bool {
		ca, ok := authority.(*root.FulcioCertificateAuthority)
		return ok && within(at, ca.ValidityPeriodStart, ca.ValidityPeriodEnd) && (issued(ca.Root) || slices.ContainsFunc(ca.Intermediates, issued))
	})
}

func (t *trust) knowsCertificateLog(leaf *x509.Certificate) bool {
	stamps, _ := x509util.ParseSCTsFromCertificate(leaf.Raw) // unreadable ones name no log that we know
	for _, stamp := range stamps {
		log, known := t.root.CTLogs()[hex.EncodeToString(stamp.LogID.KeyID[:])]
		if known && within(time.UnixMilli(int64(stamp.Timestamp)), log.ValidityPeriodStart, log.ValidityPeriodEnd) {
			return true
		}
	}
	return false
}

func within(at, start, end time.Time) bool {
	return !at.Before(start) && (end.IsZero() || !at.After(end))
}
