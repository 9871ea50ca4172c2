// Package toollist decodes lists of MCP tools leniently, so that a malformed part hides no text.
package toollist

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/mcpassay/mcpassay/evidence"
)

var errNoList = errors.New(`no tool list: expected an array of tools, or an object with "tools" or "result.tools"`)

// object is used in place of structs, whose fields match in any letter case: "Description" must not
// stand in for the "description" that clients read.
type object map[string]json.RawMessage

// Parse decodes an array of tools, a tools/list result, or a whole JSON-RPC reply. A field of the wrong
// type is kept as text if it holds any, and dropped otherwise. A syntax error is a *json.SyntaxError.
func Parse(data []byte) ([]evidence.Tool, error) { return ParseFirst(data, math.MaxInt) }

// ParseFirst is [Parse] for at most limit tools, since a list of tiny ones takes many times its size in memory.
func ParseFirst(data []byte, limit int) ([]evidence.Tool, error) {
	return parseShallow(Shallow(data), limit)
}

func parseShallow(data []byte, limit int) ([]evidence.Tool, error) {
	if !json.Valid(data) {
		return nil, json.Unmarshal(data, new(json.RawMessage))
	}
	tools, _, err := exact.parse(data, limit)
	return tools, err
}

// parse takes valid JSON. It returns the server's instructions too, even with no list.
func (keys spelling) parse(data []byte, limit int) (tools []evidence.Tool, instructions string, err error) {
	if data = bytes.TrimSpace(data); data[0] == '[' {
		tools, err = keys.parseArray(data, limit)
		return tools, "", err
	}
	document := keys.object(data)
	result := keys.object(document["result"])
	instructions = strings.TrimSpace(Text(document["instructions"]) + "\n\n" + Text(result["instructions"]))
	list, found := document["tools"]
	if !found {
		list, found = result["tools"]
	}
	switch {
	case !found:
		return nil, instructions, missingList(keys.object(document["error"]))
	case list[0] != '[' && string(list) != "null":
		return nil, instructions, errors.New(`no tool list: "tools" must be an array`)
	}
	return keys.decodeAll(list, limit), instructions, nil
}

// parseArray wants a named tool or no entry at all, since nothing else says that a bare array is a tool list.
func (keys spelling) parseArray(list json.RawMessage, limit int) ([]evidence.Tool, error) {
	tools := keys.decodeAll(list, limit)
	empty := len(bytes.TrimSpace(list[1:len(list)-1])) == 0
	if !empty && !slices.ContainsFunc(tools, func(tool evidence.Tool) bool { return tool.Name != "" }) {
		return nil, errNoList
	}
	return tools, nil
}

func missingList(failure object) error {
	if failure == nil {
		return errNoList
	}
	return fmt.Errorf("no tool list: the reply is a JSON-RPC error, %.200q", Text(failure["message"]))
}

// decodeAll reads a list that is known to be an array or null.
func (keys spelling) decodeAll(list json.RawMessage, limit int) []evidence.Tool {
	tools := []evidence.Tool{}
	for entry := range elements(list) {
		if len(tools) >= limit {
			break
		}
		tool := keys.decode(entry)
		if tool.Name+tool.Title+tool.Description != "" || tool.InputSchema != nil || tool.OutputSchema != nil || tool.Annotations != nil {
			tools = append(tools, tool)
		}
	}
	return tools
}

func (keys spelling) decode(entry json.RawMessage) evidence.Tool {
	fields := keys.object(entry)
	if fields == nil {
		return evidence.Tool{Description: Text(entry)}
	}
	return evidence.Tool{
		Name:         Text(fields["name"]),
		Title:        Text(fields["title"]),
		Description:  Text(fields["description"]),
		InputSchema:  schema(fields["inputSchema"], fields["input_schema"]),
		OutputSchema: schema(fields["outputSchema"], fields["output_schema"]),
		Annotations:  keys.annotations(fields["annotations"]),
	}
}

// asObject returns the fields of a valid JSON value, or nil if it is no object. The last of a repeated key counts.
func asObject(value json.RawMessage) object {
	if !bytes.HasPrefix(value, []byte("{")) {
		return nil
	}
	fields := object{}
	var key json.RawMessage
	for element := range elements(value) {
		if key == nil {
			key = element
		} else {
			fields[Text(key)], key = element, nil
		}
	}
	return fields
}

func (keys spelling) annotations(value json.RawMessage) *evidence.Annotations {
	fields := keys.object(value)
	if fields == nil {
		if text := Text(value); text != "" {
			return &evidence.Annotations{Title: text}
		}
		return nil
	}
	return &evidence.Annotations{
		Title:           Text(fields["title"]),
		ReadOnlyHint:    hint(fields["readOnlyHint"]),
		DestructiveHint: hint(fields["destructiveHint"]),
		IdempotentHint:  hint(fields["idempotentHint"]),
		OpenWorldHint:   hint(fields["openWorldHint"]),
	}
}

func hint(value json.RawMessage) *bool {
	if text := string(value); text == "true" || text == "false" {
		return new(text == "true")
	}
	return nil
}

// schema returns, as compact JSON, the first spelling of a field that is an object or holds text.
func schema(spellings ...json.RawMessage) json.RawMessage {
	for _, value := range spellings {
		if !bytes.HasPrefix(value, []byte("{")) && Text(value) == "" {
			continue
		}
		if !utf8.Valid(value) {
			value = bytes.ToValidUTF8(value, []byte("\ufffd"))
		}
		return compact(value)
	}
	return nil
}

// Text returns a JSON string, or the strings within any other JSON value, one a line.
func Text(value json.RawMessage) string {
	// But for \u and \/, a JSON string is a Go string, which is much quicker to read.
	if bytes.HasPrefix(value, []byte(`"`)) && !bytes.Contains(value, []byte(`\u`)) && utf8.Valid(value) {
		if text, err := strconv.Unquote(string(value)); err == nil {
			return text
		}
	}
	var text string
	if !bytes.Contains(value, []byte(`"`)) || json.Unmarshal(value, &text) == nil {
		return text
	}
	return strings.Join(stringsIn(value), "\n")
}

// stringsIn returns the keys and strings of a JSON value in order.
func stringsIn(value json.RawMessage) []string {
	var found []string
	decoder := json.NewDecoder(bytes.NewReader(value))
	decoder.UseNumber() // or a number too large for a float would end the search
	for {
		token, err := decoder.Token()
		if err != nil {
			return found
		}
		if text, ok := token.(string); ok && text != "" {
			found = append(found, text)
		}
	}
}
