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

	"github.com/mcpassay/mcpassay/audit/internal/directory"
	"github.com/mcpassay/mcpassay/audit/internal/launch"
	"github.com/mcpassay/mcpassay/audit/internal/policy"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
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
	for claim := range j.directory.Owned() {
		switch server := j.judge(claim.Identity, ""); {
		case !server.Fails() && server.Verdict != evidence.VerdictDelisted:
			lists.Allowed = append(lists.Allowed, allowing(claim.Identity, claim.Listed)...)
		case server.Fails() && deserved(claim, server):
			lists.Denied = append(lists.Denied, denying(claim)...)
		}
	}
	// A waiver can admit what no listing names. An address with a token in it is not copied into the list.
	for _, waiver := range j.policy.Waivers {
		id := waiver.Identity
		if !waiver.Expired(j.now) && !strings.Contains(id.Name, launch.Mask) && !j.judge(id, "").Fails() {
			lists.Allowed = append(lists.Allowed, allowing(id, id.Name)...)
		}
	}
	lists.Denied = sorted(lists.Denied)
	lists.Allowed = sorted(lists.Allowed)
	if len(lists.Allowed) == 0 {
		o.warn(errors.New("no server meets the policy, and an empty allowlist blocks every server"))
	}
	return lists, nil
}

// deserved reports whether a critical failure is known to be that of the thing claimed. Without proof
// of ownership it may lie in a stranger's README, unless the check was of the address or package itself.
func deserved(claim directory.Claim, server Server) bool {
	critical := claim.Listing.Critical
	switch {
	case !slices.ContainsFunc(server.Flags, func(f Flag) bool { return f.Code == policy.Critical && f.Waiver == "" }):
		return false
	case claim.Proven():
		return true
	case claim.Identity.Kind == launch.Remote:
		return claim.Identity.Address.Cleartext
	}
	return len(claim.Listing.Packages) == 1 && (slices.Contains(critical, "package_name") || slices.Contains(critical, "advisories"))
}

// literalURL matches an address in which a client finds no wildcard, variable, template or user.
var literalURL = regexp.MustCompile(`^https?://[\w.:\[\]-]+([/?][\w./?=&%:@~+,;-]*)?$`)

func byCommand(id launch.Identity, listed, version string) Matcher {
	return Matcher{Command: ecosystem.Command(id.Kind, listed, version)}
}

// allowing returns the listed address, or the command that pins the listed package to its version.
func allowing(id launch.Identity, listed string) []Matcher {
	switch {
	case id.Kind == launch.Remote && literalURL.MatchString(listed):
		return []Matcher{{URL: listed}}
	case id.IsPackage() && id.Pinned:
		return []Matcher{byCommand(id, listed, id.Version)}
	}
	return nil
}

// denying adds the usual unpinned commands and the other affected versions, since clients match a command exactly.
func denying(claim directory.Claim) []Matcher {
	id, listed := claim.Identity, claim.Listed
	matchers := allowing(id, listed)
	if id.IsPackage() {
		matchers = append(matchers, byCommand(id, listed, ""), byCommand(id, listed, "latest"))
	}
	for _, version := range claim.Affected {
		other, _ := launch.Package(id.Kind, listed, version)
		matchers = append(matchers, allowing(other, listed)...)
	}
	return matchers
}

// sorted never returns nil: a missing allowlist would allow everything.
func sorted(matchers []Matcher) []Matcher {
	compare := func(a, b Matcher) int {
		return cmp.Or(strings.Compare(a.URL, b.URL), slices.Compare(a.Command, b.Command))
	}
	slices.SortFunc(matchers, compare)
	return append([]Matcher{}, slices.CompactFunc(matchers, func(a, b Matcher) bool { return compare(a, b) == 0 })...)
}
