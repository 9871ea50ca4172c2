package scaffold

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestOnlyAReleaseIsPinned(t *testing.T) {
	for version, want := range map[string]string{
		"v1.4.2": "v1.4.2", "dev": "latest", "4f9c2d1": "latest", "v1.4.2-3-g4f9c2d1": "latest", "v1.4.2+dirty": "latest",
		"v0.0.0-20270104000000-4f9c2d17be3a": "latest",
	} {
		dir := t.TempDir()
		if err := Write(os.DirFS("../../.."), dir, version); err != nil {
			t.Fatal(err)
		}
		workflow, err := os.ReadFile(filepath.Join(dir, ".github/workflows/directory.yml"))
		if err != nil || !strings.Contains(string(workflow), "MCPASSAY_VERSION: "+want+"\n") {
			t.Errorf("%s: the workflow does not install %s (%v)", version, want, err)
		}
	}
}
