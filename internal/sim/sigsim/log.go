package sigsim

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"slices"

	protocommon "github.com/sigstore/protobuf-specs/gen/pb-go/common/v1"
	protorekor "github.com/sigstore/protobuf-specs/gen/pb-go/rekor/v1"
	"google.golang.org/protobuf/encoding/protojson"
)

const logHost = "rekor.example"

// The log signs canonical JSON, so these are written out with their keys in order.
const (
	entryForm = `{"apiVersion":"0.0.1","kind":"dsse","spec":{"envelopeHash":{"algorithm":"sha256","value":"%x"},` +
		`"payloadHash":{"algorithm":"sha256","value":"%x"},"signatures":[{"signature":"%s","verifier":"%s"}]}}`
	entryFormV2 = `{"apiVersion":"0.0.2","kind":"hashedrekord","spec":{"hashedRekordV002":{"data":{"algorithm":"SHA2_256","digest":"%s"},` +
		`"signature":{"content":"%s","verifier":{"keyDetails":"PKIX_ECDSA_P256_SHA_256","x509Certificate":{"rawBytes":"%s"}}}}}}`
	promiseForm = `{"body":"%s","integratedTime":%d,"logID":"%x","logIndex":0}`
)

var encode = base64.StdEncoding.EncodeToString

// record enters a signature in the log, and returns the entry with the log's promise.
func (a *Authority) record(signed envelope, certificate []byte) (json.RawMessage, error) {
	log := a.signatureLog
	whole, err := json.Marshal(signed)
	if err != nil {
		return nil, err
	}
	body := fmt.Appendf(nil, entryForm, sha256.Sum256(whole), sha256.Sum256(signed.Payload), encode(signed.Signatures[0].Sig),
		encode(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})))
	promise, err := log.sign(fmt.Appendf(nil, promiseForm, encode(body), signedAt.Unix(), log.id))
	if err != nil {
		return nil, err
	}
	return a.prove(logHost+" - 1", &protorekor.TransparencyLogEntry{
		KindVersion: &protorekor.KindVersion{Kind: "dsse", Version: "0.0.1"}, CanonicalizedBody: body,
		IntegratedTime: signedAt.Unix(), InclusionPromise: &protorekor.InclusionPromise{SignedEntryTimestamp: promise},
	})
}

// recordV2 enters a signature as Rekor v2 does, which gives neither a time nor a promise.
func (a *Authority) recordV2(message, sig, certificate []byte) (json.RawMessage, error) {
	digest := sha256.Sum256(message)
	return a.prove(logHost, &protorekor.TransparencyLogEntry{
		KindVersion:       &protorekor.KindVersion{Kind: "hashedrekord", Version: "0.0.2"},
		CanonicalizedBody: fmt.Appendf(nil, entryFormV2, encode(digest[:]), encode(sig), encode(certificate)),
	})
}

// prove completes an entry with the proof of a tree that is this one leaf.
func (a *Authority) prove(origin string, entry *protorekor.TransparencyLogEntry) (json.RawMessage, error) {
	log, treeHash := a.signatureLog, sha256.Sum256(slices.Concat([]byte{0}, entry.GetCanonicalizedBody()))
	checkpoint := fmt.Sprintf("%s\n1\n%s\n", origin, encode(treeHash[:]))
	seal, err := log.sign([]byte(checkpoint))
	if err != nil {
		return nil, err
	}
	entry.LogId = &protocommon.LogId{KeyId: log.id[:]}
	entry.InclusionProof = &protorekor.InclusionProof{RootHash: treeHash[:], TreeSize: 1, Checkpoint: &protorekor.Checkpoint{
		Envelope: fmt.Sprintf("%s\n— %s %s\n", checkpoint, logHost, encode(slices.Concat(log.id[:4], seal))),
	}}
	return protojson.Marshal(entry)
}
