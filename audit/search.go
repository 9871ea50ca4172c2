package audit

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/mcpassay/mcpassay/audit/internal/policy"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/subject"
	"github.com/mcpassay/mcpassay/internal/subject/launch"
)

const (
	maxFound      = 10
	maxQueryWords = 12
)

// fillers are in most names, or prove nothing in any.
var fillers = strings.Fields("mcp server servers official the for a an io com www https npm pypi")

func wordsOf(text string) []string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return slices.DeleteFunc(words, func(word string) bool { return slices.Contains(fillers, word) })
}

// search judges the subjects whose names hold every word of a query, the likeliest first.
func search(ctx context.Context, o Options, query string) (Report, error) {
	report, words := newReport(), wordsOf(query)
	if len(words) == 0 || len(words) > maxQueryWords {
		return report, errors.New("give 1 to 12 words of a name")
	}
	o.Lock = ""
	j, err := newJudge(ctx, o, policy.ForAudit())
	if err != nil {
		return report, err
	}
	defer j.close()
	err = j.load(func(_ string, text []byte) bool {
		names, _, _ := bytes.Cut(text, []byte(`"answers":`))
		names = bytes.ToLower(names)
		return !slices.ContainsFunc(words, func(word string) bool { return !bytes.Contains(names, []byte(word)) })
	})
	if err != nil {
		return report, err
	}
	type match struct {
		id   launch.Identity
		rank int
	}
	var matches []match
	for _, s := range j.directory.Subjects() {
		if id, rank := identityOf(&s), rankOf(&s, words); id.Key != "" && rank > 0 {
			matches = append(matches, match{id, rank})
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return b.rank - a.rank })
	for _, m := range matches[:min(len(matches), maxFound)] {
		report.Servers = append(report.Servers, j.judge(entry{id: m.id}))
	}
	return report, nil
}

// identityOf returns how a subject is run as it was checked. A repository or a bundle is not run.
func identityOf(s *evidence.Subject) (id launch.Identity) {
	switch {
	case len(s.Answers) == 0:
	case s.Kind == launch.Remote:
		// Without its query, the address may be another server's.
		if id = launch.URL(s.Name); id.Key != s.Key {
			id.Key = ""
		}
	case s.Kind == launch.OCI:
		id, _ = launch.Image(strings.TrimSuffix(ecosystem.ParseImage(s.Name).Name+"@"+checkedVersion(s), "@"))
	default:
		id, _ = launch.Package(s.Kind, s.Name, checkedVersion(s))
	}
	return id
}

// rankOf is 0 unless every word is in the subject's names. Anyone can choose a name, so a word
// counts most in that of a proved publisher.
func rankOf(s *evidence.Subject, words []string) int {
	// Every GitHub account has "github" in its names, which says nothing of the server.
	plain := strings.NewReplacer("io.github.", "", "github.com/", "").Replace
	publisher := cmp.Or(s.Publisher, &evidence.Publisher{Gateway: true})
	var proved []string
	if !publisher.Gateway {
		proved = wordsOf(plain(publisher.Name))
	}
	_, title, _ := strings.Cut(s.Listing, "/")
	names := slices.Concat(wordsOf(plain(s.Listing+" "+s.Name)), proved)
	rank := 2
	for _, word := range words {
		switch {
		case slices.Contains(proved, word):
			rank += 24
		case slices.Contains(names, word):
			rank += 8
		case !slices.ContainsFunc(names, func(name string) bool { return strings.Contains(name, word) }):
			return 0
		}
	}
	if slices.Equal(wordsOf(title), words) || slices.Equal(wordsOf(s.Name[strings.LastIndex(s.Name, "/")+1:]), words) {
		rank += 8
	}
	if len(s.Answers) > 0 {
		rank += subject.Rank(s.Answers[0].Verdict)
	}
	return rank + min(len(proved), 1)
}
