package safetext

import (
	"fmt"
	"os"
	"sync"
)

// Log is a standard stream whose content a CI runner cannot take for a command. GitHub acts on "##[" anywhere and
// on "::" at the start of a line, and other runners on "##name[". The last character of each is written as a \u
// escape. JSON can hold them only inside a string, so it decodes as before.
type Log struct {
	file *os.File

	mu sync.Mutex
	// begun is set once the line has more than blanks, and colon while all that it has is one colon.
	begun, colon bool
	// hashes counts the "#" just written; letters may follow two or more.
	hashes int
}

// NewLog returns a writer to the file.
func NewLog(file *os.File) *Log { return &Log{file: file} }

// Fd returns the file's descriptor, by which a terminal is recognised.
func (l *Log) Fd() uintptr { return l.file.Fd() }

func (l *Log) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	out := make([]byte, 0, len(p))
	for i := 0; i < len(p); i++ {
		// Within a line, nothing matters before the next "#".
		if start := i; l.begun && !l.colon && l.hashes == 0 {
			for i < len(p)-1 && p[i] != '#' && p[i] > '\r' {
				i++
			}
			out = append(out, p[start:i]...)
		}
		if l.completesCommand(p[i]) {
			out = fmt.Appendf(out, `\u%04x`, p[i])
		} else {
			out = append(out, p[i])
		}
	}
	if _, err := l.file.Write(out); err != nil {
		return 0, err
	}
	return len(p), nil
}

func (l *Log) completesCommand(c byte) bool {
	completes := c == '[' && l.hashes >= 2 || c == ':' && l.colon
	switch {
	case c == '\n' || c == '\r':
		l.begun, l.colon, l.hashes = false, false, 0
		return false
	case c < ' ' || c > '~':
		// A runner's comparisons pass over some of these, so all are passed over here.
		return false
	case c == '#':
		l.hashes++
	case l.hashes < 2 || c|0x20 < 'a' || c|0x20 > 'z':
		l.hashes = 0
	}
	l.begun, l.colon = l.begun || c != ' ', !l.begun && c == ':'
	return completes
}
