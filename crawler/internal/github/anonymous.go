package github

import (
	"context"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mcpassay/mcpassay/crawler/internal/memo"
	"github.com/mcpassay/mcpassay/crawler/internal/project"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/web"
)

const (
	// startWith is the least quota with which a place is begun: enough to finish it, and to leave a
	// little for what the servers already begun ask later.
	startWith = 8
	// maxEntries is where GitHub cuts a folder's list.
	maxEntries = 1000
)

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
	if repo.License == "" || repo.License == unknownLicense {
		root := a.file(ctx, File{Repo: repo.FullName, Folder: true})
		if root.Value != nil {
			for _, name := range root.Value.Names {
				if isLicenseFolder(name) {
					a.file(ctx, File{Repo: repo.FullName, Path: name, Folder: true})
				}
			}
		}
	}
	return s
}

// file asks once for each file, and not at all for one that its folder does not list.
func (a *anonymous) file(ctx context.Context, f File) facts.Fact[Content] {
	f.Repo, f.Path = strings.ToLower(f.Repo), strings.Trim(path.Clean("/"+f.Path), "/")
	return a.files.Get(f, func() facts.Fact[Content] {
		if parent, name := path.Split(f.Path); !f.Folder || parent == "" && isLicenseFolder(name) {
			folder := a.file(ctx, File{Repo: f.Repo, Path: parent, Folder: true})
			if folder.Value == nil || len(folder.Value.Names) < maxEntries && !slices.Contains(folder.Value.Names, name) {
				return facts.Fact[Content]{Outage: folder.Outage}
			}
		}
		return a.rest.file(ctx, f)
	})
}

func isLicenseFolder(name string) bool { return strings.EqualFold(name, "licenses") }
