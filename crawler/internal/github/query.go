package github

import (
	"fmt"
	"strings"
	"time"

	"github.com/mcpassay/mcpassay/internal/facts"
)

const (
	repoFields = `databaseId nameWithOwner owner{__typename ... on User{databaseId} ... on Organization{databaseId}} ` +
		`isPrivate isArchived isFork isDisabled stargazerCount licenseInfo{spdxId} ` +
		`latestRelease{publishedAt} defaultBranchRef{target{... on Commit{oid committedDate}}}`
	blobID   = `... on Blob{oid}`
	blobText = `... on Blob{oid isBinary isTruncated text}`
	treeList = `... on Tree{entries{name type oid}}`
)

// question is what one query asks of one repository.
type question struct {
	repo    string
	details bool
	objects []objectQuestion
}

type objectQuestion struct{ path, fields string }

type query struct {
	Query     string            `json:"query"`
	Variables map[string]string `json:"variables"`
}

// buildQuery aliases the repositories r0, r1, ... and their objects f0, f1, .... Outside text goes in variables only.
func buildQuery(questions []question) query {
	var declared []string
	var body strings.Builder
	q := query{Variables: map[string]string{}}
	variable := func(name, value string) string {
		declared = append(declared, "$"+name+":String!")
		q.Variables[name] = value
		return "$" + name
	}
	for i, question := range questions {
		owner, name, _ := strings.Cut(question.repo, "/")
		fields := "databaseId"
		if question.details {
			fields = repoFields
		}
		fmt.Fprintf(&body, " r%d: repository(owner:%s,name:%s){%s", i, variable(fmt.Sprint("o", i), owner), variable(fmt.Sprint("n", i), name), fields)
		for j, object := range question.objects {
			fmt.Fprintf(&body, " f%d: object(expression:%s){%s}", j, variable(fmt.Sprintf("p%d_%d", i, j), "HEAD:"+object.path), object.fields)
		}
		body.WriteString("}")
	}
	q.Query = "query(" + strings.Join(declared, ",") + "){" + body.String() + "}"
	return q
}

type repoNode struct {
	DatabaseID    int64
	NameWithOwner string
	Owner         struct {
		DatabaseID int64
		Type       string `json:"__typename"`
	}
	IsPrivate, IsArchived, IsFork, IsDisabled bool
	StargazerCount                            int
	LicenseInfo                               *struct{ SpdxID string }
	LatestRelease                             struct{ PublishedAt time.Time }
	DefaultBranchRef                          struct {
		Target struct {
			OID           string
			CommittedDate time.Time
		}
	}
	// These are fields and no map, so that a README's text is decoded once.
	F0, F1, F2, F3, F4, F5, F6, F7 objectNode
}

func (n *repoNode) fact() facts.Fact[facts.GitHubRepo] {
	if n.IsPrivate {
		return facts.Fact[facts.GitHubRepo]{}
	}
	head := n.DefaultBranchRef.Target
	repo := facts.GitHubRepo{
		ID: n.DatabaseID, OwnerID: n.Owner.DatabaseID, FullName: n.NameWithOwner, Blocked: n.IsDisabled, Archived: n.IsArchived, Stars: n.StargazerCount,
		Fork: n.IsFork, Organization: n.Owner.Type == "Organization", Commit: head.OID, CommittedAt: head.CommittedDate, ReleasedAt: n.LatestRelease.PublishedAt,
	}
	if n.LicenseInfo != nil {
		repo.License = licenseID(true, n.LicenseInfo.SpdxID)
	}
	return facts.Found(repo)
}

// objectNode is zero for a path that does not exist.
type objectNode struct {
	OID                   string
	IsBinary, IsTruncated bool
	Text                  string
	Entries               []treeEntry
}

type treeEntry struct{ Name, Type, OID string }
