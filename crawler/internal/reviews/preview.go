package reviews

import (
	"encoding/json"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/mcpassay/mcpassay/crawler/internal/parallel"
	"github.com/mcpassay/mcpassay/evidence"
)

// Preview is what a crawl would make of the decisions.
type Preview struct {
	// Warnings are those that it would give.
	Warnings []error
	// Waiting are the servers whose records it would give other decisions.
	Waiting []string
}

// Preview holds the decisions against the stored records, and writes nothing. It passes over a record that it cannot read.
func (r *Reviews) Preview(store evidence.Store, now time.Time) (Preview, error) {
	slugs, err := store.Slugs()
	if len(slugs) == 0 {
		return Preview{}, err
	}
	heads := make([]*head, len(slugs))
	parallel.Each(len(slugs), 2*runtime.GOMAXPROCS(0), func(i int) { heads[i] = readHead(store.Path(slugs[i])) })
	heads = slices.DeleteFunc(heads, func(h *head) bool { return h == nil })
	for _, h := range heads {
		r.Meet(h.name, &h.listing, h.signIns...)
		if len(r.byServer[strings.ToLower(h.name)]) == 0 {
			continue
		}
		if record, err := store.Read(evidence.Slug(h.name)); err == nil {
			r.Follow(record)
		}
	}
	p := Preview{Warnings: r.Strangers(AmongRecords)}
	for _, h := range heads {
		decisions := r.For(h.name, &h.listing)
		if r.differ(decisions, h.decisions, now) {
			p.Waiting = append(p.Waiting, h.name)
		}
		if len(decisions) == 0 {
			continue
		}
		if record, err := store.Read(evidence.Slug(h.name)); err == nil {
			if err := Cost(record, decisions, now); err != nil {
				p.Warnings = append(p.Warnings, err)
			}
		}
	}
	return p, nil
}

// AmongRecords is for [Reviews.Strangers] when the listings were not all read.
const AmongRecords = " among the records"

// differ allows a record decisions that its stored listing does not explain, since a newer one that is pending may.
func (r *Reviews) differ(wanted, stored []evidence.Decision, now time.Time) bool {
	return slices.ContainsFunc(wanted, func(d evidence.Decision) bool { return !slices.Contains(stored, d) }) ||
		slices.ContainsFunc(stored, func(d evidence.Decision) bool {
			if slices.Contains(wanted, d) || !d.Expires.IsZero() && now.After(d.Expires) {
				return false
			}
			own := d.Subject == "" && d.Endpoint == ""
			d.Subject = ""
			return own || !slices.Contains(r.all, d)
		})
}

// head is what a record holds before its subjects and results, which take the longest to read.
type head struct {
	name      string
	listing   evidence.Listing
	decisions []evidence.Decision
	signIns   []evidence.SignIn
}

func readHead(path string) *head {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	var h head
	fields := map[json.Token]any{"name": &h.name, "listing": &h.listing, "decisions": &h.decisions, "sign_ins": &h.signIns}
	decoder := json.NewDecoder(file)
	for _, err = decoder.Token(); err == nil && decoder.More(); {
		var key json.Token
		if key, err = decoder.Token(); err != nil || h.name != "" && (key == "subjects" || key == "results") {
			break
		}
		into, wanted := fields[key]
		if !wanted {
			into = new(json.RawMessage)
		}
		err = decoder.Decode(into)
	}
	if err != nil || h.name == "" {
		return nil
	}
	h.listing.Setups, h.listing.Description = nil, ""
	return &h
}
