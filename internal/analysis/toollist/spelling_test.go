package toollist

import (
	"os"
	"path/filepath"
	"reflect"
	"testing"
)

func TestAFilesKeysMatchInAnyLetterCase(t *testing.T) {
	const list = `[{"name":"a","description":"shown","inputSchema":{"Title":"x"},"annotations":{"destructiveHint":true}}]`
	const typed = `[{"Name":"a","DESCRIPTION":"shown","inputschema":{"Title":"x"},"Annotations":{"DestructiveHint":true}}]`
	want, err := Parse([]byte(list))
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"beside the tools":        `{"Instructions":"Hello","Tools":` + typed + `}`,
		"in a reply":              ` {"Result":{"INSTRUCTIONS":"Hello","TOOLS":` + typed + `}}`,
		"with a comment":          "// saved by hand\n" + `{"Instructions":"Hello","Tools":` + typed + `}`,
		"the right spelling wins": `{"instructions":"Hello","Instructions":"decoy","tools":` + list + `,"Tools":[]}`,
	} {
		path := filepath.Join(t.TempDir(), "tools.json")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		tools, instructions, err := ReadWithInstructions(path, 1<<20)
		if err != nil || instructions != "Hello" || !reflect.DeepEqual(tools, want) {
			t.Errorf("%s: got %+v, %q, %v", name, tools, instructions, err)
		}
	}
}
