package safetext

import (
	"strings"
	"testing"
)

func TestLine(t *testing.T) {
	for text, want := range map[string]string{
		"a\r\nb\tc":                 "a b c",
		"\x1b[31mred\u009b":         "<U+001B>[31mred<U+009B>",
		"a\u202eb\u200bc\U000E0041": "a<U+202E>b<U+200B>c<U+E0041>",
		"a\u200db":                  "a<U+200D>b",
		"🧑\u200d💻 ⚠\ufe0f 語":        "🧑\u200d💻 ⚠\ufe0f 語",
	} {
		if got := Line(text); got != want {
			t.Errorf("Line(%q) = %q, want %q", text, got, want)
		}
	}
	if got := Block("a\r\nb\rc"); got != "a\nb<U+000D>c" {
		t.Errorf("Block gave %q", got)
	}
}

func TestCap(t *testing.T) {
	if got := Cap("日本語です", 5) + Cap("日本語です", 4); got != "日本語です日本語…" {
		t.Errorf("got %q", got)
	}
}

func TestWebURL(t *testing.T) {
	for _, address := range []string{"javascript:alert(1)", "//a.example", "https://u:p@a.example", "https://", "https://a.example/\u202e", " https://a.example"} {
		if WebURL(address) != "" {
			t.Errorf("%q is taken as safe", address)
		}
	}
	if WebURL("https://a.example/b?c") == "" {
		t.Error("an ordinary address is refused")
	}
}

func TestWriteJSON(t *testing.T) {
	var b strings.Builder
	if err := WriteJSON(&b, "<語\u009b\U000E0041>", ""); err != nil || b.String() != `"<語\u009b\udb40\udc41>"`+"\n" {
		t.Errorf("got %s, %v", b.String(), err)
	}
}
