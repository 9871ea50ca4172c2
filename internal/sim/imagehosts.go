package sim

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/mcpassay/mcpassay/internal/ecosystem"
)

// ImageHabits are those of every registry of images.
type ImageHabits struct {
	// NoReferrers leaves the referrers API out, and NoDigest the header that gives a manifest's digest.
	NoReferrers, NoDigest bool
	// Pulls, if not nil, is how many more GETs of manifests are allowed, and counts down.
	Pulls *int
	// Altered serves other bytes than were pushed for the paths that hold this text.
	Altered string
	// Realm replaces the address of the token service.
	Realm string
}

// imageHost is a registry behind a token service at auth.HOST. Its blobs come from blobs.HOST.
type imageHost struct {
	name     string
	images   []*Image
	once     sync.Once
	registry http.Handler
}

func imageHosts(w *World) map[string]*imageHost {
	images := slices.Clone(w.Images)
	for _, s := range w.Servers {
		if s.Image != nil {
			images = append(images, s.Image)
		}
	}
	hosts := map[string]*imageHost{}
	for _, image := range images {
		name, _ := ecosystem.ParseImage(image.Name).Location()
		if hosts[name] == nil {
			h := &imageHost{name: name}
			hosts[name], hosts["auth."+name], hosts["blobs."+name] = h, h, h
		}
		hosts[name].images = append(hosts[name].images, image)
	}
	return hosts
}

var registryPath = regexp.MustCompile(`^/v2/(.+)/(manifests|blobs|referrers)/[^/]+$`)

func registryError(code string) object { return object{"errors": []object{{"code": code}}} }

func (s *Services) serveImages(h *imageHost, w http.ResponseWriter, r *http.Request) {
	habits := s.world.ImageHabits
	h.once.Do(func() { h.registry = newRegistry(h.images, !habits.NoReferrers, s.authority) })
	route := append(registryPath.FindStringSubmatch(r.URL.Path), "", "", "")
	path, kind, token := route[1], route[2], r.Header.Get("Authorization")
	switch {
	case r.Host == "auth."+h.name:
		reply(w, http.StatusOK, object{"token": h.grant(r.URL.Query().Get("service"), r.URL.Query().Get("scope"))})
	case r.Host != h.name && token != "":
		http.Error(w, "only one way of signing in is allowed", http.StatusBadRequest)
	case r.Host == h.name && token != "Bearer repository:"+path+":pull":
		realm := cmp.Or(habits.Realm, "https://auth."+h.name+"/token")
		w.Header().Set("WWW-Authenticate", fmt.Sprintf(`Bearer realm=%q,service=%q,scope="repository:%s:pull"`, realm, h.name, path))
		reply(w, http.StatusUnauthorized, registryError("UNAUTHORIZED"))
	case r.Host == h.name && kind == "blobs":
		http.Redirect(w, r, "https://blobs."+h.name+r.URL.Path, http.StatusTemporaryRedirect)
	case kind == "manifests" && !s.pull(w.Header(), r.Method == http.MethodGet):
		reply(w, http.StatusTooManyRequests, registryError("TOOMANYREQUESTS"))
	default:
		recorder := httptest.NewRecorder()
		h.registry.ServeHTTP(recorder, r)
		if habits.Altered != "" && strings.Contains(r.URL.Path, habits.Altered) {
			recorder.Body.WriteByte('\n')
			recorder.Header().Del("Content-Length")
		}
		if maps.Copy(w.Header(), recorder.Header()); habits.NoDigest {
			w.Header().Del("Docker-Content-Digest")
		}
		w.WriteHeader(recorder.Code)
		_, _ = recorder.Body.WriteTo(w)
	}
}

// grant returns a token, which opens nothing that is private.
func (h *imageHost) grant(service, scope string) string {
	if service != h.name || slices.ContainsFunc(h.images, func(i *Image) bool {
		_, path := ecosystem.ParseImage(i.Name).Location()
		return i.Private && scope == "repository:"+path+":pull"
	}) {
		return "nothing"
	}
	return scope
}

// pull keeps the quota as Docker Hub does: a HEAD tells what is left, and only a GET spends it.
func (s *Services) pull(header http.Header, spend bool) (allowed bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	left := s.world.ImageHabits.Pulls
	if left == nil {
		return true
	}
	if allowed = !spend || *left > 0; allowed && spend {
		*left--
	}
	header.Set("Ratelimit-Remaining", fmt.Sprint(*left, ";w=21600"))
	return allowed
}
