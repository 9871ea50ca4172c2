package eval

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/analysis/toolsource/source"
)

// A rank says how sure it is that a definition is one of the server's tools.
type rank uint8

const (
	notTool    rank = iota
	possible        // looks like a tool; counts only if the registrations do not tell the whole list
	shaped          // has the protocol's own fields
	optional        // is registered under a condition that looks false
	registered      // is handed to a server
)

const (
	longestName = 128
	// draftCost pays for a draft, its share of the sorting and its tool.
	draftCost = 40
)

var (
	toolName = regexp.MustCompile(`^[\pL_$][\pL\pN_$.:/ -]*$|^\d+[\pL_-][\w.-]*$`)

	nameKeys        = []string{"name", "toolName", "tool_name"}
	descriptionKeys = []string{"description", "toolDescription", "tool_description"}
	schemaKeys      = []string{"inputSchema", "input_schema", "parameters", "schema", "paramsSchema", "params", "zodSchema",
		"argsShape", "args_schema", "input", "inputs", "args", "shape"}
	handlerKeys = []string{"handler", "execute", "run", "callback", "cb", "call", "invoke", "handle", "fn", "func"}
	// otherKeys belong to prompts, resources and command-line commands.
	otherKeys = []string{"arguments", "argsSchema", "uri", "uriTemplate", "mimeType", "messages", "usage", "flags"}
)

// A draft is a tool and what is needed to choose between several of one name.
type draft struct {
	evidence.Tool
	definition *object
	rank       rank
	partial    bool
}

// tools returns one tool for each name, in the order of the source.
func (m *machine) tools() []evidence.Tool {
	m.phase(m.allSteps/5, m.gatherDrafts)
	drafts := m.drafts
	slices.SortStableFunc(drafts, func(a, b draft) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(b.merit(), a.merit()), cmp.Compare(len(b.Description), len(a.Description)))
	})
	stray := m.strayHints
	for _, traced := range m.hints {
		stray = stray || !traced
	}
	var tools []evidence.Tool
	var groups [][]draft
	for start, end := 0, 0; start < len(drafts); start = end {
		for end < len(drafts) && drafts[end].Name == drafts[start].Name {
			end++
		}
		tools, groups = append(tools, best(drafts[start:end], stray)), append(groups, drafts[start:end])
	}
	m.phase(m.allSteps/10, func() { m.addSchemas(tools, groups) })
	slices.SortStableFunc(tools, func(a, b evidence.Tool) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	return tools
}

func (d draft) merit() int {
	switch {
	case d.Description == "" || d.Description == ellipsis:
		return int(d.rank)
	case d.partial:
		return 10 + int(d.rank)
	}
	return 20 + int(d.rank)
}

func (m *machine) gatherDrafts() {
	described, renamed, sure := map[string]bool{}, renames{}, false
	for _, r := range m.registrations {
		if r.rank == possible {
			continue
		}
		name := m.givenName(r.definition)
		if d, ok := m.draft(r.definition, name, r.rank); ok {
			m.spend(len(m.prefixes[r.server]) / bytesPerStep)
			d.Name = m.prefixes[r.server] + d.Name
			m.drafts, sure = append(m.drafts, d), true
			described[d.Description] = true
			renamed.note(name, d)
		}
	}
	named := map[string]bool{}
	for _, d := range m.drafts {
		named[d.Name] = true
	}
	var keyed []draft
	for _, r := range m.unregistered() {
		name := m.nameOf(r.definition)
		d, ok := m.draft(r.definition, cmp.Or(name, r.definition.key), r.rank)
		if ok && name != nil && !named[d.Name] && !described[d.Description] {
			d.Name = m.servedName(renamed, name, d)
		}
		switch {
		case !ok:
		case named[d.Name]:
			m.drafts = append(m.drafts, d)
		case m.isBorrowed(d.File) && !m.shell:
		case described[d.Description], m.others[d.Name]: // registered under another name, or as something else
		case r.rank != shaped && !m.incomplete && sure:
		case name == nil:
			keyed = append(keyed, d)
		default:
			m.drafts = append(m.drafts, d)
		}
	}
	// Tools named only by their key in a map, beside many with names, are those of an agent inside the server.
	if len(keyed) > len(m.drafts)/2 {
		m.drafts = append(m.drafts, keyed...)
	}
}

func (m *machine) isBorrowed(file string) bool { return m.files[file].Role == source.Borrowed }

