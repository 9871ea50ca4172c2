package provenance

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/sharedtest"
	"github.com/mcpassay/mcpassay/internal/sim/sigsim"
)

const (
	realRoot = "upstream/samples/sigstore/trusted_root.json"
	wheel    = "notes_mcp-1.2.0-py2.py3-none-any.whl"
)

var (
	authority = must(sigsim.New())
	tarball   = sha512.Sum512([]byte("tarball"))
	wheelSum  = sha256.Sum256([]byte("wheel"))
	notes     = sigsim.Build{Repository: "https://github.com/Acme-Labs/notes-mcp", RepositoryID: "4711", Commit: strings.Repeat("c0", 20)}
	attested  = facts.Provenance{Outcome: facts.Attested, Issuer: githubActions, Repository: notes.Repository, RepositoryID: notes.RepositoryID, Commit: notes.Commit}
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func integrity(digest []byte) string { return "sha512-" + base64.StdEncoding.EncodeToString(digest) }

func write(t testing.TB, data []byte) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "root.json")
	if err := os.WriteFile(file, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return file
}

func npmReply(b sigsim.Build) []byte {
	return must(authority.NPM(b, "@acme/notes", "1.2.0", tarball[:]))
}

func checkNPM(t testing.TB, v *Verifier, reply []byte) facts.Fact[facts.Provenance] {
	return v.NPM(t.Context(), reply, "@acme/notes", "1.2.0", integrity(tarball[:]))
}

func wantFact(t *testing.T, what string, got, want facts.Fact[facts.Provenance]) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %s, want %s", what, must(json.Marshal(got)), must(json.Marshal(want)))
	}
}

func wantOutcome(t *testing.T, what string, got facts.Fact[facts.Provenance], want facts.ProvenanceOutcome) {
	t.Helper()
	if got.Value == nil || got.Value.Outcome != want || want != facts.Attested && got.Value.Repository != "" {
		t.Errorf("%s: got %s, want %s", what, must(json.Marshal(got)), want)
	}
}

type sample struct {
	File, Digest, Issuer, Subject, Name, Version string
	GithubWorkflowRepository                     string
	SourceRepositoryURI, SourceRepositoryDigest  string
	SourceRepositoryIdentifier                   string
}

func samples(t *testing.T) []sample {
	t.Helper()
	all := sharedtest.JSON[[]sample](t, "upstream/samples/sigstore/expected.json")
	if len(all) != 8 {
		t.Fatalf("found %d samples, want 8", len(all))
	}
	return all
}

func (s sample) reply(t *testing.T) []byte {
	var compact bytes.Buffer
	if err := json.Compact(&compact, sharedtest.Read(t, "upstream/samples/"+s.File)); err != nil {
		t.Fatal(err)
	}
	return compact.Bytes()
}

func (s sample) verify(t *testing.T, v *Verifier, reply []byte) facts.Fact[facts.Provenance] {
	if s.Name == "" {
		return v.PyPI(t.Context(), reply, s.Subject, s.Digest)
	}
	return v.NPM(t.Context(), reply, s.Name, s.Version, integrity(must(hex.DecodeString(s.Digest))))
}

// spoil changes one character near the end of each base64 value of the keys.
func spoil(reply []byte, keys string) []byte {
	return regexp.MustCompile(`"(`+keys+`)":"[^"]{20,}"`).ReplaceAllFunc(reply, func(field []byte) []byte {
		field = bytes.Clone(field)
		if at := &field[len(field)-10]; *at == 'A' {
			*at = 'B'
		} else {
			*at = 'A'
		}
		return field
	})
}

func TestRealAttestations(t *testing.T) {
	v := New(nil, sharedtest.Path(t, realRoot))
	for _, s := range samples(t) {
		reply := s.reply(t)
		wantFact(t, s.File, s.verify(t, v, reply), facts.Found(facts.Provenance{
			Outcome: facts.Attested, Issuer: s.Issuer, RepositoryID: s.SourceRepositoryIdentifier, Commit: s.SourceRepositoryDigest,
			Repository: cmp.Or(s.SourceRepositoryURI, "https://github.com/"+s.GithubWorkflowRepository),
		}))

		other := facts.Found(facts.Provenance{Outcome: facts.OtherArtifact, Issuer: s.Issuer, Subject: s.Subject})
		redigested, renamed := s, s
		redigested.Digest = s.Digest[2:] + s.Digest[:2]
		renamed.Subject, renamed.Version = "other-"+s.Subject, s.Version+"1"
		wantFact(t, s.File+" with another digest", redigested.verify(t, v, reply), other)
		wantFact(t, s.File+" with another name", renamed.verify(t, v, reply), other)

		for _, keys := range []string{"sig|signature", "payload|statement", "signedEntryTimestamp"} {
			wantOutcome(t, s.File+" with a changed "+keys, s.verify(t, v, spoil(reply, keys)), facts.Invalid)
		}
	}
}

