package worker

import (
	"fmt"
	"os"
	"runtime/metrics"
	"time"
)

const (
	maxStack = 64 << 20
	// softMemory is where the collector keeps the worker, so that garbage does not count against maxMemory.
	softMemory  = maxMemory * 3 / 4
	limitPrefix = "limit: "
)

// watch ends the process if it passes a limit before stop is called.
func watch(cpu time.Duration) (stop func()) {
	const interval = 10 * time.Millisecond
	began, ticker, done := cpuTime(), time.NewTicker(interval), make(chan struct{})
	go func() {
		defer ticker.Stop()
		for {
			select {
			case <-done:
				return
			case <-ticker.C:
			}
			switch {
			case memory() > maxMemory:
				fmt.Fprintf(os.Stderr, "%sover %d MiB of memory\n", limitPrefix, maxMemory>>20)
			case cpuTime()-began > cpu:
				fmt.Fprintf(os.Stderr, "%sover %v of CPU time\n", limitPrefix, cpu)
			default:
				continue
			}
			os.Exit(1)
		}
	}()
	return func() { done <- struct{}{} }
}

// memory returns what the runtime holds of the system's.
func memory() uint64 {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64() - samples[1].Value.Uint64()
}
