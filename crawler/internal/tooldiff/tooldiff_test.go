package tooldiff

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/mcpassay/mcpassay/evidence"
)

func TestRewording(t *testing.T) {
	described := func(text string) evidence.Tool { return evidence.Tool{Description: text} }
	schema := func(text string) evidence.Tool { return evidence.Tool{InputSchema: json.RawMessage(text)} }
	for _, c := range []struct {
		before, after evidence.Tool
		want          string
	}{
		{described("Finds\n notes."), described("Finds notes."), ""},
		{schema(`{"a": "\u003c", "b": 1}`), schema(`{"b":1,"a":"<"}`), ""},
		{described("Searches 980 notes."), described("Searches 1,024 notes."), "true [{= Searches} {- 980} {+ 1,024} {= notes.}]"},
		{described("a b c d e f g h i j k l m"), described("a b c d e f X h i j k l m"), "false [{= … c d e f} {- g} {+ X} {= h i j k …}]"},
		{described("メモを探す"), described("メモを消す"), "false [{= メモを} {- 探} {+ 消} {= す}]"},
		{schema(`{"d":"The id."}`), schema(`{"d":"The key."}`), `false [{= … ":"The} {- id.} {+ key.} {= "}}]`},
		{evidence.Tool{Annotations: &evidence.Annotations{DestructiveHint: new(true)}}, evidence.Tool{Annotations: &evidence.Annotations{DestructiveHint: new(false)}},
			`false [{= {"destructiveHint"} {- :true} {+ :false} {= }}]`},
	} {
		got := ""
		if changes := Compare([]evidence.Tool{c.before}, []evidence.Tool{c.after}); changes != nil {
			got = fmt.Sprint(changes.Reworded[0].Minor, changes.Reworded[0].Diff)
		}
		if got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func TestChangesAreCappedWithTheRealOneFirst(t *testing.T) {
	var before, after []evidence.Tool
	for i := range 100 {
		before = append(before, evidence.Tool{Name: fmt.Sprint("a", i), Description: "Has 1 row."}, evidence.Tool{Name: fmt.Sprint("old", i)})
		after = append(after, evidence.Tool{Name: fmt.Sprint("a", i), Description: "Has 2 row."}, evidence.Tool{Name: fmt.Sprint("new", i)})
	}
	before, after = append(before, evidence.Tool{Name: "z"}), append(after, evidence.Tool{Name: "z", Description: strings.Repeat("more ", 5000)})
	c := Compare(before, after)
	data, _ := json.Marshal(c)
	if c.Reworded[0].Name != "z" || !c.Reworded[1].Minor || len(c.Added)+len(c.Removed)+len(c.Reworded)+c.More != 301 || len(data) > 2500 {
		t.Errorf("%d bytes: %s", len(data), data)
	}
}