// A root that has not caught up with Sigstore must never make an honest attestation look forged.
func TestRootThatLacksSomething(t *testing.T) {
	ours := sharedtest.JSON[map[string]json.RawMessage](t, realRoot)
	var foreign map[string]json.RawMessage
	if err := json.Unmarshal(authority.TrustedRoot(), &foreign); err != nil {
		t.Fatal(err)
	}
	for _, part := range []string{"tlogs", "certificateAuthorities", "ctlogs"} {
		original := ours[part]
		late := regexp.MustCompile(`"start":\s*"\d{4}`).ReplaceAll(original, []byte(`"start":"2090`))
		for how, replacement := range map[string]json.RawMessage{"other": foreign[part], "later": late} {
			ours[part] = replacement
			v := New(nil, write(t, must(json.Marshal(ours))))
			for _, s := range samples(t) {
				wantOutcome(t, s.File+" under "+how+" "+part, s.verify(t, v, s.reply(t)), facts.Unsupported)
			}
		}
		ours[part] = original
	}
	wantOutcome(t, "a simulated attestation under the real root", checkNPM(t, New(nil, sharedtest.Path(t, realRoot)), npmReply(notes)), facts.Unsupported)
}

func TestBuilds(t *testing.T) {
	v := New(nil, write(t, authority.TrustedRoot()))
	reusable, tampered, google, sourceless := notes, notes, notes, sigsim.Build{Workflow: "https://github.com/acme/ci"}
	reusable.Workflow = "https://github.com/acme/ci/.github/workflows/publish.yml@refs/tags/v1"
	tampered.Tampered = true
	google.Issuer = "https://accounts.example"
	for name, tt := range map[string]struct {
		build sigsim.Build
		want  facts.Provenance
	}{
		"the certificate's spelling and id are kept": {notes, attested},
		"a workflow shared from another repository":  {reusable, attested},
		"tampered":             {tampered, facts.Provenance{Outcome: facts.Invalid}},
		"unknown issuer":       {google, facts.Provenance{Outcome: facts.UnknownIssuer, Issuer: google.Issuer}},
		"no source repository": {sourceless, facts.Provenance{Outcome: facts.Unsupported, Issuer: githubActions}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			wantFact(t, "npm", checkNPM(t, v, npmReply(tt.build)), facts.Found(tt.want))
			reply := must(authority.PyPI(tt.build, wheel, wheelSum[:]))
			wantFact(t, "PyPI", v.PyPI(t.Context(), reply, wheel, hex.EncodeToString(wheelSum[:])), facts.Found(tt.want))
		})
	}
}

func TestArtifactSpellings(t *testing.T) {
	v := New(nil, write(t, authority.TrustedRoot()))
	reply := npmReply(notes)
	for hashes, want := range map[string]facts.ProvenanceOutcome{
		"sha1-AAAA " + integrity(tarball[:]): facts.Attested,
		"sha1-AAAA":                          facts.Unsupported,
		"sha512-AAAA":                        facts.Unsupported,
		"":                                   facts.Unsupported,
	} {
		wantOutcome(t, hashes, v.NPM(t.Context(), reply, "@acme/notes", "1.2.0", hashes), want)
	}
	reply, sum := must(authority.PyPI(notes, wheel, wheelSum[:])), hex.EncodeToString(wheelSum[:])
	for filename, want := range map[string]facts.ProvenanceOutcome{
		"Notes.MCP-1.2.0-py3.py2-none-any.whl": facts.Attested,
		"notes_mcp-2.1.0-py2.py3-none-any.whl": facts.OtherArtifact,
		"notes_mcp-1.2.0.tar.gz":               facts.OtherArtifact,
	} {
		wantOutcome(t, filename, v.PyPI(t.Context(), reply, filename, strings.ToUpper(sum)), want)
	}
	wantOutcome(t, "no digest", v.PyPI(t.Context(), reply, wheel, ""), facts.Unsupported)
}

