// Package directory reads a site's evidence. It asks a site only for whole files, so the site learns nothing of what is looked up.
package directory

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/files/textfile"
	"github.com/mcpassay/mcpassay/internal/output/safetext"
	"github.com/mcpassay/mcpassay/internal/subject"
)

// Site is the evidence of one site. Close it when done.
type Site struct {
	source  Source
	file    *document
	tools   func() (*document, error)
	closers []*document
	// all has no subjects when the file is compact, which is then read again for each question.
	all     evidence.Subjects
	compact bool
}

// Open finds the subjects. An older site has only an index, from which they are worked out.
func Open(ctx context.Context, source Source, now time.Time) (*Site, error) {
	file, err := source.open(ctx, subjectsFile)
	if errors.As(err, &missingError{}) {
		file, err = source.open(ctx, indexFile)
	}
	if err != nil {
		return nil, err
	}
	s := &Site{source: source, file: file, closers: []*document{file}}
	if s.compact = s.readHead(); !s.compact {
		err = s.readWhole(now)
	}
	if err == nil && s.all.Format != evidence.Format {
		err = fmt.Errorf("%s: it has format %d, and this mcpassay reads format %d", file.name, s.all.Format, evidence.Format)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	s.tools = sync.OnceValues(func() (*document, error) {
		tools, err := source.beside().open(ctx, toolsFile)
		if err == nil {
			s.closers = append(s.closers, tools)
		}
		return tools, err
	})
	return s, nil
}

// Close releases the files.
func (s *Site) Close() {
	for _, d := range s.closers {
		d.close()
	}
}

// subjectStart begins each subject of a compact file. Its bare quotes keep it out of any string.
const subjectStart = `{"key":"`

// readHead reports whether the file is as a build writes it, and whole.
func (s *Site) readHead() bool {
	head, _, found := bytes.Cut(s.file.part(0, 4096), []byte(`,"subjects":[`+subjectStart))
	whole := bytes.HasSuffix(bytes.TrimSpace(s.file.part(s.file.Size()-16, 16)), []byte("]}]}"))
	return found && whole && json.Unmarshal(append(head, '}'), &s.all) == nil
}

func (s *Site) readWhole(now time.Time) error {
	data, err := s.file.text()
	if err != nil {
		return err
	}
	var file struct {
		evidence.Subjects
		Servers []evidence.IndexEntry
	}
	switch err := json.Unmarshal(data, &file); {
	case err != nil:
		return fmt.Errorf("not a site's index or subjects: %w", textfile.JSONError(s.file.name, data, err))
	case file.Format == 0 || file.Servers == nil && file.Subjects.Subjects == nil:
		return fmt.Errorf(`%s: not a site's index or subjects: it needs "format", and "servers" or "subjects"`, s.file.name)
	case file.Subjects.Subjects == nil:
		file.Subjects.Subjects = subject.FromIndex(evidence.Index{Format: file.Format, GeneratedAt: file.GeneratedAt, Servers: file.Servers}, now).Subjects
	}
	s.all = file.Subjects
	return nil
}

// Empty reports whether the site has no subject at all.
func (s *Site) Empty() bool { return !s.compact && len(s.all.Subjects) == 0 }

// Page returns the address of a listing's page, or "".
func (s *Site) Page(listing string) string {
	front := cmp.Or(s.source.front(), safetext.WebURL(s.all.Site))
	if front == "" || listing == "" {
		return ""
	}
	return strings.TrimSuffix(front, "/") + "/servers/" + evidence.Slug(listing) + "/"
}

// Select returns the subjects that keep takes, and may return more. keep is given a subject's key without
// its query, and its JSON. Passing over the others undecoded is what makes one answer quick.
func (s *Site) Select(keep func(key string, text []byte) bool) (evidence.Subjects, error) {
	selected := s.all
	if !s.compact {
		return selected, nil
	}
	err := s.file.scan(subjectStart, func(text []byte) error {
		if !keep(keyOf(text), text) {
			return nil
		}
		var one evidence.Subject
		if err := json.NewDecoder(bytes.NewReader(text)).Decode(&one); err != nil {
			return fmt.Errorf("%s: not a site's subjects: %s", s.file.name, textfile.JSONCause(err))
		}
		selected.Subjects = append(selected.Subjects, one)
		return nil
	})
	return selected, err
}

func keyOf(text []byte) string {
	key := text[len(subjectStart):]
	if key = key[:max(0, bytes.IndexByte(key, '"'))]; bytes.ContainsRune(key, '\\') {
		var plain string
		_ = json.NewDecoder(bytes.NewReader(text[len(subjectStart)-1:])).Decode(&plain) // what cannot be read matches nothing
		return subject.QueryOf(plain).Key
	}
	if bytes.ContainsRune(key, '?') {
		return subject.QueryOf(string(key)).Key
	}
	return string(key)
}

// Tools returns the names in the lists that have the given digests. A list that the site does not name is left out.
func (s *Site) Tools(digests map[string]bool) (map[string]subject.ToolDigests, error) {
	lists := map[string]subject.ToolDigests{}
	if len(digests) == 0 {
		return lists, nil
	}
	file, err := s.tools()
	if err != nil {
		return lists, err
	}
	return lists, file.scan("\n", func(line []byte) error {
		digest, list, _ := bytes.Cut(line, []byte(`":`))
		if digest = bytes.TrimPrefix(digest, []byte("\n\"")); !digests[string(digest)] {
			return nil
		}
		var names subject.ToolDigests
		if err := json.NewDecoder(bytes.NewReader(list)).Decode(&names); err != nil {
			return fmt.Errorf("%s: not a site's tools: %s", file.name, textfile.JSONCause(err))
		}
		lists[string(digest)] = names
		return nil
	})
}
