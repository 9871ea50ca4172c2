package policy

import (
	"errors"
	"slices"
	"strings"
	"time"
)

// Waiver accepts one server for a time, although it fails the policy.
type Waiver struct {
	// Server is a listing's name, a package as KIND:NAME, git:URL, an endpoint's URL or local:NAME.
	Server string `toml:"server"`
	// Version and Flags, when set, narrow the waiver.
	Version string   `toml:"version"`
	Flags   []string `toml:"flags"`
	Reason  string   `toml:"reason"`
	Expires Day      `toml:"expires"`

	// Target is what Server and Version name.
	Target Target `toml:"-"`
}

// Day is the last day, in UTC, on which a waiver holds.
type Day struct{ start time.Time }

// UnmarshalTOML takes a date with or without quotes.
func (d *Day) UnmarshalTOML(value any) error {
	text, _ := value.(string)
	if t, ok := value.(time.Time); ok && t.Year() > 0 {
		text = t.Format(time.DateOnly)
	}
	var err error
	if d.start, err = time.Parse(time.DateOnly, strings.TrimSpace(text)); err != nil {
		return errors.New("must be a date such as 2027-03-31")
	}
	return nil
}

func (d Day) String() string { return d.start.Format(time.DateOnly) }

// Expired reports whether the waiver's last day is over.
func (w *Waiver) Expired(now time.Time) bool { return !now.Before(w.Expires.start.AddDate(0, 0, 1)) }

// Covers reports whether the waiver is for a flag. None lifts a denial.
func (w *Waiver) Covers(code string) bool {
	return code != Denied && (w.Flags == nil || slices.Contains(w.Flags, code))
}

func (w *Waiver) prepare() error {
	w.Reason = strings.TrimSpace(w.Reason)
	var ok bool
	switch w.Target, ok = parseTarget(w.Server, w.Version); {
	case !ok:
		return errors.New("server must be " + targetForms + "; a version has its own key")
	case w.Reason == "":
		return errors.New("a waiver needs a reason")
	case w.Expires.start.IsZero():
		return errors.New("a waiver needs a last day, such as expires = 2027-03-31")
	}
	return normalizeFlags(w.Flags)
}
