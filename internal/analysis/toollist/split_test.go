package toollist

import (
	"bytes"
	"encoding/json"
	"reflect"
	"slices"
	"testing"
)

func FuzzSplitAgreesWithTheDecoder(f *testing.F) {
	for _, seed := range []string{
		`{ "a" : [1, {"b":"}"}] , "a\u0062":"\\", "c":null,"c":-1e3 }`, "[ ]", `[[],"\"]",true ,{}]`, `{"":""}`, "{\"\xff\":\"\xff\"}", `"a b"`, `"\n\t\"\\\b\f"`, `"\/\ud83d\ude00"`, "null",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var want bytes.Buffer
		if json.Compact(&want, data) != nil {
			t.Skip("not JSON")
		}
		if got := compact(data); !bytes.Equal(got, want.Bytes()) {
			t.Errorf("compact gives %s, not %s", got, &want)
		}
		data = bytes.TrimSpace(data)
		var text string
		if got := Text(data); json.Unmarshal(data, &text) == nil && got != text {
			t.Errorf("the text is %q, not %q", got, text)
		}
		var fields object
		if got := asObject(data); json.Unmarshal(data, &fields) == nil && !reflect.DeepEqual(got, fields) {
			t.Errorf("the fields are %s, not %s", got, fields)
		}
		var list []json.RawMessage
		if got := slices.Collect(elements(data)); json.Unmarshal(data, &list) == nil && len(got)+len(list) > 0 && !reflect.DeepEqual(got, list) {
			t.Errorf("the elements are %s, not %s", got, list)
		}
	})
}
