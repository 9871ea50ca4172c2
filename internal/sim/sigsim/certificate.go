package sigsim

import (
	"cmp"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"math/big"
	"net/url"
	"time"

	ct "github.com/google/certificate-transparency-go"
	cttls "github.com/google/certificate-transparency-go/tls"
	ctx509 "github.com/google/certificate-transparency-go/x509"
	"github.com/google/certificate-transparency-go/x509util"
	"github.com/sigstore/sigstore-go/pkg/fulcio/certificate"
)

const githubActions = "https://token.actions.githubusercontent.com"

// issue returns a short-lived certificate for a build, with the certificate log's receipt in it.
func (a *Authority) issue(b Build, holder signer) (*x509.Certificate, error) {
	workflow, err := url.Parse(cmp.Or(b.Workflow, b.Repository+"/.github/workflows/release.yml@refs/heads/main"))
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{
		SerialNumber: new(big.Int).SetBytes(holder.id[:16]),
		NotBefore:    signedAt.Add(-time.Minute), NotAfter: signedAt.Add(9 * time.Minute),
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageCodeSigning},
		URIs: []*url.URL{workflow},
	}
	for _, claim := range []struct {
		id    asn1.ObjectIdentifier
		value string
	}{
		{certificate.OIDIssuerV2, cmp.Or(b.Issuer, githubActions)},
		{certificate.OIDSourceRepositoryURI, b.Repository},
		{certificate.OIDSourceRepositoryDigest, b.Commit},
		{certificate.OIDSourceRepositoryIdentifier, b.RepositoryID},
	} {
		value, err := asn1.MarshalWithParams(claim.value, "utf8")
		if err != nil {
			return nil, err
		}
		template.ExtraExtensions = append(template.ExtraExtensions, pkix.Extension{Id: claim.id, Value: value})
	}
	draft, err := a.ca.certify(template, a.caCertificate, holder)
	if err != nil {
		return nil, err
	}
	receipt, err := a.receipt(draft)
	if err != nil {
		return nil, err
	}
	template.ExtraExtensions = append(template.ExtraExtensions, pkix.Extension{Id: asn1.ObjectIdentifier(ctx509.OIDExtensionCTSCT), Value: receipt})
	return a.ca.certify(template, a.caCertificate, holder)
}

// receipt returns the signed certificate timestamp (RFC 6962) for a draft, as an extension's value.
func (a *Authority) receipt(draft *x509.Certificate) ([]byte, error) {
	stamp := ct.SignedCertificateTimestamp{LogID: ct.LogID{KeyID: a.certificateLog.id}, Timestamp: uint64(signedAt.UnixMilli())}
	input, err := ct.SerializeSCTSignatureInput(stamp, ct.LogEntry{Leaf: ct.MerkleTreeLeaf{TimestampedEntry: &ct.TimestampedEntry{
		EntryType:    ct.PrecertLogEntryType,
		PrecertEntry: &ct.PreCert{IssuerKeyHash: a.ca.id, TBSCertificate: draft.RawTBSCertificate},
	}}})
	if err != nil {
		return nil, err
	}
	stamp.Signature.Algorithm = cttls.SignatureAndHashAlgorithm{Hash: cttls.SHA256, Signature: cttls.ECDSA}
	if stamp.Signature.Signature, err = a.certificateLog.sign(input); err != nil {
		return nil, err
	}
	list, err := x509util.MarshalSCTsIntoSCTList([]*ct.SignedCertificateTimestamp{&stamp})
	if err != nil {
		return nil, err
	}
	encoded, err := cttls.Marshal(*list)
	if err != nil {
		return nil, err
	}
	return asn1.Marshal(encoded)
}
