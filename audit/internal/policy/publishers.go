package policy

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/internal/subject"
)

var account = regexp.MustCompile(`^github\.com/[\w-]+$`)

// normalizePublishers takes names as they are pasted from a browser too.
func normalizePublishers(names []string) error {
	for i, typed := range names {
		names[i] = strings.TrimRight(strings.TrimPrefix(strings.ToLower(strings.TrimSpace(typed)), "https://"), "/.")
		if !account.MatchString(names[i]) && !subject.IsOwnDomain(names[i]) {
			return fmt.Errorf("%q is no publisher; give a domain that is not on shared hosting, or github.com/ACCOUNT", typed)
		}
	}
	return nil
}

// Trusts reports whether one of the publishers is trusted. A domain covers its subdomains, and no account.
func (p *Policy) Trusts(publishers []string) bool {
	return slices.ContainsFunc(publishers, func(name string) bool {
		return slices.ContainsFunc(p.TrustedPublishers, func(trusted string) bool {
			return name == trusted || !strings.Contains(name, "/") && subject.Within(name, trusted)
		})
	})
}
