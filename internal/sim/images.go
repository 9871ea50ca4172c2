package sim

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/google/go-containerregistry/pkg/registry"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/sim/sigsim"
)

const (
	indexType    = "application/vnd.oci.image.index.v1+json"
	manifestType = "application/vnd.oci.image.manifest.v1+json"
	emptyType    = "application/vnd.oci.empty.v1+json"
	sigstoreType = "application/vnd.dev.sigstore.bundle.v0.3+json"
)

// Image is one build of a container image.
type Image struct {
	// Name has no tag. Of several images with one name and tag, the last has the tag.
	Name string
	Tags []string
	// Server and Source are its labels, and Content tells it from another build.
	Server, Source, Content string
	// Single is one platform's manifest with no index, and Private is refused to anonymous readers.
	Single, Private bool
	// Build signs it in the given Form; nil for none. SignedName is the name that is signed, by default Name.
	Build      *sigsim.Build
	Form       SignatureForm
	SignedName string
}

// SignatureForm is where and how an image is signed.
type SignatureForm int

// The forms.
const (
	// Referrer is provenance in a Sigstore bundle, and SBOMReferrer a bill of materials in one.
	Referrer SignatureForm = iota
	SBOMReferrer
	// SignatureReferrer is cosign's signature as a bundle, which gives no name.
	SignatureReferrer
	// CosignAtt and CosignSig are cosign's keyless tags, and CosignKey a signature with a key.
	CosignAtt
	CosignSig
	CosignKey
)

// Containerized puts an image, signed by the server's repository, in the place of its package, and returns the server.
func (s *Server) Containerized(name string) *Server {
	s.Image = &Image{Name: name, Tags: []string{"1.0.0", "latest"}, Server: s.Name, Source: s.Repo.URL(), Build: s.Repo.Build()}
	s.Hosted().Listing.Packages = []evidence.Package{{Registry: ecosystem.OCI, Name: name + ":1.0.0"}}
	return s
}

// Digest is what the image's tags lead to.
func (i *Image) Digest() string { return pusher{}.image(i)["digest"].(string) }

func digestOf(data []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(data)) }

// pusher uploads to one repository of a registry. The zero pusher only works out descriptors.
type pusher struct {
	registry http.Handler
	path     string
}

func (p pusher) send(method, tail, mediaType string, data []byte) object {
	if p.registry != nil {
		req, recorder := httptest.NewRequest(method, "/v2/"+p.path+tail, bytes.NewReader(data)), httptest.NewRecorder()
		req.Header.Set("Content-Type", mediaType)
		if p.registry.ServeHTTP(recorder, req); recorder.Code != http.StatusCreated {
			panic(fmt.Sprintf("the simulated registry refused %s: %s", req.URL, recorder.Body))
		}
	}
	return object{"mediaType": mediaType, "digest": digestOf(data), "size": len(data)}
}

func (p pusher) blob(mediaType string, data []byte) object {
	return p.send(http.MethodPost, "/blobs/uploads/?digest="+digestOf(data), mediaType, data)
}

func (p pusher) manifest(mediaType string, m object, tags ...string) object {
	m["schemaVersion"], m["mediaType"] = 2, mediaType
	for _, tag := range tags {
		p.send(http.MethodPut, "/manifests/"+tag, mediaType, encode(m))
	}
	return p.send(http.MethodPut, "/manifests/"+digestOf(encode(m)), mediaType, encode(m))
}

// image names a layer that it does not upload, so that pulling one fails.
func (p pusher) image(i *Image) object {
	platform := func(architecture string, labels object, tags ...string) object {
		config := p.blob("application/vnd.oci.image.config.v1+json", encode(object{"os": "linux", "architecture": architecture, "config": object{"Labels": labels}}))
		layer := pusher{}.blob("application/vnd.oci.image.layer.v1.tar+gzip", []byte(i.Content))
		return p.manifest(manifestType, object{"config": config, "layers": []object{layer}}, tags...)
	}
	labels := object{}
	for name, value := range map[string]string{"io.modelcontextprotocol.server.name": i.Server, "org.opencontainers.image.source": i.Source} {
		if value != "" {
			labels[name] = value
		}
	}
	if i.Single {
		return platform("amd64", labels, i.Tags...)
	}
	other, usual := platform("arm64", nil), platform("amd64", labels)
	other["platform"], usual["platform"] = object{"os": "linux", "architecture": "arm64"}, object{"os": "linux", "architecture": "amd64"}
	return p.manifest(indexType, object{"manifests": []object{other, usual}}, i.Tags...)
}

func (p pusher) sign(i *Image, subject object, authority *sigsim.Authority) error {
	name, digest := cmp.Or(i.SignedName, i.Name), subject["digest"].(string)
	tag, empty := strings.Replace(digest, ":", "-", 1), p.blob(emptyType, []byte("{}"))
	if i.Form < CosignAtt {
		if i.Form == SignatureReferrer {
			name = ""
		}
		bundle, err := authority.Bundle(*i.Build, []string{Referrer: sigsim.Provenance, SBOMReferrer: sigsim.SBOM, SignatureReferrer: sigsim.Signature}[i.Form], name, digest)
		referrer := p.manifest(manifestType, object{"artifactType": sigstoreType, "config": empty, "layers": []object{p.blob(sigstoreType, bundle)}, "subject": subject})
		referrer["artifactType"] = emptyType
		p.manifest(indexType, object{"manifests": []object{referrer}}, tag)
		return err
	}
	sign, suffix, mediaType := authority.CosignSignature, ".sig", "application/vnd.dev.cosign.simplesigning.v1+json"
	if i.Form == CosignAtt {
		sign, suffix, mediaType = authority.CosignAttestation, ".att", "application/vnd.dsse.envelope.v1+json"
	}
	signed, err := sign(*i.Build, name, digest)
	if i.Form == CosignKey {
		delete(signed.Annotations, "dev.sigstore.cosign/certificate")
	}
	layer := p.blob(mediaType, signed.Content)
	layer["annotations"] = signed.Annotations
	p.manifest(manifestType, object{"config": empty, "layers": []object{layer}}, tag+suffix)
	return err
}

// newRegistry returns go-containerregistry's registry with the images in it.
func newRegistry(images []*Image, referrers bool, authority *sigsim.Authority) http.Handler {
	handler := registry.New(registry.WithReferrersSupport(referrers), registry.Logger(log.New(io.Discard, "", 0)))
	for _, image := range images {
		_, path := ecosystem.ParseImage(image.Name).Location()
		p := pusher{handler, path}
		if subject := p.image(image); image.Build != nil {
			if err := p.sign(image, subject, authority); err != nil {
				panic(err) // only the system's randomness can fail
			}
		}
	}
	return handler
}
