package listings

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/output/safetext"
)

// The bounds on what a listing asks of its user.
const (
	maxInputs    = 100 // in one list
	maxChoices   = 50
	maxInputName = 200
	maxInputText = 300
	maxValue     = 500
	maxSetups    = 64 << 10 // all of them, as JSON
)

const secretWord = `(token|secret|passw(or)?d|passphrase|[^a-z]pass|pwd|key|credentials?|authorization|auth|cookie)`

var (
	// Publishers often leave a secret unmarked.
	secretName = regexp.MustCompile(`(?i)secret|password|` + secretWord + `$`)
	// secretInside is an address with a password, or a secret's name with more than a placeholder after it.
	secretInside = regexp.MustCompile(`(?i)://[^/\s@]*:[^/\s@{][^/\s@]*@|` + secretWord + `["']?\s*[=:]\s*["']?[^\s{"']|\bbearer\s+[^\s{]`)
	bareForm     = regexp.MustCompile(`^((?i:bearer|basic|token) |[A-Z][A-Z_]*=)?\{[\w.-]+\}$`)
)

// tidySetups removes what may be secret, and bounds the rest.
func tidySetups(l *evidence.Listing) {
	var setups []evidence.Setup
	room := maxSetups
	for _, s := range l.Setups {
		s.Transport, s.Runtime = safetext.Cap(strings.ToLower(s.Transport), maxInputName), safetext.Cap(s.Runtime, maxInputName)
		left, asks := room-encodedSize(s.Origin+s.Transport+s.Runtime)-setupMarkup, false
		for _, list := range []*[]evidence.Input{&s.Environment, &s.Headers, &s.RuntimeArguments, &s.Arguments, &s.Variables} {
			// A file may be private, and what it sets may be anything.
			inputs, cut := tidyInputs(*list, l.Source == evidence.SourceFile && (list == &s.Environment || list == &s.Headers), l.Source == evidence.SourceFile)
			*list = nil
			for _, in := range inputs {
				if left -= encodedSize(in) + len(","); left < 0 {
					cut = true
					break
				}
				*list, asks = append(*list, in), true
			}
			l.SetupsCut = l.SetupsCut || cut
		}
		if asks {
			setups, room = append(setups, s), left
		}
	}
	l.Setups = setups
}

// setupMarkup is the most that a setup's own keys take.
const setupMarkup = 130

func encodedSize[T string | evidence.Input](value T) int {
	data, _ := json.Marshal(value) // these always encode
	return len(data)
}

// tidyInputs takes every value for a secret with allSecret. With literal, a positional name may be a value and no hint.
func tidyInputs(inputs []evidence.Input, allSecret, literal bool) (kept []evidence.Input, cut bool) {
	afterSecretFlag := false
	for _, in := range inputs {
		if len(kept) == maxInputs || len(in.Name) > maxInputName {
			return kept, true
		}
		if in.Name == "" && !in.Positional {
			continue
		}
		// A flag and its value can be two arguments.
		if name, value, joined := strings.Cut(in.Name, " "); joined && strings.HasPrefix(name, "-") && in.Value == "" {
			in.Name, in.Value = name, value
		}
		guarded := allSecret || in.Secret || secretName.MatchString(in.Name) || afterSecretFlag && in.Positional
		if in.Positional && (literal && afterSecretFlag || secretInside.MatchString(in.Name) && !strings.Contains(in.Name, "=")) && !bareForm.MatchString(in.Name) {
			in.Name, in.Omitted = "", true
		}
		flag := in.Name + in.Value
		afterSecretFlag = strings.HasPrefix(flag, "-") && (in.Secret || secretName.MatchString(flag)) && (in.Name == "" || in.Value == "")
		cut = tidyInput(&in, guarded) || cut
		kept = append(kept, in)
	}
	return kept, cut
}

// tidyInput reports whether it left variables out. A value is never shortened, since that would make it another.
func tidyInput(in *evidence.Input, guarded bool) (cut bool) {
	if name, value, joined := strings.Cut(in.Name, "="); joined && (guarded || secretInside.MatchString(in.Name)) {
		in.Name, in.Value, guarded = name, value, true
	}
	unfit := func(text string) bool {
		return text != "" && (len(text) > maxValue || !bareForm.MatchString(text) && (guarded || secretInside.MatchString(text)))
	}
	for _, text := range []*string{&in.Value, &in.Default} {
		if unfit(*text) {
			*text, in.Omitted = "", true
		}
	}
	if len(in.Choices) > maxChoices || slices.ContainsFunc(in.Choices, unfit) {
		in.Choices, in.Omitted = nil, true
	}
	if len(in.Choices) == 0 {
		in.Choices = nil
	}
	in.Description, in.Format = safetext.Cap(in.Description, maxInputText), safetext.Cap(strings.ToLower(in.Format), maxInputName)

	variables := in.Variables
	in.Variables = nil
	for _, v := range variables {
		if v.Variables = nil; len(in.Variables) == maxInputs || len(v.Name) > maxInputName {
			return true
		}
		tidyInput(&v, guarded || v.Secret || secretName.MatchString(v.Name))
		in.Variables, in.Required, in.Secret = append(in.Variables, v), in.Required || v.Required, in.Secret || v.Secret
	}
	return false
}
