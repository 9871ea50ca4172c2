package github

import (
	"context"
	"path"
	"sync"
	"time"

	"github.com/mcpassay/mcpassay/crawler/internal/memo"
	"github.com/mcpassay/mcpassay/crawler/internal/project"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/web"
)

// startWith is the least quota with which a place is begun: enough to finish it, and to leave a
// little for what the servers already begun ask later.
const startWith = 8

// anonymous reads what GraphQL does not give, such as the public repositories of an organisation with
// an IP allow list. Its 60 requests an hour serve about ten places, so each is read to the end before the
// next is begun, in the order asked: those that are left stay due, and come first another day.
type anonymous struct {
	*rest
	turn  sync.Mutex
	files memo.Map[File, facts.Fact[Content]]
}

func (a *anonymous) survey(ctx context.Context, place Place) Survey {
	a.turn.Lock()
	defer a.turn.Unlock()
	if quota := a.quota.Load(); quota != nil && quota.Remaining < startWith && time.Now().Before(quota.Reset.Time) {
		return Survey{Repo: web.Failed[facts.GitHubRepo](a.web, web.ErrRateLimited)}
	}
	s := a.rest.survey(ctx, place)
	repo := s.Repo.Value
	if repo == nil || repo.Blocked {
		return s
	}
	for _, name := range project.Files {
		a.file(ctx, File{Repo: repo.FullName, Path: path.Join(place.Folder, name)})
	}
	for _, home := range LicenseHomes(repo, place.Folder) {
		if list := a.file(ctx, home).Value; list != nil {
			for _, folder := range LicenseFolders(repo, home, list.Folders) {
				a.file(ctx, folder)
			}
		}
	}
	return s
}

// file asks once for each file.
func (a *anonymous) file(ctx context.Context, f File) facts.Fact[Content] {
	return a.files.Get(f.normal(), func() facts.Fact[Content] { return a.rest.file(ctx, f) })
}
