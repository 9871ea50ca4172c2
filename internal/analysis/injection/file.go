package injection

import (
	"strings"

	"github.com/mcpassay/mcpassay/evidence"
)

// ReadmeFile reduces a README to its notable passages. It returns nil for a blank one.
func ReadmeFile(path, text string, cut bool) *evidence.Readme {
	if strings.TrimSpace(text) == "" && !cut {
		return nil
	}
	return &evidence.Readme{Path: path, Passages: Readme(text), Cut: cut}
}
