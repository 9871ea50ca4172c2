//go:build e2e && linux

package e2e

import (
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"syscall"
	"testing"
	"time"
)

// noRoom is how the system and git word the cause.
var noRoom = regexp.MustCompile(`(?i)no space left on device|out of diskspace`)

// disk is a directory, own/, on a small file system. All else has room.
type disk struct{ *operator }

func newDisk(t *testing.T) disk {
	d := disk{newOperator(t, time.Now())}
	d.must(os.Mkdir(d.path("own"), 0o755))
	if err := syscall.Mount("tmpfs", d.path("own"), "tmpfs", 0, "size=16m"); err != nil {
		t.Skipf("a full disk needs the right to mount a tmpfs: %v", err)
	}
	t.Cleanup(func() { d.must(syscall.Unmount(d.path("own"), syscall.MNT_DETACH)) })
	d.initialise(current(t), "own")
	return d
}

// leave fills the disk but for that many blocks.
func (d disk) leave(blocks int64) {
	var stat syscall.Statfs_t
	d.must(errors.Join(os.RemoveAll(d.path("own/ballast")), syscall.Statfs(d.path("own"), &stat)))
	d.must(os.WriteFile(d.path("own/ballast"), make([]byte, max(0, int64(stat.Bavail)-blocks)*stat.Bsize), 0o600))
}

// files returns the content of everything in a folder, which may be missing.
func (d disk) files(dir string) map[string]string {
	found := map[string]string{}
	err := fs.WalkDir(os.DirFS(d.path(dir)), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			found[name] = d.read(filepath.Join(dir, name))
		}
		return err
	})
	if !errors.Is(err, fs.ErrNotExist) {
		d.must(err)
	}
	return found
}

// squeeze runs a command with more room each time, until it finishes. It returns what dir held after each failure.
func (d disk) squeeze(dir string, args ...string) (states []map[string]string) {
	d.Helper()
	defer func() { d.must(os.Remove(d.path("own/ballast"))) }()
	for blocks := int64(0); ; blocks += 1 + blocks/3 {
		d.leave(blocks)
		out, err := d.try(d.path("own"), current(d.T), args...)
		if err == nil && blocks > 0 {
			return states
		}
		exit, _ := errors.AsType[*exec.ExitError](err)
		if exit == nil || exit.ExitCode() != 3 || !noRoom.MatchString(out) || blocks > 4096 {
			d.Fatalf("%q with %d blocks free: %v\n%s", args, blocks, err, out)
		}
		states = append(states, d.files(dir))
	}
}

// oldOrNew requires that each state held every file of before, and that each of its files was as before or as after.
func (d disk) oldOrNew(what string, before, after map[string]string, states []map[string]string) {
	d.Helper()
	for i, state := range states {
		for name := range before {
			if state[name] == "" {
				d.Errorf("%s, failure %d: %s is lost", what, i+1, name)
			}
		}
		for name, text := range state {
			if text == "" || text != before[name] && text != after[name] {
				d.Errorf("%s, failure %d: %s is neither the old file nor the new", what, i+1, name)
			}
		}
	}
}

func week(n int) string { return "--now=" + time.Now().AddDate(0, 0, 7*n).Format(time.RFC3339) }

func TestAFullDiskLosesNoRecordAndNoSite(t *testing.T) {
	d := newDisk(t)
	d.run(d.path("own"), current(t), "run")
	records, site, now := d.files("own/data/servers"), d.files("own/public"), week(1)

	states := d.squeeze("own/data/servers", "crawl", now)
	d.oldOrNew("crawl", records, d.files("own/data/servers"), states)
	d.contains(d.run(d.path("own"), current(t), "verify"), "Records: 12, results: 24, mismatched: 0")

	for i, state := range d.squeeze("own/public", "build", now) {
		if !maps.Equal(state, site) {
			t.Errorf("build, failure %d: the earlier site is not whole", i+1)
		}
	}
	d.run(d.path("own"), current(t), "build", now, "--out", d.path("roomy"))
	if !maps.Equal(d.files("own/public"), d.files("roomy")) {
		t.Error("the site differs from one that was built with room")
	}
	if left, _ := filepath.Glob(d.path("own/.public*")); len(left) > 0 {
		t.Errorf("%q take up room", left)
	}
}

func TestAFullDiskLosesNothingOnTheBranch(t *testing.T) {
	d := newDisk(t)
	d.run(d.home, "git", "init", "--quiet", "--bare", "remote.git")
	d.initialise(current(t), "roomy")
	for _, folder := range []string{"own", "roomy"} {
		d.run(d.path(folder), "git", "init", "--quiet")
		d.run(d.path(folder), "git", "remote", "add", "origin", d.path("remote.git"))
	}
	roomy := func(args ...string) { d.run(d.path("roomy"), current(t), args...) }
	roomy("run")
	roomy("records", "push")
	before := d.files("roomy/data/servers")
	roomy("crawl", week(1))
	roomy("records", "export", d.path("shard"))
	after := d.files("roomy/data/servers")

	states := d.squeeze("own/data/servers", "records", "pull")
	pulled := d.files("own/data/servers")
	if d.oldOrNew("pull", nil, pulled, states); !sameJSON(pulled, before) {
		t.Error("the pull did not give the branch's records")
	}
	d.oldOrNew("merge", pulled, after, d.squeeze("own/data/servers", "records", "merge", d.path("shard")))
	d.oldOrNew("export", nil, after, d.squeeze("own/export/servers", "records", "export", "export"))
	states = d.squeeze("own/data/servers", "records", "push", "--published", d.path("roomy/public"))
	d.oldOrNew("push", after, d.files("own/data/servers"), states)

	roomy("records", "pull", "--data", "next")
	for _, dir := range []string{"own/data/servers", "own/export/servers", "roomy/next/servers"} {
		if got := d.files(dir); !sameJSON(got, after) {
			t.Errorf("%s does not hold the new records", dir)
		}
	}
}

// sameJSON passes over the escapes that a push adds.
func sameJSON(a, b map[string]string) bool {
	return maps.EqualFunc(a, b, func(a, b string) bool {
		var x, y any
		return errors.Join(json.Unmarshal([]byte(a), &x), json.Unmarshal([]byte(b), &y)) == nil && reflect.DeepEqual(x, y)
	})
}
