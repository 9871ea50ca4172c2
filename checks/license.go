package checks

import (
	"net/url"
	"path"
	"regexp"
	"strings"
	"time"

	"github.com/mcpassay/mcpassay/checks/internal/spdx"
	"github.com/mcpassay/mcpassay/internal/facts"
)

var (
	textExtension = regexp.MustCompile(`(?i)\.(txt|md|rst)$`)
	// commonsClause is a rider that forbids selling. It leaves the licence's text alone, so GitHub does not see it.
	commonsClause = regexp.MustCompile(`(?i)commons?[-_. ]?clause`)
)

func license(s *facts.Server, _ time.Time) []observation {
	return withRepository(s, func(repo *facts.GitHubRepo, url string) []observation {
		var files []string
		if s.Repository.LicenseFiles.Value != nil {
			files = *s.Repository.LicenseFiles.Value
		}
		return append(findLicense(s, repo, url, files), riders(s, url, files)...)
	})
}

func findLicense(s *facts.Server, repo *facts.GitHubRepo, url string, files []string) []observation {
	if o, known := judgeLicense(repo.License, url); known {
		return o.alone()
	}
	if outage := s.Repository.LicenseFiles.Outage; outage != nil {
		return unavailable(outage).alone()
	}
	// A folder of licences also holds those of documents and artwork, so one approved file is enough.
	var unapproved []observation
	for _, file := range files {
		o, known := judgeLicense(textExtension.ReplaceAllString(path.Base(file), ""), fileURL(url, file))
		if known && o.rank == passed {
			return o.alone()
		} else if known {
			unapproved = append(unapproved, o)
		}
	}
	declared, unidentified := packageLicenses(s)
	switch {
	case len(declared) > 0:
		return declared
	case len(unapproved) > 0 && len(unapproved) == len(files): // otherwise the code's licence may be another file
		return unapproved
	case repo.License != "" || len(files) > 0 || unidentified:
		return observe(skipped, "license_unidentified", url).alone()
	}
	return observe(failed, "license_none", url).alone()
}

// riders notes where the Commons Clause is named. A name does not say what the clause covers, so it decides nothing.
func riders(s *facts.Server, url string, files []string) (notes []observation) {
	for _, file := range files {
		if commonsClause.MatchString(path.Base(file)) {
			notes = append(notes, observe(noted, "license_rider_file", fileURL(url, file), "file", file))
		}
	}
	for _, p := range s.Packages {
		if p.Release.Value != nil && commonsClause.MatchString(p.Release.Value.License) {
			notes = append(notes, observe(noted, "license_rider_package", p.Page, "package", p.Listed.Name))
		}
	}
	return notes
}

func fileURL(repository, file string) string {
	return repository + "/blob/HEAD" + (&url.URL{Path: "/" + file}).EscapedPath()
}

// packageLicenses judges the packages' SPDX expressions, and tells whether one names a licence in another way.
func packageLicenses(s *facts.Server) (declared []observation, unidentified bool) {
	for _, p := range s.Packages {
		if p.Release.Outage != nil {
			declared = append(declared, unavailable(p.Release.Outage))
		}
		if p.Release.Value == nil {
			unidentified = unidentified || isUnasked(p)
			continue
		}
		text := p.Release.Value.License
		if o, known := judgeLicense(text, p.Page); known {
			declared = append(declared, o)
		} else if text != "" && !strings.EqualFold(text, "UNLICENSED") {
			unidentified = true
		}
	}
	return declared, unidentified
}

func judgeLicense(expression, source string) (o observation, known bool) {
	approved, known := spdx.Approved(expression)
	if approved {
		return observe(passed, "license_osi", source, "spdx", expression), true
	}
	return observe(failed, "license_not_osi", source, "spdx", expression), known
}
