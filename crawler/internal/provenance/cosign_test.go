package provenance

import (
	"testing"

	"github.com/sigstore/sigstore-go/pkg/tlog"

	"github.com/mcpassay/mcpassay/internal/sharedtest"
)

// The sample lacks its envelope, so only the log's promise and the certificate can be held against the real root.
func TestCosignsRealAnnotationsMakeABundle(t *testing.T) {
	notes := sharedtest.JSON[struct {
		Layers []struct{ Annotations map[string]string }
	}](t, "upstream/samples/oci/cosign-att-manifest.json").Layers[0].Annotations
	layer := CosignLayer{
		Envelope: true, Certificate: notes["dev.sigstore.cosign/certificate"], Entry: notes["dev.sigstore.cosign/bundle"],
		Content: []byte(`{"payloadType": "application/vnd.in-toto+json", "payload": "e30=", "signatures": [{"keyid": "", "sig": "AA=="}]}`),
	}
	a, ok := parseBundle(layer.asBundle())
	trust, err := readRoot(sharedtest.Path(t, "upstream/samples/sigstore/trusted_root.json"))
	if !ok || err != nil {
		t.Fatal(ok, err)
	}
	entries, err := a.bundle.TlogEntries()
	if err != nil {
		t.Fatal(err)
	}
	if err := tlog.VerifySET(entries[0], trust.root.RekorLogs()); err != nil || !trust.knowsIssuer(a.signer.Certificate(), entries[0].IntegratedTime()) {
		t.Errorf("the real root does not vouch for it: %v", err)
	}
}
