package toollist

import (
	"encoding/json"
	"slices"
	"strings"
)

// knownKeys are those that this package reads. The keys within a schema are the server's own.
var knownKeys = strings.Fields("result error message tools instructions name title description inputSchema input_schema " +
	"outputSchema output_schema annotations readOnlyHint destructiveHint idempotentHint openWorldHint")

// spelling is how keys are matched: as clients do in a server's reply, or as people type them in a file.
type spelling bool

const exact, anyCase spelling = false, true

// object is [asObject] with the known keys under their own spelling. A key that is spelled rightly keeps its place.
func (keys spelling) object(value json.RawMessage) object {
	fields := asObject(value)
	if keys == exact {
		return fields
	}
	var others []string
	for key := range fields {
		if !slices.Contains(knownKeys, key) {
			others = append(others, key)
		}
	}
	slices.Sort(others)
	for _, key := range others {
		if i := slices.IndexFunc(knownKeys, func(known string) bool { return strings.EqualFold(known, key) }); i >= 0 && fields[knownKeys[i]] == nil {
			fields[knownKeys[i]] = fields[key]
		}
	}
	return fields
}
