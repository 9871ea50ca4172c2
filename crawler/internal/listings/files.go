package listings

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/files/textfile"
)

const (
	maxLinesBytes = 256 << 20
	maxJSONBytes  = 32 << 20
)

func (s *source) readFile(path string) error {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".toml":
		return s.readTOML(path)
	case ".jsonl", ".ndjson":
		return s.readLines(path)
	case ".json", ".jsonc":
		return s.readJSON(path)
	}
	return fmt.Errorf("%s: a listing file must end in .toml, .json or .jsonl", path)
}

func (s *source) readLines(path string) error {
	data, err := textfile.Read(path, maxLinesBytes)
	if err != nil {
		return err
	}
	if bytes.HasPrefix(bytes.TrimSpace(data), []byte("[")) && json.Valid(data) {
		return s.readJSON(path)
	}
	number := 0
	for line := range bytes.Lines(data) {
		number++
		if line = bytes.TrimSpace(bytes.TrimLeft(line, "\ufeff")); len(line) == 0 || line[0] == '#' || bytes.HasPrefix(line, []byte("//")) {
			continue
		}
		r, err := decodeRow(line, evidence.SourceFile)
		s.add(fmt.Sprintf("%s:%d", path, number), r, err)
	}
	return nil
}

// ReadJSONFile returns a JSON file without the comments and trailing commas that people leave in it.
func ReadJSONFile(path string) ([]byte, error) {
	data, err := textfile.Read(path, maxJSONBytes)
	if err != nil {
		return nil, err
	}
	return textfile.StandardJSON(path, data)
}

// readJSON reads a server.json, an array of them or of rows, or a saved registry page.
func (s *source) readJSON(path string) error {
	data, err := ReadJSONFile(path)
	if err != nil {
		return err
	}
	var rows []json.RawMessage
	var page registryPage
	switch {
	case json.Unmarshal(data, &rows) == nil:
	case json.Unmarshal(data, &page) == nil && page.Servers != nil:
		rows = *page.Servers
	default:
		r, err := decodeRow(data, evidence.SourceFile)
		s.add(path, r, err)
	}
	for i, data := range rows {
		r, err := decodeRow(data, evidence.SourceFile)
		s.add(fmt.Sprintf("%s: entry %d", path, i+1), r, err)
	}
	return nil
}
