// Package textfile reads files as people save them, and words errors with the file, place and cause.
package textfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

// Read returns a file's text as UTF-8 with LF line ends and no BOM. It refuses a file over limit bytes.
func Read(path string, limit int64) ([]byte, error) {
	data, err := ReadBytes(path, limit)
	if err != nil {
		return nil, err
	}
	return Normalize(path, data)
}

// ReadBytes returns a file as it is. It refuses a file over limit bytes.
func ReadBytes(path string, limit int64) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, pathError(path, err)
	}
	defer func() { _ = f.Close() }()
	var buf bytes.Buffer
	var size int64
	if info, err := f.Stat(); err == nil && info.Mode().IsRegular() {
		size = info.Size()
	}
	if size <= limit {
		buf.Grow(int(size) + bytes.MinRead)
		if size, err = buf.ReadFrom(io.LimitReader(f, limit+1)); err != nil {
			return nil, pathError(path, err)
		}
	}
	if size > limit {
		return nil, fmt.Errorf("%s: larger than the limit of %d MiB", path, limit>>20)
	}
	return buf.Bytes(), nil
}

func pathError(path string, err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return fmt.Errorf("%s: %w", path, err)
}

// Normalize converts UTF-16 to UTF-8, drops a BOM and makes every line end LF. Other encodings are refused.
func Normalize(name string, data []byte) ([]byte, error) {
	if bytes.HasPrefix(data, []byte("\xff\xfe\x00\x00")) || bytes.HasPrefix(data, []byte("\x00\x00\xfe\xff")) {
		return nil, fmt.Errorf("%s: the file is UTF-32; save it as UTF-8", name)
	}
	if order, ok := utf16Order(data); ok {
		decoded, err := unicode.UTF16(order, unicode.UseBOM).NewDecoder().Bytes(data)
		if err != nil || len(data)%2 != 0 {
			return nil, fmt.Errorf("%s: broken UTF-16; save the file as UTF-8", name)
		}
		data = decoded
	}
	data = bytes.TrimLeft(data, "\ufeff")
	if bytes.IndexByte(data, '\r') >= 0 {
		data = bytes.ReplaceAll(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	}
	if !utf8.Valid(data) {
		line := 0
		for text := range bytes.Lines(data) {
			if line++; !utf8.Valid(text) {
				break
			}
		}
		return nil, fmt.Errorf("%s:%d: not UTF-8 or UTF-16 text; save the file as UTF-8", name, line)
	}
	return data, nil
}

// utf16Order recognises UTF-16 by its BOM, or by a first character that is ASCII.
func utf16Order(data []byte) (unicode.Endianness, bool) {
	switch {
	case len(data) < 2:
	case data[0] == 0xff && data[1] == 0xfe, data[0] != 0 && data[1] == 0:
		return unicode.LittleEndian, true
	case data[0] == 0xfe && data[1] == 0xff, data[0] == 0 && data[1] != 0:
		return unicode.BigEndian, true
	}
	return unicode.LittleEndian, false
}

// Line returns the line, counted from 1, that holds the byte at offset.
func Line(data []byte, offset int64) int {
	return 1 + bytes.Count(data[:max(0, min(offset, int64(len(data))))], []byte("\n"))
}

// JSONError rewords an error of encoding/json as "file:line: cause".
func JSONError(name string, data []byte, err error) error {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("%s:%d: not valid JSON: %w", name, Line(data, syntax.Offset-1), err)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s:%d: %s", name, Line(data, wrong.Offset-1), JSONCause(err))
	}
	return fmt.Errorf("%s: %w", name, err)
}

var initial = regexp.MustCompile(`(^|\.)[A-Z]+`)

// JSONCause words an error of encoding/json without the names of Go types.
func JSONCause(err error) string {
	wrong, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok {
		return "not valid JSON: " + err.Error()
	}
	field := "the document"
	if wrong.Field != "" {
		// A field with no tag is reported by its Go name, which differs from the key in its first letter.
		field = strconv.Quote(initial.ReplaceAllStringFunc(wrong.Field, strings.ToLower))
	}
	want := "a number"
	switch wrong.Type.Kind() {
	case reflect.String:
		want = "a string"
	case reflect.Bool:
		want = "true or false"
	case reflect.Slice:
		want = "an array"
	case reflect.Struct, reflect.Map:
		want = "an object"
	}
	return fmt.Sprintf("%s must be %s, not a JSON %s", field, want, wrong.Value)
}
