package js

import (
	"bytes"
	"regexp"

	"github.com/tdewolff/parse/v2/js"
)

var (
	importAttributes = regexp.MustCompile(`^[ \t]*(with|assert)[ \t]*\{[\w\s"':,-]*\}`)
	usingDeclaration = regexp.MustCompile(`^(await +)?using +[\w$]+ *=`)
)

// simplifyAhead rewrites, just ahead of the lexer, the newer syntax that the parser does not know:
// import attributes, which are dropped, and "using", which becomes "const".
func (s *survey) simplifyAhead(before js.TokenType) {
	const window = 100
	ahead := s.src[s.input.Offset():]
	ahead = ahead[:min(len(ahead), window)]
	switch s.previous {
	case js.StringToken:
		if before == js.FromToken || before == js.ImportToken {
			blank(importAttributes.Find(ahead))
		}
	case js.SemicolonToken, js.OpenBraceToken, js.CloseBraceToken:
		ahead = bytes.TrimLeft(ahead, " \t\n")
		if !bytes.Contains(ahead[:min(len(ahead), len("await using "))], []byte("using ")) || !usingDeclaration.Match(ahead) {
			return
		}
		keywords := ahead[:bytes.Index(ahead, []byte("using"))+len("using")]
		blank(keywords)
		copy(keywords, "const")
	}
}
