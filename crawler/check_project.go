package crawler

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpassay/mcpassay/crawler/internal/collect"
	"github.com/mcpassay/mcpassay/crawler/internal/listings"
	"github.com/mcpassay/mcpassay/crawler/internal/project"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/repourl"
	"github.com/mcpassay/mcpassay/internal/subject/launch"
	"github.com/mcpassay/mcpassay/internal/subject/live"
)

var (
	archiveName = regexp.MustCompile(`(?i)\.(tgz|tar\.gz|whl|zip|mcpb|dxt)$`)
	// fileName matches what can only be meant as a file, whether it is there or not.
	fileName = regexp.MustCompile(`(?i)^(([./]|[a-z]:\\)[^\s?=]*|([\w.@-]+[/\\])*(server\.json|[\w.+-]+\.(tgz|tar\.gz|whl)))$`)
)

// isOnDisk lets no file that is named like a package or a command answer for it.
func isOnDisk(target string) bool {
	if isNotation(target) || strings.ContainsAny(target, " \t\n") && launch.Typed(target).Kind != launch.Local {
		return false
	}
	_, err := os.Stat(target)
	return err == nil || fileName.MatchString(target)
}

func (c *checker) checkOnDisk(ctx context.Context, path string) (*live.Report, error) {
	var local *project.Local
	info, err := os.Stat(path)
	switch {
	case err == nil && info.IsDir():
		local, err = project.OpenFolder(path)
	case archiveName.MatchString(path):
		local, err = project.OpenArchive(ctx, path)
	default:
		return c.checkServerJSON(ctx, path)
	}
	if err != nil {
		return nil, badInput(err)
	}
	report, err := c.checkProject(ctx, local)
	if err == nil && info.IsDir() {
		report.Project.Origin = project.Origin(local.Path)
	}
	if err == nil && local.Path != path {
		report.Cautions = append(report.Cautions, live.Note("project_member", "folder", local.Path))
	}
	return report, err
}

func (c *checker) checkServerJSON(ctx context.Context, path string) (*live.Report, error) {
	if name := filepath.Base(path); !strings.EqualFold(name, project.ServerJSON) && slices.ContainsFunc(project.Files, func(f string) bool { return strings.EqualFold(f, name) }) {
		return nil, badInput(fmt.Errorf("%s: not a server.json: give the project's folder instead", path))
	}
	data, err := listings.ReadJSONFile(path)
	if err != nil {
		return nil, badInput(err)
	}
	listed, err := listings.ParseServerJSON(data)
	if err != nil {
		return nil, badInput(fmt.Errorf("%s: not a server.json: %w", path, err))
	}
	record, err := c.run(ctx, draftOf(listed))
	return &live.Report{Record: record, Project: &live.Project{Path: path, Listed: true}}, err
}

// checkProject judges a project as if it were published. That is the forecast; the record keeps only what holds today.
func (c *checker) checkProject(ctx context.Context, local *project.Local) (*live.Report, error) {
	draft := c.collector.LocalDraft(local)
	foreseen := c.collector.Foresee(ctx, draft, local.Source)
	if err := c.gather(ctx, draft); err != nil {
		return nil, err
	}
	record := c.judge(*draft)
	report := &live.Report{Record: record, Project: &live.Project{Path: local.Path, Listed: local.Manifests[0][project.ServerJSON] != nil}}
	if len(foreseen) > 0 {
		report.Project.Style = cmp.Or(foreseen[0].Style, foreseen[0].Listed.Registry)
	}
	if len(local.Others) > 0 {
		report.Cautions = append(report.Cautions, live.Note("project_others", "folders", strings.Join(local.Others, ", ")))
	}
	unseen := slices.DeleteFunc(slices.Clone(draft.Packages), func(p facts.Package) bool { return p.Unchecked == "" })
	if len(foreseen) > 0 || len(draft.Packages) == 0 {
		report.Forecast = c.forecast(record, *draft, foreseen)
	}
	for _, p := range unseen {
		report.Cautions = append(report.Cautions, live.Say("project_unforeseen", "package", p.Listed.Name))
	}
	unrelease(record, draft)
	return report, nil
}

