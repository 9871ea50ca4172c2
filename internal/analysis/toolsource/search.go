package toolsource

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/analysis/archive"
)

const (
	searchChunk = 64 << 10
	// maxSearched limits the bytes searched, times the texts still sought in them. An escape counts as many.
	maxSearched = 2 << 30
	escapeCost  = 64
)

var (
	errSearchOver = errors.New("search over")
	// halfEscape matches what a quote's end leaves of a spelling or an escape.
	halfEscape = regexp.MustCompile(`(<U(\+[0-9A-F]*)?|\\[\w{]*)…$`)
)

// A search looks for quotes by their skeletons. An ellipsis in a quote stands for any text.
type search struct {
	// missing holds the parts of each quote that have not been seen.
	missing           [][][]byte
	longest, searched int
	raw, skeleton     []byte
}

func newSearch(sought []string) *search {
	s := &search{missing: make([][][]byte, len(sought))}
	for i, quote := range sought {
		for part := range strings.SplitSeq(halfEscape.ReplaceAllString(quote, ""), "…") {
			if skeleton, _ := appendSkeleton(nil, part, len(part)); len(skeleton) > 0 {
				s.missing[i], s.longest = append(s.missing[i], skeleton), max(s.longest, len(skeleton))
			}
		}
	}
	return s
}

// look strikes out the parts that a skeleton holds, and reports whether any are left.
func (s *search) look(skeleton []byte) (more bool) {
	for i, parts := range s.missing {
		s.searched += 1 + len(parts)*len(skeleton)
		s.missing[i] = slices.DeleteFunc(parts, func(part []byte) bool { return bytes.Contains(skeleton, part) })
		more = more || len(s.missing[i]) > 0
	}
	return more
}

func (s *search) file(e archive.Entry) error {
	file, err := e.Open()
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	head := make([]byte, min(e.Size, 2))
	if _, err := io.ReadFull(file, head); err != nil {
		return err
	}
	r := io.MultiReader(bytes.NewReader(head), file)
	if string(head) == "\xff\xfe" || string(head) == "\xfe\xff" {
		r = transform.NewReader(r, unicode.BOMOverride(encoding.Nop.NewDecoder()))
	}
	return s.stream(r)
}

func (s *search) stream(r io.Reader) error {
	s.skeleton = s.skeleton[:0]
	for filled := 0; ; {
		n, err := r.Read(s.raw[filled:])
		filled += n
		end := filled
		switch {
		case err == nil && filled < len(s.raw):
			continue
		case err == nil:
			end -= longestEscape
		case !errors.Is(err, io.EOF):
			return err
		}
		s.skeleton, end = appendSkeleton(s.skeleton, string(s.raw[:filled]), end)
		s.searched += escapeCost * (bytes.Count(s.raw[:end], []byte(`\`)) + bytes.Count(s.raw[:end], []byte("<U+")))
		if !s.look(s.skeleton) || s.searched > maxSearched {
			return errSearchOver
		} else if err != nil {
			return nil
		}
		filled = copy(s.raw, s.raw[end:filled])
		s.skeleton = slices.Delete(s.skeleton, 0, max(len(s.skeleton)-s.longest, 0))
	}
}

func searchArchive(data []byte, sought []string) []bool {
	if len(sought) == 0 {
		return nil
	}
	s := newSearch(sought)
	s.raw = make([]byte, searchChunk)
	_, err := archive.Walk(data, s.file)
	holds := make([]bool, len(sought))
	for i, parts := range s.missing {
		holds[i] = err != nil || len(parts) == 0
	}
	return holds
}

// ToolsHold reports whether tools or instructions hold a sought text, compared as for [Contents.Holds].
func ToolsHold(tools []evidence.Tool, instructions, sought string) bool {
	texts := []string{instructions}
	for _, tool := range tools {
		texts = append(texts, tool.Name, tool.Title, tool.Description, string(tool.InputSchema), string(tool.OutputSchema))
		if tool.Annotations != nil {
			texts = append(texts, tool.Annotations.Title)
		}
	}
	s := newSearch([]string{sought})
	return slices.ContainsFunc(texts, func(text string) bool {
		s.skeleton, _ = appendSkeleton(s.skeleton[:0], text, len(text))
		return !s.look(s.skeleton)
	})
}
