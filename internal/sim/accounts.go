package sim

import (
	"cmp"
	"net/http"
	"path"
	"strings"
)

// Account is a GitHub account. A login that the world does not describe is a user's.
type Account struct {
	// ID is derived from the login when it is 0. It should be the OwnerID of the account's repositories.
	ID                           int64
	Gone, Organization, Verified bool
	Website                      string
}

func (s *Services) account(login string) Account {
	account := s.world.Accounts[strings.ToLower(login)]
	account.ID = cmp.Or(account.ID, numericID(login))
	return account
}

func (a Account) kind() string {
	return map[bool]string{true: "Organization", false: "User"}[a.Organization]
}

func (s *Services) ownerKind(repo *Repo) string { return s.account(path.Dir(repo.Path)).kind() }

func (s *Services) restAccount(w http.ResponseWriter, r *http.Request) {
	switch a, asOrganization := s.account(r.PathValue("login")), strings.HasPrefix(r.URL.Path, "/orgs/"); {
	case a.Gone, asOrganization && !a.Organization:
		reply(w, http.StatusNotFound, message("Not Found"))
	case asOrganization:
		reply(w, http.StatusOK, object{"id": a.ID, "type": a.kind(), "blog": a.Website, "is_verified": a.Verified})
	default:
		reply(w, http.StatusOK, object{"id": a.ID, "type": a.kind(), "blog": a.Website})
	}
}
