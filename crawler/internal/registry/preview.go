package registry

// Manifests are the files in which a project describes itself, by name.
type Manifests map[string][]byte

// PythonMetadata is the name among [Manifests] of the metadata that a wheel or an sdist holds.
const PythonMetadata = "PKG-INFO"

// Previewer is a registry that can tell from a project's files what it would say of their release.
type Previewer interface {
	// Preview returns nil when the files make no package of its kind, or do not show what it would be.
	Preview(files Manifests) *Preview
}

// Preview is a release that is yet to be published. Its Version is empty when the build sets it.
type Preview struct {
	Info
	// Style is the form of its manifest, when an ecosystem has several.
	Style string
	// Private is set when the manifest forbids publishing it.
	Private      bool
	Dependencies []Requirement
	// Undeclared is set when the build works out the dependencies.
	Undeclared bool
}

// Requirement is a dependency that an installer on Linux would take.
type Requirement struct {
	Name string
	// Range is a version, a range or a tag. It is empty for any version.
	Range string
	// Foreign is set when it comes from an address or a file, and so from no registry.
	Foreign bool
}
