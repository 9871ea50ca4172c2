package crawler

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/mcpassay/mcpassay/crawler/internal/reviews"
	"github.com/mcpassay/mcpassay/evidence"
)

func reviewsFile(store evidence.Store) string { return filepath.Join(store.Dir, "reviews.toml") }

// Review warns of what the operator's decisions would do at the next crawl, and of those that are waiting for one.
// It writes nothing and asks no service.
func Review(store evidence.Store, now time.Time, warn func(error)) {
	if _, err := os.Stat(reviewsFile(store)); err != nil {
		return
	}
	decided, err := reviews.Load(reviewsFile(store), now)
	if err != nil {
		warn(fmt.Errorf("%w; no crawl will run until that is corrected", err))
		return
	}
	preview, _ := decided.Preview(store, now) // records that cannot be listed are the caller's to report
	if len(preview.Waiting) > 0 {
		warn(fmt.Errorf("reviews.toml: a change takes effect only after \"mcpassay crawl\". Servers that wait for one: %d, such as %s",
			len(preview.Waiting), preview.Waiting[0]))
	}
	for _, warning := range preview.Warnings {
		warn(warning)
	}
}
