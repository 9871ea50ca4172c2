package outdir

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// draft begins a site of one file. Left uncommitted, it is what a killed build leaves.
func draft(t *testing.T, target, file string) *Draft {
	t.Helper()
	d, err := Begin(target, "/")
	must(t, err)
	must(t, d.Write(file, []byte(file)))
	return d
}

func holds(t *testing.T, dir string, want ...string) {
	t.Helper()
	if got, _ := names(dir); !slices.Equal(got, want) {
		t.Errorf("%s holds %v, want %v", filepath.Base(dir), got, want)
	}
}

func TestRebuildDropsOurFilesAndKeepsOthers(t *testing.T) {
	parent := t.TempDir()
	target := filepath.Join(parent, "public")
	must(t, draft(t, target, "old/page").Commit())
	must(t, os.Mkdir(filepath.Join(target, ".git"), 0o755))
	must(t, draft(t, target, "new/page").Commit())
	holds(t, target, ".git", Marker, "new")
	holds(t, parent, "public")
}

func TestForeignTargetsAreRefused(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, "thesis.txt")
	must(t, os.WriteFile(file, nil, 0o644))
	t.Chdir(t.TempDir())
	for _, target := range []string{dir, file, "."} {
		if _, err := Begin(target, "/"); !errors.Is(err, ErrForeign) {
			t.Errorf("%s gave %v", target, err)
		}
	}
	holds(t, dir, "thesis.txt")
}

func TestFolderFilledDuringTheBuildIsRefused(t *testing.T) {
	target := t.TempDir()
	d := draft(t, target, "page")
	defer d.Discard()
	must(t, os.WriteFile(filepath.Join(target, "thesis.txt"), nil, 0o644))
	if err := d.Commit(); !errors.Is(err, ErrForeign) {
		t.Errorf("got %v", err)
	}
	holds(t, target, "thesis.txt")
}

func TestKilledOrOvertakenBuildChangesNothing(t *testing.T) {
	parent := t.TempDir()
	target := filepath.Join(parent, "public")
	must(t, draft(t, target, "first").Commit())
	overtaken := draft(t, target, "second")
	holds(t, target, Marker, "first")
	must(t, draft(t, target, "third").Commit())
	holds(t, parent, "public")
	must(t, overtaken.Write("more", nil))
	if overtaken.Commit() == nil {
		t.Error("half a site was committed")
	}
	holds(t, target, Marker, "third")
}

func TestKillBetweenTwoStepsIsRepaired(t *testing.T) {
	target := filepath.Join(t.TempDir(), "public")
	must(t, draft(t, target, "first").Commit())
	must(t, os.WriteFile(filepath.Join(target, "CNAME"), nil, 0o644))
	must(t, os.Rename(target, sibling(target)))
	d := draft(t, target, "second")
	holds(t, target, Marker, "CNAME", "first")

	must(t, d.mark([]string{Marker, "second"}))
	old, err := d.replaceInTwoSteps()
	must(t, errors.Join(err, retire(old, target)))
	holds(t, target, Marker, "CNAME", "second")
}

func TestLinkedTargetStaysLinked(t *testing.T) {
	folder, link := t.TempDir(), filepath.Join(t.TempDir(), "public")
	if err := os.Symlink(folder, link); err != nil {
		t.Skip(err)
	}
	must(t, draft(t, link, "page").Commit())
	holds(t, folder, Marker, "page")
}

func TestWriteRefusesEscapesAndCollisions(t *testing.T) {
	d := draft(t, filepath.Join(t.TempDir(), "public"), "page")
	for _, name := range []string{"../up", "/root", "page"} {
		if d.Write(name, nil) == nil {
			t.Errorf("%s was written", name)
		}
	}
}
