package sim

import (
	"encoding/base64"
	"maps"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpassay/mcpassay/internal/facts"
)

// PublicGitHub is the real host of GitHub's API, which also leads here through [Services.Network].
const PublicGitHub = "api.github.com"

const allowListMessage = "Although you appear to have the correct authorization credentials, the organization has an IP allow list enabled."

func message(text string) object { return object{"message": text} }

func (s *Services) githubRoutes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /graphql", s.graphql)
	mux.HandleFunc("GET /users/{login}", s.restAccount)
	mux.HandleFunc("GET /orgs/{login}", s.restAccount)
	for tail, answer := range map[string]func(*Repo, *http.Request) (int, any){
		"": s.restRepo, "/commits": restCommits, "/releases/latest": restRelease,
		"/readme": restReadme, "/readme/{path...}": restReadme, "/contents": restContents, "/contents/{path...}": restContents,
		"/releases/tags/{tag}": restTaggedRelease, "/attestations/{digest}": s.restAttestations,
	} {
		handler := func(w http.ResponseWriter, r *http.Request) { s.rest(w, r, answer) }
		mux.HandleFunc("GET /repos/{owner}/{name}"+tail, handler)
		mux.HandleFunc("GET /repositories/{id}"+tail, handler)
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		token := r.Header.Get("Authorization")
		switch {
		case r.UserAgent() == "":
			reply(w, http.StatusForbidden, message("Please make sure your request has a User-Agent header"))
		case token == "Bearer "+RevokedToken, token == "" && r.Method == http.MethodPost:
			reply(w, http.StatusUnauthorized, message("Bad credentials"))
		case s.github.crowded(r.Context()):
			w.Header().Set("Retry-After", "1")
			reply(w, http.StatusForbidden, message("You have exceeded a secondary rate limit. Please wait a few minutes before you try again."))
		case s.github.spend(w.Header(), token == ""):
			mux.ServeHTTP(w, r)
		case r.Method == http.MethodPost:
			reply(w, http.StatusOK, object{"errors": []object{{"type": "RATE_LIMITED", "message": "API rate limit exceeded"}}})
		default:
			reply(w, http.StatusForbidden, message("API rate limit exceeded"))
		}
	})
}

func (s *Services) rest(w http.ResponseWriter, r *http.Request, answer func(*Repo, *http.Request) (int, any)) {
	asked := r.PathValue("owner") + "/" + r.PathValue("name")
	repo := s.index.Load().repos[strings.ToLower(asked)]
	id, notByID := strconv.ParseInt(r.PathValue("id"), 10, 64)
	if notByID == nil {
		repo = s.index.Load().reposByID[id]
	}
	switch {
	case repo == nil || repo.Private:
		reply(w, http.StatusNotFound, message("Not Found"))
	case repo.Blocked:
		reply(w, http.StatusUnavailableForLegalReasons, message("Repository access blocked"))
	case repo.AllowList && r.Header.Get("Authorization") != "":
		reply(w, http.StatusForbidden, message(allowListMessage))
	case notByID != nil && !strings.EqualFold(asked, repo.Path):
		w.Header().Set("Location", s.base(r, facts.GitHub)+"/repositories/"+strconv.FormatInt(repo.ID(), 10)+strings.TrimPrefix(r.URL.Path, "/repos/"+asked))
		reply(w, http.StatusMovedPermanently, message("Moved Permanently"))
	default:
		status, body := answer(repo, r)
		reply(w, status, body)
	}
}

func (s *Services) restRepo(repo *Repo, _ *http.Request) (int, any) {
	return http.StatusOK, object{
		"id": repo.ID(), "owner": object{"id": repo.ownerID(), "type": s.ownerKind(repo)}, "full_name": repo.Path, "private": false, "archived": repo.Archived, "fork": repo.Fork, "disabled": false,
		"stargazers_count": repo.Stars, "license": orNull(repo.License != "", object{"spdx_id": repo.License}),
	}
}

func restCommits(repo *Repo, _ *http.Request) (int, any) {
	if repo.Committed.IsZero() {
		return http.StatusConflict, message("Git Repository is empty.")
	}
	return http.StatusOK, []object{{"sha": repo.commit(), "commit": object{"committer": object{"date": repo.Committed}}}}
}

func restRelease(repo *Repo, _ *http.Request) (int, any) {
	if repo.Released.IsZero() {
		return http.StatusNotFound, message("Not Found")
	}
	return http.StatusOK, object{"tag_name": "v1", "published_at": repo.Released}
}

func restReadme(repo *Repo, r *http.Request) (int, any) {
	folders := []string{r.PathValue("path")}
	if folders[0] == "" {
		folders = []string{".github", "", "docs"}
	}
	for _, folder := range folders {
		for _, name := range repo.list(folder) {
			if strings.EqualFold(strings.TrimSuffix(name, path.Ext(name)), "readme") {
				return restFile(repo, path.Join(folder, name))
			}
		}
	}
	return http.StatusNotFound, message("Not Found")
}

func restContents(repo *Repo, r *http.Request) (int, any) {
	var entries []object
	for _, name := range repo.list(r.PathValue("path")) {
		entries = append(entries, object{"type": "file", "name": name})
	}
	for _, name := range repo.folders(r.PathValue("path")) {
		entries = append(entries, object{"type": "dir", "name": name})
	}
	if entries != nil {
		return http.StatusOK, entries
	}
	return restFile(repo, r.PathValue("path"))
}

func restFile(repo *Repo, name string) (int, any) {
	text, ok := repo.Files[name]
	if !ok {
		return http.StatusNotFound, message("Not Found")
	}
	return http.StatusOK, object{"type": "file", "path": name, "sha": objectID(text), "encoding": "base64", "content": base64.StdEncoding.EncodeToString([]byte(text)) + "\n"}
}

// list returns the names of the files directly in a folder, sorted.
func (r *Repo) list(folder string) []string {
	var names []string
	for _, name := range slices.Sorted(maps.Keys(r.Files)) {
		if path.Dir(name) == path.Clean(folder) {
			names = append(names, path.Base(name))
		}
	}
	return names
}

// folders returns the names of the folders directly in a folder, sorted.
func (r *Repo) folders(folder string) []string {
	var names []string
	for _, name := range slices.Sorted(maps.Keys(r.Files)) {
		below, inside := strings.CutPrefix("/"+name, strings.TrimSuffix("/"+folder, "/")+"/")
		if first, _, nested := strings.Cut(below, "/"); inside && nested {
			names = append(names, first)
		}
	}
	return slices.Compact(names)
}
