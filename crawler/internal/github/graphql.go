package github

import (
	"context"
	"path"
	"regexp"
	"slices"

	"github.com/mcpassay/mcpassay/internal/facts"
)

// GitHub ends a query after 10 seconds, so one that carries text names fewer repositories.
const (
	surveyBatch = 50
	textBatch   = 25
	// maxObjects bounds one question, so that a repository of many servers can be split too.
	maxObjects = 8
)

const usualReadme = "README.md"

// readmeNames are tried in order; a translation such as README.ja.md is not the README.
var readmeNames = []*regexp.Regexp{
	regexp.MustCompile(`(?i)^readme\.(md|markdown)$`),
	regexp.MustCompile(`(?i)^readme(\.[a-z]+)?$`),
}

func (g *graphql) identify(ctx context.Context, repos []string) []facts.Fact[facts.GitHubRepo] {
	questions := make([]question, len(repos))
	for i, repo := range repos {
		questions[i] = question{repo: repo, details: true}
	}
	found := make([]facts.Fact[facts.GitHubRepo], len(repos))
	for i, a := range g.ask(ctx, questions, &g.surveySize) {
		if found[i] = a.repo; a.refused {
			found[i] = g.anonymous.identify(ctx, repos[i])
		}
	}
	return found
}

func (g *graphql) survey(ctx context.Context, places []Place, refused func(context.Context, Place) Survey) []Survey {
	questions := make([]question, len(places))
	for i, place := range places {
		questions[i] = question{repo: place.Repo, details: true, objects: []objectQuestion{{path.Join(place.Folder, usualReadme), blobID}}}
		if place.Folder == "" {
			// GitHub shows this one instead of the root's.
			questions[i].objects = slices.Insert(questions[i].objects, 0, objectQuestion{path.Join(".github", usualReadme), blobID})
		}
	}
	surveys := make([]Survey, len(places))
	var unusual []int
	var listings []question
	for i, a := range g.ask(ctx, questions, &g.surveySize) {
		surveys[i].Repo = a.repo
		switch found := slices.IndexFunc(a.objects, func(o objectNode) bool { return o.OID != "" }); {
		case a.refused:
			surveys[i] = refused(ctx, places[i])
		case a.repo.Value == nil || a.repo.Value.Blocked:
		case found >= 0:
			surveys[i].Readme = facts.Found(Readme{Path: questions[i].objects[found].path, ID: a.objects[found].OID})
		default:
			unusual, listings = append(unusual, i), append(listings, readmeFolders(places[i]))
		}
	}
	for i, a := range g.ask(ctx, listings, &g.surveySize) {
		surveys[unusual[i]].Readme = findReadme(listings[i], a)
	}
	return surveys
}

// readmeFolders asks for the folders where GitHub looks for a README, since GraphQL has no field for it.
func readmeFolders(place Place) question {
	q := question{repo: place.Repo}
	folders := []string{".github", "", "docs"}
	if place.Folder != "" {
		folders = slices.Insert(folders, 0, place.Folder)
	}
	for _, folder := range folders {
		q.objects = append(q.objects, objectQuestion{folder, treeList})
	}
	return q
}

func findReadme(q question, a answer) facts.Fact[Readme] {
	if outage := a.outage(); outage != nil {
		return facts.Unavailable[Readme](outage)
	}
	for i, folder := range a.objects {
		for _, name := range readmeNames {
			for _, entry := range folder.Entries {
				if entry.Type == "blob" && name.MatchString(entry.Name) {
					return facts.Found(Readme{Path: path.Join(q.objects[i].path, entry.Name), ID: entry.OID})
				}
			}
		}
	}
	return facts.Fact[Readme]{}
}

// outage is set unless the repository answered. It is for one that answered a moment ago,
// whose files are then unknown rather than absent.
func (a answer) outage() *facts.Outage {
	if a.repo.Value == nil && a.repo.Outage == nil {
		return &facts.Outage{Service: facts.GitHub, Cause: facts.Refused}
	}
	return a.repo.Outage
}

func (g *graphql) files(ctx context.Context, files []File) []facts.Fact[Content] {
	var questions []question
	for i, file := range files {
		if i == 0 || file.Repo != files[i-1].Repo || len(questions[len(questions)-1].objects) == maxObjects {
			questions = append(questions, question{repo: file.Repo})
		}
		object := objectQuestion{file.Path, blobText}
		if file.Folder {
			object.fields = treeList
		}
		last := &questions[len(questions)-1]
		last.objects = append(last.objects, object)
	}
	contents := make([]facts.Fact[Content], 0, len(files))
	for i, a := range g.ask(ctx, questions, &g.textSize) {
		for j := range questions[i].objects {
			switch {
			case a.refused:
				contents = append(contents, g.anonymous.file(ctx, files[len(contents)]))
			case a.outage() != nil:
				contents = append(contents, facts.Unavailable[Content](a.outage()))
			default:
				contents = append(contents, a.objects[j].content())
			}
		}
	}
	return contents
}

func (n objectNode) content() facts.Fact[Content] {
	if n.OID == "" && n.Entries == nil {
		return facts.Fact[Content]{}
	}
	// GitHub gives no text for what it takes to be binary, so such a file counts as unread.
	content := Content{Text: n.Text, Cut: n.IsTruncated || n.IsBinary}
	for _, entry := range n.Entries {
		content.Names = append(content.Names, entry.Name)
		if entry.Type == "tree" {
			content.Folders = append(content.Folders, entry.Name)
		}
	}
	return facts.Found(content)
}
