package evidence

import _ "embed" // for the schema

//go:embed schema.json
var schema string

// Schema returns the JSON Schema of a [Record]. Those of the [Index] and the [Subjects] are within it,
// at #/$defs/index and #/$defs/subjects.
func Schema() []byte { return []byte(schema) }
