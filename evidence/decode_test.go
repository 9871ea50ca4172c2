package evidence

import (
	"encoding/json"
	"reflect"
	"testing"
)

// Which of the two decoders reads a record must make no difference.
func FuzzDecodersAgree(f *testing.F) {
	for _, rest := range []string{
		`"subjects": [], "tools": [{"name": "t", "inputSchema": { "a" : [1.0] }, "annotations": {"readOnlyHint": null}}]`,
		`"subjects": null, "tools": [{"inputSchema": null}], "pending": {"since": "2026-01-01T09:00:00+09:00"}`,
		`"results": [{"earned": 1e1, "checks": [{"evidence": [{"args": {"a": "\u00e9", "b": null}}]}]}]`,
		`"results": [{"score": 1.0}]`, `"Name": "twice"`, `"name": "twice"`, `"listing": {"title": "\ud800"}`, `"seen": {}} {`,
	} {
		f.Add([]byte(`{"format": 1, "name": "a/b", ` + rest + `}`))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var want Record
		wantErr := json.Unmarshal(data, &want)
		got, err := decodeKeeping(data)
		if wantErr != nil || err != nil {
			if err == nil {
				t.Errorf("it is read despite %v", wantErr)
			}
			return
		}
		if got.later = nil; !reflect.DeepEqual(*got, want) {
			t.Errorf("got %+v, want %+v", *got, want)
		}
	})
}
