package cli

import (
	"io"
	"os"

	"golang.org/x/term"
)

// colour is an ANSI style.
type colour string

const (
	bold   colour = "1"
	dim    colour = "2"
	red    colour = "31"
	green  colour = "32"
	yellow colour = "33"
)

// painter styles text for stdout.
type painter func(c colour, text string) string

// paint colours only on a terminal, and never when NO_COLOR is set.
func (a *app) paint() painter {
	if !isTerminal(a.stdout) || os.Getenv("NO_COLOR") != "" {
		return func(_ colour, text string) string { return text }
	}
	return func(c colour, text string) string { return "\x1b[" + string(c) + "m" + text + "\x1b[0m" }
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}
