package toollist

import (
	"encoding/json"
	"errors"
	"math"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/files/textfile"
)

// ReadFile is [Parse] for a file of at most limit bytes, as people save it, with keys in any letter case.
// Errors name the file.
func ReadFile(path string, limit int64) ([]evidence.Tool, error) {
	tools, _, err := read(path, limit)
	return tools, err
}

// ReadWithInstructions is [ReadFile] with the server's instructions, when the file holds them beside the tools or alone.
func ReadWithInstructions(path string, limit int64) (tools []evidence.Tool, instructions string, err error) {
	tools, instructions, err = read(path, limit)
	if instructions != "" && errors.Is(err, errNoList) {
		err = nil
	}
	return tools, instructions, err
}

func read(path string, limit int64) (tools []evidence.Tool, instructions string, err error) {
	data, err := textfile.Read(path, limit)
	if err != nil {
		return nil, "", err
	}
	data = Shallow(data)
	// Most files have no comments, and are checked only once.
	if !jsontext.Value(data).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) {
		if data, err = textfile.StandardJSON(path, data); err != nil {
			return nil, "", err
		}
		data = Shallow(data)
		err = json.Unmarshal(data, new(json.RawMessage))
	}
	if err == nil {
		tools, instructions, err = anyCase.parse(data, math.MaxInt)
	}
	if err != nil {
		return nil, instructions, textfile.JSONError(path, data, err)
	}
	return tools, instructions, nil
}
