package clients

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/mcpassay/mcpassay/internal/sharedtest"
)

var update = flag.Bool("update", false, "rewrite docs/clients.md's table and the browser's copy of the keys")

func TestTheBrowserHasTheSameKeys(t *testing.T) {
	sharedtest.Module(t, "../../../site/assets/trace-clients.js", "audit/internal/clients", *update, map[string]any{
		"commandKeys": commandKeys, "envKeys": envKeys, "fence": fence, "jsonStart": jsonStart, "mentionsMCP": mentionsMCP,
		"mixedTables": mixedTables, "otherPrograms": otherPrograms, "serversKey": serversKey, "startKeys": startKeys,
		"tables": tables, "tomlLine": tomlLine, "transport": transport, "urlKeys": urlKeys, "yamlLine": yamlLine,
	})
}

func TestTheManualHasTheTable(t *testing.T) {
	const path, head = "../../../docs/clients.md", "| Client | In a project | For the user | Key |\n|---|---|---|---|\n"
	data, err := os.ReadFile(path)
	before, rest, found := strings.Cut(string(data), head)
	if err != nil || !found {
		t.Fatal("no table", err)
	}
	code := func(list string) string {
		return strings.ReplaceAll("`"+strings.ReplaceAll(list, ", ", "`, `")+"`", "``", "")
	}
	var rows strings.Builder
	for _, c := range known {
		fmt.Fprintf(&rows, "| %s | %s | %s | %s |\n", c.name, code(c.project), code(c.user), code(c.keys+c.among))
	}
	_, after, _ := strings.Cut(rest, "\n\n")
	sharedtest.Generated(t, path, *update, []byte(before+head+rows.String()+"\n"+after))
	for _, name := range dependencies {
		if !strings.Contains(after, "`"+name+"`") {
			t.Errorf("it does not say that %s is left out", name)
		}
	}
}
