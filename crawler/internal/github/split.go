package github

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"sync"

	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/web"
)

// WellKnown is GitHub's own example repository.
const WellKnown = "octocat/Hello-World"

const (
	// growAfter is how many full batches are answered before a size that has shrunk is doubled, so that
	// stray failures do not add up over a long run.
	growAfter = 25
	// After maxLost questions in a row have failed alone, batches are not split until a query is answered.
	maxLost = 100
)

// control is a light question with every kind of field. While it fails, no batch is to blame.
var control = question{repo: WellKnown, details: true, objects: []objectQuestion{{"README", blobText}, {"", treeList}}}

// batchSize is how many questions of one kind GitHub answers in a query, as far as this run has found.
type batchSize struct {
	most int

	mu            sync.Mutex
	now, answered int
}

func (s *batchSize) get() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.now
}

// tooMany notes that n questions failed together and not apart. It at most halves the size, since a few
// large repositories say little of the others.
func (s *batchSize) tooMany(n int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.now = min(s.now, (max(n, s.now)+1)/2)
}

func (s *batchSize) fitted(n int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if n < s.now || s.now == s.most {
		return
	}
	if s.answered++; s.answered == growAfter {
		s.now, s.answered = min(2*s.now, s.most), 0
	}
}

// ask answers the questions in batches.
func (g *graphql) ask(ctx context.Context, questions []question, size *batchSize) []answer {
	return slices.Concat(each(ctx, slices.Collect(slices.Chunk(questions, size.most)), func(ctx context.Context, batch []question) []answer {
		// A batch that must wait anyway waits here, where it can still learn from the one before it.
		if g.web.Serial() {
			g.turn.Lock()
			defer g.turn.Unlock()
		}
		s := search{graphql: g, size: size}
		s.ask(ctx, batch, len(batch))
		return s.answers
	})...)
}

// search answers one batch, halving whatever fails as a whole: for its weight, or for one repository in it.
// A question that fails alone while the control is answered is left to REST.
type search struct {
	*graphql
	size    *batchSize
	answers []answer
	// controlled is set once GitHub has answered the control, and outage once it has not.
	controlled bool
	outage     error
}

// ask sends questions at most n to a query. It reports whether none of them failed alone.
func (s *search) ask(ctx context.Context, questions []question, n int) bool {
	sound := true
	for len(questions) > 0 {
		part := questions[:min(n, s.size.get(), len(questions))]
		sound, questions = s.askTogether(ctx, part) && sound, questions[len(part):]
	}
	return sound
}

func (s *search) askTogether(ctx context.Context, part []question) bool {
	if s.outage != nil {
		return s.fail(part)
	}
	answers, err := s.send(ctx, part)
	alone := len(part) == 1
	switch {
	case err == nil:
		s.lost.Store(0)
		s.size.fitted(len(part))
		s.answers = append(s.answers, answers...)
		return true
	case ctx.Err() != nil, errors.Is(err, web.ErrRateLimited), web.IsStatus(err, http.StatusUnauthorized), s.lost.Load() >= maxLost:
		s.outage = err
	case alone || !s.controlled:
		_, s.outage = s.send(ctx, []question{control})
		s.controlled = true
	}
	switch {
	case s.outage != nil:
		return s.fail(part)
	case alone:
		s.lost.Add(1)
		s.answers = append(s.answers, answer{refused: true})
		return false
	}
	sound := s.ask(ctx, part, (len(part)+1)/2)
	if sound {
		s.size.tooMany(len(part))
	}
	return sound
}

func (s *search) fail(part []question) bool {
	s.answers = append(s.answers, slices.Repeat([]answer{s.unavailable(s.outage)}, len(part))...)
	return false
}

func (g *graphql) unavailable(err error) answer {
	return answer{repo: facts.Unavailable[facts.GitHubRepo](g.web.Outage(err))}
}
