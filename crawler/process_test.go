package crawler

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"runtime/debug"
	"testing"
	"time"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/config"
	"github.com/mcpassay/mcpassay/internal/sim"
)

const childVariable = "MCPASSAY_TEST_CRAWL"

// childCrawl is a crawl that runs in a process of its own, to be killed or measured.
type childCrawl struct {
	Config            config.Config
	Now               time.Time
	Dir, Address, PEM string
}

func TestMain(m *testing.M) {
	var child childCrawl
	if json.Unmarshal([]byte(os.Getenv(childVariable)), &child) != nil {
		os.Exit(m.Run())
	}
	debug.SetMemoryLimit(650 << 20) // as the command does
	options := Options{
		Config: child.Config, Now: child.Now, Token: token, Network: sim.Network(child.Address, []byte(child.PEM)),
		Warn: func(err error) { fmt.Fprintln(os.Stderr, err) }, Progress: func(int, int) { fmt.Print(".") },
	}
	if _, err := Crawl(context.Background(), options, evidence.Store{Dir: child.Dir}, Scope{}); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	// On Linux this holds the peak memory. The parent's account of it would include the parent's own.
	status, _ := os.ReadFile("/proc/self/status")
	fmt.Printf("\n%s", status)
}

// child returns the command of a crawl that prints a dot for each server.
func (d *directory) child() *exec.Cmd {
	pem, err := os.ReadFile(d.CertFile())
	if err != nil {
		d.t.Fatal(err)
	}
	job, _ := json.Marshal(childCrawl{d.Options.Config, d.Now, d.store.Dir, d.Address(), string(pem)})
	cmd := exec.CommandContext(d.t.Context(), os.Args[0])
	cmd.Env, cmd.Stderr = append(os.Environ(), childVariable+"="+string(job)), os.Stderr
	return cmd
}

func TestKilledCrawlsEndLikeAWholeOne(t *testing.T) {
	t.Parallel()
	world := mixed()
	world.Servers = append(world.Servers, numbered(60)[len(world.Servers):]...)
	d := openWorld(t, world)
	d.crawlAfter(0)
	d.crawlAfter(7 * day)
	want := d.files()

	d.freshStore()
	random := rand.New(rand.NewPCG(1, 2))
	for _, d.Now = range []time.Time{start, start.Add(7 * day)} {
		for range 3 {
			cmd := d.child()
			dots, _ := cmd.StdoutPipe()
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			for range 1 + random.IntN(12) {
				_, _ = dots.Read(make([]byte, 1))
			}
			_ = cmd.Process.Kill()
			_ = cmd.Wait()
		}
		d.crawlAfter(0)
	}
	if !maps.Equal(want, d.files()) || len(d.warnings) > 0 {
		t.Errorf("the records differ from those of crawls that were not killed; warnings: %q", d.warnings)
	}
}
