package view

import (
	"bytes"
	"cmp"
	"encoding/json"
	"math/bits"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/repourl"
	"github.com/mcpassay/mcpassay/internal/subject"
)

// keyRoom is how many bytes of one server's keys the index takes. What is pasted is looked up in the shards, which have all.
const keyRoom = 2000

// searchKeys are the packages, the repository and the endpoints that a server names, spelt as subjects are.
func searchKeys(r *evidence.Record, entry evidence.IndexEntry) []string {
	var keys []string
	room := keyRoom
	add := func(key string) {
		if key = line(key, maxSummary); key != "" && len(key) <= room && !slices.Contains(keys, key) {
			keys, room = append(keys, key), room-len(key)
		}
	}
	for _, p := range entry.Packages {
		switch {
		case p.Registry == evidence.MCPB:
		case p.BaseURL != "": // not the public package of that name
			add(p.Name)
		default:
			add(cmp.Or(subject.OfPackage(p.Registry, p.Name), p.Name))
		}
	}
	for _, address := range []string{entry.Repository, r.Listing.Repository} {
		if repo, ok := repourl.Parse(address); ok {
			add(subject.OfRepository(repo, ""))
		}
	}
	for _, endpoint := range entry.Endpoints {
		add(baseOf(subject.OfEndpoint(endpoint)))
	}
	return keys
}

// searchIndex is read by words.js. It is in columns, which compress better than rows; Text has a line for each
// server, whose tab-separated fields are the name, the title, the description and the keys.
type searchIndex struct {
	Verdicts []evidence.Verdict `json:"verdicts"`
	Kinds    []string           `json:"kinds"`
	Text     []string           `json:"text"`
	Verdict  []int              `json:"verdict"`
	// Score is -1 where there is none to show.
	Score []int `json:"score"`
	Kind  []int `json:"kind"`
	// Rank orders equally good matches, highest first.
	Rank []int `json:"rank"`
	// Page is 0 for a server that has only its record.
	Page []int `json:"page"`
	// Critical holds the positions of the servers with a critical failure.
	Critical []int `json:"critical"`
	// Proof is a position in Proofs, or -1. Publishers holds, by position, the names that the namespace does not spell.
	Proofs     []string       `json:"proofs"`
	Proof      []int          `json:"proof"`
	Publishers map[int]string `json:"publishers"`
	// Slugs holds, by position, the slugs that differ from their names.
	Slugs map[int]string `json:"slugs"`
}

// SearchIndex is the file that search works on, in every language.
func SearchIndex(servers []*Summary) ([]byte, error) {
	n := len(servers)
	index := searchIndex{
		Verdicts: verdicts, Kinds: kinds, Critical: []int{}, Slugs: map[int]string{},
		Proofs: publisherClasses, Proof: make([]int, n), Publishers: map[int]string{},
		Text: make([]string, n), Verdict: make([]int, n), Score: make([]int, n), Kind: make([]int, n), Rank: make([]int, n), Page: make([]int, n),
	}
	for i, s := range servers {
		name := line(s.Entry.Name, 2*maxName)
		if name != s.Entry.Slug {
			index.Slugs[i] = s.Entry.Slug
		}
		index.Text[i] = strings.Join(append([]string{name, s.title, s.description}, s.keys...), "\t")
		index.Verdict[i], index.Kind[i], index.Score[i] = slices.Index(verdicts, s.Entry.Verdict), s.kinds, -1
		if s.score != "" {
			index.Score[i] = *s.Entry.Score
		}
		index.Rank[i], index.Proof[i] = searchRank(s), slices.Index(publisherClasses, publisherClass(s.Entry.Publisher))
		if index.Proof[i] >= 0 && s.Entry.Publisher.Name != speltPublisher(name) {
			index.Publishers[i] = line(s.Entry.Publisher.Name, maxName)
		}
		if len(s.Entry.Critical) > 0 {
			index.Critical = append(index.Critical, i)
		}
		if s.HasPage {
			index.Page[i] = 1
		}
	}
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(index)
	return b.Bytes(), err
}

// speltPublisher is the publisher that words.js reads from a name.
func speltPublisher(name string) string {
	if login, ok := strings.CutPrefix(subject.Namespace(name), "io.github."); ok {
		return "github.com/" + login
	}
	return subject.Spelt(name)
}

// searchRank counts the mark as much as sixteen times the stars.
func searchRank(s *Summary) int {
	rank := 1 + bits.Len(uint(s.ownStars()))/2
	switch s.Entry.Verdict {
	case evidence.VerdictVerified:
		return rank + 2
	case evidence.VerdictDelisted:
		return 0
	}
	return rank
}
