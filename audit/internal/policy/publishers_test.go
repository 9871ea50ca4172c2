package policy

import "testing"

func TestTrusts(t *testing.T) {
	p := Policy{TrustedPublishers: []string{" HTTPS://Acme.example/", "GitHub.com/Alice", "github.com"}}
	if err := normalizePublishers(p.TrustedPublishers); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]bool{
		"acme.example": true, "eu.acme.example": true, "github.com/alice": true, "github.com": true,
		"notacme.example": false, "acme.example.evil.example": false, "github.com/alice2": false, "github.com/x.acme.example": false, "": false,
	} {
		if p.Trusts([]string{name}) != want {
			t.Errorf("%q: want %v", name, want)
		}
	}
	for _, typed := range []string{"", "com", "co.uk", "vercel.app", "acme.vercel.app", "*.acme.example", "github.com/acme/notes", "acme.example/path"} {
		if normalizePublishers([]string{typed}) == nil {
			t.Errorf("%q is taken for a publisher", typed)
		}
	}
}
