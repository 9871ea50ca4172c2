// Package provenance verifies the Sigstore attestations of packages, images and bundles.
package provenance

import (
	"context"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/registry/pkg/model"

	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/web"
)

const (
	// slsaProvenance begins the predicate type of every version of SLSA provenance.
	slsaProvenance = "https://slsa.dev/provenance/"
	// maxAttestations is far more than either registry accepts for one artifact.
	maxAttestations = 16
)

var pypiPublish = strings.Replace(model.RegistryURLPyPI, "://", "://docs.", 1) + "/attestations/publish/v1"

// Verifier verifies attestations under one trust root. It is safe for concurrent use.
type Verifier struct{ root *rootLoader }

// New returns a verifier. Its trust root is loaded when first needed: from rootFile if that is set, else
// through Sigstore's TUF repository.
func New(client *web.Client, rootFile string) *Verifier {
	return &Verifier{root: newRootLoader(client, rootFile)}
}

// NPM verifies a reply of npm's attestations route against a release and its dist.integrity.
func (v *Verifier) NPM(ctx context.Context, attestationsReply []byte, name, version, integrity string) facts.Fact[facts.Provenance] {
	var reply struct {
		Attestations []struct {
			PredicateType string
			Bundle        json.RawMessage
		}
	}
	if json.Unmarshal(attestationsReply, &reply) != nil || reply.Attestations == nil {
		return badReply(facts.NPM)
	}
	var bundles []json.RawMessage
	for _, entry := range reply.Attestations {
		// The other entry is npm's own, signed with a key that is in no Sigstore root.
		if strings.HasPrefix(entry.PredicateType, slsaProvenance) {
			bundles = append(bundles, entry.Bundle)
		}
	}
	return v.judge(ctx, facts.NPM, bundles, artifact{
		algorithm: "sha512",
		digest:    integrityDigest(integrity),
		isNamed: func(subject string) bool {
			plain, err := url.PathUnescape(subject)
			return err == nil && strings.EqualFold(plain, "pkg:npm/"+name+"@"+version)
		},
	})
}

// integrityDigest returns the SHA-512 in a subresource integrity string, which may list several hashes.
func integrityDigest(integrity string) []byte {
	for hash := range strings.FieldsSeq(integrity) {
		encoded, found := strings.CutPrefix(hash, "sha512-")
		if digest, err := base64.StdEncoding.DecodeString(encoded); found && err == nil && len(digest) == sha512.Size {
			return digest
		}
	}
	return nil
}

// PyPI verifies a reply of PyPI's provenance route against a file.
func (v *Verifier) PyPI(ctx context.Context, provenanceReply []byte, filename, sha256hex string) facts.Fact[facts.Provenance] {
	var reply struct {
		Version int
		Bundles []struct{ Attestations []json.RawMessage } `json:"attestation_bundles"`
	}
	err := json.Unmarshal(provenanceReply, &reply)
	if reply.Version > 1 {
		return facts.Found(facts.Provenance{Outcome: facts.Unsupported})
	}
	if err != nil || reply.Bundles == nil {
		return badReply(facts.PyPI)
	}
	var bundles []json.RawMessage
	for _, group := range reply.Bundles {
		for _, attestation := range group.Attestations {
			bundles = append(bundles, asBundle(attestation))
		}
	}
	digest, err := hex.DecodeString(sha256hex)
	if err != nil || len(digest) != sha256.Size {
		digest = nil
	}
	return v.judge(ctx, facts.PyPI, bundles, artifact{
		algorithm: "sha256",
		digest:    digest,
		isNamed:   func(subject string) bool { return plainFilename(subject) == plainFilename(filename) },
	})
}

// asBundle rewrites a PEP 740 attestation as a Sigstore bundle, or returns nil for a form that we do not know.
func asBundle(raw json.RawMessage) json.RawMessage {
	var attestation struct {
		Version  int
		Envelope struct{ Statement, Signature json.RawMessage }
		Material struct {
			Certificate json.RawMessage
			Entries     json.RawMessage `json:"transparency_entries"`
			// An entry of Rekor v2 has no time of its own, and needs one of these.
			Timestamps [][]byte
		} `json:"verification_material"`
	}
	if json.Unmarshal(raw, &attestation) != nil || attestation.Version != 1 {
		return nil
	}
	var stamps []string
	for _, stamp := range attestation.Material.Timestamps {
		stamps = append(stamps, `{"signedTimestamp":"`+base64.StdEncoding.EncodeToString(stamp)+`"}`)
	}
	return slices.Concat(
		[]byte(`{"mediaType":"application/vnd.dev.sigstore.bundle.v0.3+json","verificationMaterial":{"certificate":{"rawBytes":`),
		attestation.Material.Certificate, []byte(`},"tlogEntries":`), attestation.Material.Entries,
		[]byte(`,"timestampVerificationData":{"rfc3161Timestamps":[`+strings.Join(stamps, ",")+`]}`),
		[]byte(`},"dsseEnvelope":{"payloadType":"application/vnd.in-toto+json","payload":`), attestation.Envelope.Statement,
		[]byte(`,"signatures":[{"sig":`), attestation.Envelope.Signature, []byte(`}]}}`))
}

var separators = regexp.MustCompile(`[-_.]+`)

// plainFilename removes what PyPI ignores when it compares a subject with a file: letter case, the kind of
// separator, and the order within a wheel's three sets of tags.
func plainFilename(filename string) string {
	filename = strings.ToLower(filename)
	if stem, isWheel := strings.CutSuffix(filename, ".whl"); isWheel {
		parts := strings.Split(stem, "-")
		for i := max(0, len(parts)-3); i < len(parts); i++ {
			parts[i] = strings.Join(slices.Sorted(strings.SplitSeq(parts[i], ".")), ".")
		}
		filename = strings.Join(parts, "-") + ".whl"
	}
	return separators.ReplaceAllString(filename, "-")
}

// precedence orders the outcomes of several attestations. One that we cannot judge takes nothing from
// one that verifies, but one that is shown to be bad does.
var precedence = []facts.ProvenanceOutcome{facts.Invalid, facts.OtherArtifact, facts.Attested, facts.UnknownIssuer, facts.Keyed, facts.Unsupported}

func (v *Verifier) judge(ctx context.Context, registry facts.Service, bundles []json.RawMessage, want artifact) facts.Fact[facts.Provenance] {
	if len(bundles) == 0 {
		return facts.Fact[facts.Provenance]{}
	}
	if len(bundles) > maxAttestations {
		return badReply(registry)
	}
	trust, outage := v.root.get(ctx)
	if outage != nil {
		return facts.Unavailable[facts.Provenance](outage)
	}
	var results []facts.Provenance
	for _, raw := range bundles {
		results = append(results, trust.check(raw, want))
	}
	return facts.Found(slices.MinFunc(results, func(a, b facts.Provenance) int {
		return slices.Index(precedence, a.Outcome) - slices.Index(precedence, b.Outcome)
	}))
}

func badReply(registry facts.Service) facts.Fact[facts.Provenance] {
	return facts.Unavailable[facts.Provenance](&facts.Outage{Service: registry, Cause: facts.BadReply})
}
