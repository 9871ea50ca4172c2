package eval

import (
	"path"
	"slices"
	"strings"
)

// fileText returns the package's own file that a path expression ends in.
func (m *machine) fileText(expression value) value {
	t := m.lastFileName(expression, 0)
	if t == nil {
		return nil
	}
	m.spend(len(m.paths) / smallObject)
	ending := t.s
	if i := strings.LastIndex(ending, ellipsis); i >= 0 {
		ending = ending[i+len(ellipsis):]
	}
	ending = "/" + strings.TrimLeft(ending, "./")
	for _, name := range m.paths {
		if name == ending[1:] || strings.HasSuffix(name, ending) {
			m.spend(len(m.files[name].Text) / bytesPerStep)
			return &text{s: string(m.files[name].Text), at: place{name, 1}}
		}
	}
	return nil
}

func (m *machine) lastFileName(v value, depth int) *text {
	const deepest = 6
	switch v := v.(type) {
	case *text:
		if len(v.s) <= longestKey && slices.Contains([]string{".md", ".txt", ".json"}, path.Ext(v.s)) {
			return v
		}
	case *term:
		if m.spend(1 + len(v.args)); depth == deepest {
			return nil
		}
		for _, part := range slices.Backward(append([]value{v.base}, v.args...)) {
			if t := m.lastFileName(part, depth+1); t != nil {
				return t
			}
		}
	}
	return nil
}

func (m *machine) parsedJSON(source value) value {
	if is[*term](source) {
		source = m.fileText(source)
	}
	if t, ok := source.(*text); ok && path.Ext(t.at.file) == ".json" {
		return m.load(t.at.file)
	}
	return nil
}
