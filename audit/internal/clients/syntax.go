package clients

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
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

// parseTOML returns Codex's table of servers in the form of a JSON config.
func parseTOML(path string, data []byte) (node, error) {
	if err := textfile.CheckTOML(path, data); err != nil {
		return node{}, err
	}
	var file struct {
		Servers any `toml:"mcp_servers" json:"mcp_servers"`
	}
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
	converted, err := json.Marshal(file)
	if err != nil {
		return node{}, fmt.Errorf("%s: mcp_servers holds a number that is not finite", path)
	}
	return parseJSON(path, converted)
}

var tomlServer = regexp.MustCompile(`(?i)^\s*(?:\[\s*mcp_servers\s*\.|mcp_servers\s*\.)?\s*(?:"([^"]*)"|'([^']*)'|([\w-]+))\s*(?:[\].]|=\s*\{)`)

// tomlLines returns the line where each server is first named.
func tomlLines(data []byte) map[string]int {
	lines := map[string]int{}
	for i, line := range strings.Split(string(data), "\n") {
		if m := tomlServer.FindStringSubmatch(line); m != nil && lines[m[1]+m[2]+m[3]] == 0 {
			lines[m[1]+m[2]+m[3]] = i + 1
		}
	}
	return lines
}

// node is a JSON value with the key that it stands under. The zero node is an absent value.
type node struct {
	key    string
	offset int
	value  hujson.ValueTrimmed
}

func (n node) is(kind hujson.Kind) bool { return n.value != nil && n.value.Kind() == kind }

func (n node) absent() bool { return n.value == nil || n.is('n') }

// members returns an object's members in order. Of two with one key the last counts, as in the clients.
func (n node) members() []node {
	object, ok := n.value.(*hujson.Object)
	if !ok {
		return nil
	}
	var all []node
	at := map[string]int{}
	for _, m := range object.Members {
		key, _ := node{value: m.Name.Value}.text()
		member := node{key, m.Name.StartOffset, m.Value.Value}
		if i, again := at[key]; again {
			all[i] = member
			continue
		}
		at[key], all = len(all), append(all, member)
	}
	return all
}

// get follows keys. Another letter case counts only when the exact key is missing, since that is the one a client reads.
func (n node) get(keys ...string) node {
	for _, key := range keys {
		members := n.members()
		i := slices.IndexFunc(members, func(m node) bool { return m.key == key })
		if i < 0 {
			i = slices.IndexFunc(members, func(m node) bool { return strings.EqualFold(m.key, key) })
		}
		if i < 0 {
			return node{}
		}
		n = members[i]
	}
	return n
}

// text returns a string, or a number or boolean as a client would pass it on.
func (n node) text() (string, bool) {
	literal, ok := n.value.(hujson.Literal)
	if !ok || n.absent() {
		return "", false
	}
	return literal.String(), true
}

// texts returns an array of strings. An absent array is an empty one.
func (n node) texts() ([]string, bool) {
	array, ok := n.value.(*hujson.Array)
	if !ok {
		return nil, n.absent()
	}
	var all []string
	for _, element := range array.Elements {
		text, ok := node{value: element.Value}.text()
		if !ok {
			return nil, false
		}
		all = append(all, text)
	}
	return all, true
}
