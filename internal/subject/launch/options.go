package launch

import (
	"slices"
	"strings"
)

// options describes a launcher's options, so that the value of one is never taken for the server.
type options struct{ switches, valued []string }

func newOptions(switches, valued string) options {
	return options{strings.Fields(switches), strings.Fields(valued)}
}

// given holds the values of the options that were found.
type given map[string][]string

func (g given) all(names ...string) []string {
	var values []string
	for _, name := range names {
		values = append(values, g[name]...)
	}
	return values
}

// parse reads options up to the first other word, and returns the words from there. It returns none
// after an unknown option that may or may not take the next word: a guess could print a secret.
func (o options) parse(args []string) (given, []string) {
	found := given{}
	for len(args) > 0 && strings.HasPrefix(args[0], "-") {
		name, value, joined := strings.Cut(args[0], "=")
		args = args[1:]
		switch {
		case name == "--":
			return found, args
		case joined, o.isSwitch(name), len(args) == 0:
		case slices.Contains(o.valued, name):
			value, args = args[0], args[1:]
		case len(name) > 2 && slices.Contains(o.valued, name[:2]):
			name, value = name[:2], name[2:]
		case !strings.HasPrefix(args[0], "-"):
			return found, nil
		}
		found[name] = append(found[name], value)
	}
	return found, args
}

// isSwitch also knows negations, and short switches run together as in -it.
func (o options) isSwitch(name string) bool {
	known := func(name string) bool { return slices.Contains(o.switches, name) }
	unknownLetter := func(r rune) bool { return !known("-" + string(r)) }
	return known(name) || strings.HasPrefix(name, "--no-") || !strings.ContainsFunc(name[1:], unknownLetter)
}

// after parses options, a subcommand and more options. The subcommand is one of those given.
func (o options) after(args []string, subcommands ...string) (given, []string) {
	before, args := o.parse(args)
	if len(args) == 0 || !slices.Contains(subcommands, args[0]) {
		return nil, nil
	}
	found, rest := o.parse(args[1:])
	for name, values := range before {
		found[name] = append(values, found[name]...)
	}
	return found, rest
}

// anywhere is parse for a launcher that takes its own options after the package too, up to "--". joiners
// may stand between an option and its value. It returns no words if an unknown option comes before the first.
// After a later one, the word that may be its value is left empty.
func (o options) anywhere(args []string, joiners string) (found given, words []string) {
	found = given{}
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		name, value := args[i], ""
		joint := strings.IndexAny(name, joiners)
		if joint > 0 {
			name, value = name[:joint], name[joint+1:]
		}
		switch valued := slices.Contains(o.valued, name); {
		case !strings.HasPrefix(name, "-"):
			words = append(words, args[i])
			continue
		case valued && joint < 0 && i+1 < len(args):
			i++
			value = args[i]
		case !valued && !o.isSwitch(name) && len(words) == 0:
			return found, nil
		case !valued && !o.isSwitch(name) && joint < 0 && i+1 < len(args) && !isOption(args[i+1]):
			i++
			words = append(words, "")
		}
		found[name] = append(found[name], value)
	}
	return found, words
}
