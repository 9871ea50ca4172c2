package sim

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

func registryRow(s *Server) json.RawMessage {
	l := s.Listing
	server := object{"name": s.Name, "title": l.Title, "description": l.Description, "version": l.Version, "websiteUrl": l.Website, "repository": object{}}
	if l.Repository != "" {
		server["repository"] = object{"url": l.Repository, "source": "github", "subfolder": l.Subfolder}
	}
	var packages, remotes []object
	for _, p := range l.Packages {
		packages = append(packages, object{
			"registryType": p.Registry, "identifier": p.Name, "version": p.Version, "registryBaseUrl": p.BaseURL, "fileSha256": p.SHA256,
			"transport": object{"type": "streamable-http", "url": "http://localhost:3000/mcp"},
		})
	}
	for _, remote := range l.Remotes {
		remotes = append(remotes, object{"type": remote.Type, "url": remote.URL})
	}
	server["packages"], server["remotes"] = packages, remotes
	status := "active"
	if s.Deleted {
		status = "deleted"
	} else if l.Deprecated {
		status = "deprecated"
	}
	official := object{"status": status, "statusMessage": l.StatusMessage, "isLatest": true}
	if !s.Published.IsZero() {
		official["publishedAt"] = s.Published
	}
	return encode(object{"server": server, "_meta": object{"io.modelcontextprotocol.registry/official": official}})
}

func (s *Services) registryRoutes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /v0.1/servers", func(w http.ResponseWriter, r *http.Request) {
		query := r.URL.Query()
		limit, err := strconv.Atoi(cmp.Or(query.Get("limit"), "30"))
		if search := query.Get("search"); err != nil || limit < 1 || limit > 100 || search != "" && len(search) < 3 {
			reply(w, http.StatusUnprocessableEntity, object{"title": "Unprocessable Entity"})
			return
		}
		// Like the real one, a cursor holds characters that must be escaped.
		next, _ := strconv.Atoi(strings.TrimPrefix(query.Get("cursor"), "row/+"))
		number := next/limit + 1
		habits, fails := s.registryHabits(number)
		if fails {
			reply(w, http.StatusInternalServerError, object{"detail": "Failed to get registry list"})
			return
		}
		rows, page := s.index.Load().rows, []json.RawMessage{}
		for ; next < len(rows) && len(page) < limit && number != habits.EmptyPage; next++ {
			if row := rows[next]; strings.Contains(row.name, query.Get("search")) && row.shown(r) && !slices.Contains(habits.NoLatest, row.name) {
				page = append(page, row.json)
			}
		}
		metadata := object{"count": len(page)}
		if len(page) == limit {
			metadata["nextCursor"] = "row/+" + strconv.Itoa(next)
		}
		reply(w, http.StatusOK, object{"servers": page, "metadata": metadata})
	})
	mux.HandleFunc("GET /v0.1/servers/{name}/versions", s.serveVersions)
	return mux
}

func (r row) shown(to *http.Request) bool {
	return !r.deleted || to.URL.Query().Get("include_deleted") == "true"
}

func (s *Services) serveVersions(w http.ResponseWriter, r *http.Request) {
	habits, _ := s.registryHabits(0)
	var versions []json.RawMessage
	for _, row := range s.index.Load().rows {
		if row.name != r.PathValue("name") || !row.shown(r) {
			continue
		}
		if slices.Contains(habits.NoLatest, row.name) {
			row.json = bytes.ReplaceAll(row.json, []byte(`"isLatest":true`), []byte(`"isLatest":false`))
		}
		versions = append(versions, row.json)
	}
	switch {
	case habits.LookUpStatus != 0:
		reply(w, habits.LookUpStatus, object{"message": http.StatusText(habits.LookUpStatus)})
	case versions == nil:
		reply(w, http.StatusNotFound, object{"title": "Not Found", "status": http.StatusNotFound, "detail": "Server not found"})
	default:
		reply(w, http.StatusOK, object{"servers": versions, "metadata": object{"count": len(versions)}})
	}
}
