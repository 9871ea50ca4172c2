// Package spdx tells whether a licence expression is OSI approved.
package spdx

import (
	_ "embed"
	"regexp"
	"slices"
	"strings"

	"github.com/github/go-spdx/v2/spdxexp"
	"github.com/github/go-spdx/v2/spdxexp/spdxlicenses"
)

//go:generate go run gen.go

//go:embed osi.txt
var osiList string

// The library expands an expression into all its alternatives, so a long one is not attempted.
const maxWords = 25

var (
	osi       = strings.Fields(strings.ToLower(osiList))
	exception = regexp.MustCompile(`(?i)([\w.+-]+)\s+WITH\s+([\w.+:-]+)`)
	operator  = regexp.MustCompile(`(?i)\s(and|or)\s`)
)

// Approved reports whether an expression can be met with OSI-approved licences alone.
// known is false when it is no valid expression, or when the answer turns on a custom licence.
func Approved(expression string) (approved, known bool) {
	expression = operator.ReplaceAllStringFunc(exception.ReplaceAllStringFunc(strings.TrimSpace(expression), withoutException), strings.ToUpper)
	if isOSI(expression) {
		return true, true
	}
	if expression == "" || len(strings.Fields(expression)) > maxWords || strings.Count(expression, "(") > maxWords {
		return false, false
	}
	ids, err := spdxexp.ExtractLicenses(expression)
	if err != nil {
		return false, false
	}
	custom := strings.Contains(expression, "LicenseRef-")
	ids = slices.DeleteFunc(ids, func(id string) bool { return !isOSI(id) })
	if len(ids) == 0 {
		return false, !custom
	}
	approved, err = spdxexp.Satisfies(expression, ids)
	return approved, err == nil && (approved || !custom)
}

// withoutException reduces "LICENCE WITH TERMS" to one licence. SPDX's own exceptions only grant more;
// any other terms may take rights away, which makes it a custom licence.
func withoutException(term string) string {
	parts := exception.FindStringSubmatch(term)
	if listed, _ := spdxlicenses.IsException(parts[2]); listed {
		return parts[1]
	}
	return "LicenseRef-amended"
}

func isOSI(id string) bool { return slices.Contains(osi, strings.ToLower(strings.TrimSuffix(id, "+"))) }
