package listings

import (
	"bytes"
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/PuerkitoBio/goquery"
	"github.com/gocolly/colly/v2"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/repourl"
)

const (
	pagePrefix   = "github.com/"
	maxPageBytes = 10 << 20
)

// textLink finds GitHub addresses in Markdown, but not those inside another address or shown as an image.
var textLink = regexp.MustCompile(`(?i)(!\[[^\]\n]*\]\(|src=["']?|[\w/=])?(https?://(?:www\.)?github\.com/[\w./~%-]*[\w/])`)

// addPages lists each repository that a page links and no other listing names. It reports whether every page was read.
func (r *Reader) addPages(ctx context.Context, all map[string]Server) bool {
	named := map[string]bool{}
	for _, server := range all {
		if repo, ok := repourl.Parse(server.Listing.Repository); ok {
			named[repo.Key()] = true
		}
	}
	complete := true
	c := collector(ctx, r.pages)
	c.IgnoreRobotsTxt = false
	for _, page := range r.config.Pages {
		repos, err := linkedRepositories(c, page)
		if err != nil {
			r.warn(fmt.Errorf("page %s: %w", page, err))
			complete = false
		}
		for _, repo := range repos {
			server := FromRepository(repo)
			server.Listing.SourceURL = page
			if _, taken := all[server.Name]; !taken && !named[repo.Key()] {
				all[server.Name], named[repo.Key()] = server, true
			}
		}
	}
	return complete
}

// FromRepository lists a repository. Its packages and remotes are found later, in its own files.
func FromRepository(repo repourl.Repo) Server {
	return Server{Name: pagePrefix + repo.Path, Listing: evidence.Listing{Repository: repo.URL(), Subfolder: repo.Folder, Source: evidence.SourcePage}}
}

// linkedRepositories returns each GitHub repository once, with a folder only if all its links agree on it.
func linkedRepositories(c *colly.Collector, page string) ([]repourl.Repo, error) {
	reply, err := visit(c, page)
	if err != nil {
		return nil, err
	}
	links, err := pageLinks(reply)
	var repos []repourl.Repo
	index := map[string]int{}
	for _, link := range links {
		repo, ok := repourl.Parse(link)
		if !ok || !repo.OnGitHub() {
			continue
		}
		if i, seen := index[repo.Key()]; !seen {
			index[repo.Key()], repos = len(repos), append(repos, repo)
		} else if repos[i].Folder != repo.Folder {
			repos[i].Folder = ""
		}
	}
	return repos, err
}

func pageLinks(reply *colly.Response) ([]string, error) {
	var links []string
	path := strings.ToLower(reply.Request.URL.Path)
	if strings.HasSuffix(path, ".md") && !strings.Contains(path, "/blob/") || !strings.Contains(reply.Headers.Get("Content-Type"), "html") {
		for _, m := range textLink.FindAllSubmatch(reply.Body, -1) {
			if len(m[1]) == 0 {
				links = append(links, string(m[2]))
			}
		}
		return links, nil
	}
	document, err := goquery.NewDocumentFromReader(bytes.NewReader(reply.Body))
	if err != nil {
		return nil, err
	}
	for _, anchor := range document.Find("a[href]").EachIter() {
		links = append(links, reply.Request.AbsoluteURL(anchor.AttrOr("href", "")))
	}
	return links, nil
}
