package sigsim

import (
	"crypto/sha256"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"strings"
)

// The predicate types of statements about an image or a bundle.
const (
	Provenance = slsaProvenance
	Signature  = "https://sigstore.dev/cosign/sign/v1"
	SBOM       = "https://spdx.dev/Document"
	// Release is what GitHub itself attests of an immutable release.
	Release = "https://in-toto.io/attestation/release/v0.1"
)

const signatureEntryForm = `{"apiVersion":"0.0.1","kind":"hashedrekord","spec":{"data":{"hash":{"algorithm":"sha256","value":"%x"}},` +
	`"signature":{"content":"%s","publicKey":{"content":"%s"}}}}`

func subjectOf(name, digest string) object {
	return object{"name": name, "digest": object{"sha256": strings.TrimPrefix(digest, "sha256:")}}
}

// Bundle returns a Sigstore bundle with a statement about a file.
func (a *Authority) Bundle(b Build, predicateType, name, digest string) ([]byte, error) {
	built, err := a.attest(b, subjectOf(name, digest), predicateType)
	if err != nil {
		return nil, err
	}
	stamps := []object{}
	for _, stamp := range built.timestamps {
		stamps = append(stamps, object{"signedTimestamp": stamp})
	}
	return json.Marshal(object{"mediaType": bundleType, "dsseEnvelope": built.envelope, "verificationMaterial": object{
		"certificate": object{"rawBytes": built.certificate}, "tlogEntries": built.logEntries, "timestampVerificationData": object{"rfc3161Timestamps": stamps},
	}})
}

// Layer is what cosign puts under an image's ".att" or ".sig" tag.
type Layer struct {
	Content     []byte
	Annotations map[string]string
}

// CosignAttestation returns the layer of an image's provenance.
func (a *Authority) CosignAttestation(b Build, name, digest string) (Layer, error) {
	built, err := a.attest(b, subjectOf(name, digest), slsaProvenance)
	if err != nil {
		return Layer{}, err
	}
	var entry struct{ CanonicalizedBody []byte }
	if err := json.Unmarshal(built.logEntries[0], &entry); err != nil {
		return Layer{}, err
	}
	content, err := json.Marshal(built.envelope)
	if err != nil {
		return Layer{}, err
	}
	return a.layer(content, nil, built.certificate, entry.CanonicalizedBody)
}

// CosignSignature returns the layer of an image's keyless signature.
func (a *Authority) CosignSignature(b Build, name, digest string) (Layer, error) {
	content := fmt.Appendf(nil, `{"critical":{"identity":{"docker-reference":%q},"image":{"docker-manifest-digest":%q},`+
		`"type":"cosign container image signature"},"optional":null}`, name, digest)
	holder, err := newSigner()
	if err != nil {
		return Layer{}, err
	}
	certificate, err := a.issue(b, holder)
	if err != nil {
		return Layer{}, err
	}
	sig, err := holder.sign(content)
	if err != nil {
		return Layer{}, err
	}
	body := fmt.Appendf(nil, signatureEntryForm, sha256.Sum256(content), encode(sig), encode(certificatePEM(certificate.Raw)))
	if b.Tampered {
		content = append(content, '\n')
	}
	return a.layer(content, sig, certificate.Raw, body)
}

func certificatePEM(der []byte) []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})
}

// layer keeps the log's promise and no proof, as cosign does.
func (a *Authority) layer(content, sig, certificate, entry []byte) (Layer, error) {
	payload := fmt.Appendf(nil, promiseForm, encode(entry), signedAt.Unix(), a.signatureLog.id)
	promise, err := a.signatureLog.sign(payload)
	return Layer{content, map[string]string{
		"dev.cosignproject.cosign/signature": encode(sig), "dev.sigstore.cosign/certificate": string(certificatePEM(certificate)),
		"dev.sigstore.cosign/bundle": fmt.Sprintf(`{"SignedEntryTimestamp":%q,"Payload":%s}`, encode(promise), payload),
	}}, err
}
