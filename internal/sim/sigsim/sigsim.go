// Package sigsim is a simulated Sigstore: a certificate authority, a certificate log, a signature log and a clock.
// Its attestations meet every requirement that real ones do, under its own trust root.
package sigsim

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/hex"
	"errors"
	"time"

	"github.com/sigstore/sigstore-go/pkg/root"
)

// Certificates are judged at the time in the log, so fixed times never go stale.
var (
	founded  = time.Date(2025, time.January, 1, 0, 0, 0, 0, time.UTC)
	signedAt = founded.AddDate(1, 0, 0)
)

// Authority mints attestations. It is safe for concurrent use.
type Authority struct {
	ca, certificateLog, signatureLog signer
	caCertificate                    *x509.Certificate
	clock                            clock
	trustedRoot                      []byte
}

// Build describes the run of a workflow that signs a package.
type Build struct {
	// Repository is an https URL.
	Repository           string
	RepositoryID, Commit string
	// Issuer is GitHub Actions by default.
	Issuer string
	// Workflow is the certificate's subject, by default a workflow in Repository.
	Workflow string
	// Tampered alters the statement after it is signed.
	Tampered bool
	// RekorV2 gives a log entry with no time in it, and a signed timestamp beside it.
	RekorV2 bool
}

// New returns an authority with new keys.
func New() (*Authority, error) {
	ca, caErr := newSigner()
	certificateLog, certificateErr := newSigner()
	signatureLog, signatureErr := newSigner()
	if err := errors.Join(caErr, certificateErr, signatureErr); err != nil {
		return nil, err
	}
	template := &x509.Certificate{
		Subject:   pkix.Name{CommonName: "simulated sigstore"},
		NotBefore: founded, NotAfter: founded.AddDate(10, 0, 0),
		KeyUsage: x509.KeyUsageCertSign, IsCA: true, BasicConstraintsValid: true,
	}
	certificate, err := ca.certify(template, template, ca)
	if err != nil {
		return nil, err
	}
	clock, err := newClock(ca, certificate)
	if err != nil {
		return nil, err
	}
	clocks := []root.TimestampingAuthority{&root.SigstoreTimestampingAuthority{Root: certificate, Leaf: clock.certificate, URI: "https://tsa.example", ValidityPeriodStart: founded}}
	trusted, err := root.NewTrustedRoot(root.TrustedRootMediaType01,
		[]root.CertificateAuthority{&root.FulcioCertificateAuthority{Root: certificate, URI: "https://fulcio.example", ValidityPeriodStart: founded}},
		certificateLog.asLog("https://ctlog.example"), clocks, signatureLog.asLog("https://"+logHost))
	if err != nil {
		return nil, err
	}
	trustedRoot, err := trusted.MarshalJSON()
	if err != nil {
		return nil, err
	}
	return &Authority{ca: ca, certificateLog: certificateLog, signatureLog: signatureLog, caCertificate: certificate, clock: clock, trustedRoot: trustedRoot}, nil
}

// TrustedRoot returns the trusted_root.json under which the authority's attestations verify.
func (a *Authority) TrustedRoot() []byte { return a.trustedRoot }

type signer struct {
	key *ecdsa.PrivateKey
	// id is the hash of the public key, by which logs are known.
	id [sha256.Size]byte
}

func newSigner() (signer, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return signer{}, err
	}
	public, err := x509.MarshalPKIXPublicKey(key.Public())
	return signer{key: key, id: sha256.Sum256(public)}, err
}

func (s signer) sign(message []byte) ([]byte, error) {
	digest := sha256.Sum256(message)
	return ecdsa.SignASN1(rand.Reader, s.key, digest[:])
}

func (s signer) certify(template, parent *x509.Certificate, holder signer) (*x509.Certificate, error) {
	der, err := x509.CreateCertificate(rand.Reader, template, parent, holder.key.Public(), s.key)
	if err != nil {
		return nil, err
	}
	return x509.ParseCertificate(der)
}

func (s signer) asLog(address string) map[string]*root.TransparencyLog {
	return map[string]*root.TransparencyLog{hex.EncodeToString(s.id[:]): {
		BaseURL: address, ID: s.id[:], ValidityPeriodStart: founded,
		HashFunc: crypto.SHA256, PublicKey: s.key.Public(), SignatureHashFunc: crypto.SHA256,
	}}
}
