package textfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"regexp"

	"github.com/tailscale/hujson"
)

// The parser recurses, so what may nest deeper than a stack can hold is not given to it.
const maxOpenings = 100_000

var jsoncPlace = regexp.MustCompile(`^hujson: line (\d+), column \d+: `)

// StandardJSON blanks out the comments and trailing commas that people leave in JSON. Every line keeps its place.
func StandardJSON(name string, data []byte) ([]byte, error) {
	strict := json.Unmarshal(data, new(json.RawMessage))
	if strict == nil {
		return data, nil
	}
	if bytes.Count(data, []byte("["))+bytes.Count(data, []byte("{")) > maxOpenings {
		return nil, JSONError(name, data, strict)
	}
	// A last line comment needs its line end.
	standard, err := hujson.Standardize(append(bytes.Clone(data), '\n'))
	if err == nil {
		return standard, nil
	}
	return nil, errors.New(name + jsoncPlace.ReplaceAllString(err.Error(), ":$1: not valid JSON: "))
}
