package tooldiff

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/output/safetext"
)

const (
	context = 4 // words on each side of an edit
	// maxEdits are shown apart; more than that are merged.
	maxEdits = 8
	// maxSpan caps context and removed text.
	maxSpan = 120
)

// word is a run of text without spaces or JSON's punctuation; in Chinese and Japanese, one character.
var word = regexp.MustCompile(`(?:[\p{Han}\p{Hiragana}\p{Katakana}{}\[\]",]|(?:\d,\d|[^\s\p{Han}\p{Hiragana}\p{Katakana}{}\[\]",])+) ?`)

// diff keeps every added word while there are at most room characters of them, and else counts those that it cuts.
func diff(before, after string, room int) (spans []evidence.DiffSpan, cut int) {
	a, b := word.FindAllString(before+" ", -1), word.FindAllString(after+" ", -1)
	add := func(op string, words []string) {
		text := strings.TrimSpace(strings.Join(words, ""))
		if op != "+" {
			text = safetext.Cap(text, maxSpan)
		}
		if text != "" {
			spans = append(spans, evidence.DiffSpan{Op: op, Text: text})
		}
	}
	end := 0
	for _, edit := range merged(lcs.DiffLines(a, b)) {
		lead := context
		if end == 0 {
			lead = 0
		}
		add("=", elide(a[end:edit.Start], lead, context))
		add("-", a[edit.Start:edit.End])
		add("+", b[edit.ReplStart:edit.ReplEnd])
		end = edit.End
	}
	add("=", elide(a[end:], context, 0))
	return spans, shorten(spans, room)
}

// merged joins the edits that are closest together until there are few enough, so that the fewest unchanged words
// are shown as replaced.
func merged(edits []lcs.Diff) []lcs.Diff {
	for len(edits) > maxEdits {
		gap := func(i int) int { return edits[i].Start - edits[i-1].End }
		closest := 1
		for i := 2; i < len(edits); i++ {
			if gap(i) < gap(closest) {
				closest = i
			}
		}
		edits[closest-1].End, edits[closest-1].ReplEnd = edits[closest].End, edits[closest].ReplEnd
		edits = slices.Delete(edits, closest, closest+1)
	}
	return edits
}

// elide keeps the first head and the last tail words.
func elide(words []string, head, tail int) []string {
	if len(words) <= head+tail+1 {
		return words
	}
	return slices.Concat(words[:head], []string{"… "}, words[len(words)-tail:])
}

func addedIn(spans []evidence.DiffSpan) int {
	size := 0
	for _, span := range spans {
		if span.Op == "+" {
			size += utf8.RuneCountInString(span.Text)
		}
	}
	return size
}

// shorten takes the middle out of the longest added spans until all fit the room, and returns how much it took.
// Both ends stay, since padding can come before an order or after it.
func shorten(spans []evidence.DiffSpan, room int) (cut int) {
	var added []*evidence.DiffSpan
	for i := range spans {
		if spans[i].Op == "+" {
			added = append(added, &spans[i])
		}
	}
	slices.SortStableFunc(added, func(a, b *evidence.DiffSpan) int {
		return utf8.RuneCountInString(a.Text) - utf8.RuneCountInString(b.Text)
	})
	for i, span := range added {
		text, share := []rune(span.Text), room/(len(added)-i)
		if len(text) > share {
			cut += len(text) - share
			span.Text = string(text[:share/2]) + " … " + string(text[len(text)-(share-share/2):])
		}
		room -= min(len(text), share)
	}
	return cut
}
