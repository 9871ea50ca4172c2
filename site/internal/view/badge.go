package view

import (
	"fmt"
	"html"
	"strings"
	"time"
	"unicode"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/subject"
)

// badge is three cells: who says so, the verdict with its score, and the day of the check.
type badge struct{ owner, verdict, date, color string }

func (s *Site) badge(r *evidence.Record) badge {
	entry := r.Entry(s.now)
	tag := s.standing(entry)
	b := badge{owner: "mcpassay", verdict: tag.Text, color: "#5f6b76"}
	if s.Fictional {
		b.owner += " " + s.text("badge_fictional")
	}
	switch tag.Class {
	case string(evidence.VerdictVerified):
		b.color = "#1b7350"
	case string(evidence.VerdictNotVerified), "critical":
		b.color = "#b3362b"
	}
	if latest := r.Latest(); latest != nil {
		b.date = latest.CheckedAt.UTC().Format(time.DateOnly)
		if subject.IsCurrent(entry.Verdict) && score(latest) != "" {
			b.verdict += " · " + score(latest)
		}
	}
	return b
}

func (b badge) label() string { return strings.TrimSuffix(b.owner+": "+b.verdict+", "+b.date, ", ") }

// Badge draws a record's badge. It holds no outside text.
func (s *Site) Badge(r *evidence.Record) []byte {
	const padding = 7
	b := s.badge(r)
	var cells, texts strings.Builder
	x := 0
	for _, cell := range [][3]string{{b.owner, "#2b3431", "#fff"}, {b.verdict, b.color, "#fff"}, {b.date, "#e7e5dc", "#2b3431"}} {
		if cell[0] == "" {
			continue
		}
		width := textWidth(cell[0])
		fmt.Fprintf(&cells, `<path d="M%d 0h%dv20H%[1]dz" fill="%[3]s"/>`, x, width+2*padding, cell[1])
		fmt.Fprintf(&texts, `<text x="%d" y="14" textLength="%d" fill="%s">%s</text>`, x+padding, width, cell[2], html.EscapeString(cell[0]))
		x += width + 2*padding
	}
	return fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="20" role="img"><title>%[2]s</title>`+
		`<clipPath id="c"><rect width="%[1]d" height="20" rx="3"/></clipPath><g clip-path="url(#c)">%[3]s</g>`+
		`<g font-family="Verdana,DejaVu Sans,sans-serif" font-size="11">%[4]s</g></svg>`+"\n",
		x, html.EscapeString(b.label()), &cells, &texts)
}

// textWidth estimates a text's pixels in 11px Verdana; textLength makes any other font fit the same room.
func textWidth(text string) int {
	tenths := 0
	for _, r := range text {
		switch {
		case r > unicode.MaxLatin1:
			tenths += 110
		case strings.ContainsRune("il ·", r):
			tenths += 35
		case strings.ContainsRune("frt-", r):
			tenths += 44
		case r == 'm':
			tenths += 107
		case unicode.IsLower(r):
			tenths += 65
		default:
			tenths += 71
		}
	}
	return (tenths + 5) / 10
}
