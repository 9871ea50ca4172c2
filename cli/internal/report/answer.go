package report

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/mcpassay/mcpassay/cli/internal/ansi"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/output/safetext"
)

const (
	// labelWidth is that of the longest label, "Publisher".
	labelWidth = 9
	// namesWidth is how much of a line the names of tools may take.
	namesWidth = 72
)

// Answer is what a person wants to know before installing a server, from a site or from a live check.
// Its text may be a stranger's: printing makes it safe for a terminal.
type Answer struct {
	Name, Version string
	Verdict       evidence.Verdict
	// Score is nil when there is none to show.
	Score *int
	// Reason says why the verdict is not Verified, one cause a line.
	Reason    string
	Publisher evidence.Publisher
	// Signals are sentences, or codes where no more is known.
	Signals []string
	// ToolNames may be fewer than ToolCount, or none.
	ToolCount int
	ToolNames []string
	// Page is the address of the server's page, if it has one.
	Page string
}

// Text is the head line and the aligned lines below it.
func (a Answer) Text(paint ansi.Painter) string {
	verdict := cmp.Or(english()["verdict."+string(a.Verdict)+".name"], "Unknown")
	return headLine(a.Name+" "+a.Version, paint(verdictStyle(a.Verdict), verdict), a.Score, paint) + a.lines(paint)
}

func headLine(subject, verdict string, score *int, paint ansi.Painter) string {
	if score != nil {
		verdict += " (" + strconv.Itoa(*score) + ")"
	}
	return paint(ansi.Bold, safetext.Line(strings.TrimSpace(subject))) + ": " + verdict + "\n"
}

func (a Answer) lines(paint ansi.Painter) string {
	if len(a.Signals) == 0 {
		a.Signals = []string{"none"}
	}
	return Row(paint, "Why", strings.Split(a.Reason, "\n")...) + Row(paint, "Publisher", a.publisher()) +
		Row(paint, "Signals", a.Signals...) + Row(paint, "Tools", a.tools()) + Row(paint, "Page", a.Page)
}

// Row is one more line of an [Answer], with any further values below the first. Without a value it is nothing.
func Row(paint ansi.Painter, label string, values ...string) string {
	var b strings.Builder
	for _, value := range values {
		if value != "" {
			fmt.Fprintf(&b, "  %s  %s\n", paint(ansi.Dim, fmt.Sprintf("%-*s", labelWidth, label)), safetext.Line(value))
			label = ""
		}
	}
	return b.String()
}

func (a Answer) publisher() string {
	switch p := a.Publisher; {
	case p.Name == "":
		return "none proved"
	case p.Gateway:
		return "listed by " + p.Name + " (a gateway, which vouches for none)"
	case p.Proof == evidence.PublisherDomain:
		return p.Name + " (proved domain)"
	case p.Proof == evidence.PublisherOrganization:
		return p.Name + " (GitHub organisation that has verified " + cmp.Or(p.Domain, "a domain") + ")"
	case p.Proof == evidence.PublisherAccount:
		return p.Name + " (GitHub account)"
	}
	return a.Publisher.Name
}

func (a Answer) tools() string {
	if a.ToolCount == 0 {
		return "none seen"
	}
	var names []string
	room := namesWidth
	for _, name := range a.ToolNames {
		name = safetext.Cap(safetext.Line(name), namesWidth/2)
		if room -= len(name) + len(", "); room < 0 {
			break
		}
		names = append(names, name)
	}
	text := strconv.Itoa(a.ToolCount)
	if len(names) > 0 {
		text += ": " + strings.Join(names, ", ")
		if more := a.ToolCount - len(names); more > 0 {
			text += " and " + strconv.Itoa(more) + " more"
		}
	}
	return text
}
