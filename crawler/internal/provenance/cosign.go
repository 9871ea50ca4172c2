package provenance

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"encoding/pem"

	protobundle "github.com/sigstore/protobuf-specs/gen/pb-go/bundle/v1"
	protocommon "github.com/sigstore/protobuf-specs/gen/pb-go/common/v1"
	protodsse "github.com/sigstore/protobuf-specs/gen/pb-go/dsse"
	protorekor "github.com/sigstore/protobuf-specs/gen/pb-go/rekor/v1"
	"google.golang.org/protobuf/encoding/protojson"
)

// CosignLayer is a layer of the manifest that cosign tags as an image's ".att" or ".sig".
type CosignLayer struct {
	Content []byte
	// Envelope is set when Content is a DSSE envelope. Otherwise Signature signs it.
	Envelope bool
	// These are the layer's annotations: PEM, JSON and base64.
	Certificate, Entry, Signature string
}

// asBundle rewrites the layer as a Sigstore bundle, or returns nil for a form that we do not know.
func (l *CosignLayer) asBundle() []byte {
	leaf, _ := pem.Decode([]byte(l.Certificate))
	entry := logEntry(l.Entry)
	if leaf == nil || entry == nil {
		return nil
	}
	b := &protobundle.Bundle{
		// The only version that does without the inclusion proof, which cosign did not keep.
		MediaType: "application/vnd.dev.sigstore.bundle+json;version=0.1",
		VerificationMaterial: &protobundle.VerificationMaterial{
			TlogEntries: []*protorekor.TransparencyLogEntry{entry},
			Content: &protobundle.VerificationMaterial_X509CertificateChain{
				X509CertificateChain: &protocommon.X509CertificateChain{Certificates: []*protocommon.X509Certificate{{RawBytes: leaf.Bytes}}},
			},
		},
	}
	var err error
	if l.Envelope {
		envelope := &protodsse.Envelope{}
		b.Content, err = &protobundle.Bundle_DsseEnvelope{DsseEnvelope: envelope}, protojson.UnmarshalOptions{DiscardUnknown: true}.Unmarshal(l.Content, envelope)
	} else {
		digest := sha256.Sum256(l.Content)
		message := &protocommon.MessageSignature{MessageDigest: &protocommon.HashOutput{Algorithm: protocommon.HashAlgorithm_SHA2_256, Digest: digest[:]}}
		message.Signature, err = base64.StdEncoding.DecodeString(l.Signature)
		b.Content = &protobundle.Bundle_MessageSignature{MessageSignature: message}
	}
	if err != nil {
		return nil
	}
	raw, _ := protojson.Marshal(b) // nil for text that is not UTF-8
	return raw
}

func logEntry(annotation string) *protorekor.TransparencyLogEntry {
	var entry struct {
		SignedEntryTimestamp []byte
		Payload              struct {
			Body                     []byte
			IntegratedTime, LogIndex int64
			LogID                    string
		}
	}
	var body struct{ Kind, APIVersion string }
	if json.Unmarshal([]byte(annotation), &entry) != nil || json.Unmarshal(entry.Payload.Body, &body) != nil {
		return nil
	}
	id, err := hex.DecodeString(entry.Payload.LogID)
	if err != nil {
		return nil
	}
	return &protorekor.TransparencyLogEntry{
		LogIndex: entry.Payload.LogIndex, LogId: &protocommon.LogId{KeyId: id}, IntegratedTime: entry.Payload.IntegratedTime,
		KindVersion: &protorekor.KindVersion{Kind: body.Kind, Version: body.APIVersion}, CanonicalizedBody: entry.Payload.Body,
		InclusionPromise: &protorekor.InclusionPromise{SignedEntryTimestamp: entry.SignedEntryTimestamp},
	}
}
