package subject

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/evidence"
)

// Blank begins each word that the user has to replace.
const Blank = "YOUR_"

// maxArguments bounds a command's length. A longer one has none of its arguments.
const maxArguments = 24

// SetupOf returns what a listing asks for one subject. Of several transports it takes the one that clients start themselves.
func SetupOf(l *evidence.Listing, key string) evidence.Setup {
	var found evidence.Setup
	for _, s := range l.Setups {
		if Parse(s.Origin) == key && (found.Origin == "" || IsStdio(s) && !IsStdio(found)) {
			found = s
		}
	}
	return found
}

// IsStdio reports whether a client talks to the process that it starts, and not to a port.
func IsStdio(s evidence.Setup) bool { return s.Transport == "" || s.Transport == "stdio" }

// Arguments returns the words of the arguments that a listing fixes or requires, and of those without a [Blank].
func Arguments(inputs []evidence.Input) (all, fixed []string) {
	for _, in := range inputs {
		value := ValueOf(in)
		blank := strings.Contains(value, Blank)
		if !in.Required && (in.Value == "" || blank && strings.Contains(in.Value, "{")) {
			continue
		}
		words := []string{value}
		switch {
		case in.Positional:
		case !plainWord.MatchString(in.Name):
			words, blank = []string{blankFor(in.Name)}, true
		case in.Format == "boolean" && in.Value == "":
			words, blank = []string{in.Name}, false
		default:
			words = []string{in.Name, value}
		}
		if all = append(all, words...); !blank {
			fixed = append(fixed, words...)
		}
	}
	if len(all) > maxArguments {
		return nil, nil
	}
	return all, fixed
}

var (
	// plainWord matches what no shell and no client takes for anything but itself.
	plainWord   = regexp.MustCompile(`^[\w@+=:,./-]{1,120}$`)
	placeholder = regexp.MustCompile(`\{[\w.-]+\}`)
	scheme      = regexp.MustCompile(`^(?i:bearer|basic|token) \{`)
	notInName   = regexp.MustCompile(`[^A-Z0-9]+`)
)

// ValueOf returns an input's value or default as one plain word, after a header's scheme if it has one.
// A [Blank] stands for each part that the listing leaves open, and for a whole value that is not plain.
func ValueOf(in evidence.Input) string {
	prefix, text := "", cmp.Or(in.Value, in.Default)
	if start := scheme.FindString(text); start != "" {
		prefix, text = text[:len(start)-1], text[len(start)-1:]
	}
	text = placeholder.ReplaceAllStringFunc(text, func(name string) string {
		name = strings.Trim(name, "{}")
		if i := slices.IndexFunc(in.Variables, func(v evidence.Input) bool { return v.Name == name }); i >= 0 {
			return cmp.Or(in.Variables[i].Value, in.Variables[i].Default, blankFor(name))
		}
		return blankFor(name)
	})
	if !plainWord.MatchString(text) {
		return blankFor(in.Name)
	}
	return prefix + text
}

func blankFor(name string) string {
	name = strings.Trim(notInName.ReplaceAllString(strings.ToUpper(name), "_"), "_")
	return Blank + cmp.Or(strings.TrimPrefix(name[:min(len(name), 40)], Blank), "VALUE")
}

// fixedArguments returns, by subject, the arguments with which a client can start a listing's packages as they are.
func fixedArguments(l *evidence.Listing) map[string][]string {
	var all map[string][]string
	for _, s := range l.Setups {
		if len(s.Arguments) == 0 {
			continue
		}
		key := Parse(s.Origin)
		if s = SetupOf(l, key); !IsStdio(s) {
			continue
		}
		if all == nil {
			all = map[string][]string{}
		}
		_, all[key] = Arguments(s.Arguments)
	}
	return all
}
