package checks

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/facts"
)

var (
	nameWord = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+`)
	// acronymEnd finds the place where a capitalised word follows an acronym, as in DBDelete.
	acronymEnd = regexp.MustCompile(`([A-Z])([A-Z][a-z]{2})`)
	// runTogether is a verb written with its object as one word, as in deleteuser.
	runTogether = regexp.MustCompile(`^(?:(delete|execute)[a-z]{3,}|(drop)(?:table|database|db|index|collection|column|schema|view)s?|(exec)(?:sql|cmd|command|query|code|script|shell))$`)

	// otherVerbs, when they come first, are the name's verb, and what follows is their object.
	otherVerbs = strings.Fields(`add analyze analyse calculate can cancel check count create describe disable drag enable estimate explain
		fetch find generate get has inspect is list plan prepare preview read recover restore retrieve search set show simulate
		stop undo update validate verify view wait`)
	// compounds are nouns that begin with one of the verbs.
	compounds = map[string][]string{
		"drop": strings.Fields("down downs off offs zone zones shadow rate rates ship shipping box"),
		"exec": strings.Fields("summary summaries"),
	}
)

func destructiveTools(s *facts.Server, _ time.Time) []observation {
	all := toolListLimits(s)
	judged, listed, unlabelled := 0, false, false
	for _, list := range s.ToolLists {
		if list.Repeats {
			continue
		}
		tools, _ := split(list)
		listed = listed || len(tools) > 0 && counts(list)
		for _, tool := range tools {
			verb := destructiveVerb(tool)
			if !tool.AnnotationsUnresolved && counts(list) {
				judged++
			}
			if o, ok := judgeHint(tool, verb, list.Source); ok {
				all = append(all, o)
				unlabelled = unlabelled || o.rank == failed
			}
		}
	}
	switch {
	case unlabelled:
		return all
	case judged > 0:
		return append(all, observe(passed, "destructive_labelled", "", "count", strconv.Itoa(judged)))
	case listed:
		return append(all, observe(skipped, "annotations_unreadable", ""))
	}
	return append(all, observe(skipped, "no_tool_list", ""))
}

// judgeHint returns what there is to say of one tool, if anything.
func judgeHint(tool evidence.Tool, verb, source string) (observation, bool) {
	var hints evidence.Annotations
	if tool.Annotations != nil {
		hints = *tool.Annotations
	}
	switch {
	case verb == "":
	case tool.AnnotationsUnresolved:
		return observe(noted, "destructive_unresolved", source, "tool", tool.Name), true
	case hints.DestructiveHint != nil:
		return observe(noted, "destructive_declared_false", source, "tool", tool.Name), !*hints.DestructiveHint
	case strings.HasPrefix(verb, "exec") && hints.ReadOnlyHint != nil && *hints.ReadOnlyHint:
	case tool.File != "":
		o := observe(failed, "destructive_unlabelled_in_source", source, "tool", tool.Name, "file", tool.File, "line", strconv.Itoa(max(tool.Line, 1)))
		return o.identifiedBy(tool.Name), true
	default:
		return observe(failed, "destructive_unlabelled", source, "tool", tool.Name), true
	}
	return observation{}, false
}

// destructiveVerb returns the verb of a tool's name if that is delete, drop, exec or execute, else "".
func destructiveVerb(tool evidence.Tool) string {
	// Most names are spared the expressions.
	if name := strings.ToLower(tool.Name); !strings.Contains(name, "delete") && !strings.Contains(name, "drop") && !strings.Contains(name, "exec") {
		return ""
	}
	words := nameWord.FindAllString(acronymEnd.ReplaceAllString(tool.Name, "$1 $2"), -1)
	for i := range words {
		words[i] = strings.ToLower(words[i])
	}
	governed := false
	for i, word := range words {
		if m := runTogether.FindStringSubmatch(word); m != nil {
			word = m[1] + m[2] + m[3]
		} else if word == "drop" && putsDown(words[:i], words[i+1:], tool) {
			continue
		}
		switch word {
		case "delete", "drop", "exec", "execute":
			// In find_and_delete both are verbs, but drag_and_drop is one gesture.
			joined := i > 0 && word != "drop" && slices.Contains([]string{"and", "or", "then"}, words[i-1])
			compound := i+1 < len(words) && slices.Contains(compounds[word], words[i+1])
			if !compound && (!governed || joined) {
				return word
			}
		default:
			governed = governed || slices.Contains(otherVerbs, word)
		}
	}
	return ""
}
