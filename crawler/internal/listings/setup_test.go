package listings

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/sharedtest"
)

const setupJSON = `{"name": "a/b", "packages": [{"registryType": "npm"}, {"registryType": "npm", "identifier": "plain"}, {
	"registryType": "npm", "identifier": "notes", "runtimeHint": "npx",
	"environmentVariables": [{"name": "NOTES_LOGIN", "isRequired": true, "isSecret": true, "default": "hunter2"}],
	"runtimeArguments": [{"type": "positional", "value": "-y"}],
	"packageArguments": [{"type": "named", "name": "--port", "default": 8080}, {"type": "positional", "valueHint": "folder", "isRepeated": true}]}],
	"remotes": [{"url": "https://{team}.a.example", "variables": {"team": {"choices": ["x", "y"]}},
		"headers": [{"name": "Authorization", "value": "Bearer {token}", "variables": {"token": {"isRequired": true, "isSecret": true}}}]}]}`

const setupTOML = `[[server]]
name = "a/b"
[[server.packages]]
registry = "npm"
name = "notes"
runtime = "npx"
environment = [{ name = "NOTES_LOGIN", required = true, secret = true, default = "hunter2" }]
runtime_arguments = [{ value = "-y" }]
arguments = [{ name = "--port", default = "8080" }, { name = "folder", repeated = true }]
[[server.remotes]]
url = "https://{team}.a.example"
variables = [{ name = "team", choices = ["x", "y"] }]
headers = [{ name = "Authorization", value = "Bearer {token}", required = true, secret = true }]
`

func setupsOf(l evidence.Listing) string {
	data, _ := json.Marshal(l.Setups)
	return string(data)
}

func TestSetupsInEveryForm(t *testing.T) {
	const token = `,"variables":[{"name":"token","required":true,"secret":true}]`
	const want = `[{"origin":"npm:notes","runtime":"npx","environment":[{"name":"NOTES_LOGIN","required":true,"secret":true,"omitted":true}],` +
		`"runtime_arguments":[{"positional":true,"value":"-y"}],"arguments":[{"name":"--port","default":"8080"},{"name":"folder","positional":true,"repeated":true}]},` +
		`{"origin":"https://{team}.a.example","transport":"streamable-http",` +
		`"headers":[{"name":"Authorization","required":true,"secret":true,"value":"Bearer {token}"` + token + `}],"variables":[{"name":"team","choices":["x","y"]}]}]`
	snake := strings.NewReplacer("Type", "_type", "Hint", "_hint", "Variables", "_variables", "Arguments", "_arguments", "isR", "is_r", "isS", "is_s")
	for name, form := range map[string][2]string{
		"now.json": {setupJSON, want}, "first.json": {snake.Replace(setupJSON), want}, "own.toml": {setupTOML, strings.Replace(want, token, "", 1)},
	} {
		c, warnings := readFile(t, name, form[0])
		if len(c.Servers) != 1 {
			t.Fatal(name, warnings, c.FileErr)
		}
		if got := setupsOf(c.Servers[0].Listing); got != form[1] {
			t.Errorf("%s:\n got %s\nwant %s", name, got, form[1])
		}
	}
}

func withArguments(t *testing.T, arguments string) evidence.Listing {
	t.Helper()
	s, err := ParseServerJSON([]byte(`{"name": "a/b", "packages": [{"registryType": "npm", "identifier": "p", "packageArguments": ` + arguments + `}]}`))
	if err != nil {
		t.Fatal(err)
	}
	return s.Listing
}

func TestNoSecretIsStored(t *testing.T) {
	for _, arguments := range []string{
		`{"name": "--x", "isSecret": true, "value": "hunter2", "default": "hunter2", "choices": ["hunter2"], "placeholder": "hunter2"}`,
		`{"name": "--x", "isSecret": "true", "value": "hunter2{a}"}`,
		`{"name": "--x", "isSecret": true, "value": "{a}", "variables": {"a": {"default": "hunter2"}}}`,
		`{"name": "--x", "value": "{a}", "variables": {"a": {"is_secret": true, "value": "hunter2"}}}`,
		`{"name": "--api-key", "default": "hunter2"}`,
		`{"name": "--token=hunter2"}`,
		`{"name": "-e", "value": "DB_PASSWORD=hunter2"}`,
		`{"value": "postgres://me:hunter2@db.example/x"}`,
		`{"name": "--header", "value": "X-Id: Bearer hunter2"}`,
		`{"value": "--token"}, {"value": "hunter2"}`,
	} {
		if got := setupsOf(withArguments(t, "["+arguments+"]")); strings.Contains(got, "hunter2") || !strings.Contains(got, `"omitted":true`) {
			t.Errorf("%s gave %s", arguments, got)
		}
	}
	if got := setupsOf(withArguments(t, `[{"name": "--max-tokens", "default": 5}, {"name": "-e", "value": "API_KEY={key}", "isSecret": true}, {"value": "run"}]`)); strings.Contains(got, "omitted") {
		t.Errorf("what is no secret gave %s", got)
	}
}

func TestOddSetupsRefuseNoListing(t *testing.T) {
	for _, arguments := range []string{`5`, `{"a": 1}`, `["a", null, {}]`, `[{"name": [], "variables": 3, "choices": {}}]`} {
		if l := withArguments(t, arguments); l.Setups != nil || len(l.Packages) != 1 {
			t.Errorf("%s gave %+v", arguments, l)
		}
	}
	if _, warnings := readFile(t, "a.toml", strings.Replace(setupTOML, `name = "NOTES_LOGIN", `, "", 1)); !strings.Contains(warnings, `a.toml:1: server: each environment variable`) {
		t.Errorf("a variable with no name gave %q", warnings)
	}
}

func TestSetupsAreBounded(t *testing.T) {
	for _, one := range []string{`{"name": "-a"}`, fmt.Sprintf(`{"name": "-a", "description": %q}`, strings.Repeat("<", 900))} {
		l := withArguments(t, "["+strings.Repeat(one+",", 500)+one+"]")
		if size := len(setupsOf(l)); !l.SetupsCut || size > maxSetups || len(l.Setups[0].Arguments) > maxInputs {
			t.Errorf("cut %v at %d bytes", l.SetupsCut, size)
		}
	}
}

func TestRealSetupsAreKeptWhole(t *testing.T) {
	declares := regexp.MustCompile(`"(environmentVariables|headers)":\[\{[^{}]*"name":"\w`)
	asking, rows := 0, sharedtest.Lines[json.RawMessage](t, "corpus/listings.jsonl")
	for _, data := range rows {
		s, err := ParseServerJSON(data)
		if err != nil || s.Listing.SetupsCut || declares.Match(data) && s.Listing.Setups == nil {
			t.Errorf("%s: cut %v, %v", s.Name, s.Listing.SetupsCut, err)
		}
		if s.Listing.Setups != nil {
			asking++
		}
	}
	if t.Logf("%d of %d rows ask something", asking, len(rows)); asking == 0 {
		t.Error("no row asks anything")
	}
}

func FuzzSetups(f *testing.F) {
	f.Add([]byte(setupJSON))
	f.Fuzz(func(t *testing.T, data []byte) {
		if s, err := ParseServerJSON(data); err == nil && len(setupsOf(s.Listing)) > maxSetups {
			t.Errorf("kept %s", setupsOf(s.Listing))
		}
	})
}
