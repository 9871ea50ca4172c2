package main

import (
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/sim"
)

// wellKnown gives the simulated services what doctor asks for, and adds a link page and listings.jsonl
// to the sources.
func wellKnown(ts *testscript.TestScript, _ bool, _ []string) {
	services := ts.Value(simulationKey{}).(*simulation)
	page := "https://" + services.Address() + "/links.md"
	services.Update(func(w *sim.World) {
		w.Files = map[string]string{page: "https://github.com/acme_example/notes"}
		w.Repos = []*sim.Repo{{Path: "octocat/Hello-World"}, {Path: "ossf/scorecard", Scorecard: 9, Committed: time.Now()}}
		for _, e := range ecosystem.All() {
			name, version := e.WellKnown.Name, e.WellKnown.Version
			w.Packages = append(w.Packages, &sim.Package{Registry: e.Kind, Name: name, Releases: []*sim.Release{{Version: version}}})
			w.Advisories = append(w.Advisories, &sim.Advisory{ID: "GHSA-" + e.Kind, Label: "LOW", Package: name, Versions: []string{version}})
		}
	})
	sources := "[listings]\nfiles = [\"listings.jsonl\"]\npages = [\"" + page + "?key=planted-secret\"]\n"
	ts.Check(os.WriteFile(ts.MkAbs("mcpassay.toml"), []byte(strings.Replace(services.ConfigTOML(), "[listings]\n", sources, 1)), 0o600))
}

// quota sets how many more requests the simulated GitHub answers: "quota 0".
func quota(ts *testscript.TestScript, _ bool, args []string) {
	requests, err := strconv.Atoi(args[0])
	ts.Check(err)
	ts.Value(simulationKey{}).(*simulation).SetQuota(requests)
}
