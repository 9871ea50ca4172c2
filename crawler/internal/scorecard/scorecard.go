// Package scorecard reads OpenSSF Scorecard's stored results.
package scorecard

import (
	"context"
	"time"

	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/web"
)

// Client reads the Scorecard API.
type Client struct {
	*web.Client
	base string
}

// New returns a client of the API at base.
func New(layer *web.Layer, base string) *Client {
	return &Client{layer.Client(web.Service{Name: facts.Scorecard, Trusted: []string{base}, MaxBytes: 8 << 20, NoHTML: true}), base}
}

type result struct {
	Date  string
	Repo  struct{ Commit string }
	Score *float64
}

// Result returns a repository's result. The path is case-sensitive, so fullName must be in GitHub's spelling.
func (c *Client) Result(ctx context.Context, fullName string) facts.Fact[facts.ScorecardResult] {
	reply, err := web.GetJSON[result](ctx, c.Client, c.base+"/projects/github.com/"+fullName)
	if err == nil && (reply.Score == nil || *reply.Score > 10) {
		err = web.ErrBadReply
	}
	if err != nil {
		return web.Failed[facts.ScorecardResult](c.Client, err)
	}
	// The date comes with or without a time.
	date, _ := time.Parse(time.DateOnly, reply.Date[:min(len(reply.Date), len(time.DateOnly))])
	return facts.Found(facts.ScorecardResult{Score: *reply.Score, Date: date, Commit: reply.Repo.Commit})
}
