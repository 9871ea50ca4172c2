package view

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/evidence"
)

const (
	maxInputs    = 10
	maxInputText = 120
	maxSignIns   = 2
)

// Asks is the section on what a server asks of its user.
type Asks struct {
	Inputs  []Input
	More    string
	SignIns []SignIn
}

// Input is a variable, a header or an argument.
type Input struct {
	Name, Description string
	// Labels give its kind, and whether it is required or secret.
	Labels []string
}

// SignIn is what an endpoint's OAuth metadata says.
type SignIn struct {
	Text  string
	Facts []Fact
}

func (s *Site) asks(r *evidence.Record) *Asks {
	v := &Asks{}
	inputs := s.inputs(r.Listing.Setups)
	if v.Inputs = first(inputs, maxInputs); len(inputs) > maxInputs {
		v.More = s.text("more_in_record", "count", count(len(inputs)-maxInputs))
	}
	if r.Listing.SetupsCut {
		v.More = strings.TrimSpace(v.More + " " + s.text("asks_cut"))
	}
	for _, in := range r.SignIns {
		if len(v.SignIns) < maxSignIns && !in.SeenAt.IsZero() && slices.ContainsFunc(r.Listing.Remotes, func(remote evidence.Remote) bool { return remote.URL == in.Endpoint }) {
			v.SignIns = append(v.SignIns, s.signIn(in))
		}
	}
	if len(v.Inputs)+len(v.SignIns) == 0 {
		return nil
	}
	return v
}

// inputs returns each input once, though several packages ask for it: secrets first, then what is required.
func (s *Site) inputs(setups []evidence.Setup) []Input {
	type kinded struct {
		evidence.Input
		kind string
	}
	var all []kinded
	places := map[[2]string]int{}
	add := func(kind string, inputs []evidence.Input) {
		for _, in := range inputs {
			if in.Positional || kind == "argument" && !in.Secret {
				in.Name = strings.TrimSpace(in.Name + " " + in.Value)
			}
			if i, seen := places[[2]string{kind, in.Name}]; seen {
				all[i].Required, all[i].Secret = all[i].Required || in.Required, all[i].Secret || in.Secret
			} else if in.Name+in.Description != "" {
				places[[2]string{kind, in.Name}], all = len(all), append(all, kinded{in, kind})
			}
		}
	}
	for _, setup := range setups {
		add("environment", setup.Environment)
		add("header", setup.Headers)
		add("variable", setup.Variables)
		add("argument", slices.Concat(setup.RuntimeArguments, setup.Arguments))
	}
	rank := func(in kinded) int { return slices.Index([]bool{in.Secret, in.Required, true}, true) }
	slices.SortStableFunc(all, func(a, b kinded) int { return rank(a) - rank(b) })
	shown := make([]Input, len(all))
	for i, in := range all {
		shown[i] = Input{Name: line(cmp.Or(in.Name, "…"), maxToolName), Description: line(in.Description, maxInputText), Labels: []string{s.T["input_"+in.kind]}}
		if in.Required {
			shown[i].Labels = append(shown[i].Labels, s.text("input_required"))
		}
		if in.Secret {
			shown[i].Labels = append(shown[i].Labels, s.text("input_secret"))
		}
	}
	return shown
}

func (s *Site) signIn(in evidence.SignIn) SignIn {
	where := []string{"url", line(in.Endpoint, maxSummary), "date", s.date(in.SeenAt).Text}
	if in.Issuer == "" {
		return SignIn{Text: s.text("signin_none", where...)}
	}
	fact := func(label, text string) Fact { return Fact{Label: s.text(label), Values: []Link{{Text: text}}} }
	issuer := fact("signin_issuer", line(in.Issuer, maxSummary))
	scopes := fact("signin_scopes", cmp.Or(line(strings.Join(in.Scopes, " "), maxSentence), s.text("signin_scopes_none")))
	if in.MoreScopes > 0 {
		scopes.Note = s.text("signin_scopes_more", "count", count(in.MoreScopes))
	}
	if in.PKCE == "" {
		issuer.Note = s.text("signin_issuer_silent")
		return SignIn{s.text("signin_seen", where...), []Fact{issuer, scopes}}
	}
	registration := Fact{Label: s.text("signin_registration")}
	for _, way := range first(in.Registration, maxItems) {
		registration.Values = append(registration.Values, Link{Text: s.textOr("site.signin_registration_"+way, way)})
	}
	return SignIn{s.text("signin_seen", where...), present(issuer, scopes, fact("signin_pkce", s.textOr("site.signin_pkce_"+in.PKCE, in.PKCE)), registration)}
}
