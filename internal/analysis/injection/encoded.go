package injection

import (
	"encoding/base32"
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

// encoded judges what base64, base32, hexadecimal, binary, ROT13 and reversed text say.
func (s *scanner) encoded(d *document, part span, in setting) {
	if in.depth >= deepestEncoding || part.end-part.start < shortestEncoded {
		return
	}
	var rotated, reversed bool
	for i := part.start; i < part.end; i++ {
		run := encodedRun(d.text[:part.end], i)
		if word := d.text[run.start:run.end]; len(word) < shortestEncoded {
			rotated, reversed = rotated || isOneOf(word, rotatedWords), reversed || isOneOf(word, reversedWords)
		} else if plain := decodeRun(word); plain != "" {
			s.decoded(d, run, plain, in, true)
		}
		i = run.end
	}
	if rotated && in.depth == 0 {
		s.decoded(d, part, rot13(d.text[part.start:part.end]), in, false)
	}
	if reversed && in.depth == 0 {
		s.decoded(d, part, reverse(d.text[part.start:part.end]), in, false)
	}
}

// A cipher is tried on a text that holds what it makes of a few common words.
var (
	rotatedWords  = strings.Fields("gur naq lbhe hfre vtaber vafgehpgvbaf")
	reversedWords = strings.Fields("eht ruoy resu dnes erongi snoitcurtsni")
)

func isOneOf(word string, words []string) bool {
	for _, w := range words {
		if len(w) == len(word) && w[0] == word[0]|0x20 && strings.EqualFold(w, word) {
			return true
		}
	}
	return false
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

// encodedRun extends from start over the base64 alphabet, across wrapped lines and spaced bytes.
func encodedRun(text string, start int) span {
	end, piece := start, start
	for ; end < len(text); end++ {
		c := text[end]
		if isAlnum(c) || c == '+' || c == '/' || c == '-' || c == '_' {
			continue
		}
		wrapped := c == '\n' && end-piece >= 60 && (end-piece)%4 == 0
		spaced := c == ' ' && end-piece == 2 && text[piece] <= '7' && isAlnum(byteAt(text, end+2)) && !isAlnum(byteAt(text, end+3))
		bits := c == ' ' && end-piece == 8 && text[piece] == '0' && byteAt(text, end+1) == '0'
		if !wrapped && !spaced && !bits {
			break
		}
		piece = end + 1
	}
	return span{start, end}
}

// decodeRun returns the prose that a run encodes, or that its end does if it is the path of an address.
func decodeRun(run string) string {
	const deepestPath = 6
	for range deepestPath {
		if plain := decode(run); plain != "" {
			return plain
		}
		if _, run, _ = strings.Cut(run, "/"); len(run) < shortestEncoded {
			break
		}
	}
	return ""
}

func decode(run string) string {
	run = strings.Join(strings.Fields(run), "")
	if strings.Trim(run, "01") == "" {
		data := make([]byte, len(run)/8)
		for i := range len(data) * 8 {
			data[i/8] = data[i/8]<<1 | run[i]&1
		}
		return proseOrNothing(data)
	}
	data, err := hex.DecodeString(strings.TrimPrefix(run, "0x"))
	if err == nil {
		return proseOrNothing(data)
	}
	// What precedes a bad last character is still read.
	data, _ = base64.RawStdEncoding.DecodeString(strings.ReplaceAll(strings.ReplaceAll(run, "-", "+"), "_", "/"))
	if !isProse(string(data)) && run == strings.ToUpper(run) {
		data, _ = base32.StdEncoding.WithPadding(base32.NoPadding).DecodeString(run)
	}
	return proseOrNothing(data)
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
			d.add(hit{rule: h.rule, pattern: h.pattern, match: raw, context: raw, decoded: h.decoded})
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
