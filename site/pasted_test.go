//go:build e2e

package site

import (
	"encoding/json"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/sharedtest"
	"github.com/mcpassay/mcpassay/internal/subject"
	"github.com/mcpassay/mcpassay/internal/subject/launch"
	"github.com/mcpassay/mcpassay/site/internal/fixture"
)

// answer is a script for all that a search says of what was pasted.
var answer = shown("#notes span, #results li > a, #results .tag, #results .matched")

func TestBrowserAnswersForWhatWasPasted(t *testing.T) {
	const (
		notes    = "Harbour Notes | Verified 94 | Matches npm:@example/notes-mcp@1.4.2"
		weather  = "Skylark Weather | Not verified 85 | Matches "
		unlisted = " is not listed, so it has not been checked."
		unproved = ". This listing is not shown to own it."
		anvil    = "npm:@example/anvil-mcp"
		flagged  = " has not been checked. The checked version is 1.4.2: Verified. Some of its versions have a critical finding. | Anvil | Not checked | Matches "
		like     = unlisted + " It is named like npm:@example/notes-mcp, but it is a different package."
	)
	cases := []struct{ text, address, want string }{
		{"npx -y @example/notes-mcp --token SECRET", "npm:@example/notes-mcp", notes},
		{"`npx -y @example/notes-mcp@1.4.2`", "npm:@example/notes-mcp@1.4.2", notes},
		{"claude mcp add n -e KEY=SECRET -- cmd /c npx.cmd @example/notes-mcp@latest", "npm:@example/notes-mcp@latest", notes},
		{"[mcp_servers.notes]\ncommand = \"npx\" # ours\nargs = [\"@example/notes-mcp\"]\nenv = { KEY = \"SECRET\" }", "npm:@example/notes-mcp", notes},
		{"npx @example/notes-mcp@1.1.2", "npm:@example/notes-mcp@1.1.2", "Harbour Notes | Out of date | Matches npm:@example/notes-mcp@1.1.2"},
		{"npx @example/notes-mcp@0.9.0", "npm:@example/notes-mcp@0.9.0", "Version 0.9.0 of npm:@example/notes-mcp has not been checked. " +
			"The checked version is 1.4.2: Verified. | Harbour Notes | Not checked | Matches npm:@example/notes-mcp@0.9.0"},
		{"npx @example/notes-mcp@next", "npm:@example/notes-mcp@next", "next is a range or a tag, so it may run any of several versions of npm:@example/notes-mcp. " +
			"The checked version is 1.4.2: Verified. | Harbour Notes | Matches npm:@example/notes-mcp@next"},
		{"uvx --python 3.12 --from ABACUS.tools[all]==2.0.0 abacus", "pypi:abacus-tools@2.0.0", "Abacus | Verified 100 | Matches pypi:abacus-tools@2.0"},
		// Only an advisory's range tells of these versions.
		{"npx @example/anvil-mcp@0.10.3", anvil + "@0.10.3", "Anvil | Not verified | Matches " + anvil + "@0.10.3"},
		{"npx @example/anvil-mcp@0.11.0", anvil + "@0.11.0", "Version 0.11.0 of " + anvil + flagged + anvil + "@0.11.0"},
		{"npx @example/anvil-mcp@0.12.0", anvil + "@0.12.0", "Version 0.12.0 of " + anvil + flagged + anvil + "@0.12.0"},
		{"npx @example/anvil-mcp@0.9.0-rc.1", anvil + "@0.9.0-rc.1", "Version 0.9.0-rc.1 of " + anvil + flagged + anvil + "@0.9.0-rc.1"},
		{"npx --registry https://npm.example @example/notes-mcp", "", ""},
		// A Verified listing names this package too.
		{"npx @example/weather-mcp", "npm:@example/weather-mcp", weather + "npm:@example/weather-mcp@1.4.2"},
		{"git@github.com:Example/Weather.git", "git:github.com/example/weather", weather + "git:github.com/example/weather"},
		{"npx github:example/weather#v1", "git:github.com/example/weather@v1", "The verdict is for git:github.com/example/weather as a whole, and not for v1 in particular. | " +
			weather + "git:github.com/example/weather@v1"},
		{"https://github.com/famous/project", "git:github.com/famous/project", "git:github.com/famous/project has no verdict of its own. " +
			"That a listing names it says nothing about it. | Borrower | Only names git:github.com/famous/project"},
		{"docker run -i \\\n  -e KEY=SECRET \\\n  # optional\n  images.example/example/kiln", "oci:images.example/example/kiln",
			"example.com/kiln | Not enough data | Matches oci:images.example/example/kiln" + unproved},
		{"npx mcp-remote https://me:SECRET@tides.example/mcp/?key=SECRET", "https://tides.example/mcp", "Tide Tables | Not enough data | Matches https://tides.example/mcp" + unproved},
		{"https://gate.example/mcp?key=SECRET&server=abacus", "https://gate.example/mcp?server=abacus", "Abacus | Verified 100 | Matches https://gate.example/mcp?server=abacus" + unproved},
		{"https://gate.example/mcp?server=abacus&tenant=sluice", "https://gate.example/mcp?tenant=sluice",
			"Sluice | Not verified 100 | Matches https://gate.example/mcp?tenant=sluice" + unproved},
		{"https://hub.example/Abacus2026/mcp", "https://hub.example/Abacus2026/mcp", "Abacus | Verified 100 | Matches https://hub.example/Abacus2026/mcp" + unproved},
		{"https://hub.example/SECRET/mcp", "https://hub.example/***/mcp", "https://hub.example/***/mcp" + unlisted +
			" | Abacus | Not what you asked for: https://hub.example/Abacus2026/mcp | Borrower | Not what you asked for: https://hub.example/***/mcp"},
		{"npx @example/notes_mcp", "npm:@example/notes_mcp", "npm:@example/notes_mcp" + like},
		{"npx @example/Notes-mcp", "npm:@example/Notes-mcp", "npm:@example/Notes-mcp" + like},
		{"npx @examlpe/notes-mcp", "npm:@examlpe/notes-mcp", "npm:@examlpe/notes-mcp" + like},
		{"uvx notes-mcp", "pypi:notes-mcp", "pypi:notes-mcp" + like},
		{"npx -y unheard-of notes", "npm:unheard-of", "npm:unheard-of" + unlisted},
		{`{"mcpServers": {"a": {"command": "npx", "args": ["@example/notes-mcp"]}, "b": {"url": "https://new.example/mcp?SECRET"}}}`,
			"npm:@example/notes-mcp ; https://new.example/mcp", "https://new.example/mcp" + unlisted + " | " + notes},
		{`{"mcpServers": {"notes": {"command": "./notes", "env": {"KEY": "SECRET"}}}}`, "", ""},
		{"notes --key SECRET", "", ""}, {"notes SECRET", "", ""}, {"SECRET", "", ""}, {"./notes-mcp", "", ""},
	}
	browse(t, searchFolder(t), func(t *testing.T, b *tab) {
		b.open("")
		for _, c := range cases {
			b.search(c.text)
			if address, got := b.eval(asked), b.eval(answer); address != c.address || got != c.want {
				t.Errorf("%s\n got %s: %s\nwant %s: %s", c.text, address, got, c.address, c.want)
			}
			if b.search(c.address); b.eval(answer) != c.want {
				t.Errorf("%s, as the address has it, gives %s", c.text, b.eval(answer))
			}
		}
		b.search("./notes --key SECRET")
		contains(t, "the status", b.eval(status), "names no published package")
	})
}

