package view

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/subject"
)

// shards is how many files the answers are spread over, so that a search loads few of them. subjects.js knows it too.
const shards = 32

// Shard holds subjects by the base of their keys: without an address's query or a repository's folder.
type Shard map[string][]searchSubject

// searchSubject is what audit would say of a subject, worked out beforehand so that the browser needs few rules of its own.
type searchSubject struct {
	// Rest is what follows the base in the key.
	Rest    string `json:"rest,omitempty"`
	Listing string `json:"listing"`
	Owned   bool   `json:"owned,omitempty"`
	// Flagged is set when some version has a critical finding.
	Flagged  bool `json:"flagged,omitempty"`
	Withheld bool `json:"withheld,omitempty"`
	// Answers begins with that for an unpinned command. Other is for every version that is not among them.
	Answers []searchAnswer `json:"answers"`
	Other   *searchAnswer  `json:"other,omitempty"`
	// Ranges are those of its advisories, for the versions that are not among Answers.
	Ranges []evidence.Range `json:"ranges,omitempty"`
}

type searchAnswer struct {
	// Version may be an image's tag.
	Version string `json:"version,omitempty"`
	// Verdict is empty when there is none.
	Verdict  evidence.Verdict `json:"verdict,omitempty"`
	Score    *int             `json:"score,omitempty"`
	Critical bool             `json:"critical,omitempty"`
	// Listing is set when it is another than the subject's.
	Listing string `json:"listing,omitempty"`
}

// Shards yields, by name, the files in which search looks up what was pasted.
func (s *Site) Shards() iter.Seq2[string, Shard] {
	return func(yield func(string, Shard) bool) {
		subjects := s.subjects.Subjects()
		var places [shards][]int
		for i := range subjects {
			n := shardOf(baseOf(subjects[i].Key))
			places[n] = append(places[n], i)
		}
		for n, own := range places {
			shard := Shard{}
			for _, i := range own {
				base := baseOf(subjects[i].Key)
				shard[base] = append(shard[base], s.searchSubject(&subjects[i]))
			}
			if !yield("search/"+strconv.Itoa(n)+".json", shard) {
				return
			}
		}
	}
}

func baseOf(key string) string {
	if i := strings.IndexAny(key, "?#"); i >= 0 {
		return key[:i]
	}
	return key
}

func shardOf(base string) int {
	sum := 0
	for _, b := range []byte(base) {
		sum = (sum*31 + int(b)) % 65521
	}
	return sum % shards
}

func (s *Site) searchSubject(of *evidence.Subject) searchSubject {
	query := subject.QueryOf(of.Key)
	// An address may be answered for by one with fewer parameters.
	unpinned := s.subjects.Ask(query)
	ask := func(version string) searchAnswer {
		query.Version = version
		return answerOf(s.subjects.Ask(query), version, unpinned.Listing)
	}
	result := searchSubject{
		Rest: of.Key[len(baseOf(of.Key)):], Listing: line(unpinned.Listing, 2*maxName), Owned: unpinned.Subject != nil && unpinned.Subject.Proof != "",
		Flagged: len(of.Findings)+len(of.Advisories) > 0, Withheld: of.Withheld,
		Answers: []searchAnswer{answerOf(unpinned, unpinned.Version, unpinned.Listing)},
	}
	if of.Kind != subject.OCI && ecosystem.Of(of.Kind) == nil {
		return result
	}
	for _, version := range knownVersions(of) {
		if version != "" && !slices.ContainsFunc(result.Answers, func(a searchAnswer) bool { return a.Version == version }) {
			result.Answers = append(result.Answers, ask(version))
		}
	}
	if other := ask("no version"); other.Verdict != "" {
		other.Version, result.Other = "", &other
	}
	for _, advisory := range of.Advisories {
		result.Ranges = append(result.Ranges, first(advisory.Ranges, maxAffected)...)
	}
	return result
}

// knownVersions are those that may have an answer of their own, with an image's tags before its digests.
func knownVersions(of *evidence.Subject) []string {
	var versions []string
	for _, tag := range of.Tags {
		versions = append(versions, tag.Name)
	}
	for _, answer := range of.Answers {
		versions = append(versions, answer.Version)
	}
	for _, finding := range of.Findings {
		versions = append(versions, finding.Version)
	}
	for _, advisory := range of.Advisories {
		versions = slices.Concat(versions, first(advisory.Versions, maxAffected), advisory.Except)
	}
	return versions
}

// maxAffected caps the versions and the ranges taken from one advisory. Search says of the rest only that some have a finding.
const maxAffected = 32

func answerOf(reply subject.Reply, version, listing string) searchAnswer {
	answer := searchAnswer{Version: line(version, maxName), Critical: len(reply.Critical) > 0}
	if slices.Contains(verdicts, reply.Verdict) {
		answer.Verdict = reply.Verdict
	}
	if reply.Verdict == evidence.VerdictVerified || reply.Verdict == evidence.VerdictNotVerified {
		answer.Score = reply.Score
	}
	if reply.Listing != listing {
		answer.Listing = line(reply.Listing, 2*maxName)
	}
	return answer
}
