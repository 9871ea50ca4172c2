// Package audit holds MCP client configs against a site's evidence, and makes allowlists from it.
// It never starts a server, and nothing that it returns holds a config's secrets.
package audit

import (
	"context"
	"io"
	"slices"
	"time"

	"github.com/mcpassay/mcpassay/audit/internal/directory"
	"github.com/mcpassay/mcpassay/audit/internal/policy"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/subject"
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
	// Lock is the path of a lock file, or empty.
	Lock string
	// Cache is a folder in which a site's files are kept between runs, or empty.
	Cache string
	// Live, if set, checks what the site does not know, and Evidence may then be empty. A target holds no credential or query.
	Live func(ctx context.Context, target string) (*evidence.Record, error)
	// Stdin, if set, is read for the path "-".
	Stdin io.Reader
	// OnlyVerified also fails a server that is not Verified, or whose command runs anything that the verdict does not cover.
	OnlyVerified bool

	// unnamed saves the download of the tools' names.
	unnamed bool
}

// Report is the result of an audit.
type Report struct {
	// Configs are the files that were read.
	Configs []string `json:"configs"`
	Servers []Server `json:"servers"`
	// Errors name the configs and entries that could not be read.
	Errors []string `json:"errors"`
	// Unchecked names what could not be checked live, which says nothing about it.
	Unchecked []string `json:"unchecked,omitempty"`
}

// Server is one configured server.
type Server struct {
	Config string `json:"config"`
	// Line is 0 for a pasted command.
	Line int `json:"line"`
	// Project is the folder that the config limits the server to, if any.
	Project string `json:"project,omitempty"`
	// Name is the name typed in the config.
	Name string `json:"name"`
	// Kind is npm, pypi, nuget, cargo, oci, git, remote or local.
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
	// Release is the version that runs, when Version does not say so itself.
	Release string `json:"release,omitempty"`
	// Tools counts those that were seen. ToolNames are given for a pasted command.
	Tools     int      `json:"tools,omitempty"`
	ToolNames []string `json:"tool_names,omitempty"`
	// Page is the address of the listing's page.
	Page string `json:"page,omitempty"`
	// Live is set when the verdict is from a check made just now.
	Live bool `json:"live,omitempty"`
	// Approval is what [Approve] did: "added", "updated", "unchanged" or "refused", or "repeated" for an entry like an earlier one.
	Approval string `json:"approval,omitempty"`

	// id is behind a function so that printing a Server shows no address's secrets.
	id func() launch.Identity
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

// Advice says what to do about the flag.
func (f Flag) Advice() string { return policy.Describe(f.Code).Help }

// Fails reports whether the policy refuses the server.
func (s Server) Fails() bool {
	return slices.ContainsFunc(s.Flags, func(f Flag) bool { return f.Fails })
}

// Run audits config files and project folders; with none, the configs of the working directory and
// of the user. A config that cannot be read is one of the report's errors, and stops no other.
func Run(ctx context.Context, o Options, paths []string) (Report, error) {
	report := newReport()
	err := report.audit(ctx, o, func() []entry { return report.read(paths, o.Stdin) })
	return report, err
}

// Ask audits what a person pasted, as one text or as a shell's words: a command, an address or a config.
func Ask(ctx context.Context, o Options, words ...string) (Report, error) {
	report := newReport()
	err := report.audit(ctx, o, func() []entry { return report.pasted(pastedName, words) })
	return report, err
}

func newReport() Report { return Report{Configs: []string{}, Servers: []Server{}, Errors: []string{}} }

func (r *Report) audit(ctx context.Context, o Options, read func() []entry) error {
	j, err := newJudge(ctx, o, policy.ForAudit())
	if err != nil {
		return err
	}
	defer j.close()
	if err := j.useLock(); err != nil {
		return err
	}
	entries := read()
	if r.Unchecked, err = j.lookUp(ctx, entries); err != nil {
		return err
	}
	alone := len(entries) == 1 && entries[0].Line == 0
	j.nameTools(entries, func(e entry, reply *subject.Reply) bool { return alone && !o.unnamed || j.changedFrom(e, reply) != nil })
	for _, e := range entries {
		r.Servers = append(r.Servers, j.judge(e))
	}
	return nil
}
