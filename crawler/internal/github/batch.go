package github

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	gh "github.com/google/go-github/v62/github"

	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/web"
)

// maxSplits bounds the halving of a batch that is too heavy, so that an outage costs few requests.
const maxSplits = 2

var errTooHeavy = errors.New("the query passed GitHub's resource limits")

type graphql struct {
	*api
	// anonymous reads what GitHub refuses to a token, such as the public repositories of an
	// organisation with an IP allow list.
	anonymous *rest
	rejected  atomic.Bool
}

// answer is what a query said of one repository.
type answer struct {
	repo    facts.Fact[facts.GitHubRepo]
	objects []objectNode
	// refused is set when the repository is neither readable with the token nor known to be missing.
	refused bool
}

type queryReply struct {
	Data   map[string]json.RawMessage
	Errors []queryError
}

type queryError struct {
	Type, Message string
	Path          []json.RawMessage
}

// ask answers the questions in batches of the given size.
func (g *graphql) ask(ctx context.Context, questions []question, size int) []answer {
	batches := each(ctx, slices.Collect(slices.Chunk(questions, size)), func(ctx context.Context, batch []question) []answer {
		return g.askBatch(ctx, batch, 0)
	})
	return slices.Concat(batches...)
}

func (g *graphql) askBatch(ctx context.Context, batch []question, splits int) []answer {
	reply, err := g.send(ctx, buildQuery(batch))
	heavy := errors.Is(err, errTooHeavy) || web.IsStatus(err, http.StatusBadGateway) || web.IsStatus(err, http.StatusGatewayTimeout)
	if half := len(batch) / 2; heavy && half > 0 && (splits < maxSplits || errors.Is(err, errTooHeavy)) {
		return append(g.askBatch(ctx, batch[:half], splits+1), g.askBatch(ctx, batch[half:], splits+1)...)
	}
	answers := make([]answer, len(batch))
	for i, q := range batch {
		failure := err
		if failure == nil {
			answers[i], failure = reply.answer(fmt.Sprint("r", i), q)
		}
		if failure != nil {
			answers[i] = answer{repo: facts.Unavailable[facts.GitHubRepo](g.web.Outage(failure))}
		}
	}
	return answers
}

func (g *graphql) send(ctx context.Context, q query) (queryReply, error) {
	if g.rejected.Load() {
		return queryReply{}, ErrBadToken
	}
	var reply queryReply
	err := g.call(ctx, func() error {
		reply = queryReply{}
		req, err := g.NewRequest(http.MethodPost, "graphql", q)
		if err != nil {
			return err
		}
		resp, err := g.Do(ctx, req, &reply)
		if err != nil {
			return err
		}
		return reply.failure(resp.Header)
	})
	if web.IsStatus(err, http.StatusUnauthorized) {
		g.rejected.Store(true)
	}
	return reply, err
}

// failure returns the error of a whole query, which GraphQL sends with the status 200.
func (r *queryReply) failure(header http.Header) error {
	for _, e := range r.Errors {
		switch {
		case strings.Contains(e.Message, "secondary rate limit"):
			return &gh.RateLimitError{Rate: gh.Rate{Reset: gh.Timestamp{Time: time.Now().Add(time.Minute)}}}
		case strings.HasPrefix(e.Type, "RATE_LIMIT"):
			return &gh.RateLimitError{Rate: gh.Rate{Reset: gh.Timestamp{Time: web.QuotaReset(header)}}}
		case e.Type == "RESOURCE_LIMITS_EXCEEDED", e.Type == "MAX_NODE_LIMIT_EXCEEDED":
			return errTooHeavy
		}
	}
	if r.Data == nil && len(r.Errors) > 0 && strings.Contains(r.Errors[0].Message, "timeout") {
		return web.StatusError(http.StatusGatewayTimeout)
	}
	if r.Data == nil {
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
	var node repoNode
	var fields map[string]json.RawMessage
	if err := errors.Join(json.Unmarshal(r.Data[alias], &node), json.Unmarshal(r.Data[alias], &fields)); err != nil {
		return answer{}, err
	}
	if node.DatabaseID == 0 || q.details && node.NameWithOwner == "" {
		return answer{}, web.ErrBadReply
	}
	a := answer{repo: node.fact(), objects: make([]objectNode, len(q.objects))}
	for i := range a.objects {
		if raw, ok := fields[fmt.Sprint("f", i)]; ok {
			if err := json.Unmarshal(raw, &a.objects[i]); err != nil {
				return answer{}, err
			}
		}
	}
	return a, nil
}
