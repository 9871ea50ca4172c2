package textfile

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
)

const maxTOMLBytes = 8 << 20

// TOML is a decoded TOML file, kept so that later faults can name their line.
type TOML struct {
	Path string
	text string
}

var (
	typeFault = regexp.MustCompile(`^toml: (?:line (\d+) )?\(last key "([^"]*)"\): (.*)$`)
	goTypes   = strings.NewReplacer("incompatible types: TOML value has type", "the value is of type", "; destination has type", ", but must be of type",
		"[]interface {}", "array", "[]any", "array", "slice", "array", "map[string]any", "table", "int64", "integer", "float64", "float")
)

// DecodeTOML reads a TOML file into v. Keys match in any letter case. An unknown key is an error,
// and every error names the file, the line and the key.
func DecodeTOML[T any](path string, v *T) (*TOML, error) {
	data, err := Read(path, maxTOMLBytes)
	if err != nil {
		return nil, err
	}
	if err := CheckTOML(path, data); err != nil {
		return nil, err
	}
	file := &TOML{Path: path, text: string(data)}
	meta, err := toml.Decode(file.text, v)
	if parse, ok := errors.AsType[toml.ParseError](err); ok {
		return nil, file.fault(parse.Position.Line, parse.LastKey, parse.Message)
	}
	if err != nil {
		if m := typeFault.FindStringSubmatch(err.Error()); m != nil {
			// The library's line is that of the key's last use, so it is only a fallback.
			if m[1] == "" || len(file.lines(m[2])) == 1 {
				return nil, file.Errorf(m[2], 0, "%s", goTypes.Replace(m[3]))
			}
			return nil, fmt.Errorf("%s:%s: %s: %s", path, m[1], m[2], goTypes.Replace(m[3]))
		}
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if unknown := meta.Undecoded(); len(unknown) > 0 {
		return nil, file.Errorf(strings.Join(unknown[0], "."), 0, "unknown key")
	}
	return file, nil
}

// Errorf returns an error at the nth use, counted from 0, of a dotted key or table name.
// For an entry of an array of tables, give the table's name and the entry's index.
func (f *TOML) Errorf(key string, nth int, format string, args ...any) error {
	line := 0
	for name := key; line == 0 && name != ""; name = name[:max(0, strings.LastIndex(name, "."))] {
		if lines := f.lines(name); len(lines) > 0 {
			line = lines[min(nth, len(lines)-1)]
		}
	}
	return f.fault(line, key, fmt.Sprintf(format, args...))
}

func (f *TOML) fault(line int, key, cause string) error {
	place := f.Path
	if line > 0 {
		place = fmt.Sprintf("%s:%d", f.Path, line)
	}
	return errors.New(strings.Join(slices.DeleteFunc([]string{place, key, cause}, func(s string) bool { return s == "" }), ": "))
}

// lines returns the lines where a dotted key is set or opens a table.
func (f *TOML) lines(key string) []int {
	var found []int
	bare := strings.NewReplacer(`"`, "", "'", "", " ", "", "\t", "")
	key = bare.Replace(key)
	table := ""
	for i, line := range strings.Split(f.text, "\n") {
		line = bare.Replace(line)
		name, _, isKey := strings.Cut(line, "=")
		if strings.HasPrefix(line, "[") {
			name, _, _ = strings.Cut(strings.TrimLeft(line, "["), "]")
			table = name + "."
		} else if isKey {
			name = table + name
		}
		if strings.EqualFold(name, key) {
			found = append(found, i+1)
		}
	}
	return found
}
