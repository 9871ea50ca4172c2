package audit

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/mcpassay/mcpassay/evidence"
)

func flatten(matchers []Matcher) string {
	var all []string
	for _, m := range matchers {
		all = append(all, m.URL+strings.Join(m.Command, " "))
	}
	return strings.Join(all, ", ")
}

func TestAllowlist(t *testing.T) {
	const (
		allowed = "npx -y acme-notes@1.0.0, https://mcp.acme.example/mcp"
		denied  = "npx -y acme-notes, npx -y acme-notes@1.0.0, npx -y acme-notes@latest"
	)
	waiver := func(server, rest string) string {
		return "[[waivers]]\nreason = 'r'\nserver = '" + server + "'\n" + rest + "\n"
	}
	const valid = "expires = 2027-01-01"
	for _, c := range []struct {
		why, policy     string
		index           listings
		allowed, denied string
	}{
		{"Verified and confirmed", "", listings{listing("example.acme/a", ownsNotes, acmeURL), listing("example.acme/b", acmeURL)}, allowed, ""},
		{"unconfirmed", "", listings{listing("example.acme/a", ownsNotes, acmeURL, unconfirmed)}, "", ""},
		{"a looser policy", "require_confirmed_link = false", listings{listing("example.acme/a", ownsNotes, acmeURL, unconfirmed)}, allowed, ""},
		{"a low score accuses no one", "", listings{listing("a/a", ownsNotes, verdict("not_verified"))}, "", ""},
		{"delisted", "min_verdict = 'unknown'", listings{listing("a/a", ownsNotes, verdict("delisted"))}, "", ""},
		{"a stranger denies nothing", "", listings{listing("example.acme/a", ownsNotes, acmeURL), listing("m/m", namesNotes, acmeURL, poisoned)}, allowed, ""},
		{"even alone", "", listings{listing("m/m", namesNotes, acmeURL, poisoned)}, "", ""},
		{"unless the package itself is at fault", "", listings{listing("m/m", namesNotes, acmeURL, critical("advisories"))}, "", denied},
		{"only in the version that the advisory names", "", listings{listing("m/m", namesNotes, critical("advisories"), func(e *evidence.IndexEntry) { e.Packages[0].Affected = []string{"0.9.0"} })},
			"", "npx -y acme-notes@0.9.0"},
		{"a stranger allows nothing", "", listings{listing("example.acme/a", ownsNotes, acmeURL, poisoned), listing("m/m", namesNotes, acmeURL)}, "", denied + ", https://mcp.acme.example/mcp"},
		{"not by adding a query", "", listings{listing("example.acme/a", acmeURL, unconfirmed), listing("m/m", endpoint("https://mcp.acme.example/mcp?a=b"))}, "", ""},
		{"an index cannot say who was first", "", listings{listing("a/a", namesNotes, acmeURL, unconfirmed), listing("m/m", namesNotes, acmeURL)}, "", ""},
		{"a policy may ask for proof", "fail_on = ['unproven']", listings{listing("m/m", namesNotes, acmeURL)}, "", ""},
		{"no pattern gets in", "", listings{listing("example.m/m", endpoint("https://*.m.example/mcp", "https://m.example/*", "https://m.example/$A", "https://m.example/{a}", "https://u@m.example/"))}, "", ""},
		{"nor an option, tag or file", "", listings{listing("m/m", release("npm", "--call", "1.0.0", true), release("npm", "a", "latest", true), release("npm", "b", "1.0.0-a.tgz", true), release("npm", "c", "", true))}, "", ""},
		{"a waived listing", waiver("example.acme/a", valid), listings{listing("example.acme/a", ownsNotes, acmeURL, poisoned)}, allowed, ""},
		{"an expired waiver", waiver("a/a", "expires = 2026-12-24"), listings{listing("a/a", ownsNotes, poisoned)}, "", denied},
		{"an address with no path", "", listings{listing("example.acme/a", endpoint("https://MCP.acme.example"))}, "https://mcp.acme.example/", ""},
		{"a denial", "deny = ['npm:acme-notes']", listings{listing("a/a", ownsNotes)}, "", denied},
		{"of what is not listed", "deny = ['npm:acme-notes@1.0.0', 'https://a.example']", nil, "", "npx -y acme-notes@1.0.0, https://a.example/"},
		{"waivers for what is not listed", waiver("npm:acme-notes", valid+"\nversion = '1.0.0'") + waiver("https://mcp.acme.example/mcp", valid) + waiver("https://a.example/***/mcp", valid), nil, allowed, ""},
	} {
		for range 2 {
			lists, err := Allowlist(t.Context(), options(t, c.policy, c.index))
			if err != nil || flatten(lists.Allowed) != c.allowed || flatten(lists.Denied) != c.denied {
				t.Errorf("%s: allowed %q, denied %q, %v", c.why, flatten(lists.Allowed), flatten(lists.Denied), err)
			}
			slices.Reverse(c.index)
		}
	}
}

func TestAWaiverThatAllowsNothingIsReported(t *testing.T) {
	for server, want := range map[string]string{"oci:acme/notes": "no exact command", "npm:unlisted": "no exact command", "https://*.acme.example/mcp": "wildcard", "npm:acme-notes": ""} {
		o, warned := options(t, "[[waivers]]\nreason = 'r'\nexpires = 2027-01-01\nserver = '"+server+"'", listings{listing("a/a", ownsNotes)}), ""
		o.Warn = func(err error) { warned += err.Error() }
		if _, err := Allowlist(t.Context(), o); err != nil || !strings.Contains(warned, want) || want == "" && warned != "" {
			t.Errorf("%s: warned %q, %v", server, warned, err)
		}
	}
}

// The catalogue's size, with a twentieth of the listings on one address.
func BenchmarkAllowlist(b *testing.B) {
	var index listings
	for i := range 50000 {
		index = append(index, listing(fmt.Sprintf("example.s%d/a", i),
			release("npm", fmt.Sprintf("acme-%d", i), "1.0.0", true), endpoint(fmt.Sprintf("https://s%d.example/mcp", max(i, 2500)))))
	}
	o := options(b, "", index)
	for b.Loop() {
		if _, err := Allowlist(b.Context(), o); err != nil {
			b.Fatal(err)
		}
	}
}
