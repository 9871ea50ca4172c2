package config

import (
	"errors"
	"math"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/files/textfile"
	"github.com/mcpassay/mcpassay/internal/output/safetext"
	"github.com/mcpassay/mcpassay/internal/wording"
)

// validator gathers every fault of a file, so that one attempt shows them all.
type validator struct {
	file   *textfile.TOML
	faults []error
}

func (v *validator) require(ok bool, key, format string, args ...any) {
	if !ok {
		v.faults = append(v.faults, v.file.Errorf(key, 0, format, args...))
	}
}

// address never quotes the value, which may hold a password.
func (v *validator) address(key string, value *string) {
	*value = strings.TrimSpace(*value)
	v.require(safetext.WebURL(*value) != "", key, "must be an http or https address with no user name or password")
}

func (v *validator) base(key string, value *string) {
	v.address(key, value)
	v.require(!strings.ContainsAny(*value, "?#"), key, "must have no query or fragment")
	*value = strings.TrimRight(*value, "/")
}

// tidy checks the values and puts them in their one standard form.
func (c *Config) tidy(file *textfile.TOML) error {
	v := &validator{file: file}
	c.Site.tidy(v)

	for i := range c.Listings.Registries {
		v.base("listings.registries", &c.Listings.Registries[i])
	}
	v.base("listings.official", &c.Listings.Official)
	for i := range c.Listings.Pages {
		v.address("listings.pages", &c.Listings.Pages[i])
	}
	for i, path := range c.Listings.Files {
		v.require(path != "", "listings.files", "a file name is empty")
		c.Listings.Files[i] = c.resolve(path)
	}

	for i, spec := range c.Listings.Packages {
		kind, name, _ := strings.Cut(spec, ":")
		kind, name = strings.ToLower(strings.TrimSpace(kind)), strings.TrimSpace(name)
		v.require(ecosystem.Valid(kind, name), "listings.packages", "%q is not like npm:NAME or pypi:NAME, with no version", spec)
		c.Listings.Packages[i] = kind + ":" + name
	}

	up := &c.Upstream
	v.base("upstream.github", &up.GitHub)
	v.base("upstream.npm", &up.NPM)
	v.base("upstream.pypi", &up.PyPI)
	v.base("upstream.nuget", &up.NuGet)
	v.base("upstream.crates", &up.Crates)
	v.base("upstream.depsdev", &up.DepsDev)
	v.base("upstream.osv", &up.OSV)
	v.base("upstream.scorecard", &up.Scorecard)
	v.require(up.RequestsPerSecond >= 0 && !math.IsInf(up.RequestsPerSecond, 0), "upstream.requests_per_second", "must be 0 or a positive number")
	up.SigstoreRoot = c.resolve(up.SigstoreRoot)
	return errors.Join(v.faults...)
}

func (s *Site) tidy(v *validator) {
	v.require(strings.TrimSpace(s.Title) != "", "site.title", "must not be empty")
	v.base("site.base_url", &s.BaseURL)
	s.BaseURL += "/"
	if s.Repository != "" {
		v.base("site.repository", &s.Repository)
	}
	if strings.Contains(s.Contact, "@") && !strings.Contains(s.Contact, ":") {
		s.Contact = "mailto:" + s.Contact
	}
	contact, err := url.Parse(s.Contact)
	v.require(s.Contact == "" || safetext.WebURL(s.Contact) != "" || err == nil && contact.Scheme == "mailto" && contact.Opaque != "",
		"site.contact", "must be a mailto:, http or https address")

	v.require(len(s.Languages) > 0, "site.languages", "must name at least one of %s", strings.Join(wording.Languages, ", "))
	for i, language := range s.Languages {
		s.Languages[i] = strings.ToLower(strings.TrimSpace(language))
		v.require(slices.Contains(wording.Languages, s.Languages[i]), "site.languages", "%q is not one of %s", language, strings.Join(wording.Languages, ", "))
		v.require(!slices.Contains(s.Languages[:i], s.Languages[i]), "site.languages", "%q is named twice", language)
	}
	v.require(s.ResponseHours > 0, "site.response_hours", "must be 1 or more")
	v.require(s.MaxServers >= 0, "site.max_servers", "must be 0 (no limit) or more")
	s.Host = strings.ToLower(s.Host)
	v.require(slices.Contains(Hosts, s.Host), "site.host", "%q is not one of %s", s.Host, strings.Join(Hosts, ", "))
}

func (c *Config) resolve(path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(c.Dir, filepath.FromSlash(path))
}
