// Package audit holds MCP client configs against a site's evidence, and makes allowlists from it.
// It never starts or contacts a server, and nothing that it returns holds a config's secrets.
package audit

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/mcpassay/mcpassay/audit/internal/clients"
	"github.com/mcpassay/mcpassay/audit/internal/directory"
	"github.com/mcpassay/mcpassay/audit/internal/policy"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/subject/launch"
)

// ErrUnavailable is wrapped by the error for a site whose evidence could not be downloaded.
var ErrUnavailable = directory.ErrUnavailable

// Options say what servers are judged by.
type Options struct {
	// Evidence is a site's URL, its folder, or its subjects or index file.
	Evidence string
	// Policy is the path of a policy file, or empty for the defaults.
	Policy string
	Now    time.Time
	// Warn, if set, is told what the result alone would not show.
	Warn func(error)
}

// Report is the result of an audit.
type Report struct {
	// Configs are the files that were read.
	Configs []string `json:"configs"`
	Servers []Server `json:"servers"`
	// Errors name the configs and entries that could not be read.
	Errors []string `json:"errors"`
}

// Server is one configured server.
type Server struct {
	Config string `json:"config"`
	Line   int    `json:"line"`
	// Project is the folder that the config limits the server to, if any.
	Project string `json:"project,omitempty"`
	// Name is the name typed in the config.
	Name string `json:"name"`
	// Kind is npm, pypi, oci, git, remote or local.
	Kind       string `json:"kind"`
	Identifier string `json:"identifier"`
	// Version is as written, so it may be empty, a tag or a range.
	Version string `json:"version"`
	// Verdict is the subject's, for the version that runs. It is "unknown" when that was not checked.
	Verdict evidence.Verdict `json:"verdict"`
	Listing string           `json:"listing,omitempty"`
	Score   *int             `json:"score,omitempty"`
	// Publisher is that of the listing which owns the subject, or the one that a package's provenance shows.
	Publisher evidence.Publisher `json:"publisher"`
	Flags     []Flag             `json:"flags"`
}

// Flag is one finding about a server.
type Flag struct {
	Code    string `json:"code"`
	Message string `json:"message"`
	// Fails is set when the policy refuses the server for this.
	Fails bool `json:"fails"`
	// Waiver is the reason and last day of the waiver without which it would.
	Waiver string `json:"waiver,omitempty"`
}

// Fails reports whether the policy refuses the server.
func (s Server) Fails() bool {
	return slices.ContainsFunc(s.Flags, func(f Flag) bool { return f.Fails })
}

// Run audits config files and project folders; with none, the configs of the working directory and
// of the user. A config that cannot be read is one of the report's errors, and stops no other.
func Run(ctx context.Context, o Options, paths []string) (Report, error) {
	j, err := newJudge(ctx, o, policy.ForAudit())
	if err != nil {
		return Report{}, err
	}
	report := Report{Configs: []string{}, Servers: []Server{}, Errors: []string{}}
	for _, path := range report.find(paths) {
		entries, faults := clients.Read(path)
		// Clients leave empty files behind. One that the user names was expected to hold something.
		if len(faults) == 1 && errors.Is(faults[0], clients.ErrEmpty) && !slices.Contains(paths, path) {
			faults = nil
		}
		if len(entries) > 0 || len(faults) == 0 {
			report.Configs = append(report.Configs, path)
		}
		for _, fault := range faults {
			report.Errors = append(report.Errors, fault.Error())
		}
		for _, entry := range entries {
			server := j.judge(identify(entry), entry.Name)
			server.Config, server.Line, server.Project = path, entry.Line, entry.Project
			report.Servers = append(report.Servers, server)
		}
	}
	return report, nil
}

func identify(entry clients.Server) launch.Identity {
	if entry.URL != "" {
		return launch.URL(entry.URL)
	}
	return launch.Command(entry.Command, entry.Env)
}

func (r *Report) find(paths []string) []string {
	var files []string
	if len(paths) == 0 {
		files = clients.Installed()
	}
	for _, path := range paths {
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			files = append(files, path)
		} else if found := clients.InProject(path); len(found) > 0 {
			files = append(files, found...)
		} else {
			r.Errors = append(r.Errors, fmt.Sprintf("%s: the folder holds no client's project configuration; name the files", path))
		}
	}
	return clients.Distinct(files)
}
