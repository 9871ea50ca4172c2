package ecosystem

import (
	"cmp"
	"net/url"
	"regexp"
	"strings"
)

// OCI is the kind of container images. It is no [Ecosystem]: an image may be on any host, its version is
// a digest that has no order, and neither OSV nor deps.dev knows it.
const OCI = "oci"

// LatestTag is the tag that a reference without one means.
const LatestTag = "latest"

const hubHost = "registry-1.docker.io"

// Image is a reference to a container image. Key is equal for all spellings, tags and digests of it.
type Image struct{ Key, Name, Tag, Digest string }

var (
	imageReference = regexp.MustCompile(`^((?:[\w.-]+(?::\d+)?/)?\w[\w./-]*)(?::(\w[\w.-]{0,127}))?(?:@(sha256:[0-9a-f]{64}))?$`)
	imagePath      = regexp.MustCompile(`^[a-z0-9]+(?:(?:[._-]+|/)[a-z0-9]+)*$`)
)

// ParseImage reads a reference. It returns the zero Image for what is none.
func ParseImage(reference string) Image {
	m := imageReference.FindStringSubmatch(reference)
	if m == nil {
		return Image{}
	}
	key := strings.ToLower(m[1])
	for _, implied := range []string{hubHost + "/", "index.docker.io/", "docker.io/", "library/"} {
		key = strings.TrimPrefix(key, implied)
	}
	return Image{OCI + ":" + key, m[1], m[2], m[3]}
}

// ListedImage reads a listing's reference. Early listings give the tag as the package's version. It
// returns the zero Image for what no registry could hold.
func ListedImage(reference, version string) Image {
	image := ParseImage(reference)
	if image.Tag == "" && image.Digest == "" {
		if tagged := ParseImage(reference + ":" + version); tagged.Key == image.Key {
			image = tagged
		}
	}
	if _, path := image.Location(); len(image.Name) > maxName || !imagePath.MatchString(path) {
		return Image{}
	}
	return image
}

// Location returns the host of the image's registry and its path there. Both follow from the key, so
// that no spelling can lend one image's facts to another.
func (i Image) Location() (host, path string) {
	name := strings.TrimPrefix(i.Key, OCI+":")
	switch first, rest, nested := strings.Cut(name, "/"); {
	case !nested:
		return hubHost, "library/" + name
	case strings.ContainsAny(first, ".:"), first == "localhost":
		return first, rest
	}
	return hubHost, name
}

// Reference is what a client asks the registry for. A digest overrules a tag.
func (i Image) Reference() string { return cmp.Or(i.Digest, i.Tag, LatestTag) }

// IsOn reports whether a listing's base URL, if it has one, agrees with the host that the reference means.
func (i Image) IsOn(baseURL string) bool {
	host, _ := i.Location()
	u, err := url.Parse(baseURL)
	if err != nil {
		return false
	}
	named, _ := ParseImage(u.Host + "/x/x").Location()
	return baseURL == "" || u.Host != "" && named == host
}
