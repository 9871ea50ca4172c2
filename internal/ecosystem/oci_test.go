package ecosystem

import (
	"net/url"
	"strings"
	"testing"
)

func TestAnImagesLocation(t *testing.T) {
	for reference, want := range map[string]string{
		"notes":                         hubHost + " library/notes latest",
		hubHost + "/library/notes:1":    hubHost + " library/notes 1",
		"Acme/Notes:V1":                 hubHost + " acme/notes V1",
		"oci.example:5000/a/b/notes:1":  "oci.example:5000 a/b/notes 1",
		"library/oci.example/notes:1.0": "oci.example notes 1.0",
	} {
		image := ListedImage(reference, "")
		if host, path := image.Location(); host+" "+path+" "+image.Reference() != want || Key(OCI, reference) != image.Key {
			t.Errorf("%s: got %s %s %+v", reference, host, path, image)
		}
	}
}

func FuzzListedImage(f *testing.F) {
	f.Add("oci.example/a/../b", "1")
	f.Add("oci.example:443/a", "1@sha256:"+strings.Repeat("0", 64))
	f.Add("acme/notes:sha256:00", "")
	f.Fuzz(func(t *testing.T, reference, version string) {
		image := ListedImage(reference, version)
		if image.Key == "" {
			return
		}
		host, path := image.Location()
		tail := "/v2/" + path + "/manifests/" + image.Reference()
		u, err := url.Parse("https://" + host + tail)
		if err != nil || u.Host != host || u.JoinPath().Path != tail || image.Key != ParseImage(reference).Key {
			t.Errorf("%q %q gave %+v at %v, %v", reference, version, image, u, err)
		}
	})
}
