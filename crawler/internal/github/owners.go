package github

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"strings"
	"time"

	gh "github.com/google/go-github/v62/github"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/web"
)

// A run asks this often about accounts: half of what a workflow's token may in an hour, and without a token a
// tenth of the quota that the checks need. The other accounts are asked about at their servers' next checks.
const (
	ownerRequests          = 500
	anonymousOwnerRequests = 6
)

// Owner returns the account that has a login. With organization, it is known to be one. This goes through
// REST, since a token without read:org can fail a whole GraphQL query.
func (c *Client) Owner(ctx context.Context, login string, organization bool, now time.Time) facts.Fact[evidence.Owner] {
	owner := evidence.Owner{Login: login, At: now}
	var err error
	if !organization {
		var user gh.User
		err = c.getOwner(ctx, "users/"+login, &user)
		owner.ID, organization = user.GetID(), user.GetType() == "Organization"
	}
	if err == nil && organization {
		var org gh.Organization
		if err = c.getOwner(ctx, "orgs/"+login, &org); org.GetIsVerified() {
			owner.Domain = profileDomain(&org)
		}
		owner.ID = org.GetID()
	}
	switch {
	case web.IsStatus(err, http.StatusNotFound):
		return facts.Found(evidence.Owner{Login: login, At: now})
	case err != nil || owner.ID == 0:
		return facts.Unavailable[evidence.Owner](c.releases.web.Outage(cmp.Or(err, web.ErrBadReply)))
	}
	return facts.Found(owner)
}

func (c *Client) getOwner(ctx context.Context, path string, reply any) error {
	o := c.releases
	if o.spentAt.Load() != nil || c.ownersLeft.Add(-1) < 0 {
		return web.ErrRateLimited
	}
	return o.call(ctx, func() error {
		req, err := o.NewRequest(http.MethodGet, path, nil)
		if err == nil {
			_, err = o.do(web.Tentative(ctx), req, reply)
		}
		return err
	})
}

// profileDomain is that of the profile's website, else of its e-mail address. GitHub's badge covers both.
func profileDomain(org *gh.Organization) string {
	site := strings.TrimSpace(org.GetBlog())
	if site == "" {
		_, site, _ = strings.Cut(org.GetEmail(), "@")
	}
	if !strings.Contains(site, "://") {
		site = "https://" + site
	}
	address, err := url.Parse(site)
	if err != nil || len(address.Host) > 253 {
		return ""
	}
	return strings.ToLower(address.Hostname())
}
