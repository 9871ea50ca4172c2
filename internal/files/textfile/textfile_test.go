package textfile

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func write(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "f.toml")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestReadTakesFilesAsTheyAreSaved(t *testing.T) {
	const clean, windows = "a = \"é語\"\nb = 1\n", "a = \"é語\"\r\nb = 1\r\n"
	forms := []string{clean, "\ufeff" + windows, strings.ReplaceAll(clean, "\n", "\r")}
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		for _, bom := range []unicode.BOMPolicy{unicode.UseBOM, unicode.IgnoreBOM} {
			encoded, _ := unicode.UTF16(order, bom).NewEncoder().String(windows)
			forms = append(forms, encoded)
		}
	}
	for _, form := range forms {
		if got, err := Read(write(t, form), 1<<20); err != nil || string(got) != clean {
			t.Errorf("%q: got %q, %v", form, got, err)
		}
	}
}

func TestReadRefuses(t *testing.T) {
	for content, want := range map[string]string{
		"a\ncaf\xe9\n":                  "f.toml:2: not UTF-8",
		"\xff\xfe\x00\x00a\x00\x00\x00": "UTF-32",
		"\xff\xfea\x00b":                "broken UTF-16",
		strings.Repeat("a", 1<<20+1):    "limit of 1 MiB",
	} {
		if _, err := Read(write(t, content), 1<<20); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestTOMLErrorsNameLineAndKey(t *testing.T) {
	var v struct {
		Site struct {
			Title string
			Tags  []string
		}
	}
	for content, want := range map[string]string{
		"# a\n[site]\ntitel = 'x'\n":                     "f.toml:3: site.titel: unknown key",
		"[site]\n\n[sight]\ntitle = 'x'\n":               "f.toml:3: sight: unknown key",
		"[site]\n\ntitle = 5\n":                          "f.toml:3: site.title: the value is of type integer, but must be of type string",
		"[site]\ntags = 'en'\n":                          "f.toml:2: site.tags: the value is of type string, but must be of type array",
		"[site]\ntitle = oops\n":                         "f.toml:2: site.title: expected value",
		"\n" + strings.Repeat("a.", 100_000) + "a = 1\n": "f.toml:2: nested deeper",
		"a = '''x''''\nb = " + strings.Repeat("[", 1000): "f.toml:2: nested deeper",
	} {
		if _, err := DecodeTOML(write(t, content), &v); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	text := strings.Repeat("[{.", 100)
	if _, err := DecodeTOML(write(t, "# "+text+"\n[SITE]\nTitle = \"\\\""+text+"\"\n"), &v); err != nil || v.Site.Title != `"`+text {
		t.Errorf("brackets in a comment or a string: %v", err)
	}
}

func TestStandardJSON(t *testing.T) {
	got, err := StandardJSON("f", []byte("{\n// a\n\"url\": \"https://a.example\",\n} // end"))
	var v struct{ URL string }
	if err != nil || json.Unmarshal(got, &v) != nil || v.URL != "https://a.example" {
		t.Errorf("got %q, %v", got, err)
	}
	for content, want := range map[string]string{"{\n\"a\": 1\n\"b\": 2}": "f:3: not valid JSON", "// a\n": "f: the file is empty", strings.Repeat("[", 1e6): "f:1: nested deeper"} {
		if _, err := StandardJSON("f", []byte(content)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzStandardJSON(f *testing.F) {
	f.Add([]byte("\ufeff{\"a\": [1,], /* b */}\r\n"))
	f.Add([]byte("a.'b' = \"\"\"x\"\"\" # c"))
	f.Fuzz(func(t *testing.T, data []byte) {
		data, err := Normalize("f", data)
		if err != nil {
			return
		}
		_ = CheckTOML("f", data)
		if standard, err := StandardJSON("f", data); err == nil && !json.Valid(standard) {
			t.Errorf("%q became %q", data, standard)
		}
	})
}
