package evidence

// Setup is what one package or remote of a listing asks of its user. It is the publisher's word, and is not checked.
type Setup struct {
	// Origin is a remote's URL, or a package as "registry:name", in the listing's spelling.
	Origin string `json:"origin"`
	// Transport tells apart the entries of a package that is listed once for each.
	Transport string `json:"transport,omitempty"`
	// Runtime is the command that RuntimeArguments are meant for, such as npx or docker.
	Runtime string `json:"runtime,omitempty"`

	Environment []Input `json:"environment,omitempty"`
	Headers     []Input `json:"headers,omitempty"`
	// RuntimeArguments go before the package's name and Arguments after it, both in order.
	RuntimeArguments []Input `json:"runtime_arguments,omitempty"`
	Arguments        []Input `json:"arguments,omitempty"`
	// Variables fill the {placeholders} in a remote's URL.
	Variables []Input `json:"variables,omitempty"`
}

// Input is an environment variable, a header, an argument, or a variable within one.
type Input struct {
	// Name is a flag for an argument, unless that is Positional. Then it is a hint of what to give, or empty.
	Name        string `json:"name,omitempty"`
	Positional  bool   `json:"positional,omitempty"`
	Description string `json:"description,omitempty"`
	// Required and Secret are also set when they hold for one of Variables.
	Required bool `json:"required,omitempty"`
	Secret   bool `json:"secret,omitempty"`
	Repeated bool `json:"repeated,omitempty"`
	// Format is string, number, boolean or filepath.
	Format string `json:"format,omitempty"`
	// Value is fixed, but for its {placeholders}. A secret has none, unless it is a bare form like "Bearer {token}".
	Value   string   `json:"value,omitempty"`
	Default string   `json:"default,omitempty"`
	Choices []string `json:"choices,omitempty"`
	// Omitted is set when a value, a default or the choices were left out, as possibly secret or too long.
	Omitted   bool    `json:"omitted,omitempty"`
	Variables []Input `json:"variables,omitempty"`
}
