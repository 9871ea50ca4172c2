package oci

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/web"
)

const (
	// maxBody caps a manifest, a config or a signature. It is the size of manifest that registries must accept.
	maxBody  = 4 << 20
	maxToken = 16 << 10
	// maxValues caps the members and elements of a document, each of which takes far more memory than bytes.
	maxValues = 20_000
	// pullsForImage is the least quota with which an image is begun: its index, one platform and a signature.
	pullsForImage = 4

	accepted = "application/vnd.oci.image.index.v1+json, application/vnd.oci.image.manifest.v1+json, " +
		"application/vnd.docker.distribution.manifest.list.v2+json, application/vnd.docker.distribution.manifest.v2+json"
)

var (
	// errPrivate is a registry's refusal of an anonymous reader. Most say the same of what does not exist.
	errPrivate = fmt.Errorf("the image is not public: %w", web.StatusError(http.StatusUnauthorized))
	// errUnknown is a registry's own word that it has no such manifest.
	errUnknown = errors.New("the registry has no such manifest")

	digestForm = regexp.MustCompile(`^sha256:[0-9a-f]{64}$`)
	tokenForm  = regexp.MustCompile(`^[!-~]+$`)
	parameter  = regexp.MustCompile(`(\w+)\s*=\s*(?:"([^"]*)"|([^\s,]*))`)
)

// host is the registries of one domain. Its quota counts only GETs of manifests, so those have a client
// of their own, whose rate limit stops no other request.
type host struct {
	free, counted *web.Client
	// left is how many more are allowed, or -1 while it has named no quota.
	left atomic.Int64
	// turn lets one image at a time spend a quota, so that none is left half read.
	turn chan struct{}
}

func newHost(layer *web.Layer) *host {
	service := web.Service{Name: facts.Images, MaxBytes: maxBody, Hasty: true, Quick: true}
	h := &host{free: layer.Client(service), counted: layer.Client(service), turn: make(chan struct{}, 1)}
	h.left.Store(-1)
	return h
}

// begin waits for a turn to read an image. Unless it fails, the caller must end it.
func (h *host) begin(ctx context.Context) (end func(), err error) {
	if h.left.Load() < 0 {
		return func() {}, nil
	}
	select {
	case h.turn <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if h.left.Load() < pullsForImage {
		<-h.turn
		return nil, web.ErrRateLimited
	}
	return func() { <-h.turn }, nil
}

// session reads one repository of a registry, with the anonymous token that it asks for.
type session struct {
	*host
	// base ends in the repository's path.
	base, path string
	token      string
}

type reply struct {
	status int
	header http.Header
	body   []byte
}

func send(ctx context.Context, client *web.Client, method, address, token string) (reply, error) {
	req, err := http.NewRequestWithContext(ctx, method, address, nil)
	if err != nil {
		return reply{}, web.ErrBadReply
	}
	if req.Header.Set("Accept", accepted+", */*"); token != "" {
		req.Header.Set("Authorization", "Bearer "+token)
	}
	resp, err := client.HTTP.Do(req)
	if err != nil {
		return reply{}, err
	}
	defer func() { _ = resp.Body.Close() }()
	body, err := io.ReadAll(resp.Body)
	return reply{resp.StatusCode, resp.Header, body}, err
}

// ask sends a request, and once more with a new token if it is challenged. A status other than 200 is an error.
func (s *session) ask(ctx context.Context, client *web.Client, method, tail string) (reply, error) {
	r, err := send(ctx, client, method, s.base+tail, s.token)
	if challenge := r.header.Get("WWW-Authenticate"); r.status == http.StatusUnauthorized && challenge != "" {
		if s.token, err = s.signIn(ctx, challenge); err == nil {
			r, err = send(ctx, client, method, s.base+tail, s.token)
		}
	}
	left, _, _ := strings.Cut(r.header.Get("Ratelimit-Remaining"), ";")
	if n, err := strconv.ParseUint(left, 10, 31); err == nil {
		s.left.Store(int64(n))
	}
	switch {
	case err != nil, r.status == http.StatusOK:
		return r, err
	case s.token != "" && r.status == http.StatusUnauthorized, r.says("DENIED", "UNAUTHORIZED"):
		return r, errPrivate
	case r.status == http.StatusNotFound && r.says("MANIFEST_UNKNOWN", "NAME_UNKNOWN"):
		return r, errors.Join(errUnknown, web.StatusError(r.status))
	}
	return r, web.StatusError(r.status)
}

// says reports whether a reply is a registry's own error, with one of the codes. A proxy's page is not.
func (r reply) says(codes ...string) bool {
	var body struct{ Errors []struct{ Code string } }
	if r.status >= http.StatusInternalServerError || decode(r.body, &body) != nil || len(body.Errors) == 0 {
		return false
	}
	return slices.Contains(codes, body.Errors[0].Code)
}

// tokenAddress returns where a challenge sends an anonymous reader of a repository. The scope is our own.
func tokenAddress(challenge, path string) (string, error) {
	if scheme, _, _ := strings.Cut(challenge, " "); !strings.EqualFold(scheme, "Bearer") {
		return "", errPrivate
	}
	given := map[string]string{}
	for _, m := range parameter.FindAllStringSubmatch(challenge, 16) {
		given[strings.ToLower(m[1])] = m[2] + m[3]
	}
	realm, err := url.Parse(given["realm"])
	if err != nil || realm.Scheme != "https" || realm.Hostname() == "" || realm.User != nil {
		return "", web.ErrBadReply
	}
	query := realm.Query()
	if query.Set("scope", "repository:"+path+":pull"); given["service"] != "" {
		query.Set("service", given["service"])
	}
	realm.RawQuery, realm.Fragment = query.Encode(), ""
	return realm.String(), nil
}

func (s *session) signIn(ctx context.Context, challenge string) (string, error) {
	address, err := tokenAddress(challenge, s.path)
	if err != nil {
		return "", err
	}
	r, err := send(ctx, s.free, http.MethodGet, address, "")
	var granted struct {
		Token       string
		AccessToken string `json:"access_token"`
	}
	switch {
	case err != nil:
		return "", err
	case r.status == http.StatusUnauthorized, r.says("DENIED", "UNAUTHORIZED", "NAME_UNKNOWN"):
		return "", errPrivate
	case r.status >= http.StatusInternalServerError:
		return "", web.StatusError(r.status)
	}
	err = json.Unmarshal(r.body, &granted)
	token := cmp.Or(granted.Token, granted.AccessToken)
	if err != nil || r.status != http.StatusOK || len(token) > maxToken || !tokenForm.MatchString(token) {
		return "", web.ErrBadReply
	}
	return token, nil
}

func digestOf(data []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(data)) }

