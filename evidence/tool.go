package evidence

import (
	"encoding/json"
	"time"
)

// Tool is an MCP tool definition, with where it was read.
type Tool struct {
	Name         string          `json:"name"`
	Title        string          `json:"title,omitempty"`
	Description  string          `json:"description"`
	InputSchema  json.RawMessage `json:"inputSchema,omitempty"`
	OutputSchema json.RawMessage `json:"outputSchema,omitempty"`
	Annotations  *Annotations    `json:"annotations,omitempty"`

	// Origin is the ToolList.Origin of the list that holds the tool.
	Origin string `json:"origin,omitempty"`
	// File and Line locate a tool that was read from source.
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	// Dependency is the one, as "name@version", in which the tool was read. File then begins with it.
	Dependency string `json:"dependency,omitempty"`
	// Unconfirmed is set for a dependency's tool that the package's README does not list. It may not be served, and is not judged.
	Unconfirmed bool `json:"unconfirmed,omitempty"`
	// AnnotationsUnresolved is set when the source may annotate the tool in a way that could not be read.
	AnnotationsUnresolved bool `json:"annotations_unresolved,omitempty"`
}

// Annotations are a tool's hints. Absent, false and true all differ.
type Annotations struct {
	Title           string `json:"title,omitempty"`
	ReadOnlyHint    *bool  `json:"readOnlyHint,omitempty"`
	DestructiveHint *bool  `json:"destructiveHint,omitempty"`
	IdempotentHint  *bool  `json:"idempotentHint,omitempty"`
	OpenWorldHint   *bool  `json:"openWorldHint,omitempty"`
}

// ToolList describes one list of tools.
type ToolList struct {
	// Origin is an endpoint's URL, a package as "registry:name", or "operator" for a Supplied list.
	Origin string    `json:"origin"`
	SeenAt time.Time `json:"seen_at"`
	// FromSource is set when the list was read from a package's files, and so may be incomplete.
	FromSource bool   `json:"from_source,omitempty"`
	Version    string `json:"version,omitempty"`
	// Supplied is set when the list is from the operator's file, and was not seen by us.
	Supplied bool `json:"supplied,omitempty"`
	// SameAs is the origin of another list with the very same tools, which are stored only there.
	SameAs string `json:"same_as,omitempty"`
	// MovedFrom is the address that gave the list, when the listing has since moved to Origin.
	MovedFrom string `json:"moved_from,omitempty"`
	// Cut is set when we stopped reading before the list ended.
	Cut bool `json:"cut,omitempty"`
	// Fragment is set when the package is known to have many more tools than these.
	Fragment bool `json:"fragment,omitempty"`
	// Instructions is the text that the server gives the model when a session opens.
	Instructions string `json:"instructions,omitempty"`
}

// ToolChanges tells how the tools differ from those of the result before.
type ToolChanges struct {
	Added    []string   `json:"added,omitempty"`
	Removed  []string   `json:"removed,omitempty"`
	Reworded []Reworded `json:"reworded,omitempty"`
	// More counts the changes left out of the three capped lists.
	More int `json:"more,omitempty"`
}

// Reworded is a tool whose text or annotations changed.
type Reworded struct {
	Name string `json:"name"`
	// Minor is set when only digits changed.
	Minor bool `json:"minor,omitempty"`
	// Diff is a word diff in which "…" stands for what is left out: context and removed text first.
	Diff []DiffSpan `json:"diff,omitempty"`
	// Cut counts the characters of added text that there was no room for even so.
	Cut int `json:"cut,omitempty"`
}

// DiffSpan is a run of words in a diff.
type DiffSpan struct {
	// Op is "+" for added words, "-" for removed ones and "=" for context.
	Op   string `json:"op"`
	Text string `json:"text"`
}
