package textfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"regexp"

	"github.com/tailscale/hujson"

	"github.com/mcpassay/mcpassay/internal/output/safetext"
)

var jsoncPlace = regexp.MustCompile(`^hujson: line (\d+), column \d+: `)

// StandardJSON blanks out the comments and trailing commas that people leave in JSON. Every line keeps its place.
func StandardJSON(name string, data []byte) ([]byte, error) {
	if json.Valid(data) {
		return data, nil
	}
	if empty, err := CheckJSONC(name, data); err != nil {
		return nil, err
	} else if empty {
		return nil, errors.New(name + ": the file is empty")
	}
	// A last line comment needs its line end.
	standard, err := hujson.Standardize(append(bytes.Clone(data), '\n'))
	if err == nil {
		return standard, nil
	}
	return nil, errors.New(name + jsoncPlace.ReplaceAllString(safetext.Cap(err.Error(), 200), ":$1: not valid JSON: "))
}
