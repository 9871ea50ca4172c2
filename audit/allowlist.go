package audit

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/audit/internal/policy"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/subject/launch"
)

// Lists are the managed settings that Copilot, VS Code and Claude Code read. Each is sorted.
type Lists struct {
	Allowed []Matcher `json:"allowedMcpServers"`
	Denied  []Matcher `json:"deniedMcpServers"`
}

// Matcher is one entry of a list. Exactly one field is set.
type Matcher struct {
	URL     string   `json:"serverUrl,omitempty"`
	Command []string `json:"serverCommand,omitempty"`
}

// WriteJSON writes the lists with one entry a line, so that a diff shows one line for each change.
func (l Lists) WriteJSON(w io.Writer) error {
	_, err := fmt.Fprintf(w, "{\n  \"allowedMcpServers\": %s,\n  \"deniedMcpServers\": %s\n}\n", jsonLines(l.Allowed), jsonLines(l.Denied))
	return err
}

func jsonLines(matchers []Matcher) string {
	if len(matchers) == 0 {
		return "[]"
	}
	lines := make([]string, len(matchers))
	for i, matcher := range matchers {
		line, _ := json.Marshal(matcher) // strings always encode
		lines[i] = "    " + string(line)
	}
	return "[\n" + strings.Join(lines, ",\n") + "\n  ]"
}

// Allowlist allows the servers that meet the policy, and denies those that fail it with a critical check.
func Allowlist(ctx context.Context, o Options) (Lists, error) {
	j, err := newJudge(ctx, o, policy.ForAllowlist())
	if err != nil {
		return Lists{}, err
	}
	var lists Lists
	for _, s := range j.directory.Subjects() {
		for _, candidate := range candidates(&s) {
			server := j.judge(candidate.id, "")
			switch {
			case slices.ContainsFunc(server.Flags, func(f Flag) bool { return f.Code == policy.Critical && f.Waiver == "" }) && server.Fails():
				lists.Denied = append(lists.Denied, candidate.matcher)
			case !server.Fails() && server.Verdict != evidence.VerdictDelisted && candidate.checked:
				lists.Allowed = append(lists.Allowed, candidate.matcher)
			}
		}
	}
	// A waiver can admit what no listing names. An address with a token in it is not copied into the list.
	for _, waiver := range j.policy.Waivers {
		id := waiver.Identity
		matcher, ok := matcherOf(id, id.Name)
		if ok && (id.Pinned || id.Kind == launch.Remote) && !waiver.Expired(j.now) && !strings.Contains(id.Name, launch.Mask) && !j.judge(id, "").Fails() {
			lists.Allowed = append(lists.Allowed, matcher)
		}
	}
	lists.Denied = sorted(lists.Denied)
	lists.Allowed = sorted(lists.Allowed)
	if len(lists.Allowed) == 0 {
		o.warn(errors.New("no server meets the policy, and an empty allowlist blocks every server"))
	}
	return lists, nil
}

// literalURL matches an address in which a client finds no wildcard, variable, template or user.
var literalURL = regexp.MustCompile(`^https?://[\w.:\[\]-]+([/?][\w./?=&%:@~+,;-]*)?$`)

// matcherOf returns the entry for an address, or for a package at a version as id gives it, if there can be one.
func matcherOf(id launch.Identity, spelling string) (Matcher, bool) {
	if id.Kind == launch.Remote {
		return Matcher{URL: spelling}, literalURL.MatchString(spelling)
	}
	command := ecosystem.Command(id.Kind, spelling, id.Version)
	return Matcher{Command: command}, command != nil
}

// candidate is one way to run a subject.
type candidate struct {
	id      launch.Identity
	matcher Matcher
	// checked is set when it runs just what was checked. The others can only be denied.
	checked bool
}

// candidates returns a subject's address, or its commands: clients match one exactly, so there is one
// for each version that is known, each spelling, and the usual unpinned forms.
func candidates(s *evidence.Subject) []candidate {
	var all []candidate
	add := func(id launch.Identity, spelling string, checked bool) {
		if matcher, ok := matcherOf(id, spelling); ok {
			all = append(all, candidate{id, matcher, checked})
		}
	}
	if s.Kind == launch.Remote {
		for i, spelling := range append([]string{s.Name, s.Key}, s.Spellings...) {
			add(launch.URL(spelling), spelling, i == 0 && len(s.Answers) > 0)
		}
	}
	versions := map[string]bool{"": false, "latest": false, s.Latest: false}
	for _, f := range s.Findings {
		versions[f.Version] = false
	}
	for _, advisory := range s.Advisories {
		for _, version := range advisory.Versions {
			versions[version] = false
		}
	}
	for _, answer := range s.Answers {
		versions[answer.Version] = !s.Gone
	}
	for version, checked := range versions {
		if id, ok := launch.Package(s.Kind, s.Name, version); ok && id.Version == version {
			add(id, s.Name, checked && id.Pinned)
			for _, spelling := range append([]string{id.Name}, s.Spellings...) {
				if spelling != s.Name && ecosystem.Key(s.Kind, spelling) == s.Key {
					add(id, spelling, false)
				}
			}
		}
	}
	return all
}

// sorted never returns nil: a missing allowlist would allow everything.
func sorted(matchers []Matcher) []Matcher {
	compare := func(a, b Matcher) int {
		return cmp.Or(strings.Compare(a.URL, b.URL), slices.Compare(a.Command, b.Command))
	}
	slices.SortFunc(matchers, compare)
	return append([]Matcher{}, slices.CompactFunc(matchers, func(a, b Matcher) bool { return compare(a, b) == 0 })...)
}
