// Package demo crawls a fictional world over several simulated weeks, through the real clients.
package demo

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/mcpassay/mcpassay/crawler"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/config"
	"github.com/mcpassay/mcpassay/internal/runlog"
	"github.com/mcpassay/mcpassay/internal/sim"
)

// weeks is how many crawls there are. The last one is now.
const weeks = 6

// story is a world with the things that will happen in it.
type story struct {
	sim.World
	start  time.Time
	events [weeks][]func(now time.Time)
	// reviews is the operator's reviews.toml.
	reviews string
	// packages are listed by themselves.
	packages []string
	store    evidence.Store
}

// in makes something happen just before the crawl of a week, counted from 0.
func (s *story) in(week int, event func(now time.Time)) {
	s.events[week] = append(s.events[week], event)
}

// Crawl fills an empty store, and returns the configuration to build with and the last crawl's summary.
func Crawl(ctx context.Context, store evidence.Store, now time.Time, warn func(error), progress func(done, total int)) (config.Config, runlog.Summary, error) {
	s := &story{start: now.AddDate(0, 0, -7*(weeks-1)), store: store}
	s.tell()
	services, err := sim.Start(&s.World)
	if err != nil {
		return config.Config{}, runlog.Summary{}, err
	}
	defer services.Close()
	options := crawler.Options{Config: services.Config(), Network: services.Network(), Token: "fictional", Warn: warn, Progress: func(int, int) {}}

	options.Config.Listings.Packages, options.Config.Listings.Files = s.packages, []string{filepath.Join(store.Dir, "listings.toml")}
	for name, text := range ownFiles {
		if err := os.WriteFile(filepath.Join(store.Dir, name), []byte(text), 0o600); err != nil {
			return config.Config{}, runlog.Summary{}, err
		}
	}

	var summary runlog.Summary
	for week := range weeks {
		options.Now = s.start.AddDate(0, 0, 7*week)
		services.Update(func(*sim.World) {
			for _, event := range s.events[week] {
				event(options.Now)
			}
		})
		if err = os.WriteFile(filepath.Join(store.Dir, "reviews.toml"), []byte(s.reviews), 0o600); err == nil {
			summary, err = crawler.Crawl(ctx, options, store, crawler.Scope{})
		}
		if err != nil {
			return config.Config{}, summary, fmt.Errorf("demo, week %d: %w", week+1, err)
		}
		progress(week+1, weeks)
	}
	cfg := options.Config
	cfg.Dir = store.Dir // holds no content/ or layouts/, so the site is the built-in one
	cfg.Site.Title, cfg.Site.BaseURL, cfg.Site.Contact = "mcpassay demo", "http://127.0.0.1:8080/", "mailto:reports@example.com"
	return cfg, summary, nil
}

// finding returns the id of a server's first finding, as an operator would copy it from the page.
func (s *story) finding(name string) string {
	record, err := s.store.Read(evidence.Slug(name))
	if err != nil || record.Latest() == nil {
		return ""
	}
	for _, check := range record.Latest().Checks {
		if id := check.Evidence[0].Finding; id != "" {
			return id
		}
	}
	return ""
}
