package sim

import (
	"encoding/json"
	"io"
	"net/http"
	"path"
	"regexp"
	"strings"
)

const maxBlobText = 512_000

// The simulation knows aliased repository and object fields whose arguments are variables, and no other GraphQL.
var (
	repositoryField = regexp.MustCompile(`^(\w+): repository\(owner:\$(\w+),name:\$(\w+)\)`)
	objectField     = regexp.MustCompile(`(\w+): object\(expression:\$(\w+)\)\{\.\.\. on (Blob|Tree)\{([^}]*)`)
)

// QueryFault is a way in which a whole GraphQL query fails.
type QueryFault string

// The query faults.
const (
	EmptyReply      QueryFault = "empty-200"
	InternalError   QueryFault = "500"
	CancelledStream QueryFault = "cancelled-stream"
	// WentWrong is a 200 with an error and no data.
	WentWrong QueryFault = "went-wrong"
)

// play reports whether there is a fault, and answers with it.
func (f QueryFault) play(w http.ResponseWriter) bool {
	switch f {
	case InternalError:
		w.WriteHeader(http.StatusInternalServerError)
	case CancelledStream:
		_, _ = io.WriteString(w, `{"data":`)
		_ = http.NewResponseController(w).Flush()
		panic(http.ErrAbortHandler)
	case WentWrong:
		reply(w, http.StatusOK, object{"data": nil, "errors": []object{message("Something went wrong while executing your query.")}})
	}
	return f != ""
}

func (s *Services) graphql(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Query     string
		Variables map[string]string
	}
	err := json.NewDecoder(r.Body).Decode(&request)
	fields, balanced := topFields(request.Query)
	if err != nil || !balanced {
		reply(w, http.StatusOK, object{"errors": []object{message("Parse error")}})
		return
	}
	if s.github.weigh(len(fields)).play(w) {
		return
	}
	data, errs := object{}, []object{}
	for _, field := range fields {
		m := repositoryField.FindStringSubmatch(field)
		if m == nil {
			continue
		}
		alias, repo := m[1], s.index.Load().repos[strings.ToLower(request.Variables[m[2]]+"/"+request.Variables[m[3]])]
		fail := func(kind, text string) {
			data[alias], errs = nil, append(errs, object{"type": kind, "path": []string{alias}, "message": text})
		}
		switch {
		case repo == nil || repo.Private:
			fail("NOT_FOUND", "Could not resolve to a Repository.")
		case repo.Breaks.play(w):
			return
		case repo.Blocked:
			fail("FORBIDDEN", "Repository access blocked")
		case repo.AllowList:
			fail("FORBIDDEN", allowListMessage)
		default:
			data[alias] = repo.node(s.ownerKind(repo), field, request.Variables)
		}
	}
	reply(w, http.StatusOK, object{"data": data, "errors": orNull(len(errs) > 0, errs)})
}

// topFields splits a query's selection into its fields.
func topFields(query string) (fields []string, balanced bool) {
	depth, start := 0, 0
	for i, c := range query {
		switch c {
		case '{':
			if depth++; depth == 1 {
				start = i + 1
			}
		case '}':
			if depth--; depth == 1 {
				fields, start = append(fields, strings.TrimSpace(query[start:i+1])), i+1
			}
		}
	}
	return fields, depth == 0
}

// node answers with just the fields that the selection names.
func (r *Repo) node(ownerKind, selection string, variables map[string]string) object {
	node := object{}
	for name, value := range (object{
		"databaseId": r.ID(), "nameWithOwner": r.Path, "isPrivate": false, "isArchived": r.Archived, "isFork": r.Fork, "isDisabled": false, "stargazerCount": r.Stars,
		"owner":            object{"databaseId": r.ownerID(), "__typename": ownerKind},
		"licenseInfo":      orNull(r.License != "", object{"spdxId": r.License}),
		"latestRelease":    orNull(!r.Released.IsZero(), object{"publishedAt": r.Released}),
		"defaultBranchRef": orNull(!r.Committed.IsZero(), object{"target": object{"oid": r.commit(), "committedDate": r.Committed}}),
	}) {
		if strings.Contains(selection, name) {
			node[name] = value
		}
	}
	for _, m := range objectField.FindAllStringSubmatch(selection, -1) {
		name := strings.TrimPrefix(variables[m[2]], "HEAD:")
		if m[3] == "Tree" {
			var entries []object
			for _, entry := range r.list(name) {
				entries = append(entries, object{"name": entry, "type": "blob", "oid": objectID(r.Files[path.Join(name, entry)])})
			}
			for _, entry := range r.folders(name) {
				entries = append(entries, object{"name": entry, "type": "tree", "oid": objectID(path.Join(name, entry))})
			}
			node[m[1]] = orNull(entries != nil, object{"entries": entries})
			continue
		}
		text, exists := r.Files[name]
		blob := object{"oid": objectID(text)}
		if strings.Contains(m[4], "text") {
			blob["text"], blob["isTruncated"], blob["isBinary"] = text[:min(len(text), maxBlobText)], len(text) > maxBlobText, false
		}
		node[m[1]] = orNull(exists, blob)
	}
	return node
}
