package toollist

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
	"strings"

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
	tools, data, err := read(path, limit)
	document := asObject(bytes.TrimSpace(data))
	instructions = strings.TrimSpace(Text(document["instructions"]) + "\n\n" + Text(asObject(document["result"])["instructions"]))
	if instructions != "" && errors.Is(err, errNoList) {
		err = nil
	}
	return tools, instructions, err
}

func read(path string, limit int64) (tools []evidence.Tool, data []byte, err error) {
	if data, err = textfile.Read(path, limit); err != nil {
		return nil, nil, err
	}
	data = Shallow(data)
	// Most files have no comments, and are checked only once.
	if !json.Valid(data) {
		if data, err = textfile.StandardJSON(path, data); err != nil {
			return nil, nil, err
		}
		data = Shallow(data)
		err = json.Unmarshal(data, new(json.RawMessage))
	}
	if err == nil {
		respell(bytes.TrimSpace(data))
		tools, err = parseValid(data, math.MaxInt)
	}
	if err != nil {
		return nil, data, textfile.JSONError(path, data, err)
	}
	return tools, data, nil
}