func TestBrowserLendsNoVerdict(t *testing.T) {
	const also = "The answer is for npm:@example/notes-mcp alone, and not for anything else that this command runs or installs. | " +
		"Harbour Notes | Verified 94 | Matches npm:@example/notes-mcp@1.4.2"
	browse(t, searchFolder(t), func(_ *testing.T, b *tab) {
		b.open("")
		for text, want := range map[string]string{
			"npx @example/notes-mcp && npx other":          also,
			"npx -p other -p @example/notes-mcp notes-mcp": also,
			"famous/project": "git:github.com/famous/project has no verdict of its own. That a listing names it says nothing about it. | " +
				"Borrower | Only names git:github.com/famous/project",
			"weather.example/mcp": "Skylark Weather | Not verified | Matches https://weather.example/mcp. This listing is not shown to own it. | " +
				"Borrower | Only names https://weather.example/mcp",
			`{"mcpServers": {"a": {"command": "npx", "args": ["@example/notes-mcp"]}, "b": {"command": "./b"}}}`: "Servers in this config that name nothing " +
				"which can be looked up: 1. No answer here is about them. | Harbour Notes | Verified 94 | Matches npm:@example/notes-mcp@1.4.2",
		} {
			b.search(text)
			b.expect(answer, want)
		}
	})
}

