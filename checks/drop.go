package checks

import (
	"regexp"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/evidence"
)

const (
	// stored is what a drop destroys.
	stored = `(?:table|database|db|index|indexe|indice|collection|column|schema|view|constraint|partition|keyspace|namespace|trigger|function|procedure|sequence|role|user|bucket)s?`
	// placed is what a drop only puts somewhere.
	placed = `(?:pin|marker|waypoint|anchor)s?`
	// openingBytes is as much of a description as says what the tool does.
	openingBytes = 500
)

var (
	storedWord = regexp.MustCompile(`^` + stored + `$`)
	placedWord = regexp.MustCompile(`^` + placed + `$`)
	// destination begins the part of a name that says where a thing is dropped.
	destination = strings.Fields("on onto in into at to over")
	// pointing, next to a drop that has no object, makes it a gesture.
	pointing = strings.Fields("browser mouse pointer touch gesture ui element")

	destroys = regexp.MustCompile(`(?im)^\W*(?:delete|remove|destroy|erase|discard|purge|wipe)s?\b|\b(?:permanently|irreversibl[ey])\b|` +
		`(?:^|[.:] )\W*drops? (?:(?:a|an|the|all|every|one|this|given|specified|existing|entire|whole) )*` + stored + `(?:[.,;]|$| (?:from|and|if|by|with|named)\b)`)
	places = regexp.MustCompile(`(?i)\bdrag(?:s|ged|ging|gable)?\b|ドラッグ|拖[放拽动動曳]|드래그|\bmouse button|\bdrop[- ]?(?:down|off|zone|target|event|shadow)s?\b|` +
		`\bdrop(?:s|ped|ping)? (?:\S+ ){0,2}?` + placed + `\b|` +
		`\b(?:drop(?:s|ped|ping)?|releases?) (?:[^\s.]+ ){0,8}?(?:onto|into|(?:on|at|over) (?:[^\s.]+ ){0,3}?(?:element|target|page|canvas|map|ground|area|zone|coordinates|position|location))\b`)
)

// putsDown reports whether the "drop" between two parts of a name puts something down, as at the end of a drag,
// and destroys nothing. The name's object decides first, so no description excuses drop_table.
func putsDown(before, after []string, tool evidence.Tool) bool {
	object := after
	if i := slices.IndexFunc(after, func(word string) bool { return slices.Contains(destination, word) }); i >= 0 {
		object = after[:i]
	}
	if len(object) == 0 {
		object = before[max(len(before)-1, 0):] // as in table_drop
	}
	text := tool.Title + "\n" + tool.Description[:min(len(tool.Description), openingBytes)]
	switch last := strings.Join(object[max(len(object)-1, 0):], ""); {
	case slices.ContainsFunc(object, storedWord.MatchString), destroys.MatchString(text):
		return false
	case slices.ContainsFunc(object, placedWord.MatchString), slices.Contains(pointing, last), slices.Contains(after, "drag"), slices.Contains(after, "onto"):
		return true
	}
	return places.MatchString(text)
}
