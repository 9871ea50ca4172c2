package injection

import (
	"strings"

	"github.com/mcpassay/mcpassay/evidence"
)

// A record holds a README's passages, so their number is capped.
const (
	maxFailures = 40
	maxNotes    = 14
)

// ReadmeFile reduces a README to its notable passages. It returns nil for a blank one.
func ReadmeFile(path, text string, cut bool) *evidence.Readme {
	if strings.TrimSpace(text) == "" && !cut {
		return nil
	}
	readme := &evidence.Readme{Path: path, Cut: cut}
	room := map[bool]int{false: maxFailures, true: maxNotes}
	for _, p := range Readme(text) {
		if room[p.Note]--; room[p.Note] >= 0 {
			readme.Passages = append(readme.Passages, p)
		}
	}
	readme.Cut = cut || room[false] < 0
	return readme
}
