package github

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/mcpassay/mcpassay/crawler/internal/replay"
	"github.com/mcpassay/mcpassay/internal/facts"
)

type routes = map[string][]replay.Reply

var now = time.Date(2026, 12, 25, 0, 0, 0, 0, time.UTC)

func client(t *testing.T, token string, r routes) *Client {
	base, layer := replay.Serve(t, r)
	return New(layer, base, token, now)
}

func outcome(fact facts.Fact[facts.GitHubRepo]) string {
	switch {
	case fact.Outage != nil:
		return string(fact.Outage.Cause)
	case fact.Value == nil:
		return "absent"
	case fact.Value.Blocked:
		return "blocked"
	}
	return fact.Value.FullName
}

func TestRealReplies(t *testing.T) {
	sample := func(name string) []replay.Reply { return []replay.Reply{replay.Sample(t, "github/"+name+".json")} }
	moved := sample("repo-301")
	moved[0].Headers["Location"] = "/repositories/638123443"
	c := client(t, "", routes{
		"/repos/old/name": moved, "/repositories/638123443": sample("repo-200"),
		"/repos/PyGithub/PyGithub/commits": sample("commits-200"), "/repos/PyGithub/PyGithub/readme": sample("readme-200"),
		"/repos/PyGithub/PyGithub/releases/latest": sample("release-latest-200"),
		"/repos/bndtools/bnd":                      sample("repo-noassertion.body"),
		"/repos/hub4j-test-org/github-api":         sample("repo-archived.body"), "/repos/hub4j-test-org/github-api/commits": sample("commits-200"),
		"/repos/hub4j-test-org/github-api/releases/latest": sample("release-latest-404"),
	})
	surveys := c.Survey(t.Context(), []Place{{Repo: "old/name", Folder: "no/readme"}, {Repo: "hub4j-test-org/github-api"}})
	want := facts.GitHubRepo{
		ID: 3544490, OwnerID: 11288996, Organization: true, FullName: "PyGithub/PyGithub", Stars: 7701, License: "LGPL-3.0", Commit: "0791cc7b1a706ab5d7c607ddff35de4d486ba3e9",
		CommittedAt: time.Date(2023, 8, 28, 18, 27, 45, 0, time.UTC), ReleasedAt: time.Date(2020, 7, 14, 0, 58, 20, 0, time.UTC),
	}
	if got := surveys[0].Repo.Value; got == nil || *got != want {
		t.Errorf("got %+v", surveys[0].Repo)
	}
	if readme := surveys[0].Readme.Value; readme.Path != "README.md" || !strings.HasPrefix(readme.ID, "0d9df5bf") || len(readme.Content.Text) != 2524 {
		t.Errorf("README: %+v", readme)
	}
	if got := surveys[1]; !got.Repo.Value.Archived || !got.Repo.Value.ReleasedAt.IsZero() || got.Readme != (facts.Fact[Readme]{}) {
		t.Errorf("archived: %+v", got)
	}
	if got := c.Identify(t.Context(), []string{"bndtools/bnd"})[0].Value; got.License != "NOASSERTION" {
		t.Errorf("licence %q", got.License)
	}

	// The recording's NOT_FOUND is for another field than ours, which it says nothing about.
	c = client(t, "t", routes{"/graphql": append(sample("graphql-not-found"), sample("bad-credentials-401")...)})
	if got := outcome(c.Identify(t.Context(), []string{"a/b"})[0]); got != "bad_reply" || c.Err() != nil {
		t.Errorf("got %s, %v", got, c.Err())
	}
	if c.Identify(t.Context(), []string{"a/b"}); !errors.Is(c.Err(), ErrBadToken) {
		t.Errorf("after a 401: %v", c.Err())
	}
}

func TestRESTRefusals(t *testing.T) {
	spent := replay.Text(403, `{"message": "API rate limit exceeded"}`)
	spent.Headers = map[string]string{"X-RateLimit-Remaining": "0"}
	for i, c := range []struct {
		reply replay.Reply
		want  string
	}{
		{spent, "rate_limited"},
		{replay.Text(403, `{"message": "Repository access blocked"}`), "blocked"},
		{replay.Text(451, ``), "blocked"},
		{replay.Text(403, `<html>no</html>`), "refused"},
		{replay.Text(404, `{}`), "absent"},
		{replay.Reply{Status: 404, Headers: map[string]string{"Content-Type": "text/html"}}, "absent"},
		{replay.Text(404, "\n<!DOCTYPE html><title>Not found</title>"), "bad_reply"},
		{replay.Text(200, `{"id": 1, "full_name": "a/b", "private": true}`), "absent"},
		{replay.Text(200, ``), "bad_reply"},
	} {
		if got := outcome(client(t, "", routes{"/repos/a/b": {c.reply}}).Identify(t.Context(), []string{"a/b"})[0]); got != c.want {
			t.Errorf("case %d: %s, want %s", i, got, c.want)
		}
	}
}

