package clients

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mcpassay/mcpassay/internal/sharedtest"
	"github.com/mcpassay/mcpassay/internal/subject/launch"
)

// sample is a command or a config from a real README, with the names of the public things in it.
type sample struct {
	kind, text string
	names      []string
}

var (
	fenced    = regexp.MustCompile("(?s)```[^\n]*\n(.*?)```")
	launched  = regexp.MustCompile(`(?m)^[ \t]*(?:\$ )?(?:[A-Z_]+=\S+ )*(?:\w+ mcp add .*? )?(npx|uvx|docker run) (?:.*\\[ \t]*\r?\n)*.*`)
	entryPart = regexp.MustCompile(`"command"\s*:\s*"([^"]*)"[^\[\]]*?"args"\s*:\s*\[((?:"[^"]*"|[^\]"])*)|"(?:url|serverUrl|httpUrl)"\s*:\s*"(http[^"]*)"`)
	comment   = regexp.MustCompile(`(?m)(^|\s)(//|# ).*`)
)

// samples cuts the READMEs' code blocks up with patterns alone, so that a text that our parsers refuse still counts.
func samples(t *testing.T) (all []sample) {
	t.Helper()
	seen := map[string]bool{}
	add := func(s sample) {
		if !seen[s.text] {
			all, seen[s.text] = append(all, s), true
		}
	}
	for _, row := range sharedtest.Lines[struct{ Readme string }](t, "corpus/readmes.jsonl") {
		for _, block := range fenced.FindAllStringSubmatch(row.Readme, -1) {
			if strings.Contains(block[1], `"mcpServers"`) {
				s := sample{kind: "mcpServers", text: block[1]}
				for _, m := range entryPart.FindAllStringSubmatch(comment.ReplaceAllString(block[1], ""), -1) {
					s.names = append(s.names, publicName(m[1]+" "+m[2]+m[3])...)
				}
				add(s)
				continue
			}
			for _, m := range launched.FindAllStringSubmatch(block[1], -1) {
				add(sample{m[1], m[0], publicName(comment.ReplaceAllString(m[0], ""))})
			}
		}
	}
	return all
}

// The oracle knows no launcher's options and shares no code with the tracer. It goes by the shapes of words, and
// the first of these patterns that fits gives the name.
var (
	shapes = []*regexp.Regexp{
		regexp.MustCompile(`@smithery/cli\S* (?:install|run|inspect) (\S+)`),
		regexp.MustCompile(`(?:^|mcp-remote.*?|mcp-proxy.*?|supergateway.*?|/inspector.*?) ?https?://([^\s/?]+)`),
		regexp.MustCompile(`mcp-get\S* install (\S+)`),
		regexp.MustCompile(`(?:npx|uvx) .*?(?:git\+\S*github\.com/|github:|https://github\.com/)([\w-]+/[\w-]+)`),
		regexp.MustCompile(`(?:uvx .*?--from|npx .*?--package|npx (?:-y )?-p)[ =](\S+)`),
		regexp.MustCompile(`(?:docker|podman) run(?: \S+)*? ([a-z][a-z\d.-]*(?:/[\w.-]+)+)(?:[:@][\w.:-]+)?(?: |$)`),
		regexp.MustCompile(`\b(?:npx|uvx|bunx|dlx|pipx run)(?: --with \S+| -\S+| 3\.\d+)* (\S+)`),
	}
	punctuation = strings.NewReplacer(`"`, "", `'`, "", ", ", " ", ",\n", " ", ",\r", " ", `","`, " ", " \\", " ")
	inspector   = regexp.MustCompile(`\bnpx (-y )?@modelcontextprotocol/inspector\S* `)
	bareName    = regexp.MustCompile(`^@?[a-zA-Z][\w.-]*(/[\w.-]+)*`)
	notPublic   = regexp.MustCompile(`(?i)^(localhost|127\.|0\.0\.0\.0|host\.docker|path/|(tsx|ts-node|node|mcp-remote\S*)$)|\byour|example\.com|\.(py|js|ts|whl)$`)
)

func publicName(text string) []string {
	text = strings.Join(strings.Fields(punctuation.Replace(strings.ReplaceAll(text, `","`, " "))), " ")
	text = inspector.ReplaceAllString(text, "/inspector ")
	for _, shape := range shapes {
		if m := shape.FindStringSubmatch(text); m != nil {
			if name := bareName.FindString(m[1]); name != "" && !notPublic.MatchString(name) && !strings.ContainsAny(m[1], "{<$\\") {
				return []string{strings.TrimPrefix(name, "docker.io/")}
			}
			return nil
		}
	}
	return nil
}

var folded = strings.NewReplacer("_", "-", ".", "-")

// isNamed holds for a package or an image of that name, an address on that host, and a repository or a Smithery server of that path.
func isNamed(id launch.Identity, name string) bool {
	key, name := folded.Replace(strings.ToLower(id.Key)), folded.Replace(strings.ToLower(name))
	if id.Kind == launch.Remote || id.Kind == launch.Git {
		return regexp.MustCompile(`/` + regexp.QuoteMeta(name) + `($|[/:#])`).MatchString(key)
	}
	return key == id.Kind+":"+name
}

func TestRealReadmesAreTraced(t *testing.T) {
	naming, traced := map[string]int{}, map[string]int{}
	for _, s := range samples(t) {
		ids, faults := identities(s.text)
		if len(s.names) == 0 {
			continue
		}
		naming[s.kind]++
		missed := slices.DeleteFunc(s.names, func(name string) bool {
			return slices.ContainsFunc(ids, func(id launch.Identity) bool { return isNamed(id, name) })
		})
		if len(missed) == 0 {
			traced[s.kind]++
		} else {
			t.Logf("missed %v, got %v %v: %.500s", missed, subjects(ids), faults, strings.Join(strings.Fields(s.text), " "))
		}
	}
	for _, kind := range []string{"npx", "uvx", "docker run", "mcpServers"} {
		t.Logf("%s: %d of %d", kind, traced[kind], naming[kind])
		if naming[kind] == 0 || traced[kind]*100 < naming[kind]*95 {
			t.Errorf("%s: under 95%% are traced", kind)
		}
	}
}