func (c *checker) forecast(record *evidence.Record, draft collect.Draft, foreseen []collect.Foreseen) *live.Forecast {
	result := *record.Latest()
	assumptions := []live.Remark{live.Note("assume_pushed")}
	if len(draft.ToolLists) > 0 {
		// No archive will show the folder's tools, so they can fail a check and never pass one.
		draft.ToolLists = nil
		public := c.judge(draft).Latest().Checks
		amend(&result, func(check evidence.Check) evidence.Check {
			if check.Status == evidence.Fail {
				return check
			}
			return public[slices.IndexFunc(public, func(other evidence.Check) bool { return other.ID == check.ID })]
		})
	}
	if len(draft.Endpoints) > 0 {
		assumptions = append(assumptions, live.Note("assume_endpoint"))
	}
	f := &live.Forecast{Version: draft.Listing.Version}
	for _, p := range slices.Backward(foreseen) {
		f.Version = cmp.Or(p.Version, f.Version)
	}
	for _, p := range foreseen {
		assumptions = append(assumptions, assume(p, &draft.Server)...)
	}
	if i := slices.IndexFunc(assumptions, func(r live.Remark) bool { return r.Code == "assume_attested" }); i >= 0 {
		amend(&result, func(check evidence.Check) evidence.Check {
			if check.ID == "provenance" && check.Status == evidence.Skip {
				return evidence.Check{ID: check.ID, Status: evidence.Pass, Weight: check.Weight, Earned: float64(check.Weight), Evidence: []evidence.Evidence{assumptions[i].Evidence}}
			}
			return check
		})
	}
	f.Verdict, f.Score, f.Earned, f.Checked, f.Unmet = result.Verdict, result.Score, result.Earned, result.Checked, result.Unmet
	if f.Checks, f.Assumptions = withoutPages(result.Checks, draft.Packages), assumptions; record.Pending != nil {
		f.Verdict, f.Assumptions = evidence.VerdictPending, []live.Remark{}
	}
	return f
}

// assume says what the forecast takes for granted of one package.
func assume(p collect.Foreseen, s *facts.Server) []live.Remark {
	var all []live.Remark
	add := func(code string, args ...string) {
		all = append(all, live.Note(code, append(args, "package", p.Name)...))
	}
	add("assume_release")
	if p.Private {
		add("assume_public")
	}
	own := cmp.Or(s.Repository, &facts.Repository{})
	if p.Latest == nil {
		add("assume_first")
	} else if other, ok := repourl.Parse(p.Latest.Repository); ok && other.Key() != own.Address.Key() {
		add("assume_taken", "version", p.Latest.Version, "other", other.URL())
	} else {
		add("assume_owner", "version", p.Latest.Version)
	}
	switch repo := own.GitHub.Value; {
	case p.Attested != nil && repo != nil && p.Attested.RepositoryID == strconv.FormatInt(repo.ID, 10):
		add("assume_attested", "version", p.Latest.Version)
	case p.Listed.Registry == evidence.NPM, p.Listed.Registry == evidence.PyPI:
		add("assume_unattested")
	}
	if p.Undeclared {
		add("assume_undeclared")
	} else if len(p.Dependencies) > 0 {
		add("assume_resolved")
	}
	if len(p.Unresolved) > 0 {
		add("assume_unresolved", "names", strings.Join(p.Unresolved, ", "))
	}
	return all
}

// withoutPages drops the links to a release that the registry does not have.
func withoutPages(all []evidence.Check, packages []facts.Package) []evidence.Check {
	all = slices.Clone(all)
	for i := range all {
		all[i].Evidence = slices.Clone(all[i].Evidence)
		for n, e := range all[i].Evidence {
			if slices.ContainsFunc(packages, func(p facts.Package) bool { return p.Page == e.Source }) {
				all[i].Evidence[n].Source = ""
			}
		}
	}
	return all
}

var packageChecks = []string{"package_repository", "provenance", "package_name", "advisories"}

// unrelease takes from a record what only a release could earn. What has failed stands.
func unrelease(record *evidence.Record, draft *collect.Draft) {
	var waiting []evidence.Evidence
	for _, p := range draft.Packages {
		waiting = append(waiting, evidence.Evidence{Code: "package_unreleased", Args: map[string]string{"registry": p.Listed.Registry, "package": p.Listed.Name}})
	}
	result := record.Latest()
	result.Checks = withoutPages(result.Checks, draft.Packages)
	amend(result, func(check evidence.Check) evidence.Check {
		if len(waiting) > 0 && slices.Contains(packageChecks, check.ID) && check.Status != evidence.Fail && check.Status != evidence.Error {
			return skipped(check, waiting...)
		}
		return check
	})
	for i := range result.Packages {
		result.Packages[i].Version = ""
	}
	record.Subjects = nil
	// The dates and attestations of what is published are not this release's.
	result.Signals = slices.DeleteFunc(result.Signals, func(s evidence.Signal) bool {
		return s.Code == evidence.SignalFresh || s.Code == evidence.SignalProvenanceLost
	})
}
