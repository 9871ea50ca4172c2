package eval

import (
	"regexp"
	"strconv"
	"strings"
)

func (m *machine) textMethod(t *text, name string, args []value) value {
	if !m.allow(len(t.s)) {
		return nil
	}
	first, known := keyOf(arg(args, 0))
	switch name {
	case "trim", "strip", "trimStart", "lstrip", "trimEnd", "rstrip":
		return t.with(trim(t.s, name, first))
	case "toLowerCase", "lower":
		return t.with(strings.ToLower(t.s))
	case "toUpperCase", "upper":
		return t.with(strings.ToUpper(t.s))
	case "toString", "normalize":
		return t
	case "removeprefix":
		return unless(!known, t.with(strings.TrimPrefix(t.s, first)))
	case "concat":
		return m.concat(append([]value{t}, args...), "")
	case "join":
		return m.join(m.items(arg(args, 0)), t)
	case "format":
		return m.format(t, args)
	case "replace", "replaceAll":
		return m.replace(t, arg(args, 0), arg(args, 1))
	case "includes":
		return m.contains(t, arg(args, 0))
	case "startsWith", "startswith":
		return unless(!known || t.partial || t.guess, boolean(strings.HasPrefix(t.s, first)))
	case "endsWith", "endswith":
		return unless(!known || t.partial || t.guess, boolean(strings.HasSuffix(t.s, first)))
	case "charAt":
		i, _ := arg(args, 0).(number)
		return m.slice(t, []value{arg(args, 0), i + 1})
	case "slice", "substring":
		return m.slice(t, args)
	case "split":
		return m.split(t, first)
	}
	return nil
}

func (m *machine) slice(t *text, bounds []value) value {
	m.spend(len(t.s) / 4)
	runes := []rune(t.s)
	start, ok := arg(bounds, 0).(number)
	end, limited := arg(bounds, 1).(number)
	if !limited {
		end, ok = number(len(runes)), ok && len(bounds) == 1
	}
	end = min(end, number(len(runes)))
	if !ok || t.partial || start < 0 || start > end {
		return nil
	}
	return t.with(string(runes[start:end]))
}

func trim(s, method, characters string) string {
	if characters == "" || len(characters) > smallObject {
		characters = " \t\r\n"
	}
	if method != "trimEnd" && method != "rstrip" {
		s = strings.TrimLeft(s, characters)
	}
	if method != "trimStart" && method != "lstrip" {
		s = strings.TrimRight(s, characters)
	}
	return s
}

func (m *machine) split(t *text, separator string) value {
	if separator == "" {
		return nil
	}
	m.spend(fieldCost * strings.Count(t.s, separator))
	parts := &list{}
	for part := range strings.SplitSeq(t.s, separator) {
		parts.items = append(parts.items, t.with(part))
	}
	return parts
}

// replace changes every match. What it cannot work out leaves the text as it was, but no longer certain.
func (m *machine) replace(t *text, old, replacement value) value {
	unchanged := t.with(t.s)
	unchanged.partial = true
	with, ok := m.concat([]value{replacement}, "").(*text)
	re := m.matcher(old, len(t.s))
	if !ok || re == nil || callable(replacement) {
		return unchanged
	}
	// Each search for a pattern may read to the end, with every part of it.
	cost := 1
	if is[pattern](old) {
		cost += len(t.s) * (1 + len(re.String())/2) / comparisonsPerStep
	}
	limit := min(maxReplacements, 1+m.steps.Left/cost)
	matches := re.FindAllStringIndex(t.s, limit)
	m.spend(len(matches) * cost)
	if len(matches) == limit || !m.allow(len(t.s)+len(matches)*len(with.s)) {
		return unchanged
	}
	var out strings.Builder
	end := 0
	for _, match := range matches {
		out.WriteString(t.s[end:match[0]])
		out.WriteString(with.s)
		end = match[1]
	}
	result := t.with(out.String() + t.s[end:])
	result.partial = t.partial || len(matches) > 0 && (with.partial || strings.Contains(with.s, "$"))
	return result
}

const (
	maxReplacements    = 1000
	comparisonsPerStep = 16
)

// costlySyntax matches a counted repeat, which multiplies the work, and Unicode classes and flags, which are slow to compile.
var costlySyntax = regexp.MustCompile(`\{|\\[pP]|\(\?[a-zA-Z]`)

// matcher compiles a string or a simple regular expression, and pays for running it over size bytes.
func (m *machine) matcher(v value, size int) *regexp.Regexp {
	const longest, compileCost, largestSubject = 100, 100, 8 << 10
	source, known := keyOf(v)
	source = regexp.QuoteMeta(source)
	if p, ok := v.(pattern); ok && len(p) <= longest && size <= largestSubject {
		end := strings.LastIndexByte(string(p), '/')
		source = string(p[1:end])
		known = !costlySyntax.MatchString(source) && strings.Trim(string(p[end+1:]), "gu") == ""
	}
	if !known || len(source) > longest {
		return nil
	}
	m.spend(compileCost + size*len(source)/comparisonsPerStep)
	re, _ := regexp.Compile(source)
	return re
}

var (
	formatField  = regexp.MustCompile(`\{\{|\}\}|\{[^{}]*\}`)
	percentField = regexp.MustCompile(`%%|%(\(\w+\))?[sdr]`)
)

func (m *machine) format(t *text, args []value) value {
	positional, keywords := splitKeywords(args)
	return m.substitute(t, formatField, positional, keywords)
}

func (m *machine) percent(t *text, operand value) value {
	switch operand := operand.(type) {
	case *object:
		return m.substitute(t, percentField, nil, operand)
	case *list:
		return m.substitute(t, percentField, operand.items, &object{})
	}
	return m.substitute(t, percentField, []value{operand}, &object{})
}

// substitute fills the fields of a Python format string.
func (m *machine) substitute(t *text, fields *regexp.Regexp, positional []value, named *object) value {
	if !m.allow(len(t.s)) {
		return nil
	}
	m.spend(len(t.s) / 4)
	var parts []value
	end, next := 0, 0
	for _, match := range fields.FindAllStringIndex(t.s, maxReplacements) {
		m.spend(fieldCost)
		field := t.s[match[0]:match[1]]
		name := strings.Trim(field[1:len(field)-1], "()")
		var v value
		switch index, err := strconv.Atoi(name); {
		case field[0] == field[1]:
			v = t.with(field[:1])
		case name == "":
			v, next = arg(positional, next), next+1
		case err == nil:
			v = arg(positional, index)
		default:
			v, _ = m.first(named, name)
		}
		parts, end = append(parts, t.with(t.s[end:match[0]]), v), match[1]
	}
	return m.concat(append(parts, t.with(t.s[end:])), "")
}

// dedent removes the indentation that the lines after the first share, as is done to a docstring.
func (m *machine) dedent(v value) value {
	t, ok := v.(*text)
	if !ok {
		return v
	}
	m.spend(len(t.s) / bytesPerStep)
	first, rest, _ := strings.Cut(t.s, "\n")
	margin := len(rest)
	for line := range strings.Lines(rest) {
		if strings.TrimSpace(line) != "" {
			margin = min(margin, indentation(line))
		}
	}
	var out strings.Builder
	out.WriteString(first + "\n")
	for line := range strings.Lines(rest) {
		out.WriteString(line[min(margin, indentation(line)):])
	}
	return t.with(strings.Trim(out.String(), " \t\n"))
}

func indentation(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
