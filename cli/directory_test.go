package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/config"
	"github.com/mcpassay/mcpassay/internal/sim"
	"github.com/mcpassay/mcpassay/internal/web"
)

// directory runs commands in this process, with a dialer that leads every address to simulated services.
type directory struct {
	*testing.T
	config  config.Config
	network web.Options
	store   evidence.Store
	out     string
}

func newDirectory(t *testing.T, world *sim.World) *directory {
	services, err := sim.Start(world)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(services.Close)
	t.Setenv("GITHUB_TOKEN", "fictional")
	return &directory{T: t, config: services.Config(), network: services.Network(), store: evidence.Store{Dir: t.TempDir()}, out: t.TempDir()}
}

// run returns all that a command printed.
func (d *directory) run(args ...string) (string, error) {
	d.Helper()
	dir := d.TempDir()
	configFile := filepath.Join(dir, "c.toml")
	if err := os.WriteFile(configFile, []byte(sim.TOML(d.config)), 0o600); err != nil {
		d.Fatal(err)
	}
	log, err := os.Create(filepath.Join(dir, "log"))
	if err != nil {
		d.Fatal(err)
	}
	defer func() { _ = log.Close() }()
	root := (&app{builtin: os.DirFS(".."), stdout: log, stderr: log, network: d.network}).root()
	root.SetArgs(append(args, "--config", configFile, "--data", d.store.Dir, "--now", corpusTime.Format(time.RFC3339)))
	err = root.ExecuteContext(d.Context())
	printed, _ := os.ReadFile(log.Name())
	return string(printed), err
}

func (d *directory) must(args ...string) string {
	d.Helper()
	printed, err := d.run(args...)
	if err != nil {
		d.Fatalf("%q: %v\n%s", args, err, printed)
	}
	return printed
}

// wantRecordsAndPages requires a result and a page for each name, and no other record.
func (d *directory) wantRecordsAndPages(names []string) map[string]*evidence.Record {
	d.Helper()
	if slugs, _ := d.store.Slugs(); len(slugs) != len(names) {
		d.Fatalf("%d records for %d names", len(slugs), len(names))
	}
	records := map[string]*evidence.Record{}
	for _, name := range names {
		record, err := d.store.Read(evidence.Slug(name))
		if err != nil || record.Latest() == nil {
			d.Fatalf("%s has no result: %+v, %v", name, record, err)
		}
		if page, _ := os.ReadFile(filepath.Join(d.out, "servers", record.Slug, "index.html")); !strings.Contains(string(page), name) {
			d.Errorf("%s has no page of its own", name)
		}
		records[name] = record
	}
	return records
}
