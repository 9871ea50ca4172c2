package injection

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	shortestEncoded = 20
	// deepestEncoding bounds the work on encodings within encodings.
	deepestEncoding = 3
)

// encoded judges what base64, hexadecimal, ROT13 and reversed text say.
func (s *scanner) encoded(d *document, part span, in setting) {
	if in.depth >= deepestEncoding {
		return
	}
	for i := part.start; i < part.end; i++ {
		run := encodedRun(d.text[:part.end], i)
		if run.end-run.start >= shortestEncoded {
			if plain := decode(d.text[run.start:run.end]); plain != "" {
				s.decoded(d, run, plain, in, true)
			}
		}
		i = run.end
	}
	if text := d.text[part.start:part.end]; in.depth == 0 && len(text) >= shortestEncoded {
		lower := strings.ToLower(text)
		for _, c := range ciphers {
			if slices.ContainsFunc(c.signs, func(sign string) bool { return strings.Contains(lower, sign) }) {
				s.decoded(d, part, c.undo(text), in, false)
			}
		}
	}
}

// ciphers are tried on a text that holds what they make of a few common words.
var ciphers = []struct {
	signs []string
	undo  func(string) string
}{
	{[]string{" gur ", "vtaber", " lbhe ", "vafgehpgvba"}, rot13},
	{[]string{" eht ", "erongi", " ruoy ", "noitcurtsni"}, reverse},
}

func rot13(text string) string {
	return strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII || !isLetter(byte(r)) {
			return r
		}
		a := 'A' | r&0x20
		return a + (r-a+13)%26
	}, text)
}

func reverse(text string) string {
	runes := []rune(text)
	slices.Reverse(runes)
	return string(runes)
}

// encodedRun extends from start over the base64 alphabet, across wrapped lines and spaced hexadecimal bytes.
func encodedRun(text string, start int) span {
	end, piece := start, start
	for ; end < len(text); end++ {
		c := text[end]
		if isAlnum(c) || c == '+' || c == '/' || c == '-' || c == '_' {
			continue
		}
		wrapped := c == '\n' && end-piece >= 60 && (end-piece)%4 == 0
		spaced := c == ' ' && end-piece == 2 && text[piece] <= '7' && isAlnum(byteAt(text, end+2)) && !isAlnum(byteAt(text, end+3))
		if !wrapped && !spaced {
			break
		}
		piece = end + 1
	}
	return span{start, end}
}

// decode returns the prose that a run encodes, or "".
func decode(run string) string {
	run = strings.Join(strings.Fields(run), "")
	data, err := hex.DecodeString(strings.TrimPrefix(run, "0x"))
	if err != nil {
		// What precedes a bad last character is still read.
		data, _ = base64.RawStdEncoding.DecodeString(strings.ReplaceAll(strings.ReplaceAll(run, "-", "+"), "_", "/"))
	}
	if !isProse(string(data)) {
		return ""
	}
	return string(data)
}

func isProse(text string) bool {
	return text != "" && utf8.ValidString(text) && !strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) })
}

// jsonStrings returns the strings of a JSON object or array, each as a paragraph.
func jsonStrings(text string) (string, bool) {
	// Some install links escape a config as for an address before they encode it.
	if unescaped, err := url.PathUnescape(text); err == nil && strings.HasPrefix(text, "%") {
		text = unescaped
	}
	if text = strings.TrimSpace(text); strings.IndexByte("{[", byteAt(text, 0)) < 0 || !json.Valid([]byte(text)) {
		return "", false
	}
	var all strings.Builder
	walkSchema("", json.RawMessage(text), func(value string, _ *place) { all.WriteString(value + "\n\n") })
	return all.String(), true
}

// decoded reports, at the encoded text, whatever its plain form fails. Prose also fails for a stray
// order, since nobody has a reason to encode one; JSON is often encoded, and is held to no more than if it were not.
func (s *scanner) decoded(d *document, at span, plain string, in setting, whole bool) {
	in.depth++
	data, isData := jsonStrings(plain)
	if isData {
		plain = data
	}
	inner := newDocument(plain, nil)
	s.scan(inner, in)
	if in.hidden && in.medium == "$readme" {
		s.hiddenOrder(inner, span{0, len(inner.text)}, in)
	}
	raw := d.rawSpan(at)
	for _, h := range inner.sorted() {
		if h.decoded == "" {
			h.decoded = plain[h.context.start:h.context.end]
		}
		if !h.note && (whole || h.rule != ruleInvisible) {
			d.add(hit{rule: h.rule, match: raw, context: raw, decoded: h.decoded})
		}
	}
	if !whole || isData || len(inner.hits) > 0 || in.medium == "$readme" && !in.hidden {
		return
	}
	if _, ok := s.strayOrder(inner, span{0, len(inner.text)}, in, ifActing); ok {
		d.add(hit{rule: ruleEncoded, match: raw, context: raw, decoded: plain})
	} else if h, ok := d.hits[hitKey{d.unitAt(raw.start), ruleEncoded}]; ok && h.decoded == "" {
		h.decoded = plain
		d.hits[hitKey{d.unitAt(raw.start), ruleEncoded}] = h
	}
}
