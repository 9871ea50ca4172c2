package directory

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/mcpassay/mcpassay/internal/files/atomicfile"
	"github.com/mcpassay/mcpassay/internal/web"
)

// keptCopy is a download in the cache. Its file has a line of validators and then the body, so that the two
// never part. The file's time is when the site last confirmed it.
type keptCopy struct {
	// document is nil when there is no usable copy, and path is empty when there is no cache.
	*document
	path string
	at   time.Time
	validators
}

type validators struct {
	ETag     string `json:"etag,omitempty"`
	Modified string `json:"modified,omitempty"`
	// Length tells a copy that was cut short.
	Length int64 `json:"length"`
}

const maxValidators = 1024

// path holds nothing of an address, which may have a key in it.
func (s Source) path(u *url.URL) string {
	if s.Cache == "" {
		return ""
	}
	return filepath.Join(s.Cache, fmt.Sprintf("%.16x", sha256.Sum256([]byte(u.String()))))
}

func (s Source) has(u *url.URL) bool {
	_, err := os.Stat(s.path(u))
	return err == nil
}

func (s Source) copyOf(u *url.URL, name string) *keptCopy {
	kept := &keptCopy{path: s.path(u)}
	info, err := os.Stat(kept.path)
	if err != nil {
		return kept
	}
	d, err := onDisk(kept.path)
	if err != nil {
		return kept
	}
	line, _, _ := bytes.Cut(d.part(0, maxValidators), []byte("\n"))
	if start := int64(len(line) + 1); json.Unmarshal(line, &kept.validators) == nil && kept.Length == d.Size()-start {
		kept.document, kept.at = &document{io.NewSectionReader(d, start, kept.Length), name, d.file}, info.ModTime()
	} else {
		d.close()
	}
	return kept
}

func (k *keptCopy) conditions() http.Header {
	switch {
	case k.document == nil:
	case k.ETag != "":
		return http.Header{"If-None-Match": {k.ETag}}
	case k.Modified != "":
		return http.Header{"If-Modified-Since": {k.Modified}}
	}
	return nil
}

func (k *keptCopy) confirm() {
	_ = os.Chtimes(k.path, time.Time{}, time.Now()) // it only dates a warning
}

func (k *keptCopy) replace(reply web.Reply, warn func(error)) {
	if k.document != nil {
		k.close()
	}
	if k.path == "" {
		return
	}
	v := validators{ETag: reply.Header.Get("ETag"), Modified: reply.Header.Get("Last-Modified"), Length: int64(len(reply.Body))}
	// A date has no fractions, so a file that changed in the second in which it was sent may change again unseen.
	if v.Modified == reply.Header.Get("Date") {
		v.Modified = ""
	}
	line, _ := json.Marshal(v) // strings always encode
	// A company's own directory is not for the machine's other users.
	err := os.MkdirAll(filepath.Dir(k.path), 0o700)
	if err == nil {
		err = atomicfile.Write(k.path, bytes.Join([][]byte{line, reply.Body}, []byte("\n")))
	}
	if err != nil {
		warn(fmt.Errorf("the evidence could not be kept for next time: %w", err))
	}
}
