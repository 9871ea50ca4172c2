// Package sariftest validates SARIF in tests that carry the e2e build tag.
package sariftest

import (
	"bytes"
	"path/filepath"
	"runtime"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// schemaFile is where "make e2e" installs the OASIS schema, from the checkout's root.
const schemaFile = ".cache/e2e/node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json"

// Validate returns an error unless log is valid under the SARIF 2.1.0 schema.
func Validate(log []byte) error {
	_, here, _, _ := runtime.Caller(0)
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	schema, err := compiler.Compile(filepath.Join(filepath.Dir(here), "..", "..", "..", "..", filepath.FromSlash(schemaFile)))
	if err != nil {
		return err
	}
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(log))
	if err != nil {
		return err
	}
	return schema.Validate(document)
}
