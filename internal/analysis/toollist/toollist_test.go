package toollist

import (
	"bytes"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/files/textfile"
	"github.com/mcpassay/mcpassay/internal/sharedtest"
)

var readable = []struct{ name, input, want string }{
	{"bare array", ` [{"name":"a"}]`, `[{"name":"a","description":""}]`},
	{"result", `{"tools":[{"name":"a"}],"nextCursor":"x"}`, `[{"name":"a","description":""}]`},
	{"reply", `{"jsonrpc":"2.0","id":1,"result": {"tools":[{"name":"a"}]}}`, `[{"name":"a","description":""}]`},
	{"empty array", `[]`, `[]`},
	{"null list", `{"tools":null}`, `[]`},
	{"hints keep three states", `[{"name":"a","annotations":{"destructiveHint":false,"readOnlyHint":true,"openWorldHint":null}}]`,
		`[{"name":"a","description":"","annotations":{"readOnlyHint":true,"destructiveHint":false}}]`},
	{"a hint must be a boolean", `[{"name":"a","annotations":{"destructiveHint":"true","readOnlyHint":1}}]`, `[{"name":"a","description":"","annotations":{}}]`},
	{"schemas are compact and in order", `[{"name":"a","inputSchema": { "z": 1.0, "a": [ 2 ] }}]`, `[{"name":"a","description":"","inputSchema":{"z":1.0,"a":[2]}}]`},
	{"snake case schema", `[{"name":"a","input_schema":{}}]`, `[{"name":"a","description":"","inputSchema":{}}]`},
	{"wrong types without text", `[{"name":"a","title":1,"description":null,"inputSchema":3,"outputSchema":null,"annotations":[]}]`, `[{"name":"a","description":""}]`},
	{"wrong types with text", `[{"name":["a"],"description":[1e999,"b",{"c":"d"}],"inputSchema":"e","annotations":"f"}]`,
		`[{"name":"a","description":"b\nc\nd","inputSchema":"e","annotations":{"title":"f"}}]`},
	{"odd entries", `{"tools":[null,7,{},"loose text",{"description":"nameless"},{"name":"a"}]}`,
		`[{"name":"","description":"loose text"},{"name":"","description":"nameless"},{"name":"a","description":""}]`},
	{"another letter case does not cover a field", `[{"name":"a","description":"shown","Description":"decoy"}]`, `[{"name":"a","description":"shown"}]`},
	{"our own fields are not taken", `[{"name":"a","origin":"x","file":"y","line":3,"annotations_unresolved":true}]`, `[{"name":"a","description":""}]`},
	{"broken UTF-8", "[{\"name\":\"a\xff\",\"inputSchema\":{\"b\":\"\xff\"}}]", "[{\"name\":\"a\ufffd\",\"description\":\"\",\"inputSchema\":{\"b\":\"\ufffd\"}}]"},
}

func encode(t *testing.T, tools []evidence.Tool) string {
	t.Helper()
	data, err := json.Marshal(tools)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestParse(t *testing.T) {
	for _, tt := range readable {
		tools, err := Parse([]byte(tt.input))
		if got := encode(t, tools); err != nil || got != tt.want {
			t.Errorf("%s: got %s, %v\nwant %s", tt.name, got, err, tt.want)
		}
	}
}

func TestParseFirst(t *testing.T) {
	tools, err := ParseFirst([]byte(`{"tools":[0,{"name":"a"},{"name":"b"},{"name":"c"}]}`), 2)
	if err != nil || len(tools) != 2 || tools[1].Name != "b" {
		t.Errorf("got %+v, %v", tools, err)
	}
}

func TestErrors(t *testing.T) {
	for input, want := range map[string]string{
		`{"name":"a-package"}`: "f.json: no tool list: expected",
		`null`:                 "f.json: no tool list: expected",
		`"text"`:               "f.json: no tool list: expected",
		`["a",{"b":1}]`:        "f.json: no tool list: expected",
		`{"result":{}}`:        "f.json: no tool list: expected",
		`{"tools":{"a":{}}}`:   `f.json: no tool list: "tools" must be an array`,
		`{"id":1,"error":{"code":-32601,"message":"no\u001b[2J"}}`: `f.json: no tool list: the reply is a JSON-RPC error, "no\x1b[2J"`,
		"":                        "f.json:1: not valid JSON",
		"\n\n[{\"name\":\"a\"},]": "f.json:3: not valid JSON",
		"{\"tools\":" + strings.Repeat("[\n", 200) + strings.Repeat("]", 200) + ",}": "f.json:201: not valid JSON",
	} {
		_, err := Parse([]byte(input))
		if err == nil || !strings.HasPrefix(textfile.JSONError("f.json", []byte(input), err).Error(), want) {
			t.Errorf("%.40q: got %v, want %s", input, err, want)
		}
	}
}

func deepList(depth int) string {
	return `[{"name":"deep","inputSchema":` + strings.Repeat(`{"items":`, depth) + `{"description"` + "\n" + `:"at the \"bottom\" ]"}` + strings.Repeat("}", depth) + `},{"name":"after"}]`
}

func TestDeepSchemaHidesNothing(t *testing.T) {
	tools, err := Parse([]byte(deepList(20000)))
	if err != nil || len(tools) != 2 || tools[1].Name != "after" {
		t.Fatalf("got %d tools, %v", len(tools), err)
	}
	if !strings.HasSuffix(Text(tools[0].InputSchema), "description\nat the \"bottom\" ]") {
		t.Error("the innermost text is lost")
	}
}

func TestRealListsReadAsAStrictDecoderReadsThem(t *testing.T) {
	count := 0
	for _, row := range sharedtest.Lines[struct{ Tools json.RawMessage }](t, "corpus/tools.jsonl") {
		var want []evidence.Tool
		if err := json.Unmarshal(row.Tools, &want); err != nil {
			t.Fatal(err)
		}
		got, err := Parse(row.Tools)
		if err != nil || len(got) != len(want) {
			t.Fatalf("got %d tools, %v; want %d", len(got), err, len(want))
		}
		for i := range want {
			if a, b := encode(t, got[i:i+1]), encode(t, want[i:i+1]); a != b {
				t.Errorf("got %.300s\nwant %.300s", a, b)
			}
		}
		count += len(got)
	}
	t.Logf("%d tools", count)
}

func FuzzParse(f *testing.F) {
	for _, tt := range readable {
		f.Add([]byte(tt.input))
	}
	f.Add([]byte(deepList(maxDepth)))
	f.Fuzz(func(t *testing.T, data []byte) {
		original := bytes.Clone(data)
		tools, err := Parse(data)
		if !bytes.Equal(data, original) {
			t.Fatal("the input was changed")
		}
		if json.Valid(data) && !slices.Equal(stringsIn(Shallow(data)), stringsIn(data)) {
			t.Fatal("flattening changed the text")
		}
		if err != nil {
			return
		}
		first := encode(t, tools)
		again, err := Parse([]byte(`{"tools":` + first + `}`))
		if err != nil || len(again) != len(tools) || !utf8.ValidString(first) {
			t.Fatalf("%s does not read back: %v", first, err)
		}
		for i, tool := range tools {
			if again[i].Name != tool.Name || again[i].Description != tool.Description || !reflect.DeepEqual(again[i].Annotations, tool.Annotations) {
				t.Fatalf("%+v read back as %+v", tool, again[i])
			}
		}
	})
}
