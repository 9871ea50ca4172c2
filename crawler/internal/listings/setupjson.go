package listings

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/crawler/internal/manifest"
	"github.com/mcpassay/mcpassay/evidence"
)

// lenient keeps what fits of a value, so that a slip in something unscored refuses no listing.
type lenient[T any] struct{ value T }

func (l *lenient[T]) UnmarshalJSON(data []byte) error {
	_ = json.Unmarshal(data, &l.value)
	return nil
}

// scalar is a string, or a number or a boolean as it is written.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	if !strings.ContainsRune(`"{[n`, rune(data[0])) {
		*s = scalar(data)
	}
	_ = json.Unmarshal(data, (*string)(s))
	return nil
}

func (s scalar) isTrue() bool { return strings.EqualFold(string(s), "true") }

// variableJSON is an input of server.json. The Old fields are the first schema's.
type variableJSON struct {
	Description, Format  manifest.Text
	Value, Default       scalar
	Choices              []scalar
	IsRequired, IsSecret scalar
	OldRequired          scalar `json:"is_required"`
	OldSecret            scalar `json:"is_secret"`
}

type inputJSON struct {
	variableJSON
	Type, Name, ValueHint manifest.Text
	IsRepeated            scalar
	OldHint               manifest.Text `json:"value_hint"`
	OldRepeated           scalar        `json:"is_repeated"`
	Variables             map[string]variableJSON
}

type inputsJSON = lenient[[]inputJSON]

type packageSetupJSON struct {
	RuntimeHint manifest.Text
	Transport   lenient[struct {
		Type    manifest.Text
		Headers []inputJSON
	}]
	EnvironmentVariables, RuntimeArguments, PackageArguments inputsJSON

	OldRuntime          manifest.Text `json:"runtime_hint"`
	OldEnvironment      inputsJSON    `json:"environment_variables"`
	OldRuntimeArguments inputsJSON    `json:"runtime_arguments"`
	OldArguments        inputsJSON    `json:"package_arguments"`
}

type remoteJSON struct {
	Type, URL string
	Headers   inputsJSON
	Variables lenient[map[string]variableJSON]
}

func (p *packageSetupJSON) setup() evidence.Setup {
	return evidence.Setup{
		Transport: string(p.Transport.value.Type), Runtime: string(cmp.Or(p.RuntimeHint, p.OldRuntime)),
		Environment:      inputs(slices.Concat(p.EnvironmentVariables.value, p.OldEnvironment.value), false),
		Headers:          inputs(p.Transport.value.Headers, false),
		RuntimeArguments: inputs(slices.Concat(p.RuntimeArguments.value, p.OldRuntimeArguments.value), true),
		Arguments:        inputs(slices.Concat(p.PackageArguments.value, p.OldArguments.value), true),
	}
}

func (r *remoteJSON) setup() evidence.Setup {
	return evidence.Setup{Headers: inputs(r.Headers.value, false), Variables: variables(r.Variables.value)}
}

func (v *variableJSON) input(name string) evidence.Input {
	in := evidence.Input{
		Name: name, Description: string(v.Description), Format: string(v.Format), Value: string(v.Value), Default: string(v.Default),
		Required: v.IsRequired.isTrue() || v.OldRequired.isTrue(), Secret: v.IsSecret.isTrue() || v.OldSecret.isTrue(),
	}
	for _, choice := range v.Choices {
		in.Choices = append(in.Choices, string(choice))
	}
	return in
}

// inputs and variables take one more than is kept, by which the list is known to be cut.
func inputs(given []inputJSON, arguments bool) []evidence.Input {
	var all []evidence.Input
	for _, g := range given[:min(len(given), maxInputs+1)] {
		in := g.input(string(g.Name))
		in.Repeated, in.Variables = g.IsRepeated.isTrue() || g.OldRepeated.isTrue(), variables(g.Variables)
		if arguments && (g.Type == "positional" || g.Name == "") {
			in.Name = string(cmp.Or(g.ValueHint, g.OldHint, g.Name))
			in.Positional = in.Name+in.Value+in.Default+in.Description != ""
		}
		all = append(all, in)
	}
	return all
}

func variables(given map[string]variableJSON) []evidence.Input {
	var all []evidence.Input
	for _, name := range slices.Sorted(maps.Keys(given))[:min(len(given), maxInputs+1)] {
		v := given[name]
		all = append(all, v.input(name))
	}
	return all
}
