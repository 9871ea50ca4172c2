package worker

import (
	"bufio"
	"errors"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/mcpassay/mcpassay/internal/analysis/archive"
	"github.com/mcpassay/mcpassay/internal/analysis/toolsource"
)

const workerVariable = "MCPASSAY_ARCHIVE_WORKER"

// readArchive is a variable so that tests can stand in the faults that we have not thought of.
var readArchive = toolsource.Read

// A worker never gets to main, which may be anyone's.
func init() {
	if os.Getenv(workerVariable) != "" {
		serve()
	}
}

type job struct {
	request
	data []byte
}

// serve reads requests even while it works, since the end of its input is how it learns that its parent is gone.
func serve() {
	// A signal to the whole process group is for the parent to act on.
	signal.Ignore(os.Interrupt, syscall.SIGTERM)
	debug.SetMaxStack(maxStack)
	debug.SetMemoryLimit(softMemory)
	// Each archive starts from an empty heap, which by default is collected at every doubling: a third of the time.
	debug.SetGCPercent(400)
	jobs := make(chan job, 1)
	go work(jobs)
	for in := bufio.NewReader(os.Stdin); ; {
		req, err := receive[request](in)
		if err != nil {
			os.Exit(0)
		}
		data := make([]byte, req.Size)
		if _, err := io.ReadFull(in, data); err != nil {
			os.Exit(0)
		}
		jobs <- job{req, data}
	}
}

func work(jobs <-chan job) {
	_, _ = io.WriteString(os.Stdout, greeting)
	for j := range jobs {
		stop := watch(j.CPU)
		contents, err := readArchive(j.data, j.Sought...)
		stop()
		answer := reply{Contents: contents}
		if err != nil {
			answer.Error = &archiveError{Text: err.Error(), TooLarge: errors.Is(err, archive.ErrTooLarge)}
		}
		if err := send(os.Stdout, answer); err != nil {
			panic(err)
		}
		if memory() > softMemory/2 {
			debug.FreeOSMemory()
		}
	}
}
