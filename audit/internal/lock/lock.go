// Package lock reads and writes the list of servers that a team has approved.
package lock

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/internal/files/atomicfile"
	"github.com/mcpassay/mcpassay/internal/files/textfile"
	"github.com/mcpassay/mcpassay/internal/output/safetext"
	"github.com/mcpassay/mcpassay/internal/subject"
)

const (
	format   = 1
	maxBytes = 16 << 20
)

// File is a lock file.
type File struct {
	Format  int     `json:"format"`
	Servers []Entry `json:"servers"`
}

// Entry is one approved command or address. It holds no secret, and no digest of one.
type Entry struct {
	// Name is the one first typed for it. Only an editor's extension, which has no command, is matched by it.
	Name string `json:"name,omitempty"`
	// Subject is what runs, as an audit prints it, and Version the release that ran when it was approved.
	Subject string   `json:"subject,omitempty"`
	Version string   `json:"version,omitempty"`
	Command []string `json:"command,omitempty"`
	URL     string   `json:"url,omitempty"`
	// Masked is set when a secret was taken out of the command or the address.
	Masked bool `json:"masked,omitempty"`
	// OtherRegistry is set when the entry's variables fetch the package from another registry than the public one.
	OtherRegistry bool                `json:"other_registry,omitempty"`
	ToolsDigest   string              `json:"tools_digest,omitempty"`
	Tools         subject.ToolDigests `json:"tools,omitempty"`
}

// Same reports whether two entries start one thing. A mask could hide which package runs, so there the subject counts too.
func (e *Entry) Same(other *Entry) bool {
	return e.URL == other.URL && slices.Equal(e.Command, other.Command) && e.OtherRegistry == other.OtherRegistry &&
		(!e.Masked || e.Subject == other.Subject) && (e.URL != "" || len(e.Command) > 0 || e.Name == other.Name)
}

// Find returns the entry that approves the same as e, or nil.
func (f *File) Find(e *Entry) *Entry {
	for i := range f.Servers {
		if e.Same(&f.Servers[i]) {
			return &f.Servers[i]
		}
	}
	return nil
}

// Read takes JSON with comments too. An empty file approves nothing.
func Read(path string) (*File, error) {
	data, err := textfile.Read(path, maxBytes)
	if err != nil {
		return nil, err
	}
	f := &File{}
	if len(bytes.TrimSpace(data)) == 0 {
		return f, nil
	}
	if data, err = textfile.StandardJSON(path, data); err != nil {
		return nil, err
	}
	switch err := json.Unmarshal(data, f); {
	case err != nil:
		return nil, fmt.Errorf("not a lock file: %w", textfile.JSONError(path, data, err))
	case f.Format == 0 || f.Servers == nil || slices.ContainsFunc(f.Servers, func(e Entry) bool { return e.URL+e.Subject == "" && len(e.Command) == 0 }):
		return nil, fmt.Errorf(`%s: not a lock file: it needs "format", and "servers" that each have a "command" or a "url"`, path)
	case f.Format != format:
		return nil, fmt.Errorf("%s: it has format %d, and this mcpassay reads format %d", path, f.Format, format)
	}
	if i := slices.IndexFunc(f.Servers, func(e Entry) bool { return e.URL != "" && len(e.Command) > 0 }); i >= 0 {
		return nil, fmt.Errorf(`%s: server %d has both a "command" and a "url"`, path, i+1)
	}
	return f, nil
}

// Write sorts the entries and gives each tool a line, so that a diff shows just what changed.
func (f *File) Write(path string) error {
	sorted := File{format, append([]Entry{}, f.Servers...)}
	slices.SortFunc(sorted.Servers, func(a, b Entry) int {
		return cmp.Or(strings.Compare(a.Subject, b.Subject), strings.Compare(a.URL, b.URL), slices.Compare(a.Command, b.Command), strings.Compare(a.Name, b.Name))
	})
	var text bytes.Buffer
	if err := safetext.WriteJSON(&text, sorted, "  "); err != nil {
		return err
	}
	return atomicfile.Write(path, text.Bytes())
}
