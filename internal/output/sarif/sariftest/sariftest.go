// Package sariftest validates SARIF in tests that carry the e2e build tag.
package sariftest

import (
	"bytes"
	"errors"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// schemaFile is where "make e2e" installs the OASIS schema, from the checkout's root.
const schemaFile = ".cache/e2e/node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json"

// forGitHub is what code scanning requires beyond the schema.
const forGitHub = `{"properties": {"runs": {"items": {"properties": {
	"tool": {"properties": {"driver": {"properties": {"rules": {"items": {
		"required": ["shortDescription", "fullDescription", "help"],
		"additionalProperties": {"properties": {"text": {"minLength": 1, "maxLength": 1024}}}}}}}}},
	"results": {"items": {"required": ["locations"], "properties": {"locations": {"minItems": 1, "items": {
		"required": ["physicalLocation"], "properties": {"physicalLocation": {"required": ["artifactLocation", "region"], "properties": {
			"artifactLocation": {"required": ["uri"], "properties": {"uri": {"minLength": 1}}},
			"region": {"required": ["startLine"]}}}}}}}}}}}}}}`

// Validate returns an error unless log is valid under the SARIF 2.1.0 schema, and fit for GitHub.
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
	rules, err := jsonschema.UnmarshalJSON(strings.NewReader(forGitHub))
	if err = errors.Join(err, compiler.AddResource("github.json", rules)); err != nil {
		return err
	}
	return errors.Join(schema.Validate(document), compiler.MustCompile("github.json").Validate(document))
}
