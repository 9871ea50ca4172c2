// Package manifest decodes package.json, and other JSON whose author chose the types.
package manifest

import (
	"cmp"
	"encoding/json"
	"strings"
)

// PackageJSON is a package.json. Its publisher chose the types, so each field is decoded loosely.
type PackageJSON struct {
	Name, Version, Description, MCPName Text

	Repository        Reference
	License, Licenses Reference
}

// Text is a string, or empty when the JSON value is anything else.
type Text string

// UnmarshalJSON never fails.
func (t *Text) UnmarshalJSON(data []byte) error {
	var s string
	if json.Unmarshal(data, &s) == nil {
		*t = Text(strings.TrimSpace(s))
	}
	return nil
}

// Texts is an object of strings, or empty when the JSON value is anything else.
type Texts map[string]Text

// UnmarshalJSON never fails.
func (t *Texts) UnmarshalJSON(data []byte) error {
	_ = json.Unmarshal(data, (*map[string]Text)(t))
	return nil
}

// Flag is true for true and for a message.
type Flag bool

// UnmarshalJSON never fails.
func (f *Flag) UnmarshalJSON(data []byte) error {
	*f = string(data) == "true" || data[0] == '"' && len(data) > len(`""`)
	return nil
}

// Reference is a field written as a string, as an object, or as an array whose first entry is either.
type Reference struct {
	// Plain is set for a string, and the others for an object.
	Plain                      Text
	Name, Type, URL, Directory Text
}

// UnmarshalJSON never fails.
func (r *Reference) UnmarshalJSON(data []byte) error {
	var list []json.RawMessage
	if json.Unmarshal(data, &list) == nil && len(list) > 0 {
		data = list[0]
	}
	var object struct{ Name, Type, URL, Directory Text }
	if json.Unmarshal(data, &object) == nil {
		*r = Reference{Name: object.Name, Type: object.Type, URL: object.URL, Directory: object.Directory}
	}
	return r.Plain.UnmarshalJSON(data)
}

// RepositoryURL returns the repository's address as it was written.
func (p *PackageJSON) RepositoryURL() string {
	return string(cmp.Or(p.Repository.Plain, p.Repository.URL))
}

// LicenseText returns the licence field in any of its forms, old and new.
func (p *PackageJSON) LicenseText() string {
	return string(cmp.Or(p.License.Plain, p.License.Type, p.Licenses.Plain, p.Licenses.Type))
}
