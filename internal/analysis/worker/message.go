package worker

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/mcpassay/mcpassay/internal/analysis/archive"
	"github.com/mcpassay/mcpassay/internal/analysis/toolsource"
)

const greetingStart = "mcpassay worker "

// A worker first writes the greeting. Then it answers each request, a line of JSON and the archive, with a line of JSON.
var (
	greeting        = fmt.Sprint(greetingStart, toolsource.Version, "\n")
	errOtherVersion = errors.New("the program's file has been replaced by another version")
)

type request struct {
	Size   int
	Sought []string
	CPU    time.Duration
}

type reply struct {
	Contents toolsource.Contents
	Error    *archiveError
}

func (r reply) err() error {
	if r.Error == nil {
		return nil
	}
	return r.Error
}

// An archiveError is an error of [toolsource.Read] that has come from another process.
type archiveError struct {
	Text     string
	TooLarge bool
}

func (e *archiveError) Error() string { return e.Text }

func (e *archiveError) Is(target error) bool { return e.TooLarge && target == archive.ErrTooLarge }

func send[T request | reply](w io.Writer, message T) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(message)
}

func receive[T request | reply](r *bufio.Reader) (message T, err error) {
	line, err := r.ReadBytes('\n')
	if err == nil {
		err = json.Unmarshal(line, &message)
	}
	return message, err
}
