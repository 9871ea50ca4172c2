package github

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"

	gh "github.com/google/go-github/v62/github"

	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/web"
)

type graphql struct {
	*api
	anonymous *anonymous
	rejected  atomic.Bool

	surveySize, textSize batchSize
	turn                 sync.Mutex
	// lost counts the questions that have failed alone since a query was last answered.
	lost atomic.Int64
}

// answer is what a query said of one repository.
type answer struct {
	repo    facts.Fact[facts.GitHubRepo]
	objects []objectNode
	// refused is set when the repository is neither readable through GraphQL nor known to be missing.
	refused bool
}

type queryReply struct {
	Data   map[string]*repoNode
	Errors []queryError
}

type queryError struct {
	Type, Message string
	Path          []json.RawMessage
}

// send asks questions in one query. Several are not tried again, since halves stand a better chance.
func (g *graphql) send(ctx context.Context, questions []question) ([]answer, error) {
	if g.rejected.Load() {
		return nil, web.StatusError(http.StatusUnauthorized)
	}
	if len(questions) > 1 {
		ctx = web.Tentative(ctx)
	}
	var reply queryReply
	err := g.call(ctx, func() error {
		reply = queryReply{}
		req, err := g.NewRequest(http.MethodPost, "graphql", buildQuery(questions))
		if err != nil {
			return err
		}
		resp, err := g.do(ctx, req, &reply)
		if err != nil {
			return err
		}
		return reply.failure(resp.Header)
	})
	if web.IsStatus(err, http.StatusUnauthorized) {
		g.rejected.Store(true)
	}
	if err != nil {
		return nil, err
	}
	answers := make([]answer, len(questions))
	for i, q := range questions {
		if answers[i], err = reply.answer(fmt.Sprint("r", i), q); err != nil {
			answers[i] = g.unavailable(err)
		}
	}
	return answers, nil
}

// failure returns the error of a whole query, which GraphQL sends with the status 200.
func (r *queryReply) failure(header http.Header) error {
	for _, e := range r.Errors {
		switch {
		case strings.HasPrefix(e.Type, "RATE_LIMIT"):
			return &gh.RateLimitError{Rate: gh.Rate{Reset: gh.Timestamp{Time: web.QuotaReset(header)}}}
		case len(e.Path) == 0 && strings.Contains(e.Message, "Something went wrong"), e.Type == "RESOURCE_LIMITS_EXCEEDED", e.Type == "MAX_NODE_LIMIT_EXCEEDED":
			return web.StatusError(http.StatusInternalServerError)
		}
	}
	if len(r.Data) == 0 {
		return web.ErrBadReply
	}
	return nil
}

// answer takes one repository from the reply. Only NOT_FOUND on the alias itself means that it is missing,
// and after any other error under the alias a null field does not mean that something is absent.
func (r *queryReply) answer(alias string, q question) (answer, error) {
	for _, e := range r.Errors {
		switch {
		case len(e.Path) == 0 || string(e.Path[0]) != `"`+alias+`"`:
		case len(e.Path) == 1 && e.Type == "NOT_FOUND":
			return answer{}, nil
		case e.Type == "FORBIDDEN" || strings.Contains(e.Message, "access blocked"):
			return answer{refused: true}, nil
		default:
			return answer{}, web.ErrBadReply
		}
	}
	node := r.Data[alias]
	if node == nil || node.DatabaseID == 0 || q.details && node.NameWithOwner == "" {
		return answer{}, web.ErrBadReply
	}
	objects := [maxObjects]objectNode{node.F0, node.F1, node.F2, node.F3, node.F4, node.F5, node.F6, node.F7}
	return answer{repo: node.fact(), objects: objects[:len(q.objects)]}, nil
}
