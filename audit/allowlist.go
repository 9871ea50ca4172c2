package audit

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/audit/internal/clients"
	"github.com/mcpassay/mcpassay/audit/internal/lock"
	"github.com/mcpassay/mcpassay/audit/internal/policy"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/output/safetext"
	"github.com/mcpassay/mcpassay/internal/subject/launch"
)

// Lists are the managed settings that Copilot, VS Code and Claude Code read. Each is sorted.
type Lists struct {
	Allowed []Matcher `json:"allowedMcpServers"`
	Denied  []Matcher `json:"deniedMcpServers"`
	// ManagedOnly, which the caller may set, keeps Claude Code's users from adding to Allowed in their own settings.
	ManagedOnly bool `json:"allowManagedMcpServersOnly,omitempty"`
}

// Matcher is one entry of a list. Exactly one field is set.
type Matcher struct {
	URL     string   `json:"serverUrl,omitempty"`
	Command []string `json:"serverCommand,omitempty"`
}

// WriteJSON writes the lists with one entry a line, so that a diff shows one line for each change.
func (l Lists) WriteJSON(w io.Writer) error {
	only := map[bool]string{true: "  \"allowManagedMcpServersOnly\": true,\n"}[l.ManagedOnly]
	_, err := fmt.Fprintf(w, "{\n%s  \"allowedMcpServers\": %s,\n  \"deniedMcpServers\": %s\n}\n", only, jsonLines(l.Allowed), jsonLines(l.Denied))
	return err
}

func jsonLines(matchers []Matcher) string {
	if len(matchers) == 0 {
		return "[]"
	}
	lines := make([]string, len(matchers))
	for i, matcher := range matchers {
		var line strings.Builder
		_ = safetext.WriteJSON(&line, matcher, "") // strings always encode
		lines[i] = "    " + strings.TrimSpace(line.String())
	}
	return "[\n" + strings.Join(lines, ",\n") + "\n  ]"
}

// Allowlist allows the servers that meet the policy, or with a lock those that it approves. It denies
// those that fail the policy with a critical check, and those that the policy denies.
func Allowlist(ctx context.Context, o Options) (Lists, error) {
	j, err := newJudge(ctx, o, policy.ForAllowlist())
	if err != nil {
		return Lists{}, err
	}
	defer j.close()
	if err := j.load(func(string, []byte) bool { return true }); err != nil {
		return Lists{}, err
	}
	var lists Lists
	for _, s := range slices.Concat(j.deniedByName(), j.directory.Subjects()) {
		for _, candidate := range candidates(&s) {
			switch server := j.judge(entry{id: candidate.id}); {
			case server.barred():
				lists.Denied = append(lists.Denied, candidate.matcher)
			case o.Lock == "" && !server.Fails() && server.Verdict != evidence.VerdictDelisted && candidate.checked:
				lists.Allowed = append(lists.Allowed, candidate.matcher)
			}
		}
	}
	if o.Lock == "" {
		j.allowWaived(&lists)
	} else if err := j.allowApproved(&lists); err != nil {
		return Lists{}, err
	}
	lists.Denied, lists.Allowed = sorted(lists.Denied), sorted(lists.Allowed)
	if len(lists.Allowed) == 0 {
		o.warn(errors.New("no server meets the policy, and an empty allowlist blocks every server"))
	}
	return lists, nil
}

// deniedByName returns a bare subject for each that the policy denies, since no listing need name it.
func (j *judge) deniedByName() []evidence.Subject {
	var all []evidence.Subject
	for _, t := range j.policy.Denials {
		if t.Kind == launch.Remote && !strings.Contains(t.Typed, launch.Mask) {
			all = append(all, evidence.Subject{Key: t.Key, Kind: t.Kind, Name: t.Typed})
		} else if t.IsPackage() {
			all = append(all, evidence.Subject{Key: t.Key, Kind: t.Kind, Name: t.Name, Latest: t.Only})
		}
	}
	return all
}

// allowWaived admits what waivers name and no listing does. An address with a token in it is not copied into the list.
func (j *judge) allowWaived(lists *Lists) {
	for i, waiver := range j.policy.Waivers {
		id := waiver.Target.Identity
		matcher, ok := matcherOf(id, id.Name)
		switch {
		case waiver.Expired(j.Now), id.Kind == "", waiver.Target.HasWildcard():
		case ok && (id.Pinned || id.Kind == launch.Remote) && !strings.Contains(id.Name, launch.Mask):
			if !j.judge(entry{id: id}).Fails() {
				lists.Allowed = append(lists.Allowed, matcher)
			}
		case !ok || j.askSite(id).Subject == nil:
			j.warn(fmt.Errorf("%s: waiver %d (%s) gives no exact command or address, so it allows nothing; approve the server, and use --lock", j.Policy, i+1, id.Name))
		}
	}
}

// allowApproved admits the lock's entries as they are written.
func (j *judge) allowApproved(lists *Lists) error {
	approved, err := lock.Read(j.Lock)
	if err != nil {
		return err
	}
	for _, record := range approved.Servers {
		e := entryOf(j.Lock, clients.Server{Name: record.Name, URL: record.URL, Command: record.Command})
		matcher, why := Matcher{Command: record.Command}, ""
		switch {
		case record.Masked:
			why = "is left out, since it holds a secret; move that to env or headers, and approve it again"
		case record.URL == "" && len(record.Command) == 0:
			why = "is left out, since an editor's extension has no command or address"
		case record.URL != "":
			if matcher.URL = destination(record.URL); matcher.URL == "" || strings.Contains(matcher.URL, "*") {
				why = "is left out, since a client would take its address for a pattern that admits other servers"
			}
		}
		if why == "" && variableChooses(matcher.Command) {
			if matcher.Command = withDefaults(matcher.Command); variableChooses(matcher.Command) {
				why = "is left out, since a variable chooses what it runs, and Claude Code would admit whatever the user sets"
			}
		}
		switch {
		case why != "":
		case j.judge(e).barred():
			lists.Denied, why = append(lists.Denied, matcher), "is approved, but is now critical or denied"
		case record.OtherRegistry && !e.id.OtherRegistry:
			lists.Allowed, why = append(lists.Allowed, matcher), "gets its registry from env, which clients do not compare, so the public package of that name is admitted too"
		case variable.MatchString(matcher.URL + strings.Join(matcher.Command, " ")):
			why = "has a variable: Copilot blocks it if that is not set, and Claude Code lets the user choose its value"
			fallthrough
		default:
			lists.Allowed = append(lists.Allowed, matcher)
		}
		if why != "" {
			j.warn(fmt.Errorf("%s: %s %s", j.Lock, describe(&record), why))
		}
	}
	return nil
}