func TestBrowserKeepsAMisplacedKeyOutOfTheAddress(t *testing.T) {
	b := newTab(t, withServe(t, searchFolder(t)))
	b.open("")
	texts := []string{"npm:@example/notes-mcp@1.4.2 --key SECRET", "pypi:abacus-tools==2.0 SECRET"}
	for _, key := range []string{"sk-Ab3dEf9hIjK1mN0pQr5t", "a1b2c3d4-0000-4000-8000-123456789012"} {
		for _, before := range []string{"npm:@example/notes-mcp", "npm:@example/notes-mcp@", "docker run -e KEY ", "https://", "git:github.com/example/notes#", "team/prod:"} {
			texts = append(texts, before+key)
		}
	}
	for i, address := range searchAll[string](b, texts, "address") {
		if address != "" {
			t.Errorf("%s puts %s into the address", texts[i], address)
		}
	}
}

func TestBrowserKeepsOnlyPlainWordsForAReload(t *testing.T) {
	browse(t, searchFolder(t), func(_ *testing.T, b *tab) {
		for text, kept := range map[string]string{"unheard of": "unheard of", "notes sk-4f9c2d17be3a5c80": ""} {
			b.open("")
			b.search(text)
			b.do(chromedp.Reload())
			b.expect(`document.querySelector("#q").value + location.search`, kept)
		}
	})
}

func TestBrowserAnswersTheSameEveryWay(t *testing.T) {
	browse(t, searchFolder(t), func(t *testing.T, b *tab) {
		for text, want := range map[string]string{
			"https://tides.example/v2/mcp?key=SECRET":                                                      "https://tides.example/v2/mcp is not listed",
			"mcpServers:\n  - name: notes\n    command: npx\n    args: [\"@example/notes-mcp\", SECRET]\n": "Harbour Notes | Verified",
		} {
			b.open("")
			b.paste("#q", text)
			b.expect(answer+`.includes(`+b.literal(want)+`)`, "true")
			pasted := b.eval(answer)

			b.open("stats/")
			b.paste(".quick input", text)
			b.follow(chromedp.KeyEvent(kb.Enter))
			b.expect(answer, pasted)
			b.expect("sessionStorage.length", "0")
			b.do(chromedp.Reload())
			b.expect(answer, pasted)
			b.follow(chromedp.Click(chromedp.CSS("#results a")))
			b.follow(chromedp.Evaluate[chromedp.Void]("history.back()"))
			b.expect(answer, pasted)
		}
		b.open("stats/")
		b.follow(chromedp.SendKeys(chromedp.CSS(".quick input"), "./notes --key SECRET"+kb.Enter))
		b.expect(status+`.includes("names no published package") + location.search`, "true")
		if strings.Contains(b.requests(), "SECRET") {
			t.Errorf("the host was sent a key:\n%s", b.requests())
		}
	})
}

func TestBrowserAnswersForRealCommands(t *testing.T) {
	records := corpusRecords(t)
	hosted := records[slices.IndexFunc(records, func(r *evidence.Record) bool { return r.Name == "ai.smithery/smithery-ai-github" })]
	browse(t, corpusFolder(t), func(_ *testing.T, b *tab) {
		b.open("")
		for _, text := range []string{"npx -y firecrawl_mcp", "uvx firecrawl-mcp", "firecrawl_mcp"} {
			b.search(text)
			b.expect(shown("#notes b, #notes a, #results li"), "Check the name | npm:firecrawl-mcp")
		}
		b.follow(chromedp.Click(chromedp.CSS("#notes a")))
		b.expect(titles, "Firecrawl MCP Server")
		b.search("npx -y @smithery/cli install @smithery-ai/github --client claude --key SECRET")
		b.expect(topThree, hosted.Slug)
	})

	// Every listed address and package must be found under the key that the build filed it by.
	var texts []string
	for _, r := range records {
		for _, remote := range r.Listing.Remotes {
			texts = append(texts, remote.URL)
		}
		for _, p := range r.Latest().Packages {
			texts = append(texts, p.Registry+":"+p.Name)
		}
	}
	directory := publishedSubjects(t, corpusFolder(t))
	b := newTab(t, withServe(t, corpusFolder(t)))
	b.open("")
	for i, got := range searchAll[string](b, texts, `document.querySelector("#results .tag")?.classList[1] ?? "skip"`) {
		id := launch.Typed(texts[i])
		want := directory.Ask(subjectQuery(id)).Verdict
		if got != strings.Replace(string(want), string(evidence.VerdictUnknown), "skip", 1) {
			t.Errorf("%s: search says %s, and audit %s", texts[i], got, want)
		}
	}
}

