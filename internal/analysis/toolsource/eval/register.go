package eval

import "github.com/mcpassay/mcpassay/internal/analysis/toolsource/ir"

// findings is what the evaluation has seen of tools.
type findings struct {
	registrations []registration
	// candidates are objects that may define a tool, whether or not they were seen to be registered.
	candidates []*object
	listers    []lister
	drafts     []draft
	// prefixes holds the name prefix of each Python server that is mounted on another.
	prefixes map[value]string
	// others holds the names and descriptions given to prompts and resources.
	others       map[string]bool
	instructions string
	// progress counts the distinct names found, which earns a function more steps.
	progress int
	names    map[string]bool
	// incomplete is set when a registration's tool could not be worked out.
	incomplete bool
	// hints holds each place where a hint is written, and whether it was traced to a tool.
	hints      map[*ir.Node]bool
	strayHints bool
}

type registration struct {
	definition *object
	server     value
	rank       rank
}

// A lister is a handler of tools/list, which is asked last, when its registry is full.
type lister struct {
	handler value
	scope   *scope
}

func newFindings() findings {
	return findings{prefixes: map[value]string{}, others: map[string]bool{}, names: map[string]bool{}, hints: map[*ir.Node]bool{}}
}

func (m *machine) addLister(handler value, s *scope) {
	if callable(handler) {
		m.listers = append(m.listers, lister{handler, s})
	}
}

func (m *machine) askForLists() {
	for _, l := range m.listers {
		result := m.apply(l.handler, nil, []value{nil, nil}, l.scope)
		if o, ok := result.(*object); ok {
			var lists bool
			if result, lists = m.first(o, "tools"); !lists {
				continue
			}
		}
		if tools, ok := result.(*list); !ok || len(tools.items) == 0 {
			m.incomplete = true
		}
		m.registerAll(result, registered)
	}
}

func (m *machine) registerAll(definitions value, r rank) {
	for _, definition := range m.items(definitions).withUnknown() {
		m.spend(1)
		m.register(definition, nil, r)
	}
}

func (m *machine) register(definition, server value, r rank) {
	o, ok := definition.(*object)
	if !ok || m.givenName(o) == nil {
		m.incomplete = true
		return
	}
	if m.dead > 0 {
		r = min(r, optional)
	}
	m.registrations = append(m.registrations, registration{o, server, r})
	m.noteName(m.givenName(o))
}

func (m *machine) noteName(v value) {
	if t, ok := v.(*text); ok && len(t.s) <= longestName && !m.names[t.s] {
		m.names[t.s] = true
		m.progress++
	}
}

// noteLiteral looks at an object as it is written.
func (m *machine) noteLiteral(o *object) {
	name := o.find("name")
	if name != nil && o.find("inputSchema") != nil || o.find("description") != nil && len(o.fields) > 2 {
		m.noteCandidate(o)
	}
	if o.find("capabilities") != nil || o.find("serverInfo") != nil {
		m.noteInstructions(o.own("instructions"))
	}
	for _, f := range o.fields {
		if inner, ok := f.value.(*object); ok && name == nil && inner.key == nil && inner.find("description") != nil {
			inner.key = &text{s: f.key, at: f.at}
		}
	}
}

func (m *machine) noteCandidate(o *object) {
	m.candidates = append(m.candidates, o)
	m.noteName(o.own("name"))
}

// noteInstructions keeps the longest, as a package may build several servers.
func (m *machine) noteInstructions(v value) {
	if t, ok := v.(*text); ok && len(t.s) > len(m.instructions) && t.s != ellipsis {
		m.instructions = t.s
	}
}
