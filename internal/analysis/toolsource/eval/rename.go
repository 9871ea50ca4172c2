package eval

import (
	"cmp"
	"slices"
	"strings"
)

// markName marks a name as it is read from a field, so that what is made of it can be traced back.
func markName(key string, v value) value {
	if t, ok := v.(*text); ok && t.name == nil && slices.Contains(nameKeys, key) {
		t.name = t
	}
	return v
}

func (t *text) firstName() string { return cmp.Or(t.name, t).s }

// renames holds the tools that are registered under a name made from another, by that other name.
type renames map[string]draft

func (r renames) note(name *text, d draft) {
	first := name.firstName()
	if _, known := r[first]; !known && first != name.s && d.rank == registered {
		r[first] = d
	}
}

// servedName returns the name under which a definition is served, though it was not itself registered.
// While some registrations are unknown it may be served as it is too, so it keeps its own name if text would be lost.
func (m *machine) servedName(r renames, name *text, d draft) string {
	served, renamed := r[name.firstName()]
	if !renamed {
		return d.Name
	}
	m.spend(len(served.Description) / bytesPerStep)
	if !m.incomplete || served.Description == ellipsis || strings.Contains(served.Description, d.Description) {
		return served.Name
	}
	return d.Name
}
