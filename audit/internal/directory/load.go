package directory

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/mcpassay/mcpassay/audit/internal/launch"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/files/textfile"
	"github.com/mcpassay/mcpassay/internal/web"
)

const (
	indexPath = "api/v1/index.json"
	maxBytes  = 128 << 20
)

// ErrUnavailable is a site that did not answer, or failed to.
var ErrUnavailable = errors.New("cannot download the index")

// Load reads the index of a site, given as its URL, its folder or the index file itself.
// For a URL it asks for the index and nothing else.
func Load(ctx context.Context, source string) (evidence.Index, error) {
	read := readFile
	if strings.Contains(source, "://") {
		read = func(source string) (string, []byte, error) { return download(ctx, source) }
	}
	name, data, err := read(source)
	if err != nil {
		return evidence.Index{}, err
	}
	var index evidence.Index
	switch err := json.Unmarshal(data, &index); {
	case err != nil:
		return index, fmt.Errorf("not a site's index: %w", textfile.JSONError(name, data, err))
	case index.Format == 0 || index.Servers == nil:
		return index, fmt.Errorf(`%s: not a site's index: it needs "format" and "servers"`, name)
	case index.Format != evidence.Format:
		return index, fmt.Errorf("%s: the index has format %d, and this mcpassay reads format %d", name, index.Format, evidence.Format)
	}
	return index, nil
}

func readFile(path string) (name string, data []byte, err error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, filepath.FromSlash(indexPath))
	}
	if data, err = textfile.Read(path, maxBytes); err != nil {
		return "", nil, fmt.Errorf("%w; the evidence is a built site's folder, its index file or its URL", err)
	}
	return path, data, nil
}

func download(ctx context.Context, source string) (name string, data []byte, err error) {
	u, err := url.Parse(source)
	if err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Hostname() == "" {
		return "", nil, errors.New("the evidence's URL is not a valid http or https address")
	}
	if !strings.HasSuffix(u.Path, ".json") {
		u = u.JoinPath(indexPath)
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
		return "", nil, fmt.Errorf("%s: %w; give the address of the site's front page", name, err)
	case errors.Is(err, web.ErrTooLarge):
		return "", nil, fmt.Errorf("%s: larger than the limit of %d MiB", name, maxBytes>>20)
	case err != nil:
		return "", nil, fmt.Errorf("%w: %s: %w", ErrUnavailable, name, err)
	}
	data, err = textfile.Normalize(name, reply.Body)
	return name, data, err
}
