package site

import (
	"hash/crc32"
	"strings"
	"testing"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/repourl"
	"github.com/mcpassay/mcpassay/internal/sharedtest"
	"github.com/mcpassay/mcpassay/internal/subject"
	"github.com/mcpassay/mcpassay/site/internal/fixture"
)

type corpusListing struct {
	Name, Title, Description, Version string
	Repository                        struct{ URL, Subfolder string }
	Packages                          []struct{ RegistryType, Identifier, Version string }
	Remotes                           []evidence.Remote
}

// corpusRecords returns a record for the newest of each real listing. Its results are made up: its verdict
// follows from a hash of its name, and only its publisher and its stars are what a crawl would find.
func corpusRecords(t testing.TB) []*evidence.Record {
	t.Helper()
	stars := map[string]int{}
	for _, row := range sharedtest.Lines[struct {
		Repo  string
		Stars int
	}](t, "corpus/repos.jsonl") {
		stars[strings.ToLower(row.Repo)] = row.Stars
	}
	var records []*evidence.Record
	var gateways subject.Gateways
	rows := sharedtest.Lines[struct{ Server corpusListing }](t, "corpus/listings.jsonl")
	for i, row := range rows {
		if i+1 == len(rows) || rows[i+1].Server.Name != row.Server.Name {
			r := corpusRecord(row.Server, stars)
			gateways.Add(r.Name, &r.Listing)
			records = append(records, r)
		}
	}
	for _, r := range records {
		r.Latest().Publisher.Gateway = gateways.Has(r.Name, &r.Listing)
	}
	return records
}

func corpusRecord(l corpusListing, stars map[string]int) *evidence.Record {
	r := fixture.Server("example.com/server", 1)
	r.Name, r.Slug, r.Tools, r.ToolLists = l.Name, evidence.Slug(l.Name), nil, nil
	if len(l.Packages) == 0 {
		fixture.DropPackage(r)
	}
	r.Listing = evidence.Listing{
		Title: l.Title, Description: l.Description, Version: l.Version, Repository: l.Repository.URL, Subfolder: l.Repository.Subfolder,
		Remotes: l.Remotes, Source: evidence.SourceOfficial, SourceURL: r.Listing.SourceURL,
	}
	result := r.Latest()
	result.Packages, result.Repository = nil, nil
	for _, p := range l.Packages {
		r.Listing.Packages = append(r.Listing.Packages, evidence.Package{Registry: p.RegistryType, Name: p.Identifier, Version: p.Version})
		release := evidence.Release{Registry: p.RegistryType, Name: p.Identifier}
		if ecosystem.Of(p.RegistryType) != nil {
			release.Version, release.NamesServer = p.Version, true
		}
		result.Packages = append(result.Packages, release)
	}

	login, domain := subject.LoginOf(l.Name, evidence.SourceOfficial), subject.DomainOf(l.Name, evidence.SourceOfficial)
	if login != "" {
		result.Publisher = &evidence.Publisher{Name: "github.com/" + login, Proof: evidence.PublisherAccount}
	} else if result.Publisher.Name = domain; domain == "" {
		result.Publisher.Proof = evidence.PublisherNone
	}
	repo, named := repourl.Parse(l.Repository.URL)
	if named {
		result.Repository = &evidence.Repository{URL: repo.URL(), Stars: stars[strings.ToLower(repo.Path)]}
	}
	if !named || len(l.Packages) == 0 && !strings.EqualFold(repo.Owner(), login) {
		result.RepositoryLink, result.LinkBasis = evidence.LinkUnconfirmed, ""
	}

	switch crc32.ChecksumIEEE([]byte(l.Name)) % 4 {
	case 0:
		fixture.Set(result, evidence.Fail, fixture.Seen("license_none"), "license")
		fixture.Set(result, evidence.Fail, fixture.Seen("inactive", "date", "2025-03-02"), "maintenance")
		fixture.Set(result, evidence.Fail, fixture.Seen("destructive_unlabelled", "tool", "delete_item_1"), "destructive_tools")
	case 1:
		fixture.Set(result, evidence.Skip, fixture.Seen("scorecard_none"), "scorecard")
	}
	return r
}
