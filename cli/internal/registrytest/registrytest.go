//go:build e2e && unix

// Package registrytest runs the official MCP registry's own server on loopback, for tests.
package registrytest

import (
	"encoding/json"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// Registry is a running server.
type Registry struct {
	// Address is its host and port, where it speaks plain HTTP.
	Address string

	t  testing.TB
	db *cluster
}

// Start serves those of the server.json objects that the registry accepts, until the test ends.
func Start(t testing.TB, servers []json.RawMessage) *Registry {
	_, here, _, _ := runtime.Caller(0)
	build := exec.Command("go", "tool", "-modfile=tools/registry/go.mod", "-n", "registry")
	build.Dir = filepath.Join(filepath.Dir(here), "..", "..", "..")
	cmd := exec.Command(output(t, build))

	cmd.Dir = t.TempDir()
	seed, err := json.Marshal(servers)
	must(t, err)
	must(t, os.WriteFile(filepath.Join(cmd.Dir, "seed.json"), seed, 0o600))
	r := &Registry{t: t, db: startCluster(t)}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	r.Address = free.Addr().String()
	must(t, free.Close())

	// This is its whole environment. With either check on, it would contact the hosts that listings name.
	cmd.Env = []string{
		"MCP_REGISTRY_ENABLE_REGISTRY_VALIDATION=false", "MCP_REGISTRY_MALWARE_CHECK_MODE=off",
		"MCP_REGISTRY_SERVER_ADDRESS=" + r.Address, "MCP_REGISTRY_DATABASE_URL=" + r.db.url(),
		"MCP_REGISTRY_JWT_PRIVATE_KEY=" + strings.Repeat("0", 64), "MCP_REGISTRY_SEED_FROM=seed.json",
	}
	// It listens once the seed is in.
	serve(t, cmd, func() bool {
		conn, err := net.Dial("tcp", r.Address)
		return err == nil && conn.Close() == nil
	})
	return r
}

// SQL runs a statement in the registry's database, and returns the words of its answer.
func (r *Registry) SQL(statement string) []string {
	r.t.Helper()
	return strings.Fields(output(r.t, r.db.command("psql", "--no-psqlrc", "--quiet", "--tuples-only", "--no-align", "--dbname="+r.db.url(), "--command="+statement)))
}
