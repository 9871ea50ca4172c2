package checks

import (
	"slices"
	"strings"
	"time"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/subject"
)

// publisher says who is proved to publish a server: by a domain, else by a GitHub organization with a
// verified domain, else by an account.
func publisher(s *facts.Server, now time.Time) *evidence.Publisher {
	if domain := subject.DomainOf(s.Name, s.Listing.Source); domain != "" {
		return &evidence.Publisher{Name: domain, Proof: evidence.PublisherDomain, Gateway: s.Gateway, Date: s.Listing.Published}
	}
	best := &evidence.Publisher{Proof: evidence.PublisherNone}
	login := subject.LoginOf(s.Name, s.Listing.Source)
	if login != "" {
		// Once a login may have passed to another, not even a repository that names the listing proves anything.
		owner, known := s.Owner(login)
		if known && owner.ID == 0 || s.Past.Account.ID != 0 && s.Past.Account.ID != owner.ID {
			return best
		}
		best = account(login, owner, s.Listing.Published)
		best.Gateway = s.Gateway
	}
	if best.Proof == evidence.PublisherOrganization || s.Gateway {
		return best
	}
	if last := s.Past.Publisher; linkStands(s) {
		if last != nil && last.Name != "" && last.Name != "github.com/"+login {
			return last
		}
		return best
	}
	if repo := vouchingRepository(s); repo != nil {
		holder, _, _ := strings.Cut(strings.ToLower(repo.FullName), "/")
		owner, _ := s.Owner(holder)
		if owner.ID != repo.OwnerID {
			owner = evidence.Owner{}
		}
		if linked := account(holder, owner, now); best.Name == "" || linked.Proof == evidence.PublisherOrganization {
			return linked
		}
	}
	return best
}

func account(login string, owner evidence.Owner, date time.Time) *evidence.Publisher {
	if subject.IsOwnDomain(owner.Domain) {
		return &evidence.Publisher{Name: "github.com/" + login, Proof: evidence.PublisherOrganization, Domain: owner.Domain, Date: owner.At}
	}
	return &evidence.Publisher{Name: "github.com/" + login, Proof: evidence.PublisherAccount, Date: date}
}

// vouchingRepository returns the server's repository if its owner stands for the whole listing. That takes more
// than a confirmed link: a stranger can publish a name that a private package.json holds, get a server.json
// into a folder of a catalogue, or copy a listing's name to another registry and add an endpoint.
func vouchingRepository(s *facts.Server) *facts.GitHubRepo {
	link, basis := repositoryLink(s)
	if link != evidence.LinkConfirmed || s.Repository == nil || !readable(&s.Repository.RepoRef) {
		return nil
	}
	// A link page's listing is made from the repository itself. A fork's files are another's words.
	ownRoot := s.Repository.Folder == "" && !s.Repository.GitHub.Value.Fork
	nameProved := s.Listing.Source == evidence.SourceOfficial || s.Listing.Source == evidence.SourcePage && ownRoot
	manifests := s.Repository.Manifests.Value
	switch {
	case basis == "provenance" && (nameProved || len(s.Listing.Remotes) == 0) &&
		!slices.ContainsFunc(s.Packages, func(p facts.Package) bool { return provenanceSameness(s, &p) != same }):
	case nameProved && ownRoot && manifests != nil && manifests.Server != "" &&
		(manifests.Server == s.Name || s.Listing.Source == evidence.SourcePage):
	default:
		return nil
	}
	return s.Repository.GitHub.Value
}
