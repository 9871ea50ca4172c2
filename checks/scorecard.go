package checks

import (
	"strconv"
	"time"

	"github.com/mcpassay/mcpassay/internal/facts"
)

const goodScorecard = 7

func scorecardPage(repo *facts.GitHubRepo) string {
	return "https://scorecard.dev/viewer/?uri=github.com/" + repo.FullName
}

func scorecard(s *facts.Server, _ time.Time) []observation {
	return withRepository(s, func(repo *facts.GitHubRepo, _ string) []observation {
		fact := s.Repository.Scorecard
		viewer := scorecardPage(repo)
		switch {
		case fact.Outage != nil:
			return unavailable(fact.Outage).alone()
		case fact.Value == nil:
			return observe(skipped, "scorecard_none", "").alone()
		case fact.Value.Score < 0:
			return observe(skipped, "scorecard_inconclusive", viewer).alone()
		}
		score := fact.Value.Score
		args := []string{"score", strconv.FormatFloat(score, 'f', -1, 64), "date", date(fact.Value.Date), "commit", fact.Value.Commit}
		if score >= goodScorecard {
			return observe(passed, "scorecard_good", viewer, args...).alone()
		}
		o := observe(partial, "scorecard_low", viewer, args...)
		o.share = score / 10
		return o.alone()
	})
}
