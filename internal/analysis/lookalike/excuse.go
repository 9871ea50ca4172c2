package lookalike

import (
	"strings"
	"sync"

	"github.com/mcpassay/mcpassay/data/popular"
)

// tellingLength is how long a distinctive part must be for one and for two edits to mean anything.
var tellingLength = [maxEdits + 1]int{1: 5, 2: 7}

// extraWords are established words that the popular names lack or that are too short to take from them:
// languages, databases and services that MCP servers are commonly named after.
const extraWords = `ai db go js py rs ts ui
	mssql pgsql psql tsql nosql mariadb tidb duckdb dynamodb influxdb
	gitea gitee gitlab github aks ecs gke oci okta`

const minListedWord = 3

var established = sync.OnceValue(func() map[string]bool {
	known := map[string]bool{}
	for name := range strings.FieldsSeq(popular.NPM + "\n" + popular.PyPI) {
		for _, word := range words(name) {
			known[word] = len(word) >= minListedWord
		}
	}
	for word := range strings.FieldsSeq(extraWords) {
		known[word] = true
	}
	return known
})

// excuse says why name being near the popular name proves nothing, or returns "".
func excuse(name, popularName string, edits int) string {
	switch {
	case scope(name) != "" && scope(name) == scope(popularName):
		return "scope"
	case len(distinctive(popularName)) < tellingLength[edits]:
		return "short"
	case differsByWord(name, popularName):
		return "word"
	}
	return ""
}

func scope(name string) string {
	if owner, _, ok := strings.Cut(name, "/"); ok {
		return owner
	}
	return ""
}

func words(name string) []string {
	return strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune("@/-_.", r) })
}

var commonParts = strings.NewReplacer("mcp", "", "server", "")

// distinctive returns a name without "mcp", "server" and separators.
func distinctive(name string) string {
	return strings.Join(words(commonParts.Replace(name)), "")
}

// differsByWord reports whether name says something else than the popular name, rather than misspelling it.
func differsByWord(name, popularName string) bool {
	// People run "mcp" together with other words, so here it counts wherever it stands.
	if strings.Contains(name, "mcp") && !strings.Contains(popularName, "mcp") {
		return true
	}
	ours, theirs := words(name), words(popularName)
	if len(ours) != len(theirs) || strings.Join(ours, "") == strings.Join(theirs, "") {
		return false
	}
	// Other separators and plurals are the commonest imitations, so neither makes a new word.
	for i, word := range ours {
		if word != theirs[i] && (!established()[word] || word == theirs[i]+"s" || word+"s" == theirs[i]) {
			return false
		}
	}
	return true
}
