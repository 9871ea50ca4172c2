package policy

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/mcpassay/mcpassay/internal/subject/launch"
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

	// Identity is what Server and Version name. It is empty for a listing's name.
	Identity launch.Identity `toml:"-"`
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

// Covers reports whether the waiver is for a flag.
func (w *Waiver) Covers(code string) bool { return w.Flags == nil || slices.Contains(w.Flags, code) }

// Names reports whether the waiver is for a server, which belongs to the given listing or to none.
// typed is its name in the config, which is all that a local server has.
func (w *Waiver) Names(id launch.Identity, listing, typed string) bool {
	want := w.Identity
	switch {
	case w.Version != "" && w.Version != id.Version:
		return false
	case want.Kind == "":
		return strings.EqualFold(w.Server, listing)
	case want.Kind == launch.Local:
		return want.Name == typed && (id.Kind == launch.Local || id.WasLocal)
	case want.Kind != id.Kind:
		return false
	case id.Kind == launch.Remote:
		// An address with a token is written as the audit shows it.
		return want.Key == id.Key || strings.TrimRight(w.Server, "/") == strings.TrimRight(id.Name, "/")
	}
	// By name too, since a package from another registry has no key.
	return want.Key == id.Key || want.Name == id.Name
}

var listingName = regexp.MustCompile(`^[^@:\s]+/[^:]+$`)

func (w *Waiver) prepare() error {
	w.Server, w.Version, w.Reason = strings.TrimSpace(w.Server), strings.TrimSpace(w.Version), strings.TrimSpace(w.Reason)
	var ok bool
	switch kind, name, _ := strings.Cut(w.Server, ":"); strings.ToLower(kind) {
	case launch.OCI:
		w.Identity, ok = launch.Image(name)
		ok = ok && w.Identity.Version == ""
	case launch.Git:
		w.Identity, ok = launch.Repository(name, "", "")
	case launch.Local:
		w.Identity, ok = launch.Identity{Kind: launch.Local, Name: name}, name != ""
	case "http", "https", "ws", "wss":
		w.Identity = launch.URL(w.Server)
		ok = w.Identity.Key != "" && w.Identity.Address.Host != launch.Mask && !strings.ContainsAny(w.Server, "?#")
	default:
		w.Identity, ok = launch.Package(strings.ToLower(kind), name, w.Version)
		ok = ok || listingName.MatchString(w.Server)
	}
	switch {
	case !ok:
		return errors.New("server must be a listing's name, npm:NAME, pypi:NAME, nuget:ID, cargo:NAME, oci:IMAGE, git:URL, local:NAME or a URL without a query; a version has its own key")
	case w.Reason == "":
		return errors.New("a waiver needs a reason")
	case w.Expires.start.IsZero():
		return errors.New("a waiver needs a last day, such as expires = 2027-03-31")
	}
	return normalizeFlags(w.Flags)
}