func TestReplies(t *testing.T) {
	v := New(nil, write(t, authority.TrustedRoot()))
	entries := func(reply []byte) []string {
		var decoded struct{ Attestations []json.RawMessage }
		if err := json.Unmarshal(reply, &decoded); err != nil {
			t.Fatal(err)
		}
		return []string{string(decoded.Attestations[0]), string(decoded.Attestations[1])}
	}
	list := func(entries ...string) string { return `{"attestations":[` + strings.Join(entries, ",") + `]}` }
	both := entries(npmReply(notes))
	publish, good, bad := both[0], both[1], string(spoil([]byte(both[1]), "sig"))
	future := strings.Replace(good, "v0.3+json", "v9.0+json", 1)
	var absent facts.Fact[facts.Provenance]
	unsupported := facts.Found(facts.Provenance{Outcome: facts.Unsupported})

	for _, tt := range []struct {
		name, reply string
		want        facts.Fact[facts.Provenance]
	}{
		{"provenance first", list(good, publish), facts.Found(attested)},
		{"no entries", list(), absent},
		{"only npm's own", list(publish), absent},
		{"npm's own labelled as provenance", list(`{"predicateType":"https://slsa.dev/provenance/v1",` + publish[1:strings.LastIndex(publish, ",")] + "}"), unsupported},
		{"a later bundle format", list(future), unsupported},
		{"no bundle", list(`{"predicateType":"https://slsa.dev/provenance/v1"}`), unsupported},
		{"unknown beside good", list(future, good), facts.Found(attested)},
		{"bad beside good", list(good, bad), facts.Found(facts.Provenance{Outcome: facts.Invalid})},
		{"too many", list(strings.Repeat(good+",", maxAttestations) + good), badReply(facts.NPM)},
		{"a web page", "<html>", badReply(facts.NPM)},
		{"an error", `{"error":"later"}`, badReply(facts.NPM)},
	} {
		wantFact(t, tt.name, checkNPM(t, v, []byte(tt.reply)), tt.want)
	}
	for reply, want := range map[string]facts.Fact[facts.Provenance]{
		`{"version":1,"attestation_bundles":[]}`:                                 absent,
		`{"version":2,"attestation_bundles":{}}`:                                 unsupported,
		`{"version":1,"attestation_bundles":[{"attestations":[{"version":2}]}]}`: unsupported,
		`{"version":1,"attestation_bundles":[{"attestations":[{"version":1}]}]}`: unsupported,
		`{"message":"later"}`: badReply(facts.PyPI),
		``:                    badReply(facts.PyPI),
	} {
		wantFact(t, reply, v.PyPI(t.Context(), []byte(reply), wheel, hex.EncodeToString(wheelSum[:])), want)
	}
}

// Leaving out any one field of a reply may spoil it, but must not crash us or change whom it names.
func TestRepliesWithAFieldMissing(t *testing.T) {
	v := New(nil, write(t, authority.TrustedRoot()))
	reply := npmReply(notes)
	var document any
	if err := json.Unmarshal(reply, &document); err != nil {
		t.Fatal(err)
	}
	var walk func(node any)
	walk = func(node any) {
		items, _ := node.([]any)
		for _, item := range items {
			walk(item)
		}
		fields, _ := node.(map[string]any)
		for key, value := range maps.Clone(fields) {
			delete(fields, key)
			if got := checkNPM(t, v, must(json.Marshal(document))).Value; got != nil && got.Outcome == facts.Attested && *got != attested {
				t.Errorf("without %s: got %+v", key, got)
			}
			fields[key] = value
			walk(value)
		}
	}
	walk(document)
}

func BenchmarkMint(b *testing.B) {
	for b.Loop() {
		npmReply(notes)
	}
}

func BenchmarkVerify(b *testing.B) {
	v, reply := New(nil, write(b, authority.TrustedRoot())), npmReply(notes)
	for b.Loop() {
		if got := checkNPM(b, v, reply); *got.Value != attested {
			b.Fatalf("got %+v", got.Value)
		}
	}
}

func TestRekorV2NeedsItsTimestamp(t *testing.T) {
	v, build := New(nil, write(t, authority.TrustedRoot())), notes
	build.RekorV2 = true
	wantFact(t, "npm", checkNPM(t, v, npmReply(build)), facts.Found(attested))

	reply := must(authority.PyPI(build, wheel, wheelSum[:]))
	checkPyPI := func(reply []byte) facts.Fact[facts.Provenance] {
		return v.PyPI(t.Context(), reply, wheel, hex.EncodeToString(wheelSum[:]))
	}
	wantFact(t, "PyPI", checkPyPI(reply), facts.Found(attested))
	wantOutcome(t, "with no timestamp", checkPyPI(bytes.Replace(reply, []byte(`"timestamps"`), []byte(`"other"`), 1)), facts.Unsupported)
}
