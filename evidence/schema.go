package evidence

import _ "embed" // for the schema

//go:embed schema.json
var schema string

// Schema returns the JSON Schema of a [Record]. That of the [Index] is at #/$defs/index within it.
func Schema() []byte { return []byte(schema) }
