package checks

import (
	"time"

	"github.com/mcpassay/mcpassay/internal/facts"
)

const maintainedDays = 365

func maintenance(s *facts.Server, now time.Time) []observation {
	return withRepository(s, func(repo *facts.GitHubRepo, url string) []observation {
		recent := func(t time.Time) bool { return now.Sub(t)/day <= maintainedDays }
		last := repo.CommittedAt
		if repo.ReleasedAt.After(last) {
			last = repo.ReleasedAt
		}
		switch {
		case recent(repo.CommittedAt):
			return observe(passed, "recent_commit", url+"/commits", "date", date(repo.CommittedAt)).alone()
		case recent(repo.ReleasedAt):
			return observe(passed, "recent_release", url+"/releases", "date", date(repo.ReleasedAt)).alone()
		case last.IsZero():
			return observe(failed, "repository_empty", url).alone()
		}
		return observe(failed, "inactive", url+"/commits", "date", date(last)).alone()
	})
}
