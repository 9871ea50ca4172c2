// Package policy reads the file that says which servers an organisation accepts.
package policy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/files/textfile"
)

// Policy is what a server must meet.
type Policy struct {
	MinVerdict           evidence.Verdict `toml:"min_verdict"`
	MinScore             int              `toml:"min_score"`
	RequireConfirmedLink bool             `toml:"require_confirmed_link"`
	// TrustedPublishers are domains and GitHub accounts whose word meets the three keys above.
	TrustedPublishers []string `toml:"trusted_publishers"`
	// MinReleaseAgeDays is the age under which a release is flagged as fresh.
	MinReleaseAgeDays int `toml:"min_release_age_days"`
	// FailOn holds the flags that fail a server, beside those that the keys above raise.
	FailOn  []string `toml:"fail_on"`
	Waivers []Waiver `toml:"waivers"`
	// Deny names the servers that always fail, and Denials is what those names stand for.
	Deny    []string `toml:"deny"`
	Denials []Target `toml:"-"`
}

// ForAudit returns the defaults of an audit, which fails only what is known to be wrong.
func ForAudit() Policy {
	return Policy{MinVerdict: evidence.VerdictUnknown, MinReleaseAgeDays: 3, FailOn: []string{Critical, Lookalike, PlainHTTP, Unapproved, ToolsChanged}}
}

// ForAllowlist returns the defaults of an allowlist, which admits only what is known to be right.
func ForAllowlist() Policy {
	p := ForAudit()
	p.MinVerdict, p.RequireConfirmedLink = evidence.VerdictVerified, true
	return p
}

// Fails reports whether a flag fails a server that has no waiver for it.
func (p *Policy) Fails(code string) bool {
	return code == LowVerdict || code == LowScore || code == Link || code == Denied || slices.Contains(p.FailOn, code)
}

var minVerdicts = []evidence.Verdict{evidence.VerdictVerified, evidence.VerdictInsufficientData, evidence.VerdictUnknown, evidence.VerdictNotVerified}

// Load sets the keys that a file holds, and leaves the others as they are. An empty path is no file.
func (p *Policy) Load(path string) error {
	if path == "" {
		return nil
	}
	file, err := textfile.DecodeTOML(path, p)
	if err != nil {
		return err
	}
	p.MinVerdict = evidence.Verdict(keyword(string(p.MinVerdict)))
	if !slices.Contains(minVerdicts, p.MinVerdict) {
		return file.Errorf("min_verdict", 0, "must be verified, insufficient_data, unknown or not_verified")
	}
	if p.MinScore < 0 || p.MinScore > 100 {
		return file.Errorf("min_score", 0, "must be from 0 to 100")
	}
	if p.MinReleaseAgeDays < 0 || p.MinReleaseAgeDays > 365 {
		return file.Errorf("min_release_age_days", 0, "must be from 0 to 365")
	}
	if err := normalizePublishers(p.TrustedPublishers); err != nil {
		return file.Errorf("trusted_publishers", 0, "%v", err)
	}
	if err := normalizeFlags(p.FailOn); err != nil {
		return file.Errorf("fail_on", 0, "%v", err)
	}
	for i, typed := range p.Deny {
		target, ok := denial(typed)
		if !ok {
			return file.Errorf("deny", 0, "entry %d must be %s; a package may end in @VERSION, and there are no wildcards", i+1, targetForms)
		}
		p.Denials = append(p.Denials, target)
	}
	for i := range p.Waivers {
		if err := p.Waivers[i].prepare(); err != nil {
			return file.Errorf("waivers", i, "%v", err)
		}
	}
	return nil
}

var keywordSeparators = strings.NewReplacer("-", "_", " ", "_")

func keyword(s string) string {
	return keywordSeparators.Replace(strings.ToLower(strings.TrimSpace(s)))
}

func normalizeFlags(codes []string) error {
	var known []string
	for _, flag := range Flags {
		known = append(known, flag.Code)
	}
	for i, code := range codes {
		if codes[i] = keyword(code); !slices.Contains(known, codes[i]) {
			return fmt.Errorf("%q is not a flag; the flags are %s", code, strings.Join(known, ", "))
		}
	}
	return nil
}
