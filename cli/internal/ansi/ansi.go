// Package ansi colours text for a terminal.
package ansi

import (
	"io"
	"os"

	"golang.org/x/term"
)

// Style is an ANSI style.
type Style string

// The styles.
const (
	Bold   Style = "1"
	Dim    Style = "2"
	Red    Style = "31"
	Green  Style = "32"
	Yellow Style = "33"
)

// Painter styles text, or leaves it as it is.
type Painter func(style Style, text string) string

// For returns a painter that colours only on a terminal, and never when NO_COLOR is set.
func For(w io.Writer) Painter {
	if !IsTerminal(w) || os.Getenv("NO_COLOR") != "" {
		return func(_ Style, text string) string { return text }
	}
	return func(style Style, text string) string { return "\x1b[" + string(style) + "m" + text + "\x1b[0m" }
}

// IsTerminal reports whether w is a terminal that understands control sequences.
func IsTerminal(w io.Writer) bool {
	file, ok := w.(interface{ Fd() uintptr })
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}
