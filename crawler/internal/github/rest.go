package github

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	gh "github.com/google/go-github/v62/github"

	"github.com/mcpassay/mcpassay/crawler/internal/memo"
	"github.com/mcpassay/mcpassay/crawler/internal/parallel"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/web"
)

// releaseMattersAfter is the age of the last commit from which a release can decide the maintenance
// check. Before it the request is saved, since an anonymous caller has 60 an hour.
const releaseMattersAfter = 300 * 24 * time.Hour

// maxEntries is where GitHub cuts a folder's list.
const maxEntries = 1000

type rest struct {
	*api
	now        time.Time
	identities memo.Map[string, facts.Fact[facts.GitHubRepo]]
	activities memo.Map[int64, facts.Fact[facts.GitHubRepo]]
	folders    memo.Map[File, facts.Fact[Content]]
}

func each[In, Out any](ctx context.Context, inputs []In, do func(context.Context, In) Out) []Out {
	outputs := make([]Out, len(inputs))
	parallel.Each(len(inputs), 8, func(i int) { outputs[i] = do(ctx, inputs[i]) })
	return outputs
}

func get[T any](ctx context.Context, r *rest, repo, tail string) (T, error) {
	var v T
	err := r.call(ctx, func() error {
		req, err := r.NewRequest(http.MethodGet, "repos/"+repo+tail, nil)
		if err == nil {
			req.Header.Set("Accept", "application/vnd.github+json")
			_, err = r.do(ctx, req, &v)
		}
		return err
	})
	return v, err
}

// escapePath gives nothing for the root, since GitHub answers a trailing slash with 404.
func escapePath(path string) string {
	return strings.TrimSuffix((&url.URL{Path: "/" + path}).EscapedPath(), "/")
}

func (r *rest) identify(ctx context.Context, path string) facts.Fact[facts.GitHubRepo] {
	return r.identities.Get(strings.ToLower(path), func() facts.Fact[facts.GitHubRepo] {
		repo, err := get[gh.Repository](ctx, r, path, "")
		reply, refused := errors.AsType[*gh.ErrorResponse](err)
		switch {
		case web.IsStatus(err, http.StatusUnavailableForLegalReasons), refused && strings.HasPrefix(reply.Message, "Repository access blocked"):
			return facts.Found(facts.GitHubRepo{Blocked: true})
		case err != nil:
			return web.Failed[facts.GitHubRepo](r.web, err)
		case repo.GetID() == 0 || repo.GetFullName() == "":
			return web.Failed[facts.GitHubRepo](r.web, web.ErrBadReply)
		case repo.GetPrivate():
			return facts.Fact[facts.GitHubRepo]{}
		}
		return facts.Found(facts.GitHubRepo{
			ID: repo.GetID(), OwnerID: repo.GetOwner().GetID(), FullName: repo.GetFullName(), Blocked: repo.GetDisabled(), Archived: repo.GetArchived(),
			Fork: repo.GetFork(), Organization: repo.GetOwner().GetType() == "Organization",
			Stars: repo.GetStargazersCount(), License: licenseID(repo.License != nil, repo.GetLicense().GetSPDXID()),
		})
	})
}

const unknownLicense = "NOASSERTION"

func licenseID(detected bool, spdx string) string {
	if detected && spdx == "" {
		return unknownLicense
	}
	return spdx
}

func (r *rest) survey(ctx context.Context, place Place) Survey {
	found := r.identify(ctx, place.Repo)
	if found.Value == nil || found.Value.Blocked {
		return Survey{Repo: found}
	}
	s := Survey{Repo: r.activities.Get(found.Value.ID, func() facts.Fact[facts.GitHubRepo] { return r.activity(ctx, *found.Value) })}
	if s.Repo.Value == nil {
		return s
	}
	if place.Folder != "" {
		s.Readme = r.readme(ctx, found.Value.FullName, escapePath(place.Folder))
	}
	if s.Readme == (facts.Fact[Readme]{}) {
		s.Readme = r.readme(ctx, found.Value.FullName, "")
	}
	return s
}

