package cli

import (
	"fmt"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/mcpassay/mcpassay/cli/internal/ansi"
)

// progress returns a reporter that draws a bar on a terminal, and elsewhere prints a line for each
// tenth of the work. It may be called from several goroutines.
func (a *app) progress(label string) func(done, total int) {
	var (
		mu    sync.Mutex
		bar   *progressbar.ProgressBar
		tenth int
	)
	terminal := ansi.IsTerminal(a.stderr)
	return func(done, total int) {
		mu.Lock()
		defer mu.Unlock()
		switch {
		case total == 0:
		case terminal:
			if bar == nil {
				bar = progressbar.NewOptions(total, progressbar.OptionSetWriter(a.stderr), progressbar.OptionSetDescription(label),
					progressbar.OptionShowCount(), progressbar.OptionClearOnFinish(), progressbar.OptionThrottle(100*time.Millisecond))
			}
			_ = bar.Set(done) // a bar that cannot be drawn is no reason to stop
		case done*10/total > tenth && (total >= 100 || done == total):
			tenth = done * 10 / total
			fmt.Fprintf(a.stderr, "%s: %d of %d\n", label, done, total)
		}
	}
}
