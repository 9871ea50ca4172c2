// Package publish decides whether a built site may replace the published one, and uploads it.
package publish

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/config"
	"github.com/mcpassay/mcpassay/internal/files/atomicfile"
	"github.com/mcpassay/mcpassay/internal/files/textfile"
)

// BaselineFile is the data folder's copy of the index that was last published.
const BaselineFile = "published.json"

const maxIndexBytes = 256 << 20

// ErrRefused marks a site that must not be published.
var ErrRefused = errors.New("not published; the earlier site stays up")

// Site is a built site, with the data folder that remembers what was published before it.
type Site struct{ Dir, Data string }

// Report compares a site with the last one published.
type Report struct {
	Size
	// Since is when that one was built, and zero when this is the first.
	Since           time.Time
	Marks, Listings Loss
}

// Check refuses a site that has no real address, does not fit its host or, unless allowLoss is set, has
// lost marks or listings in the mass. It changes nothing.
func (s Site) Check(cfg config.Site, allowLoss bool) (Report, error) {
	var r Report
	after, _, err := s.index()
	if err != nil {
		return r, err
	}
	before, _, err := readIndex(filepath.Join(s.Data, BaselineFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !allowLoss {
		return r, fmt.Errorf("%w\nWith nothing to compare against, only --allow-loss publishes", err)
	}
	if r.Size, err = measure(os.DirFS(s.Dir)); err != nil {
		return r, fmt.Errorf("%s: %w", s.Dir, err)
	}
	r.Since, r.Marks, r.Listings = before.GeneratedAt, loss(before, after, isMarked), loss(before, after, isListed)

	faults := []error{r.fit(cfg.Host)}
	if cfg.BaseURL == config.Default().Site.BaseURL {
		faults = append(faults, errors.New("site.base_url is not set, so the site's links would lead elsewhere; set it and build again"))
	}
	if !allowLoss {
		faults = append(faults, r.massLoss())
	}
	if err := errors.Join(faults...); err != nil {
		return r, fmt.Errorf("%w:\n%w", ErrRefused, err)
	}
	return r, nil
}

// MarkPublished makes the site the one that later sites are compared with. Call it only once the site is live.
func (s Site) MarkPublished() error {
	_, text, err := s.index()
	if err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(s.Data, BaselineFile), text)
}

func (s Site) index() (evidence.Index, []byte, error) {
	index, text, err := readIndex(filepath.Join(s.Dir, "api", "v1", "index.json"))
	if err != nil {
		err = fmt.Errorf("%s is not a built site: %w", s.Dir, err)
	}
	return index, text, err
}

func readIndex(path string) (evidence.Index, []byte, error) {
	text, err := textfile.Read(path, maxIndexBytes)
	if err != nil {
		return evidence.Index{}, nil, err
	}
	var index evidence.Index
	if err := json.Unmarshal(text, &index); err != nil {
		return evidence.Index{}, nil, textfile.JSONError(path, text, err)
	}
	if index.Format != evidence.Format || index.Servers == nil {
		return evidence.Index{}, nil, fmt.Errorf("%s: not an index of format %d", path, evidence.Format)
	}
	return index, text, nil
}
