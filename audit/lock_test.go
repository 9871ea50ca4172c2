package audit

import (
	"bytes"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mcpassay/mcpassay/audit/internal/clients"
	"github.com/mcpassay/mcpassay/internal/sharedtest"
)

// matches is the rule that the clients document. A command matches word for word. An address is a pattern in which
// a star is anything. VS Code holds it against the origin, the path and the query; Claude Code takes one with no path for every path.
func matches(m Matcher, s clients.Server) (vsCode, claudeCode bool) {
	if m.URL == "" || s.URL == "" {
		same := len(m.Command) > 0 && slices.Equal(m.Command, s.Command)
		return same, same
	}
	u, err := url.Parse(s.URL)
	if err != nil {
		return false, false
	}
	origin := u.Scheme + "://" + strings.TrimSuffix(strings.ToLower(u.Host), map[string]string{"http": ":80", "https": ":443"}[u.Scheme])
	pattern := regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(m.URL), `\*`, ".*") + "$")
	vsCode = pattern.MatchString(origin + u.RequestURI())
	return vsCode, vsCode || pattern.MatchString(origin)
}

// admitted counts the clients, of two, that would start a server.
func admitted(lists Lists, s clients.Server) (count int) {
	var allowed, denied [2]bool
	for list, result := range map[*[]Matcher]*[2]bool{&lists.Allowed: &allowed, &lists.Denied: &denied} {
		for _, m := range *list {
			vsCode, claudeCode := matches(m, s)
			result[0], result[1] = result[0] || vsCode, result[1] || claudeCode
		}
	}
	for i := range allowed {
		if allowed[i] && !denied[i] {
			count++
		}
	}
	return count
}

// enforce approves configs in a new lock, and returns the lists with all that was written or said.
func enforce(t *testing.T, o Options, paths ...string) (Lists, string) {
	t.Helper()
	var said bytes.Buffer
	o.Lock, o.Warn = filepath.Join(t.TempDir(), "mcp.lock"), func(err error) { said.WriteString(err.Error() + "\n") }
	approved, err := Approve(t.Context(), o, paths, false)
	if err != nil {
		t.Fatal(err)
	}
	audited, err := Run(t.Context(), o, paths)
	if err != nil {
		t.Fatal(err)
	}
	for i, s := range audited.Servers {
		if slices.ContainsFunc(s.Flags, func(f Flag) bool { return f.Code == "unapproved" }) != (approved.Servers[i].Approval == "refused") {
			t.Errorf("%s was %s, and has the flags %v", s.Name, approved.Servers[i].Approval, s.Flags)
		}
	}
	lists, err := Allowlist(t.Context(), o)
	lock, readErr := os.ReadFile(o.Lock)
	if err != nil || readErr != nil || lists.WriteJSON(&said) != nil || approved.WriteJSON(&said) != nil || audited.WriteListings(&said) != nil {
		t.Fatal(err, readErr)
	}
	return lists, said.String() + string(lock)
}

func nearMisses(s clients.Server) []clients.Server {
	if s.URL != "" {
		address, _, _ := strings.Cut(s.URL, "?")
		return []clients.Server{{URL: strings.TrimSuffix(address, "/") + "/other"}, {URL: address + "?server=other"}, {URL: strings.Replace(s.URL, "://", "://other.", 1)}}
	}
	return []clients.Server{{Command: append(slices.Clone(s.Command), "--other")}, {Command: append([]string{"other"}, s.Command[1:]...)}}
}

