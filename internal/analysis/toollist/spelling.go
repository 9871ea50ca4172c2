package toollist

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
)

// knownKeys are those that this package reads. The keys within a schema are the server's own.
var knownKeys = strings.Fields("result error message tools instructions name title description inputSchema input_schema " +
	"outputSchema output_schema annotations readOnlyHint destructiveHint idempotentHint openWorldHint")

// respell corrects, in place, the letter case of the known keys in valid JSON, since people type files.
// A key that is spelled rightly keeps its place.
func respell(value json.RawMessage) {
	if bytes.HasPrefix(value, []byte("[")) {
		for entry := range elements(value) {
			respell(entry)
		}
	}
	if !bytes.HasPrefix(value, []byte("{")) {
		return
	}
	parts, present := slices.Collect(elements(value)), map[string]bool{}
	for pair := range slices.Chunk(parts, 2) {
		present[string(bytes.Trim(pair[0], `"`))] = true
	}
	for pair := range slices.Chunk(parts, 2) {
		key := bytes.Trim(pair[0], `"`)
		i := slices.IndexFunc(knownKeys, func(known string) bool { return len(known) == len(key) && strings.EqualFold(known, string(key)) })
		if i >= 0 && !present[knownKeys[i]] {
			copy(key, knownKeys[i])
		}
		switch string(key) {
		case "result", "error", "tools", "annotations":
			respell(pair[1])
		}
	}
}
