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
	promiseForm = `{"body":"%s","integratedTime":%d,"logID":"%x","logIndex":0}`
)

// record enters a signature in a log of its own, whose tree is that one leaf, and returns the entry with
// the log's promise and proof.
func (a *Authority) record(signed envelope, certificate []byte) (json.RawMessage, error) {
	encode, log := base64.StdEncoding.EncodeToString, a.signatureLog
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
	treeHash := sha256.Sum256(slices.Concat([]byte{0}, body))
	checkpoint := fmt.Sprintf("%s - 1\n1\n%s\n", logHost, encode(treeHash[:]))
	seal, err := log.sign([]byte(checkpoint))
	if err != nil {
		return nil, err
	}
	return protojson.Marshal(&protorekor.TransparencyLogEntry{
		LogId:            &protocommon.LogId{KeyId: log.id[:]},
		KindVersion:      &protorekor.KindVersion{Kind: "dsse", Version: "0.0.1"},
		IntegratedTime:   signedAt.Unix(),
		InclusionPromise: &protorekor.InclusionPromise{SignedEntryTimestamp: promise},
		InclusionProof: &protorekor.InclusionProof{RootHash: treeHash[:], TreeSize: 1, Checkpoint: &protorekor.Checkpoint{
			Envelope: fmt.Sprintf("%s\n— %s %s\n", checkpoint, logHost, encode(slices.Concat(log.id[:4], seal))),
		}},
		CanonicalizedBody: body,
	})
}