// hasOwnTools reports whether a tool was registered, or is defined outside borrowed code.
func (m *machine) hasOwnTools() bool {
	return len(m.registrations) > 0 || slices.ContainsFunc(m.candidates, func(o *object) bool {
		name, ok := o.own("name").(*text)
		return ok && !m.isBorrowed(name.at.file)
	})
}

// description also takes one that a function gives.
func (m *machine) description(o *object) value {
	v, _ := m.first(o, descriptionKeys...)
	if b, ok := v.(*bound); ok {
		v = b.callee
	}
	if c, ok := v.(*closure); ok {
		v = m.invoke(c, o, nil, true)
	}
	return sentenceIn(v)
}

// sentenceIn sees through an unknown function that is given one piece of prose, as to translate or to trim it.
func sentenceIn(v value) value {
	if call, ok := v.(*term); ok && call.called && len(call.args) <= 2 {
		if t, ok := arg(call.args, len(call.args)-1).(*text); ok && strings.Contains(t.s[:min(len(t.s), longestKey)], " ") {
			inside := *t
			inside.partial = true
			return &inside
		}
	}
	return v
}

func looksLikeName(s string) bool { return len(s) <= longestName && toolName.MatchString(s) }

// nameOf returns a name that looks like a tool's, which tells a tool from other objects.
func (m *machine) nameOf(o *object) *text {
	if t := m.givenName(o); t != nil && looksLikeName(t.s) {
		return t
	}
	return nil
}

// givenName returns any name, since a server lists whatever is registered, and an odd name must not hide a tool.
func (m *machine) givenName(o *object) *text {
	v, named := m.first(o, nameKeys...)
	if !named {
		v = mastraName(o)
	}
	if t, ok := v.(*text); ok && !t.partial && t.s != "" {
		return t
	}
	return nil
}

func (m *machine) draft(o *object, name *text, r rank) (draft, bool) {
	if name == nil || r < optional && !looksLikeName(name.s) {
		return draft{}, false
	}
	m.spend(draftCost + len(name.s)/bytesPerStep)
	d := draft{definition: o, rank: r}
	at := name.at
	switch description := m.description(o).(type) {
	case *text:
		d.Description, d.partial = description.s, description.partial
		at = locate(name.at, description.at)
		m.spend(len(description.s) / (8 * bytesPerStep))
	case null:
		if o.open {
			d.Description = ellipsis
		}
	default:
		d.Description = ellipsis
	}
	if name.guess && (d.Description == "" || d.Description == ellipsis) { // a fallback such as "unknown"
		m.incomplete = true
		return draft{}, false
	}
	d.Name, d.File, d.Line, d.Title = name.s, at.file, at.line, m.textField(o, "title")
	d.Annotations, d.AnnotationsUnresolved = m.annotations(o)
	// A definition that was not followed to a server may be given annotations on its way there.
	d.AnnotationsUnresolved = d.AnnotationsUnresolved || r < optional && !hasHint(d.Annotations)
	return d, true
}

// locate prefers the name's line, unless the name is a constant far from the definition.
func locate(name, description place) place {
	const near = 5
	if description.line == 0 || name.file == description.file && name.line <= description.line && description.line-name.line <= near {
		return name
	}
	return description
}

func (m *machine) textField(o *object, key string) string {
	if v, _ := m.first(o, key); is[*text](v) {
		return v.(*text).s
	}
	return ""
}

// best makes one tool from the drafts of a name, of which the best is first.
// With stray hints in the source, which were traced to no tool, a tool without a hint may be where they go.
func best(drafts []draft, stray bool) evidence.Tool {
	tool := drafts[0].Tool
	for _, d := range drafts {
		if !hasHint(tool.Annotations) && (hasHint(d.Annotations) || stray || d.rank >= optional && d.AnnotationsUnresolved) {
			tool.AnnotationsUnresolved = true
		}
	}
	return tool
}

// addSchemas gives each tool the fullest schema among its drafts, until there is more text than will be kept.
func (m *machine) addSchemas(tools []evidence.Tool, groups [][]draft) {
	size := 0
	for i, drafts := range groups {
		tool := &tools[i]
		for _, d := range drafts[:min(len(drafts), smallObject)] {
			input, _ := m.first(d.definition, schemaKeys...)
			if schema := m.schemaJSON(input); len(schema) > len(tool.InputSchema) {
				tool.InputSchema = schema
			}
		}
		output, _ := m.first(drafts[0].definition, "outputSchema", "output_schema")
		tool.OutputSchema = m.schemaJSON(output)
		if size += len(tool.InputSchema) + len(tool.OutputSchema); size > MaxToolText {
			m.steps.Stop()
		}
	}
}
