package toollist

import (
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/files/textfile"
)

// ReadFile is [Parse] for a file of at most limit bytes, as people save it. Errors name the file.
func ReadFile(path string, limit int64) ([]evidence.Tool, error) {
	data, err := textfile.Read(path, limit)
	if err == nil {
		data, err = textfile.StandardJSON(path, Shallow(data))
	}
	if err != nil {
		return nil, err
	}
	tools, err := Parse(data)
	if err != nil {
		return nil, textfile.JSONError(path, data, err)
	}
	return tools, nil
}
