// Package github reads repositories: through batched GraphQL with a token, and through REST without.
package github

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	gh "github.com/google/go-github/v62/github"

	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/web"
)

// maxText is where GitHub's GraphQL API cuts a file. REST is held to the same, so that both give one result.
const maxText = 512_000

// ErrBadToken is GitHub's rejection of our token. It says nothing of any server, so the run must stop.
var ErrBadToken = errors.New("GitHub rejected the token in GITHUB_TOKEN (401 Bad credentials): renew it, or unset it to go without")

// Place is a folder of a repository.
type Place struct {
	// Repo is owner/name.
	Repo, Folder string
}

// Survey is the little that tells whether a place has changed.
type Survey struct {
	Repo facts.Fact[facts.GitHubRepo]
	// Readme is the folder's README, else the repository's.
	Readme facts.Fact[Readme]
}

// Readme locates a README.
type Readme struct {
	Path string
	// ID is the git blob id.
	ID string
	// Content is set when it came at no extra cost.
	Content *Content
}

// File names a file or folder on a repository's default branch.
type File struct {
	Repo, Path string
	Folder     bool
}

// Content is a file's text or what a folder holds.
type Content struct {
	Text string
	Cut  bool
	// Names are all of a folder's entries, and Folders those that are folders.
	Names, Folders []string
}

// Client reads from GitHub. Its methods return one value for each input, in order.
type Client struct {
	rest    *rest
	graphql *graphql
	// releases asks about artifacts and accounts. A result can do without those, so it waits for no quota. storage has no token.
	releases *rest
	storage  *web.Client
	// ownersLeft counts down the requests about accounts.
	ownersLeft atomic.Int64
}

// New returns a client. now decides only whether a repository's releases are worth a REST request.
func New(layer *web.Layer, base, token string, now time.Time) *Client {
	// With a token, the anonymous quota serves only a few repositories, and is not worth waiting for.
	c := &Client{rest: &rest{api: newAPI(layer, base, "", token == ""), now: now}}
	c.releases = &rest{api: newAPI(layer, base, token, false)}
	c.ownersLeft.Store(map[bool]int64{true: ownerRequests, false: anonymousOwnerRequests}[token != ""])
	c.storage = layer.Client(web.Service{Name: facts.GitHub, Trusted: []string{base}, MaxBytes: maxBundle, Hasty: true, Quick: true})
	if token != "" {
		c.graphql = &graphql{
			api: newAPI(layer, base, token, true), anonymous: &anonymous{rest: c.rest},
			surveySize: batchSize{most: surveyBatch, now: surveyBatch}, textSize: batchSize{most: textBatch, now: textBatch},
		}
	}
	return c
}

// Batched reports whether many repositories are read in one request.
func (c *Client) Batched() bool { return c.graphql != nil }

// Requests returns how many requests have been sent.
func (c *Client) Requests() int {
	count := c.rest.web.Requests() + c.releases.web.Requests()
	if c.Batched() {
		count += c.graphql.web.Requests()
	}
	return count
}

// Err returns ErrBadToken once GitHub has rejected the token.
func (c *Client) Err() error {
	if c.Batched() && c.graphql.rejected.Load() {
		return ErrBadToken
	}
	return nil
}

// Spent reports whether the latest request met a rate limit that could not be waited out.
func (c *Client) Spent() bool {
	if c.Batched() {
		return c.graphql.spentAt.Load() != nil
	}
	return c.rest.spentAt.Load() != nil
}

// Hello asks for [WellKnown] in one request. With a token that is a query with every kind of field.
func (c *Client) Hello(ctx context.Context) facts.Fact[facts.GitHubRepo] {
	if !c.Batched() {
		return c.rest.identify(ctx, WellKnown)
	}
	answers, err := c.graphql.send(ctx, []question{control})
	if err == nil && answers[0].refused {
		err = web.StatusError(http.StatusForbidden)
	}
	if err != nil {
		return c.graphql.unavailable(err).repo
	}
	return answers[0].repo
}

// Identify resolves repositories far enough to compare them.
func (c *Client) Identify(ctx context.Context, repos []string) []facts.Fact[facts.GitHubRepo] {
	if c.Batched() {
		return c.graphql.identify(ctx, repos)
	}
	return each(ctx, repos, c.rest.identify)
}

// Survey reads the repositories of places and finds their READMEs. The places most in need should come
// first: of those that refuse the token, only about ten an hour can be read.
func (c *Client) Survey(ctx context.Context, places []Place) []Survey {
	if c.Batched() {
		return c.graphql.survey(ctx, places, c.graphql.anonymous.survey)
	}
	return each(ctx, places, c.rest.survey)
}

// Glance is Survey for places that may need no check. One that refuses the token is unavailable, which
// leaves the anonymous quota to the checks.
func (c *Client) Glance(ctx context.Context, places []Place) []Survey {
	if !c.Batched() {
		return c.Survey(ctx, places)
	}
	return c.graphql.survey(ctx, places, func(context.Context, Place) Survey {
		return Survey{Repo: facts.Unavailable[facts.GitHubRepo](&facts.Outage{Service: facts.GitHub, Cause: facts.Refused})}
	})
}

// Files reads files and folders. Those of one repository should be next to each other.
func (c *Client) Files(ctx context.Context, files []File) []facts.Fact[Content] {
	if c.Batched() {
		return c.graphql.files(ctx, files)
	}
	return each(ctx, files, c.rest.file)
}

// api is go-github over the shared HTTP layer, with or without the token.
type api struct {
	*gh.Client
	web *web.Client
	// spentAt is when a rate limit was met. Only a request that began later can show that it has lifted.
	spentAt atomic.Pointer[time.Time]
	quota   atomic.Pointer[gh.Rate]
}

func newAPI(layer *web.Layer, base, token string, patient bool) *api {
	client := layer.Client(web.Service{
		Name: facts.GitHub, Trusted: []string{base}, Token: token, Serial: true, SecondaryLimit: isSecondaryLimit, Patient: patient, NoHTML: true,
	})
	a := &api{Client: gh.NewClient(client.HTTP), web: client}
	a.BaseURL, _ = url.Parse(base + "/") // the configuration has checked it
	if a.BaseURL != nil && isPublic(a.BaseURL) {
		client.Serialize()
	}
	return a
}

func (a *api) do(ctx context.Context, req *http.Request, reply any) (*gh.Response, error) {
	resp, err := a.Do(ctx, req, reply)
	if resp != nil && resp.Rate.Limit > 0 {
		a.quota.Store(new(resp.Rate))
	}
	return resp, err
}

// call makes a request, waiting once for a spent quota, and turns go-github's errors into the layer's.
func (a *api) call(ctx context.Context, request func() error) error {
	spentBefore := a.spentAt.Load()
	err := request()
	// go-github refuses to send once a reply has said that nothing remains.
	if limit, ok := errors.AsType[*gh.RateLimitError](err); ok {
		if err = a.web.Pause(ctx, limit.Rate.Reset.Add(time.Second)); err == nil {
			err = request()
		}
	}
	if _, ok := errors.AsType[*gh.RateLimitError](err); ok {
		err = web.ErrRateLimited
	}
	if errors.Is(err, web.ErrRateLimited) {
		a.spentAt.Store(new(time.Now()))
	} else {
		a.spentAt.CompareAndSwap(spentBefore, nil)
	}
	if reply, ok := errors.AsType[*gh.ErrorResponse](err); ok {
		return errors.Join(web.StatusError(reply.Response.StatusCode), err)
	}
	return err
}
