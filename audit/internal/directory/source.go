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
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/mcpassay/mcpassay/internal/files/textfile"
	"github.com/mcpassay/mcpassay/internal/subject/launch"
	"github.com/mcpassay/mcpassay/internal/web"
)

const (
	apiFolder    = "api/v1"
	subjectsFile = "subjects.json"
	indexFile    = "index.json"
	toolsFile    = "tools.json"
)

// ErrUnavailable is a site that did not answer, or failed to.
var ErrUnavailable = errors.New("cannot download the evidence")

// ErrKept is wrapped by the warning that a kept copy stands in for such a site.
var ErrKept = errors.New("using the copy")

// missingError is a file that the site does not have.
type missingError struct{ error }

func (e missingError) Unwrap() error { return e.error }

// Source says where a site is.
type Source struct {
	// Place is its URL, its folder, or its subjects or index file.
	Place string
	// Cache is the folder in which downloads are kept, or empty.
	Cache string
	Warn  func(error)
}

func (s Source) url() (*url.URL, bool) {
	u, err := url.Parse(s.Place)
	return u, err == nil && (u.Scheme == "https" || u.Scheme == "http") && u.Hostname() != ""
}

// front returns the address of the front page without what may be secret, when the source shows it.
func (s Source) front() string {
	u, ok := s.url()
	if !ok {
		return ""
	}
	if strings.HasSuffix(u.Path, ".json") {
		if u.Path, ok = strings.CutSuffix(path.Dir(u.Path), apiFolder); !ok {
			return ""
		}
	}
	return u.Scheme + "://" + u.Host + u.EscapedPath()
}

// beside returns the source of the tools, which lie beside a file that was named by itself.
func (s Source) beside() Source {
	if u, ok := s.url(); ok && strings.HasSuffix(u.Path, ".json") {
		s.Place = u.JoinPath("..", toolsFile).String()
	} else if info, err := os.Stat(s.Place); err == nil && !info.IsDir() {
		s.Place = filepath.Join(filepath.Dir(s.Place), toolsFile)
	}
	return s
}

func (s Source) open(ctx context.Context, file string) (*document, error) {
	if strings.Contains(s.Place, "://") {
		return s.download(ctx, file)
	}
	place := s.Place
	if info, err := os.Stat(place); err == nil && info.IsDir() {
		place = filepath.Join(place, filepath.FromSlash(apiFolder), file)
	}
	d, err := onDisk(place)
	if errors.Is(err, fs.ErrNotExist) && file != toolsFile {
		return nil, missingError{fmt.Errorf("%w; the evidence is a built site's folder, its URL, or its subjects or index file", err)}
	}
	return d, err
}

// errNoJSON is a page in place of a file: some hosts answer every missing path with one, and so do networks that want a sign-in.
var errNoJSON = errors.New("not a site's index or subjects: the reply is not JSON")

// download revalidates the kept copy of a file, and falls back on it when the site cannot be reached.
func (s Source) download(ctx context.Context, file string) (*document, error) {
	u, ok := s.url()
	if !ok {
		return nil, errors.New("the evidence's URL is not a valid http or https address")
	}
	whole := !strings.HasSuffix(u.Path, ".json")
	if whole {
		u = u.JoinPath(apiFolder, file)
	}
	name := launch.URL(u.String()).Name
	kept := s.copyOf(u, name)
	reply, err := s.get(ctx, u, kept)
	switch {
	case err == nil:
		kept.replace(reply, s.Warn)
		return inMemory(name, reply.Body), nil
	case kept.document == nil:
	case web.IsStatus(err, http.StatusNotModified):
		kept.confirm()
		return kept.document, nil
	case web.IsStatus(err, http.StatusNotFound), errors.Is(err, web.ErrTooLarge), ctx.Err() != nil:
		kept.close()
	default:
		s.Warn(fmt.Errorf("%s: %w; %w of %s, which lacks whatever was found since", name, err, ErrKept, kept.at.UTC().Format(time.DateTime+" UTC")))
		return kept.document, nil
	}
	switch {
	case errors.Is(err, errNoJSON):
		return nil, missingError{fmt.Errorf("%s: %w", name, err)}
	case web.IsStatus(err, http.StatusNotFound):
		return nil, missingError{fmt.Errorf("%s: %w; give the address of the site's front page", name, err)}
	case errors.Is(err, web.ErrTooLarge):
		return nil, fmt.Errorf("%s: larger than the limit of %d MiB", name, maxBytes>>20)
	}
	err = fmt.Errorf("%w: %s: %w", ErrUnavailable, name, err)
	// 403 is a bucket's answer for a file that it lacks. An older site has only its index kept.
	if web.IsStatus(err, http.StatusForbidden) || whole && file == subjectsFile && s.has(u.JoinPath("..", indexFile)) {
		return nil, missingError{err}
	}
	return nil, err
}

func (s Source) get(ctx context.Context, u *url.URL, kept *keptCopy) (web.Reply, error) {
	layer := web.New(web.Options{})
	defer layer.Close()
	if kept.document != nil {
		ctx = web.Tentative(ctx) // with a copy at hand, nobody waits for retries
	}
	reply, err := layer.Client(web.Service{Trusted: []string{s.Place}, MaxBytes: maxBytes, Hasty: kept.document != nil}).Get(ctx, u.String(), kept.conditions())
	// A url.Error quotes the whole address.
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	if err != nil {
		return reply, err
	}
	if reply.Body, err = textfile.Normalize("the reply", reply.Body); err != nil || !bytes.HasPrefix(bytes.TrimSpace(reply.Body), []byte("{")) || !json.Valid(reply.Body) {
		err = errNoJSON
	}
	return reply, err
}
