package repourl

import "testing"

func TestParse(t *testing.T) {
	for want, spellings := range map[Repo][]string{
		{"github.com", "acme/tools", ""}: {
			"https://github.com/acme/tools", "http://www.GitHub.com/acme/tools/", "git+https://github.com/acme/tools.git#main", "https://github.com/acme/tools.git/",
			"https://github.com/acme/tools.git?x=1", "git://github.com/acme/tools.git", "git+ssh://git@github.com/acme/tools.git", "git@github.com:acme/tools.git",
			"ssh://git@github.com:acme/tools.git", "ssh://git@github.com:22/acme/tools", "github:acme/tools", "git@github.com-work:acme/tools.git", "ssh://git@ssh.github.com:443/acme/tools", "acme/tools", "acme/tools#v1", " github.com/acme/tools ",
			"https://github.com/acme/tools/issues", "git+https://github.com/acme/tools@v1", "https://github.com/acme/tools/blob/main/README.md",
		},
		{"github.com", "acme/tools", "packages/notes"}: {
			"github.com/acme/tools/tree/main/packages/notes", "https://github.com/acme/tools/blob/v1/packages/notes/README.md", "https://github.com/acme/tools/tree/main/../packages/notes",
		},
		{"github.com", "3d-lab/x.js", ""}:     {"git@github.com:3d-lab/x.js.git"},
		{"gitlab.com", "acme/sub/tools", "a"}: {"https://gitlab.com/acme/sub/tools/-/tree/main/a"},
		{"gitlab.com", "acme/tools", ""}:      {"gitlab:acme/tools"},
		{}:                                    {"", "TODO", "https://github.com/acme", "https://github.com/sponsors/acme", "javascript:a/b", "file:///a/b", "https://github.com/../x", "https://github.com/a/b c", "gist:1234", "ssh://git@work/acme/tools"},
	} {
		for _, spelling := range spellings {
			if got, ok := Parse(spelling); got != want || ok != (want != Repo{}) {
				t.Errorf("Parse(%q) = %+v, %v; want %+v", spelling, got, ok, want)
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("git+ssh://git@github.com:acme/tools.git#main")
	f.Fuzz(func(t *testing.T, raw string) {
		repo, ok := Parse(raw)
		if ok && (repo.Host == "" || repo.Path != CleanFolder(repo.Path) || repo.Folder != CleanFolder(repo.Folder)) {
			t.Errorf("Parse(%q) = %+v", raw, repo)
		}
	})
}
