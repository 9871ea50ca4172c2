package python

import (
	"strings"
	"sync"

	"golang.org/x/text/unicode/runenames"

	"github.com/mcpassay/mcpassay/internal/analysis/toolsource/ir"
)

// strings reads neighbouring string literals as one.
func (p *parser) strings() *ir.Node {
	var parts []*ir.Node
	for p.peek().kind == stringToken {
		parts = append(parts, p.stringParts(p.take())...)
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return ir.Make(ir.Template, parts...)
}

func (p *parser) stringParts(t token) []*ir.Node {
	start := strings.IndexAny(t.text, `"'`)
	prefix, quote := t.text[:start], openingQuote(t.text[start:])
	body := strings.TrimSuffix(t.text[start+len(quote):], quote)
	literal := func(s string) *ir.Node {
		if !strings.ContainsAny(prefix, "rR") {
			s = ir.Unescape(s, Escape)
		}
		return ir.Named(ir.String, s).At(int(t.line))
	}
	if !isFormat(prefix) {
		return []*ir.Node{literal(body)}
	}
	var parts []*ir.Node
	for {
		p.steps.Spend(2)
		i := strings.IndexAny(body, "{}")
		switch {
		case i < 0:
			return append(parts, literal(body))
		case body[i] == '}' || strings.HasPrefix(body[i:], "{{"):
			parts = append(parts, literal(body[:i+1]))
			body = strings.TrimPrefix(body[i+1:], body[i:i+1])
		case strings.HasSuffix(body[:i], `\N`):
			end := fieldEnd(body, i, 0)
			parts, body = append(parts, literal(body[:end])), body[end:]
		default:
			end := fieldEnd(body, i, 0)
			parts, body = append(parts, literal(body[:i]), p.field(body[i+1:end], t.line)), body[end:]
		}
	}
}

// field reads the expression that an f-string's field starts with.
func (p *parser) field(src string, line int32) *ir.Node {
	if p.formats == maxFormatNesting {
		return nil
	}
	p.steps.Spend(len(src) / bytesPerStep)
	inner := parser{tokens: tokenize("("+src, line, p.steps), steps: p.steps, depth: p.depth, formats: p.formats + 1}
	inner.take()
	return inner.expr()
}

// Escape is [ir.Escape] for the escapes of Python alone.
func Escape(s string) (string, int) {
	const longestName = 100
	switch s[0] {
	case 'a':
		return "\a", 1
	case 'U':
		if r, ok := ir.Hex(s[1:], 8); ok {
			return string(r), 9
		}
	case 'N':
		if name, _, closed := strings.Cut(s[:min(len(s), longestName)], "}"); closed && strings.HasPrefix(name, "N{") {
			if r, ok := namedRunes()[strings.ToUpper(name[2:])]; ok {
				return string(r), len(name) + 1
			}
			return "…", len(name) + 1
		}
	}
	return `\`, 0
}

// namedRunes holds the alphabets, symbols and invisible characters, which are what \N{…} is used for.
var namedRunes = sync.OnceValue(func() map[string]rune {
	names := map[string]rune{}
	for _, span := range [][2]rune{{0x20, 0x33ff}, {0xfe00, 0xffff}, {0x1f300, 0x1faff}, {0xe0000, 0xe01ef}} {
		for r := span[0]; r <= span[1]; r++ {
			names[runenames.Name(r)] = r
		}
	}
	return names
})
