// Package parallel runs numbered pieces of work on a bounded number of goroutines.
package parallel

import (
	"sync"
	"sync/atomic"
)

// Each calls do for 0 to count-1, starting them in order with at most workers at once, and waits for all.
func Each(count, workers int, do func(i int)) {
	var next atomic.Int64
	var group sync.WaitGroup
	for range min(count, workers) {
		group.Go(func() {
			for i := int(next.Add(1)) - 1; i < count; i = int(next.Add(1)) - 1 {
				do(i)
			}
		})
	}
	group.Wait()
}