// activity adds the latest commit and release.
func (r *rest) activity(ctx context.Context, repo facts.GitHubRepo) facts.Fact[facts.GitHubRepo] {
	commits, err := get[[]gh.RepositoryCommit](ctx, r, repo.FullName, "/commits?per_page=1")
	if err == nil && (commits == nil || len(commits) > 0 && commits[0].GetCommit().GetCommitter().GetDate().IsZero()) {
		err = web.ErrBadReply
	}
	// An empty repository answers 409.
	if err != nil && !web.IsStatus(err, http.StatusConflict) {
		return facts.Unavailable[facts.GitHubRepo](r.web.Outage(err))
	}
	if len(commits) > 0 {
		repo.Commit, repo.CommittedAt = commits[0].GetSHA(), commits[0].GetCommit().GetCommitter().GetDate().Time
	}
	if r.now.Sub(repo.CommittedAt) < releaseMattersAfter {
		return facts.Found(repo)
	}
	latest, err := get[gh.RepositoryRelease](ctx, r, repo.FullName, "/releases/latest")
	if repo.ReleasedAt = latest.GetPublishedAt().Time; err == nil && repo.ReleasedAt.IsZero() {
		err = web.ErrBadReply
	}
	if err != nil && !web.IsStatus(err, http.StatusNotFound) {
		return facts.Unavailable[facts.GitHubRepo](r.web.Outage(err))
	}
	return facts.Found(repo)
}

func (r *rest) readme(ctx context.Context, repo, folder string) facts.Fact[Readme] {
	file, content, err := r.text(ctx, repo, "/readme"+folder)
	if err != nil {
		return web.Failed[Readme](r.web, err)
	}
	return facts.Found(Readme{Path: file.GetPath(), ID: file.GetSHA(), Content: &content})
}

func (r *rest) text(ctx context.Context, repo, tail string) (gh.RepositoryContent, Content, error) {
	file, err := get[gh.RepositoryContent](ctx, r, repo, tail)
	switch {
	case err != nil:
		return file, Content{}, err
	case file.GetEncoding() == "none": // over 1 MB, so past maxText too
		return file, Content{Cut: true}, nil
	case file.Content == nil && file.GetType() == "":
		return file, Content{}, web.ErrBadReply
	}
	text, err := file.GetContent()
	return file, Content{Text: text[:min(len(text), maxText)], Cut: len(text) > maxText}, err
}

// file asks for nothing that a folder's list rules out, which pays for the list.
func (r *rest) file(ctx context.Context, f File) facts.Fact[Content] {
	f = f.normal()
	// The root is listed anyway; the parent of a deeper folder is not.
	if parent, name := path.Split(f.Path); !f.Folder || parent == "" && name != "" {
		folder := r.file(ctx, File{Repo: f.Repo, Path: parent, Folder: true})
		if folder.Value == nil || len(folder.Value.Names) < maxEntries && !slices.Contains(folder.Value.Names, name) {
			return facts.Fact[Content]{Outage: folder.Outage}
		}
	}
	tail := "/contents" + escapePath(f.Path)
	if f.Folder {
		return r.folders.Get(f, func() facts.Fact[Content] { return r.found(r.list(ctx, f.Repo, tail)) })
	}
	_, content, err := r.text(ctx, f.Repo, tail)
	return r.found(content, err)
}

func (f File) normal() File {
	f.Repo, f.Path = strings.ToLower(f.Repo), strings.Trim(path.Clean("/"+f.Path), "/")
	return f
}

func (r *rest) list(ctx context.Context, repo, tail string) (content Content, err error) {
	entries, err := get[[]gh.RepositoryContent](ctx, r, repo, tail)
	for _, entry := range entries {
		content.Names = append(content.Names, entry.GetName())
		if entry.GetType() == "dir" {
			content.Folders = append(content.Folders, entry.GetName())
		}
	}
	if err == nil && entries == nil {
		err = web.ErrBadReply
	}
	return content, err
}

func (r *rest) found(content Content, err error) facts.Fact[Content] {
	switch {
	case isOtherKind(err):
		return facts.Fact[Content]{}
	case err != nil:
		return web.Failed[Content](r.web, err)
	}
	return facts.Found(content)
}

// isOtherKind recognises a file where a folder was asked for, and the reverse.
func isOtherKind(err error) bool {
	wrong, ok := errors.AsType[*json.UnmarshalTypeError](err)
	return ok && wrong.Field == "" && (wrong.Value == "object" || wrong.Value == "array")
}
