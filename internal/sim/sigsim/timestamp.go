package sigsim

import (
	"crypto"
	"crypto/sha256"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"

	"github.com/digitorus/timestamp"
)

var (
	extendedKeyUsage = asn1.ObjectIdentifier{2, 5, 29, 37}
	timeStamping     = asn1.ObjectIdentifier{1, 3, 6, 1, 5, 5, 7, 3, 8}
	anyPolicy        = asn1.ObjectIdentifier{2, 5, 29, 32, 0}
)

// clock is an RFC 3161 timestamp authority.
type clock struct {
	signer
	certificate *x509.Certificate
}

func newClock(ca signer, caCertificate *x509.Certificate) (c clock, err error) {
	if c.signer, err = newSigner(); err != nil {
		return c, err
	}
	// The RFC wants the usage marked critical, which crypto/x509 does not do.
	usage, err := asn1.Marshal([]asn1.ObjectIdentifier{timeStamping})
	if err != nil {
		return c, err
	}
	c.certificate, err = ca.certify(&x509.Certificate{
		Subject: pkix.Name{CommonName: "simulated timestamps"}, NotBefore: caCertificate.NotBefore, NotAfter: caCertificate.NotAfter,
		KeyUsage: x509.KeyUsageDigitalSignature, ExtraExtensions: []pkix.Extension{{Id: extendedKeyUsage, Critical: true, Value: usage}},
	}, caCertificate, c.signer)
	return c, err
}

func (c clock) stamp(sig []byte) ([]byte, error) {
	digest := sha256.Sum256(sig)
	stamp := timestamp.Timestamp{HashAlgorithm: crypto.SHA256, HashedMessage: digest[:], Time: signedAt, Policy: anyPolicy}
	return stamp.CreateResponseWithOpts(c.certificate, c.key, crypto.SHA256)
}