func TestGraphQLPartialFailures(t *testing.T) {
	node := func(alias string) string { return fmt.Sprintf(`%q: {"databaseId": 1, "nameWithOwner": "a/b"}`, alias) }
	one := replay.Text(200, `{"data": {`+node("r0")+`}}`)
	gateway := replay.Text(502, "")
	for name, c := range map[string]struct {
		replies []replay.Reply
		want    string
	}{
		"one is missing":       {[]replay.Reply{replay.Text(200, `{"data": {`+node("r0")+`, "r1": null}, "errors": [{"type": "NOT_FOUND", "path": ["r1"]}]}`)}, "a/b absent"},
		"null without reason":  {[]replay.Reply{replay.Text(200, `{"data": {`+node("r0")+`, "r1": null}}`)}, "a/b bad_reply"},
		"a field failed":       {[]replay.Reply{replay.Text(200, `{"data": {`+node("r0")+`,`+node("r1")+`}, "errors": [{"path": ["r0", "licenseInfo"]}]}`)}, "bad_reply a/b"},
		"quota, one spelling":  {[]replay.Reply{replay.Text(200, `{"errors": [{"type": "RATE_LIMITED"}]}`)}, "rate_limited rate_limited"},
		"quota, the other":     {[]replay.Reply{replay.Text(200, `{"errors": [{"type": "RATE_LIMIT"}]}`)}, "rate_limited rate_limited"},
		"too slow is halved":   {[]replay.Reply{gateway, one}, "a/b a/b"},
		"gone wrong is halved": {[]replay.Reply{replay.Text(200, `{"data": {"r0": null, "r1": null}, "errors": [{"message": "Something went wrong"}]}`), one}, "a/b a/b"},
		"an outage":            {[]replay.Reply{gateway}, "server_error server_error"},
		"too heavy is halved":  {[]replay.Reply{replay.Text(200, `{"data": {}, "errors": [{"type": "RESOURCE_LIMITS_EXCEEDED"}]}`), one}, "a/b a/b"},
	} {
		found := client(t, "t", routes{"/graphql": c.replies}).Identify(t.Context(), []string{"a/b", "c/d"})
		if got := outcome(found[0]) + " " + outcome(found[1]); got != c.want {
			t.Errorf("%s: %s, want %s", name, got, c.want)
		}
	}
}

func TestOutsideTextGoesInVariables(t *testing.T) {
	q := buildQuery([]question{{repo: `a/b"){x}`, objects: []objectQuestion{{`"){y}`, blobID}}}})
	if strings.Contains(q.Query, `"`) || q.Variables["n0"] != `b"){x}` || q.Variables["p0_0"] != `HEAD:"){y}` {
		t.Errorf("got %+v", q)
	}
}

func TestSecondaryLimits(t *testing.T) {
	const words = "You have exceeded a secondary rate limit."
	answer := replay.Text(200, `{"data": {"r0": {"databaseId": 1, "nameWithOwner": "a/b", "f0": {"text": "`+words+`"}}}}`)
	named := replay.Text(403, `{"message": "`+words+`"}`)
	for name, c := range map[string]struct {
		replies  []replay.Reply
		want     string
		requests int
	}{
		"403":                 {[]replay.Reply{named, answer}, "a/b", 2},
		"200":                 {[]replay.Reply{replay.Text(200, `{"errors": [{"message": "`+words+`"}]}`), answer}, "a/b", 2},
		"Retry-After alone":   {[]replay.Reply{{Status: 429, Headers: map[string]string{"Retry-After": "0"}}, answer}, "a/b", 2},
		"three in a row":      {[]replay.Reply{named, named, named, answer}, "a/b", 4},
		"for ever":            {[]replay.Reply{named}, "rate_limited", 5},
		"the words in a file": {[]replay.Reply{answer}, "a/b", 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			github := client(t, "t", routes{"/graphql": c.replies})
			got := outcome(github.Identify(t.Context(), []string{"a/b"})[0])
			if serial := github.rest.web.Serial(); got != c.want || github.Requests() != c.requests || serial != (c.requests > 1) {
				t.Errorf("%s after %d requests, one at a time: %v", got, github.Requests(), serial)
			}
		})
	}
}

func TestAllowListThatRefusesAWholeQuery(t *testing.T) {
	const refusal = `{"message": "The organization has an IP allow list enabled."}`
	answer := replay.Text(200, `{"data": {"r0": {"databaseId": 1, "nameWithOwner": "a/b"}}}`)
	for _, refused := range []replay.Reply{replay.Text(403, refusal), replay.Text(200, `{"errors": [`+refusal+`]}`)} {
		c := client(t, "t", routes{"/graphql": {refused, answer, answer, refused, answer}, "/repos/c/d": {replay.Text(200, `{"id": 2, "full_name": "c/d"}`)}})
		if found := c.Identify(t.Context(), []string{"a/b", "c/d"}); outcome(found[0]) != "a/b" || outcome(found[1]) != "c/d" {
			t.Errorf("%d: %s, %s", refused.Status, outcome(found[0]), outcome(found[1]))
		}
	}
}

func TestAShrunkenBatchGrowsAgain(t *testing.T) {
	size := batchSize{most: 50, now: 50}
	if size.tooMany(2); size.get() != 25 {
		t.Errorf("one heavy pair left %d", size.get())
	}
	for range growAfter {
		size.fitted(size.get())
	}
	if size.get() != 50 {
		t.Errorf("it stays at %d", size.get())
	}
}

func TestAttestationsAreAskedForAgainWithoutARefusedToken(t *testing.T) {
	for token, want := range map[string]int{"t": 1, "": 0} {
		c := client(t, token, routes{"/repos/a/b/attestations/d": {
			replay.Text(403, `{"message": "Resource not accessible by integration"}`), replay.Text(200, `{"attestations": [{"bundle": {}}]}`),
		}})
		if bundles, outage := c.Attestations(t.Context(), "a/b", "d"); len(bundles) != want || (outage == nil) != (want == 1) || c.rest.web.Requests() != want {
			t.Errorf("token %q: got %s, %v", token, bundles, outage)
		}
	}
}
