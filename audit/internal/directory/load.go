// Package directory loads a site's evidence.
package directory

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/files/textfile"
	"github.com/mcpassay/mcpassay/internal/subject"
	"github.com/mcpassay/mcpassay/internal/subject/launch"
	"github.com/mcpassay/mcpassay/internal/web"
)

const (
	subjectsPath = "api/v1/subjects.json"
	indexPath    = "api/v1/index.json"
	maxBytes     = 128 << 20
)

// ErrUnavailable is a site that did not answer, or failed to.
var ErrUnavailable = errors.New("cannot download the evidence")

// missingError is a file that the site does not have.
type missingError struct{ error }

func (e missingError) Unwrap() error { return e.error }

// Load reads the subjects of a site, given as its URL, its folder or the file itself. An older site has
// only an index, from which they are worked out. For a URL it asks for nothing else.
func Load(ctx context.Context, source string, now time.Time) (*subject.Directory, error) {
	read := readFile
	if strings.Contains(source, "://") {
		read = func(source, path string) (string, []byte, error) { return download(ctx, source, path) }
	}
	name, data, err := read(source, subjectsPath)
	// Some hosts answer every missing path with a page.
	if errors.As(err, &missingError{}) || err == nil && !bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) {
		name, data, err = read(source, indexPath)
	}
	if err != nil {
		return nil, err
	}
	var file struct {
		evidence.Index
		Subjects []evidence.Subject
	}
	switch err := json.Unmarshal(data, &file); {
	case err != nil:
		return nil, fmt.Errorf("not a site's index or subjects: %w", textfile.JSONError(name, data, err))
	case file.Format == 0 || file.Servers == nil && file.Subjects == nil:
		return nil, fmt.Errorf(`%s: not a site's index or subjects: it needs "format", and "servers" or "subjects"`, name)
	case file.Format != evidence.Format:
		return nil, fmt.Errorf("%s: it has format %d, and this mcpassay reads format %d", name, file.Format, evidence.Format)
	case file.Subjects == nil:
		file.Subjects = subject.FromIndex(file.Index, now).Subjects
	}
	return subject.New(evidence.Subjects{GeneratedAt: file.GeneratedAt, Subjects: file.Subjects}, now), nil
}

func readFile(path, within string) (name string, data []byte, err error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, filepath.FromSlash(within))
	}
	if data, err = textfile.Read(path, maxBytes); err != nil {
		if err = fmt.Errorf("%w; the evidence is a built site's folder, its URL, or its subjects or index file", err); errors.Is(err, fs.ErrNotExist) {
			err = missingError{err}
		}
		return "", nil, err
	}
	return path, data, nil
}

func download(ctx context.Context, source, within string) (name string, data []byte, err error) {
	u, err := url.Parse(source)
	if err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Hostname() == "" {
		return "", nil, errors.New("the evidence's URL is not a valid http or https address")
	}
	if !strings.HasSuffix(u.Path, ".json") {
		u = u.JoinPath(within)
	}
	name = launch.URL(u.String()).Name
	layer := web.New(web.Options{})
	defer layer.Close()
	reply, err := layer.Client(web.Service{Trusted: []string{source}, MaxBytes: maxBytes}).Get(ctx, u.String(), nil)
	// A url.Error quotes the whole address.
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	switch {
	case web.IsStatus(err, http.StatusNotFound):
		return "", nil, missingError{fmt.Errorf("%s: %w; give the address of the site's front page", name, err)}
	case web.IsStatus(err, http.StatusForbidden): // a bucket's answer for a file that it lacks
		return "", nil, missingError{fmt.Errorf("%w: %s: %w", ErrUnavailable, name, err)}
	case errors.Is(err, web.ErrTooLarge):
		return "", nil, fmt.Errorf("%s: larger than the limit of %d MiB", name, maxBytes>>20)
	case err != nil:
		return "", nil, fmt.Errorf("%w: %s: %w", ErrUnavailable, name, err)
	}
	data, err = textfile.Normalize(name, reply.Body)
	return name, data, err
}
