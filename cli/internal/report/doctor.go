package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/mcpassay/mcpassay/cli/internal/ansi"
	"github.com/mcpassay/mcpassay/internal/output/diagnosis"
	"github.com/mcpassay/mcpassay/internal/output/safetext"
)

// A longer address pushes on only its own row.
const maxAddressWidth = 40

var doctorStyles = map[diagnosis.Status]ansi.Style{diagnosis.OK: ansi.Green, diagnosis.Warning: ansi.Yellow, diagnosis.Failed: ansi.Red}

// Doctor words a diagnosis: a table, and then each piece of advice once, failures first.
func Doctor(found diagnosis.Report, paint ansi.Painter) string {
	serviceWidth, addressWidth := len("SERVICE"), len("ADDRESS")
	for _, row := range found.Rows {
		serviceWidth = max(serviceWidth, len(row.Service))
		if width := runewidth.StringWidth(safetext.Line(row.Address)); width <= maxAddressWidth {
			addressWidth = max(addressWidth, width)
		}
	}
	var b strings.Builder
	line := func(style ansi.Style, status, service, address, detail string) {
		fmt.Fprintf(&b, "%s  %-*s  %s  %s\n", paint(style, fmt.Sprintf("%-7s", status)), serviceWidth, service,
			runewidth.FillRight(safetext.Line(address), addressWidth), safetext.Line(detail))
	}
	line(ansi.Dim, "STATUS", "SERVICE", "ADDRESS", "RESULT")
	for _, row := range found.Rows {
		line(doctorStyles[row.Status], string(row.Status), row.Service, row.Address, row.Detail)
	}
	for _, status := range []diagnosis.Status{diagnosis.Failed, diagnosis.Warning} {
		advise(&b, found.Rows, status, paint)
	}
	fmt.Fprintf(&b, "\nOK: %d. Warnings: %d. Failed: %d.\n", found.Count(diagnosis.OK), found.Count(diagnosis.Warning), found.Count(diagnosis.Failed))
	return b.String()
}

func advise(b *strings.Builder, rows []diagnosis.Row, status diagnosis.Status, paint ansi.Painter) {
	var advice []string
	services := map[string][]string{}
	for _, row := range rows {
		if row.Status != status {
			continue
		}
		if services[row.Advice] == nil {
			advice = append(advice, row.Advice)
		}
		services[row.Advice] = append(services[row.Advice], row.Service)
	}
	for _, text := range advice {
		fmt.Fprintf(b, "\n%s\n  %s\n", paint(doctorStyles[status], strings.Join(slices.Compact(services[text]), ", ")+":"), text)
	}
}
