//go:build e2e

package e2e

import (
	"crypto/md5"
	"encoding/xml"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mcpassay/mcpassay/e2e/internal/actiontest"
)

// bucket is as much of S3 as a first upload needs. Like Cloudflare R2, it gives each upload a version
// that cannot be asked for.
type bucket struct {
	mu      sync.Mutex
	objects map[string]object
	refused int
}

type object struct {
	Key, ETag, LastModified string
	Size                    int64
	cacheControl            string
}

func (b *bucket) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	b.mu.Lock()
	defer b.mu.Unlock()
	key := strings.TrimPrefix(strings.TrimPrefix(r.URL.Path, "/checks"), "/")
	switch {
	case r.URL.Query().Has("versionId"):
		b.refused++
		w.WriteHeader(http.StatusNotImplemented)
	case r.Method == http.MethodPut:
		sum := md5.New()
		size, _ := io.Copy(sum, r.Body)
		b.objects[key] = object{key, fmt.Sprintf(`"%x"`, sum.Sum(nil)), time.Now().UTC().Format(time.RFC3339), size, r.Header.Get("Cache-Control")}
		w.Header().Set("ETag", b.objects[key].ETag)
		w.Header().Set("X-Amz-Version-Id", "1")
	case key == "":
		type ListBucketResult struct{ Contents []object }
		_ = xml.NewEncoder(w).Encode(ListBucketResult{slices.Collect(maps.Values(b.objects))})
	default:
		w.WriteHeader(http.StatusNotFound)
	}
}

func TestWorkflowPublishesToABucket(t *testing.T) {
	b := &bucket{objects: map[string]object{}}
	server := httptest.NewServer(b)
	defer server.Close()
	d := newDirectory(t, actiontest.Context{
		"vars.MCPASSAY_DESTINATION": ":s3:checks", "vars.S3_ENDPOINT": server.URL, "vars.S3_PROVIDER": "Cloudflare",
		"secrets.S3_ACCESS_KEY_ID": "fictional", "secrets.S3_SECRET_ACCESS_KEY": "fictional",
	}, `base_url = "https://checks.example/"`)
	d.day(nil)

	b.mu.Lock()
	defer b.mu.Unlock()
	if b.refused > 0 {
		t.Errorf("the bucket answered 501 to %d requests", b.refused)
	}
	d.contains(b.objects["servers/"+serverName(0)+"/badge.svg"].cacheControl, "max-age=300")
}
