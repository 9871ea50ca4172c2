package doctor

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/mcpassay/mcpassay/crawler/internal/github"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/output/diagnosis"
	"github.com/mcpassay/mcpassay/internal/web"
)

func (s Setup) github() *probe {
	return &probe{string(facts.GitHub), public(s.Config.Upstream.GitHub), func(ctx context.Context, last func() *web.Exchange) finding {
		client := github.New(s.Layer, s.Config.Upstream.GitHub, s.Token, s.Now)
		repo := client.Hello(ctx)
		found := judge(repo, last(), github.WellKnown, func(*facts.GitHubRepo) string { return "found" })
		quota, known := quotaOf(last())
		switch {
		case client.Err() != nil && found.code != diagnosis.WebPage:
			found = finding{diagnosis.BadToken, "HTTP 401"}
		case client.Spent() && known && quota.left == 0:
			found = finding{diagnosis.SpentQuota, "refused"}
		case client.Spent() && found.code != diagnosis.RateLimited:
			found = finding{diagnosis.RateLimited, "a rate limit"}
		case found.code != diagnosis.Sound:
		case s.Token == "":
			found.code = diagnosis.NoToken
		case known && quota.left < quota.limit/10:
			found.code = diagnosis.LowQuota
		}
		found.detail += "; " + access(s.Token)
		if known {
			found.detail += fmt.Sprintf("; quota %d of %d until %s", quota.left, quota.limit, quota.reset.UTC().Format("15:04 UTC"))
		}
		return found
	}}
}

// tokenKinds are keyed by the prefix that GitHub gives each kind.
var tokenKinds = map[string]string{
	"github_pat_": "a fine-grained token", "ghp_": "a classic token", "ghs_": "an Actions or app token", "gho_": "an OAuth token", "ghu_": "an app user's token",
}

func access(token string) string {
	if token == "" {
		return "REST with no token"
	}
	for prefix, kind := range tokenKinds {
		if strings.HasPrefix(token, prefix) {
			return "GraphQL with " + kind
		}
	}
	return "GraphQL with a token"
}

type quota struct {
	left, limit int
	reset       time.Time
}

func quotaOf(last *web.Exchange) (q quota, known bool) {
	if last == nil {
		return q, false
	}
	left, noLeft := strconv.Atoi(last.Header.Get("X-Ratelimit-Remaining"))
	limit, noLimit := strconv.Atoi(last.Header.Get("X-Ratelimit-Limit"))
	return quota{left, limit, web.QuotaReset(last.Header)}, noLeft == nil && noLimit == nil
}