func publishedSubjects(t *testing.T, dir string) *subject.Directory {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, "api/v1/subjects.json"))
	must(t, err)
	var subjects evidence.Subjects
	must(t, json.Unmarshal(data, &subjects))
	return subject.New(subjects, fixture.Now)
}

func subjectQuery(id launch.Identity) subject.Query {
	return subject.Query{Key: id.Key, Parameters: id.Address.Query, Version: id.Version}
}

// The Go tracer is tested on the same table.
func TestBrowserPutsOnlyTheTracedSubjectsInTheAddress(t *testing.T) {
	data, err := os.ReadFile("../internal/subject/launch/testdata/pasted.json")
	must(t, err)
	var rows []struct {
		Text string
		Want []struct{ Kind, Name, Version string }
	}
	must(t, json.Unmarshal(data, &rows))
	var texts []string
	for _, row := range rows {
		texts = append(texts, row.Text)
	}
	browse(t, showcaseFolder(t), func(t *testing.T, b *tab) {
		b.open("")
		for i, got := range searchAll[string](b, texts, `new URLSearchParams(address).get("q") ?? ""`) {
			var want []string
			for _, id := range rows[i].Want {
				want = append(want, strings.TrimSuffix(strings.TrimPrefix(id.Kind+":"+id.Name, "remote:")+"@"+id.Version, "@"))
			}
			// Words that a listing holds are no secret.
			if got != strings.Join(want, " ; ") && (want != nil || got != texts[i] || !slices.Contains([]string{"notes", "notes MCP server", "com.example/mcp"}, got)) {
				t.Errorf("%q\n got %q\nwant %q", texts[i], got, want)
			}
		}
	})
}

var fenced = regexp.MustCompile("(?s)```[^\n`]*\n(.*?)```")

func TestBrowserKeepsRealConfigsOutOfTheAddress(t *testing.T) {
	var blocks []string
	for _, row := range sharedtest.Lines[struct{ Readme string }](t, "corpus/readmes.jsonl") {
		for _, m := range fenced.FindAllStringSubmatch(row.Readme, -1) {
			if strings.Contains(m[1], "mcpServers") {
				blocks = append(blocks, m[1])
			}
		}
	}
	b := newTab(t, withServe(t, corpusFolder(t)))
	b.open("")
	directory, traced := publishedSubjects(t, corpusFolder(t)), 0
	placeholder := regexp.MustCompile(`(?i)REDACTED|your[-_]?(api[-_]?)?(key|token|secret|password)`)
	for i, address := range searchAll[string](b, blocks, "address") {
		query, err := url.ParseQuery(strings.TrimPrefix(address, "?"))
		must(t, err)
		if address == "" {
			continue
		}
		traced++
		for part := range strings.SplitSeq(query.Get("q"), " ; ") {
			// An identity is what Go's tracer reads back as itself, unless it is a listed address.
			id := launch.Typed(part)
			again := strings.TrimSuffix(strings.TrimPrefix(id.Kind+":"+id.Subject(), "remote:")+"@"+id.Version, "@")
			listed := directory.Ask(subjectQuery(id)).Subject
			if len(query) > 1 || part != again && (listed == nil || listed.Key != part) || placeholder.MatchString(part) {
				t.Errorf("the address has %q, from\n%s", part, blocks[i])
			}
		}
	}
	t.Logf("of %d blocks, %d put identities into the address and the rest nothing", len(blocks), traced)
	if traced < len(blocks)/3 || traced == 0 {
		t.Errorf("only %d of %d blocks were traced", traced, len(blocks))
	}
}
