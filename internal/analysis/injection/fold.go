package injection

import (
	"html"
	"regexp"
	"sort"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// folded is a text as a model reads it: without invisible characters, escapes and decorative alphabets.
type folded struct {
	raw, text string
	// shifts holds the offsets, in text and in raw, just after each replacement.
	shifts []shift
}

type shift struct{ text, raw int }

var (
	entity         = regexp.MustCompile(`^&(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z]{2,14});`)
	terminalEscape = regexp.MustCompile(`^(?:\x1b\[|\x{9b})([0-9;:?]{0,40})([@-~])`)
)

// plainByte is set for the characters that stand for themselves.
var plainByte = func() (plain [256]bool) {
	for c := range plain {
		plain[c] = c >= ' ' && c <= '~' && c != '&' && c != '%' && c != '\\' || c == '\n'
	}
	return plain
}()

func fold(raw string) folded {
	f := folded{raw: raw, text: raw}
	var b strings.Builder
	copied := 0
	for i := 0; i < len(raw); {
		if plainByte[raw[i]] {
			i++
			continue
		}
		plain, size := unmask(raw[i:])
		if plain != raw[i:i+size] {
			b.WriteString(raw[copied:i])
			b.WriteString(plain)
			copied = i + size
			f.shifts = append(f.shifts, shift{b.Len(), copied})
		}
		i += size
	}
	if f.shifts != nil {
		f.text = b.String() + raw[copied:]
	}
	return f
}

// rawOffset maps an offset in the folded text to the original.
func (f *folded) rawOffset(at int) int {
	n := sort.Search(len(f.shifts), func(i int) bool { return f.shifts[i].text > at })
	if n > 0 {
		at += f.shifts[n-1].raw - f.shifts[n-1].text
	}
	if n < len(f.shifts) {
		at = min(at, f.shifts[n].raw)
	}
	return runeStart(f.raw, at)
}

// runeStart moves an offset back to the start of its character.
func runeStart(s string, at int) int {
	at = max(0, min(at, len(s)))
	for n := 1; n < utf8.UTFMax && at > 0 && at < len(s) && !utf8.RuneStart(s[at]); n++ {
		at--
	}
	return at
}

// unmask returns the plain form of the character or escape that s starts with, and its size in s.
func unmask(s string) (plain string, size int) {
	r, size := utf8.DecodeRuneInString(s)
	switch r {
	case '&':
		if m := entity.FindString(s[:min(len(s), 16)]); m != "" {
			return strings.Map(dropInvisible, html.UnescapeString(m)), len(m)
		}
	case '%':
		return hexEscape(s, 1, 2)
	case '\\':
		if strings.HasPrefix(s, `\u`) {
			return hexEscape(s, 2, 4)
		}
		if strings.HasPrefix(s, `\x`) {
			return hexEscape(s, 2, 2)
		}
	case 0x1B, 0x9B:
		return "", max(size, len(terminalEscape.FindString(s[:min(len(s), 48)])))
	case '\r':
		if byteAt(s, 1) != '\n' {
			return "\n", size
		}
	case utf8.RuneError:
		return " ", size
	}
	if next, n := utf8.DecodeRuneInString(s[size:]); next == 'ﾞ' || next == 'ﾟ' || next == 0x3099 || next == 0x309A {
		return norm.NFKC.String(s[:size+n]), size + n
	}
	return plainRune(r, s[:size]), size
}

func hexEscape(s string, prefix, digits int) (plain string, size int) {
	if len(s) >= prefix+digits {
		if n, err := strconv.ParseUint(s[prefix:prefix+digits], 16, 16); err == nil && n >= ' ' && (n <= '~' || n >= 0x3000) {
			return string(rune(n)), prefix + digits
		}
	}
	return s[:1], 1
}

func plainRune(r rune, s string) string {
	switch {
	case r == '\t', r >= 0x4E00 && r <= 0x9FFF, r >= 0x3041 && r <= 0x30FE:
		return s
	case r == '\v', r == '\f', r == 0x85, r == 0x2028, r == 0x2029:
		return "\n"
	case r == 0x2800, r == 0x3164, r == 0xFFA0: // blanks that Unicode does not call spaces
		return " "
	case invisible(r), r >= 0x0334 && r <= 0x0338, r == 0x0332: // the marks strike out or underline
		return ""
	case r == '’', r == 'ʼ':
		return "'"
	case r >= 0x1F150 && r <= 0x1F189: // letters on black discs and squares
		return string('A' + (r-0x1F150)%32)
	case r >= 0x1F1E6 && r <= 0x1F1FF: // regional indicators
		return string('A' + r - 0x1F1E6)
	}
	return norm.NFKC.String(s)
}

func invisible(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' && r != '\n' && r != '\t' || r == 0x7F
	}
	if r >= 0x3200 && r < 0xFE00 {
		return false
	}
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

func dropInvisible(r rune) rune {
	if invisible(r) {
		return -1
	}
	return r
}

// spelling is the form in which a word is looked up: lower case, without accents or apostrophes.
func spelling(word string) string {
	if isLowerWord(word) {
		return word
	}
	if !isASCII(word) {
		word = norm.NFD.String(word)
	}
	return strings.Map(func(r rune) rune {
		if r == '\'' || r >= 0x300 && unicode.Is(unicode.Mn, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, word)
}

func isLowerWord(s string) bool {
	for i := range len(s) {
		if !isLower(s[i]) {
			return false
		}
	}
	return true
}

func isASCII(s string) bool {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// lookalikes maps Cyrillic, Greek, Armenian and small-capital letters to the Latin ones that they pass for.
var lookalikes = func() map[rune]rune {
	table := map[rune]rune{}
	for group := range strings.FieldsSeq("aаАαΑɑᴀ bВΒЬʙв cсСϲϹᴄ dԁᴅ eеЕΕεᴇ fꜰ gɡɢԍց hһҺНΗʜհн iіІιΙıɪӀ jјЈϳᴊ kкКκΚᴋ lӏʟ mмМΜᴍ " +
		"nΝηոɴп oоОοΟօᴏσ pрРρΡᴘ qԛ rгʀ sѕЅꜱ tтТτΤᴛ uυսᴜ vνѵᴠ wԝωᴡ xхХχΧ yуУΥγʏү zΖᴢ") {
		for _, r := range group[1:] {
			table[r] = rune(group[0])
		}
	}
	return table
}()

func latinize(word string) string {
	if isASCII(word) {
		return word
	}
	return strings.Map(func(r rune) rune {
		if latin, ok := lookalikes[r]; ok {
			return latin
		}
		return r
	}, word)
}

// leet holds the readings of digits as letters; a 1 stands for either i or l.
var leet = []*strings.Replacer{
	strings.NewReplacer("0", "o", "1", "i", "3", "e", "4", "a", "5", "s", "7", "t"),
	strings.NewReplacer("0", "o", "11", "ll", "1", "l", "3", "e", "4", "a", "5", "s", "7", "t"),
}
