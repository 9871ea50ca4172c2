package sigsim

import (
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/modelcontextprotocol/registry/pkg/model"
)

const (
	payloadType    = "application/vnd.in-toto+json"
	bundleType     = "application/vnd.dev.sigstore.bundle.v0.3+json"
	slsaProvenance = "https://slsa.dev/provenance/v1"
	npmPublish     = "https://github.com/npm/attestation/tree/main/specs/publish/v0.1"
)

var pypiPublish = strings.Replace(model.RegistryURLPyPI, "://", "://docs.", 1) + "/attestations/publish/v1"

// object spells out the registries' replies, which are only ever encoded.
type object = map[string]any

type envelope struct {
	Payload     []byte      `json:"payload"`
	PayloadType string      `json:"payloadType"`
	Signatures  []signature `json:"signatures"`
}

type signature struct {
	Sig []byte `json:"sig"`
}

type attestation struct {
	envelope    envelope
	certificate []byte
	logEntries  []json.RawMessage
	timestamps  [][]byte
}

// NPM returns the reply of npm's attestations route: the registry's publish attestation, which names a key
// that no Sigstore root holds, and the build's provenance.
func (a *Authority) NPM(b Build, name, version string, sha512 []byte) ([]byte, error) {
	subject := object{"name": "pkg:npm/" + strings.Replace(name, "@", "%40", 1) + "@" + version, "digest": object{"sha512": hex.EncodeToString(sha512)}}
	published, err := a.attest(Build{Repository: b.Repository}, subject, npmPublish)
	if err != nil {
		return nil, err
	}
	built, err := a.attest(b, subject, slsaProvenance)
	if err != nil {
		return nil, err
	}
	stamps := []object{}
	for _, stamp := range built.timestamps {
		stamps = append(stamps, object{"signedTimestamp": stamp})
	}
	return json.Marshal(object{"attestations": []object{
		{"predicateType": npmPublish, "bundle": object{"mediaType": bundleType, "dsseEnvelope": published.envelope,
			"verificationMaterial": object{"publicKey": object{"hint": "SHA256:registry"}, "tlogEntries": published.logEntries}}},
		{"predicateType": slsaProvenance, "bundle": object{"mediaType": bundleType, "dsseEnvelope": built.envelope,
			"verificationMaterial": object{"certificate": object{"rawBytes": built.certificate}, "tlogEntries": built.logEntries,
				"timestampVerificationData": object{"rfc3161Timestamps": stamps}}}},
	}})
}

// PyPI returns the reply of PyPI's provenance route for one file.
func (a *Authority) PyPI(b Build, filename string, sha256 []byte) ([]byte, error) {
	repository, err := url.Parse(b.Repository)
	if err != nil {
		return nil, err
	}
	built, err := a.attest(b, object{"name": filename, "digest": object{"sha256": hex.EncodeToString(sha256)}}, pypiPublish)
	if err != nil {
		return nil, err
	}
	return json.Marshal(object{"version": 1, "attestation_bundles": []object{{
		"publisher": object{"kind": "GitHub", "repository": strings.Trim(repository.Path, "/"), "workflow": "release.yml"},
		"attestations": []object{{
			"version":               1,
			"envelope":              object{"statement": built.envelope.Payload, "signature": built.envelope.Signatures[0].Sig},
			"verification_material": object{"certificate": built.certificate, "transparency_entries": built.logEntries, "timestamps": built.timestamps},
		}},
	}}})
}

func (a *Authority) attest(b Build, subject object, predicateType string) (attestation, error) {
	statement, err := json.Marshal(object{
		"_type": "https://in-toto.io/Statement/v1", "subject": []object{subject}, "predicateType": predicateType, "predicate": object{},
	})
	if err != nil {
		return attestation{}, err
	}
	holder, err := newSigner()
	if err != nil {
		return attestation{}, err
	}
	certificate, err := a.issue(b, holder)
	if err != nil {
		return attestation{}, err
	}
	message := fmt.Appendf(nil, "DSSEv1 %d %s %d %s", len(payloadType), payloadType, len(statement), statement)
	sig, err := holder.sign(message)
	if err != nil {
		return attestation{}, err
	}
	out := attestation{
		envelope:    envelope{Payload: statement, PayloadType: payloadType, Signatures: []signature{{Sig: sig}}},
		certificate: certificate.Raw, logEntries: make([]json.RawMessage, 1),
	}
	if b.RekorV2 {
		stamp, stampErr := a.clock.stamp(sig)
		out.logEntries[0], err = a.recordV2(message, sig, certificate.Raw)
		out.timestamps, err = [][]byte{stamp}, errors.Join(stampErr, err)
	} else {
		out.logEntries[0], err = a.record(out.envelope, certificate.Raw)
	}
	if b.Tampered {
		out.envelope.Payload = append(out.envelope.Payload, '\n')
	}
	return out, err
}
