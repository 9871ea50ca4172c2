package audit

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/mcpassay/mcpassay/audit/internal/secrets"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/subject"
	"github.com/mcpassay/mcpassay/internal/subject/launch"
)

// isUnknown reports whether the site has nothing current to say. A live check never replaces a known fault.
func isUnknown(r *subject.Reply) bool {
	return len(r.Critical) == 0 && (r.Verdict == evidence.VerdictUnknown || r.Verdict == evidence.VerdictPending || r.Verdict == evidence.VerdictStale)
}

// liveTarget names what runs for a check, or is empty when that is not public or its name may hold a secret.
func liveTarget(id launch.Identity) string {
	switch {
	case id.Key == "":
	case id.IsPackage():
		return strings.TrimSuffix(id.Kind+":"+id.Name+"@"+id.Version, "@")
	case id.Kind == launch.OCI && strings.Contains(id.Version, ":"):
		return id.Kind + ":" + id.Name + "@" + id.Version
	case id.Kind == launch.OCI:
		return strings.TrimSuffix(id.Kind+":"+id.Name+":"+id.Version, ":")
	case id.Kind == launch.Git && strings.HasPrefix(id.Key, "git:github.com/"):
		if _, folder, has := strings.Cut(id.Key, "#"); has {
			return id.Name + "/tree/HEAD/" + folder
		}
		return id.Name
	case id.Kind == launch.Remote && strings.HasPrefix(id.Key, "http") && !strings.Contains(id.Name, launch.Mask) && secrets.Text(id.Key) == id.Key:
		return id.Key + id.Name[len(strings.TrimRight(id.Name, "/")):]
	}
	return ""
}

// isCheckable leaves out an address without TLS too: it is never asked, and plain_http says all that a check would.
func isCheckable(id launch.Identity) bool {
	return id.Key != "" && id.Version != launch.UnknownVersion && !strings.HasPrefix(id.Key, "http:")
}

// checkLive checks each identity that the site does not know, once, and returns those that it could not.
func (j *judge) checkLive(ctx context.Context, ids []launch.Identity) (unchecked []string) {
	for _, id := range ids {
		if r := j.askSite(id); j.Live == nil || !isCheckable(id) || !isUnknown(&r) || ctx.Err() != nil {
			continue
		}
		target := liveTarget(id)
		if target == "" && strings.HasPrefix(id.Key, "https:") {
			j.warn(fmt.Errorf("%s is not checked live, since its address may hold a key", id.Name))
		}
		if _, done := j.live[target]; done || target == "" {
			continue
		}
		record, err := j.Live(ctx, target)
		if err == nil && record.Pending != nil {
			err = errors.New("a service could not be asked, which says nothing about the server")
		}
		switch j.live[target] = (subject.Reply{}); {
		case err != nil:
			unchecked = append(unchecked, fmt.Sprintf("%s could not be checked: %v", strings.TrimSpace(id.Name+" "+id.Version), err))
		case id.Kind == launch.Remote && record.Latest().Checked == 0:
			j.warn(fmt.Errorf("%s was not asked, or refused to answer, so it stays unknown; an address on your own network needs upstream.allow_private", id.Name))
		default:
			j.live[target] = j.replyOf(id, record)
		}
	}
	return unchecked
}

// replyOf answers from one record as a site of that record alone would.
func (j *judge) replyOf(id launch.Identity, record *evidence.Record) subject.Reply {
	listings := []subject.Listing{subject.ListingOf(record, record.Entry(j.Now))}
	var file struct {
		Tools map[string]subject.ToolDigests
	}
	_ = json.Unmarshal(subject.ToolsFile(listings), &file) // it was just written
	maps.Copy(j.tools, file.Tools)

	result, query := record.Latest(), subject.Query{Key: id.Key, Version: id.Version}
	if len(result.Packages) == 1 && id.Kind != launch.Git {
		query.Version = cmp.Or(result.Packages[0].Version, id.Version)
	}
	r := subject.New(subject.Resolve(listings, j.Now), j.Now).Ask(query)
	if isUnknown(&r) {
		// A repository is no subject without a listing that owns it, nor is a package that does not exist.
		r.Answer = evidence.Answer{Verdict: result.Verdict, Score: &result.Score, Critical: result.CriticalFailures(), Publisher: result.Publisher}
		r.Subject, r.OtherVersion = &evidence.Subject{Answers: []evidence.Answer{r.Answer}}, false
	}
	// No listing has claimed it, so there is no claim to doubt.
	r.Unproven = r.Unproven && r.Alone
	return r
}
