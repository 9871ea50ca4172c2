package view

import (
	"encoding/json"
	"testing"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/subject"
)

func TestShardsAnswerForEachVersion(t *testing.T) {
	s := english(t)
	verified := func(version string) []evidence.Answer {
		return []evidence.Answer{{Version: version, Verdict: evidence.VerdictVerified, Score: new(90), CheckedAt: s.now}}
	}
	subjects := []evidence.Subject{
		{Key: "git:forge.example/a/b#py", Kind: subject.Git, Proof: evidence.ProofLink, Answers: verified("")},
		{Key: "npm:once-bad", Kind: evidence.NPM, Latest: "2.0.0", Answers: verified("2.0.0"), Advisories: []evidence.Advisory{{ID: "MAL-1", Versions: []string{"1.0.0"}}}},
		{Key: "npm:withheld", Kind: evidence.NPM, Latest: "2.0.0", Answers: verified("2.0.0"), Withheld: true},
		{Key: "oci:a/b", Kind: subject.OCI, Answers: verified("sha256:1"), Tags: []evidence.Tag{{Name: "1.0", Digest: "sha256:1", At: s.now}}},
	}
	want := map[string]string{
		"git:forge.example/a/b": `[{"rest":"#py","listing":"","owned":true,"answers":[{"verdict":"verified","score":90}]}]`,
		"npm:once-bad": `[{"listing":"","flagged":true,"answers":[{"version":"2.0.0","verdict":"verified","score":90},` +
			`{"version":"1.0.0","verdict":"not_verified","critical":true}]}]`,
		"npm:withheld": `[{"listing":"","withheld":true,"answers":[{"version":"2.0.0","verdict":"not_verified","score":90}],"other":{"verdict":"not_verified"}}]`,
		"oci:a/b":      `[{"listing":"","answers":[{},{"version":"1.0","verdict":"verified","score":90},{"version":"sha256:1","verdict":"verified","score":90}]}]`,
	}
	s.Use(subject.New(evidence.Subjects{Subjects: subjects}, s.now))
	for _, shard := range s.Shards() {
		for base, filed := range shard {
			if got, _ := json.Marshal(filed); string(got) != want[base] {
				t.Errorf("%s\n got %s\nwant %s", base, got, want[base])
			}
			delete(want, base)
		}
	}
	if len(want) > 0 {
		t.Errorf("missing: %v", want)
	}
}
