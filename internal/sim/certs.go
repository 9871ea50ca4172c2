package sim

import (
	"cmp"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"sync"
	"time"
)

// certifier issues a TLS certificate for whatever host is asked for.
type certifier struct {
	key    *ecdsa.PrivateKey
	root   *x509.Certificate
	issued sync.Map // of *tls.Certificate by host
}

func template(name string) *x509.Certificate {
	return &x509.Certificate{Subject: pkix.Name{CommonName: name}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(48 * time.Hour)}
}

func newCertifier() (*certifier, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	root := template("mcpassay simulation")
	root.IsCA, root.BasicConstraintsValid, root.KeyUsage = true, true, x509.KeyUsageCertSign
	der, err := x509.CreateCertificate(rand.Reader, root, root, key.Public(), key)
	if err != nil {
		return nil, err
	}
	root, err = x509.ParseCertificate(der)
	return &certifier{key: key, root: root}, err
}

func (c *certifier) pem() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: c.root.Raw})
}

func (c *certifier) certificate(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
	host := cmp.Or(hello.ServerName, "localhost")
	if known, ok := c.issued.Load(host); ok {
		return known.(*tls.Certificate), nil
	}
	leaf := template("simulated host")
	leaf.DNSNames, leaf.IPAddresses = []string{host}, []net.IP{net.IPv4(127, 0, 0, 1)}
	der, err := x509.CreateCertificate(rand.Reader, leaf, c.root, c.key.Public(), c.key)
	if err != nil {
		return nil, err
	}
	certificate := &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: c.key}
	c.issued.Store(host, certificate)
	return certificate, nil
}