// head returns the digest that a tag has, at no cost in quota. It is empty if the registry does not say.
func (s *session) head(ctx context.Context, reference string) (string, error) {
	r, err := s.ask(ctx, s.free, http.MethodHead, "/manifests/"+reference)
	if digest := r.header.Get("Docker-Content-Digest"); err == nil && digestForm.MatchString(digest) {
		return digest, nil
	}
	return "", err
}

// descriptor points at a manifest or a blob.
type descriptor struct {
	MediaType, ArtifactType, Digest string
	Size                            int64
	Annotations                     map[string]string
	Platform                        struct{ OS, Architecture string }
}

// manifest is an image's manifest or an index of them.
type manifest struct {
	SchemaVersion     int
	Config            descriptor
	Layers, Manifests []descriptor
	Annotations       map[string]string
	digest            string
}

func decode[T any](data []byte, into *T) error {
	if bytes.Count(data, []byte(",")) > maxValues {
		return web.ErrBadReply
	}
	return json.Unmarshal(data, into)
}

func parseManifest(data []byte) (manifest, error) {
	m := manifest{digest: digestOf(data)}
	if decode(data, &m) != nil || m.SchemaVersion != 2 {
		return manifest{}, web.ErrBadReply
	}
	return m, nil
}

// manifest spends one of the quota. A reference that is a digest must be that of the body.
func (s *session) manifest(ctx context.Context, reference string) (manifest, error) {
	if s.left.Load() == 0 {
		return manifest{}, web.ErrRateLimited
	}
	r, err := s.ask(ctx, s.counted, http.MethodGet, "/manifests/"+reference)
	if err != nil {
		return manifest{}, err
	}
	if digestForm.MatchString(reference) && digestOf(r.body) != reference {
		return manifest{}, web.ErrBadReply
	}
	return parseManifest(r.body)
}

// child fetches a manifest that another names.
func (s *session) child(ctx context.Context, d descriptor) (manifest, error) {
	if !digestForm.MatchString(d.Digest) {
		return manifest{}, web.ErrBadReply
	}
	return s.manifest(ctx, d.Digest)
}

func (s *session) blob(ctx context.Context, d descriptor) ([]byte, error) {
	if !digestForm.MatchString(d.Digest) || d.Size > maxBody {
		return nil, web.ErrBadReply
	}
	r, err := s.ask(ctx, s.free, http.MethodGet, "/blobs/"+d.Digest)
	if err == nil && digestOf(r.body) != d.Digest {
		err = web.ErrBadReply
	}
	return r.body, err
}
