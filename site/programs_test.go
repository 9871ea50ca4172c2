package site

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/mcpassay/mcpassay/evidence"
)

// minimalRecord has only the fields that every writer of records must give, a field and a code that we do not know, and a BOM.
const minimalRecord = "\uFEFF" + `{"format": 1, "name": "example.com/bare", "slug": "example.com/bare", "listing": {}, "seen": {}, "later": true,
"tools": [{"name": "delete_note", "description": "Deletes a note.", "annotations": {"destructiveHint": true}}],
"results": [{"checked_at": "2026-12-25T04:00:00Z", "method": 2, "trigger": "new", "verdict": "not_verified", "score": 0, "earned": 0, "checked": 5,
"unmet": ["score", "coverage", "repository"], "repository_link": "unconfirmed", "checks": [
{"id": "license", "status": "fail", "weight": 5, "earned": 0, "critical": false,
 "evidence": [{"code": "licence_odd", "args": {"spdx": "BUSL-1.1"}, "source": "https://github.com/example/bare"}]},
{"id": "new_check", "status": "skip", "weight": 5, "earned": 0, "critical": false, "evidence": []}]}]}`

func validator(t *testing.T, schema []byte, fragment string) func([]byte) error {
	t.Helper()
	doc, err := jsonschema.UnmarshalJSON(bytes.NewReader(schema))
	must(t, err)
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	must(t, compiler.AddResource("schema.json", doc))
	compiled, err := compiler.Compile("schema.json" + fragment)
	must(t, err)
	return func(data []byte) error {
		value, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
		if err != nil {
			return err
		}
		return compiled.Validate(value)
	}
}

func TestPublishedJSONFitsTheSchema(t *testing.T) {
	t.Parallel()
	o := options(t, hostileRecords()...)
	o.Config.Site.MaxServers = 2
	writeFile(t, o.Store.Path("example.com/bare"), minimalRecord)
	schema := showcase(t)["api/v1/schema.json"]
	record, index := validator(t, schema, ""), validator(t, schema, "#/$defs/index")
	validated := 0
	for _, site := range []built{showcase(t), build(t, o)} {
		must(t, index(site["api/v1/index.json"]))
		must(t, validator(t, schema, "#/$defs/subjects")(site["api/v1/subjects.json"]))
		for name, data := range site {
			if strings.HasSuffix(name, "/evidence.json") {
				validated++
				must(t, record(data))
			}
		}
	}
	if validated != 14 {
		t.Errorf("validated %d records, want 14", validated)
	}
	good := showcase(t)["servers/example.com/notes/evidence.json"]
	for from, to := range map[string]string{`"verified"`: `"safe"`, `"score":94`: `"score":194`, `"checked_at"`: `"at"`, `"pass"`: `"ok"`} {
		if record(bytes.Replace(good, []byte(from), []byte(to), 1)) == nil {
			t.Errorf("the schema accepts %s for %s", to, from)
		}
	}
}

func TestSchemaNamesEveryField(t *testing.T) {
	t.Parallel()
	var visit func(reflect.Type)
	// What is seen is the crawler's own business.
	done := map[reflect.Type]bool{reflect.TypeFor[evidence.Seen](): true}
	visit = func(typ reflect.Type) {
		for typ.Kind() == reflect.Pointer || typ.Kind() == reflect.Slice {
			typ = typ.Elem()
		}
		if typ.Kind() != reflect.Struct || done[typ] {
			return
		}
		done[typ] = true
		for field := range typ.Fields() {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
				if !bytes.Contains(evidence.Schema(), []byte(`"`+name+`": `)) {
					t.Errorf("the schema lacks %s of %s", name, typ)
				}
				visit(field.Type)
			}
		}
	}
	visit(reflect.TypeFor[evidence.Record]())
	visit(reflect.TypeFor[evidence.Index]())
	visit(reflect.TypeFor[evidence.Subjects]())
}

func TestRecordOfAnotherProgram(t *testing.T) {
	t.Parallel()
	o := options(t)
	writeFile(t, o.Store.Path("example.com/bare"), minimalRecord)
	site := build(t, o)
	doc := site.page(t, "servers/example.com/bare/")
	want := "Not verified | licence_odd · spdx: BUSL-1.1 Source | new_check | delete_note destructive"
	if got := texts(doc, ".card h2, #license p, #new_check b, .tools dt"); got != want {
		t.Errorf("the page has %q, want %q", got, want)
	}
	if got := string(site["servers/example.com/bare/evidence.json"]); "\uFEFF"+got != minimalRecord {
		t.Errorf("the published record differs from the stored one:\n%s", got)
	}
	checkLinks(t, site, "https://checks.example", "/")
}

func TestIndex(t *testing.T) {
	t.Parallel()
	var index struct{ Servers []json.RawMessage }
	must(t, json.Unmarshal(showcase(t)["api/v1/index.json"], &index))
	contains(t, "the stale row", string(index.Servers[0]), `"name":"example.com/almanac"`, `"verdict":"stale"`)
	contains(t, "the pending row", string(index.Servers[1]), `"verdict":"pending","score":null,"checked_at":null`)
	contains(t, "the Verified row", string(index.Servers[4]), `"score":94`, `"repository_link":"confirmed"`, `"version":"1.4.2"`, `"endpoints":["https://notes.example/mcp"]`)
}

func TestFeed(t *testing.T) {
	t.Parallel()
	var feed struct {
		XMLName xml.Name `xml:"http://www.w3.org/2005/Atom feed"`
		Entries []struct {
			ID    string `xml:"id"`
			Title string `xml:"title"`
		} `xml:"entry"`
	}
	must(t, xml.Unmarshal(showcase(t)["feed.xml"], &feed))
	var titles []string
	ids := map[string]bool{}
	for _, entry := range feed.Entries {
		titles, ids[entry.ID] = append(titles, strings.Replace(entry.Title, "example.com/", "", 1)), true
	}
	want := []string{
		"Mark lost: relay", "Critical finding: weather", "Mark lost: vault", "Mark lost: weather", "Mark gained: relay", "Mark gained: vault",
		"Mark lost: almanac", "Mark gained: weather", "Mark gained: almanac", "Mark gained: notes",
	}
	if !slices.Equal(titles, want) || len(ids) != len(want) {
		t.Errorf("the feed has %q with %d ids, want %q", titles, len(ids), want)
	}
}

func TestSitemapsStayUnderTheProtocolsLimit(t *testing.T) {
	t.Parallel()
	contains(t, "the sitemap", string(showcase(t)["sitemap-1.xml"]), "<loc>https://checks.example/ja/servers/example.com/notes/</loc>")
	files := sitemaps("https://checks.example/", make([]string, 100001))
	total := 0
	for name, data := range files {
		n := bytes.Count(data, []byte("<url>"))
		if total += n; n > 50000 || n > 0 && !bytes.Contains(files["sitemap.xml"], []byte("/"+name+"<")) {
			t.Errorf("%s has %d addresses, or is not in sitemap.xml", name, n)
		}
	}
	if total != 100001 {
		t.Errorf("the sitemaps hold %d addresses", total)
	}
}
