//go:build e2e

package clients

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mcpassay/mcpassay/internal/sharedtest"
	"github.com/mcpassay/mcpassay/internal/subject/launch"
)

// inNode returns what the site's tracer makes of each text.
func inNode(t *testing.T, texts []string) (results [][]named) {
	t.Helper()
	dir := t.TempDir()
	input, err := json.Marshal(texts)
	registries, errRegistries := json.Marshal(launch.Registries())
	if err := errors.Join(err, errRegistries, os.CopyFS(dir, os.DirFS("../../../site/assets"))); err != nil {
		t.Fatal(err)
	}
	write(t, filepath.Join(dir, "package.json"), `{"type": "module"}`)
	write(t, filepath.Join(dir, "trace-registries.js"), "export default "+string(registries))
	cmd := exec.CommandContext(t.Context(), "node", write(t, filepath.Join(dir, "main.js"), `import { readFileSync } from "node:fs";
		import { trace } from "./trace.js";
		console.log(JSON.stringify(JSON.parse(readFileSync(0, "utf8")).map((text) => trace(text))));`))
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), t.Output()
	output, err := cmd.Output()
	decoder := json.NewDecoder(bytes.NewReader(output))
	decoder.DisallowUnknownFields()
	if err := errors.Join(err, decoder.Decode(&results)); err != nil || len(results) != len(texts) {
		t.Fatal(err)
	}
	return results
}

func TestTheBrowserTracesTheCases(t *testing.T) {
	cases := pastedCases(t)
	var texts []string
	for _, c := range cases {
		texts = append(texts, c.Text)
	}
	for i, got := range inNode(t, texts) {
		if !slices.Equal(got, cases[i].Want) {
			t.Errorf("%q\n got %v\nwant %v", texts[i], got, cases[i].Want)
		}
	}
}

// compare leaves out the texts that Go refuses, where the browser is more forgiving.
func compare(t *testing.T, texts []string) {
	t.Helper()
	set := func(all []named) string {
		var lines []string
		for _, n := range all {
			lines = append(lines, fmt.Sprint(n))
		}
		slices.Sort(lines)
		return strings.Join(slices.Compact(lines), " ")
	}
	slices.Sort(texts)
	texts = slices.Compact(texts)
	compared, traced := 0, 0
	for i, got := range inNode(t, texts) {
		ids, faults := identities(texts[i])
		if len(faults) > 0 {
			continue
		}
		compared, traced = compared+1, traced+min(1, len(got))
		if want := set(subjects(ids)); set(got) != want {
			t.Errorf("%.600q\nbrowser %s\n     Go %s", texts[i], set(got), want)
		}
	}
	if t.Logf("%d of %d texts compared, %d of them traced", compared, len(texts), traced); traced == 0 {
		t.Error("nothing was traced")
	}
}

func TestTheBrowserAgreesOnRealTexts(t *testing.T) {
	var texts []string
	for _, s := range samples(t) {
		texts = append(texts, s.text)
	}
	links := regexp.MustCompile(`https?://[^\s)"<>]+`)
	for _, row := range sharedtest.Lines[struct{ Readme string }](t, "corpus/readmes.jsonl") {
		texts = append(append(texts, fenced.FindAllString(row.Readme, -1)...), links.FindAllString(row.Readme, -1)...)
	}
	dir := sharedtest.Path(t, "corpus/configs")
	configs, _ := os.ReadDir(dir)
	for _, config := range configs {
		texts = append(texts, string(sharedtest.Read(t, "corpus/configs/"+config.Name())))
	}
	compare(t, texts)
}

func TestTheBrowserAgreesOnSplicedCommands(t *testing.T) {
	var lines [][]string
	for _, c := range pastedCases(t) {
		if !c.Config {
			lines = append(lines, strings.Split(c.Text, " "))
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	texts := make([]string, 5000)
	for i := range texts {
		a, b := lines[random.IntN(len(lines))], lines[random.IntN(len(lines))]
		texts[i] = strings.Join(slices.Concat(a[:random.IntN(len(a)+1)], b[random.IntN(len(b)):]), " ")
	}
	compare(t, texts)
}