func TestTheRealConfigsAreAdmittedAndNothingElse(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(sharedtest.Path(t, "corpus/configs"), "*"))
	lists, _ := enforce(t, options(t, "", listings{listing("a/a", ownsNotes)}), paths...)
	var all []clients.Server
	count := 0
	for _, path := range paths {
		servers, _ := clients.Read(path)
		all = append(all, servers...)
	}
	for _, s := range all {
		want := 2
		if strings.Contains(strings.Join(s.Command, " "), "--password=") {
			want = 0
		}
		if count += want / 2; admitted(lists, s) != want {
			t.Errorf("%s is admitted by %d clients, want %d", s.Name, admitted(lists, s), want)
		}
		for _, other := range nearMisses(s) {
			if admitted(lists, other) > 0 {
				t.Errorf("%v is admitted", other)
			}
		}
	}
	for _, m := range lists.Allowed {
		if !slices.ContainsFunc(all, func(s clients.Server) bool { return admitted(Lists{Allowed: []Matcher{m}}, s) > 0 }) {
			t.Errorf("%v is in no config", m)
		}
	}
	t.Logf("figure: %d of %d entries are admitted, by %d rules", count, len(all), len(lists.Allowed))
}

func TestAPlantedSecretAppearsInNoLockOrList(t *testing.T) {
	lists, said := enforce(t, options(t, "", nil), file(t, "mcp.json", []byte(secretConfig)))
	if strings.Contains(strings.ToLower(said), "pl4nt3d") || len(lists.Allowed) > 0 || strings.Count(said, "holds a secret, so") != 6 {
		t.Error(said)
	}
}

func TestWhatALockAdmits(t *testing.T) {
	index := listings{listing("a/bad", release("npm", "acme-bad", "1.0.0", true), poisoned), listing("a/low", ownsNotes, verdict("not_verified")),
		listing("example.acme/a", endpoint("https://mcp.acme.example/Zq8Xw7Vu6/mcp"))}
	for entry, want := range map[string]string{
		`"url": "https://A.example:443"`:                                                          "https://a.example/",
		`"url": "https://a.example?x=1#part"`:                                                     "https://a.example/?x=1",
		`"url": "${URL:-https://a.example/mcp}"`:                                                  "https://a.example/mcp",
		`"url": "https://a.example/mcp?key=${KEY}"`:                                               "https://a.example/mcp?key=${KEY}",
		`"url": "https://mcp.acme.example/Zq8Xw7Vu6/mcp"`:                                         "https://mcp.acme.example/Zq8Xw7Vu6/mcp", // listed, and so no secret
		`"url": "https://a.example/mcp?x=*"`:                                                      "",
		`"url": "https://${HOST}/mcp"`:                                                            "",
		`"url": "https://a.example${REST}"`:                                                       "",
		`"command": "npx", "args": ["acme-notes@1.0.0", "a b"]`:                                   "npx acme-notes@1.0.0 a b",
		`"command": "${PROGRAM}"`:                                                                 "",
		`"command": "npx", "args": ["-y", "${PACKAGE}"]`:                                          "",
		`"command": "npx", "args": ["acme-notes@${VERSION}"]`:                                     "",
		`"command": "npx", "args": ["mcp-remote", "${URL}"]`:                                      "",
		`"command": "npx", "args": ["${PACKAGE:-acme-notes}"]`:                                    "npx acme-notes",
		`"command": "${ROOT}/bin/notes", "args": ["${FOLDER}"]`:                                   "${ROOT}/bin/notes ${FOLDER}",
		`"command": "sh", "args": ["-c", "npx acme-notes; npx acme-bad"]`:                         "",
		`"command": "npx", "args": ["-p", "acme-notes", "-p", "acme-denied@2.0.0", "acme-notes"]`: "",
		`"command": "npx", "args": ["acme-bad"]`:                                                  "",
		`"command": "npx", "args": ["acme-denied@2.0.0"]`:                                         "",
		`"command": "npx", "args": ["acme-denied@2.0.1"]`:                                         "npx acme-denied@2.0.1",
	} {
		config := file(t, "mcp.json", []byte(`{"mcpServers": {"a": {`+entry+`}}}`))
		if lists, said := enforce(t, options(t, "deny = ['npm:acme-denied@2.0.0']", index), config); flatten(lists.Allowed) != want {
			t.Errorf("%s: allowed %q, want %q\n%s", entry, flatten(lists.Allowed), want, said)
		}
	}
}
