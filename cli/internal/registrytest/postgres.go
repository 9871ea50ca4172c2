//go:build e2e && unix

package registrytest

import (
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
)

// cluster is a PostgreSQL of a test's own. It has no TCP port, only a socket in its folder.
type cluster struct {
	bin, dir string
	// owner is set under root, as whom PostgreSQL refuses to run.
	owner *syscall.Credential
}

func startCluster(t testing.TB) *cluster {
	// Debian keeps the server's programs off the PATH.
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	initdb, err := exec.LookPath(append(found, "initdb")[max(len(found)-1, 0)])
	if err == nil {
		initdb, err = filepath.EvalSymlinks(initdb)
	}
	if err != nil {
		t.Fatalf("this test needs PostgreSQL's server, such as Debian's package postgresql: %v", err)
	}
	c := &cluster{bin: filepath.Dir(initdb)}
	// The test's own folder is closed to another user, and too long a path for a socket.
	c.dir, err = os.MkdirTemp("/tmp", "mcpassay-pg-")
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(c.dir)) })
	if os.Geteuid() == 0 {
		nobody, err := user.Lookup("nobody")
		must(t, err)
		uid, _ := strconv.Atoi(nobody.Uid)
		gid, _ := strconv.Atoi(nobody.Gid)
		must(t, os.Chown(c.dir, uid, gid))
		c.owner = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	}
	output(t, c.command("initdb", "--pgdata=data", "--username=registry", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync"))
	serve(t, c.command("postgres", "-D", "data", "-k", c.dir, "-h", "", "-F"), func() bool {
		return c.command("pg_isready", "--dbname="+c.url()).Run() == nil
	})
	return c
}

func (c *cluster) url() string { return "postgres:///postgres?user=registry&host=" + c.dir }

func (c *cluster) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(c.bin, name), args...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = c.dir, []string{"LC_ALL=C"}, &syscall.SysProcAttr{Credential: c.owner}
	return cmd
}
