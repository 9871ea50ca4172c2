package clients

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/tailscale/hujson"

	"github.com/mcpassay/mcpassay/internal/files/textfile"
)

// The parsers' own messages quote the text at fault, which may be a secret, so none is passed on.

// ErrEmpty is a file with nothing but white space and comments.
var ErrEmpty = errors.New("the file is empty")

var jsonPlace = regexp.MustCompile(`^hujson: line (\d+), column (\d+): `)

// jsonCauses rewords the parser's errors by a phrase that they start with.
var jsonCauses = [][2]string{
	{`invalid literal: "`, `a string holds a line break or a single backslash (write \\ in paths)`},
	{"invalid literal", "a value or key lacks its double quotes"},
	{"invalid character", "unexpected character; look for a missing comma, colon, bracket or double quote"},
}

func parseJSON(path string, data []byte) (node, error) {
	if empty, err := textfile.CheckJSONC(path, data); err != nil {
		return node{}, err
	} else if empty {
		return node{}, fmt.Errorf("%s: %w", path, ErrEmpty)
	}
	// The parser wants a line end after a last comment.
	value, err := hujson.Parse(append(data, '\n'))
	if err == nil {
		return node{value: value.Value}, nil
	}
	place := jsonPlace.FindStringSubmatch(err.Error())
	if place == nil || errors.Is(err, io.ErrUnexpectedEOF) {
		return node{}, fmt.Errorf("%s: not valid JSON: the file ends before a bracket, string or comment is closed", path)
	}
	cause := "syntax error"
	if i := slices.IndexFunc(jsonCauses, func(c [2]string) bool { return strings.HasPrefix(err.Error(), place[0]+c[0]) }); i >= 0 {
		cause = jsonCauses[i][1]
	}
	return node{}, fmt.Errorf("%s:%s:%s: not valid JSON: %s", path, place[1], place[2], cause)
}

func parseTOML(path string, data []byte) (node, error) {
	if err := textfile.CheckTOML(path, data); err != nil {
		return node{}, err
	}
	var file map[string]any
	meta, err := toml.Decode(string(data), &file)
	if err != nil {
		parse, _ := errors.AsType[toml.ParseError](err)
		cause := `look for a missing quote, comma or bracket, or a single backslash`
		if strings.Contains(parse.Message, "already") {
			cause = "a key or table is defined twice"
		}
		return node{}, fmt.Errorf("%s:%d:%d: not valid TOML: %s", path, parse.Position.Line, parse.Position.Col, cause)
	}
	if len(meta.Keys()) == 0 {
		return node{}, fmt.Errorf("%s: %w", path, ErrEmpty)
	}
	return node{value: fromTOML(file, tomlOffsets(data), 0)}, nil
}

// fromTOML converts a value. The parser keeps no places, so each key is put where it is first named.
func fromTOML(value any, offsets map[string]int, at int) hujson.ValueTrimmed {
	switch value := value.(type) {
	case map[string]any:
		object := &hujson.Object{}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			at := cmp.Or(offsets[key], at)
			object.Members = append(object.Members, member(key, at, fromTOML(value[key], offsets, at)))
		}
		return object
	case []map[string]any:
		return tomlArray(value, offsets, at)
	case []any:
		return tomlArray(value, offsets, at)
	}
	return hujson.String(fmt.Sprint(value))
}

func tomlArray[T any](values []T, offsets map[string]int, at int) *hujson.Array {
	array := &hujson.Array{}
	for _, value := range values {
		element := node{value: fromTOML(value, offsets, at)}.named()
		array.Elements = append(array.Elements, hujson.Value{Value: element.value, StartOffset: cmp.Or(offsets[element.key], at)})
	}
	return array
}

var tomlServer = regexp.MustCompile(`(?im)^[ \t]*(?:(?:\[*\s*mcp_servers\s*\.)?[ \t]*(?:"([^"\n]*)"|'([^'\n]*)'|([\w-]+))[ \t]*(?:[\].]|=\s*\{)|name\s*=\s*["'](.*)["'])`)

// tomlOffsets returns where each server is first named.
func tomlOffsets(data []byte) map[string]int {
	offsets := map[string]int{}
	for _, at := range tomlServer.FindAllSubmatchIndex(data, -1) {
		if name := string(tomlServer.Expand(nil, []byte("$1$2$3$4"), data, at)); offsets[name] == 0 {
			offsets[name] = at[1] - 1
		}
	}
	return offsets
}
