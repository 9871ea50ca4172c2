package github

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/internal/web"
)

const secondaryLimit = "secondary rate limit"

// isSecondaryLimit recognises GitHub's demand to slow down, as opposed to a spent quota.
func isSecondaryLimit(resp *http.Response, body []byte) bool {
	named := bytes.Contains(body, []byte(secondaryLimit))
	switch resp.StatusCode {
	case http.StatusForbidden, http.StatusTooManyRequests:
		return resp.Header.Get("X-Ratelimit-Remaining") != "0" && (named || resp.Header.Get("Retry-After") != "")
	case http.StatusOK:
		// A README may hold the words too, and an error under an alias may repeat a stranger's.
		var reply queryReply
		return named && json.Unmarshal(body, &reply) == nil &&
			slices.ContainsFunc(reply.Errors, func(e queryError) bool { return len(e.Path) == 0 && strings.Contains(e.Message, secondaryLimit) })
	}
	return false
}

// isPublic reports whether an address is github.com's, which asks every caller for one request at a time.
func isPublic(base *url.URL) bool { return web.Domain(base.Hostname()) == "github.com" }
